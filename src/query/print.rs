//! The line that a case prints.

use crate::model::{Case, Cell, Direction, Expr, Fault, Formula, Piece, Problem, Question, Route, Table, Term};
use std::fmt::Write;

/// A route of single orthogonal steps in the letters `UDLR`.
pub fn letters(case: &Case, route: Option<&Route>) -> String {
    let Some(route) = route else { return String::new() };
    let headings = route.cells().zip(&route.steps).filter_map(|(from, step)| case.grid.topology.heading(from, step.to));
    headings.map(Direction::letter).collect()
}

/// Adds the text for an answer, with no line end.
pub fn write_answer(
    text: &mut String,
    table: &Table,
    case: &Case,
    answer: Option<i64>,
    route: impl Fn() -> String,
) -> Result<(), Fault> {
    let pieces = table
        .print
        .as_ref()
        .and_then(|print| if answer.is_some() { Some(&print.answered) } else { print.otherwise.as_ref() });
    let number = |text: &mut String, number: i64| write!(text, "{number}").expect("a string takes any text");
    let Some(pieces) = pieces else {
        match table.question {
            Question::Solvable => text.push_str(if answer.is_some() { "yes" } else { "no" }),
            _ => number(text, answer.unwrap_or(-1)),
        }
        return Ok(());
    };
    let with_answer =
        |term: &Term| if *term == Term::Answer { Expr::Number(answer.unwrap_or(0)) } else { Expr::Term(*term) };
    for piece in pieces {
        match piece {
            Piece::Text(literal) => text.push_str(literal),
            Piece::Number(Formula { expr: Expr::Term(Term::Answer), .. }) => number(text, answer.unwrap_or(0)),
            Piece::Number(Formula { expr, rule }) => {
                match table.eval_at(&expr.replace(&with_answer), case, Cell::OUTSIDE, &[]) {
                    Err(Problem::Never) => number(text, -1),
                    outcome => number(text, outcome.map_err(|problem| problem.at(*rule, Cell::OUTSIDE))?),
                }
            }
            Piece::Route => text.push_str(&route()),
        }
    }
    Ok(())
}
