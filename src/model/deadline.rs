//! A **deadline**: a goal that bounds the cost from above, in rules that read the cost nowhere else. It is a budget by another name.

use super::{Case, Comparison, Expr, Formula, Table, Term};

pub struct Deadline {
    /// The most that a play may cost.
    pub budget: i64,
    /// The other conditions of the goal.
    rest: Vec<Expr>,
}

impl Deadline {
    pub fn of(table: &Table, case: &Case) -> Option<Self> {
        let reads_cost = |expr: &Expr| expr.reads(|term| *term == Term::Cost);
        let goal = table.goal.as_ref().filter(|_| table.reads_cost)?;
        let (limits, rest): (Vec<&Expr>, _) = goal.expr.conjuncts().into_iter().partition(|part| reads_cost(part));
        let budget = |limit: &Expr| match case.bind(limit, &[]).as_threshold()? {
            (Term::Cost, Comparison::AtMost, number) => Some(number),
            (Term::Cost, Comparison::Less, number) => number.checked_sub(1),
            _ => None,
        };
        let budget = limits.into_iter().map(budget).collect::<Option<Vec<_>>>()?.into_iter().min()?;
        let is_read_elsewhere = table.clauses().any(|clause| reads_cost(&clause.expr) || reads_cost(&clause.when))
            || table.ways.iter().any(|way| reads_cost(&way.reach));
        (!is_read_elsewhere).then(|| Self { budget, rest: rest.into_iter().cloned().collect() })
    }

    /// The same rules with this budget in its place, and in place of any that they had.
    pub fn restate(&self, table: &Table, budget: i64) -> Table {
        let rule = table.goal.as_ref().map_or(table.question_rule, |goal| goal.rule);
        let goal = if self.rest.is_empty() { Expr::TRUE } else { Expr::And(self.rest.clone()) };
        Table {
            goal: Some(Formula { expr: goal, rule }),
            budget: Some(Formula { expr: Expr::Number(budget), rule }),
            reads_cost: false,
            ..table.clone()
        }
    }
}
