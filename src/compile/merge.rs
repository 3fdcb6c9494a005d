//! Checks that a file states each thing once, and lays its statements over its parent's.

use super::doubts::Doubts;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::syntax::ast::{File, Keyword, Line, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a statement settles. A child's statement replaces all its parent's on the same subject.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Tile(&'a str),
    Hold(&'a str),
    /// A `let`, spread or region.
    Defined(&'a str),
    Other(Keyword),
}

/// A statement that every ruleset has, under any of `keywords`.
struct Required {
    keywords: &'static [Keyword],
    message: &'static str,
    label: &'static str,
    help: &'static str,
}

const REQUIRED: [Required; 2] = [
    Required {
        keywords: &[Keyword::Answer, Keyword::Print],
        message: "the rules ask no question",
        label: "has no `answer`",
        help: "add `answer least cost`, `answer solvable`, `answer most ITEM` or any `answer EXPRESSION`",
    },
    Required {
        keywords: &[Keyword::Tile],
        message: "the rules have no tiles",
        label: "has no `tile`",
        help: "add one for each kind of cell, such as `tile floor '.'`",
    },
];

/// The statements in force in `file`, or `None` if they are too far from a ruleset to be checked further.
pub fn extend<'a>(
    inherited: Vec<&'a Line<Statement>>,
    file: &'a File,
    source: usize,
    doubts: &Doubts,
    findings: &mut Vec<Finding>,
) -> Option<Vec<&'a Line<Statement>>> {
    // A broken line replaces what it would have, had it parsed.
    let mut replaced: FxHashSet<Subject> = file.statements.iter().filter_map(|line| subject(&line.node)).collect();
    if replaced.contains(&Subject::Other(Keyword::Answer)) {
        replaced.insert(Subject::Other(Keyword::Print));
    }
    let is_rule = |line: &&Line<Statement>| !matches!(line.node, Statement::Test(_) | Statement::Broken(_));
    let own: Vec<_> = file.statements.iter().filter(is_rule).collect();
    let mut merged = inherited;
    merged.retain(|line| subject(&line.node).is_none_or(|subject| !replaced.contains(&subject)));
    merged.extend(&own);

    let mut errors = repetitions(&own);
    let top = own.first().map_or(Span { source, start: 0, end: 0 }, |first| first.span);
    let has_header = own.first().is_some_and(|first| matches!(first.node, Statement::Ruleset { .. }));
    if has_header {
        errors.extend(omissions(&merged, top, doubts));
    } else if !doubts.may_state(Keyword::Ruleset) {
        errors.push(
            Finding::new(Code::MissingStatement, "a rules file starts with `ruleset` and its name")
                .label(top, "it belongs above this")
                .advise("write `ruleset my-puzzle`, or `ruleset my-puzzle extends heist`, before any other statement"),
        );
    }
    // With no header, there is no telling what the file inherits.
    if has_header && errors.is_empty() {
        return Some(merged);
    }
    findings.extend(errors);
    None
}

fn subject(statement: &Statement) -> Option<Subject<'_>> {
    Some(match (statement, statement.keyword()?) {
        (Statement::Tile(tile), _) => Subject::Tile(&tile.name.node),
        (Statement::Broken(salvage), Keyword::Tile) => Subject::Tile(salvage.words.get(1)?),
        (Statement::Hold(held), _) => Subject::Hold(&held.item.name.node),
        (Statement::Broken(salvage), Keyword::Hold) => Subject::Hold(salvage.words.last()?),
        (Statement::Define(name, _), _) => Subject::Defined(&name.node),
        (Statement::Broken(salvage), Keyword::Let | Keyword::Spread | Keyword::Region) => {
            Subject::Defined(salvage.words.get(1)?)
        }
        // A child's are added to its parent's.
        (_, Keyword::Require) => return None,
        (_, Keyword::Enter) => Subject::Other(Keyword::Start),
        (_, keyword) => Subject::Other(keyword),
    })
}

fn omissions(statements: &[&Line<Statement>], header: Span, doubts: &Doubts) -> Vec<Finding> {
    let is_stated = |&keyword: &Keyword| {
        doubts.may_state(keyword) || statements.iter().any(|line| line.node.keyword() == Some(keyword))
    };
    let missing = REQUIRED.iter().filter(|required| !required.keywords.iter().any(is_stated));
    missing
        .map(|each| Finding::new(Code::MissingStatement, each.message).label(header, each.label).advise(each.help))
        .collect()
}

fn repetitions(statements: &[&Line<Statement>]) -> Vec<Finding> {
    let mut errors = Vec::new();
    let mut stated: FxHashMap<Subject, Span> = FxHashMap::default();
    for line in statements {
        let Some(subject) = subject(&line.node) else { continue };
        let first = *stated.entry(subject).or_insert(line.span);
        if first == line.span {
            continue;
        }
        let (message, help) = match subject {
            Subject::Other(Keyword::Move) => continue,
            Subject::Tile(name) => {
                (format!("there are two tiles named {}", quote(name)), "rename one, or list all the glyphs in one tile")
            }
            Subject::Hold(name) => {
                (format!("{} has two `hold` statements", quote(name)), "keep one, with the whole amount")
            }
            Subject::Defined(name) => (format!("{} is defined twice", quote(name)), "rename one, or remove it"),
            Subject::Other(Keyword::Goal) => {
                ("a ruleset has only one `goal`".into(), "join the two with `and` or `or`")
            }
            Subject::Other(Keyword::Start) => {
                ("a ruleset has only one `start` or `enter`".into(), "remove one of them")
            }
            Subject::Other(keyword) => (format!("a ruleset has only one `{}`", keyword.word()), "remove one of them"),
        };
        errors.push(Finding::repeated(message, first, line.span).advise(help));
    }
    errors
}
