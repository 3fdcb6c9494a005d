//! Takes layers, rows and columns out of a script.

use super::Generator;
use super::coordinates::{self, Axis, Coordinate, eval, eval_with};
use super::inversion::value_for;
use super::lines::aim;
use super::script::Script;
use crate::model::{Case, Cell, Offset, Part, Role, Term, Topology};
use std::ops::Range;

/// The layers to take out of the written grid, and the rows and columns to take out of each.
#[derive(Default)]
pub struct Cut {
    pub layers: Range<usize>,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Cut {
    /// 1 along each axis on which a cell is cut, and otherwise 0.
    fn across(&self, topology: Topology, cell: Cell) -> Offset {
        let Offset { layers, rows, columns } = topology.offset_of(cell);
        let cuts = [(&self.layers, layers), (&self.rows, rows), (&self.columns, columns)];
        cuts.map(|(cut, position)| cut.contains(&(position as usize)).into()).into()
    }

    /// Where a layer, row or column of the finished grid, from 1, is afterwards. One that is cut gives way to its neighbour.
    fn follow(&self, axis: Axis, position: i64, old: Topology) -> i64 {
        let (cut, length) = (axis.choose(&self.layers, &self.rows, &self.columns), axis.length(old) as i64);
        let (copy, within) =
            (position.saturating_sub(1).div_euclid(length), position.saturating_sub(1).rem_euclid(length));
        let left = length - cut.len() as i64;
        let cut_before = (within - cut.start as i64).clamp(0, cut.len() as i64);
        copy.saturating_mul(left).saturating_add((within - cut_before).min(left - 1) + 1)
    }
}

impl Generator<'_> {
    /// The script with the tiles of a cut row or column copied to the next, so that they outlive it. `None` if there are
    /// none.
    pub(super) fn nudged(&self, old: &Script, cut: &Cut, nudge: i64) -> Option<Script> {
        let grid = &old.sheet.grid;
        let mut script = old.clone();
        let is_plain =
            |cell: Cell| matches!(self.markers.roles[grid.glyph(cell)], Role::Floor | Role::Terrain | Role::Wall);
        for cell in grid.topology.all().filter(|&cell| self.style().is_some() && !is_plain(cell)) {
            if let Some(to) = grid.topology.shift(cell, cut.across(grid.topology, cell).times(nudge))
                && is_plain(to)
            {
                script.sheet.grid.set(to, grid.glyph(cell));
            }
        }
        if nudge == 0 || script.sheet.grid != *grid { Some(script) } else { None }
    }

    /// The script without some rows and columns, if it has them and more. A coordinate in its input follows its cell.
    pub(super) fn after_cut(&self, script: Script, cut: &Cut) -> Option<Script> {
        let old = &script.sheet;
        let topology = old.grid.topology;
        let left =
            |cut: &Range<usize>, length: usize| (cut.end <= length && cut.len() < length).then(|| length - cut.len());
        let depth = left(&cut.layers, topology.depth())?;
        let (rows, columns) = (left(&cut.rows, topology.rows())?, left(&cut.columns, topology.width)?);
        let mut sheet = old.clone();
        let wanted = Topology::new(topology.layers().and(Some(depth)), rows, columns);
        sheet.grid.topology = self.fit_size(&mut sheet, wanted).filter(|fitted| fitted.area() < old.grid.area())?;
        if self.style().is_some() {
            if sheet.grid.topology != wanted {
                return None;
            }
            sheet.grid.cells.truncate(0);
            for cell in topology.all().filter(|&cell| cut.across(topology, cell).is_zero()) {
                sheet.grid.cells.push(old.grid.glyph(cell).0);
            }
        } else {
            sheet.grid.cells.truncate(sheet.grid.area());
        }
        self.follow_values(old, cut, &mut sheet);
        let mut lines = script.lines;
        for (part, lines) in self.layout.parts.iter().zip(&mut lines) {
            let Part::Lines { put, .. } = part else { continue };
            let coordinates = coordinates::of_place(&put.place, &self.recipe);
            for (line, index) in lines.iter_mut().zip(1..) {
                let before = [&[index], &line[..]].concat();
                let mut locals = before.clone();
                for Coordinate { axis, expr, .. } in &coordinates {
                    if let Some(position) = eval(&self.rules.table, expr, old, &before) {
                        aim(expr, cut.follow(*axis, position, old.grid.topology), &sheet, &mut locals);
                    }
                }
                *line = locals.split_off(1);
            }
        }
        Some(Script { sheet, lines, is_ragged: script.is_ragged })
    }

    fn follow_values(&self, old: &Case, cut: &Cut, sheet: &mut Case) {
        let table = &self.rules.table;
        for Coordinate { axis, expr, .. } in &self.coordinates {
            let Some(position) = eval(table, expr, old, &[]) else { continue };
            let target = cut.follow(*axis, position, old.grid.topology);
            for input in self.free_inputs() {
                let result = |value| eval_with(expr, (Term::Input(input), value), sheet, &[]);
                if let Some(value) = value_for(result, sheet.values[input.index()], target) {
                    sheet.values[input.index()] = value;
                }
            }
        }
    }
}
