//! Characters that are no tile's glyph, and why they might be there.

use super::findings::Mistake;
use super::{Reader, cell_label, legend};
use crate::compile::{Rules, bundled};
use crate::diagnostic::words::{describe, glyph_list, is_invisible, list, look_alike, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cell, GlyphId, Tile};
use std::io::Read;

/// Glyphs that puzzles commonly draw walls with.
const WALL_LIKE: &str = "#*X█■▓";

impl<R: Read> Reader<'_, R> {
    pub(super) fn unknown_glyph_mistake(&self, character: Result<char, u8>) -> Mistake {
        match character {
            Ok(_) if self.findings.has(Code::OtherLegend) => (Code::OtherLegend, None),
            Ok(symbol) => (Code::UnknownGlyph, Some(symbol)),
            Err(_) => (Code::NotUtf8, None),
        }
    }

    pub(super) fn unknown_glyph(&mut self, character: Result<char, u8>, skip: usize, cell: (usize, usize)) {
        let mistake = self.unknown_glyph_mistake(character);
        if self.findings.recur(mistake, 1) {
            return;
        }
        let error = match character {
            Ok(symbol) => {
                let message = format!("{} is not a tile of {}", describe(symbol), quote(&self.rules.table.name));
                Diagnostic::new(Code::UnknownGlyph, message).advise(self.glyph_advice(symbol))
            }
            Err(byte) => Diagnostic::new(Code::NotUtf8, format!("the byte 0x{byte:02X} is not UTF-8"))
                .advise("the file is in another encoding, or damaged; save it as UTF-8"),
        };
        let error = error.label(self.excerpt(skip, 1), cell_label(self.number, cell));
        self.findings.add_recurring(Some(mistake), error.in_case(self.number).in_cell(cell));
    }

    fn glyph_advice(&self, symbol: char) -> String {
        let table = &self.rules.table;
        let symbols = |tile: &Tile| glyph_list(tile.glyphs.iter().map(|&glyph| table.glyphs[glyph].symbol));
        let like = |other: char| {
            let tile = table.tile_of(table.glyphs.find(other)?);
            Some(format!("it looks like {}, a {}; type that instead", quote(other), quote(&tile.name)))
        };
        let all = table.glyphs.iter().map(|(_, glyph)| glyph.symbol);
        let wall = table.tiles.iter().find(|tile| tile.blocks && WALL_LIKE.contains(symbol));
        let other_case = symbol.to_lowercase().chain(symbol.to_uppercase()).find_map(like);
        if is_invisible(symbol) {
            "delete it, or type the row again".into()
        } else if let Some(wall) = wall {
            format!("in this ruleset a {} is {}\nthe tiles are {}", quote(&wall.name), symbols(wall), legend(table))
        } else if let Some(advice) = look_alike(symbol, all).filter(|_| !symbol.is_ascii()).and_then(like) {
            advice
        } else {
            other_case.into_iter().chain([format!("the tiles are {}", legend(table))]).collect::<Vec<_>>().join("\n")
        }
    }

    /// Several foreign glyphs are one mistake if the whole grid is right for a bundled ruleset.
    pub(super) fn recognise_other_legend(&mut self, case: &Case) {
        let foreign = self.findings.characters(Code::UnknownGlyph, self.number);
        if foreign.len() < 2 || self.number > 1 {
            return;
        }
        let table = &self.rules.table;
        let mut present = vec![false; table.glyphs.id_count()];
        (0..case.grid.cells.len()).for_each(|index| present[case.grid.cells.get(Cell::new(index))] = true);
        let known = (0..present.len()).filter(|&id| present[id]).map(|id| table.glyphs[GlyphId::new(id)].symbol);
        let symbols: Vec<char> = known.chain(foreign.iter().copied()).collect();
        let fitting = bundled::names().filter_map(|name| Rules::bundled(name).ok());
        let mut fitting: Vec<Rules> =
            fitting.filter(|other| symbols.iter().all(|&symbol| other.table.glyphs.has(symbol))).collect();
        fitting.sort_by_key(|other| other.table.glyphs.iter().count());
        let (Some(best), Some(first)) =
            (fitting.first(), self.findings.first_excerpt(Code::UnknownGlyph).filter(|_| !fitting.is_empty()))
        else {
            return;
        };
        let message = format!(
            "this grid has another puzzle's legend: {} are not tiles of {}",
            list(foreign.into_iter().map(describe), "and"),
            quote(&table.name)
        );
        let others = list(fitting.iter().take(3).map(|other| quote(other.name())), "and");
        let error = Diagnostic::new(Code::OtherLegend, message)
            .label(first, format!("the first of them, in case {}", self.number));
        let error = error.advise(format!(
            "its glyphs fit {others}; try `--rules {}`\nthe tiles here are {}",
            best.name(),
            legend(table)
        ));
        self.findings.withdraw(Code::UnknownGlyph);
        self.findings.add_recurring(Some((Code::OtherLegend, None)), error.in_case(self.number));
    }
}
