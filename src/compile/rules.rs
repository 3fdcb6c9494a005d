//! Compiled rules: the table, with where each rule was written.

use super::compile;
use super::loader::{Text, unknown_bundled};
use crate::diagnostic::{Code, Diagnostic, Error, Excerpt, Sources, Span};
use crate::model::{RuleId, Table};
use crate::syntax::ast;
use std::path::Path;

#[derive(Clone, Debug)]
pub struct Rules {
    pub table: Table,
    /// By rule id.
    pub spans: Vec<Span>,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    pub tests: Vec<ast::Test>,
    pub test_errors: Vec<Diagnostic>,
}

impl Rules {
    /// Compiles rules from text, which diagnostics will call `name`.
    pub fn compile(name: &str, text: &str) -> Result<Self, Error> {
        compile(Text { name: name.into(), path: None, bytes: text.into() })
    }

    pub fn load(path: &Path) -> Result<Self, Error> {
        let unreadable = |error: std::io::Error| Diagnostic::io(Code::Unreadable, &path.display().to_string(), &error);
        compile(Text::read(path).map_err(unreadable)?)
    }

    pub fn bundled(name: &str) -> Result<Self, Error> {
        compile(Text::bundled(name).ok_or_else(|| unknown_bundled(name))?)
    }

    pub fn name(&self) -> &str {
        &self.table.name
    }

    pub fn excerpt(&self, rule: RuleId) -> Excerpt {
        self.sources.excerpt(self.spans[rule.index()])
    }

    /// A rule as it was written, on one line.
    pub fn text_of(&self, rule: RuleId) -> String {
        self.sources.text(self.spans[rule.index()]).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
