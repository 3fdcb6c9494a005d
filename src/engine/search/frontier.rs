//! The states that a search has met, with the cheapest known way to each, and those still to be expanded.

use super::UNREACHED;
use super::packing::Ranking;
use crate::engine::states::States;
use crate::model::Stop;
use crate::support::Meter;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    cost: i64,
    parent: u32,
    is_queued: bool,
}

/// For each state without its ranked count, the rank and cost of the last one expanded.
struct Leaders {
    ranking: Ranking,
    rests: States,
    leaders: Vec<(i64, i64)>,
    rest: Vec<u64>,
}

pub struct Frontier {
    pub states: States,
    nodes: Vec<Node>,
    /// Priority, cost so far and `turn`. Of equal priorities, the one that has come furthest is first.
    queue: BinaryHeap<(Reverse<i64>, u32, u32)>,
    /// Without this, the first way found to a state is as good as any.
    pub weighs_costs: bool,
    leaders: Option<Leaders>,
    pub has_dropped: bool,
    /// Of the state last taken.
    pub priority: i64,
}

impl Frontier {
    pub fn new(width: usize, weighs_costs: bool, ranking: Option<Ranking>) -> Self {
        let leaders = ranking.map(|ranking| Leaders {
            ranking,
            rests: States::new(width),
            leaders: Vec::new(),
            rest: vec![0; width],
        });
        Self {
            states: States::new(width),
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
            weighs_costs,
            leaders,
            has_dropped: false,
            priority: 0,
        }
    }

    #[inline]
    pub fn id(&mut self, state: &[u64], meter: &mut Meter) -> Result<u32, Stop> {
        let (id, is_new) = self.states.insert(state, meter)?;
        if is_new {
            meter.push(&mut self.nodes, Node { cost: UNREACHED, parent: NO_PARENT, is_queued: false })?;
        }
        Ok(id)
    }

    #[inline]
    pub fn cost(&self, id: u32) -> i64 {
        self.nodes[id as usize].cost
    }

    /// Queues a state if this is a better way to it. `to_go` gives a lower bound on the rest of a play that counts, or
    /// `None` if there is no such play.
    #[inline]
    pub fn offer(
        &mut self,
        id: u32,
        cost: i64,
        parent: u32,
        meter: &mut Meter,
        to_go: impl FnOnce(&mut Meter) -> Result<Option<i64>, Stop>,
    ) -> Result<(), Stop> {
        let node = &mut self.nodes[id as usize];
        if cost >= node.cost || !self.weighs_costs && node.cost != UNREACHED {
            return Ok(());
        }
        (node.cost, node.parent) = (cost, parent);
        if let Some(to_go) = to_go(meter)? {
            node.is_queued = true;
            meter.reserve(&mut self.queue, 1)?;
            let (priority, progress) = if self.weighs_costs {
                (cost.saturating_add(to_go), cost.try_into().unwrap_or(u32::MAX))
            } else {
                (to_go, 0)
            };
            self.queue.push((Reverse(priority), progress, self.turn(id)));
        }
        Ok(())
    }

    /// Turns an id into its rank among ties, and back. The oldest goes first where costs are weighed, so that a search
    /// is not lost down an endless run of free steps.
    fn turn(&self, id: u32) -> u32 {
        if self.weighs_costs { !id } else { id }
    }

    /// Takes the next state to expand, and copies it to `state`.
    pub fn pop(&mut self, state: &mut [u64], meter: &mut Meter) -> Result<Option<u32>, Stop> {
        while let Some((Reverse(priority), _, turn)) = self.queue.pop() {
            let id = self.turn(turn);
            if std::mem::take(&mut self.nodes[id as usize].is_queued) && !self.is_outranked(id, meter)? {
                meter.visit()?;
                self.priority = priority;
                state.copy_from_slice(self.states.get(id));
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn is_outranked(&mut self, id: u32, meter: &mut Meter) -> Result<bool, Stop> {
        let Some(Leaders { ranking, rests, leaders, rest }) = &mut self.leaders else { return Ok(false) };
        rest.copy_from_slice(self.states.get(id));
        let own = (ranking.take(rest), if self.weighs_costs { self.nodes[id as usize].cost } else { 0 });
        let (index, is_new) = rests.insert(rest, meter)?;
        if is_new {
            return Ok(meter.push(leaders, own).map(|()| false)?);
        }
        let leader = &mut leaders[index as usize];
        let is_outranked = leader.0 >= own.0 && leader.1 <= own.1;
        if !is_outranked {
            *leader = own;
        }
        self.has_dropped |= is_outranked;
        Ok(is_outranked)
    }

    /// The states of the best known play to one.
    pub fn play_to(&self, id: u32) -> Vec<&[u64]> {
        let ids = std::iter::successors(Some(id), |&id| {
            Some(self.nodes[id as usize].parent).filter(|&parent| parent != NO_PARENT)
        });
        let mut states: Vec<&[u64]> = ids.map(|id| self.states.get(id)).collect();
        states.reverse();
        states
    }
}
