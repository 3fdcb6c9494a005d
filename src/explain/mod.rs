//! Why an answer is what it is. It asks the engines further questions, and gives data that `report` puts in words.

mod boxes;
mod causes;
mod events;
mod grounds;
mod hindrances;
mod obstacles;
mod question;
mod remedy;
mod rounds;
mod steps;
mod supply;

pub use boxes::Targets;
pub use causes::{Cause, Link, Obstacle};
pub use events::{Event, Play, Push, Stride};
pub use grounds::{FieldChoice, Grounds};
pub use question::{Followed, Misplaced};
pub use remedy::{Change, Remedy};

use crate::engine::{self, Ask, Method, Solution, Wanted, World};
use crate::model::{Case, Cell, Fault, Question, Route, Slot, Stop, Table};
use crate::query::{Engine, Solver, lacks_start};
use crate::support::{Limit, Meter};
use std::time::Duration;

/// The time for all the questions about a case that the user did not ask, if they set no timeout.
pub const SIDE_TIME: Duration = Duration::from_secs(10);

/// What to work out besides the answer, the cells reached and the causes.
#[derive(Clone, Copy)]
pub struct Depth {
    /// The keys that were needed, and a change that would help.
    pub advice: bool,
    pub softlock: bool,
    pub engine: Engine,
    pub field: FieldChoice,
}

impl Depth {
    pub const FULL: Self = Self { advice: true, softlock: true, ..Self::PICTURE };
    pub const PICTURE: Self = Self { advice: false, softlock: false, engine: Engine::Auto, field: FieldChoice::First };
}

/// Where the answer is an expression, what is known of plays is in the question of its `grounds`.
#[derive(Clone, Debug)]
pub struct Findings {
    /// It fails only by running out of its allowance.
    pub answer: Result<Option<i64>, Stop>,
    pub route: Option<Route>,
    /// What happens on the route, unless the rounds tell it.
    pub play: Option<Play>,
    /// By cell, whether any play stands there within the budget. `None` if that is not known.
    pub reached: Option<Vec<bool>>,
    /// Whether the search for causes has finished.
    pub is_traced: bool,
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
    pub grounds: Grounds,
}

impl Findings {
    fn new(answer: Result<Option<i64>, Stop>) -> Self {
        Self {
            answer,
            route: None,
            play: None,
            reached: None,
            is_traced: false,
            rounds: Vec::new(),
            keys: Vec::new(),
            has_goal_cell: true,
            causes: Vec::new(),
            remedy: None,
            softlock: None,
            grounds: Grounds::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Clear,
    Found(Route, Box<Play>),
    Unknown(Stop),
}

/// One case under question.
struct Inquiry<'a> {
    table: &'a Table,
    case: &'a Case,
    ask: Ask,
    meter: &'a mut Meter,
}

/// A rule's fault ends the explanation, but an allowance that runs out leaves only one question open.
fn unless_exhausted<T>(result: Result<T, Stop>) -> Result<Result<T, Stop>, Fault> {
    if let Err(Stop::Fault(fault)) = result { Err(fault) } else { Ok(result) }
}

/// The time that side questions may have.
fn side_time(meter: &Meter) -> Duration {
    meter.time_left().unwrap_or(SIDE_TIME)
}

/// The answer, with a route if there is memory for one.
fn solve_with_route(table: &Table, case: &Case, engine: Engine, meter: &mut Meter) -> Result<Solution, Stop> {
    if engine == Engine::Auto {
        match engine::solve(table, case, Ask::of(table, case)?, Wanted::Route, meter) {
            Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Memory && !table.prints_route() => {}
            solved => return solved,
        }
    }
    Solver::new(table, engine).solve(case, meter)
}

pub fn explain(table: &Table, case: &Case, depth: Depth, meter: &mut Meter) -> Result<Findings, Fault> {
    if let Err(limit) = case.derived.check() {
        return Ok(Findings::new(Err(limit.into())));
    }
    if table.answer.is_some() {
        return grounds::explain(table, case, depth, meter);
    }
    explain_play(table, case, depth, meter, |answer, meter| Grounds::of(table, case, answer, depth, meter))
}

/// Explains a table's own question, and nothing that its rules or its text read.
fn of_play(table: &Table, case: &Case, depth: Depth, meter: &mut Meter) -> Result<Findings, Fault> {
    explain_play(table, case, depth, meter, |_, _| Ok(Grounds::default()))
}

/// `find_grounds` is given the answer before any side question takes time.
fn explain_play(
    table: &Table,
    case: &Case,
    depth: Depth,
    meter: &mut Meter,
    find_grounds: impl FnOnce(Option<i64>, &mut Meter) -> Result<Grounds, Fault>,
) -> Result<Findings, Fault> {
    let ask = Ask::of(table, case)?;
    let solved = unless_exhausted(solve_with_route(table, case, depth.engine, meter))?;
    let is_flood = solved.as_ref().is_ok_and(|solution| solution.account.method == Method::Flood);
    let mut findings = Findings::new(solved.as_ref().map(|solution| solution.answer).map_err(Stop::clone));
    if let Ok(answer) = findings.answer {
        findings.grounds = find_grounds(answer, meter)?;
    }
    if !matches!(ask.question, Question::Reachable(_)) {
        findings.route = solved.ok().and_then(|solution| solution.route);
    }
    meter.within(side_time(meter), |meter| {
        // The search for a softlock is left at least half of the time.
        let time = side_time(meter) / if depth.softlock { 2 } else { 1 };
        let traced =
            meter.within(time, |meter| Inquiry { table, case, ask, meter }.trace(&mut findings, is_flood, depth));
        // A side question may meet a fault that no best play does. That leaves it open, as running out does.
        findings.is_traced = traced.is_ok();
        if let Some(route) = findings.route.as_ref().filter(|_| findings.rounds.is_empty()) {
            findings.play = unless_exhausted(Play::of(table, case, route, meter))?.ok();
        }
        if depth.softlock {
            findings.softlock = softlock(table, case, findings.answer.as_ref().ok().copied(), meter)?;
        }
        Ok(findings)
    })
}

/// `None` if there is no goal that can be met at any cost. `answer` is the case's own, if that is known.
pub fn softlock(
    table: &Table,
    case: &Case,
    answer: Option<Option<i64>>,
    meter: &mut Meter,
) -> Result<Option<Verdict>, Fault> {
    let searched = meter.within(side_time(meter), |meter| {
        let can_be_met = match answer {
            _ if table.goal.is_none() || lacks_start(table, case)? => false,
            Some(answer) if answer.is_some() || table.budget.is_none() => answer.is_some(),
            _ => engine::solve(table, case, Ask::SOLVABLE, Wanted::Answer, meter)?.answer.is_some(),
        };
        if !can_be_met {
            return Ok(None);
        }
        let Some(route) = engine::softlock(table, case, meter)? else { return Ok(Some(Verdict::Clear)) };
        let mut play = Play::of(table, case, &route, meter)?;
        if !play.boxes.is_empty() {
            // The softlock stands, whether or not a box is shown to be at fault.
            play.deadlock = meter.borrowing(|meter| deadlock(table, case, &route, &play, meter)).unwrap_or(None);
        }
        Ok(Some(Verdict::Found(route, Box::new(play))))
    });
    Ok(unless_exhausted(searched)?.unwrap_or_else(|stop| Some(Verdict::Unknown(stop))))
}

/// A box or cell that keeps the goal from being met after a route: the box that was pushed last, if that is one.
fn deadlock(table: &Table, case: &Case, route: &Route, play: &Play, meter: &mut Meter) -> Result<Option<Link>, Stop> {
    let mut walkers = route.starts.clone();
    route.steps.iter().for_each(|step| walkers[step.walker as usize] = step.to);
    let links = boxes::deadlock(&World::new(table, case, Ask::SOLVABLE, meter)?, &walkers, &play.boxes, meter)?;
    let pushed = play.strides.iter().rev().find_map(|stride| stride.pushed);
    Ok(links.iter().find(|link| Some(link.cell) == pushed).or(links.first()).copied())
}

impl Inquiry<'_> {
    /// Adds what the boxes show. Says whether that is all, as no pickup or goal asks where a walker can stand: finding that
    /// out would take a search of every way to push them.
    fn trace_boxes(&mut self, findings: &mut Findings, depth: Depth) -> Result<bool, Stop> {
        let world = World::new(self.table, self.case, Ask::SOLVABLE, self.meter)?;
        let is_unsolvable = matches!(findings.answer, Ok(None));
        if is_unsolvable {
            findings.causes = boxes::causes(&world, self.meter)?;
        }
        let has_pickups = world.cells_where(|kind| !kind.offers.is_empty()).next().is_some();
        let may_be_over_budget = is_unsolvable && self.ask.budget.is_some() && findings.causes.is_empty();
        if world.boxes.is_empty() || has_pickups || world.bound.goal_is_positional() || may_be_over_budget {
            return Ok(false);
        }
        if depth.advice && is_unsolvable {
            findings.remedy = self.remedy(&findings.causes, None);
        }
        Ok(true)
    }

    /// Finds the cells that are reached, why the others are not, and what would help.
    fn trace(&mut self, findings: &mut Findings, is_flood: bool, depth: Depth) -> Result<(), Stop> {
        let answer = findings.answer.as_ref().ok().copied();
        if self.table.boxes.is_some() && self.trace_boxes(findings, depth)? {
            return Ok(());
        }
        let mut survey = survey(self.table, self.case, self.ask, self.meter)?;
        if is_flood {
            findings.rounds = std::mem::take(&mut survey.rounds);
        }
        let world = World::new(self.table, self.case, Ask::SOLVABLE, self.meter)?;
        findings.has_goal_cell = self.table.goal.is_none() || self.has_goal_cell(&world)?;
        findings.causes.extend(self.causes(&world, &survey, answer)?);
        if depth.advice
            && let Some(answer) = answer
        {
            findings.keys = self.needed_keys(&findings.rounds, answer).unwrap_or_default();
            findings.remedy = self.remedy(&findings.causes, answer);
        }
        for (is_reached, &cost) in survey.reached.iter_mut().zip(&survey.arrivals) {
            *is_reached &= self.ask.allows(cost);
        }
        findings.reached = Some(survey.reached);
        Ok(())
    }

    /// `None` if the search cannot tell. It may meet a fault that the answer's search never came to.
    fn solve(&mut self, case: &Case, ask: Ask, wanted: Wanted) -> Option<Solution> {
        self.meter.borrowing(|meter| engine::solve(self.table, case, ask, wanted, meter)).ok()
    }
}

/// The cells that any play stands on, whatever the goal and budget; under a budget or a clock, with what each costs.
fn survey(table: &Table, case: &Case, ask: Ask, meter: &mut Meter) -> Result<Solution, Stop> {
    let ask = Ask { goal: false, costs: ask.budget.is_some() || table.reads_cost, ..Ask::SOLVABLE };
    let mut survey = engine::solve(table, case, ask, Wanted::Reach, meter)?;
    let missing = case.grid.area() - survey.reached.len();
    meter.extend(&mut survey.reached, false, missing)?;
    Ok(survey)
}
