//! The states and moves that a search has met, kept for a question that looks back over them.

use super::{Buckets, Cost, Distances, Next};
use crate::model::Stop;
use crate::support::{Limit, Meter};

/// A move between two states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub from: u32,
    pub to: u32,
    pub cost: Cost,
}

/// Which of the plays that count are asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    All,
    Cheapest,
}

#[derive(Default)]
pub struct StateGraph {
    /// By state, the least cost of a way to it.
    pub costs: Vec<Cost>,
    /// Plays begin in the first so many states.
    pub starts: usize,
    pub goals: Vec<u32>,
    /// That of the first goal.
    pub least_cost: Option<Cost>,
    pub moves: Vec<Move>,
}

/// The moves of a graph, by the state to which they lead. Those that are alike are one.
pub struct Approaches {
    moves: Vec<Move>,
    /// By state, where its moves start.
    firsts: Vec<usize>,
}

impl StateGraph {
    pub fn add_goal(&mut self, state: u32, cost: Cost, meter: &mut Meter) -> Result<(), Limit> {
        self.least_cost.get_or_insert(cost);
        meter.push(&mut self.goals, state)
    }

    /// Whether a search that has come to this cost has met all that is wanted.
    pub fn is_past(&self, counted: Counted, cost: Cost) -> bool {
        counted == Counted::Cheapest && self.least_cost.is_some_and(|least| cost > least)
    }

    /// Takes the moves out, by a counting sort.
    pub fn take_approaches(&mut self, meter: &mut Meter) -> Result<Approaches, Limit> {
        let mut unsorted = std::mem::take(&mut self.moves);
        for from_one_state in unsorted.chunk_by_mut(|one, other| one.from == other.from) {
            meter.work(from_one_state.len())?;
            from_one_state.sort_unstable_by_key(|each| (each.to, each.cost));
        }
        unsorted.dedup();
        let mut firsts = meter.filled(0, self.costs.len() + 1)?;
        unsorted.iter().for_each(|each| firsts[each.to as usize] += 1);
        for state in 1..firsts.len() {
            firsts[state] += firsts[state - 1];
        }
        let mut moves = meter.filled(Move { from: 0, to: 0, cost: 0 }, unsorted.len())?;
        for &each in &unsorted {
            meter.work(1)?;
            firsts[each.to as usize] -= 1;
            moves[firsts[each.to as usize]] = each;
        }
        meter.release(unsorted);
        Ok(Approaches { moves, firsts })
    }
}

impl Approaches {
    pub fn to(&self, state: usize) -> &[Move] {
        &self.moves[self.firsts[state]..self.firsts[state + 1]]
    }

    /// By state, the least cost from it to any of the goals.
    pub fn costs_to(&self, goals: &[u32], meter: &mut Meter) -> Result<Vec<Cost>, Stop> {
        let mut distances = Distances::<Buckets<u32>>::new(self.firsts.len() - 1, meter)?;
        distances.search(goals.iter().map(|&goal| (goal as usize, 0)), meter, |state, relaxer, meter| {
            for each in self.to(state) {
                meter.work(1)?;
                relaxer.relax(each.from as usize, each.cost, meter)?;
            }
            Ok(Next::Expand)
        })?;
        Ok(distances.costs)
    }
}
