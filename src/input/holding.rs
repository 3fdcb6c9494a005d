//! The line of items held from the beginning.

use super::alphabet::is_space;
use super::findings::Mistake;
use super::{Lost, Reader};
use crate::diagnostic::words::{describe, glyph_list, look_alike, quote};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Case, Framing, GlyphId, ItemId, Part, RuleId, Stock, Table, Term, Tile};
use std::io::Read;

pub const BYTES_PER_GLYPH: usize = size_of::<(ItemId, GlyphId)>();

fn gives(tile: &Tile, item: ItemId) -> bool {
    tile.pickups().any(|(_, stock)| stock.item() == item)
}

/// The glyphs that may be listed as held.
pub fn held_glyphs(table: &Table, item: ItemId) -> impl Iterator<Item = GlyphId> {
    table.tiles.iter().filter(move |tile| gives(tile, item)).flat_map(|tile| tile.glyphs.iter().copied())
}

fn pickup(table: &Table, item: ItemId, symbol: char) -> Option<GlyphId> {
    table.glyphs.find(symbol).filter(|&glyph| gives(table.tile_of(glyph), item))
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
        part: usize,
        item: ItemId,
        none: &str,
        rule: RuleId,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let table = &self.rules.table;
        let what = || format!("its line of held items ({})", quote(&table.items[item.index()].name));
        let help = || Some(format!("write {} if none is held", quote(none)));
        self.lines.longest_row = None;
        if none.is_empty() {
            self.skip_to_line_that_may_be_blank(part)?;
            if !self.lines.load(0) || self.is_closing_fence(0) {
                return self.check_stream();
            }
        } else if !self.skip_spaces(self.blanks_before(part))? {
            return Err(self.missing_at_end(&what(), rule, help()));
        }
        if !self.is_holding(item, none, 0) && self.fits_after(part, 0) {
            if !none.is_empty() {
                self.missing_line(&what(), rule, help());
            }
            return Ok(());
        }
        if !self.says_none(none, 0) {
            self.take_held_glyphs(item, none, case)?;
        }
        self.pass_line();
        Ok(())
    }

    /// Where none is written as a blank line, that must not be skipped. But blank lines above held glyphs are only a gap,
    /// where no grid could begin.
    fn skip_to_line_that_may_be_blank(&mut self, part: usize) -> Result<(), Lost> {
        if self.blanks_before(part) > 0 && self.lines.load(0) && self.trimmed(0).is_empty() {
            self.lines.advance();
        }
        let may_be_grid = self.layout.framing != Framing::Single && self.case_opens_with_grid();
        if self
            .content_from(0)
            .is_some_and(|line| !may_be_grid && self.fits(part, line) && !self.fits_after(part, line))
        {
            self.skip_spaces(0)?;
        }
        Ok(())
    }

    fn take_held_glyphs(&mut self, item: ItemId, none: &str, case: &mut Case) -> Result<(), Lost> {
        let table = &self.rules.table;
        let text = self.trimmed(0).to_vec();
        let indent = self.alphabet.indent(self.lines.get(0)).chars().count();
        // A line in capitals, or in words, is one mistake.
        let mut has_fault = false;
        for (character, skip) in characters(&text).zip(indent..) {
            let symbol = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            if let Some(glyph) = pickup(table, item, symbol) {
                if self.lines.meter.push(&mut case.holding, (item, glyph)).is_err() {
                    let here = self.excerpt(skip, 1);
                    return Err(self.out_of_memory(here));
                }
            } else if is_gap(symbol) {
                self.strict_spacing(skip, "held items are written with nothing between them");
            } else if !has_fault {
                has_fault = true;
                self.report_once(Mistake::BadHeldGlyph(symbol), |this| {
                    bad_held_glyph(table, item, symbol, Some(none))
                        .label(this.excerpt(skip, 1), format!("held at the start of case {}", this.number))
                });
            }
        }
        Ok(())
    }
}

/// Adds the glyphs of `text` to what a case holds, for a case that was not read from a file.
pub fn hold_glyphs(table: &Table, text: &str, case: &mut Case) -> Result<(), Diagnostic> {
    let listed_item = |part: &Part| if let Part::Holding { item, .. } = part { Some(*item) } else { None };
    let items: Vec<ItemId> = table.layout.parts.iter().filter_map(listed_item).collect();
    let Some(&first) = items.first() else {
        let message = format!("{} has no `line holding` in its input", quote(&table.name));
        return Err(Diagnostic::new(Code::BadHeldGlyph, message));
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
    let pickups = || held_glyphs(table, item).map(|glyph| table.glyphs.get(glyph));
    let symbols = || pickups().filter_map(|glyph| glyph.symbol.character());
    let or_none = none.map_or(String::new(), |none| format!(", or write {} for none", quote(none)));
    let none_symbols = none.unwrap_or_default().chars();
    let mut help = format!("list any of {}{or_none}", glyph_list(symbols()));
    let Some(glyph) = table.glyphs.find(symbol) else {
        if !symbol.is_ascii()
            && let Some(plain) = look_alike(symbol, symbols().chain(none_symbols))
        {
            help = format!("it looks like {}; type that instead", quote(plain));
        }
        return Diagnostic::new(Code::BadHeldGlyph, format!("{} is not a {name}", describe(symbol))).advise(help);
    };
    let tile = table.tile_of(glyph);
    if is_gate_for(tile, item)
        && let Some(partner) = pickups().find(|other| other.ordinal == table.glyphs.get(glyph).ordinal)
    {
        help = format!("its {name} is {}", quote(partner.symbol));
        if look_alike(symbol, none_symbols).is_some() {
            help += &or_none;
        }
    }
    let message = format!("{} is a {}, not a {name}", describe(symbol), quote(&tile.name));
    Diagnostic::new(Code::BadHeldGlyph, message).advise(help)
}

fn is_gate_for(tile: &Tile, item: ItemId) -> bool {
    let matching = Stock::Matching(item);
    let is_held = |term: &Term| *term == Term::Held(matching);
    tile.clauses.iter().any(|clause| clause.verb.target() == Some(matching) || clause.reads(is_held))
}
