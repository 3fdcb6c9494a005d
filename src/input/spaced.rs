//! Rows whose cells are words: glyphs or numbers, with white space, commas or semicolons between.

use super::alphabet::{Alphabet, first_character};
use super::bulk::{Taken, take_numbers};
use super::findings::Mistake;
use super::numbers::{Token, is_number, parse_number};
use super::{Lost, Reader, cell_label};
use crate::diagnostic::words::{count, quote};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Case, GlyphId, Position};
use std::io::Read;

/// What a character is to a spaced row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Gap,
    Comma,
    Cell,
}

/// One cell as it is written. An empty one stands at the comma that ends it.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a [u8],
    pub token: Token,
    /// What stands between it and the word before.
    gap: &'a [u8],
}

pub struct Words<'a> {
    alphabet: &'a Alphabet<'a>,
    rest: &'a [u8],
    skip: usize,
    /// A cell has come since the last comma.
    is_after_cell: bool,
}

impl Words<'_> {
    /// The class of the next character, and its bytes.
    #[inline]
    fn peek(&self) -> Option<(Class, usize)> {
        match *self.rest.first()? {
            byte @ ..128 => Some((self.alphabet.classes[usize::from(byte)], 1)),
            _ => first_character(self.rest).map(|(symbol, bytes)| (self.alphabet.class(symbol), bytes)),
        }
    }

    #[inline]
    fn pass(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
        self.skip += 1;
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    #[inline]
    fn next(&mut self) -> Option<Word<'a>> {
        let before = self.rest;
        loop {
            match self.peek()? {
                (Class::Gap, bytes) => self.pass(bytes),
                (Class::Comma, bytes) if std::mem::take(&mut self.is_after_cell) => self.pass(bytes),
                _ => break,
            }
        }
        let (start, skip) = (self.rest, self.skip);
        while let Some((Class::Cell, bytes)) = self.peek() {
            self.pass(bytes);
        }
        self.is_after_cell = true;
        Some(Word {
            text: &start[..start.len() - self.rest.len()],
            token: Token { skip, length: self.skip - skip },
            gap: &before[..before.len() - start.len()],
        })
    }
}

impl Alphabet<'_> {
    pub fn words<'a>(&'a self, line: &'a [u8]) -> Words<'a> {
        Words { alphabet: self, rest: line, skip: 0, is_after_cell: false }
    }

    #[inline]
    fn glyph_of(&self, word: &[u8]) -> Option<GlyphId> {
        if self.glyphs.has_numbers()
            && let Some(number) = parse_number(word)
        {
            return self.glyphs.find_number(number);
        }
        let mut symbols = str::from_utf8(word).ok()?.chars();
        let symbol = symbols.next()?;
        if symbols.next().is_none() { self.glyphs.find(symbol) } else { None }
    }
}

impl<R: Read> Reader<'_, R> {
    /// Appends the cells of the next line and notes where they stand, and says whether every word was a cell. If not,
    /// some of them may have been appended.
    pub(super) fn decode_words(&mut self, row: usize, case: &mut Case) -> Result<bool, Lost> {
        let start = self.lines.position(0);
        let (line, meter) = self.lines.next_with_meter();
        let mut taken = Taken::default();
        if let Some(quick) = &self.alphabet.quick_numbers {
            let separators = [b' ', b'\t', b',', b';']
                .map(|byte| if self.alphabet.classes[usize::from(byte)] == Class::Cell { b' ' } else { byte });
            let indent = line.iter().take_while(|&&byte| byte == b' ').count();
            let position = Position { skip: start.skip + indent, ..start };
            taken = match take_numbers(
                &line[indent..],
                &separators,
                position,
                (self.alphabet.glyphs, quick),
                case,
                meter,
            ) {
                Ok(taken) => Taken { bytes: indent + taken.bytes, ..taken },
                Err(_) => {
                    let here = self.excerpt(indent, 1);
                    return Err(self.out_of_memory(here));
                }
            };
        }
        let mut cells = taken.cells;
        for Word { text, token, .. } in (Words { skip: taken.bytes, ..self.alphabet.words(&line[taken.bytes..]) }) {
            let Some(glyph) = self.alphabet.glyph_of(text) else { return Ok(false) };
            case.grid.cells.push(glyph.0);
            let position = Position { skip: start.skip + token.skip, ..start };
            let noted = if self.alphabet.has_wide_cells() {
                case.origin.note_next(position, meter)
            } else {
                case.origin.note((row, cells), position, None, meter)
            };
            if noted.is_err() {
                let here = self.token_excerpt(token);
                return Err(self.out_of_memory(here));
            }
            cells += 1;
        }
        Ok(cells > 0)
    }

    /// Checks the form of the next line, which is a good row.
    pub(super) fn check_words(&mut self) {
        if self.alphabet.glyphs.has_numbers() {
            self.check_commas_within_numbers();
        }
        if !self.options.strict {
            return;
        }
        let words = || self.alphabet.words(self.lines.get(0));
        let odd_gap = words().skip(1).find(|word| word.gap != b" ").map(|word| {
            let gap_start = word.token.skip - characters(word.gap).count();
            gap_start + usize::from(word.gap.starts_with(b" "))
        });
        let (indent, length) = self.alphabet.extent(self.lines.get(0));
        let last_end = words().last().map_or(0, |word| word.token.skip + word.token.length);
        let is_unplain =
            |word: &Word| is_number(word.text) && matches!(word.text, [b'+' | b'0', _, ..] | [b'-', b'0', ..]);
        let odd_number = words().find(is_unplain).map(|word| word.token.skip);
        if let Some(skip) = odd_gap.or((last_end < indent + length).then_some(last_end)) {
            self.strict_spacing(skip, "cells are parted by one space");
        }
        if let Some(skip) = odd_number {
            self.strict_number(skip);
        }
    }

    /// Warns, once for a file, of a row such as `1,250 3,400` or `1,5;2,5`, where some cells are parted by a bare comma
    /// and others by no comma at all.
    fn check_commas_within_numbers(&mut self) {
        let line = self.trimmed(0);
        let has_other_gaps = memchr::memchr3(b' ', b';', b'\t', line).is_some();
        if !has_other_gaps || memchr::memchr(b',', line).is_none() || self.findings.has(Code::CommaInNumber) {
            return;
        }
        let words = || self.alphabet.words(self.lines.get(0)).skip(1);
        let Some(after_comma) = words().find(|word| word.gap == b"," && word.text[0].is_ascii_digit()) else { return };
        if words().any(|word| !word.gap.contains(&b',')) {
            let here = self.excerpt(after_comma.token.skip - 1, 1);
            let warning = Diagnostic::new(Code::CommaInNumber, "this comma may be meant as part of a number")
                .label(here, "read as parting two cells")
                .advise("write whole numbers with no comma in them, and part all the cells of a row alike");
            self.report(warning);
        }
    }

    /// Reports each word of the next line that is no cell, in a ruleset with a number tile.
    pub(super) fn words_of_faulty_row(&mut self, row: usize) {
        let line = self.lines.get(0).to_vec();
        let alphabet = self.alphabet.clone();
        for (column, word) in alphabet.words(&line).enumerate() {
            if !word.text.is_empty() && alphabet.glyph_of(word.text).is_none() {
                self.bad_word(word, (row, column));
            }
        }
    }

    fn bad_word(&mut self, Word { text, token, .. }: Word, cell: (usize, usize)) {
        if is_number(text) {
            return self.bad_number_cell(text, token, cell);
        }
        let has_digits = text.iter().any(u8::is_ascii_digit);
        let is_foreign = |character: Result<char, u8>| match character {
            Ok(symbol) => !(self.alphabet.glyphs.has(symbol) || has_digits && symbol.is_ascii_graphic()),
            Err(_) => true,
        };
        if let Some((character, skip)) =
            characters(text).zip(token.skip..).find(|&(character, _)| is_foreign(character))
        {
            return self.unknown_glyph(character, skip, cell);
        }
        self.report_once(Mistake::Any(Code::NotANumber), |this| {
            let written = String::from_utf8_lossy(text);
            let help = if written.contains(['[', ']']) {
                "remove the brackets, or write `grid json` in the rules".into()
            } else if written.contains('"') {
                "remove the quotes".into()
            } else if written.parse::<f64>().is_ok() {
                "write a whole number, in the digits 0 to 9 alone".into()
            } else {
                format!("put a space between cells; the tiles are {}", super::legend(&this.rules.table))
            };
            Diagnostic::new(Code::NotANumber, format!("{} is neither a whole number nor a glyph", quote(&written)))
                .label(this.token_excerpt(token), cell_label(this.number, cell))
                .advise(help)
                .in_cell(cell)
        });
    }

    /// Reports a whole number that no cell can be.
    pub(super) fn bad_number_cell(&mut self, text: &[u8], token: Token, cell: (usize, usize)) {
        let number = parse_number(text);
        let mistake = number.map_or(Mistake::Any(Code::TooLarge), Mistake::UnknownNumber);
        self.report_once(mistake, |this| {
            let mut error = match number {
                Some(number) => super::rule_faults::no_tile(&this.rules.table, number),
                None => Diagnostic::new(Code::TooLarge, "this cell is past the limit of a 64-bit number")
                    .advise(format!("a number is from {} to {}", i64::MIN, i64::MAX)),
            };
            if this.measure(0).cells_in_other_style.is_some() {
                error = error.advise(format!("if these are {}, put a space between them", count(text.len(), "cell")));
            }
            error.label(this.token_excerpt(token), cell_label(this.number, cell)).in_cell(cell)
        });
    }

    /// Reports the first cell of the next line that is left empty.
    pub(super) fn check_empty_cells(&mut self, row: usize) {
        let empty = self.alphabet.words(self.lines.get(0)).enumerate().find(|(_, word)| word.text.is_empty());
        let Some((cell, skip)) = empty.map(|(column, word)| ((row, column), word.token.skip)) else { return };
        self.report_once(Mistake::Any(Code::EmptyCell), |this| {
            Diagnostic::new(Code::EmptyCell, "the cell before this comma is empty")
                .label(this.excerpt(skip, 1), cell_label(this.number, cell))
                .advise("fill it in, or remove the comma")
                .in_cell(cell)
        });
    }
}
