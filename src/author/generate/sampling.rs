//! Rejection sampling: drafts cases until one is what the recipe asks for, and if it can, until one is also interesting.

use super::coordinates::whole_topology;
use super::draft::Adjustments;
use super::{Generator, Recipe, Sample};
use crate::author::level;
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic};
use crate::engine;
use crate::input::fault;
use crate::model::{Case, Question, Stop};
use crate::query::{Engine, Solver};
use crate::support::random::Random;
use crate::support::{Allowance, Meter};

/// For solving a draft. There is no limit of time, so that the verdict is the same everywhere.
const MEMORY: usize = 48 << 20;

/// A case is given up after this many drafts that run out of memory, or this many cells, however many tries are left.
const MOST_TOO_HARD: usize = 10;
const MOST_CELLS: usize = 100_000_000;

/// If so many drafts in a row are invalid, the guess at what `put` lines do was wrong.
const MOST_INVALID: usize = 30;

/// The answer that a case aims for. Each has its own, so that answers vary.
#[derive(Clone, Copy)]
enum Target {
    Unsolvable,
    AtLeast(i64),
}

/// How well an acceptable draft does. The fields are in the order in which they matter.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Quality {
    is_solved: bool,
    has_no_warnings: bool,
    is_on_target: bool,
    has_positive_answer: bool,
}

enum Rejection {
    Invalid(String),
    TooHard,
    Answer(Option<i64>),
    Softlock,
    SoftlockUnknown,
}

#[derive(Default)]
struct Effort {
    drafts: usize,
    cells: usize,
    too_hard: usize,
    invalid: usize,
}

impl Effort {
    /// Whether to settle for an acceptable draft, and look no further for a better one.
    fn is_enough(&self) -> bool {
        self.drafts >= 60 || self.drafts >= 3 && self.cells >= 200_000 || self.too_hard >= 3
    }
}

impl Recipe {
    fn must_be_solvable(&self) -> bool {
        self.solvable || self.no_softlock || self.min_answer.is_some()
    }
}

impl Generator<'_> {
    /// The case with this number.
    pub fn case(&self, number: u64, random: &mut Random) -> Result<Sample, Diagnostic> {
        let target = self.target(random);
        let mut effort = Effort::default();
        let mut best: Option<(Quality, Sample)> = None;
        let mut highest_answer = None;
        let mut reason = String::new();
        while effort.drafts < self.recipe.tries && effort.cells < MOST_CELLS && effort.too_hard < MOST_TOO_HARD {
            let sample = match self.valid_draft(number, random, &mut effort) {
                Ok(sample) => sample,
                Err(_) if best.is_some() && effort.is_enough() => break,
                Err(objection) => {
                    reason = refusal(&objection);
                    continue;
                }
            };
            let screened = self.screen(&sample.case);
            if let Err(Rejection::TooHard | Rejection::SoftlockUnknown) = screened {
                effort.too_hard += 1;
            }
            match screened {
                Ok(answer) => {
                    let quality = self.quality(&sample.case, answer, target);
                    if quality.has_no_warnings && quality.is_on_target {
                        return Ok(sample);
                    } else if best.as_ref().is_none_or(|(known, _)| *known < quality) {
                        best = Some((quality, sample));
                    }
                }
                Err(Rejection::TooHard) if !self.recipe.must_be_solvable() => {
                    best.get_or_insert((Quality::default(), sample));
                }
                Err(Rejection::TooHard) => reason = "the drafts are too hard to solve quickly".into(),
                Err(Rejection::Invalid(objection)) => reason = refusal(&objection),
                Err(Rejection::Answer(answer)) => {
                    highest_answer = highest_answer.max(answer);
                    reason = highest_answer
                        .map_or("none was solvable".into(), |highest| format!("the highest answer was {highest}"));
                }
                Err(Rejection::Softlock | Rejection::SoftlockUnknown) => {
                    reason = "those that were solvable had a softlock, or might have".into();
                }
            }
            if best.is_some() && effort.is_enough() {
                break;
            }
        }
        best.map(|(_, sample)| sample).ok_or_else(|| {
            let message = format!("gave up on case {number} after {}: {reason}", count(effort.drafts, "draft"));
            Diagnostic::new(Code::CannotGenerate, message)
                .advise("ask for less, try another `--size`, `--style` or `--weight`, or raise `--tries`")
        })
    }

    /// One more draft, if the reader takes it.
    fn valid_draft(&self, number: u64, random: &mut Random, effort: &mut Effort) -> Result<Sample, String> {
        // Each draft that was too hard to solve halves the pickups of the next.
        let adjustments = Adjustments { halvings: effort.too_hard, writes_ends: effort.invalid >= MOST_INVALID };
        effort.drafts += 1;
        let script = self.draft(number, random, adjustments)?;
        effort.cells += whole_topology(&script.sheet).area() + script.lines.iter().map(Vec::len).sum::<usize>();
        let read = self.read_back(script);
        if !adjustments.writes_ends {
            effort.invalid = if read.is_ok() { 0 } else { effort.invalid + 1 };
        }
        read
    }

    fn target(&self, random: &mut Random) -> Target {
        let table = &self.rules.table;
        let may_be_unsolvable = table.goal.is_some() && !self.recipe.must_be_solvable();
        let is_yes_or_no = table.question == Question::Solvable;
        if may_be_unsolvable && random.percent(if is_yes_or_no { 40 } else { 8 }) {
            Target::Unsolvable
        } else if is_yes_or_no {
            Target::AtLeast(1)
        } else {
            Target::AtLeast(random.between(if self.recipe.is_rough { -1 } else { 0 }, 3))
        }
    }

    /// The answer of a draft that is what the recipe asks for.
    fn screen(&self, case: &Case) -> Result<Option<i64>, Rejection> {
        let table = &self.rules.table;
        let meter = &mut meter_for(case);
        let answer = match Solver::new(table, Engine::Auto).solve(case, meter) {
            Ok(solution) => solution.answer,
            Err(Stop::Fault(found)) => {
                return Err(Rejection::Invalid(fault(self.rules, case, &found).message().into()));
            }
            Err(Stop::Exhausted(_)) => return Err(Rejection::TooHard),
        };
        if self.recipe.must_be_solvable() && (answer.is_none() || answer < self.recipe.min_answer) {
            return Err(Rejection::Answer(answer));
        }
        if !self.recipe.no_softlock || table.goal.is_none() {
            return Ok(answer);
        }
        // `explain::softlock` would read the clock.
        match engine::softlock(table, case, meter) {
            Ok(None) => Ok(answer),
            Ok(Some(_)) => Err(Rejection::Softlock),
            Err(_) => Err(Rejection::SoftlockUnknown),
        }
    }

    fn quality(&self, case: &Case, answer: Option<i64>, target: Target) -> Quality {
        let is_allowed = |warning: &Diagnostic| self.recipe.is_rough && warning.kind() == Code::MissingKey;
        Quality {
            is_solved: true,
            has_no_warnings: level::warnings(self.rules, case, &mut meter_for(case)).iter().all(is_allowed),
            is_on_target: match target {
                Target::Unsolvable => answer.is_none(),
                Target::AtLeast(least) => answer >= Some(least),
            },
            has_positive_answer: answer > Some(0),
        }
    }
}

fn refusal(objection: &str) -> String {
    format!("the last was refused because {objection}")
}

/// It has no limit of time, so that a seed gives the same cases on any machine.
pub fn meter_for(case: &Case) -> Meter {
    Allowance::new(MEMORY, None).meter(case.spent)
}
