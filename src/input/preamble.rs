//! What stands before the first case: a title, a code fence, and the number of cases.

use super::alphabet::Alphabet;
use super::labels::Scanner;
use super::numbers::{NUMBER_OF_CASES, count_in, count_labelled};
use super::{Lost, Reader};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Bounds, Framing, GridStyle, Layout, Part};
use std::io::Read;
use std::sync::Arc;

/// Lines of text that may stand above a numeric first line.
const TITLE_LINES: usize = 3;

/// The label that the number of cases may have with no `=` or `:`.
const CASES: &str = "cases";

impl<R: Read> Reader<'_, R> {
    pub(super) fn preamble(&mut self) -> Result<(), Lost> {
        let mut has_content = self.skip_blank(0)?;
        self.check_strict_encoding();
        let first_numbers = match (self.layout.framing, &self.layout.parts[0]) {
            (Framing::Counted(_), _) => Some(vec![CASES]),
            (_, Part::Numbers(fields, _)) => Some(self.names_of(fields)),
            _ => None,
        };
        if has_content && let Some(names) = &first_numbers {
            self.skip_title(names)?;
        }
        if has_content && self.is_fence(0) {
            self.skip_text("a code fence");
            self.is_fenced = true;
            has_content = self.skip_blank(0)?;
        }
        if !has_content && !self.may_be_empty() {
            let error = Diagnostic::new(Code::Empty, "the input is empty").label(self.end_of_file(), "nothing to read");
            return Err(self.give_up(error.advise(self.layout_advice())));
        }
        if has_content {
            self.settle_bare_style();
        }
        let Some(names) = first_numbers else { return Ok(()) };
        self.skip_title(&names)?;
        if !self.may_give(&names, 0) && self.looks_like_bare_grid() {
            let help = format!("to run a plain grid, add `--bare`\n{}", self.layout_advice());
            let error = Diagnostic::new(Code::BareGrid, "this looks like a grid with no header")
                .label(self.whole_line(), "expected numbers here");
            return Err(self.give_up(error.advise(help)));
        }
        if let Framing::Counted(bounds) = self.layout.framing {
            return self.count_of_cases(bounds);
        }
        self.skip_unexpected_count(names.len());
        Ok(())
    }

    /// With a number tile and no `input` block, nothing says how a bare grid is written. Its first row shows it.
    fn settle_bare_style(&mut self) {
        let table = &self.rules.table;
        if !self.options.bare || table.layout.is_stated || !table.glyphs.has_numbers() {
            return;
        }
        let is_spaced =
            |symbol: char| !table.glyphs.has(symbol) && (symbol == '-' || self.alphabet.parts_cells(symbol));
        if characters(self.trimmed(0)).any(|character| character.is_ok_and(is_spaced)) {
            self.layout = Arc::new(Layout::of_grid(GridStyle::Spaced));
            self.alphabet = Alphabet::new(table, GridStyle::Spaced);
            self.lines.row_bytes = self.alphabet.row_bytes();
        }
    }

    /// Whether a line is a code fence, and could not be a row that is due.
    fn is_fence(&self, line: usize) -> bool {
        let numbers_are_due = self.number == 0 && !self.case_opens_with_grid();
        match self.lines.get(line).trim_ascii_start() {
            [b'`', b'`', b'`', ..] => numbers_are_due || !self.alphabet.glyphs.has('`'),
            [b'~', b'~', b'~', ..] => !self.alphabet.glyphs.has('~'),
            _ => false,
        }
    }

    pub(super) fn is_closing_fence(&self, line: usize) -> bool {
        self.number > 0 && self.is_fence(line)
    }

    pub(super) fn skip_text(&mut self, what: &str) {
        self.warn_of_skipping(what, "not part of the input");
        self.lines.advance();
    }

    pub(super) fn warn_of_skipping(&mut self, what: &str, label: &str) {
        let mut warning = Diagnostic::new(Code::SkippedText, format!("skipped {what}")).label(self.whole_line(), label);
        if self.options.strict {
            warning.deny();
        }
        self.report(warning);
    }

    /// Skips words that stand above the first line, if that line has the numbers of these names.
    fn skip_title(&mut self, names: &[&str]) -> Result<(), Lost> {
        let mut line = 0;
        for titles in 1..=TITLE_LINES {
            // `Level: 1` is a title only above a plain line of the numbers.
            let is_labelled = self.may_give(names, line);
            let label = Scanner::new(self.trimmed(line)).labels(names[0]);
            if !self.is_title(line) || is_labelled && !label.is_some_and(|label| label.may_be_title) {
                break;
            }
            let Some(next) = self.content_from(line + 1) else { break };
            let is_plain = count_in(self.lines.get(next)) == Some(names.len());
            if is_plain || self.is_fence(next) || !is_labelled && self.may_give(names, next) {
                for _ in 0..titles {
                    self.skip_text("a title");
                    self.skip_blank(usize::MAX)?;
                }
                break;
            }
            // Two lines of one length, all glyphs, are a grid.
            if self.trimmed(line).len() == self.trimmed(next).len() && self.is_row_like(line) {
                break;
            }
            line = next;
        }
        Ok(())
    }

    fn is_title(&self, line: usize) -> bool {
        let text = String::from_utf8_lossy(self.trimmed(line));
        let is_all_glyphs = text.chars().all(|symbol| self.alphabet.glyphs.has(symbol));
        let is_row = is_all_glyphs && !text.chars().all(char::is_alphanumeric);
        let opens_with_number = text.trim_start_matches(['-', '+', '[']).starts_with(char::is_numeric);
        let letters = text.chars().filter(|symbol| symbol.is_alphabetic()).count();
        !is_row && !opens_with_number && !self.is_fence(line) && letters >= 2
    }

    fn looks_like_bare_grid(&mut self) -> bool {
        let numbers = count_in(self.lines.get(0));
        let below = self.content_from(1);
        let text = self.trimmed(0);
        let opens_with_digit = text.first().is_some_and(u8::is_ascii_digit);
        let has_spaces = text.contains(&b' ');
        match below {
            None => self.is_row_like(0) && !opens_with_digit,
            Some(below) if characters(self.trimmed(below)).count() != characters(text).count() => false,
            Some(_) if self.is_row_like(0) => numbers.is_some() || !opens_with_digit || !has_spaces,
            Some(_) => !opens_with_digit && !has_spaces,
        }
    }

    fn count_of_cases(&mut self, bounds: Option<Bounds>) -> Result<(), Lost> {
        let opens_with_numbers = matches!(self.layout.parts[0], Part::Numbers(..));
        if count_labelled(self.lines.get(0), &[CASES]) != Some(1) && opens_with_numbers && self.fits(0, 0) {
            let message = "the number of cases must come first, but this looks like a case's header";
            let error =
                Diagnostic::new(Code::MissingCount, message).label(self.whole_line(), "expected one number above this");
            self.report(error.advise("add a first line with the number of cases, such as `1`"));
            self.count_is_lost = true;
            return Ok(());
        }
        self.number_line(&[CASES], None, |this, _, value, token| {
            if value < 0 {
                let error =
                    Diagnostic::new(Code::BadSize, format!("{NUMBER_OF_CASES} is {value}, but cannot be below 0"))
                        .label(this.token_excerpt(token), "below 0");
                return this.report(error);
            }
            this.check_strict_range(NUMBER_OF_CASES, value, bounds, token);
            this.promised.set(value as usize, &this.lines, token);
        });
        self.pass_line();
        self.count_is_lost = self.promised.value.is_none();
        let can_go_on = !self.count_is_lost || self.content_from(0).is_some_and(|line| self.fits(0, line));
        if can_go_on { Ok(()) } else { Err(Lost) }
    }

    fn skip_unexpected_count(&mut self, wanted: usize) {
        let is_lone_number = wanted > 1 && count_in(self.lines.get(0)) == Some(1);
        // Where a header may spread over lines, only a whole one below shows that this is no part of it.
        let is_header = |this: &Self, line: usize| match this.parts_may_share_lines() {
            true => count_in(this.lines.get(line)) == Some(wanted) && this.opens_with_number("", line),
            false => this.fits(0, line),
        };
        if is_lone_number && self.content_from(1).is_some_and(|next| is_header(self, next)) {
            let message =
                format!("this looks like a number of cases, which {} does not read", quote(self.rules.name()));
            let error = Diagnostic::new(Code::UnexpectedHeader, message).label(self.whole_line(), "remove this line");
            self.report(error.advise(self.layout_advice()));
            self.count_is_lost = true;
            self.lines.advance();
        }
    }
}
