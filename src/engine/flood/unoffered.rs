//! The cells that no `within` move has yet been tried on, so that a long reach does not look at a cell twice.

use crate::model::{Cell, Grid};

#[derive(Default)]
pub struct Unoffered {
    /// For each cell, how far on in reading order the next such cell is at least; 0 if it is one.
    skips: Vec<u32>,
    offered: Vec<Cell>,
}

impl Unoffered {
    pub fn reset(&mut self) {
        self.offered.drain(..).for_each(|cell| self.skips[cell.index()] = 0);
    }

    /// The first at or after an index, or the grid's area.
    fn first_from(&mut self, mut index: usize) -> usize {
        while let Some(&skip @ 1..) = self.skips.get(index) {
            self.skips[index] = skip + self.skips.get(index + skip as usize).unwrap_or(&0);
            index += self.skips[index] as usize;
        }
        index
    }

    /// Takes out those that are at most `reach` rows and columns from a cell.
    pub fn take_around(&mut self, grid: &Grid, middle: Cell, reach: i64) -> Vec<Cell> {
        self.skips.resize(grid.area(), 0);
        let ((row, column), reach, known) = (grid.topology.coordinates(middle), reach as usize, self.offered.len());
        let span =
            |middle: usize, size: usize| middle.saturating_sub(reach)..=middle.saturating_add(reach).min(size - 1);
        let (rows, columns) = (span(row, grid.topology.height), span(column, grid.topology.width));
        let mut index = rows.start() * grid.topology.width + columns.start();
        loop {
            index = self.first_from(index);
            let (row, column) = (index / grid.topology.width, index % grid.topology.width);
            if row > *rows.end() {
                return self.offered[known..].to_vec();
            } else if columns.contains(&column) {
                self.skips[index] = 1;
                self.offered.push(Cell::new(index));
            } else {
                index = (row + usize::from(column > *columns.end())) * grid.topology.width + columns.start();
            }
        }
    }
}
