//! How cells lie: the one part that knows rows, borders and offsets. Others ask it for neighbours.

use super::Cell;
use std::ops::{Add, Range, RangeInclusive};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topology {
    pub height: usize,
    pub width: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    pub rows: i64,
    pub columns: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    North,
    South,
    East,
    West,
}

impl Offset {
    pub const fn new(rows: i64, columns: i64) -> Self {
        Self { rows, columns }
    }

    /// A part that overflows stays off any grid.
    pub fn times(self, factor: i64) -> Self {
        Self::new(self.rows.saturating_mul(factor), self.columns.saturating_mul(factor))
    }

    pub fn opposite(self) -> Self {
        self.times(-1)
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    /// How far it goes along the axis on which it goes farthest.
    pub fn span(self) -> u64 {
        self.rows.unsigned_abs().max(self.columns.unsigned_abs())
    }

    /// The direction of an offset that goes straight, by any distance.
    pub fn heading(self) -> Option<Direction> {
        match (self.rows.signum(), self.columns.signum()) {
            (-1, 0) => Some(Direction::North),
            (1, 0) => Some(Direction::South),
            (0, 1) => Some(Direction::East),
            (0, -1) => Some(Direction::West),
            _ => None,
        }
    }

    /// Every offset of at most `reach` along each axis, but for zero.
    pub fn within(reach: i64) -> impl Iterator<Item = Self> {
        let square =
            (-reach..=reach).flat_map(move |rows| (-reach..=reach).map(move |columns| Self::new(rows, columns)));
        square.filter(|offset| !offset.is_zero())
    }

    /// A few offsets that lead every which way, for finding one that all of a set of steps make headway along.
    pub fn bearings() -> impl Iterator<Item = Self> {
        Self::within(2)
    }

    /// The dot product: above 0 if the two lead the same way.
    pub fn dot(self, other: Self) -> i128 {
        i128::from(self.rows) * i128::from(other.rows) + i128::from(self.columns) * i128::from(other.columns)
    }
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.rows + other.rows, self.columns + other.columns)
    }
}

/// The smallest box that holds some points.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    least: Offset,
    most: Offset,
}

impl Extent {
    pub fn around(points: impl Iterator<Item = Offset>) -> Option<Self> {
        points.map(|point| Self { least: point, most: point }).reduce(|one, other| Self {
            least: Offset::new(one.least.rows.min(other.least.rows), one.least.columns.min(other.least.columns)),
            most: Offset::new(one.most.rows.max(other.most.rows), one.most.columns.max(other.most.columns)),
        })
    }

    /// The Manhattan distance from a point to the box.
    #[inline(always)]
    pub fn distance(self, point: Offset) -> u64 {
        let beyond = |at: i64, least: i64, most: i64| (least - at).max(at - most).max(0) as u64;
        beyond(point.rows, self.least.rows, self.most.rows)
            + beyond(point.columns, self.least.columns, self.most.columns)
    }
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];

    pub fn offset(self) -> Offset {
        match self {
            Self::North => Offset::new(-1, 0),
            Self::South => Offset::new(1, 0),
            Self::East => Offset::new(0, 1),
            Self::West => Offset::new(0, -1),
        }
    }

    pub fn clockwise(self) -> Self {
        match self {
            Self::North => Self::East,
            Self::East => Self::South,
            Self::South => Self::West,
            Self::West => Self::North,
        }
    }

    /// How `{route}` spells it.
    pub fn letter(self) -> char {
        ['U', 'D', 'R', 'L'][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["north", "south", "east", "west"][self as usize]
    }
}

impl Topology {
    pub fn area(self) -> usize {
        self.height * self.width
    }

    /// Every cell, in reading order.
    pub fn all(self) -> impl Iterator<Item = Cell> {
        (0..self.area() as u32).map(Cell)
    }

    /// Row and column, from 0.
    #[inline]
    pub fn coordinates(self, cell: Cell) -> (usize, usize) {
        ((cell.0 / self.width as u32) as usize, (cell.0 % self.width as u32) as usize)
    }

    /// The cell in a row and column, from 0.
    #[inline]
    pub fn cell(self, row: i64, column: i64) -> Option<Cell> {
        let is_on_grid = (row as u64) < self.height as u64 && (column as u64) < self.width as u64;
        is_on_grid.then(|| Cell::new(row as usize * self.width + column as usize))
    }

    /// The cell in a row and column as rules count them, from 1. Off the grid, it is the outside.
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
        Offset::new(row as i64, column as i64)
    }

    /// As `shift`, from the cell that is at `origin`.
    #[inline]
    pub fn cell_beyond(self, origin: Offset, offset: Offset) -> Option<Cell> {
        self.cell(origin.rows.saturating_add(offset.rows), origin.columns.saturating_add(offset.columns))
    }

    /// What a step by an offset adds to a cell's index. `None` if it leaves the grid from every cell.
    pub fn distance(self, offset: Offset) -> Option<i64> {
        let fits = offset.rows.unsigned_abs() < self.height as u64 && offset.columns.unsigned_abs() < self.width as u64;
        fits.then(|| offset.rows * self.width as i64 + offset.columns)
    }

    /// The indices of the cells from which a step stays on the grid, a row at a time. It must have a `distance`.
    pub fn runs_that_can_step(self, offset: Offset) -> impl Iterator<Item = Range<usize>> {
        let within = |step: i64, size: usize| (-step).max(0) as usize..size - step.max(0) as usize;
        let columns = within(offset.columns, self.width);
        within(offset.rows, self.height)
            .map(move |row| row * self.width + columns.start..row * self.width + columns.end)
    }

    pub fn offset_between(self, from: Cell, to: Cell) -> Offset {
        let (from, to) = (self.coordinates(from), self.coordinates(to));
        Offset::new(to.0 as i64 - from.0 as i64, to.1 as i64 - from.1 as i64)
    }

    pub fn heading(self, from: Cell, to: Cell) -> Option<Direction> {
        self.offset_between(from, to).heading()
    }

    pub fn neighbours(self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL.into_iter().filter_map(move |direction| self.shift(cell, direction.offset()))
    }

    /// The rows and the columns that are at most `reach` from a cell's.
    fn square(self, middle: Cell, reach: i64) -> [RangeInclusive<usize>; 2] {
        let (row, column) = self.coordinates(middle);
        let reach = usize::try_from(reach).unwrap_or(usize::MAX);
        [(row, self.height), (column, self.width)]
            .map(|(middle, size)| middle.saturating_sub(reach)..=middle.saturating_add(reach).min(size - 1))
    }

    /// The other cells at most `reach` rows and columns away.
    pub fn around(self, middle: Cell, reach: i64) -> impl Iterator<Item = Cell> {
        let [rows, columns] = self.square(middle, reach);
        let cells = rows.flat_map(move |row| columns.clone().map(move |column| Cell::new(row * self.width + column)));
        cells.filter(move |&cell| cell != middle)
    }

    /// The first cell, from `first` on in reading order, that is at most `reach` rows and columns from `middle`.
    pub fn first_around(self, middle: Cell, reach: i64, first: Cell) -> Option<Cell> {
        let [rows, columns] = self.square(middle, reach);
        let (row, column) = match self.coordinates(first) {
            (row, _) if row < *rows.start() => (*rows.start(), *columns.start()),
            (row, column) if column > *columns.end() => (row + 1, *columns.start()),
            (row, column) => (row, column.max(*columns.start())),
        };
        rows.contains(&row).then(|| Cell::new(row * self.width + column))
    }

    pub fn is_on_border(self, cell: Cell) -> bool {
        let (row, column) = self.coordinates(cell);
        row == 0 || column == 0 || row + 1 == self.height || column + 1 == self.width
    }

    /// The edge cells, in reading order.
    pub fn border(self) -> impl Iterator<Item = Cell> {
        let Self { height, width } = self;
        (0..height).flat_map(move |row| {
            let stride = if row == 0 || row + 1 == height { 1 } else { (width - 1).max(1) };
            (0..width).step_by(stride).map(move |column| Cell::new(row * width + column))
        })
    }

    /// The headings of the steps straight in to a cell: one for each edge that it lies on.
    pub fn ways_in(self, cell: Cell) -> impl Iterator<Item = Direction> {
        Direction::ALL.into_iter().filter(move |heading| self.shift(cell, heading.offset().opposite()).is_none())
    }
}
