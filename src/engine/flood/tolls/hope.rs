//! Bounds what a branch can still gain, by a hopeful flood in which a key is never used up.

use super::{Branch, Search};
use crate::engine::Wanted;

/// The outcome of the hopeful flood.
#[derive(Default)]
pub struct Hope {
    within: Vec<bool>,
    supply: Vec<i64>,
    /// For each counter, what all the useful tolls within hope would take together.
    pub demand: Vec<i64>,
}

impl Search<'_> {
    pub fn is_promising(&mut self, branch: &Branch, wanted: Wanted) -> bool {
        self.flood_hopefully(branch);
        if self.meets_goal(|index| self.hope.within[index], &self.hope.supply) == Ok(false) {
            return false;
        }
        match (&self.union, &self.best) {
            (_, None) => true,
            (Some(union), _) => (0..self.rooms.len()).any(|index| {
                self.hope.within[index] && !union[index] && (wanted == Wanted::Reach || self.rooms[index].score > 0)
            }),
            (None, Some((best, _))) => self.could_gain(branch, best - branch.score),
        }
    }

    fn flood_hopefully(&mut self, branch: &Branch) {
        let mut hope = std::mem::take(&mut self.hope);
        hope.within.clear();
        hope.within.extend((0..self.rooms.len()).map(|index| branch.has(index)));
        branch.counts.clone_into(&mut hope.supply);
        hope.demand.clear();
        hope.demand.resize(hope.supply.len(), 0);
        let (mut stack, mut shut) = (branch.frontier.clone(), Vec::new());
        loop {
            let mut gained = false;
            while let Some(index) = stack.pop() {
                let room = &self.rooms[index as usize];
                if hope.within[index as usize] {
                    continue;
                }
                // A sleeping toll is paid only after its item has run low, so only if more of it turns up.
                let unaffordable = |(counter, amount): (usize, i64)| {
                    hope.supply[counter] < amount
                        || branch.has(self.sleeping + index as usize) && hope.supply[counter] == branch.counts[counter]
                };
                if room.toll.is_some_and(unaffordable) || self.gate_is_open(room, &hope.supply) == Ok(false) {
                    shut.push(index);
                    continue;
                }
                hope.within[index as usize] = true;
                room.toll
                    .into_iter()
                    .for_each(|(counter, amount)| hope.demand[counter] = hope.demand[counter].saturating_add(amount));
                room.gains.iter().for_each(|&(counter, amount)| hope.supply[counter] += amount);
                gained |= !room.gains.is_empty();
                stack.extend(room.neighbours.iter().filter(|&&next| !hope.within[next as usize]));
            }
            if !gained {
                break;
            }
            std::mem::swap(&mut stack, &mut shut);
        }
        self.hope = hope;
    }

    /// Whether more than `needed` could still be scored. A room with only tolls around it must be entered through one,
    /// and each item can pay for only so many; the best such rooms that can be matched to items bound the score.
    fn could_gain(&self, branch: &Branch, mut needed: i64) -> bool {
        let is_new = |index: u32| self.hope.within[index as usize] && !branch.has(index as usize);
        let mut places = vec![0_usize; self.hope.supply.len()];
        for (room, _) in self.rooms.iter().zip(0..).filter(|&(_, index)| is_new(index)) {
            if let Some((counter, amount)) = room.toll {
                // One payment opens every side of a toll but the one that it is entered from.
                let sides = room.neighbours.iter().filter(|&&next| is_new(next)).count().min(room.neighbours.len() - 1);
                places[counter] =
                    places[counter].max(sides.saturating_mul((self.hope.supply[counter] / amount) as usize));
            }
        }
        let mut matched: Vec<Vec<u32>> = vec![Vec::new(); places.len()];
        let mut tried = vec![false; places.len()];
        for &index in self.by_score.iter().filter(|&&index| is_new(index)) {
            let room = &self.rooms[index as usize];
            let is_toll = |&next: &u32| self.rooms[next as usize].toll.is_some();
            if room.toll.is_some()
                || room.gate.is_some()
                || !room.neighbours.iter().all(is_toll)
                || self.place(index, &is_new, &places, &mut matched, &mut tried, 0)
            {
                needed -= room.score;
                tried.fill(false);
            }
            if needed < 0 {
                return true;
            }
        }
        needed < 0
    }

    /// Finds an item to pay for a room, moving others along if need be. Too long a chain is taken on trust.
    fn place(
        &self,
        index: u32,
        is_new: &impl Fn(u32) -> bool,
        places: &[usize],
        matched: &mut [Vec<u32>],
        tried: &mut [bool],
        depth: usize,
    ) -> bool {
        let counters = || {
            self.rooms[index as usize]
                .neighbours
                .iter()
                .filter(|&&next| is_new(next))
                .filter_map(|&next| Some(self.rooms[next as usize].toll?.0))
        };
        if let Some(counter) = counters().find(|&counter| matched[counter].len() < places[counter]) {
            matched[counter].push(index);
            return true;
        }
        for counter in counters() {
            if !std::mem::replace(&mut tried[counter], true) {
                for position in 0..matched[counter].len() {
                    if depth > 200 || self.place(matched[counter][position], is_new, places, matched, tried, depth + 1)
                    {
                        matched[counter][position] = index;
                        return true;
                    }
                }
            }
        }
        false
    }
}
