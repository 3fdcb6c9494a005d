//! Ground whose values go by degrees, for rules that compare a cell's value with the next one's.

use super::draft::Draft;
use super::terrain::{clumps, depths};
use crate::model::{Aspect, Cell, GlyphId, Role, Term};

impl Draft<'_> {
    pub fn reads_slope(&self) -> bool {
        let mut reads_slope = false;
        self.table.for_each_term(&mut |term| reads_slope |= *term == Term::Next(Aspect::Value));
        reads_slope
    }

    /// For a field or a count of plays, which take in the whole grid and not one route across it: makes the values of
    /// the ground come in plateaus or in ripples, if they are compared.
    pub fn lay_relief(&mut self) {
        let table = self.table;
        let mut in_queries = table.queries.iter().flat_map(|query| query.exprs());
        if !self.reads_slope() && !in_queries.any(|expr| expr.reads(|term| *term == Term::Next(Aspect::Value))) {
            return;
        }
        let is_height = |glyph: GlyphId| match self.role(glyph) {
            Role::Terrain => true,
            Role::Floor | Role::Start | Role::Goal => self.is_number(glyph),
            _ => false,
        };
        let topology = self.case.grid.topology;
        let cells: Vec<Cell> = topology.all().filter(|&cell| is_height(self.case.grid.glyph(cell))).collect();
        let mut heights: Vec<GlyphId> = self.glyphs.concat().into_iter().filter(|&glyph| is_height(glyph)).collect();
        heights.sort_by_key(|&glyph| table.glyphs.get(glyph).value);
        heights.dedup();
        if heights.len() < 2 {
            return;
        }
        let relief = match self.random.below(5) {
            0 => return,
            1 | 2 => {
                self.random.shuffle(&mut heights);
                heights.truncate(2 + self.random.below(6));
                let cohesion = self.random.pick(&[0, 50, 80]);
                clumps(topology, cohesion, self.random, |random| random.pick(&heights))
            }
            _ => self.ripples(&heights),
        };
        cells.into_iter().for_each(|cell| self.case.grid.set(cell, relief[cell.index()]));
    }

    /// By cell, a height that rises and falls by one with each step from the nearest of a few cells, but for some noise.
    fn ripples(&mut self, heights: &[GlyphId]) -> Vec<GlyphId> {
        let topology = self.case.grid.topology;
        let centres: Vec<Cell> =
            (0..=self.random.below(3)).map(|_| Cell::new(self.random.below(topology.area()))).collect();
        let (top, noise) = (heights.len() - 1, self.random.pick(&[3, 10, 25]));
        let phase = self.random.pick(&[0, top]);
        let height = |cell: Cell| {
            let offsets = centres.iter().map(|&centre| topology.offset_between(cell, centre));
            let steps = offsets.map(|offset| offset.parts().iter().map(|part| part.unsigned_abs() as usize).sum());
            let steps: usize = steps.min().unwrap_or(0);
            let rippled = heights[((steps + phase) % (2 * top)).abs_diff(top)];
            if self.random.percent(noise) { self.random.pick(heights) } else { rippled }
        };
        topology.all().map(height).collect()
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
