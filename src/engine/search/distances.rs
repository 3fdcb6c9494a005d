//! Shortest paths in any graph whose nodes are numbered, and whose edges a closure gives.

use super::{Cost, CostQueue, Next, Space, TOO_DEAR, UNREACHED, cheapest_first};
use crate::model::Stop;
use crate::support::{Limit, Meter};
use std::marker::PhantomData;

/// It can search again and again, each time at a cost in proportion to what it reaches.
pub struct Distances<Q> {
    /// By node.
    pub costs: Vec<Cost>,
    is_settled: Vec<bool>,
    reached: Vec<u32>,
    queue: Q,
}

/// The search as the closure sees it, while it gives the edges of one node.
pub struct Relaxer<'a, Q> {
    costs: &'a mut [Cost],
    reached: &'a mut Vec<u32>,
    queue: &'a mut Q,
}

impl<Q: CostQueue<Entry = u32>> Relaxer<'_, Q> {
    pub fn cost(&self, node: usize) -> Cost {
        self.costs[node]
    }

    /// Follows an edge of this length, and says whether it is the best way yet to its end.
    #[inline]
    pub fn relax(&mut self, to: usize, length: Cost, meter: &mut Meter) -> Result<bool, Limit> {
        let cost = self.queue.priority().saturating_add(length).min(TOO_DEAR);
        if cost >= self.costs[to] {
            return Ok(false);
        }
        if self.costs[to] == UNREACHED {
            meter.push(self.reached, to as u32)?;
        }
        self.costs[to] = cost;
        self.queue.push(length, to as u32, meter)?;
        Ok(true)
    }
}

struct Graph<'a, Q, F> {
    costs: &'a mut [Cost],
    is_settled: &'a mut [bool],
    reached: &'a mut Vec<u32>,
    edges: F,
    is_finished: bool,
    queue: PhantomData<Q>,
}

impl<Q, F> Space for Graph<'_, Q, F>
where
    Q: CostQueue<Entry = u32>,
    F: FnMut(usize, &mut Relaxer<Q>, &mut Meter) -> Result<Next, Stop>,
{
    type Queue = Q;
    type State = usize;

    #[inline]
    fn settle(&mut self, node: u32, meter: &mut Meter) -> Result<Option<usize>, Stop> {
        meter.work(1)?;
        let was_settled = std::mem::replace(&mut self.is_settled[node as usize], true);
        Ok((!was_settled).then_some(node as usize))
    }

    #[inline]
    fn expand(&mut self, node: usize, queue: &mut Q, meter: &mut Meter) -> Result<(), Stop> {
        let mut relaxer = Relaxer { costs: self.costs, reached: self.reached, queue };
        self.is_finished = matches!((self.edges)(node, &mut relaxer, meter)?, Next::Finish);
        Ok(())
    }
}

impl<Q: CostQueue<Entry = u32>> Distances<Q> {
    pub fn new(nodes: usize, meter: &mut Meter) -> Result<Self, Limit> {
        let (costs, is_settled) = (meter.filled(UNREACHED, nodes)?, meter.filled(false, nodes)?);
        Ok(Self { costs, is_settled, reached: Vec::new(), queue: Q::default() })
    }

    /// Searches from nodes that are reached at these costs. `edges` is given each node once, cheapest first.
    #[inline]
    pub fn search(
        &mut self,
        sources: impl IntoIterator<Item = (usize, Cost)>,
        meter: &mut Meter,
        edges: impl FnMut(usize, &mut Relaxer<Q>, &mut Meter) -> Result<Next, Stop>,
    ) -> Result<(), Stop> {
        let Self { costs, is_settled, reached, queue } = self;
        for node in reached.drain(..) {
            costs[node as usize] = UNREACHED;
            is_settled[node as usize] = false;
        }
        queue.reset(meter);
        for (node, cost) in sources {
            meter.work(1)?;
            Relaxer { costs, reached, queue }.relax(node, cost, meter)?;
        }
        let mut graph = Graph { costs, is_settled, reached, edges, is_finished: false, queue: PhantomData };
        cheapest_first(&mut graph, queue, meter, |graph, _, _, _| {
            Ok(if graph.is_finished { Next::Finish } else { Next::Expand })
        })
    }
}
