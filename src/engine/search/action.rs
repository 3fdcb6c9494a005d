//! The clauses of one sort of step, lowered to act on packed states.

use super::packing::{Field, Packing, Reading, has_flag, set_flag};
use crate::engine::bound::Bound;
use crate::engine::demand::growing;
use crate::model::{Cell, Clause, Expr, Fault, Problem, RuleId, Verb};

struct Operation {
    verb: Verb,
    /// With none, the count cannot matter.
    target: Option<Field>,
    expr: Expr<Reading>,
    when: Expr<Reading>,
    /// Among its cell's flags.
    flag: Option<usize>,
    scores: bool,
    on_tile: bool,
    rule: RuleId,
}

pub struct Action {
    /// What it needs, then its effects, then its costs.
    operations: Vec<Operation>,
    /// Its cost, if it is always legal and does nothing else.
    pub fixed_cost: Option<i64>,
    pub least_cost: i64,
    pub has_flags: bool,
}

/// The cells of a step, and the first flag of the one that it lands on.
#[derive(Clone, Copy)]
pub struct Passage {
    pub from: Cell,
    pub to: Cell,
    pub first_flag: usize,
}

/// The least that a step costs if any of these clauses apply to it.
pub fn least_cost<'a>(clauses: impl Iterator<Item = &'a Clause>) -> i64 {
    let costs = clauses.filter(|clause| clause.verb == Verb::Costs);
    costs.map(|clause| clause.expr.estimate(&growing(|_| false)).least.max(0)).fold(1, i64::min)
}

impl Action {
    /// `clauses` are as `Bound::step_clauses` gives them, for a step onto the kind `to`.
    pub fn new(bound: &Bound, packing: &Packing, clauses: &[(Option<usize>, Clause)], to: usize) -> Self {
        let operation = |(index, clause): &(Option<usize>, Clause)| Operation {
            verb: clause.verb,
            target: clause.verb.target().and_then(|stock| packing.fields.get(&stock.slot(0)).copied()),
            expr: packing.lower(&clause.expr),
            when: packing.lower(&clause.when),
            flag: index.and_then(|index| packing.flag_of[to][index]),
            scores: index.is_some() && matches!(clause.verb, Verb::Gives(stock) if bound.ask.scores(stock.slot(0))),
            on_tile: index.is_some(),
            rule: clause.rule,
        };
        let mut operations: Vec<Operation> = clauses.iter().map(operation).collect();
        operations.sort_by_key(|operation| (operation.verb != Verb::Needs, operation.verb == Verb::Costs));
        let is_sure_cost = |operation: &&Operation| {
            operation.verb == Verb::Costs
                && operation.flag.is_none()
                && operation.when.constant().is_some_and(|truth| truth != 0)
        };
        let sure: Vec<i64> = operations
            .iter()
            .filter(is_sure_cost)
            .filter_map(|cost| cost.expr.constant().filter(|&cost| cost >= 0))
            .collect();
        let total =
            if sure.is_empty() { None } else { sure.iter().try_fold(0_i64, |total, &cost| total.checked_add(cost)) };
        Self {
            fixed_cost: if operations.is_empty() { Some(1) } else { total.filter(|_| sure.len() == operations.len()) },
            least_cost: total.unwrap_or_else(|| least_cost(clauses.iter().map(|(_, clause)| clause))),
            has_flags: operations.iter().any(|operation| operation.flag.is_some()),
            operations,
        }
    }

    /// Gives the step's cost if it is legal. `after` starts as a copy of `before`, and the pickups that count towards
    /// `answer reachable` are added to `scored`.
    #[inline]
    pub fn apply(
        &self,
        passage: Passage,
        before: &[u64],
        after: &mut [u64],
        scored: &mut Vec<RuleId>,
    ) -> Result<Option<i64>, Fault> {
        if self.fixed_cost.is_some() {
            return Ok(self.fixed_cost);
        }
        let mut cost: Option<i64> = None;
        for operation in &self.operations {
            let blamed = if operation.on_tile || passage.from.is_outside() { passage.to } else { passage.from };
            let fault = |problem: Problem| problem.at(operation.rule, blamed);
            let flag = operation.flag.map(|flag| passage.first_flag + flag);
            if flag.is_some_and(|flag| has_flag(before, flag)) || operation.when.read(before).map_err(fault)? == 0 {
                continue;
            }
            match operation.verb {
                Verb::Needs if operation.expr.read(before).map_err(fault)? == 0 => return Ok(None),
                Verb::Needs => {}
                Verb::Costs => match operation.expr.read(before).map_err(fault)? {
                    negative @ ..0 => return Err(fault(Problem::NegativeCost(negative))),
                    more => cost = Some(cost.unwrap_or(0).checked_add(more).ok_or(fault(Problem::Overflow))?),
                },
                verb => {
                    let (field, amount) =
                        (operation.target.unwrap_or_default(), operation.expr.read(after).map_err(fault)?);
                    let Some(count) = verb.change(field.get(after), amount).map_err(fault)? else { return Ok(None) };
                    field.set(after, count);
                    if operation.scores {
                        scored.push(operation.rule);
                    }
                }
            }
            flag.into_iter().for_each(|flag| set_flag(after, flag));
        }
        Ok(Some(cost.unwrap_or(1)))
    }
}
