//! What an answer rests on, for a picture: the fields that it read, the cells that it counted, and the route that decided it.
//!
//! It follows the expression inwards: through the best turn of a `min` or `max`, the number that a `bisect` finds, and the
//! changes of a `with`.

use super::Evaluator;
use super::aggregates::{Level, Loops, Turn};
use super::routine::{Form, Routine};
use crate::engine::Wanted;
use crate::model::{
    Asked, Case, Cell, Expr, FieldValues, Fold, Formula, LoopName, QueryId, Route, Scope, Stop, Table, Term,
};
use crate::query::evaluate::{Value, outcome_of};
use crate::query::tally::rank;
use std::cmp::Reverse;
use std::sync::Arc;

#[derive(Default)]
pub struct Evidence {
    /// From the outside in.
    pub shown: Vec<Shown>,
    /// The case as the deciding loops and `with` leave it, ready to be played, if they change it.
    pub case: Option<Case>,
}

/// One query, and what came of it.
pub enum Shown {
    Field(QueryId, Arc<FieldValues>),
    /// A sum, product or list, with the cells whose turns were taken and did not come to 0, in reading order.
    Counted {
        id: QueryId,
        value: Value,
        cells: Vec<Cell>,
    },
    /// The first turn at which a `min` or `max` has its value, or the number that a `bisect` finds. The cell may be the outside.
    Best {
        id: QueryId,
        value: Value,
        cell: Cell,
        numbers: Vec<(LoopName, i64)>,
    },
    Changed {
        id: QueryId,
        cells: Vec<Cell>,
    },
    /// With the table whose own question it is, and the case for that.
    Question {
        id: QueryId,
        value: Value,
        route: Option<Route>,
        table: Box<Table>,
        case: Box<Case>,
    },
}

/// The turns of an aggregate's loops that lead to one value.
#[derive(Clone)]
struct Path {
    turns: Vec<Turn>,
    here: Cell,
    value: Value,
}

impl Evaluator<'_> {
    pub fn evidence(&self, formula: &Formula) -> Result<Evidence, Stop> {
        let mut evidence = Evidence::default();
        self.look_into(&formula.expr, &Scope::at(Cell::OUTSIDE), formula, &mut evidence)?;
        Ok(evidence)
    }

    /// Looks into each query that an expression reads as it is worked out, until one of them leads to a route or a changed case.
    fn look_into(&self, expr: &Expr, scope: &Scope, formula: &Formula, evidence: &mut Evidence) -> Result<(), Stop> {
        let topology = self.original.grid.topology;
        let mut read: Vec<(QueryId, Cell)> = Vec::new();
        // A fault in it has been reported with the answer.
        let _ = expr.eval_on_grid(&mut |&term, operands| {
            let (term, here) = match (term, operands) {
                (Term::Elsewhere(aspect), &[row, column, ..]) => (Term::Here(aspect), topology.cell_at([row, column])),
                _ => (term, scope.here),
            };
            read.extend(term.query().filter(|id| read.iter().all(|(known, _)| known != id)).map(|id| (id, here)));
            let value = self.compile(&Expr::Term(term), formula.rule).run(&Scope { here, ..*scope });
            outcome_of(value)
        });
        for (id, here) in read {
            if evidence.is_decided() {
                break;
            }
            self.look_into_query(id, &Scope { here, ..*scope }, formula, evidence)?;
        }
        Ok(())
    }

    fn look_into_query(
        &self,
        id: QueryId,
        scope: &Scope,
        formula: &Formula,
        evidence: &mut Evidence,
    ) -> Result<(), Stop> {
        let routine = Routine::new(self, id);
        self.work(1)?;
        match routine.form() {
            Form::Field(_) => self.show_fields([id], evidence)?,
            Form::Aggregate(loops)
                if matches!(loops.aggregate.fold, Fold::Min | Fold::Max) && loops.top(scope)?.is_none() =>
            {
                self.look_into_best(loops, scope, formula, evidence)?;
            }
            Form::Aggregate(loops) => {
                let value = if loops.aggregate.fold == Fold::List { None } else { routine.value(scope)? };
                evidence.shown.push(Shown::Counted { id, value, cells: self.counted(loops, scope)? });
                if loops
                    .levels
                    .iter()
                    .all(|level| !matches!(level, Level::Numbers(range) if matches!(range.name, LoopName::Known(_))))
                {
                    self.show_fields(self.table.queries_within(id), evidence)?;
                }
            }
            Form::Bisect(range, condition) => {
                let value = routine.value(scope)?;
                evidence.shown.push(Shown::Best {
                    id,
                    value,
                    cell: Cell::OUTSIDE,
                    numbers: value.map(|number| (range.name, number)).into_iter().collect(),
                });
                if let Some(number) = value {
                    range.with(number, || self.look_within(&condition.expr, scope, formula, evidence))?;
                }
            }
            Form::With(puts, body) => {
                evidence
                    .shown
                    .push(Shown::Changed { id, cells: puts.find(scope)?.into_iter().map(|(cell, _)| cell).collect() });
                puts.within(scope, || self.look_within(&body.expr, scope, formula, evidence))?;
            }
            Form::Question(asking) => {
                let value = routine.value(scope)?;
                let has_one_route = !matches!(asking.inquiry.asked, Asked::Reachable(_));
                let (route, case) = asking.with_places(scope, || {
                    let route = if has_one_route { asking.search(Wanted::Route)?.route } else { None };
                    Ok((route, Box::new(self.case().clone())))
                })?;
                evidence.shown.push(Shown::Question {
                    id,
                    value,
                    route,
                    table: Box::new(asking.posed.table.clone()),
                    case,
                });
                self.show_fields(self.rules().queries.clone(), evidence)?;
            }
        }
        Ok(())
    }

    /// As `look_into`, inside a loop's turn or a `with`.
    fn look_within(&self, expr: &Expr, scope: &Scope, formula: &Formula, evidence: &mut Evidence) -> Result<(), Stop> {
        self.look_into(expr, scope, formula, evidence)?;
        if evidence.case.is_none() && self.versions.is_case_changed() {
            self.prepare_case()?;
            evidence.case = Some(self.case().clone());
        }
        Ok(())
    }

    /// Shows those of some queries that are fields. One that fails was not read, or the answer would have failed too.
    fn show_fields(&self, queries: impl IntoIterator<Item = QueryId>, evidence: &mut Evidence) -> Result<(), Stop> {
        for id in queries.into_iter().filter(|id| self.table.queries[id.index()].is_field()) {
            let is_shown = evidence.shown.iter().any(|shown| matches!(shown, Shown::Field(known, _) if *known == id));
            match Routine::new(self, id).field() {
                Ok(field) if !is_shown => evidence.shown.push(Shown::Field(id, field)),
                Ok(_) | Err(Stop::Fault(_)) => {}
                Err(exhausted) => return Err(exhausted),
            }
        }
        Ok(())
    }

    fn counted(&self, loops: &Loops, scope: &Scope) -> Result<Vec<Cell>, Stop> {
        let mut found: Vec<(Cell, Value)> = Vec::new();
        for_each_path(loops, scope, &mut Vec::new(), &mut |path| {
            let is_counted = !path.here.is_outside() && (path.value != Some(0) || loops.aggregate.fold != Fold::Sum);
            if is_counted && found.last().is_none_or(|&(last, _)| last != path.here) {
                self.meter().push(&mut found, (path.here, path.value))?;
            }
            Ok(())
        })?;
        if let Some(count) = loops.top(scope)? {
            found.sort_by_key(|&(_, value)| Reverse(rank(value)));
            found.truncate(count);
        }
        let mut cells: Vec<Cell> = found.into_iter().map(|(cell, _)| cell).collect();
        cells.sort_unstable();
        cells.dedup();
        Ok(cells)
    }

    fn look_into_best(
        &self,
        loops: &Loops,
        scope: &Scope,
        formula: &Formula,
        evidence: &mut Evidence,
    ) -> Result<(), Stop> {
        let sign = if loops.aggregate.fold == Fold::Max { 1 } else { -1 };
        let mut best: Option<Path> = None;
        for_each_path(loops, scope, &mut Vec::new(), &mut |path| {
            if best.as_ref().is_none_or(|best| sign * rank(path.value) > sign * rank(best.value)) {
                best = Some(path);
            }
            Ok(())
        })?;
        let Some(Path { turns, here, value }) = best else {
            evidence.shown.push(Shown::Counted {
                id: loops.id,
                value: Routine::new(self, loops.id).value(scope)?,
                cells: Vec::new(),
            });
            return self.show_fields(self.table.queries_within(loops.id), evidence);
        };
        let number = |(turn, level): (&Turn, &Level)| match (turn, level) {
            (&Turn::Number(number), Level::Numbers(range)) => Some((range.name, number)),
            _ => None,
        };
        let cell = if turns.iter().any(|turn| matches!(turn, Turn::Cell(_))) { here } else { Cell::OUTSIDE };
        evidence.shown.push(Shown::Best {
            id: loops.id,
            value,
            cell,
            numbers: turns.iter().zip(&loops.levels).filter_map(number).collect(),
        });
        follow(loops, 0, &turns, scope, &mut |scope| {
            self.look_into(&loops.body.expr, scope, formula, evidence)?;
            if !evidence.is_decided() {
                self.show_fields(self.table.queries_within(loops.id), evidence)?;
            }
            self.look_within(&Expr::TRUE, scope, formula, evidence)
        })
    }
}

impl Evidence {
    fn is_decided(&self) -> bool {
        self.case.is_some() || self.shown.iter().any(|shown| matches!(shown, Shown::Question { .. }))
    }
}

/// Gives `visit` each value that the loops within `turns` come to.
fn for_each_path(
    loops: &Loops,
    scope: &Scope,
    turns: &mut Vec<Turn>,
    visit: &mut dyn FnMut(Path) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let depth = turns.len();
    if depth == loops.levels.len() {
        return loops
            .value(scope)?
            .map_or(Ok(()), |value| visit(Path { turns: turns.clone(), here: scope.here, value }));
    }
    loops.for_each_turn(depth, scope, |turn| {
        turns.push(turn);
        loops.take(depth, turn, scope, |scope| for_each_path(loops, scope, turns, visit))?;
        turns.pop();
        Ok(())
    })
}

/// Runs `work` within these turns of the loops from `depth` inwards.
fn follow(
    loops: &Loops,
    depth: usize,
    turns: &[Turn],
    scope: &Scope,
    work: &mut dyn FnMut(&Scope) -> Result<(), Stop>,
) -> Result<(), Stop> {
    match turns.get(depth) {
        Some(&turn) => loops.take(depth, turn, scope, |scope| follow(loops, depth + 1, turns, scope, work)),
        None => work(scope),
    }
}
