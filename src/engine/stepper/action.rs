//! The clauses of one kind of step, compiled to act on packed states.

use super::Program;
use super::packing::{Field, Packing, StateBits, has_flag, set_flag};
use crate::engine::World;
use crate::engine::bound::StepClause;
use crate::engine::search::Cost;
use crate::model::{Cell, Fault, KindId, Problem, RuleId, Scope, Verb};

struct Operation<'a> {
    verb: Verb,
    /// It has no bits if the count cannot matter.
    target: Field,
    /// The field holds less than a play may, so a sum that overflows here need not in any play.
    is_capped: bool,
    /// It is a pickup that nothing can tell was taken, once the count is at its cap. It then sets no flag.
    is_idle_at_cap: bool,
    expr: Program<'a>,
    when: Program<'a>,
    /// Among its cell's flags.
    flag: Option<usize>,
    scores_conditionally: bool,
    is_on_tile: bool,
    rule: RuleId,
}

pub struct Action<'a> {
    /// What it needs, then its effects, then its costs.
    operations: Vec<Operation<'a>>,
    /// Without this its costs are worked out only to see whether they fail.
    is_priced: bool,
    /// Its cost, if it is always legal and does nothing else.
    pub fixed_cost: Option<Cost>,
    pub least_cost: Cost,
    pub has_flags: bool,
    /// It may do one thing on one cell of its kind, and another on the next.
    pub is_per_cell: bool,
    /// Units of work in applying it.
    pub size: usize,
}

/// The cells of a step, and the first flag of the one that it lands on.
#[derive(Clone, Copy)]
pub struct Passage {
    pub from: Cell,
    pub to: Cell,
    pub first_flag: usize,
}

impl<'a> Operation<'a> {
    fn new(world: &'a World, packing: &Packing, StepClause { clause, on_tile }: &StepClause, to: KindId) -> Self {
        let (bound, slot) = (&world.bound, clause.slot());
        let count = slot.and_then(|slot| packing.shape.counts.get(&slot));
        Self {
            verb: clause.verb,
            target: slot.and_then(|slot| packing.fields.get(&slot).copied()).unwrap_or_default(),
            is_capped: count.is_some_and(|count| count.is_capped),
            is_idle_at_cap: count.is_some_and(|count| count.is_capped && !count.may_fall)
                && slot.is_some_and(|slot| !bound.demand.tracks(slot))
                && !bound.ranges.can_fail(clause),
            expr: Program::new(world, packing, &clause.expr),
            when: Program::new(world, packing, &clause.when),
            flag: on_tile.and_then(|index| packing.flag(to, index)),
            scores_conditionally: on_tile
                .is_some_and(|index| bound.scores_conditionally(&bound.kind(to).clauses[index])),
            is_on_tile: on_tile.is_some(),
            rule: clause.rule,
        }
    }

    fn is_unconditional(&self) -> bool {
        self.when.constant().is_some_and(|truth| truth != 0)
    }

    /// What it costs, if it is a cost that always applies and is always the same.
    fn sure_cost(&self) -> Option<i64> {
        let always_applies = self.flag.is_none() && self.is_unconditional();
        self.expr.constant().filter(|&cost| self.verb == Verb::Costs && always_applies && cost >= 0)
    }

    /// As `Action::idle_with`.
    fn idle_with(&self, passage: Passage) -> Option<StateBits> {
        match (self.verb, self.flag, &self.expr) {
            _ if !self.is_unconditional() => None,
            (Verb::Costs, ..) => self.sure_cost().filter(|&cost| cost <= u32::MAX.into()).map(|_| 0),
            (Verb::Needs, None, Program::Count(field)) => field.only_bit(),
            (Verb::Gives(_), None, Program::Number(1..)) if self.is_capped => self.target.only_bit(),
            (Verb::Needs | Verb::Gives(_) | Verb::Spends(_), Some(flag), _) if !self.is_idle_at_cap => {
                StateBits::checked_shl(1, (passage.first_flag + flag).try_into().ok()?)
            }
            _ => None,
        }
    }
}

impl<'a> Action<'a> {
    /// Going out is free, and under no clauses.
    pub const LEAVE: Self = Self {
        operations: Vec::new(),
        is_priced: true,
        fixed_cost: Some(0),
        least_cost: 0,
        has_flags: false,
        is_per_cell: false,
        size: 1,
    };

    /// For a step onto the kind `to`.
    pub fn new(world: &'a World, packing: &Packing, clauses: &[StepClause], to: KindId) -> Self {
        let bound = &world.bound;
        let mut operations: Vec<Operation> =
            clauses.iter().map(|each| Operation::new(world, packing, each, to)).collect();
        operations.sort_by_key(|operation| (operation.verb != Verb::Needs, operation.verb.is_price()));

        let sure_costs: Vec<i64> = operations.iter().filter_map(Operation::sure_cost).collect();
        let sure_total = sure_costs.iter().try_fold(0_i64, |total, &cost| total.checked_add(cost));
        let least_cost = match sure_total {
            _ if !bound.ask.costs => 1,
            Some(total) if !sure_costs.is_empty() => total,
            _ => {
                let costs = clauses.iter().filter(|each| each.clause.verb == Verb::Costs);
                costs.map(|each| bound.ranges.estimate(&each.clause.expr).least.max(0)).fold(1, i64::min)
            }
        } as Cost;
        let is_fixed = sure_total.is_some() && sure_costs.len() == operations.len();
        Self {
            is_priced: bound.ask.costs,
            fixed_cost: is_fixed.then_some(least_cost),
            least_cost,
            has_flags: operations.iter().any(|operation| operation.flag.is_some()),
            is_per_cell: clauses.iter().any(|each| each.clause.reads(|term| term.aspect().is_some())),
            size: 1 + clauses.iter().map(|each| each.clause.expr.size() + each.clause.when.size()).sum::<usize>() / 4,
            operations,
        }
    }

    /// The bits of an inventory with all of which, and only then, the step is legal and changes nothing. It then has its least cost.
    pub fn idle_with(&self, passage: Passage) -> Option<StateBits> {
        self.operations.iter().try_fold(0, |bits, operation| Some(bits | operation.idle_with(passage)?))
    }

    /// Some bits of an inventory without any of which the step is not legal.
    pub fn needed_bits(&self) -> StateBits {
        let gates = self
            .operations
            .iter()
            .filter(|gate| gate.verb == Verb::Needs && gate.flag.is_none() && gate.is_unconditional());
        let bit = |gate: &Operation| if let Program::Count(field) = gate.expr { field.only_bit() } else { None };
        gates.filter_map(bit).fold(0, |bits, bit| bits | bit)
    }

    /// The counts of one bit that the step may change.
    pub fn given_bits(&self) -> StateBits {
        self.operations.iter().filter_map(|operation| operation.target.only_bit()).fold(0, |bits, bit| bits | bit)
    }

    /// Whether a flag is set after any legal step.
    pub fn always_sets(&self, flag: usize, passage: Passage) -> bool {
        let is_sure = |operation: &&Operation| operation.is_unconditional() && !operation.is_idle_at_cap;
        self.operations
            .iter()
            .filter(is_sure)
            .any(|operation| operation.flag.is_some_and(|own| passage.first_flag + own == flag))
    }

    pub fn has_effects(&self) -> bool {
        self.has_flags || self.operations.iter().any(|operation| operation.verb.target().is_some())
    }

    /// Gives the step's cost if it is legal. `before` comes with its clock, `after` starts as a copy of it, and the conditional pickups that add
    /// to a `reachable` are put in `scored`.
    #[inline]
    pub fn apply(
        &self,
        passage: Passage,
        (before, clock): (&[u64], i64),
        after: &mut [u64],
        scored: &mut Vec<(Cell, RuleId)>,
    ) -> Result<Option<Cost>, Fault> {
        if self.fixed_cost.is_some() {
            return Ok(self.fixed_cost);
        }
        let (mut cost, mut ready): (Option<i64>, i64) = (None, clock);
        for operation in &self.operations {
            let blamed = if operation.is_on_tile || passage.from.is_outside() { passage.to } else { passage.from };
            let fault = |problem: Problem| problem.at(operation.rule, blamed);
            let here = if operation.is_on_tile { passage.to } else { passage.from };
            let scope = Scope { words: before, next: passage.to, ..Scope::at(here) };
            let mut flag = operation.flag.map(|flag| passage.first_flag + flag);
            if flag.is_some_and(|flag| has_flag(before, flag)) || operation.when.run(&scope).map_err(fault)? == 0 {
                continue;
            }
            match operation.verb {
                Verb::Needs if operation.expr.run(&scope).map_err(fault)? == 0 => return Ok(None),
                Verb::Needs => {}
                Verb::After => ready = ready.max(operation.expr.run(&scope).map_err(fault)?),
                Verb::Costs => match operation.expr.run(&scope).map_err(fault)? {
                    negative @ ..0 => return Err(fault(Problem::NegativeCost(negative))),
                    more => cost = Some(cost.unwrap_or(0).checked_add(more).ok_or(fault(Problem::Overflow))?),
                },
                Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => {
                    let amount = operation.expr.run(&Scope { words: after, ..scope }).map_err(fault)?;
                    if operation.is_idle_at_cap && operation.target.get(after) == operation.target.most {
                        flag = None;
                    }
                    match operation.verb.change(operation.target.get(after), amount) {
                        Ok(Some(count)) => operation.target.set(after, count),
                        Ok(None) => return Ok(None),
                        Err(Problem::Overflow) if operation.is_capped => operation.target.set(after, i64::MAX),
                        Err(problem) => return Err(fault(problem)),
                    }
                    if operation.scores_conditionally {
                        scored.push((passage.to, operation.rule));
                    }
                }
            }
            if let Some(flag) = flag {
                set_flag(after, flag);
            }
        }
        Ok(Some(if self.is_priced { (ready - clock) as Cost + cost.unwrap_or(1) as Cost } else { 1 }))
    }
}
