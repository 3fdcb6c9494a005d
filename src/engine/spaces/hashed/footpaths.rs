//! The walks from a junction, found nearest first, where every step over the ground is near and costs 1.

use super::corridors::{Corridor, Corridors};
use super::junctions::LastStep;
use crate::engine::World;
use crate::engine::bound::Kind;
use crate::engine::search::Cost;
use crate::engine::stepper::Stepper;
use crate::engine::world::Frame;
use crate::model::{Cell, Cells, Start, Stop, Travel, WayId};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The bits of a position's mark. A wall has neither, and a cell that is more than bare ground is notable.
pub const UNWALKED: u8 = 1;
pub const NOTABLE: u8 = 2;

pub struct Footpaths {
    frame: Frame,
    /// By position: before any walk, and during one.
    ground: Vec<u8>,
    marks: Vec<u8>,
    /// By step: its way, and what it adds to a position.
    ways: Vec<WayId>,
    steps: Vec<u32>,
    /// The positions walked to, nearest first. Without corridors it has room for them all, and one more.
    walked: Vec<u32>,
    corridors: Option<Corridors>,
}

/// One survey, as it meets the notable cells.
struct Survey<'a, 'w> {
    stepper: &'a mut Stepper<'w>,
    frame: Frame,
    goal_forms: &'a [Option<usize>],
    goals_met: FxHashSet<usize>,
    last_steps: &'a mut Vec<LastStep>,
    /// It has met ground that has another cost.
    has_failed: bool,
}

impl Survey<'_, '_> {
    fn can_leave(&self, position: u32, marks: &[u8]) -> bool {
        marks[position as usize] != NOTABLE || !self.stepper.world.kind(self.frame.cell(position)).ends
    }

    /// Takes a step onto a notable cell, and says whether the walk is the first to go on from there.
    fn step_onto(
        &mut self,
        (from, way, to): (u32, WayId, u32),
        cost_before: Cost,
        marks: &mut [u8],
        meter: &mut Meter,
    ) -> Result<bool, Limit> {
        let world = self.stepper.world;
        let landing = world.landing(self.frame.cell(from), Travel::Way(way), self.frame.cell(to));
        let Some(action) = self.stepper.action(landing, meter)? else { return Ok(false) };
        let last_step = LastStep { cost_before, landing, action };
        match self.stepper.actions[action as usize].fixed_cost {
            None => meter.push(self.last_steps, last_step)?,
            Some(1) if marks[to as usize] == NOTABLE => {}
            Some(1) => {
                marks[to as usize] = NOTABLE;
                if self.goal_forms[world.kind_id(landing.to).index()].is_some_and(|form| self.goals_met.insert(form)) {
                    meter.push(self.last_steps, last_step)?;
                }
                return Ok(true);
            }
            Some(_) => self.has_failed = true,
        }
        Ok(false)
    }
}

impl Footpaths {
    /// `None` if the steps are not of this sort.
    pub fn new(world: &World, goal_forms: &[Option<usize>], meter: &mut Meter) -> Result<Option<Self>, Limit> {
        let bound = &world.bound;
        let Cells::Narrow(kinds) = &*world.kinds else { return Ok(None) };
        if bound.table.start == Start::FromBorder
            || !bound.moves.iter().all(Vec::is_empty)
            || !bound.ways.iter().all(|way| way.near_offsets().is_some())
            || !Frame::fits(world.topology)
        {
            return Ok(None);
        }
        let is_bare = |kind: &Kind| kind.clauses.is_empty() && !kind.ends;
        let by_kind = std::array::from_fn(|index| match bound.kinds.get(index) {
            Some(kind) if !kind.blocks && is_bare(kind) && goal_forms[index].is_none() => UNWALKED,
            Some(kind) if !kind.blocks => UNWALKED | NOTABLE,
            _ => 0,
        });
        let frame = Frame::new(world.topology, bound.fixed_offsets().into_iter());
        let mut ground = frame.lay_out_by(kinds, &by_kind, meter)?;
        let (ways, steps): (Vec<_>, Vec<_>) =
            world.fixed_steps().iter().map(|&(way, offset)| (way, frame.distance(offset))).unzip();
        let mut marks = meter.filled(0, ground.len())?;
        meter.work(steps.len() * ground.len() / 16)?;
        let starts = world.first_cells().map(|start| frame.position(start));
        let corridors = Corridors::new(&mut ground, &steps, starts, &mut marks);
        marks.copy_from_slice(&ground);
        let walked = meter.filled(0, if corridors.is_some() { 0 } else { world.topology.area() + 1 })?;
        Ok(Some(Self { frame, ground, marks, ways, steps, walked, corridors }))
    }

    /// Adds the steps at which the walks from a cell of the grid stop. It gives up, and says so, at ground that has another cost.
    pub fn survey(
        &mut self,
        stepper: &mut Stepper,
        (source, goal_forms): (Cell, &[Option<usize>]),
        last_steps: &mut Vec<LastStep>,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let goals_met = FxHashSet::from_iter(goal_forms[stepper.world.kind_id(source).index()]);
        let survey = &mut Survey { stepper, frame: self.frame, goal_forms, goals_met, last_steps, has_failed: false };
        let source = self.frame.position(source);
        self.marks[source as usize] &= NOTABLE;
        let found = match self.corridors {
            Some(_) => self.by_corridors(source, survey, meter)?,
            None => self.breadth_first(source, survey, meter)?,
        };
        self.walked[..found]
            .iter()
            .for_each(|&position| self.marks[position as usize] = self.ground[position as usize]);
        meter.work(found * self.steps.len())?;
        Ok(!survey.has_failed)
    }

    /// This and the next say how many positions they walked to.
    fn breadth_first(&mut self, source: u32, survey: &mut Survey, meter: &mut Meter) -> Result<usize, Limit> {
        let (marks, walked) = (&mut self.marks[..], &mut self.walked[..]);
        walked[0] = source;
        let (mut done, mut found, mut cost_before, mut nearer) = (0, 1, 0, 1);
        while done < found && !survey.has_failed {
            let from = walked[done];
            let steps = if survey.can_leave(from, marks) { &self.steps[..] } else { &[] };
            for (index, &distance) in steps.iter().enumerate() {
                // No branch depends on whether a step meets a wall.
                let to = from.wrapping_add(distance);
                let mark = marks[to as usize];
                (marks[to as usize], walked[found]) = (mark & NOTABLE, to);
                found += usize::from(mark == UNWALKED);
                if mark & NOTABLE != 0 {
                    marks[to as usize] = mark;
                    found += usize::from(survey.step_onto((from, self.ways[index], to), cost_before, marks, meter)?);
                }
            }
            done += 1;
            cost_before += Cost::from(done == nearer);
            nearer = if done == nearer { found } else { nearer };
        }
        Ok(found)
    }

    fn by_corridors(&mut self, source: u32, survey: &mut Survey, meter: &mut Meter) -> Result<usize, Limit> {
        let Self { ground, marks, ways, steps, walked, corridors: Some(corridors), .. } = self else { return Ok(0) };
        walked.clear();
        // An entry's high half is a cost, and its low half a position. A notable cell is marked when it is queued, and any other when it is taken.
        let mut queue = BinaryHeap::from([Reverse(u64::from(source))]);
        while let Some(Reverse(entry)) = queue.pop().filter(|_| !survey.has_failed) {
            let (cost, from) = (entry >> 32, entry as u32);
            if cost > 0 && marks[from as usize] == 0 {
                continue;
            }
            marks[from as usize] &= NOTABLE;
            meter.push(walked, from)?;
            if !survey.can_leave(from, marks) {
                continue;
            }
            for &Corridor { step, end, length } in corridors.leaving(from, ground, steps, meter)? {
                let mark = marks[end as usize];
                if mark == UNWALKED
                    || mark & NOTABLE != 0 && survey.step_onto((from, ways[step as usize], end), cost, marks, meter)?
                {
                    meter.reserve(&mut queue, 1)?;
                    queue.push(Reverse((cost + Cost::from(length)) << 32 | u64::from(end)));
                }
            }
        }
        meter.release(queue.into_vec());
        Ok(walked.len())
    }
}
