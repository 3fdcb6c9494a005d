//! The cells that no `within` move has yet been tried on, so that a long reach does not look at a cell twice. It is a
//! union-find over reading order, with path halving.

use crate::model::{Cell, Topology};
use crate::support::{Limit, Meter};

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

    /// The first at or after a cell, or the one past the last.
    fn first_from(&mut self, cell: Cell) -> Cell {
        let mut index = cell.index();
        while let Some(&skip @ 1..) = self.skips.get(index) {
            self.skips[index] = skip + self.skips.get(index + skip as usize).unwrap_or(&0);
            index += self.skips[index] as usize;
        }
        Cell::new(index)
    }

    /// Takes out the first, from `first` on, that is at most `reach` from `middle`.
    pub fn take_around(
        &mut self,
        topology: Topology,
        middle: Cell,
        reach: i64,
        mut first: Cell,
        meter: &mut Meter,
    ) -> Result<Option<Cell>, Limit> {
        if self.skips.is_empty() {
            self.skips = meter.filled(0, topology.area())?;
        }
        while let Some(candidate) = topology.first_around(middle, reach, first) {
            meter.work(1)?;
            first = self.first_from(candidate);
            if first == candidate {
                self.skips[first.index()] = 1;
                meter.push(&mut self.offered, first)?;
                return Ok(Some(first));
            }
        }
        Ok(None)
    }
}
