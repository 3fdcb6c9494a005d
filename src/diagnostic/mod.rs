//! Errors and warnings as data. Whatever text they are given is cleaned here, before anything can print it.

mod code;
mod error;
mod excerpt;
mod finding;
mod source;
pub mod words;

pub use code::Code;
pub use error::{Error, in_report_order};
pub use excerpt::{Excerpt, Mark, characters};
pub use finding::Finding;
pub use source::{Source, Sources, Span};

use excerpt::Excerpts;
use miette::{LabeledSpan, Severity};
use std::fmt;

/// One error or warning, with its place and advice. Print it through [`miette`] to see the lines around it.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    severity: Severity,
    message: String,
    help: Option<String>,
    file: Option<String>,
    case: Option<u64>,
    cell: Option<[usize; 2]>,
    excerpts: Excerpts,
}

impl Diagnostic {
    /// The stable name of this kind of problem, such as `input::unknown-glyph`.
    pub fn code(&self) -> &'static str {
        self.0.code.name()
    }

    /// What is wrong, in a line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The file that it is about.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<u64> {
        self.primary_mark().map(|mark| mark.line)
    }

    /// The column, from 1, in characters.
    pub fn column(&self) -> Option<usize> {
        self.primary_mark().map(|mark| mark.column)
    }

    /// Whether it is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    pub(crate) fn new(code: Code, message: impl AsRef<str>) -> Self {
        Self(Box::new(Details {
            code,
            severity: code.severity(),
            message: words::clean(message.as_ref()),
            help: None,
            file: None,
            case: None,
            cell: None,
            excerpts: Excerpts::default(),
        }))
    }

    pub(crate) fn io(code: Code, file: &str, error: &std::io::Error) -> Self {
        let reason = words::system_reason(error);
        let verb = if code == Code::Unwritable { "write" } else { "read" };
        Self::new(code, format!("cannot {verb} {file}: {reason}")).in_file(file)
    }

    /// Labels a place. The first label is the diagnostic's own place.
    pub(crate) fn label(mut self, mut excerpt: Excerpt, text: impl AsRef<str>) -> Self {
        let excerpts = &mut self.0.excerpts.0;
        excerpt.marks[0].text = words::clean(text.as_ref());
        if excerpts.is_empty() {
            excerpt.marks[0].primary = true;
            self.0.file = Some(excerpt.file.clone());
        }
        // It joins the first excerpt that it touches, or else stands apart.
        let apart = excerpts.iter_mut().try_fold(excerpt, |excerpt, known| known.absorb(excerpt));
        excerpts.extend(apart);
        self
    }

    pub(crate) fn advise(mut self, help: impl AsRef<str>) -> Self {
        let help = words::clean_lines(help.as_ref());
        self.0.help = Some(match self.0.help.take() {
            Some(earlier) => format!("{earlier}\n{help}"),
            None => help,
        });
        self
    }

    pub(crate) fn advise_if(self, help: Option<String>) -> Self {
        if let Some(help) = help { self.advise(help) } else { self }
    }

    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.0.file = Some(words::clean(file));
        self
    }

    pub(crate) fn in_case(mut self, case: u64) -> Self {
        self.0.case = Some(case);
        self
    }

    /// Row and column from 0.
    pub(crate) fn in_cell(mut self, (row, column): (usize, usize)) -> Self {
        self.0.cell = Some([row + 1, column + 1]);
        self
    }

    pub(crate) fn append(&mut self, text: &str) {
        self.0.message += &words::clean(text);
    }

    /// Turns a warning into an error.
    pub(crate) fn deny(&mut self) {
        if self.0.severity == Severity::Warning {
            self.0.severity = Severity::Error;
        }
    }

    pub(crate) fn kind(&self) -> Code {
        self.0.code
    }

    pub(crate) fn level(&self) -> Severity {
        self.0.severity
    }

    pub(crate) fn case(&self) -> Option<u64> {
        self.0.case
    }

    pub(crate) fn cell(&self) -> Option<[usize; 2]> {
        self.0.cell
    }

    /// Each label, with its file.
    pub(crate) fn marks(&self) -> impl Iterator<Item = (&str, &Mark)> {
        self.0.excerpts.0.iter().flat_map(|excerpt| excerpt.marks.iter().map(|mark| (excerpt.file.as_str(), mark)))
    }

    pub(crate) fn first_excerpt(&self) -> Option<Excerpt> {
        self.0.excerpts.0.first().cloned()
    }

    fn primary_mark(&self) -> Option<&Mark> {
        self.marks().map(|(_, mark)| mark).find(|mark| mark.primary)
    }

    /// The report for a terminal.
    #[cfg(feature = "cli")]
    pub(crate) fn render(&self, colour: bool) -> String {
        use miette::{GraphicalReportHandler, GraphicalTheme};

        let mut theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        if colour {
            theme.styles = miette::ThemeStyles::ansi();
        }
        let mut report = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
        handler.render_report(&mut report, self).expect("writing to a string cannot fail");
        report.lines().filter(|line| !line.is_empty()).flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(self.0.code.name()))
    }

    fn severity(&self) -> Option<Severity> {
        Some(self.0.severity)
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(self.0.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.0.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.0.excerpts.0.iter().enumerate().flat_map(|(index, excerpt)| {
            excerpt.marks.iter().map(move |mark| {
                let text = if mark.text.is_empty() { None } else { Some(mark.text.clone()) };
                let span = excerpt.span(index, mark);
                if mark.primary {
                    LabeledSpan::new_primary_with_span(text, span)
                } else {
                    LabeledSpan::new_with_span(text, span)
                }
            })
        })))
    }
}
