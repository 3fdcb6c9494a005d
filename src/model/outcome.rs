//! The ways in which solving a case can end without an answer.

use super::{Cell, ItemId, RuleId, TileId};
use crate::support::Limit;

#[derive(Clone, Debug)]
pub enum Stop {
    Fault(Fault),
    Exhausted(Box<Exhausted>),
}

/// An error in a rule that only a play brings out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub problem: Problem,
    pub rule: RuleId,
    /// Outside, if the rule was not applied to a cell.
    pub cell: Cell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Overflow,
    DivisionByZero,
    /// Something is `never` where a number is needed.
    Never,
    /// Likewise, inside a query, so that the query itself is not taken for `never`.
    NeverWithin,
    NegativeCost(i64),
    NegativeAmount(i64),
    NegativeCount(i64),
    NegativeDistance(i64),
    /// A modulus is below 1.
    BadModulus(i64),
    /// A `with` comes to a number that no tile has.
    NoSuchNumber(i64),
    /// A question is asked of a case that has no start cell.
    NoStart,
    EndlessPlays,
    TooManyPlays,
    /// A query ran out of the allowance. It is no fault, and becomes a `Stop::Exhausted`.
    Exhausted(Limit),
}

/// What a search knew when its allowance ran out.
#[derive(Clone, Debug)]
pub struct Exhausted {
    pub limit: Limit,
    pub states: u64,
    /// The answer, if there is one, is proved to be at least this.
    pub at_least: Option<i64>,
    pub factors: Vec<Factor>,
}

/// Something that multiplies the number of states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    /// This many cells of a tile, each of them used or not.
    Cells(TileId, usize),
    /// An item with this many possible counts, or no known end to them.
    Counts(ItemId, Option<u64>),
    Walkers(usize),
    Boxes(usize),
    /// So many costs that the rules tell apart, or no known end to them.
    Costs(Option<u64>),
}

impl Problem {
    pub fn at(self, rule: RuleId, cell: Cell) -> Fault {
        Fault { problem: self, rule, cell }
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        if let Problem::Exhausted(limit) = fault.problem { limit.into() } else { Self::Fault(fault) }
    }
}

impl From<Limit> for Stop {
    #[cold]
    fn from(limit: Limit) -> Self {
        Self::Exhausted(Box::new(Exhausted { limit, states: 0, at_least: None, factors: Vec::new() }))
    }
}

impl Stop {
    /// Adds what the search knows to a stop for lack of time or memory.
    pub fn with(mut self, describe: impl FnOnce(&mut Exhausted)) -> Self {
        if let Self::Exhausted(exhausted) = &mut self {
            describe(exhausted);
        }
        self
    }
}
