//! How cells lie: the one part that knows rows, layers, borders and offsets. Others ask it for neighbours.

use super::{Cell, Direction, Offset};
use std::num::NonZeroUsize;
use std::ops::{Range, RangeInclusive};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topology {
    /// The rows of all the layers together.
    pub height: usize,
    pub width: usize,
    /// The rows of one layer, in a ruleset with `layers`. Such a grid has six faces even if there is only one.
    pub layer_height: Option<NonZeroUsize>,
}

impl Topology {
    pub fn flat(height: usize, width: usize) -> Self {
        Self::new(None, height, width)
    }

    /// A stack of so many layers, each of `rows` rows, or else a flat grid.
    pub fn new(layers: Option<usize>, rows: usize, width: usize) -> Self {
        Self { height: layers.unwrap_or(1) * rows, width, layer_height: layers.and(NonZeroUsize::new(rows)) }
    }

    /// Their number, unless the grid is flat.
    pub fn layers(self) -> Option<usize> {
        self.is_layered().then(|| self.depth())
    }

    /// The row and column, in this grid, of which those of a `whole` are a copy. Each layer is repeated by itself.
    pub fn original(self, whole: Self, (row, column): (usize, usize)) -> (usize, usize) {
        (row / whole.rows() * self.rows() + row % self.rows(), column % self.width)
    }

    pub fn is_layered(self) -> bool {
        self.layer_height.is_some()
    }

    /// The rows of one layer.
    #[inline]
    pub fn rows(self) -> usize {
        self.layer_height.map_or(self.height, NonZeroUsize::get)
    }

    #[inline]
    pub fn depth(self) -> usize {
        self.layer_height.map_or(1, |rows| self.height / rows)
    }

    pub fn area(self) -> usize {
        self.height * self.width
    }

    /// The ways in which a cell has faces.
    pub fn directions(self) -> impl Iterator<Item = Direction> {
        Direction::SIX.into_iter().take(if self.is_layered() { 6 } else { 4 })
    }

    /// Every cell, in reading order.
    pub fn all(self) -> impl Iterator<Item = Cell> {
        (0..self.area() as u32).map(Cell)
    }

    /// Row and column, from 0. Rows are counted through the stack.
    #[inline]
    pub fn coordinates(self, cell: Cell) -> (usize, usize) {
        ((cell.0 / self.width as u32) as usize, (cell.0 % self.width as u32) as usize)
    }

    /// The cell at such `coordinates`.
    #[inline]
    pub fn cell(self, row: i64, column: i64) -> Option<Cell> {
        let is_on_grid = (row as u64) < self.height as u64 && (column as u64) < self.width as u64;
        is_on_grid.then(|| Cell::new(row as usize * self.width + column as usize))
    }

    /// As `cell`, but counted from 1 as rules do. Off the grid, it is the outside.
    #[inline]
    pub fn cell_at(self, [row, column]: [i64; 2]) -> Cell {
        self.cell(row.saturating_sub(1), column.saturating_sub(1)).unwrap_or(Cell::OUTSIDE)
    }

    /// The cell at an offset from another, if that is on the grid.
    #[inline]
    pub fn shift(self, cell: Cell, offset: Offset) -> Option<Cell> {
        self.cell_beyond(self.offset_of(cell), offset)
    }

    /// A cell's offset from the first.
    #[inline]
    pub fn offset_of(self, cell: Cell) -> Offset {
        let (row, column) = self.coordinates(cell);
        let (layer, row) = self.layer_height.map_or((0, row), |rows| (row / rows, row % rows));
        Offset { layers: layer as i64, rows: row as i64, columns: column as i64 }
    }

    /// As `shift`, from the cell that is at `origin`. No offset in a flat grid has layers.
    #[inline]
    pub fn cell_beyond(self, origin: Offset, offset: Offset) -> Option<Cell> {
        let mut row = origin.rows.saturating_add(offset.rows);
        if let Some(rows) = self.layer_height {
            row = row_in_stack([origin.layers.saturating_add(offset.layers), row], rows.get() as i64)?;
        }
        self.cell(row, origin.columns.saturating_add(offset.columns))
    }

    /// What a step by an offset adds to a cell's index. `None` if it leaves the grid from every cell.
    pub fn distance(self, Offset { layers, rows, columns }: Offset) -> Option<i64> {
        let sizes = [(layers, self.depth()), (rows, self.rows()), (columns, self.width)];
        let fits = sizes.iter().all(|&(step, size)| step.unsigned_abs() < size as u64);
        fits.then(|| (layers * self.rows() as i64 + rows) * self.width as i64 + columns)
    }

    /// The indices of the cells from which a step stays on the grid, a row at a time. It must have a `distance`.
    pub fn runs_that_can_step(self, offset: Offset) -> impl Iterator<Item = Range<usize>> {
        let within = |step: i64, size: usize| (-step).max(0) as usize..size - step.max(0) as usize;
        let (rows, columns) = (within(offset.rows, self.rows()), within(offset.columns, self.width));
        let stacked = within(offset.layers, self.depth())
            .flat_map(move |layer| rows.clone().map(move |row| layer * self.rows() + row));
        stacked.map(move |row| row * self.width + columns.start..row * self.width + columns.end)
    }

    pub fn offset_between(self, from: Cell, to: Cell) -> Offset {
        self.offset_of(to) + self.offset_of(from).opposite()
    }

    pub fn heading(self, from: Cell, to: Cell) -> Option<Direction> {
        self.offset_between(from, to).heading()
    }

    pub fn neighbours(self, cell: Cell) -> impl Iterator<Item = Cell> {
        let origin = self.offset_of(cell);
        self.directions().filter_map(move |direction| self.cell_beyond(origin, direction.offset()))
    }

    /// The rows and the columns of its layer that are at most `reach` from a cell's.
    fn square(self, middle: Cell, reach: i64) -> [RangeInclusive<usize>; 2] {
        let Offset { layers, rows, columns } = self.offset_of(middle);
        let reach = usize::try_from(reach).unwrap_or(usize::MAX);
        [(layers as usize * self.rows(), rows as usize, self.rows()), (0, columns as usize, self.width)].map(
            |(first, middle, size)| {
                first + middle.saturating_sub(reach)..=first + middle.saturating_add(reach).min(size - 1)
            },
        )
    }

    /// The other cells of its layer that are at most `reach` rows and columns away.
    pub fn around(self, middle: Cell, reach: i64) -> impl Iterator<Item = Cell> {
        let [rows, columns] = self.square(middle, reach);
        let cells = rows.flat_map(move |row| columns.clone().map(move |column| Cell::new(row * self.width + column)));
        cells.filter(move |&cell| cell != middle)
    }

    /// The first cell, from `first` on in reading order, that is `around` another or is that one.
    pub fn first_around(self, middle: Cell, reach: i64, first: Cell) -> Option<Cell> {
        let [rows, columns] = self.square(middle, reach);
        let (row, column) = match self.coordinates(first) {
            (row, _) if row < *rows.start() => (*rows.start(), *columns.start()),
            (row, column) if column > *columns.end() => (row + 1, *columns.start()),
            (row, column) => (row, column.max(*columns.start())),
        };
        rows.contains(&row).then(|| Cell::new(row * self.width + column))
    }

    /// Whether all of a row of the stack lies on the border.
    fn is_outer_row(self, row: usize) -> bool {
        match self.layer_height.map(NonZeroUsize::get) {
            None => row == 0 || row + 1 == self.height,
            Some(rows) => row < rows || row + rows >= self.height || row.is_multiple_of(rows) || row % rows + 1 == rows,
        }
    }

    pub fn is_on_border(self, cell: Cell) -> bool {
        let (row, column) = self.coordinates(cell);
        column == 0 || column + 1 == self.width || self.is_outer_row(row)
    }

    /// The cells with a face on the outside, in reading order.
    pub fn border(self) -> impl Iterator<Item = Cell> {
        (0..self.height).flat_map(move |row| {
            let stride = if self.is_outer_row(row) { 1 } else { (self.width - 1).max(1) };
            (0..self.width).step_by(stride).map(move |column| Cell::new(row * self.width + column))
        })
    }

    /// The headings of the steps straight in to a cell: one for each of its faces on the outside.
    pub fn ways_in(self, cell: Cell) -> impl Iterator<Item = Direction> {
        self.directions().filter(move |heading| self.shift(cell, heading.offset().opposite()).is_none())
    }
}

/// The row of the stack for a layer and a row, all from 0, if a layer has such a row. There may be no such layer.
#[inline]
pub fn row_in_stack([layer, row]: [i64; 2], rows: i64) -> Option<i64> {
    (layer >= 0 && (0..rows).contains(&row)).then(|| layer.saturating_mul(rows).saturating_add(row))
}
