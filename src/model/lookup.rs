//! What a table means for one case: its numbers, the cells at a place, and what is held at first.

use super::{
    Case, Cell, CellsInOrder, Expr, Fault, GlyphId, Hold, Place, PlaceId, Problem, RuleId, Slot, Start, Starts, Stop,
    Table, Term,
};
use crate::support::Meter;
use std::collections::BTreeMap;

impl Case {
    /// Works out an expression over input names.
    pub(crate) fn eval(&self, expr: &Expr, rule: RuleId) -> Result<i64, Fault> {
        let read = |term: &Term| if let Term::Input(input) = term { Some(self.values[input.index()]) } else { None };
        expr.eval(&read).map_err(|problem| problem.at(rule, Cell::OUTSIDE))
    }
}

impl Table {
    /// The cells at a place.
    pub fn cells_at<'a>(&self, place: PlaceId, case: &'a Case) -> Result<CellsInOrder<'a>, Fault> {
        let (place, rule) = &self.places[place.index()];
        let topology = case.grid.topology;
        Ok(match place {
            Place::Tile(tile) => self.cells_of(&self.tiles[tile.index()].glyphs, case),
            Place::Glyph(glyph) => self.cells_of(&[*glyph], case),
            Place::Border => Box::new(topology.border()),
            Place::Outside => Box::new(std::iter::empty()),
            Place::Cell([row, column]) => {
                let (row, column) = (case.eval(row, *rule)?, case.eval(column, *rule)?);
                Box::new(topology.cell(row.saturating_sub(1), column.saturating_sub(1)).into_iter())
            }
        })
    }

    /// The cells that hold any of `glyphs`.
    pub fn cells_of<'a>(&self, glyphs: &[GlyphId], case: &'a Case) -> CellsInOrder<'a> {
        let mut wanted = vec![false; self.glyphs.id_count()];
        for glyph in glyphs {
            wanted[glyph.index()] = true;
        }
        case.grid.cells.positions(wanted)
    }

    /// Each way to place the walkers at the beginning.
    pub fn starts(&self, case: &Case, meter: &mut Meter) -> Result<Starts, Stop> {
        let (Start::At(place) | Start::AtEvery(place)) = self.start else {
            return Ok(Starts::together(vec![Cell::OUTSIDE]));
        };
        let cells = meter.collect(self.cells_at(place, case)?.filter(|&cell| !self.tile_at(case, cell).blocks))?;
        Ok(if self.start == Start::At(place) { Starts::any_of(cells) } else { Starts::together(cells) })
    }

    /// The first cell at the start's place, if all of them block.
    pub fn blocked_start(&self, case: &Case) -> Option<Cell> {
        let mut cells = self.cells_at(self.start.place()?, case).ok()?.peekable();
        let first = *cells.peek()?;
        cells.all(|cell| self.tile_at(case, cell).blocks).then_some(first)
    }

    /// What is held from the beginning. Counts of 0 are left out.
    pub fn held(&self, case: &Case) -> Result<BTreeMap<Slot, i64>, Fault> {
        let mut counts = BTreeMap::new();
        self.for_each_held(case, |slot, amount| {
            let count: &mut i64 = counts.entry(slot).or_default();
            *count = count.checked_add(amount).ok_or(Problem::Overflow)?;
            Ok(())
        })?;
        counts.retain(|_, count| *count != 0);
        Ok(counts)
    }

    /// Gives `add` each amount that is held from the beginning, with its rule.
    pub fn for_each_held(
        &self,
        case: &Case,
        mut add: impl FnMut(Slot, i64) -> Result<(), Problem>,
    ) -> Result<(), Fault> {
        let mut hold = |slot: Slot, amount: i64, rule: RuleId| {
            let added = if amount < 0 { Err(Problem::NegativeAmount(amount)) } else { add(slot, amount) };
            added.map_err(|problem| problem.at(rule, Cell::OUTSIDE))
        };
        for Hold { slot, amount } in &self.holds {
            if case.held.iter().all(|(replaced, _)| replaced != slot) {
                hold(*slot, case.eval(&amount.expr, amount.rule)?, amount.rule)?;
            }
        }
        for &(slot, amount) in &case.held {
            hold(slot, amount, self.start_rule)?;
        }
        for &(item, id) in &case.holding {
            let glyph = &self.glyphs[id];
            for (clause, stock) in self.tile_of(id).pickups().filter(|(_, stock)| stock.item() == item) {
                let read = |term: &Term| match term {
                    Term::Input(input) => Some(case.values[input.index()]),
                    _ => Some(glyph.value),
                };
                let amount = clause.expr.eval(&read).map_err(|problem| problem.at(clause.rule, Cell::OUTSIDE))?;
                hold(stock.slot(glyph.ordinal), amount, clause.rule)?;
            }
        }
        Ok(())
    }
}
