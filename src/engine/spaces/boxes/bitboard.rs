//! A bit for each cell of a room of up to 128, so that a whole wave takes a step in a few rotations.

use super::links::Link;
use crate::engine::World;
use crate::model::Cell;

pub type Bits = u128;

/// The least rectangle that holds every box and open cell. A step by one offset is the same rotation from anywhere in it.
#[derive(Clone, Copy)]
pub struct Bitboard {
    grid_width: u32,
    /// The first cell, and the number of columns.
    corner: Cell,
    width: u32,
}

/// The steps that go the same distance in reading order.
#[derive(Clone, Copy)]
pub struct Rotation {
    pub distance: u32,
    /// The cells from which there is one.
    pub sources: Bits,
}

impl Rotation {
    #[inline]
    pub fn landings(self, cells: Bits) -> Bits {
        (cells & self.sources).rotate_left(self.distance)
    }
}

impl Bitboard {
    /// `None` if the room is too large.
    pub fn new(world: &World) -> Option<Self> {
        let grid_width = world.topology.width as u32;
        let (mut least, mut most) = ([u32::MAX; 2], [0; 2]);
        for Cell(cell) in world.cells_where(|kind| !kind.blocks).chain(world.boxes.iter().copied()) {
            let (row, column) = (cell / grid_width, cell % grid_width);
            (least, most) = ([least[0].min(row), least[1].min(column)], [most[0].max(row), most[1].max(column)]);
        }
        let (height, width) = (most[0].checked_sub(least[0])? + 1, most[1] - least[1] + 1);
        (height * width <= Bits::BITS).then(|| Self {
            grid_width,
            corner: Cell(least[0] * grid_width + least[1]),
            width,
        })
    }

    #[inline]
    fn index(self, cell: Cell) -> u32 {
        let past_corner = cell.0 - self.corner.0;
        past_corner / self.grid_width * self.width + past_corner % self.grid_width
    }

    #[inline]
    pub fn bits(self, cells: impl IntoIterator<Item = Cell>) -> Bits {
        cells.into_iter().fold(0, |bits, cell| bits | 1 << self.index(cell))
    }

    /// In reading order.
    #[inline]
    pub fn cells(self, bits: Bits) -> impl Iterator<Item = Cell> {
        let cell = move |index: u32| Cell(self.corner.0 + index / self.width * self.grid_width + index % self.width);
        each_bit(bits).map(move |bit| cell(bit.trailing_zeros()))
    }

    pub fn rotations<'a>(self, links: impl IntoIterator<Item = &'a Link>) -> Vec<Rotation> {
        let mut sources = [0; Bits::BITS as usize];
        for link in links {
            let distance = self.index(link.to).wrapping_sub(self.index(link.from)) % Bits::BITS;
            sources[distance as usize] |= self.bits([link.from]);
        }
        (0..)
            .zip(sources)
            .filter(|&(_, bits)| bits != 0)
            .map(|(distance, sources)| Rotation { distance, sources })
            .collect()
    }

    /// Gives `touch` each step onto a box, with the fewest steps that come before it.
    #[inline]
    pub fn walk(self, steps: &[Rotation], start: Cell, boxes: Bits, mut touch: impl FnMut(Cell, Cell, u32)) {
        let (mut wave, mut steps_before) = (self.bits([start]), 0);
        let mut open = !(boxes | wave);
        while wave != 0 {
            let mut next = 0;
            for step in steps {
                let landings = step.landings(wave);
                next |= landings;
                for to in each_bit(landings & boxes) {
                    let ends = self.cells(to.rotate_right(step.distance)).zip(self.cells(to));
                    ends.for_each(|(from, to)| touch(from, to, steps_before));
                }
            }
            (wave, open, steps_before) = (next & open, open & !next, steps_before + 1);
        }
    }
}

/// Each bit that is set, on its own.
#[inline]
pub fn each_bit(mut bits: Bits) -> impl Iterator<Item = Bits> {
    std::iter::from_fn(move || {
        let lowest = bits & bits.wrapping_neg();
        bits ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}
