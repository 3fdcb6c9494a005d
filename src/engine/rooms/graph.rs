//! The grid as a small graph: each stretch of open ground is one room, and each gate or toll is a room by itself.

use crate::engine::flood::{Amount, Flood, GateId};
use crate::model::{Cell, KindId};
use crate::support::{Limit, Meter};

pub type RoomId = u32;

pub const OUTSIDE: RoomId = 0;
const NONE: RoomId = RoomId::MAX;

/// About what the lists of a room take.
const BYTES_PER_ROOM: usize = 128;

pub struct Room {
    pub cell: Cell,
    pub gate: Option<GateId>,
    pub toll: Option<Amount>,
    pub gains: Vec<Amount>,
    pub score: i64,
    /// The kinds in it at which the goal could hold.
    pub goals: Vec<KindId>,
    pub neighbours: Vec<RoomId>,
}

pub struct Rooms {
    pub list: Vec<Room>,
    /// By cell.
    room_of: Vec<RoomId>,
}

impl Room {
    fn at(cell: Cell) -> Self {
        Self { cell, gate: None, toll: None, gains: Vec::new(), score: 0, goals: Vec::new(), neighbours: Vec::new() }
    }

    pub fn is_open(&self) -> bool {
        self.gate.is_none() && self.toll.is_none()
    }

    fn add_cell(&mut self, flood: &Flood, cell: Cell, meter: &mut Meter) -> Result<(), Limit> {
        let (ground, kind) = (flood.ground(cell), flood.world.kind_id(cell));
        meter.work(1 + self.goals.len() + ground.gains.len() * self.gains.len())?;
        self.score += flood.score(cell);
        for &gain in &ground.gains {
            match self.gains.iter_mut().find(|known| known.counter == gain.counter) {
                Some(known) => known.amount += gain.amount,
                None => self.gains.push(gain),
            }
        }
        if !flood.table.goals[kind.index()].is_false() && !self.goals.contains(&kind) {
            self.goals.push(kind);
        }
        Ok(())
    }
}

impl Rooms {
    pub fn new(flood: &Flood, meter: &mut Meter) -> Result<Self, Limit> {
        let (topology, offsets) = (flood.world.topology, flood.world.bound.fixed_offsets());
        let around = |cell: Cell| {
            offsets
                .iter()
                .filter_map(move |&offset| topology.shift(cell, offset))
                .filter(|&next| !flood.ground(next).blocks)
        };
        let is_open = |cell: Cell| flood.ground(cell).gate.is_none() && flood.ground(cell).toll.is_none();

        let mut list = vec![Room { goals: vec![KindId::OUTSIDE], ..Room::at(Cell::OUTSIDE) }];
        let mut room_of = meter.filled(NONE, topology.area())?;
        let mut stack = Vec::new();
        for first in topology.all() {
            let (ground, id) = (flood.ground(first), list.len() as RoomId);
            if ground.blocks || room_of[first.index()] != NONE {
                continue;
            }
            let mut room = Room { gate: ground.gate, toll: ground.toll, ..Room::at(first) };
            room_of[first.index()] = id;
            meter.push(&mut stack, first)?;
            while let Some(cell) = stack.pop() {
                meter.work(offsets.len())?;
                room.add_cell(flood, cell, meter)?;
                for next in around(cell).filter(|&next| is_open(cell) && is_open(next)) {
                    if std::mem::replace(&mut room_of[next.index()], id) == NONE {
                        meter.push(&mut stack, next)?;
                    }
                }
            }
            meter.charge(BYTES_PER_ROOM + size_of_val(&room.gains[..]))?;
            meter.push(&mut list, room)?;
        }

        let mut rooms = Self { list, room_of };
        for cell in topology.all().filter(|&cell| !is_open(cell)) {
            around(cell).try_for_each(|next| rooms.join(rooms.room_of[cell.index()], next, meter))?;
        }
        if flood.is_from_border() {
            topology.border().try_for_each(|cell| rooms.join(OUTSIDE, cell, meter))?;
        }
        for room in &mut rooms.list {
            room.neighbours.sort_unstable();
            room.neighbours.dedup();
        }
        Ok(rooms)
    }

    fn join(&mut self, one: RoomId, cell: Cell, meter: &mut Meter) -> Result<(), Limit> {
        let Some(other) = self.of(cell) else { return Ok(()) };
        meter.work(1)?;
        meter.charge(4 * size_of::<RoomId>())?;
        self.list[one as usize].neighbours.push(other);
        self.list[other as usize].neighbours.push(one);
        Ok(())
    }

    /// `None` if the cell blocks.
    pub fn of(&self, cell: Cell) -> Option<RoomId> {
        Some(self.room_of[cell.index()]).filter(|&room| room != NONE)
    }

    pub fn ids(&self) -> impl Iterator<Item = RoomId> + use<> {
        0..self.list.len() as RoomId
    }
}

impl std::ops::Index<RoomId> for Rooms {
    type Output = Room;

    fn index(&self, id: RoomId) -> &Room {
        &self.list[id as usize]
    }
}
