//! Chooses the size of the grid that is written.

use super::Recipe;
use super::coordinates::{Axis, Coordinate, Need};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Estimate, Field, Formula, Layout, Part, Table, Term, Topology};
use crate::support::limits::MAX_CELLS;
use crate::support::random::Random;
use std::ops::RangeInclusive;

const DEFAULT_MAX_SIZE: usize = 16;

/// A grid grows to this size for the sake of a cell that is named but not required.
const LARGEST_WANTED: usize = 256;

#[derive(Clone)]
pub struct Sizes {
    pub heights: RangeInclusive<usize>,
    pub widths: RangeInclusive<usize>,
    pub is_square: bool,
    /// The fewest copies that `repeated` makes.
    pub copies: usize,
}

/// The least and the most that all the fields that are `wanted` allow.
fn declared(layout: &Layout, wanted: impl Fn(&Field) -> bool) -> (i64, i64) {
    let bounds = layout.fields().filter(|field| wanted(field)).filter_map(|field| field.bounds);
    bounds.fold((i64::MIN, i64::MAX), |(least, most), bounds| (least.max(bounds.least), most.min(bounds.most)))
}

/// The `R by C` of `grid of`.
pub fn filled_size(layout: &Layout) -> Option<&[Formula; 2]> {
    layout.parts.iter().find_map(|part| if let Part::Filled { size, .. } = part { size.as_ref() } else { None })
}

/// What one of `R by C` may come to.
fn estimate(layout: &Layout, recipe: &Recipe, [rows, columns]: &[Formula; 2], axis: Axis) -> Estimate {
    recipe.settled(&axis.choose(rows, columns).expr).estimate(&|term| {
        let (least, most) = declared(layout, |field| Term::Input(field.input) == *term);
        Estimate::between(least, most)
    })
}

impl Sizes {
    pub fn new(table: &Table, layout: &Layout, recipe: &Recipe, named: &[Coordinate]) -> Result<Self, Diagnostic> {
        check_values(table, layout, recipe)?;
        let reads_size = table.input_named("size").is_some_and(|size| table.inputs_read()[size.index()]);
        let is_square = layout.fields().any(|field| field.sets_height && field.sets_width)
            || filled_size(layout).is_some_and(|[rows, columns]| rows.expr == columns.expr)
            || recipe.is_bare && reads_size;
        let refuse = |message: String| {
            Diagnostic::new(Code::CannotGenerate, message).advise("`--bare` writes a plain grid of any size")
        };
        let copies = |axis: Axis| {
            layout.repeats.as_ref().map_or(1, |repeats| estimate(layout, recipe, repeats, axis).least.max(1) as usize)
        };
        let lengths = |axis: Axis| {
            let sets =
                |field: &Field| axis.choose(field.sets_height, field.sets_width) || is_square && field.sizes_grid();
            let (least, most) = declared(layout, sets);
            let filled = filled_size(layout).map_or(Estimate::ANY, |size| estimate(layout, recipe, size, axis));
            let lengths_for = |need: Need| {
                let named = named.iter().filter(move |named| named.need == need && (is_square || named.axis == axis));
                named.filter_map(|named| named.expr.constant()).map(|far| (far.max(1) as usize).div_ceil(copies(axis)))
            };
            let least = lengths_for(Need::Required).fold(least.max(filled.least).max(1) as usize, usize::max);
            let most = most.min(filled.most).clamp(0, MAX_CELLS as i64) as usize;
            let room = recipe.max_size.unwrap_or(LARGEST_WANTED).min(most);
            let wanted = lengths_for(Need::Wanted).filter(|&length| length <= room).fold(least, usize::max);
            let (low, high) = match recipe.size {
                Some((height, width)) => axis.choose((height, height), (width, width)),
                None => (wanted, recipe.max_size.unwrap_or(DEFAULT_MAX_SIZE.max(wanted)).min(most)),
            };
            if least <= low && low <= high && high <= most {
                return Ok(low..=high);
            }
            let side = axis.choose("height", "width");
            Err(refuse(format!("{} takes a {side} from {least} to {most}, which {high} is not", quote(&table.name))))
        };
        let copies = copies(Axis::Rows).saturating_mul(copies(Axis::Columns));
        let sizes = Self { heights: lengths(Axis::Rows)?, widths: lengths(Axis::Columns)?, is_square, copies };
        if is_square && sizes.heights != sizes.widths {
            return Err(refuse(format!("the grids of {} are square", quote(&table.name))));
        }
        Ok(sizes)
    }

    pub fn allows(&self, topology: Topology) -> bool {
        self.heights.contains(&topology.height) && self.widths.contains(&topology.width)
    }

    pub fn choose(&self, random: &mut Random, recipe: &Recipe) -> Topology {
        let leans_large = !recipe.is_rough && random.percent(85);
        let mut side = |range: &RangeInclusive<usize>| {
            let least = (*range.start()).max(if leans_large { range.end() / 2 } else { 0 });
            random.between(least as i64, *range.end() as i64) as usize
        };
        let height = side(&self.heights);
        Topology { height, width: if self.is_square { height } else { side(&self.widths) }, layer_height: None }
    }
}

fn check_values(table: &Table, layout: &Layout, recipe: &Recipe) -> Result<(), Diagnostic> {
    for &(input, value) in &recipe.values {
        let (least, most) = declared(layout, |field| field.input == input);
        if value < least || most < value {
            let name = quote(&table.inputs[input.index()]);
            let message = format!("{name} runs from {least} to {most}, which {value} does not");
            return Err(Diagnostic::new(Code::CannotGenerate, message));
        }
    }
    Ok(())
}
