//! Searches among boxes, and their lower bound.

mod assignment;
mod bitboard;
mod distances;
mod links;
mod pushes;
mod sets;

pub use distances::BoxDistances;
pub use pushes::Pushes;
pub use sets::BoxSets;
