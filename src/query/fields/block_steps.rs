//! A spread by steps to the four neighbours, in 8x8 blocks of bits.

use super::Links;
use crate::engine::search::{BlockLayout, BlockQueue, Part, Queue};
use crate::model::{Cell, CellSet, Direction, Topology};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

const SIDES: [Direction; 4] = [Direction::North, Direction::South, Direction::West, Direction::East];

pub struct BlockSteps {
    layout: BlockLayout,
    /// By block, the cells that may go north, south, west and east.
    exits: Vec<[u64; 4]>,
}

impl BlockSteps {
    /// `None` if there are other steps, or the grid is so thin that blocks would be mostly padding.
    pub fn new(links: &[Links], topology: Topology, meter: &mut Meter) -> Result<Option<Self>, Limit> {
        let side = |each: &Links| SIDES.iter().position(|side| side.offset() == each.offset);
        let sides: Option<Vec<usize>> = links.iter().map(side).collect();
        let Some(sides) = sides.filter(|_| topology.height.min(topology.width) >= 4) else { return Ok(None) };
        let layout = BlockLayout::new(topology);
        let mut exits = meter.filled([0; 4], layout.blocks())?;
        for (each, side) in links.iter().zip(sides) {
            meter.work(exits.len())?;
            layout.cut(&each.sources, |block, cells| exits[block][side] |= cells);
        }
        Ok(Some(Self { layout, exits }))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.exits[..])
    }

    /// Writes the fewest steps to each cell that the spread comes to.
    pub fn spread(
        &self,
        sources: impl Iterator<Item = Cell>,
        costs: &mut [u32],
        queue: &mut BlockQueue,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        self.for_each_wave(
            sources,
            queue,
            meter,
            #[inline(always)]
            |wave, cost| {
                for &Part { block, mut cells } in wave {
                    // Four at a time, the last of them over again, since how many they are cannot be predicted.
                    let (cell_of, last) = (self.layout.cells_of(block), 1 << 63 >> cells.leading_zeros());
                    while cells != 0 {
                        for _ in 0..4 {
                            costs[cell_of(u64::trailing_zeros(cells | last)).index()] = cost;
                            cells &= cells.wrapping_sub(1);
                        }
                    }
                }
            },
        )
    }

    /// Gives `add` how many cells of a set lie at each distance in turn.
    pub fn count(
        &self,
        sources: impl Iterator<Item = Cell>,
        cells: &CellSet,
        queue: &mut BlockQueue,
        meter: &mut Meter,
        mut add: impl FnMut(usize, u32),
    ) -> Result<(), Limit> {
        let counted = self.layout.lay_out(cells, meter)?;
        self.for_each_wave(
            sources,
            queue,
            meter,
            #[inline(always)]
            |wave, cost| {
                let count = |part: &Part| (part.cells & counted[part.block as usize]).count_ones() as usize;
                add(wave.iter().map(count).sum(), cost);
            },
        )?;
        meter.release(counted);
        Ok(())
    }

    #[inline(always)]
    fn for_each_wave(
        &self,
        sources: impl Iterator<Item = Cell>,
        queue: &mut BlockQueue,
        meter: &mut Meter,
        mut visit: impl FnMut(&[Part], u32),
    ) -> Result<(), Limit> {
        queue.reset(self.layout, None, meter)?;
        sources.for_each(|cell| queue.enter(cell));
        simd::accelerated(
            #[inline(always)]
            || {
                while queue.pop(meter).is_some() {
                    visit(&queue.wave, queue.priority() as u32);
                    queue.step(|block| self.exits[block], meter)?;
                }
                Ok(())
            },
        )
    }
}
