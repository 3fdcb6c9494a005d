//! Rules as text that is worked on: as an editor has them, formatted, with parts changed, and as copies that stand alone.

use super::chain::{Chain, parent_of};
use super::doubts::Doubts;
use super::loader::{Text, Unsaved};
use super::{Rules, compile_chain, merge};
use crate::diagnostic::{Error, Source, Sources, Span, in_report_order};
use crate::syntax;
use crate::syntax::ast::{Line, Parent, Statement};

/// Compiles an editor's text, and gives the sources that it could read even if that fails.
pub fn open(own: &Source, unsaved: &Unsaved) -> (Sources, Result<Rules, Error>) {
    let mut chain = Chain::default();
    let text = Text { name: own.name.clone(), path: own.path.clone(), bytes: own.text.clone().into() };
    let unloaded = chain.load(text, unsaved).err();
    (chain.sources.clone(), compile_chain(chain, unloaded))
}

/// A stored file in the one style, as UTF-8 with the line end that it had first. It need only parse.
pub fn formatted(name: &str, stored: &[u8]) -> Result<String, Error> {
    let mut chain = Chain::default();
    chain.decode(&Text { name: name.into(), path: None, bytes: stored.into() })?;
    let text = &chain.sources.0[0].text;
    let parsed = syntax::parse(text, 0);
    Error::check(in_report_order(chain.sources.diagnose([parsed.errors, parsed.test_errors].concat())))?;
    let first_line = stored.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let formatted = syntax::format(text, &parsed.file);
    Ok(if first_line.contains(&b'\r') && first_line.len() < stored.len() {
        formatted.replace('\n', "\r\n")
    } else {
        formatted
    })
}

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

    /// With the same text in place of each of some spans, which are in order and may be in ancestors.
    pub fn edited(&self, spans: &[Span], replacement: &str) -> Result<Self, Error> {
        let mut sources = self.sources.clone();
        for span in spans.iter().rev() {
            sources.0[span.source].text.replace_range(span.start..span.end, replacement);
        }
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
