//! What the author of a puzzle does with it: tests, generating, shrinking, judging and play. It gives data, which
//! `report` words and draws.

pub mod generate;
pub mod judge;
pub mod level;
pub mod play;
pub mod trial;

use crate::engine::reference::State;

/// About how much memory a state takes, with the spare room in its trees.
fn bytes_of(state: &State) -> usize {
    const TREE_ENTRY: usize = 32;
    const TREE_ROOTS: usize = 320;
    size_of::<State>()
        + size_of_val(&state.walkers[..])
        + TREE_ROOTS
        + TREE_ENTRY * (state.counts.len() + state.applied.len())
}
