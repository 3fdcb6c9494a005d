//! Checks that a file states each thing once, and lays its statements over its parent's.

use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::support::limits::MAX_REPORTED;
use crate::syntax::ast::{Spanned, Statement};
use rustc_hash::FxHashMap;

/// What a statement settles. A child's statement replaces all its parent's on the same subject.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Tile(&'a str),
    Hold(&'a str),
    Moves,
    Keyword(&'static str),
}

const START: Subject = Subject::Keyword("`start` or `enter`");
const ANSWER: Subject = Subject::Keyword("`answer`");
const PRINT: Subject = Subject::Keyword("`print`");
const RULESET: Subject = Subject::Keyword("`ruleset`");

fn subject(statement: &Statement) -> Subject<'_> {
    match statement {
        Statement::Ruleset { .. } => RULESET,
        Statement::Tile(tile) => Subject::Tile(&tile.name.node),
        Statement::Move { .. } => Subject::Moves,
        Statement::Start { .. } | Statement::Enter { .. } => START,
        Statement::Hold(held) => Subject::Hold(&held.item.name.node),
        Statement::Goal(_) => Subject::Keyword("`goal`"),
        Statement::Budget(_) => Subject::Keyword("`budget`"),
        Statement::Answer(_) => ANSWER,
        Statement::Print { .. } => PRINT,
        Statement::Input(_) => Subject::Keyword("`input`"),
    }
}

pub fn extend<'a>(
    mut merged: Vec<&'a Spanned<Statement>>,
    own: &'a [Spanned<Statement>],
    source: usize,
    sources: &Sources,
) -> Result<Vec<&'a Spanned<Statement>>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut stated: FxHashMap<Subject, Span> = FxHashMap::default();
    for statement in own {
        let first = *stated.entry(subject(&statement.node)).or_insert(statement.span);
        if first != statement.span && errors.len() <= MAX_REPORTED {
            errors.extend(repeated(subject(&statement.node), first, statement.span, sources));
        }
    }
    merged.retain(|inherited| {
        let subject = subject(&inherited.node);
        !(stated.contains_key(&subject) || subject == PRINT && stated.contains_key(&ANSWER))
    });
    merged.extend(own);

    let top = own.first().map_or(Span { source, start: 0, end: 0 }, |first| first.span);
    let missing = |message: &str, label: &str, help: &str| {
        Diagnostic::new(Code::MissingStatement, message).label(sources.excerpt(top), label).advise(help)
    };
    let has = |wanted: Subject| merged.iter().any(|statement| subject(&statement.node) == wanted);
    if stated.get(&RULESET) != Some(&top) {
        let help = "write `ruleset my-puzzle`, or `ruleset my-puzzle extends heist`, before any other statement";
        errors.push(missing("a rules file starts with `ruleset` and its name", "it belongs above this", help));
    } else {
        if !has(START) {
            let help = "add `start at TILE`, `start at (1, 1)` or `enter from border`";
            errors.push(missing("the rules do not say where a play begins", "has no `start` or `enter`", help));
        }
        if !has(ANSWER) {
            let help = "add `answer least cost`, `answer solvable`, `answer most ITEM` or `answer reachable ITEM`";
            errors.push(missing("the rules ask no question", "has no `answer`", help));
        }
        if !merged.iter().any(|statement| matches!(statement.node, Statement::Tile(_))) {
            errors.push(missing(
                "the rules have no tiles",
                "has no `tile`",
                "add one for each kind of cell, such as `tile floor '.'`",
            ));
        }
    }
    if errors.is_empty() { Ok(merged) } else { Err(errors) }
}

fn repeated(subject: Subject, first: Span, second: Span, sources: &Sources) -> Option<Diagnostic> {
    let (message, help) = match subject {
        Subject::Moves => return None,
        Subject::Tile(name) => {
            (format!("there are two tiles named {}", quote(name)), "rename one, or list all the glyphs in one tile")
        }
        Subject::Hold(name) => {
            (format!("{} has two `hold` statements", quote(name)), "keep one, with the whole amount")
        }
        Subject::Keyword("`goal`") => ("a ruleset has only one `goal`".into(), "join the two with `and` or `or`"),
        Subject::Keyword(keyword) => (format!("a ruleset has only one {keyword}"), "remove one of them"),
    };
    let error = Diagnostic::new(Code::Repeated, message).label(sources.excerpt(second), "stated again here");
    Some(error.label(sources.excerpt(first), "first stated here").advise(help))
}
