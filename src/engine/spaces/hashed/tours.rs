//! A lower bound on the cost of visiting a set of targets and going on to the goal: a minimum spanning tree of them, and the way
//! from the best to the goal.
//!
//! Where some targets must come before others, no play begins or ends with certain ones, or goes straight between certain pairs.
//!
//! A play meets each target by two edges, and a tree need not. So adding a penalty for each target to its edges, and taking twice
//! the penalties off the sum, gives another bound (Held and Karp's). Good penalties make it far tighter.

use super::relaxed::members;
use crate::engine::search::Cost;
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::hint::select_unpredictable;

/// A set of targets is one word.
pub const MOST_TARGETS: usize = 1 << TARGET_BITS;
const TARGET_BITS: u32 = 6;

/// About what an entry of `known` takes.
const BYTES_PER_TOUR: usize = 48;

/// Lengths and penalties are whole numbers of parts of a cost.
const PARTS: i64 = 16;

/// A distance is taken to be no more than this, so that an `Edge` holds it with its penalties.
const FARTHEST: Cost = 1 << 44;

/// Penalties are worked out in so many rounds.
const ROUNDS: i64 = 60;

/// A length in the high bits and the targets at its ends in the low, so that the least of several is found without a branch.
#[derive(Clone, Copy)]
struct Edge(i64);

impl Edge {
    fn new(length: i64, from: usize, to: usize) -> Self {
        Self((length << TARGET_BITS | from as i64) << TARGET_BITS | to as i64)
    }

    fn length(self) -> i64 {
        self.0 >> (2 * TARGET_BITS)
    }

    fn from(self) -> usize {
        (self.0 >> TARGET_BITS) as usize % MOST_TARGETS
    }

    fn to(self) -> usize {
        self.0 as usize % MOST_TARGETS
    }

    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
}

pub struct Tours {
    /// By target and then target, with their penalties. The length is the same both ways.
    edges: Vec<[Edge; MOST_TARGETS]>,
    to_goal: Vec<i64>,
    /// By target, those that must be visited before it.
    earlier: Vec<u64>,
    penalties: Vec<i64>,
    /// By set.
    known: FxHashMap<u64, i64>,
}

fn in_parts(cost: Cost) -> i64 {
    cost.min(FARTHEST) as i64 * PARTS
}

impl Tours {
    pub fn new(to_goal: &[Cost], distance: impl Fn(usize, usize) -> Cost, earlier: Vec<u64>) -> Self {
        let (count, union) = (to_goal.len(), |set: u64| members(set).fold(0, |all, target| all | earlier[target]));
        let (never_last, long_before) =
            (earlier.iter().fold(0, |all, set| all | set), Vec::from_iter(earlier.iter().copied().map(union)));
        let straight = |from: usize, to: usize| {
            let is_ruled_out = (earlier[from] >> to | long_before[to] >> from) & 1 != 0;
            in_parts(if is_ruled_out { FARTHEST } else { distance(from, to) })
        };
        let edge = |from: usize, to: usize| match to < count {
            true => Edge::new(straight(from, to).min(straight(to, from)), from, to),
            false => Edge(0),
        };
        let last = |target: usize| in_parts(if never_last >> target & 1 != 0 { FARTHEST } else { to_goal[target] });
        Self {
            edges: (0..count).map(|from| std::array::from_fn(|to| edge(from, to))).collect(),
            to_goal: (0..count).map(last).collect(),
            earlier,
            penalties: vec![0; count],
            known: FxHashMap::default(),
        }
    }

    /// How many sets have been asked about.
    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// From a place that is at these distances from the targets.
    #[inline]
    pub fn least_cost(&mut self, set: u64, distances: &[Cost], meter: &mut Meter) -> Result<Cost, Limit> {
        let parts = self.first_edge(set, distances).length() + self.length(set, meter)?;
        Ok((parts.max(0) as Cost).div_ceil(PARTS as Cost))
    }

    #[inline]
    fn first_edge(&self, set: u64, distances: &[Cost]) -> Edge {
        let edge = |target: usize| {
            let distance = select_unpredictable(self.earlier[target] & set == 0, distances[target], FARTHEST);
            Edge::new(in_parts(distance) + self.penalties[target], 0, target)
        };
        members(set).map(edge).fold(Edge(i64::MAX), Edge::min)
    }

    /// From the first target of a set that is visited.
    #[inline]
    fn length(&mut self, set: u64, meter: &mut Meter) -> Result<i64, Limit> {
        if let Some(&known) = self.known.get(&set) {
            return Ok(known);
        }
        meter.work(set.count_ones().pow(2) as usize / 8)?;
        meter.charge(BYTES_PER_TOUR)?;
        let length = self.measure(set, |_| {});
        self.known.insert(set, length);
        Ok(length)
    }

    /// By Prim's algorithm. It gives `touch` each end of an edge that is a target.
    fn measure(&self, set: u64, mut touch: impl FnMut(usize)) -> i64 {
        // For each target that is not yet in the tree, its shortest edge to there; and by target, where that is kept.
        let (mut edges, mut places) = ([Edge(0); MOST_TARGETS], [0; MOST_TARGETS]);
        let (mut newest, mut apart, mut total) = (set.trailing_zeros() as usize, 0, 0);
        let mut last = Edge(i64::MAX);
        for target in members(set) {
            (edges[apart], places[target]) = (self.edges[newest][target], apart as u8);
            apart += usize::from(target != newest);
            last = last.min(Edge::new(self.to_goal[target] + self.penalties[target], target, target));
            total -= 2 * self.penalties[target];
        }
        touch(last.to());
        for left in (1..=apart).rev() {
            let (row, mut shortest) = (&self.edges[newest], Edge(i64::MAX));
            for edge in &mut edges[..left] {
                *edge = row[edge.to()].min(*edge);
                shortest = shortest.min(*edge);
            }
            (newest, total) = (shortest.to(), total + shortest.length());
            let moved = edges[left - 1];
            (edges[usize::from(places[newest])], places[moved.to()]) = (moved, places[newest]);
            touch(shortest.from());
            touch(newest);
        }
        total + last.length()
    }

    fn set_penalties(&mut self, penalties: &[i64]) {
        let changes: Vec<i64> = penalties.iter().zip(&self.penalties).map(|(new, old)| new - old).collect();
        for (row, own) in self.edges.iter_mut().zip(&changes) {
            row.iter_mut().zip(&changes).for_each(|(edge, other)| edge.0 += Edge::new(own + other, 0, 0).0);
        }
        self.penalties.copy_from_slice(penalties);
    }

    /// Subgradient ascent on the bound for a whole play: a target with over two edges gets dearer, and a leaf cheaper.
    pub fn choose_penalties(&mut self, all: u64, from_start: &[Cost], meter: &mut Meter) -> Result<(), Limit> {
        let count = self.penalties.len();
        let typical = self.measure(all, |_| {}) / count as i64;
        let mut best = (i64::MIN, Vec::new());
        for round in 0..ROUNDS {
            meter.work(count * count / 2)?;
            let mut excess = [-2; MOST_TARGETS];
            let first = self.first_edge(all, from_start);
            excess[first.to()] += 1;
            let bound = first.length() + self.measure(all, |target| excess[target] += 1);
            if bound > best.0 {
                best = (bound, self.penalties.clone());
            }
            let step = 1 + typical / 4 * (ROUNDS - round) / ROUNDS * (ROUNDS - round) / ROUNDS;
            let moved = |(penalty, excess): (&i64, i64)| {
                (penalty + step * excess).clamp(-in_parts(FARTHEST), in_parts(FARTHEST))
            };
            self.set_penalties(&Vec::from_iter(self.penalties.iter().zip(excess).map(moved)));
        }
        self.set_penalties(&best.1);
        self.known.clear();
        Ok(())
    }
}

#[test]
fn no_tour_in_order_costs_less_than_the_bound() {
    fn cheapest(set: u64, from: usize, distances: &[Vec<Cost>], earlier: &[u64]) -> Cost {
        let firsts = members(set).filter(|&target| earlier[target] & set == 0);
        let tours = firsts.map(|next| distances[from][next] + cheapest(set ^ 1 << next, next, distances, earlier));
        tours.min().unwrap_or(distances[from][earlier.len()])
    }
    let (mut random, mut tight) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let meter = &mut crate::support::Allowance::default().meter(Default::default());
        // After the targets comes a place that is both the start and the goal.
        let (count, farthest) = (random.usize(1..7), [3, 100, 1 << 36][random.usize(..3)]);
        let distances: Vec<Vec<Cost>> =
            (0..=count).map(|_| (0..=count).map(|_| random.u64(..farthest)).collect()).collect();
        let earlier: Vec<u64> = (0..count).map(|target| random.u64(..1 << target) & random.u64(..)).collect();
        let to_goal: Vec<Cost> = distances[..count].iter().map(|row| row[count]).collect();
        let (all, mut tours) =
            ((1 << count) - 1, Tours::new(&to_goal, |from, to| distances[from][to], earlier.clone()));
        tours.choose_penalties(all, &distances[count], meter).unwrap();
        for taken in 0..count {
            let set = all >> taken << taken;
            let (bound, least) =
                (tours.least_cost(set, &distances[count], meter).unwrap(), cheapest(set, count, &distances, &earlier));
            assert!(bound <= least, "{bound} is over {least}");
            tight += usize::from(bound == least && set.count_ones() > 2);
        }
    }
    assert!(tight > 20, "only {tight} bounds were tight");
}
