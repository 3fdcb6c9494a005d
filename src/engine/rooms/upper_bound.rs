//! An upper bound on what a branch can still gain, from a relaxed flood in which no item is ever used up.

use super::branch::{Branch, Tolls};
use super::graph::{RoomId, Rooms};
use crate::engine::flood::Amount;
use crate::support::{Limit, Meter};

/// An augmenting path longer than this is taken on trust, which only loosens the bound.
const LONGEST_PATH: usize = 200;

/// What the relaxed flood comes to.
#[derive(Default)]
pub struct UpperBound {
    /// By room.
    pub is_reached: Vec<bool>,
    /// For each counter: the most that there could be, and what all the tolls reached would take together.
    pub supply: Vec<i64>,
    pub demand: Vec<i64>,
}

/// How many rooms one item's tolls could open.
#[derive(Clone, Copy, Default)]
struct Capacity {
    /// If all of it were spent at the best rate of rooms for a price, fractions allowed.
    at_best_rate: i128,
    most_payments: i128,
    most_sides: i128,
}

/// A bipartite matching of rooms to the items that pay for them.
struct Matching<'a, F> {
    rooms: &'a Rooms,
    is_new: F,
    /// By counter.
    capacities: Vec<usize>,
    matched: Vec<Vec<RoomId>>,
    tried: Vec<bool>,
}

impl UpperBound {
    pub fn flood(&mut self, tolls: &Tolls, branch: &Branch, meter: &mut Meter) -> Result<(), Limit> {
        self.is_reached.clear();
        self.is_reached.extend(tolls.rooms.ids().map(|id| branch.has_reached(id)));
        self.supply.clone_from(&branch.counts);
        self.demand.clear();
        self.demand.resize(self.supply.len(), 0);
        let (mut stack, mut shut) = (branch.frontier.clone(), Vec::new());
        let mut has_gained = true;
        while std::mem::take(&mut has_gained) {
            meter.work(stack.len())?;
            while let Some(id) = stack.pop() {
                let room = &tolls.rooms[id];
                if self.is_reached[id as usize] {
                    continue;
                }
                // A sleeping toll is paid only after its item has run low, so only if more of it turns up.
                let is_unaffordable = |Amount { counter, amount }| {
                    self.supply[counter] < amount
                        || branch.is_asleep(id) && self.supply[counter] == branch.counts[counter]
                };
                if room.toll.is_some_and(is_unaffordable) || !tolls.gate_is_open(room, &self.supply) {
                    shut.push(id);
                    continue;
                }
                self.is_reached[id as usize] = true;
                if let Some(Amount { counter, amount }) = room.toll {
                    self.demand[counter] = self.demand[counter].saturating_add(amount);
                }
                room.gains.iter().for_each(|gain| self.supply[gain.counter] += gain.amount);
                has_gained |= !room.gains.is_empty();
                stack.extend(room.neighbours.iter().filter(|&&next| !self.is_reached[next as usize]));
            }
            std::mem::swap(&mut stack, &mut shut);
        }
        Ok(())
    }

    /// Whether more than `needed` could still be scored. A room with only tolls around it must be entered through one,
    /// and each item can pay for only so many; the best such rooms that can be matched to items bound the score.
    /// `by_score` lists the rooms with a score, best first.
    pub fn could_gain(
        &self,
        rooms: &Rooms,
        by_score: &[RoomId],
        branch: &Branch,
        mut needed: i64,
        meter: &mut Meter,
    ) -> Result<bool, Limit> {
        let is_new = |id: RoomId| self.is_reached[id as usize] && !branch.has_reached(id);
        let capacities = self.capacities(rooms, is_new);
        let counters = capacities.len();
        let mut matching =
            Matching { rooms, is_new, capacities, matched: vec![Vec::new(); counters], tried: vec![false; counters] };
        for &id in by_score.iter().filter(|&&id| is_new(id)) {
            if needed < 0 {
                break;
            }
            let is_behind_tolls =
                rooms[id].is_open() && rooms[id].neighbours.iter().all(|&next| rooms[next].toll.is_some());
            meter.work(1 + counters / 16)?;
            if !is_behind_tolls || matching.augment(id, 0) {
                needed -= rooms[id].score;
                matching.tried.fill(false);
            }
        }
        Ok(needed < 0)
    }

    /// For each counter, the most rooms that its tolls could open. Tolls may be paid at a mix of prices, so rounding
    /// down at any one price would be too low.
    fn capacities(&self, rooms: &Rooms, is_new: impl Fn(RoomId) -> bool) -> Vec<usize> {
        let mut capacities = vec![Capacity::default(); self.supply.len()];
        for room in rooms.ids().filter(|&id| is_new(id)).map(|id| &rooms[id]) {
            let Some(toll) = room.toll else { continue };
            // One payment opens every side of a toll but the one that it is entered from.
            let sides =
                room.neighbours.iter().filter(|&&next| is_new(next)).count().min(room.neighbours.len() - 1) as i128;
            let (supply, price) = (i128::from(self.supply[toll.counter]), i128::from(toll.amount));
            let capacity = &mut capacities[toll.counter];
            capacity.at_best_rate = capacity.at_best_rate.max(sides * supply / price);
            capacity.most_payments = capacity.most_payments.max(supply / price);
            capacity.most_sides = capacity.most_sides.max(sides);
        }
        let rooms_opened = |capacity: Capacity| capacity.at_best_rate.min(capacity.most_payments * capacity.most_sides);
        capacities.into_iter().map(|capacity| rooms_opened(capacity).try_into().unwrap_or(usize::MAX)).collect()
    }
}

impl<F: Fn(RoomId) -> bool> Matching<'_, F> {
    /// Finds an item to pay for a room, moving others along if need be.
    fn augment(&mut self, id: RoomId, depth: usize) -> bool {
        let rooms = self.rooms;
        for &next in &rooms[id].neighbours {
            if let Some(Amount { counter, .. }) = rooms[next].toll
                && (self.is_new)(next)
                && self.matched[counter].len() < self.capacities[counter]
            {
                self.matched[counter].push(id);
                return true;
            }
        }
        for &next in &rooms[id].neighbours {
            let Some(Amount { counter, .. }) = rooms[next].toll else { continue };
            if !(self.is_new)(next) || std::mem::replace(&mut self.tried[counter], true) {
                continue;
            }
            for index in 0..self.matched[counter].len() {
                if depth > LONGEST_PATH || self.augment(self.matched[counter][index], depth + 1) {
                    self.matched[counter][index] = id;
                    return true;
                }
            }
        }
        false
    }
}
