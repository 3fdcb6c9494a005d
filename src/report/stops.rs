//! Words for a case that has no answer: a rule failed, or the allowance ran out.

use crate::compile::Rules;
use crate::diagnostic::words::{count, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::explain::SIDE_TIME;
use crate::input::{cell_excerpt, fault};
use crate::model::{Case, Cell, Exhausted, Factor, Question, Stop};
use crate::support::Allowance;
use crate::support::Limit;

pub fn stop(rules: &Rules, case: &Case, stop: &Stop, allowance: &Allowance) -> Diagnostic {
    match stop {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => unknown(rules, case, exhausted, allowance, false),
    }
}

/// As `stop`, for the search for a softlock.
pub fn softlock_unknown(rules: &Rules, case: &Case, stopped: &Stop, allowance: &Allowance) -> Diagnostic {
    match stopped {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => unknown(rules, case, exhausted, allowance, true),
    }
}

/// A size as `--max-memory` takes it.
fn bytes(size: usize) -> String {
    let units = [(30, "G"), (20, "M"), (10, "K")];
    units
        .into_iter()
        .find(|&(shift, _)| size > 0 && size.is_multiple_of(1 << shift))
        .map_or(size.to_string(), |(shift, unit)| format!("{}{unit}", size >> shift))
}

fn unknown(rules: &Rules, case: &Case, exhausted: &Exhausted, allowance: &Allowance, of_softlock: bool) -> Diagnostic {
    let table = &rules.table;
    let seconds = allowance.timeout.unwrap_or(SIDE_TIME).as_secs_f64();
    let (limit, flag) = match exhausted.limit {
        Limit::Memory => (
            format!("its {} of memory", bytes(allowance.memory)),
            format!("--max-memory {}", bytes(allowance.memory.max(1 << 20).saturating_mul(4))),
        ),
        Limit::Time => (format!("its {seconds} s"), format!("--timeout {}", (seconds * 10.0).ceil())),
    };
    let factor = |factor: &Factor| match *factor {
        Factor::Cells(tile, cells) => {
            format!("{} of {}, each used or not", count(cells, "cell"), quote(&table.tiles[tile.index()].name))
        }
        Factor::Counts(item, Some(counts)) => {
            format!("{counts} ways to hold {}", quote(&table.items[item.index()].name))
        }
        Factor::Counts(item, None) => {
            format!("the count of {}, which has no known end", quote(&table.items[item.index()].name))
        }
        Factor::Walkers(walkers) => format!("where each of {walkers} walkers stands"),
    };
    let factors = match list(exhausted.factors.iter().take(4).map(factor), "and") {
        factors if factors.is_empty() => format!("the states are the grid's {}", count(case.grid.area(), "cell")),
        factors => format!("the states are multiplied by {factors}"),
    };
    let bound = match (exhausted.at_least, table.question) {
        _ if of_softlock => "no softlock has been proved, and none ruled out".into(),
        (Some(cost), Question::LeastCost) => format!("no play that counts costs less than {cost}"),
        (Some(found), Question::Most(_) | Question::Reachable(_)) => format!("the answer is at least {found}"),
        _ => "no play that counts has been found".into(),
    };
    let subject = if of_softlock {
        format!("whether case {} has a softlock", case.number)
    } else {
        format!("case {}", case.number)
    };
    let message = format!("{subject} is unknown: the search used {limit} after {}", count(exhausted.states, "state"));
    let warning = Diagnostic::new(Code::Unknown, message)
        .label(cell_excerpt(table, case, Cell(0)), "this grid")
        .in_case(case.number);
    warning.advise(format!("{factors}\n{bound}\nallow more, as with `{flag}`"))
}
