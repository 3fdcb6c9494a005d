//! Queries as docs/language.md defines them, with no short cuts: a `with` copies the case, and each question is a search.

use super::evaluate::{self, Changes, Evaluate, Reason, Value, is_true};
use super::fields::plain;
use super::pose::{Passing, lacks_start, pose};
use super::prepare::derive;
use super::tally::Tally;
use crate::engine::Counting;
use crate::engine::reference::{self, Game};
use crate::engine::search::Counted;
use crate::model::Reading;
use crate::model::{
    Aggregate, Asked, Aspect, Case, Cell, Derived, Expr, FieldValues, Filling, Formula, Inquiry, Loop, LoopName,
    Measure, NumberLoop, Offset, Order, Outcome, Place, Problem, Put, QueryForm, QueryId, Resolved, RuleId, Steps,
    Stop, Table, Term,
};
use crate::support::Meter;
use std::borrow::Cow;
use std::sync::Arc;

pub struct Reference<'a> {
    table: &'a Table,
    version: Version<'a>,
    meter: &'a mut Meter,
    /// The names of the loops around the expression in hand, and what it has been told of a play, the innermost last.
    bindings: Vec<(Term, i64)>,
    /// Those of the play, if a rule of one is being read.
    boxes: Option<&'a [Cell]>,
    answer: Value,
    reason: Reason,
    searches: u64,
}

/// The case as the `with` and loops around the expression in hand have left it.
struct Version<'a> {
    case: Cow<'a, Case>,
    is_changed: bool,
    /// Whether what the case carries for its rules to read is to be relied on.
    is_prepared: bool,
    fields: Vec<(QueryId, Arc<FieldValues>)>,
}

/// The cells that an expression can read without naming them, and the rule that it is part of.
#[derive(Clone, Copy)]
struct At {
    here: Cell,
    next: Cell,
    rule: RuleId,
}

impl At {
    fn rule(rule: RuleId) -> Self {
        Self { here: Cell::OUTSIDE, next: Cell::OUTSIDE, rule }
    }

    fn on(self, here: Cell) -> Self {
        Self { here, ..self }
    }
}

impl<'a> Reference<'a> {
    pub fn new(table: &'a Table, case: &'a Case, meter: &'a mut Meter) -> Self {
        let version = Version { case: Cow::Borrowed(case), is_changed: false, is_prepared: false, fields: Vec::new() };
        Self {
            table,
            version,
            meter,
            bindings: Vec::new(),
            boxes: None,
            answer: None,
            reason: Default::default(),
            searches: 0,
        }
    }

    pub fn of_prepared(table: &'a Table, case: &'a Case, meter: &'a mut Meter) -> Self {
        let mut reference = Self::new(table, case, meter);
        reference.version.is_prepared = true;
        reference
    }

    /// A query that a rule reads, given the values of its arguments.
    pub fn read_by_a_rule(mut self, Reading { id, here, arguments, boxes }: Reading<'a>) -> Result<Value, Stop> {
        self.boxes = boxes;
        let query = &self.table.queries[id.index()];
        self.bindings.extend(query.reads.arguments.iter().copied().zip(arguments.iter().copied()));
        let next = [Aspect::StackRow, Aspect::Column].map(|aspect| self.bound(Term::Next(aspect)).unwrap_or(0));
        self.query(id, None, At { here, next: self.case().grid.topology.cell_at(next), rule: query.rule })
    }

    /// A copy of the case, with what its rules read worked out plainly.
    pub fn prepared(&mut self) -> Case {
        let (table, allowance) = (self.table, self.meter.allowance().clone());
        let derived = derive(table, table.queries_in(table.rule_exprs()), &allowance, |id| {
            let query = &table.queries[id.index()];
            if query.is_field() {
                return self.field(id).map(Resolved::Field);
            }
            Ok(Resolved::Number(self.query(id, None, At::rule(query.rule))?.ok_or(Problem::Never)))
        });
        Case { derived, ..self.case().clone() }
    }

    fn case(&self) -> &Case {
        &self.version.case
    }

    fn bound(&self, term: Term) -> Option<i64> {
        self.bindings.iter().rfind(|(known, _)| *known == term).map(|&(_, value)| value)
    }

    fn eval(&mut self, expr: &Expr, at: At) -> Result<Value, Stop> {
        let outcome = expr.eval_on_grid(&mut |&term, operands| self.read(term, operands, at));
        self.reason.recover(outcome, at.rule, at.here)
    }

    fn eval_number(&mut self, expr: &Expr, at: At) -> Result<i64, Stop> {
        evaluate::number(self.eval(expr, at)?, at.rule, at.here)
    }

    fn read(&mut self, term: Term, operands: &[i64], at: At) -> Outcome {
        self.meter.work(1).map_err(Problem::Exhausted)?;
        let (aspect, here) = match term {
            Term::Here(aspect) => (aspect, at.here),
            Term::Next(aspect) => (aspect, at.next),
            Term::Elsewhere(aspect) => (aspect, self.case().grid.topology.cell_at([operands[0], operands[1]])),
            Term::Query(id) => (Aspect::Query(id), Cell::OUTSIDE),
            Term::Boxed => {
                let cell = self.case().grid.topology.cell_at([operands[0], operands[1]]);
                return Ok(self.boxes.map_or(operands[2], |boxes| boxes.binary_search(&cell).is_ok().into()));
            }
            Term::BoxesAt(_) | Term::WithBoxes(_) => unreachable!("these stand in no query"),
            Term::Answer => return self.answer.ok_or(Problem::Never),
            Term::Input(_) | Term::IsGiven(_) | Term::Depth | Term::Case => {
                return self.case().read(&term).ok_or(Problem::Overflow);
            }
            Term::Variable(_)
            | Term::Local(_)
            | Term::Held(_)
            | Term::All(_)
            | Term::Heading(_)
            | Term::Facing(_)
            | Term::Cost => {
                return Ok(self.bound(term).expect("a loop or the reading rule gives it"));
            }
        };
        let value = match aspect {
            Aspect::Query(id) => self.query(id, None, at.on(here)),
            Aspect::Region(id, measure) => self.query(id, Some(measure), at.on(here)),
            _ => return self.table.aspect(self.case(), aspect, here),
        };
        self.reason.leave(value)
    }

    fn query(&mut self, id: QueryId, measure: Option<Measure>, at: At) -> Result<Value, Stop> {
        let query = &self.table.queries[id.index()];
        let at = At { rule: query.rule, ..at };
        if self.version.is_prepared
            && !(query.reads.boxes && self.boxes.is_some())
            && let Some(&Resolved::Number(outcome)) = self.case().derived.get(id)
        {
            return self.reason.recover(outcome, at.rule, at.here);
        }
        match &query.form {
            QueryForm::Spread { .. } | QueryForm::Region { .. } => Ok(self.field(id)?.read(measure, at.here).ok()),
            QueryForm::Aggregate(aggregate) => {
                let total = self.tally(aggregate, at)?.into_total(self.meter);
                Ok(total.map_err(|problem| problem.at(at.rule, at.here))?)
            }
            QueryForm::Bisect { range, condition } => evaluate::bisect(self.ends(range, at)?, |number| {
                self.with_number(range.name, number, |this| Ok(is_true(this.eval(condition, at)?)))
            }),
            QueryForm::Question(inquiry) => self.ask(inquiry, at),
            QueryForm::With { changes, body } => {
                let changes = self.changes_at(changes, at)?;
                let put = |case: &mut Case| changes.into_iter().for_each(|(cell, glyph)| case.grid.set(cell, glyph));
                self.changing(put, |this| this.eval(body, at))
            }
        }
    }

    /// Runs `work`, which must free all that it allocates.
    fn borrowing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.meter.held();
        let result = work(self);
        self.meter.refund(self.meter.held().saturating_sub(held));
        result
    }

    fn changing<T>(
        &mut self,
        change: impl FnOnce(&mut Case),
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.meter.work(self.case().grid.area())?;
        let mut case = Case { derived: Derived::default(), ..self.case().clone() };
        change(&mut case);
        let version = Version { case: Cow::Owned(case), is_changed: true, is_prepared: false, fields: Vec::new() };
        let outer = std::mem::replace(&mut self.version, version);
        let result = work(self);
        let inner = std::mem::replace(&mut self.version, outer);
        self.meter.refund(inner.fields.iter().map(|(_, field)| field.bytes()).sum());
        result
    }

    fn with_number<T>(
        &mut self,
        name: LoopName,
        number: i64,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.meter.work(1)?;
        if let LoopName::Known(input) = name {
            return self.changing(|case| case.give(input, number), work);
        }
        self.bindings.push((name.term(), number));
        let result = work(self);
        self.bindings.pop();
        result
    }

    fn ends(&mut self, range: &NumberLoop, at: At) -> Result<[i64; 2], Stop> {
        Ok([self.eval_number(&range.ends[0], at)?, self.eval_number(&range.ends[1], at)?])
    }

    fn cells(&mut self, place: &Place, at: At) -> Result<Vec<Cell>, Stop> {
        let topology = self.case().grid.topology;
        if let Place::Cell([row, column]) = place {
            let cell = topology.cell_at([self.eval(row, at)?.unwrap_or(0), self.eval(column, at)?.unwrap_or(0)]);
            return Ok(if cell.is_outside() { Vec::new() } else { vec![cell] });
        }
        let mut cells = Vec::new();
        for cell in topology.all() {
            self.meter.work(1)?;
            let is_at = match place {
                Place::Where(condition) => is_true(self.eval(condition, at.on(cell))?),
                _ => self.table.is_at(place, self.case(), cell) == Ok(true),
            };
            cells.extend(is_at.then_some(cell));
        }
        Ok(cells)
    }

    fn tally(&mut self, aggregate: &Aggregate, at: At) -> Result<Tally, Stop> {
        let top = match &aggregate.order {
            Order::Top(count) => Some(evaluate::amount(self.eval(count, at)?, at.rule, at.here)?),
            Order::AsFound | Order::Rising => None,
        };
        let mut tally = Tally::new(aggregate, top);
        self.turn(aggregate, &aggregate.loops, at, &mut tally)?;
        Ok(tally)
    }

    fn turn(&mut self, aggregate: &Aggregate, loops: &[Loop], at: At, tally: &mut Tally) -> Result<(), Stop> {
        let Some((outermost, rest)) = loops.split_first() else {
            if is_true(self.eval(&aggregate.filter, at)?) {
                tally.add(self.eval(&aggregate.body, at)?, self.meter)?;
            }
            return Ok(());
        };
        let cells = match outermost {
            Loop::Cells(place) => self.cells(place, at)?,
            Loop::Regions(id) => self.field(*id)?.regions().first_cells().collect(),
            Loop::Numbers(range) => {
                let [first, last] = self.ends(range, at)?;
                return (first..=last).try_for_each(|number| {
                    self.with_number(range.name, number, |this| this.turn(aggregate, rest, at, tally))
                });
            }
        };
        cells.into_iter().try_for_each(|cell| self.turn(aggregate, rest, at.on(cell), tally))
    }

    fn changes_at(&mut self, puts: &[Put], at: At) -> Result<Changes, Stop> {
        let mut changes = Vec::new();
        for Put { filling, place, rule } in puts {
            let at = At { rule: *rule, ..at };
            for cell in self.cells(place, at)? {
                changes.push((
                    cell,
                    match filling {
                        Filling::Glyph(glyph) => *glyph,
                        Filling::Number(number) => {
                            evaluate::filling(self.table, self.eval(number, at.on(cell))?, *rule, cell)?
                        }
                    },
                ));
            }
        }
        Ok(changes)
    }

    fn ask(&mut self, inquiry: &Inquiry, at: At) -> Result<Value, Stop> {
        let mut lists: [Vec<Cell>; 3] = Default::default();
        for (list, place) in lists.iter_mut().zip([&inquiry.from, &inquiry.to, &inquiry.via]) {
            *list = place.as_ref().map_or(Ok(Vec::new()), |place| self.cells(place, at))?;
        }
        let mut modulus = None;
        if let Some(Formula { expr, rule }) = &inquiry.modulus {
            modulus = Some(evaluate::modulus(self.eval(expr, at)?, *rule, at.here)?);
        }
        let mut case = self.prepared();
        case.derived.lists = lists;
        case.derived.check()?;
        if inquiry.from.is_none() && lacks_start(self.table, &case)? && !self.version.is_changed {
            return Err(Problem::NoStart.at(at.rule, Cell::OUTSIDE).into());
        }
        self.searches += 1;
        self.meter.work(case.grid.area())?;
        let (table, case) = (&pose(self.table, inquiry, Passing::FirstTime, at.rule), &case);
        self.borrowing(|Self { meter, .. }| {
            let counted = match inquiry.asked {
                Asked::Plays => Counted::All,
                Asked::CheapestPlays => Counted::Cheapest,
                Asked::Solvable => return Ok(reference::solve(&Game::new(table, case), meter)?.answer.or(Some(0))),
                Asked::LeastCost | Asked::Most(_) | Asked::Reachable(_) => {
                    return Ok(reference::solve(&Game::new(table, case), meter)?.answer);
                }
            };
            Counting { table, case, counted, modulus }.plainly(meter).map(Some)
        })
    }

    fn field(&mut self, id: QueryId) -> Result<Arc<FieldValues>, Stop> {
        if self.version.is_prepared
            && let Some(Resolved::Field(field)) = self.case().derived.get(id)
        {
            return Ok(field.clone());
        } else if let Some((_, field)) = self.version.fields.iter().find(|(known, _)| *known == id) {
            return Ok(field.clone());
        }
        let (table, topology) = (self.table, self.case().grid.topology);
        let at = At::rule(table.queries[id.index()].rule);
        let boxes = self.boxes.take();
        let field = match &table.queries[id.index()].form {
            QueryForm::Spread { from, over, steps } => {
                let sources = self.cells(from, at)?;
                let ground = match over {
                    Some(over) => self.cells(over, at)?,
                    None => topology.all().filter(|&cell| !table.tile_at(self.case(), cell).blocks).collect(),
                };
                let offsets = self.offsets(steps, at)?;
                plain::spread(topology, sources, &ground, &offsets, |here, next| {
                    self.allows(steps, At { here, next, ..at })
                })?
            }
            QueryForm::Region { of, steps, measures: _ } => {
                let (members, offsets) = (self.cells(of, at)?, self.offsets(steps, at)?);
                plain::regions(topology, &members, &offsets, |here, next| self.allows(steps, At { here, next, ..at }))?
            }
            _ => unreachable!("only these are fields"),
        };
        self.boxes = boxes;
        self.searches += 1;
        self.meter.charge(field.bytes())?;
        let field = Arc::new(field);
        self.version.fields.push((id, field.clone()));
        Ok(field)
    }

    fn offsets(&mut self, steps: &Steps, at: At) -> Result<Vec<Offset>, Stop> {
        let mut offsets = Vec::new();
        for [layers, rows, columns] in &steps.offsets {
            offsets.push(
                [self.eval_number(layers, at)?, self.eval_number(rows, at)?, self.eval_number(columns, at)?].into(),
            );
        }
        Ok(offsets)
    }

    fn allows(&mut self, steps: &Steps, at: At) -> Result<bool, Stop> {
        self.meter.work(1)?;
        Ok(is_true(self.eval(&steps.condition, at)?))
    }
}

impl Evaluate for Reference<'_> {
    fn number(&mut self, formula: &Formula) -> Result<Value, Stop> {
        self.eval(&formula.expr, At::rule(formula.rule))
    }

    fn list(&mut self, formula: &Formula) -> Result<Vec<Value>, Stop> {
        let (_, aggregate) = self.table.aggregate_of(&formula.expr);
        Ok(self.tally(aggregate, At::rule(formula.rule))?.into_values())
    }

    fn numbers(&mut self, expr: &Expr, rule: RuleId) -> Result<Vec<Value>, Stop> {
        self.meter.charge(self.case().grid.area() * size_of::<Value>())?;
        self.case().grid.topology.all().map(|cell| self.eval(expr, At::rule(rule).on(cell))).collect()
    }

    fn changes(&mut self, puts: &[Put]) -> Result<Changes, Stop> {
        self.changes_at(puts, At::rule(RuleId::default()))
    }

    fn set_answer(&mut self, answer: Value) {
        self.answer = answer;
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Stop> {
        Ok(self.meter.charge(bytes)?)
    }

    fn searches(&self) -> u64 {
        self.searches
    }
}
