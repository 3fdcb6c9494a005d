//! The line of items held from the beginning.

use super::alphabet::is_space;
use super::{Lost, Reader};
use crate::diagnostic::words::{describe, glyph_list, look_alike, quote};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Case, Framing, GlyphId, ItemId, Part, RuleId, Stock, Table, Term};
use std::io::Read;

/// The glyphs that may be listed as held.
pub fn held_glyphs(table: &Table, item: ItemId) -> impl Iterator<Item = GlyphId> {
    let givers = table.tiles.iter().filter(move |tile| tile.pickups().any(|(_, stock)| stock.item() == item));
    givers.flat_map(|tile| tile.glyphs.iter().copied())
}

fn pickup(table: &Table, item: ItemId, symbol: char) -> Option<GlyphId> {
    table.glyphs.find(symbol).filter(|&glyph| table.tile_of(glyph).pickups().any(|(_, stock)| stock.item() == item))
}

/// Spaces and commas may stand between the glyphs.
fn is_gap(symbol: char) -> bool {
    is_space(symbol) || symbol == ','
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn is_holding(&self, item: ItemId, none: &str, line: usize) -> bool {
        let fits = |symbol: char| pickup(&self.rules.table, item, symbol).is_some() || is_gap(symbol);
        self.says_none(none, line) || characters(self.trimmed(line)).all(|character| character.is_ok_and(fits))
    }

    fn says_none(&self, none: &str, line: usize) -> bool {
        self.trimmed(line).trim_ascii() == none.as_bytes()
    }

    pub(super) fn holding(
        &mut self,
        index: usize,
        item: ItemId,
        none: &str,
        rule: RuleId,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let table = &self.rules.table;
        let what = || format!("its line of held items ({})", quote(&table.items[item.index()].name));
        let help = || Some(format!("write {} if none is held", quote(none)));
        self.lines.long_rows = None;
        if none.is_empty() {
            // None is written as a blank line, which must therefore not be skipped.
            if self.blanks_before(index) > 0 && self.lines.load(0) && self.trimmed(0).is_empty() {
                self.lines.advance();
            }
            // But blank lines above held glyphs are only a gap, where no grid could begin.
            let may_be_grid = self.layout.framing != Framing::Single && matches!(self.layout.parts[0], Part::Grid(_));
            if self
                .content_from(0, true)
                .is_some_and(|line| !may_be_grid && self.is_holding(item, none, line) && !self.fits_after(index, line))
            {
                self.skip_spaces(0)?;
            }
            if !self.lines.load(0) || self.is_closing_fence(0) {
                return self.check_stream();
            }
        } else if !self.skip_spaces(self.blanks_before(index))? {
            return Err(self.missing_at_end(&what(), rule, help()));
        }
        if !self.says_none(none, 0) {
            if !self.is_holding(item, none, 0) && self.fits_after(index, 0) {
                if !none.is_empty() {
                    self.missing_line(&what(), rule, help());
                }
                return Ok(());
            }
            self.held_glyphs(item, none, case);
        }
        self.pass_line();
        Ok(())
    }

    fn held_glyphs(&mut self, item: ItemId, none: &str, case: &mut Case) {
        let line = self.lines.get(0).to_vec();
        let (indent, length) = self.alphabet.extent(&line);
        let mut faulted = false;
        for (skip, character) in characters(&line).enumerate().skip(indent).take(length) {
            let symbol = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            match pickup(&self.rules.table, item, symbol) {
                Some(glyph) => case.holding.push((item, glyph)),
                None if is_gap(symbol) => self.strict_spacing(skip, "held items are written with nothing between them"),
                // A line in capitals, or in words, is one mistake.
                None if std::mem::replace(&mut faulted, true) => {}
                None if self.findings.recur((Code::BadHeldGlyph, Some(symbol)), 1) => {}
                None => {
                    let here = self.excerpt(skip, 1);
                    let error = bad_held_glyph(&self.rules.table, item, symbol, Some(none))
                        .label(here, format!("held at the start of case {}", self.number));
                    self.findings.add_recurring(Some((Code::BadHeldGlyph, Some(symbol))), error.in_case(self.number));
                }
            }
        }
    }
}

/// Adds the glyphs of `text` to what a case holds, for a case that was not read from a file.
pub fn hold_glyphs(table: &Table, text: &str, case: &mut Case) -> Result<(), Diagnostic> {
    let listed = table
        .layout
        .parts
        .iter()
        .filter_map(|part| if let Part::Holding { item, .. } = part { Some(*item) } else { None });
    let items: Vec<ItemId> = listed.collect();
    let Some(&first) = items.first() else {
        return Err(Diagnostic::new(
            Code::BadHeldGlyph,
            format!("{} has no `line holding` in its input", quote(&table.name)),
        ));
    };
    for symbol in text.chars() {
        match items.iter().find_map(|&item| Some((item, pickup(table, item, symbol)?))) {
            Some(held) => case.holding.push(held),
            None if is_gap(symbol) => {}
            None => return Err(bad_held_glyph(table, first, symbol, None)),
        }
    }
    Ok(())
}

fn bad_held_glyph(table: &Table, item: ItemId, symbol: char, none: Option<&str>) -> Diagnostic {
    let name = quote(&table.items[item.index()].name);
    let symbols = || held_glyphs(table, item).map(|glyph| table.glyphs[glyph].symbol);
    let or_none = none.map_or(String::new(), |none| format!(", or write {} for none", quote(none)));
    let general = format!("list any of {}{or_none}", glyph_list(symbols()));
    let Some(id) = table.glyphs.find(symbol) else {
        let alike =
            look_alike(symbol, symbols().chain(none.unwrap_or_default().chars())).filter(|_| !symbol.is_ascii());
        let help = alike.map_or(general, |plain| format!("it looks like {}; type that instead", quote(plain)));
        return Diagnostic::new(Code::BadHeldGlyph, format!("{} is not a {name}", describe(symbol))).advise(help);
    };
    let (tile, matching) = (table.tile_of(id), Stock::Matching(item));
    let is_its_gate = tile
        .clauses
        .iter()
        .any(|clause| clause.verb.target() == Some(matching) || clause.reads(|term| *term == Term::Held(matching)));
    let partner = held_glyphs(table, item)
        .map(|glyph| &table.glyphs[glyph])
        .find(|other| is_its_gate && other.ordinal == table.glyphs[id].ordinal);
    Diagnostic::new(Code::BadHeldGlyph, format!("{} is a {}, not a {name}", describe(symbol), quote(&tile.name)))
        .advise(partner.map_or(general, |partner| {
            let meant_none = none.is_some_and(|none| look_alike(symbol, none.chars()).is_some());
            format!("its {name} is {}{}", quote(partner.symbol), if meant_none { &or_none } else { "" })
        }))
}
