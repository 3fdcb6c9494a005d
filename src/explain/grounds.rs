//! What an answer that is an expression rests on, and the holes of any answer's text.

use super::question::Followed;
use super::{Change, Depth, Findings, Remedy, side_time, unless_exhausted};
use crate::engine::Ask;
use crate::model::{Case, Fault, QueryId, Stop, Table};
use crate::query::{Evidence, Fact, Shown, Solver};
use crate::support::Meter;

/// Characters of the printed text that are kept.
const KEPT_OF_TEXT: usize = 256;

/// The field to draw over the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldChoice {
    /// The first that is read, if any is.
    First,
    Named(QueryId),
    None,
}

#[derive(Clone, Debug, Default)]
pub struct Grounds {
    /// How the text begins, if the rules have a `print` with no route.
    pub printed: Option<String>,
    pub evidence: Evidence,
    /// The fact whose numbers are drawn over the grid.
    field: Option<usize>,
    /// The question among the facts.
    pub question: Option<Box<Followed>>,
    /// The allowance ran out before all of this was known.
    pub unknown: Option<Stop>,
}

impl Grounds {
    pub(super) fn of(
        table: &Table,
        case: &Case,
        answer: Option<i64>,
        depth: Depth,
        meter: &mut Meter,
    ) -> Result<Self, Fault> {
        let mut grounds = Self::default();
        grounds.unknown = unless_exhausted(grounds.find(table, case, answer, depth, meter))?.err();
        Ok(grounds)
    }

    pub fn field(&self) -> Option<&Fact> {
        self.field.map(|index| &self.evidence.facts[index])
    }

    fn find(
        &mut self,
        table: &Table,
        case: &Case,
        answer: Option<i64>,
        depth: Depth,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let solver = Solver::new(table, depth.engine);
        if table.print.is_some() && !table.prints_route() {
            let mut text = String::new();
            match solver.write(case, answer, &String::new, &mut text, meter) {
                Ok(_) => self.printed = Some(text.chars().take(KEPT_OF_TEXT).collect()),
                // Nothing that is told of a play depends on its text.
                Err(_) if table.is_only_played() => {}
                Err(stop) => return Err(stop),
            }
        }
        if table.is_only_played() {
            return Ok(());
        }
        let wanted = if let FieldChoice::Named(id) = depth.field { Some(id) } else { None };
        let evidence = solver.evidence_for_output(case, answer, wanted, meter)?;
        meter.charge(evidence.bytes())?;
        self.evidence = evidence;
        self.field = self.evidence.facts.iter().position(|fact| fact.is_drawn && depth.field.takes(&fact.shown));
        for shown in self.evidence.drawn() {
            if let Shown::Question { id, table: posed, case, .. } = shown {
                self.question = Followed::of(table, *id, posed, case, depth, meter)?.map(Box::new);
            }
        }
        Ok(())
    }
}

impl FieldChoice {
    fn takes(self, shown: &Shown) -> bool {
        match (self, shown) {
            (Self::First, Shown::Field(..) | Shown::Numbers(_)) => true,
            (Self::Named(wanted), Shown::Field(id, _)) => wanted == *id,
            _ => false,
        }
    }
}

/// Explains a case whose answer is an expression.
pub(super) fn explain(table: &Table, case: &Case, depth: Depth, meter: &mut Meter) -> Result<Findings, Fault> {
    let solved = unless_exhausted(Solver::new(table, depth.engine).solve(case, meter))?;
    let mut findings = Findings::new(solved.map(|solution| solution.answer));
    let Ok(answer) = findings.answer else { return Ok(findings) };
    findings.grounds = Grounds::of(table, case, answer, depth, meter)?;
    let remedy = findings.grounds.question.as_mut().and_then(|question| question.findings.remedy.take());
    if let (None, Some(Remedy { change, .. })) = (answer, remedy) {
        findings.remedy = meter.within(side_time(meter), |meter| try_on_the_whole(table, case, change, depth, meter));
    }
    if depth.softlock {
        findings.softlock = super::softlock(table, case, None, meter)?;
    }
    Ok(findings)
}

/// A change that helps one question is a remedy only if it gives the whole expression a value.
fn try_on_the_whole(table: &Table, case: &Case, change: Change, depth: Depth, meter: &mut Meter) -> Option<Remedy> {
    if let Change::Budget(_) = change {
        return None;
    }
    let (changed, _) = change.apply(table, case, Ask::SOLVABLE, meter)?;
    let answer = Solver::new(table, depth.engine).solve(&changed, meter).ok()?.answer?;
    Some(Remedy { change, answer: Some(answer), reaches: None })
}
