//! Steps and routes.

use super::{Cell, WayId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    North,
    South,
    East,
    West,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];

    /// The heading of an offset that goes straight, by any distance.
    pub fn of(rows: i64, columns: i64) -> Option<Self> {
        match (rows.signum(), columns.signum()) {
            (-1, 0) => Some(Self::North),
            (1, 0) => Some(Self::South),
            (0, 1) => Some(Self::East),
            (0, -1) => Some(Self::West),
            _ => None,
        }
    }

    pub fn offset(self) -> (i64, i64) {
        [(-1, 0), (1, 0), (0, 1), (0, -1)][self as usize]
    }

    /// How `{route}` spells it.
    pub fn letter(self) -> char {
        ['U', 'D', 'R', 'L'][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["north", "south", "east", "west"][self as usize]
    }
}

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
