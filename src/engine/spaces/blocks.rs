//! A bit for each cell, where the cell is the whole state, and every step costs 1 and goes to one of the four neighbours or to
//! a twin. The search is then breadth first, and what it settles is a whole wave.

use super::Plays;
use crate::engine::World;
use crate::engine::bound::Kind;
use crate::engine::search::{BlockLayout, BlockQueue, Cost, Part, Queue, Space};
use crate::model::{Cell, CellSet, Cells, Route, Stop, WayId};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;

pub struct Blocks<'a> {
    world: &'a World<'a>,
    twin_ways: Vec<WayId>,
    twins_done: FxHashSet<usize>,
}

/// A queue whose entries are the **special** cells of each wave: those that may meet the goal, end a play or have twins.
pub struct BlockWaves {
    queue: BlockQueue,
    layout: BlockLayout,
    /// By block.
    special: Vec<u64>,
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
        Self { world, twin_ways: world.bound.twin_ways(), twins_done: FxHashSet::default() }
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
        let (world, BlockWaves { queue, layout, special: stops, .. }) = (self.world, waves);
        meter.work(special.len())?;
        for &from in special.iter().filter(|&&from| !world.kind(from).ends) {
            // From now on, what is special in this wave is where plays end.
            let Part { block, cells } = layout.part_of(from);
            stops[block as usize] ^= cells;
            for &way in &self.twin_ways {
                if world.twin_group(way, from).is_some_and(|group| self.twins_done.insert(group)) {
                    world.landings(from, way, 1, |landing| meter.work(1).map(|()| queue.enter(landing.to)))?;
                }
            }
        }
        if !special.is_empty() {
            queue.wave.iter_mut().for_each(|part| part.cells &= !stops[part.block as usize]);
        }
        Ok(queue.step(|_| [u64::MAX; 4], meter)?)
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
        let budget = world.bound.ask.budget.map_or(Cost::MAX, |budget| budget as Cost);
        let special = layout.lay_out(&special, meter)?;
        Ok(BlockWaves { queue, layout, special, first_cost: begins_outside.into(), budget })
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
