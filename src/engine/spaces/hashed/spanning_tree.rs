//! An admissible heuristic: a lower bound on what a play must still cost, from the relaxed graph of junctions.
//!
//! A walker must get to where the goal can hold. If the goal needs `all` of something, it must first visit each such
//! pickup that only it can reach: that costs at least the way to the nearest, and a minimum spanning tree of them all.
//!
//! A play meets each of those pickups by two edges, and a tree need not. So adding a penalty for each pickup to its edges, and
//! taking twice the penalties off the sum, gives another bound (Held and Karp's). Good penalties make it far tighter.

use super::junctions::{JunctionId, Junctions};
use super::relaxed::{FAR, Relaxed, goal_junctions, members};
use crate::engine::bound::Kind;
use crate::engine::search::Cost;
use crate::engine::stepper::{Packing, Stepper, has_flag};
use crate::model::{Cell, Expr, KindId, Stop, Term};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A set of targets is one word.
const MOST_TARGETS: usize = 64;

/// About what an entry of `tours` takes.
const BYTES_PER_TOUR: usize = 64;

/// Penalties are whole numbers of parts of a cost.
const PARTS: i64 = 16;

/// They are worked out once there are so many tours, in so many rounds.
const TOURS_BEFORE_PENALTIES: usize = 256;
const ROUNDS: i64 = 120;

/// With them, a distance is taken to be no more than this.
const FARTHEST_PENALISED: Cost = 1 << 40;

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
    /// Of the first walker, in some play.
    start: Cell,
    /// For each walker, a bit for each target that is its own.
    owned: Vec<u64>,
    /// For a set of targets, the least cost from the first of them that is visited to the end.
    tours: FxHashMap<u64, Tour>,
    /// By target, in sixteenths. There are none until the search has shown that it needs them.
    penalties: Vec<i64>,
}

#[derive(Clone, Copy)]
struct Tour {
    plain: Cost,
    /// In sixteenths.
    penalised: i64,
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
            start: starts.cells[0],
            owned: vec![0; starts.walkers],
            tours: FxHashMap::default(),
            penalties: Vec::new(),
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
                if self.tours.len() == TOURS_BEFORE_PENALTIES && self.penalties.is_empty() && self.owned.len() == 1 {
                    self.choose_penalties(junctions.id(self.start), meter)?;
                }
                let (mut nearest, mut nearest_penalised) = (FAR, i64::MAX);
                for target in members(own) {
                    let distance = self.row(junction)[target];
                    nearest = nearest.min(distance);
                    nearest_penalised =
                        nearest_penalised.min(in_parts(distance) + self.penalties.get(target).unwrap_or(&0));
                    least = least.max(distance + self.target_to_goal(target));
                }
                let tour = self.tour(own, meter)?;
                let penalised = (nearest_penalised + tour.penalised).max(0) as Cost;
                least = least.max(nearest + tour.plain).max(penalised.div_ceil(PARTS as Cost));
            }
            if least >= FAR {
                return Ok(None);
            }
            total = (total + least).min(FAR);
        }
        Ok(Some(total))
    }

    fn between(&self, one: usize, other: usize) -> Cost {
        self.row(self.targets[one].junction)[other].min(self.row(self.targets[other].junction)[one])
    }

    /// A spanning tree, plus the way from the best target to the goal.
    fn tour(&mut self, set: u64, meter: &mut Meter) -> Result<Tour, Limit> {
        if let Some(&known) = self.tours.get(&set) {
            return Ok(known);
        }
        let last = members(set).map(|target| self.target_to_goal(target)).fold(FAR, Cost::min);
        let plain = last + spanning_tree(set, |one, other| self.between(one, other) as i64, |_, _| {}) as Cost;
        let penalised = if self.penalties.is_empty() { -in_parts(FAR) } else { self.penalised_tour(set, |_| {}) };
        meter.work(set.count_ones().pow(2) as usize / 4)?;
        meter.charge(BYTES_PER_TOUR)?;
        Ok(*self.tours.entry(set).or_insert(Tour { plain, penalised }))
    }

    /// It gives `touch` each end of an edge that is a target.
    fn penalised_tour(&self, set: u64, mut touch: impl FnMut(usize)) -> i64 {
        let penalties = &self.penalties;
        let to_goal = members(set).map(|target| (in_parts(self.target_to_goal(target)) + penalties[target], target));
        let (last, target) = to_goal.min().expect("the set is not empty");
        touch(target);
        let length = |one, other| in_parts(self.between(one, other)) + penalties[one] + penalties[other];
        let tree = spanning_tree(set, length, |one, other| [one, other].into_iter().for_each(&mut touch));
        last + tree - 2 * members(set).map(|target| penalties[target]).sum::<i64>()
    }

    /// Subgradient ascent on the bound for a whole play: a target with over two edges gets dearer, and a leaf cheaper.
    fn choose_penalties(&mut self, start: JunctionId, meter: &mut Meter) -> Result<(), Limit> {
        let (all, count) = (self.owned[0], self.targets.len());
        self.penalties = vec![0; count];
        let typical = self.penalised_tour(all, |_| {}) / count as i64;
        let mut best = (i64::MIN, Vec::new());
        for round in 0..ROUNDS {
            meter.work(count * count)?;
            let mut excess = vec![-2; count];
            let from_start =
                members(all).map(|target| (in_parts(self.row(start)[target]) + self.penalties[target], target));
            let (first, target) = from_start.min().expect("the set is not empty");
            excess[target] += 1;
            let bound = first + self.penalised_tour(all, |target| excess[target] += 1);
            if bound > best.0 {
                best = (bound, self.penalties.clone());
            }
            let step = 1 + typical / 4 * (ROUNDS - round) / ROUNDS * (ROUNDS - round) / ROUNDS;
            self.penalties.iter_mut().zip(excess).for_each(|(penalty, excess)| *penalty += step * excess);
        }
        self.penalties = best.1;
        self.tours.clear();
        Ok(())
    }
}

fn in_parts(cost: Cost) -> i64 {
    cost.min(FARTHEST_PENALISED) as i64 * PARTS
}

/// The length of a minimum spanning tree of a set, by Prim's algorithm. `join` is given each of its edges.
fn spanning_tree(set: u64, length: impl Fn(usize, usize) -> i64, mut join: impl FnMut(usize, usize)) -> i64 {
    let mut links = [(i64::MAX, 0); MOST_TARGETS];
    let mut newest = set.trailing_zeros() as usize;
    let (mut apart, mut total) = (set ^ 1 << newest, 0);
    while apart != 0 {
        let mut nearest = (i64::MAX, 0);
        for target in members(apart) {
            links[target] = links[target].min((length(newest, target), newest));
            nearest = nearest.min((links[target].0, target));
        }
        (total, newest) = (total + nearest.0, nearest.1);
        join(links[newest].1, newest);
        apart ^= 1 << newest;
    }
    total
}
