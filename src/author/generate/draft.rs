//! Lays out one case: walls, ground, a start and a goal, then the other tiles, and last the weights that were asked for.

use super::Generator;
use super::numbers::{choose_values, named_cells};
use super::terrain::{Landscape, depths};
use crate::engine::always_floods;
use crate::input::held_glyphs;
use crate::model::Topology;
use crate::model::{Case, Cell, Cells, GlyphId, Grid, GridStyle, Part, Role, Start, Stock, Table, Term, Tile, TileId};
use crate::support::random::Random;

/// Cells that change the state, for rules that must search. The states may double with each.
const MOST_PICKUPS: usize = 10;

struct Draft<'a> {
    table: &'a Table,
    roles: &'a [Role],
    random: &'a mut Random,
    case: Case,
    /// The glyphs of each tile that the layout can write.
    glyphs: Vec<Vec<GlyphId>>,
    /// The ground that is still free, in a random order; and of it, cells between two walls.
    free: Vec<Cell>,
    narrows: Vec<Cell>,
    is_taken: Vec<bool>,
    /// Picks the members of a family that this case uses, so that keys and doors agree.
    letters: Vec<usize>,
}

impl Generator<'_> {
    /// `restraint` halves the pickups that many times.
    pub(super) fn draft(&self, random: &mut Random, restraint: usize) -> Case {
        let table = &self.rules.table;
        let (height, width) = self.sizes.choose(random, self.recipe.is_rough);
        let area = height * width;
        let cells = if table.glyphs.are_narrow() { Cells::Narrow(vec![0; area]) } else { Cells::Wide(vec![0; area]) };
        let mut case = Case {
            grid: Grid { topology: Topology { height, width }, cells },
            ruleset: table.identity,
            ..Case::default()
        };
        choose_values(table, &self.recipe, &mut case, random);
        let landscape = self.recipe.landscape.unwrap_or_else(|| random.pick(&Landscape::ALL));
        let walls = landscape.walls(&case.grid, table.start == Start::FromBorder, random);

        let is_writable = |glyph: &GlyphId| {
            self.layout.grid_style() != GridStyle::Spaced || !table.glyphs[*glyph].symbol.is_whitespace()
        };
        let glyphs = table.tiles.iter().map(|tile| tile.glyphs.iter().copied().filter(is_writable).collect()).collect();
        let roomy = area / random.pick(if self.recipe.is_rough { &[2, 3, 6] } else { &[8, 12, 20] }) + 2;
        let pickups = if always_floods(table, &case) { roomy } else { (roomy.min(MOST_PICKUPS) >> restraint).max(1) };
        let letters = (0..1 + random.below((pickups / 2).clamp(1, 26))).map(|_| random.below(1 << 20)).collect();
        let (free, narrows) = Default::default();
        let mut draft = Draft {
            table,
            roles: &self.roles,
            random,
            case,
            glyphs,
            free,
            narrows,
            is_taken: vec![false; area],
            letters,
        };
        let wall = draft.lay_ground(walls);
        draft.furnish(wall, pickups, roomy, self.recipe.is_rough);
        draft.weigh(&self.weights);
        for part in &self.layout.parts {
            if let Part::Holding { item, .. } = *part
                && draft.random.percent(40)
            {
                let glyphs: Vec<GlyphId> =
                    held_glyphs(table, item).filter(|&glyph| !table.glyphs[glyph].symbol.is_whitespace()).collect();
                let held = draft
                    .letters
                    .iter()
                    .filter(|_| !glyphs.is_empty() && draft.random.percent(40))
                    .map(|letter| (item, glyphs[letter % glyphs.len()]));
                draft.case.holding.extend(held.collect::<std::collections::BTreeSet<_>>());
            }
        }
        draft.case
    }
}

fn is_matching(tile: &Tile) -> bool {
    let matches = |term: &Term| matches!(term, Term::Held(Stock::Matching(_)) | Term::All(Stock::Matching(_)));
    tile.clauses.iter().any(|clause| matches!(clause.verb.target(), Some(Stock::Matching(_))) || clause.reads(matches))
}

impl Draft<'_> {
    fn role(&self, glyph: GlyphId) -> Role {
        self.roles[glyph.index()]
    }

    fn glyphs_where(&self, wanted: impl Fn(Role) -> bool) -> Vec<GlyphId> {
        self.glyphs.iter().flatten().copied().filter(|&glyph| wanted(self.role(glyph))).collect()
    }

    /// Whether some tile gives this item.
    fn has_key(&self, stock: Stock) -> bool {
        self.roles.iter().any(|role| matches!(role, Role::Key(given) if given.item() == stock.item()))
    }

    fn put(&mut self, cell: Cell, glyph: GlyphId) {
        self.case.grid.cells.set(cell, glyph.0);
        self.is_taken[cell.index()] = true;
    }

    /// Puts a glyph on free ground, and says where. A gate mostly goes where it is in the way.
    fn place(&mut self, glyph: GlyphId) -> Option<Cell> {
        let in_narrows = self.table.tile_of(glyph).is_gate() && self.random.percent(85);
        let (narrows, free) = (&mut self.narrows, &mut self.free);
        let mut cells = std::iter::from_fn(|| in_narrows.then(|| narrows.pop()).flatten().or_else(|| free.pop()));
        let cell = cells.find(|cell| !self.is_taken[cell.index()])?;
        self.put(cell, glyph);
        Some(cell)
    }

    /// Fills the grid with walls and ground, places the start and the goal, and gives the glyph of the walls.
    fn lay_ground(&mut self, mut walls: Vec<bool>) -> Option<GlyphId> {
        let table = self.table;
        let kinds: [&dyn Fn(Role) -> bool; 4] =
            [&|role| role == Role::Floor, &|role| role == Role::Terrain, &|role| role != Role::Wall, &|_| true];
        let mut ground = kinds
            .into_iter()
            .map(|wanted| self.glyphs_where(wanted))
            .find(|glyphs| !glyphs.is_empty())
            .unwrap_or_default();
        let first = *ground.first()?;
        ground.truncate(if self.role(first) == Role::Terrain { ground.len() } else { 1 });
        // Where nothing blocks, the walls are whatever can be broken.
        let breakable = self.glyphs_where(|role| matches!(role, Role::Door(stock) if !self.has_key(stock)));
        let wall = self.glyphs_where(|role| role == Role::Wall).into_iter().chain(breakable).next();
        walls.iter_mut().for_each(|is_wall| *is_wall &= wall.is_some());
        for cell in named_cells(table, &self.case).flatten().collect::<Vec<_>>() {
            // Digging towards the middle joins a corner to what is inside the outer wall.
            let grid = &self.case.grid;
            let (row, column) = grid.topology.coordinates(cell);
            let inwards = |at: usize, side: usize| if 2 * at < side { 1 } else { -1 };
            let (rows, columns) = (inwards(row, grid.topology.height), inwards(column, grid.topology.width));
            let dug = [(0, 0), (rows, 0), (rows, columns), (2 * rows, columns), (2 * rows, 2 * columns)]
                .into_iter()
                .take(if self.random.percent(90) { 5 } else { 1 });
            dug.filter_map(|(rows, columns)| grid.topology.shift(cell, crate::model::Offset::new(rows, columns)))
                .for_each(|cell| walls[cell.index()] = false);
            self.is_taken[cell.index()] = true;
        }
        for cell in self.case.grid.topology.all() {
            let glyph = wall.filter(|_| walls[cell.index()]).unwrap_or_else(|| self.random.pick(&ground));
            self.case.grid.cells.set(cell, glyph.0);
        }

        let grid = &self.case.grid;
        self.free = grid.topology.all().filter(|cell| !walls[cell.index()]).collect();
        self.random.shuffle(&mut self.free);
        let is_shut = |cell: Cell, rows: i64, columns: i64| {
            [1, -1].into_iter().all(|sign| {
                grid.topology
                    .shift(cell, crate::model::Offset::new(sign * rows, sign * columns))
                    .is_some_and(|next| walls[next.index()])
            })
        };
        self.narrows = self.free.iter().copied().filter(|&cell| is_shut(cell, 1, 0) != is_shut(cell, 0, 1)).collect();
        self.random.shuffle(&mut self.narrows);

        let starts = self.glyphs_where(|role| role == Role::Start);
        let walkers = if matches!(table.start, Start::AtEvery(_)) { 1 + self.random.below(3) } else { 1 };
        let mut start = None;
        for _ in 0..walkers * usize::from(!starts.is_empty()) {
            let glyph = self.random.pick(&starts);
            start = self.place(glyph).or(start);
        }
        let mut goals = self.glyphs_where(|role| role == Role::Goal);
        self.random.shuffle(&mut goals);
        goals.sort_by_key(|&glyph| table.glyphs[glyph].tile);
        goals.dedup_by_key(|glyph| table.glyphs[*glyph].tile);
        let mut reads_slope = false;
        table.for_each_term(&mut |term| reads_slope |= *term == Term::NextValue);
        if let (Some(start), Some(&goal), true) = (start, goals.first(), reads_slope && ground.len() > 2) {
            self.lay_slope(&walls, start, goal, ground);
        }
        for goal in goals {
            self.place(goal);
        }
        wall
    }

    /// Makes the ground's value go by degrees from the start's to the goal's, which is then placed at the far end.
    fn lay_slope(&mut self, walls: &[bool], start: Cell, goal: GlyphId, mut ground: Vec<GlyphId>) {
        let (glyphs, depths) = (&self.table.glyphs, depths(&self.case.grid, walls, start, self.random));
        let is_downhill = glyphs[goal].value < self.table.glyph_at(&self.case, start).value;
        ground.sort_by_key(|&glyph| if is_downhill { !glyphs[glyph].value } else { glyphs[glyph].value });
        self.free.sort_by_key(|cell| depths[cell.index()]);
        let deepest = self.free.last().map_or(0, |cell| depths[cell.index()]);
        for &cell in self.free.iter().filter(|cell| !self.is_taken[cell.index()]) {
            self.case.grid.cells.set(cell, ground[depths[cell.index()] * ground.len() / (deepest + 1)].0);
        }
        let end = self.free.pop();
        self.random.shuffle(&mut self.free);
        self.free.extend(end);
    }

    /// A glyph of a tile. Keys and doors keep to the case's letters, and other lists lean towards their start.
    fn glyph_of(&mut self, tile: TileId, turn: usize) -> Option<GlyphId> {
        let (glyphs, tile) = (&self.glyphs[tile.index()], &self.table.tiles[tile.index()]);
        let places = glyphs.last().map(|&glyph| self.table.glyphs[glyph].ordinal as usize + 1)?;
        Some(match self.role(glyphs[0]) {
            _ if is_matching(tile) => {
                let place = self.letters[turn % self.letters.len()] % places;
                glyphs[glyphs.partition_point(|&glyph| (self.table.glyphs[glyph].ordinal as usize) < place)]
            }
            Role::Twin => glyphs[self.letters[turn / 2 % self.letters.len()] % glyphs.len()],
            Role::Key(_) => glyphs[turn % glyphs.len()],
            Role::Door(_) => glyphs[self.random.below(glyphs.len().min(turn + 2))],
            _ => self.random.pick(glyphs),
        })
    }

    /// Adds the tiles that are neither the ground nor the walls. `pickups` bounds those that change the state.
    fn furnish(&mut self, wall: Option<GlyphId>, pickups: usize, roomy: usize, is_rough: bool) {
        let table = self.table;
        let role_of = |tile: usize| {
            self.glyphs[tile]
                .iter()
                .map(|&glyph| self.role(glyph))
                .find(|role| !matches!(role, Role::Start | Role::Goal))
        };
        let is_wall = |tile: usize| wall.is_some_and(|wall| table.glyphs[wall].tile.index() == tile);
        let mut tiles: Vec<(usize, Role)> = (0..table.tiles.len())
            .filter(|&tile| !is_wall(tile))
            .filter_map(|tile| Some((tile, role_of(tile)?)))
            .collect();
        // Keys go first, so that a crowded grid lacks doors and not keys.
        tiles.sort_by_key(|(_, role)| !matches!(role, Role::Key(_)));
        let remembers =
            |tile: usize| table.tiles[tile].clauses.iter().any(|clause| clause.once || clause.verb.target().is_some());
        let sharers = tiles.iter().filter(|&&(tile, _)| remembers(tile)).count();
        let has_floor = self.roles.contains(&Role::Floor);
        for &(tile, role) in &tiles {
            let most = if remembers(tile) { pickups.div_ceil(sharers) } else { roomy.div_ceil(tiles.len()) };
            let count = match role {
                Role::Terrain if !has_floor => 0,
                Role::Floor | Role::Terrain => self.random.below(2 * roomy),
                Role::Key(_) if is_rough && self.random.percent(25) => self.random.below(most + 1),
                Role::Key(_) | Role::Door(_) if is_matching(&table.tiles[tile]) => {
                    self.letters.len() + self.random.below(most.saturating_sub(self.letters.len()) + 1) / 2
                }
                Role::Key(_) => most - self.random.below(most.div_ceil(2)),
                Role::Twin => 2 * (1 + self.random.below(most)),
                Role::Wall | Role::Other => self.random.below(most + 1),
                _ => 1 + self.random.below(most),
            };
            for turn in 0..count {
                let glyph = self
                    .glyph_of(TileId::new(tile), turn)
                    .filter(|&glyph| !matches!(self.role(glyph), Role::Start | Role::Goal));
                glyph.and_then(|glyph| self.place(glyph));
            }
        }
    }

    /// Gives each of these tiles its share of the cells, at the expense of tiles that have no weight.
    fn weigh(&mut self, weights: &[(TileId, u32)]) {
        let (table, area) = (self.table, self.case.grid.area() as u64);
        let total = weights.iter().map(|&(_, weight)| u64::from(weight)).sum::<u64>().max(100);
        let is_weighed = |glyph: GlyphId| weights.iter().any(|&(tile, _)| tile == table.glyphs[glyph].tile);
        let by_plainness = [self.glyphs_where(Role::is_ground), self.glyphs_where(|role| role == Role::Wall)].concat();
        let heaviest = weights
            .iter()
            .max_by_key(|weight| weight.1)
            .and_then(|&(tile, _)| self.glyphs[tile.index()].first().copied());
        let filler = by_plainness.into_iter().find(|&glyph| !is_weighed(glyph)).or(heaviest);
        let mut cells: Vec<Cell> =
            self.case.grid.topology.all().take(if weights.is_empty() { 0 } else { usize::MAX }).collect();
        self.random.shuffle(&mut cells);
        let named: Vec<Cell> = named_cells(table, &self.case).flatten().collect();
        let mut lacking = Vec::new();
        let mut spare = Vec::new();
        for &(tile, weight) in weights {
            let wanted = (area * u64::from(weight)).div_ceil(total) as usize;
            let own: Vec<Cell> =
                cells.iter().copied().filter(|&cell| table.glyph_at(&self.case, cell).tile == tile).collect();
            lacking.extend((own.len()..wanted).map(|turn| (tile, turn)));
            spare.extend(own.into_iter().skip(wanted));
        }
        let role = |cell: Cell| self.role(self.case.grid.glyph(cell));
        cells.retain(|&cell| {
            !is_weighed(self.case.grid.glyph(cell))
                && !matches!(role(cell), Role::Start | Role::Goal)
                && !named.contains(&cell)
        });
        cells.sort_by_key(|&cell| (!role(cell).is_ground(), role(cell) != Role::Wall));
        spare.iter().for_each(|&cell| filler.into_iter().for_each(|filler| self.put(cell, filler)));
        self.random.shuffle(&mut lacking);
        for ((tile, turn), cell) in lacking.into_iter().zip(spare.into_iter().chain(cells)) {
            self.glyph_of(tile, turn).into_iter().for_each(|glyph| self.put(cell, glyph));
        }
    }
}
