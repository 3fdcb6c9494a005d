//! Answers one question about one world. It sees a table and a case, and never text.
//!
//! ```text
//! table + case -> bound -> world -> facts -> planner -> flood | rooms | questions over spaces -> solution
//! ```

mod ask;
mod bound;
mod facts;
mod flood;
mod planner;
mod questions;
pub mod reference;
mod rooms;
pub mod search;
mod solution;
mod solve;
mod spaces;
mod stepper;
mod world;

pub use ask::{Ask, Wanted};
pub use bound::{Kind, StepClause, StepKind};
pub use planner::{Method, Objection, Shortcut};
pub use solution::{Account, Solution};
pub use solve::{AutoEngine, always_floods, softlock, solve, solve_from};
pub use world::{Landing, World};
#[cfg(test)]
pub use {planner::Options, solve::solve_with};
