//! Help for someone who is writing rules: problems and their fixes, completion, hover, definitions, renaming and colours.
//!
//! It speaks in byte offsets and knows no protocol. The language server and the playground both stand on it.

mod colouring;
mod completion;
mod fixes;
mod glossary;
mod hover;
mod names;
mod positions;
mod problems;
mod rename;
#[cfg(test)]
mod tests;

pub use colouring::Shade;
pub use completion::Sort;
pub use positions::{Position, Positions};
pub use problems::{Problem, Testing};

use crate::compile::{self, Rules, Unsaved};
use crate::diagnostic::{Error, Source, Sources, Span};
use crate::syntax;
use crate::syntax::tokens::{self, Token, TokenLine};
use std::ops::Range;
use std::path::Path;

/// New text for a stretch of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// A rules file as it stands in an editor, with as many of its ancestors as can be read.
pub struct Document<'a> {
    /// The first is its own, with line feeds and nothing trimmed.
    pub sources: Sources,
    /// By source.
    lines: Vec<Vec<TokenLine>>,
    /// The comments after its own last line.
    trailer: Vec<syntax::ast::Trivia>,
    has_syntax_error: bool,
    pub rules: Result<Rules, Error>,
    unsaved: &'a Unsaved,
}

/// An editor's text as a document holds it. Lines and columns stay as they are.
pub fn normalised(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), |rest| format!(" {rest}"))
}

impl<'a> Document<'a> {
    pub fn open(name: &str, path: Option<&Path>, text: &str, unsaved: &'a Unsaved) -> Self {
        let own = Source { name: name.into(), path: path.map(compile::resolved), text: normalised(text) };
        let (Sources(chain), rules) = compile::open(&own, unsaved);
        let sources = Sources([own].into_iter().chain(chain.into_iter().skip(1)).collect());
        let mut document =
            Self { sources, lines: Vec::new(), trailer: Vec::new(), has_syntax_error: false, rules, unsaved };
        for (index, Source { text, .. }) in document.sources.0.iter().enumerate() {
            let parsed = syntax::parse(text, index);
            document.lines.push(tokens::lines(text, &parsed.file));
            document.has_syntax_error |= !parsed.errors.is_empty() || !parsed.test_errors.is_empty();
            if index == 0 {
                document.trailer = parsed.file.trailer;
            }
        }
        document
    }

    pub fn text(&self) -> &str {
        &self.sources.0[0].text
    }

    /// The same document with another text.
    fn with_text(&self, text: &str) -> Self {
        let own = &self.sources.0[0];
        Self::open(&own.name, own.path.as_deref(), text, self.unsaved)
    }

    /// `None` if it has a syntax error.
    pub fn formatted(&self) -> Option<String> {
        compile::formatted("", self.text().as_bytes()).ok()
    }

    fn word(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// The last of its own lines that begins at an offset or before.
    fn line_at(&self, offset: usize) -> Option<&TokenLine> {
        self.lines[0].iter().rfind(|line| line.span.start <= offset)
    }

    /// The one that a cursor is on, or else just after. A word is preferred to a mark beside it.
    fn token_at(&self, offset: usize) -> Option<Token> {
        let touching =
            self.line_at(offset)?.tokens.iter().filter(|token| (token.span.start..=token.span.end).contains(&offset));
        touching.max_by_key(|token| self.word(token.span).starts_with(char::is_alphabetic)).copied()
    }

    /// Those of every source, its own first.
    fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lines.iter().flatten().flat_map(|line| &line.tokens)
    }
}

/// Edits must not overlap.
fn edited(text: &str, edits: &[Edit]) -> String {
    let (mut text, mut edits) = (text.to_owned(), edits.to_vec());
    edits.sort_by_key(|edit| edit.range.start);
    edits.into_iter().rev().for_each(|edit| text.replace_range(edit.range, &edit.text));
    text
}
