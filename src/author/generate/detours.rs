//! The changes that lengthen a route. They go by plain distance around the walls, whatever the moves of the rules are.

use super::draft::Draft;
use super::mutation::Mutator;
use crate::model::{Cell, GlyphId, Role};

const UNREACHED: u32 = u32::MAX;

/// Whether a door is in the way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Doors {
    Open,
    Shut,
}

impl Draft<'_> {
    /// By cell, the steps from one of them.
    fn distances(&self, from: Cell, doors: Doors) -> Vec<u32> {
        let (grid, wall) = (&self.case.grid, self.wall());
        let is_open = |glyph: GlyphId| match self.role(glyph) {
            Role::Wall => false,
            Role::Door(_) => doors == Doors::Open && Some(glyph) != wall,
            _ => true,
        };
        let mut distances = vec![UNREACHED; grid.area()];
        distances[from.index()] = 0;
        let mut queue = std::collections::VecDeque::from([from]);
        while let Some(cell) = queue.pop_front() {
            for next in grid.topology.neighbours(cell) {
                if distances[next.index()] == UNREACHED && is_open(grid.glyph(next)) {
                    distances[next.index()] = distances[cell.index()] + 1;
                    queue.push_back(next);
                }
            }
        }
        distances
    }

    fn farthest_ground(&self, from: Cell, doors: Doors) -> Option<Cell> {
        let distances = self.distances(from, doors);
        let is_free = |&cell: &Cell| {
            distances[cell.index()] != UNREACHED
                && self.role(self.case.grid.glyph(cell)).is_ground()
                && !self.named.contains(&cell)
        };
        self.case.grid.topology.all().filter(is_free).max_by_key(|cell| distances[cell.index()])
    }

    fn cells_where(&self, wanted: impl Fn(Role) -> bool) -> Vec<Cell> {
        self.case.grid.topology.all().filter(|&cell| wanted(self.role(self.case.grid.glyph(cell)))).collect()
    }

    /// Moves a start and a goal to the two ends of the longest way.
    pub fn part_ends(&mut self) {
        let ends = [Role::Start, Role::Goal].map(|end| self.cells_where(|role| role == end).first().copied());
        let mut other_end = self.named.first().copied().or(ends[1]);
        for end in ends.into_iter().flatten() {
            if let Some(far) = self.farthest_ground(other_end.unwrap_or(end), Doors::Open) {
                self.swap(end, far);
                other_end = Some(far);
            }
        }
    }
}

impl Mutator<'_> {
    /// The positions in the route of its ends, and of the cells at which something happens.
    fn stops(&self) -> Vec<usize> {
        let is_stop = |&index: &usize| {
            let role = self.role_at(self.route[index]);
            index == 0 || index + 1 == self.route.len() || !role.is_ground() && !matches!(role, Role::Door(_))
        };
        (0..self.route.len()).filter(is_stop).collect()
    }

    fn any_ground(&mut self) -> Option<GlyphId> {
        let ground = self.draft.ground();
        ground.get(self.draft.random.below(ground.len())).copied()
    }

    pub fn block(&mut self) {
        let Some(wall) = self.draft.wall() else { return };
        for _ in 0..self.draft.random.pick(&[1, 1, 2, 8]) {
            let cell = self.draft.random.pick(self.route);
            self.put(cell, wall);
        }
    }

    /// Walls up a cell of the route. If that parts two stops, it joins them again by the longest way that one opening gives.
    pub fn detour(&mut self) {
        let (Some(wall), Some(ground)) = (self.draft.wall(), self.any_ground()) else { return };
        let (stops, position) = (self.stops(), self.draft.random.below(self.route.len()));
        let Err(leg) = stops.binary_search(&position) else { return };
        let blocked = self.route[position];
        self.put(blocked, wall);
        let [from, to] = [stops[leg - 1], stops[leg]].map(|stop| self.route[stop]);
        let forwards = self.draft.distances(from, Doors::Open);
        if forwards[to.index()] != UNREACHED {
            return;
        }
        let backwards = self.draft.distances(to, Doors::Open);
        let topology = self.draft.case.grid.topology;
        let length_through = |cell: Cell| {
            let nearest = |side: &[u32]| {
                topology.neighbours(cell).map(|next| side[next.index()]).min().filter(|&steps| steps != UNREACHED)
            };
            Some((nearest(&forwards)? + nearest(&backwards)?, cell))
        };
        let walls = topology.all().filter(|&cell| cell != blocked && self.glyph_at(cell) == wall);
        if let Some((_, opening)) = walls.filter_map(length_through).max() {
            self.put(opening, ground);
        }
    }

    /// Moves a start, a goal or another special cell: far from some other, or a short way.
    pub fn relocate(&mut self) {
        let mut special: Vec<Cell> = self.stops().into_iter().map(|stop| self.route[stop]).collect();
        if special.is_empty() || self.draft.random.percent(30) {
            special = self.draft.cells_where(|role| !role.is_ground() && role != Role::Wall);
        }
        let index = self.draft.random.below(special.len());
        let Some(&moved) = special.get(index) else { return };
        let neighbour = special[(index + self.draft.random.pick(&[1, special.len() - 1])) % special.len()];
        let target = match self.draft.random.below(4) {
            0 => self.draft.farthest_ground(neighbour, Doors::Open),
            1 => self.draft.farthest_ground(neighbour, Doors::Shut),
            2 => self.draft.farthest_ground(moved, Doors::Shut),
            _ => {
                let middle = self.draft.random.pick(&[moved, neighbour]);
                let near: Vec<Cell> = self.draft.case.grid.topology.around(middle, 2).collect();
                near.get(self.draft.random.below(near.len())).copied()
            }
        };
        if let Some(target) = target {
            self.draft.swap(moved, target);
        }
    }

    /// Puts a door just before a stop of the route, and its key as far away as it can be.
    pub fn lock(&mut self) {
        let doors = self.draft.glyphs_where(|role| matches!(role, Role::Door(_)));
        let Some(&door) = doors.get(self.draft.random.below(doors.len())) else { return };
        let (Role::Door(stock), Some(ground)) = (self.draft.role(door), self.any_ground()) else { return };
        let stops = self.stops();
        // Locking the first stop, with the start moved beside it, makes all the rest of the route come after a return trip.
        let is_first = self.draft.random.percent(50);
        let stop = if is_first { stops[1.min(stops.len() - 1)] } else { self.draft.random.pick(&stops) };
        let &[.., beside, doorway] = &self.route[..stop] else { return };
        let keys = self.draft.glyphs_where(|role| role == Role::Key(stock));
        if self.draft.table.tile_of(door).matches() {
            for old in self.draft.cells_where(|role| role == Role::Key(stock) || role == Role::Door(stock)) {
                self.put(old, ground);
            }
        }
        self.put(doorway, door);
        if is_first && self.role_at(self.route[0]) == Role::Start {
            self.draft.swap(self.route[0], beside);
        }
        if let (Some(&key), Some(far)) = (keys.first(), self.draft.farthest_ground(beside, Doors::Shut)) {
            self.put(far, key);
        }
    }
}
