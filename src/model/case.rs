//! One case: a grid, its numbers, and where in its file each cell stood.

use super::{GlyphId, ItemId, Slot, Topology};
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
}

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
    pub fn positions(&self, wanted: &[bool]) -> Vec<Cell> {
        match self {
            Self::Narrow(codes) => {
                let wanted: ByteSet =
                    (0..=u8::MAX).zip(wanted).filter(|&(_, &wanted)| wanted).map(|(code, _)| code).collect();
                simd::positions(codes, &wanted).map(Cell::new).collect()
            }
            Self::Wide(codes) => {
                (0..codes.len()).filter(|&index| wanted[codes[index] as usize]).map(Cell::new).collect()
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

/// Where each cell stood in its file. A regular grid takes one run, however large it is.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub file: Option<std::sync::Arc<str>>,
    runs: Vec<Run>,
}

/// From `row` and `column` on, rows follow one another line by line and cells stand `pitch` characters apart.
#[derive(Clone, Copy, Debug)]
struct Run {
    row: usize,
    column: usize,
    line: u64,
    character: usize,
    pitch: usize,
}

impl Run {
    fn locate(&self, row: usize, column: usize) -> Option<(u64, usize)> {
        Some((self.line + (row - self.row) as u64, self.character + column.checked_sub(self.column)? * self.pitch))
    }
}

impl Origin {
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    /// Notes, in reading order, that a cell stood on `line` after `character` characters. Cells that keep to `pitch`
    /// and follow on from the last one need no note.
    pub fn note(&mut self, (row, column): (usize, usize), line: u64, character: usize, pitch: usize) {
        if self.runs.last().is_none_or(|run| run.pitch != pitch || run.locate(row, column) != Some((line, character))) {
            self.runs.push(Run { row, column, line, character, pitch });
        }
    }

    /// As `note`, for every cell of a grid whose pitch is not known: the second cell of a run sets it.
    pub fn note_spacing(&mut self, (row, column): (usize, usize), line: u64, character: usize) {
        let pitch = self.runs.last_mut().map_or(1, |run| {
            if (run.row, run.column + 1, run.line) == (row, column, line) {
                run.pitch = character - run.character;
            }
            run.pitch
        });
        self.note((row, column), line, character, pitch);
    }

    /// A cell's line, and the number of characters before it there.
    pub fn locate(&self, row: usize, column: usize) -> (u64, usize) {
        let runs = &self.runs[..self.runs.partition_point(|run| (run.row, run.column) <= (row, column))];
        runs.last().and_then(|run| run.locate(row, column)).unwrap_or((row as u64 + 1, column))
    }
}
