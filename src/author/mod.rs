//! What the author of a puzzle does with it: tests, generating, test sets, judging and play. It gives data, which
//! `report` words and draws.

pub mod generate;
pub mod judge;
pub mod level;
pub mod play;
pub mod referee;
pub mod suite;
pub mod trial;

use crate::engine::reference::State;
use crate::model::{Direction, Expr, Shape, Table};

/// Whether a way would lead in a direction, if only the walker faced otherwise.
fn is_turned_away(table: &Table, facing: Option<Direction>, direction: Direction) -> bool {
    let shape = Shape::Offset(direction.offset().parts().map(Expr::Number));
    table.ways.iter().any(|way| way.shape == shape && !way.is_taken_from(facing))
}

/// About how much memory a state takes, with the spare room in its trees.
fn bytes_of(state: &State) -> usize {
    const TREE_ENTRY: usize = 32;
    const TREE_ROOTS: usize = 320;
    size_of::<State>()
        + size_of_val(&state.walkers[..])
        + size_of_val(&state.boxes[..])
        + size_of_val(&state.facings[..])
        + TREE_ROOTS
        + TREE_ENTRY * (state.counts.len() + state.applied.len())
}
