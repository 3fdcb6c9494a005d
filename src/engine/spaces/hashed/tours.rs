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

/// A set of targets is one word.
pub const MOST_TARGETS: usize = 1 << TARGET_BITS;
const TARGET_BITS: u32 = 6;

/// About what an entry of `known` takes.
const BYTES_PER_TOUR: usize = 48;

/// Lengths and penalties are whole numbers of parts of a cost.
const PARTS: i64 = 16;

/// A distance is taken to be no more than this, which leaves a length room for two targets below it.
const FARTHEST: Cost = 1 << 38;

/// Penalties are worked out in so many rounds.
const ROUNDS: i64 = 120;

pub struct Tours {
    /// By target and then target, the same both ways.
    between: Vec<i64>,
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
        let (never_last, far_earlier) =
            (earlier.iter().fold(0, |all, set| all | set), Vec::from_iter(earlier.iter().copied().map(union)));
        let straight = |from: usize, to: usize| {
            let is_ruled_out = (earlier[from] >> to | far_earlier[to] >> from) & 1 != 0;
            in_parts(if is_ruled_out { FARTHEST } else { distance(from, to) })
        };
        let between = |pair: usize| straight(pair / count, pair % count).min(straight(pair % count, pair / count));
        let last = |target: usize| in_parts(if never_last >> target & 1 != 0 { FARTHEST } else { to_goal[target] });
        Self {
            between: (0..count * count).map(between).collect(),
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
        let parts = self.first_edge(set, distances).0 + self.length(set, meter)?;
        Ok((parts.max(0) as Cost).div_ceil(PARTS as Cost))
    }

    /// Its length, and its target.
    #[inline]
    fn first_edge(&self, set: u64, distances: &[Cost]) -> (i64, usize) {
        let edge = |target: usize| {
            let distance =
                std::hint::select_unpredictable(self.earlier[target] & set == 0, distances[target], FARTHEST);
            (in_parts(distance) + self.penalties[target]) << TARGET_BITS | target as i64
        };
        let least = members(set).map(edge).fold(i64::MAX, i64::min);
        (least >> TARGET_BITS, least as usize % MOST_TARGETS)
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
        let (count, penalties) = (self.penalties.len(), &self.penalties[..]);
        let low_bits = |packed: i64| packed as usize % MOST_TARGETS;
        let (mut apart, mut left, mut total) = ([Link::default(); MOST_TARGETS], 0, 0);
        let mut last = (i64::MAX, 0);
        for target in members(set) {
            apart[left] = Link { target, penalty: penalties[target], edge: i64::MAX };
            last = last.min((self.to_goal[target] + penalties[target], target));
            (left, total) = (left + 1, total - 2 * penalties[target]);
        }
        touch(last.1);
        let mut newest = apart[left - 1];
        for left in (1..left).rev() {
            let (row, mut nearest) = (&self.between[newest.target * count..][..count], i64::MAX);
            let own = newest.penalty << TARGET_BITS | newest.target as i64;
            for (link, index) in apart[..left].iter_mut().zip(0..) {
                link.edge = link.edge.min(((row[link.target] + link.penalty) << TARGET_BITS) + own);
                nearest = nearest.min(link.edge << TARGET_BITS | index);
            }
            newest = apart[low_bits(nearest)];
            apart[low_bits(nearest)] = apart[left - 1];
            total += newest.edge >> TARGET_BITS;
            touch(newest.target);
            touch(low_bits(newest.edge));
        }
        total + last.0
    }

    /// Subgradient ascent on the bound for a whole play: a target with over two edges gets dearer, and a leaf cheaper.
    pub fn choose_penalties(&mut self, all: u64, from_start: &[Cost], meter: &mut Meter) -> Result<(), Limit> {
        let count = self.penalties.len();
        let typical = self.measure(all, |_| {}) / count as i64;
        let mut best = (i64::MIN, Vec::new());
        for round in 0..ROUNDS {
            meter.work(count * count / 2)?;
            let mut excess = [-2; MOST_TARGETS];
            let (first, target) = self.first_edge(all, from_start);
            excess[target] += 1;
            let bound = first + self.measure(all, |target| excess[target] += 1);
            if bound > best.0 {
                best = (bound, self.penalties.clone());
            }
            let step = 1 + typical / 4 * (ROUNDS - round) / ROUNDS * (ROUNDS - round) / ROUNDS;
            for (penalty, excess) in self.penalties.iter_mut().zip(excess) {
                *penalty = (*penalty + step * excess).clamp(-in_parts(FARTHEST), in_parts(FARTHEST));
            }
        }
        self.penalties = best.1;
        self.known.clear();
        Ok(())
    }
}

/// A target, with its shortest edge to the tree so far: the length, above the target at the other end.
#[derive(Clone, Copy, Default)]
struct Link {
    target: usize,
    penalty: i64,
    edge: i64,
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
