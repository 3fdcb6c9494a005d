//! What stands around the cases: fences and titles, the count, the closing zeros, and the end of the file.

use super::lines::Trouble;
use super::numbers::{self, Stated};
use super::{Lost, Reader};
use crate::diagnostic::words::{count, quote};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Bounds, Framing, Part};
use crate::support::limits::{MAX_BLANK_LINES, MAX_BYTES_AFTER_ERROR, MAX_LINE_BYTES, MAX_LINES_AFTER_ERROR};
use std::io::Read;

/// Lines of text that may stand above a numeric first line.
const TITLE_LINES: usize = 3;

#[derive(Default)]
pub struct Progress {
    pub finished: bool,
    opened: bool,
    fenced: bool,
    promised: Stated,
    /// The count is missing, broken or unexpected, so cases are read until the file ends.
    count_is_lost: bool,
    /// Bytes and lines read when the first error was found.
    first_error: Option<(u64, u64)>,
}

impl<R: Read> Reader<'_, R> {
    /// Moves to the first line of the next case, if there is to be one.
    pub(super) fn begin_case(&mut self) -> Result<bool, Lost> {
        self.lines.long_rows = None;
        if let Part::Grid(style) = self.layout.parts[0] {
            self.expect_rows(style, None);
        }
        if !std::mem::replace(&mut self.progress.opened, true) {
            self.open()?;
        }
        let separated = self.number > 0 && self.layout.case_is_open_ended();
        let has_content = match self.layout.parts[0] {
            Part::Grid(_) => self.skip_blank(usize::from(separated))?,
            _ => self.skip_spaces(usize::from(separated))?,
        };
        let expected = self.expects_another_case();
        let zeros = has_content
            && self.layout.framing == Framing::UntilZeros
            && numbers::are_zeros(self.lines.get(0))
            && self.may_open_case(0);
        match (has_content, expected) {
            (true, true) if !zeros => {
                self.number += 1;
                return Ok(true);
            }
            (true, true) => {
                self.check_strict_numbers();
                self.pass_line();
            }
            (false, true) => self.end_where_case_may_follow(),
            (_, false) => {}
        }
        self.close()?;
        Ok(false)
    }

    pub fn expects_another_case(&self) -> bool {
        match self.layout.framing {
            _ if self.progress.count_is_lost => true,
            Framing::Single => self.number == 0,
            Framing::Counted(_) => self.progress.promised.value.is_some_and(|promised| self.number < promised as u64),
            Framing::UntilZeros | Framing::UntilEnd => true,
        }
    }

    /// Whether a line could be the first of another case, or the closing zeros.
    pub(super) fn may_open_case(&self, line: usize) -> bool {
        let closes = self.layout.framing == Framing::UntilZeros && numbers::are_zeros(self.lines.get(line));
        closes
            || self.layout.framing != Framing::Single
                && !matches!(self.layout.parts[0], Part::Grid(_))
                && self.fits(0, line)
    }

    fn open(&mut self) -> Result<(), Lost> {
        let mut has_content = self.skip_blank(0)?;
        self.check_strict_encoding();
        let first_numbers = match (self.layout.framing, &self.layout.parts[0]) {
            (Framing::Counted(_), _) => Some(1),
            (_, Part::Numbers(fields, _)) => Some(fields.len()),
            _ => None,
        };
        if let Some(wanted) = first_numbers.filter(|_| has_content) {
            self.skip_title(wanted)?;
        }
        if has_content && self.is_fence(0) {
            self.skip_text("a code fence");
            self.progress.fenced = true;
            has_content = self.skip_blank(0)?;
        }
        if !has_content {
            self.report(
                Diagnostic::new(Code::Empty, "the input is empty")
                    .label(self.lines.excerpt_of_end(&self.file), "nothing to read")
                    .advise(self.layout_advice()),
            );
            return Err(Lost);
        }
        let Some(wanted) = first_numbers else { return Ok(()) };
        self.skip_title(wanted)?;
        if self.looks_like_bare_grid(wanted) {
            let error = Diagnostic::new(Code::BareGrid, "this looks like a grid with no header")
                .label(self.whole_line(), "expected numbers here");
            self.report(error.advise(format!("to run a plain grid, add `--bare`\n{}", self.layout_advice())));
            return Err(Lost);
        }
        match self.layout.framing {
            Framing::Counted(bounds) => self.count(bounds),
            _ => self.skip_unexpected_count(wanted),
        }
    }

    /// Whether a line is a code fence, and could not be a row that is due.
    fn is_fence(&self, line: usize) -> bool {
        let text = self.lines.get(line).trim_ascii_start();
        let numbers_are_due = self.number == 0 && !matches!(self.layout.parts[0], Part::Grid(_));
        (text.starts_with(b"```") || text.starts_with(b"~~~"))
            && (numbers_are_due && text[0] == b'`' || !self.alphabet.glyphs.has(text[0].into()))
    }

    pub(super) fn is_closing_fence(&self, line: usize) -> bool {
        self.number > 0 && self.is_fence(line)
    }

    fn skip_text(&mut self, what: &str) {
        let mut skipped = Diagnostic::new(Code::SkippedText, format!("skipped {what}"))
            .label(self.whole_line(), "not part of the input");
        if self.options.strict {
            skipped.deny();
        }
        self.report(skipped);
        self.lines.advance();
    }

    /// Skips words that stand above the first line, if that line is as it should be.
    fn skip_title(&mut self, wanted: usize) -> Result<(), Lost> {
        let mut line = 0;
        for titles in 1..=TITLE_LINES {
            if !self.is_title(line) {
                return Ok(());
            }
            let Some(next) = self.content_from(line + 1, true) else { return Ok(()) };
            if numbers::count_in(self.lines.get(next)) == Some(wanted) || self.is_fence(next) {
                for _ in 0..titles {
                    self.skip_text("a title");
                    self.skip_blank(usize::MAX)?;
                }
                return Ok(());
            }
            // Two lines of one length, all glyphs, are a grid.
            if self.trimmed(line).len() == self.trimmed(next).len() && self.alphabet.is_row_like(self.trimmed(line)) {
                return Ok(());
            }
            line = next;
        }
        Ok(())
    }

    fn is_title(&self, line: usize) -> bool {
        let text = String::from_utf8_lossy(self.trimmed(line));
        let is_row =
            text.chars().all(|symbol| self.alphabet.glyphs.has(symbol)) && !text.chars().all(char::is_alphanumeric);
        let opens_with_number = text.trim_start_matches(['-', '+', '[']).starts_with(char::is_numeric);
        !is_row
            && !opens_with_number
            && !self.is_fence(line)
            && text.chars().filter(|symbol| symbol.is_alphabetic()).count() >= 2
    }

    fn looks_like_bare_grid(&mut self, wanted: usize) -> bool {
        let numbers = numbers::count_in(self.lines.get(0));
        if numbers == Some(wanted) {
            return false;
        }
        let length = characters(self.trimmed(0)).count();
        let is_numeric = self.trimmed(0).first().is_some_and(u8::is_ascii_digit);
        let is_row_like = self.alphabet.is_row_like(self.trimmed(0));
        match self.content_from(1, true) {
            Some(next) if characters(self.trimmed(next)).count() == length => {
                is_row_like && (numbers.is_some() || !is_numeric || !self.trimmed(0).contains(&b' '))
                    || !is_numeric && !self.trimmed(0).contains(&b' ')
            }
            Some(_) => false,
            None => is_row_like && !is_numeric,
        }
    }

    fn count(&mut self, bounds: Option<Bounds>) -> Result<(), Lost> {
        if numbers::count_in(self.lines.get(0)) != Some(1)
            && matches!(self.layout.parts[0], Part::Numbers(..))
            && self.fits(0, 0)
        {
            let error = Diagnostic::new(
                Code::MissingCount,
                "the number of cases must come first, but this looks like a case's header",
            );
            let error = error.label(self.whole_line(), "expected one number above this");
            self.report(error.advise("add a first line with the number of cases, such as `1`"));
            self.progress.count_is_lost = true;
            return Ok(());
        }
        let mut promised = Stated::default();
        self.number_line(&["the number of cases"], None, |this, _, value, token| {
            if value < 0 {
                let error =
                    Diagnostic::new(Code::BadSize, format!("the number of cases is {value}, but cannot be below 0"));
                let error = error.label(this.token_excerpt(token), "below 0");
                return this.report(error);
            }
            this.check_strict_range("the number of cases", value, bounds, token);
            promised.set(value as usize, &this.lines, token);
        });
        self.pass_line();
        self.progress.count_is_lost = promised.value.is_none();
        self.progress.promised = promised;
        let resumes = !self.progress.count_is_lost || self.content_from(0, true).is_some_and(|line| self.fits(0, line));
        if resumes { Ok(()) } else { Err(Lost) }
    }

    fn skip_unexpected_count(&mut self, wanted: usize) -> Result<(), Lost> {
        if wanted > 1
            && numbers::count_in(self.lines.get(0)) == Some(1)
            && self.content_from(1, true).is_some_and(|next| self.fits(0, next))
        {
            let error = Diagnostic::new(
                Code::UnexpectedHeader,
                format!("this looks like a number of cases, which {} does not read", quote(&self.rules.table.name)),
            );
            let error = error.label(self.whole_line(), "remove this line");
            self.report(error.advise(self.layout_advice()));
            self.progress.count_is_lost = true;
            self.lines.advance();
        }
        Ok(())
    }

    /// The layout in words, to go with an error about the shape of the whole file.
    pub(super) fn layout_advice(&self) -> String {
        let table = &self.rules.table;
        let parts = self.layout.parts.iter().map(|part| match part {
            Part::Numbers(fields, _) => format!(
                "a line {}",
                quote(
                    fields.iter().map(|field| table.inputs[field.input.index()].as_str()).collect::<Vec<_>>().join(" ")
                )
            ),
            Part::Grid(_) => "the grid".into(),
            Part::Holding { item, .. } => format!("a line of each {} held", quote(&table.items[item.index()].name)),
        });
        let framing = match self.layout.framing {
            Framing::Single => "",
            Framing::Counted(_) => "the number of cases, and for each case ",
            Framing::UntilZeros => "cases until a line of zeros, each of them ",
            Framing::UntilEnd => "cases until the file ends, each of them ",
        };
        format!("{} reads {framing}{}", quote(&table.name), parts.take(12).collect::<Vec<_>>().join(", then "))
    }

    fn end_where_case_may_follow(&mut self) {
        match self.progress.promised.value {
            Some(promised) => {
                let message = format!("the file ends after {} of {}", self.number, count(promised, "case"));
                let error = Diagnostic::new(Code::MissingCases, message).label(
                    self.lines.excerpt_of_end(&self.file),
                    format!("expected case {} after this", self.number + 1),
                );
                let error = error
                    .label(self.progress.promised.excerpt(&self.file), format!("promises {}", count(promised, "case")));
                self.findings.add(error.advise(format!("add what is missing, or change the count to {}", self.number)));
            }
            None => self.check_strict_closing_zeros(),
        }
    }

    fn close(&mut self) -> Result<(), Lost> {
        let mut has_content = self.skip_blank(0)?;
        if !has_content && self.lines.load(0) {
            if self.progress.fenced {
                self.lines.advance()
            } else {
                self.skip_text("a code fence")
            }
            self.progress.fenced = false;
            has_content = self.skip_blank(usize::MAX)? || self.lines.load(0);
        }
        if !has_content {
            return Ok(());
        }
        let error = |message: &str| Diagnostic::new(Code::TrailingText, message);
        let here = self.whole_line();
        self.findings.add(match (self.progress.promised.value, self.layout.framing) {
            (Some(promised), _) => error(&format!("more follows the {} that the file promises", count(promised, "case")))
                .label(here, "expected the end of the file")
                .label(self.progress.promised.excerpt(&self.file), format!("promises {}", count(promised, "case")))
                .advise("raise the count, or remove the rest"),
            (_, Framing::UntilZeros) => error("more follows the closing line of zeros").label(here, "expected the end of the file").advise("move the zeros to the end, or remove the rest"),
            _ => error("more follows the last case").label(here, "expected the end of the file").advise(match self.layout.grid_is_open_ended() {
                true => "a blank line ends a grid; remove it to make these rows part of the grid, or give each grid its own file".into(),
                false => self.layout_advice(),
            }),
        });
        Ok(())
    }

    /// Passes blank lines, and says whether a line of the input follows. `--strict` allows `allowed` of them.
    pub(super) fn skip_blank(&mut self, allowed: usize) -> Result<bool, Lost> {
        self.check_patience()?;
        for blanks in 0..=MAX_BLANK_LINES {
            if !self.lines.load(0) {
                return self.check_stream().map(|()| false);
            }
            if !self.trimmed(0).is_empty() {
                return Ok(!self.is_closing_fence(0));
            }
            if blanks >= allowed || allowed == 1 && self.options.strict && !self.lines.load(1) {
                self.strict_blank_line();
            }
            self.lines.advance();
        }
        let error =
            Diagnostic::new(Code::Endless, format!("there are more than {MAX_BLANK_LINES} blank lines in a row"));
        self.report(error.label(self.lines.excerpt_of_end(&self.file), "gave up here"));
        Err(Lost)
    }

    /// As `skip_blank`, before a line that is not a row: there, spaces are blank even if the space is a glyph.
    pub(super) fn skip_spaces(&mut self, allowed: usize) -> Result<bool, Lost> {
        while self.skip_blank(allowed)? {
            if !self.lines.get(0).trim_ascii().is_empty() {
                return Ok(true);
            }
            self.strict_blank_line();
            self.lines.advance();
        }
        Ok(false)
    }

    /// Stops the search for further errors once there are enough, or it has gone far enough.
    pub(super) fn check_patience(&mut self) -> Result<(), Lost> {
        if self.findings.errors() == 0 {
            return Ok(());
        }
        let (bytes, lines) = self.lines.distance();
        let first = *self.progress.first_error.get_or_insert((bytes, lines));
        self.findings.cut_short |= self.findings.are_full()
            || bytes - first.0 > MAX_BYTES_AFTER_ERROR
            || lines.saturating_sub(first.1) > MAX_LINES_AFTER_ERROR;
        if self.findings.cut_short { Err(Lost) } else { Ok(()) }
    }

    /// Where no line is left: fails unless that is because the file has ended.
    pub(super) fn check_stream(&mut self) -> Result<(), Lost> {
        let error = match &self.lines.trouble {
            None => return Ok(()),
            Some(Trouble::Io(error)) => Diagnostic::io(Code::Unreadable, &self.file, error),
            Some(Trouble::Binary) => Diagnostic::new(Code::Binary, "the input is not text")
                .label(self.lines.excerpt_of_end(&self.file), "binary data")
                .advise("gatewalk reads plain text in UTF-8 or UTF-16; unpack or export the file first"),
            Some(Trouble::LongLine) => Diagnostic::new(
                Code::Endless,
                format!("this line has not ended after {} MiB, and cannot be what belongs here", MAX_LINE_BYTES >> 20),
            )
            .label(self.lines.excerpt_of_end(&self.file), "starts here")
            .advise(self.layout_advice()),
        };
        self.report(error);
        Err(Lost)
    }
}
