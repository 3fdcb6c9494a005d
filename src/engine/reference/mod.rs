//! The reference engine: the language as docs/language.md defines it, with no short cuts.
//!
//! It is the oracle in tests, it replays the routes of the other engines, and it runs `play`. It reads the table
//! itself, and nothing that the planner proves.

mod graph;
mod search;
mod step;
mod terms;

pub use graph::graph;
pub use search::solve;
pub use step::{Change, Refusal, Taken};

use crate::model::{Case, Cell, Fault, Route, RuleId, Shape, Slot, Stop, Table, WayId};
use crate::model::{Direction, Timing, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

/// A step here is about this many times the work of a compiled one.
pub(super) const WORK_PER_STEP: usize = 16;

/// About what one count or `once` clause takes in a state.
const BYTES_PER_ENTRY: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub walkers: Vec<Cell>,
    /// Counts of 0 are left out.
    pub counts: BTreeMap<Slot, i64>,
    /// The `once` clauses that have applied, by cell.
    pub applied: BTreeSet<(Cell, RuleId)>,
    /// The walker that must go on, and by which way. With none, the play is at rest.
    pub slide: Option<(u32, WayId)>,
    /// By walker. It is empty in a ruleset that does not read facing.
    pub facings: Vec<Option<Direction>>,
    /// In order.
    pub boxes: Vec<Cell>,
    /// What the play has cost, up to the largest number. It stays 0 in a ruleset with no `cost` and no `after`.
    pub cost: i64,
}

impl State {
    pub fn facing(&self, walker: u32) -> Option<Direction> {
        self.facings.get(walker as usize).copied().flatten()
    }
}

/// A table and a case, ready to be played.
pub struct Game<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    /// How many pickups of each count the grid has. It is found when `all` is first read.
    pickups: OnceCell<BTreeMap<Slot, usize>>,
    is_timed: bool,
    pub watch: Option<RefCell<Watch>>,
}

/// The cells on which the steps that have been tried depend.
#[derive(Default)]
pub struct Watch {
    /// Those that a legal step lands on, that a box may be pushed to, or that a rule reads.
    pub used: FxHashSet<Cell>,
    /// Those onto which a step is tried.
    pub tried: FxHashSet<Cell>,
    pub reads_whole_grid: bool,
}

/// A step of a route that has just been played.
pub struct Played<'a> {
    pub index: usize,
    pub taken: &'a Taken,
    /// The state after it, and the cost so far, which stops at the largest number.
    pub state: &'a State,
    pub cost: i64,
}

impl<'a> Game<'a> {
    pub fn new(table: &'a Table, case: &'a Case) -> Self {
        let is_timed = table.reads_cost || table.clauses().any(|clause| clause.verb == Verb::After);
        Self { table, case, pickups: OnceCell::new(), is_timed, watch: None }
    }

    /// Whether a state remembers what the play has cost.
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }

    #[inline]
    fn note(&self, note: impl FnOnce(&mut Watch)) {
        if let Some(watch) = &self.watch {
            note(&mut watch.borrow_mut());
        }
    }

    /// `None` if no state remembers the cost.
    fn timing(&self, meter: &mut Meter) -> Result<Option<Timing>, Limit> {
        self.is_timed.then(|| Timing::of(self.table, self.case, meter)).transpose()
    }

    fn pickups(&self) -> &BTreeMap<Slot, usize> {
        self.pickups.get_or_init(|| {
            let mut pickups = BTreeMap::new();
            for cell in self.case.grid.topology.all() {
                for (_, stock) in self.table.tile_at(self.case, cell).pickups() {
                    *pickups.entry(stock.slot(self.table.glyph_at(self.case, cell).ordinal)).or_default() += 1;
                }
            }
            pickups
        })
    }

    /// Each state in which a play may begin. The field of a `twin` move is worked out on every cell first.
    pub fn beginnings(&self, meter: &mut Meter) -> Result<Vec<State>, Stop> {
        for (id, way) in self.table.way_ids().zip(&self.table.ways) {
            let Shape::TwinBy(field) = &way.shape else { continue };
            for cell in self.case.grid.topology.all() {
                meter.work(field.size())?;
                self.twin_value(field, cell, id)?;
            }
        }
        let mut states = Vec::new();
        for walkers in self.table.starts(self.case, meter)?.iter() {
            meter.work(WORK_PER_STEP * walkers.len())?;
            meter.push(&mut states, self.begin(walkers)?)?;
        }
        Ok(states)
    }

    /// The state before any step, with the pickups under the walkers taken.
    pub fn begin(&self, walkers: &[Cell]) -> Result<State, Fault> {
        let mut state = State { walkers: walkers.to_vec(), counts: self.table.held(self.case)?, ..State::default() };
        if self.table.reads_facing {
            state.facings = vec![self.table.start_facing; walkers.len()];
        }
        if let Some(boxes) = &self.table.boxes {
            state.boxes = self.table.cells_at(boxes.place, self.case)?.collect();
        }
        self.take_starting_pickups(&mut state)?;
        Ok(state)
    }

    /// Whether a play may end in this state and count, its cost aside.
    pub fn meets_goal(&self, state: &State) -> Result<bool, Fault> {
        if state.slide.is_some() {
            return Ok(false);
        }
        let Some(goal) = &self.table.goal else { return Ok(true) };
        for (&here, walker) in state.walkers.iter().zip(0..) {
            if self.view(state, here).of_walker(walker).eval(&goal.expr, goal.rule)? == 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Plays a route from its starts, telling `watch` of each step. Gives the last state and the whole cost, or `None`
    /// if the route is not a legal play.
    pub fn replay(
        &self,
        route: &Route,
        meter: &mut Meter,
        mut watch: impl FnMut(Played, &mut Meter) -> Result<(), Limit>,
    ) -> Result<Option<(State, i64)>, Stop> {
        let mut state = self.begin(&route.starts)?;
        let mut cost = 0_i64;
        for (index, &step) in route.steps.iter().enumerate() {
            meter.work(WORK_PER_STEP)?;
            let Ok(taken) = self.step(&mut state, step)? else { return Ok(None) };
            meter.charge(taken.applied.len() * BYTES_PER_ENTRY)?;
            cost = cost.saturating_add(taken.cost);
            watch(Played { index, taken: &taken, state: &state, cost }, meter)?;
        }
        // The goal may be a rule that fails.
        self.meets_goal(&state)?;
        Ok(state.slide.is_none().then_some((state, cost)))
    }
}
