//! Characters that are no tile's glyph, and why they might be there.

use super::findings::Mistake;
use super::{Reader, cell_label, legend};
use crate::compile::{Rules, bundled};
use crate::diagnostic::words::{describe, is_invisible, list, look_alike, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cell};
use std::io::Read;

/// Glyphs that puzzles commonly draw walls with.
const WALL_LIKE: &str = "#*X█■▓";

const SAVE_AS_UTF8: &str = "the file is in another encoding, or damaged; save it as UTF-8";

impl<R: Read> Reader<'_, R> {
    pub(super) fn unknown_glyph_mistake(&self, character: Result<char, u8>) -> Mistake {
        match character {
            Ok(_) if self.findings.has(Code::OtherLegend) => Mistake::Any(Code::OtherLegend),
            Ok(symbol) => Mistake::UnknownGlyph(symbol),
            Err(_) => Mistake::Any(Code::NotUtf8),
        }
    }

    pub(super) fn unknown_glyph(&mut self, character: Result<char, u8>, skip: usize, cell: (usize, usize)) {
        self.report_once(self.unknown_glyph_mistake(character), |this| {
            let error = match character {
                Ok(symbol) => {
                    let message = format!("{} is not a tile of {}", describe(symbol), quote(this.rules.name()));
                    Diagnostic::new(Code::UnknownGlyph, message).advise(this.glyph_advice(symbol))
                }
                Err(byte) => {
                    Diagnostic::new(Code::NotUtf8, format!("the byte 0x{byte:02X} is not UTF-8")).advise(SAVE_AS_UTF8)
                }
            };
            error.label(this.excerpt(skip, 1), cell_label(this.number, cell)).in_cell(cell)
        });
    }

    fn glyph_advice(&self, symbol: char) -> String {
        let table = &self.rules.table;
        let tiles = format!("the tiles are {}", legend(table));
        let suggest = |other: char| {
            let tile = table.tile_of(table.glyphs.find(other)?);
            Some(format!("it looks like {}, a {}; type that instead", quote(other), quote(&tile.name)))
        };
        let all = table.glyphs.iter().filter_map(|(_, glyph)| glyph.symbol.character());
        if symbol == char::REPLACEMENT_CHARACTER {
            SAVE_AS_UTF8.into()
        } else if self.alphabet.has_wide_cells() && matches!(symbol, '−' | '–' | '－') {
            "it looks like the minus sign `-`; type that instead".into()
        } else if is_invisible(symbol) {
            "delete it, or type the row again".into()
        } else if WALL_LIKE.contains(symbol)
            && let Some(wall) = table.tiles.iter().find(|tile| tile.blocks)
        {
            format!("in this ruleset a {} is {}\n{tiles}", quote(&wall.name), table.listing(wall))
        } else if !symbol.is_ascii()
            && let Some(advice) = look_alike(symbol, all).and_then(suggest)
        {
            advice
        } else if let Some(other_case) = symbol.to_lowercase().chain(symbol.to_uppercase()).find_map(suggest) {
            format!("{other_case}\n{tiles}")
        } else {
            tiles
        }
    }

    /// Several foreign glyphs are one mistake if the whole first grid is right for a bundled ruleset.
    pub(super) fn recognise_other_legend(&mut self, case: &Case) {
        let foreign = self.findings.unknown_glyphs();
        if foreign.len() < 2 || self.number > 1 || self.alphabet.has_wide_cells() {
            return;
        }
        let table = &self.rules.table;
        let mut is_present = vec![false; table.glyphs.listed_count()];
        for index in 0..case.grid.cells.len() {
            is_present[table.glyphs.class(case.grid.glyph(Cell::new(index)))] = true;
        }
        let known = table
            .glyphs
            .iter()
            .filter(|&(id, _)| is_present[table.glyphs.class(id)])
            .filter_map(|(_, glyph)| glyph.symbol.character());
        let used: Vec<char> = known.chain(foreign.iter().copied()).collect();
        let mut fitting: Vec<Rules> = bundled::names().filter_map(|name| Rules::bundled(name).ok()).collect();
        fitting.retain(|other| used.iter().all(|&symbol| other.table.glyphs.has(symbol)));
        fitting.sort_by_key(|other| other.table.glyphs.iter().count());
        let Some(best) = fitting.first() else { return };
        let Some(first) = self.findings.withdraw(Code::UnknownGlyph) else { return };

        let foreign = list(foreign.into_iter().map(describe), "and");
        let others = list(fitting.iter().take(3).map(|other| quote(other.name())), "and");
        let message =
            format!("this grid has another puzzle's legend: {foreign} are not tiles of {}", quote(&table.name));
        let choice = if crate::support::IN_PLAYGROUND { "" } else { "--rules " };
        let error = Diagnostic::new(Code::OtherLegend, message)
            .label(first, format!("the first of them, in case {}", self.number))
            .advise(format!("its glyphs fit {others}; try `{choice}{}`", best.name()))
            .advise(format!("the tiles here are {}", legend(table)));
        self.findings.add_first(Mistake::Any(Code::OtherLegend), error.in_case(self.number));
    }
}
