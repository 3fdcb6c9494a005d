//! The cells of a JSON grid, in a ruleset with a number tile.

use super::{Mark, Scan};
use crate::input::Lost;
use crate::input::bulk::take_numbers;
use crate::input::numbers::{Token, parse_number};
use crate::model::Position;
use std::io::Read;

/// The bytes of the sign and digits that a text starts with.
#[inline]
fn number_length(text: &[u8]) -> usize {
    let sign = usize::from(text.first() == Some(&b'-'));
    sign + text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Whether a sign and digits are a number as JSON has them.
#[inline]
fn is_json_integer(text: &[u8]) -> bool {
    !matches!(text, [] | [b'-'] | [b'0', _, ..] | [b'-', b'0', _, ..])
}

impl<R: Read> Scan<'_, '_, R> {
    /// Takes the number that is about to be read, in a ruleset with a number tile.
    pub(super) fn wide_number(&mut self) -> Result<(), Lost> {
        let Mark { offset, skip } = self.last;
        let rest = &self.line()[offset..];
        let text = rest[..number_length(rest)].to_vec();
        let is_fraction = matches!(rest.get(text.len()), Some(b'.' | b'e' | b'E'));
        if is_fraction || !is_json_integer(&text) {
            let message = "a cell is a whole number, with no fraction, exponent or leading zero";
            return Err(self.bad_json(skip, message));
        }
        self.number_cell(&text, Token { skip, length: text.len() })
    }

    pub(super) fn number_cell(&mut self, text: &[u8], token: Token) -> Result<(), Lost> {
        let cell = (self.outline.rows, self.column);
        self.column += 1;
        let Some(glyph) = parse_number(text).and_then(|number| self.reader.alphabet.glyphs.find_number(number)) else {
            self.reader.bad_number_cell(text, token, cell);
            return Ok(());
        };
        self.case.grid.cells.push(glyph.0);
        self.reader.note_origin(cell, token.skip, self.case)
    }

    /// Takes in bulk the good numbers that open the row about to be read, each with its comma, and moves the feed past
    /// them. The row's last cell, and anything unusual, are left to serde_json.
    pub(super) fn plain_row(&mut self) -> Result<(), Lost> {
        let (start, alphabet) = (self.reader.lines.position(0), &self.reader.alphabet);
        let (Some(quick), (line, meter)) = (&alphabet.quick_numbers, self.reader.lines.next_with_meter()) else {
            return Ok(());
        };
        let spaces = line[self.next.offset..].iter().take_while(|&&byte| byte == b' ').count();
        let first = Mark { offset: self.next.offset + spaces, skip: self.next.skip + spaces };
        let position = Position { skip: start.skip + first.skip, ..start };
        let Ok(taken) = take_numbers(&line[first.offset..], b",", position, (alphabet.glyphs, quick), self.case, meter)
        else {
            let here = self.reader.excerpt(first.skip, 1);
            return Err(self.reader.out_of_memory(here));
        };
        self.column += taken.cells;
        self.next = Mark { offset: first.offset + taken.bytes, skip: first.skip + taken.bytes };
        Ok(())
    }
}
