//! The algorithms of spreads and regions. They are given sets of cells and of steps, and read no rule.

mod bit_waves;
mod block_costs;
mod block_steps;
mod byte_steps;
pub mod plain;
mod regions;
mod spread;

pub use regions::regions;
pub use spread::{Scratch, StepMasks, fold_distances};

use crate::model::{CellSet, Offset};

/// The steps by one offset that a field may take.
pub struct Links {
    pub offset: Offset,
    /// What such a step adds to a cell's index.
    pub distance: i64,
    /// The cells from which it may be taken.
    pub sources: CellSet,
}
