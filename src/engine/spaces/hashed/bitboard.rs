//! Walks among boxes on a grid of up to 128 cells, with a bit for each cell, so that a whole wave takes a step in a few shifts.

use crate::model::Cell;

pub struct Bitboard {
    /// For each distance that a step may go in reading order, as a rotation, the cells from which one does.
    steps: Vec<(u32, u128)>,
}

impl Bitboard {
    /// `None` if the grid is too large.
    pub fn new(area: usize, links: impl Iterator<Item = (Cell, Cell)>) -> Option<Self> {
        if area > u128::BITS as usize {
            return None;
        }
        let mut sources = [0; u128::BITS as usize];
        links.for_each(|(from, to)| sources[(to.0.wrapping_sub(from.0) % u128::BITS) as usize] |= 1 << from.0);
        Some(Self { steps: (0..).zip(sources).filter(|&(_, sources)| sources != 0).collect() })
    }

    /// Gives `touch` each step onto a box, with the fewest steps that come before it.
    #[inline]
    pub fn walk(&self, start: Cell, boxes: impl Iterator<Item = Cell>, mut touch: impl FnMut(Cell, Cell, u32)) {
        let boxes = boxes.fold(0, |all, cell| all | 1_u128 << cell.0);
        let (mut wave, mut steps_before) = (1_u128 << start.0, 0);
        let mut open = !(boxes | wave);
        while wave != 0 {
            let mut next = 0;
            for &(rotation, sources) in &self.steps {
                let landings = (wave & sources).rotate_left(rotation);
                let mut touched = landings & boxes;
                next |= landings;
                while touched != 0 {
                    let to = touched.trailing_zeros();
                    touch(Cell(to.wrapping_sub(rotation) % u128::BITS), Cell(to), steps_before);
                    touched &= touched - 1;
                }
            }
            (wave, open, steps_before) = (next & open, open & !next, steps_before + 1);
        }
    }
}
