//! From rules text to a rule table: `extends`, names, checks and lowering. It opens no file itself.

pub mod bundled;
mod chain;
mod clauses;
mod expressions;
mod items;
mod layout;
mod lints;
mod loader;
mod lower;
mod merge;
mod print;
mod rules;
mod tiles;

pub use chain::{Loader, Text, unknown_bundled};
pub use rules::Rules;

use crate::diagnostic::{Diagnostic, Error, Sources, Span, in_report_order};
use crate::model::Table;
use crate::syntax::ast;
use std::hash::{BuildHasher, Hash};

/// A table with where each of its rules was written.
struct Lowered {
    table: Table,
    spans: Vec<Span>,
}

pub fn compile(text: Text, loader: &dyn Loader) -> Result<Rules, Error> {
    let mut sources = Sources::default();
    let mut chain = chain::load(text, loader, &mut sources).map_err(ordered)?;
    let mut statements: Vec<&ast::Spanned<ast::Statement>> = Vec::new();
    let mut result = None;
    // Each ancestor must be valid alone, so each is lowered in turn, eldest first.
    for (source, parsed) in chain.iter().enumerate().rev() {
        statements = merge::extend(statements, &parsed.file.statements, source, &sources).map_err(ordered)?;
        result = Some(lower::lower(&statements, &sources).map_err(ordered)?);
    }
    let Lowered { mut table, spans } = result.expect("a chain holds at least the file itself");
    table.identity = identity(sources.0.iter().map(|source| &source.text).collect::<Vec<_>>());
    let own = chain.swap_remove(0);
    let warnings = in_report_order([own.diagnostics, lints::check(&table, &spans, &sources)].concat());
    Ok(Rules { table, spans, sources, warnings, tests: own.file.tests, test_errors: own.test_diagnostics })
}

fn identity(texts: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(texts)
}

fn ordered(diagnostics: Vec<Diagnostic>) -> Error {
    Error::check(in_report_order(diagnostics)).expect_err("a stage fails only with an error")
}
