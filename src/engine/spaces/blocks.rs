//! A bit for each cell, where the cell is the whole state, and every step costs 1 and goes to one of the four neighbours or to
//! a twin. The search is then breadth first, and what it settles is a whole wave.

use super::Plays;
use super::jumps::Jumps;
use crate::engine::World;
use crate::engine::bound::Kind;
use crate::engine::search::{BlockLayout, BlockQueue, Cost, Part, Queue, Space};
use crate::model::{Cell, CellSet, Cells, Route, Stop};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

pub struct Blocks<'a> {
    world: &'a World<'a>,
    jumps: Jumps,
}

/// A queue whose entries are the **special** cells of each wave: those that may meet the goal, end a play or have twins.
pub struct BlockWaves {
    queue: BlockQueue,
    layout: BlockLayout,
    /// By block: the special cells, and those that end a play, if any does.
    special: Vec<u64>,
    ends: Vec<u64>,
    /// What the first wave costs: 1 if plays begin outside.
    first_cost: Cost,
    budget: Cost,
}

impl Queue for BlockWaves {
    type Entry = Vec<Cell>;

    fn pop(&mut self, meter: &mut Meter) -> Option<Vec<Cell>> {
        self.queue.pop(meter).filter(|()| self.priority() <= self.budget)?;
        let mut met = Vec::new();
        simd::accelerated(
            #[inline(always)]
            || {
                for &Part { block, cells } in &self.queue.wave {
                    meter.states += u64::from(cells.count_ones());
                    let special = cells & self.special[block as usize];
                    if special != 0 {
                        let bits = CellSet::cells_of_word(0, special).map(|bit| bit.0);
                        met.extend(bits.map(self.layout.cells_of(block)));
                    }
                }
            },
        );
        Some(met)
    }

    fn priority(&self) -> Cost {
        self.first_cost + self.queue.priority()
    }
}

impl<'a> Blocks<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        Self { world, jumps: Jumps::new(world) }
    }

    fn cells_where(&self, wanted: impl Fn(&Kind) -> bool, meter: &mut Meter) -> Result<CellSet, Limit> {
        let Cells::Narrow(kinds) = &*self.world.kinds else { unreachable!("the kinds are few") };
        let wanted = self.world.bound.kinds.iter().zip(0..=u8::MAX).filter(|(kind, _)| !kind.blocks && wanted(kind));
        let mut cells = CellSet::empty(self.world.topology, meter)?;
        simd::mark(kinds, &wanted.map(|(_, byte)| byte).collect(), &mut cells.words);
        Ok(cells)
    }
}

impl Space for Blocks<'_> {
    type Queue = BlockWaves;
    type State = Vec<Cell>;

    fn settle(&mut self, special: Vec<Cell>, _: &mut Meter) -> Result<Option<Vec<Cell>>, Stop> {
        Ok(Some(special))
    }

    fn expand(&mut self, special: Vec<Cell>, waves: &mut BlockWaves, meter: &mut Meter) -> Result<(), Stop> {
        let (world, BlockWaves { queue, ends, .. }) = (self.world, waves);
        meter.work(special.len())?;
        for &from in special.iter().filter(|&&from| !world.kind(from).ends) {
            self.jumps.take(world, from, |to| meter.work(1).map(|()| queue.enter(to)))?;
        }
        Ok(queue.step(|block| [!ends.get(block).unwrap_or(&0); 4], meter)?)
    }
}

impl Plays for Blocks<'_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<BlockWaves, Stop> {
        let (world, layout) = (self.world, BlockLayout::new(self.world.topology));
        let open = self.cells_where(|_| true, meter)?;
        let special = self.cells_where(|kind| world.bound.is_special(kind), meter)?;
        let mut queue = BlockQueue::default();
        queue.reset(layout, Some(&open), meter)?;
        let begins_outside = world.starts.cells == [Cell::OUTSIDE];
        for &first in if begins_outside { world.entrance_cells() } else { &world.starts.cells } {
            meter.work(1)?;
            queue.enter(first);
        }
        let budget = world.bound.ask.dearest_play();
        let special = layout.lay_out(&special, meter)?;
        let mut ends = Vec::new();
        if world.bound.kinds.iter().any(|kind| kind.ends) {
            ends = layout.lay_out(&self.cells_where(|kind| kind.ends, meter)?, meter)?;
        }
        Ok(BlockWaves { queue, layout, special, ends, first_cost: begins_outside.into(), budget })
    }

    fn meets_goal(&mut self, special: &Vec<Cell>, _: &mut Meter) -> Result<bool, Stop> {
        Ok(special.iter().any(|&cell| !self.world.kind(cell).goal.is_false()))
    }

    fn inventory(&self, _: &Vec<Cell>) -> &[u64] {
        &[]
    }

    fn route(&mut self, _: &Vec<Cell>, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}
