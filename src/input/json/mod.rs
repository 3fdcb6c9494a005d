//! Reads a grid written as a JSON array of strings or of arrays, on one line or many. A stack is an array of such.
//!
//! serde_json is fed a byte at a time, and looks just one byte ahead. So the last byte fed is the first of the value that
//! it is about to read, or the one that it has just refused, and nothing after the grid is waited for.

mod numbers;

use super::alphabet::is_space;
use super::framing::SECOND_JSON_GRID;
use super::labels::Scanner;
use super::layer_faults::Stack;
use super::numbers::{Token, is_number};
use super::shape_faults::Outline;
use super::{Lost, Reader};
use crate::diagnostic::words::{describe, quote as quoted};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Case, Framing};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, SeqAccess, Visitor};
use std::cell::RefCell;
use std::io::{self, Read};

const COMMA: &str = "a comma or `]`";
const END_OF_LINE: &str = "the line to end with the grid";
const FLAT_FORM: &str = r#"a JSON grid is written `["ab", "cd"]` or `[[0, 1], [1, 0]]`"#;
const LAYERED_FORM: &str =
    r#"a JSON grid with layers is an array of grids: `[["ab", "cd"], ["ef", "gh"]]` or `[[[0, 1]], [[1, 0]]]`"#;
const BAD_ESCAPE: &str = "this is not a JSON escape; a backslash is written `\\\\`";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Stack,
    Layer,
    Grid,
    Row,
    Cell,
}

impl Element {
    fn description(self, has_numbers: bool) -> &'static str {
        match self {
            Self::Cell if has_numbers => "a cell, as a whole number or in double quotes",
            Self::Stack | Self::Grid => "`[` to open the grid",
            Self::Layer => "`[` to open a layer",
            Self::Row => "a row, in double quotes or square brackets",
            Self::Cell => "a cell, as a digit or in double quotes",
        }
    }
}

/// How far along its line something stands, in bytes and in characters.
#[derive(Clone, Copy, Default)]
struct Mark {
    offset: usize,
    skip: usize,
}

/// What the feed of bytes and the visitor of values share.
struct Scan<'a, 'r, R> {
    reader: &'a mut Reader<'r, R>,
    stack: Option<&'a mut Stack>,
    outline: &'a mut Outline,
    case: &'a mut Case,
    /// The character that was fed last. Within a string, it stays at the opening quote.
    last: Mark,
    next: Mark,
    is_in_string: bool,
    /// Cells in the current row.
    column: usize,
    /// The reason for the error that serde_json is passing up has been reported.
    is_lost: bool,
}

struct Feed<'s, 'a, 'r, R>(&'s RefCell<Scan<'a, 'r, R>>);

struct Expected<'s, 'a, 'r, R>(Element, &'s RefCell<Scan<'a, 'r, R>>);

impl<R: Read> Reader<'_, R> {
    pub(super) fn json_rows(
        &mut self,
        part: usize,
        stack: Option<&mut Stack>,
        outline: &mut Outline,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let (last, next) = Default::default();
        let whole = if stack.is_some() { Element::Stack } else { Element::Grid };
        let mut scan =
            Scan { reader: self, stack, outline, case, last, next, is_in_string: false, column: 0, is_lost: false };
        scan.begin_line()?;
        while !scan.reader.pass_grid_labels() {
            scan.begin_line()?;
        }
        scan.last = scan.find_content().unwrap_or_default();
        let scan = RefCell::new(scan);
        let mut parser = serde_json::Deserializer::from_reader(Feed(&scan));
        Expected(whole, &scan).deserialize(&mut parser).map_err(|_| Lost)?;
        scan.into_inner().end_grid(part)
    }
}

impl<R: Read> Read for Feed<'_, '_, '_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        buffer[0] = step::<_, _, serde_json::Error>(self.0, Scan::next_byte)?;
        Ok(1)
    }
}

/// Takes a step of the scan, and stops serde_json if that fails. No step is taken after that.
#[inline]
fn step<'a, 'r, R, T, E: de::Error>(
    scan: &RefCell<Scan<'a, 'r, R>>,
    work: impl FnOnce(&mut Scan<'a, 'r, R>) -> Result<T, Lost>,
) -> Result<T, E> {
    let mut scan = scan.borrow_mut();
    let result = if scan.is_lost { Err(Lost) } else { work(&mut scan) };
    scan.is_lost = result.is_err();
    result.map_err(|Lost| E::custom("reported"))
}

impl<'de, R: Read> DeserializeSeed<'de> for Expected<'_, '_, '_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        let Self(element, scan) = self;
        let first = scan.borrow().last_byte();
        let has_numbers = scan.borrow().has_numbers();
        match (element, first) {
            (Element::Row, Some(b'[')) if has_numbers => {
                step(scan, Scan::plain_row)?;
                parser.deserialize_seq(self)
            }
            (Element::Cell, Some(b'0'..=b'9' | b'-')) if has_numbers => {
                step(scan, Scan::wide_number)?;
                parser.deserialize_ignored_any(IgnoredAny).map(drop)
            }
            (Element::Layer, Some(b'[')) => {
                scan.borrow_mut().begin_layer();
                parser.deserialize_seq(self)
            }
            (Element::Stack | Element::Grid | Element::Row, Some(b'[')) => parser.deserialize_seq(self),
            (Element::Row | Element::Cell, Some(b'"')) => {
                scan.borrow_mut().is_in_string = true;
                // As bytes, so that one which is no glyph, or no character, is reported as that.
                parser.deserialize_bytes(self).or_else(|_| step(scan, |scan| Err(scan.bad_escape())))
            }
            (Element::Cell, Some(b'0'..=b'9')) => {
                step(scan, Scan::number)?;
                // It can fail only on a leading zero, which was just reported as a long cell.
                parser.deserialize_ignored_any(IgnoredAny).map(drop).or_else(|_| step(scan, |_| Err(Lost)))
            }
            _ => step(scan, |scan| Err(scan.misplaced(element))),
        }
    }
}

impl<'de, R: Read> Visitor<'de> for Expected<'_, '_, '_, R> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.0.description(self.1.borrow().has_numbers()))
    }

    fn visit_bytes<E: de::Error>(self, text: &[u8]) -> Result<(), E> {
        step(self.1, |scan| scan.string(self.0, text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let Self(array, scan) = self;
        let element = match array {
            Element::Stack => Element::Layer,
            Element::Layer | Element::Grid => Element::Row,
            Element::Row | Element::Cell => Element::Cell,
        };
        let mut is_empty = true;
        loop {
            let wanted = match elements.next_element_seed(Expected(element, scan)) {
                Ok(Some(())) => {
                    is_empty = false;
                    continue;
                }
                Ok(None) if !is_empty && array == Element::Row => return step(scan, Scan::end_row),
                Ok(None) if !is_empty && array == Element::Layer => return step(scan, Scan::end_layer),
                Ok(None) if !is_empty => return Ok(()),
                _ if scan.borrow().last_byte() == Some(b']') => element.description(scan.borrow().has_numbers()),
                _ => COMMA,
            };
            return step(scan, |scan| Err(scan.unexpected(wanted)));
        }
    }
}

impl<R: Read> Scan<'_, '_, R> {
    fn line(&self) -> &[u8] {
        self.reader.lines.get(0)
    }

    fn has_numbers(&self) -> bool {
        self.reader.alphabet.glyphs.has_numbers()
    }

    fn last_byte(&self) -> Option<u8> {
        if self.is_lost { None } else { self.line().get(self.last.offset).copied() }
    }

    fn symbol_at(&self, offset: usize) -> Option<char> {
        let rest = self.line().get(offset..)?;
        Some(characters(&rest[..rest.len().min(4)]).next()?.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// The first character that is left in the line and is not white space.
    fn find_content(&self) -> Option<Mark> {
        let mut mark = self.next;
        while let symbol = self.symbol_at(mark.offset)?
            && is_space(symbol)
        {
            mark = Mark { offset: mark.offset + symbol.len_utf8(), skip: mark.skip + 1 };
        }
        Some(mark)
    }

    /// Moves to a line that has something on it.
    fn begin_line(&mut self) -> Result<(), Lost> {
        self.next = Mark::default();
        if self.reader.skip_while(0, |text| Scanner::new(text).take_while(is_space).text.len() == text.len())? {
            return Ok(());
        }
        let message = format!("the file ends before the grid of case {} is closed", self.reader.number);
        let error = Diagnostic::new(Code::CutOff, message).label(self.reader.end_of_file(), "expected `]`");
        Err(self.reader.give_up(error))
    }

    #[inline]
    fn next_byte(&mut self) -> Result<u8, Lost> {
        let byte = match self.line().get(self.next.offset) {
            Some(&byte) if self.is_in_string => {
                self.next.offset += 1;
                return Ok(byte);
            }
            None if self.is_in_string => return Err(self.bad_json(self.last.skip, "this string is never closed")),
            Some(&byte) if byte.is_ascii_graphic() || byte == b' ' => byte,
            _ => return self.next_unusual_byte(),
        };
        self.last = self.next;
        self.next = Mark { offset: self.last.offset + 1, skip: self.last.skip + 1 };
        Ok(byte)
    }

    /// Feeds a space for a line's end and for any white space, of which JSON allows less than was released.
    #[cold]
    fn next_unusual_byte(&mut self) -> Result<u8, Lost> {
        let Some(symbol) = self.symbol_at(self.next.offset) else {
            self.reader.pass_line_of_json();
            self.begin_line()?;
            return Ok(b' ');
        };
        self.last = self.next;
        self.next = Mark { offset: self.last.offset + symbol.len_utf8(), skip: self.last.skip + 1 };
        Ok(if is_space(symbol) { b' ' } else { b'?' })
    }

    /// Takes the string that has just been read. Its line is walked beside it, since an escape is several characters.
    fn string(&mut self, element: Element, text: &[u8]) -> Result<(), Lost> {
        let quote = self.last;
        let mut mark = Mark { offset: quote.offset + 1, skip: quote.skip + 1 };
        let is_number = element == Element::Cell && self.has_numbers() && is_number(text);
        for (index, character) in characters(text).enumerate() {
            let escape_length = match (&self.line()[mark.offset..], character) {
                // Half of a surrogate pair.
                ([b'\\', ..], Err(_)) => return Err(self.bad_json(mark.skip, BAD_ESCAPE)),
                ([b'\\', b'u', ..], Ok(symbol)) => Some(6 * symbol.len_utf16()),
                ([b'\\', ..], _) => Some(2),
                _ => None,
            };
            if is_number {
                // It is taken whole, below.
            } else if element == Element::Row
                || index == 0 && !self.has_numbers()
                || text.len() == character.map_or(1, char::len_utf8)
            {
                self.cell(character, mark.skip)?;
            } else if self.has_numbers() {
                let message =
                    format!("{} is neither a whole number nor a glyph", quoted(String::from_utf8_lossy(text)));
                return Err(self.bad_json(quote.skip, &message));
            } else {
                self.reader.long_cell(mark.skip, (self.outline.rows, self.column - 1));
            }
            mark.offset += escape_length.unwrap_or(character.map_or(1, char::len_utf8));
            mark.skip += escape_length.unwrap_or(1);
        }
        if is_number {
            self.number_cell(text, Token { skip: quote.skip + 1, length: mark.skip - quote.skip - 1 })?;
        }
        self.is_in_string = false;
        self.last = mark;
        self.next.skip = mark.skip + 1;
        match element {
            Element::Row => self.end_row(),
            _ if text.is_empty() => Err(self.bad_json(quote.skip, "a cell is one glyph, but this string is empty")),
            _ => Ok(()),
        }
    }

    /// Takes the number that is about to be read. It must be one digit.
    fn number(&mut self) -> Result<(), Lost> {
        let Mark { offset, skip } = self.last;
        self.cell(Ok(self.line()[offset].into()), skip)?;
        for length in 1.. {
            match self.line().get(offset + length) {
                Some(b'0'..=b'9') => self.reader.long_cell(skip + length, (self.outline.rows, self.column - 1)),
                Some(b'.' | b'e' | b'E') => {
                    self.last = Mark { offset: offset + length, skip: skip + length };
                    return Err(self.unexpected(COMMA));
                }
                _ => break,
            }
        }
        Ok(())
    }

    #[inline]
    fn cell(&mut self, character: Result<char, u8>, skip: usize) -> Result<(), Lost> {
        let cell = (self.outline.rows, self.column);
        self.column += 1;
        let Some(glyph) = character.ok().and_then(|symbol| self.reader.alphabet.glyphs.find(symbol)) else {
            self.reader.unknown_glyph(character, skip, cell);
            return Ok(());
        };
        self.case.grid.cells.push(glyph.0);
        self.reader.note_origin(cell, skip, self.case)
    }

    fn end_row(&mut self) -> Result<(), Lost> {
        let length = std::mem::take(&mut self.column);
        let Self { reader, outline, last, .. } = self;
        if length == 0 {
            return Err(self.bad_json(self.last.skip, "this row is empty"));
        }
        if self.stack.is_none() && Some(outline.rows) == reader.height.value {
            outline.first_extra = Some(reader.excerpt(last.skip, 1));
        }
        if outline.width.is_none() {
            outline.set_width(length, reader.excerpt(last.skip, 1));
        }
        if outline.admits(length) {
            reader.add_admitted_row(length, outline)?;
        } else {
            outline.add_row(length, || reader.excerpt(last.skip, 1));
        }
        reader.check_area(outline)
    }

    fn begin_layer(&mut self) {
        if self.stack.as_ref().is_some_and(|stack| stack.depth == Some(stack.runs)) {
            self.outline.first_extra = Some(self.reader.excerpt(self.last.skip, 1));
        }
    }

    fn end_layer(&mut self) -> Result<(), Lost> {
        if let Some(stack) = &mut self.stack {
            stack.end_run(self.outline.rows, || self.reader.lines.excerpt(&self.reader.file, self.last.skip, 1));
        }
        Ok(())
    }

    fn end_grid(mut self, part: usize) -> Result<(), Lost> {
        let is_short = match &self.stack {
            Some(stack) => stack.depth > Some(stack.runs),
            None => self.reader.height.value > Some(self.outline.rows),
        };
        if is_short {
            self.outline.next_line = Some(self.reader.excerpt(self.last.skip, 1));
        }
        let Some(extra) = self.find_content() else {
            self.reader.pass_line_of_json();
            return Ok(());
        };
        if self.reader.pass_grid_before_more(part, self.next.offset) {
            return Ok(());
        }
        self.last = extra;
        Err(self.unexpected(END_OF_LINE))
    }

    fn form(&self) -> &'static str {
        if self.stack.is_some() { LAYERED_FORM } else { FLAT_FORM }
    }

    /// What stands here is no such element. If it is the very first, the arrays may be nested wrongly.
    fn misplaced(&mut self, element: Element) -> Lost {
        let (is_first, is_stack) = (self.outline.rows == 0 && self.column == 0, self.stack.is_some());
        let name = quoted(self.reader.rules.name());
        let (message, help) = match (element, self.last_byte()) {
            (Element::Layer, Some(b'"')) | (Element::Row, Some(b'0'..=b'9' | b'-')) if is_first && is_stack => (
                format!("this is a flat grid, but {name} reads layers"),
                format!("for a stack of one layer, put it in another pair of square brackets\n{LAYERED_FORM}"),
            ),
            (Element::Cell, Some(b'[')) if is_first && is_stack => {
                ("these arrays are nested too deeply for layers, rows and cells".into(), LAYERED_FORM.into())
            }
            (Element::Cell, Some(b'[')) if is_first => (
                "these arrays are nested too deeply for rows and cells".into(),
                format!("{FLAT_FORM}\nto read a stack of grids, write `grid json layers` in the rules"),
            ),
            _ => return self.unexpected(element.description(self.has_numbers())),
        };
        self.refuse(self.last.skip, &message, &help)
    }

    fn unexpected(&mut self, wanted: &str) -> Lost {
        let found = self.symbol_at(self.last.offset).unwrap_or(' ');
        let message = format!("expected {wanted}, but found {}", describe(found));
        let is_single = self.reader.layout.framing == Framing::Single;
        if wanted == END_OF_LINE && is_single && self.line()[self.last.offset..].contains(&b'[') {
            return self.refuse(self.last.skip, &message, SECOND_JSON_GRID);
        }
        self.bad_json(self.last.skip, &message)
    }

    fn bad_escape(&mut self) -> Lost {
        let backslash = memchr::memrchr(b'\\', &self.line()[..self.next.offset]).unwrap_or(self.last.offset);
        self.bad_json(characters(&self.line()[..backslash]).count(), BAD_ESCAPE)
    }

    fn bad_json(&mut self, skip: usize, message: &str) -> Lost {
        let has_label = !self.reader.alphabet.glyphs.has('[') && self.line().iter().skip(1).any(|&byte| byte == b'[');
        let help = match skip {
            0 if has_label => "remove what stands before the `[`, or make it a label, as in `grid = [`",
            0 if self.reader.is_row_like(0) => "to run a plain grid, add `--bare`",
            _ => self.form(),
        };
        self.refuse(skip, message, help)
    }

    fn refuse(&mut self, skip: usize, message: &str, help: &str) -> Lost {
        let label = format!("in the grid of case {}", self.reader.number);
        let error = Diagnostic::new(Code::BadJson, message).label(self.reader.excerpt(skip, 1), label);
        self.reader.give_up(error.advise(help))
    }
}
