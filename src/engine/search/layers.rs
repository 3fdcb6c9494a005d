//! The inventories that a path search has met, and what each does on each class of cell, worked out once.
//!
//! Inventories that differ only in their ranked count share a **layer**: an array that holds, for each position, the
//! best rank that has been there.

use super::frame::{Frame, NearStep};
use super::packing::Ranking;
use super::stepper::Stepper;
use crate::engine::bound::OUTSIDE;
use crate::engine::states::States;
use crate::model::{Start, Step, Stop, Travel};
use crate::support::Meter;

/// A rank as a layer stores it; 0 is none.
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
pub struct Holding {
    pub id: u32,
    /// From 1.
    pub rank: u32,
    pub layer_start: usize,
}

/// What a near step does. One that is refused has rank 0, so that it improves on no mark.
#[derive(Clone, Copy, Default)]
pub struct Transition {
    pub to: Holding,
    pub cost: i64,
}

impl Transition {
    /// It improves on every mark, so that it is worked out when it is first wanted.
    const UNSEEN: Self = Self { to: Holding { id: 0, rank: u32::MAX, layer_start: 0 }, cost: 0 };

    #[inline(always)]
    pub fn is_unseen(&self) -> bool {
        self.to.rank == u32::MAX
    }
}

/// What is so for an inventory on a class of cell.
#[derive(Clone, Copy, Default)]
pub struct Stand {
    pub row: u32,
    /// It is known, and there is nothing to do but take near steps.
    pub is_ordinary: bool,
    pub is_known: bool,
    pub meets_goal: bool,
    pub has_near_steps: bool,
    pub has_other_steps: bool,
}

pub struct Layers<M> {
    pub inventories: States,
    pub holdings: Vec<Holding>,
    /// By inventory and class.
    pub stands: Vec<Stand>,
    pub transitions: Vec<Transition>,
    pub marks: Vec<M>,
    layers: States,
    ranking: Option<Ranking>,
    /// For each inventory, the row that serves all its classes if no move reads where it starts.
    shared_rows: Vec<Option<u32>>,
}

impl<M: Mark> Layers<M> {
    pub fn new(width: usize, ranking: Option<Ranking>) -> Self {
        let (inventories, layers) = (States::new(width), States::new(width));
        Self {
            inventories,
            holdings: Vec::new(),
            stands: Vec::new(),
            transitions: Vec::new(),
            marks: Vec::new(),
            layers,
            ranking,
            shared_rows: Vec::new(),
        }
    }

    pub fn shares_layers(&self) -> bool {
        self.layers.len() < self.inventories.len()
    }

    /// It stops as if out of memory when the arrays are mostly unused, for a hash table then does better.
    pub fn holding(&mut self, inventory: &[u64], frame: &Frame, meter: &mut Meter) -> Result<Holding, Stop> {
        let (id, is_new) = self.inventories.insert(inventory, meter)?;
        if !is_new {
            return Ok(self.holdings[id as usize]);
        }
        let bytes = size_of_val(&self.marks[..]) + size_of_val(&self.transitions[..]) + size_of_val(&self.stands[..]);
        if bytes as u64 > (16 * frame.classes.len() as u64).max(32 << 20) + 64 * meter.states
            || self.transitions.len() >= 1 << 30
            || id >= 1 << 30
        {
            return Err(Stop::from(crate::support::Limit::Memory));
        }
        let mut rest = inventory.to_vec();
        let rank = self.ranking.map_or(0, |ranking| ranking.take(&mut rest)) as u32 + 1;
        let (layer, is_new) = self.layers.insert(&rest, meter)?;
        if layer == 0 && is_new {
            self.marks = meter.filled(M::default(), frame.classes.len())?;
        } else if is_new {
            meter.extend(&mut self.marks, M::default(), frame.classes.len())?;
        }
        meter.extend(&mut self.stands, Stand::default(), frame.class_count)?;
        meter.push(&mut self.shared_rows, None)?;
        meter.push(&mut self.holdings, Holding { id, rank, layer_start: layer as usize * frame.classes.len() })?;
        Ok(self.holdings[id as usize])
    }

    #[cold]
    pub fn work_out_stand(
        &mut self,
        id: u32,
        position: u32,
        frame: &Frame,
        stepper: &Stepper,
        meter: &mut Meter,
    ) -> Result<Stand, Stop> {
        let (board, cell, inventory) = (stepper.board, frame.cell(position), self.inventories.get(id));
        let is_sliding = stepper.packing.slide(inventory).is_some();
        let meets_goal = !is_sliding && stepper.goal_holds(cell, inventory)?;
        let has_near_steps = !is_sliding && !cell.is_outside() && !board.kind(cell).ends;
        let goes_far = frame.far.iter().any(|&way| {
            !matches!(board.bound.ways[way.index()].form, crate::engine::bound::Form::Twin(_))
                || board.is_twin(way, cell)
        });
        let has_other_steps = !has_near_steps || goes_far || board.bound.table.start == Start::FromBorder;
        let shared = &mut self.shared_rows[id as usize];
        let row = shared.filter(|_| !stepper.reads_position).unwrap_or(self.transitions.len() as u32);
        if has_near_steps && row as usize == self.transitions.len() {
            *shared = Some(row);
            meter.extend(&mut self.transitions, Transition::UNSEEN, frame.row_length)?;
        }
        let stand = Stand {
            row,
            is_ordinary: !meets_goal && !has_other_steps,
            is_known: true,
            meets_goal,
            has_near_steps,
            has_other_steps,
        };
        self.stands[id as usize * frame.class_count + usize::from(frame.classes[position as usize])] = stand;
        Ok(stand)
    }

    #[cold]
    pub fn work_out_transition(
        &mut self,
        id: u32,
        from: u32,
        near: &NearStep,
        frame: &Frame,
        stepper: &mut Stepper,
        meter: &mut Meter,
    ) -> Result<Transition, Stop> {
        let to = from.wrapping_add(near.distance);
        if usize::from(frame.classes[to as usize]) == OUTSIDE {
            return Ok(Transition::default());
        }
        let step = Step { walker: 0, travel: Travel::Way(near.way), to: frame.cell(to) };
        let heading = crate::model::Offset::new(near.offset.0.into(), near.offset.1.into()).heading();
        Ok(match stepper.step(frame.cell(from), step, heading, self.inventories.get(id), meter)? {
            Some(cost) => Transition { to: self.holding(&stepper.after, frame, meter)?, cost },
            None => Transition::default(),
        })
    }
}
