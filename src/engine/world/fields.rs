//! Works out each formula once for each cell.
//!
//! One with few values splits the kinds, so that every short cut still holds. One with many is kept as a number for each
//! cell, and is read at each step.

use crate::engine::bound::{CellFormula, FieldRange, Kind};
use crate::model::batch::{Batched, LANES, Lanes, Leaf, Side, lane_of};
use crate::model::{
    Aspect, Case, Cell, Cells, Code, Estimate, Expr, FieldId, GlyphId, KindId, Outcome, Scope, Table, Term,
};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

pub struct Field {
    formula: Expr,
    /// By node. It is empty if the kinds have the values, or if working one out is as quick, or may fail.
    values: Vec<i64>,
}

/// The kinds of a grid, while they are being split.
pub struct Sorting<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    pub kinds: Vec<Kind>,
    pub cells: Cells,
    /// No formula may make more kinds than this.
    pub most_kinds: usize,
}

/// A formula, ready to be worked out.
struct Reader<'a> {
    code: Code<'a>,
    batched: Batched<'a>,
    size: usize,
    /// By kind.
    is_read: Vec<bool>,
}

impl Reader<'_> {
    /// It is 0 where no rule reads it.
    #[inline]
    fn read(&self, cell: Cell, kind: usize) -> Outcome {
        if self.is_read[kind] { (self.code)(&Scope::at(cell)) } else { Ok(0) }
    }

    /// Gives `visit` each cell's kind and value in turn, with whether a rule reads it, until it says no.
    #[inline]
    fn all(
        &mut self,
        kinds: &Cells,
        meter: &mut Meter,
        mut visit: impl FnMut(usize, bool, Outcome) -> bool,
    ) -> Result<bool, Limit> {
        for first in (0..kinds.len()).step_by(LANES) {
            meter.work(self.size * LANES)?;
            let cells: [Cell; LANES] = std::array::from_fn(|lane| Cell::new(first + lane));
            let here = &cells[..LANES.min(kinds.len() - first)];
            let goes_on = match self.batched.run(&Lanes { here, next: &[], clock: 0 }) {
                Some(values) => here.iter().zip(values).all(|(&cell, &value)| {
                    let kind = kinds.get(cell);
                    let is_read = self.is_read[kind];
                    visit(kind, is_read, Ok(if is_read { value.into() } else { 0 }))
                }),
                None => here.iter().all(|&cell| {
                    let kind = kinds.get(cell);
                    visit(kind, self.is_read[kind], self.read(cell, kind))
                }),
            };
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Sorting<'_> {
    pub fn add_field(
        &mut self,
        id: FieldId,
        formula: &CellFormula,
        meter: &mut Meter,
    ) -> Result<(Field, FieldRange), Limit> {
        let is_read = |kind: &Kind| match kind.glyph {
            Some(glyph) => kind.is_standable() && formula.tile.is_none_or(|tile| tile == glyph.tile),
            None => formula.tile.is_none() && self.table.start.is_outside(),
        };
        let mut reader = Reader {
            code: self.table.compile(&formula.expr, self.case),
            batched: self.table.batched(&formula.expr, self.case),
            size: formula.expr.size(),
            is_read: self.kinds.iter().map(is_read).collect(),
        };
        let mut field = Field { formula: formula.expr.clone(), values: Vec::new() };
        if let Some(values) = self.split(id, &mut reader, meter)? {
            return Ok((field, FieldRange { values, can_fail: false }));
        }

        if let Some(values) = self.bound_on_values(formula, &reader) {
            return Ok((field, FieldRange { values, can_fail: false }));
        }

        let is_kept = !matches!(formula.expr, Expr::Term(_));
        let (mut least, mut most, mut can_fail) = (i64::MAX, i64::MIN, false);
        meter.reserve(&mut field.values, if is_kept { self.cells.len() + 1 } else { 0 })?;
        let mut note = |_, is_read: bool, outcome: Outcome| {
            can_fail |= outcome.is_err();
            if is_read && let Ok(value) = outcome {
                (least, most) = (least.min(value), most.max(value));
            }
            if is_kept {
                field.values.push(outcome.unwrap_or(0));
            }
            true
        };
        let outside = KindId::OUTSIDE.index();
        note(outside, reader.is_read[outside], reader.read(Cell::OUTSIDE, outside));
        reader.all(&self.cells, meter, note)?;
        if can_fail {
            meter.release(std::mem::take(&mut field.values));
        }
        let values = if least <= most { Estimate::between(least, most) } else { Estimate::exactly(0) };
        Ok((field, FieldRange { values, can_fail }))
    }

    /// A range for plain `value` that takes no look at each cell's, unless it may be needlessly negative.
    fn bound_on_values(&self, formula: &CellFormula, reader: &Reader) -> Option<Estimate> {
        if formula.expr != Expr::Term(Term::Here(Aspect::Value)) || reader.is_read[KindId::OUTSIDE.index()] {
            return None;
        }
        let mut is_read = vec![false; self.table.tiles.len()];
        for (kind, _) in self.kinds.iter().zip(&reader.is_read).filter(|(_, is_read)| **is_read) {
            is_read[kind.glyph?.tile.index()] = true;
        }
        let last = GlyphId(self.case.grid.cells.greatest());
        self.table.glyphs.values_up_to(last, |tile| is_read[tile.index()]).filter(|values| values.least >= 0)
    }

    /// Splits the kinds by a formula, and gives its range. `None` if it fails somewhere, or would make too many.
    fn split(&mut self, id: FieldId, reader: &mut Reader, meter: &mut Meter) -> Result<Option<Estimate>, Limit> {
        let Ok(outside) = reader.read(Cell::OUTSIDE, KindId::OUTSIDE.index()) else { return Ok(None) };
        // Each new kind: the old one and the value, and how many cells it has.
        let mut parts = vec![((KindId::OUTSIDE.index(), outside), 0)];
        let mut ids: FxHashMap<(usize, i64), usize> = FxHashMap::default();
        let mut cells = Cells::default();
        let most_kinds = self.most_kinds.max(self.kinds.len());
        let is_split = reader.all(&self.cells, meter, |kind, _, outcome| {
            let Ok(value) = outcome else { return false };
            let part = *ids.entry((kind, value)).or_insert(parts.len());
            if part == parts.len() {
                parts.push(((kind, value), 0));
            }
            parts[part].1 += 1;
            cells.push(part as u64);
            part < most_kinds
        })?;
        if !is_split {
            return Ok(None);
        }

        let mut kinds = Vec::new();
        for &((old, value), cells) in &parts {
            let mut kind = Kind { cells, ..self.kinds[old].clone() };
            kind.fields.push((id, value));
            meter.work(kind.fields.len())?;
            kinds.push(kind);
        }
        meter.charge(kinds.len().saturating_sub(self.kinds.len().max(256)) * size_of::<Kind>())?;
        (self.kinds, self.cells) = (kinds, cells);
        let read =
            parts.iter().filter(|((old, _), _)| reader.is_read[*old]).map(|&((_, value), _)| Estimate::exactly(value));
        Ok(Some(read.reduce(Estimate::join).unwrap_or(Estimate::exactly(0))))
    }
}

impl super::World<'_> {
    /// Compiles a term that reads a cell.
    pub fn compile_term(&self, term: &Term) -> Code<'_> {
        let Some(Aspect::Field(id)) = term.aspect() else { return self.bound.table.compile_aspect(term, self.case) };
        let Field { formula, values } = &self.fields[id.index()];
        match (values.is_empty(), matches!(term, Term::Next(_))) {
            (false, false) => Box::new(|scope| Ok(values[scope.here.node()])),
            (false, true) => Box::new(|scope| Ok(values[scope.next.node()])),
            (true, false) => self.bound.table.compile(formula, self.case),
            (true, true) if *formula == Expr::Term(Term::Here(Aspect::Value)) => {
                self.bound.table.compile_aspect(&Term::Next(Aspect::Value), self.case)
            }
            (true, true) => {
                let code = self.bound.table.compile(formula, self.case);
                Box::new(move |scope| code(&Scope::at(scope.next)))
            }
        }
    }

    /// As `compile_term`, for a batch.
    pub fn leaf(&self, term: &Term) -> Leaf<'_> {
        let (table, side) = (self.bound.table, Side::of(term));
        match term.aspect() {
            Some(Aspect::Field(id)) => match &self.fields[id.index()] {
                Field { formula: Expr::Term(Term::Here(aspect)), .. } => table.leaf(*aspect, side, self.case),
                Field { formula, values } if values.is_empty() => {
                    let code = table.compile(formula, self.case);
                    side.leaf(move |cell| lane_of(code(&Scope::at(cell))))
                }
                Field { values, .. } => side.leaf(|cell| lane_of(Ok(values[cell.node()]))),
            },
            Some(aspect) => table.leaf(aspect, side, self.case),
            None => {
                let code = self.compile_term(term);
                side.leaf(move |cell| lane_of(code(&Scope::at(cell))))
            }
        }
    }

    /// Works out a bound expression that reads nothing but cells.
    pub fn eval_at(&self, expr: &Expr, cell: Cell) -> Outcome {
        expr.eval_on_grid(&mut |term, _| match term.aspect() {
            Some(Aspect::Field(id)) => {
                let Field { formula, values } = &self.fields[id.index()];
                values
                    .get(cell.node())
                    .map_or_else(|| self.bound.table.eval_at(formula, self.case, cell, &[]), |&value| Ok(value))
            }
            _ => unreachable!("all that reads only cells has been made a field"),
        })
    }
}
