//! The roles of glyphs in the grid that is written, where `put` lines go on to change it.
//!
//! If `put '*' at (near entrance)` makes the starts, an input has one entrance and no `*`. The entrance is a **marker**.

use super::subjects::Subjects;
use crate::model::{Aspect, Filling, GlyphId, Layout, Part, Place, Role, Roles, Table, Term, TileId};

#[derive(Clone)]
pub struct Markers {
    /// A marker has the role of what is put by it.
    pub roles: Roles,
    pub glyphs: Vec<GlyphId>,
    /// The starts and goals that `put` lines place.
    pub withheld: Vec<GlyphId>,
}

impl Markers {
    pub fn new(table: &Table, layout: &Layout, subjects: &Subjects) -> Self {
        let mut own = table.roles();
        let ground = table.glyphs.iter().map(|(glyph, _)| glyph).filter(|&glyph| own[glyph].is_ground());
        let (scarce, plentiful): (Vec<_>, Vec<_>) = ground.partition(|&glyph| subjects.is_scarce(table, glyph));
        if !plentiful.is_empty() {
            scarce.into_iter().for_each(|glyph| own[glyph] = Role::Other);
        }
        let mut markers = Self { roles: own.clone(), glyphs: Vec::new(), withheld: Vec::new() };
        for part in &layout.parts {
            let Part::Put(put) = part else { continue };
            let Filling::Glyph(placed) = put.filling else { continue };
            if !matches!(own[placed], Role::Start | Role::Goal) {
                continue;
            }
            markers.withheld.extend(&table.tile_of(placed).glyphs);
            let named = glyphs_named(table, &put.place);
            for &glyph in named.iter().filter(|&&glyph| is_spare(table, &own, glyph, &named)) {
                markers.roles[glyph] = own[placed];
                markers.glyphs.push(glyph);
            }
        }
        markers
    }
}

/// Whether a level has its floor, its walls and its items without this glyph.
fn is_spare(table: &Table, roles: &Roles, glyph: GlyphId, named: &[GlyphId]) -> bool {
    let all = table.tiles.iter().flat_map(|tile| tile.glyphs.iter().copied());
    let mut alike = all.filter(|&other| roles[other] == roles[glyph]);
    match roles[glyph] {
        Role::Floor => alike.next() != Some(glyph),
        Role::Wall => alike.min_by_key(|other| named.contains(other)) != Some(glyph),
        role => role == Role::Other,
    }
}

fn glyphs_named(table: &Table, place: &Place) -> Vec<GlyphId> {
    let of_tile = |tile: TileId| table.tiles[tile.index()].glyphs.clone();
    let mut named = match *place {
        Place::Tile(tile) => of_tile(tile),
        Place::Glyph(glyph) => vec![glyph],
        _ => Vec::new(),
    };
    let mut note = |term: &Term| match term.aspect() {
        Some(Aspect::Near(tile)) => named.extend(of_tile(tile)),
        Some(Aspect::At(place)) => named.extend(glyphs_named(table, &table.places[place.index()].0)),
        _ => {}
    };
    place.exprs().iter().for_each(|expr| expr.for_each_term(&mut note));
    named
}
