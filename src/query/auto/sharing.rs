//! Answers a `solvable` that is asked again and again, from other starts or on a grid with a few cells changed, on one graph of
//! moves. That is for rules which are slow to prepare for each search: those that read the facing, or cells further off.

use super::memo::{Memo, Version};
use super::questions::Asking;
use super::skipping::{has_twins, is_local};
use crate::engine::reference::Game;
use crate::engine::{Ask, MoveGraph};
use crate::model::{Asked, Cell, Start, Stop};
use crate::support::Limit;
use std::sync::{Arc, Mutex, PoisonError};

/// A graph takes about as long to make as this many searches, unless it has patterns.
const SEARCHES_BEFORE_A_GRAPH: u32 = 8;

/// With more, checking each state's moves against them is slow.
const MOST_CHANGES: usize = 16;

pub type SharedMoves = Arc<Mutex<Moves>>;

pub enum Moves {
    /// There have been this many searches.
    Deferred(u32),
    /// The graphs that no thread is searching. A thread that finds none begins another.
    Kept(Vec<MoveGraph>),
    Unavailable,
}

impl Asking<'_, '_> {
    /// Whether the graph answers sooner than it can be proved that a change makes no difference.
    pub(super) fn prefers_graph(&self) -> bool {
        let (table, case) = (&self.posed.table, self.evaluator.case());
        *self.posed.prefers_graph.get_or_init(|| !is_local(table) && MoveGraph::has_patterns(&Game::new(table, &case)))
    }

    /// Whether the goal can be met, given the version of the grid before some cells were changed.
    pub(super) fn solvable_after(&self, version: Version, changed: &[Cell]) -> Result<Option<bool>, Stop> {
        if changed.len() > MOST_CHANGES {
            return Ok(None);
        }
        let case = self.evaluator.case();
        self.search_graph(&self.memos.moves, version, Game::new(&self.posed.table, &case), changed, |_| true)
    }

    /// By cell, whether a play from the question's own start may end on it. All such questions have the same moves.
    pub(super) fn ends_by_graph(&self) -> Result<Option<Vec<bool>>, Stop> {
        let (evaluator, table) = (self.evaluator, self.posed.surveyed.as_ref().expect("it has a survey"));
        if self.inquiry.from.is_none() || table.goal.is_some() || !matches!(table.start, Start::At(_)) {
            return Ok(None);
        }
        let (version, case) = (evaluator.versions.of(&evaluator.rules().changeables), evaluator.case());
        let mut reached = Vec::new();
        let searched = self.search_graph(&evaluator.moves, version, Game::new(table, &case), &[], |cell| {
            reached.resize(case.grid.area(), false);
            reached[cell.index()] = true;
            false
        })?;
        Ok(searched.map(|_| reached))
    }

    fn search_graph(
        &self,
        memo: &Memo<SharedMoves>,
        version: Version,
        game: Game,
        changed: &[Cell],
        visit: impl FnMut(Cell) -> bool,
    ) -> Result<Option<bool>, Stop> {
        let (evaluator, table) = (self.evaluator, game.table);
        if self.inquiry.asked != Asked::Solvable {
            return Ok(None);
        }
        let shared = memo.read(version, Arc::clone).unwrap_or_else(|| {
            let shared = Arc::new(Mutex::new(Moves::Deferred(0)));
            memo.put(version, shared.clone());
            shared
        });
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let mut moves = lock();
        if let Moves::Deferred(searches) = &mut *moves {
            *searches += 1;
            let is_due = *searches > SEARCHES_BEFORE_A_GRAPH
                || (*searches > 1 || !is_local(table)) && MoveGraph::has_patterns(&game);
            if !is_due && !evaluator.options.is_eager {
                return Ok(None);
            }
            let is_sound = evaluator.rules().queries.is_empty()
                && !has_twins(table)
                && !game.is_timed()
                && Ask::of(table, game.case).is_ok_and(|ask| table.budget.is_none() && !ask.costs);
            let pays = table.reads_facing || table.boxes.is_none() && !is_local(table) || evaluator.options.is_eager;
            *moves = if is_sound && pays { Moves::Kept(Vec::new()) } else { Moves::Unavailable };
        }
        let Moves::Kept(graphs) = &mut *moves else { return Ok(None) };
        let mut graph = graphs.pop().unwrap_or_default();
        drop(moves);
        let searches_before = graph.searches;
        let outcome = evaluator.meter().borrowing(|meter| graph.search(game, changed, meter, visit));
        if let Ok(Some(_)) = outcome {
            evaluator.count_searches((graph.searches - searches_before).into());
            if let Moves::Kept(graphs) = &mut *lock() {
                graphs.push(graph);
            }
            return outcome;
        }
        *lock() = Moves::Unavailable;
        match outcome {
            Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Time => Err(Stop::Exhausted(exhausted)),
            // It meets states that another search may never come to.
            _ => Ok(None),
        }
    }
}
