//! The graph of junctions with every gate taken as open and every step at its cheapest. Its distances are lower bounds.

use super::junctions::{DEAREST_WALK, JunctionId, Junctions};
use crate::engine::search::{Cost, Distances, Heap, Next, UNREACHED};
use crate::engine::stepper::Stepper;
use crate::model::Stop;
use crate::support::Meter;

/// Longer than any way there is, yet safe to add up.
pub const FAR: Cost = 1 << 56;

/// An edge, seen from its end.
struct Approach {
    from: JunctionId,
    doorway: u32,
    cost: Cost,
}

pub struct Relaxed {
    /// For each junction, the edges that lead to it.
    approaches: Vec<Vec<Approach>>,
    distances: Distances<Heap<u32>>,
    /// For each junction, the doorway by which it goes on towards the last targets.
    pub onward: Vec<u32>,
}

impl Relaxed {
    pub fn new(junctions: &Junctions, stepper: &Stepper, meter: &mut Meter) -> Result<Self, Stop> {
        let count = junctions.cells.len();
        let mut approaches: Vec<Vec<Approach>> = (0..count).map(|_| Vec::new()).collect();
        for (walks, from) in junctions.walks.iter().zip(0..) {
            meter.work(walks.len())?;
            for walk in walks {
                let doorway = &junctions.doorways[walk.doorway as usize];
                let cost = walk.cost + stepper.actions[doorway.action as usize].least_cost.min(DEAREST_WALK);
                meter
                    .push(&mut approaches[doorway.junction as usize], Approach { from, doorway: walk.doorway, cost })?;
            }
        }
        Ok(Self { approaches, distances: Distances::new(count, meter)?, onward: vec![0; count] })
    }

    /// For each junction, the least cost from it to any of `targets`, or `FAR`.
    pub fn towards(&mut self, targets: &[JunctionId], meter: &mut Meter) -> Result<Vec<Cost>, Stop> {
        self.distances.search(
            targets.iter().map(|&target| (target as usize, 0)),
            meter,
            |junction, relaxer, meter| {
                meter.work(self.approaches[junction].len())?;
                for approach in &self.approaches[junction] {
                    if relaxer.relax(approach.from as usize, approach.cost, meter)? {
                        self.onward[approach.from as usize] = approach.doorway;
                    }
                }
                Ok(Next::Expand)
            },
        )?;
        let costs = self.distances.costs.iter().map(|&cost| if cost == UNREACHED { FAR } else { cost.min(FAR - 1) });
        Ok(meter.collect(costs)?)
    }
}

/// The junctions at which the goal could hold.
pub fn goal_junctions(junctions: &Junctions, stepper: &Stepper) -> Vec<JunctionId> {
    let could_hold = |&id: &JunctionId| !stepper.world.kind(junctions.cells[id as usize]).goal.is_false();
    (0..junctions.cells.len() as JunctionId).filter(could_hold).collect()
}

/// The numbers of the bits that are set.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}
