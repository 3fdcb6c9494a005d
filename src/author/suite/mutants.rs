//! Wrong solutions that the rules themselves suggest: each drops or changes one clause, as a misreading of the statement would.

use crate::compile::Rules;
use crate::diagnostic::Span;
use crate::syntax::ast::{Action, Clause, Line, Statement, Way};

const MOST_MUTANTS: usize = 60;

/// A clause that does nothing. It stands in for one that is dropped, which leaves the commas as they are.
const NO_CLAUSE: &str = "needs 1";

/// Words that are easily taken for one another.
const SLIPS: [(&str, &str); 10] = [
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("and", "or"),
    ("or", "and"),
    ("min", "max"),
    ("max", "min"),
    ("most", "reachable"),
    ("reachable", "most"),
];

pub struct Mutant {
    pub rules: Rules,
    /// The first words of the statement, such as `tile door`.
    pub subject: String,
    /// The part of it that is changed, and what stands there instead. With nothing, it is dropped.
    pub before: String,
    pub after: Option<String>,
}

/// New text for part of a statement. With none, the part is dropped.
struct Edit(Span, Option<String>);

pub fn mutants(rules: &Rules) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for line in rules.statements() {
        let words = if matches!(line.node, Statement::Tile(_) | Statement::Define(..)) { 2 } else { 1 };
        let subject: Vec<&str> =
            line.written.tokens.iter().take(words).map(|&token| rules.sources.text(token)).collect();
        for Edit(span, after) in edits(rules, &line) {
            let before = rules.sources.text(span);
            let nothing = if span == line.span { "" } else { NO_CLAUSE };
            // An item exists only while some rule gives it.
            let compiled = rules.edited(&[span], after.as_deref().unwrap_or(nothing)).or_else(|error| match after {
                Some(_) => Err(error),
                None => rules.edited(&[span], &format!("{before} if 0")),
            });
            if let Ok(mutated) = compiled
                && mutants.len() < MOST_MUTANTS
            {
                let on_one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
                let (before, after) = (on_one_line(before), after.as_deref().map(on_one_line));
                mutants.push(Mutant { rules: mutated, subject: subject.join(" "), before, after });
            }
        }
    }
    mutants
}

fn edits(rules: &Rules, line: &Line<Statement>) -> Vec<Edit> {
    let text = |span: Span| rules.sources.text(span);
    let mut edits: Vec<Edit> =
        line.node.clauses().iter().flat_map(|clause| clause_edits(rules, line, clause)).collect();
    let after_keyword = || Span { start: line.written.tokens[1].start, ..line.span };
    let mut change = |span: Span, new: String| edits.push(Edit(span, Some(new)));
    match &line.node {
        Statement::Move(movement) => {
            for way in movement.ways.iter().filter(|way| matches!(way.node, Way::Orthogonal)) {
                change(way.span, "orthogonal or diagonal".into());
            }
            for pair in movement.ways.windows(2) {
                let both = Span { end: pair[1].span.end, ..pair[0].span };
                pair.iter().for_each(|kept| change(both, text(kept.span).into()));
            }
            if rules.table.moves.len() > 1 {
                edits.push(Edit(line.span, None));
            }
        }
        Statement::Budget(_) => {
            for sign in ['-', '+'] {
                change(after_keyword(), format!("({}) {sign} 1", text(after_keyword())));
            }
        }
        Statement::Hold(held) => {
            if let Some(amount) = &held.amount {
                change(amount.span, format!("({} + 1)", text(amount.span)));
                change(amount.span, format!("(max({} - 1, 0))", text(amount.span)));
            }
        }
        Statement::Start { every: false, facing: None, .. } => {
            change(line.span, format!("enter {}", text(after_keyword())))
        }
        Statement::Enter { place: Some(place), .. } => change(line.span, format!("start at {}", text(place.span))),
        Statement::Goal(_) | Statement::Answer(_) | Statement::AnswerExpression(_) | Statement::Define(..) => {
            edits.extend(slips(rules, line, line.span));
        }
        _ => {}
    }
    edits
}

/// Each slip in one word of a part of a statement.
fn slips(rules: &Rules, line: &Line<Statement>, part: Span) -> Vec<Edit> {
    let tokens = line.written.tokens.iter().filter(|token| part.start <= token.start && token.end <= part.end);
    let slip = |token: &Span| {
        let (_, other) = SLIPS.iter().find(|(word, _)| *word == rules.sources.text(*token))?;
        let mut text = rules.sources.text(part).to_owned();
        text.replace_range(token.start - part.start..token.end - part.start, other);
        Some(Edit(part, Some(text)))
    };
    tokens.filter_map(slip).collect()
}

fn clause_edits(rules: &Rules, line: &Line<Statement>, clause: &Clause) -> Vec<Edit> {
    let span = clause.span;
    let words: Vec<Span> = line
        .written
        .tokens
        .iter()
        .copied()
        .filter(|token| span.start <= token.start && token.end <= span.end)
        .collect();
    let from = |word: usize| rules.sources.text(Span { start: words[word].start, ..span });
    let verb = usize::from(clause.once);
    let is_tile = matches!(line.node, Statement::Tile(_));
    let mut others: Vec<String> = Vec::new();
    match &clause.action {
        Action::Colour(_) | Action::Value(_) => return Vec::new(),
        Action::Needs(_) => others.push(format!("once spends {}", from(verb + 1))),
        Action::Spends(_) => others.push(format!("needs {}", from(verb + 1))),
        Action::Toggles(item) => others.push(format!("sets {} to 1", rules.sources.text(item.span))),
        _ => {}
    }
    if is_tile && matches!(clause.action, Action::Needs(_) | Action::Spends(_)) {
        others.push("blocks".into());
    }
    if clause.once {
        others.push(from(1).into());
    } else if matches!(clause.action, Action::Spends(_) | Action::Toggles(_)) {
        others.push(format!("once {}", from(0)));
    }
    if matches!(clause.action, Action::Needs(_)) && from(0).contains("matching ") {
        others.push(from(0).replacen("matching ", "", 1));
    }
    if clause.when.is_some()
        && let Some(word) = words.iter().rposition(|&word| rules.sources.text(word) == "if")
    {
        others.push(rules.sources.text(Span { end: words[word - 1].end, ..span }).into());
    }
    let changes = others.into_iter().map(|other| Edit(span, Some(other)));
    [Edit(span, None)].into_iter().chain(changes).chain(slips(rules, line, span)).collect()
}
