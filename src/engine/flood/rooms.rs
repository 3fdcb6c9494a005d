//! The grid as a small graph: each stretch of open ground is one room, and each gate or toll is a room by itself.

use super::Level;
use super::plan::{Counter, Jump};
use crate::engine::bound::OUTSIDE;
use crate::model::{Cell, Stop};
use crate::support::Meter;

const NONE: u32 = u32::MAX;

pub struct Room {
    pub cell: Cell,
    pub gate: Option<usize>,
    pub toll: Option<(Counter, i64)>,
    pub gains: Vec<(Counter, i64)>,
    pub score: i64,
    /// The kinds in it at which the goal could hold.
    pub goals: Vec<usize>,
    pub neighbours: Vec<u32>,
}

pub struct Rooms {
    /// The first is the outside.
    pub rooms: Vec<Room>,
    room_of: Vec<u32>,
}

impl Rooms {
    /// `None` if the moves are not plain offsets, or a total overflows.
    pub fn new(level: &Level, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let grid = &level.case.grid;
        let offset = |stride: &super::plan::Stride| {
            if let (Jump::Offset(rows, columns), None) = (stride.jump, stride.gate) {
                Some((rows, columns))
            } else {
                None
            }
        };
        let Some(offsets) = level.plan.strides.iter().map(offset).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let around = |cell: Cell| {
            offsets
                .iter()
                .filter_map(move |&(rows, columns)| grid.topology.shift(cell, crate::model::Offset::new(rows, columns)))
        };
        let is_open = |cell: Cell| level.ground(cell).gate.is_none() && level.ground(cell).toll.is_none();
        let room = |cell: Cell, gate, toll| Room {
            cell,
            gate,
            toll,
            gains: Vec::new(),
            score: 0,
            goals: Vec::new(),
            neighbours: Vec::new(),
        };

        let mut rooms = vec![Room { goals: vec![OUTSIDE], ..room(Cell::OUTSIDE, None, None) }];
        let mut room_of = meter.filled(NONE, grid.area())?;
        // No count can overflow if all of them together do not.
        let mut total =
            level.counts.iter().map(|&count| i128::from(count.max(0))).sum::<i128>() + i128::from(level.base);
        for first in grid.topology.all().filter(|&cell| !level.ground(cell).shut) {
            if room_of[first.index()] != NONE {
                continue;
            }
            room_of[first.index()] = rooms.len() as u32;
            let (mut new, mut stack) = (room(first, level.ground(first).gate, level.ground(first).toll), vec![first]);
            while let Some(cell) = stack.pop() {
                let (ground, kind) = (level.ground(cell), level.kinds.get(cell));
                total +=
                    ground.gains.iter().map(|&(_, amount)| i128::from(amount)).sum::<i128>() + i128::from(ground.score);
                if total > i64::MAX.into() {
                    return Ok(None);
                }
                new.score += ground.score;
                for &(counter, amount) in &ground.gains {
                    match new.gains.iter_mut().find(|gain| gain.0 == counter) {
                        Some(gain) => gain.1 += amount,
                        None => new.gains.push((counter, amount)),
                    }
                }
                if !level.plan.goals[kind].expr.is_false() && !new.goals.contains(&kind) {
                    new.goals.push(kind);
                }
                for next in around(cell).filter(|&next| is_open(cell) && is_open(next) && !level.ground(next).shut) {
                    if std::mem::replace(&mut room_of[next.index()], rooms.len() as u32) == NONE {
                        stack.push(next);
                    }
                }
            }
            meter.charge(256)?;
            meter.push(&mut rooms, new)?;
        }

        let mut join = |one: u32, other: u32| {
            if one != NONE && other != NONE {
                rooms[one as usize].neighbours.push(other);
                rooms[other as usize].neighbours.push(one);
            }
        };
        for cell in grid.topology.all().filter(|&cell| !is_open(cell)) {
            around(cell).for_each(|next| join(room_of[cell.index()], room_of[next.index()]));
        }
        grid.topology.border().filter(|_| level.is_from_border()).for_each(|cell| join(0, room_of[cell.index()]));
        for room in &mut rooms {
            room.neighbours.sort_unstable();
            room.neighbours.dedup();
        }
        Ok(Some(Self { rooms, room_of }))
    }

    pub fn of(&self, cell: Cell) -> Option<u32> {
        Some(self.room_of[cell.index()]).filter(|&room| room != NONE)
    }
}
