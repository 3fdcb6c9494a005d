//! Many cells or items in a few words.

use super::Wording;
use super::plural::agreeing;
use crate::diagnostic::words::{list, quote};
use crate::model::{Cell, GlyphId, Slot, Stock, Symbol, Tile};
use std::collections::BTreeSet;

/// Glyphs or numbers that are quoted one by one. More glyphs are run together, and of more numbers the ends are given.
const MOST_QUOTED: usize = 4;

/// Some cells of one tile.
#[derive(Clone, Default)]
struct Cells {
    total: i64,
    /// Each with its ordinal. Of many numbers, only a few of the least and the greatest are kept.
    symbols: BTreeSet<(u32, Symbol)>,
}

/// "keys `a` `c`", "keys `abcde`", or "70 keys from `1` to `99`". `total` is how many they stand for.
fn with_symbols(name: &str, symbols: &[Symbol], total: i64) -> String {
    let noun = agreeing(name, symbols.len() as i64);
    let quoted = match (symbols.iter().min(), symbols.iter().max()) {
        _ if symbols.len() <= MOST_QUOTED => symbols.iter().map(quote).collect::<Vec<_>>().join(" "),
        (Some(least @ Symbol::Number(_)), Some(most @ Symbol::Number(_))) => {
            return format!("{total} {noun} from {} to {}", quote(least), quote(most));
        }
        _ => quote(symbols.iter().map(Symbol::to_string).collect::<String>()),
    };
    if total == symbols.len() as i64 { format!("{noun} {quoted}") } else { format!("{noun} {quoted} ({total} in all)") }
}

impl Cells {
    fn add(&mut self, ordinal: u32, symbol: Symbol) {
        self.total += 1;
        let Symbol::Number(_) = symbol else {
            self.symbols.insert((ordinal, symbol));
            return;
        };
        // Numbers go in rising order, however the tile lists them.
        self.symbols.insert((0, symbol));
        if self.symbols.len() > MOST_QUOTED + 1
            && let Some(&middle) = self.symbols.iter().nth(1)
        {
            self.symbols.remove(&middle);
        }
    }

    fn words(&self, tile: &Tile) -> String {
        if tile.glyphs.len() == 1 {
            return format!("{} {}", self.total, agreeing(&tile.name, self.total));
        }
        with_symbols(&tile.name, &self.symbols.iter().map(|&(_, symbol)| symbol).collect::<Vec<_>>(), self.total)
    }
}

impl Wording<'_> {
    /// "keys `a` `c` and 2 documents", for those of some cells whose glyph is `wanted`. It is empty if there are none.
    pub(super) fn tally(self, cells: impl Iterator<Item = Cell>, wanted: impl Fn(GlyphId) -> bool) -> String {
        let table = &self.rules.table;
        let mut by_tile = vec![Cells::default(); table.tiles.len()];
        for id in cells.map(|cell| self.case.grid.glyph(cell)).filter(|&id| wanted(id)) {
            let glyph = table.glyphs.get(id);
            by_tile[glyph.tile.index()].add(glyph.ordinal, glyph.symbol);
        }
        let tiles = by_tile.iter().zip(&table.tiles).filter(|(cells, _)| cells.total > 0);
        list(tiles.map(|(cells, tile)| cells.words(tile)), "and")
    }

    /// "keys `a` `c` and 3 fuel". It is empty if there are none.
    pub(super) fn holdings(self, counts: impl IntoIterator<Item = (Slot, i64)>) -> String {
        /// Glyphs beyond this many would not fit in a quotation, and finding each takes a search of the table.
        const MOST_LOOKED_UP: usize = 64;
        let table = &self.rules.table;
        let of_item = |members: &[(Slot, i64)]| {
            let item = members[0].0.item;
            let giver = |&(slot, _): &(Slot, i64)| Some(table.glyphs.get(table.giver(slot)?).symbol);
            let givers: Option<Vec<Symbol>> = members.iter().take(MOST_LOOKED_UP).map(giver).collect();
            let is_one_of_each = members.len() > 1 && members.iter().all(|&(_, amount)| amount == 1);
            match givers.as_deref() {
                Some([Symbol::Number(_), ..]) if is_one_of_each && members.len() > MOST_LOOKED_UP => {
                    vec![self.counted(members.len() as i64, Stock::Family(item))]
                }
                Some(symbols) if is_one_of_each => {
                    vec![with_symbols(&table.items[item.index()].name, symbols, symbols.len() as i64)]
                }
                _ => members.iter().map(|&(slot, amount)| self.amount(amount, Stock::One(slot))).collect(),
            }
        };
        list(Vec::from_iter(counts).chunk_by(|left, right| left.0.item == right.0.item).flat_map(of_item), "and")
    }
}
