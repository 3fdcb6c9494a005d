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
