//! Answers one question about one world. It sees a table and a case, and never text.
//!
//! ```text
//! table + case -> bound -> world -> facts -> planner -> flood | rooms | questions over spaces -> solution
//! ```

mod ask;
mod bound;
mod components;
mod counting;
mod facts;
mod flood;
mod move_graph;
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
pub use counting::Counting;
pub use move_graph::MoveGraph;
pub use planner::{Method, Objection, Options, Shortcut};
pub use solution::{Account, Solution};
pub use solve::{AutoEngine, always_floods, softlock, solve, solve_from, solve_with, survey};
pub use world::{Landing, World};
