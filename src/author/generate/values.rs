//! The values of a case's input names: those that follow from its size and its lines, and those that are chosen.

use super::coordinates::{Axis, eval, eval_with, values_on_grid};
use super::inversion::value_up_to;
use super::sizes::filled_size;
use super::{Generator, Recipe};
use crate::model::{Bounds, Case, Expr, Field, Formula, InputId, Layout, Part, Term, Topology};
use crate::support::limits::MAX_CELLS;
use crate::support::random::Random;
use std::ops::RangeInclusive;

/// The inputs that are set so that an amount of the layout comes out right.
#[derive(Clone)]
pub struct Derived {
    /// For the height and the width of `grid of`.
    sides: [Option<Field>; 2],
    /// For the number of `layers`.
    depth: Option<Field>,
    /// By part, for the number of its `lines`.
    counts: Vec<Option<Field>>,
}

fn reads(expr: &Expr, field: &Field) -> bool {
    expr.reads(|term| *term == Term::Input(field.input))
}

/// The amounts of `grid of`, `layers` and `repeated`.
fn size_amounts(layout: &Layout) -> impl Iterator<Item = &Formula> {
    filled_size(layout).into_iter().chain(&layout.repeats).flatten().chain(layout.layers.count())
}

fn count_of(part: &Part) -> Option<&Formula> {
    if let Part::Lines { count, .. } = part { count.as_ref() } else { None }
}

pub fn clamp(value: i64, bounds: Option<Bounds>) -> i64 {
    bounds.map_or(value, |bounds| value.clamp(bounds.least, bounds.most))
}

/// A value of `wanted` that is within the bounds, or else the nearest that is.
pub fn draw(wanted: &RangeInclusive<i64>, bounds: Option<Bounds>, random: &mut Random) -> i64 {
    random.between(clamp(*wanted.start(), bounds), clamp(*wanted.end(), bounds))
}

/// The values for a name of which nothing is known.
pub fn small_values(bounds: Option<Bounds>, random: &mut Random) -> RangeInclusive<i64> {
    bounds.map_or(1..=5, |bounds| -9..=bounds.least.max(0).saturating_add(random.pick(&[3, 9])))
}

impl Derived {
    /// Each amount takes the last input that it reads and that no earlier amount does.
    pub fn new(layout: &Layout, recipe: &Recipe) -> Self {
        let mut free: Vec<Field> = layout.fields().copied().filter(|field| !field.sizes_grid()).collect();
        let mut take = |amount: Option<&Formula>| {
            let expr = recipe.settled(&amount?.expr);
            let taken = free.iter().copied().rfind(|field| reads(&expr, field));
            free.retain(|field| !reads(&expr, field));
            taken
        };
        let sides = [0, 1].map(|side| take(filled_size(layout).map(|size| &size[side])));
        let depth = take(layout.layers.count());
        for amount in layout.repeats.iter().flatten() {
            take(Some(amount));
        }
        Self { sides, depth, counts: layout.parts.iter().map(|part| take(count_of(part))).collect() }
    }

    fn has(&self, input: InputId) -> bool {
        self.sides.iter().chain([&self.depth]).chain(&self.counts).flatten().any(|field| field.input == input)
    }
}

impl Generator<'_> {
    /// Values for the names that `--set` gives, and for those that size the grid or repeat it.
    pub(super) fn choose_first_values(&self, case: &mut Case, random: &mut Random) {
        let table = &self.rules.table;
        case.values = (0..table.inputs.len()).map(|input| (!table.is_let(InputId::new(input))).into()).collect();
        for field in self.layout.fields().filter(|field| self.is_in_size(field)) {
            case.values[field.input.index()] = draw(&(1..=3), field.bounds, random);
        }
        for &(input, value) in &self.recipe.values {
            case.values[input.index()] = value;
            case.given.push(input);
        }
    }

    /// The inputs that may take any value: they are not given, and follow from nothing else.
    pub(super) fn free_inputs(&self) -> impl Iterator<Item = InputId> {
        let inputs = self.layout.fields().filter(|field| !field.sizes_grid()).map(|field| field.input);
        inputs.filter(|&input| !self.derived.has(input) && self.recipe.values.iter().all(|&(given, _)| given != input))
    }

    pub(super) fn is_in_size(&self, field: &Field) -> bool {
        size_amounts(&self.layout).any(|amount| reads(&amount.expr, field))
            || self.rules.table.depth_input() == Some(field.input)
    }

    /// Sets the values that follow from the size of the written grid. It gives the nearest size that the layout can
    /// state, or `None` if the finished grid would be empty or too large.
    pub(super) fn fit_size(&self, case: &mut Case, topology: Topology) -> Option<Topology> {
        let table = &self.rules.table;
        let set_sides = |case: &mut Case, [height, width]: [usize; 2]| {
            case.values[InputId::HEIGHT.index()] = height as i64;
            case.values[InputId::WIDTH.index()] = width as i64;
        };
        let positive = |amount: Option<i64>| usize::try_from(amount?).ok().filter(|&amount| amount > 0);
        let mut size = [topology.rows(), topology.width];
        set_sides(case, size);
        for field in table.layout.fields().filter(|field| field.sets_height) {
            case.values[field.input.index()] = topology.rows() as i64;
        }
        for ((length, amount), field) in
            size.iter_mut().zip(filled_size(&self.layout).into_iter().flatten()).zip(self.derived.sides)
        {
            *length = positive(self.fit(amount, field, *length, case))?;
        }
        let depth = match self.layout.layers.count() {
            Some(count) => Some(positive(self.fit(count, self.derived.depth, topology.depth(), case))?),
            None => topology.layers(),
        };
        if let Some(input) = table.depth_input().filter(|input| !case.given.contains(input)) {
            case.values[input.index()] = depth.unwrap_or(1) as i64;
        }
        let mut whole = size;
        for (length, amount) in whole.iter_mut().zip(self.layout.repeats.iter().flatten()) {
            *length = length.checked_mul(positive(eval(table, &amount.expr, case, &[]))?)?;
        }
        set_sides(case, whole);
        let area = whole[0].checked_mul(whole[1])?.checked_mul(depth.unwrap_or(1))?;
        (area as u64 <= MAX_CELLS).then(|| Topology::new(depth, size[0], size[1]))
    }

    /// Brings the number of a part's `lines` as near to `wanted` as it can, and gives it.
    pub(super) fn fit_count(&self, part: usize, wanted: usize, case: &mut Case) -> Option<usize> {
        let Some(count) = count_of(&self.layout.parts[part]) else { return Some(wanted) };
        self.fit(count, self.derived.counts[part], wanted, case)?.try_into().ok()
    }

    fn fit(&self, amount: &Formula, field: Option<Field>, wanted: usize, case: &mut Case) -> Option<i64> {
        if let Some(Field { input, bounds, .. }) = field {
            let result = |value| eval_with(&amount.expr, (Term::Input(input), value), case, &[]);
            if let Some(value) = value_up_to(result, wanted as i64) {
                case.values[input.index()] = clamp(value, bounds);
            }
        }
        eval(&self.rules.table, &amount.expr, case, &[])
    }

    /// A coordinate lands on the grid, and a budget is near the cost of a walk or two across it. Other values are small,
    /// or like the `numbers` in the cells.
    pub(super) fn choose_values(&self, case: &mut Case, numbers: &[i64], random: &mut Random) {
        let table = &self.rules.table;
        for field in table.layout.fields().filter(|field| !field.sizes_grid() && !self.is_in_size(field)) {
            let like_a_cell = (!numbers.is_empty() && random.percent(50)).then(|| random.pick(numbers));
            let wanted = match values_on_grid(&self.coordinates, Term::Input(field.input), case, &[]) {
                Some(values) => values,
                None if table.budget.as_ref().is_some_and(|budget| reads(&budget.expr, field)) => {
                    let steps = 3 * Axis::BOTH.iter().map(|axis| axis.whole_length(case)).sum::<i64>();
                    1..=steps.saturating_mul(like_a_cell.unwrap_or(1).max(1))
                }
                None => match like_a_cell {
                    Some(number) => number..=number,
                    None => small_values(field.bounds, random),
                },
            };
            let chosen = draw(&wanted, field.bounds, random);
            if !case.given.contains(&field.input) {
                case.values[field.input.index()] = chosen;
            }
        }
    }
}
