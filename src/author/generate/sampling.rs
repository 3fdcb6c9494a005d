//! Rejection sampling: drafts cases until one is what the rules require and the recipe asks for, and if it can, until one
//! is also interesting.

use super::coordinates::{named_cells, whole_topology};
use super::draft::Adjustments;
use super::interest::{self, Solved, Target};
use super::repair::Shortfall;
use super::script::Script;
use super::{Generator, Recipe, Sample};
use crate::author::level;
use crate::diagnostic::words::{clean, count, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine;
use crate::input::fault;
use crate::model::{Case, Requirement, RuleId, Stop, Table};
use crate::support::random::Random;
use crate::support::{Allowance, Meter};
use std::collections::BTreeMap;

/// For solving a draft. There is no limit of time, so that the verdict is the same everywhere.
const MEMORY: usize = 48 << 20;

/// A loop of searches may take days in little memory, so a draft has only so many units of work, and some for each cell.
const WORK: u64 = 30_000_000;
const WORK_PER_CELL: u64 = 200;

/// The requirements have this many times as much, since no case can be made without settling them.
const REQUIRING_FACTOR: u64 = 20;

/// A case is given up after this many drafts that are too hard, or this many cells or units of work, however many tries are left.
const MOST_TOO_HARD: usize = 10;
const MOST_CELLS: usize = 100_000_000;
const MOST_WORK: u64 = 100 * WORK;

/// If so many drafts in a row are invalid, the guess at what `put` lines do was wrong.
const MOST_INVALID: usize = 30;

/// After so many drafts of no interest, larger ones are tried too. After so many that fail a requirement, most drafts are
/// changes to the nearest.
const PATIENCE: usize = 20;

/// After so many changes that come no nearer, the search begins again from another draft.
const MOST_IN_VAIN: usize = 200;

/// How well an acceptable draft does. The fields are in the order in which they matter.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Quality {
    is_solved: bool,
    has_no_flaws: bool,
    is_on_target: bool,
    is_of_interest: bool,
}

enum Rejection<'a> {
    Invalid(String),
    Unmet(Shortfall<'a>),
    RequirementUnknown,
    TooHard,
    Answer(Option<i64>),
    Softlock,
    SoftlockUnknown,
}

/// What the drafts of one case have taken, and what they have shown.
#[derive(Default)]
struct Effort<'a> {
    drafts: usize,
    cells: usize,
    work: u64,
    too_hard: usize,
    invalid: usize,
    may_grow: bool,
    has_found_interest: bool,
    has_met_requirements: bool,
    /// Each requirement that was not met, with how often.
    unmet: BTreeMap<RuleId, (&'a Requirement, usize)>,
    /// The draft that came nearest to meeting them, with its distance.
    nearest: Option<(u64, Script)>,
    drafts_in_vain: usize,
    highest_answer: Option<i64>,
    /// Why the last draft would not do.
    reason: String,
}

impl<'a> Effort<'a> {
    /// Whether to settle for an acceptable draft, and look no further for a better one.
    fn is_enough(&self) -> bool {
        let most_drafts = if self.may_grow && !self.has_found_interest { 150 } else { 60 };
        self.drafts >= most_drafts
            || self.drafts >= 3 && self.cells >= 200_000
            || self.too_hard >= 3
            || self.work >= WORK
    }

    fn is_spent(&self, tries: usize) -> bool {
        self.drafts >= tries || self.cells >= MOST_CELLS || self.too_hard >= MOST_TOO_HARD || self.work >= MOST_WORK
    }

    fn note(&mut self, rejection: Rejection<'a>, script: Script) {
        self.reason = match rejection {
            Rejection::Unmet(Shortfall { unmet, distance }) => {
                for requirement in unmet {
                    self.unmet.entry(requirement.condition.rule).or_insert((requirement, 0)).1 += 1;
                }
                let known = self.nearest.as_ref().map_or(u64::MAX, |(known, _)| *known);
                self.drafts_in_vain = if distance < known { 0 } else { self.drafts_in_vain + 1 };
                if self.drafts_in_vain > MOST_IN_VAIN {
                    (self.nearest, self.drafts_in_vain) = (None, 0);
                } else if distance <= known {
                    self.nearest = Some((distance, script));
                }
                return;
            }
            Rejection::RequirementUnknown => "it is too hard to tell whether a draft meets the requirements".into(),
            Rejection::TooHard => "the drafts are too hard to solve quickly".into(),
            Rejection::Invalid(objection) => refusal(&objection),
            Rejection::Answer(answer) => {
                self.highest_answer = self.highest_answer.max(answer);
                self.highest_answer.map_or("none was solvable".into(), |most| format!("the highest answer was {most}"))
            }
            Rejection::Softlock | Rejection::SoftlockUnknown => {
                "those that were solvable had a softlock, or might have".into()
            }
        };
    }
}

impl Recipe {
    pub(super) fn must_be_solvable(&self) -> bool {
        self.solvable || self.no_softlock || self.min_answer.is_some()
    }
}

impl<'a> Generator<'a> {
    /// The case with this number.
    pub fn case(&self, number: u64, random: &mut Random) -> Result<Sample, Diagnostic> {
        let target = self.target(random);
        let mut effort = Effort { may_grow: self.larger_sizes.is_some(), ..Effort::default() };
        let mut best: Option<(Quality, Sample)> = None;
        while !(effort.is_spent(self.recipe.tries) || best.is_some() && effort.is_enough()) {
            let sample = match self.valid_draft(number, random, &mut effort) {
                Ok(sample) => sample,
                Err(objection) => {
                    effort.reason = refusal(&objection);
                    continue;
                }
            };
            let screened = self.screen(&sample.case, &mut effort);
            if let Err(Rejection::TooHard | Rejection::SoftlockUnknown | Rejection::RequirementUnknown) = screened {
                effort.too_hard += 1;
            }
            match screened {
                Ok(solved) => {
                    let quality = self.quality(&sample.case, solved, target);
                    effort.has_found_interest |= quality.is_of_interest;
                    if quality.has_no_flaws && quality.is_on_target {
                        return Ok(sample);
                    } else if best.as_ref().is_none_or(|(known, _)| *known < quality) {
                        best = Some((quality, sample));
                    }
                }
                Err(Rejection::TooHard) if !self.recipe.must_be_solvable() => {
                    best.get_or_insert((Quality::default(), sample));
                }
                Err(rejection) => effort.note(rejection, sample.script),
            }
        }
        best.map(|(_, sample)| sample).ok_or_else(|| self.gave_up(number, &effort))
    }

    fn gave_up(&self, number: u64, effort: &Effort) -> Diagnostic {
        let error = |reason: &str| {
            let message = format!("gave up on case {number} after {}: {reason}", count(effort.drafts, "draft"));
            Diagnostic::new(Code::CannotGenerate, message)
        };
        let help = "ask for less, try another `--size`, `--style` or `--weight`, or raise `--tries`";
        match effort.unmet.iter().rev().max_by_key(|(_, (_, failures))| failures) {
            Some((&rule, (requirement, failures))) if !effort.has_met_requirements => {
                error(&format!("{failures} did not meet {}", quote(self.rules.text_of(rule))))
                    .label(
                        self.rules.excerpt(rule),
                        requirement.message.as_deref().map_or("this requirement".into(), clean),
                    )
                    .advise(help)
            }
            _ => error(&effort.reason).advise(help),
        }
    }

    /// One more draft, if the reader takes it.
    fn valid_draft(&self, number: u64, random: &mut Random, effort: &mut Effort) -> Result<Sample, String> {
        let is_impatient = effort.drafts >= PATIENCE;
        let adjustments = Adjustments {
            // Each draft that was too hard to solve halves the pickups of the next.
            halvings: effort.too_hard,
            writes_ends: effort.invalid >= MOST_INVALID,
            is_larger: is_impatient
                && !effort.has_found_interest
                && effort.too_hard == 0
                && !effort.drafts.is_multiple_of(3),
        };
        effort.drafts += 1;
        let nearest = effort.nearest.as_ref().filter(|_| is_impatient && random.percent(90));
        let varied = nearest.and_then(|(_, script)| self.varied(script, random));
        let is_new = varied.is_none();
        let script = varied.map_or_else(|| self.draft(number, random, adjustments), Ok)?;
        effort.cells += whole_topology(&script.sheet).area() + script.lines.iter().map(Vec::len).sum::<usize>();
        let read = self.read_back(script);
        if is_new && !adjustments.writes_ends {
            effort.invalid = if read.is_ok() { 0 } else { effort.invalid + 1 };
        }
        read
    }

    /// What comes of a draft that is what the rules require and the recipe asks for.
    fn screen(&self, case: &Case, effort: &mut Effort) -> Result<Solved, Rejection<'a>> {
        let table = &self.rules.table;
        let meter = &mut meter_for_requirements(table, case);
        let screened = self.screen_requirements(case, meter).and_then(|()| {
            effort.has_met_requirements = true;
            effort.nearest = None;
            limit_work(table, case, 1, meter);
            self.screen_answer(case, meter)
        });
        if !table.queries.is_empty() {
            effort.work += meter.work_done();
        }
        screened
    }

    fn rejection(&self, case: &Case, stop: Stop, if_exhausted: Rejection<'a>) -> Rejection<'a> {
        match stop {
            Stop::Fault(found) => Rejection::Invalid(fault(self.rules, case, &found).message().into()),
            Stop::Exhausted(_) => if_exhausted,
        }
    }

    fn screen_requirements(&self, case: &Case, meter: &mut Meter) -> Result<(), Rejection<'a>> {
        match self.shortfall(case, meter) {
            Ok(shortfall) => shortfall.map(Rejection::Unmet).map_or(Ok(()), Err),
            Err(stop) => Err(self.rejection(case, stop, Rejection::RequirementUnknown)),
        }
    }

    fn screen_answer(&self, case: &Case, meter: &mut Meter) -> Result<Solved, Rejection<'a>> {
        let table = &self.rules.table;
        let stopped = |stop| self.rejection(case, stop, Rejection::TooHard);
        let solved = interest::solve(table, case, meter).map_err(stopped)?;
        if !self.recipe.must_be_solvable() {
            return Ok(solved);
        }
        if solved.answer.is_none() || solved.answer < self.recipe.min_answer {
            return Err(Rejection::Answer(solved.answer));
        }
        let is_played = self.recipe.no_softlock && table.goal.is_some();
        let is_solvable = match table.answer {
            Some(_) if is_played => level::can_be_won(table, case, meter).map_err(stopped)?,
            Some(_) if self.recipe.solvable => {
                level::is_solvable(table, case, solved.answer, meter).map_err(stopped)?
            }
            _ => true,
        };
        if !is_solvable {
            return Err(Rejection::Answer(None));
        }
        // `explain::softlock` would read the clock.
        match is_played.then(|| engine::softlock(table, case, meter)) {
            None | Some(Ok(None)) => Ok(solved),
            Some(Ok(Some(_))) => Err(Rejection::Softlock),
            Some(Err(_)) => Err(Rejection::SoftlockUnknown),
        }
    }

    /// Counts what a problem setter would mend: warnings, and cells that the rules name off the grid.
    pub(super) fn flaws(&self, case: &Case, may_lack_keys: bool) -> usize {
        let table = &self.rules.table;
        let mut warnings = level::warnings(self.rules, case, &mut meter_for(table, case));
        warnings.retain(|warning| !may_lack_keys || warning.kind() != Code::MissingKey);
        warnings.len() + named_cells(table, case).filter(|(cell, _)| cell.is_none()).count()
    }

    fn quality(&self, case: &Case, Solved { interest, .. }: Solved, target: Target) -> Quality {
        Quality {
            is_solved: true,
            has_no_flaws: self.flaws(case, self.recipe.is_rough) == 0,
            is_on_target: target.is_met_by(interest),
            is_of_interest: interest.is_some_and(|number| number != 0),
        }
    }

    /// Whether a case is known to meet every requirement.
    pub(super) fn meets_requirements(&self, case: &Case) -> bool {
        self.screen_requirements(case, &mut meter_for_requirements(&self.rules.table, case)).is_ok()
    }
}

fn refusal(objection: &str) -> String {
    format!("the last was refused because {objection}")
}

fn limit_work(table: &Table, case: &Case, factor: u64, meter: &mut Meter) {
    if !table.queries.is_empty() {
        meter.limit_work(factor * (WORK + WORK_PER_CELL * case.grid.area() as u64));
    }
}

/// It has no limit of time, so that a seed gives the same cases on any machine.
pub fn meter_for(table: &Table, case: &Case) -> Meter {
    let mut meter = Allowance::new(MEMORY, None).meter(case.spent);
    limit_work(table, case, 1, &mut meter);
    meter
}

fn meter_for_requirements(table: &Table, case: &Case) -> Meter {
    let mut meter = meter_for(table, case);
    limit_work(table, case, REQUIRING_FACTOR, &mut meter);
    meter
}
