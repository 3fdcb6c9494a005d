//! Runs one `test` block of a ruleset.

use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Error, Span};
use crate::explain::{self, Depth, Verdict};
use crate::input::{Lines, ReadOptions, Reader, hold_glyphs};
use crate::input::{check_values, input_named, plain_item};
use crate::model::Case;
use crate::query::{self, Engine, Solver};
use crate::report::{self, Style, Teller};
use crate::support::Allowance;
use crate::syntax::ast::{Expectation, Test, TestPart};

/// An expectation that is not met.
pub struct Miss {
    pub diagnostic: Diagnostic,
    /// The grid, with its route or the cause.
    pub account: String,
}

/// Builds a test's case. Its errors point into the rules file.
pub fn case_of(rules: &Rules, test: &Test) -> Result<Case, Error> {
    let table = &rules.table;
    let at = |span: Span| {
        move |error: Diagnostic| {
            error.label(rules.sources.excerpt(span), format!("in the test {}", quote(&test.title.node)))
        }
    };
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    for part in &test.parts {
        match &part.node {
            TestPart::Row(cells) => rows.push(*cells),
            TestPart::Set(name, value) => values.push((input_named(table, &name.node).map_err(at(name.span))?, *value)),
            _ => {}
        }
    }
    let has_expectation = test.parts.iter().any(|part| matches!(part.node, TestPart::Expect(_)));
    let needs = [
        (!rows.is_empty(), "grid", "add its rows, each after a `|`"),
        (has_expectation, "`expect`", "add a line such as `expect 3` or `expect solvable`"),
    ];
    if let Some((_, part, help)) = needs.into_iter().find(|need| !need.0) {
        return Err(at(test.title.span)(
            Diagnostic::new(Code::MissingStatement, format!("this test has no {part}")).advise(help),
        )
        .into());
    }
    check_values(table, &values, |name| format!("add a line such as `set {name} = 3`")).map_err(at(test.title.span))?;
    let (source, options) =
        (&rules.sources.0[test.title.span.source], ReadOptions { bare: true, values, ..ReadOptions::default() });
    let comment =
        rows.iter().find_map(|&row| Some(Span { start: row.start + rules.sources.text(row).find(" # ")? + 1, ..row }));
    if let Some(comment) = comment.filter(|_| !table.glyphs.has(' ')) {
        let error = Diagnostic::new(
            Code::Syntax,
            "a row holds only cells, so `#` starts no comment here and spaces part nothing",
        );
        return Err(
            at(comment)(error.advise("write the cells side by side, and any comment on a line of its own")).into()
        );
    }
    let mut case = Reader::new(rules, Lines::within(source, &rows), &source.name, options).only_case()?;
    for part in &test.parts {
        match &part.node {
            TestPart::Holding(glyphs) => hold_glyphs(table, glyphs, &mut case).map_err(at(part.span))?,
            TestPart::Hold(held) => {
                let slot = plain_item(table, &held.item.name.node).map_err(at(held.item.span))?;
                let amount = held
                    .amount
                    .as_ref()
                    .map_or(Some(1), |amount| amount.node.eval(&|_| None).ok().filter(|&amount| amount >= 0));
                let refusal = || {
                    at(part.span)(
                        Diagnostic::new(Code::Misplaced, "a test holds a plain number of an item")
                            .advise("write it as in `hold 2 key`"),
                    )
                };
                case.hold(slot, amount.ok_or_else(refusal)?);
            }
            _ => {}
        }
    }
    Ok(case)
}

/// Gives the first expectation that fails.
pub fn run(
    rules: &Rules,
    test: &Test,
    allowance: &Allowance,
    engine: Engine,
    style: Style,
) -> Result<Option<Miss>, Error> {
    let (table, case) = (&rules.table, &case_of(rules, test)?);
    let (teller, fault) = (Teller { rules, case }, |fault| crate::input::fault(rules, case, &fault));
    let meter = &mut allowance.meter(case.spent);
    let answer = Solver::new(table, engine)
        .solve(case, meter)
        .map_err(|stop| report::stop(rules, case, &stop, allowance))?
        .answer;
    for part in &test.parts {
        let TestPart::Expect(expectation) = part.node else { continue };
        let got = answer.map_or("no play counts".into(), |answer| format!("the answer is {answer}"));
        let (expected, got) = match expectation {
            // -1 is what an unsolvable case prints, and is no answer otherwise.
            Expectation::Answer(number) if answer.unwrap_or(-1) != number => (number.to_string(), got),
            Expectation::Solvable if answer.is_none() => ("solvable".into(), got),
            Expectation::Unsolvable if answer.is_some() => ("unsolvable".into(), got),
            Expectation::NoSoftlock => match explain::softlock(table, case, Some(answer), meter).map_err(fault)? {
                Some(Verdict::Found(..)) => ("no softlock".into(), "a player can get stuck".into()),
                Some(Verdict::Unknown(stop)) => {
                    return Err(report::softlock_unknown(rules, case, &stop, allowance).into());
                }
                None if table.goal.is_some() => ("no softlock".into(), "the goal can never be met".into()),
                Some(Verdict::Clear) | None => continue,
            },
            _ => continue,
        };
        let mut printed = String::new();
        query::write_answer(&mut printed, table, case, answer, String::new).map_err(fault)?;
        let is_printed = table.print.is_some() && printed.split_whitespace().any(|word| word == expected);
        let diagnostic = Diagnostic::new(
            Code::TestFailed,
            format!("the test {} fails: expected {expected}, but {got}", quote(&test.title.node)),
        )
        .label(rules.sources.excerpt(part.span), got)
        .advise_if(is_printed.then(|| "a test expects the answer itself, before `print` changes it".into()));
        let depth = Depth { softlock: expectation == Expectation::NoSoftlock, advice: true, engine };
        return Ok(Some(Miss {
            diagnostic,
            account: teller.account(&explain::explain(table, case, depth, meter).map_err(fault)?, style),
        }));
    }
    Ok(None)
}
