//! The walks from a junction, found breadth first, where every step over the ground is near and costs 1.

use super::junctions::LastStep;
use crate::engine::World;
use crate::engine::bound::Kind;
use crate::engine::search::Cost;
use crate::engine::stepper::Stepper;
use crate::engine::world::Frame;
use crate::model::{Cell, Cells, Start, Stop, Travel, WayId};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;

/// The bits of a position's mark. A wall has neither, and a cell that is more than bare ground is notable.
const UNWALKED: u8 = 1;
const NOTABLE: u8 = 2;

pub struct Footpaths {
    frame: Frame,
    /// By position: before any walk, and during one.
    ground: Vec<u8>,
    marks: Vec<u8>,
    /// Each step, with what it adds to a position.
    steps: Vec<(WayId, u32)>,
    /// The positions walked to, nearest first, with room for one more.
    walked: Vec<u32>,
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
        let ground = frame.lay_out_by(kinds, &by_kind, meter)?;
        Ok(Some(Self {
            frame,
            marks: meter.collect(ground.iter().copied())?,
            ground,
            steps: world.fixed_steps().iter().map(|&(way, offset)| (way, frame.distance(offset))).collect(),
            walked: meter.filled(0, world.topology.area() + 1)?,
        }))
    }

    /// Adds the steps at which the walks from a cell of the grid stop. It gives up, and says so, at ground that has another cost.
    pub fn survey(
        &mut self,
        stepper: &mut Stepper,
        (source, goal_forms): (Cell, &[Option<usize>]),
        last_steps: &mut Vec<LastStep>,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let (world, frame, marks, walked) = (stepper.world, self.frame, &mut self.marks[..], &mut self.walked[..]);
        let mut goals_met = FxHashSet::from_iter(goal_forms[world.kind_id(source).index()]);
        walked[0] = frame.position(source);
        marks[walked[0] as usize] &= NOTABLE;
        let (mut done, mut found, mut cost_before, mut nearer) = (0, 1, 0 as Cost, 1);
        while done < found {
            let from = walked[done];
            let steps = if marks[from as usize] == NOTABLE && world.kind(frame.cell(from)).ends {
                &[]
            } else {
                &self.steps[..]
            };
            for &(way, distance) in steps {
                // No branch depends on whether a step meets a wall.
                let to = from.wrapping_add(distance);
                let mark = marks[to as usize];
                (marks[to as usize], walked[found]) = (mark & NOTABLE, to);
                found += usize::from(mark == UNWALKED);
                if mark & NOTABLE == 0 {
                    continue;
                }
                marks[to as usize] = mark;
                let landing = world.landing(frame.cell(from), Travel::Way(way), frame.cell(to));
                let Some(action) = stepper.action(landing, meter)? else { continue };
                let last_step = LastStep { cost_before, landing, action };
                match stepper.actions[action as usize].fixed_cost {
                    None => meter.push(last_steps, last_step)?,
                    Some(1) if mark == NOTABLE => {}
                    Some(1) => {
                        (marks[to as usize], found) = (NOTABLE, found + 1);
                        if goal_forms[world.kind_id(landing.to).index()].is_some_and(|form| goals_met.insert(form)) {
                            meter.push(last_steps, last_step)?;
                        }
                    }
                    Some(_) => return Ok(false),
                }
            }
            done += 1;
            cost_before += Cost::from(done == nearer);
            nearer = if done == nearer { found } else { nearer };
        }
        walked[..found].iter().for_each(|&position| marks[position as usize] = self.ground[position as usize]);
        meter.work(found * self.steps.len())?;
        Ok(true)
    }
}
