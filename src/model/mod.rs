//! Plain data that the stages share. It holds ids, never spans.

mod case;
mod cells;
mod estimate;
mod expr;
mod fold;
mod glyphs;
mod ids;
mod layout;
mod lookup;
mod names;
mod origin;
mod outcome;
mod places;
mod play;
mod program;
mod roles;
mod table;
mod term;
mod topology;
mod trail;

pub use case::{Case, Cell, CellsInOrder, Grid};
pub use cells::Cells;
pub use estimate::Estimate;
pub use expr::{Arithmetic, Comparison, Expr, Outcome};
pub use fold::Folding;
pub use glyphs::{Glyph, GlyphId, Glyphs, Numbers, Symbol};
pub use ids::{FieldId, InputId, ItemId, KindId, MoveId, PlaceId, RuleId, TileId, WayId};
pub use layout::{Bounds, Field, Filling, Framing, GridStyle, Layout, LineField, Part, Put};
pub use names::{number_list, symbol_list};
pub use origin::{Heading, Origin, Position};
pub use outcome::{Exhausted, Factor, Fault, Problem, Stop};
pub use play::{Route, Starts, Step, Travel};
pub use program::{Code, Scope};
pub use roles::{Role, Roles};
pub use table::{
    Clause, Formula, Hold, Item, Move, Piece, Place, Print, Question, Shape, Slot, Start, Stock, Table, Tile, Verb, Way,
};
pub use term::{Aspect, Reads, Term};
pub use topology::{Direction, Extent, Offset, Topology};
