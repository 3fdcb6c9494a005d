//! Outcomes as text, JSON and pictures. It solves nothing, and opens no file.

mod answer;
pub mod json;
mod names;
mod stops;
mod table;

pub use answer::{letters, write_answer};
pub use stops::{bytes, fault, stop};
pub use table::rule_table;
