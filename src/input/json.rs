//! Reads a grid written as a JSON array of strings or of arrays, on one line or many.
//!
//! It is scanned here, not by a JSON library, because each cell needs its line and column, and other lines follow.

use super::alphabet::is_space;
use super::shape_faults::Outline;
use super::{Lost, Reader};
use crate::diagnostic::words::describe;
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::Case;
use std::io::Read;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expecting {
    Grid,
    Row,
    AfterRow,
    Cell,
    AfterCell,
    Nothing,
}

struct Scan {
    expecting: Expecting,
    /// Cells in the current row.
    column: usize,
}

type Characters<'a> = std::iter::Peekable<Box<dyn Iterator<Item = (usize, Result<char, u8>)> + 'a>>;

impl<R: Read> Reader<'_, R> {
    pub(super) fn json_rows(&mut self, outline: &mut Outline, case: &mut Case) -> Result<(), Lost> {
        let mut scan = Scan { expecting: Expecting::Grid, column: 0 };
        while scan.expecting != Expecting::Nothing {
            if !self.skip_spaces(0)? {
                let error = Diagnostic::new(
                    Code::CutOff,
                    format!("the file ends before the grid of case {} is closed", self.number),
                );
                self.report(error.label(self.lines.excerpt_of_end(&self.file), "expected `]`"));
                return Err(Lost);
            }
            let line = self.lines.get(0).to_vec();
            let mut rest: Characters =
                (Box::new(characters(&line).enumerate()) as Box<dyn Iterator<Item = _>>).peekable();
            while let Some((skip, character)) = rest.find(|(_, character)| !character.is_ok_and(is_space)) {
                self.json_token(
                    skip,
                    character.unwrap_or(char::REPLACEMENT_CHARACTER),
                    &mut rest,
                    &mut scan,
                    outline,
                    case,
                )?;
            }
            self.pass_line_of_json();
            self.check_area(outline)?;
        }
        Ok(())
    }

    fn json_token(
        &mut self,
        skip: usize,
        symbol: char,
        rest: &mut Characters,
        scan: &mut Scan,
        outline: &mut Outline,
        case: &mut Case,
    ) -> Result<(), Lost> {
        scan.expecting = match (scan.expecting, symbol) {
            (Expecting::Grid, '[') | (Expecting::AfterRow, ',') => Expecting::Row,
            (Expecting::Row, '[') | (Expecting::AfterCell, ',') => Expecting::Cell,
            (Expecting::Row, '"') => {
                let end = loop {
                    match self.json_character(rest, skip)? {
                        (end, None) => break end,
                        (skip, Some(character)) => {
                            self.json_cell(character, skip, (outline.rows, &mut scan.column), case)
                        }
                    }
                };
                self.json_row_end(end, scan, outline)?
            }
            (Expecting::Cell, '"') => {
                let (first, Some(character)) = self.json_character(rest, skip)? else {
                    return Err(self.bad_json(skip, "a cell is one glyph, but this string is empty".into()));
                };
                self.json_cell(character, first, (outline.rows, &mut scan.column), case);
                while let (skip, Some(_)) = self.json_character(rest, skip)? {
                    self.long_cell(skip, (outline.rows, scan.column - 1));
                }
                Expecting::AfterCell
            }
            (Expecting::Cell, '0'..='9') => {
                self.json_cell(Ok(symbol), skip, (outline.rows, &mut scan.column), case);
                while let Some((skip, _)) = rest.next_if(|(_, next)| next.is_ok_and(|next| next.is_ascii_digit())) {
                    self.long_cell(skip, (outline.rows, scan.column - 1));
                }
                Expecting::AfterCell
            }
            (Expecting::AfterCell, ']') => self.json_row_end(skip, scan, outline)?,
            (Expecting::AfterRow, ']') => {
                if self.height.value.is_some_and(|height| outline.rows < height) {
                    outline.next_line = Some(self.excerpt(skip, 1));
                }
                Expecting::Nothing
            }
            (expecting, _) => {
                let wanted = match expecting {
                    Expecting::Grid => "`[` to open the grid",
                    Expecting::Row => "a row, in double quotes or square brackets",
                    Expecting::Cell => "a cell, as a digit or in double quotes",
                    Expecting::AfterRow | Expecting::AfterCell => "a comma or `]`",
                    Expecting::Nothing => "the line to end with the grid",
                };
                return Err(self.bad_json(skip, format!("expected {wanted}, but found {}", describe(symbol))));
            }
        };
        Ok(())
    }

    /// The next character of a string and where it stands; none at the closing quote.
    fn json_character(
        &mut self,
        rest: &mut Characters,
        opened: usize,
    ) -> Result<(usize, Option<Result<char, u8>>), Lost> {
        match rest.next() {
            None => Err(self.bad_json(opened, "this string is never closed".into())),
            Some((skip, Ok('"'))) => Ok((skip, None)),
            Some((skip, Ok('\\'))) => match escaped(rest) {
                Some(symbol) => Ok((skip, Some(Ok(symbol)))),
                None => Err(self.bad_json(skip, "this is not a JSON escape; a backslash is written `\\\\`".into())),
            },
            Some((skip, character)) => Ok((skip, Some(character))),
        }
    }

    fn json_cell(
        &mut self,
        character: Result<char, u8>,
        skip: usize,
        (row, column): (usize, &mut usize),
        case: &mut Case,
    ) {
        let line = self.lines.position().0;
        match character.ok().and_then(|symbol| self.alphabet.glyphs.find(symbol)) {
            Some(glyph) if self.findings.errors() == 0 => {
                case.grid.cells.push(glyph.0);
                case.origin.note_spacing((row, *column), line, skip);
            }
            Some(glyph) => case.grid.cells.push(glyph.0),
            None => self.unknown_glyph(character, skip, (row, *column)),
        }
        *column += 1;
    }

    fn json_row_end(&mut self, skip: usize, scan: &mut Scan, outline: &mut Outline) -> Result<Expecting, Lost> {
        let length = std::mem::take(&mut scan.column);
        if length == 0 {
            return Err(self.bad_json(skip, "this row is empty".into()));
        }
        if Some(outline.rows) == self.height.value {
            outline.first_extra = Some(self.excerpt(skip, 1));
        }
        if outline.width.is_none() {
            outline.set_width(length, self.excerpt(skip, 1));
        }
        if outline.width == Some(length) {
            outline.add_good_rows(1);
        } else {
            let excerpt = outline.wants_excerpt().then(|| self.excerpt(skip, 1));
            outline.add_odd_row(length, excerpt, false);
        }
        Ok(Expecting::AfterRow)
    }

    fn bad_json(&mut self, skip: usize, message: String) -> Lost {
        let is_plain_grid = skip == 0 && self.alphabet.is_row_like(self.trimmed(0));
        let help = if skip == 0
            && !self.alphabet.glyphs.has('[')
            && self.trimmed(0).iter().skip(1).any(|&byte| byte == b'[')
        {
            "remove what stands before the `[`"
        } else if is_plain_grid {
            "to run a plain grid, add `--bare`"
        } else {
            r#"a JSON grid is written `["ab", "cd"]` or `[[0, 1], [1, 0]]`"#
        };
        let error = Diagnostic::new(Code::BadJson, message)
            .label(self.excerpt(skip, 1), format!("in the grid of case {}", self.number));
        self.report(error.advise(help));
        Lost
    }
}

/// The character that an escape stands for, read from after its backslash.
fn escaped(rest: &mut Characters) -> Option<char> {
    let mut next = || rest.next()?.1.ok();
    let unit = |next: &mut dyn FnMut() -> Option<char>| {
        (0..4).try_fold(0, |unit: u16, _| Some(unit << 4 | next()?.to_digit(16)? as u16))
    };
    match next()? {
        same @ ('"' | '\\' | '/') => Some(same),
        'u' => {
            let first = unit(&mut next)?;
            char::from_u32(first.into()).or_else(|| {
                let second = (next()? == '\\' && next()? == 'u').then(|| unit(&mut next))??;
                char::decode_utf16([first, second]).next()?.ok()
            })
        }
        letter => Some(['\u{8}', '\u{c}', '\n', '\r', '\t']["bfnrt".find(letter)?]),
    }
}
