//! Ground whose values go by degrees, for rules that compare a cell's value with the next one's.

use super::draft::Draft;
use super::terrain::depths;
use crate::model::{Aspect, Cell, GlyphId, Term};

impl Draft<'_> {
    pub fn reads_slope(&self) -> bool {
        let mut reads_slope = false;
        self.table.for_each_term(&mut |term| reads_slope |= *term == Term::Next(Aspect::Value));
        reads_slope
    }

    /// Makes the ground's numbers go by degrees from the start: one way across the grid, or up and down at each step.
    pub fn lay_hills(&mut self, walls: &[bool], mut ground: Vec<GlyphId>) {
        let Some(&start) = self.named.first().or(self.free.first()) else { return };
        let depths = depths(self.case.grid.topology, walls, start, self.random);
        ground.sort_by_key(|&glyph| self.table.glyphs.get(glyph).value);
        ground.dedup();
        if self.random.percent(50) {
            ground.reverse();
        }
        let deepest = depths.iter().copied().max().unwrap_or(0);
        let (top, is_one_way) = (ground.len() as u64 - 1, self.random.percent(50));
        for &cell in &self.free {
            let depth = depths[cell.index()];
            let height = match top {
                1.. if !is_one_way || deepest <= top => top - (depth % (2 * top)).abs_diff(top),
                _ => depth * (top + 1) / (deepest + 1),
            };
            self.case.grid.cells.set(cell, ground[height as usize].0);
        }
    }

    /// Makes the ground's value go by degrees from the start's to the goal's, which is then placed at the far end.
    pub fn lay_slope(&mut self, walls: &[bool], start: Cell, goal: GlyphId, mut ground: Vec<GlyphId>) {
        let glyphs = &self.table.glyphs;
        let depths = depths(self.case.grid.topology, walls, start, self.random);
        ground.sort_by_key(|&glyph| glyphs.get(glyph).value);
        if glyphs.get(goal).value < self.table.glyph_at(&self.case, start).value {
            ground.reverse();
        }
        self.free.sort_by_key(|cell| depths[cell.index()]);
        let deepest = self.free.last().map_or(0, |cell| depths[cell.index()]);
        for &cell in self.free.iter().filter(|cell| !self.is_taken[cell.index()]) {
            let height = depths[cell.index()] * ground.len() as u64 / (deepest + 1);
            self.case.grid.cells.set(cell, ground[height as usize].0);
        }
        let far_end = self.free.pop();
        self.random.shuffle(&mut self.free);
        self.free.extend(far_end);
    }
}
