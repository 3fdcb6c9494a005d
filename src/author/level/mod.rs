//! Diagnoses levels that are well formed: warnings from a look at the grid, and dead ends from a search of it.

mod gates;
mod starts;

pub use gates::warnings;
pub use starts::start_cells;

use crate::engine::{self, Ask, Wanted};
use crate::explain::{self, Depth, Findings, Play, Verdict};
use crate::model::{Case, Route, Stop, Table};
use crate::support::Meter;

pub enum DeadEnd {
    Unsolvable(Box<Findings>),
    Softlock(Route, Play),
    SoftlockUnknown(Stop),
}

/// Searches a level. `None` if it can be won and no player can get stuck.
pub fn dead_end(table: &Table, case: &Case, meter: &mut Meter) -> Result<Option<DeadEnd>, Stop> {
    let budget = Ask::of(table, case)?.budget;
    let ask = Ask { budget, costs: budget.is_some(), ..Ask::SOLVABLE };
    let answer = engine::solve(table, case, ask, Wanted::Answer, meter)?.answer;
    if answer.is_none() {
        let findings = explain::explain(table, case, Depth { advice: true, ..Depth::PICTURE }, meter)?;
        return Ok(Some(DeadEnd::Unsolvable(Box::new(findings))));
    }
    Ok(match explain::softlock(table, case, Some(answer), meter)? {
        Some(Verdict::Found(route, play)) => Some(DeadEnd::Softlock(route, play)),
        Some(Verdict::Unknown(stop)) => Some(DeadEnd::SoftlockUnknown(stop)),
        Some(Verdict::Clear) | None => None,
    })
}
