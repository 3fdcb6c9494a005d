//! What the property tests share: random puzzles, and answers found by brute force.

mod askings;
mod engines;
mod estimates;
mod explanations;
mod floods;
mod formatting;
mod generating;
mod graph;
mod grounds;
mod layouts;
mod levels;
mod playing;
mod puzzles;
mod queries;
mod turning;
mod waves;

use crate::compile::Rules;
use crate::input::CaseParts;
use crate::model::Case;
use crate::support::{Allowance, Meter, Spent};
pub use graph::Graph;
pub use puzzles::Puzzle;

/// The seeds that a property test tries. `GATEWALK_SEEDS=A..B` replaces them, for a longer run or for one failure.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let range = |text: String| text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    std::env::var("GATEWALK_SEEDS").ok().and_then(range).unwrap_or(0..usual)
}

/// A meter with so many MiB, and no limit of time.
pub fn meter(mebibytes: usize) -> Meter {
    Allowance::new(mebibytes << 20, None).meter(Spent::default())
}

pub fn ample() -> Meter {
    meter(256)
}

/// A case of these cells, and its rows for a message.
pub fn case_of(rules: &Rules, cells: &[char], width: usize) -> (Case, String) {
    let rows: Vec<String> = cells.chunks(width).map(String::from_iter).collect();
    (CaseParts::of_rows(&rows).build(rules).unwrap(), rows.join("\n"))
}
