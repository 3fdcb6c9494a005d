//! Plain data that the stages share. It holds ids, never spans.

pub mod batch;
mod case;
mod cell_set;
mod cells;
mod deadline;
mod derived;
mod estimate;
mod expr;
mod fold;
mod glyphs;
mod ids;
mod layout;
mod lookup;
mod names;
mod offset;
mod origin;
mod outcome;
mod places;
mod play;
mod program;
mod query;
mod regions;
mod roles;
mod table;
mod term;
mod timing;
mod topology;
mod trail;

pub use case::{Case, Cell, CellsInOrder, Grid};
pub use cell_set::CellSet;
pub use cells::Cells;
pub use deadline::Deadline;
pub use derived::{CellList, Derived, FieldValues, OnDemand, Reading, Resolved, UNSPREAD};
pub use estimate::Estimate;
pub use expr::{Arithmetic, Comparison, Expr, Outcome, truth};
pub use fold::Folding;
pub use glyphs::{Glyph, GlyphId, Glyphs, Numbers, Symbol};
pub use ids::{FieldId, InputId, ItemId, KindId, MoveId, PlaceId, QueryId, RuleId, TileId, VariableId, WayId};
pub use layout::{Bounds, Field, Filling, Framing, GridStyle, Layers, Layout, LineField, Part, Put};
pub use names::{number_list, symbol_list};
pub use offset::{Direction, Extent, Offset, Turn};
pub use origin::{Heading, Origin, Position};
pub use outcome::{Exhausted, Factor, Fault, Problem, Stop};
pub use play::{Route, Starts, Step, Travel};
pub use program::{Code, Scope};
pub use query::{
    Aggregate, Asked, Dependencies, Fold, Inquiry, Loop, LoopName, Measure, NumberLoop, Order, Query, QueryForm, Steps,
};
pub use regions::Regions;
pub use roles::{Role, Roles};
pub use table::{
    Boxes, Clause, Formula, GridText, Hold, Item, Move, Piece, Place, Print, Question, Requirement, Shape, Slot, Start,
    Stock, Table, Tile, Verb, Way,
};
pub use term::{Aspect, Reads, Term};
pub use timing::{Clock, Timing, gcd};
pub use topology::Topology;
