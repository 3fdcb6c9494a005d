//! Conditions that read other cells, such as a portal that is known by the letters beside it. Chance would hardly ever
//! meet one, so a draft searches for glyphs that do.

use super::coordinates::reads_a_query;
use super::draft::Draft;
use crate::model::{Cell, Expr, GlyphId, Reads, Shape};

/// Of the cells that a condition reads, and of the glyphs, those that are tried.
const MOST_CELLS: usize = 12;
const MOST_GLYPHS: usize = 64;

const RANDOM_TRIES: usize = 300;
const MOST_TWINS: usize = 6;

/// Cells, each with what is put on it.
type Pattern = Vec<(Cell, GlyphId)>;

impl Draft<'_> {
    fn collect_cells_read(&self, expr: &Expr, here: Cell, cells: &mut Vec<Cell>) {
        if let Expr::On(_, operands) = expr {
            let eval = |part: &Expr| self.table.eval_at(part, &self.case, here, &[]).unwrap_or(0);
            let cell = self.case.grid.topology.cell_at([eval(&operands[0]), eval(&operands[1])]);
            if !cell.is_outside() && cell != here && !cells.contains(&cell) && !self.named.contains(&cell) {
                cells.push(cell);
            }
        }
        expr.for_each_child(|child| self.collect_cells_read(child, here, cells));
    }

    /// Keeps a pattern if the condition holds with it.
    fn try_pattern(&mut self, pattern: &Pattern, condition: &Expr, here: Cell) -> bool {
        let before: Pattern = pattern.iter().map(|&(cell, _)| (cell, self.case.grid.glyph(cell))).collect();
        pattern.iter().for_each(|&(cell, glyph)| self.case.grid.set(cell, glyph));
        let holds = self.table.eval_at(condition, &self.case, here, &[]).is_ok_and(|truth| truth != 0);
        if holds {
            pattern.iter().for_each(|&(cell, glyph)| self.put(cell, glyph));
            self.named.extend(pattern.iter().map(|&(cell, _)| cell));
        } else {
            before.into_iter().for_each(|(cell, glyph)| self.case.grid.set(cell, glyph));
        }
        holds
    }

    /// Changes up to three of the cells that a condition reads, so that it holds here. It tries random glyphs, and then
    /// each glyph on each one or two cells.
    pub fn plant(&mut self, condition: &Expr, here: Cell) -> Option<Pattern> {
        let mut cells = Vec::new();
        self.collect_cells_read(condition, here, &mut cells);
        if cells.is_empty() {
            return None;
        }
        let mut glyphs = self.glyphs.concat();
        self.random.shuffle(&mut glyphs);
        glyphs.truncate(MOST_GLYPHS);
        for tries in 0..RANDOM_TRIES {
            self.random.shuffle(&mut cells);
            let chosen = cells.iter().take(1 + 3 * tries / RANDOM_TRIES);
            let pattern = chosen.map(|&cell| (cell, self.random.pick(&glyphs))).collect();
            if self.try_pattern(&pattern, condition, here) {
                return Some(pattern);
            }
        }
        cells.truncate(MOST_CELLS);
        let pairs = (0..cells.len()).flat_map(|first| (first..cells.len()).map(move |second| [first, second]));
        let patterns = pairs.flat_map(|pair| glyphs.iter().map(move |&glyph| (pair, glyph)));
        patterns
            .map(|(pair, glyph)| pair.map(|index| (cells[index], glyph)).to_vec())
            .find(|pattern| self.try_pattern(pattern, condition, here))
    }

    /// For each `twin (EXPRESSION)` that reads other cells, makes a few pairs of cells that have the same around them.
    pub fn plant_twins(&mut self) {
        let topology = self.case.grid.topology;
        for way in &self.table.ways {
            let Shape::TwinBy(field) = &way.shape else { continue };
            if reads_a_query(field) || !field.reads(|term| term.reads() == Reads::Grid) {
                continue;
            }
            let field = self.case.bind(field, &[]);
            for _ in 0..=self.random.below(MOST_TWINS.min(topology.area() / 40)) {
                let Some(first) = self.take_free_cell() else { return };
                let Some(pattern) = self.plant(&field, first) else { continue };
                let Some(second) = self.take_free_cell() else { return };
                let offset = topology.offset_between(first, second);
                let moved = |&(cell, glyph): &(Cell, GlyphId)| {
                    topology.shift(cell, offset).filter(|cell| !self.named.contains(cell)).map(|cell| (cell, glyph))
                };
                if let Some(copy) = pattern.iter().map(moved).collect() {
                    self.try_pattern(&copy, &field, second);
                }
            }
        }
    }

    fn take_free_cell(&mut self) -> Option<Cell> {
        let cell = std::iter::from_fn(|| self.free.pop()).find(|cell| !self.is_taken[cell.index()])?;
        self.is_taken[cell.index()] = true;
        self.named.push(cell);
        Some(cell)
    }
}
