//! Compares someone's output with gatewalk's, as a contest's checker would: word by word, and any best route passes.
//!
//! Words alone do not say where a list ends or how wide a grid is. So a case that prints a list must end with a line, and
//! one that prints a grid is compared line by line.

mod lines;
mod route;

pub use lines::Mismatch;
pub use route::{Misstep, WrongRoute};

use crate::engine::Solution;
use crate::model::{Case, GridText, Piece, Stop, Table};
use crate::query::{Engine, Solver, letters};
use crate::support::Meter;
use lines::Spacing;

/// Stands for `{route}` in a case's words. It is a noncharacter, which no text should hold.
const ROUTE: &str = "\u{ffff}";

/// The other side's output, from the next case on.
pub struct Judge<'a> {
    rest: &'a str,
    engine: Engine,
}

/// What each side has for a case on which they differ.
#[derive(Clone, Debug)]
pub struct Difference {
    pub ours: String,
    pub theirs: String,
    /// What is wrong with their route, if they give one and it is wrong.
    pub wrong_route: Option<WrongRoute>,
    /// Where, if the output is too long to take in at a glance.
    pub mismatch: Option<Mismatch>,
}

impl<'a> Judge<'a> {
    pub fn new(output: &'a str, engine: Engine) -> Self {
        Self { rest: output, engine }
    }

    /// Compares all that one case prints with a text, spaces and line ends included. Any best route passes.
    pub fn whole_text(
        text: &'a str,
        table: &Table,
        case: &Case,
        solution: &Solution,
        engine: Engine,
        meter: &mut Meter,
    ) -> Result<Option<Difference>, Stop> {
        let mut judge = Self::new(text, engine);
        let ours = judge.pattern(table, case, solution.answer, meter)?;
        if table.prints_route() && ours.contains(ROUTE) {
            let difference = judge.case(table, case, solution, meter)?;
            if difference.is_some() || judge.surplus().is_none() {
                return Ok(difference);
            }
        }
        let ours = ours.replace(ROUTE, &letters(case, solution.route.as_ref()));
        Ok(lines::compare(&ours, text).map(|mismatch| {
            let mismatch = Some(mismatch).filter(|_| is_long(&ours) || is_long(text));
            Difference { ours, theirs: text.into(), wrong_route: None, mismatch }
        }))
    }

    /// What is printed for an answer, with `ROUTE` for its route.
    fn pattern(&self, table: &Table, case: &Case, answer: Option<i64>, meter: &mut Meter) -> Result<String, Stop> {
        let mut text = String::new();
        Solver::new(table, self.engine).write(case, answer, &|| ROUTE.into(), &mut text, meter)?;
        Ok(text)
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
        let ours = self.pattern(table, case, solution.answer, meter)?;
        if !table.prints_route() {
            return Ok(self.text(table, ours));
        }
        let output = self.rest.trim_start();
        // They may give a route where there is none, so it is looked for as if the case had an answer.
        let answered = self.pattern(table, case, solution.answer.or(Some(1)), meter).ok();
        let mut check = |route: &str| route::check(table, case, route, solution.answer, meter);
        if self.agrees(&ours, |route| Ok(check(route)?.is_none()))? {
            return Ok(None);
        }
        let mut difference = Difference {
            ours: ours.replace(ROUTE, &letters(case, solution.route.as_ref())),
            theirs: first_lines(output, &ours),
            wrong_route: None,
            mismatch: None,
        };
        if let Some(answered) = answered
            && let Some(route) = claimed_route(&answered, output)
        {
            difference.theirs = first_lines(output, &answered);
            difference.wrong_route = check(&route)?;
        }
        Ok(Some(difference))
    }

    /// As `case`, for rules that print no route.
    fn text(&mut self, table: &Table, ours: String) -> Option<Difference> {
        let output = self.rest;
        let prints = |wanted: fn(&Piece) -> bool| table.pieces().any(wanted);
        let prints_spaces =
            table.glyphs.has(' ') && prints(|piece| matches!(piece, Piece::Grid(GridText::Cells(_), _)));
        let spacing = if prints_spaces { Spacing::Exact } else { Spacing::Free };
        let is_same = if prints(|piece| matches!(piece, Piece::Grid(..))) {
            lines::read_past(&ours, &mut self.rest, spacing).is_none()
        } else {
            let may_run_on = prints(|piece| matches!(piece, Piece::List(..))) && !lines::is_blank(&ours);
            ours.split_whitespace().all(|word| self.next_word() == word)
                && (!may_run_on || self.rest.lines().next().is_none_or(lines::is_blank))
        };
        if is_same {
            return None;
        }
        let theirs = first_lines(output, &ours);
        let mismatch = lines::read_past(&ours, &mut { output }, spacing).filter(|_| is_long(&ours));
        let theirs = if prints_spaces { theirs } else { theirs.trim_start().into() };
        Some(Difference { ours, theirs, wrong_route: None, mismatch })
    }

    fn agrees(&mut self, pattern: &str, mut is_best: impl FnMut(&str) -> Result<bool, Stop>) -> Result<bool, Stop> {
        for ours in pattern.split_whitespace() {
            let before = self.rest;
            let theirs = self.next_word();
            let is_same = if !ours.contains(ROUTE) {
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

fn is_long(text: &str) -> bool {
    const LONGEST_AT_A_GLANCE: usize = 40;
    text.trim_end().contains('\n') || text.len() > LONGEST_AT_A_GLANCE
}

/// As many lines of an output as a pattern has, from the first that is not blank.
fn first_lines(output: &str, pattern: &str) -> String {
    let lines = output.lines().skip_while(|line| lines::is_blank(line));
    lines.take(pattern.lines().count().max(1)).collect::<Vec<_>>().join("\n")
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
