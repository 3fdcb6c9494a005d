//! The inventories that a search has met, and what each does on each class of cell, memoised.
//!
//! Inventories that differ only in their ranked count share a **plane**: an array that holds, for each position, the
//! best rank that has been there.

use super::layout::{Layout, NearStep};
use crate::engine::Landing;
use crate::engine::bound::{Form, Twinning};
use crate::engine::search::{Cost, StateSet};
use crate::engine::stepper::{RankedField, Stance, Stepper};
use crate::model::{KindId, Start, Stop, Travel, WayId};
use crate::support::{Limit, Meter};

pub const HIGHEST_RANK: i64 = u32::MAX as i64 - 2;

/// A rank as a plane stores it; 0 is none.
pub trait Mark: Copy + Default + Into<u32> {
    fn of(rank: u32) -> Self;
}

impl Mark for u8 {
    fn of(rank: u32) -> Self {
        rank as Self
    }
}

impl Mark for u32 {
    fn of(rank: u32) -> Self {
        rank
    }
}

/// An inventory, and where it is marked.
#[derive(Clone, Copy, Default)]
pub struct Inventory {
    pub id: u32,
    /// From 1.
    pub rank: u32,
    pub plane_start: usize,
}

/// What a near step does. One that is refused has rank 0, so that it improves on no mark.
#[derive(Clone, Copy, Default)]
pub struct Transition {
    pub to: Inventory,
    pub cost: Cost,
}

impl Transition {
    /// It improves on every mark, so that it is worked out when it is first wanted.
    const UNSEEN: Self = Self { to: Inventory { id: 0, rank: u32::MAX, plane_start: 0 }, cost: 0 };

    #[inline(always)]
    pub fn is_unseen(&self) -> bool {
        self.to.rank == u32::MAX
    }
}

/// What is so for an inventory on a class of cell.
#[derive(Clone, Copy, Default)]
pub struct Situation {
    /// Where its transitions start.
    pub row: u32,
    pub is_known: bool,
    pub meets_goal: bool,
    pub has_near_steps: bool,
    pub has_other_steps: bool,
}

pub struct Inventories<M> {
    pub words: StateSet,
    pub by_id: Vec<Inventory>,
    /// By inventory and class.
    pub situations: Vec<Situation>,
    pub transitions: Vec<Transition>,
    /// The planes, end to end.
    pub marks: Vec<M>,
    planes: StateSet,
    ranked: Option<RankedField>,
    /// For each inventory, the row that serves all its classes if no move reads where it starts.
    shared_rows: Vec<Option<u32>>,
}

impl<M: Mark> Inventories<M> {
    pub fn new(width: usize, ranked: Option<RankedField>) -> Self {
        Self {
            words: StateSet::new(width),
            by_id: Vec::new(),
            situations: Vec::new(),
            transitions: Vec::new(),
            marks: Vec::new(),
            planes: StateSet::new(width),
            ranked,
            shared_rows: Vec::new(),
        }
    }

    /// The best rank that has been at a position, among inventories like this one.
    #[inline(always)]
    pub fn mark(&mut self, inventory: Inventory, position: u32) -> &mut M {
        &mut self.marks[inventory.plane_start + position as usize]
    }

    pub fn intern(&mut self, words: &[u64], layout: &Layout, meter: &mut Meter) -> Result<Inventory, Limit> {
        let (id, is_new) = self.words.insert(words, meter)?;
        if !is_new {
            return Ok(self.by_id[id as usize]);
        }
        let mut unranked = words.to_vec();
        let rank = self.ranked.map_or(0, |ranked| ranked.take(&mut unranked)) as u32 + 1;
        let (plane, is_new) = self.planes.insert(&unranked, meter)?;
        if is_new && plane == 0 {
            self.marks = meter.filled(M::default(), layout.classes.len())?;
        } else if is_new {
            meter.extend(&mut self.marks, M::default(), layout.classes.len())?;
        }
        meter.extend(&mut self.situations, Situation::default(), layout.class_count)?;
        meter.push(&mut self.shared_rows, None)?;
        meter.push(&mut self.by_id, Inventory { id, rank, plane_start: plane as usize * layout.classes.len() })?;
        Ok(self.by_id[id as usize])
    }

    #[cold]
    pub fn work_out_situation(
        &mut self,
        id: u32,
        position: u32,
        layout: &Layout,
        stepper: &Stepper,
        meter: &mut Meter,
    ) -> Result<Situation, Stop> {
        let (world, cell, words) = (stepper.world, layout.frame.cell(position), self.words.get(id));
        let is_sliding = stepper.packing.slide(words).is_some();
        let has_near_steps = !is_sliding && !cell.is_outside() && !world.kind(cell).ends;
        let leads_anywhere = |&way: &WayId| {
            !matches!(world.bound.way(way).form, Form::Twin(Twinning::Glyph(_)))
                || world.twin_group(way, cell).is_some()
        };
        let goes_far = layout.far.iter().any(leads_anywhere) || world.bound.table.start == Start::FromBorder;

        let row = match self.shared_rows[id as usize] {
            Some(row) if !stepper.reads_source => row,
            _ if !has_near_steps => 0,
            _ => {
                meter.extend(&mut self.transitions, Transition::UNSEEN, layout.row_length)?;
                let end = u32::try_from(self.transitions.len()).map_err(|_| meter.refused())?;
                *self.shared_rows[id as usize].insert(end - layout.row_length as u32)
            }
        };
        let situation = Situation {
            row,
            is_known: true,
            meets_goal: !is_sliding && stepper.goal_holds(0, cell, words)?,
            has_near_steps,
            has_other_steps: !has_near_steps || goes_far,
        };
        self.situations[id as usize * layout.class_count + usize::from(layout.classes[position as usize])] = situation;
        Ok(situation)
    }

    /// It is remembered at `index`, unless the next cell of its class may be different.
    #[inline(never)]
    pub fn work_out_transition(
        &mut self,
        index: usize,
        (id, from): (u32, u32),
        step: &NearStep,
        layout: &Layout,
        stepper: &mut Stepper,
        meter: &mut Meter,
    ) -> Result<Transition, Stop> {
        let to = from.wrapping_add(step.distance);
        if u32::from(layout.classes[to as usize]) == KindId::OUTSIDE.0 {
            self.transitions[index] = Transition::default();
            return Ok(Transition::default());
        }
        let (from, to) = (layout.frame.cell(from), layout.frame.cell(to));
        let landing = Landing { from, travel: Travel::Way(step.way), heading: step.offset.heading(), to };
        let transition = match stepper.step(0, landing, self.words.get(id), meter)? {
            Some(cost) if stepper.after.iter().eq(self.words.get(id)) => {
                Transition { to: self.by_id[id as usize], cost }
            }
            Some(cost) => Transition { to: self.intern(&stepper.after, layout, meter)?, cost },
            None => Transition::default(),
        };
        let stance = Stance { facing: stepper.packing.facing(self.words.get(id), 0), pushes: false };
        let is_taken = stepper.world.bound.table.ways[step.way.index()].is_taken_from(stance.facing);
        if !is_taken
            || stepper
                .action_in(stance, landing, meter)?
                .is_none_or(|action| !stepper.actions[action as usize].is_per_cell)
        {
            self.transitions[index] = transition;
        }
        Ok(transition)
    }
}
