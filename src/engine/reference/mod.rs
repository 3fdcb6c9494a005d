//! The reference engine: the language as docs/language.md defines it, with no short cuts.
//!
//! It is the oracle in tests, it replays the routes of the other engines, and it runs `play`. It reads the table
//! itself, and nothing that the planner proves.

mod search;
mod step;
mod terms;

pub use search::solve;
pub use step::{Change, Refusal, Taken};

use crate::model::{Case, Cell, Fault, Problem, Route, RuleId, Slot, Table, Term, WayId};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub walkers: Vec<Cell>,
    /// Counts of 0 are left out.
    pub counts: BTreeMap<Slot, i64>,
    /// The `once` clauses that have applied, by cell.
    pub applied: BTreeSet<(Cell, RuleId)>,
    /// The walker that must go on, and by which way. With none, the play is at rest.
    pub slide: Option<(u32, WayId)>,
}

/// A table and a case, ready to be played.
pub struct Game<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    /// Every pickup on the grid, if any rule reads `all`.
    pickups: Vec<(Cell, RuleId, Slot)>,
}

impl<'a> Game<'a> {
    pub fn new(table: &'a Table, case: &'a Case) -> Self {
        let mut game = Self { table, case, pickups: Vec::new() };
        let mut reads_all = false;
        table.for_each_term(&mut |term| reads_all |= matches!(term, Term::All(_)));
        for cell in case.grid.topology.all().take_while(|_| reads_all) {
            let place = table.glyph_at(case, cell).ordinal;
            game.pickups.extend(
                table.tile_at(case, cell).pickups().map(|(clause, stock)| (cell, clause.rule, stock.slot(place))),
            );
        }
        game
    }

    /// Each way to place the walkers at the beginning.
    pub fn placings(&self) -> Result<Vec<Vec<Cell>>, Fault> {
        use crate::model::Start::{At, AtEvery};
        let (At(place) | AtEvery(place)) = self.table.start else { return Ok(vec![vec![Cell::OUTSIDE]]) };
        let mut cells = self.table.cells_at(place, self.case)?;
        cells.retain(|&cell| !self.table.tile_at(self.case, cell).blocks);
        Ok(match self.table.start {
            AtEvery(_) if !cells.is_empty() => vec![cells],
            _ => cells.into_iter().map(|cell| vec![cell]).collect(),
        })
    }

    /// The state before any step, with the pickups under the walkers taken.
    pub fn begin(&self, walkers: &[Cell]) -> Result<State, Fault> {
        let mut state = State { walkers: walkers.to_vec(), counts: self.table.held(self.case)?, ..State::default() };
        self.take_starting_pickups(&mut state)?;
        Ok(state)
    }

    /// Whether a play may end in this state and count, its cost aside.
    pub fn meets_goal(&self, state: &State) -> Result<bool, Fault> {
        if state.slide.is_some() {
            return Ok(false);
        }
        for (goal, &here) in self.table.goal.iter().flat_map(|goal| state.walkers.iter().map(move |here| (goal, here)))
        {
            if self.view(state, here).eval(&goal.expr, goal.rule)? == 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Plays a route, telling `watch` of each step with the state after it and the cost so far.
    /// Gives the last state and the whole cost, or `None` if the route is not a legal play.
    pub fn replay(
        &self,
        route: &Route,
        mut watch: impl FnMut(usize, &Taken, &State, i64),
    ) -> Result<Option<(State, i64)>, Fault> {
        if !self.placings()?.contains(&route.starts) {
            return Ok(None);
        }
        let (mut state, mut cost) = (self.begin(&route.starts)?, 0_i64);
        for (index, &step) in route.steps.iter().enumerate() {
            let Ok(taken) = self.step(&mut state, step)? else { return Ok(None) };
            cost = cost.checked_add(taken.cost).ok_or(Problem::Overflow.at(self.table.question_rule, step.to))?;
            watch(index, &taken, &state, cost);
        }
        Ok(state.slide.is_none().then_some((state, cost)))
    }
}
