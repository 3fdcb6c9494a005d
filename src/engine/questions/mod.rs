//! A file for each question, written once over any space.

pub mod best;
pub mod plays;
pub mod reach;
pub mod softlock;
pub mod trophies;
