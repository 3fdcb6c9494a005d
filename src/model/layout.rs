//! How a ruleset's input is laid out.

use super::{InputId, ItemId, RuleId};

#[derive(Clone, Debug)]
pub struct Layout {
    pub framing: Framing,
    /// One case, in order. Exactly one part is the grid.
    pub parts: Vec<Part>,
}

/// How a file says where its cases end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Single,
    Counted(Option<Bounds>),
    UntilZeros,
    UntilEnd,
}

#[derive(Clone, Debug)]
pub enum Part {
    Numbers(Vec<Field>, RuleId),
    Grid(GridStyle),
    Holding { item: ItemId, none: String, rule: RuleId },
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub input: InputId,
    pub sets_height: bool,
    pub sets_width: bool,
    pub bounds: Option<Bounds>,
}

/// A published range, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub least: i64,
    pub most: i64,
    pub rule: RuleId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridStyle {
    Packed,
    Spaced,
    Json,
}

impl Field {
    pub fn sizes_grid(&self) -> bool {
        self.sets_height || self.sets_width
    }
}

impl Layout {
    pub fn bare() -> Self {
        Self { framing: Framing::Single, parts: vec![Part::Grid(GridStyle::Packed)] }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().flat_map(|part| if let Part::Numbers(fields, _) = part { &fields[..] } else { &[] })
    }

    pub fn grid_style(&self) -> GridStyle {
        let style = |part: &Part| if let Part::Grid(style) = part { Some(*style) } else { None };
        self.parts.iter().find_map(style).unwrap_or(GridStyle::Packed)
    }

    /// Whether only a blank line shows where a case ends.
    pub fn case_is_open_ended(&self) -> bool {
        self.grid_is_open_ended() && matches!(self.parts.last(), Some(Part::Grid(_)))
    }

    /// Whether only a blank line shows where the grid ends: it is rows of text, and no line before it gives a height.
    pub fn grid_is_open_ended(&self) -> bool {
        let mut before = self.parts.iter().take_while(|part| !matches!(part, Part::Grid(_)));
        self.grid_style() != GridStyle::Json
            && !before
                .any(|part| matches!(part, Part::Numbers(fields, _) if fields.iter().any(|field| field.sets_height)))
    }
}
