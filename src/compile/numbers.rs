//! Number tiles: gives each number to exactly one.

use super::lower::Lowering;
use crate::diagnostic::words::{describe, quote};
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Glyphs, Numbers, TileId};
use crate::support::limits::MAX_MATCHED_NUMBERS;
use crate::syntax::ast::{self, Action, Spanned};
use rangemap::RangeInclusiveMap;

/// The numbers that tiles have been given so far, with where each was listed.
pub type Claims = RangeInclusiveMap<i64, (TileId, Span)>;

impl Lowering<'_> {
    /// A list that has both numbers and glyphs is an error, and goes by its first entry.
    pub fn lists_numbers(&mut self, tile: &ast::Tile) -> bool {
        let is_numbers = |group: &Spanned<ast::Glyphs>| matches!(group.node, ast::Glyphs::Numbers(..));
        let first = &tile.glyphs[0];
        if let Some(other) = tile.glyphs.iter().chain(&tile.except).find(|group| is_numbers(group) != is_numbers(first))
        {
            let [own, others] = if is_numbers(first) { ["numbers", "glyphs"] } else { ["glyphs", "numbers"] };
            let error = Finding::new(Code::BadGlyph, "a tile lists numbers or glyphs, not both");
            self.report(error.label(other.span, others).label(first.span, own).advise("make two tiles of it"));
        }
        is_numbers(first)
    }

    /// Gives a tile its numbers, and says how many there are.
    pub fn list_numbers(&mut self, tile: &ast::Tile, id: TileId, glyphs: &mut Glyphs, claims: &mut Claims) -> u32 {
        self.check_number_clauses(tile);
        let mut length = 0_u32;
        for (index, group) in tile.glyphs.iter().enumerate() {
            let Some(numbers) = self.numbers(group, index + 1 == tile.glyphs.len()) else { continue };
            if let Some((known, &(owner, first))) = claims.overlapping(&numbers).next() {
                let shared = *known.start().max(numbers.start());
                self.number_listed_twice(
                    shared,
                    Spanned { node: id, span: group.span },
                    Spanned { node: owner, span: first },
                );
                continue;
            }
            claims.insert(numbers.clone(), (id, group.span));
            let own = &mut self.table.tiles[id.index()];
            own.glyphs.extend(glyphs.add_numbers(&numbers, id, length));
            let count = numbers.end().abs_diff(*numbers.start()).saturating_add(1);
            length = length.saturating_add(count.try_into().unwrap_or(u32::MAX));
            own.numbers.push(numbers);
        }
        length
    }

    fn numbers(&mut self, group: &Spanned<ast::Glyphs>, is_last: bool) -> Option<Numbers> {
        let ast::Glyphs::Numbers(first, last) = group.node else { return None };
        match last {
            Some(last) if last < first => {
                let help = format!("write `{last}..{first}`");
                self.refuse(Code::BadNumber, "this range runs backwards", group.span, "holds no number", &help);
                return None;
            }
            None if !is_last => {
                let help = "move it to the end of the list";
                self.refuse(
                    Code::BadNumber,
                    "only a tile's last range may be open",
                    group.span,
                    "has no upper end",
                    help,
                );
            }
            _ => {}
        }
        Some(first..=last.unwrap_or(i64::MAX))
    }

    fn check_number_clauses(&mut self, tile: &ast::Tile) {
        if let Some(left_out) = tile.except.first().filter(|group| matches!(group.node, ast::Glyphs::Numbers(..))) {
            let help = "list the numbers on each side instead, as in `0..4 6..9`";
            self.refuse(Code::Misplaced, "a number tile takes no `except`", left_out.span, "cannot be taken out", help);
        }
        if let Some(clause) = tile.clauses.iter().find(|clause| matches!(clause.action, Action::Value(_))) {
            let help = "the value of a number is the number itself";
            self.refuse(Code::Misplaced, "a number tile takes no `value` clause", clause.span, "remove this", help);
        }
    }

    fn number_listed_twice(&mut self, number: i64, again: Spanned<TileId>, first: Spanned<TileId>) {
        let name = |tile: TileId| quote(&self.table.tiles[tile.index()].name);
        let message = if again.node == first.node {
            format!("{number} is listed twice in tile {}", name(first.node))
        } else {
            format!("{number} is in two tiles, {} and {}", name(first.node), name(again.node))
        };
        let error =
            Finding::new(Code::GlyphTwice, message).label(again.span, "listed here").label(first.span, "and here");
        self.report(error.advise("a number belongs to one tile; split a range around it, as in `0..4 6..`"));
    }

    pub fn check_no_digit_is_a_glyph(&mut self, glyphs: &RangeInclusiveMap<u32, Span>, claims: &Claims) {
        let Some((_, &(_, numbers))) = claims.iter().next() else { return };
        let mut clashes = ('0'..='9').chain(['-']).filter_map(|symbol| Some((symbol, *glyphs.get(&symbol.into())?)));
        let Some((symbol, span)) = clashes.next() else { return };
        let help = match symbol {
            '-' => "it could not be told from a minus sign, so choose another".into(),
            digit => format!("write it as the number `{digit}`, with no quotes"),
        };
        let message = format!("{} cannot be a glyph in a ruleset that has a number tile", describe(symbol));
        self.report(
            Finding::new(Code::BadGlyph, message).label(span, "a glyph").label(numbers, "a number tile").advise(help),
        );
    }

    /// Whether a tile's list is short enough for `matching`.
    pub fn can_match(&mut self, tile: TileId) -> bool {
        let listing = self.listings[tile.index()];
        if self.table.tiles[tile.index()].numbers.is_empty() || listing.length <= MAX_MATCHED_NUMBERS {
            return true;
        }
        let message = format!("a tile with `matching` lists at most {MAX_MATCHED_NUMBERS} numbers");
        self.refuse(Code::FamilyLength, &message, listing.span, "too many", "give the range a nearer upper end");
        // So that its other clauses do not repeat this.
        self.listings[tile.index()].length = 0;
        false
    }
}
