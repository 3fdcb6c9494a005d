//! The queue of a breadth-first search by steps to the four neighbours, in 8x8 blocks of bits.
//!
//! A **wave** is all the cells at one distance. Its cells in one block take their steps together, in a few shifts. A block's
//! bit `8 * row + column` is the cell at that row and column of it.

use super::{Cost, Queue};
use crate::model::{Cell, CellSet, Topology};
use crate::support::{Limit, Meter};

const WEST_SIDE: u64 = 0x0101_0101_0101_0101;
const EAST_SIDE: u64 = WEST_SIDE << 7;

/// Entries past the end of the list, to which a step may write.
const ROOM: usize = 8;

/// Rows of blocks, with an empty block between rows and an empty row above and below.
#[derive(Clone, Copy, Default)]
pub struct BlockLayout {
    height: usize,
    width: usize,
    stride: usize,
}

/// The cells of a wave that lie in one block.
#[derive(Clone, Copy)]
pub struct Part {
    pub block: u32,
    pub cells: u64,
}

/// Exchanges the rows and columns of an 8x8 square of bytes.
#[inline(always)]
pub fn transpose(mut words: [u64; 8]) -> [u64; 8] {
    for (apart, kept) in [(1, 0x00ff_00ff_00ff_00ff_u64), (2, 0x0000_ffff_0000_ffff), (4, 0xffff_ffff)] {
        for index in (0..8).filter(|index| index & apart == 0) {
            let differences = (words[index] >> (8 * apart) ^ words[index + apart]) & kept;
            words[index] ^= differences << (8 * apart);
            words[index + apart] ^= differences;
        }
    }
    words
}

impl BlockLayout {
    pub fn new(Topology { height, width, .. }: Topology) -> Self {
        Self { height, width, stride: width.div_ceil(8) + 1 }
    }

    pub fn blocks(self) -> usize {
        (self.height.div_ceil(8) + 2) * self.stride
    }

    /// Whether blocks suit a grid: on a very thin one they would be mostly padding.
    pub fn suits(topology: Topology) -> bool {
        Self::new(topology).blocks() <= (1 << 15).max(topology.area() / 16)
    }

    pub fn part_of(self, cell: Cell) -> Part {
        let (row, column) = (cell.index() / self.width, cell.index() % self.width);
        Part { block: ((row / 8 + 1) * self.stride + column / 8) as u32, cells: 1 << (row % 8 * 8 + column % 8) }
    }

    /// Where a part's cells get to by a step north, south, west or east: in their own block, and in the one beside it.
    #[inline(always)]
    pub fn steps(self, Part { block, cells }: Part) -> [(u64, Part); 4] {
        let stride = self.stride as u32;
        [
            (cells >> 8, Part { block: block - stride, cells: cells << 56 }),
            (cells << 8, Part { block: block + stride, cells: cells >> 56 }),
            ((cells & !WEST_SIDE) >> 1, Part { block: block - 1, cells: (cells & WEST_SIDE) << 7 }),
            ((cells & !EAST_SIDE) << 1, Part { block: block + 1, cells: (cells & EAST_SIDE) >> 7 }),
        ]
    }

    /// Gives the cell of each bit of a block.
    #[inline(always)]
    pub fn cells_of(self, block: u32) -> impl Fn(u32) -> Cell {
        let (stride, width) = (self.stride as u32, self.width as u32);
        let corner = 8 * ((block / stride - 1) * width + block % stride);
        move |bit| Cell(corner + bit / 8 * width + bit % 8)
    }

    /// Gives `put` each block of the grid, with its cells that are in a set.
    #[inline]
    pub fn cut(self, set: &CellSet, mut put: impl FnMut(usize, u64)) {
        for (band, top) in (0..self.height).step_by(8).enumerate() {
            for left in (0..self.width).step_by(64) {
                let columns = (self.width - left).min(64);
                let row_bits = |row: usize| set.word_at((row * self.width + left) as i64) & u64::MAX >> (64 - columns);
                let blocks = transpose(std::array::from_fn(|row| row_bits(top + row)));
                for (index, &cells) in blocks[..columns.div_ceil(8)].iter().enumerate() {
                    put((band + 1) * self.stride + left / 8 + index, cells);
                }
            }
        }
    }

    /// Marks by cell those that `cells_in` gives for each block.
    pub fn paint(self, cells_in: impl Fn(usize) -> u64, marks: &mut [bool]) {
        let spread: [[bool; 8]; 256] = std::array::from_fn(|byte| std::array::from_fn(|bit| byte >> bit & 1 != 0));
        for (row, marks) in marks.chunks_mut(self.width).enumerate() {
            let marks_at = |index: usize| {
                spread[usize::from((cells_in((row / 8 + 1) * self.stride + index) >> (row % 8 * 8)) as u8)]
            };
            let (eights, rest) = marks.as_chunks_mut::<8>();
            eights.iter_mut().enumerate().for_each(|(index, marks)| *marks = marks_at(index));
            rest.copy_from_slice(&marks_at(eights.len())[..rest.len()]);
        }
    }

    /// By block, its cells that are in a set.
    pub fn lay_out(self, set: &CellSet, meter: &mut Meter) -> Result<Vec<u64>, Limit> {
        let mut blocks = meter.filled(0, self.blocks())?;
        self.cut(set, |block, cells| blocks[block] = cells);
        Ok(blocks)
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    /// The cells that may yet be entered.
    open: u64,
    /// Those of the next wave.
    next: u64,
}

#[derive(Default)]
pub struct BlockQueue {
    layout: BlockLayout,
    blocks: Vec<Block>,
    /// The blocks of the next wave are the first `listed` of these.
    list: Vec<u32>,
    listed: usize,
    /// The wave last taken.
    pub wave: Vec<Part>,
    waves_taken: Cost,
}

impl Queue for BlockQueue {
    type Entry = ();

    #[inline]
    fn pop(&mut self, _: &mut Meter) -> Option<()> {
        let list = &self.list[..std::mem::take(&mut self.listed)];
        let part = |&block: &u32| Part { block, cells: std::mem::take(&mut self.blocks[block as usize].next) };
        self.wave.clear();
        self.wave.extend(list.iter().map(part));
        self.waves_taken += 1;
        (!list.is_empty()).then_some(())
    }

    #[inline]
    fn priority(&self) -> Cost {
        self.waves_taken.saturating_sub(1)
    }
}

impl BlockQueue {
    /// Begins a search that may enter the cells of `open`, or any.
    pub fn reset(&mut self, layout: BlockLayout, open: Option<&CellSet>, meter: &mut Meter) -> Result<(), Limit> {
        (self.layout, self.listed, self.waves_taken) = (layout, 0, 0);
        self.blocks.clear();
        self.wave.clear();
        meter.extend(&mut self.blocks, Block { open: open.map_or(u64::MAX, |_| 0), next: 0 }, layout.blocks())?;
        open.iter().for_each(|open| layout.cut(open, |block, cells| self.blocks[block].open = cells));
        if self.list.len() < layout.blocks() + ROOM {
            self.list = meter.filled(0, layout.blocks() + ROOM)?;
        }
        meter.reserve(&mut self.wave, layout.blocks())
    }

    /// Adds a cell to the first wave, open or not.
    pub fn begin_at(&mut self, cell: Cell) {
        let Part { block, cells } = self.layout.part_of(cell);
        self.blocks[block as usize].open |= cells;
        self.enter(cell);
    }

    /// Adds a cell to the next wave, if it is open.
    pub fn enter(&mut self, cell: Cell) {
        let Part { block, cells } = self.layout.part_of(cell);
        self.list[self.listed] = block;
        self.listed += usize::from(self.blocks[block as usize].enter(cells));
    }

    /// Makes the next wave from the steps of this one. `exits` gives the cells of a block that may go north, south, west and
    /// east.
    #[inline(always)]
    pub fn step(&mut self, exits: impl Fn(usize) -> [u64; 4], meter: &mut Meter) -> Result<(), Limit> {
        let (blocks, list, layout) = (&mut self.blocks[..], &mut self.list[..], self.layout);
        let mut listed = self.listed;
        for &Part { block, cells } in &self.wave {
            let exits = exits(block as usize);
            let steps: [_; 4] =
                std::array::from_fn(|side| layout.steps(Part { block, cells: cells & exits[side] })[side]);
            let [(north, above), (south, below), (west, left), (east, right)] = steps;
            let (room, mut added) = (list[listed..].first_chunk_mut::<ROOM>().expect("the list has room"), 0);
            for part in [above, left, Part { block, cells: north | south | west | east }, right, below] {
                room[added % ROOM] = part.block;
                added += usize::from(blocks[part.block as usize].enter(part.cells));
            }
            listed += added;
        }
        self.listed = listed;
        meter.work(1 + self.wave.len())
    }
}

impl Block {
    /// Says whether these are its first cells of the next wave. No branch depends on whether any of them is open.
    #[inline(always)]
    fn enter(&mut self, cells: u64) -> bool {
        let (before, cells) = (self.next, cells & self.open);
        *self = Self { open: self.open ^ cells, next: before | cells };
        // Only 0 wraps, and otherwise more bits make a greater number.
        before.wrapping_sub(1) > self.next.wrapping_sub(1)
    }
}

#[test]
fn the_waves_are_those_of_a_plain_search() {
    let (mut random, mut queue) = (fastrand::Rng::with_seed(1), BlockQueue::default());
    for _ in 0..200 {
        let meter = &mut crate::support::Allowance::default().meter(Default::default());
        let topology = Topology::flat(random.usize(1..30), random.usize(1..150));
        let (layout, mut open) = (BlockLayout::new(topology), CellSet::empty(topology, meter).unwrap());
        topology.all().filter(|_| random.u8(..4) > 0).for_each(|cell| open.insert(cell));
        queue.reset(layout, Some(&open), meter).unwrap();
        let mut expected = Vec::from_iter((0..3).map(|_| Cell::new(random.usize(..topology.area()))));
        expected.iter().for_each(|&cell| queue.enter(cell));
        loop {
            expected.sort();
            expected.dedup();
            expected.retain(|&cell| open.contains(cell));
            assert_eq!(queue.pop(meter).is_none(), expected.is_empty());
            if expected.is_empty() {
                break;
            }
            let cells_of = |&Part { block, cells }: &Part| {
                (0..64).filter(move |bit| cells >> bit & 1 != 0).map(layout.cells_of(block))
            };
            let mut wave = Vec::from_iter(queue.wave.iter().flat_map(cells_of));
            wave.sort();
            assert_eq!(wave, expected);
            wave.iter().for_each(|&cell| open.remove(cell));
            expected = wave.iter().flat_map(|&cell| topology.neighbours(cell)).collect();
            queue.step(|_| [u64::MAX; 4], meter).unwrap();
        }
    }
}
