//! What a ruleset's glyphs make of a line: which characters are cells, and which are only white space.

use super::transcode::Transcoder;
use crate::diagnostic::characters;
use crate::diagnostic::words::{glyph_list, list};
use crate::model::{Cells, Glyphs, GridStyle, Table};
use crate::support::hardware::simd::{self, ByteSet};

pub struct Alphabet<'r> {
    pub glyphs: &'r Glyphs,
    /// Every byte but the ASCII glyphs.
    pub foreign: ByteSet,
    pub transcoder: Option<Transcoder>,
}

/// White space, and the mark with which DOS ends a file.
pub fn is_space(symbol: char) -> bool {
    symbol.is_whitespace() || symbol == '\u{1a}'
}

/// Each tile with its glyphs, for a message.
pub fn legend(table: &Table) -> String {
    let symbols = |glyphs: &[_]| glyph_list(glyphs.iter().map(|&glyph| table.glyphs[glyph].symbol));
    list(
        table
            .tiles
            .iter()
            .filter(|tile| !tile.glyphs.is_empty())
            .map(|tile| format!("{} {}", tile.name, symbols(&tile.glyphs))),
        "and",
    )
}

impl<'r> Alphabet<'r> {
    pub fn new(table: &'r Table) -> Self {
        let ascii: ByteSet = (0..128).filter(|&byte| table.glyphs.has(char::from(byte))).collect();
        Self { glyphs: &table.glyphs, foreign: ascii.complement(), transcoder: Transcoder::new(&table.glyphs) }
    }

    /// White space that is not a glyph.
    pub fn is_padding(&self, symbol: char) -> bool {
        is_space(symbol) && !self.glyphs.has(symbol)
    }

    /// White space between the cells of a `grid spaced`. The space itself is that even if it is a glyph.
    pub fn parts_cells(&self, symbol: char) -> bool {
        symbol == ' ' || self.is_padding(symbol)
    }

    pub fn trim<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        if let ([b'!'..=b'~', ..], [.., b'!'..=b'~']) = (line, line) {
            return line;
        }
        let line = &line[self.indent(line).len()..];
        let tail =
            line.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty()).map_or("", |chunk| chunk.valid());
        &line[..line.len() - (tail.len() - tail.trim_end_matches(|symbol| self.is_padding(symbol)).len())]
    }

    pub fn indent<'a>(&self, line: &'a [u8]) -> &'a str {
        if let [b'!'..=b'~', ..] = line {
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
        let cells =
            characters(line).take(4096).filter(|character| !character.is_ok_and(|symbol| self.is_padding(symbol)));
        cells.map(|character| if character.is_ok_and(|symbol| self.glyphs.has(symbol)) { 1 } else { -1 }).sum::<i32>()
            > 0
    }

    /// Appends the cells of a trimmed row, if it is all glyphs and regularly spaced, and returns how many.
    pub fn decode(&self, row: &[u8], style: GridStyle, cells: &mut Cells) -> Option<usize> {
        let before = cells.len();
        let clean = self.decode_ascii(row, style, cells) || {
            cells.truncate(before);
            self.decode_any(row, style, cells).is_some()
        };
        if !clean {
            cells.truncate(before);
        }
        clean.then(|| cells.len() - before)
    }

    fn decode_ascii(&self, row: &[u8], style: GridStyle, cells: &mut Cells) -> bool {
        let Cells::Narrow(codes) = cells else { return false };
        let before = codes.len();
        if style == GridStyle::Spaced {
            let (pairs, last) = row.as_chunks::<2>();
            if last.is_empty()
                || !pairs.iter().fold(true, |regular, pair| regular & (pair[1] == b' ') & (pair[0] != b' '))
            {
                return false;
            }
            codes.extend(pairs.iter().map(|pair| pair[0]));
            codes.extend(last);
        } else {
            codes.extend_from_slice(row);
        }
        simd::find(&codes[before..], &self.foreign).is_none()
    }

    fn decode_any(&self, row: &[u8], style: GridStyle, cells: &mut Cells) -> Option<()> {
        let mut symbols = std::str::from_utf8(row).ok()?.chars();
        while let Some(symbol) = symbols.next() {
            cells.push(self.glyphs.find(symbol)?.0);
            if style == GridStyle::Spaced && (self.parts_cells(symbol) || symbols.next().is_some_and(|gap| gap != ' '))
            {
                return None;
            }
        }
        Some(())
    }

    /// The bytes that no row in this style holds, however it is spaced.
    pub fn never_in_rows(&self, style: GridStyle) -> ByteSet {
        let mut never = self.foreign;
        let marks: &[u8] = if style == GridStyle::Json { b" \t[],\"\\" } else { b" \t" };
        marks.iter().for_each(|&byte| never.remove(byte));
        if self.glyphs.id_count() > 128 {
            (128..=255).for_each(|byte| never.remove(byte));
        }
        never
    }
}
