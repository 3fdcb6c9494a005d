//! Words for a case that has no answer: a rule failed, or the allowance ran out.

use crate::diagnostic::words::{count, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::Allowance;
use crate::input::cell_excerpt;
use crate::level::at_cell;
use crate::model::{Case, Cell, Exhausted, Factor, Fault, Limit, Problem, Question, Stop};
use crate::ruleset::Ruleset;

pub fn stop(rules: &Ruleset, case: &Case, stop: &Stop, allowance: &Allowance) -> Diagnostic {
    match stop {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => unknown(rules, case, exhausted, allowance, false),
    }
}

/// As `stop`, for the search for a softlock.
pub fn softlock_unknown(rules: &Ruleset, case: &Case, stopped: &Stop, allowance: &Allowance) -> Diagnostic {
    match stopped {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => unknown(rules, case, exhausted, allowance, true),
    }
}

pub fn fault(rules: &Ruleset, case: &Case, fault: &Fault) -> Diagnostic {
    let guard = "guard it with `if` or `needs`, or change the expression";
    let (code, what, help) = match fault.problem {
        Problem::Overflow => (
            Code::Overflow,
            "a number overflows".into(),
            "counts, costs and all arithmetic must fit in a signed 64-bit number",
        ),
        Problem::DivisionByZero => {
            (Code::DivisionByZero, "a rule divides by zero".into(), "test the divisor first: `and` and `or` stop early")
        }
        Problem::NegativeCost(cost) => {
            (Code::Negative, format!("a step costs {cost}, but no cost may be below 0"), guard)
        }
        Problem::NegativeAmount(amount) => {
            (Code::Negative, format!("an amount is {amount}, but none may be below 0"), guard)
        }
        Problem::NegativeCount(number) => {
            (Code::Negative, format!("an item is set to {number}, but no count may be below 0"), guard)
        }
        Problem::NegativeDistance(distance) => (
            Code::Negative,
            format!("a move's distance is {distance}, but none may be below 0"),
            "change the expression so that it is 0 or more on every cell",
        ),
    };
    let error = Diagnostic::new(code, format!("in case {}, {what}", case.number))
        .label(rules.excerpt(fault.rule), "this rule")
        .advise(help);
    match fault.cell {
        Cell::OUTSIDE => error
            .label(cell_excerpt(&rules.table, case, Cell(0)), format!("with the numbers of case {}", case.number))
            .in_case(case.number),
        cell => at_cell(error, rules, case, cell),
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

fn unknown(
    rules: &Ruleset,
    case: &Case,
    exhausted: &Exhausted,
    allowance: &Allowance,
    of_softlock: bool,
) -> Diagnostic {
    let table = &rules.table;
    let seconds = allowance.timeout.unwrap_or_default().as_secs_f64();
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
