//! The requirements that a level does not meet, and what breaks each.

use crate::explain::{self, Cause, Depth};
use crate::model::{Case, Formula, QueryForm, Requirement, Stop, Table};
use crate::query::{Engine, Evaluate, Evidence, Shown, Solver};
use crate::support::Meter;

pub struct Breach<'a> {
    pub requirement: &'a Requirement,
    /// It is empty if there was no time or memory left for it.
    pub evidence: Evidence,
    /// What keeps every play from the goal, if the evidence ends in a question to which that is the answer.
    pub cause: Option<Cause>,
}

pub fn breaches<'a>(table: &'a Table, case: &Case, engine: Engine, meter: &mut Meter) -> Result<Vec<Breach<'a>>, Stop> {
    let solver = Solver::new(table, engine);
    let unmet = solver.unmet(case, meter)?;
    let breach = |requirement: &'a Requirement| {
        let part = solver.evaluating(case, meter, |evaluator| false_part(evaluator, &requirement.condition));
        let evidence = part.and_then(|part| solver.evidence(case, &part, meter)).unwrap_or_default();
        let cause = evidence.drawn().find_map(|shown| cause_of(table, shown, meter));
        Breach { requirement, evidence, cause }
    };
    Ok(unmet.into_iter().map(breach).collect())
}

/// Of `A and B`, the first that does not hold.
fn false_part(evaluator: &mut dyn Evaluate, condition: &Formula) -> Result<Formula, Stop> {
    for part in condition.expr.conjuncts() {
        let part = Formula { expr: part.clone(), rule: condition.rule };
        if evaluator.number(&part)?.unwrap_or(0) == 0 {
            return Ok(part);
        }
    }
    Ok(condition.clone())
}

fn cause_of(table: &Table, shown: &Shown, meter: &mut Meter) -> Option<Cause> {
    let Shown::Question { id, route: None, table: posed, case, .. } = shown else { return None };
    let QueryForm::Question(question) = &table.queries[id.index()].form else { return None };
    if question.places().iter().any(Option::is_some) {
        return None;
    }
    let findings = meter.borrowing(|meter| explain::explain(posed, case, Depth::PICTURE, meter)).ok()?;
    if matches!(findings.answer, Ok(None)) { findings.causes.into_iter().next() } else { None }
}
