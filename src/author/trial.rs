//! Runs one `test` block of a ruleset.

use super::judge::{Difference, Judge};
use super::level;
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Error, Span, in_report_order};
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
    /// The findings are about the rules `for_a_player`, and not about the answer.
    pub is_about_play: bool,
}

pub enum Actual {
    Answer(Option<i64>),
    Text(Difference),
    Solvable,
    Unsolvable,
    Softlock,
}

/// The warnings of rules that compile, and what is wrong with how their tests are written.
pub fn problems_in(rules: &Rules) -> Vec<Diagnostic> {
    let mut problems = [&rules.warnings[..], &rules.test_errors].concat();
    if rules.test_errors.is_empty() {
        for error in rules.tests.iter().filter_map(|test| case_of(rules, test).err()) {
            problems.extend_from_slice(error.diagnostics());
        }
    }
    in_report_order(problems)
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
            TestPart::Expect(expected) => check_expectation(table, expected).map_err(|error| at(part.span, error))?,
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

/// Fails if no case could be as expected.
fn check_expectation(table: &Table, expected: &Expectation) -> Result<(), Diagnostic> {
    let name = quote(&table.name);
    match expected {
        Expectation::NoSoftlock => level::lack_for_softlocks(table).map_or(Ok(()), |lack| {
            let message = format!("there is nothing to play, so no softlock: {name} has {lack}");
            Err(Diagnostic::new(Code::Misplaced, message)
                .advise("remove this line, or say where a play begins and ends"))
        }),
        Expectation::Verdict(is_yes) if !table.is_verdict => {
            let message = format!("the answer of {name} is a number, and not `yes` or `no`");
            let (number, word) = if *is_yes { (1, "yes") } else { (0, "no") };
            let help = format!("write `expect {number}` for a condition, or `expect \"{word}\"` for what is printed");
            Err(Diagnostic::new(Code::Misplaced, message).advise(help))
        }
        _ => Ok(()),
    }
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
pub fn run(rules: &Rules, test: &Test, case: &Case, engine: Engine, meter: &mut Meter) -> Result<Outcome, Stop> {
    let (table, played) = (&rules.table, &level::for_a_player(rules).table);
    let solution = Solver::new(table, engine).solve(case, meter)?;
    let answer = solution.answer;
    for part in &test.parts {
        let TestPart::Expect(expected) = &part.node else { continue };
        let actual = match expected {
            // -1 is also what `never` prints.
            Expectation::Answer(number) if answer.unwrap_or(-1) != *number => Actual::Answer(answer),
            Expectation::Never if answer.is_some() => Actual::Answer(answer),
            Expectation::Verdict(is_yes) if answer.is_some() != *is_yes => Actual::Answer(answer),
            Expectation::Answer(_) | Expectation::Never | Expectation::Verdict(_) => continue,
            Expectation::Text(text) => match Judge::whole_text(text, table, case, &solution, engine, meter)? {
                Some(difference) => Actual::Text(difference),
                None => continue,
            },
            Expectation::Solvable | Expectation::Unsolvable => match level::is_solvable(table, case, answer, meter)? {
                is_solvable if is_solvable == (*expected == Expectation::Solvable) => continue,
                false if answer.is_some() => Actual::Unsolvable,
                true if table.answer.is_some() && !table.is_verdict => Actual::Solvable,
                _ => Actual::Answer(answer),
            },
            Expectation::NoSoftlock => {
                match explain::softlock(played, case, table.answer.is_none().then_some(answer), meter)? {
                    Some(Verdict::Found(..)) => Actual::Softlock,
                    Some(Verdict::Unknown(stop)) => return Ok(Outcome::SoftlockUnknown(stop)),
                    None if table.goal.is_some() => Actual::Unsolvable,
                    Some(Verdict::Clear) | None => continue,
                }
            }
        };
        let is_about_play = matches!(actual, Actual::Unsolvable | Actual::Softlock);
        let depth = Depth { softlock: *expected == Expectation::NoSoftlock, engine, ..Depth::FULL };
        let findings = explain::explain(if is_about_play { played } else { table }, case, depth, meter)?;
        let miss = Miss { expected: expected.clone(), span: part.span, actual, findings, is_about_play };
        return Ok(Outcome::Failed(Box::new(miss)));
    }
    Ok(Outcome::Passed)
}
