//! Holds a draft to what the rules require and the recipe asks for, and says how near it comes.

use super::coordinates::named_cells;
use super::interest::{self, Solved};
use super::shortfall::Shortfall;
use super::{Generator, Maximand, Recipe};
use crate::author::level;
use crate::diagnostic::Code;
use crate::engine;
use crate::input::fault;
use crate::model::{Case, Stop, Table};
use crate::support::{Allowance, Meter};
use std::cmp::Reverse;

/// For solving a draft. There is no limit of time, so that the verdict is the same everywhere.
const MEMORY: usize = 48 << 20;
const MEMORY_PER_CELL: usize = 64;

/// A loop of searches may take days in little memory, so a draft has only so many units of work, and some for each cell.
pub const WORK: u64 = 30_000_000;
const WORK_PER_CELL: u64 = 200;

/// The requirements have this many times as much, since no case can be made without settling them.
const REQUIRING_FACTOR: u64 = 20;

pub enum Rejection<'a> {
    Invalid(String),
    Unmet(Shortfall<'a>),
    RequirementUnknown,
    TooHard,
    Unsolvable,
    Solvable,
    OutOfRange(i64),
    Softlock,
    SoftlockUnknown,
}

/// How near a draft comes. The variants are from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Unmet(Reverse<u64>),
    WrongVerdict,
    OutOfRange(Reverse<u64>),
    Softlock,
    /// With what is to be maximised.
    Acceptable(i64),
}

pub type Screened<'a> = Result<Solved, Rejection<'a>>;

impl Rejection<'_> {
    pub fn is_too_hard(&self) -> bool {
        matches!(self, Self::TooHard | Self::SoftlockUnknown | Self::RequirementUnknown)
    }
}

impl Recipe {
    pub(super) fn must_be_solvable(&self) -> bool {
        self.solvable
            || self.no_softlock
            || self.min_answer.or(self.max_answer).is_some()
            || self.maximize == Some(Maximand::Answer)
    }

    pub(super) fn must_be_solved(&self) -> bool {
        self.must_be_answered || self.must_be_solvable() || self.unsolvable || self.maximize.is_some()
    }

    fn distance_from_range(&self, answer: i64) -> u64 {
        answer.abs_diff(answer.max(self.min_answer.unwrap_or(i64::MIN)).min(self.max_answer.unwrap_or(i64::MAX)))
    }
}

impl<'a> Generator<'a> {
    /// What comes of a draft, and the work that it took. Solving it gets no more than `most_work`.
    pub(super) fn screen(&self, case: &Case, most_work: Option<u64>) -> (Screened<'a>, u64) {
        let table = &self.rules.table;
        let meter = &mut meter_for_requirements(table, case);
        let screened = self.screen_requirements(case, meter).and_then(|()| {
            meter.limit_work(usual_work(table, case).min(most_work.unwrap_or(u64::MAX)));
            self.screen_answer(case, meter)
        });
        (screened, meter.work_done())
    }

    /// `None` for a draft that is no step on the way.
    pub(super) fn standing(&self, screened: &Screened) -> Option<Standing> {
        Some(match screened {
            Ok(solved) => Standing::Acceptable(match self.recipe.maximize {
                Some(Maximand::Answer) => solved.interest.unwrap_or(i64::MIN),
                Some(Maximand::States) => solved.states.try_into().unwrap_or(i64::MAX),
                None => 0,
            }),
            Err(Rejection::Unmet(shortfall)) => Standing::Unmet(Reverse(shortfall.distance)),
            Err(Rejection::Unsolvable | Rejection::Solvable) => Standing::WrongVerdict,
            Err(Rejection::OutOfRange(answer)) => {
                Standing::OutOfRange(Reverse(self.recipe.distance_from_range(*answer)))
            }
            Err(Rejection::Softlock) => Standing::Softlock,
            Err(
                Rejection::Invalid(_) | Rejection::RequirementUnknown | Rejection::TooHard | Rejection::SoftlockUnknown,
            ) => return None,
        })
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

    fn screen_answer(&self, case: &Case, meter: &mut Meter) -> Screened<'a> {
        let (table, recipe) = (&self.rules.table, &self.recipe);
        let stopped = |stop| self.rejection(case, stop, Rejection::TooHard);
        let solved = interest::solve(table, case, meter).map_err(stopped)?;
        if recipe.unsolvable && level::is_solvable(table, case, solved.answer, meter).map_err(stopped)? {
            return Err(Rejection::Solvable);
        }
        if !recipe.must_be_solvable() {
            return Ok(solved);
        }
        let answer = solved.answer.ok_or(Rejection::Unsolvable)?;
        if recipe.distance_from_range(answer) > 0 {
            return Err(Rejection::OutOfRange(answer));
        }
        let is_played = recipe.no_softlock && table.goal.is_some();
        let is_solvable = match table.answer {
            Some(_) if is_played => level::can_be_won(table, case, meter).map_err(stopped)?,
            Some(_) if recipe.solvable => level::is_solvable(table, case, solved.answer, meter).map_err(stopped)?,
            _ => true,
        };
        if !is_solvable {
            return Err(Rejection::Unsolvable);
        }
        // `explain::softlock` would read the clock.
        match is_played.then(|| engine::softlock(table, case, meter)) {
            None | Some(Ok(None)) => Ok(solved),
            Some(Ok(Some(_))) => Err(Rejection::Softlock),
            Some(Err(_)) => Err(Rejection::SoftlockUnknown),
        }
    }

    /// Counts what a problem setter would mend: warnings, and cells that the rules name off the grid.
    pub fn flaws(&self, case: &Case, may_lack_keys: bool) -> usize {
        let table = &self.rules.table;
        let mut warnings = level::warnings(self.rules, case, &mut meter_for(table, case));
        warnings.retain(|warning| !may_lack_keys || warning.kind() != Code::MissingKey);
        warnings.len() + named_cells(table, case).filter(|(cell, _)| cell.is_none()).count()
    }

    /// Whether a case is known to meet every requirement.
    pub(super) fn meets_requirements(&self, case: &Case) -> bool {
        self.screen_requirements(case, &mut meter_for_requirements(&self.rules.table, case)).is_ok()
    }
}

/// One search is bounded by its memory.
fn usual_work(table: &Table, case: &Case) -> u64 {
    if table.queries.is_empty() { u64::MAX } else { WORK + WORK_PER_CELL * case.grid.area() as u64 }
}

/// It has no limit of time, so that a seed gives the same cases on any machine.
pub fn meter_for(table: &Table, case: &Case) -> Meter {
    let memory = MEMORY.saturating_add(MEMORY_PER_CELL.saturating_mul(case.grid.area()));
    let mut meter = Allowance::new(memory, None).meter(case.spent);
    meter.limit_work(usual_work(table, case));
    meter
}

fn meter_for_requirements(table: &Table, case: &Case) -> Meter {
    let mut meter = meter_for(table, case);
    meter.limit_work(usual_work(table, case).saturating_mul(REQUIRING_FACTOR));
    meter
}
