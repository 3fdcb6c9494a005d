//! What is wrong with a rules file, by spans. Cutting an excerpt scans the file, so only the findings that will be shown
//! become diagnostics.

use super::{Code, Diagnostic, Sources, Span};
use crate::support::limits::MAX_REPORTED;

#[derive(Clone, Debug)]
pub struct Finding {
    code: Code,
    message: String,
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

impl Finding {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), labels: Vec::new(), help: None }
    }

    /// The error for something that may be stated only once.
    pub fn repeated(message: impl Into<String>, first: Span, again: Span) -> Self {
        Self::new(Code::Repeated, message).label(again, "stated again here").label(first, "first stated here")
    }

    /// The first label is the finding's own position.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn advise(self, help: impl Into<String>) -> Self {
        self.advise_if(Some(help.into()))
    }

    pub fn advise_if(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == miette::Severity::Error
    }

    fn identity(&self) -> (Option<Span>, &str) {
        (self.labels.first().map(|&(span, _)| span), &self.message)
    }
}

impl Sources {
    /// The first errors and warnings: one more of each than is reported, so that a report can say that there are more.
    pub fn diagnose(&self, mut findings: Vec<Finding>) -> Vec<Diagnostic> {
        findings.sort_by(|left, right| left.identity().cmp(&right.identity()));
        findings.dedup_by(|left, right| left.identity() == right.identity());
        let errors = findings.iter().filter(|finding| finding.is_error()).take(MAX_REPORTED + 1);
        let warnings = findings.iter().filter(|finding| !finding.is_error()).take(MAX_REPORTED + 1);
        errors.chain(warnings).map(|finding| self.diagnostic(finding)).collect()
    }

    fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(finding.code, &finding.message).advise_if(finding.help.clone());
        for (span, text) in &finding.labels {
            diagnostic = diagnostic.label(self.excerpt(*span), text);
        }
        diagnostic
    }
}
