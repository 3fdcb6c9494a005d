//! What any layer may use, and that knows nothing of puzzles.

mod allowance;
pub mod disk;
pub mod encoding;
pub mod hardware;
pub mod limits;
mod meter;
pub mod random;

pub use allowance::{Allowance, DEFAULT_MEMORY, Limit, Spent};
pub use meter::{Meter, Share};
/// The clock. It is the standard one, but in a browser, where that would panic.
pub use web_time::Instant;

/// The playground goes without the tables of Unicode's names and of encodings, which would be a third of its download.
pub const IN_PLAYGROUND: bool = cfg!(all(feature = "playground", target_family = "wasm"));
