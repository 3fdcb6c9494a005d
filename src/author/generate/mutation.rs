//! Changes a draft a little. A change is only a guess at what may come nearer, since the rules judge the result.
//!
//! There are as many starts and goals as before, and as many cells of each tile that has a weight.

use super::coordinates::written_cell;
use super::draft::Draft;
use super::screening::meter_for;
use super::script::{Line, Script};
use super::values::clamp;
use super::{Generator, Sample};
use crate::engine::{self, Ask, Wanted, always_floods};
use crate::model::{Cell, GlyphId, Part, Question, Role};
use crate::support::random::Random;

/// Cells to look at in search of one of some sort.
const MOST_PROBES: usize = 200;

#[derive(Clone, Copy)]
enum Change {
    Cell,
    Paint,
    Block,
    Detour,
    Relocate,
    Lock,
    Value,
    Line,
    Holding,
}

pub struct Mutator<'a> {
    generator: &'a Generator<'a>,
    pub draft: Draft<'a>,
    /// The cells of a best play before the change. There may be none.
    pub route: &'a [Cell],
    lines: Vec<Vec<Line>>,
}

impl Generator<'_> {
    /// The written cells of a best play, or none if the rules have no start or that is too hard to find.
    pub(super) fn route(&self, Sample { case, script, .. }: &Sample) -> Vec<Cell> {
        let table = &self.rules.table;
        let ask = Ask::of(table, case).ok().filter(|_| table.has_start && table.goal.is_some());
        let solution = ask.filter(|_| case.derived.check().is_ok()).and_then(|ask| {
            let ask =
                if table.answer.is_some() { Ask { question: Question::LeastCost, costs: true, ..ask } } else { ask };
            engine::solve(table, case, ask, Wanted::Route, &mut meter_for(table, case)).ok()
        });
        let route = solution.and_then(|solution| solution.route).unwrap_or_default();
        route.cells().filter(|cell| !cell.is_outside()).map(|cell| written_cell(&script.sheet, cell)).collect()
    }

    /// `None` if the layout cannot state the result.
    pub(super) fn mutated(&self, sample: &Sample, route: &[Cell], random: &mut Random) -> Option<Script> {
        let Script { mut sheet, lines, is_ragged } = sample.script.clone();
        // A grid that is not written is changed as it came out, and its lines are then drafted again.
        let is_built = self.style().is_none();
        if is_built && sheet.grid.topology == sample.case.grid.topology {
            sheet.grid = sample.case.grid.clone();
        }
        let grid_before = is_built.then(|| sheet.grid.clone());
        let mut mutator = Mutator { generator: self, draft: self.reopened(sheet, random), route, lines };
        let changes = mutator.changes();
        loop {
            let change = mutator.draft.random.pick(&changes);
            mutator.make(change)?;
            if !mutator.draft.random.percent(30) {
                break;
            }
        }
        let Mutator { mut draft, mut lines, .. } = mutator;
        if grid_before.is_some_and(|before| before != draft.case.grid) {
            lines = self.draft_lines(&mut draft)?;
        }
        Some(Script { sheet: draft.case, lines, is_ragged })
    }
}

impl Mutator<'_> {
    /// Those that suit the rules. One that is listed twice is twice as likely.
    fn changes(&self) -> Vec<Change> {
        let mut changes = vec![Change::Cell, Change::Cell, Change::Paint, Change::Paint];
        let mut add = |is_suited: bool, more: &[Change]| changes.extend(more.iter().filter(|_| is_suited));
        let is_played = !self.route.is_empty();
        add(is_played && self.draft.has_wall(), &[Change::Block, Change::Detour, Change::Detour]);
        add(self.draft.has_role(|role| !role.is_ground() && role != Role::Wall), &[Change::Relocate; 2]);
        add(is_played && self.draft.has_role(|role| matches!(role, Role::Door(_))), &[Change::Lock; 2]);
        add(self.generator.free_inputs().next().is_some(), &[Change::Value]);
        add(self.lines.iter().any(|lines| !lines.is_empty()), &[Change::Line; 4]);
        add(self.generator.layout.parts.iter().any(|part| matches!(part, Part::Holding { .. })), &[Change::Holding]);
        changes
    }

    fn make(&mut self, change: Change) -> Option<()> {
        match change {
            Change::Cell => self.change_cell(),
            Change::Paint => self.paint_area(),
            Change::Block => self.block(),
            Change::Detour => self.detour(),
            Change::Relocate => self.relocate(),
            Change::Lock => self.lock(),
            Change::Value => self.change_value(),
            Change::Line => return self.change_line(),
            Change::Holding => {
                self.draft.case.holding.clear();
                self.draft.hold(&self.generator.layout);
            }
        }
        Some(())
    }

    pub fn glyph_at(&self, cell: Cell) -> GlyphId {
        self.draft.case.grid.glyph(cell)
    }

    pub fn role_at(&self, cell: Cell) -> Role {
        self.draft.role(self.glyph_at(cell))
    }

    pub fn any_cell(&mut self) -> Cell {
        Cell::new(self.draft.random.below(self.draft.case.grid.area()))
    }

    /// Half the time it is on the route, where a change is likelier to matter.
    fn likely_cell(&mut self) -> Cell {
        if self.route.is_empty() || self.draft.random.percent(50) {
            self.any_cell()
        } else {
            self.draft.random.pick(self.route)
        }
    }

    /// Each tile is as likely as any other, and the ends of its list are likelier than the rest.
    fn any_glyph(&mut self) -> Option<GlyphId> {
        let Draft { glyphs, random, .. } = &mut self.draft;
        let palette = &glyphs[random.below(glyphs.len())];
        match random.below(4) {
            0 => palette.first(),
            1 => palette.last(),
            _ => palette.get(random.below(palette.len())),
        }
        .copied()
    }

    pub fn put(&mut self, cell: Cell, glyph: GlyphId) {
        let table = self.draft.table;
        let old = self.glyph_at(cell);
        let is_end = |glyph: GlyphId| matches!(self.draft.role(glyph), Role::Start | Role::Goal);
        if is_end(old) || is_end(glyph) || self.draft.role(glyph) == Role::Wall && self.draft.named.contains(&cell) {
            return;
        }
        let tiles = [old, glyph].map(|glyph| table.glyphs.get(glyph).tile);
        if tiles[0] == tiles[1] || !tiles.iter().any(|tile| self.generator.weights.contains_key(tile)) {
            return self.draft.case.grid.set(cell, glyph);
        }
        for _ in 0..MOST_PROBES {
            let other = self.any_cell();
            if self.glyph_at(other) == glyph {
                return self.draft.swap(cell, other);
            }
        }
    }

    fn change_cell(&mut self) {
        let cell = self.likely_cell();
        match self.any_glyph() {
            Some(glyph) if self.draft.random.percent(70) => self.put(cell, glyph),
            _ => {
                let other = self.any_cell();
                self.draft.swap(cell, other);
            }
        }
    }

    /// Puts one glyph on some of the route, of a square, or of the cells that have another glyph.
    fn paint_area(&mut self) {
        let Some(glyph) = self.any_glyph() else { return };
        let (table, topology) = (self.draft.table, self.draft.case.grid.topology);
        // Each cell that a state must remember may double the search.
        if table.tile_of(glyph).clauses.iter().any(|clause| clause.once) && !always_floods(table, &self.draft.case) {
            let cell = self.likely_cell();
            return self.put(cell, glyph);
        }
        let middle = self.likely_cell();
        let cells: Vec<Cell> = match self.draft.random.below(5) {
            0 => topology.all().filter(|&cell| self.glyph_at(cell) == self.glyph_at(middle)).collect(),
            1 if !self.route.is_empty() => self.route.into(),
            _ => {
                let doublings = self.draft.random.below(topology.rows().max(topology.width).ilog2() as usize + 1);
                topology.around(middle, 1 << doublings).collect()
            }
        };
        let (chance, spares_walls) = (self.draft.random.pick(&[5, 30, 100, 100]), self.draft.random.percent(50));
        for cell in cells {
            if self.draft.random.percent(chance) && !(spares_walls && self.role_at(cell) == Role::Wall) {
                self.put(cell, glyph);
            }
        }
    }

    fn change_value(&mut self) {
        let free: Vec<_> = self.generator.free_inputs().collect();
        let input = self.draft.random.pick(&free);
        let bounds = self.generator.layout.fields().find(|field| field.input == input).and_then(|field| field.bounds);
        let (value, random) = (&mut self.draft.case.values[input.index()], &mut *self.draft.random);
        *value = match bounds {
            Some(bounds) if random.percent(30) => random.pick(&[bounds.least, bounds.most]),
            _ => clamp(nudged(*value, random), bounds),
        };
    }

    /// Drops one of the `lines`, or changes a number in it or in a copy of it.
    fn change_line(&mut self) -> Option<()> {
        let random = &mut *self.draft.random;
        let parts: Vec<usize> = (0..self.lines.len()).filter(|&part| !self.lines[part].is_empty()).collect();
        let part = *parts.get(random.below(parts.len()))?;
        let lines = &mut self.lines[part];
        let index = random.below(lines.len());
        let mut line = lines[index].clone();
        let field = random.below(line.len());
        line[field] = nudged(line[field], random);
        match random.below(4) {
            0 => drop(lines.remove(index)),
            1 => lines.insert(random.below(lines.len() + 1), line),
            _ => lines[index] = line,
        }
        (self.generator.fit_count(part, lines.len(), &mut self.draft.case)? == lines.len()).then_some(())
    }
}

/// A number near another. One that is not below 0 stays so, and within 32 bits unless it was beyond them.
fn nudged(number: i64, random: &mut Random) -> i64 {
    let step = if random.percent(70) { 1 } else { 1 + random.between(0, (number / 2).abs()) };
    let nudged = number.saturating_add(random.pick(&[-step, step]));
    nudged.clamp(if number < 0 { number.min(i32::MIN.into()) } else { 0 }, number.max(i32::MAX.into()))
}
