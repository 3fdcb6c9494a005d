//! The engines, and the planner that picks one. They see a table and a case, and never text.

mod board;
mod bound;
mod demand;
pub mod flood;
pub mod planner;
pub mod reference;
mod search;
mod solution;
mod states;

pub use board::Board;
pub use bound::{Ask, Kind};
pub use demand::gate;
pub use planner::{Planner, always_floods, softlock, solve, solve_from};
pub use solution::{Engine, Shortcut, Solution, UNREACHED, Wanted};
