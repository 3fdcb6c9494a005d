//! One case: a grid, its numbers, and where in its file each cell stood.

use super::{Direction, GlyphId, ItemId, Slot};
use crate::hardware::simd::{self, ByteSet};
use std::ops::RangeInclusive;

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
    pub height: usize,
    pub width: usize,
    pub cells: Cells,
}

impl Grid {
    pub fn area(&self) -> usize {
        self.height * self.width
    }

    pub fn all(&self) -> impl Iterator<Item = Cell> + use<> {
        (0..self.area() as u32).map(Cell)
    }

    #[inline]
    pub fn glyph(&self, cell: Cell) -> GlyphId {
        GlyphId::new(self.cells.get(cell))
    }

    /// Row and column, from 0.
    #[inline]
    pub fn coordinates(&self, cell: Cell) -> (usize, usize) {
        ((cell.0 / self.width as u32) as usize, (cell.0 % self.width as u32) as usize)
    }

    #[inline]
    pub fn cell(&self, row: i64, column: i64) -> Option<Cell> {
        ((row as u64) < self.height as u64 && (column as u64) < self.width as u64)
            .then(|| Cell::new(row as usize * self.width + column as usize))
    }

    #[inline]
    pub fn offset(&self, cell: Cell, rows: i64, columns: i64) -> Option<Cell> {
        let (row, column) = self.coordinates(cell);
        self.cell((row as i64).saturating_add(rows), (column as i64).saturating_add(columns))
    }

    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL
            .into_iter()
            .filter_map(move |direction| self.offset(cell, direction.offset().0, direction.offset().1))
    }

    /// The rows and the columns that are at most `reach` from a cell's.
    pub fn square(&self, cell: Cell, reach: i64) -> (RangeInclusive<usize>, RangeInclusive<usize>) {
        let ((row, column), reach) = (self.coordinates(cell), usize::try_from(reach).unwrap_or(usize::MAX));
        let span =
            |middle: usize, size: usize| middle.saturating_sub(reach)..=middle.saturating_add(reach).min(size - 1);
        (span(row, self.height), span(column, self.width))
    }

    /// The other cells at most `reach` rows and columns away.
    pub fn around(&self, cell: Cell, reach: i64) -> impl Iterator<Item = Cell> + use<> {
        let ((rows, columns), width) = (self.square(cell, reach), self.width);
        rows.flat_map(move |row| columns.clone().map(move |column| Cell::new(row * width + column)))
            .filter(move |&other| other != cell)
    }

    pub fn heading(&self, from: Cell, to: Cell) -> Option<Direction> {
        let (from, to) = (self.coordinates(from), self.coordinates(to));
        Direction::of(to.0 as i64 - from.0 as i64, to.1 as i64 - from.1 as i64)
    }

    pub fn is_on_border(&self, cell: Cell) -> bool {
        let (row, column) = self.coordinates(cell);
        row == 0 || column == 0 || row + 1 == self.height || column + 1 == self.width
    }

    /// The edge cells, in reading order.
    pub fn border(&self) -> impl Iterator<Item = Cell> + use<> {
        let (height, width) = (self.height, self.width);
        (0..height).flat_map(move |row| {
            let stride = if row == 0 || row + 1 == height { 1 } else { (width - 1).max(1) };
            (0..width).step_by(stride).map(move |column| Cell::new(row * width + column))
        })
    }

    /// The headings of the steps straight in to a cell: one for each edge that it lies on.
    pub fn ways_in(&self, cell: Cell) -> impl Iterator<Item = Direction> {
        Direction::ALL
            .into_iter()
            .filter(move |heading| self.offset(cell, -heading.offset().0, -heading.offset().1).is_none())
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
        self.grid.height
    }

    /// Holds an amount from the beginning, in place of what the rules or an earlier call hold.
    pub(crate) fn hold(&mut self, slot: Slot, amount: i64) {
        self.held.retain(|&(known, _)| known != slot);
        self.held.push((slot, amount));
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.grid.width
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
