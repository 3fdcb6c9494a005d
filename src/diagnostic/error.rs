//! The library's error: everything that was found wrong with a file.

use super::{Code, Diagnostic};
use crate::support::limits::MAX_REPORTED;
use miette::Severity;
use std::fmt;

/// Why rules, an input or a case was refused: one or more [`Diagnostic`]s, in file order.
///
/// As a [`miette::Diagnostic`] it is its first error, with the others as related ones.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Every error, and any warnings found beside them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether nothing is wrong but that a search ran out of its [`Limits`](crate::Limits), so the answer is unknown.
    pub fn is_unknown(&self) -> bool {
        self.first().kind() == Code::Unknown
    }

    /// Passes warnings through, unless there is an error among them.
    pub(crate) fn check(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        if diagnostics.iter().any(Diagnostic::is_error) { Err(Self { diagnostics }) } else { Ok(diagnostics) }
    }

    fn first(&self) -> &Diagnostic {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).unwrap_or(&self.diagnostics[0])
    }
}

/// Sorts by position, and cuts errors and warnings to [`MAX_REPORTED`] each with a note that there are more.
pub fn in_report_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let position = |each: &Diagnostic| (each.file().map(String::from), each.line().unwrap_or(u64::MAX), each.column());
    diagnostics.sort_by_cached_key(position);
    diagnostics.dedup_by(|left, right| left.message() == right.message() && position(left) == position(right));
    for (severity, noun) in [(Severity::Warning, "warnings"), (Severity::Error, "errors")] {
        let mut seen = 0;
        diagnostics.retain(|diagnostic| {
            if diagnostic.level() != severity {
                return true;
            }
            seen += 1;
            seen <= MAX_REPORTED
        });
        if seen > MAX_REPORTED {
            let message = format!("there are more {noun}; only the first {MAX_REPORTED} are shown");
            let mut more = Diagnostic::new(Code::More, message);
            if let Some(file) = diagnostics[0].file() {
                more = more.in_file(file);
            }
            diagnostics.push(more);
        }
    }
    diagnostics
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.first();
        if let (Some(file), Some(line), Some(column)) = (first.file(), first.line(), first.column()) {
            write!(formatter, "{file}:{line}:{column}: ")?;
        }
        first.fmt(formatter)
    }
}

impl std::error::Error for Error {}

impl miette::Diagnostic for Error {
    fn code<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        miette::Diagnostic::code(self.first())
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        miette::Diagnostic::help(self.first())
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        self.first().source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        self.first().labels()
    }

    fn related<'a>(&'a self) -> Option<Box<dyn Iterator<Item = &'a dyn miette::Diagnostic> + 'a>> {
        let others = self.diagnostics.iter().filter(|other| !std::ptr::eq(*other, self.first()));
        Some(Box::new(others.map(|other| other as &dyn miette::Diagnostic)))
    }
}
