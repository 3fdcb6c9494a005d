//! Lays out one case: walls, ground, a start and a goal, then the other tiles, and last the weights that were asked for.

use super::coordinates::{cell_named, named_cells, written_cell};
use super::furnish::Quota;
use super::markers::Markers;
use super::palette;
use super::script::Script;
use super::sizes::Sizes;
use super::subjects::Subjects;
use super::terrain::{Landscape, blobs, hall, winding};
use super::{Generator, Recipe};
use crate::engine::always_floods;
use crate::model::{
    Case, Cell, Cells, Direction, GlyphId, Grid, GridStyle, Part, Place, Put, Role, Start, Stock, Table,
};
use crate::support::random::Random;

/// Cells that change the state, for rules that must search. The states may double with each.
const MOST_PICKUPS: usize = 10;

/// Members of a family that one case uses.
const MOST_MEMBERS: usize = 26;

/// The cells that are cleared from one that the rules name.
const TUNNEL_LENGTH: usize = 5;

pub struct Draft<'a> {
    pub table: &'a Table,
    markers: &'a Markers,
    /// `None` for a grid that is not written.
    pub style: Option<GridStyle>,
    pub random: &'a mut Random,
    pub case: Case,
    /// The glyphs of each tile that the layout can write.
    pub glyphs: Vec<Vec<GlyphId>>,
    /// Modulo a family's size, the members that this case uses, so that keys and doors agree.
    pub members: Vec<usize>,
    /// The cells that the rules name, or that are to meet their conditions. The start's comes first.
    pub named: Vec<Cell>,
    /// The ground that is still free, in a random order; and of it, cells between two walls.
    pub free: Vec<Cell>,
    narrows: Vec<Cell>,
    pub is_taken: Vec<bool>,
}

/// What is changed after earlier drafts of a case have failed.
#[derive(Clone, Copy)]
pub struct Adjustments {
    /// Of the number of pickups.
    pub halvings: usize,
    /// No draft was valid, so the starts and goals that `put` lines should make are written as well.
    pub writes_ends: bool,
    pub is_larger: bool,
    /// The most rows and columns, in place of the usual.
    pub grown_side: Option<usize>,
    pub is_largest: bool,
    /// One long corridor of this sort, with the start and the goal at its ends.
    pub winding: Option<usize>,
}

impl Generator<'_> {
    /// It fails, with the reason, if the layout's amounts do not come out well.
    pub(super) fn draft(
        &self,
        number: u64,
        random: &mut Random,
        adjustments: Adjustments,
    ) -> Result<Script, &'static str> {
        let table = &self.rules.table;
        let mut case = Case { number, ruleset: table.identity, ..Case::default() };
        self.choose_first_values(&mut case, random);
        let grown = adjustments.grown_side.and_then(|side| {
            let recipe = Recipe { max_size: Some(side), ..self.recipe.clone() };
            Sizes::new(table, &self.layout, &recipe, &self.coordinates).ok()
        });
        let larger = if adjustments.is_larger { self.larger_sizes.as_ref() } else { None };
        let sizes = grown.as_ref().or(larger).unwrap_or(&self.sizes);
        let wanted = if adjustments.is_largest { sizes.largest() } else { sizes.choose(random, &self.recipe) };
        let topology = self.fit_size(&mut case, wanted);
        let topology = topology.filter(|&fitted| sizes.allows(fitted)).ok_or("the layout cannot give that size")?;
        let area = topology.area();
        let mut glyphs = palette::choose(table, self.style(), area, random);
        let any_glyph = *glyphs.iter().flatten().next().expect("a generator is made only if some glyph is writable");
        case.grid = Grid { topology, cells: Cells::default() };
        topology.all().for_each(|_| case.grid.cells.push(any_glyph.0));
        if !adjustments.writes_ends {
            for palette in &mut glyphs {
                palette.retain(|glyph| !self.markers.withheld.contains(glyph));
            }
        }
        self.choose_values(&mut case, &palette::numbers_in(table, &glyphs), random);
        let landscape = self.recipe.landscape.unwrap_or_else(|| random.pick(&Landscape::ALL));
        // Rooms and mazes are all of a piece, and have few ways through, which suits a walk better than it does a count.
        let walls = if self.recipe.landscape.is_none() && table.boxes.is_some() {
            hall(topology, random)
        } else if let Some(turn) = adjustments.winding {
            winding(topology, turn, random)
        } else if self.recipe.landscape.is_none()
            && !table.queries.is_empty()
            && random.percent(if adjustments.is_larger { 20 } else { 50 })
        {
            blobs(topology, random.pick(&[5, 10, 20, 30, 45, 55]), random)
        } else {
            landscape.walls(topology, table.start, random)
        };

        let features = area / random.pick(if self.recipe.is_rough { &[2, 3, 6] } else { &[8, 12, 20] }) + 2;
        let pickups = if always_floods(table, &case) {
            features
        } else {
            (features.min(MOST_PICKUPS) >> adjustments.halvings).max(1)
        };
        let members = 1 + random.below((pickups / 2).clamp(1, MOST_MEMBERS));
        let mut draft = self.begun(case, glyphs, members, random);
        let anchors = draft.choose_anchors();
        draft.named.extend(anchors.iter().map(|anchor| anchor.cell));
        draft.name_cells(&self.layout.parts);
        let wall = draft.wall();
        draft.lay_out(walls, wall, &self.subjects, self.recipe.landscape, adjustments.winding.is_some());
        if adjustments.winding.is_some() && table.boxes.is_none() {
            draft.part_ends();
        }
        // In one corridor, most gates would shut the way.
        if adjustments.winding.is_none() || table.boxes.is_some() || draft.random.percent(25) {
            draft.furnish(wall, &self.subjects, Quota { features, pickups, may_lack_keys: self.recipe.is_rough });
        }
        if table.answer.is_some() {
            draft.lay_relief();
        }
        draft.plant_twins();
        draft.ration(&self.subjects);
        draft.weigh(&self.weights);
        anchors.iter().for_each(|anchor| draft.meet(anchor));
        draft.lay_boxes(adjustments.halvings, self.recipe.is_rough);
        draft.hold(&self.layout);
        let lines = self.draft_lines(&mut draft).ok_or("the number of its lines is below 0, or too large")?;
        let is_ragged = self.layout.padding.is_some() && draft.random.percent(70);
        Ok(Script { sheet: draft.case, lines, is_ragged })
    }

    fn begun<'d>(&'d self, case: Case, glyphs: Vec<Vec<GlyphId>>, members: usize, random: &'d mut Random) -> Draft<'d> {
        Draft {
            table: &self.rules.table,
            markers: &self.markers,
            style: self.style(),
            named: Vec::new(),
            members: (0..members).map(|_| random.below(1 << 20)).collect(),
            random,
            is_taken: vec![false; case.grid.area()],
            case,
            glyphs,
            free: Vec::new(),
            narrows: Vec::new(),
        }
    }

    /// A finished draft, ready to be changed.
    pub(super) fn reopened<'d>(&'d self, sheet: Case, random: &'d mut Random) -> Draft<'d> {
        let mut glyphs = palette::choose(&self.rules.table, self.style(), 1, random);
        glyphs.iter_mut().for_each(|palette| palette.retain(|glyph| !self.markers.withheld.contains(glyph)));
        let mut draft = self.begun(sheet, glyphs, 1 + random.below(MOST_MEMBERS), random);
        draft.name_cells(&self.layout.parts);
        draft
    }
}

impl Draft<'_> {
    pub fn role(&self, glyph: GlyphId) -> Role {
        self.markers.roles[glyph]
    }

    pub fn has_role(&self, wanted: impl Fn(Role) -> bool) -> bool {
        self.markers.roles.iter().copied().any(wanted)
    }

    /// Notes the cells that the rules, and the `put` lines, name by row and column.
    fn name_cells(&mut self, parts: &[Part]) {
        let (table, case) = (self.table, &self.case);
        let put_on = parts.iter().filter_map(|part| {
            let Part::Put(Put { place: Place::Cell(coordinates), .. }) = part else { return None };
            cell_named(table, coordinates, case)
        });
        let cells = named_cells(table, case).filter_map(|(cell, _)| cell).chain(put_on);
        self.named.extend(cells.map(|cell| written_cell(case, cell)));
    }

    pub fn glyphs_where(&self, wanted: impl Fn(Role) -> bool) -> Vec<GlyphId> {
        self.glyphs.iter().flatten().copied().filter(|&glyph| wanted(self.role(glyph))).collect()
    }

    pub fn put(&mut self, cell: Cell, glyph: GlyphId) {
        self.case.grid.cells.set(cell, glyph.0);
        self.is_taken[cell.index()] = true;
    }

    pub fn swap(&mut self, cell: Cell, other: Cell) {
        let glyphs = [cell, other].map(|each| self.case.grid.glyph(each));
        self.case.grid.set(cell, glyphs[1]);
        self.case.grid.set(other, glyphs[0]);
        self.is_taken.swap(cell.index(), other.index());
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
    pub fn wall(&self) -> Option<GlyphId> {
        let has_key = |stock: Stock| self.has_role(|role| matches!(role, Role::Key(key) if key.item() == stock.item()));
        let breakable = self.glyphs_where(|role| matches!(role, Role::Door(stock) if !has_key(stock)));
        self.glyphs_where(|role| role == Role::Wall).into_iter().chain(breakable).next()
    }

    pub fn has_wall(&self) -> bool {
        self.wall().is_some()
    }

    /// One floor, or all the terrain, or else the nearest thing to a floor. A tile of numbers comes with all of them.
    pub fn ground(&self) -> Vec<GlyphId> {
        let terrain = self.glyphs_where(|role| role == Role::Terrain);
        if !terrain.is_empty() && self.glyphs_where(|role| role == Role::Floor).is_empty() {
            return terrain;
        }
        let rank = |glyph: &GlyphId| (self.role(*glyph) != Role::Floor, self.role(*glyph) == Role::Wall);
        self.glyphs.iter().flatten().copied().min_by_key(rank).map_or(Vec::new(), |glyph| self.with_its_numbers(glyph))
    }

    fn with_its_numbers(&self, glyph: GlyphId) -> Vec<GlyphId> {
        if self.is_number(glyph) { self.glyphs[self.table.glyphs.get(glyph).tile.index()].clone() } else { vec![glyph] }
    }

    pub fn is_number(&self, glyph: GlyphId) -> bool {
        !self.table.tile_of(glyph).numbers.is_empty()
    }

    /// Fills the grid with walls and ground, and places the start and the goal.
    fn lay_out(
        &mut self,
        mut walls: Vec<bool>,
        wall: Option<GlyphId>,
        subjects: &Subjects,
        landscape: Option<Landscape>,
        is_winding: bool,
    ) {
        let topology = self.case.grid.topology;
        let mut ground = self.ground();
        if ground.is_empty() {
            return;
        }
        // Beside a floor such as 0, other numbers are as likely to be the ground as to be dotted about.
        let terrain = self.glyphs_where(|role| role == Role::Terrain);
        if terrain.iter().any(|&glyph| self.is_number(glyph)) && terrain != ground && self.random.percent(50) {
            ground.extend(terrain);
        }
        let wall_glyphs = wall.map_or(Vec::new(), |wall| self.with_its_numbers(wall));
        if wall.is_none() {
            walls.fill(false);
        }
        self.dig_out_named_cells(&mut walls, if is_winding { 1 } else { TUNNEL_LENGTH });
        for cell in topology.all() {
            let glyph = match wall {
                Some(_) if walls[cell.index()] && wall_glyphs.len() > 1 => self.random.pick(&wall_glyphs),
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
        if self.is_number(ground[0]) && self.reads_slope() && self.random.percent(50) {
            self.lay_hills(&walls, ground.clone());
        }
        self.lay_patches(subjects, landscape);
        self.place_ends(&walls, ground);
    }

    /// Clears each cell that the rules name. Mostly it digs on towards the middle, which gets past the outer wall.
    fn dig_out_named_cells(&mut self, walls: &mut [bool], usual_length: usize) {
        let topology = self.case.grid.topology;
        let halves = [topology.depth(), topology.rows(), topology.width].map(|length| length as i64 / 2);
        let middle = topology.shift(Cell(0), halves.into()).unwrap_or(Cell(0));
        let distance = |cell: &Cell| {
            let offset = topology.offset_between(*cell, middle);
            offset.dot(offset)
        };
        for &named in &self.named {
            let length = if self.random.percent(90) { usual_length } else { 1 };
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
            _ if starts.iter().any(|glyph| self.markers.glyphs.contains(glyph)) => 1,
            Start::AtEvery(_) => 1 + self.random.below(3),
            _ => 1,
        };
        let mut start = None;
        for _ in 0..walkers {
            let glyph = self.random.pick(&starts);
            start = self.place_end(glyph, &ground).or(start);
        }
        let mut goals = self.glyphs_where(|role| role == Role::Goal);
        self.random.shuffle(&mut goals);
        goals.sort_by_key(|&glyph| table.glyphs.get(glyph).tile);
        goals.dedup_by_key(|glyph| table.glyphs.get(*glyph).tile);
        if self.reads_slope()
            && ground.len() > 2
            && let (Some(start), Some(&goal)) = (start, goals.first())
        {
            self.lay_slope(walls, start, goal, ground.clone());
        }
        for goal in goals {
            self.place_end(goal, &ground);
        }
    }

    /// A marker goes off the border if it can, and has room around it for what is put there.
    fn place_end(&mut self, glyph: GlyphId, ground: &[GlyphId]) -> Option<Cell> {
        if !self.markers.glyphs.contains(&glyph) {
            return self.scatter(glyph);
        }
        let topology = self.case.grid.topology;
        let has_room = |&cell: &Cell| topology.around(cell, 1).filter(|next| !self.is_taken[next.index()]).count() == 8;
        let cell = self.free.iter().copied().filter(has_room).find(|cell| !self.is_taken[cell.index()]);
        let Some(cell) = cell else { return self.scatter(glyph) };
        for next in topology.around(cell, 1) {
            let floor = self.random.pick(ground);
            self.put(next, floor);
        }
        self.put(cell, glyph);
        Some(cell)
    }
}
