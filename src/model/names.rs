//! Cells and items in the ruleset's own names.

use super::{Case, Cell, Glyph, GlyphId, Slot, Stock, Table, Tile};
use crate::diagnostic::words::quote;

impl Table {
    fn find_glyph(&self, wanted: impl Fn(&Tile, &Glyph) -> bool) -> Option<GlyphId> {
        self.glyphs.iter().find(|&(id, glyph)| wanted(self.tile_of(id), glyph)).map(|(id, _)| id)
    }

    /// A glyph whose pickup gives this count.
    pub fn giver(&self, slot: Slot) -> Option<GlyphId> {
        self.find_glyph(|tile, glyph| tile.pickups().any(|(_, stock)| stock.slot(glyph.ordinal) == slot))
    }

    /// "key `a`", or "fuel". A member of a family goes by a glyph that gives it, or else by one that changes it.
    pub fn name_stock(&self, stock: Stock) -> String {
        let item = &self.items[stock.item().index()];
        let changes = |slot: Slot, tile: &Tile, glyph: &Glyph| {
            glyph.ordinal == slot.ordinal
                && tile.clauses.iter().any(|clause| clause.verb.target() == Some(Stock::Matching(slot.item)))
        };
        if item.is_family
            && let Stock::One(slot) = stock
            && let Some(glyph) = self.giver(slot).or_else(|| self.find_glyph(|tile, glyph| changes(slot, tile, glyph)))
        {
            return format!("{} {}", item.name, quote(self.glyphs[glyph].symbol));
        }
        item.name.clone()
    }

    /// "door `A`".
    pub fn name_cell(&self, case: &Case, cell: Cell) -> String {
        format!("{} {}", self.tile_at(case, cell).name, quote(self.glyph_at(case, cell).symbol))
    }
}

impl Case {
    /// "(4, 5)", counted from 1.
    pub(crate) fn name_position(&self, cell: Cell) -> String {
        self.position(cell).map_or("outside".into(), |[row, column]| format!("({row}, {column})"))
    }

    /// Row and column from 1; `None` for the outside.
    pub(crate) fn position(&self, cell: Cell) -> Option<[usize; 2]> {
        if cell.is_outside() {
            return None;
        }
        let (row, column) = self.grid.topology.coordinates(cell);
        Some([row + 1, column + 1])
    }
}
