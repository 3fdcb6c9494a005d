//! The leaves of an expression.
//!
//! `next` and `on` are pushed down to the leaves when rules are compiled, so each leaf says which cell it reads:
//! `(value + row) on (1, 2)` becomes the value at (1, 2) plus the row of (1, 2).

use super::{Direction, FieldId, InputId, Measure, PlaceId, QueryId, Stock, TileId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Held(Stock),
    All(Stock),
    Input(InputId),
    /// Whether a `let` has been given a value in place of its own.
    IsGiven(InputId),
    /// A number of the line that `lines` is reading: its `index`, and then each that it names.
    Local(u32),
    /// The name of a loop around it.
    Variable(VariableId),
    /// An aggregate, a question or a `with` that reads neither here nor a play.
    Query(QueryId),
    Here(Aspect),
    Next(Aspect),
    /// It stands only in an `Expr::On`, which says of which cell.
    Elsewhere(Aspect),
    Heading(Direction),
    Answer,
    Case,
}

/// Something that can be read of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aspect {
    Value,
    Row,
    Column,
    At(PlaceId),
    Near(TileId),
    /// A spread, a region's number, or any other query that reads here or takes arguments.
    Query(QueryId),
    Region(QueryId, Measure),
    /// A part of a rule that the engine has worked out for each cell.
    Field(FieldId),
}

/// What a term depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Numbers that do not change within a case.
    Case,
    /// A cell that is named by its coordinates, or the grid as a whole.
    Grid,
    /// What is held, and which pickups are taken.
    Inventory,
    Here,
    /// The cell landed on.
    Next,
    Heading,
}

impl Term {
    pub fn reads(&self) -> Reads {
        match self {
            Self::Input(_) | Self::IsGiven(_) | Self::Local(_) | Self::Variable(_) | Self::Answer | Self::Case => {
                Reads::Case
            }
            Self::Held(_) | Self::All(_) => Reads::Inventory,
            Self::Here(_) => Reads::Here,
            Self::Next(_) => Reads::Next,
            Self::Elsewhere(_) | Self::Query(_) => Reads::Grid,
            Self::Heading(_) => Reads::Heading,
        }
    }

    pub fn is_inventory(&self) -> bool {
        self.reads() == Reads::Inventory
    }

    pub fn is_size(&self) -> bool {
        matches!(*self, Self::Input(InputId::HEIGHT | InputId::WIDTH))
    }

    pub fn query(&self) -> Option<QueryId> {
        match (*self, self.aspect()) {
            (Self::Query(id), _) | (_, Some(Aspect::Query(id) | Aspect::Region(id, _))) => Some(id),
            _ => None,
        }
    }

    /// What it reads of a cell, whichever that is.
    pub fn aspect(&self) -> Option<Aspect> {
        if let Self::Here(aspect) | Self::Next(aspect) | Self::Elsewhere(aspect) = *self { Some(aspect) } else { None }
    }
}
