//! Cells and items in the ruleset's own names.

use super::{Case, Cell, Glyph, GlyphId, Numbers, Slot, Stock, Symbol, Table, Tile};
use crate::diagnostic::words::{glyph_list, quote};

/// As a tile would list them: `'a'..'c' '$'`, or `-1 0..9`.
pub fn symbol_list(symbols: impl IntoIterator<Item = Symbol>) -> String {
    let mut characters = Vec::new();
    let mut runs: Vec<(i64, i64)> = Vec::new();
    for symbol in symbols {
        match (symbol, runs.last_mut()) {
            (Symbol::Character(character), _) => characters.push(character),
            (Symbol::Number(number), Some((_, last))) if last.checked_add(1) == Some(number) => *last = number,
            (Symbol::Number(number), _) => runs.push((number, number)),
        }
    }
    let numbers = number_list(runs.into_iter().map(|(first, last)| first..=last));
    format!("{numbers} {}", glyph_list(characters)).trim().into()
}

/// `-1 0..9 20..`, cut short if it would be long.
pub fn number_list(ranges: impl IntoIterator<Item = Numbers>) -> String {
    const MOST_RUNS: usize = 8;
    let mut ranges = ranges.into_iter().map(|numbers| number_range(*numbers.start(), *numbers.end()));
    let mut parts: Vec<String> = ranges.by_ref().take(MOST_RUNS).collect();
    parts.extend(ranges.next().map(|_| "…".into()));
    parts.join(" ")
}

fn number_range(first: i64, last: i64) -> String {
    match last {
        _ if first == last => first.to_string(),
        i64::MAX => format!("{first}.."),
        _ => format!("{first}..{last}"),
    }
}

fn number_at(tile: &Tile, ordinal: u32) -> Option<i64> {
    let mut ahead = u64::from(ordinal);
    for numbers in &tile.numbers {
        let last = numbers.end().abs_diff(*numbers.start());
        if ahead <= last {
            return numbers.start().checked_add_unsigned(ahead);
        }
        ahead -= last + 1;
    }
    None
}

impl Table {
    /// The first that is `wanted`, of the listed glyphs and then of each tile's number at `ordinal`.
    fn find_glyph(&self, ordinal: u32, wanted: impl Fn(&Tile, &Glyph) -> bool) -> Option<GlyphId> {
        let numbers = self.tiles.iter().filter_map(|tile| self.glyphs.find_number(number_at(tile, ordinal)?));
        self.glyphs.iter().map(|(id, _)| id).chain(numbers).find(|&id| wanted(self.tile_of(id), &self.glyphs.get(id)))
    }

    /// All of a tile's glyphs or numbers, as it lists them.
    pub fn listing(&self, tile: &Tile) -> String {
        if tile.numbers.is_empty() {
            return symbol_list(tile.glyphs.iter().map(|&glyph| self.glyphs.get(glyph).symbol));
        }
        tile.numbers.iter().map(|numbers| number_range(*numbers.start(), *numbers.end())).collect::<Vec<_>>().join(" ")
    }

    /// A glyph whose pickup gives this count.
    pub fn giver(&self, slot: Slot) -> Option<GlyphId> {
        self.find_glyph(slot.ordinal, |tile, glyph| tile.pickups().any(|(_, stock)| stock.slot(glyph.ordinal) == slot))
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
            && let Some(glyph) =
                self.giver(slot).or_else(|| self.find_glyph(slot.ordinal, |tile, glyph| changes(slot, tile, glyph)))
        {
            return format!("{} {}", item.name, quote(self.glyphs.get(glyph).symbol));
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
