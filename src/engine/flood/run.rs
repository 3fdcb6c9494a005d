//! What one flood over columns is given, with its grid cut into **bands** of 128 rows.
//!
//! Each band shares its last two rows with the next, so every step lies within one band.

use super::column::{Halves, rows};
use super::gates::Gates;
use super::table::FloodTable;
use crate::model::{Cell, Topology};
use crate::support::{Limit, Meter};
use std::ops::Range;

/// From the top of a band to the top of the next.
const BAND_ROWS: usize = 126;

/// A grid with fewer rows than the first of these, and at least as many columns as the second, is turned upright.
const LOW: usize = 24;
const WIDE: usize = 256;

pub struct Run<'a> {
    pub table: &'a FloodTable,
    pub gates: &'a mut Gates,
    pub topology: Topology,
    /// Each cell's kind.
    pub kinds: &'a [u8],
    /// In order. With none, the flood comes in from the border.
    pub starts: Option<&'a [Cell]>,
    pub meter: &'a mut Meter,
}

pub fn band_count(topology: Topology) -> usize {
    topology.height.saturating_sub(2).div_ceil(BAND_ROWS).max(1)
}

impl<'a> Run<'a> {
    /// The kinds from the top of a band on, for a pass over it.
    pub fn rows_from(&mut self, band: usize) -> Result<&'a [u8], Limit> {
        self.meter.work(self.topology.width)?;
        Ok(&self.kinds[band * BAND_ROWS * self.topology.width..])
    }

    #[inline(always)]
    pub fn kind_at(&self, band: usize, row: usize, across: usize) -> u8 {
        self.kinds[(band * BAND_ROWS + row) * self.topology.width + across]
    }

    /// Gives `enter` some of a band's columns, with the cells of each at which the flood begins.
    #[inline]
    pub fn for_each_entrance(&self, band: usize, mut enter: impl FnMut(Range<usize>, Halves)) {
        let (top, width) = (band * BAND_ROWS, self.topology.width);
        let height = (self.topology.height - top).min(128);
        let one_row = |row: usize| if row.is_multiple_of(2) { [1 << (row / 2), 0] } else { [0, 1 << (row / 2)] };
        if let Some(starts) = self.starts {
            let above = |row: usize| starts.partition_point(|cell| cell.index() < row * width);
            for (row, across) in
                starts[above(top)..above(top + height)].iter().map(|&cell| self.topology.coordinates(cell))
            {
                enter(across..across + 1, one_row(row - top));
            }
            return;
        }
        let side = [height.div_ceil(2), height / 2].map(|dominoes| ((1_u128 << dominoes) - 1) as u64);
        enter(0..1, side);
        enter(width - 1..width, side);
        if band == 0 {
            enter(0..width, one_row(0));
        }
        if top + height == self.topology.height {
            enter(0..width, one_row(height - 1));
        }
    }

    pub fn may_begin_in(&self, band: usize) -> bool {
        let mut may_begin = false;
        self.for_each_entrance(band, |mut columns, cells| {
            let blocks =
                |row: usize, across: usize| self.table.grounds[usize::from(self.kind_at(band, row, across))].blocks;
            may_begin = may_begin || columns.any(|across| rows(cells).any(|row| !blocks(row, across)));
        });
        may_begin
    }
}

/// A grid and its starts with rows and columns exchanged, if it is so low and wide that its own columns would be mostly padding.
pub fn upright(kinds: &[u8], topology: Topology, starts: &[Cell]) -> Option<(Vec<u8>, Topology, Vec<Cell>)> {
    let Topology { height, width, .. } = topology;
    if height >= LOW || width < WIDE {
        return None;
    }
    let mut turned = vec![0; kinds.len()];
    for (across, column) in turned.chunks_exact_mut(height).enumerate() {
        column.iter_mut().zip(kinds[across..].iter().step_by(width)).for_each(|(turned, &kind)| *turned = kind);
    }
    let turn = |&cell: &Cell| Cell::new(cell.index() % width * height + cell.index() / width);
    let mut starts: Vec<Cell> = starts.iter().filter(|cell| !cell.is_outside()).map(turn).collect();
    starts.sort_unstable();
    Some((turned, Topology::flat(width, height), starts))
}
