//! Follows a route that is spelt in `UDLR`, and says what is wrong with it.
//!
//! The letters name neither the start nor the move, so every reading of them is followed: each start in turn, and from
//! it a set of states, as in the simulation of a nondeterministic automaton. The reading that does best is reported.

use crate::author::level::start_cells;
use crate::author::{bytes_of, is_turned_away};
use crate::engine::Ask;
use crate::engine::reference::{Game, Refusal, State};
use crate::model::{Case, Cell, Direction, Stop, Table};
use crate::support::Meter;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrongRoute {
    NoStart,
    /// `number` counts from 1.
    Step {
        number: usize,
        letter: char,
        from: Cell,
        misstep: Misstep,
    },
    EndsSliding {
        steps: usize,
        end: Cell,
    },
    MissesGoal {
        steps: usize,
        end: Cell,
    },
    OverBudget {
        cost: i64,
        budget: i64,
    },
    Costly {
        cost: i64,
        best: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misstep {
    NoDirection,
    OffGrid,
    Refused { to: Cell, refusal: Refusal },
}

/// The states that the letters so far may lead to, each with its least cost. All have the walker on one cell.
type Readings = FxHashMap<State, i64>;

impl WrongRoute {
    /// Of two routes that fall short of the goal, the higher got farther.
    fn progress(self) -> usize {
        match self {
            Self::NoStart => 0,
            Self::Step { number, .. } => number,
            _ => usize::MAX,
        }
    }
}

/// `None` if the route reaches the goal at the `best` cost.
pub fn check(
    table: &Table,
    case: &Case,
    route: &str,
    best: Option<i64>,
    meter: &mut Meter,
) -> Result<Option<WrongRoute>, Stop> {
    let game = Game::new(table, case);
    let mut farthest = WrongRoute::NoStart;
    let mut least_cost = None;
    for start in start_cells(table, case)? {
        match meter.borrowing(|meter| follow(&game, start, route, meter))? {
            Ok(cost) if Some(cost) == best => return Ok(None),
            Ok(cost) => least_cost = Some(cost.min(least_cost.unwrap_or(cost))),
            Err(wrong) if wrong.progress() > farthest.progress() => farthest = wrong,
            Err(_) => {}
        }
    }
    Ok(Some(match (least_cost, Ask::of(table, case)?.budget, best) {
        (Some(cost), Some(budget), _) if cost > budget => WrongRoute::OverBudget { cost, budget },
        (Some(cost), _, Some(best)) => WrongRoute::Costly { cost, best },
        _ => farthest,
    }))
}

/// The least cost at which the route reaches the goal from one start.
fn follow(game: &Game, start: Cell, route: &str, meter: &mut Meter) -> Result<Result<i64, WrongRoute>, Stop> {
    let mut readings = Readings::from_iter([(game.begin(&[start])?, 0)]);
    let mut here = start;
    meter.visit()?;
    for (letter, number) in route.chars().zip(1..) {
        let wrong = |misstep: Misstep| Ok(Err(WrongRoute::Step { number, letter, from: here, misstep }));
        let Some(heading) = Direction::COMPASS.into_iter().find(|heading| heading.letter() == letter) else {
            return wrong(Misstep::NoDirection);
        };
        let Some(to) = game.case.grid.topology.shift(here, heading.offset()) else { return wrong(Misstep::OffGrid) };
        match meter.borrowing(|meter| advance(game, &readings, heading, to, meter))? {
            Ok(next) => readings = next,
            Err(refusal) => return wrong(Misstep::Refused { to, refusal }),
        }
        here = to;
    }
    // A reading on which the goal cannot be worked out does not meet it.
    let at_goal = readings.iter().filter(|(state, _)| game.meets_goal(state) == Ok(true));
    let steps = route.len();
    Ok(match at_goal.map(|(_, &cost)| cost).min() {
        Some(cost) => Ok(cost),
        None if readings.keys().all(|state| state.slide.is_some()) => Err(WrongRoute::EndsSliding { steps, end: here }),
        None => Err(WrongRoute::MissesGoal { steps, end: here }),
    })
}

/// The readings after one more step, or why there are none.
fn advance(
    game: &Game,
    readings: &Readings,
    heading: Direction,
    to: Cell,
    meter: &mut Meter,
) -> Result<Result<Readings, Refusal>, Stop> {
    let mut next_readings = Readings::default();
    let mut refusal = Refusal::NoMove;
    for (state, cost) in readings {
        // Both the old readings and the new are held at once.
        meter.charge(bytes_of(state))?;
        meter.work(state.applied.len())?;
        if game.has_ended(state.walkers[0]) {
            refusal = Refusal::Ended;
        } else if state.slide.is_some() {
            refusal = Refusal::Sliding;
        } else if refusal == Refusal::NoMove && is_turned_away(game.table, state.facing(0), heading) {
            refusal = Refusal::Facing;
        }
        for step in game.candidates(state)?.into_iter().filter(|step| step.to == to) {
            meter.visit()?;
            meter.charge(bytes_of(state))?;
            let mut next = state.clone();
            match game.step(&mut next, step)? {
                Ok(taken) => {
                    let least = next_readings.entry(next).or_insert(i64::MAX);
                    *least = cost.saturating_add(taken.cost).min(*least);
                }
                Err(reason) => refusal = reason,
            }
        }
    }
    Ok(if next_readings.is_empty() { Err(refusal) } else { Ok(next_readings) })
}
