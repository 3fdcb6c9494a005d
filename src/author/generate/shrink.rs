//! Delta debugging: makes a failing input smaller, one cut at a time, while it stays valid and still fails.
//!
//! Every cut that is kept lowers the number of cases, of cells, of glyphs that are not floor, or some value, so it ends.
//! A method here gives `None` once there is no more time.

use super::Generator;
use super::numbers::{Coordinate, coordinates, set_sizes};
use crate::author::level;
use crate::diagnostic::Code;
use crate::model::{Case, Cell, Offset, Role, Term, Topology};
use std::ops::Range;

/// In a square grid, the runs of columns that are tried with each run of rows.
const MOST_PAIRINGS: usize = 16;

struct Shrinker<'a> {
    generator: &'a Generator<'a>,
    cases: Vec<Case>,
    fails: &'a mut dyn FnMut(&[Case]) -> Option<bool>,
    cuts_kept: usize,
}

/// The lines to take out of a grid.
struct Cut {
    rows: Range<usize>,
    columns: Range<usize>,
}

pub fn shrink(generator: &Generator, cases: Vec<Case>, fails: &mut dyn FnMut(&[Case]) -> Option<bool>) -> Vec<Case> {
    let mut shrinker = Shrinker { generator, cases, fails, cuts_kept: 0 };
    while shrinker.pass() == Some(true) {}
    shrinker.cases
}

/// The runs of `0..length` to try taking out, from halves down to single ones, each size from the end.
fn runs(length: usize) -> impl Iterator<Item = Range<usize>> {
    let halve = |&size: &usize| if size > 1 { Some(size.div_ceil(2)) } else { None };
    let sizes = std::iter::successors(Some(length.div_ceil(2).max(1)), halve);
    sizes.flat_map(move |size| (0..length).step_by(size).rev().map(move |start| start..length.min(start + size)))
}

impl Shrinker<'_> {
    /// Says whether anything was cut.
    fn pass(&mut self) -> Option<bool> {
        let before = self.cuts_kept;
        let counts = self.generator.case_counts();
        for run in runs(self.cases.len()) {
            if run.end <= self.cases.len() && counts.contains(&((self.cases.len() - run.len()) as u64)) {
                self.attempt([&self.cases[..run.start], &self.cases[run.end..]].concat())?;
            }
        }
        for index in 0..self.cases.len() {
            self.cut_lines(index)?;
            self.clear_cells(index)?;
            self.lower_values(index)?;
        }
        Some(self.cuts_kept > before)
    }

    /// Keeps these cases if they still fail.
    fn attempt(&mut self, mut cases: Vec<Case>) -> Option<bool> {
        for (case, number) in cases.iter_mut().zip(1..) {
            case.number = number;
        }
        let fails = (self.fails)(&cases)?;
        if fails {
            self.cases = cases;
            self.cuts_kept += 1;
        }
        Some(fails)
    }

    /// Tries one case in another form, if a problem setter would still accept that.
    fn attempt_case(&mut self, index: usize, case: Case) -> Option<bool> {
        let flaws = |case: &Case| {
            let warnings = level::warnings(self.generator.rules, case, &mut super::sampling::meter_for(case));
            warnings.iter().filter(|warning| warning.kind() != Code::MissingKey).count()
        };
        if self.generator.objection(&case).is_some() || flaws(&case) > flaws(&self.cases[index]) {
            return Some(false);
        }
        let mut cases = self.cases.clone();
        cases[index] = case;
        self.attempt(cases)
    }

    fn cut_lines(&mut self, index: usize) -> Option<()> {
        let Topology { height, width } = self.cases[index].grid.topology;
        let mut cuts = Vec::new();
        if self.generator.sizes.is_square {
            for rows in runs(height) {
                let alike = runs(width).filter(|columns| columns.len() == rows.len()).take(MOST_PAIRINGS);
                cuts.extend(alike.map(|columns| Cut { rows: rows.clone(), columns }));
            }
        } else {
            cuts.extend(runs(height).map(|rows| Cut { rows, columns: 0..0 }));
            cuts.extend(runs(width).map(|columns| Cut { rows: 0..0, columns }));
        }
        for cut in cuts {
            let nudges: &[i64] = if cut.rows.len().max(cut.columns.len()) == 1 { &[0, -1, 1] } else { &[0] };
            for &nudge in nudges {
                if let Some(nudged) = self.nudged(&self.cases[index], &cut, nudge)
                    && let Some(case) = self.without_lines(&nudged, &cut)
                    && self.attempt_case(index, case)?
                {
                    break;
                }
            }
        }
        Some(())
    }

    /// The case with the tiles of a cut line copied to the next line, so that they outlive it. `None` if there are none.
    fn nudged(&self, old: &Case, cut: &Cut, nudge: i64) -> Option<Case> {
        let grid = &old.grid;
        let mut case = old.clone();
        let is_plain =
            |cell: Cell| matches!(self.generator.roles[grid.glyph(cell)], Role::Floor | Role::Terrain | Role::Wall);
        for cell in grid.topology.all().filter(|&cell| !is_plain(cell)) {
            let (row, column) = grid.topology.coordinates(cell);
            let across = Offset::new(cut.rows.contains(&row).into(), cut.columns.contains(&column).into());
            if let Some(to) = grid.topology.shift(cell, across.times(nudge))
                && is_plain(to)
            {
                case.grid.cells.set(to, grid.glyph(cell).0);
            }
        }
        if nudge == 0 || case.grid != *grid { Some(case) } else { None }
    }

    /// The case without some rows and columns, if it has them and more. A coordinate in its input follows its cell.
    fn without_lines(&self, old: &Case, cut: &Cut) -> Option<Case> {
        let table = &self.generator.rules.table;
        let leaves_some = |lines: &Range<usize>, length: usize| lines.end <= length && lines.len() < length;
        if !leaves_some(&cut.rows, old.height()) || !leaves_some(&cut.columns, old.width()) {
            return None;
        }
        let mut case = old.clone();
        case.grid.topology = Topology { height: old.height() - cut.rows.len(), width: old.width() - cut.columns.len() };
        case.grid.cells.truncate(0);
        for cell in old.grid.topology.all() {
            let (row, column) = old.grid.topology.coordinates(cell);
            if !cut.rows.contains(&row) && !cut.columns.contains(&column) {
                case.grid.cells.push(old.grid.glyph(cell).0);
            }
        }
        for Coordinate { axis, expr, rule } in coordinates(table) {
            let lines = axis.choose(&cut.rows, &cut.columns);
            let cut_before =
                old.eval(expr, rule).ok()?.saturating_sub(lines.start as i64 + 1).clamp(0, lines.len() as i64);
            expr.for_each_term(&mut |term| {
                if let Term::Input(input) = term {
                    case.values[input.index()] = old.values[input.index()].saturating_sub(cut_before);
                }
            });
        }
        set_sizes(table, &mut case);
        Some(case)
    }

    /// Turns tiles into floor, and failing that into wall, which may free a whole line for the next pass.
    fn clear_cells(&mut self, index: usize) -> Option<()> {
        let Generator { rules, roles, .. } = self.generator;
        let floor = rules.table.floor(roles);
        let wall = rules.table.glyphs.iter().map(|(glyph, _)| glyph).find(|&glyph| roles[glyph] == Role::Wall);
        for plain in [floor, wall].into_iter().flatten() {
            let grid = &self.cases[index].grid;
            let can_be_plainer = |&cell: &Cell| grid.glyph(cell) != plain && Some(grid.glyph(cell)) != floor;
            let cells: Vec<Cell> = grid.topology.all().filter(can_be_plainer).collect();
            for run in runs(cells.len()) {
                let mut case = self.cases[index].clone();
                for &cell in &cells[run] {
                    case.grid.cells.set(cell, plain.0);
                }
                if case.grid != self.cases[index].grid {
                    self.attempt_case(index, case)?;
                }
            }
        }
        Some(())
    }

    fn lower_values(&mut self, index: usize) -> Option<()> {
        let Generator { recipe, layout, .. } = self.generator;
        for held in (0..self.cases[index].holding.len()).rev() {
            let mut case = self.cases[index].clone();
            case.holding.remove(held);
            self.attempt_case(index, case)?;
        }
        for field in layout.fields() {
            if field.sizes_grid() || recipe.values.iter().any(|(given, _)| *given == field.input) {
                continue;
            }
            let value = self.cases[index].values[field.input.index()];
            for lower in [value / 2, value - value.signum()].into_iter().filter(|&lower| lower != 0) {
                let mut case = self.cases[index].clone();
                case.values[field.input.index()] = lower;
                if self.attempt_case(index, case)? {
                    break;
                }
            }
        }
        Some(())
    }
}
