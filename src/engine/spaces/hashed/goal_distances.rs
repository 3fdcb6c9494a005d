//! An admissible heuristic: the least cost from a cell to the goal, with every gate taken as open.
//!
//! Where the goal needs some count of an item, there is such a cost for each amount that is still lacking. It takes a pickup
//! to give again each time that it is stepped on, so that it need not know which have been taken.

use super::FAR;
use crate::engine::Landing;
use crate::engine::bound::{Kind, Need};
use crate::engine::search::{Buckets, Cost, Distances, Next};
use crate::engine::stepper::{Packing, Program, Stepper};
use crate::model::{Cell, Expr, Scope, Stop, Term, Travel, Verb};
use crate::support::Meter;

/// The most amounts, and distances in all, to work out.
const MOST_LACKING: usize = 64;
const MOST_DISTANCES: usize = 1 << 22;

pub struct GoalDistances<'w> {
    /// By the amount lacking, and then by cell. Lacking more is no easier.
    costs: Vec<Vec<Cost>>,
    /// What is held, and what is needed.
    count: Option<(Program<'w>, i64)>,
}

impl<'w> GoalDistances<'w> {
    pub fn new(stepper: &mut Stepper<'w>, meter: &mut Meter) -> Result<Self, Stop> {
        let (world, bound, area) = (stepper.world, &stepper.world.bound, stepper.world.topology.area());
        let need = bound.need();
        let gain = |kind: &Kind| {
            let gives = |verb: Verb| matches!(verb, Verb::Gives(stock) if need.is_some_and(|need| need.stock.covers(stock.slot(0))));
            let amounts = kind.clauses.iter().filter(|clause| gives(clause.verb));
            amounts
                .map(|clause| bound.ranges.estimate(&clause.expr).most.max(0) as usize)
                .fold(0, usize::saturating_add)
        };
        let gains: Vec<usize> = bound.kinds.iter().map(gain).collect();
        let most_lacking = need.map_or(0, |need| need.count as usize).min(MOST_LACKING).min(MOST_DISTANCES / area);
        let mut distances = Distances::<Buckets<u32>>::new(area, meter)?;
        let mut costs: Vec<Vec<Cost>> = Vec::new();
        for lacking in 0..=most_lacking {
            let mut sources = Vec::new();
            if lacking == 0 {
                sources =
                    meter.collect(world.cells_where(|kind| !kind.goal.is_false()).map(|cell| (cell.index(), 0)))?;
            }
            for to in world.cells_of_kinds(gains.iter().map(|&gain| gain > 0 && lacking > 0).collect()) {
                let onward: Cost = costs[lacking.saturating_sub(gains[world.kind_id(to).index()])][to.index()];
                if onward < FAR {
                    for_each_approach(stepper, to, meter, |from, cost, meter| {
                        Ok(meter.push(&mut sources, (from.index(), onward + cost))?)
                    })?;
                }
            }
            distances.search(sources.iter().copied(), meter, |to, relaxer, meter| {
                for_each_approach(stepper, Cell::new(to), meter, |from, cost, meter| {
                    relaxer.relax(from.index(), cost, meter)?;
                    Ok(())
                })?;
                Ok(Next::Expand)
            })?;
            meter.release(sources);
            costs.push(meter.collect(distances.costs.iter().map(|&cost| cost.min(FAR)))?);
        }
        let held = |need: Need| (Program::new(world, stepper.packing, &Expr::Term(Term::Held(need.stock))), need.count);
        Ok(Self { costs, count: need.map(held) })
    }

    /// `None` if the goal can no longer be met.
    pub fn cost_to_go(&self, packing: &Packing, state: &[u64]) -> Option<Cost> {
        let lacking = self.count.as_ref().map_or(0, |(held, needed)| {
            let held = held.run(&Scope { words: state, ..Scope::at(Cell::OUTSIDE) }).unwrap_or(i64::MAX);
            (needed - held).max(0) as usize
        });
        Some(self.costs[lacking.min(self.costs.len() - 1)][packing.cell(state, 0).index()]).filter(|&cost| cost < FAR)
    }
}

/// Gives `visit` each cell from which a step may lead to this one, with the least that it costs.
fn for_each_approach(
    stepper: &mut Stepper,
    to: Cell,
    meter: &mut Meter,
    mut visit: impl FnMut(Cell, Cost, &mut Meter) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (world, origin) = (stepper.world, stepper.world.topology.offset_of(to));
    for &(way, offset) in world.fixed_steps() {
        meter.work(1)?;
        let Some(from) = world.topology.cell_beyond(origin, offset.opposite()) else { continue };
        let landing = Landing { from, travel: Travel::Way(way), heading: offset.heading(), to };
        if !world.kind(from).blocks
            && !world.kind(from).ends
            && let Some(cost) = stepper.least_cost(landing, false, meter)?
        {
            visit(from, cost, meter)?;
        }
    }
    Ok(())
}
