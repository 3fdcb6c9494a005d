//! What the search for one case has taken and has shown, which decides when it ends and what it then says.

use super::screening::{Rejection, WORK};
use super::shortfall::Shortfall;
use super::terrain::WINDINGS;
use super::{Generator, SEARCHING_TRIES};
use crate::diagnostic::words::{clean, count, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Requirement, RuleId};
use std::collections::BTreeMap;

/// A case is given up after this many new drafts that are too hard, or this many cells or units of work. More tries than the
/// default raise the last two in proportion.
const MOST_TOO_HARD: usize = 10;
const MOST_CELLS: u64 = 100_000_000;
const MOST_WORK: u64 = 40 * WORK;

/// Maximising ends after so many drafts in a row with no gain, or after so much work for each try that is allowed.
const MOST_WITHOUT_GAIN: usize = 4000;
const WORK_PER_TRY: u64 = 7_000;

/// After so many drafts or cells, blind drawing gives way to search, and larger sizes are tried too.
const PATIENCE: usize = 20;
const PATIENCE_IN_CELLS: u64 = 2_000_000;

#[derive(Default)]
pub struct Effort<'a> {
    pub drafts: usize,
    pub cells: u64,
    pub work: u64,
    pub too_hard: usize,
    /// New drafts in a row that the reader refused.
    pub invalid: usize,
    /// The last draft that came nearer than all before it.
    pub last_gain: usize,
    pub may_grow: bool,
    pub has_found_interest: bool,
    pub has_met_requirements: bool,
    /// Each requirement that was not met, with how often.
    unmet: BTreeMap<RuleId, (&'a Requirement, usize)>,
    /// The nearest answers below and above those that are asked for.
    too_low: Option<i64>,
    too_high: Option<i64>,
    had_softlock: bool,
    /// Why the last draft would not do.
    reason: String,
}

impl<'a> Effort<'a> {
    pub fn is_impatient(&self) -> bool {
        self.drafts >= PATIENCE || self.drafts > WINDINGS && self.cells >= PATIENCE_IN_CELLS
    }

    /// Whether to settle for an acceptable draft, and look no further for a more interesting one.
    pub fn is_enough(&self) -> bool {
        let most_drafts = if self.may_grow && !self.has_found_interest { 150 } else { 60 };
        self.drafts >= most_drafts
            || self.drafts >= 3 && self.cells >= 200_000
            || self.too_hard >= 3
            || self.work >= WORK
    }

    pub fn has_peaked(&self, tries: usize) -> bool {
        self.drafts - self.last_gain >= MOST_WITHOUT_GAIN
            || self.drafts >= PATIENCE && self.work >= WORK_PER_TRY.saturating_mul(tries as u64)
    }

    pub fn is_spent(&self, tries: usize) -> bool {
        let scale = tries.div_ceil(SEARCHING_TRIES).max(1) as u64;
        self.drafts >= tries
            || self.cells / scale >= MOST_CELLS
            || self.work / scale >= MOST_WORK
            || self.too_hard >= MOST_TOO_HARD
    }

    pub fn note(&mut self, rejection: Rejection<'a>, min_answer: Option<i64>) {
        match rejection {
            Rejection::Unmet(Shortfall { unmet, .. }) => {
                for requirement in unmet {
                    self.unmet.entry(requirement.condition.rule).or_insert((requirement, 0)).1 += 1;
                }
            }
            Rejection::OutOfRange(answer) if Some(answer) < min_answer => self.too_low = self.too_low.max(Some(answer)),
            Rejection::OutOfRange(answer) => self.too_high = Some(answer.min(self.too_high.unwrap_or(answer))),
            Rejection::Softlock | Rejection::SoftlockUnknown => self.had_softlock = true,
            Rejection::RequirementUnknown => {
                self.reason = "it is too hard to tell whether a draft meets the requirements".into()
            }
            Rejection::TooHard => self.reason = "the drafts are too hard to solve quickly".into(),
            Rejection::Invalid(objection) => self.reason = format!("the last was refused because {objection}"),
            Rejection::Unsolvable => self.reason = "none was solvable".into(),
            Rejection::Solvable => self.reason = "all were solvable".into(),
        }
    }

    fn nearest_miss(&self) -> String {
        match (self.too_low, self.too_high) {
            _ if self.had_softlock => "those that were solvable had a softlock, or might have".into(),
            (Some(low), Some(high)) => format!("the nearest answers were {low} and {high}"),
            (Some(low), None) => format!("the highest answer was {low}"),
            (None, Some(high)) => format!("the lowest answer was {high}"),
            (None, None) => self.reason.clone(),
        }
    }
}

impl Generator<'_> {
    pub(super) fn gave_up(&self, number: u64, effort: &Effort) -> Diagnostic {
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
            _ => error(&effort.nearest_miss()).advise(help),
        }
    }
}
