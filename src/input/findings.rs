//! The diagnostics of one input. A mistake that recurs is kept once, and counted.

use super::Lost;
use super::lines::Distance;
use crate::diagnostic::{Code, Diagnostic, Excerpt, in_report_order};
use crate::support::limits::{MAX_BYTES_AFTER_ERROR, MAX_LINES_AFTER_ERROR, MAX_REPORTED};

/// What makes two faults the same mistake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    /// Any fault with this code.
    Any(Code),
    UnknownGlyph(char),
    UnknownNumber(i64),
    BadHeldGlyph(char),
    LongCell,
}

struct Finding {
    diagnostic: Diagnostic,
    mistake: Option<Mistake>,
    times: u64,
}

#[derive(Default)]
pub struct Findings {
    found: Vec<Finding>,
    /// Errors, repeats included.
    errors: u64,
    first_error: Option<Distance>,
    /// Reading stopped early, so counts may be too low.
    was_cut_short: bool,
    /// The first line that was found not to be UTF-8.
    badly_encoded_line: Option<u64>,
    /// The last line that was looked at for that.
    checked_line: u64,
}

impl Findings {
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// Whether enough is known to fill a report and say that there is more.
    fn are_full(&self) -> bool {
        self.found.iter().filter(|finding| finding.diagnostic.is_error()).count() > MAX_REPORTED
    }

    /// Stops the search for further errors once there are enough, or it has gone far enough.
    pub fn check_patience(&mut self, read: Distance) -> Result<(), Lost> {
        if self.errors == 0 {
            return Ok(());
        }
        let first = *self.first_error.get_or_insert(read);
        self.was_cut_short |= self.are_full()
            || read.bytes - first.bytes > MAX_BYTES_AFTER_ERROR
            || read.lines.saturating_sub(first.lines) > MAX_LINES_AFTER_ERROR;
        if self.was_cut_short { Err(Lost) } else { Ok(()) }
    }

    /// Looks at a line that may be blamed. In a legacy encoding it could be blamed for anything, and not for that.
    pub fn check_encoding(&mut self, line: u64, text: &[u8]) {
        let is_new = std::mem::replace(&mut self.checked_line, line) != line;
        if is_new && self.badly_encoded_line.is_none() && str::from_utf8(text).is_err() {
            self.badly_encoded_line = Some(line);
        }
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.errors += u64::from(diagnostic.is_error());
        self.found.push(Finding { diagnostic, mistake: None, times: 1 });
    }

    /// Adds the error for a mistake that may be made again.
    pub fn add_first(&mut self, mistake: Mistake, error: Diagnostic) {
        self.errors += 1;
        self.found.push(Finding { diagnostic: error, mistake: Some(mistake), times: 1 });
    }

    /// Counts more of a mistake, and says whether it needs no diagnostic: it has one, or there is no room.
    pub fn count_again(&mut self, mistake: Mistake, times: u64) -> bool {
        if let Some(finding) = self.found.iter_mut().find(|finding| finding.mistake == Some(mistake)) {
            finding.times += times;
        } else if !self.are_full() {
            return false;
        }
        self.errors += 1;
        true
    }

    pub fn unknown_glyphs(&self) -> Vec<char> {
        let symbol = |finding: &Finding| match finding.mistake {
            Some(Mistake::UnknownGlyph(symbol)) => Some(symbol),
            _ => None,
        };
        self.found.iter().filter_map(symbol).collect()
    }

    /// Takes back the diagnostics under `code`, in favour of one that explains them all, and gives the first's place.
    pub fn withdraw(&mut self, code: Code) -> Option<Excerpt> {
        let withdrawn: Vec<_> = self.found.extract_if(.., |finding| finding.diagnostic.kind() == code).collect();
        withdrawn.first()?.diagnostic.first_excerpt()
    }

    pub fn has(&self, code: Code) -> bool {
        self.found.iter().any(|finding| finding.diagnostic.kind() == code)
    }

    pub fn into_diagnostics(self, file: &str) -> Vec<Diagnostic> {
        let at_least = if self.was_cut_short { "at least " } else { "" };
        let mut unmentioned_line = if self.has(Code::NotUtf8) { None } else { self.badly_encoded_line };
        let mut diagnostics = Vec::new();
        for Finding { mut diagnostic, times, .. } in self.found {
            if times > 1 && diagnostic.kind() != Code::OtherLegend {
                diagnostic.append(&format!(" ({at_least}{times} times; this is the first)"));
            }
            if diagnostic.is_error()
                && let Some(line) = unmentioned_line.take_if(|line| diagnostic.line() >= Some(*line))
            {
                diagnostic = diagnostic.advise(format!("line {line} is in another encoding; save the file as UTF-8"));
            }
            diagnostics.push(if diagnostic.file().is_none() { diagnostic.in_file(file) } else { diagnostic });
        }
        in_report_order(diagnostics)
    }
}
