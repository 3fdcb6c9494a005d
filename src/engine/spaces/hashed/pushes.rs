//! Moves from push to push: each is a cheapest walk that changes nothing, and then one step that does.
//!
//! The boxes and the inventory stay as they are along such a walk, so only its cheapest matters, and the cells on the way are
//! no states. Where the goal is at certain cells, the walk to the nearest at which it holds is a move too.

use crate::engine::Landing;
use crate::engine::search::{Buckets, Distances, Next, TOO_DEAR};
use crate::engine::stepper::{Stepper, Successor, Successors};
use crate::model::{Cell, Direction, Step, Stop, Travel, WayId};
use crate::support::Meter;

#[derive(Clone, Copy)]
struct Link {
    to: Cell,
    /// Where it would push a box. It is the outside if no box may go there.
    beyond: Cell,
    way: WayId,
    heading: Option<Direction>,
    /// If, but for boxes, it is always legal and changes nothing.
    plain_cost: Option<u32>,
}

pub struct Pushes {
    /// The links from each cell, end to end, and where those of each start.
    links: Vec<Link>,
    firsts: Vec<u32>,
    has_box: Vec<bool>,
    goal_is_positional: bool,
    // Of the last expansion: by cell, its cost and the cell and link that gave it; and for each successor, the same.
    distances: Distances<Buckets<u32>>,
    came_from: Vec<(Cell, u32)>,
    last_steps: Vec<(Cell, u32)>,
}

impl Pushes {
    /// No box is pushed onto a cell that `is_fatal`.
    pub fn new(stepper: &mut Stepper, is_fatal: impl Fn(Cell) -> bool, meter: &mut Meter) -> Result<Self, Stop> {
        let (world, topology) = (stepper.world, stepper.world.topology);
        let (mut links, mut firsts) = (Vec::new(), vec![0]);
        for from in topology.all() {
            let can_leave = !world.kind(from).blocks && !world.kind(from).ends;
            for way in world.bound.table.way_ids().filter(|_| can_leave) {
                meter.work(1)?;
                let Some(offset) = world.fixed_offset(way) else { continue };
                let Some(to) = topology.shift(from, offset).filter(|&to| !world.kind(to).blocks) else { continue };
                let bears_box = |&cell: &Cell| world.bound.table.bears_box(world.case, cell) && !is_fatal(cell);
                let beyond = topology.shift(to, offset).filter(bears_box).unwrap_or(Cell::OUTSIDE);
                let action =
                    stepper.action(Landing { from, travel: Travel::Way(way), heading: offset.heading(), to }, meter)?;
                let plain_cost = action.and_then(|action| stepper.actions[action as usize].fixed_cost?.try_into().ok());
                meter.push(&mut links, Link { to, beyond, way, heading: offset.heading(), plain_cost })?;
            }
            let end = links.len().try_into().map_err(|_| meter.refused())?;
            meter.push(&mut firsts, end)?;
        }
        Ok(Self {
            links,
            firsts,
            has_box: meter.filled(false, topology.area())?,
            goal_is_positional: world.bound.goal_is_positional(),
            distances: Distances::new(topology.area(), meter)?,
            came_from: meter.filled((Cell::OUTSIDE, 0), topology.area())?,
            last_steps: Vec::new(),
        })
    }

    /// Adds the inventories that the walker's moves lead to.
    pub fn expand(
        &mut self,
        stepper: &mut Stepper,
        start: Cell,
        inventory: &[u64],
        out: &mut Successors,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let Self { links, firsts, has_box, goal_is_positional, distances, came_from, last_steps } = self;
        let packing = stepper.packing;
        packing.box_cells(inventory).for_each(|cell| has_box[cell.index()] = true);
        last_steps.clear();
        let mut seeks_goal = *goal_is_positional;
        distances.search([(start.index(), 0)], meter, |node, relaxer, meter| {
            let (from, so_far) = (Cell::new(node), relaxer.cost(node));
            if seeks_goal && from != start && stepper.goal_holds(0, from, inventory)? {
                seeks_goal = false;
                out.add(Successor { walker: 0, travel: None, to: from, cost: so_far }, inventory, &[], meter)?;
                last_steps.push(came_from[node]);
            }
            for index in firsts[node]..firsts[node + 1] {
                let Link { to, beyond, way, heading, plain_cost } = links[index as usize];
                let cost = match plain_cost {
                    Some(cost) if !has_box[to.index()] => cost.into(),
                    _ if has_box[to.index()] && has_box.get(beyond.index()) != Some(&false) => continue,
                    _ => {
                        let landing = Landing { from, travel: Travel::Way(way), heading, to };
                        let Some(cost) = stepper.step(0, landing, inventory, meter)? else { continue };
                        if stepper.after.iter().ne(inventory) {
                            let cost = so_far.saturating_add(cost).min(TOO_DEAR);
                            out.add(Successor { walker: 0, travel: None, to, cost }, &stepper.after, &[], meter)?;
                            last_steps.push((from, index));
                            continue;
                        }
                        cost
                    }
                };
                if relaxer.relax(to.index(), cost, meter)? {
                    came_from[to.index()] = (from, index);
                }
            }
            Ok(Next::Expand)
        })?;
        packing.box_cells(inventory).for_each(|cell| has_box[cell.index()] = false);
        Ok(())
    }

    /// Adds the steps by which the last expansion came from `start` to a successor.
    pub fn add_steps(
        &self,
        start: Cell,
        successor: usize,
        steps: &mut Vec<Step>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let first = steps.len();
        let (mut from, mut index) = self.last_steps[successor];
        loop {
            let Link { to, way, .. } = self.links[index as usize];
            meter.push(steps, Step { walker: 0, travel: Travel::Way(way), to })?;
            if from == start {
                steps[first..].reverse();
                return Ok(());
            }
            (from, index) = self.came_from[from.index()];
        }
    }
}
