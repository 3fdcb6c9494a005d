//! The grid laid out in one array with a margin around it, so that a near step is one addition and needs no bounds.
//!
//! ```text
//! 0 . . . . .     Position 0 stands for the outside, and so does all of the margin.
//! . a b c d .     The margin between two rows serves both.
//! . e f g h .
//! . . . . . .
//! ```
//!
//! Layers follow one another with a margin of rows between, and there are whole layers of margin before and after them.

use crate::engine::bound::NEAR;
use crate::model::{Cell, KindId, Offset, Topology};
use crate::support::hardware::simd::ByteMap;
use crate::support::{Limit, Meter};

#[derive(Clone, Copy)]
pub struct Frame {
    width: u32,
    stride: u32,
    /// The rows of a layer, without and with its margin.
    rows: u32,
    rows_with_margin: u32,
    /// The position of the first cell.
    first: u32,
    length: usize,
}

impl Frame {
    pub fn new(topology: Topology, offsets: impl Iterator<Item = Offset>) -> Self {
        Self::with_margin(topology, offsets.map(Offset::span).fold(1, u64::max) as usize)
    }

    fn with_margin(topology: Topology, margin: usize) -> Self {
        let (stride, rows_with_margin) = (topology.width + margin, topology.rows() + margin);
        let outer_layers = if topology.is_layered() { margin } else { 0 };
        let all_rows = (topology.depth() + 2 * outer_layers).saturating_mul(rows_with_margin).saturating_add(margin);
        Self {
            width: topology.width as u32,
            stride: stride as u32,
            rows: topology.rows() as u32,
            rows_with_margin: rows_with_margin as u32,
            first: (outer_layers * rows_with_margin + margin).saturating_mul(stride).saturating_add(margin) as u32,
            length: all_rows.saturating_mul(stride).saturating_add(2 * margin),
        }
    }

    /// The number of positions.
    pub fn length(&self) -> usize {
        self.length
    }

    /// Whether positions fit in 31 bits, whatever the near steps are.
    pub fn fits(topology: Topology) -> bool {
        Self::with_margin(topology, NEAR as usize).length <= i32::MAX as usize
    }

    /// A byte for each position, given one for each cell.
    pub fn lay_out(&self, cells: &[u8], meter: &mut Meter) -> Result<Vec<u8>, Limit> {
        let mut bytes = meter.filled(KindId::OUTSIDE.0 as u8, self.length)?;
        for (row, cells) in cells.chunks(self.width as usize).enumerate() {
            bytes[self.start_of_row(row as u32) as usize..][..cells.len()].copy_from_slice(cells);
        }
        Ok(bytes)
    }

    /// As `lay_out`, with what a table has for each cell's byte. The margin is 0.
    pub fn lay_out_by(&self, cells: &[u8], table: &[u8; 256], meter: &mut Meter) -> Result<Vec<u8>, Limit> {
        let (mut bytes, map) = (meter.filled(0, self.length)?, ByteMap::new(*table));
        for (row, cells) in cells.chunks(self.width as usize).enumerate() {
            map.translate(cells, &mut bytes[self.start_of_row(row as u32) as usize..][..cells.len()]);
        }
        Ok(bytes)
    }

    #[inline]
    fn start_of_row(&self, row: u32) -> u32 {
        let with_margins =
            if row < self.rows { row } else { row / self.rows * self.rows_with_margin + row % self.rows };
        self.first + with_margins * self.stride
    }

    #[inline]
    pub fn position(&self, cell: Cell) -> u32 {
        if cell.is_outside() { 0 } else { self.start_of_row(cell.0 / self.width) + cell.0 % self.width }
    }

    #[inline]
    pub fn cell(&self, position: u32) -> Cell {
        let Some(past_first) = position.checked_sub(self.first) else { return Cell::OUTSIDE };
        let row = past_first / self.stride;
        let row =
            if row < self.rows { row } else { row / self.rows_with_margin * self.rows + row % self.rows_with_margin };
        Cell(row * self.width + past_first % self.stride)
    }

    /// What a near step adds to a position, wrapping.
    pub fn distance(&self, offset: Offset) -> u32 {
        ((offset.layers * i64::from(self.rows_with_margin) + offset.rows) * i64::from(self.stride) + offset.columns)
            as u32
    }

    /// The offset of a position from position 0.
    #[inline]
    pub fn offset(&self, position: u32) -> Offset {
        Offset::new((position / self.stride).into(), (position % self.stride).into())
    }
}
