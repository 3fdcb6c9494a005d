//! Where in its file each cell of a case stood.

use super::Topology;
use super::trail::Trail;
use crate::support::{Limit, Meter};

/// A regular grid takes one run, however large it is.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub file: Option<std::sync::Arc<str>>,
    /// Whether it is from a map editor, whose cells have classes and no glyphs.
    pub is_drawn: bool,
    /// The size of the grid before it was repeated.
    pub size: Topology,
    /// If rows were padded, the number of cells written up to the end of each.
    pub row_ends: Vec<u32>,
    /// The line that stands for the cells of a `grid of`.
    pub heading: Option<Heading>,
    runs: Vec<Run>,
    /// In place of the runs, where cells are of any width.
    trail: Trail,
}

/// The first line of a case, or the start of it.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub line: u64,
    pub text: Vec<u8>,
}

/// Where a character stands in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: u64,
    /// The characters before it in its line.
    pub skip: usize,
}

/// From the cell `first` on, rows follow one another line by line, and cells stand `pitch` characters apart.
#[derive(Clone, Copy, Debug)]
struct Run {
    first: (usize, usize),
    position: Position,
    pitch: usize,
}

impl Run {
    fn locate(&self, (row, column): (usize, usize)) -> Option<Position> {
        let (first_row, first_column) = self.first;
        let line = self.position.line + (row - first_row) as u64;
        let skip = self.position.skip + column.checked_sub(first_column)? * self.pitch;
        Some(Position { line, skip })
    }
}

impl Origin {
    /// Forgets the cells, and frees what they took.
    pub fn clear(&mut self) {
        *self = Self { file: self.file.take(), ..Self::default() };
    }

    pub fn bytes(&self) -> usize {
        self.runs.capacity() * size_of::<Run>() + self.trail.bytes() + self.row_ends.capacity() * size_of::<u32>()
    }

    /// Notes, in reading order, where a cell stood. Cells that keep to `pitch` and follow on from the last one need no
    /// note. If the pitch is not known, every cell must be noted, and the second of a run sets it.
    #[inline]
    pub fn note(
        &mut self,
        cell: (usize, usize),
        position: Position,
        mut pitch: Option<usize>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        if let Some(run) = self.runs.last_mut() {
            let is_second = cell == (run.first.0, run.first.1 + 1) && position.line == run.position.line;
            if pitch.is_none() && is_second {
                run.pitch = position.skip - run.position.skip;
            }
            if *pitch.get_or_insert(run.pitch) == run.pitch && run.locate(cell) == Some(position) {
                return Ok(());
            }
        }
        meter.push(&mut self.runs, Run { first: cell, position, pitch: pitch.unwrap_or(1) })
    }

    /// Notes where the next cell stood, in a grid whose cells keep to no pitch. All its cells are noted so.
    #[inline]
    pub fn note_next(&mut self, position: Position, meter: &mut Meter) -> Result<(), Limit> {
        self.trail.push(position, meter)
    }

    /// As `note_next`, for cells along one line. Each has a width of under 128, up to the next.
    pub fn note_run(&mut self, first: Position, widths: &[u8], meter: &mut Meter) -> Result<(), Limit> {
        self.trail.push_run(first, widths, meter)
    }

    /// The cell as read of which this one is a copy, or else itself.
    pub fn original(&self, whole: Topology, coordinates: (usize, usize)) -> (usize, usize) {
        if self.size.area() == 0 { coordinates } else { self.size.original(whole, coordinates) }
    }

    /// The index of a cell among those written. A cell of padding goes by the last of its row.
    fn index(&self, row: usize, column: usize) -> usize {
        let Some(&end) = self.row_ends.get(row) else { return row * self.size.width + column };
        let start = self.row_ends[..row].last().map_or(0, |&end| end as usize);
        (start + column).min(end as usize - 1)
    }

    /// A case that was not read from a file is placed as if it were a bare grid.
    pub fn locate(&self, row: usize, column: usize) -> Position {
        if let Some(position) = self.trail.get(self.index(row, column)) {
            return position;
        }
        let earlier = &self.runs[..self.runs.partition_point(|run| run.first <= (row, column))];
        let noted = earlier.last().and_then(|run| run.locate((row, column)));
        noted.unwrap_or(Position { line: row as u64 + 1, skip: column })
    }
}
