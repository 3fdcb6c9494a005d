//! Dijkstra's cheapest-first search, written once. What its states are is up to a `Space`, and their order up to the
//! space's `Queue`. With a heuristic in the priorities it is A*.

mod block_queue;
mod distances;
mod graph;
mod queues;
mod radix;
mod state_set;

pub use block_queue::{BlockLayout, BlockQueue, Part, transpose};
pub use distances::Distances;
pub use graph::{Approaches, Counted, Move, StateGraph};
pub use queues::{Buckets, CostQueue, Fifo, Heap, WholeBuckets, retain_evenly};
pub use radix::RadixHeap;
pub use state_set::StateSet;

use crate::model::Stop;
use crate::support::Meter;

/// It is unsigned, so that two costs of the language can be added without overflow.
pub type Cost = u64;

/// More than the language's numbers hold. Costs stop growing about here, as only a cheapest play's must fit.
pub const TOO_DEAR: Cost = 1 << 63;

/// The cost of what no play comes to.
pub const UNREACHED: Cost = Cost::MAX;

pub trait Queue {
    type Entry;

    fn pop(&mut self, meter: &mut Meter) -> Option<Self::Entry>;

    /// Of the entry last taken: its cost so far, plus any heuristic.
    fn priority(&self) -> Cost;
}

pub trait Space {
    type Queue: Queue;
    type State;

    /// Takes up an entry, unless a better way to its state has been.
    fn settle(&mut self, entry: <Self::Queue as Queue>::Entry, meter: &mut Meter) -> Result<Option<Self::State>, Stop>;

    /// Queues the successors of the state last settled.
    fn expand(&mut self, state: Self::State, queue: &mut Self::Queue, meter: &mut Meter) -> Result<(), Stop>;
}

/// What to do with a state that has been settled.
pub enum Next {
    Expand,
    Skip,
    Finish,
}

/// Settles states in the queue's order, and shows each to `visit` with its priority.
#[inline]
pub fn cheapest_first<S: Space>(
    space: &mut S,
    queue: &mut S::Queue,
    meter: &mut Meter,
    mut visit: impl FnMut(&mut S, &S::State, Cost, &mut Meter) -> Result<Next, Stop>,
) -> Result<(), Stop> {
    while let Some(entry) = queue.pop(meter) {
        let Some(state) = space.settle(entry, meter)? else { continue };
        match visit(space, &state, queue.priority(), meter)? {
            Next::Expand => space.expand(state, queue, meter)?,
            Next::Skip => {}
            Next::Finish => break,
        }
    }
    Ok(())
}
