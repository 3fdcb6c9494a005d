//! Chooses a case's size and the values of its input names.

use super::Recipe;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cell, Expr, Field, InputId, Layout, Place, PlaceId, RuleId, Table, Term};
use crate::support::limits::MAX_CELLS;
use crate::support::random::Random;
use std::ops::RangeInclusive;

const DEFAULT_MAX_SIZE: usize = 16;

#[derive(Clone)]
pub struct Sizes {
    pub heights: RangeInclusive<usize>,
    pub widths: RangeInclusive<usize>,
    pub is_square: bool,
}

/// Each row or column that the rules name: 0 for a row or 1 for a column, its expression, and its rule.
pub fn coordinates(table: &Table) -> impl Iterator<Item = (usize, &Expr, RuleId)> {
    let cells = table
        .places
        .iter()
        .filter_map(|(place, rule)| if let Place::Cell(pair) = place { Some((pair, *rule)) } else { None });
    cells.flat_map(|(pair, rule)| pair.iter().enumerate().map(move |(axis, expr)| (axis, expr, rule)))
}

/// The cells that the rules name by row and column; `None` for one that is off the grid.
pub fn named_cells<'a>(table: &'a Table, case: &'a Case) -> impl Iterator<Item = Option<Cell>> + 'a {
    let places = (0..table.places.len()).filter(|&place| matches!(table.places[place].0, Place::Cell(_)));
    places.map(|place| table.cells_at(PlaceId::new(place), case).ok()?.first().copied())
}

/// The range that all the fields that are `wanted` declare.
fn declared(layout: &Layout, wanted: impl Fn(&Field) -> bool) -> Option<(i64, i64)> {
    let ranges = layout
        .fields()
        .filter(|field| wanted(field))
        .filter_map(|field| field.bounds)
        .map(|bounds| (bounds.least, bounds.most));
    ranges.reduce(|left, right| (left.0.max(right.0), left.1.min(right.1)))
}

impl Sizes {
    pub fn new(table: &Table, layout: &Layout, recipe: &Recipe) -> Result<Self, Diagnostic> {
        let reads_size = table.input_named("size").is_some_and(|size| table.inputs_read()[size.index()]);
        let is_square =
            layout.fields().any(|field| field.sets_height && field.sets_width) || recipe.is_bare && reads_size;
        let refuse = |message: String| {
            Diagnostic::new(Code::CannotGenerate, message).advise("`--bare` writes a plain grid of any size")
        };
        let range = |axis: usize, name: &str| {
            let sets = |field: &Field| [field.sets_height, field.sets_width][axis] || is_square && field.sizes_grid();
            let (least, most) = declared(layout, sets)
                .map_or((1, MAX_CELLS as usize), |(least, most)| (least.max(1) as usize, most.max(0) as usize));
            let named =
                coordinates(table).filter(|named| is_square || named.0 == axis).filter_map(|named| named.1.constant());
            let least = named.fold(least, |least, named| least.max(named.max(0) as usize));
            let (low, high) = match recipe.size {
                Some(size) => [(size.0, size.0), (size.1, size.1)][axis],
                None => (least, recipe.max_size.unwrap_or(DEFAULT_MAX_SIZE.max(least)).min(most)),
            };
            let is_allowed = least <= low && low <= high && high <= most;
            is_allowed.then_some(low..=high).ok_or_else(|| {
                refuse(format!("{} takes a {name} from {least} to {most}, which {high} is not", quote(&table.name)))
            })
        };
        let sizes = Self { heights: range(0, "height")?, widths: range(1, "width")?, is_square };
        if is_square && sizes.heights != sizes.widths {
            return Err(refuse(format!("the grids of {} are square", quote(&table.name))));
        }
        for &(input, value) in &recipe.values {
            if let Some((least, most)) =
                declared(layout, |field| field.input == input).filter(|&(least, most)| value < least || most < value)
            {
                return Err(Diagnostic::new(
                    Code::CannotGenerate,
                    format!(
                        "{} runs from {least} to {most}, which {value} does not",
                        quote(&table.inputs[input.index()])
                    ),
                ));
            }
        }
        Ok(sizes)
    }

    pub fn choose(&self, random: &mut Random, is_rough: bool) -> (usize, usize) {
        let leans_large = !is_rough && random.percent(85);
        let mut side = |range: &RangeInclusive<usize>| {
            let least = (*range.start()).max(if leans_large { range.end() / 2 } else { 0 });
            random.between(least as i64, *range.end() as i64) as usize
        };
        let height = side(&self.heights);
        (height, if self.is_square { height } else { side(&self.widths) })
    }
}

/// Sets the values that are the grid's own.
pub fn set_sizes(table: &Table, case: &mut Case) {
    let (height, width) = (case.grid.topology.height as i64, case.grid.topology.width as i64);
    (case.values[InputId::HEIGHT.index()], case.values[InputId::WIDTH.index()]) = (height, width);
    table.layout.fields().filter(|field| field.sets_height).for_each(|field| case.values[field.input.index()] = height);
}

/// A coordinate lands on the grid, a budget is near the cost of a walk or two across it, and other numbers are small.
pub fn choose_values(table: &Table, recipe: &Recipe, case: &mut Case, random: &mut Random) {
    case.values = vec![1; table.inputs.len()];
    set_sizes(table, case);
    let sides = [case.grid.topology.height as i64, case.grid.topology.width as i64];
    for field in table.layout.fields().filter(|field| !field.sizes_grid()) {
        let reads = |expr: &Expr| expr.reads(|term| *term == Term::Input(field.input));
        let (least, most) = field.bounds.map_or((i64::MIN, i64::MAX), |bounds| (bounds.least, bounds.most));
        let usual = match coordinates(table).find(|named| reads(named.1)) {
            Some((axis, expr, rule)) => {
                // Nearly every coordinate is its input plus a constant; a draft for any other may be refused.
                case.values[field.input.index()] = 0;
                let offset = case.eval(expr, rule).unwrap_or(0);
                case.values[field.input.index()] = 1;
                let falls = case.eval(expr, rule).is_ok_and(|next| next < offset);
                if falls {
                    (offset.saturating_sub(sides[axis]), offset.saturating_sub(1))
                } else {
                    (1_i64.saturating_sub(offset), sides[axis].saturating_sub(offset))
                }
            }
            None if table.budget.as_ref().is_some_and(|budget| reads(&budget.expr)) => (1, 3 * (sides[0] + sides[1])),
            None if field.bounds.is_some() => {
                (least.max(-9).min(most), least.max(0).saturating_add(random.pick(&[3, 9])))
            }
            None => (1, 5),
        };
        let given = recipe.values.iter().rfind(|given| given.0 == field.input).map(|given| given.1);
        let chosen = random.between(usual.0.clamp(least, most), usual.1.max(usual.0).clamp(least, most));
        case.values[field.input.index()] = given.unwrap_or(chosen);
    }
}
