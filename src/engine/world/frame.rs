//! The grid laid out in one array with a margin around it, so that a near step is one addition and needs no bounds.
//!
//! ```text
//! 0 . . . . .     Position 0 stands for the outside, and so does all of the margin.
//! . a b c d .     The margin between two rows serves both.
//! . e f g h .
//! . . . . . .
//! ```

use crate::engine::bound::NEAR;
use crate::model::{Cell, KindId, Offset, Topology};
use crate::support::{Limit, Meter};

#[derive(Clone, Copy)]
pub struct Frame {
    width: u32,
    margin: u32,
    stride: u32,
    length: usize,
}

impl Frame {
    pub fn new(topology: Topology, offsets: impl Iterator<Item = Offset>) -> Self {
        Self::with_margin(topology, offsets.map(Offset::span).fold(1, u64::max) as usize)
    }

    fn with_margin(topology: Topology, margin: usize) -> Self {
        let stride = topology.width + margin;
        let length = (topology.height + 2 * margin).saturating_mul(stride).saturating_add(2 * margin);
        Self { width: topology.width as u32, margin: margin as u32, stride: stride as u32, length }
    }

    /// Whether positions fit in 31 bits, whatever the near steps are.
    pub fn fits(topology: Topology) -> bool {
        Self::with_margin(topology, NEAR as usize).length <= i32::MAX as usize
    }

    /// A byte for each position, given one for each cell.
    pub fn lay_out(&self, cells: &[u8], meter: &mut Meter) -> Result<Vec<u8>, Limit> {
        let mut bytes = meter.filled(KindId::OUTSIDE.0 as u8, self.length)?;
        let rows = bytes[self.position(Cell(0)) as usize..].chunks_mut(self.stride as usize);
        for (row, cells) in rows.zip(cells.chunks(self.width as usize)) {
            row[..cells.len()].copy_from_slice(cells);
        }
        Ok(bytes)
    }

    pub fn position(&self, cell: Cell) -> u32 {
        if cell.is_outside() {
            return 0;
        }
        (cell.0 / self.width + self.margin) * self.stride + cell.0 % self.width + self.margin
    }

    pub fn cell(&self, position: u32) -> Cell {
        if position == 0 {
            return Cell::OUTSIDE;
        }
        Cell((position / self.stride - self.margin) * self.width + position % self.stride - self.margin)
    }

    /// What a near step adds to a position, wrapping.
    pub fn distance(&self, offset: Offset) -> u32 {
        (offset.rows * i64::from(self.stride) + offset.columns) as u32
    }

    /// The offset of a position from position 0.
    #[inline]
    pub fn offset(&self, position: u32) -> Offset {
        Offset::new((position / self.stride).into(), (position % self.stride).into())
    }
}
