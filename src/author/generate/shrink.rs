//! Makes a failing input smaller, one cut at a time, while it stays valid and still fails.
//!
//! Every cut that is kept lowers the number of cases, of cells, of glyphs that are not floor, or some value, so it ends.

use super::Generator;
use super::numbers::{coordinates, set_sizes};
use crate::author::level;
use crate::diagnostic::Code;
use crate::model::Topology;
use crate::model::{Case, Cell, Role, Term};
use std::ops::Range;

struct Shrinker<'a> {
    generator: &'a Generator<'a>,
    cases: Vec<Case>,
    /// `None` once there is no more time.
    fails: &'a mut dyn FnMut(&[Case]) -> Option<bool>,
    cuts: usize,
}

pub fn shrink(generator: &Generator, cases: Vec<Case>, fails: &mut dyn FnMut(&[Case]) -> Option<bool>) -> Vec<Case> {
    let mut shrinker = Shrinker { generator, cases, fails, cuts: 0 };
    while shrinker.pass() == Some(true) {}
    shrinker.cases
}

/// The runs of `0..length` to try taking out, from halves down to single ones, each size from the end.
fn runs(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length.div_ceil(2)), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes
        .filter(|&size| size > 0)
        .flat_map(move |size| (0..length).step_by(size).rev().map(move |start| start..length.min(start + size)))
}

impl Shrinker<'_> {
    /// Says whether anything was cut.
    fn pass(&mut self) -> Option<bool> {
        let before = self.cuts;
        for run in runs(self.cases.len()) {
            if run.end <= self.cases.len()
                && self.generator.case_counts().contains(&((self.cases.len() - run.len()) as u64))
            {
                self.attempt([&self.cases[..run.start], &self.cases[run.end..]].concat())?;
            }
        }
        for index in 0..self.cases.len() {
            self.cut_lines(index)?;
            self.clear_cells(index)?;
            self.lower_values(index)?;
        }
        Some(self.cuts > before)
    }

    fn attempt(&mut self, mut cases: Vec<Case>) -> Option<bool> {
        cases.iter_mut().zip(1..).for_each(|(case, number)| case.number = number);
        let fails = (self.fails)(&cases)?;
        if fails {
            (self.cases, self.cuts) = (cases, self.cuts + 1);
        }
        Some(fails)
    }

    /// Tries one case in another form, if a setter would still accept that.
    fn attempt_case(&mut self, index: usize, case: Case) -> Option<bool> {
        let flaws = |case: &Case| {
            level::warnings(self.generator.rules, case)
                .iter()
                .filter(|warning| warning.kind() != Code::MissingKey)
                .count()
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
        let cuts: Vec<[Range<usize>; 2]> = match self.generator.sizes.is_square {
            true => runs(height)
                .flat_map(|rows| {
                    runs(width)
                        .filter(|columns| columns.len() == rows.len())
                        .take(16)
                        .map(|columns| [rows.clone(), columns])
                        .collect::<Vec<_>>()
                })
                .collect(),
            false => runs(height).map(|rows| [rows, 0..0]).chain(runs(width).map(|columns| [0..0, columns])).collect(),
        };
        for cut in cuts {
            let nudges: &[i64] = if cut[0].len().max(cut[1].len()) == 1 { &[0, -1, 1] } else { &[0] };
            for &nudge in nudges {
                let nudged = self.nudged(&self.cases[index], &cut, nudge);
                if let Some(case) = nudged.and_then(|case| self.without_lines(&case, &cut))
                    && self.attempt_case(index, case)?
                {
                    break;
                }
            }
        }
        Some(())
    }

    /// The case with the tiles of a cut line copied to the next line, so that they outlive it. `None` if there are none.
    fn nudged(&self, old: &Case, cut: &[Range<usize>; 2], nudge: i64) -> Option<Case> {
        let (grid, mut case) = (&old.grid, old.clone());
        let is_plain = |cell: Cell| {
            matches!(self.generator.roles[grid.glyph(cell).index()], Role::Floor | Role::Terrain | Role::Wall)
        };
        for cell in grid.topology.all().filter(|&cell| !is_plain(cell)) {
            let shift = |axis: usize, line: usize| if cut[axis].contains(&line) { nudge } else { 0 };
            let (row, column) = grid.topology.coordinates(cell);
            if let Some(to) = grid
                .topology
                .shift(cell, crate::model::Offset::new(shift(0, row), shift(1, column)))
                .filter(|&to| is_plain(to))
            {
                case.grid.cells.set(to, grid.glyph(cell).0);
            }
        }
        (nudge == 0 || case.grid != *grid).then_some(case)
    }

    /// The case without some rows and columns. A coordinate in its input follows its cell.
    fn without_lines(&self, old: &Case, cut: &[Range<usize>; 2]) -> Option<Case> {
        let (table, grid, mut case) = (&self.generator.rules.table, &old.grid, old.clone());
        if [grid.topology.height, grid.topology.width]
            .into_iter()
            .zip(cut)
            .any(|(side, cut)| cut.end > side || cut.len() == side)
        {
            return None;
        }
        (case.grid.topology.height, case.grid.topology.width) =
            (grid.topology.height - cut[0].len(), grid.topology.width - cut[1].len());
        case.grid.cells.truncate(0);
        let is_kept = |&cell: &Cell| {
            !cut[0].contains(&grid.topology.coordinates(cell).0) && !cut[1].contains(&grid.topology.coordinates(cell).1)
        };
        grid.topology.all().filter(is_kept).for_each(|cell| case.grid.cells.push(grid.glyph(cell).0));
        for (axis, expr, rule) in coordinates(table) {
            let before =
                old.eval(expr, rule).ok()?.saturating_sub(cut[axis].start as i64 + 1).clamp(0, cut[axis].len() as i64);
            expr.for_each_term(&mut |term| {
                if let Term::Input(input) = term {
                    case.values[input.index()] = old.values[input.index()].saturating_sub(before);
                }
            });
        }
        set_sizes(table, &mut case);
        Some(case)
    }

    /// Turns tiles into floor, and failing that into wall, which may free a whole line for the next pass.
    fn clear_cells(&mut self, index: usize) -> Option<()> {
        let (table, roles) = (&self.generator.rules.table, &self.generator.roles);
        let wall = table.glyphs.iter().map(|(glyph, _)| glyph).find(|glyph| roles[glyph.index()] == Role::Wall);
        for plain in [table.floor(roles), wall].into_iter().flatten() {
            let is_plainer = |case: &Case, cell: Cell| {
                let glyph = case.grid.glyph(cell);
                glyph != plain && Some(glyph) != table.floor(roles)
            };
            let cells: Vec<Cell> =
                self.cases[index].grid.topology.all().filter(|&cell| is_plainer(&self.cases[index], cell)).collect();
            for run in runs(cells.len()) {
                let mut case = self.cases[index].clone();
                cells[run]
                    .iter()
                    .filter(|&&cell| is_plainer(&self.cases[index], cell))
                    .for_each(|&cell| case.grid.cells.set(cell, plain.0));
                if case.grid != self.cases[index].grid {
                    self.attempt_case(index, case)?;
                }
            }
        }
        Some(())
    }

    fn lower_values(&mut self, index: usize) -> Option<()> {
        for held in (0..self.cases[index].holding.len()).rev() {
            let mut case = self.cases[index].clone();
            case.holding.remove(held);
            self.attempt_case(index, case)?;
        }
        let is_free = |field: &&crate::model::Field| {
            !field.sizes_grid() && self.generator.recipe.values.iter().all(|given| given.0 != field.input)
        };
        for input in self.generator.layout.fields().filter(is_free).map(|field| field.input.index()).collect::<Vec<_>>()
        {
            let value = self.cases[index].values[input];
            for lower in [value / 2, value - value.signum()].into_iter().filter(|&lower| lower != value && lower != 0) {
                let mut case = self.cases[index].clone();
                case.values[input] = lower;
                if self.attempt_case(index, case)? {
                    break;
                }
            }
        }
        Some(())
    }
}
