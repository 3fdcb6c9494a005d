//! Whole states in a hash table. It serves any rules, and every other space is a short cut to it.

mod corridors;
mod dominance;
mod footpaths;
mod gathering;
mod goal_distances;
mod itineraries;
mod junctions;
mod mover;
mod ng_routes;
mod precedence;
mod prospects;
mod relaxed;
mod requisites;
mod spanning_tree;
mod tours;

pub use gathering::MOST_GATHERED;
pub use goal_distances::GoalDistances;
pub use junctions::{DEAREST_WALK, JunctionId, Junctions};
pub use mover::Mover;
pub use relaxed::{FAR, Relaxed, goal_junctions, members};
pub use tours::MOST_TARGETS;

use super::{BoxDistances, Plays, Visits};
use crate::engine::search::{
    Cost, Counted, Move, Next, Queue, Space, StateGraph, StateSet, TOO_DEAR, UNREACHED, cheapest_first,
};
use crate::engine::stepper::{RankedField, Successor, Successors};
use crate::model::{Cell, Route, RuleId, Stock, Stop};
use crate::support::{Limit, Meter};
use dominance::Dominance;
use gathering::Gathering;
use prospects::Prospects;
use spanning_tree::SpanningTree;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub type StateId = u32;

const NO_PARENT: StateId = StateId::MAX;

/// The cheapest known way to a state.
#[derive(Clone, Copy)]
struct Node {
    cost: Cost,
    parent: StateId,
    is_queued: bool,
}

/// Of equal priorities, the state that has come furthest is first.
pub struct Frontier {
    /// Priority, cost so far, and `turn`.
    heap: BinaryHeap<(Reverse<Cost>, u32, u32)>,
    priority: Cost,
    /// The oldest goes first where costs are weighed, so that a search is not lost down an endless run of free steps.
    is_oldest_first: bool,
}

impl Frontier {
    /// Turns an id into its rank among ties, and back.
    fn turn(&self, id: u32) -> u32 {
        if self.is_oldest_first { !id } else { id }
    }
}

impl Queue for Frontier {
    type Entry = StateId;

    fn pop(&mut self, _: &mut Meter) -> Option<StateId> {
        let (Reverse(priority), _, turn) = self.heap.pop()?;
        self.priority = priority;
        Some(self.turn(turn))
    }

    fn priority(&self) -> Cost {
        self.priority
    }
}

/// A conditional pickup, taken on a way to a state that costs so much.
pub struct Taking {
    pub state: StateId,
    pub cost: Cost,
    pub pickup: (Cell, RuleId),
}

/// What the search has done, for a question that needs more than the best way to each state.
#[derive(Default)]
pub struct Log {
    /// If they are wanted.
    moves: Option<Vec<Move>>,
    pub takings: Vec<Taking>,
}

/// A lower bound on the rest of a play.
pub enum Heuristic<'w> {
    Pickups(SpanningTree),
    Lacking(Gathering<'w>),
    Boxes(BoxDistances),
    Goal(GoalDistances<'w>),
}

pub struct Hashed<'a, 'w> {
    pub mover: Mover<'a, 'w>,
    pub states: StateSet,
    nodes: Vec<Node>,
    /// Without this, the first way found to a state is as good as any.
    pub weighs_costs: bool,
    budget: Cost,
    dominance: Option<Dominance>,
    /// Where costs do not matter, the states that have lost least of their ranked counts go first, and dominate the rest.
    pub is_best_ranked_first: bool,
    pub heuristics: Vec<Heuristic<'w>>,
    /// Whether the greatest of them orders the queue, and drops states from which no play counts.
    pub is_led: bool,
    prospects: Option<Prospects<'w>>,
    pub log: Log,
    state: Vec<u64>,
    box_cells: Vec<Cell>,
    successors: Successors,
}

impl<'a, 'w> Hashed<'a, 'w> {
    pub fn new(mover: Mover<'a, 'w>, ranked: &[RankedField]) -> Self {
        let (width, ask) = (mover.stepper.packing.width, mover.stepper.world.bound.ask);
        Self {
            states: StateSet::new(width),
            nodes: Vec::new(),
            weighs_costs: ask.costs || !mover.stepper.packing.shape.is_shallow(),
            budget: ask.dearest_play(),
            dominance: (!ranked.is_empty()).then(|| Dominance::new(ranked, width)),
            is_best_ranked_first: false,
            heuristics: Vec::new(),
            is_led: false,
            prospects: None,
            log: Log::default(),
            state: vec![0; width],
            box_cells: Vec::new(),
            successors: Successors::default(),
            mover,
        }
    }

    /// It adds none unless the grid is contracted.
    pub fn add_spanning_tree(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        if let Some(contraction) = &self.mover.contraction {
            let tree = SpanningTree::new(&contraction.junctions, self.mover.stepper, meter)?;
            self.heuristics.push(Heuristic::Pickups(tree));
        }
        Ok(())
    }

    /// It adds nothing unless the grid is contracted. Only pickups may add to the count.
    pub fn add_gathering(&mut self, stock: Stock, meter: &mut Meter) -> Result<(), Stop> {
        let Some(junctions) = self.mover.junctions() else { return Ok(()) };
        let gathering = Gathering::new(junctions, self.mover.stepper, stock, meter)?;
        if self.mover.stepper.world.bound.ask.most() == Some(stock) {
            self.prospects = gathering.map(Prospects::new);
        } else {
            self.heuristics.extend(gathering.map(Heuristic::Lacking));
        }
        Ok(())
    }

    #[inline]
    pub fn intern(&mut self, state: &[u64], meter: &mut Meter) -> Result<StateId, Limit> {
        let (id, is_new) = self.states.insert(state, meter)?;
        if is_new {
            meter.push(&mut self.nodes, Node { cost: UNREACHED, parent: NO_PARENT, is_queued: false })?;
        }
        Ok(id)
    }

    #[inline]
    pub fn cost(&self, id: StateId) -> Cost {
        self.nodes[id as usize].cost
    }

    pub fn has_heuristic(&self) -> bool {
        !self.heuristics.is_empty()
    }

    /// A lower bound on the rest of a play that meets the goal, or `None` if there is no such play.
    pub fn cost_to_go(&mut self, state: &[u64], meter: &mut Meter) -> Result<Option<Cost>, Limit> {
        let (packing, mut most) = (self.mover.stepper.packing, 0);
        for heuristic in &mut self.heuristics {
            let to_go = match heuristic {
                Heuristic::Pickups(tree) => {
                    tree.cost_to_go(self.mover.junctions().expect("it was made from them"), packing, state, meter)?
                }
                Heuristic::Lacking(gathering) => {
                    meter.work(gathering.work())?;
                    gathering.cost_to_go(self.mover.junction_of(state), state)
                }
                Heuristic::Boxes(distances) => {
                    self.box_cells.clear();
                    self.box_cells.extend(packing.box_cells(state));
                    distances.cost_to_go(&self.box_cells, meter)?
                }
                Heuristic::Goal(distances) => distances.cost_to_go(packing, state),
            };
            let Some(to_go) = to_go else { return Ok(None) };
            most = to_go.max(most);
        }
        Ok(Some(most))
    }

    /// Searches every state that a play which is `counted` can have, and keeps the moves between them.
    pub fn explore(&mut self, counted: Counted, meter: &mut Meter) -> Result<StateGraph, Stop> {
        self.log.moves = Some(Vec::new());
        let mut queue = self.begin(meter)?;
        let mut graph = StateGraph { starts: self.states.len(), ..StateGraph::default() };
        cheapest_first(self, &mut queue, meter, |space, state, cost, meter| {
            if graph.is_past(counted, cost) {
                return Ok(Next::Finish);
            }
            if space.meets_goal(state, meter)? {
                graph.add_goal(*state, cost, meter)?;
            }
            Ok(Next::Expand)
        })?;
        graph.moves = self.log.moves.take().unwrap_or_default();
        graph.costs = meter.collect(self.nodes.iter().map(|node| node.cost))?;
        Ok(graph)
    }

    /// Queues a state if this is a better way to it.
    #[inline]
    fn offer(
        &mut self,
        state: &[u64],
        (parent, cost): (StateId, Cost),
        frontier: &mut Frontier,
        meter: &mut Meter,
    ) -> Result<StateId, Limit> {
        let id = self.intern(state, meter)?;
        let node = &mut self.nodes[id as usize];
        if cost >= node.cost || !self.weighs_costs && node.cost != UNREACHED {
            return Ok(id);
        }
        *node = Node { cost, parent, ..*node };
        let to_go = if self.is_led { self.cost_to_go(state, meter)? } else { Some(0) };
        let Some(to_go) = to_go.filter(|to_go| cost + to_go <= self.budget) else { return Ok(id) };
        let rank = match (&mut self.prospects, &self.dominance) {
            (Some(prospects), _) => {
                prospects.rank((self.mover.junction_of(state), state), self.budget - cost, meter)?
            }
            _ if self.weighs_costs => Some((cost + to_go, cost.try_into().unwrap_or(u32::MAX))),
            (_, Some(dominance)) if self.is_best_ranked_first => Some((dominance.shortfall(state), 0)),
            _ => Some((to_go, 0)),
        };
        if let Some((priority, progress)) = rank {
            self.nodes[id as usize].is_queued = true;
            meter.reserve(&mut frontier.heap, 1)?;
            frontier.heap.push((Reverse(priority), progress, frontier.turn(id)));
        }
        Ok(id)
    }
}

impl Space for Hashed<'_, '_> {
    type Queue = Frontier;
    type State = StateId;

    fn settle(&mut self, id: StateId, meter: &mut Meter) -> Result<Option<StateId>, Stop> {
        if !std::mem::take(&mut self.nodes[id as usize].is_queued) {
            return Ok(None);
        }
        let cost = if self.weighs_costs { self.cost(id) } else { 0 };
        if let Some(dominance) = &mut self.dominance
            && !dominance.admit(self.states.get(id), cost, meter)?
        {
            return Ok(None);
        }
        meter.visit()?;
        Ok(Some(id))
    }

    fn expand(&mut self, from: StateId, frontier: &mut Frontier, meter: &mut Meter) -> Result<(), Stop> {
        if self.prospects.as_ref().is_some_and(|prospects| !prospects.is_hopeful(frontier.priority)) {
            frontier.heap.clear();
            return Ok(());
        }
        let mut successors = std::mem::take(&mut self.successors);
        self.state.copy_from_slice(self.states.get(from));
        self.mover.expand(&self.state, &mut successors, meter)?;
        for (index, (successor, state)) in successors.iter().enumerate() {
            let cost = self.cost(from).saturating_add(successor.cost).min(TOO_DEAR);
            if cost > self.budget {
                continue;
            }
            if let Some(dominance) = &mut self.dominance
                && successors.scored_by(index).next().is_none()
                && dominance.is_dominated(state, if self.weighs_costs { cost } else { 0 }, meter)?
            {
                continue;
            }
            let to = self.offer(state, (from, cost), frontier, meter)?;
            if let Some(moves) = &mut self.log.moves {
                meter.push(moves, Move { from, to, cost: successor.cost })?;
            }
            for pickup in successors.scored_by(index) {
                meter.push(&mut self.log.takings, Taking { state: to, cost, pickup })?;
            }
        }
        self.successors = successors;
        Ok(())
    }
}

impl Plays for Hashed<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Frontier, Stop> {
        let mut starts = Successors::default();
        self.mover.stepper.for_each_start(meter, |stepper, walkers, meter| {
            for (&cell, walker) in walkers.iter().zip(0..) {
                stepper.packing.set_cell(&mut stepper.after, walker, cell);
            }
            let start = Successor { walker: 0, travel: None, to: walkers[0], cost: 0 };
            Ok(starts.add(start, &stepper.after, &stepper.scored, meter)?)
        })?;
        let mut frontier = Frontier { heap: BinaryHeap::new(), priority: 0, is_oldest_first: self.weighs_costs };
        for (index, (_, state)) in starts.iter().enumerate() {
            meter.work(state.len())?;
            let id = self.offer(state, (NO_PARENT, 0), &mut frontier, meter)?;
            for pickup in starts.scored_by(index) {
                meter.push(&mut self.log.takings, Taking { state: id, cost: 0, pickup })?;
            }
        }
        self.successors = starts;
        Ok(frontier)
    }

    fn meets_goal(&mut self, &id: &StateId, _: &mut Meter) -> Result<bool, Stop> {
        let is_met = self.mover.meets_goal(self.states.get(id))?;
        if let Some(prospects) = self.prospects.as_mut().filter(|_| is_met) {
            prospects.note_goal(self.states.get(id));
        }
        Ok(is_met)
    }

    fn inventory(&self, &id: &StateId) -> &[u64] {
        self.states.get(id)
    }

    fn route(&mut self, &last: &StateId, meter: &mut Meter) -> Result<Option<Route>, Stop> {
        let parent = |&id: &StateId| Some(self.nodes[id as usize].parent).filter(|&parent| parent != NO_PARENT);
        let mut states = meter.collect(std::iter::successors(Some(last), parent).map(|id| self.states.get(id)))?;
        states.reverse();
        self.mover.route(&states, meter).map(Some)
    }
}

impl Visits for Hashed<'_, '_> {
    fn cells(&self, &id: &StateId) -> impl Iterator<Item = Cell> {
        self.mover.stepper.packing.cells(self.states.get(id))
    }

    fn all_cells(&self) -> Option<&[Cell]> {
        self.mover.junctions().map(|junctions| &junctions.cells[..])
    }

    fn take_scored(&mut self) -> impl Iterator<Item = (Cell, RuleId)> {
        self.log.takings.drain(..).map(|taking| taking.pickup)
    }

    fn fill_in(&mut self, arrivals: &mut [Cost], meter: &mut Meter) -> Result<(), Stop> {
        match &mut self.mover.contraction {
            Some(contraction) => contraction.junctions.fill_in(self.mover.stepper, arrivals, meter),
            None => Ok(()),
        }
    }
}
