//! An admissible heuristic: a lower bound on what a play must still cost, from the relaxed graph of junctions.
//!
//! A walker must get to where the goal can hold. If the goal needs `all` of something, it must first visit each such
//! pickup that only it can reach: that costs at least the way to the nearest, and a minimum spanning tree of them all.

use super::junctions::{JunctionId, Junctions};
use super::precedence::{Target, earlier_targets};
use super::relaxed::{FAR, Relaxed, goal_junctions, members};
use super::tours::{MOST_TARGETS, Tours};
use crate::engine::bound::Kind;
use crate::engine::search::Cost;
use crate::engine::stepper::{Packing, Stepper, has_flag, leading_bits};
use crate::model::{Cell, Expr, KindId, Stop, Term};
use crate::support::{Limit, Meter};
use std::collections::BTreeSet;

/// Penalties are worked out once the search has asked about so many sets of targets.
const TOURS_BEFORE_PENALTIES: usize = 64;

/// Targets whose flags follow one another in a word.
struct FlagRun {
    first_flag: usize,
    first_target: usize,
    mask: u64,
}

pub struct SpanningTree {
    /// By junction.
    to_goal: Vec<Cost>,
    /// By target.
    targets_to_goal: Vec<Cost>,
    flag_runs: Vec<FlagRun>,
    /// By junction, then target.
    distances: Vec<Cost>,
    /// For each walker, a bit for each target that is its own.
    owned: Vec<u64>,
    tours: Tours,
    /// Where a lone walker starts in some play, until penalties are worked out from there.
    penalties_due_from: Option<JunctionId>,
}

/// The flags that every way to meet the goal needs.
fn needed_flags(stepper: &Stepper) -> BTreeSet<usize> {
    let world = stepper.world;
    let stocks_of = |(kind, id): (&Kind, usize)| {
        let all = |part: &Expr| if let Expr::Term(Term::All(stock)) = *part { Some(stock) } else { None };
        let conditions = world.conditions_to_end_on(KindId::new(id)).chain([&kind.goal]);
        conditions.flat_map(Expr::conjuncts).filter_map(all).collect::<BTreeSet<_>>()
    };
    let goals = world.bound.kinds.iter().zip(0..).filter(|(kind, _)| !kind.goal.is_false());
    let stocks = goals.map(stocks_of).reduce(|left, right| &left & &right).unwrap_or_default();
    stocks.iter().filter_map(|stock| stepper.packing.pickups.get(stock)?.as_ref()).flatten().copied().collect()
}

impl SpanningTree {
    pub fn new(junctions: &Junctions, stepper: &mut Stepper, meter: &mut Meter) -> Result<Self, Stop> {
        let (starts, packing) = (&stepper.world.starts, stepper.packing);
        let (mut taken_at_every_start, mut at_some_start) = (vec![u64::MAX; packing.width], 0);
        stepper.for_each_start(meter, |stepper, _, _| {
            taken_at_every_start.iter_mut().zip(&stepper.after).for_each(|(always, here)| *always &= here);
            at_some_start |= leading_bits(&stepper.after);
            Ok(())
        })?;
        let mut flagged: Vec<(usize, Cell)> = packing.first_flags.iter().map(|(&cell, &flag)| (flag, cell)).collect();
        flagged.sort_unstable();

        let mut relaxed = Relaxed::new(junctions, stepper, meter)?;
        let mut to_goal = relaxed.towards(&goal_junctions(junctions, stepper), meter)?;
        let (mut targets, mut owned): (Vec<Target>, _) = (Vec::new(), vec![0; starts.walkers]);
        let mut columns: Vec<Vec<Cost>> = Vec::new();
        for flag in needed_flags(stepper).into_iter().filter(|&flag| !has_flag(&taken_at_every_start, flag)) {
            let (_, cell) = flagged[flagged.partition_point(|&(first, _)| first <= flag) - 1];
            let Some(junction) = junctions.find(cell) else {
                to_goal.fill(FAR);
                break;
            };
            if targets.len() == MOST_TARGETS || targets.last().is_some_and(|last| last.junction == junction) {
                continue;
            }
            let costs = relaxed.towards(&[junction], meter)?;
            let can_reach =
                |&walker: &usize| starts.walkers == 1 || costs[junctions.id(starts.cells[walker]) as usize] < FAR;
            if let [walker] = (0..starts.walkers).filter(can_reach).take(2).collect::<Vec<_>>()[..] {
                owned[walker] |= 1 << targets.len();
                targets.push(Target { flag, junction });
                columns.push(costs);
            } else {
                meter.release(costs);
            }
        }

        let distance = |from: usize, to: usize| columns[to][targets[from].junction as usize];
        let are_apart = |one: usize, other: usize| distance(one, other).min(distance(other, one)) == FAR;
        let earlier = meter.borrowing(|meter| earlier_targets(junctions, &targets, (stepper, at_some_start), meter))?;
        if earlier.is_none()
            || owned.iter().any(|&own| members(own).any(|one| members(own).any(|other| are_apart(one, other))))
        {
            to_goal.fill(FAR);
        }
        // One walker's tour is put in order only by its own targets.
        let mut earlier = earlier.unwrap_or_else(|| vec![0; targets.len()]);
        owned.iter().for_each(|&own| members(own).for_each(|target| earlier[target] &= own));
        let targets_to_goal: Vec<Cost> = targets.iter().map(|target| to_goal[target.junction as usize]).collect();
        let by_junction =
            (0..junctions.cells.len()).flat_map(|junction| columns.iter().map(move |costs| costs[junction]));
        Ok(Self {
            to_goal,
            flag_runs: flag_runs(&targets),
            distances: meter.collect(by_junction)?,
            owned,
            tours: Tours::new(&targets_to_goal, distance, earlier),
            targets_to_goal,
            penalties_due_from: (starts.walkers == 1).then(|| junctions.id(starts.cells[0])),
        })
    }

    /// `None` if the goal can no longer be met.
    pub fn cost_to_go(
        &mut self,
        junctions: &Junctions,
        packing: &Packing,
        state: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cost>, Limit> {
        let count = self.targets_to_goal.len();
        let row = |junction: JunctionId| &self.distances[junction as usize * count..][..count];
        if let Some(start) = self.penalties_due_from.take_if(|_| self.tours.count() == TOURS_BEFORE_PENALTIES) {
            self.tours.choose_penalties(self.owned[0], row(start), meter)?;
        }
        let untaken =
            |run: &FlagRun| (!state[run.first_flag / 64] >> (run.first_flag % 64) & run.mask) << run.first_target;
        let left = self.flag_runs.iter().map(untaken).fold(0, |left, more| left | more);
        let mut total: Cost = 0;
        for (cell, owned) in packing.cells(state).zip(&self.owned) {
            let (junction, own) = (junctions.id(cell), left & owned);
            let mut least = self.to_goal[junction as usize];
            if own != 0 {
                let distances = row(junction);
                let by_way_of = |target: usize| distances[target] + self.targets_to_goal[target];
                least = members(own)
                    .map(by_way_of)
                    .fold(least.max(self.tours.least_cost(own, distances, meter)?), Cost::max);
            }
            if least >= FAR {
                return Ok(None);
            }
            total = (total + least).min(FAR);
        }
        Ok(Some(total))
    }
}

fn flag_runs(targets: &[Target]) -> Vec<FlagRun> {
    let mut first_target = 0;
    let run = |run: &[Target]| {
        first_target += run.len();
        FlagRun { first_flag: run[0].flag, first_target: first_target - run.len(), mask: u64::MAX >> (64 - run.len()) }
    };
    targets.chunk_by(|one, next| next.flag == one.flag + 1 && !next.flag.is_multiple_of(64)).map(run).collect()
}
