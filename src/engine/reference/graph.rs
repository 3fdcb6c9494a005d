//! The graph of whole states, for counting plays.

use super::search::BYTES_PER_STATE;
use super::{BYTES_PER_ENTRY, Game, State, WORK_PER_STEP};
use crate::engine::Ask;
use crate::engine::search::{Cost, Counted, Move, StateGraph, TOO_DEAR, UNREACHED};
use crate::model::{Clock, Stop};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

#[derive(Default)]
struct Explorer {
    graph: StateGraph,
    states: Vec<Rc<State>>,
    ids: FxHashMap<Rc<State>, u32>,
    queue: BinaryHeap<Reverse<(Cost, u32)>>,
}

impl Explorer {
    /// Notes a way to a state, and gives the state's number.
    fn reach(&mut self, state: State, cost: Cost, meter: &mut Meter) -> Result<u32, Limit> {
        let state = Rc::new(state);
        let id = *self.ids.entry(state.clone()).or_insert(self.states.len() as u32);
        if id as usize == self.states.len() {
            meter.charge(BYTES_PER_STATE + BYTES_PER_ENTRY * state.size())?;
            self.states.push(state);
            self.graph.costs.push(UNREACHED);
        }
        if cost < self.graph.costs[id as usize] {
            self.graph.costs[id as usize] = cost;
            self.queue.push(Reverse((cost, id)));
        }
        Ok(id)
    }
}

/// Every state and move that a play which is `counted` can have, found cheapest first.
pub fn graph(game: &Game, ask: Ask, counted: Counted, meter: &mut Meter) -> Result<StateGraph, Stop> {
    let mut explorer = Explorer::default();
    if ask.allows(0) {
        for state in game.beginnings(meter)? {
            explorer.reach(state, 0, meter)?;
        }
    }
    let clock = game.timing(meter)?.map_or(Clock::EXACT, |timing| timing.clock);
    explorer.graph.starts = explorer.states.len();
    while let Some(Reverse((cost, from))) = explorer.queue.pop() {
        if explorer.graph.is_past(counted, cost) {
            break;
        } else if cost > explorer.graph.costs[from as usize] {
            continue;
        }
        meter.visit()?;
        let state = explorer.states[from as usize].clone();
        if game.meets_goal(&state)? {
            explorer.graph.add_goal(from, cost, meter)?;
        }
        game.for_each_candidate(&state, |step| {
            meter.work(WORK_PER_STEP + state.size())?;
            let mut next = State::clone(&state);
            let Ok(taken) = game.step(&mut next, step)? else { return Ok(()) };
            next.cost = clock.reading(next.cost as Cost);
            let total = cost.saturating_add(taken.cost as Cost).min(TOO_DEAR);
            if ask.allows(total) {
                let to = explorer.reach(next, total, meter)?;
                meter.push(&mut explorer.graph.moves, Move { from, to, cost: taken.cost as Cost })?;
            }
            Ok::<(), Stop>(())
        })?;
    }
    Ok(explorer.graph)
}
