//! Cells and items in the ruleset's own names.

use crate::diagnostic::words::quote;
use crate::model::{Case, Cell, GlyphId, Slot, Stock, Table};

impl Table {
    /// A glyph whose pickup gives this count.
    pub fn giver(&self, slot: Slot) -> Option<GlyphId> {
        let gives = |&(id, glyph): &(GlyphId, &crate::model::Glyph)| {
            self.tile_of(id).pickups().any(|(_, stock)| stock.slot(glyph.ordinal) == slot)
        };
        self.glyphs.iter().find(gives).map(|(id, _)| id)
    }

    /// "key `a`", or "fuel".
    pub fn name_stock(&self, stock: Stock) -> String {
        let item = &self.items[stock.item().index()];
        let Stock::One(slot) = stock else { return item.name.clone() };
        let changes = |&(id, glyph): &(GlyphId, &crate::model::Glyph)| {
            glyph.ordinal == slot.ordinal
                && self
                    .tile_of(id)
                    .clauses
                    .iter()
                    .any(|clause| clause.verb.target() == Some(Stock::Matching(slot.item)))
        };
        let glyph = item
            .is_family
            .then(|| self.giver(slot).or_else(|| self.glyphs.iter().find(changes).map(|(id, _)| id)))
            .flatten();
        glyph.map_or_else(|| item.name.clone(), |glyph| format!("{} {}", item.name, quote(self.glyphs[glyph].symbol)))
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
        (!cell.is_outside()).then(|| self.grid.topology.coordinates(cell)).map(|(row, column)| [row + 1, column + 1])
    }
}
