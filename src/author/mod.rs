//! What the author of a puzzle does with it: tests, generating, shrinking, judging and play.

pub mod generate;
pub mod judge;
pub mod level;
pub mod play;
pub mod trial;
