//! Picks the engine for a case from what can be proved about its table, and says why.

use super::board::Board;
use super::bound::{Ask, Bound, Site, marks_read};
use super::flood::{Buffers, Level, Objection, Plan};
use super::reference::{Game, State};
use super::{Engine, Solution, Wanted, search};
use crate::model::{Case, Fault, GlyphId, Route, Stop, Table};
use crate::support::Meter;

const FLOODS: &str = "every step can be walked back and gates only ever open";
const HAS_TOLLS: &str = "every step can be walked back and only tolls use anything up";

/// Choices of tolls to try in showing that a goal cannot be met, before costs are searched anyway.
const PATIENCE: u64 = 20_000;

/// Solves the cases of one table, keeping between them what they share.
pub struct Planner<'a> {
    table: &'a Table,
    inputs_read: Vec<bool>,
    /// A flood that is proved for any grid, and the input values for which that was last tried.
    proved: Option<(Bound<'a>, Plan)>,
    tried_with: Option<Vec<i64>>,
    buffers: Buffers,
}

impl<'a> Planner<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, inputs_read: table.inputs_read(), proved: None, tried_with: None, buffers: Buffers::default() }
    }

    /// Answers the table's own question, with a route if it prints one.
    pub fn solve(&mut self, case: &Case, meter: &mut Meter) -> Result<Solution, Stop> {
        let ask = Ask::of(self.table, case)?;
        let is_same = |values: &[i64]| {
            values.iter().zip(&case.values).zip(&self.inputs_read).all(|((old, new), read)| !read || old == new)
        };
        if !self.tried_with.as_deref().is_some_and(is_same) {
            (self.proved, self.tried_with) = (prove_for_any_grid(self.table, case, ask), Some(case.values.clone()));
        }
        if let Some((bound, plan)) = &self.proved
            && let Ok(level) = Level::new(bound, plan, case, &case.grid.cells)?
        {
            return Ok(Solution { reason: FLOODS, ..level.flood(Wanted::Answer, &mut self.buffers)? });
        }
        let wanted = if self.table.prints_route() { Wanted::Route } else { Wanted::Answer };
        let board = Board::new(self.table, case, ask)?;
        meter.borrowing(|meter| plan(&board, wanted, true, &mut self.buffers, meter))
    }
}

/// Takes every glyph as present and as a kind of its own, so that a grid needs no preparing.
fn prove_for_any_grid<'a>(table: &'a Table, case: &Case, ask: Ask) -> Option<(Bound<'a>, Plan)> {
    if ask.costs || !table.glyphs.are_narrow() || !marks_read(table).is_empty() {
        return None;
    }
    let mut sites = vec![Site::default(); table.glyphs.id_count()];
    table.glyphs.iter().for_each(|(glyph, _): (GlyphId, _)| {
        sites[glyph.index()] = Site { glyph: Some(glyph), marks: Vec::new(), cells: 1 }
    });
    let bound = Bound::new(table, case, sites, ask).ok()?;
    let plan = Plan::prove(&bound).ok().filter(|plan| !plan.has_tolls)?;
    Some((bound, plan))
}

/// Whether a case with these numbers is flooded whatever its grid holds, so that no count of pickups makes it slow.
pub fn always_floods(table: &Table, case: &Case) -> bool {
    Ask::of(table, case).is_ok_and(|ask| prove_for_any_grid(table, case, ask).is_some())
}

/// Answers any question about a case.
pub fn solve(table: &Table, case: &Case, ask: Ask, wanted: Wanted, meter: &mut Meter) -> Result<Solution, Stop> {
    let board = Board::new(table, case, ask)?;
    meter.borrowing(|meter| plan(&board, wanted, true, &mut Buffers::default(), meter))
}

/// A best play from a state in the middle of one.
pub fn solve_from(table: &Table, case: &Case, ask: Ask, state: &State, meter: &mut Meter) -> Result<Solution, Stop> {
    let board = Board::new(table, case, ask)?;
    let starts = if ask.budget.is_some_and(|budget| budget < 0) { &[] } else { std::slice::from_ref(state) };
    meter.borrowing(|meter| search::solve(&board, starts, Wanted::Route, true, &|_| false, meter))
}

/// Without `flat`, a search is chosen as for many states, however few they are.
pub fn plan(
    board: &Board,
    wanted: Wanted,
    flat: bool,
    buffers: &mut Buffers,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let Bound { table, ask, .. } = board.bound;
    if ask.budget.is_some_and(|budget| budget < 0) {
        return Ok(finish(Solution::new(Engine::Paths, None), "the budget is below 0", meter));
    }
    let objection = match meter.borrowing(|meter| flood(board, wanted, u64::MAX, buffers, meter))? {
        Ok(solution) => return Ok(solution),
        Err(objection) => objection,
    };
    let is_hopeless = |meter: &mut Meter| {
        let board =
            (ask.goal && table.goal.is_some()).then(|| Board::new(table, board.case, Ask::SOLVABLE).ok()).flatten();
        board.is_some_and(|board| {
            matches!(
                flood(&board, Wanted::Answer, PATIENCE, &mut Buffers::default(), meter),
                Ok(Ok(Solution { answer: None, .. }))
            )
        })
    };
    let solution = search::solve(board, &starts(board)?, wanted, flat, &is_hopeless, meter)
        .map_err(|stop| stop.with(|exhausted| exhausted.states = meter.states))?;
    Ok(finish(solution, objection, meter))
}

fn flood(
    board: &Board,
    wanted: Wanted,
    patience: u64,
    buffers: &mut Buffers,
    meter: &mut Meter,
) -> Result<Result<Solution, Objection>, Stop> {
    let plan = match Plan::prove(&board.bound) {
        Ok(plan) => plan,
        Err(objection) => return Ok(Err(objection)),
    };
    Ok(match Level::new(&board.bound, &plan, board.case, &board.cells)? {
        Ok(level) if plan.has_tolls => level
            .choose_tolls(wanted, patience, meter)?
            .map(|solution| finish(solution, HAS_TOLLS, meter))
            .ok_or("an item is spent"),
        Ok(level) => Ok(finish(level.flood(wanted, buffers)?, FLOODS, meter)),
        Err(objection) => Err(objection),
    })
}

fn finish(solution: Solution, reason: &'static str, meter: &Meter) -> Solution {
    Solution { reason, states: meter.states, ..solution }
}

fn starts(board: &Board) -> Result<Vec<State>, Fault> {
    let game = Game::new(board.bound.table, board.case);
    game.placings()?.iter().map(|walkers| game.begin(walkers)).collect()
}

/// A cheapest play into a softlock, if there is one, in a case whose goal can be met.
pub fn softlock(table: &Table, case: &Case, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let free = Board::new(table, case, Ask::SOLVABLE)?;
    let priced = Board::new(table, case, Ask { costs: true, ..Ask::SOLVABLE })?;
    meter.borrowing(|meter| {
        if let Ok(plan) = Plan::prove(&free.bound)
            && let Ok(level) = Level::new(&free.bound, &plan, case, &free.cells)?
            && meter.borrowing(|meter| level.has_no_dead_end(meter))?
        {
            return Ok(None);
        }
        search::softlock(&priced, &starts(&priced)?, meter)
    })
}
