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
//!
//! The default `cli` feature builds the `gatewalk` command, and turns on miette's graphical reports. With
//! `default-features = false` the library needs no terminal, leaves the choice of a miette handler to your program, and
//! builds for `wasm32-unknown-unknown`.

// The lower layers hold some things that only the command uses. The default build finds what nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The parser that pest derives names it.
extern crate alloc;

mod api;
mod author;
#[cfg(feature = "cli")]
mod cli;
mod compile;
mod diagnostic;
#[cfg(any(feature = "cli", feature = "playground"))]
mod editor;
mod engine;
mod explain;
mod input;
mod model;
#[cfg(feature = "playground")]
mod playground;
mod query;
mod report;
mod support;
mod syntax;
// The property tests compare what is inside, so they are built with the library.
#[cfg(test)]
#[path = "../tests/properties/mod.rs"]
mod testing;

pub use api::{CaseBuilder, Limits, Outcome, Ruleset};
pub use diagnostic::{Diagnostic, Error};
pub use model::Case;
pub use report::{Course, Explanation, Ground, Softlock, Stand, Unreached};

/// The `gatewalk` binary's allocator. It is not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use support::hardware::HugePages;

/// The whole of the `gatewalk` binary. It is not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub fn command_line() -> std::process::ExitCode {
    cli::main()
}
