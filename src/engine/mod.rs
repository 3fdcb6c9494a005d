//! The engines, and the planner that picks one. They see a table and a case, and never text.

mod allowance;
mod board;
mod bound;
#[cfg(test)]
mod comparison;
mod demand;
mod flood;
mod planner;
pub mod reference;
mod search;
mod solution;
mod states;

pub use allowance::{Allowance, DEFAULT_MEMORY, Meter};
pub use board::Board;
pub use bound::{Ask, Kind};
pub use demand::gate;
pub use planner::{Solver, always_floods, softlock, solve, solve_from};
pub use solution::{Engine, Shortcut, Solution, UNREACHED, Wanted};
