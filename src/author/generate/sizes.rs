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
const DEFAULT_MAX_DEPTH: usize = 4;

/// Boxes multiply the states of a search, and layers its cells.
const DEFAULT_MAX_CROWDED_SIZE: usize = 10;

/// A grid grows to this size for the sake of a cell that is named but not required.
const LARGEST_WANTED: usize = 256;

#[derive(Clone)]
pub struct Sizes {
    /// `None` for a flat grid.
    pub depths: Option<RangeInclusive<usize>>,
    pub heights: RangeInclusive<usize>,
    pub widths: RangeInclusive<usize>,
    /// All the depths, heights and widths that the rules allow.
    pub allowed: [RangeInclusive<usize>; 3],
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

/// What an amount of the layout may come to.
fn estimate(layout: &Layout, recipe: &Recipe, amount: &Formula) -> Estimate {
    recipe.settled(&amount.expr).estimate(&|term| {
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
        let estimate_of = |axis: Axis, depth: Option<&Formula>, size: Option<&[Formula; 2]>| {
            let amount = axis.choose(depth, size.map(|[rows, _]| rows), size.map(|[_, columns]| columns));
            amount.map_or(Estimate::ANY, |amount| estimate(layout, recipe, amount))
        };
        let copies = |axis: Axis| estimate_of(axis, None, layout.repeats.as_ref()).least.max(1) as usize;
        let is_crowded = table.boxes.is_some() || layout.is_layered();
        let usual_side = if is_crowded { DEFAULT_MAX_CROWDED_SIZE } else { DEFAULT_MAX_SIZE };
        let given_depth = recipe.values.iter().rfind(|&&(input, _)| Some(input) == table.depth_input());
        let depth = recipe.depth.or(given_depth.map(|&(_, depth)| depth.max(0) as usize));
        let lengths = |axis: Axis| {
            let is_tied = |other: Axis| other == axis || is_square && ![other, axis].contains(&Axis::Layers);
            let sets =
                |field: &Field| field.sets_height && is_tied(Axis::Rows) || field.sets_width && is_tied(Axis::Columns);
            let (least, most) = declared(layout, sets);
            let filled = estimate_of(axis, layout.layers.count(), filled_size(layout));
            let lengths_for = |need: Need| {
                let named = named.iter().filter(move |named| named.need == need && is_tied(named.axis));
                named.filter_map(|named| named.expr.constant()).map(|far| (far.max(1) as usize).div_ceil(copies(axis)))
            };
            let least = lengths_for(Need::Required).fold(least.max(filled.least).max(1) as usize, usize::max);
            let most = most.min(filled.most).clamp(0, MAX_CELLS as i64) as usize;
            let room = recipe.max_size.unwrap_or(LARGEST_WANTED).min(most);
            let wanted = lengths_for(Need::Wanted).filter(|&length| length <= room).fold(least, usize::max);
            let asked = axis.choose(depth, recipe.size.map(|size| size.0), recipe.size.map(|size| size.1));
            let usual = axis.choose(DEFAULT_MAX_DEPTH, usual_side, usual_side).max(wanted);
            let (low, high) = match (asked, recipe.max_size) {
                (Some(length), _) => (length, length),
                (None, Some(largest)) if axis == Axis::Layers => (wanted, usual.min(largest.max(wanted)).min(most)),
                (None, largest) => (wanted, largest.unwrap_or(usual).min(most)),
            };
            if least <= low && low <= high && high <= most {
                return Ok([low..=high, least..=most]);
            }
            let side = axis.choose("depth", "height", "width");
            Err(refuse(format!("{} takes a {side} from {least} to {most}, which {high} is not", quote(&table.name))))
        };
        let copies = copies(Axis::Rows).saturating_mul(copies(Axis::Columns));
        if !layout.is_layered() && depth.is_some() {
            let message = format!("the grids of {} have no layers", quote(&table.name));
            return Err(Diagnostic::new(Code::CannotGenerate, message).advise("give `--size` a height and a width"));
        }
        let (depths, all_depths) = match layout.is_layered().then(|| lengths(Axis::Layers)).transpose()? {
            Some([depths, allowed]) => (Some(depths), allowed),
            None => (None, 1..=1),
        };
        let ([heights, all_heights], [widths, all_widths]) = (lengths(Axis::Rows)?, lengths(Axis::Columns)?);
        let sizes = Self { depths, heights, widths, allowed: [all_depths, all_heights, all_widths], is_square, copies };
        if is_square && sizes.heights != sizes.widths {
            return Err(refuse(format!("the grids of {} are square", quote(&table.name))));
        }
        Ok(sizes)
    }

    /// The depth may follow from the other sides, so it is held only to one that is asked for.
    pub fn allows(&self, topology: Topology) -> bool {
        self.depths.as_ref().is_none_or(|depths| depths.start() < depths.end() || depths.contains(&topology.depth()))
            && self.heights.contains(&topology.rows())
            && self.widths.contains(&topology.width)
    }

    pub fn largest(&self) -> Topology {
        Topology::new(self.depths.as_ref().map(|depths| *depths.end()), *self.heights.end(), *self.widths.end())
    }

    pub fn choose(&self, random: &mut Random, recipe: &Recipe) -> Topology {
        let leans_large = !recipe.is_rough && random.percent(85);
        let mut side = |range: &RangeInclusive<usize>| {
            let least = (*range.start()).max(if leans_large { range.end() / 2 } else { 0 });
            random.between(least as i64, *range.end() as i64) as usize
        };
        let height = side(&self.heights);
        let width = if self.is_square { height } else { side(&self.widths) };
        Topology::new(self.depths.as_ref().map(side), height, width)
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
