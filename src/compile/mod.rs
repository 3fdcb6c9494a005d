//! From rules text to a rule table: `extends`, names, checks and lowering.

mod boxes;
pub mod bundled;
mod chain;
mod clauses;
mod coordinates;
mod definitions;
mod doubts;
mod edits;
mod expressions;
mod items;
mod layout;
mod lints;
mod loader;
mod lower;
mod merge;
mod moves;
mod numbers;
mod places;
mod print;
mod puts;
mod queries;
mod rules;
#[cfg(test)]
mod tests;
mod tiles;

pub use clauses::{colour_name, colour_names};
pub use edits::{formatted, open};
pub use loader::{Unsaved, resolved, unknown_bundled};
pub use rules::Rules;

use crate::diagnostic::{Diagnostic, Error, Finding, in_report_order};
use crate::support::limits::MAX_REPORTED;
use crate::syntax::ast::Statement;
use chain::Chain;
use doubts::Doubts;
use loader::Text;
use lower::Lowered;
use std::hash::BuildHasher;

fn compile(text: Text) -> Result<Rules, Error> {
    let mut chain = Chain::default();
    let unloaded = chain.load(text, &Unsaved::new()).err();
    compile_chain(chain, unloaded)
}

/// `unloaded` says why the chain lacks an ancestor.
fn compile_chain(chain: Chain, unloaded: Option<Diagnostic>) -> Result<Rules, Error> {
    let mut findings: Vec<Finding> = chain.files.iter().flat_map(|parsed| parsed.errors.clone()).collect();
    findings.extend(chain.files.first().and_then(|own| own.warning.clone()));
    let lowered = if unloaded.is_none() { lower_chain(&chain, &mut findings) } else { None };
    // A table with stand-ins for mistakes would give false warnings.
    if let Some(lowered) = &lowered
        && !findings.iter().any(Finding::is_error)
    {
        findings.extend(lints::check(lowered));
    }

    let Chain { sources, mut files } = chain;
    let mut diagnostics = sources.diagnose(findings);
    diagnostics.extend(unloaded);
    let warnings = Error::check(in_report_order(diagnostics))?;

    let Lowered { mut table, spans } = lowered.expect("only an error stops lowering");
    let texts: Vec<&String> = sources.0.iter().map(|source| &source.text).collect();
    table.identity = rustc_hash::FxBuildHasher.hash_one(texts);
    let own = files.swap_remove(0);
    let statements = own.file.statements.into_iter();
    let tests = statements.filter_map(|line| if let Statement::Test(test) = line.node { Some(test) } else { None });
    let test_errors = sources.diagnose(own.test_errors);
    Ok(Rules { table, spans, sources, warnings, tests: tests.collect(), test_errors })
}

/// Each ancestor must be valid alone, so each is lowered in turn, eldest first.
fn lower_chain(chain: &Chain, findings: &mut Vec<Finding>) -> Option<Lowered> {
    let mut statements = Vec::new();
    let mut doubts = Doubts::default();
    let mut lowered = None;
    for (source, parsed) in chain.files.iter().enumerate().rev() {
        if findings.iter().filter(|finding| finding.is_error()).count() > MAX_REPORTED {
            return None;
        }
        doubts.add(&parsed.file);
        statements = merge::extend(statements, &parsed.file, source, &doubts, findings)?;
        lowered = Some(lower::lower(&statements, &chain.sources, &doubts, findings));
    }
    lowered
}
