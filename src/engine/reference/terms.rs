//! What each term means in a state.

use super::{Game, State, Taken};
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
}

impl Game<'_> {
    pub fn view<'a>(&'a self, state: &'a State, here: Cell) -> View<'a> {
        View { game: self, state, pending: None, here, next: Cell::OUTSIDE, heading: None }
    }
}

impl View<'_> {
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
        match *term {
            Term::Held(stock) => self.held(stock.at(self.ordinal())).ok_or(Problem::Overflow),
            Term::All(stock) => Ok(self.has_all(stock.at(self.ordinal())).into()),
            Term::Input(input) => Ok(case.values[input.index()]),
            Term::IsGiven(input) => Ok(case.given.contains(&input).into()),
            Term::Here(aspect) => table.aspect(case, aspect, self.here),
            Term::Next(aspect) => table.aspect(case, aspect, self.next),
            Term::Elsewhere(_) | Term::Query(_) => table.read_grid(case, term, operands),
            Term::Heading(direction) => Ok((self.heading == Some(direction)).into()),
            Term::Local(_) | Term::Variable(_) | Term::Answer | Term::Case => {
                unreachable!("no rule of a play reads these")
            }
        }
    }
}
