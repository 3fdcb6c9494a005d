//! One case: a grid, its numbers, and where in its file each cell stood.

use super::{GlyphId, ItemId, Origin, Slot, Topology};
use crate::support::Spent;
use crate::support::hardware::simd::{self, ByteSet};

/// A cell's index in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell(pub u32);

impl Cell {
    pub const OUTSIDE: Self = Self(u32::MAX);

    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_outside(self) -> bool {
        self == Self::OUTSIDE
    }

    /// Its index in a list that starts with the outside.
    pub fn node(self) -> usize {
        self.0.wrapping_add(1) as usize
    }

    pub fn of_node(node: usize) -> Self {
        Self((node as u32).wrapping_sub(1))
    }
}

/// Cells in reading order. They are never listed here, as there may be a billion.
pub type CellsInOrder<'a> = Box<dyn Iterator<Item = Cell> + 'a>;

/// A code for each cell, in a byte where the codes allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cells {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl Default for Cells {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Cells {
    /// Empties the cells, keeping their buffer if it is of the right kind.
    pub fn reset(&mut self, narrow: bool) {
        match (&mut *self, narrow) {
            (Self::Narrow(_), true) | (Self::Wide(_), false) => self.truncate(0),
            (_, true) => *self = Self::Narrow(Vec::new()),
            (_, false) => *self = Self::Wide(Vec::new()),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(codes) => codes.len(),
            Self::Wide(codes) => codes.len(),
        }
    }

    pub fn truncate(&mut self, length: usize) {
        match self {
            Self::Narrow(codes) => codes.truncate(length),
            Self::Wide(codes) => codes.truncate(length),
        }
    }

    #[inline]
    pub fn push(&mut self, code: u32) {
        match self {
            Self::Narrow(codes) => codes.push(code as u8),
            Self::Wide(codes) => codes.push(code),
        }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> usize {
        match self {
            Self::Narrow(codes) => codes[cell.index()].into(),
            Self::Wide(codes) => codes[cell.index()] as usize,
        }
    }

    /// The cells whose code is `wanted`, in reading order.
    pub fn positions(&self, wanted: Vec<bool>) -> CellsInOrder<'_> {
        match self {
            _ if !wanted.contains(&true) => Box::new(std::iter::empty()),
            Self::Narrow(codes) => {
                let wanted: ByteSet = (0..=u8::MAX).zip(wanted).filter(|pair| pair.1).map(|pair| pair.0).collect();
                let mut next = 0;
                Box::new(std::iter::from_fn(move || {
                    let found = next + simd::find(&codes[next..], &wanted)?;
                    next = found + 1;
                    Some(Cell::new(found))
                }))
            }
            Self::Wide(codes) => {
                Box::new((0..codes.len()).filter(move |&index| wanted[codes[index] as usize]).map(Cell::new))
            }
        }
    }

    /// Widens the cells if `code` needs it.
    pub fn set(&mut self, cell: Cell, code: u32) {
        match self {
            Self::Narrow(codes) if code < 256 => codes[cell.index()] = code as u8,
            Self::Narrow(codes) => {
                *self = Self::Wide(codes.iter().map(|&code| code.into()).collect());
                self.set(cell, code);
            }
            Self::Wide(codes) => codes[cell.index()] = code,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    pub topology: Topology,
    pub cells: Cells,
}

impl Grid {
    pub fn area(&self) -> usize {
        self.topology.area()
    }

    #[inline]
    pub fn glyph(&self, cell: Cell) -> GlyphId {
        GlyphId::new(self.cells.get(cell))
    }
}

/// One puzzle to solve: a grid, with the numbers and held items that its input gave.
///
/// A case belongs to the [`Ruleset`](crate::Ruleset) that read or built it.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub(crate) number: u64,
    pub(crate) grid: Grid,
    /// By input id.
    pub(crate) values: Vec<i64>,
    /// The glyphs of `line holding`, each with the item that its line names.
    pub(crate) holding: Vec<(ItemId, GlyphId)>,
    /// Held from the beginning in place of what the rules `hold`.
    pub(crate) held: Vec<(Slot, i64)>,
    pub(crate) origin: Origin,
    /// What reading it drew on its allowance.
    pub(crate) spent: Spent,
    /// The `Table::identity` of its ruleset.
    pub(crate) ruleset: u64,
}

impl Case {
    /// Its place in the input, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.grid.topology.height
    }

    /// Holds an amount from the beginning, in place of what the rules or an earlier call hold.
    pub(crate) fn hold(&mut self, slot: Slot, amount: i64) {
        self.held.retain(|&(known, _)| known != slot);
        self.held.push((slot, amount));
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.grid.topology.width
    }
}
