//! A lower bound on what a play must still cost, from distances between places with every gate taken as open.
//!
//! A walker must get to where the goal can hold. If the goal needs `all` of something, it must first visit each such
//! pickup that only it can reach: that costs at least the way to the nearest, and a spanning tree of them all.

use super::packing::{Packing, has_flag};
use super::places::{LARGEST_COST, PlaceIndex, Places};
use super::stepper::Stepper;
use crate::engine::bound::Bound;
use crate::model::{Cell, Expr, Stop, Term};
use crate::support::Meter;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Longer than any way there is, yet safe to add up.
pub const FAR: i64 = 1 << 56;

/// The hopeful graph, backwards: for each place, the places that lead to it and the least that costs.
pub struct Approaches(pub Vec<Vec<(PlaceIndex, i64)>>);

impl Approaches {
    pub fn new(places: &Places, stepper: &Stepper) -> Self {
        let mut approaches = vec![Vec::new(); places.cells.len()];
        for (stretches, from) in places.stretches.iter().zip(0..) {
            for stretch in stretches {
                let doorway = &places.doorways[stretch.doorway as usize];
                approaches[doorway.place as usize]
                    .push((from, stretch.cost + stepper.actions[doorway.action as usize].least_cost.min(LARGEST_COST)));
            }
        }
        Self(approaches)
    }

    /// For each place, the least cost from it to any of `targets`, and the next place on that way.
    pub fn towards(&self, targets: impl IntoIterator<Item = PlaceIndex>) -> (Vec<i64>, Vec<PlaceIndex>) {
        let (mut costs, mut next) = (vec![FAR; self.0.len()], vec![0; self.0.len()]);
        let mut queue: BinaryHeap<_> = targets.into_iter().map(|target| Reverse((0, target, target))).collect();
        while let Some(Reverse((cost, place, onward))) = queue.pop() {
            if costs[place as usize] == FAR {
                (costs[place as usize], next[place as usize]) = (cost, onward);
                let open = self.0[place as usize].iter().filter(|&&(from, _)| costs[from as usize] == FAR);
                queue.extend(open.map(|&(from, more)| Reverse(((cost + more).min(FAR - 1), from, place))));
            }
        }
        (costs, next)
    }
}

struct Target {
    flag: usize,
    place: PlaceIndex,
}

pub struct Lead {
    to_goal: Vec<i64>,
    targets: Vec<Target>,
    /// By place, then target.
    distances: Vec<i64>,
    /// For each walker, a bit for each target that is its own.
    owned: Vec<u64>,
    /// For a set of targets, the least cost from the first of them that is visited to the end.
    tours: FxHashMap<u64, i64>,
}

/// The flags that every form of the goal needs.
fn needed_flags(bound: &Bound, packing: &Packing) -> Vec<usize> {
    let flags = |goal: &Expr| {
        let all = goal.conjuncts().into_iter().filter_map(|part| {
            if let Expr::Term(Term::All(stock)) = part { packing.pickups.get(stock)?.as_ref() } else { None }
        });
        all.flatten().copied().collect::<std::collections::BTreeSet<usize>>()
    };
    let goals = bound.kinds.iter().map(|kind| &kind.goal).filter(|goal| !goal.is_false());
    goals.map(flags).reduce(|left, right| &left & &right).unwrap_or_default().into_iter().collect()
}

impl Lead {
    /// `walkers` is where they all begin, if there are several.
    pub fn new(places: &Places, stepper: &Stepper, walkers: &[Cell], starts: &[Vec<u64>]) -> Self {
        let (board, approaches) = (stepper.board, Approaches::new(places, stepper));
        let ends = places
            .cells
            .iter()
            .zip(0..)
            .filter(|&(&cell, _)| !board.kind(cell).goal.is_false())
            .map(|(_, place)| place);
        let mut lead = Self {
            to_goal: approaches.towards(ends).0,
            targets: Vec::new(),
            distances: Vec::new(),
            owned: vec![0; walkers.len()],
            tours: FxHashMap::default(),
        };
        let mut cell_of: Vec<(usize, Cell)> =
            stepper.packing.first_flags.iter().map(|(&cell, &flag)| (flag, cell)).collect();
        cell_of.sort_unstable();
        let mut columns: Vec<Vec<i64>> = Vec::new();
        for flag in needed_flags(&board.bound, stepper.packing)
            .into_iter()
            .filter(|&flag| !starts.iter().all(|start| has_flag(start, flag)))
        {
            let cell = cell_of[cell_of.partition_point(|&(first, _)| first <= flag) - 1].1;
            let Some(place) = places.find(cell) else {
                lead.to_goal.fill(FAR);
                break;
            };
            if lead.targets.len() == 64 || lead.targets.last().is_some_and(|last| last.place == place) {
                continue;
            }
            let (costs, _) = approaches.towards([place]);
            let able: Vec<usize> = (0..walkers.len())
                .filter(|&walker| walkers.len() == 1 || costs[places.index(walkers[walker]) as usize] < FAR)
                .collect();
            if let [walker] = able[..] {
                lead.owned[walker] |= 1 << lead.targets.len();
                lead.targets.push(Target { flag, place });
                columns.push(costs);
            }
        }
        lead.distances =
            (0..places.cells.len()).flat_map(|place| columns.iter().map(move |costs| costs[place])).collect();
        lead
    }

    pub fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    fn row(&self, place: PlaceIndex) -> &[i64] {
        &self.distances[place as usize * self.targets.len()..][..self.targets.len()]
    }

    /// `None` if the goal can no longer be met.
    pub fn least_to_go(
        &mut self,
        places: &Places,
        packing: &Packing,
        state: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<i64>, Stop> {
        let left = self
            .targets
            .iter()
            .enumerate()
            .fold(0_u64, |left, (index, target)| left | u64::from(!has_flag(state, target.flag)) << index);
        let mut total = 0_i64;
        for walker in 0..packing.walkers() {
            let (place, own) = (places.index(packing.position(state, walker)), left & self.owned[walker as usize]);
            let mut least = self.to_goal[place as usize];
            if own != 0 {
                let tour = self.tour(own, meter)?;
                let (nearest, longest) = members(own).fold((FAR, 0), |(nearest, longest), target| {
                    let distance = self.row(place)[target];
                    (nearest.min(distance), longest.max(distance + self.to_goal[self.targets[target].place as usize]))
                });
                least = least.max(nearest + tour).max(longest);
            }
            if least >= FAR {
                return Ok(None);
            }
            total = total.saturating_add(least);
        }
        Ok(Some(total))
    }

    fn tour(&mut self, set: u64, meter: &mut Meter) -> Result<i64, Stop> {
        if let Some(&known) = self.tours.get(&set) {
            return Ok(known);
        }
        let between = |one: usize, other: usize| {
            self.row(self.targets[one].place)[other].min(self.row(self.targets[other].place)[one])
        };
        let mut total =
            members(set).map(|target| self.to_goal[self.targets[target].place as usize]).fold(FAR, i64::min);
        let (mut links, mut newest) = ([FAR; 64], set.trailing_zeros() as usize);
        let mut apart = set & (set - 1);
        while apart != 0 {
            let mut nearest = (i64::MAX, 0);
            for target in members(apart) {
                links[target] = links[target].min(between(newest, target));
                nearest = nearest.min((links[target], target));
            }
            (total, newest, apart) = (total + nearest.0, nearest.1, apart ^ 1 << nearest.1);
        }
        meter.charge(48)?;
        self.tours.insert(set, total);
        Ok(total)
    }
}

/// The numbers of the bits that are set.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}
