//! Lays out one case: walls, ground, a start and a goal, then the other tiles, and last the weights that were asked for.

use super::Generator;
use super::furnish::Quota;
use super::numbers::{choose_values, named_cells};
use super::terrain::{Landscape, depths};
use crate::engine::always_floods;
use crate::model::Roles;
use crate::model::{Aspect, Case, Cell, Cells, Direction, GlyphId, Grid, GridStyle, Role, Start, Stock, Table, Term};
use crate::support::random::Random;

/// Cells that change the state, for rules that must search. The states may double with each.
const MOST_PICKUPS: usize = 10;

/// Members of a family that one case uses.
const MOST_MEMBERS: usize = 26;

pub struct Draft<'a> {
    pub table: &'a Table,
    pub roles: &'a Roles,
    pub random: &'a mut Random,
    pub case: Case,
    /// The glyphs of each tile that the layout can write.
    pub glyphs: Vec<Vec<GlyphId>>,
    /// Modulo a family's size, the members that this case uses, so that keys and doors agree.
    pub members: Vec<usize>,
    /// The ground that is still free, in a random order; and of it, cells between two walls.
    free: Vec<Cell>,
    narrows: Vec<Cell>,
    is_taken: Vec<bool>,
}

impl Generator<'_> {
    /// `halvings` is of the number of pickups.
    pub(super) fn draft(&self, random: &mut Random, halvings: usize) -> Case {
        let table = &self.rules.table;
        let topology = self.sizes.choose(random, &self.recipe);
        let area = topology.area();
        let cells = Cells::Narrow(vec![0; area]);
        let mut case = Case { grid: Grid { topology, cells }, ruleset: table.identity, ..Case::default() };
        choose_values(table, &self.recipe, &mut case, random);
        let landscape = self.recipe.landscape.unwrap_or_else(|| random.pick(&Landscape::ALL));
        let walls = landscape.walls(topology, table.start, random);

        let is_writable = |glyph: &GlyphId| {
            self.layout.grid_style() != GridStyle::Spaced
                || !table.glyphs.get(*glyph).symbol.character().is_some_and(char::is_whitespace)
        };
        let features = area / random.pick(if self.recipe.is_rough { &[2, 3, 6] } else { &[8, 12, 20] }) + 2;
        let pickups =
            if always_floods(table, &case) { features } else { (features.min(MOST_PICKUPS) >> halvings).max(1) };
        let members = 1 + random.below((pickups / 2).clamp(1, MOST_MEMBERS));
        let mut draft = Draft {
            table,
            roles: &self.roles,
            members: (0..members).map(|_| random.below(1 << 20)).collect(),
            random,
            case,
            glyphs: table.tiles.iter().map(|tile| tile.glyphs.iter().copied().filter(is_writable).collect()).collect(),
            free: Vec::new(),
            narrows: Vec::new(),
            is_taken: vec![false; area],
        };
        let wall = draft.wall();
        draft.lay_out(walls, wall);
        draft.furnish(wall, Quota { features, pickups, may_lack_keys: self.recipe.is_rough });
        draft.weigh(&self.weights);
        draft.hold(&self.layout);
        draft.case
    }
}

impl Draft<'_> {
    pub fn role(&self, glyph: GlyphId) -> Role {
        self.roles[glyph]
    }

    pub fn glyphs_where(&self, wanted: impl Fn(Role) -> bool) -> Vec<GlyphId> {
        self.glyphs.iter().flatten().copied().filter(|&glyph| wanted(self.role(glyph))).collect()
    }

    pub fn put(&mut self, cell: Cell, glyph: GlyphId) {
        self.case.grid.cells.set(cell, glyph.0);
        self.is_taken[cell.index()] = true;
    }

    /// Puts a glyph on free ground, and says where. A gate mostly goes where it is in the way.
    pub fn scatter(&mut self, glyph: GlyphId) -> Option<Cell> {
        let prefers_narrows = self.table.tile_of(glyph).is_gate() && self.random.percent(85);
        loop {
            let cells = if prefers_narrows && !self.narrows.is_empty() { &mut self.narrows } else { &mut self.free };
            let cell = cells.pop()?;
            if !self.is_taken[cell.index()] {
                self.put(cell, glyph);
                return Some(cell);
            }
        }
    }

    /// Where nothing blocks, the walls are whatever can be broken: a gate whose item no tile gives.
    fn wall(&self) -> Option<GlyphId> {
        let has_key =
            |stock: Stock| self.roles.iter().any(|role| matches!(role, Role::Key(key) if key.item() == stock.item()));
        let breakable = self.glyphs_where(|role| matches!(role, Role::Door(stock) if !has_key(stock)));
        self.glyphs_where(|role| role == Role::Wall).into_iter().chain(breakable).next()
    }

    /// One floor, or all the terrain, or else the nearest thing to a floor.
    fn ground(&self) -> Vec<GlyphId> {
        let terrain = self.glyphs_where(|role| role == Role::Terrain);
        if !terrain.is_empty() && self.glyphs_where(|role| role == Role::Floor).is_empty() {
            return terrain;
        }
        let rank = |glyph: &GlyphId| (self.role(*glyph) != Role::Floor, self.role(*glyph) == Role::Wall);
        Vec::from_iter(self.glyphs.iter().flatten().copied().min_by_key(rank))
    }

    /// Fills the grid with walls and ground, and places the start and the goal.
    fn lay_out(&mut self, mut walls: Vec<bool>, wall: Option<GlyphId>) {
        let topology = self.case.grid.topology;
        let ground = self.ground();
        if ground.is_empty() {
            return;
        }
        if wall.is_none() {
            walls.fill(false);
        }
        self.dig_out_named_cells(&mut walls);
        for cell in topology.all() {
            let glyph = match wall {
                Some(wall) if walls[cell.index()] => wall,
                _ => self.random.pick(&ground),
            };
            self.case.grid.cells.set(cell, glyph.0);
        }
        self.free = topology.all().filter(|cell| !walls[cell.index()]).collect();
        self.random.shuffle(&mut self.free);
        let is_between_walls = |cell: Cell, axis: Direction| {
            let sides = [axis.offset(), axis.offset().opposite()];
            sides.into_iter().all(|side| topology.shift(cell, side).is_some_and(|next| walls[next.index()]))
        };
        let is_narrow =
            |&cell: &Cell| is_between_walls(cell, Direction::North) != is_between_walls(cell, Direction::East);
        self.narrows = self.free.iter().copied().filter(is_narrow).collect();
        self.random.shuffle(&mut self.narrows);
        self.place_ends(&walls, ground);
    }

    /// Clears each cell that the rules name. Mostly it digs on towards the middle, which gets past the outer wall.
    fn dig_out_named_cells(&mut self, walls: &mut [bool]) {
        let topology = self.case.grid.topology;
        let middle = topology.cell(topology.height as i64 / 2, topology.width as i64 / 2).unwrap_or(Cell(0));
        let distance = |cell: &Cell| {
            let offset = topology.offset_between(*cell, middle);
            offset.dot(offset)
        };
        for named in named_cells(self.table, &self.case).flatten() {
            let length = if self.random.percent(90) { 5 } else { 1 };
            let tunnel = std::iter::successors(Some(named), |&cell| topology.neighbours(cell).min_by_key(distance));
            for cell in tunnel.take(length) {
                walls[cell.index()] = false;
            }
            self.is_taken[named.index()] = true;
        }
    }

    /// Places the walkers, and one glyph of each goal tile.
    fn place_ends(&mut self, walls: &[bool], ground: Vec<GlyphId>) {
        let table = self.table;
        let starts = self.glyphs_where(|role| role == Role::Start);
        let walkers = match table.start {
            _ if starts.is_empty() => 0,
            Start::AtEvery(_) => 1 + self.random.below(3),
            _ => 1,
        };
        let mut start = None;
        for _ in 0..walkers {
            let glyph = self.random.pick(&starts);
            start = self.scatter(glyph).or(start);
        }
        let mut goals = self.glyphs_where(|role| role == Role::Goal);
        self.random.shuffle(&mut goals);
        goals.sort_by_key(|&glyph| table.glyphs.get(glyph).tile);
        goals.dedup_by_key(|glyph| table.glyphs.get(*glyph).tile);
        let mut reads_slope = false;
        table.for_each_term(&mut |term| reads_slope |= *term == Term::Next(Aspect::Value));
        if reads_slope
            && ground.len() > 2
            && let (Some(start), Some(&goal)) = (start, goals.first())
        {
            self.lay_slope(walls, start, goal, ground);
        }
        for goal in goals {
            self.scatter(goal);
        }
    }

    /// Makes the ground's value go by degrees from the start's to the goal's, which is then placed at the far end.
    fn lay_slope(&mut self, walls: &[bool], start: Cell, goal: GlyphId, mut ground: Vec<GlyphId>) {
        let glyphs = &self.table.glyphs;
        let depths = depths(self.case.grid.topology, walls, start, self.random);
        ground.sort_by_key(|&glyph| glyphs.get(glyph).value);
        if glyphs.get(goal).value < self.table.glyph_at(&self.case, start).value {
            ground.reverse();
        }
        self.free.sort_by_key(|cell| depths[cell.index()]);
        let deepest = self.free.last().map_or(0, |cell| depths[cell.index()]);
        for &cell in self.free.iter().filter(|cell| !self.is_taken[cell.index()]) {
            let height = depths[cell.index()] * ground.len() as u64 / (deepest + 1);
            self.case.grid.cells.set(cell, ground[height as usize].0);
        }
        let far_end = self.free.pop();
        self.random.shuffle(&mut self.free);
        self.free.extend(far_end);
    }
}
