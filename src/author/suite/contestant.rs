//! A solution under test: other rules, or whatever a caller can run.

use crate::author::generate::meter_for;
use crate::author::referee::Ending;
use crate::compile::Rules;
use crate::diagnostic::Diagnostic;
use crate::input::{Lines, Next, ReadOptions, Reader, fault};
use crate::model::{Case, Stop};
use crate::query::{Engine, Solver};

/// Wrong rules may be far harder to solve than the right ones, so they get only so much work for a case, and for each cell.
const WORK: u64 = 3_000_000;
const WORK_PER_CELL: u64 = 100;

pub trait Contestant {
    /// `None` if what it would print is not known.
    fn run(&mut self, input: &str) -> Result<Option<Ending>, Diagnostic>;

    /// About how much work its runs have taken.
    fn work(&self) -> u64 {
        0
    }
}

pub struct OtherRules<'a> {
    rules: &'a Rules,
    reading: ReadOptions,
    work: u64,
}

impl<'a> OtherRules<'a> {
    pub fn new(rules: &'a Rules, reading: ReadOptions) -> Self {
        Self { rules, reading, work: 0 }
    }
}

impl Contestant for OtherRules<'_> {
    fn run(&mut self, input: &str) -> Result<Option<Ending>, Diagnostic> {
        let table = &self.rules.table;
        let crash = |error: &Diagnostic| Ending::Crash(format!("the error: {}", error.message()));
        let mut reader = Reader::new(self.rules, Lines::new(input.as_bytes()), "input", self.reading.clone());
        let (mut solver, mut case, mut output) = (Solver::new(table, Engine::Auto), Case::default(), String::new());
        while reader.next(&mut case) == Next::Case {
            let meter = &mut meter_for(table, &case);
            meter.limit_work(WORK + WORK_PER_CELL * case.grid.area() as u64);
            let printed = solver.print(&case, &mut output, meter);
            self.work += meter.work_done();
            match printed {
                Ok(_) => output.push('\n'),
                Err(Stop::Fault(found)) => return Ok(Some(crash(&fault(self.rules, &case, &found)))),
                Err(Stop::Exhausted(_)) => return Ok(None),
            }
        }
        Ok(Some(reader.finish().iter().find(|found| found.is_error()).map_or(Ending::Output(output), crash)))
    }

    fn work(&self) -> u64 {
        self.work
    }
}
