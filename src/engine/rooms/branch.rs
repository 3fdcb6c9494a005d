//! A branch: the rooms that are reached once some tolls are paid, and all that is free has been taken.

use super::graph::{OUTSIDE, Room, RoomId, Rooms};
use crate::engine::flood::{Beginning, Flood};
use crate::support::{Limit, Meter};

#[derive(Clone)]
pub struct Branch {
    /// For each room, a bit for whether it is reached and one for whether it sleeps.
    pub bits: Vec<u64>,
    /// Gates and tolls that are touched, but not yet passed.
    pub frontier: Vec<RoomId>,
    pub counts: Vec<i64>,
    pub score: i64,
    pub paid: Vec<RoomId>,
}

impl Branch {
    fn bit(&self, index: usize) -> bool {
        self.bits[index / 64] >> (index % 64) & 1 != 0
    }

    fn set_bit(&mut self, index: usize, value: bool) {
        self.bits[index / 64] = self.bits[index / 64] & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    pub fn has_reached(&self, room: RoomId) -> bool {
        self.bit(2 * room as usize)
    }

    pub fn is_asleep(&self, toll: RoomId) -> bool {
        self.bit(2 * toll as usize + 1)
    }

    pub fn set_asleep(&mut self, toll: RoomId, is_asleep: bool) {
        self.set_bit(2 * toll as usize + 1, is_asleep);
    }
}

/// The rules by which branches grow.
pub struct Tolls<'a> {
    pub flood: &'a Flood<'a>,
    pub rooms: &'a Rooms,
    /// For a question about each room on its own: which are reached by some play that counts.
    pub union: Option<Vec<bool>>,
}

impl Tolls<'_> {
    /// Words in a branch's bits.
    pub fn width(&self) -> usize {
        (2 * self.rooms.list.len()).div_ceil(64)
    }

    /// A branch holds lists as long as the rooms, at worst.
    pub fn branch_bytes(&self) -> usize {
        9 * self.rooms.list.len() + size_of_val(&self.flood.counts[..])
    }

    pub fn begin(&self, beginning: Beginning, meter: &mut Meter) -> Result<Branch, Limit> {
        let (bits, counts) = (vec![0; self.width()], self.flood.counts.clone());
        let mut branch = Branch { bits, frontier: Vec::new(), counts, score: self.flood.base_score, paid: Vec::new() };
        let first_rooms = match beginning {
            Beginning::On(cells) => cells.iter().filter_map(|&cell| self.rooms.of(cell)).collect(),
            Beginning::Outside => vec![OUTSIDE],
        };
        self.enter(&mut branch, first_rooms, meter)?;
        Ok(branch)
    }

    pub fn gate_is_open(&self, room: &Room, counts: &[i64]) -> bool {
        room.gate.is_none_or(|gate| self.flood.table.gates[gate].holds(counts))
    }

    pub fn can_pay(&self, branch: &Branch, id: RoomId) -> bool {
        let room = &self.rooms[id];
        room.toll.is_some_and(|toll| branch.counts[toll.counter] >= toll.amount)
            && self.gate_is_open(room, &branch.counts)
    }

    /// Pays a toll, and wakes those that its item can now no longer pay.
    pub fn pay(&self, branch: &mut Branch, id: RoomId, meter: &mut Meter) -> Result<(), Limit> {
        let paid = self.rooms[id].toll.expect("only a toll is paid");
        branch.counts[paid.counter] -= paid.amount;
        branch.paid.push(id);
        for index in 0..branch.frontier.len() {
            let (other, left) = (branch.frontier[index], branch.counts[paid.counter]);
            if self.rooms[other].toll.is_some_and(|toll| toll.counter == paid.counter && left < toll.amount) {
                branch.set_asleep(other, false);
            }
        }
        self.enter(branch, vec![id], meter)
    }

    /// Enters rooms, and then all that are free to enter from them.
    fn enter(&self, branch: &mut Branch, mut entering: Vec<RoomId>, meter: &mut Meter) -> Result<(), Limit> {
        while !entering.is_empty() {
            while let Some(id) = entering.pop() {
                if branch.has_reached(id) {
                    continue;
                }
                let room = &self.rooms[id];
                branch.set_bit(2 * id as usize, true);
                branch.score += room.score;
                room.gains.iter().for_each(|gain| branch.counts[gain.counter] += gain.amount);
                for &next in &room.neighbours {
                    if self.rooms[next].is_open() { entering.push(next) } else { branch.frontier.push(next) }
                }
            }
            let mut frontier = std::mem::take(&mut branch.frontier);
            meter.work(1 + frontier.len())?;
            frontier.sort_unstable();
            frontier.dedup();
            frontier.retain(|&id| !branch.has_reached(id) && self.is_useful(branch, id));
            let is_free =
                |&id: &RoomId| self.rooms[id].toll.is_none() && self.gate_is_open(&self.rooms[id], &branch.counts);
            entering.extend(frontier.iter().copied().filter(is_free));
            branch.frontier = frontier;
        }
        Ok(())
    }

    /// Whether entering a room could lead to anything new.
    fn is_useful(&self, branch: &Branch, id: RoomId) -> bool {
        let room = &self.rooms[id];
        room.score > 0
            || !room.gains.is_empty()
            || self.union.as_ref().is_some_and(|union| !union[id as usize])
            || self.flood.table.goal_is_positional && !room.goals.is_empty()
            || room.neighbours.iter().any(|&next| !branch.has_reached(next))
    }

    pub fn meets_goal(&self, is_reached: impl Fn(RoomId) -> bool, counts: &[i64]) -> bool {
        let mut kinds = self.rooms.ids().filter(|&id| is_reached(id)).flat_map(|id| &self.rooms[id].goals);
        kinds.any(|kind| self.flood.table.goals[kind.index()].holds(counts))
    }
}
