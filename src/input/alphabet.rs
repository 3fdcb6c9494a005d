//! What a ruleset's glyphs make of a line: which characters are cells, and which are only white space.

use super::bulk::QuickNumbers;
use super::lines::RowBytes;
use super::spaced::Class;
use super::transcode::Transcoder;
use crate::diagnostic::characters;
use crate::diagnostic::words::list;
use crate::model::symbol_list;
use crate::model::{Cells, GlyphId, Glyphs, GridStyle, Table};
use crate::support::hardware::simd::{self, ByteSet};
use std::sync::Arc;

/// The characters of a line by which `is_row_like` judges it.
const SAMPLE: usize = 4096;

#[derive(Clone)]
pub struct Alphabet<'r> {
    pub glyphs: &'r Glyphs,
    pub style: GridStyle,
    /// Every byte but the ASCII glyphs.
    pub foreign: ByteSet,
    pub transcoder: Option<Arc<Transcoder>>,
    /// `class` for each ASCII character.
    pub classes: [Class; 128],
    /// If cells are wide.
    pub quick_numbers: Option<Arc<QuickNumbers>>,
}

/// The first character of a text and its bytes. A byte that is not UTF-8 is one replacement character.
#[inline]
pub fn first_character(text: &[u8]) -> Option<(char, usize)> {
    match *text.first()? {
        byte @ ..128 => Some((byte.into(), 1)),
        _ => Some(match characters(&text[..text.len().min(4)]).next()? {
            Ok(symbol) => (symbol, symbol.len_utf8()),
            Err(_) => (char::REPLACEMENT_CHARACTER, 1),
        }),
    }
}

/// White space, and the mark with which DOS ends a file.
pub fn is_space(symbol: char) -> bool {
    symbol.is_whitespace() || symbol == '\u{1a}'
}

/// Glyphs as the rules would list them, for a message.
pub fn symbols(table: &Table, glyphs: &[GlyphId]) -> String {
    symbol_list(glyphs.iter().map(|&glyph| table.glyphs.get(glyph).symbol))
}

/// Each tile with its glyphs, for a message.
pub fn legend(table: &Table) -> String {
    let drawn = table.tiles.iter().filter(|tile| !tile.glyphs.is_empty());
    list(drawn.map(|tile| format!("{} {}", tile.name, table.listing(tile))), "and")
}

impl<'r> Alphabet<'r> {
    pub fn new(table: &'r Table, style: GridStyle) -> Self {
        let ascii: ByteSet = (0..128).filter(|&byte| table.glyphs.has(char::from(byte))).collect();
        let (foreign, transcoder) = (ascii.complement(), Transcoder::new(&table.glyphs).map(Arc::new));
        let mut alphabet = Self {
            glyphs: &table.glyphs,
            style,
            foreign,
            transcoder,
            classes: [Class::Cell; 128],
            quick_numbers: None,
        };
        alphabet.quick_numbers = alphabet.has_wide_cells().then(|| Arc::new(QuickNumbers::new(&table.glyphs)));
        alphabet.classes = std::array::from_fn(|byte| alphabet.class(char::from(byte as u8)));
        alphabet
    }

    /// Whether a cell may be written with several characters.
    #[inline]
    pub fn has_wide_cells(&self) -> bool {
        self.glyphs.has_numbers() && self.style != GridStyle::Packed
    }

    /// Whether a character is a cell, or may be part of one.
    pub fn is_known(&self, symbol: char) -> bool {
        self.glyphs.has(symbol) || self.has_wide_cells() && matches!(symbol, '0'..='9' | '-')
    }

    /// The space parts the cells of a `grid spaced` even if it is a glyph.
    pub fn class(&self, symbol: char) -> Class {
        if symbol == ' ' || self.is_padding(symbol) {
            Class::Gap
        } else if self.is_comma(symbol) {
            Class::Comma
        } else {
            Class::Cell
        }
    }

    /// White space that is not a glyph.
    fn is_padding(&self, symbol: char) -> bool {
        is_space(symbol) && !self.glyphs.has(symbol)
    }

    /// What may stand between the cells of a `grid spaced`.
    pub fn parts_cells(&self, symbol: char) -> bool {
        self.class(symbol) != Class::Cell
    }

    /// A comma or semicolon that is not a glyph.
    pub fn is_comma(&self, symbol: char) -> bool {
        matches!(symbol, ',' | ';') && !self.glyphs.has(symbol)
    }

    /// What people put between cells, whatever the rules ask for.
    pub fn may_part_cells(&self, symbol: char) -> bool {
        self.is_padding(symbol) || self.is_comma(symbol)
    }

    pub fn trim<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let mut line = &line[self.indent(line).len()..];
        while let [rest @ .., last @ ..=b' '] = line
            && self.is_padding(char::from(*last))
        {
            line = rest;
        }
        if line.last().is_none_or(u8::is_ascii_graphic) {
            return line;
        }
        let tail = match line.utf8_chunks().last() {
            Some(chunk) if chunk.invalid().is_empty() => chunk.valid(),
            _ => "",
        };
        let padding = tail.len() - tail.trim_end_matches(|symbol| self.is_padding(symbol)).len();
        &line[..line.len() - padding]
    }

    pub fn indent<'a>(&self, line: &'a [u8]) -> &'a str {
        if line.first().is_none_or(u8::is_ascii_graphic) {
            return "";
        }
        let head = line.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        &head[..head.len() - head.trim_start_matches(|symbol| self.is_padding(symbol)).len()]
    }

    /// The characters before a line's content, and in it.
    pub fn extent(&self, line: &[u8]) -> (usize, usize) {
        (self.indent(line).chars().count(), characters(self.trim(line)).count())
    }

    /// Whether most of a line is glyphs, spaces aside.
    pub fn is_row_like(&self, line: &[u8]) -> bool {
        let vote = |character: Result<char, u8>| match character {
            Ok(symbol) if self.is_known(symbol) => 1,
            Ok(symbol) if is_space(symbol) || self.style == GridStyle::Spaced && self.is_comma(symbol) => 0,
            _ => -1,
        };
        characters(&line[..line.len().min(4 * SAMPLE)]).take(SAMPLE).map(vote).sum::<i32>() > 0
    }

    /// Appends the cells of a trimmed row, and says whether it was all glyphs and regularly spaced. If not, some of them
    /// may have been appended.
    pub fn decode(&self, row: &[u8], cells: &mut Cells) -> bool {
        let before = cells.len();
        if self.decode_ascii(row, cells) {
            return true;
        }
        cells.truncate(before);
        let Ok(row) = str::from_utf8(row) else { return false };
        let mut symbols = row.chars();
        while let Some(symbol) = symbols.next() {
            let Some(glyph) = self.glyphs.find(symbol) else { return false };
            cells.push(glyph.0);
            if self.style == GridStyle::Spaced && (symbol == ' ' || symbols.next().is_some_and(|gap| gap != ' ')) {
                return false;
            }
        }
        true
    }

    fn decode_ascii(&self, row: &[u8], cells: &mut Cells) -> bool {
        let Cells::Narrow(codes) = cells else { return false };
        let before = codes.len();
        if self.style == GridStyle::Spaced {
            let (pairs, last) = row.as_chunks::<2>();
            // With no early exit, so that it becomes vector code.
            let words = pairs.iter().map(|&pair| u16::from_le_bytes(pair));
            let is_irregular = |word: u16| u16::from((word >> 8 != 0x20) | (word == 0x2020));
            let is_regular = words.clone().fold(0, |any, word| any | is_irregular(word)) == 0;
            if last.is_empty() || !is_regular {
                return false;
            }
            codes.extend(words.map(|word| word as u8));
            codes.extend(last);
        } else {
            codes.extend_from_slice(row);
        }
        simd::find(&codes[before..], &self.foreign).is_none()
    }

    fn has_glyphs_beyond_ascii(&self) -> bool {
        self.glyphs.iter().any(|(_, glyph)| glyph.symbol.character().is_some_and(|symbol| !symbol.is_ascii()))
    }

    pub fn row_bytes(&self) -> RowBytes {
        let is_json = self.style == GridStyle::Json;
        let symbols = self.glyphs.iter().filter_map(|(_, glyph)| glyph.symbol.character());
        let cells = symbols.filter(|&symbol| symbol != ' ' || self.style != GridStyle::Spaced);
        let mut of_cells: ByteSet = cells.map(|symbol| symbol.encode_utf8(&mut [0; 4]).as_bytes()[0]).collect();
        let mut marks: &[u8] = if self.style == GridStyle::Spaced { b" \t,;" } else { b" \t" };
        if self.has_wide_cells() {
            (b'0'..=b'9').for_each(|digit| of_cells.insert(digit));
        }
        if is_json {
            of_cells.insert(b'\\');
            marks = b" \t[],\"\\";
        }
        let has_wide_glyphs = self.has_glyphs_beyond_ascii();
        let may_be_in_row = |byte: u8| {
            if byte.is_ascii() { self.is_known(byte.into()) || marks.contains(&byte) } else { has_wide_glyphs }
        };
        let foreign = (0..=u8::MAX).filter(|&byte| !may_be_in_row(byte)).collect();
        RowBytes { of_cells, foreign, are_counted: is_json }
    }
}
