//! Why an answer is what it is. It asks the engines further questions, and gives data that `report` puts in words.

mod causes;
mod events;
mod obstacles;
mod remedy;
mod rounds;
mod supply;

pub use causes::{Cause, Link, Obstacle};
pub use events::{Event, Play};
pub use remedy::{Change, Remedy};

use crate::engine::{self, Ask, Board, Solution, Wanted};
use crate::model::{Case, Cell, Fault, Question, Route, Slot, Stop, Table};
use crate::query::{Engine, Solver};
use crate::support::Meter;
use std::time::Duration;

/// The time for each question that the user did not ask, if they set no timeout.
pub const SIDE_TIME: Duration = Duration::from_secs(10);

/// What to work out besides the answer, the cells reached and the causes.
#[derive(Clone, Copy)]
pub struct Depth {
    /// The keys that were needed, and a change that would help.
    pub advice: bool,
    pub softlock: bool,
    pub engine: Engine,
}

impl Depth {
    pub const FULL: Self = Self { advice: true, softlock: true, engine: Engine::Auto };
    pub const PICTURE: Self = Self { advice: false, softlock: false, engine: Engine::Auto };
}

#[derive(Clone, Debug)]
pub struct Findings {
    /// It fails only by running out of its allowance.
    pub answer: Result<Option<i64>, Stop>,
    pub route: Option<Route>,
    /// What happens on the route, unless the rounds tell it.
    pub play: Option<Play>,
    /// By cell, whether any play stands there within the budget. `None` if that is not known.
    pub reached: Option<Vec<bool>>,
    /// The cells that each round of a flood adds.
    pub rounds: Vec<Vec<Cell>>,
    /// Each key that opened something, and whether the answer is worse without it.
    pub keys: Vec<(Slot, bool)>,
    /// There is a cell at which the goal could hold.
    pub has_goal_cell: bool,
    /// Those that keep most from the answer come first.
    pub causes: Vec<Cause>,
    pub remedy: Option<Remedy>,
    /// `None` if there is no goal that can be met, or this was not asked.
    pub softlock: Option<Verdict>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Clear,
    Found(Route, Play),
    Unknown(Stop),
}

/// One case under question.
struct Inquiry<'a> {
    table: &'a Table,
    case: &'a Case,
    ask: Ask,
    meter: std::cell::RefCell<&'a mut Meter>,
}

/// A rule's fault ends the explanation, but an allowance that runs out leaves only one question open.
fn unless_exhausted<T>(result: Result<T, Stop>) -> Result<Result<T, Stop>, Fault> {
    if let Err(Stop::Fault(fault)) = result { Err(fault) } else { Ok(result) }
}

pub fn explain(table: &Table, case: &Case, depth: Depth, meter: &mut Meter) -> Result<Findings, Fault> {
    let ask = Ask::of(table, case)?;
    let solved = unless_exhausted(match depth.engine {
        Engine::Reference => Solver::new(table, depth.engine).solve(case, meter),
        Engine::Auto => engine::solve(table, case, ask, Wanted::Route, meter),
    })?;
    let inquiry = Inquiry { table, case, ask, meter: (&mut *meter).into() };
    let is_flood = solved.as_ref().is_ok_and(|solution| solution.engine.is_flood());
    let answer = solved.as_ref().map(|solution| solution.answer).map_err(Stop::clone);
    let route =
        solved.ok().and_then(|solution| solution.route).filter(|_| !matches!(ask.question, Question::Reachable(_)));

    let mut survey = inquiry.survey(case, ask.budget.is_some());
    let rounds =
        survey.as_mut().filter(|_| is_flood).map(|survey| std::mem::take(&mut survey.rounds)).unwrap_or_default();
    let play = route.as_ref().filter(|_| rounds.is_empty()).map(|route| Play::of(table, case, route)).transpose()?;
    let mut findings = Findings {
        answer,
        route,
        play,
        reached: None,
        rounds,
        keys: Vec::new(),
        has_goal_cell: true,
        causes: Vec::new(),
        remedy: None,
        softlock: None,
    };
    let known = findings.answer.as_ref().ok().copied();
    if let Some(mut survey) = survey {
        let board = Board::new(table, case, Ask::SOLVABLE)?;
        findings.has_goal_cell = table.goal.is_none() || board.bound.has_goal_cell();
        findings.causes = inquiry.causes(&board, &survey, known);
        if let Some(answer) = known.filter(|_| depth.advice) {
            findings.keys = inquiry.needed_keys(&findings.rounds, answer).unwrap_or_default();
            findings.remedy = inquiry.remedy(&findings.causes, answer);
        }
        for (is_reached, &cost) in survey.reached.iter_mut().zip(&survey.arrivals) {
            *is_reached &= ask.budget.is_none_or(|budget| cost <= budget);
        }
        findings.reached = Some(survey.reached);
    }
    if depth.softlock {
        findings.softlock = softlock(table, case, known, meter)?;
    }
    Ok(findings)
}

/// `None` if there is no goal that can be met at any cost. `answer` is the case's own, if that is known.
pub fn softlock(
    table: &Table,
    case: &Case,
    answer: Option<Option<i64>>,
    meter: &mut Meter,
) -> Result<Option<Verdict>, Fault> {
    let mut can_be_met = || match answer {
        _ if table.goal.is_none() => Ok(false),
        Some(answer) if answer.is_some() || table.budget.is_none() => Ok(answer.is_some()),
        _ => engine::solve(table, case, Ask::SOLVABLE, Wanted::Answer, meter).map(|solution| solution.answer.is_some()),
    };
    let searched = can_be_met().and_then(|can| can.then(|| engine::softlock(table, case, meter)).transpose());
    Ok(match unless_exhausted(searched)? {
        Ok(None) => None,
        Ok(Some(None)) => Some(Verdict::Clear),
        Ok(Some(Some(route))) => Some(Play::of(table, case, &route).map(|play| Verdict::Found(route, play))?),
        Err(stop) => Some(Verdict::Unknown(stop)),
    })
}

impl Inquiry<'_> {
    /// `None` if the search cannot tell. It may meet a fault that the answer's search never came to.
    fn solve(&self, case: &Case, ask: Ask, wanted: Wanted) -> Option<Solution> {
        engine::solve(self.table, case, ask, wanted, &mut self.meter.borrow_mut())
            .ok()
            .filter(|solution| !solution.is_partial)
    }

    /// The cells that any play stands on, whatever the goal and budget.
    fn survey(&self, case: &Case, costs: bool) -> Option<Solution> {
        let mut survey = self.solve(case, Ask { goal: false, costs, ..Ask::SOLVABLE }, Wanted::Reach)?;
        survey.reached.resize(case.grid.area(), false);
        Some(survey)
    }
}
