//! Every state of a small case, by the reference engine's steps, with its least cost.
//!
//! A state keeps only as much of its cost as the rules can tell apart, which `a_clock_loses_no_play` checks.

use crate::engine::reference::{Game, State};
use crate::model::{Cell, Clock, Fault, Stop, Timing};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

pub struct Graph {
    pub states: Vec<State>,
    pub meets_goal: Vec<bool>,
    /// From each state: the next, and what the step costs.
    steps: Vec<Vec<(usize, i64)>>,
    starts: usize,
    clock: Clock,
}

impl Graph {
    /// `None` if there are more than `most` states.
    pub fn explore(game: &Game, most: usize) -> Result<Option<Self>, Fault> {
        let mut states = match game.beginnings(&mut super::ample()) {
            Ok(states) => states,
            Err(Stop::Fault(fault)) => return Err(fault),
            Err(Stop::Exhausted(_)) => return Ok(None),
        };
        let Ok(Timing { clock, .. }) = Timing::of(game.table, game.case, &mut super::ample()) else { return Ok(None) };
        let mut ids: HashMap<State, usize> = states.iter().cloned().zip(0..).collect();
        let (starts, mut steps, mut meets_goal) = (states.len(), Vec::new(), Vec::new());
        while let Some(state) = states.get(steps.len()).cloned() {
            if states.len() > most {
                return Ok(None);
            }
            let mut onward = Vec::new();
            for step in game.candidates(&state)? {
                let mut next = state.clone();
                if let Ok(taken) = game.step(&mut next, step)? {
                    next.cost = clock.reading(next.cost as u64);
                    let id = *ids.entry(next).or_insert_with_key(|next| (states.len(), states.push(next.clone())).0);
                    onward.push((id, taken.cost));
                }
            }
            steps.push(onward);
            meets_goal.push(game.meets_goal(&state)?);
        }
        Ok(Some(Self { states, meets_goal, steps, starts, clock }))
    }

    /// The state here that stands for one with its whole cost.
    pub fn own(&self, state: State) -> State {
        State { cost: self.clock.reading(state.cost as u64), ..state }
    }

    /// The least cost of each state, by plays that go on only from those that `passes`.
    fn costs(&self, passes: impl Fn(usize) -> bool) -> Vec<Option<i64>> {
        let mut costs = vec![None; self.states.len()];
        let mut queue: BinaryHeap<_> = (0..self.starts).map(|start| Reverse((0_i64, start))).collect();
        while let Some(Reverse((cost, id))) = queue.pop() {
            if costs[id].is_none() {
                costs[id] = Some(cost);
                queue.extend(
                    self.steps[id]
                        .iter()
                        .filter(|_| passes(id))
                        .map(|&(next, more)| Reverse((cost.saturating_add(more), next))),
                );
            }
        }
        costs
    }

    /// The least cost at which a walker stands on a cell.
    pub fn arrival(&self, cell: Cell) -> Option<i64> {
        self.costs(|_| true)
            .into_iter()
            .zip(&self.states)
            .filter(|(_, state)| state.walkers.contains(&cell))
            .filter_map(|(cost, _)| cost)
            .min()
    }

    /// A state, and then all that a play can come to from it.
    pub fn onward(&self, state: State) -> Vec<State> {
        let state = self.own(state);
        let mut found = Vec::from_iter(self.states.iter().position(|own| *own == state));
        let mut seen = BTreeSet::from_iter(found.clone());
        let mut expanded = 0;
        while let Some(&id) = found.get(expanded) {
            found.extend(self.steps[id].iter().map(|&(next, _)| next).filter(|&next| seen.insert(next)));
            expanded += 1;
        }
        found.into_iter().map(|id| self.states[id].clone()).collect()
    }

    pub fn cells(&self) -> BTreeSet<Cell> {
        self.states.iter().flat_map(|state| state.walkers.iter().copied()).filter(|cell| !cell.is_outside()).collect()
    }

    /// The softlocks, each with its least cost.
    pub fn softlocks(&self, game: &Game) -> HashMap<&State, i64> {
        let mut can_win = self.meets_goal.clone();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (id, steps) in self.steps.iter().enumerate().rev() {
                if !can_win[id] && steps.iter().any(|&(next, _)| can_win[next]) {
                    (can_win[id], has_changed) = (true, true);
                }
            }
        }
        let is_waiting =
            |state: &State| state.slide.is_none() && !state.walkers.iter().all(|&cell| game.has_ended(cell));
        let states = self.states.iter().zip(self.costs(|id| !self.meets_goal[id])).zip(can_win);
        states
            .filter(|((state, _), can_win)| !can_win && is_waiting(state))
            .filter_map(|((state, cost), _)| Some((state, cost?)))
            .collect()
    }
}
