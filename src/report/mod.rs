//! Outcomes as text, JSON and pictures. It solves nothing, and opens no file.

mod account;
mod authoring;
#[cfg(feature = "playground")]
pub mod board;
mod boxes;
mod causes;
mod colour;
mod coordinates;
mod explanation;
mod facts;
mod grounds;
pub mod json;
mod layout;
mod notation;
mod overlay;
mod picture;
mod plan;
mod plural;
mod queries;
mod requirements;
mod routes;
mod scene;
mod screen;
mod stops;
pub mod suite;
mod svg;
mod table;
mod tally;
mod window;
mod wording;
mod wrap;

pub use authoring::{Contrast, contrast};
pub use explanation::{Course, Explanation, Softlock, Stand, Unreached};
pub use grounds::Ground;
pub use picture::{Style, picture};
pub use plan::plan;
pub use scene::Scene;
pub use stops::{grounds_unknown, requirement_unknown, softlock_unknown, stop};
pub use svg::svg;
pub use table::rule_table;
pub use wording::Wording;
