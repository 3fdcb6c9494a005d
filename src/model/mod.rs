//! Plain data that the stages share. It holds ids, never spans.

mod case;
mod estimate;
mod expr;
mod glyphs;
mod ids;
mod layout;
mod lookup;
mod names;
mod origin;
mod outcome;
mod play;
mod roles;
mod table;
mod topology;

pub use case::{Case, Cell, Cells, Grid};
pub use estimate::Estimate;
pub use expr::{Arithmetic, Comparison, Expr};
pub use glyphs::{Glyph, Glyphs};
pub use ids::{GlyphId, InputId, ItemId, MoveId, PlaceId, RuleId, TileId, WayId};
pub use layout::{Bounds, Field, Framing, GridStyle, Layout, Part};
pub use origin::{Origin, Position};
pub use outcome::{Exhausted, Factor, Fault, Problem, Stop};
pub use play::{Route, Step, Travel};
pub use roles::Role;
pub use table::{
    Clause, Formula, Hold, Item, Move, Piece, Place, Print, Question, Shape, Slot, Start, Stock, Table, Term, Tile,
    Verb, Way,
};
pub use topology::{Direction, Offset, Topology};
