//! Where one case ends and the next begins: the count, the closing zeros, and the end of the file.

use super::labels::Scanner;
use super::numbers::are_zeros;
use super::{Lost, Reader};
use crate::diagnostic::words::{count, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Framing, GridStyle, Part};
use std::io::Read;

pub const SECOND_JSON_GRID: &str =
    "to read several grids, put `cases until end` first in the `input` block of the rules";

/// Whether a line opens a JSON array, after any labels.
fn opens_array(line: &[u8]) -> bool {
    let mut scanner = Scanner::new(line);
    scanner.labels("grid");
    scanner.rest().starts_with(b"[")
}

impl<R: Read> Reader<'_, R> {
    /// Moves to the first line of the next case, and says whether there is one.
    pub(super) fn begin_case(&mut self) -> Result<bool, Lost> {
        self.lines.longest_row = None;
        if self.case_opens_with_grid() {
            self.expect_rows(None);
        }
        if self.number == 0 {
            self.preamble()?;
        }
        let blanks = usize::from(self.number > 0 && self.layout.case_is_open_ended());
        let has_content =
            if self.case_opens_with_grid() { self.skip_blank(blanks)? } else { self.skip_spaces(blanks)? };
        if self.expects_another_case() {
            if !has_content && !self.may_be_empty() {
                self.check_early_end();
            } else if has_content && self.is_closing_zeros(0) {
                self.check_strict_numbers();
                self.pass_line();
            } else {
                self.number += 1;
                return Ok(true);
            }
        }
        self.check_nothing_follows()?;
        Ok(false)
    }

    pub fn expects_another_case(&self) -> bool {
        match self.layout.framing {
            _ if self.count_is_lost => true,
            Framing::Single => self.number == 0,
            Framing::Counted(_) => self.promised.value.is_some_and(|promised| self.number < promised as u64),
            Framing::UntilZeros | Framing::UntilEnd => true,
        }
    }

    pub(super) fn case_opens_with_grid(&self) -> bool {
        matches!(self.layout.parts[0], Part::Grid(_))
    }

    /// Whether a file with nothing in it may be a case.
    pub(super) fn may_be_empty(&self) -> bool {
        let may_read_nothing = |part: &Part| !part.is_read() || matches!(part, Part::Lines { .. });
        self.layout.framing == Framing::Single && self.layout.parts.iter().all(may_read_nothing)
    }

    /// Reading on would find such cases without end.
    pub(super) fn case_reads_nothing(&mut self) -> Lost {
        let error = Diagnostic::new(Code::TrailingText, "no part of a case reads this line");
        let here = self.whole_line();
        self.give_up(error.label(here, "expected the end of the file").advise(self.layout_advice()))
    }

    fn is_closing_zeros(&self, line: usize) -> bool {
        let (Framing::UntilZeros, Part::Numbers(fields, _)) = (self.layout.framing, &self.layout.parts[0]) else {
            return false;
        };
        are_zeros(self.lines.get(line), &self.names_of(fields))
    }

    /// Whether a line could be the first of another case, or the closing zeros.
    pub(super) fn may_open_case(&self, line: usize) -> bool {
        let cases_have_headers = self.layout.framing != Framing::Single && !self.case_opens_with_grid();
        self.is_closing_zeros(line) || cases_have_headers && self.fits(0, line)
    }

    /// The layout in words, to go with an error about the shape of the whole file.
    pub(super) fn layout_advice(&self) -> String {
        let table = &self.rules.table;
        let describe = |part: &Part| match part {
            Part::Numbers(fields, _) => Some(format!("a line {}", quote(self.names_of(fields).join(" ")))),
            Part::Lines { count, fields, .. } => {
                let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
                let end = if count.is_none() { " up to a blank one" } else { "" };
                Some(format!("lines {}{end}", quote(names.join(" "))))
            }
            Part::Filled { .. } | Part::Put(_) => None,
            Part::Grid(_) if self.layout.is_layered() => Some("the layers of the grid".into()),
            Part::Grid(_) => Some("the grid".into()),
            Part::Holding { item, .. } => {
                Some(format!("a line of each {} held", quote(&table.items[item.index()].name)))
            }
        };
        let mut parts: Vec<String> = self.layout.parts.iter().filter_map(describe).take(12).collect();
        if parts.is_empty() {
            parts.push("nothing".into());
        }
        let framing = match self.layout.framing {
            Framing::Single => "",
            Framing::Counted(_) => "the number of cases, and for each case ",
            Framing::UntilZeros => "cases until a line of zeros, each of them ",
            Framing::UntilEnd => "cases until the file ends, each of them ",
        };
        format!("{} reads {framing}{}", quote(&table.name), parts.join(", then "))
    }

    /// The file has ended where another case could begin.
    fn check_early_end(&mut self) {
        let Some(promised) = self.promised.value else { return self.check_strict_closing_zeros() };
        let cases = count(promised, "case");
        let error = Diagnostic::new(Code::MissingCases, format!("the file ends after {} of {cases}", self.number))
            .label(self.end_of_file(), format!("expected case {} after this", self.number + 1))
            .label(self.promised.excerpt(&self.file), format!("promises {cases}"))
            .advise(format!("add what is missing, or change the count to {}", self.number));
        self.findings.add(error);
    }

    fn check_nothing_follows(&mut self) -> Result<(), Lost> {
        self.skip_blank(0)?;
        if self.lines.load(0) && self.is_closing_fence(0) {
            if self.is_fenced {
                self.lines.advance();
            } else {
                self.skip_text("a code fence");
            }
            self.skip_blank(usize::MAX)?;
        }
        if self.lines.load(0) {
            let error = self.trailing_text();
            self.findings.add(error);
        }
        Ok(())
    }

    fn trailing_text(&mut self) -> Diagnostic {
        let here = self.whole_line();
        let more_follows = |what: &str| {
            Diagnostic::new(Code::TrailingText, format!("more follows {what}"))
                .label(here, "expected the end of the file")
        };
        if let Some(promised) = self.promised.value {
            let cases = count(promised, "case");
            return more_follows(&format!("the {cases} that the file promises"))
                .label(self.promised.excerpt(&self.file), format!("promises {cases}"))
                .advise("raise the count, or remove the rest");
        }
        if self.layout.framing == Framing::UntilZeros {
            return more_follows("the closing line of zeros").advise("move the zeros to the end, or remove the rest");
        }
        let error = more_follows("the last case");
        let last_part = self.layout.parts.iter().rfind(|part| part.is_read());
        if let Some(Part::Lines { count, .. }) = last_part {
            let help = match count {
                Some(_) => "raise the number of lines, or remove the rest",
                None => "a blank line or a comment ends `lines all`; remove it to go on with the lines",
            };
            error.advise(help).advise(self.layout_advice())
        } else if self.layout.grid_is_open_ended() && !self.layout.is_layered() {
            error.advise(
                "a blank line ends a grid; remove it to make these rows part of the grid, or give each grid its own file",
            )
        } else if self.alphabet.style == GridStyle::Json && (opens_array(self.trimmed(0)) || self.fits(0, 0)) {
            error.advise(self.layout_advice()).advise(SECOND_JSON_GRID)
        } else {
            error.advise(self.layout_advice())
        }
    }
}
