//! How a ruleset's input is laid out.

use super::{Expr, Formula, GlyphId, InputId, ItemId, Place, RuleId, Term};

#[derive(Clone, Debug)]
pub struct Layout {
    pub framing: Framing,
    /// One case, in order. Exactly one part is the grid, read or filled.
    pub parts: Vec<Part>,
    /// What fills a short row.
    pub padding: Option<GlyphId>,
    pub layers: Layers,
    /// The copies of the grid, down and across.
    pub repeats: Option<[Formula; 2]>,
    /// A line that starts with one of these counts as blank.
    pub comments: Vec<String>,
    /// An `input` block states it.
    pub is_stated: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Layers {
    #[default]
    Flat,
    /// As many as the input has.
    All,
    Counted(Formula),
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
    Holding {
        item: ItemId,
        none: String,
        rule: RuleId,
    },
    /// `grid of`. With no size, `height` and `width` have been read. The filling may read `row` and `column`.
    Filled {
        filling: Filling,
        size: Option<[Formula; 2]>,
        rule: RuleId,
    },
    /// With no count, it is `lines all`. The numbers of each line are the locals of `put`, after the index.
    Lines {
        count: Option<Formula>,
        fields: Vec<LineField>,
        put: Put,
    },
    Put(Put),
}

#[derive(Clone, Debug)]
pub struct Put {
    pub filling: Filling,
    pub place: Place,
    pub rule: RuleId,
}

/// What is put on a cell.
#[derive(Clone, Debug)]
pub enum Filling {
    Glyph(GlyphId),
    /// It is worked out with here on that cell.
    Number(Expr),
}

#[derive(Clone, Debug)]
pub struct LineField {
    pub name: String,
    pub bounds: Option<Bounds>,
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

impl Layers {
    pub fn count(&self) -> Option<&Formula> {
        if let Self::Counted(count) = self { Some(count) } else { None }
    }

    pub fn are_counted_by(&self, input: InputId) -> bool {
        self.count().is_some_and(|count| count.expr.reads(|term| *term == Term::Input(input)))
    }
}

impl Filling {
    pub fn for_each_term(&self, visit: &mut dyn FnMut(&Term)) {
        if let Self::Number(expr) = self {
            expr.for_each_term(visit);
        }
    }
}

impl Put {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let number = if let Filling::Number(expr) = &self.filling { Some(expr) } else { None };
        number.into_iter().chain(self.place.exprs())
    }

    pub fn for_each_term(&self, visit: &mut dyn FnMut(&Term)) {
        self.exprs().for_each(|expr| expr.for_each_term(visit));
    }
}

impl Part {
    pub fn is_grid(&self) -> bool {
        matches!(self, Self::Grid(_) | Self::Filled { .. })
    }

    /// Whether it takes anything from the file.
    pub fn is_read(&self) -> bool {
        !matches!(self, Self::Filled { .. } | Self::Put(_))
    }
}

impl Field {
    pub fn sizes_grid(&self) -> bool {
        self.sets_height || self.sets_width
    }
}

impl Layout {
    /// One grid and nothing else.
    pub fn of_grid(style: GridStyle) -> Self {
        Self {
            framing: Framing::Single,
            parts: vec![Part::Grid(style)],
            padding: None,
            layers: Layers::Flat,
            repeats: None,
            comments: Vec::new(),
            is_stated: false,
        }
    }

    /// The layout of `--bare` and of a test's rows.
    pub fn bare(&self, has_numbers: bool) -> Self {
        let is_packed = !has_numbers || self.parts.iter().any(|part| matches!(part, Part::Grid(GridStyle::Packed)));
        Self {
            padding: self.padding,
            layers: if self.is_layered() { Layers::All } else { Layers::Flat },
            ..Self::of_grid(if is_packed { GridStyle::Packed } else { GridStyle::Spaced })
        }
    }

    pub fn is_layered(&self) -> bool {
        !matches!(self.layers, Layers::Flat)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().flat_map(|part| if let Part::Numbers(fields, _) = part { &fields[..] } else { &[] })
    }

    /// Visits the terms of the lines that size or fill the grid.
    pub fn for_each_term(&self, visit: &mut dyn FnMut(&Term)) {
        let mut amounts: Vec<&Formula> = self.repeats.iter().flatten().chain(self.layers.count()).collect();
        for part in &self.parts {
            match part {
                Part::Filled { filling, size, .. } => {
                    amounts.extend(size.iter().flatten());
                    filling.for_each_term(visit);
                }
                Part::Lines { count, put, .. } => {
                    amounts.extend(count);
                    put.for_each_term(visit);
                }
                Part::Put(put) => put.for_each_term(visit),
                Part::Numbers(..) | Part::Grid(_) | Part::Holding { .. } => {}
            }
        }
        amounts.into_iter().for_each(|amount| amount.expr.for_each_term(visit));
    }

    pub fn grid_style(&self) -> GridStyle {
        let style = |part: &Part| if let Part::Grid(style) = part { Some(*style) } else { None };
        self.parts.iter().find_map(style).unwrap_or(GridStyle::Packed)
    }

    pub fn first_read_part(&self) -> Option<usize> {
        self.parts.iter().position(Part::is_read)
    }

    /// The next part of the same case that takes anything from the file.
    pub fn read_part_after(&self, part: usize) -> Option<usize> {
        (part + 1..self.parts.len()).find(|&later| self.parts[later].is_read())
    }

    /// Whether only a blank line shows where the parts before this one end.
    pub fn is_open_ended_before(&self, part: usize) -> bool {
        match self.parts[..part].iter().rfind(|part| part.is_read()) {
            Some(Part::Grid(_)) => self.grid_is_open_ended(),
            Some(Part::Lines { count, .. }) => count.is_none(),
            _ => false,
        }
    }

    /// Whether only a blank line shows where a case ends.
    pub fn case_is_open_ended(&self) -> bool {
        self.is_open_ended_before(self.parts.len())
    }

    /// Whether only a blank line shows where the grid ends: it is rows of text, and no line before it gives a height.
    pub fn grid_is_open_ended(&self) -> bool {
        let mut before = self.parts.iter().take_while(|part| !matches!(part, Part::Grid(_)));
        self.parts.iter().any(|part| matches!(part, Part::Grid(GridStyle::Packed | GridStyle::Spaced)))
            && !before
                .any(|part| matches!(part, Part::Numbers(fields, _) if fields.iter().any(|field| field.sets_height)))
    }
}
