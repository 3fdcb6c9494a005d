//! A question inside an expression, explained as a ruleset's own would be.
//!
//! The engine knows a `via` as an item that its cells give. Causes and events must not speak of that, so they are found
//! without it, and only the route and the answer are those of the whole question.

use super::{Depth, Findings, Obstacle, Play, of_play, solve_with_route};
use crate::engine::Solution;
use crate::model::{Asked, Case, CellList, Inquiry, QueryForm, QueryId, Stop, Table};
use crate::query::{Passing, lacks_start, pose};
use crate::support::Meter;

#[derive(Clone, Debug)]
pub struct Followed {
    pub id: QueryId,
    /// The rules and the case that the findings speak of.
    pub table: Table,
    pub case: Case,
    pub findings: Findings,
    pub misplaced: Option<Misplaced>,
}

/// Why no play counts, where that lies in the question's own places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misplaced {
    NoStart,
    NoViaCell,
    ViaUnreached,
    /// Some plays count but for the `via`.
    ViaMissed,
}

impl Followed {
    /// `None` if its search meets a fault which the one that answered it did not.
    pub(super) fn of(
        table: &Table,
        id: QueryId,
        posed: &Table,
        case: &Case,
        depth: Depth,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        meter.charge(case.grid.cells.bytes())?;
        let (findings, case) = (Findings::new(Ok(None)), case.clone());
        let mut followed = Self { id, table: posed.clone(), case, findings, misplaced: None };
        match followed.follow(table, Depth { softlock: false, ..depth }, meter) {
            Err(Stop::Fault(_)) => Ok(None),
            result => result.map(|()| Some(followed)),
        }
    }

    fn follow(&mut self, table: &Table, depth: Depth, meter: &mut Meter) -> Result<(), Stop> {
        let query = &table.queries[self.id.index()];
        let QueryForm::Question(inquiry) = &query.form else { unreachable!("it is a question") };
        let posed_as = |inquiry: Inquiry| pose(table, &inquiry, Passing::EveryTime, query.rule);
        let without_via = Inquiry { asked: Asked::Solvable, via: None, ..inquiry.clone() };
        if lacks_start(&self.table, &self.case)? {
            self.table = posed_as(without_via);
            self.misplaced = Some(Misplaced::NoStart);
            return Ok(());
        }
        if inquiry.via.is_none() {
            return self.explain(depth, meter);
        }

        let Solution { answer, route, .. } = solve_with_route(&self.table, &self.case, depth.engine, meter)?;
        self.table = posed_as(without_via.clone());
        self.explain(Depth { advice: depth.advice && answer.is_none(), ..depth }, meter)?;
        if matches!(self.findings.answer, Ok(None)) {
            return Ok(());
        }
        if answer.is_none() {
            self.explain_via(posed_as(Inquiry { to: inquiry.via.clone(), ..without_via }), depth, meter)?;
        }
        let route = route.filter(|_| !matches!(inquiry.asked, Asked::Reachable(_)));
        let play = route.as_ref().map(|route| Play::of(&self.table, &self.case, route, meter)).transpose()?;
        let findings = &mut self.findings;
        (findings.answer, findings.route, findings.play) = (Ok(answer), route, play);
        findings.rounds.clear();
        Ok(())
    }

    fn explain(&mut self, depth: Depth, meter: &mut Meter) -> Result<(), Stop> {
        self.findings = of_play(&self.table, &self.case, depth, meter)?;
        self.findings.answer.clone().map(|_| ())
    }

    /// Where only the `via` keeps every play from counting. `to_via` is the table whose goal is that place.
    fn explain_via(&mut self, to_via: Table, depth: Depth, meter: &mut Meter) -> Result<(), Stop> {
        let via = self.case.derived.lists[CellList::Via as usize].clone();
        let is_unreached = |reached: &Vec<bool>| via.iter().all(|cell| !reached[cell.index()]);
        self.findings.causes.clear();
        if via.is_empty() {
            self.misplaced = Some(Misplaced::NoViaCell);
        } else if self.findings.reached.as_ref().is_some_and(is_unreached) {
            self.misplaced = Some(Misplaced::ViaUnreached);
            self.table = to_via;
            self.case.derived.lists[CellList::To as usize] = via;
            self.explain(depth, meter)?;
            // These are about ending there, which a `via` does not ask for.
            let is_of_ending = |obstacle| matches!(obstacle, Obstacle::GoalUnmet | Obstacle::OverBudget(_));
            self.findings.causes.retain(|cause| !is_of_ending(cause.links[0].obstacle));
        } else {
            self.misplaced = Some(Misplaced::ViaMissed);
        }
        Ok(())
    }
}
