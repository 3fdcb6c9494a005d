//! Runs one `test` block of a ruleset.

use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Error, Span};
use crate::explain::{self, Depth, Findings, Verdict};
use crate::input::{Lines, ReadOptions, Reader, check_values, hold_glyphs, input_named, plain_item};
use crate::model::{Case, GridStyle, Stop, Table};
use crate::query::{Engine, Solver};
use crate::support::Meter;
use crate::syntax::ast::{Expectation, Test, TestPart};

pub enum Outcome {
    Passed,
    Failed(Box<Miss>),
    SoftlockUnknown(Stop),
}

/// An expectation that is not met.
pub struct Miss {
    pub expected: Expectation,
    pub span: Span,
    pub actual: Actual,
    pub findings: Findings,
}

#[derive(Clone, Copy)]
pub enum Actual {
    Answer(i64),
    Unsolvable,
    Softlock,
}

/// Builds a test's case. Its errors point into the rules file.
pub fn case_of(rules: &Rules, test: &Test) -> Result<Case, Error> {
    let table = &rules.table;
    let at = |span: Span, error: Diagnostic| {
        Error::from(error.label(rules.sources.excerpt(span), format!("in the test {}", quote(&test.title.node))))
    };
    let lacks = |part: &str, help: &str| {
        at(test.title.span, Diagnostic::new(Code::MissingStatement, format!("this test has no {part}")).advise(help))
    };
    let mut rows = Vec::new();
    let mut values = Vec::new();
    for part in &test.parts {
        match &part.node {
            TestPart::Row(cells) => rows.push(*cells),
            TestPart::Set(name, value) => {
                values.push((input_named(table, &name.node).map_err(|error| at(name.span, error))?, *value));
            }
            _ => {}
        }
    }
    if rows.is_empty() {
        return Err(lacks("grid", "add its rows, each after a `|`"));
    }
    if !test.parts.iter().any(|part| matches!(part.node, TestPart::Expect(_))) {
        return Err(lacks("`expect`", "add a line such as `expect 3` or `expect solvable`"));
    }
    check_values(table, &values, |name| format!("add a line such as `set {name} = 3`"))
        .map_err(|error| at(test.title.span, error))?;
    if let Some((comment, error)) = rows.iter().find_map(|&row| comment_in(rules, row)) {
        return Err(at(comment, error));
    }

    let source = &rules.sources.0[test.title.span.source];
    let options = ReadOptions { bare: true, values, ..ReadOptions::default() };
    let mut case = Reader::new(rules, Lines::within(source, &rows), &source.name, options).only_case()?;
    for part in &test.parts {
        match &part.node {
            TestPart::Holding(glyphs) => hold_glyphs(table, glyphs, &mut case).map_err(|error| at(part.span, error))?,
            TestPart::Hold(held) => {
                let slot = plain_item(table, &held.item.name.node).map_err(|error| at(held.item.span, error))?;
                let Ok(amount @ 0..) = held.amount.as_ref().map_or(Ok(1), |amount| amount.node.eval(&|_| None)) else {
                    let error = Diagnostic::new(Code::Misplaced, "a test holds a plain number of an item");
                    return Err(at(part.span, error.advise("write it as in `hold 2 key`")));
                };
                case.hold(slot, amount);
            }
            _ => {}
        }
    }
    Ok(case)
}

/// Finds a `#` in a row that can only be meant to start a comment.
fn comment_in(rules: &Rules, row: Span) -> Option<(Span, Diagnostic)> {
    let glyphs = &rules.table.glyphs;
    let is_packed = rules.table.layout.bare(glyphs.has_numbers()).grid_style() == GridStyle::Packed;
    if glyphs.has(' ') || glyphs.has_numbers() && glyphs.has('#') {
        return None;
    }
    let comment = Span { start: row.start + rules.sources.text(row).find(" # ")? + 1, ..row };
    let error = if is_packed {
        Diagnostic::new(Code::Syntax, "a row holds only cells, so `#` starts no comment here and spaces part nothing")
            .advise("write the cells side by side, and any comment on a line of its own")
    } else {
        Diagnostic::new(Code::Syntax, "a row holds only cells, so `#` starts no comment here")
            .advise("write the comment on a line of its own")
    };
    Some((comment, error))
}

/// Stops at the first expectation that fails.
pub fn run(table: &Table, test: &Test, case: &Case, engine: Engine, meter: &mut Meter) -> Result<Outcome, Stop> {
    let answer = Solver::new(table, engine).solve(case, meter)?.answer;
    let answered = answer.map_or(Actual::Unsolvable, Actual::Answer);
    for part in &test.parts {
        let TestPart::Expect(expected) = part.node else { continue };
        let actual = match expected {
            // -1 is what an unsolvable case prints, and is no answer otherwise.
            Expectation::Answer(number) if answer.unwrap_or(-1) != number => answered,
            Expectation::Solvable if answer.is_none() => answered,
            Expectation::Unsolvable if answer.is_some() => answered,
            Expectation::NoSoftlock => match explain::softlock(table, case, Some(answer), meter)? {
                Some(Verdict::Found(..)) => Actual::Softlock,
                Some(Verdict::Unknown(stop)) => return Ok(Outcome::SoftlockUnknown(stop)),
                None if table.goal.is_some() => Actual::Unsolvable,
                Some(Verdict::Clear) | None => continue,
            },
            _ => continue,
        };
        let depth = Depth { softlock: expected == Expectation::NoSoftlock, advice: true, engine };
        let findings = explain::explain(table, case, depth, meter)?;
        return Ok(Outcome::Failed(Box::new(Miss { expected, span: part.span, actual, findings })));
    }
    Ok(Outcome::Passed)
}
