//! The text of rules files, kept so that a diagnostic can show a rule.

use super::Excerpt;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    /// Where it is, if it is a file.
    pub path: Option<PathBuf>,
    /// With every line end made a line feed.
    pub text: String,
}

/// A range of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The `length` bytes that start `offset` bytes into this span.
    pub fn part(self, offset: usize, length: usize) -> Self {
        Self { start: self.start + offset, end: self.start + offset + length, ..self }
    }
}

/// A ruleset's file, then its ancestors'.
#[derive(Clone, Debug, Default)]
pub struct Sources(pub Vec<Source>);

impl Sources {
    pub fn text(&self, span: Span) -> &str {
        &self.0[span.source].text[span.start..span.end]
    }

    /// The line on which a span starts, with the span marked.
    pub fn excerpt(&self, span: Span) -> Excerpt {
        let Source { name, text, .. } = &self.0[span.source];
        let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let skip = text[start..span.start].chars().count();
        let length = text[span.start..span.end.min(end)].chars().count();
        Excerpt::new(name, &[&text.as_bytes()[start..end]], 0, self.line(span), skip, length)
    }

    pub fn line(&self, span: Span) -> u64 {
        memchr::memchr_iter(b'\n', &self.0[span.source].text.as_bytes()[..span.start]).count() as u64 + 1
    }
}
