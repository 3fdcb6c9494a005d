//! `plays` and `cheapest plays`: how many paths lead through the graph of states from a start to a goal.
//!
//! They are counted by dynamic programming backwards from the goals, in topological order, over the states from which a
//! goal can be met. If one of those is left over, it lies on or before a cycle, and the plays are endless. Under a budget,
//! a state is taken once for each cost that is still to be paid from it.

use crate::engine::search::{Approaches, Cost, Counted, Move, StateGraph, StateSet};
use crate::model::{Problem, Stop};
use crate::support::{Limit, Meter};

/// The part of a graph that counted plays go through. Its nodes are numbered from the goals backwards.
#[derive(Default)]
struct Useful {
    goals: usize,
    /// By node, where its predecessors end in `predecessors`.
    ends: Vec<usize>,
    predecessors: Vec<u32>,
    /// By node, how many successors it has.
    degrees: Vec<u32>,
    starts: Vec<u32>,
}

/// The outer error is a lack of time or memory, and the inner says why there is no such number.
pub fn count(
    mut graph: StateGraph,
    counted: Counted,
    budget: Option<i64>,
    modulus: Option<i64>,
    meter: &mut Meter,
) -> Result<Result<i64, Problem>, Stop> {
    let mut budget = budget.map(|budget| budget as Cost);
    if counted == Counted::Cheapest {
        let costs = &graph.costs;
        graph.moves.retain(|each| costs[each.from as usize].checked_add(each.cost) == Some(costs[each.to as usize]));
        budget = None;
    }
    let approaches = graph.take_approaches(meter)?;
    Ok(Useful::new(&graph, &approaches, budget, meter)?.count(modulus, meter)?)
}

/// Numbers the nodes: states, or under a budget, states with the cost that is still to be paid.
enum Nodes {
    States { ids: Vec<u32>, states: Vec<u32> },
    WithCosts(StateSet),
}

impl Nodes {
    const UNSEEN: u32 = u32::MAX;

    fn number(&mut self, state: u32, to_go: Cost, meter: &mut Meter) -> Result<u32, Limit> {
        match self {
            Self::WithCosts(set) => Ok(set.insert(&[state.into(), to_go], meter)?.0),
            Self::States { ids, states } => {
                if ids[state as usize] == Self::UNSEEN {
                    ids[state as usize] = states.len() as u32;
                    meter.push(states, state)?;
                }
                Ok(ids[state as usize])
            }
        }
    }

    fn get(&self, node: usize) -> Option<(usize, Cost)> {
        match self {
            Self::States { states, .. } => Some((*states.get(node)? as usize, 0)),
            Self::WithCosts(set) if node < set.len() => {
                Some((set.get(node as u32)[0] as usize, set.get(node as u32)[1]))
            }
            Self::WithCosts(_) => None,
        }
    }
}

impl Useful {
    fn new(
        graph: &StateGraph,
        approaches: &Approaches,
        budget: Option<Cost>,
        meter: &mut Meter,
    ) -> Result<Self, Limit> {
        let mut nodes = match budget {
            Some(_) => Nodes::WithCosts(StateSet::new(2)),
            None => Nodes::States { ids: meter.filled(Nodes::UNSEEN, graph.costs.len())?, states: Vec::new() },
        };
        let mut useful =
            Self { goals: graph.goals.len(), degrees: meter.filled(0, graph.goals.len())?, ..Self::default() };
        for &goal in &graph.goals {
            nodes.number(goal, 0, meter)?;
        }
        while let Some((state, to_go)) = nodes.get(useful.ends.len()) {
            if state < graph.starts {
                meter.push(&mut useful.starts, useful.ends.len() as u32)?;
            }
            for &Move { from, cost, .. } in approaches.to(state) {
                meter.work(1)?;
                let to_go = to_go.saturating_add(cost);
                if budget.is_some_and(|budget| graph.costs[from as usize].saturating_add(to_go) > budget) {
                    continue;
                }
                let node = nodes.number(from, to_go, meter)?;
                if node as usize == useful.degrees.len() {
                    meter.push(&mut useful.degrees, 0)?;
                }
                useful.degrees[node as usize] += 1;
                meter.push(&mut useful.predecessors, node)?;
            }
            meter.push(&mut useful.ends, useful.predecessors.len())?;
        }
        Ok(useful)
    }

    /// Kahn's algorithm.
    fn count(mut self, modulus: Option<i64>, meter: &mut Meter) -> Result<Result<i64, Problem>, Limit> {
        // Every node is on a counted play, so a number that saturates leaves the total too large as well.
        let add = |left: u64, right: u64| {
            modulus.map_or(left.saturating_add(right), |modulus| (left + right) % modulus as u64)
        };
        let mut plays = meter.filled(0, self.ends.len())?;
        plays[..self.goals].fill(add(0, 1));
        let mut ready = meter.collect((0..self.goals).filter(|&goal| self.degrees[goal] == 0))?;
        let mut left = self.ends.len();
        while let Some(node) = ready.pop() {
            left -= 1;
            let first = node.checked_sub(1).map_or(0, |before| self.ends[before]);
            for predecessor in self.predecessors[first..self.ends[node]].iter().map(|&each| each as usize) {
                meter.work(1)?;
                plays[predecessor] = add(plays[predecessor], plays[node]);
                self.degrees[predecessor] -= 1;
                if self.degrees[predecessor] == 0 {
                    meter.push(&mut ready, predecessor)?;
                }
            }
        }
        if left > 0 {
            return Ok(Err(Problem::EndlessPlays));
        }
        let total = self.starts.iter().map(|&start| plays[start as usize]).fold(0, add);
        Ok(total.try_into().map_err(|_| Problem::TooManyPlays))
    }
}
