//! Words for what `test`, `stress` and `check --softlocks` find.

use super::Wording;
use super::scene::last_cell;
use crate::author::judge::{Misstep, WrongRoute};
use crate::author::level::DeadEnd;
use crate::author::trial::{Actual, Miss};
use crate::diagnostic::words::{count, describe, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::at_cell;
use crate::model::Cell;
use crate::support::Allowance;
use crate::syntax::ast::{Expectation, Test};

impl Wording<'_> {
    pub fn miss(self, test: &Test, miss: &Miss) -> Diagnostic {
        let table = &self.rules.table;
        let expected = match miss.expected {
            Expectation::Answer(number) => number.to_string(),
            Expectation::Solvable => "solvable".into(),
            Expectation::Unsolvable => "unsolvable".into(),
            Expectation::NoSoftlock => "no softlock".into(),
        };
        let actual = match miss.actual {
            Actual::Answer(answer) => format!("the answer is {answer}"),
            Actual::Unsolvable => self.answer(None),
            Actual::Softlock => "a player can get stuck".into(),
        };
        let message = format!("the test {} fails: expected {expected}, but {actual}", quote(&test.title.node));
        let error = Diagnostic::new(Code::TestFailed, message).label(self.rules.sources.excerpt(miss.span), actual);
        let mut printed = String::new();
        if let Ok(answer) = miss.findings.answer
            && table.print.is_some()
            && self.write_answer(answer, &mut printed).is_ok()
            && printed.split_whitespace().any(|word| word == expected)
        {
            return error.advise("a test expects the answer itself, before `print` changes it");
        }
        error
    }

    pub fn dead_end(self, dead_end: &DeadEnd, allowance: &Allowance) -> Diagnostic {
        let Self { rules, case } = self;
        match dead_end {
            DeadEnd::Unsolvable(findings) => {
                let (cell, why) = match findings.causes.first() {
                    Some(cause) => (cause.links[0].cell, self.cause(cause).join("\n")),
                    None => (Cell(0), format!("no route meets {}{}", self.goal(), self.within_budget())),
                };
                let help = findings.remedy.as_ref().map(|remedy| format!("what would help: {}", self.remedy(remedy)));
                let error = Diagnostic::new(Code::Unsolvable, format!("case {} cannot be won", case.number));
                at_cell(error, rules, case, cell).advise(why).advise_if(help)
            }
            DeadEnd::Softlock(route, play) => {
                let error = Diagnostic::new(Code::Softlock, format!("a player can get stuck in case {}", case.number));
                at_cell(error, rules, case, last_cell(route))
                    .advise(self.fatal_step(route, play))
                    .advise("the goal can no longer be reached after it; `gatewalk explain` draws the route")
            }
            DeadEnd::SoftlockUnknown(stop) => super::softlock_unknown(rules, case, stop, allowance),
        }
    }

    pub fn wrong_route(self, wrong: &WrongRoute) -> String {
        match *wrong {
            WrongRoute::NoStart => "no route can start, since every start cell blocks".into(),
            WrongRoute::Step { number, letter, from, misstep } => {
                let why = match misstep {
                    Misstep::NoDirection => "a direction is one of `U`, `D`, `L` and `R`".into(),
                    Misstep::OffGrid => "it goes off the grid".into(),
                    Misstep::Refused { to, refusal } => self.refusal(from, to, refusal),
                };
                format!("step {number} of the route, {} from {}, fails: {why}", describe(letter), self.position(from))
            }
            WrongRoute::EndsSliding { steps, end } => {
                format!("after {}, the route ends on {} in the middle of a slide", count(steps, "step"), self.cell(end))
            }
            WrongRoute::MissesGoal { steps, end } => {
                format!(
                    "after {}, the route ends on {} without meeting {}",
                    count(steps, "step"),
                    self.cell(end),
                    self.goal()
                )
            }
            WrongRoute::OverBudget { cost, budget } => format!("the route costs {cost}, but the budget is {budget}"),
            WrongRoute::Costly { cost, best } => format!("the route costs {cost}, but the best costs {best}"),
        }
    }
}
