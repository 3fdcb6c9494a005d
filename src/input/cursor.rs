//! Looks at the lines ahead, moves over blank ones, and gives up on a stream that cannot be read.

use super::lines::Trouble;
use super::{Lost, Reader};
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::Part;
use crate::support::limits::{MAX_BLANK_LINES, MAX_LINE_BYTES};
use std::io::Read;

/// How many lines are searched for one that is not blank, when a guess needs it.
const LOOK_AHEAD: usize = 16;

impl<R: Read> Reader<'_, R> {
    pub(super) fn trimmed(&self, line: usize) -> &[u8] {
        self.alphabet.trim(self.lines.get(line))
    }

    pub(super) fn is_row_like(&self, line: usize) -> bool {
        self.alphabet.is_row_like(self.trimmed(line))
    }

    /// Whether a line could be this part of a case.
    pub(super) fn fits(&self, part: usize, line: usize) -> bool {
        match &self.layout.parts[part] {
            Part::Numbers(fields, _) => self.may_give(&self.names_of(fields), line),
            Part::Holding { item, none, .. } => self.is_holding(*item, none, line),
            Part::Lines { fields, .. } => {
                self.may_give(&fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>(), line)
            }
            Part::Filled { .. } | Part::Put(_) => {
                self.layout.read_part_after(part).is_some_and(|next| self.fits(next, line))
            }
            Part::Grid(_) => self.is_row_like(line),
        }
    }

    /// Whether a line could be what follows this part, in this case or the next.
    pub(super) fn fits_after(&self, part: usize, line: usize) -> bool {
        let Some(next) = self.layout.read_part_after(part) else { return self.may_open_case(line) };
        let may_be_absent = matches!(self.layout.parts[next], Part::Lines { .. });
        self.fits(next, line) || may_be_absent && self.fits_after(next, line)
    }

    /// Whether nothing more of the case is read after this part.
    pub(super) fn is_last_part(&self, part: usize) -> bool {
        self.layout.read_part_after(part).is_none()
    }

    /// The first line that is not blank, from `first` on and not far away.
    pub(super) fn content_from(&mut self, first: usize) -> Option<usize> {
        self.find_content(first, |this, line| this.lines.load(line))
    }

    /// As `content_from`, but without waiting on a live input.
    pub(super) fn arrived_content_from(&mut self, first: usize) -> Option<usize> {
        self.find_content(first, Self::load_without_waiting)
    }

    fn find_content(&mut self, first: usize, load: impl Fn(&mut Self, usize) -> bool) -> Option<usize> {
        for line in first..first + LOOK_AHEAD {
            if !load(self, line) || self.is_closing_fence(line) {
                return None;
            }
            if !self.trimmed(line).is_empty() {
                return Some(line);
            }
        }
        None
    }

    fn load_without_waiting(&mut self, line: usize) -> bool {
        if self.options.live { self.lines.load_if_ready(line) } else { self.lines.load(line) }
    }

    /// The next line with a few around it, and `length` characters marked after the first `skip`.
    pub(super) fn excerpt(&mut self, skip: usize, length: usize) -> Excerpt {
        self.findings.check_encoding(self.lines.position(0).line, self.lines.get(0));
        self.load_without_waiting(1);
        self.lines.excerpt(&self.file, skip, length)
    }

    /// The next line, marked from end to end.
    pub(super) fn whole_line(&mut self) -> Excerpt {
        let (skip, length) = self.alphabet.extent(self.lines.get(0));
        self.excerpt(skip, length)
    }

    pub(super) fn end_of_file(&self) -> Excerpt {
        self.lines.excerpt_of_end(&self.file)
    }

    /// Passes blank lines, and says whether a line of the input follows. `--strict` allows `allowed` of them.
    pub(super) fn skip_blank(&mut self, allowed: usize) -> Result<bool, Lost> {
        self.skip_while(allowed, <[u8]>::is_empty)
    }

    /// As `skip_blank`, before a line that is not a row: there, spaces are blank even if the space is a glyph.
    pub(super) fn skip_spaces(&mut self, allowed: usize) -> Result<bool, Lost> {
        self.skip_while(allowed, |text| text.trim_ascii().is_empty())
    }

    pub(super) fn skip_while(&mut self, allowed: usize, is_blank: impl Fn(&[u8]) -> bool) -> Result<bool, Lost> {
        self.findings.check_patience(self.lines.distance())?;
        let mut blanks = 0;
        for _ in 0..=MAX_BLANK_LINES {
            if !self.lines.load(0) {
                return self.check_stream().map(|()| false);
            }
            if self.lines.is_comment(0) {
                self.pass_line_of_json();
                continue;
            }
            let text = self.trimmed(0);
            if !is_blank(text) {
                return Ok(!self.is_closing_fence(0));
            }
            // A line that parts two things is not allowed after the last.
            if self.options.strict && (blanks >= allowed || !text.is_empty() || allowed == 1 && !self.lines.load(1)) {
                self.strict_blank_line();
            }
            blanks += 1;
            self.lines.advance();
        }
        let message = format!("there are more than {MAX_BLANK_LINES} blank lines in a row");
        Err(self.give_up(Diagnostic::new(Code::Endless, message).label(self.end_of_file(), "gave up here")))
    }

    /// Where no line is left: fails unless that is because the file has ended.
    pub(super) fn check_stream(&mut self) -> Result<(), Lost> {
        let error = match &self.lines.trouble {
            None => return Ok(()),
            Some(Trouble::OutOfMemory) => return Err(self.out_of_memory(self.end_of_file())),
            Some(Trouble::Io(error)) => Diagnostic::io(Code::Unreadable, &self.file, error),
            Some(Trouble::Binary) => Diagnostic::new(Code::Binary, "the input is not text")
                .label(self.end_of_file(), "binary data")
                .advise("gatewalk reads plain text in UTF-8 or UTF-16; unpack or export the file first"),
            Some(Trouble::LongLine) => {
                let limit = MAX_LINE_BYTES >> 20;
                let message = format!("this line has not ended after {limit} MiB, and cannot be what belongs here");
                let error = Diagnostic::new(Code::Endless, message).label(self.end_of_file(), "starts here");
                error.advise(self.layout_advice())
            }
        };
        Err(self.give_up(error))
    }

    pub(super) fn out_of_memory(&mut self, place: Excerpt) -> Lost {
        let error = Diagnostic::new(Code::TooLarge, "reading this input needs more memory than it may have");
        let help = "raise `--max-memory`, if the machine has more; plain rows, one to a line, need the least";
        self.give_up(error.label(place, "gave up here").advise(help))
    }

    pub(super) fn give_up(&mut self, error: Diagnostic) -> Lost {
        self.report(error);
        Lost
    }
}
