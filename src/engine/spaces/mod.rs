//! The state spaces of plays. Each is a type over which the one search runs, and of which any question can be asked.

mod blocks;
mod bottleneck;
mod boxes;
mod bytes;
mod districts;
mod flat;
mod hashed;
mod jumps;
mod prices;
mod rations;
mod runs;
mod subsets;
mod waves;

pub use blocks::Blocks;
pub use bottleneck::Bottleneck;
pub use boxes::{BoxDistances, BoxSets, Pushes};
pub use bytes::{Bytes, DEAREST_BYTE};
pub use districts::Districts;
pub use flat::{Flat, HIGHEST_RANK, Layout, Manhattan, Mark, NoHeuristic};
pub use hashed::{DEAREST_WALK, GoalDistances, Hashed, Heuristic, Junctions, MOST_GATHERED, MOST_TARGETS, Mover};
pub use rations::{RationBlocks, Rations, Tariff};
pub use runs::{MOST_INVENTORIES, Runs};
pub use subsets::{LARGEST_SUBSET_BUDGET, LARGEST_SUBSET_TABLE, MOST_SUBSET_PICKUPS, Subsets};
pub use waves::Waves;

use super::search::{Cost, Space};
use crate::model::{Cell, Route, RuleId, Stop};
use crate::support::Meter;

/// A space whose states are those of plays within the budget. Where the goal is met, a state's priority is its cost.
pub trait Plays: Space<State: Clone> {
    /// The queue of the states in which plays begin.
    fn begin(&mut self, meter: &mut Meter) -> Result<Self::Queue, Stop>;

    /// Whether a play may end in the state last settled.
    fn meets_goal(&mut self, state: &Self::State, meter: &mut Meter) -> Result<bool, Stop>;

    /// What is held, in a state that has just met the goal.
    fn inventory(&self, state: &Self::State) -> &[u64];

    /// An inventory that no play through the state last settled can better, if the space knows of one.
    fn upper_bound(&self) -> Option<&[u64]> {
        None
    }

    /// A best play to a state that met the goal, if the space has kept what that takes.
    fn route(&mut self, state: &Self::State, meter: &mut Meter) -> Result<Option<Route>, Stop>;
}

/// Plays in which every cell with a pickup is a state of its own, so that each can be asked about.
pub trait Visits: Plays {
    /// Where the walkers stand.
    fn cells(&self, state: &Self::State) -> impl Iterator<Item = Cell>;

    /// The cells that states stand on, if they are known to be few.
    fn all_cells(&self) -> Option<&[Cell]> {
        None
    }

    /// Marks by cell all that has been settled, in a space that keeps no costs and whose `cells` gives none.
    fn mark_settled(&self, _reached: &mut [bool]) {}

    /// Hands over the conditional pickups that have been taken since this was last called.
    fn take_scored(&mut self) -> impl Iterator<Item = (Cell, RuleId)> {
        std::iter::empty()
    }

    /// Adds the least cost of the cells that lie between states. Costs are by node.
    fn fill_in(&mut self, _arrivals: &mut [Cost], _meter: &mut Meter) -> Result<(), Stop> {
        Ok(())
    }
}
