//! Drafts the `lines` of a layout.
//!
//! A grid has been drafted as if it could be written whole. A line that names one cell is aimed at a cell that should
//! have its X, so that landscapes and weights carry over. Any other line is drawn at random until it fits.

use super::Generator;
use super::coordinates::{self, Axis, Coordinate, eval_with, values_on_grid, whole_topology, written_cell};
use super::draft::Draft;
use super::inversion::value_for;
use super::palette;
use super::screening::meter_for;
use super::script::Line;
use super::values::{clamp, draw, small_values};
use crate::model::{Case, Cell, Cells, Expr, Filling, Grid, LineField, Offset, Part, Place, Put, Role, Table, Term};
use crate::query::prepare_for;
use crate::support::random::Random;
use std::ops::RangeInclusive;

/// Lines in one part of a case.
const MOST_LINES: usize = 10_000_000;

/// Lines that each name many cells, unless the layout asks for more.
const MOST_AREAS: usize = 12;

/// Draws of a line before the best of them is taken.
const MOST_DRAWS: usize = 20;

/// How well a line does. The variants are from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Refused,
    Empty,
    /// It covers a start, a goal, another line's one cell, or much of the grid.
    Crowding,
    Good,
}

/// Draws the lines of one part.
struct Drawer<'a> {
    table: &'a Table,
    fields: &'a [LineField],
    put: &'a Put,
    coordinates: Vec<Coordinate>,
    /// The grid as it is meant to be once it is finished.
    whole: &'a Case,
    /// By cell of that grid, whether a line should keep off it.
    is_kept: &'a mut [bool],
    /// What an X that is worked out might come to.
    numbers: &'a [i64],
    random: &'a mut Random,
}

impl Generator<'_> {
    /// By part. What the lines put is taken out of the written grid. `None` if their number cannot be worked out.
    pub(super) fn draft_lines(&self, draft: &mut Draft) -> Option<Vec<Vec<Line>>> {
        let table = draft.table;
        let mut all = vec![Vec::new(); self.layout.parts.len()];
        if !self.layout.parts.iter().any(|part| matches!(part, Part::Lines { .. })) {
            return Some(all);
        }
        let mut whole = repeated(&draft.case);
        let mut is_kept = Vec::from_iter(whole.grid.topology.all().map(|cell| {
            draft.named.contains(&written_cell(&draft.case, cell))
                || matches!(draft.role(whole.grid.glyph(cell)), Role::Start | Role::Goal)
        }));
        let numbers = palette::numbers_in(table, &palette::choose(table, None, whole.grid.area(), draft.random));
        for (index, part) in self.layout.parts.iter().enumerate() {
            let Part::Lines { count, fields, put } = part else { continue };
            let coordinates = coordinates::of_place(&put.place, &self.recipe);
            let mut targets = draft.take_targets(put);
            let mut wanted = match put.place {
                Place::Cell(_) if !targets.is_empty() => targets.len(),
                Place::Cell(_) => draft.random.below(4),
                _ if draft.random.percent(5) => 0,
                _ => 1 + draft.random.below(MOST_AREAS.min(whole.height() + whole.width())),
            };
            if let Some(indices) = values_on_grid(&coordinates, Term::Local(0), &whole, &vec![1; fields.len() + 1]) {
                wanted = wanted.min(usize::try_from(*indices.end()).unwrap_or(0));
            }
            // With no count, no lines at all are hard to tell from missing ones.
            let count = self.fit_count(index, wanted.max(count.is_none().into()), &mut draft.case)?;
            if count > MOST_LINES {
                return None;
            }
            whole.values.clone_from(&draft.case.values);
            let meter = &mut meter_for(table, &whole);
            prepare_for(table, put.exprs(), &mut whole, meter);
            let (is_kept, random) = (&mut is_kept[..], &mut *draft.random);
            let mut drawer =
                Drawer { table, fields, put, coordinates, whole: &whole, is_kept, numbers: &numbers, random };
            let ranges = drawer.ranges();
            all[index] = (1..=count as i64).map(|index| drawer.line(index, &ranges, targets.pop())).collect();
        }
        Some(all)
    }
}

/// A case with the copies that `repeated` makes.
fn repeated(sheet: &Case) -> Case {
    let mut grid = Grid { topology: whole_topology(sheet), cells: Cells::default() };
    for cell in grid.topology.all() {
        grid.cells.push(sheet.grid.glyph(written_cell(sheet, cell)).0);
    }
    Case { grid, ..sheet.clone() }
}

impl Draft<'_> {
    /// The finished grid's cells at which to aim lines, in a random order. A grid that is written gives them up.
    fn take_targets(&mut self, put: &Put) -> Vec<Cell> {
        let table = self.table;
        let is_wanted = |&cell: &Cell| match put.filling {
            Filling::Glyph(glyph) => self.case.grid.glyph(cell) == glyph,
            Filling::Number(_) => !table.tile_at(&self.case, cell).numbers.is_empty(),
        };
        let mut cells: Vec<Cell> = self.case.grid.topology.all().filter(is_wanted).collect();
        self.random.shuffle(&mut cells);
        let takes_all = match put.filling {
            Filling::Glyph(_) if self.style.is_none() => true,
            Filling::Glyph(glyph) => !self.role(glyph).is_ground() && self.role(glyph) != Role::Wall,
            Filling::Number(_) => false,
        };
        if !takes_all {
            cells.truncate(1 + self.random.below(cells.len() / 2));
        }
        let (ground, written, whole) = (self.ground(), self.case.grid.topology, whole_topology(&self.case));
        for cell in &mut cells {
            if self.style.is_some() && matches!(put.place, Place::Cell(_)) && !ground.is_empty() {
                let glyph = self.random.pick(&ground);
                self.put(*cell, glyph);
            }
            let rows = written.rows() * self.random.below(whole.rows() / written.rows());
            let columns = written.width * self.random.below(whole.width / written.width);
            let copy = whole.cell_beyond(written.offset_of(*cell), Offset::new(rows as i64, columns as i64));
            *cell = copy.expect("a copy lies on the finished grid");
        }
        cells
    }
}

/// Changes one number of a line so that an expression comes to `target`. `locals` starts with the line's index.
pub fn aim(expr: &Expr, target: i64, case: &Case, locals: &mut [i64]) -> Option<()> {
    if eval_with(expr, (Term::Local(0), locals[0]), case, locals) == Some(target) {
        return Some(());
    }
    let value_of = |local: usize| {
        let result = |value| eval_with(expr, (Term::Local(local as u32), value), case, locals);
        Some((local, value_for(result, locals[local], target)?))
    };
    let (local, value) = (1..locals.len()).find_map(value_of)?;
    locals[local] = value;
    Some(())
}

impl Drawer<'_> {
    /// By field, the values that keep it on the grid, if it is a coordinate.
    fn ranges(&self) -> Vec<Option<RangeInclusive<i64>>> {
        let mut locals = vec![1];
        locals.extend(self.fields.iter().map(|field| clamp(1, field.bounds)));
        let range = |local| values_on_grid(&self.coordinates, Term::Local(local as u32), self.whole, &locals);
        (1..locals.len()).map(range).collect()
    }

    fn line(&mut self, index: i64, ranges: &[Option<RangeInclusive<i64>>], target: Option<Cell>) -> Line {
        let mut best: Option<(Fit, Vec<i64>)> = None;
        for draws in 0..MOST_DRAWS {
            let mut locals = self.draw(index, ranges);
            if let Some(target) = target.filter(|_| draws < MOST_DRAWS / 4) {
                self.aim_at(target, &mut locals);
            }
            let fit = self.fit(&locals, target);
            if best.as_ref().is_none_or(|(known, _)| *known < fit) {
                best = Some((fit, locals));
            }
            if fit == Fit::Good {
                break;
            }
        }
        let (_, locals) = best.expect("a line is drawn at least once");
        if let Place::Cell(coordinates) = &self.put.place
            && let Ok(cell) = self.table.cell_named(coordinates, self.whole, &locals)
            && !cell.is_outside()
        {
            self.is_kept[cell.index()] = true;
        }
        locals[1..].into()
    }

    fn draw(&mut self, index: i64, ranges: &[Option<RangeInclusive<i64>>]) -> Vec<i64> {
        let mut locals = vec![index];
        for (field, range) in self.fields.iter().zip(ranges) {
            let name = Term::Local(locals.len() as u32);
            let is_in_x = matches!(&self.put.filling, Filling::Number(expr) if expr.reads(|term| *term == name));
            let wanted = match range {
                Some(range) => range.clone(),
                None if is_in_x && !self.numbers.is_empty() && self.random.percent(70) => {
                    let number = self.random.pick(self.numbers);
                    number..=number
                }
                None if self.random.percent(20) => 0..=self.whole.height().max(self.whole.width()) as i64,
                None => small_values(field.bounds, self.random),
            };
            locals.push(draw(&wanted, field.bounds, self.random));
        }
        locals
    }

    /// As far as it can be done, makes a line name this cell and give it the number that it should have.
    fn aim_at(&self, target: Cell, locals: &mut [i64]) {
        let Place::Cell(coordinates) = &self.put.place else { return };
        for (axis, part) in Axis::parts(coordinates) {
            aim(part, axis.position(self.whole.grid.topology, target), self.whole, locals);
        }
        if let Filling::Number(number) = &self.put.filling {
            aim(number, self.table.glyph_at(self.whole, target).value, self.whole, locals);
        }
    }

    fn fit(&self, locals: &[i64], target: Option<Cell>) -> Fit {
        let is_in_bounds =
            self.fields.iter().zip(&locals[1..]).all(|(field, &value)| clamp(value, field.bounds) == value);
        let Ok(cells) = self.table.cells_in(&self.put.place, self.whole, locals) else { return Fit::Refused };
        let most_cells = self.whole.grid.area().div_ceil(3);
        let cells: Vec<Cell> = cells.take(most_cells + 1).collect();
        let has_tile = |&cell: &Cell| match &self.put.filling {
            Filling::Glyph(_) => true,
            Filling::Number(expr) => {
                let number = self.table.eval_at(expr, self.whole, cell, locals);
                number.is_ok_and(|number| self.table.glyphs.find_number(number).is_some())
            }
        };
        let is_one_cell = matches!(self.put.place, Place::Cell(_));
        if !is_in_bounds || is_one_cell && cells.is_empty() || !cells.iter().all(has_tile) {
            Fit::Refused
        } else if cells.is_empty() {
            Fit::Empty
        } else if cells.len() > most_cells
            || cells.iter().any(|&cell| self.is_kept[cell.index()] && Some(cell) != target)
        {
            Fit::Crowding
        } else {
            Fit::Good
        }
    }
}
