//! What a value rests on: the fields that it read, the cells that it counted, and the route that decided it.
//!
//! It follows the expression inwards: through the best turn of a `min` or `max`, the number that a `bisect` finds, and the
//! changes of a `with`. Each of those may change the case, and a picture shows only one **view** of it: that of the first
//! question, or the first innermost one that is changed. What holds in other views is told but not drawn.

use super::Evaluator;
use super::aggregates::{Level, Loops, Turn};
use super::changes::Puts;
use super::questions::Asking;
use super::routine::{Form, Routine};
use crate::engine::Wanted;
use crate::model::{
    Asked, Aspect, Case, Cell, Expr, FieldValues, Fold, Formula, GridText, LoopName, Piece, QueryId, Route, RuleId,
    Scope, Stop, Table, Term,
};
use crate::query::evaluate::{Value, outcome_of};
use crate::query::print::pieces;
use crate::support::Limit;
use std::sync::Arc;

/// Once there are so many facts, no further query is looked into.
const MOST_FACTS: usize = 24;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Each comes before those that it rests on.
    pub facts: Vec<Fact>,
    /// The case as it is drawn, ready to be played, if a loop or a `with` has changed it.
    pub case: Option<Case>,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub shown: Shown,
    pub rule: RuleId,
    /// How many facts it lies within.
    pub depth: usize,
    /// It holds of the case as that is drawn, or leads to it.
    pub is_drawn: bool,
}

/// One query or hole, and what came of it.
#[derive(Clone, Debug)]
pub enum Shown {
    Field(QueryId, Arc<FieldValues>),
    /// Those of a `{grid(…)}`, by cell.
    Numbers(Vec<Value>),
    /// A sum, product or list, with the cells that add to it in reading order. If it is `never`, they are those that
    /// make it so.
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
    /// The cells that a `with` makes different, in reading order. That of a `{grid with …}` has no value.
    Changed {
        value: Option<Value>,
        cells: Vec<Cell>,
    },
    /// With the table whose own question it is, and the case for that. There is at most one.
    Question {
        id: QueryId,
        value: Value,
        route: Option<Route>,
        table: Box<Table>,
        case: Box<Case>,
    },
    /// A further question, or a number that the rules of a play read.
    Number(QueryId, Value),
}

impl Evidence {
    pub fn drawn(&self) -> impl DoubleEndedIterator<Item = &Shown> + Clone {
        self.facts.iter().filter(|fact| fact.is_drawn).map(|fact| &fact.shown)
    }

    pub fn bytes(&self) -> usize {
        let of_fact = |fact: &Fact| match &fact.shown {
            Shown::Field(_, field) => field.bytes(),
            Shown::Numbers(values) => size_of_val(&values[..]),
            Shown::Counted { cells, .. } | Shown::Changed { cells, .. } => size_of_val(&cells[..]),
            Shown::Question { route, case, .. } => {
                case.grid.cells.bytes() + route.as_ref().map_or(0, |route| size_of_val(&route.steps[..]))
            }
            Shown::Best { .. } | Shown::Number(..) => 0,
        };
        self.facts.iter().map(of_fact).sum::<usize>() + self.case.as_ref().map_or(0, |case| case.grid.cells.bytes())
    }
}

/// The fact that changed the case to it, or `None` for the case as it is.
type View = Option<usize>;

struct Collector<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    evidence: Evidence,
    /// By fact.
    views: Vec<View>,
    view: View,
    depth: usize,
    /// `None` until it is chosen.
    drawn_view: Option<View>,
    has_route: bool,
    /// A field to be shown in the view that is drawn, whether or not it is read.
    wanted: Option<QueryId>,
}

impl Evaluator<'_> {
    pub fn evidence(&self, formula: &Formula) -> Result<Evidence, Stop> {
        let mut collector = Collector::new(self, None);
        collector.formula(formula)?;
        collector.finish()
    }

    /// For the answer that has been set, and then for each hole of its text.
    pub fn evidence_for_output(&self, wanted: Option<QueryId>) -> Result<Evidence, Stop> {
        let mut collector = Collector::new(self, wanted);
        match &self.table.answer {
            Some(answer) => collector.formula(answer)?,
            None => collector.played()?,
        }
        if !collector.evidence.facts.is_empty() {
            collector.draw_this_view()?;
        }
        for piece in pieces(self.table, self.answer).unwrap_or_default() {
            collector.hole(piece)?;
        }
        collector.finish()
    }
}

impl<'e, 'a> Collector<'e, 'a> {
    fn new(evaluator: &'e Evaluator<'a>, wanted: Option<QueryId>) -> Self {
        let (evidence, views) = (Evidence::default(), Vec::new());
        Self { evaluator, evidence, views, view: None, depth: 0, drawn_view: None, has_route: false, wanted }
    }

    fn finish(mut self) -> Result<Evidence, Stop> {
        self.draw_this_view()?;
        for (fact, &view) in self.evidence.facts.iter_mut().zip(&self.views) {
            fact.is_drawn |= self.drawn_view == Some(view);
        }
        Ok(self.evidence)
    }

    fn is_full(&self) -> bool {
        self.evidence.facts.len() >= MOST_FACTS
    }

    fn add(&mut self, rule: RuleId, shown: Shown) {
        self.evidence.facts.push(Fact { shown, rule, depth: self.depth, is_drawn: false });
        self.views.push(self.view);
    }

    fn rule_of(&self, id: QueryId) -> RuleId {
        self.evaluator.table.queries[id.index()].rule
    }

    /// Unless one has been chosen already.
    fn draw_this_view(&mut self) -> Result<(), Stop> {
        if self.drawn_view.is_some() {
            return Ok(());
        }
        self.drawn_view = Some(self.view);
        if self.view.is_some() {
            self.evaluator.prepare_case()?;
            self.evidence.case = Some(self.evaluator.case().clone());
        }
        self.wanted.map_or(Ok(()), |id| self.field(id))
    }

    /// Has `work` find what the last fact rests on.
    fn within(&mut self, changes_case: bool, work: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        let (fact, outer_view, was_chosen) = (self.views.len() - 1, self.view, self.drawn_view.is_some());
        if changes_case {
            self.view = Some(fact);
            self.views[fact] = self.view;
        }
        self.depth += 1;
        work(self)?;
        if changes_case {
            self.draw_this_view()?;
        }
        self.evidence.facts[fact].is_drawn = !was_chosen && self.drawn_view.is_some();
        self.depth -= 1;
        self.view = outer_view;
        Ok(())
    }

    fn formula(&mut self, formula: &Formula) -> Result<(), Stop> {
        self.expr(&formula.expr, formula.rule, &Scope::at(Cell::OUTSIDE))
    }

    fn hole(&mut self, piece: &Piece) -> Result<(), Stop> {
        let (evaluator, table) = (self.evaluator, self.evaluator.table);
        match piece {
            _ if self.is_full() => Ok(()),
            Piece::Text(_) | Piece::Route => Ok(()),
            Piece::Number(formula) => self.formula(formula),
            Piece::List(list, _) => self.query(table.aggregate_of(&list.expr).0, &Scope::at(Cell::OUTSIDE)),
            Piece::Grid(GridText::Numbers(expr), rule) => {
                if let Some(id) = field_that_is(table, expr) {
                    return self.field(id);
                }
                self.add(*rule, Shown::Numbers(evaluator.on_each_cell(expr, *rule)?));
                self.within(false, |this| this.fields_among(table.queries_in([expr])))
            }
            Piece::Grid(GridText::Cells(puts), _) if puts.is_empty() => Ok(()),
            Piece::Grid(GridText::Cells(puts), rule) => {
                let cells = self.changed(&Puts::new(evaluator, puts), &Scope::at(Cell::OUTSIDE))?;
                self.add(*rule, Shown::Changed { value: None, cells });
                self.within(false, |this| this.fields_among(table.queries_in(puts.iter().flat_map(|put| put.exprs()))))
            }
        }
    }

    /// Looks into each query that an expression reads as it is worked out.
    fn expr(&mut self, expr: &Expr, rule: RuleId, scope: &Scope) -> Result<(), Stop> {
        let evaluator = self.evaluator;
        let mut read: Vec<(QueryId, Cell)> = Vec::new();
        let mut stopped = None;
        // Its own value is known, and so is any fault in its arithmetic.
        let _ = expr.eval_on_grid(&mut |&term, operands| {
            if term == Term::Boxed {
                return Ok(operands[2]);
            }
            let (term, here) = match (term, operands) {
                (Term::Elsewhere(aspect), &[row, column, ..]) => {
                    (Term::Here(aspect), evaluator.original.grid.topology.cell_at([row, column]))
                }
                _ => (term, scope.here),
            };
            read.extend(term.query().filter(|id| read.iter().all(|(known, _)| known != id)).map(|id| (id, here)));
            let value = evaluator.compile(&Expr::Term(term), rule).run(&Scope { here, ..*scope });
            outcome_of(value.inspect_err(|stop| stopped = Some(stop.clone())))
        });
        if let Some(stop) = stopped {
            return Err(stop);
        }
        read.into_iter().try_for_each(|(id, here)| self.query(id, &Scope { here, ..*scope }))
    }

    fn query(&mut self, id: QueryId, scope: &Scope) -> Result<(), Stop> {
        if self.is_full() {
            return Ok(());
        }
        let (routine, rule) = (Routine::new(self.evaluator, id), self.rule_of(id));
        self.evaluator.work(1)?;
        match routine.form() {
            Form::Field(_) => self.field(id),
            Form::Aggregate(loops) if loops.aggregate.fold == Fold::List => self.counted(loops, None, scope),
            Form::Aggregate(loops) => self.aggregate(loops, routine.value(scope)?, scope),
            Form::Bisect(range, condition) => {
                let value = routine.value(scope)?;
                let numbers = Vec::from_iter(value.map(|number| (range.name, number)));
                self.add(rule, Shown::Best { id, value, cell: Cell::OUTSIDE, numbers });
                let Some(number) = value else { return Ok(()) };
                range.with(number, || self.within(range.changes_case(), |this| this.expr(&condition.expr, rule, scope)))
            }
            Form::With(puts, body) => {
                self.add(
                    rule,
                    Shown::Changed { value: Some(routine.value(scope)?), cells: self.changed(puts, scope)? },
                );
                puts.within(scope, || self.within(true, |this| this.expr(&body.expr, rule, scope)))
            }
            Form::Question(asking) => self.question(id, asking, routine.value(scope)?, scope),
        }
    }

    fn field(&mut self, id: QueryId) -> Result<(), Stop> {
        let is_it = |fact: &Fact| matches!(fact.shown, Shown::Field(known, _) if known == id);
        if !self.evidence.facts.iter().zip(&self.views).any(|(fact, &view)| view == self.view && is_it(fact)) {
            self.add(self.rule_of(id), Shown::Field(id, Routine::new(self.evaluator, id).field()?));
        }
        Ok(())
    }

    fn fields_among(&mut self, queries: Vec<QueryId>) -> Result<(), Stop> {
        for id in queries {
            if self.evaluator.table.queries[id.index()].is_field() && !self.is_full() {
                unless_faulty(self.field(id))?;
            }
        }
        Ok(())
    }

    /// Notes that this view has the route, and shows what the rules of a play read in it.
    fn played(&mut self) -> Result<(), Stop> {
        let evaluator = self.evaluator;
        self.has_route = true;
        self.fields_among(evaluator.rules().queries.clone())?;
        for &id in &evaluator.rules().queries {
            let query = &evaluator.table.queries[id.index()];
            // A rule that reads the boxes of a play has no one value, even if a part of it has.
            let counts_boxes =
                evaluator.table.queries.iter().any(|whole| whole.rule == query.rule && whole.reads.boxes);
            if !query.is_field()
                && !counts_boxes
                && query.reads.is_steady()
                && !self.is_full()
                && let Some(value) = unless_faulty(Routine::new(evaluator, id).value(&Scope::at(Cell::OUTSIDE)))?
            {
                self.add(query.rule, Shown::Number(id, value));
            }
        }
        self.draw_this_view()
    }

    fn question(&mut self, id: QueryId, asking: &Asking, value: Value, scope: &Scope) -> Result<(), Stop> {
        if self.has_route || self.drawn_view.is_some_and(|drawn| drawn != self.view) {
            self.add(asking.rule, Shown::Number(id, value));
            return Ok(());
        }
        let (route, case) = asking.with_places(scope, || {
            let route = match asking.inquiry.asked {
                Asked::Reachable(_) => None,
                _ => match asking.search(Wanted::Route) {
                    Ok(solution) => solution.route,
                    Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Time => return Err(Limit::Time.into()),
                    // The value was found by another search, which needs less memory and may not come to a fault.
                    Err(_) => None,
                },
            };
            Ok((route, Box::new(self.evaluator.case().clone())))
        })?;
        self.add(asking.rule, Shown::Question { id, value, route, table: Box::new(asking.posed.table.clone()), case });
        self.within(false, Self::played)
    }

    fn changed(&self, puts: &Puts, scope: &Scope) -> Result<Vec<Cell>, Stop> {
        let mut changes = puts.find(scope)?;
        // Of several that are put on one cell, the last stays.
        changes.reverse();
        changes.sort_by_key(|&(cell, _)| cell);
        changes.dedup_by_key(|&mut (cell, _)| cell);
        let case = self.evaluator.case();
        let differing = changes.into_iter().filter(|&(cell, glyph)| case.grid.glyph(cell) != glyph);
        Ok(self.evaluator.meter().collect(differing.map(|(cell, _)| cell))?)
    }

    fn aggregate(&mut self, loops: &Loops, value: Value, scope: &Scope) -> Result<(), Stop> {
        let (id, rule) = (loops.id, self.rule_of(loops.id));
        let best = match loops.aggregate.fold {
            Fold::Min | Fold::Max => loops.first_turns_with(value, scope)?,
            Fold::Sum | Fold::Product | Fold::List => None,
        };
        let Some(turns) = best else { return self.counted(loops, value, scope) };
        let (mut cell, mut numbers) = (Cell::OUTSIDE, Vec::new());
        for (&turn, level) in turns.iter().zip(&loops.levels) {
            match (turn, level) {
                (Turn::Number(number), Level::Numbers(range)) => numbers.push((range.name, number)),
                (Turn::Cell(here), _) => cell = here,
                (Turn::Number(_), _) => unreachable!("only a range has numbers"),
            }
        }
        self.add(rule, Shown::Best { id, value, cell, numbers });
        loops.follow(&turns, scope, &mut |scope| {
            self.within(loops.changes_case(), |this| {
                this.expr(&loops.body.expr, rule, scope)?;
                this.expr(&loops.filter.expr, rule, scope)?;
                this.fields_among(this.evaluator.table.queries_within(id))
            })
        })
    }

    fn counted(&mut self, loops: &Loops, value: Value, scope: &Scope) -> Result<(), Stop> {
        let id = loops.id;
        self.add(self.rule_of(id), Shown::Counted { id, value, cells: loops.cells_behind(value, scope)? });
        // Otherwise no one field is read by all of its turns.
        if !loops.changes_case() {
            self.within(false, |this| this.fields_among(this.evaluator.table.queries_within(id)))?;
        }
        Ok(())
    }
}

/// A query that fails was not read, or the answer would have failed too.
fn unless_faulty<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Err(Stop::Fault(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// The spread or region that an expression is, read here.
fn field_that_is(table: &Table, expr: &Expr) -> Option<QueryId> {
    match *expr {
        Expr::MayBeNever(ref inner) => field_that_is(table, inner),
        Expr::Term(Term::Here(Aspect::Query(id))) if table.queries[id.index()].is_field() => Some(id),
        _ => None,
    }
}
