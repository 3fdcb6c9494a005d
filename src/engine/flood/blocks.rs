//! The flood over 8x8 bit blocks, for steps to the four or eight neighbours.
//!
//! ```text
//!  0  8 16 .. 56     A block is a u64, a byte to a column, so shifting by 1 moves a row and by 8 a column.
//!  1  9 17 .. 57     Cells that need no thought are `free`, and fill by shifts. Shut gates and useful pickups are
//!  .  .  .     .     `special`, and are looked up one by one when the flood touches them.
//!  7 15 23 .. 63
//! ```
//!
//! A block is queued only when one of its cells is about to be reached or looked up, and that happens to a cell at
//! most twice, so the flood is linear in cells.

use super::gates::Gates;
use super::plan::Plan;
use crate::model::{Cell, Grid};
use crate::simd::{self, ByteSet};

const TOP_ROW: u64 = 0x0101_0101_0101_0101;
const BOTTOM_ROW: u64 = TOP_ROW << 7;

/// Classifying a block again costs about as much as looking up one cell, so all are classified again once there has
/// been a needless lookup for each. That bounds the cost of both.
const LOOKUPS_PER_BLOCK: usize = 1;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Block {
    free: u64,
    special: u64,
    /// Cells beside the flood, still to be dealt with. A block is queued exactly while it has some.
    touched: u64,
    reached: u64,
}

/// The buffers of a flood, kept from case to case.
#[derive(Default)]
pub struct BlockFlood {
    /// Rows of blocks, with an empty block between rows and an empty row above and below.
    blocks: Vec<Block>,
    stride: usize,
    /// A ring, whose length is a power of two.
    queue: Vec<u32>,
    head: usize,
    tail: usize,
    /// For each gate, the cells that wait on it, as a block and a bit.
    waiting: Vec<Vec<(u32, u8)>>,
    /// The kinds that are now free, and that are special.
    sets: [ByteSet; 2],
    band: Vec<[u64; 2]>,
    needless_lookups: usize,
}

/// One run of the flood.
pub struct Run<'a> {
    pub plan: &'a Plan,
    pub gates: &'a mut Gates,
    pub grid: &'a Grid,
    /// Each cell's kind.
    pub kinds: &'a [u8],
}

/// Whether blocks suit a grid: on a very thin one they would be mostly padding.
pub fn suits(grid: &Grid) -> bool {
    (grid.height.div_ceil(8) + 2) * (grid.width.div_ceil(8) + 1) * size_of::<Block>() <= (1 << 20).max(2 * grid.area())
}

/// The cells one step from `cells`, and those themselves.
#[inline(always)]
fn grow<const DIAGONAL: bool>(cells: u64) -> u64 {
    let upright = cells | (cells << 1 & !TOP_ROW) | (cells >> 1 & !BOTTOM_ROW);
    let sideways = if DIAGONAL { upright } else { cells };
    upright | sideways << 8 | sideways >> 8
}

/// The cells of `open` that are joined to `seeds` within the block.
#[inline(always)]
fn fill<const DIAGONAL: bool>(seeds: u64, open: u64) -> u64 {
    let (from_above, from_below) = (open & !TOP_ROW, open & !BOTTOM_ROW);
    let step = |cells: u64| match DIAGONAL {
        true => grow::<true>(cells) & open,
        false => (cells | (cells << 1 & from_above)) | (cells >> 1 & from_below) | ((cells << 8 | cells >> 8) & open),
    };
    let mut cells = seeds;
    loop {
        // Several steps to a test, since a wrong guess at a branch costs more than a step.
        let nearly = step(step(step(step(step(step(step(cells)))))));
        cells = step(nearly);
        if cells == nearly {
            return cells;
        }
    }
}

impl BlockFlood {
    /// Floods from `starts`, or from the border if there are none. `None` if a count overflows.
    pub fn flood(&mut self, run: &mut Run, starts: Option<&[Cell]>, diagonal: bool) -> Option<()> {
        self.load(run);
        match starts {
            None => self.touch_border(run.grid),
            Some(cells) => {
                for (row, column) in cells.iter().map(|&cell| run.grid.coordinates(cell)) {
                    self.touch(self.block_at(row / 8, column / 8), 1 << (column % 8 * 8 + row % 8));
                }
            }
        }
        if diagonal { self.spread::<true>(run) } else { self.spread::<false>(run) }
    }

    fn block_at(&self, band: usize, index: usize) -> usize {
        (band + 1) * self.stride + index + 1
    }

    fn load(&mut self, run: &Run) {
        let across = run.grid.width.div_ceil(8);
        self.stride = across + 1;
        self.band.resize(across, [0; 2]);
        self.waiting.resize_with(run.plan.gates.len(), Vec::new);
        self.waiting.iter_mut().for_each(Vec::clear);
        self.sets = Default::default();
        for (ground, kind) in run.plan.grounds.iter().zip(0..=u8::MAX).filter(|(ground, _)| !ground.shut) {
            let is_free = run.gates.is_open(ground.gate) && run.gates.has_enough(run.plan, &ground.gains);
            self.sets[usize::from(!is_free)].insert(kind);
        }
        self.blocks.clear();
        self.blocks.reserve((run.grid.height.div_ceil(8) + 2) * self.stride + 1);
        self.blocks.resize(self.stride, Block::default());
        for rows in (0..run.kinds.len()).step_by(8 * run.grid.width).map(|start| &run.kinds[start..]) {
            simd::classify(rows, run.grid.width, &self.sets, &mut self.band);
            self.blocks.push(Block::default());
            self.blocks.extend(self.band.iter().map(|&[free, special]| Block {
                free,
                special,
                touched: 0,
                reached: 0,
            }));
        }
        self.blocks.resize(self.blocks.len() + self.stride + 1, Block::default());
        if self.queue.len() <= self.blocks.len() {
            self.queue = vec![0; (self.blocks.len() + 1).next_power_of_two()];
        }
        (self.head, self.tail, self.needless_lookups) = (0, 0, 0);
    }

    /// Gives `visit` each block with the cells in it whose kind is in `set`.
    fn for_each_block(&mut self, run: &Run, set: ByteSet, mut visit: impl FnMut(&mut Block, u64)) {
        let band = &mut self.band.as_flattened_mut().as_chunks_mut::<1>().0[..self.stride - 1];
        for (start, blocks) in
            (0..run.kinds.len()).step_by(8 * run.grid.width).zip(self.blocks[self.stride + 1..].chunks_mut(self.stride))
        {
            simd::classify(&run.kinds[start..], run.grid.width, &[set], band);
            blocks.iter_mut().zip(band.iter()).for_each(|(block, &[cells])| visit(block, cells));
        }
    }

    /// How many cells of the kinds in `set` were reached.
    pub fn count_reached(&mut self, run: &Run, set: ByteSet) -> i64 {
        let mut count = 0;
        self.for_each_block(run, set, |block, cells| count += i64::from((block.reached & cells).count_ones()));
        count
    }

    fn touch_border(&mut self, grid: &Grid) {
        let (last_row, last_column) = (grid.height - 1, grid.width - 1);
        for index in 0..=last_column / 8 {
            self.touch(self.block_at(0, index), TOP_ROW);
            self.touch(self.block_at(last_row / 8, index), TOP_ROW << (last_row % 8));
        }
        for band in 0..=last_row / 8 {
            self.touch(self.block_at(band, 0), 0xff);
            self.touch(self.block_at(band, last_column / 8), 0xff << (last_column % 8 * 8));
        }
    }

    #[inline(always)]
    fn touch(&mut self, index: usize, cells: u64) {
        let block = &mut self.blocks[index];
        let (before, cells) = (block.touched, cells & (block.free | block.special));
        block.touched |= cells;
        // Written always and kept sometimes: whether a neighbour has news cannot be predicted.
        let mask = self.queue.len() - 1;
        self.queue[self.tail & mask] = index as u32;
        self.tail += usize::from((before == 0) & (cells != 0));
    }

    fn spread<const DIAGONAL: bool>(&mut self, run: &mut Run) -> Option<()> {
        let stride = self.stride;
        while self.head != self.tail {
            let index = self.queue[self.head & (self.queue.len() - 1)] as usize;
            self.head += 1;
            let Block { mut free, mut special, mut touched, .. } = self.blocks[index];
            let mut reached = 0;
            loop {
                let filled = fill::<DIAGONAL>(touched & free, free);
                (free, reached) = (free ^ filled, reached | filled);
                let hit = (grow::<DIAGONAL>(filled) | touched) & special;
                if hit == 0 {
                    break;
                }
                special ^= hit;
                touched = self.look_up(run, index, hit)?;
                free |= touched;
                if touched == 0 {
                    break;
                }
            }
            let block = &mut self.blocks[index];
            *block = Block { free, special, touched: 0, reached: block.reached | reached };

            let (top, bottom) = ((reached & TOP_ROW) << 7, (reached & BOTTOM_ROW) >> 7);
            let widen = |row: u64| if DIAGONAL { row | row << 8 | row >> 8 } else { row };
            let upright = if DIAGONAL {
                grow::<false>(reached & 0xff) & 0xff | grow::<false>(reached >> 56 << 56) >> 56 << 56
            } else {
                reached
            };
            self.touch(index - stride, widen(top));
            self.touch(index + stride, widen(bottom));
            self.touch(index - 1, upright << 56);
            self.touch(index + 1, upright >> 56);
            if DIAGONAL {
                self.touch(index - stride - 1, top << 56);
                self.touch(index - stride + 1, top >> 56);
                self.touch(index + stride - 1, bottom << 56);
                self.touch(index + stride + 1, bottom >> 56);
            }
            if !run.gates.opened.is_empty() || self.needless_lookups > LOOKUPS_PER_BLOCK * self.blocks.len() {
                self.catch_up(run);
            }
        }
        Some(())
    }

    fn corner(&self, index: usize, grid: &Grid) -> usize {
        let (band, across) = (index as u32 / self.stride as u32, index as u32 % self.stride as u32);
        8 * ((band as usize - 1) * grid.width + across as usize - 1)
    }

    /// Deals with special cells that the flood has touched, and returns those that it may enter.
    #[inline(always)]
    fn look_up(&mut self, run: &mut Run, index: usize, mut cells: u64) -> Option<u64> {
        let (corner, mut entered) = (self.corner(index, run.grid), cells);
        while cells != 0 {
            let bit = cells.trailing_zeros();
            cells &= cells - 1;
            let cell = corner + offset(bit, run.grid);
            let kind = run.kinds[cell];
            if self.sets[0].contains(kind) {
                self.needless_lookups += 1;
                continue;
            }
            let ground = &run.plan.grounds[usize::from(kind)];
            match ground.gate {
                Some(gate) if !run.gates.open[gate] => {
                    self.waiting[gate].push((index as u32, bit as u8));
                    entered ^= 1 << bit;
                }
                _ => {
                    run.gates.gain(run.plan, &ground.gains)?;
                    if run.gates.has_enough(run.plan, &ground.gains) {
                        self.sets[0].insert(kind);
                    }
                }
            }
        }
        Some(entered)
    }

    /// Wakes the cells whose gate has opened, and frees in bulk the kinds that no longer need looking up.
    #[inline(never)]
    fn catch_up(&mut self, run: &mut Run) {
        while let Some(gate) = run.gates.opened.pop() {
            while let Some((index, bit)) = self.waiting[gate].pop() {
                self.blocks[index as usize].special |= 1 << bit;
                self.touch(index as usize, 1 << bit);
            }
        }
        if self.needless_lookups > LOOKUPS_PER_BLOCK * self.blocks.len() {
            self.needless_lookups = 0;
            self.for_each_block(run, self.sets[0], |block, cells| {
                block.free |= block.special & cells;
                block.special &= !cells;
            });
        }
    }
}

/// How far a bit's cell is from its block's first.
fn offset(bit: u32, grid: &Grid) -> usize {
    (bit % 8) as usize * grid.width + (bit / 8) as usize
}
