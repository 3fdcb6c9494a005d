//! Cell and inventory in flat arrays, for one walker with few inventories.
//!
//! A near step is two table lookups and one comparison with a mark; no rule is read in the loop. A state is dropped
//! only if one of at least its rank has been in its cell for no more cost.

mod heuristic;
mod inventories;
mod layout;

use heuristic::Heuristic;
pub use heuristic::{Manhattan, NoHeuristic};
pub use inventories::{HIGHEST_RANK, Mark};
pub use layout::Layout;

use super::{Plays, Visits};
use crate::engine::search::{Buckets, Cost, CostQueue, Queue, Space};
use crate::engine::stepper::{RankedField, Stepper, Successors};
use crate::model::{Cell, Route, Stop, WayId};
use crate::support::{Limit, Meter};
use inventories::{Inventories, Inventory, Situation};

/// Set in the inventory of an entry that was marked when it was queued.
const MARKED: u32 = 1 << 31;
const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Entry {
    position: u32,
    inventory: u32,
    /// Its index in the trail, if one is kept.
    parent: u32,
}

#[derive(Clone, Copy)]
pub struct Settled {
    position: u32,
    inventory: Inventory,
    situation: Situation,
    /// Its own index in the trail.
    index: u32,
}

pub struct Flat<'a, 'w, M, H> {
    stepper: &'a mut Stepper<'w>,
    layout: &'a Layout,
    inventories: Inventories<M>,
    heuristic: H,
    /// Every step onto a cell costs the same, so the first way found to a state is a cheapest one.
    pub settles_early: bool,
    weighs_costs: bool,
    budget: Cost,
    /// Each state settled, if a route is wanted.
    pub trail: Option<Vec<Entry>>,
    successors: Successors,
}

impl<'a, 'w, M: Mark, H: Heuristic> Flat<'a, 'w, M, H> {
    pub fn new(stepper: &'a mut Stepper<'w>, layout: &'a Layout, ranked: Option<RankedField>, heuristic: H) -> Self {
        let ask = stepper.world.bound.ask;
        Self {
            inventories: Inventories::new(stepper.packing.width, ranked),
            stepper,
            layout,
            heuristic,
            settles_early: false,
            weighs_costs: ask.costs,
            budget: ask.dearest_play(),
            trail: None,
            successors: Successors::default(),
        }
    }

    fn to_go(&self, position: u32) -> Cost {
        if H::IS_ZERO || position == 0 { 0 } else { self.heuristic.to_go(self.layout.frame.offset(position)) }
    }

    /// Queues a state whose cost and heuristic come to `more` than the current one's, unless it is dominated.
    #[inline(always)]
    fn offer(
        &mut self,
        mut entry: Entry,
        inventory: Inventory,
        more: Cost,
        queue: &mut Buckets<Entry>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let mark = self.inventories.mark(inventory, entry.position);
        if inventory.rank <= (*mark).into() || more > self.budget - queue.priority() {
            return Ok(());
        }
        if self.settles_early || more == 0 {
            *mark = M::of(inventory.rank);
            entry.inventory |= MARKED;
        }
        queue.push(more, entry, meter)
    }

    #[inline(always)]
    fn take_near_steps(&mut self, from: Settled, queue: &mut Buckets<Entry>, meter: &mut Meter) -> Result<(), Stop> {
        let (layout, heuristic) = (self.layout, self.heuristic);
        let at = if H::IS_ZERO { Default::default() } else { layout.frame.offset(from.position) };
        let to_go = heuristic.to_go(at);
        for step in &layout.near {
            let to = from.position.wrapping_add(step.distance);
            let index = (from.situation.row + step.column) as usize + usize::from(layout.classes[to as usize]);
            let mut transition = self.inventories.transitions[index];
            if transition.to.rank <= (*self.inventories.mark(transition.to, to)).into() {
                continue;
            }
            if transition.is_unseen() {
                let (id, stepper) = (from.inventory.id, &mut *self.stepper);
                transition =
                    self.inventories.work_out_transition(index, (id, from.position), step, layout, stepper, meter)?;
                if transition.to.rank <= (*self.inventories.mark(transition.to, to)).into() {
                    continue;
                }
            }
            let more = transition.cost + heuristic.to_go(at + step.offset) - to_go;
            let entry = Entry { position: to, inventory: transition.to.id, parent: from.index };
            if !H::IS_ZERO && more == 0 && transition.to.rank < from.inventory.rank {
                // Letting the higher ranks spread first spares most cells a second visit.
                queue.defer(entry, meter)?;
            } else {
                self.offer(entry, transition.to, more, queue, meter)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn take_other_steps(&mut self, from: Settled, queue: &mut Buckets<Entry>, meter: &mut Meter) -> Result<(), Stop> {
        let (layout, to_go) = (self.layout, self.to_go(from.position));
        let mut successors = std::mem::take(&mut self.successors);
        successors.clear();
        let (cell, words) = (layout.frame.cell(from.position), self.inventories.words.get(from.inventory.id));
        self.stepper.expand(0, cell, words, &layout.far, &mut successors, meter)?;
        for (successor, words) in successors.iter() {
            let (to, inventory) = (layout.frame.position(successor.to), self.inventories.intern(words, layout, meter)?);
            let entry = Entry { position: to, inventory: inventory.id, parent: from.index };
            self.offer(entry, inventory, successor.cost + self.to_go(to) - to_go, queue, meter)?;
        }
        self.successors = successors;
        Ok(())
    }
}

impl<M: Mark, H: Heuristic> Space for Flat<'_, '_, M, H> {
    type Queue = Buckets<Entry>;
    type State = Settled;

    #[inline(always)]
    fn settle(&mut self, entry: Entry, meter: &mut Meter) -> Result<Option<Settled>, Stop> {
        let (layout, position, id) = (self.layout, entry.position, entry.inventory & !MARKED);
        let inventory = self.inventories.by_id[id as usize];
        if entry.inventory & MARKED == 0 {
            let mark = self.inventories.mark(inventory, position);
            if inventory.rank <= (*mark).into() {
                return Ok(None);
            }
            *mark = M::of(inventory.rank);
        } else if !self.weighs_costs && inventory.rank < (*self.inventories.mark(inventory, position)).into() {
            // Since cost does not matter, a higher rank that came later dominates it all the same.
            return Ok(None);
        }
        meter.states += 1;
        meter.work(1 + layout.near.len() / 8)?;

        let mut index = NO_PARENT;
        if let Some(trail) = &mut self.trail {
            index = u32::try_from(trail.len()).map_err(|_| meter.refused())?;
            meter.push(trail, Entry { inventory: id, ..entry })?;
        }
        let class = usize::from(layout.classes[position as usize]);
        let mut situation = self.inventories.situations[id as usize * layout.class_count + class];
        if !situation.is_known {
            situation = self.inventories.work_out_situation(id, position, layout, self.stepper, meter)?;
        }
        Ok(Some(Settled { position, inventory, situation, index }))
    }

    #[inline(always)]
    fn expand(&mut self, state: Settled, queue: &mut Buckets<Entry>, meter: &mut Meter) -> Result<(), Stop> {
        if state.situation.has_other_steps {
            self.take_other_steps(state, queue, meter)?;
            if !state.situation.has_near_steps {
                return Ok(());
            }
        }
        self.take_near_steps(state, queue, meter)
    }
}

impl<M: Mark, H: Heuristic> Plays for Flat<'_, '_, M, H> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Buckets<Entry>, Stop> {
        let (layout, inventories) = (self.layout, &mut self.inventories);
        let mut starts = Vec::new();
        self.stepper.for_each_start(meter, |stepper, walkers, meter| {
            let id = inventories.intern(&stepper.after, layout, meter)?.id;
            let entry = Entry { position: layout.frame.position(walkers[0]), inventory: id, parent: NO_PARENT };
            Ok(meter.push(&mut starts, entry)?)
        })?;
        let mut queue = Buckets::default();
        for &entry in &starts {
            let inventory = self.inventories.by_id[entry.inventory as usize];
            self.offer(entry, inventory, self.to_go(entry.position), &mut queue, meter)?;
        }
        meter.release(starts);
        Ok(queue)
    }

    #[inline(always)]
    fn meets_goal(&mut self, state: &Settled, _: &mut Meter) -> Result<bool, Stop> {
        Ok(state.situation.meets_goal)
    }

    fn inventory(&self, state: &Settled) -> &[u64] {
        self.inventories.words.get(state.inventory.id)
    }

    fn route(&mut self, last: &Settled, meter: &mut Meter) -> Result<Option<Route>, Stop> {
        let Some(trail) = &self.trail else { return Ok(None) };
        let (frame, words) = (self.layout.frame, &self.inventories.words);
        let ways: Vec<WayId> = self.stepper.world.bound.table.way_ids().collect();
        self.stepper.expands_twins_once = false;
        let mut steps = Vec::new();
        let mut entry = trail[last.index as usize];
        while entry.parent != NO_PARENT {
            let before = trail[entry.parent as usize];
            let successors = &mut self.successors;
            successors.clear();
            self.stepper.expand(
                0,
                frame.cell(before.position),
                words.get(before.inventory),
                &ways,
                successors,
                meter,
            )?;
            let leading_there = successors.iter().filter(|&(successor, after)| {
                successor.to == frame.cell(entry.position) && after == words.get(entry.inventory)
            });
            let (cheapest, _) =
                leading_there.min_by_key(|(successor, _)| successor.cost).expect("the search took this step");
            if let Some(step) = cheapest.step() {
                meter.push(&mut steps, step)?;
            }
            entry = before;
        }
        steps.reverse();
        Ok(Some(Route { starts: vec![frame.cell(entry.position)], steps }))
    }
}

impl<M: Mark> Visits for Flat<'_, '_, M, NoHeuristic> {
    #[inline]
    fn cells(&self, state: &Settled) -> impl Iterator<Item = Cell> {
        std::iter::once(self.layout.frame.cell(state.position))
    }
}
