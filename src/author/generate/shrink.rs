//! Delta debugging: makes a failing input smaller, one cut at a time, while it stays valid and still fails.
//!
//! Every cut that is kept lowers the number of cases, of lines, of cells or of glyphs that are not floor, or brings
//! some number nearer to 0, so it ends.
//! A method here gives `None` once there is no more time.

use super::coordinates::{self, Coordinate, eval, whole_topology};
use super::cutting::Cut;
use super::palette::{simplest, simplest_of};
use super::script::Script;
use super::{Generator, Sample};
use crate::model::{Cell, GlyphId, Part, Place, Role, Table};
use std::collections::BTreeSet;
use std::ops::Range;

/// In a square grid, the runs of columns that are tried with each run of rows.
const MOST_PAIRINGS: usize = 16;

struct Shrinker<'a> {
    generator: &'a Generator<'a>,
    cases: Vec<Sample>,
    fails: &'a mut dyn FnMut(&[Sample]) -> Option<bool>,
    cuts_kept: usize,
}

pub fn shrink(
    generator: &Generator,
    cases: Vec<Sample>,
    fails: &mut dyn FnMut(&[Sample]) -> Option<bool>,
) -> Vec<Sample> {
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

/// The number nearest to 0 in the range that a cell's number is from.
fn lowest_like(table: &Table, glyph: GlyphId) -> Option<i64> {
    let number = table.glyphs.get(glyph).value;
    table.tile_of(glyph).numbers.iter().find(|range| range.contains(&number)).map(simplest_of)
}

/// Counts what the rules allow of `lines` but a program may not expect: a cell that is named twice, and an area that
/// runs off the grid.
fn odd_lines(generator: &Generator, Script { sheet, lines, .. }: &Script) -> usize {
    let mut named = BTreeSet::new();
    let mut oddities = 0;
    for (part, lines) in generator.layout.parts.iter().zip(lines) {
        let Part::Lines { put, .. } = part else { continue };
        let coordinates = coordinates::of_place(&put.place, &generator.recipe);
        for (line, index) in lines.iter().zip(1..) {
            let locals = [&[index], &line[..]].concat();
            let mut positions = Vec::new();
            for Coordinate { axis, expr, .. } in &coordinates {
                let position = eval(&generator.rules.table, expr, sheet, &locals).unwrap_or(0);
                oddities += usize::from(!(1..=axis.whole_length(sheet)).contains(&position));
                positions.push(position);
            }
            oddities += usize::from(matches!(put.place, Place::Cell(_)) && !named.insert(positions));
        }
    }
    oddities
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
            self.drop_lines(index)?;
            self.cut_grid(index)?;
            self.clear_cells(index)?;
            self.lower_values(index)?;
        }
        // Each number takes many runs, so those in the grid wait until there are few.
        if self.cuts_kept == before {
            for index in 0..self.cases.len() {
                self.lower_cells(index)?;
                self.lower_lines(index)?;
            }
        }
        Some(self.cuts_kept > before)
    }

    /// Keeps these cases if they still fail.
    fn attempt(&mut self, mut cases: Vec<Sample>) -> Option<bool> {
        for (sample, number) in cases.iter_mut().zip(1..) {
            sample.case.number = number;
        }
        let fails = (self.fails)(&cases)?;
        if fails {
            self.cases = cases;
            self.cuts_kept += 1;
        }
        Some(fails)
    }

    fn script(&self, index: usize) -> &Script {
        &self.cases[index].script
    }

    /// Tries one case in another form, if a problem setter would still accept that.
    fn attempt_case(&mut self, index: usize, mut script: Script) -> Option<bool> {
        let generator = self.generator;
        let Script { sheet, lines, .. } = &mut script;
        let topology = sheet.grid.topology;
        let is_consistent = generator.fit_size(sheet, topology) == Some(topology)
            && (0..lines.len())
                .all(|part| generator.fit_count(part, lines[part].len(), sheet) == Some(lines[part].len()))
            && whole_topology(sheet).area() <= self.cases[index].case.grid.area();
        if !is_consistent || odd_lines(generator, &script) > odd_lines(generator, self.script(index)) {
            return Some(false);
        }
        let Ok(sample) = generator.read_back(script) else { return Some(false) };
        let flaws = |Sample { case, .. }: &Sample| generator.flaws(case, true);
        if flaws(&sample) > flaws(&self.cases[index]) || !generator.meets_requirements(&sample.case) {
            return Some(false);
        }
        let mut cases = self.cases.clone();
        cases[index] = sample;
        self.attempt(cases)
    }

    /// Tries a change to one case.
    fn attempt_change(&mut self, index: usize, change: impl FnOnce(&mut Script)) -> Option<bool> {
        let mut script = self.script(index).clone();
        change(&mut script);
        self.attempt_case(index, script)
    }

    fn drop_lines(&mut self, index: usize) -> Option<()> {
        for part in 0..self.script(index).lines.len() {
            for run in runs(self.script(index).lines[part].len()) {
                if run.end <= self.script(index).lines[part].len() {
                    self.attempt_change(index, |script| drop(script.lines[part].drain(run)))?;
                }
            }
        }
        Some(())
    }

    fn cut_grid(&mut self, index: usize) -> Option<()> {
        let topology = self.script(index).sheet.grid.topology;
        let (height, width) = (topology.rows(), topology.width);
        let mut cuts = Vec::from_iter(runs(topology.depth()).map(|layers| Cut { layers, ..Cut::default() }));
        if self.generator.sizes.is_square {
            for rows in runs(height) {
                let alike = runs(width).filter(|columns| columns.len() == rows.len()).take(MOST_PAIRINGS);
                cuts.extend(alike.map(|columns| Cut { rows: rows.clone(), columns, ..Cut::default() }));
            }
            // In a cube, all three sides go together.
            if topology.layers() == Some(height) {
                cuts.extend(runs(height).map(|run| Cut { layers: run.clone(), rows: run.clone(), columns: run }));
            }
        } else {
            cuts.extend(runs(height).map(|rows| Cut { rows, ..Cut::default() }));
            cuts.extend(runs(width).map(|columns| Cut { columns, ..Cut::default() }));
        }
        for cut in cuts {
            let nudges: &[i64] =
                if cut.layers.len().max(cut.rows.len()).max(cut.columns.len()) == 1 { &[0, -1, 1] } else { &[0] };
            for &nudge in nudges {
                if let Some(nudged) = self.generator.nudged(self.script(index), &cut, nudge)
                    && let Some(script) = self.generator.after_cut(nudged, &cut)
                    && self.attempt_case(index, script)?
                {
                    break;
                }
            }
        }
        Some(())
    }

    /// The cells that are written. A `grid of` has none.
    fn written_cells(&self, index: usize, wanted: impl Fn(GlyphId) -> bool) -> Vec<Cell> {
        let grid = &self.script(index).sheet.grid;
        grid.topology.all().filter(|&cell| self.generator.style().is_some() && wanted(grid.glyph(cell))).collect()
    }

    /// Turns tiles into floor, and failing that into wall, which may free a whole line for the next pass.
    fn clear_cells(&mut self, index: usize) -> Option<()> {
        let (table, roles) = (&self.generator.rules.table, &self.generator.markers.roles);
        let plainest = |glyph: GlyphId| {
            let tile = table.tile_of(glyph);
            if tile.numbers.is_empty() { Some(glyph) } else { simplest(table, tile) }
        };
        let floor = table.floor(roles).and_then(plainest);
        let wall = table.glyphs.iter().map(|(glyph, _)| glyph).find(|&glyph| roles[glyph] == Role::Wall);
        for plain in [floor, wall.and_then(plainest)].into_iter().flatten() {
            let cells = self.written_cells(index, |glyph| glyph != plain && Some(glyph) != floor);
            for run in runs(cells.len()) {
                let cells = &cells[run];
                if cells.iter().any(|&cell| self.script(index).sheet.grid.glyph(cell) != plain) {
                    self.attempt_change(index, |script| {
                        cells.iter().for_each(|&cell| script.sheet.grid.set(cell, plain))
                    })?;
                }
            }
        }
        Some(())
    }

    /// Brings one number as near to `lowest` as it can, by steps that halve.
    fn lower(&mut self, index: usize, mut number: i64, lowest: i64, set: impl Fn(&mut Script, i64)) -> Option<()> {
        let mut step = number.abs_diff(lowest);
        while step > 0 {
            let lower =
                if number > lowest { number.wrapping_sub_unsigned(step) } else { number.wrapping_add_unsigned(step) };
            if self.attempt_change(index, |script| set(script, lower))? {
                number = lower;
            }
            step = if step > 1 { step.div_ceil(2).min(number.abs_diff(lowest)) } else { 0 };
        }
        Some(())
    }

    fn lower_values(&mut self, index: usize) -> Option<()> {
        for held in (0..self.script(index).sheet.holding.len()).rev() {
            self.attempt_change(index, |script| drop(script.sheet.holding.drain(held..=held)))?;
        }
        for input in self.generator.free_inputs() {
            let value = self.script(index).sheet.values[input.index()];
            self.lower(index, value, value.signum(), |script, lower| script.sheet.values[input.index()] = lower)?;
        }
        Some(())
    }

    /// Halves all the numbers at once for as long as that keeps the failure, and then lowers each by itself.
    fn lower_cells(&mut self, index: usize) -> Option<()> {
        let table = &self.generator.rules.table;
        let set = |script: &mut Script, cell: Cell, number: i64| {
            script.sheet.grid.set(cell, table.glyphs.find_number(number).expect("it stays in its range"));
        };
        let lowerable = |this: &Self| -> Vec<(Cell, i64, i64)> {
            let with_ends = |cell: Cell| {
                let glyph = this.script(index).sheet.grid.glyph(cell);
                Some((cell, table.glyphs.get(glyph).value, lowest_like(table, glyph)?))
            };
            let cells = this.written_cells(index, |_| true).into_iter().filter_map(with_ends);
            cells.filter(|(_, number, lowest)| number != lowest).collect()
        };
        loop {
            let cells = lowerable(self);
            let halve = |script: &mut Script| {
                cells.iter().for_each(|&(cell, number, lowest)| set(script, cell, lowest + (number - lowest) / 2));
            };
            if cells.is_empty() || !self.attempt_change(index, halve)? {
                break;
            }
        }
        for (cell, number, lowest) in lowerable(self) {
            self.lower(index, number, lowest, |script, lower| set(script, cell, lower))?;
        }
        Some(())
    }

    fn lower_lines(&mut self, index: usize) -> Option<()> {
        for (part, lines) in self.script(index).lines.clone().iter().enumerate() {
            for (line, numbers) in lines.iter().enumerate() {
                for (field, &number) in numbers.iter().enumerate() {
                    self.lower(index, number, 0, |script, lower| script.lines[part][line][field] = lower)?;
                }
            }
        }
        Some(())
    }
}
