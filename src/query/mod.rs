//! Works out what a ruleset's `answer` and `print` say of a case, asking the engine each question.

mod print;

pub use print::{letters, write_answer};

use crate::engine::reference::{self, Game};
use crate::engine::{AutoEngine, Solution};
use crate::model::{Case, Stop, Table};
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
}

impl<'a> Solver<'a> {
    pub fn new(table: &'a Table, engine: Engine) -> Self {
        Self { table, engine, auto: AutoEngine::new(table) }
    }

    /// Answers the table's own question, with a route if it prints one.
    pub fn solve(&mut self, case: &Case, meter: &mut Meter) -> Result<Solution, Stop> {
        match self.engine {
            Engine::Auto => self.auto.solve(case, meter),
            Engine::Reference => reference::solve(&Game::new(self.table, case), meter),
        }
    }
}
