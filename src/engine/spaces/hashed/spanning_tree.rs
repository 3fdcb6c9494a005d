//! An admissible heuristic: a lower bound on what a play must still cost, from the relaxed graph of junctions.
//!
//! A walker must get to where the goal can hold. If the goal needs `all` of something, it must first visit each such
//! pickup that only it can reach: that costs at least the way to the nearest, and a minimum spanning tree of them all.

use super::junctions::{JunctionId, Junctions};
use super::relaxed::{FAR, Relaxed, goal_junctions, members};
use crate::engine::search::Cost;
use crate::engine::stepper::{Packing, Stepper, has_flag};
use crate::model::{Cell, Expr, Stop, Term};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A set of targets is one word.
const MOST_TARGETS: usize = 64;

/// About what an entry of `tours` takes.
const BYTES_PER_TOUR: usize = 48;

/// A pickup that must be taken.
struct Target {
    flag: usize,
    junction: JunctionId,
}

pub struct SpanningTree {
    /// By junction.
    to_goal: Vec<Cost>,
    targets: Vec<Target>,
    /// By junction, then target.
    distances: Vec<Cost>,
    /// For each walker, a bit for each target that is its own.
    owned: Vec<u64>,
    /// For a set of targets, the least cost from the first of them that is visited to the end.
    tours: FxHashMap<u64, Cost>,
}

/// The flags that every form of the goal needs.
fn needed_flags(stepper: &Stepper) -> BTreeSet<usize> {
    let stocks_of = |goal: &Expr| {
        let all = |part: &Expr| if let Expr::Term(Term::All(stock)) = *part { Some(stock) } else { None };
        goal.conjuncts().into_iter().filter_map(all).collect::<BTreeSet<_>>()
    };
    let goals = stepper.world.bound.kinds.iter().map(|kind| &kind.goal).filter(|goal| !goal.is_false());
    let stocks = goals.map(stocks_of).reduce(|left, right| &left & &right).unwrap_or_default();
    stocks.iter().filter_map(|stock| stepper.packing.pickups.get(stock)?.as_ref()).flatten().copied().collect()
}

impl SpanningTree {
    pub fn new(junctions: &Junctions, stepper: &mut Stepper, meter: &mut Meter) -> Result<Self, Stop> {
        let (starts, packing) = (&stepper.world.starts, stepper.packing);
        let mut taken_at_every_start = vec![u64::MAX; packing.width];
        stepper.for_each_start(meter, |stepper, _, _| {
            taken_at_every_start.iter_mut().zip(&stepper.after).for_each(|(always, here)| *always &= here);
            Ok(())
        })?;
        let mut flagged: Vec<(usize, Cell)> = packing.first_flags.iter().map(|(&cell, &flag)| (flag, cell)).collect();
        flagged.sort_unstable();

        let mut relaxed = Relaxed::new(junctions, stepper, meter)?;
        let mut tree = Self {
            to_goal: relaxed.towards(&goal_junctions(junctions, stepper), meter)?,
            targets: Vec::new(),
            distances: Vec::new(),
            owned: vec![0; starts.walkers],
            tours: FxHashMap::default(),
        };
        let mut columns: Vec<Vec<Cost>> = Vec::new();
        for flag in needed_flags(stepper).into_iter().filter(|&flag| !has_flag(&taken_at_every_start, flag)) {
            let (_, cell) = flagged[flagged.partition_point(|&(first, _)| first <= flag) - 1];
            let Some(junction) = junctions.find(cell) else {
                tree.to_goal.fill(FAR);
                break;
            };
            if tree.targets.len() == MOST_TARGETS || tree.targets.last().is_some_and(|last| last.junction == junction) {
                continue;
            }
            let costs = relaxed.towards(&[junction], meter)?;
            let can_reach =
                |&walker: &usize| starts.walkers == 1 || costs[junctions.id(starts.cells[walker]) as usize] < FAR;
            if let [walker] = (0..starts.walkers).filter(can_reach).take(2).collect::<Vec<_>>()[..] {
                tree.owned[walker] |= 1 << tree.targets.len();
                tree.targets.push(Target { flag, junction });
                columns.push(costs);
            } else {
                meter.release(costs);
            }
        }
        let by_junction =
            (0..junctions.cells.len()).flat_map(|junction| columns.iter().map(move |costs| costs[junction]));
        tree.distances = meter.collect(by_junction)?;
        Ok(tree)
    }

    /// The distances from a junction to each target.
    fn row(&self, junction: JunctionId) -> &[Cost] {
        &self.distances[junction as usize * self.targets.len()..][..self.targets.len()]
    }

    fn target_to_goal(&self, target: usize) -> Cost {
        self.to_goal[self.targets[target].junction as usize]
    }

    /// `None` if the goal can no longer be met.
    pub fn cost_to_go(
        &mut self,
        junctions: &Junctions,
        packing: &Packing,
        state: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cost>, Limit> {
        let mut left = 0_u64;
        for (index, target) in self.targets.iter().enumerate() {
            left |= u64::from(!has_flag(state, target.flag)) << index;
        }
        let mut total: Cost = 0;
        for (walker, cell) in packing.cells(state).enumerate() {
            let (junction, own) = (junctions.id(cell), left & self.owned[walker]);
            let mut least = self.to_goal[junction as usize];
            if own != 0 {
                let mut nearest = FAR;
                for target in members(own) {
                    let distance = self.row(junction)[target];
                    nearest = nearest.min(distance);
                    least = least.max(distance + self.target_to_goal(target));
                }
                least = least.max(nearest + self.tour(own, meter)?);
            }
            if least >= FAR {
                return Ok(None);
            }
            total = (total + least).min(FAR);
        }
        Ok(Some(total))
    }

    /// Prim's algorithm, plus the way from the best target to the goal.
    fn tour(&mut self, set: u64, meter: &mut Meter) -> Result<Cost, Limit> {
        if let Some(&known) = self.tours.get(&set) {
            return Ok(known);
        }
        let between = |one: usize, other: usize| {
            self.row(self.targets[one].junction)[other].min(self.row(self.targets[other].junction)[one])
        };
        let mut total = members(set).map(|target| self.target_to_goal(target)).fold(FAR, Cost::min);
        let mut links = [FAR; MOST_TARGETS];
        let mut newest = set.trailing_zeros() as usize;
        let mut apart = set ^ 1 << newest;
        while apart != 0 {
            let mut nearest = (Cost::MAX, 0);
            for target in members(apart) {
                links[target] = links[target].min(between(newest, target));
                nearest = nearest.min((links[target], target));
            }
            total += nearest.0;
            newest = nearest.1;
            apart ^= 1 << newest;
        }
        meter.work(set.count_ones().pow(2) as usize / 8)?;
        meter.charge(BYTES_PER_TOUR)?;
        self.tours.insert(set, total);
        Ok(total)
    }
}
