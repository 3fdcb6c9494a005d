//! How far a draft is from meeting the requirements. Each comparison in one gives a distance, as a branch distance does in
//! search-based testing.

use super::Generator;
use crate::model::{Case, Comparison, Expr, Formula, Requirement, RuleId, Stop};
use crate::query::{Engine, Evaluate, Solver};
use crate::support::Meter;

/// The distance of a condition that is false and says no more. It outweighs most that do, so that `solvable` is kept.
const FAR: u64 = 1 << 20;

/// How a draft fails the requirements.
pub struct Shortfall<'a> {
    pub unmet: Vec<&'a Requirement>,
    pub distance: u64,
}

/// 0 if a condition is as `wanted`.
fn distance(evaluator: &mut dyn Evaluate, condition: &Expr, wanted: bool, rule: RuleId) -> u64 {
    let mut value = |expr: &Expr| evaluator.number(&Formula { expr: expr.clone(), rule });
    match condition {
        Expr::Not(inner) => distance(evaluator, inner, !wanted, rule),
        Expr::And(parts) | Expr::Or(parts) => {
            let distances = parts.iter().map(|part| distance(evaluator, part, wanted, rule));
            let needs_all = matches!(condition, Expr::And(_)) == wanted;
            if needs_all { distances.fold(0, u64::saturating_add) } else { distances.min().unwrap_or(FAR) }
        }
        _ if value(condition).is_ok_and(|truth| (truth.unwrap_or(0) != 0) == wanted) => 0,
        Expr::Compare(test, sides) => match (value(&sides[0]), value(&sides[1])) {
            (Ok(Some(left)), Ok(Some(right))) => {
                let must_pass = Comparison::holds(*test, 0, 0) != wanted;
                left.abs_diff(right).saturating_add(must_pass.into())
            }
            _ => FAR,
        },
        _ => FAR,
    }
}

impl<'a> Generator<'a> {
    /// `None` if a case meets every requirement.
    pub(super) fn shortfall(&self, case: &Case, meter: &mut Meter) -> Result<Option<Shortfall<'a>>, Stop> {
        let solver = Solver::new(&self.rules.table, Engine::Auto);
        let unmet = solver.unmet(case, meter)?;
        if unmet.is_empty() {
            return Ok(None);
        }
        let distance = solver.evaluating(case, meter, |evaluator| {
            let conditions = unmet.iter().map(|requirement| &requirement.condition);
            Ok(conditions
                .map(|Formula { expr, rule }| distance(evaluator, expr, true, *rule))
                .fold(0, u64::saturating_add))
        })?;
        Ok(Some(Shortfall { unmet, distance }))
    }
}
