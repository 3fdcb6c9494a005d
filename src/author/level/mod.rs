//! Diagnoses levels that are well formed: warnings from a look at the grid, and errors from a search of it.

mod gates;
mod starts;

pub use gates::warnings;

use crate::compile::Rules;
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{self, Ask, Wanted};
use crate::explain::{self, Depth, Verdict};
use crate::input::at_cell;
use crate::model::{Case, Cell, Stop};
use crate::report::{self, Teller};
use crate::support::Allowance;

/// Searches a level, and reports that it cannot be won, that a player can get stuck, or that this is unknown.
pub fn dead_end(rules: &Rules, case: &Case, allowance: &Allowance) -> Option<Diagnostic> {
    let meter = &mut allowance.meter(case.spent);
    let (table, teller) = (&rules.table, Teller { rules, case });
    let mut search = || -> Result<Option<Diagnostic>, Stop> {
        let own = Ask::of(table, case)?;
        let ask = Ask { budget: own.budget, costs: own.budget.is_some(), ..Ask::SOLVABLE };
        if engine::solve(table, case, ask, Wanted::Answer, meter)?.answer.is_none() {
            let findings = explain::explain(table, case, Depth { advice: true, ..Depth::PICTURE }, meter)?;
            let (error, cause) = (
                Diagnostic::new(Code::Unsolvable, format!("case {} cannot be won", case.number)),
                findings.causes.first(),
            );
            let error = at_cell(error, rules, case, cause.map_or(Cell(0), |cause| cause.links[0].cell));
            let help = findings.remedy.map(|remedy| format!("what would help: {}", teller.remedy(&remedy)));
            return Ok(Some(
                error
                    .advise(cause.map_or(format!("no play that counts meets {}", teller.goal()), |cause| {
                        teller.cause(cause).join("\n")
                    }))
                    .advise_if(help),
            ));
        }
        Ok(match explain::softlock(table, case, Some(Some(1)), meter)? {
            Some(Verdict::Found(route, play)) => {
                let error = Diagnostic::new(Code::Softlock, format!("a player can get stuck in case {}", case.number));
                let error =
                    at_cell(error, rules, case, report::last_cell(&route)).advise(teller.fatal_step(&route, &play));
                Some(error.advise("the goal can no longer be met after it; `gatewalk explain` draws the play"))
            }
            Some(Verdict::Unknown(stop)) => Some(report::softlock_unknown(rules, case, &stop, allowance)),
            Some(Verdict::Clear) | None => None,
        })
    };
    search().unwrap_or_else(|stop| Some(report::stop(rules, case, &stop, allowance)))
}
