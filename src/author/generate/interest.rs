//! The answer that a case aims for, and the number by which a draft is held to it.

use super::screening::meter_for;
use super::{Generator, Sample};
use crate::author::level::{asks_for_own_goal, plain_queries};
use crate::model::{Case, Estimate, Expr, Formula, GridText, Piece, QueryId, Question, Stop, Table, Term};
use crate::query::{Engine, Evaluate, Solver};
use crate::support::Meter;
use crate::support::random::Random;

/// Each case has its own, so that answers vary.
#[derive(Clone, Copy)]
pub enum Target {
    Any,
    Unsolvable,
    AtLeast(i64),
    /// At least this far from 0, on either side.
    Magnitude(u64),
    Exactly(i64),
}

/// What comes of a draft.
#[derive(Clone, Copy)]
pub struct Solved {
    pub answer: Option<i64>,
    /// The answer, but none if a part of it is `never`: `count(cell if least cost via here == least cost)` says little of a
    /// maze with no way through. Where the answer is always the same, it is a measure of what is printed.
    pub interest: Option<i64>,
    /// Those that its searches visited.
    pub states: u64,
}

impl Target {
    pub fn is_met_by(self, interest: Option<i64>) -> bool {
        match self {
            Self::Any => true,
            Self::Unsolvable => interest.is_none(),
            Self::AtLeast(least) => interest >= Some(least),
            Self::Magnitude(least) => interest.is_some_and(|number| number.unsigned_abs() >= least),
            Self::Exactly(number) => interest == Some(number),
        }
    }
}

/// The parts of the answer that are one number for the whole case, and may be `never`.
fn fallible_parts(table: &Table, answer: &Formula) -> Vec<Formula> {
    let is_fallible = |id: &QueryId| {
        let query = &table.queries[id.index()];
        let is_in_a_loop = query.reads.numbers.iter().any(|term| matches!(term, Term::Variable(_)));
        query.may_be_never() && !query.is_field() && query.reads.is_steady() && !is_in_a_loop
    };
    let parts = plain_queries(table, [&answer.expr]).into_iter().filter(is_fallible);
    parts.map(|id| Formula { expr: Expr::Term(Term::Query(id)), rule: answer.rule }).collect()
}

/// How much a hole has to show.
fn measure(evaluator: &mut dyn Evaluate, case: &Case, piece: &Piece) -> Result<Option<i64>, Stop> {
    Ok(match piece {
        Piece::Text(_) | Piece::Route => None,
        Piece::Number(formula) => {
            let number = evaluator.number(formula)?;
            number.filter(|_| formula.expr.reads(|term| term.query().is_some()))
        }
        Piece::List(formula, _) => Some(evaluator.list(formula)?.len() as i64),
        Piece::Grid(GridText::Numbers(expr), rule) => evaluator.numbers(expr, *rule)?.into_iter().flatten().max(),
        Piece::Grid(GridText::Cells(puts), _) => {
            let changes = evaluator.changes(puts)?;
            Some(changes.into_iter().filter(|&(cell, glyph)| case.grid.glyph(cell) != glyph).count() as i64)
        }
    })
}

/// It fails where `run` would, in the text as well as in the answer.
pub fn solve(table: &Table, case: &Case, meter: &mut Meter) -> Result<Solved, Stop> {
    let states_before = meter.states;
    let (answer, interest) = answer_and_interest(table, case, meter)?;
    Ok(Solved { answer, interest, states: meter.states - states_before })
}

fn answer_and_interest(table: &Table, case: &Case, meter: &mut Meter) -> Result<(Option<i64>, Option<i64>), Stop> {
    let mut solver = Solver::new(table, Engine::Auto);
    let Some(formula) = &table.answer else {
        let answer = solver.solve(case, meter)?.answer;
        solver.write(case, answer, &String::new, &mut String::new(), meter)?;
        return Ok((answer, answer));
    };
    solver.evaluating(case, meter, |evaluator| {
        let answer = evaluator.number(formula)?;
        evaluator.set_answer(answer);
        let text = table.print.as_ref().and_then(|print| match answer {
            Some(_) => Some(&print.answered),
            None => print.otherwise.as_ref(),
        });
        let mut shown = None;
        for piece in text.into_iter().flatten() {
            shown = shown.or(measure(evaluator, case, piece)?);
        }
        if formula.expr.constant().is_some() {
            return Ok((answer, shown));
        }
        // A part that fails stands in a branch that was not taken.
        let is_whole = fallible_parts(table, formula).iter().all(|part| !matches!(evaluator.number(part), Ok(None)));
        Ok((answer, answer.filter(|_| is_whole)))
    })
}

impl Generator<'_> {
    /// Whether a few of its cases all come to 0 or `never`, as when they are too small for the rules.
    pub fn is_dull(&self) -> bool {
        const CASES_TRIED: usize = 4;
        let (table, random) = (&self.rules.table, &mut Random::new(0));
        (0..CASES_TRIED).filter_map(|_| self.case(1, random).ok()).all(|Sample { case, .. }| {
            solve(table, &case, &mut meter_for(table, &case)).is_ok_and(|solved| solved.interest.unwrap_or(0) == 0)
        })
    }

    /// Whether any case could pass `expect unsolvable`.
    pub(super) fn may_be_unsolvable(&self) -> bool {
        let table = &self.rules.table;
        let play_may_fail = table.goal.is_some() || table.budget.is_some();
        table.answer.as_ref().map_or(play_may_fail, |answer| {
            table.is_verdict || answer.expr.may_be_never() || play_may_fail && asks_for_own_goal(table)
        })
    }

    pub(super) fn target(&self, random: &mut Random) -> Target {
        let table = &self.rules.table;
        if self.recipe.unsolvable || self.recipe.max_answer.is_some() {
            return Target::Any;
        }
        let (may_fail, is_yes_or_no) = match &table.answer {
            Some(answer) => (answer.expr.may_be_never() || !fallible_parts(table, answer).is_empty(), table.is_verdict),
            None => (table.goal.is_some(), table.question == Question::Solvable),
        };
        if may_fail && !self.recipe.must_be_solvable() && random.percent(if is_yes_or_no { 40 } else { 8 }) {
            return Target::Unsolvable;
        }
        match table.answer.as_ref().map(|answer| answer.expr.estimate(&|_| Estimate::ANY)) {
            _ if is_yes_or_no => Target::AtLeast(1),
            None => Target::AtLeast(random.between(if self.recipe.is_rough { -1 } else { 0 }, 3)),
            Some(Estimate { least: 0, most: 1, .. }) => Target::Exactly(random.between(0, 1)),
            Some(_) => Target::Magnitude(random.pick(&[0, 1, 1, 1, 2, 2, 3, 3, 5, 8])),
        }
    }
}
