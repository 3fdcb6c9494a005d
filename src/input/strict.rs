//! What `--strict` adds: the declared ranges, and one exact way to write everything.

use super::Reader;
use super::findings::Mistake;
use super::lines::Ending;
use super::numbers::Token;
use crate::diagnostic::{Code, Diagnostic, Excerpt, characters};
use crate::model::{Bounds, Framing, GridStyle};
use std::io::Read;

impl<R: Read> Reader<'_, R> {
    /// Reports a slip of form, once for each kind. It is about the file, so it spoils no case's sizes.
    fn slip(&mut self, code: Code, message: &str, help: &str, place: impl FnOnce(&mut Self) -> Excerpt) {
        if self.options.strict && !self.findings.count_again(Mistake::Any(code), 1) {
            let error = Diagnostic::new(code, message).label(place(self), "here").advise(help);
            self.findings.add_first(Mistake::Any(code), error);
        }
    }

    /// Moves past a line of the input.
    pub(super) fn pass_line(&mut self) {
        if self.options.strict && self.trimmed(0).len() < self.lines.get(0).len() {
            let (indent, length) = self.alphabet.extent(self.lines.get(0));
            self.strict_spacing(if indent > 0 { 0 } else { length }, "a line neither starts nor ends with white space");
        }
        self.pass_line_of_json();
    }

    /// Moves past a row whose indentation is cells.
    pub(super) fn pass_padded_row(&mut self) {
        if self.options.strict {
            let (indent, length) = self.alphabet.extent(self.lines.get(0));
            if indent + length < characters(self.lines.get(0)).count() {
                self.strict_spacing(indent + length, "a row does not end with white space");
            }
        }
        self.pass_line_of_json();
    }

    /// Moves past a line that may be indented at will.
    pub(super) fn pass_line_of_json(&mut self) {
        let at_end = |this: &mut Self| this.excerpt(characters(this.lines.get(0)).count(), 1);
        match self.lines.ending() {
            Ending::LineFeed => {}
            Ending::Return => {
                let help = "save the file with LF line ends";
                self.slip(Code::StrictLineEnd, "this line ends in a carriage return", help, at_end);
            }
            Ending::EndOfFile => {
                self.slip(
                    Code::StrictEnding,
                    "the last line has no line feed",
                    "end the file with exactly one",
                    at_end,
                );
            }
        }
        self.lines.advance();
    }

    pub(super) fn strict_spacing(&mut self, skip: usize, rule: &str) {
        self.slip(Code::StrictSpacing, "this spacing is not as the format has it", rule, |this| this.excerpt(skip, 1));
    }

    /// For where the next line goes on with another part, or ends before its own part does.
    pub(super) fn strict_own_line(&mut self) {
        self.strict_spacing(0, "each part of a case has a line of its own, with no comma after it");
    }

    pub(super) fn strict_label(&mut self, label: Token) {
        self.slip(Code::StrictLabel, "this label is not part of the format", "remove it", |this| {
            this.token_excerpt(label)
        });
    }

    pub(super) fn strict_number(&mut self, skip: usize) {
        let help = "write it with no `+`, leading zero or `-0`";
        self.slip(Code::StrictNumber, "this number is not in its plain form", help, |this| this.excerpt(skip, 1));
    }

    pub(super) fn strict_blank_line(&mut self) {
        self.slip(Code::StrictBlankLine, "this blank line is not part of the format", "remove it", |this| {
            this.excerpt(0, 1)
        });
    }

    pub(super) fn check_strict_encoding(&mut self) {
        let Some(encoding) = self.lines.source.encoding else { return };
        let is_utf8 = encoding == encoding_rs::UTF_8;
        let message = if is_utf8 { "the file starts with a byte-order mark" } else { "the file is UTF-16" };
        let first_line = |this: &mut Self| {
            if this.lines.load(0) { this.excerpt(0, 1) } else { this.end_of_file() }
        };
        self.slip(Code::StrictEncoding, message, "save it as UTF-8 with no mark", first_line);
    }

    pub(super) fn check_strict_closing_zeros(&mut self) {
        if self.layout.framing == Framing::UntilZeros && self.options.strict {
            let error = Diagnostic::new(Code::StrictEnding, "the closing line of zeros is missing");
            self.findings.add(error.label(self.end_of_file(), "expected it after this line"));
        }
    }

    /// Checks the form of the next line, which holds numbers.
    pub(super) fn check_strict_numbers(&mut self) {
        if !self.options.strict {
            return;
        }
        let (indent, _) = self.alphabet.extent(self.lines.get(0));
        let line = String::from_utf8_lossy(self.trimmed(0)).into_owned();
        // Beside a JSON grid, numbers are published as a JSON array too.
        let is_array = self.alphabet.style == GridStyle::Json && line.starts_with('[') && line.ends_with(']');
        let mut before = ' ';
        for ((offset, symbol), skip) in line.char_indices().zip(indent..) {
            let digit_follows = line.as_bytes().get(offset + 1).is_some_and(u8::is_ascii_digit);
            let is_needless_zero = symbol == '0' && (before == '-' || !before.is_ascii_digit() && digit_follows);
            let is_needless_space = symbol.is_whitespace() && (symbol != ' ' || before == ' ');
            if is_needless_zero || symbol == '+' {
                self.strict_number(skip);
            } else if is_needless_space || !is_array && ",[]".contains(symbol) {
                self.strict_spacing(skip, "numbers are parted by one space");
            }
            before = symbol;
        }
    }

    pub(super) fn check_strict_range(&mut self, name: &str, value: i64, bounds: Option<Bounds>, token: Token) {
        let Some(Bounds { least, most, rule }) = bounds else { return };
        if self.options.strict && !(least..=most).contains(&value) {
            let message = format!("{name} is {value}, outside its range of {least} to {most}");
            let error = Diagnostic::new(Code::OutOfRange, message)
                .label(self.token_excerpt(token), if value < least { "too small" } else { "too large" })
                .label(self.rules.excerpt(rule), "the declared range");
            self.report(error);
        }
    }
}
