//! Words for a case that has no answer: a rule failed, or the allowance ran out.

use super::Wording;
use crate::compile::Rules;
use crate::diagnostic::words::{count, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::explain::SIDE_TIME;
use crate::input::{cell_excerpt, fault};
use crate::model::{Case, Cell, Exhausted, Factor, Question, Stop};
use crate::support::{Allowance, Limit};
use bytesize::ByteSize;

/// Of the things that multiply the states, the largest are named.
const MOST_FACTORS: usize = 4;

pub fn stop(rules: &Rules, case: &Case, stop: &Stop, allowance: &Allowance) -> Diagnostic {
    let wording = Wording { rules, case };
    match stop {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => {
            wording.unknown(&format!("case {}", case.number), &wording.lower_bound(exhausted), exhausted, allowance)
        }
    }
}

/// As `stop`, for the search for a softlock.
pub fn softlock_unknown(rules: &Rules, case: &Case, stop: &Stop, allowance: &Allowance) -> Diagnostic {
    match stop {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => {
            let subject = format!("whether case {} has a softlock", case.number);
            Wording { rules, case }.unknown(
                &subject,
                "no softlock was found, but none is ruled out",
                exhausted,
                allowance,
            )
        }
    }
}

/// As `stop`, for the searches for what an answer rests on.
pub fn grounds_unknown(rules: &Rules, case: &Case, stop: &Stop, allowance: &Allowance) -> Diagnostic {
    match stop {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => {
            let subject = format!("part of the account of case {}", case.number);
            Wording { rules, case }.unknown(
                &subject,
                "its answer is known, and all that is told holds",
                exhausted,
                allowance,
            )
        }
    }
}

/// As `stop`, for the searches of a `require`.
pub fn requirement_unknown(rules: &Rules, case: &Case, stop: &Stop, allowance: &Allowance) -> Diagnostic {
    match stop {
        Stop::Fault(found) => fault(rules, case, found),
        Stop::Exhausted(exhausted) => {
            let subject = format!("whether case {} meets its requirements", case.number);
            Wording { rules, case }.unknown(&subject, "none was found to be broken", exhausted, allowance)
        }
    }
}

impl Wording<'_> {
    fn unknown(self, subject: &str, known: &str, exhausted: &Exhausted, allowance: &Allowance) -> Diagnostic {
        let (limit, flag) = match exhausted.limit {
            Limit::Memory => {
                let memory = ByteSize(allowance.memory as u64);
                let more = ByteSize(memory.max(ByteSize::mib(1)).as_u64().saturating_mul(4));
                (
                    format!("{} of memory", memory.display().iec()),
                    format!("--max-memory {:.0}", more.display().iec_short()),
                )
            }
            Limit::Time => {
                let seconds = allowance.timeout.unwrap_or(SIDE_TIME).as_secs_f64();
                (format!("{seconds} s"), format!("--timeout {}", (seconds * 10.0).ceil()))
            }
        };
        // The item by which the engine knows a `via` is none of the rules'.
        let is_named = |factor: &&Factor| !matches!(factor, Factor::Counts(item, _) if item.index() >= self.rules.table.items.len());
        let factors: Vec<Factor> = exhausted.factors.iter().filter(is_named).copied().collect();
        let size = match &factors[..] {
            [] => format!("the grid has {}", count(self.case.grid.area(), "cell")),
            factors => {
                let factors = factors.iter().take(MOST_FACTORS).map(|&factor| self.factor(factor));
                format!("the states are multiplied by {}", list(factors, "and"))
            }
        };
        let message =
            format!("{subject} is unknown: the search used its {limit} after {}", count(exhausted.states, "state"));
        Diagnostic::new(Code::Unknown, message)
            .label(cell_excerpt(&self.rules.table, self.case, Cell(0)), "this grid")
            .in_case(self.case.number)
            .advise(format!("{size}\n{known}\nallow more, as with `{flag}`"))
    }

    fn factor(self, factor: Factor) -> String {
        let table = &self.rules.table;
        match factor {
            Factor::Cells(tile, cells) => {
                format!("{} of {}, each used or not", count(cells, "cell"), quote(&table.tiles[tile.index()].name))
            }
            Factor::Counts(item, Some(ways)) => {
                format!("{ways} ways to hold {}", quote(&table.items[item.index()].name))
            }
            Factor::Counts(item, None) => {
                format!("the count of {}, which has no known limit", quote(&table.items[item.index()].name))
            }
            Factor::Boxes(boxes) => format!(
                "where {} stand{}",
                if boxes == 1 { "the box".into() } else { format!("{boxes} boxes") },
                if boxes == 1 { "s" } else { "" }
            ),
            Factor::Costs(Some(costs)) => format!("{costs} costs that the rules tell apart"),
            Factor::Costs(None) => "the cost so far, which the rules go on telling apart".into(),
            Factor::Walkers(walkers) => format!("where each of {walkers} walkers stands"),
        }
    }

    fn lower_bound(self, exhausted: &Exhausted) -> String {
        let table = &self.rules.table;
        match (exhausted.at_least, table.question) {
            (None, _) if !table.is_only_played() => {
                "there is no answer until every search and loop that it needs has finished".into()
            }
            (Some(cost), Question::LeastCost) => format!("no route to the goal costs less than {cost}"),
            (Some(found), Question::Most(_) | Question::Reachable(_)) => format!("the answer is at least {found}"),
            _ => "no route to the goal was found".into(),
        }
    }
}
