//! The boxes of a scene: where they begin, how each is pushed, and where they stand.

use crate::explain::{Play, Targets};
use crate::model::{Case, Cell, GlyphId, Place, Role, Roles, Route, Table};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Boxes {
    /// Both in reading order.
    first: Vec<Cell>,
    pub now: Vec<Cell>,
    /// Of each box that a route moves.
    pub tracks: Vec<Track>,
    pub targets: Targets,
    /// For each glyph that stands for a box, the one for what lies beneath.
    beneath: FxHashMap<GlyphId, GlyphId>,
}

pub struct Track {
    /// Where the box begins, and where each push leaves it.
    pub cells: Vec<Cell>,
    /// The index of each of those steps in the route.
    pub steps: Vec<usize>,
}

fn glyphs_named(table: &Table, place: &Place) -> Vec<GlyphId> {
    match place {
        Place::Tile(tile) => table.tiles[tile.index()].glyphs.clone(),
        Place::Glyph(glyph) => vec![*glyph],
        Place::Where(condition) => {
            let named = table.places_named(condition).into_iter().filter(|place| !matches!(place, Place::Where(_)));
            named.flat_map(|place| glyphs_named(table, place)).collect()
        }
        Place::Border | Place::Outside | Place::Cell(_) | Place::Listed(_) => Vec::new(),
    }
}

impl Boxes {
    /// As they stand at the beginning. A glyph of ground that is found only on targets is given the role of a goal.
    pub fn at_first(table: &Table, case: &Case, roles: &mut Roles) -> Self {
        let Some(rule) = &table.boxes else { return Self::default() };
        let first: Vec<Cell> = table.cells_at(rule.place, case).into_iter().flatten().collect();
        let mut boxes = Self { now: first.clone(), first, targets: Targets::of(table, case), ..Self::default() };

        let named = glyphs_named(table, &table.places[rule.place.index()].0);
        let is_bare = |glyph: &GlyphId| roles[*glyph] == Role::Floor && !named.contains(glyph);
        for &glyph in named.iter().filter(|&&glyph| roles[glyph] == Role::Floor) {
            let own = table.tile_of(glyph).glyphs.iter().copied().find(is_bare);
            let is_target = |cell| boxes.targets.contains(table, case, cell);
            let floor = || table.floor(roles).filter(is_bare).filter(|_| !case.cells_of(glyph).any(is_target));
            if let Some(bare) = own.or_else(floor) {
                boxes.beneath.insert(glyph, bare);
            }
        }

        let (mut on_targets, mut elsewhere) = (FxHashSet::default(), FxHashSet::default());
        for cell in case.grid.topology.all() {
            let found = if boxes.targets.contains(table, case, cell) { &mut on_targets } else { &mut elsewhere };
            found.insert(boxes.glyph(case, cell));
        }
        for &glyph in on_targets.difference(&elsewhere) {
            if roles[glyph] == Role::Floor && table.glyphs.get(glyph).symbol.character().is_some() {
                roles[glyph] = Role::Goal;
            }
        }
        boxes
    }

    pub fn follow(&mut self, route: &Route, play: &Play) {
        let mut tracks_by_end: FxHashMap<Cell, usize> = FxHashMap::default();
        for (index, (step, stride)) in route.steps.iter().zip(&play.strides).enumerate() {
            let Some(to) = stride.pushed else { continue };
            let track = tracks_by_end.remove(&step.to).unwrap_or_else(|| {
                self.tracks.push(Track { cells: vec![step.to], steps: Vec::new() });
                self.tracks.len() - 1
            });
            self.tracks[track].cells.push(to);
            self.tracks[track].steps.push(index);
            tracks_by_end.insert(to, track);
        }
        self.tracks.sort_by_key(|track| track.cells[0]);
        self.now.clone_from(&play.boxes);
    }

    pub fn stands_on(&self, cell: Cell) -> bool {
        self.now.binary_search(&cell).is_ok()
    }

    pub fn has_left(&self, cell: Cell) -> bool {
        self.tracks.binary_search_by_key(&cell, |track| track.cells[0]).is_ok()
    }

    /// A cell's glyph, with no box in it.
    pub fn glyph(&self, case: &Case, cell: Cell) -> GlyphId {
        let own = case.grid.glyph(cell);
        if self.first.binary_search(&cell).is_ok() { self.beneath.get(&own).copied().unwrap_or(own) } else { own }
    }
}
