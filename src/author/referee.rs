//! Says how a solution fares on an input of generated cases.

use super::generate::Sample;
use super::judge::{Difference, Judge};
use crate::compile::Rules;
use crate::engine::Solution;
use crate::model::Stop;
use crate::query::{Engine, Solver};
use crate::support::{Allowance, Instant, Spent};

/// How a run of a solution ended.
pub enum Ending {
    Output(String),
    /// How, and the last that it wrote to standard error.
    Crash(String),
    Timeout,
}

/// How it failed.
pub enum Flaw {
    /// At the case with this index.
    Differs(usize, Difference),
    Surplus(String),
    Crash(String),
    Timeout,
}

/// The case with this index has no answer to compare with.
pub struct Unanswered(pub usize, pub Stop);

/// The right answers to some cases.
pub struct AnswerKey<'a> {
    referee: Referee<'a>,
    cases: &'a [Sample],
    /// Each with what its case has spent, since the clock stops while a solution runs.
    solutions: Vec<(Solution, Spent)>,
}

#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub rules: &'a Rules,
    pub engine: Engine,
    pub allowance: &'a Allowance,
}

impl<'a> Referee<'a> {
    pub fn answer(self, cases: &'a [Sample]) -> Result<AnswerKey<'a>, Unanswered> {
        let mut solver = Solver::new(&self.rules.table, self.engine);
        let mut solutions = Vec::new();
        for (index, Sample { case, .. }) in cases.iter().enumerate() {
            let began = Instant::now();
            let solved = solver.solve(case, &mut self.allowance.meter(case.spent));
            let spent = Spent { time: case.spent.time + began.elapsed(), ..case.spent };
            solutions.push((solved.map_err(|stop| Unanswered(index, stop))?, spent));
        }
        Ok(AnswerKey { referee: self, cases, solutions })
    }

    /// What `run` prints for them.
    pub fn output(self, cases: &[Sample]) -> Result<String, Unanswered> {
        let (mut solver, mut text) = (Solver::new(&self.rules.table, self.engine), String::new());
        for (index, Sample { case, .. }) in cases.iter().enumerate() {
            let printed = solver.print(case, &mut text, &mut self.allowance.meter(case.spent));
            printed.map_err(|stop| Unanswered(index, stop))?;
            text.push('\n');
        }
        Ok(text)
    }
}

impl AnswerKey<'_> {
    pub fn flaw(&self, ending: Ending) -> Result<Option<Flaw>, Unanswered> {
        let Referee { rules, engine, allowance } = self.referee;
        let output = match ending {
            Ending::Output(output) => output,
            Ending::Crash(how) => return Ok(Some(Flaw::Crash(how))),
            Ending::Timeout => return Ok(Some(Flaw::Timeout)),
        };
        let mut judge = Judge::new(&output, engine);
        for (index, (Sample { case, .. }, (solution, spent))) in self.cases.iter().zip(&self.solutions).enumerate() {
            let judged = judge.case(&rules.table, case, solution, &mut allowance.meter(*spent));
            if let Some(difference) = judged.map_err(|stop| Unanswered(index, stop))? {
                return Ok(Some(Flaw::Differs(index, difference)));
            }
        }
        Ok(judge.surplus().map(|surplus| Flaw::Surplus(surplus.into())))
    }
}

impl Flaw {
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}
