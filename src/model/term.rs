//! The leaves of an expression.
//!
//! `next` and `on` are pushed down to the leaves when rules are compiled, so each leaf says which cell it reads:
//! `(value + row) on (1, 2)` becomes the value at (1, 2) plus the row of (1, 2).

use super::{Arithmetic, Direction, Expr, FieldId, InputId, Measure, PlaceId, QueryId, Stock, TileId, VariableId};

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
    Facing(Direction),
    Cost,
    /// The number of layers.
    Depth,
    /// It stands only in an `Expr::On`, which says of which cell. Within a query, a third operand says whether a box stands
    /// there at the beginning.
    Boxed,
    /// How many boxes stand at a place.
    BoxesAt(PlaceId),
    /// A query that reads the boxes of a play. It stands only in an `Expr::On`.
    WithBoxes(QueryId),
    Answer,
    Case,
}

/// Something that can be read of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aspect {
    Value,
    Layer,
    Row,
    /// The row, counted through all the layers. With the column it names a cell.
    StackRow,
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
    Facing,
    Cost,
    Boxes,
}

impl Term {
    pub fn reads(&self) -> Reads {
        match self {
            Self::Input(_)
            | Self::IsGiven(_)
            | Self::Local(_)
            | Self::Variable(_)
            | Self::Depth
            | Self::Answer
            | Self::Case => Reads::Case,
            Self::Held(_) | Self::All(_) => Reads::Inventory,
            Self::Here(_) => Reads::Here,
            Self::Next(_) => Reads::Next,
            Self::Elsewhere(_) | Self::Query(_) => Reads::Grid,
            Self::Heading(_) => Reads::Heading,
            Self::Facing(_) => Reads::Facing,
            Self::Cost => Reads::Cost,
            Self::Boxed | Self::BoxesAt(_) | Self::WithBoxes(_) => Reads::Boxes,
        }
    }

    pub fn is_inventory(&self) -> bool {
        self.reads() == Reads::Inventory
    }

    /// Whether it reads a play's state, or the heading of a step.
    pub fn is_of_a_play(&self) -> bool {
        match self.reads() {
            Reads::Inventory | Reads::Heading | Reads::Facing | Reads::Cost | Reads::Boxes => true,
            Reads::Case | Reads::Grid | Reads::Here | Reads::Next => false,
        }
    }

    pub fn is_size(&self) -> bool {
        matches!(*self, Self::Input(InputId::HEIGHT | InputId::WIDTH) | Self::Depth)
    }

    pub fn query(&self) -> Option<QueryId> {
        match (*self, self.aspect()) {
            (Self::Query(id) | Self::WithBoxes(id), _) | (_, Some(Aspect::Query(id) | Aspect::Region(id, _))) => {
                Some(id)
            }
            _ => None,
        }
    }

    /// What it reads of a cell, whichever that is.
    pub fn aspect(&self) -> Option<Aspect> {
        if let Self::Here(aspect) | Self::Next(aspect) | Self::Elsewhere(aspect) = *self { Some(aspect) } else { None }
    }
}

impl Aspect {
    /// Whether it depends only on where a cell lies.
    pub fn is_position(self) -> bool {
        matches!(self, Self::Layer | Self::Row | Self::StackRow | Self::Column)
    }
}

impl Expr {
    /// The row and column one step from here in the way that the walker faces. With no facing, the column is 0.
    pub fn ahead() -> [Self; 2] {
        let facing = |direction| Self::Term(Term::Facing(direction));
        let along = |aspect, onwards, backwards| {
            let step = Self::arithmetic(facing(onwards), Arithmetic::Subtract, facing(backwards));
            Self::arithmetic(Self::Term(Term::Here(aspect)), Arithmetic::Add, step)
        };
        let column = along(Aspect::Column, Direction::East, Direction::West);
        let column = Self::choice(Self::Or(Direction::COMPASS.map(facing).into()), column, Self::Number(0));
        [along(Aspect::Row, Direction::South, Direction::North), column]
    }
}
