//! The diagnostics of one input. A mistake that recurs is kept once, and counted.

use crate::diagnostic::{Code, Diagnostic, Excerpt, in_report_order};
use crate::support::limits::MAX_REPORTED;

/// What makes two faults the same mistake: their code and the character at fault, if any.
pub type Mistake = (Code, Option<char>);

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
    /// Reading stopped early, so counts may be too low.
    pub cut_short: bool,
}

impl Findings {
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// Whether enough is known to fill a report and say that there is more.
    pub fn are_full(&self) -> bool {
        self.found.len() > MAX_REPORTED
            && self.found.iter().filter(|finding| finding.diagnostic.is_error()).count() > MAX_REPORTED
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.add_recurring(None, diagnostic);
    }

    pub fn add_recurring(&mut self, mistake: Option<Mistake>, diagnostic: Diagnostic) {
        self.errors += u64::from(diagnostic.is_error());
        self.found.push(Finding { diagnostic, mistake, times: 1 });
    }

    /// Counts more of a mistake, and says whether it needs no diagnostic: it has one, or there is no room.
    pub fn recur(&mut self, mistake: Mistake, times: u64) -> bool {
        let known = self
            .found
            .iter_mut()
            .find(|finding| finding.mistake == Some(mistake))
            .map(|finding| finding.times += times);
        let settled = known.is_some() || self.are_full();
        self.errors += u64::from(settled);
        settled
    }

    /// The characters that were reported under `code` in a case.
    pub fn characters(&self, code: Code, case: u64) -> Vec<char> {
        let in_case = self.found.iter().filter(|finding| finding.diagnostic.case() == Some(case));
        in_case.filter_map(|finding| finding.mistake.filter(|mistake| mistake.0 == code)?.1).collect()
    }

    /// Takes back the diagnostics under `code`, in favour of one that explains them all.
    pub fn withdraw(&mut self, code: Code) {
        self.found.retain(|finding| finding.diagnostic.kind() != code);
    }

    pub fn first_excerpt(&self, code: Code) -> Option<Excerpt> {
        self.found.iter().find(|finding| finding.diagnostic.kind() == code)?.diagnostic.first_excerpt()
    }

    pub fn has(&self, code: Code) -> bool {
        self.found.iter().any(|finding| finding.diagnostic.kind() == code)
    }

    pub fn take(&mut self, file: &str) -> Vec<Diagnostic> {
        let at_least = if self.cut_short { "at least " } else { "" };
        let counted = self.found.drain(..).map(|Finding { mut diagnostic, times, .. }| {
            if times > 1 && diagnostic.kind() != Code::OtherLegend {
                diagnostic.append(&format!(" ({at_least}{times} times; this is the first)"));
            }
            if diagnostic.file().is_none() { diagnostic.in_file(file) } else { diagnostic }
        });
        in_report_order(counted.collect())
    }
}
