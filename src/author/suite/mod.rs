//! A whole test set: the standard tests, and then one for each wrong solution that they let through.
//!
//! Only a program's own time limit reads the clock, so a seed gives the same set on any machine.

mod contestant;
mod mutants;
mod standard;

pub use contestant::{Contestant, OtherRules};
pub use mutants::{Mutant, mutants};

use super::generate::{Generator, Recipe, Sample, Size, Supply, shrink};
use super::referee::{AnswerKey, Ending, Flaw, Referee};
use crate::diagnostic::Diagnostic;
use crate::support::random::Random;
use standard::Standard;

/// A hunt for inputs that break wrong solutions ends after so much work, however many runs are left.
const MOST_WORK: u64 = 150_000_000;

/// Runs of a wrong solution on the way to a smaller input.
const MOST_SHRINKING_RUNS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Sample,
    Secret,
}

pub struct Test {
    pub group: Group,
    /// What it is for. A sample has none.
    pub name: String,
    pub input: String,
    pub cases: Vec<Sample>,
}

pub struct Wrong<'a> {
    contestant: Box<dyn Contestant + 'a>,
    /// For the test that is made to break it.
    test_name: String,
    /// It is to get a small test of its own, even if another breaks it.
    lacks_own_test: bool,
    /// The index of a test that breaks it, and how.
    pub broken_by: Option<(usize, Flaw)>,
}

pub struct Suite<'a> {
    referee: Referee<'a>,
    generator: &'a Generator<'a>,
    pub tests: Vec<Test>,
    /// The largest size that the rules allow, and the largest at which a case could be solved.
    pub allowed: Size,
    pub largest: Size,
}

impl<'a> Wrong<'a> {
    /// One that the setter names.
    pub fn named(contestant: impl Contestant + 'a, test_name: String) -> Self {
        Self { lacks_own_test: true, ..Self::made(contestant, test_name) }
    }

    pub fn made(contestant: impl Contestant + 'a, test_name: String) -> Self {
        Self { contestant: Box::new(contestant), test_name, lacks_own_test: false, broken_by: None }
    }

    /// How it ends, if it crashes on every one of these, as a command with a mistake in it does.
    pub fn crash_on_all(&mut self, tests: &[Test]) -> Result<Option<String>, Diagnostic> {
        let mut first = None;
        for test in tests {
            let Some(Ending::Crash(how)) = self.contestant.run(&test.input)? else { return Ok(None) };
            first.get_or_insert(how);
        }
        Ok(first)
    }

    /// An output that cannot be judged breaks nothing.
    fn flaw(&mut self, key: &AnswerKey, input: &str) -> Result<Option<Flaw>, Diagnostic> {
        Ok(self.contestant.run(input)?.and_then(|ending| key.flaw(ending).ok().flatten()))
    }
}

impl<'a> Suite<'a> {
    pub fn new(referee: Referee<'a>, generator: &'a Generator<'a>, random: &mut Random) -> Result<Self, Diagnostic> {
        let Standard { tests, allowed, largest, .. } = Standard::new(referee.rules, generator, random)?;
        Ok(Self { referee, generator, tests, allowed, largest })
    }

    /// Finds a test that breaks each wrong solution, trying at most `runs` small inputs.
    pub fn challenge(&mut self, wrongs: &mut [Wrong], runs: u64, random: &mut Random) -> Result<(), Diagnostic> {
        let mut by_size: Vec<usize> = (0..self.tests.len()).collect();
        by_size.sort_by_key(|&index| self.tests[index].input.len());
        for index in by_size {
            self.try_test(index, wrongs)?;
        }
        let rough = Generator::new(self.referee.rules, Recipe { is_rough: true, ..self.generator.recipe().clone() })?;
        let supply = Supply::new(rough, self.generator.case_counts());
        let mut work = 0;
        let work_of = |wrongs: &[Wrong]| wrongs.iter().map(|wrong| wrong.contestant.work()).sum::<u64>();
        let most_work = work_of(wrongs) + MOST_WORK;
        for run in 0..runs {
            // One that only a large test breaks may be right on all small ones, so it gets fewer runs.
            let is_hunted = |wrong: &Wrong| wrong.broken_by.is_none() || wrong.lacks_own_test && run < runs / 5;
            if !wrongs.iter().any(is_hunted) || work + work_of(wrongs) > most_work {
                break;
            }
            let Ok(cases) = supply.small(run, random) else { continue };
            work += cases.iter().map(|sample| sample.work).sum::<u64>();
            self.hunt(&cases, wrongs, is_hunted)?;
        }
        for order in supply.large() {
            let is_hunted = |wrong: &Wrong| wrong.lacks_own_test && wrong.broken_by.is_none();
            if wrongs.iter().any(is_hunted)
                && let Some(cases) = supply.fill(&order, random)
            {
                self.hunt(&cases, wrongs, is_hunted)?;
            }
        }
        Ok(())
    }

    /// Tries a test on the wrong solutions that none has broken.
    fn try_test(&self, index: usize, wrongs: &mut [Wrong]) -> Result<(), Diagnostic> {
        let test = &self.tests[index];
        if wrongs.iter().any(|wrong| wrong.broken_by.is_none())
            && let Ok(key) = self.referee.answer(&test.cases)
        {
            for wrong in wrongs.iter_mut().filter(|wrong| wrong.broken_by.is_none()) {
                wrong.broken_by = wrong.flaw(&key, &test.input)?.map(|flaw| (index, flaw));
            }
        }
        Ok(())
    }

    /// Makes a test of some cases for each wrong solution that they break.
    fn hunt(
        &mut self,
        cases: &[Sample],
        wrongs: &mut [Wrong],
        is_hunted: impl Fn(&Wrong) -> bool,
    ) -> Result<(), Diagnostic> {
        let Ok(key) = self.referee.answer(cases) else { return Ok(()) };
        let input = self.generator.text(cases);
        for index in 0..wrongs.len() {
            let wrong = &mut wrongs[index];
            if is_hunted(wrong)
                && let Some(flaw) = wrong.flaw(&key, &input)?
            {
                let (cases, flaw) = self.shrunk(cases.into(), flaw, wrong);
                let input = self.generator.text(&cases);
                let test = self.tests.iter().position(|known| known.input == input).unwrap_or_else(|| {
                    self.tests.push(Test { group: Group::Secret, name: wrong.test_name.clone(), input, cases });
                    self.tests.len() - 1
                });
                (wrong.broken_by, wrong.lacks_own_test) = (Some((test, flaw)), false);
                self.try_test(test, wrongs)?;
            }
        }
        Ok(())
    }

    fn shrunk(&self, cases: Vec<Sample>, mut flaw: Flaw, wrong: &mut Wrong) -> (Vec<Sample>, Flaw) {
        // A smaller input would only just be too slow, and each run of it takes the whole time limit.
        let mut runs = 0..if matches!(flaw, Flaw::Timeout) { 0 } else { MOST_SHRINKING_RUNS };
        let cases = shrink(self.generator, cases, &mut |cases| {
            runs.next()?;
            let Ok(key) = self.referee.answer(cases) else { return Some(false) };
            let found = wrong.flaw(&key, &self.generator.text(cases)).ok()?.filter(|found| found.is_like(&flaw));
            Some(found.map(|found| flaw = found).is_some())
        });
        (cases, flaw)
    }
}
