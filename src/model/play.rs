//! Steps and routes.

use super::{Cell, Direction, WayId};

/// The rule under which a step is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Travel {
    Way(WayId),
    /// In from outside; `enter at` has no heading.
    Enter(Option<Direction>),
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub walker: u32,
    pub travel: Travel,
    pub to: Cell,
}

/// The ways to place the walkers at the beginning of a play.
#[derive(Clone, Debug)]
pub struct Starts {
    pub cells: Vec<Cell>,
    /// Each way takes this many of the cells.
    pub walkers: usize,
}

impl Starts {
    /// One walker, on any one of the cells.
    pub fn any_of(cells: Vec<Cell>) -> Self {
        Self { cells, walkers: 1 }
    }

    /// A walker on each of the cells.
    pub fn together(cells: Vec<Cell>) -> Self {
        Self { walkers: cells.len().max(1), cells }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Cell]> {
        self.cells.chunks(self.walkers)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    /// Where each walker begins.
    pub starts: Vec<Cell>,
    pub steps: Vec<Step>,
}

impl Route {
    /// Every cell stood on, the starts first.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell> {
        self.starts.iter().copied().chain(self.steps.iter().map(|step| step.to))
    }

    /// Where the last step lands, or with none, where the first walker begins.
    pub fn end(&self) -> Cell {
        self.steps.last().map_or(self.starts[0], |step| step.to)
    }
}
