//! The flood over 8x8 bit blocks, for steps to the four or eight neighbours.
//!
//! Cells that need no thought are free, and fill by shifts. Shut gates and useful pickups are special, and are looked up
//! one by one when the flood touches them.
//!
//! A block is queued only when one of its cells is about to be reached or looked up, and that happens to a cell at
//! most three times, so the flood is linear in cells.

use super::bits::{BOTTOM_ROW, TOP_ROW, fill, grow};
use super::gates::Gates;
use super::table::FloodTable;
use crate::model::{Cell, Topology};
use crate::support::hardware::simd::{self, ByteSet};
use crate::support::{Limit, Meter};

/// A lookup costs about as much as classifying this many blocks again, so all are classified again once needless
/// lookups have cost as much. That bounds the cost of both.
const BLOCKS_PER_LOOKUP: usize = 8;

/// With more blocks than fit in a core's cache, those this far down the queue are fetched early.
const CACHED_BLOCKS: usize = 1 << 14;
const LOOK_AHEAD: usize = 8;

/// The blocks count as the grid itself, but the cells that wait on gates draw on the allowance, this many at a time.
const WAITS_PER_CHARGE: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Block {
    /// Cells that the flood has yet to come to, and may: the free and the special.
    open: u64,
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
    ring: Vec<u32>,
    /// For each gate, the cells that wait on it, as a block and a bit.
    waiting: Vec<Vec<(u32, u8)>>,
    /// The kinds that are now free, and that are special.
    sets: [ByteSet; 2],
    band: Vec<[u64; 2]>,
    needless_lookups: usize,
    /// How many cells have been made to wait.
    waits: usize,
}

/// One run of the flood.
pub struct Run<'a> {
    pub table: &'a FloodTable,
    pub gates: &'a mut Gates,
    pub topology: Topology,
    /// Each cell's kind.
    pub kinds: &'a [u8],
    pub meter: &'a mut Meter,
}

/// Whether blocks suit a grid: on a very thin one they would be mostly padding.
pub fn blocks_suit(topology: Topology) -> bool {
    (topology.height.div_ceil(8) + 2) * (topology.width.div_ceil(8) + 1) * size_of::<Block>()
        <= (1 << 20).max(2 * topology.area())
}

/// The blocks that have cells to deal with. It is kept apart from them so that its ends stay in registers.
struct Queue<'a> {
    /// A ring, whose length is a power of two.
    ring: &'a mut [u32],
    head: usize,
    tail: usize,
}

impl Queue<'_> {
    #[inline(always)]
    fn touch(&mut self, blocks: &mut [Block], index: usize, cells: u64) {
        let block = &mut blocks[index];
        let (before, cells) = (block.touched, cells & block.open);
        block.touched |= cells;
        // Written always and kept sometimes: whether a neighbour has news cannot be predicted.
        self.ring[self.tail & (self.ring.len() - 1)] = index as u32;
        self.tail += usize::from((before == 0) & (cells != 0));
    }

    fn len(&self) -> usize {
        self.tail - self.head
    }

    /// An entry this far from the head.
    #[inline(always)]
    fn peek(&self, ahead: usize) -> usize {
        self.ring[(self.head + ahead) & (self.ring.len() - 1)] as usize
    }
}

impl BlockFlood {
    /// Floods from `starts`, or from the border if there are none.
    pub fn flood(&mut self, run: &mut Run, starts: Option<&[Cell]>) -> Result<(), Limit> {
        self.load(run)?;
        let (mut blocks, mut ring) = (std::mem::take(&mut self.blocks), std::mem::take(&mut self.ring));
        let mut queue = Queue { ring: &mut ring, head: 0, tail: 0 };
        let mut touch =
            |band: usize, index: usize, cells: u64| queue.touch(&mut blocks, self.block_at(band, index), cells);
        let (last_row, last_column) = (run.topology.height - 1, run.topology.width - 1);
        if let Some(cells) = starts {
            for (row, column) in cells.iter().map(|&cell| run.topology.coordinates(cell)) {
                touch(row / 8, column / 8, 1 << (column % 8 * 8 + row % 8));
            }
        } else {
            for index in 0..=last_column / 8 {
                touch(0, index, TOP_ROW);
                touch(last_row / 8, index, TOP_ROW << (last_row % 8));
            }
            for band in 0..=last_row / 8 {
                touch(band, 0, 0xff);
                touch(band, last_column / 8, 0xff << (last_column % 8 * 8));
            }
        }
        let finished = simd::accelerated(
            #[inline(always)]
            || match (run.table.has_diagonals, blocks.len() > CACHED_BLOCKS) {
                (true, _) => self.spread::<true, true>(run, &mut blocks, queue),
                (false, true) => self.spread::<false, true>(run, &mut blocks, queue),
                (false, false) => self.spread::<false, false>(run, &mut blocks, queue),
            },
        );
        (self.blocks, self.ring) = (blocks, ring);
        finished
    }

    fn block_at(&self, band: usize, index: usize) -> usize {
        (band + 1) * self.stride + index + 1
    }

    fn load(&mut self, run: &mut Run) -> Result<(), Limit> {
        let across = run.topology.width.div_ceil(8);
        self.stride = across + 1;
        self.band.resize(across, [0; 2]);
        self.waiting.resize_with(run.table.gates.len(), Vec::new);
        self.waiting.iter_mut().for_each(Vec::clear);
        self.sets = Default::default();
        for (ground, kind) in run.table.grounds.iter().zip(0..=u8::MAX).filter(|(ground, _)| !ground.blocks) {
            let is_free = run.gates.is_open(ground.gate) && run.gates.has_enough(run.table, &ground.gains);
            self.sets[usize::from(!is_free)].insert(kind);
        }
        self.blocks.clear();
        self.blocks.reserve((run.topology.height.div_ceil(8) + 2) * self.stride + 1);
        self.blocks.resize(self.stride, Block::default());
        for rows in (0..run.kinds.len()).step_by(8 * run.topology.width).map(|start| &run.kinds[start..]) {
            run.meter.work(across)?;
            simd::classify(rows, run.topology.width, &self.sets, &mut self.band);
            self.blocks.push(Block::default());
            self.blocks.extend(self.band.iter().map(|&[free, special]| Block {
                open: free | special,
                special,
                touched: 0,
                reached: 0,
            }));
        }
        self.blocks.resize(self.blocks.len() + self.stride + 1, Block::default());
        if self.ring.len() <= self.blocks.len() {
            self.ring = vec![0; (self.blocks.len() + 1).next_power_of_two()];
        }
        self.needless_lookups = 0;
        self.waits = 0;
        Ok(())
    }

    /// How many cells of the kinds in `set` were reached.
    pub fn count_reached(&mut self, run: &mut Run, set: ByteSet) -> Result<i64, Limit> {
        run.meter.work(self.blocks.len())?;
        let mut count = 0;
        let tally = |block: &mut Block, cells: u64| count += i64::from((block.reached & cells).count_ones());
        simd::accelerated(
            #[inline(always)]
            || for_each_block(&mut self.blocks, &mut self.band, run, set, tally),
        );
        Ok(count)
    }

    #[inline(always)]
    fn spread<const DIAGONAL: bool, const IS_LARGE: bool>(
        &mut self,
        run: &mut Run,
        blocks: &mut [Block],
        queue: Queue,
    ) -> Result<(), Limit> {
        let mut queue = Queue { ..queue };
        loop {
            // A small grid is done long before any clock could matter.
            if IS_LARGE {
                run.meter.work(1)?;
            }
            match queue.len() {
                0 => return Ok(()),
                1 if !DIAGONAL && self.follow_corridor(blocks, &mut queue) => {}
                1 => self.visit::<DIAGONAL, false, 1>(run, blocks, &mut queue)?,
                2 | 3 => self.visit::<DIAGONAL, false, 2>(run, blocks, &mut queue)?,
                _ => self.visit::<DIAGONAL, IS_LARGE, 4>(run, blocks, &mut queue)?,
            }
        }
    }

    /// If the one queued block is entered along a straight corridor, runs through it and all like it that follow. A lone
    /// block has no others to share its work with, so long corridors would otherwise be the slowest ground.
    #[inline(always)]
    fn follow_corridor(&self, blocks: &mut [Block], queue: &mut Queue) -> bool {
        let (first, stride) = (queue.peek(0), self.stride);
        let (entry, bit) = (blocks[first].touched, blocks[first].touched.trailing_zeros());
        let (column, row) = (0xff << (bit & 56), TOP_ROW << (bit & 7));
        let is_clear = |block: &Block, line: u64| (block.open & grow::<false>(line) ^ line) | block.special & line == 0;
        // In a maze this is seldom so, and one branch that can be predicted is cheaper than those below.
        if !(entry.is_power_of_two() & (is_clear(&blocks[first], column) | is_clear(&blocks[first], row))) {
            return false;
        }
        // The line, the step along it, and the cells that it lies beside in the blocks on either side.
        let (line, step, sides) = match (bit & 7, bit >> 3) {
            (end @ (0 | 7), _) if is_clear(&blocks[first], column) => {
                (column, if end == 0 { stride } else { stride.wrapping_neg() }, (1, column << 56, column >> 56))
            }
            (_, end @ (0 | 7)) if is_clear(&blocks[first], row) => {
                (row, if end == 0 { 1 } else { usize::MAX }, (stride, (row & TOP_ROW) << 7, (row & BOTTOM_ROW) >> 7))
            }
            _ => return false,
        };
        let mut index = first;
        while is_clear(&blocks[index], line)
            && blocks[index - sides.0].open & sides.1 | blocks[index + sides.0].open & sides.2 == 0
        {
            blocks[index].open ^= line;
            blocks[index].reached |= line;
            index = index.wrapping_add(step);
        }
        if index != first {
            (blocks[first].touched, queue.head) = (0, queue.head + 1);
            // The line's far end is where the block behind it lies beside its entry.
            let far_end = 1 << (bit ^ if line == column { 7 } else { 56 });
            queue.touch(blocks, first.wrapping_sub(step), far_end);
            queue.touch(blocks, index, entry);
        }
        index != first
    }

    /// Deals with the blocks at the head of the queue.
    #[inline(always)]
    fn visit<const DIAGONAL: bool, const IS_LARGE: bool, const LANES: usize>(
        &mut self,
        run: &mut Run,
        blocks: &mut [Block],
        queue: &mut Queue,
    ) -> Result<(), Limit> {
        let stride = self.stride;
        let (mut indices, mut free, mut seeds, mut touched) = ([0; LANES], [0; LANES], [0; LANES], [0; LANES]);
        for lane in 0..LANES {
            indices[lane] = queue.peek(lane);
            let block = &mut blocks[indices[lane]];
            (free[lane], touched[lane]) = (block.open ^ block.special, std::mem::take(&mut block.touched));
            seeds[lane] = free[lane] & touched[lane];
            if IS_LARGE {
                let soon = queue.peek(lane + LOOK_AHEAD);
                [soon.wrapping_sub(stride), soon, soon + stride]
                    .into_iter()
                    .for_each(|index| simd::prefetch(blocks, index));
            }
        }
        queue.head += LANES;
        let (filled, beside) = fill::<DIAGONAL, LANES>(seeds, free);
        let mut hits = [0; LANES];
        for lane in 0..LANES {
            let block = &mut blocks[indices[lane]];
            hits[lane] = (beside[lane] | touched[lane]) & block.special;
            block.open ^= filled[lane] | hits[lane];
            block.special ^= hits[lane];
            block.reached |= filled[lane];
        }
        for (index, reached) in indices.into_iter().zip(filled) {
            let (top, bottom) = ((reached & TOP_ROW) << 7, (reached & BOTTOM_ROW) >> 7);
            let widen = |row: u64| if DIAGONAL { row | row << 8 | row >> 8 } else { row };
            let upright = if DIAGONAL {
                grow::<false>(reached & 0xff) & 0xff | grow::<false>(reached >> 56 << 56) >> 56 << 56
            } else {
                reached
            };
            queue.touch(blocks, index - stride, widen(top));
            queue.touch(blocks, index + stride, widen(bottom));
            queue.touch(blocks, index - 1, upright << 56);
            queue.touch(blocks, index + 1, upright >> 56);
            if DIAGONAL {
                queue.touch(blocks, index - stride - 1, top << 56);
                queue.touch(blocks, index - stride + 1, top >> 56);
                queue.touch(blocks, index + stride - 1, bottom << 56);
                queue.touch(blocks, index + stride + 1, bottom >> 56);
            }
        }
        if hits.into_iter().fold(0, |any, hit| any | hit) == 0 {
            return Ok(());
        }
        for (index, hit) in indices.into_iter().zip(hits).filter(|&(_, hit)| hit != 0) {
            let entered = self.look_up(run, index, hit)?;
            blocks[index].open |= entered;
            queue.touch(blocks, index, entered);
        }
        while let Some(gate) = run.gates.opened.pop() {
            while let Some((index, bit)) = self.waiting[gate].pop() {
                blocks[index as usize].open |= 1 << bit;
                blocks[index as usize].special |= 1 << bit;
                queue.touch(blocks, index as usize, 1 << bit);
            }
        }
        if self.needless_lookups * BLOCKS_PER_LOOKUP > blocks.len() {
            self.classify_again(run, blocks);
        }
        Ok(())
    }

    fn corner(&self, index: usize, topology: Topology) -> usize {
        let (band, across) = (index as u32 / self.stride as u32, index as u32 % self.stride as u32);
        8 * ((band as usize - 1) * topology.width + across as usize - 1)
    }

    /// Deals with special cells that the flood has touched, and returns those that it may enter.
    #[inline(always)]
    fn look_up(&mut self, run: &mut Run, index: usize, mut cells: u64) -> Result<u64, Limit> {
        let (corner, mut entered) = (self.corner(index, run.topology), cells);
        while cells != 0 {
            let bit = cells.trailing_zeros();
            cells &= cells - 1;
            let cell = corner + offset(bit, run.topology);
            let kind = run.kinds[cell];
            if self.sets[0].contains(kind) {
                self.needless_lookups += 1;
                continue;
            }
            let ground = &run.table.grounds[usize::from(kind)];
            match ground.gate {
                Some(gate) if !run.gates.open[gate] => {
                    self.waiting[gate].push((index as u32, bit as u8));
                    entered ^= 1 << bit;
                    self.waits += 1;
                    if self.waits.is_multiple_of(WAITS_PER_CHARGE) {
                        run.meter.charge(WAITS_PER_CHARGE * 2 * size_of::<(u32, u8)>())?;
                    }
                }
                _ => {
                    run.gates.gain(run.table, &ground.gains, run.meter)?;
                    if run.gates.has_enough(run.table, &ground.gains) {
                        self.sets[0].insert(kind);
                    }
                }
            }
        }
        Ok(entered)
    }

    /// Frees in bulk the kinds that no longer need looking up.
    #[inline(never)]
    fn classify_again(&mut self, run: &Run, blocks: &mut [Block]) {
        self.needless_lookups = 0;
        for_each_block(blocks, &mut self.band, run, self.sets[0], |block, cells| block.special &= !cells);
    }
}

/// Gives `visit` each block with the cells in it whose kind is in `set`. `band` has an entry for each block across.
#[inline(always)]
fn for_each_block(
    blocks: &mut [Block],
    band: &mut [[u64; 2]],
    run: &Run,
    set: ByteSet,
    mut visit: impl FnMut(&mut Block, u64),
) {
    let across = band.len();
    let band = &mut band.as_flattened_mut().as_chunks_mut::<1>().0[..across];
    for (start, blocks) in
        (0..run.kinds.len()).step_by(8 * run.topology.width).zip(blocks[across + 2..].chunks_mut(across + 1))
    {
        simd::classify(&run.kinds[start..], run.topology.width, &[set], band);
        blocks.iter_mut().zip(band.iter()).for_each(|(block, &[cells])| visit(block, cells));
    }
}

/// How far a bit's cell is from its block's first.
fn offset(bit: u32, topology: Topology) -> usize {
    (bit % 8) as usize * topology.width + (bit / 8) as usize
}
