//! The turns of an aggregate's loops that its value comes from.

use super::aggregates::{Level, Loops, Range, Turn};
use crate::model::{Cell, Fold, LoopName, Scope, Stop};
use crate::query::evaluate::Value;
use crate::query::tally::rank;
use std::cmp::Reverse;

/// Why a visit of the turns ends early.
enum Halt {
    Found(Vec<Turn>),
    Stopped(Stop),
}

/// Is given a turn of each loop, the cell that they leave here on, and the value that they come to.
type Visit<'v> = dyn FnMut(&[Turn], Cell, Value) -> Result<(), Halt> + 'v;

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Range<'_, '_> {
    /// Whether the rules and fields see its numbers.
    pub fn changes_case(&self) -> bool {
        matches!(self.name, LoopName::Known(_))
    }
}

impl Loops<'_, '_> {
    pub fn changes_case(&self) -> bool {
        self.levels.iter().any(|level| matches!(level, Level::Numbers(range) if range.changes_case()))
    }

    /// The first turns that come to a value, one for each loop.
    pub fn first_turns_with(&self, wanted: Value, scope: &Scope) -> Result<Option<Vec<Turn>>, Stop> {
        if self.top(scope)? == Some(0) {
            return Ok(None);
        }
        self.visit_all(scope, &mut |turns, _, value| {
            if value == wanted { Err(Halt::Found(turns.into())) } else { Ok(()) }
        })
    }

    /// The cells that add to a total, in reading order. If it is `never`, they are those that make it so.
    pub fn cells_behind(&self, total: Value, scope: &Scope) -> Result<Vec<Cell>, Stop> {
        if self.levels.iter().all(|level| matches!(level, Level::Numbers(_))) {
            return Ok(Vec::new());
        }
        let (fold, top) = (self.aggregate.fold, self.top(scope)?);
        let matters = |value: Value| match (fold, total) {
            (Fold::List, _) => true,
            (_, None) => value.is_none(),
            (Fold::Sum, _) => value != Some(0),
            _ => true,
        };
        let (mut cells, mut ranked) = (Vec::new(), Vec::new());
        self.visit_all(scope, &mut |_, here, value| {
            let meter = &mut self.evaluator.meter();
            let kept = match top {
                Some(_) => meter.push(&mut ranked, (here, value)),
                None if matters(value) && cells.last() != Some(&here) => meter.push(&mut cells, here),
                None => Ok(()),
            };
            Ok(kept.map_err(Stop::from)?)
        })?;
        ranked.sort_by_key(|&(_, value)| Reverse(rank(value)));
        let greatest = ranked.into_iter().take(top.unwrap_or(0));
        cells.extend(greatest.filter(|&(_, value)| matters(value)).map(|(cell, _)| cell));
        cells.sort_unstable();
        cells.dedup();
        Ok(cells)
    }

    /// Runs `work` within these turns of the innermost loops.
    pub fn follow(
        &self,
        turns: &[Turn],
        scope: &Scope,
        work: &mut dyn FnMut(&Scope) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Some((&turn, inner)) = turns.split_first() else { return work(scope) };
        self.take(self.levels.len() - turns.len(), turn, scope, |scope| self.follow(inner, scope, work))
    }

    /// Gives what `visit` has found, if anything.
    fn visit_all(&self, scope: &Scope, visit: &mut Visit) -> Result<Option<Vec<Turn>>, Stop> {
        match self.visit_within(&mut Vec::new(), scope, visit) {
            Ok(()) => Ok(None),
            Err(Halt::Found(turns)) => Ok(Some(turns)),
            Err(Halt::Stopped(stop)) => Err(stop),
        }
    }

    fn visit_within(&self, turns: &mut Vec<Turn>, scope: &Scope, visit: &mut Visit) -> Result<(), Halt> {
        let depth = turns.len();
        if depth == self.levels.len() {
            return self.value(scope)?.map_or(Ok(()), |value| visit(turns, scope.here, value));
        }
        self.for_each_turn(depth, scope, |turn| {
            turns.push(turn);
            self.take(depth, turn, scope, |scope| Ok(self.visit_within(turns, scope, visit)))??;
            turns.pop();
            Ok(())
        })
    }
}
