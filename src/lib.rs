//! A declarative grid-puzzle engine. A short rules file says what tiles mean; gatewalk reads the puzzle's input,
//! diagnoses what is wrong with it, solves it and explains the answer.
//!
//! ```
//! use gatewalk::Ruleset;
//!
//! let heist = Ruleset::bundled("heist")?;
//! let input = "1\n3 5\n*****\n.aA$*\n*****\n0\n";
//! for case in heist.cases("input", input.as_bytes()) {
//!     assert_eq!(heist.solve(&case?)?.answer(), Some(1));
//! }
//! # Ok::<(), gatewalk::Error>(())
//! ```
//!
//! Start from [`Ruleset`]. Every [`Error`] implements [`miette::Diagnostic`], so it prints with the lines at fault.

mod builder;
mod bundled;
mod cli;
mod compile;
mod diagnostic;
mod encoding;
mod engine;
mod explain;
mod explanation;
mod generate;
mod hardware;
mod input;
mod judge;
mod level;
mod limits;
mod loader;
mod model;
mod play;
mod random;
mod report;
mod ruleset;
mod solving;
mod syntax;
#[cfg(test)]
mod testing;
mod trial;

pub use builder::CaseBuilder;
pub use diagnostic::{Diagnostic, Error};
pub use explanation::{Explanation, Softlock, Stand, Unreached};
pub use model::Case;
pub use ruleset::Ruleset;
pub use solving::{Limits, Outcome};

/// The `gatewalk` binary's allocator. It is not part of the library's interface.
#[doc(hidden)]
pub use hardware::HugePages;

/// The whole of the `gatewalk` binary. It is not part of the library's interface.
#[doc(hidden)]
pub fn command_line() -> std::process::ExitCode {
    cli::main()
}
