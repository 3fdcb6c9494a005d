//! A spread by steps to the four neighbours, in 8x8 blocks of bits.

use super::Links;
use super::block_costs::BlockCosts;
use crate::engine::search::{BlockLayout, BlockQueue, Part, Queue};
use crate::model::{Cell, CellSet, Direction, Offset, Topology};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

const SIDES: [Direction; 4] = [Direction::North, Direction::South, Direction::West, Direction::East];

pub struct BlockSteps {
    layout: BlockLayout,
    steps: Steps,
}

enum Steps {
    /// Every step onto one of these cells.
    Onto(CellSet),
    /// By block, the cells that may go north, south, west and east.
    From(Vec<[u64; 4]>),
}

/// On a thinner grid, blocks would be mostly padding.
fn is_broad(topology: Topology) -> bool {
    topology.height.min(topology.width) >= 4
}

impl BlockSteps {
    /// `None` if there are other steps, or the grid is thin.
    pub fn new(links: &[Links], topology: Topology, meter: &mut Meter) -> Result<Option<Self>, Limit> {
        let side = |each: &Links| SIDES.iter().position(|side| side.offset() == each.offset);
        let sides: Option<Vec<usize>> = links.iter().map(side).collect();
        let Some(sides) = sides.filter(|_| is_broad(topology)) else { return Ok(None) };
        let layout = BlockLayout::new(topology);
        let mut exits = meter.filled([0; 4], layout.blocks())?;
        for (each, side) in links.iter().zip(sides) {
            meter.work(exits.len())?;
            layout.cut(&each.sources, |block, cells| exits[block][side] |= cells);
        }
        Ok(Some(Self { layout, steps: Steps::From(exits) }))
    }

    /// Whether `onto` can stand for steps by these offsets.
    pub fn go_everywhere(offsets: &[Offset], topology: Topology) -> bool {
        let has_each_side = SIDES.iter().all(|side| offsets.contains(&side.offset()));
        has_each_side && offsets.len() == SIDES.len() && is_broad(topology) && !topology.is_layered()
    }

    pub fn onto(ground: CellSet, topology: Topology) -> Self {
        Self { layout: BlockLayout::new(topology), steps: Steps::Onto(ground) }
    }

    pub fn bytes(&self) -> usize {
        match &self.steps {
            Steps::Onto(ground) => size_of_val(&ground.words[..]),
            Steps::From(exits) => size_of_val(&exits[..]),
        }
    }

    /// Writes the fewest steps to each cell that the spread comes to.
    pub fn spread(
        &self,
        sources: impl Iterator<Item = Cell>,
        costs: &mut [u32],
        (queue, pending): (&mut BlockQueue, &mut BlockCosts),
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        pending.reset(self.layout, meter)?;
        self.for_each_wave(
            sources,
            queue,
            meter,
            #[inline(always)]
            |wave, cost| pending.add(wave, cost, costs),
        )?;
        simd::accelerated(
            #[inline(always)]
            || pending.write(costs),
        );
        Ok(())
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
        queue.reset(self.layout, if let Steps::Onto(ground) = &self.steps { Some(ground) } else { None }, meter)?;
        sources.for_each(|cell| queue.begin_at(cell));
        simd::accelerated(
            #[inline(always)]
            || {
                while queue.pop(meter).is_some() {
                    visit(&queue.wave, queue.priority() as u32);
                    match &self.steps {
                        Steps::Onto(_) => queue.step(|_| [u64::MAX; 4], meter)?,
                        Steps::From(exits) => queue.step(|block| exits[block], meter)?,
                    }
                }
                Ok(())
            },
        )
    }
}
