//! The moves between a case's states, kept so that many searches share the work of finding them.
//!
//! A state's moves are found by the reference engine, which says what cells it looked at. They hold on any grid that is the same
//! on those cells. So a search from another start finds only the moves that no search has needed yet, and one on a changed grid
//! finds again only those that look at the change.

use super::reference::{Game, State, WORK_PER_STEP, Watch};
use crate::model::{Cell, Stop};
use crate::support::Meter;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// About what a state takes, with its moves and readings.
const BYTES_PER_STATE: usize = 512;
const BYTES_PER_ENTRY: usize = 32;

/// Moves may be found for this many states to a cell, and at each search for one more to so many cells. Beyond that, a search by
/// the compiled stepper is quicker.
const STATES_PER_CELL: usize = 8;
const CELLS_PER_STATE_OF_A_SEARCH: usize = 32;

#[derive(Clone, Copy)]
struct Node {
    /// The last search that came to it.
    search: u32,
    /// Its part of `successors`.
    first: u32,
    end: u32,
    /// Its successor, if it has just one. Most have, and a walk along them need not wait on `successors`.
    only: Option<u32>,
    /// Of the first walker.
    cell: Cell,
    meets_goal: bool,
    /// Whether its moves and `meets_goal` hold on the grid in hand.
    is_known: bool,
}

#[derive(Default)]
pub struct MoveGraph {
    states: Vec<Arc<State>>,
    ids: FxHashMap<Arc<State>, u32>,
    nodes: Vec<Node>,
    successors: Vec<u32>,
    /// By cell, the known states whose moves depend on it.
    readers: FxHashMap<Cell, Vec<u32>>,
    searches: u32,
    expansions: usize,
    bytes: usize,
}

impl MoveGraph {
    /// Gives `visit` the cell of each state that a play can reach and that meets the goal, until it says `true`, and says whether
    /// it did. `None` if the graph does not pay or cannot tell, after which, as after an error, it must not be used.
    ///
    /// `game` must have the same moves and goal at each call, no cost in its states, and a grid that differs from the first one
    /// only on the cells that are `changed`.
    pub fn search(
        &mut self,
        mut game: Game,
        changed: &[Cell],
        meter: &mut Meter,
        mut visit: impl FnMut(Cell) -> bool,
    ) -> Result<Option<bool>, Stop> {
        meter.charge(self.bytes)?;
        let Some(search) = self.searches.checked_add(1) else { return Ok(None) };
        self.searches = search;
        let area = game.case.grid.area();
        let most_expansions = STATES_PER_CELL * area + search as usize * area.div_ceil(CELLS_PER_STATE_OF_A_SEARCH);
        let readers = changed.iter().filter_map(|cell| self.readers.get(cell));
        let stale: Vec<(u32, Node)> = readers.flatten().map(|&id| (id, self.nodes[id as usize])).collect();
        stale.iter().for_each(|&(id, _)| self.nodes[id as usize].is_known = false);

        let mut stack = Vec::new();
        for state in game.beginnings(meter)? {
            stack.push(self.id(state, meter)?);
        }
        game.watch = Some(RefCell::default());
        let (mut is_found, mut visited, mut only) = (false, 0, None);
        while let Some(id) = only.take().or_else(|| stack.pop()) {
            let mut node = self.nodes[id as usize];
            if node.search == search {
                continue;
            }
            if !node.is_known {
                meter.work(std::mem::take(&mut visited))?;
                let Some(expanded) = self.expand(&game, id, changed, meter)? else { return Ok(None) };
                if self.expansions > most_expansions {
                    return Ok(None);
                }
                node = expanded;
            }
            self.nodes[id as usize].search = search;
            visited += 1;
            if node.meets_goal && visit(node.cell) {
                is_found = true;
                break;
            }
            only = node.only;
            if only.is_none() {
                stack.extend(&self.successors[node.first as usize..node.end as usize]);
            }
            if !node.is_known {
                self.successors.truncate(node.first as usize);
            }
        }
        stale.into_iter().for_each(|(id, node)| self.nodes[id as usize] = node);
        meter.work(visited)?;
        Ok(Some(is_found))
    }

    fn id(&mut self, state: State, meter: &mut Meter) -> Result<u32, Stop> {
        if let Some(&id) = self.ids.get(&state) {
            return Ok(id);
        }
        self.grow(BYTES_PER_STATE + BYTES_PER_ENTRY * state.size(), meter)?;
        let (id, cell) = (self.nodes.len() as u32, state.walkers.first().copied().unwrap_or(Cell::OUTSIDE));
        let state = Arc::new(state);
        self.nodes.push(Node { search: 0, first: 0, end: 0, only: None, cell, meets_goal: false, is_known: false });
        self.states.push(state.clone());
        self.ids.insert(state, id);
        Ok(id)
    }

    fn grow(&mut self, bytes: usize, meter: &mut Meter) -> Result<(), Stop> {
        self.bytes += bytes;
        Ok(meter.charge(bytes)?)
    }

    /// Adds a state's moves to `successors`, and keeps them unless they depend on a changed cell. `None` if they depend on the
    /// whole grid.
    #[inline(never)]
    fn expand(&mut self, game: &Game, id: u32, changed: &[Cell], meter: &mut Meter) -> Result<Option<Node>, Stop> {
        meter.visit()?;
        self.expansions += 1;
        let (state, first) = (self.states[id as usize].clone(), self.successors.len());
        let meets_goal = game.meets_goal(&state)?;
        let mut next = State::clone(&state);
        game.for_each_candidate(&state, |step| {
            meter.work(WORK_PER_STEP + state.size())?;
            if game.step(&mut next, step)?.is_ok() {
                let to = self.id(std::mem::replace(&mut next, State::clone(&state)), meter)?;
                self.successors.push(to);
            }
            Ok::<(), Stop>(())
        })?;
        let Watch { used, tried, reads_whole_grid } = &mut *game.watch.as_ref().expect("it is watched").borrow_mut();
        let (Ok(end), false) = (u32::try_from(self.successors.len()), *reads_whole_grid) else { return Ok(None) };
        used.extend(tried.drain().chain(state.walkers.iter().copied()));
        let is_known = !changed.iter().any(|cell| used.contains(cell));
        let only = if let [only] = self.successors[first..] { Some(only) } else { None };
        let node = Node { first: first as u32, end, only, meets_goal, is_known, ..self.nodes[id as usize] };
        if is_known {
            self.grow(size_of::<u64>() * (used.len() + self.successors.len() - first), meter)?;
            used.iter().for_each(|&cell| self.readers.entry(cell).or_default().push(id));
            self.nodes[id as usize] = node;
        }
        used.clear();
        Ok(Some(node))
    }
}
