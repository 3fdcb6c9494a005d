//! A document's diagnostics, each with its place in the document.

use super::{Document, Positions};
use crate::author::trial::{self, Actual, Outcome};
use crate::compile::Rules;
use crate::diagnostic::words::{clean, quote};
use crate::diagnostic::{Code, Diagnostic, Mark};
use crate::query::Engine;
use crate::report::{self, Wording};
use crate::support::{Allowance, Instant};
use crate::syntax::ast::{Expectation, Keyword, Test};
use std::ops::Range;
use std::time::Duration;

/// Which tests to run. Each gets the allowance, and none is begun after `time`.
pub struct Testing<'a> {
    pub allowance: &'a Allowance,
    pub time: Duration,
    /// Only those that touch this stretch.
    pub within: Range<usize>,
}

pub struct Problem {
    pub diagnostic: Diagnostic,
    /// One that lies in an ancestor is placed at the parent's name.
    pub range: Range<usize>,
    pub is_inherited: bool,
    /// Its other labels: a source, a range in that, and a text.
    pub related: Vec<(usize, Range<usize>, String)>,
    /// For a failed `expect`, the one that would pass.
    pub(super) actual: Option<String>,
}

impl Problem {
    /// With where it lies if that is elsewhere, and its advice.
    pub fn text(&self) -> String {
        let diagnostic = &self.diagnostic;
        let place =
            diagnostic.file().filter(|_| self.is_inherited).map(|file| format!("in {file}: ")).unwrap_or_default();
        let help = diagnostic.help().map(|help| format!("\n{help}")).unwrap_or_default();
        format!("{place}{}{help}", diagnostic.message())
    }
}

impl Document<'_> {
    pub fn problems(&self, testing: Option<Testing>) -> Vec<Problem> {
        let positions: Vec<Positions> = self.sources.0.iter().map(|source| Positions::new(&source.text)).collect();
        let place = |diagnostic: Diagnostic| self.place(diagnostic, &positions);
        let rules = match &self.rules {
            Ok(rules) => rules,
            Err(error) => return error.diagnostics().iter().cloned().map(place).collect(),
        };
        let mut problems: Vec<Problem> = trial::problems_in(rules).into_iter().map(place).collect();
        let Some(Testing { allowance, time, within }) = testing.filter(|_| rules.test_errors.is_empty()) else {
            return problems;
        };
        let began = Instant::now();
        for test in &rules.tests {
            let title = test.title.span.start..test.title.span.end;
            if title.start > within.end || test.parts.last().is_some_and(|last| last.span.end < within.start) {
                continue;
            }
            if began.elapsed() > time {
                let message = "the tests before it took so long that this one and those after it were not run here";
                problems.push(Problem { range: title, ..place(not_settled(message)) });
                break;
            }
            problems.extend(run(rules, test, allowance).map(|(diagnostic, actual)| match diagnostic.kind() {
                Code::Unknown => Problem { range: title, ..place(diagnostic) },
                _ => Problem { actual, ..place(diagnostic) },
            }));
        }
        problems
    }

    fn place(&self, diagnostic: Diagnostic, positions: &[Positions]) -> Problem {
        let locate = |(file, mark): (&str, &Mark)| {
            let source = self.sources.0.iter().position(|source| clean(&source.name) == file)?;
            let [start, end] = [0, mark.length.max(1)]
                .map(|more| positions[source].offset_of_character(mark.line, mark.column + more));
            Some((source, start..end, mark.text.clone(), mark.primary))
        };
        let mut marks: Vec<_> = diagnostic.marks().filter_map(locate).collect();
        marks.sort_by_key(|&(source, .., is_primary)| (source > 0, !is_primary));
        let own = marks.first().is_some_and(|&(source, ..)| source == 0).then(|| marks.remove(0).1);
        let header = self.lines[0].iter().find(|line| line.keyword == Some(Keyword::Ruleset));
        let parent = header.and_then(|line| line.tokens.last()).map_or(0..0, |token| token.span.start..token.span.end);
        let is_inherited = own.is_none() && !marks.is_empty();
        let related = marks.into_iter().map(|(source, range, text, _)| (source, range, text)).collect();
        Problem { diagnostic, range: own.unwrap_or(parent), is_inherited, related, actual: None }
    }
}

fn not_settled(message: &str) -> Diagnostic {
    Diagnostic::new(Code::Unknown, message).advise("`gatewalk test` has no such limit")
}

/// What is wrong with a test that can be read, with the expectation that it does meet if that is a plain one.
fn run(rules: &Rules, test: &Test, allowance: &Allowance) -> Option<(Diagnostic, Option<String>)> {
    let case = &trial::case_of(rules, test).ok()?;
    let unknown = || not_settled(&format!("the test {} is too hard to settle while you type", quote(&test.title.node)));
    Some(match trial::run(rules, test, case, Engine::Auto, &mut allowance.meter(case.spent)) {
        Ok(Outcome::Passed) => return None,
        Ok(Outcome::Failed(miss)) => {
            let actual = match (&miss.actual, &miss.expected) {
                (Actual::Answer(answer), Expectation::Verdict(_)) => {
                    Some(if answer.is_some() { "yes" } else { "no" }.into())
                }
                (Actual::Answer(answer), Expectation::Answer(_) | Expectation::Never) => {
                    Some(answer.map_or("never".into(), |number| number.to_string()))
                }
                _ => None,
            };
            (Wording { rules, case }.miss(test, &miss), actual.map(|actual| format!("expect {actual}")))
        }
        Ok(Outcome::SoftlockUnknown(_)) | Err(crate::model::Stop::Exhausted(_)) => (unknown(), None),
        Err(stop) => (report::stop(rules, case, &stop, allowance), None),
    })
}
