//! What `--strict` adds: the declared ranges, and one exact way to write everything.

use super::Reader;
use super::lines::Ending;
use super::numbers::Token;
use crate::diagnostic::{Code, Diagnostic, Excerpt, characters};
use crate::model::{Bounds, Framing, GridStyle};
use crate::support::encoding::Encoding;
use std::io::Read;

impl<R: Read> Reader<'_, R> {
    /// Reports a slip of form, once for each kind. It is about the file, so it spoils no case's sizes.
    fn slip(&mut self, code: Code, message: &str, help: &str, place: impl FnOnce(&mut Self) -> Excerpt) {
        if self.options.strict && !self.findings.recur((code, None), 1) {
            let error = Diagnostic::new(code, message).label(place(self), "here").advise(help);
            self.findings.add_recurring(Some((code, None)), error);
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

    /// Moves past a line that may be indented at will.
    pub(super) fn pass_line_of_json(&mut self) {
        let at_end = |this: &mut Self| this.excerpt(characters(this.lines.get(0)).count(), 1);
        match self.lines.ending() {
            Ending::LineFeed => {}
            Ending::Return => self.slip(
                Code::StrictLineEnd,
                "this line ends in a carriage return",
                "save the file with LF line ends",
                at_end,
            ),
            Ending::EndOfFile => {
                self.slip(Code::StrictEnding, "the last line has no line feed", "end the file with exactly one", at_end)
            }
        }
        self.lines.advance();
    }

    pub(super) fn strict_spacing(&mut self, skip: usize, rule: &str) {
        self.slip(Code::StrictSpacing, "this spacing is not as the format has it", rule, |this| this.excerpt(skip, 1));
    }

    pub(super) fn strict_blank_line(&mut self) {
        self.slip(Code::StrictBlankLine, "this blank line is not part of the format", "remove it", |this| {
            this.excerpt(0, 1)
        });
    }

    pub(super) fn check_strict_encoding(&mut self) {
        let message = match self.lines.encoding() {
            Encoding::Utf8 => return,
            Encoding::MarkedUtf8 => "the file starts with a byte-order mark",
            Encoding::Utf16 { .. } => "the file is UTF-16",
        };
        let first_line = |this: &mut Self| {
            if this.lines.load(0) { this.excerpt(0, 1) } else { this.lines.excerpt_of_end(&this.file) }
        };
        self.slip(Code::StrictEncoding, message, "save it as UTF-8 with no mark", first_line);
    }

    pub(super) fn check_strict_closing_zeros(&mut self) {
        if self.layout.framing == Framing::UntilZeros && self.options.strict {
            let error = Diagnostic::new(Code::StrictEnding, "the closing line of zeros is missing");
            self.findings.add(error.label(self.lines.excerpt_of_end(&self.file), "expected it after this line"));
        }
    }

    /// Checks the form of the next line, which holds numbers.
    pub(super) fn check_strict_numbers(&mut self) {
        if !self.options.strict {
            return;
        }
        let (indent, _) = self.alphabet.extent(self.lines.get(0));
        let line: Vec<char> = String::from_utf8_lossy(self.trimmed(0)).chars().collect();
        // Beside a JSON grid, numbers are published as a JSON array too.
        let is_array =
            self.layout.grid_style() == GridStyle::Json && line.first() == Some(&'[') && line.last() == Some(&']');
        let at = |index: usize| line.get(index).copied().unwrap_or(' ');
        for (index, &symbol) in line.iter().enumerate() {
            let before = at(index.wrapping_sub(1));
            let padded = symbol == '0' && !before.is_ascii_digit() && (at(index + 1).is_ascii_digit() || before == '-');
            if padded || symbol == '+' {
                let help = "write it with no `+`, leading zero or `-0`";
                self.slip(Code::StrictNumber, "this number is not in its plain form", help, |this| {
                    this.excerpt(indent + index, 1)
                });
            } else if symbol == ' ' && before == ' '
                || symbol != ' ' && symbol.is_whitespace()
                || !is_array && ",[]".contains(symbol)
            {
                self.strict_spacing(indent + index, "numbers are parted by one space");
            }
        }
    }

    pub(super) fn check_strict_range(&mut self, name: &str, value: i64, bounds: Option<Bounds>, token: Token) {
        if let Some(Bounds { least, most, rule }) =
            bounds.filter(|bounds| self.options.strict && !(bounds.least..=bounds.most).contains(&value))
        {
            let error =
                Diagnostic::new(Code::OutOfRange, format!("{name} is {value}, outside its range of {least} to {most}"));
            let error = error.label(self.token_excerpt(token), if value < least { "too small" } else { "too large" });
            self.report(error.label(self.rules.excerpt(rule), "the declared range"));
        }
    }
}
