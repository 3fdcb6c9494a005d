//! The library's released types. They are thin: each method is a few calls to the layers below.

mod builder;
mod explanation;
mod ruleset;
mod solving;

pub use builder::CaseBuilder;
pub use ruleset::Ruleset;
pub use solving::{Limits, Outcome};
