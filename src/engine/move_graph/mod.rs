//! The moves between a case's states, kept so that many searches share the work of finding them.
//!
//! A state's moves are found by the reference engine, which says what cells it looked at. They hold on any grid that is the same
//! on those cells. So a search from another start finds only the moves that no search has needed yet, and one on a changed grid
//! finds again only those that look at the change.

mod patterns;

use super::reference::{Game, State, WORK_PER_STEP, Watch};
use crate::model::{Cell, Starts, Stop};
use crate::support::{Limit, Meter};
use patterns::Patterns;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// About what these take, with the room that their collections keep spare.
const BYTES_PER_NODE: usize = 96;
const BYTES_PER_REST: usize = 512;
const BYTES_PER_ENTRY: usize = 32;

/// Moves may be found for this many states to a cell, and at each search for one more to so many cells. Beyond that, a search by
/// the compiled stepper is quicker.
const STATES_PER_CELL: usize = 8;
const CELLS_PER_STATE_OF_A_SEARCH: usize = 32;

/// A state: the cell of its first walker, and the number of all the rest of it.
type Key = (Cell, u32);

/// What one state does.
#[derive(Default)]
struct Expansion {
    successors: Vec<Key>,
    meets_goal: bool,
    /// The cells on which that depends.
    looked_at: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Node {
    key: Key,
    /// The last search that came to it.
    search: u32,
    /// A later node to which it leads by way of just those between, none of them a goal; or else itself. Nodes are numbered as
    /// they are met, so a walk with no choices is one leap.
    leap: u32,
    /// Its last successor, which most often is the only one, and the part of `successors` that has the rest.
    last: Option<u32>,
    first: u32,
    end: u32,
    meets_goal: bool,
    /// Whether its moves and `meets_goal` are those of the unchanged grid.
    is_known: bool,
}

#[derive(Default)]
pub struct MoveGraph {
    /// States whose first walker is left outside.
    rests: Vec<Arc<State>>,
    rest_ids: FxHashMap<Arc<State>, u32>,
    ids: FxHashMap<Key, u32>,
    nodes: Vec<Node>,
    successors: Vec<u32>,
    /// The known nodes whose moves depend on each cell, as lists: a node, and where the list goes on, from 1.
    readers: Vec<(u32, u32)>,
    first_readers: Vec<u32>,
    /// The outcome of a search that no change touched, and how many nodes there then were. A change that touches none of those
    /// leaves it as it was.
    untouched: Option<(bool, u32)>,
    /// Those of the last search.
    starts: Option<Starts>,
    patterns: Option<Patterns>,
    expansion: Expansion,
    /// Those that had to be walked.
    pub searches: u32,
    expansions: usize,
    bytes: usize,
}

impl MoveGraph {
    /// Whether most moves can be had without the reference, from a cell with like surroundings.
    pub fn has_patterns(game: &Game) -> bool {
        Patterns::new(game).is_some()
    }

    /// Gives `visit` the cell of each state that a play can reach and that meets the goal, until it says `true`, and says whether
    /// it did. `None` if the graph does not pay or cannot tell, after which, as after an error, it must not be used.
    ///
    /// `game` must have the same moves and goal at each call, no twins, no cost in its states, and a grid that differs from the
    /// first one only on the cells that are `changed`. If any are, it must have the same starts too, and
    /// `visit` must always say `true`.
    pub fn search(
        &mut self,
        mut game: Game,
        changed: &[Cell],
        meter: &mut Meter,
        mut visit: impl FnMut(Cell) -> bool,
    ) -> Result<Option<bool>, Stop> {
        meter.charge(self.bytes)?;
        let area = game.case.grid.area();
        if self.searches == 0 {
            self.grow(area * size_of::<u32>(), meter)?;
            self.ids.reserve(area.min(1 << 16));
            (self.first_readers, self.patterns) = (vec![0; area], Patterns::new(&game));
        }
        let mut stale: Vec<u32> = changed.iter().flat_map(|&cell| self.readers_of(cell)).collect();
        stale.sort_unstable();
        if let Some((is_found, nodes)) = self.untouched.filter(|_| !changed.is_empty())
            && stale.first().is_none_or(|&id| id >= nodes)
        {
            return Ok(Some(is_found));
        }
        let Some(search) = self.searches.checked_add(1) else { return Ok(None) };
        self.searches = search;
        let most_expansions = STATES_PER_CELL * area + search as usize * area.div_ceil(CELLS_PER_STATE_OF_A_SEARCH);

        let mut stack = Vec::new();
        let starts = match self.starts.take().filter(|_| !changed.is_empty()) {
            Some(starts) => starts,
            None => game.table.starts(game.case, meter)?,
        };
        for walkers in starts.iter() {
            meter.work(WORK_PER_STEP * walkers.len())?;
            let key = self.key(game.begin(walkers)?, meter)?;
            stack.push(self.id(key, meter)?);
        }
        self.starts = Some(starts);
        game.watch = Some(RefCell::default());
        let (mut onward, mut is_found, mut is_touched) = (None, false, false);
        while let Some(from) = onward.take().or_else(|| stack.pop()) {
            meter.work(1)?;
            let next_stale = stale.get(stale.partition_point(|&id| id < from)).copied().unwrap_or(u32::MAX);
            let id = if self.nodes[from as usize].leap == from { from } else { self.leap(from).min(next_stale) };
            if std::mem::replace(&mut self.nodes[id as usize].search, search) == search {
                continue;
            }
            let mut node = self.nodes[id as usize];
            if !node.is_known || id == next_stale {
                match self.expand(&game, id, changed, meter)? {
                    Some(expanded) if self.expansions <= most_expansions => node = expanded,
                    _ => return Ok(None),
                }
            }
            is_touched |= !node.is_known;
            is_found = node.meets_goal && visit(node.key.0);
            onward = node.last;
            (node.first..node.end).for_each(|index| stack.push(self.successors[index as usize]));
            if !node.is_known {
                self.successors.truncate(node.first as usize);
            }
            if is_found {
                break;
            }
        }
        // Rules that have patterns have no pickups, which under a start might read a changed cell unwatched.
        if !is_touched && self.untouched.is_none() && self.patterns.is_some() {
            self.untouched = Some((is_found, self.nodes.len() as u32));
        }
        Ok(Some(is_found))
    }

    fn readers_of(&self, cell: Cell) -> impl Iterator<Item = u32> {
        let entry = |place: u32| place.checked_sub(1).map(|index| self.readers[index as usize]);
        std::iter::successors(entry(self.first_readers[cell.index()]), move |&(_, next)| entry(next)).map(|(id, _)| id)
    }

    /// Shortens the leaps on the way.
    #[inline]
    fn leap(&mut self, mut from: u32) -> u32 {
        let mut to = from;
        while self.nodes[to as usize].leap != to {
            to = self.nodes[to as usize].leap;
        }
        while from != to {
            from = std::mem::replace(&mut self.nodes[from as usize].leap, to);
        }
        to
    }

    fn key(&mut self, mut state: State, meter: &mut Meter) -> Result<Key, Limit> {
        let cell = state.walkers.first_mut().map_or(Cell::OUTSIDE, |cell| std::mem::replace(cell, Cell::OUTSIDE));
        if let Some(&rest) = self.rest_ids.get(&state) {
            return Ok((cell, rest));
        }
        self.grow(BYTES_PER_REST + BYTES_PER_ENTRY * state.size(), meter)?;
        let (rest, state) = (self.rests.len() as u32, Arc::new(state));
        self.rests.push(state.clone());
        self.rest_ids.insert(state, rest);
        Ok((cell, rest))
    }

    fn id(&mut self, key: Key, meter: &mut Meter) -> Result<u32, Limit> {
        let next = self.nodes.len() as u32;
        let id = *self.ids.entry(key).or_insert(next);
        if id == next {
            self.grow(BYTES_PER_NODE, meter)?;
            self.nodes.push(Node {
                key,
                search: 0,
                leap: id,
                last: None,
                first: 0,
                end: 0,
                meets_goal: false,
                is_known: false,
            });
        }
        Ok(id)
    }

    fn grow(&mut self, bytes: usize, meter: &mut Meter) -> Result<(), Limit> {
        self.bytes += bytes;
        meter.charge(bytes)
    }

    /// Adds a state's moves to `successors`, and keeps them unless they depend on a changed cell. `None` if they depend on the
    /// whole grid.
    #[inline(never)]
    fn expand(&mut self, game: &Game, id: u32, changed: &[Cell], meter: &mut Meter) -> Result<Option<Node>, Stop> {
        meter.visit()?;
        self.expansions += 1;
        let (node, mut expansion) = (self.nodes[id as usize], std::mem::take(&mut self.expansion));
        expansion.successors.clear();
        expansion.looked_at.clear();
        if !self.patterns.as_ref().is_some_and(|patterns| patterns.recall(game, node.key, &mut expansion)) {
            if !self.ask_the_reference(game, node.key, &mut expansion, meter)? {
                return Ok(None);
            }
            let learned = self.patterns.as_mut().map_or(0, |patterns| patterns.learn(game, node.key, &expansion));
            self.grow(learned, meter)?;
        }
        let first = self.successors.len();
        for &key in &expansion.successors {
            let next = self.id(key, meter)?;
            self.successors.push(next);
        }
        let last = if self.successors.len() > first { self.successors.pop() } else { None };
        let entries = self.successors.len() + self.readers.len() + expansion.looked_at.len();
        if u32::try_from(entries).is_err() {
            return Ok(None);
        }
        let (meets_goal, end) = (expansion.meets_goal, self.successors.len() as u32);
        let is_known = !changed.iter().any(|cell| expansion.looked_at.contains(cell));
        let node = Node { last, first: first as u32, end, meets_goal, is_known, ..node };
        if is_known {
            self.grow(2 * size_of::<u64>() * (expansion.looked_at.len() + expansion.successors.len()), meter)?;
            for cell in expansion.looked_at.iter().filter(|cell| !cell.is_outside()) {
                self.readers.push((id, self.first_readers[cell.index()]));
                self.first_readers[cell.index()] = self.readers.len() as u32;
            }
            let is_forced = !meets_goal && expansion.successors.len() == 1 && last == Some(id + 1);
            self.nodes[id as usize] = Node { leap: id + u32::from(is_forced), ..node };
        }
        self.expansion = expansion;
        Ok(Some(node))
    }

    /// Says whether the moves depend only on some cells.
    fn ask_the_reference(
        &mut self,
        game: &Game,
        (cell, rest): Key,
        expansion: &mut Expansion,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let mut state = State::clone(&self.rests[rest as usize]);
        state.walkers.first_mut().into_iter().for_each(|first| *first = cell);
        expansion.meets_goal = game.meets_goal(&state)?;
        let mut next = state.clone();
        game.for_each_candidate(&state, |step| {
            meter.work(WORK_PER_STEP + state.size())?;
            if game.step(&mut next, step)?.is_ok() {
                expansion.successors.push(self.key(std::mem::replace(&mut next, state.clone()), meter)?);
            }
            Ok::<(), Stop>(())
        })?;
        let Watch { used, tried, reads_whole_grid } = &mut *game.watch.as_ref().expect("it is watched").borrow_mut();
        used.extend(tried.drain().chain(state.walkers));
        expansion.looked_at.extend(used.drain());
        Ok(!*reads_whole_grid)
    }
}
