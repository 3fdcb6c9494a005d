//! Words for what `test`, `stress` and `check --softlocks` find.

use super::Wording;
use super::scene::stuck_cell;
use crate::author::judge::{Difference, Mismatch, Misstep, WrongRoute};
use crate::author::level::{DeadEnd, for_a_player};
use crate::author::trial::{Actual, Miss, Outcome};
use crate::diagnostic::words::{count, describe, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::at_cell;
use crate::model::{Cell, Stop};
use crate::support::Allowance;
use crate::syntax::ast::{Expectation, Test};

/// Characters that two lines share, which are shown before the first that differs.
const LEAD: usize = 20;

/// The parts of two outputs that differ, in quotes.
pub struct Contrast {
    /// Such as " on line 2 of its output". It is empty if the outputs are quoted whole.
    pub place: String,
    pub ours: String,
    pub theirs: String,
}

pub fn contrast(difference: &Difference) -> Contrast {
    let mut texts = [&difference.ours, &difference.theirs].map(|text| text.replace('\n', " "));
    let mut place = String::new();
    if let Some(Mismatch { line, ours, theirs }) = &difference.mismatch {
        let shared = ours.chars().zip(theirs.chars()).take_while(|(ours, theirs)| ours == theirs).count();
        let rest = |text: &String| format!("…{}", String::from_iter(text.chars().skip(shared - LEAD)));
        texts = [ours, theirs].map(|text| if shared > 2 * LEAD { rest(text) } else { text.clone() });
        place = format!(" on line {line} of its output");
    }
    let [ours, theirs] = texts.map(|text| if text.is_empty() { "nothing".into() } else { quote(text) });
    Contrast { place, ours, theirs }
}

impl Wording<'_> {
    /// Why a test does not pass, if it does not.
    pub fn verdict_on(
        self,
        test: &Test,
        outcome: &Result<Outcome, Stop>,
        allowance: &Allowance,
    ) -> Result<(), Diagnostic> {
        match outcome {
            Ok(Outcome::Passed) => Ok(()),
            Ok(Outcome::Failed(miss)) => Err(self.miss(test, miss)),
            Ok(Outcome::SoftlockUnknown(stop)) => Err(super::softlock_unknown(self.rules, self.case, stop, allowance)),
            Err(stop) => Err(super::stop(self.rules, self.case, stop, allowance)),
        }
    }

    pub fn miss(self, test: &Test, miss: &Miss) -> Diagnostic {
        let table = &self.rules.table;
        let verdict = |is_yes: bool| if is_yes { "yes" } else { "no" };
        let mut expected = match miss.expected {
            Expectation::Answer(number) => number.to_string(),
            Expectation::Never => "never".into(),
            Expectation::Verdict(is_yes) => verdict(is_yes).into(),
            Expectation::Text(_) => String::new(),
            Expectation::Solvable => "solvable".into(),
            Expectation::Unsolvable => "unsolvable".into(),
            Expectation::NoSoftlock => "no softlock".into(),
        };
        let actual = match &miss.actual {
            Actual::Answer(answer) if table.is_verdict && (table.answer.is_some() || expected == "no") => {
                format!("the answer is {}", verdict(answer.is_some()))
            }
            Actual::Answer(Some(answer)) => format!("the answer is {answer}"),
            Actual::Answer(None) if table.answer.is_some() => "the answer is `never`".into(),
            Actual::Answer(None) | Actual::Unsolvable => {
                Wording { rules: &for_a_player(self.rules), ..self }.answer(None)
            }
            Actual::Text(difference) => {
                let Contrast { place, ours, theirs } = contrast(difference);
                expected = theirs + &place;
                format!("it prints {ours}")
            }
            Actual::Solvable => "it is solvable".into(),
            Actual::Softlock => "a player can get stuck".into(),
        };
        let message = format!("the test {} fails: expected {expected}, but {actual}", quote(&test.title.node));
        let error = Diagnostic::new(Code::TestFailed, message).label(self.rules.sources.excerpt(miss.span), actual);
        if let Actual::Text(Difference { wrong_route: Some(wrong), .. }) = &miss.actual {
            return error.advise(self.wrong_route(wrong));
        }
        if let Actual::Answer(_) = miss.actual
            && let Some(printed) = &miss.findings.grounds.printed
            && printed.split_whitespace().any(|word| word == expected)
        {
            return error.advise(
                "a test expects the answer itself, before `print` changes it; `expect \"TEXT\"` is for what is printed",
            );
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
                at_cell(error, rules, case, stuck_cell(route, play))
                    .advise(self.fatal_step(route, play))
                    .advise("the goal can no longer be reached after it; `gatewalk explain` draws the route")
            }
            DeadEnd::SoftlockUnknown(stop) => super::softlock_unknown(rules, case, stop, allowance),
        }
    }

    pub fn wrong_route(self, wrong: &WrongRoute) -> String {
        match *wrong {
            WrongRoute::NoStart => format!("no route can start, since {}", self.no_start()),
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
