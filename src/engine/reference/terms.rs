//! What each term means in a state.

use super::{Game, State, Taken};
use crate::model::{Aspect, Reading};
use crate::model::{Cell, Direction, Expr, Fault, Problem, RuleId, Slot, Stock, Term};

/// All that a rule can read.
#[derive(Clone, Copy)]
pub struct View<'a> {
    game: &'a Game<'a>,
    state: &'a State,
    /// The effects of the current step so far, for an amount to read.
    pub pending: Option<&'a Taken>,
    pub here: Cell,
    pub next: Cell,
    pub heading: Option<Direction>,
    facing: Option<Direction>,
}

impl Game<'_> {
    pub fn view<'a>(&'a self, state: &'a State, here: Cell) -> View<'a> {
        View { game: self, state, pending: None, here, next: Cell::OUTSIDE, heading: None, facing: state.facing(0) }
    }
}

impl View<'_> {
    pub fn of_walker(self, walker: u32) -> Self {
        Self { facing: self.state.facing(walker), ..self }
    }

    pub fn eval(&self, expr: &Expr, rule: RuleId) -> Result<i64, Fault> {
        expr.eval_on_grid(&mut |term, operands| self.read(term, operands))
            .map_err(|problem| problem.at(rule, self.blamed()))
    }

    /// The cell to show with a fault.
    pub fn blamed(&self) -> Cell {
        if self.here.is_outside() { self.next } else { self.here }
    }

    /// The ordinal of the glyph that `matching` goes by.
    pub fn ordinal(&self) -> u32 {
        if self.here.is_outside() { 0 } else { self.game.table.glyph_at(self.game.case, self.here).ordinal }
    }

    pub fn count(&self, slot: Slot) -> i64 {
        let changed = self.pending.and_then(|taken| taken.changes.iter().rfind(|change| change.slot == slot));
        changed.map_or_else(|| self.state.counts.get(&slot).copied().unwrap_or(0), |change| change.after)
    }

    pub fn has_applied(&self, cell: Cell, rule: RuleId) -> bool {
        self.state.applied.contains(&(cell, rule))
            || self.pending.is_some_and(|taken| taken.applied.contains(&(cell, rule)))
    }

    /// `None` if a family's total overflows.
    pub fn held(&self, stock: Stock) -> Option<i64> {
        if let Stock::One(slot) = stock {
            return Some(self.count(slot));
        }
        let changed = self.pending.iter().flat_map(|taken| &taken.changes).map(|change| &change.slot);
        let members: std::collections::BTreeSet<&Slot> =
            self.state.counts.keys().chain(changed).filter(|&&slot| stock.covers(slot)).collect();
        members.into_iter().try_fold(0_i64, |total, &slot| total.checked_add(self.count(slot)))
    }

    /// Whether every pickup of it on the grid has been taken.
    fn has_all(&self, stock: Stock) -> bool {
        let Game { table, case, .. } = self.game;
        let is_its_pickup = |&&(cell, rule): &&(Cell, RuleId)| {
            let slot = |given: Stock| given.slot(table.glyph_at(case, cell).ordinal);
            table.tile_at(case, cell).pickups().any(|(clause, given)| clause.rule == rule && stock.covers(slot(given)))
        };
        let on_grid: usize =
            self.game.pickups().range(stock.slot(0)..=stock.slot(u32::MAX)).map(|(_, count)| count).sum();
        let applied = self.state.applied.iter().chain(self.pending.iter().flat_map(|taken| &taken.applied));
        applied.clone().size_hint().0 >= on_grid && applied.filter(is_its_pickup).count() == on_grid
    }

    /// `operands` are those of a term under `on`.
    fn read(&self, term: &Term, operands: &[i64]) -> Result<i64, Problem> {
        let Game { table, case, .. } = self.game;
        let cell = match (term, operands) {
            (_, &[row, column, ..]) => case.grid.topology.cell_at([row, column]),
            (Term::Next(_), _) => self.next,
            _ => self.here,
        };
        self.game.note(|watch| match term.aspect() {
            _ if term.query().is_some() || matches!(term, Term::All(_) | Term::BoxesAt(_)) => {
                watch.reads_whole_grid = true
            }
            Some(Aspect::Near(_)) if !cell.is_outside() => watch.used.extend(case.grid.topology.neighbours(cell)),
            Some(_) => watch.used.extend([cell]),
            None => {}
        });
        match *term {
            Term::Held(stock) => self.held(stock.at(self.ordinal())).ok_or(Problem::Overflow),
            Term::All(stock) => Ok(self.has_all(stock.at(self.ordinal())).into()),
            Term::Input(input) => Ok(case.values[input.index()]),
            Term::IsGiven(input) => Ok(case.given.contains(&input).into()),
            Term::Here(aspect) => table.aspect(case, aspect, self.here),
            Term::Next(aspect) => table.aspect(case, aspect, self.next),
            Term::Elsewhere(_) | Term::Query(_) => table.read_grid(case, term, operands),
            Term::Heading(direction) => Ok((self.heading == Some(direction)).into()),
            Term::Facing(direction) => Ok((self.facing == Some(direction)).into()),
            Term::Cost => Ok(self.state.cost),
            Term::Depth => Ok(case.grid.topology.depth() as i64),
            Term::Boxed => Ok(self.state.boxes.binary_search(&cell).is_ok().into()),
            Term::BoxesAt(place) => {
                self.state.boxes.iter().map(|&cell| table.aspect(case, Aspect::At(place), cell)).sum()
            }
            Term::WithBoxes(id) => table
                .work_out(case, Reading { id, here: cell, arguments: &operands[2..], boxes: Some(&self.state.boxes) }),
            Term::Local(_) | Term::Variable(_) | Term::Answer | Term::Case => {
                unreachable!("no rule of a play reads these")
            }
        }
    }
}
