//! Compares someone's output with gatewalk's, as a contest's checker would: word by word, and any best route passes.

mod route;

pub use route::{Misstep, WrongRoute};

use crate::engine::Solution;
use crate::model::{Case, Stop, Table};
use crate::query::{Engine, Solver, letters};
use crate::support::Meter;

/// Stands for `{route}` in a case's words. It is a noncharacter, which no text should hold.
const ROUTE: &str = "\u{ffff}";

/// The other side's output, from the next case on.
pub struct Judge<'a> {
    rest: &'a str,
}

/// What each side has for a case on which they differ.
#[derive(Clone, Debug)]
pub struct Difference {
    pub ours: String,
    pub theirs: String,
    /// What is wrong with their route, if they give one and it is wrong.
    pub wrong_route: Option<WrongRoute>,
}

impl<'a> Judge<'a> {
    pub fn new(output: &'a str) -> Self {
        Self { rest: output }
    }

    /// It is empty at the end of the output.
    fn next_word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    /// What follows the last case.
    pub fn surplus(&self) -> Option<&'a str> {
        self.rest.trim_start().lines().next()
    }

    /// Reads past the output for one case.
    pub fn case(
        &mut self,
        table: &Table,
        case: &Case,
        solution: &Solution,
        meter: &mut Meter,
    ) -> Result<Option<Difference>, Stop> {
        let output = self.rest.trim_start();
        let ours = pattern(table, case, solution.answer, meter)?;
        // They may give a route where there is none, so it is looked for as if the case had an answer.
        let answered =
            if table.prints_route() { pattern(table, case, solution.answer.or(Some(1)), meter).ok() } else { None };
        let mut check = |route: &str| route::check(table, case, route, solution.answer, meter);
        if self.agrees(table, &ours, |route| Ok(check(route)?.is_none()))? {
            return Ok(None);
        }
        let mut difference = Difference {
            ours: ours.replace(ROUTE, &letters(case, solution.route.as_ref())),
            theirs: first_lines(output, &ours),
            wrong_route: None,
        };
        if let Some(answered) = answered
            && let Some(route) = claimed_route(&answered, output)
        {
            difference.theirs = first_lines(output, &answered);
            difference.wrong_route = check(&route)?;
        }
        Ok(Some(difference))
    }

    fn agrees(
        &mut self,
        table: &Table,
        pattern: &str,
        mut is_best: impl FnMut(&str) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        for ours in pattern.split_whitespace() {
            let before = self.rest;
            let theirs = self.next_word();
            let is_same = if !ours.contains(ROUTE) || !table.prints_route() {
                theirs == ours
            } else if route_in(ours, theirs).map_or(Ok(false), &mut is_best)? {
                true
            } else {
                // A route of no steps is no word at all.
                self.rest = before;
                ours == ROUTE && is_best("")?
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// What is printed for an answer, with `ROUTE` for its route.
fn pattern(table: &Table, case: &Case, answer: Option<i64>, meter: &mut Meter) -> Result<String, Stop> {
    let mut text = String::new();
    Solver::new(table, Engine::Auto).write(case, answer, &|| ROUTE.into(), &mut text, meter)?;
    Ok(text)
}

/// As many lines of an output as a pattern has.
fn first_lines(output: &str, pattern: &str) -> String {
    output.lines().take(pattern.lines().count().max(1)).collect::<Vec<_>>().join("\n")
}

/// What must stand for each `ROUTE` in a word of a pattern to make their word.
fn route_in<'a>(ours: &str, theirs: &'a str) -> Option<&'a str> {
    let start = ours.find(ROUTE)?;
    let length = theirs.len().checked_sub(ours.replace(ROUTE, "").len())? / ours.matches(ROUTE).count();
    theirs.get(start..start + length).filter(|route| ours.replace(ROUTE, route) == theirs)
}

/// The route in an output that follows a pattern up to there, but for its numbers.
fn claimed_route(pattern: &str, output: &str) -> Option<String> {
    let without_digits = |word: &str| word.replace(|symbol: char| symbol.is_ascii_digit(), "");
    for (ours, theirs) in pattern.split_whitespace().zip(output.split_whitespace()) {
        if ours.contains(ROUTE) {
            let exact = route_in(ours, theirs).map(String::from);
            return exact.or_else(|| route_in(&without_digits(ours), &without_digits(theirs)).map(String::from));
        }
        if without_digits(ours) != without_digits(theirs) {
            break;
        }
    }
    None
}
