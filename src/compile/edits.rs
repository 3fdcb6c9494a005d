//! Rules as text again: their statements, the same rules with one part changed, and copies that stand alone.

use super::chain::{Chain, parent_of};
use super::doubts::Doubts;
use super::{Rules, compile_chain, merge};
use crate::diagnostic::{Error, Span};
use crate::syntax::ast::{Line, Parent, Statement};

impl Rules {
    /// Those that are in force, an ancestor's first.
    pub fn statements(&self) -> Vec<Line<Statement>> {
        let chain = Chain::of(self.sources.clone());
        let mut statements = Vec::new();
        for (source, parsed) in chain.files.iter().enumerate().rev() {
            let merged = merge::extend(statements, &parsed.file, source, &Doubts::default(), &mut Vec::new());
            statements = merged.expect("these rules have compiled");
        }
        statements.into_iter().cloned().collect()
    }

    /// The span may be in an ancestor.
    pub fn edited(&self, span: Span, replacement: &str) -> Result<Self, Error> {
        let mut sources = self.sources.clone();
        sources.0[span.source].text.replace_range(span.start..span.end, replacement);
        compile_chain(Chain::of(sources), None)
    }

    /// Names and texts for one folder: `STEM.rules`, and each ancestor that is a file.
    pub fn copies(&self, stem: &str) -> Vec<(String, String)> {
        let name =
            |index: usize| if index == 0 { format!("{stem}.rules") } else { format!("{stem}-parent-{index}.rules") };
        let mut copies = Vec::new();
        for (index, parsed) in Chain::of(self.sources.clone()).files.iter().enumerate() {
            let mut text = format!("{}\n", self.sources.0[index].text);
            let path = parent_of(parsed).filter(|parent| matches!(parent.node, Parent::Path(_)));
            if let Some(path) = path {
                text.replace_range(path.span.start..path.span.end, &format!("\"{}\"", name(index + 1)));
            }
            copies.push((name(index), text));
            if path.is_none() {
                break;
            }
        }
        copies
    }
}
