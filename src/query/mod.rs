//! Works out what a ruleset's `answer`, `print` and `require` say of a case, asking the engine each question.
//!
//! Like a step, a query is written twice: plainly in `reference`, and with short cuts in `auto`.

mod auto;
mod evaluate;
mod fields;
mod pose;
mod prepare;
mod print;
mod reference;
mod solver;
mod tally;

pub use auto::{Evidence, Fact, Shown};
pub use evaluate::Evaluate;
pub use pose::{Passing, lacks_start, pose};
pub use prepare::{prepare, prepare_for};
pub use print::letters;
pub use solver::{Engine, Printed, Solver};
