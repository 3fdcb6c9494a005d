//! Adds to a draft the tiles that are neither its ground nor its walls, and what is held from the start.

use super::draft::Draft;
use super::subjects::Subjects;
use crate::input::held_glyphs;
use crate::model::{Cell, GlyphId, Layout, Part, Role, Tile, TileId};
use std::collections::{BTreeMap, BTreeSet};

/// About how many cells to furnish.
pub struct Quota {
    pub features: usize,
    /// Those that change the state.
    pub pickups: usize,
    pub may_lack_keys: bool,
}

fn changes_state(tile: &Tile) -> bool {
    tile.clauses.iter().any(|clause| clause.once || clause.verb.target().is_some())
}

fn is_end(role: Role) -> bool {
    matches!(role, Role::Start | Role::Goal)
}

impl Draft<'_> {
    /// The glyph for a tile's cell of this index. Keys and doors keep to the case's members, twins come in pairs, and
    /// other lists lean towards their start.
    fn glyph_of(&mut self, tile: TileId, index: usize) -> Option<GlyphId> {
        let glyphs = &self.glyphs[tile.index()];
        let ordinal = |glyph: &GlyphId| self.table.glyphs.get(*glyph).ordinal as usize;
        let ordinals = ordinal(glyphs.last()?) + 1;
        let member = |index: usize| self.members[index % self.members.len()];
        Some(match self.role(glyphs[0]) {
            _ if self.table.tiles[tile.index()].matches() => {
                glyphs[glyphs.partition_point(|glyph| ordinal(glyph) < member(index) % ordinals)]
            }
            Role::Twin => glyphs[member(index / 2) % glyphs.len()],
            _ if self.is_number(glyphs[0]) => self.random.pick(glyphs),
            Role::Key(_) => glyphs[index % glyphs.len()],
            Role::Door(_) => glyphs[self.random.below(glyphs.len().min(index + 2))],
            _ => self.random.pick(glyphs),
        })
    }

    pub fn furnish(&mut self, wall: Option<GlyphId>, subjects: &Subjects, quota: Quota) {
        let table = self.table;
        let wall_tile = wall.map(|wall| table.glyphs.get(wall).tile);
        let with_role = |tile: TileId| {
            let role = self.glyphs[tile.index()].iter().map(|&glyph| self.role(glyph)).find(|&role| !is_end(role))?;
            Some((tile, role))
        };
        let others = (0..table.tiles.len()).map(TileId::new).filter(|&tile| Some(tile) != wall_tile);
        let mut tiles: Vec<(TileId, Role)> = others.filter_map(with_role).collect();
        // Keys go first, so that a crowded grid lacks doors and not keys.
        tiles.sort_by_key(|(_, role)| !matches!(role, Role::Key(_)));
        let pickup_tiles = tiles.iter().filter(|(id, _)| changes_state(&table.tiles[id.index()])).count();
        let has_floor = self.has_role(|role| role == Role::Floor);
        for &(id, role) in &tiles {
            let tile = &table.tiles[id.index()];
            let most = if changes_state(tile) {
                quota.pickups.div_ceil(pickup_tiles)
            } else {
                quota.features.div_ceil(tiles.len())
            };
            let cells = match role {
                Role::Terrain if !has_floor => 0,
                Role::Floor | Role::Terrain if subjects.comes_in_patches(id) => 0,
                Role::Floor | Role::Terrain => self.random.below(2 * quota.features),
                Role::Key(_) if quota.may_lack_keys && self.random.percent(25) => self.random.below(most + 1),
                Role::Key(_) | Role::Door(_) if tile.matches() => {
                    self.members.len() + self.random.below(most.saturating_sub(self.members.len()) + 1) / 2
                }
                Role::Key(_) => most - self.random.below(most.div_ceil(2)),
                Role::Twin => 2 * (1 + self.random.below(most)),
                Role::Wall | Role::Other => self.random.below(most + 1),
                _ => 1 + self.random.below(most),
            };
            for index in 0..cells {
                if let Some(glyph) = self.glyph_of(id, index)
                    && !is_end(self.role(glyph))
                {
                    self.scatter(glyph);
                }
            }
        }
    }

    /// Gives each of these tiles its share of the cells, at the expense of tiles that have no weight.
    pub fn weigh(&mut self, weights: &BTreeMap<TileId, u32>) {
        let table = self.table;
        let Some((heaviest, _)) = weights.iter().max_by_key(|(_, weight)| **weight) else { return };
        let total = weights.values().copied().map(u64::from).sum::<u64>().max(100);
        let mut cells: Vec<Cell> = self.case.grid.topology.all().collect();
        self.random.shuffle(&mut cells);
        let mut lacking = Vec::new();
        let mut surplus = Vec::new();
        for (&tile, &weight) in weights {
            let wanted = (cells.len() as u64 * u64::from(weight)).div_ceil(total) as usize;
            let own: Vec<Cell> =
                cells.iter().copied().filter(|&cell| table.glyph_at(&self.case, cell).tile == tile).collect();
            lacking.extend((own.len()..wanted).map(|index| (tile, index)));
            surplus.extend(own.into_iter().skip(wanted));
        }
        self.random.shuffle(&mut lacking);

        // Ground gives way first, then walls, then the rest.
        let is_weighed = |glyph: GlyphId| weights.contains_key(&table.glyphs.get(glyph).tile);
        let role = |cell: &Cell| self.role(self.case.grid.glyph(*cell));
        cells.retain(|cell| {
            !is_weighed(self.case.grid.glyph(*cell)) && !is_end(role(cell)) && !self.named.contains(cell)
        });
        cells.sort_by_key(|cell| (!role(cell).is_ground(), role(cell) != Role::Wall));

        let plain = [self.glyphs_where(Role::is_ground), self.glyphs_where(|role| role == Role::Wall)].concat();
        if let Some(&filler) = plain.iter().find(|&&glyph| !is_weighed(glyph)).or(self.glyphs[heaviest.index()].first())
        {
            for &cell in &surplus {
                self.put(cell, filler);
            }
        }
        for ((tile, index), cell) in lacking.into_iter().zip(surplus.into_iter().chain(cells)) {
            if let Some(glyph) = self.glyph_of(tile, index) {
                self.put(cell, glyph);
            }
        }
    }

    /// Puts a few of the case's members on some of the `line holding` lines.
    pub fn hold(&mut self, layout: &Layout) {
        let table = self.table;
        for part in &layout.parts {
            let Part::Holding { item, .. } = *part else { continue };
            let glyphs: Vec<GlyphId> = held_glyphs(table, item)
                .filter(|&glyph| {
                    table.glyphs.get(glyph).symbol.character().is_some_and(|symbol| !symbol.is_whitespace())
                })
                .collect();
            if !glyphs.is_empty() && self.random.percent(40) {
                let members = self.members.iter().filter(|_| self.random.percent(40));
                self.case
                    .holding
                    .extend(BTreeSet::from_iter(members.map(|member| (item, glyphs[member % glyphs.len()]))));
            }
        }
    }
}
