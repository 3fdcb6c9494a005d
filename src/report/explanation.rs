//! An explanation as data, as the library offers it and as `explain --format json` prints it.

use super::Teller;
use crate::explain::{Cause, Findings, Link, Verdict};
use crate::model::Route;
use std::fmt;

/// Why a case has its answer. It displays as the text of `gatewalk explain`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// `None` when no play counts.
    pub answer: Option<i64>,
    /// A best play, its start included. `None` if no play counts, or if each pickup is judged on its own.
    pub route: Option<Vec<Stand>>,
    /// The pickups and goal cells that no play reaches or counts, in reading order. `None` if they are unknown.
    pub unreached: Option<Vec<Unreached>>,
    /// One small change that would help, checked by solving again.
    pub suggestion: Option<String>,
    /// `None` unless the rules have a goal that can be met.
    pub softlock: Option<Softlock>,
    pub(crate) text: String,
}

/// Where a walker stands at some point of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stand {
    /// Row and column from 1; `None` outside the grid.
    pub cell: Option<[usize; 2]>,
    /// From 1, in the reading order of the start cells.
    pub walker: u32,
}

/// A pickup or goal cell that is missed, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// Row and column from 1.
    pub cell: [usize; 2],
    /// The name of its tile.
    pub tile: String,
    /// The stable name of the cause, such as `walled-off`. Later versions may add more.
    pub reason: &'static str,
    /// The cause in words.
    pub message: String,
    /// The wall or gate that is in the way.
    pub barrier: Option<[usize; 2]>,
}

/// Whether a player can get stuck.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Softlock {
    /// No play does.
    None,
    /// A cheapest play that does.
    Found(Vec<Stand>),
    /// The search ran out of its limits.
    Unknown,
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Explanation {
    /// All but the text.
    pub(crate) fn of(teller: Teller, findings: &Findings) -> Self {
        let case = teller.case;
        let stands = |route: &Route| {
            let cells =
                route.starts.iter().copied().zip(0..).chain(route.steps.iter().map(|step| (step.to, step.walker)));
            cells.map(|(cell, walker)| Stand { cell: case.position(cell), walker: walker + 1 }).collect()
        };
        let missed = |cause: &Cause, link: &Link, chain: &str| Unreached {
            cell: case.position(link.cell).unwrap_or_default(),
            tile: teller.rules.table.tile_at(case, link.cell).name.clone(),
            reason: cause.code(),
            message: teller.link(link) + chain,
            barrier: link.barrier.and_then(|cell| case.position(cell)),
        };
        let mut unreached = Vec::new();
        for cause in &findings.causes {
            let chain: String = teller.chain(cause).iter().flat_map(|line| ["; ", line]).collect();
            unreached.extend(cause.links.iter().map(|link| missed(cause, link, &chain)));
        }
        unreached.sort_by_key(|missed| missed.cell);
        Self {
            answer: findings.answer.as_ref().ok().copied().flatten(),
            route: findings.route.as_ref().map(stands),
            unreached: findings.reached.as_ref().map(|_| unreached),
            suggestion: findings.remedy.as_ref().map(|remedy| teller.remedy(remedy)),
            softlock: findings.softlock.as_ref().map(|verdict| match verdict {
                Verdict::Clear => Softlock::None,
                Verdict::Found(route, _) => Softlock::Found(stands(route)),
                Verdict::Unknown(_) => Softlock::Unknown,
            }),
            text: String::new(),
        }
    }
}
