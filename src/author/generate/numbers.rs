//! Chooses a case's size and the values of its input names.

use super::Recipe;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cell, Expr, Field, InputId, Layout, Place, PlaceId, RuleId, Table, Term, Topology};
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

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Rows,
    Columns,
}

/// A row or column that the rules name.
pub struct Coordinate<'a> {
    pub axis: Axis,
    pub expr: &'a Expr,
    pub rule: RuleId,
}

impl Axis {
    pub fn choose<T>(self, for_rows: T, for_columns: T) -> T {
        if self == Self::Rows { for_rows } else { for_columns }
    }
}

pub fn coordinates(table: &Table) -> Vec<Coordinate<'_>> {
    let mut coordinates = Vec::new();
    for &(ref place, rule) in &table.places {
        if let Place::Cell([row, column]) = place {
            coordinates.push(Coordinate { axis: Axis::Rows, expr: row, rule });
            coordinates.push(Coordinate { axis: Axis::Columns, expr: column, rule });
        }
    }
    coordinates
}

/// The cells that the rules name by row and column; `None` for one that is off the grid.
pub fn named_cells<'a>(table: &'a Table, case: &'a Case) -> impl Iterator<Item = Option<Cell>> + 'a {
    let places = (0..table.places.len()).filter(|&place| matches!(table.places[place].0, Place::Cell(_)));
    places.map(|place| table.cells_at(PlaceId::new(place), case).ok()?.next())
}

/// The least and the most that all the fields that are `wanted` allow.
fn declared(layout: &Layout, wanted: impl Fn(&Field) -> bool) -> (i64, i64) {
    let bounds = layout.fields().filter(|field| wanted(field)).filter_map(|field| field.bounds);
    bounds.fold((i64::MIN, i64::MAX), |(least, most), bounds| (least.max(bounds.least), most.min(bounds.most)))
}

impl Sizes {
    pub fn new(table: &Table, layout: &Layout, recipe: &Recipe) -> Result<Self, Diagnostic> {
        let reads_size = table.input_named("size").is_some_and(|size| table.inputs_read()[size.index()]);
        let is_square =
            layout.fields().any(|field| field.sets_height && field.sets_width) || recipe.is_bare && reads_size;
        let refuse = |message: String| {
            Diagnostic::new(Code::CannotGenerate, message).advise("`--bare` writes a plain grid of any size")
        };
        let lengths = |axis: Axis| {
            let sets =
                |field: &Field| axis.choose(field.sets_height, field.sets_width) || is_square && field.sizes_grid();
            let (least, most) = declared(layout, sets);
            let named = coordinates(table).into_iter().filter(|named| is_square || named.axis == axis);
            let least = named.filter_map(|named| named.expr.constant()).fold(least.max(1), i64::max) as usize;
            let most = most.clamp(0, MAX_CELLS as i64) as usize;
            let (low, high) = match recipe.size {
                Some((height, width)) => axis.choose((height, height), (width, width)),
                None => (least, recipe.max_size.unwrap_or(DEFAULT_MAX_SIZE.max(least)).min(most)),
            };
            if least <= low && low <= high && high <= most {
                return Ok(low..=high);
            }
            let side = axis.choose("height", "width");
            Err(refuse(format!("{} takes a {side} from {least} to {most}, which {high} is not", quote(&table.name))))
        };
        let sizes = Self { heights: lengths(Axis::Rows)?, widths: lengths(Axis::Columns)?, is_square };
        if is_square && sizes.heights != sizes.widths {
            return Err(refuse(format!("the grids of {} are square", quote(&table.name))));
        }
        for &(input, value) in &recipe.values {
            let (least, most) = declared(layout, |field| field.input == input);
            if value < least || most < value {
                let name = quote(&table.inputs[input.index()]);
                let message = format!("{name} runs from {least} to {most}, which {value} does not");
                return Err(Diagnostic::new(Code::CannotGenerate, message));
            }
        }
        Ok(sizes)
    }

    pub fn choose(&self, random: &mut Random, recipe: &Recipe) -> Topology {
        let leans_large = !recipe.is_rough && random.percent(85);
        let mut side = |range: &RangeInclusive<usize>| {
            let least = (*range.start()).max(if leans_large { range.end() / 2 } else { 0 });
            random.between(least as i64, *range.end() as i64) as usize
        };
        let height = side(&self.heights);
        Topology { height, width: if self.is_square { height } else { side(&self.widths) } }
    }
}

/// Sets the values that are the grid's own.
pub fn set_sizes(table: &Table, case: &mut Case) {
    case.values[InputId::HEIGHT.index()] = case.height() as i64;
    case.values[InputId::WIDTH.index()] = case.width() as i64;
    for field in table.layout.fields().filter(|field| field.sets_height) {
        case.values[field.input.index()] = case.height() as i64;
    }
}

/// A coordinate lands on the grid, a budget is near the cost of a walk or two across it, and other numbers are small.
pub fn choose_values(table: &Table, recipe: &Recipe, case: &mut Case, random: &mut Random) {
    case.values = vec![1; table.inputs.len()];
    set_sizes(table, case);
    for field in table.layout.fields().filter(|field| !field.sizes_grid()) {
        let reads = |expr: &Expr| expr.reads(|term| *term == Term::Input(field.input));
        let (least, most) = field.bounds.map_or((i64::MIN, i64::MAX), |bounds| (bounds.least, bounds.most));
        let (low, high) = match coordinates(table).iter().find(|named| reads(named.expr)) {
            Some(coordinate) => values_on_grid(coordinate, field.input, case),
            None if table.budget.as_ref().is_some_and(|budget| reads(&budget.expr)) => {
                (1, 3 * (case.height() + case.width()) as i64)
            }
            None if field.bounds.is_some() => (-9, least.max(0).saturating_add(random.pick(&[3, 9]))),
            None => (1, 5),
        };
        let given = recipe.values.iter().rfind(|(input, _)| *input == field.input).map(|&(_, value)| value);
        let chosen = random.between(low.clamp(least, most), high.max(low).clamp(least, most));
        case.values[field.input.index()] = given.unwrap_or(chosen);
    }
}

/// The least and the most that an input may be to keep a coordinate on the grid. Nearly every coordinate is a constant
/// plus or minus its input; a draft for any other may be refused.
fn values_on_grid(coordinate: &Coordinate, input: InputId, case: &mut Case) -> (i64, i64) {
    let length = coordinate.axis.choose(case.height(), case.width()) as i64;
    case.values[input.index()] = 0;
    let constant = case.eval(coordinate.expr, coordinate.rule).unwrap_or(0);
    case.values[input.index()] = 1;
    if case.eval(coordinate.expr, coordinate.rule).is_ok_and(|next| next < constant) {
        (constant.saturating_sub(length), constant.saturating_sub(1))
    } else {
        (1_i64.saturating_sub(constant), length.saturating_sub(constant))
    }
}
