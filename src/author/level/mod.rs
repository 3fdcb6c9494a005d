//! Diagnoses levels that are well formed: warnings from a look at the grid, and broken requirements and dead ends from
//! a search of it.

mod asked;
mod gates;
mod requirements;
mod starts;

pub use asked::{asks_for_own_goal, can_be_won, for_a_player, is_solvable, lack_for_softlocks, plain_queries};
pub use gates::warnings;
pub use requirements::{Breach, breaches};
pub use starts::{missing_start, start_cells};

use crate::explain::{self, Depth, Findings, Play, Verdict};
use crate::model::{Case, Route, Stop, Table};
use crate::query::{Engine, Solver};
use crate::support::Meter;

pub enum DeadEnd {
    Unsolvable(Box<Findings>),
    Softlock(Route, Box<Play>),
    SoftlockUnknown(Stop),
}

/// Searches a level. `None` if it can be won and no player can get stuck. `played` is the table `for_a_player`, and must
/// have a start.
pub fn dead_end(table: &Table, played: &Table, case: &Case, meter: &mut Meter) -> Result<Option<DeadEnd>, Stop> {
    if !can_be_won(played, case, meter)? {
        // The rules may ask only about other ends, or about a grid that they change first.
        if !asks_for_own_goal(table) && Solver::new(table, Engine::Auto).solve(case, meter)?.answer.is_some() {
            return Ok(None);
        }
        let findings = explain::explain(played, case, Depth { advice: true, ..Depth::PICTURE }, meter)?;
        return Ok(Some(DeadEnd::Unsolvable(Box::new(findings))));
    }
    Ok(match explain::softlock(played, case, Some(Some(1)), meter)? {
        Some(Verdict::Found(route, play)) => Some(DeadEnd::Softlock(route, play)),
        Some(Verdict::Unknown(stop)) => Some(DeadEnd::SoftlockUnknown(stop)),
        Some(Verdict::Clear) | None => None,
    })
}
