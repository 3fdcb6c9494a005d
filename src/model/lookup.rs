//! What a table means for one case: its numbers, its cells, and what is held at first.

use super::expr::coordinate;
use super::{
    Aspect, Case, Cell, Code, Expr, Fault, Hold, Offset, Outcome, Place, Problem, Resolved, RuleId, Slot, Start,
    Starts, Stop, Table, Term,
};
use crate::support::Meter;
use std::collections::BTreeMap;

impl Case {
    /// The value of a term that reads only the case's numbers.
    pub(crate) fn read(&self, term: &Term) -> Option<i64> {
        match *term {
            Term::Input(input) => Some(self.values[input.index()]),
            Term::IsGiven(input) => Some(self.given.contains(&input).into()),
            Term::Depth => Some(self.grid.topology.depth() as i64),
            Term::Case => self.number.try_into().ok(),
            Term::Query(id) => {
                if let Resolved::Number(outcome) = self.derived.get(id)? {
                    outcome.ok()
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// As `read`, for an expression to hold. That may be `never`.
    pub(crate) fn constant(&self, term: &Term) -> Option<Expr> {
        match *term {
            Term::Query(id) if matches!(self.derived.get(id), Some(Resolved::Number(Err(Problem::Never)))) => {
                Some(Expr::Never)
            }
            _ => self.read(term).map(Expr::Number),
        }
    }

    /// Works out an expression over input names and aggregates.
    pub(crate) fn eval(&self, expr: &Expr, rule: RuleId) -> Result<i64, Fault> {
        let mut read = |term: &Term, _: &[i64]| match term.query().and_then(|id| self.derived.get(id)) {
            Some(Resolved::Number(outcome)) => *outcome,
            _ => self.read(term).ok_or(Problem::Overflow),
        };
        expr.eval_on_grid(&mut read).map_err(|problem| problem.at(rule, Cell::OUTSIDE))
    }

    pub(crate) fn offset(&self, [layers, rows, columns]: &[Expr; 3], rule: RuleId) -> Result<Offset, Fault> {
        Ok([self.eval(layers, rule)?, self.eval(rows, rule)?, self.eval(columns, rule)?].into())
    }

    /// An expression with the case's numbers put in, and with these locals.
    pub(crate) fn bind(&self, expr: &Expr, locals: &[i64]) -> Expr {
        expr.fold(super::Folding::KeepingFaults, &mut |term| match *term {
            Term::Local(index) => Expr::Number(locals[index as usize]),
            _ => self.constant(term).unwrap_or(Expr::Term(*term)),
        })
    }
}

impl Table {
    /// What a rule reads of a cell, which may be the outside.
    #[inline]
    pub fn aspect(&self, case: &Case, aspect: Aspect, cell: Cell) -> Outcome {
        let topology = case.grid.topology;
        Ok(match aspect {
            Aspect::At(place) => self.is_at(&self.places[place.index()].0, case, cell)?.into(),
            Aspect::Query(id) => self.read_query(case, id, None, cell, &[])?,
            Aspect::Region(id, measure) => self.read_query(case, id, Some(measure), cell, &[])?,
            _ if cell.is_outside() => 0,
            Aspect::Value => self.value_at(case, cell),
            Aspect::Layer => topology.offset_of(cell).layers + 1,
            Aspect::Row => topology.offset_of(cell).rows + 1,
            Aspect::StackRow => topology.coordinates(cell).0 as i64 + 1,
            Aspect::Column => topology.coordinates(cell).1 as i64 + 1,
            Aspect::Near(tile) => topology.neighbours(cell).any(|other| self.glyph_at(case, other).tile == tile).into(),
            Aspect::Field(_) => unreachable!("the engine reads its own fields"),
        })
    }

    #[inline]
    fn value_at(&self, case: &Case, cell: Cell) -> i64 {
        if cell.is_outside() { 0 } else { self.glyphs.value(case.grid.glyph(cell)) }
    }

    #[inline]
    pub fn is_at(&self, place: &Place, case: &Case, cell: Cell) -> Result<bool, Problem> {
        Ok(match place {
            Place::Outside => cell.is_outside(),
            Place::Cell(coordinates) => self.cell_named(coordinates, case, &[])? == cell && !cell.is_outside(),
            _ if cell.is_outside() => false,
            Place::Tile(tile) => self.glyph_at(case, cell).tile == *tile,
            Place::Glyph(glyph) => case.grid.glyph(cell) == *glyph,
            Place::Listed(list) => case.derived.lists[*list as usize].binary_search(&cell).is_ok(),
            Place::Border => case.grid.topology.is_on_border(cell),
            Place::Where(condition) => self.eval_at(condition, case, cell, &[])? != 0,
        })
    }

    /// Works out an expression that reads no play, with here on a cell.
    pub fn eval_at(&self, expr: &Expr, case: &Case, here: Cell, locals: &[i64]) -> Outcome {
        expr.eval_on_grid(&mut |term, operands| match *term {
            Term::Local(index) => Ok(locals[index as usize]),
            Term::Here(aspect) => self.aspect(case, aspect, here),
            _ => self.read_grid(case, term, operands),
        })
    }

    /// A term that reads neither here nor a play, with its operands if it is under `on`.
    #[inline]
    pub fn read_grid(&self, case: &Case, term: &Term, operands: &[i64]) -> Outcome {
        match (*term, operands) {
            (Term::Query(id), _) => self.read_query(case, id, None, Cell::OUTSIDE, &[]),
            (Term::Elsewhere(aspect), &[row, column, ref arguments @ ..]) => {
                let cell = case.grid.topology.cell_at([row, column]);
                if let Aspect::Query(id) = aspect {
                    self.read_query(case, id, None, cell, arguments)
                } else {
                    self.aspect(case, aspect, cell)
                }
            }
            _ => case.read(term).ok_or(Problem::Overflow),
        }
    }

    /// The row and column of a place, from 1.
    pub fn coordinates(&self, [row, column]: &[Expr; 2], case: &Case, locals: &[i64]) -> Result<[i64; 2], Problem> {
        let eval = |part: &Expr| coordinate(self.eval_at(part, case, Cell::OUTSIDE, locals));
        Ok([eval(row)?, eval(column)?])
    }

    /// The outside, if the coordinates are off the grid.
    pub fn cell_named(&self, coordinates: &[Expr; 2], case: &Case, locals: &[i64]) -> Result<Cell, Problem> {
        Ok(case.grid.topology.cell_at(self.coordinates(coordinates, case, locals)?))
    }

    /// Compiles the reading of a cell. `term` is any but the engine's own fields.
    pub fn compile_aspect<'a>(&'a self, term: &Term, case: &'a Case) -> Code<'a> {
        match *term {
            Term::Query(id) | Term::Elsewhere(Aspect::Query(id)) => {
                Box::new(move |scope| self.read_query(case, id, None, scope.here, scope.arguments))
            }
            Term::Here(Aspect::Value) | Term::Elsewhere(Aspect::Value) => {
                Box::new(|scope| Ok(self.value_at(case, scope.here)))
            }
            Term::Next(Aspect::Value) => Box::new(|scope| Ok(self.value_at(case, scope.next))),
            Term::Next(aspect) => Box::new(move |scope| self.aspect(case, aspect, scope.next)),
            Term::Here(aspect) | Term::Elsewhere(aspect) => {
                Box::new(move |scope| self.aspect(case, aspect, scope.here))
            }
            _ => unreachable!("a bound expression that reads no play reads only cells"),
        }
    }

    /// Compiles a bound expression that reads no play.
    pub fn compile<'a>(&'a self, expr: &Expr, case: &'a Case) -> Code<'a> {
        expr.compile(case.grid.topology, &|term| self.compile_aspect(term, case))
    }

    /// Each way to place the walkers at the beginning.
    pub fn starts(&self, case: &Case, meter: &mut Meter) -> Result<Starts, Stop> {
        let (Start::At(place) | Start::AtEvery(place)) = self.start else {
            return Ok(Starts::together(vec![Cell::OUTSIDE]));
        };
        let boxes = self.first_boxes(case, meter)?;
        let is_free = |cell: &Cell| !self.tile_at(case, *cell).blocks && boxes.binary_search(cell).is_err();
        let cells = meter.collect(self.cells_at(place, case)?.filter(is_free))?;
        Ok(if self.start == Start::At(place) { Starts::any_of(cells) } else { Starts::together(cells) })
    }

    /// Where the boxes stand at the beginning, in order.
    pub fn first_boxes(&self, case: &Case, meter: &mut Meter) -> Result<Vec<Cell>, Stop> {
        let Some(boxes) = &self.boxes else { return Ok(Vec::new()) };
        Ok(meter.collect(self.cells_at(boxes.place, case)?)?)
    }

    /// Whether a box can be pushed onto a cell that is free.
    pub fn bears_box(&self, case: &Case, cell: Cell) -> bool {
        let over = self.boxes.as_ref().and_then(|boxes| boxes.over);
        !self.tile_at(case, cell).blocks && over.is_none_or(|over| self.aspect(case, Aspect::At(over), cell) == Ok(1))
    }

    /// Whether a walker can begin on a cell, or enter at it: it does not block, and has no box at the beginning.
    pub fn is_free_at_first(&self, case: &Case, cell: Cell) -> bool {
        let is_boxed =
            self.boxes.as_ref().is_some_and(|boxes| self.aspect(case, Aspect::At(boxes.place), cell) == Ok(1));
        !self.tile_at(case, cell).blocks && !is_boxed
    }

    /// The first cell at the start's place, if none of them is free.
    pub fn blocked_start(&self, case: &Case) -> Option<Cell> {
        let mut cells = self.cells_at(self.start.place()?, case).ok()?.peekable();
        let first = *cells.peek()?;
        cells.all(|cell| !self.is_free_at_first(case, cell)).then_some(first)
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
            let glyph = self.glyphs.get(id);
            for (clause, stock) in self.tile_of(id).pickups().filter(|(_, stock)| stock.item() == item) {
                let read = |term: &Term| case.read(term).or(Some(glyph.value));
                let amount = clause.expr.eval(&read).map_err(|problem| problem.at(clause.rule, Cell::OUTSIDE))?;
                hold(stock.slot(glyph.ordinal), amount, clause.rule)?;
            }
        }
        Ok(())
    }
}
