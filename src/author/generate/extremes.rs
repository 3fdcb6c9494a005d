//! The smallest and the largest cases that the rules allow, as recipes.

use super::coordinates::Axis;
use super::{Generator, Recipe};
use crate::model::{Bounds, Expr, InputId, Requirement, Term};
use crate::support::limits::MAX_CELLS;
use std::ops::RangeInclusive;

/// However large the declared ranges are, a grid has no more cells.
const MOST_CELLS: usize = 10_000_000;

/// The smallest grid with room for a start and a goal has sides at most so much longer than the shortest allowed.
const SLACK: usize = 5;

/// Layers, rows and columns. A flat grid has one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub depth: usize,
    pub height: usize,
    pub width: usize,
}

/// The sizes that the ranges of the input allow, and its requirements too as far as they read only the size.
pub struct Extremes<'g, 'a> {
    generator: &'g Generator<'a>,
    least: Size,
    most: Size,
}

impl Size {
    pub fn area(self) -> usize {
        self.depth.saturating_mul(self.height).saturating_mul(self.width)
    }

    pub fn longest_side(self) -> usize {
        self.height.max(self.width)
    }
}

impl<'a> Generator<'a> {
    /// A side with no declared end goes up to `--max-size`, or else to `open_end`.
    pub fn extremes(&self, open_end: usize) -> Extremes<'_, 'a> {
        let ends = |axis: Axis, range: &RangeInclusive<usize>| {
            let open_end =
                axis.choose(open_end.min(*self.sizes.depths.as_ref().map_or(&1, |all| all.end())), open_end, open_end);
            let is_open = *range.end() as u64 >= MAX_CELLS;
            let most = match self.recipe.max_size {
                Some(side) if axis != Axis::Layers || !is_open => side,
                _ if is_open => open_end,
                _ => usize::MAX,
            };
            [*range.start(), most.clamp(*range.start(), *range.end())]
        };
        let [depths, heights, widths] = &self.sizes.allowed;
        let all = [ends(Axis::Layers, depths), ends(Axis::Rows, heights), ends(Axis::Columns, widths)];
        let [least, most] = [0, 1].map(|end| Size { depth: all[0][end], height: all[1][end], width: all[2][end] });
        Extremes { generator: self, least, most }
    }

    /// The same recipe at one size.
    pub fn recipe_at(&self, size: Size) -> Recipe {
        let depth = self.layout.is_layered().then_some(size.depth);
        Recipe { size: Some((size.height, size.width)), depth, max_size: None, ..self.recipe.clone() }
    }

    /// The values of the recipe, and one end of the range of each other input name that has one and does not size the grid.
    /// `None` if there is no such name.
    pub fn extreme_values(&self, end: fn(Bounds) -> i64) -> Option<Vec<(InputId, i64)>> {
        let mut values = self.recipe.values.clone();
        for field in self.layout.fields().filter(|field| !field.sizes_grid() && !self.is_in_size(field)) {
            if let Some(bounds) = field.bounds
                && values.iter().all(|&(given, _)| given != field.input)
            {
                values.push((field.input, end(bounds)));
            }
        }
        (values.len() > self.recipe.values.len()).then_some(values)
    }
}

impl Extremes<'_, '_> {
    fn allows(&self, size: Size) -> bool {
        let Generator { rules, sizes, recipe, .. } = self.generator;
        let read = |term: &Term| match *term {
            Term::Input(InputId::HEIGHT) => Some(size.height as i64),
            Term::Input(InputId::WIDTH) => Some(size.width as i64),
            Term::Depth => Some(size.depth as i64),
            _ => None,
        };
        let is_broken = |part: &Expr| !part.reads(|term| read(term).is_none()) && part.eval(&read) == Ok(0);
        let is_unmet = |requirement: &Requirement| {
            sizes.copies == 1 && recipe.settled(&requirement.condition.expr).conjuncts().into_iter().any(is_broken)
        };
        size.area().saturating_mul(sizes.copies) <= MOST_CELLS && !rules.table.requirements.iter().any(is_unmet)
    }

    /// The size for the greatest number that gives one which is allowed, by bisection.
    fn greatest(&self, size_for: impl Fn(usize) -> Size) -> Size {
        let (mut low, mut high) = (1, self.most.longest_side().max(self.most.depth));
        while low < high {
            let middle = (low + high).div_ceil(2);
            (low, high) = if self.allows(size_for(middle)) { (middle, high) } else { (low, middle - 1) };
        }
        size_for(low)
    }

    /// The nearest to a cube of this side.
    pub fn with_side(&self, side: usize) -> Size {
        let Self { least, most, .. } = self;
        Size {
            depth: side.clamp(least.depth, most.depth),
            height: side.clamp(least.height, most.height),
            width: side.clamp(least.width, most.width),
        }
    }

    pub fn largest(&self) -> Size {
        self.greatest(|side| self.with_side(side))
    }

    /// As many rows as there may be, and then as many columns. `None` for a grid that must be square.
    pub fn tallest(&self) -> Option<Size> {
        let height = self.one_column()?.height;
        Some(self.greatest(|side| Size { height, ..self.with_side(side) }))
    }

    pub fn widest(&self) -> Option<Size> {
        let width = self.one_row()?.width;
        Some(self.greatest(|side| Size { width, ..self.with_side(side) }))
    }

    /// The fewest rows, and as many columns as there may be.
    pub fn one_row(&self) -> Option<Size> {
        let size = self.greatest(|side| Size { width: self.with_side(side).width, ..self.least });
        (!self.generator.sizes.is_square).then_some(size)
    }

    pub fn one_column(&self) -> Option<Size> {
        let size = self.greatest(|side| Size { height: self.with_side(side).height, ..self.least });
        (!self.generator.sizes.is_square).then_some(size)
    }

    /// The few smallest, in order of area.
    pub fn smallest(&self) -> Vec<Size> {
        let Self { least, most, .. } = *self;
        let heights = least.height..=most.height.min(least.height + SLACK);
        let widths = || least.width..=most.width.min(least.width + SLACK);
        let mut sizes: Vec<Size> =
            heights.flat_map(|height| widths().map(move |width| Size { height, width, ..least })).collect();
        sizes.retain(|size| (size.height == size.width || !self.generator.sizes.is_square) && self.allows(*size));
        sizes.sort_by_key(|size| size.area());
        sizes
    }
}
