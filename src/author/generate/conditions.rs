//! Starts and goals that are conditions on a cell's value, row or column: a draft makes sure that some cell meets each.

use super::draft::Draft;
use super::palette::is_writable;
use crate::model::{Aspect, Cell, Expr, GlyphId, Place, Reads, Term};

/// Glyphs that are tried on a cell, besides the numbers that the condition names.
const MOST_TRIED: usize = 300;

/// A condition, and a cell that is kept clear to meet it.
pub struct Anchor {
    condition: Expr,
    pub cell: Cell,
}

fn collect_constants(expr: &Expr, constants: &mut Vec<i64>) {
    constants.extend(expr.constant());
    expr.for_each_child(|child| collect_constants(child, constants));
}

impl Draft<'_> {
    /// That of the start comes first.
    pub fn choose_anchors(&mut self) -> Vec<Anchor> {
        let table = self.table;
        let start = table.start.place().and_then(|place| match &table.places[place.index()].0 {
            Place::Where(condition) => Some(condition),
            _ => None,
        });
        let goal = table.goal.as_ref().map(|goal| &goal.expr);
        start.into_iter().chain(goal).filter_map(|condition| self.anchor(condition)).collect()
    }

    fn anchor(&mut self, condition: &Expr) -> Option<Anchor> {
        let table = self.table;
        let bound = self.case.bind(condition, &[]);
        let reading_only = |allowed: &dyn Fn(&Term) -> bool| {
            let parts = bound.conjuncts().into_iter().filter(|part| !part.reads(|term| !allowed(term)));
            Expr::And(parts.cloned().collect())
        };
        let condition =
            reading_only(&|term| matches!(term.reads(), Reads::Here | Reads::Grid) && term.query().is_none());
        if !condition
            .reads(|term| matches!(term, Term::Here(Aspect::Value | Aspect::Layer | Aspect::Row | Aspect::Column)))
        {
            return None;
        }
        let position = reading_only(&|term| match *term {
            Term::Here(Aspect::At(place)) => !matches!(table.places[place.index()].0, Place::Tile(_) | Place::Glyph(_)),
            _ => matches!(term, Term::Here(Aspect::Layer | Aspect::Row | Aspect::Column)),
        });
        let cells = self.cells_meeting(&position).collect::<Vec<_>>();
        (!cells.is_empty()).then(|| Anchor { condition, cell: self.random.pick(&cells) })
    }

    fn cells_meeting(&self, condition: &Expr) -> impl Iterator<Item = Cell> {
        let tried = self.table.try_cells(condition, &self.case, &[]);
        tried.filter(|(_, holds)| *holds == Ok(true)).map(|(cell, _)| cell)
    }

    /// Unless the condition is met already, looks for a glyph that meets it on the anchor's cell, or else for
    /// glyphs on the cells around that it reads.
    pub fn meet(&mut self, Anchor { condition, cell }: &Anchor) {
        let table = self.table;
        if self.cells_meeting(condition).any(|cell| !table.tile_at(&self.case, cell).blocks) {
            return;
        }
        let mut glyphs: Vec<GlyphId> = self.glyphs.concat();
        self.random.shuffle(&mut glyphs);
        glyphs.truncate(MOST_TRIED);
        let mut constants = Vec::new();
        collect_constants(condition, &mut constants);
        let near = constants.iter().flat_map(|number| [0, 1, -1].map(|step| number.saturating_add(step)));
        glyphs.extend(near.filter_map(|number| table.glyphs.find_number(number)));
        glyphs.retain(|&glyph| is_writable(table, glyph, self.style) && !table.tile_of(glyph).blocks);
        let before = self.case.grid.glyph(*cell);
        for glyph in glyphs {
            self.put(*cell, glyph);
            if table.eval_at(condition, &self.case, *cell, &[]).is_ok_and(|truth| truth != 0) {
                return;
            }
        }
        self.put(*cell, before);
        self.plant(condition, *cell);
    }
}
