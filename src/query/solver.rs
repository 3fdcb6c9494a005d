//! Answers cases, and checks what the rules `require` of them.

use super::auto::{Evaluator, Evidence};
use super::evaluate::{Evaluate, Value, is_true};
use super::print::{has_holes, letters, write_answer};
use super::reference::Reference;
use crate::engine::reference::{self, Game};
use crate::engine::{Account, AutoEngine, Options, Solution};
use crate::model::{Case, Formula, QueryId, Requirement, Stop, Table};
use crate::support::Meter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The planner takes every short cut that it can prove sound.
    Auto,
    Reference,
}

/// Answers the cases of one table, keeping between them what they share.
pub struct Solver<'a> {
    table: &'a Table,
    engine: Engine,
    auto: AutoEngine<'a>,
    /// How many threads a loop of searches may use.
    pub threads: usize,
    /// For the questions inside an expression.
    pub options: Options,
}

/// An answer whose text has been written.
pub struct Printed {
    pub answer: Value,
    /// There is none if the answer is an expression.
    pub account: Option<Account>,
    /// Of questions and fields, for the answer and its text together.
    pub searches: u64,
    pub states: u64,
}

impl<'a> Solver<'a> {
    pub fn new(table: &'a Table, engine: Engine) -> Self {
        Self { table, engine, auto: AutoEngine::new(table), threads: 1, options: Options::default() }
    }

    /// Gives the answer. If that is just a question, it comes with a route where the rules print one.
    pub fn solve(&mut self, case: &Case, meter: &mut Meter) -> Result<Solution, Stop> {
        case.derived.check()?;
        match (&self.table.answer, self.engine) {
            (Some(answer), _) => self.evaluating(case, meter, |evaluator| evaluator.number(answer)).map(Solution::of),
            (None, Engine::Auto) => self.auto.solve(case, meter),
            (None, Engine::Reference) if self.table.queries.is_empty() => {
                reference::solve(&Game::new(self.table, case), meter)
            }
            (None, Engine::Reference) => {
                let lists = case.derived.lists.clone();
                let mut case = Reference::new(self.table, case, meter).prepared();
                // The table may be that of a question with places of its own.
                case.derived.lists = lists;
                case.derived.check()?;
                reference::solve(&Game::new(self.table, &case), meter)
            }
        }
    }

    /// Solves a case and adds its text, with no line end. If that fails, `text` is left as it was.
    pub fn print(&mut self, case: &Case, text: &mut String, meter: &mut Meter) -> Result<Printed, Stop> {
        let (table, start, states_before) = (self.table, text.len(), meter.states);
        let printed = if let Some(formula) = &table.answer {
            self.evaluating(case, meter, |evaluator| {
                let answer = evaluator.number(formula)?;
                write_answer(text, table, case, answer, &String::new, Some(&mut *evaluator))?;
                Ok((answer, None, evaluator.searches()))
            })
        } else {
            let Solution { answer, route, account, .. } = self.solve(case, meter)?;
            let searches = self.write(case, answer, &|| letters(case, route.as_ref()), text, meter);
            searches.map(|searches| (answer, Some(account), 1 + searches))
        };
        let (answer, account, searches) = printed.inspect_err(|_| text.truncate(start))?;
        let for_the_rules = case.derived.fields().count() as u64;
        Ok(Printed { answer, account, searches: searches + for_the_rules, states: meter.states - states_before })
    }

    /// Adds the text for an answer that is known, and says how many searches that took.
    pub fn write(
        &self,
        case: &Case,
        answer: Value,
        route: &dyn Fn() -> String,
        text: &mut String,
        meter: &mut Meter,
    ) -> Result<u64, Stop> {
        if !has_holes(self.table, answer) {
            return write_answer(text, self.table, case, answer, route, None).map(|()| 0);
        }
        self.evaluating(case, meter, |evaluator| {
            write_answer(text, self.table, case, answer, route, Some(&mut *evaluator))?;
            Ok(evaluator.searches())
        })
    }

    /// The requirements that a case does not meet.
    pub fn unmet(&self, case: &Case, meter: &mut Meter) -> Result<Vec<&'a Requirement>, Stop> {
        if self.table.requirements.is_empty() {
            return Ok(Vec::new());
        }
        self.evaluating(case, meter, |evaluator| {
            let mut unmet = Vec::new();
            for requirement in &self.table.requirements {
                // A later one may count on an earlier one, as on there being a start.
                match evaluator.number(&requirement.condition) {
                    Ok(value) => unmet.extend((!is_true(value)).then_some(requirement)),
                    Err(stop) if unmet.is_empty() => return Err(stop),
                    Err(_) => break,
                }
            }
            Ok(unmet)
        })
    }

    /// What the value of a requirement rests on.
    pub fn evidence(&self, case: &Case, formula: &Formula, meter: &mut Meter) -> Result<Evidence, Stop> {
        case.derived.check()?;
        meter.borrowing(|meter| Evaluator::new(self.table, case, meter).evidence(formula))
    }

    /// What a known answer and the holes of its text rest on. `field` is shown whether or not they read it.
    pub fn evidence_for_output(
        &self,
        case: &Case,
        answer: Value,
        field: Option<QueryId>,
        meter: &mut Meter,
    ) -> Result<Evidence, Stop> {
        case.derived.check()?;
        meter.borrowing(|meter| {
            let mut evaluator = Evaluator::new(self.table, case, meter);
            evaluator.set_answer(answer);
            evaluator.evidence_for_output(field)
        })
    }

    /// Lends an evaluator, so that all that `work` asks of a case shares its searches.
    pub fn evaluating<T>(
        &self,
        case: &Case,
        meter: &mut Meter,
        work: impl FnOnce(&mut dyn Evaluate) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        case.derived.check()?;
        let states_before = meter.states;
        let result = meter.borrowing(|meter| match self.engine {
            Engine::Reference => work(&mut Reference::new(self.table, case, meter)),
            Engine::Auto => {
                let mut evaluator = Evaluator::new(self.table, case, meter);
                (evaluator.threads, evaluator.options) = (self.threads, self.options);
                work(&mut evaluator)
            }
        });
        // A bound on one question is none on the whole.
        result.map_err(|stop| {
            stop.with(|exhausted| (exhausted.at_least, exhausted.states) = (None, meter.states - states_before))
        })
    }
}
