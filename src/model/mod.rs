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

pub use case::{Case, Cell, Cells, CellsInOrder, Grid};
pub use estimate::Estimate;
pub use expr::{Arithmetic, Comparison, Expr, Folding};
pub use glyphs::{Glyph, Glyphs};
pub use ids::{GlyphId, InputId, ItemId, KindId, MoveId, PlaceId, RuleId, TileId, WayId};
pub use layout::{Bounds, Field, Framing, GridStyle, Layout, Part};
pub use origin::{Origin, Position};
pub use outcome::{Exhausted, Factor, Fault, Problem, Stop};
pub use play::{Route, Starts, Step, Travel};
pub use roles::Role;
pub use table::{
    Clause, Formula, Hold, Item, Move, Piece, Place, Print, Question, Reads, Shape, Slot, Start, Stock, Table, Term,
    Tile, Verb, Way,
};
pub use topology::{Direction, Extent, Offset, Topology};
