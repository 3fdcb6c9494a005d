//! A play with boxes, backwards.
//!
//! A move is a run of steps by one offset, across cells that slide, which ends where the walker is at rest. Backwards, the
//! walker retraces such a run, and may draw the box that is ahead of it some of the way.

use super::boxes::is_plain;
use crate::model::{Case, Cell, Offset, Shape, Table};
use crate::support::random::Random;
use rustc_hash::FxHashSet;

/// The walker goes no farther than this many cells between pulls, so that a large grid costs no more than a small one.
const MOST_CELLS_WALKED: usize = 400;

#[derive(Clone)]
pub struct Position {
    pub walker: Cell,
    pub boxes: Vec<Cell>,
}

pub struct Puller<'a> {
    table: &'a Table,
    case: &'a Case,
    offsets: Vec<Offset>,
}

impl<'a> Puller<'a> {
    pub fn new(table: &'a Table, case: &'a Case) -> Self {
        let mut offsets = Vec::new();
        for way in &table.ways {
            if let Shape::Offset(parts) = &way.shape
                && parts.iter().all(|part| case.bind(part, &[]).constant().is_some())
                && let Ok(offset) = case.offset(parts, table.moves[way.of.index()].rule)
                && let Some(reach @ 1..) = case.bind(&way.reach, &[]).constant()
                && !offset.is_zero()
                && !offsets.contains(&offset.times(reach))
            {
                offsets.push(offset.times(reach));
            }
        }
        Self { table, case, offsets }
    }

    /// The cell at an offset, if it does not block and has no box.
    fn free(&self, from: Cell, offset: Offset, boxes: &[Cell]) -> Option<Cell> {
        let cell = self.case.grid.topology.shift(from, offset)?;
        (!self.table.tile_at(self.case, cell).blocks && !boxes.contains(&cell)).then_some(cell)
    }

    fn takes_a_box(&self, cell: Cell) -> bool {
        let over = self.table.boxes.as_ref().and_then(|boxes| boxes.over).filter(|&over| is_plain(self.table, over));
        over.is_none_or(|over| self.table.is_at(&self.table.places[over.index()].0, self.case, cell) == Ok(true))
    }

    /// Whether there is room to push a box onto a cell.
    pub fn can_be_pushed_to(&self, cell: Cell) -> bool {
        let has_room = |offset: Offset| self.free(cell, offset, &[]).and_then(|before| self.free(before, offset, &[]));
        self.takes_a_box(cell) && self.offsets.iter().any(|offset| has_room(offset.opposite()).is_some())
    }

    /// The cells on which a move by an offset may have begun, if it ended here. The nearest is first.
    fn run_to(&self, end: Cell, offset: Offset, boxes: &[Cell]) -> Vec<Cell> {
        let slides = |cell: Cell| self.table.tile_at(self.case, cell).slides;
        let could_go_on = self.free(end, offset, &[]).is_some_and(|ahead| {
            !boxes.contains(&ahead) || self.free(ahead, offset, boxes).is_some_and(|beyond| self.takes_a_box(beyond))
        });
        if slides(end) && could_go_on {
            return Vec::new();
        }
        let back = |cell: Cell| {
            self.free(cell, offset.opposite(), boxes).filter(|&cell| !self.table.tile_at(self.case, cell).ends)
        };
        std::iter::successors(back(end), |&cell| if slides(cell) { back(cell) } else { None }).collect()
    }

    /// Breadth-first search, cut short.
    fn flood(&self, first: Cell, next: impl Fn(Cell, Offset) -> Vec<Cell>) -> Vec<Cell> {
        let (mut cells, mut seen) = (vec![first], FxHashSet::from_iter([first]));
        for index in 0..MOST_CELLS_WALKED {
            let Some(&cell) = cells.get(index) else { break };
            cells.extend(self.offsets.iter().flat_map(|&offset| next(cell, offset)).filter(|&cell| seen.insert(cell)));
        }
        cells
    }

    /// The open cells around one.
    pub fn surroundings(&self, cell: Cell) -> Vec<Cell> {
        self.flood(cell, |cell, offset| {
            [offset, offset.opposite()].iter().filter_map(|&step| self.free(cell, step, &[])).collect()
        })
    }

    /// The cells from which the walker could have come to where it is, with no push.
    fn origins(&self, position: &Position) -> Vec<Cell> {
        self.flood(position.walker, |cell, offset| self.run_to(cell, offset, &position.boxes))
    }

    /// The position before a move by an offset that ended with a push.
    fn pull(&self, position: &Position, offset: Offset, random: &mut Random) -> Option<Position> {
        let ahead = self.case.grid.topology.shift(position.walker, offset).filter(|&ahead| self.takes_a_box(ahead))?;
        let pulled = position.boxes.iter().position(|&cell| cell == ahead)?;
        let run = self.run_to(position.walker, offset, &position.boxes);
        let steps = random.below(run.len().max(1));
        let mut before = Position { walker: *run.get(steps)?, boxes: position.boxes.clone() };
        let path = Vec::from_iter([position.walker].into_iter().chain(run).take(steps + 1));
        let farthest = path.iter().take_while(|&&cell| self.takes_a_box(cell)).count().min(steps);
        before.boxes[pulled] = path[random.below(farthest + 1)];
        Some(before)
    }

    /// The positions that a random play of up to so many pulls comes through, from the won one on.
    pub fn play(&self, won: &Position, pulls: usize, random: &mut Random) -> Vec<Position> {
        let (mut positions, mut position) = (Vec::new(), won.clone());
        for _ in 0..=pulls {
            let mut origins = self.origins(&position);
            random.shuffle(&mut origins);
            positions.push(Position { walker: origins[0], ..position.clone() });
            let mut offsets = self.offsets.clone();
            random.shuffle(&mut offsets);
            let mut tries = origins.iter().flat_map(|&walker| offsets.iter().map(move |&offset| (walker, offset)));
            let first_pull = |(walker, offset)| {
                position.walker = walker;
                Some((self.pull(&position, offset, random)?, offset))
            };
            let Some((before, offset)) = tries.find_map(first_pull) else { break };
            position = before;
            while random.percent(50)
                && let Some(before) = self.pull(&position, offset, random)
            {
                position = before;
            }
        }
        positions
    }

    /// As many boxes, and the walker, on any cells around.
    pub fn scatter(&self, won: &Position, random: &mut Random) -> Option<Position> {
        let mut cells = self.surroundings(won.walker);
        random.shuffle(&mut cells);
        Some(Position { walker: cells.pop()?, boxes: cells.get(..won.boxes.len())?.into() })
    }
}
