//! The loops of an aggregate.

use super::Evaluator;
use super::places::{Finder, Found};
use super::routine::{Form, Program, Routine};
use crate::model::{
    Aggregate, Aspect, Cell, CellSet, Comparison, Expr, Fold, Loop, LoopName, NumberLoop, Order, QueryForm, QueryId,
    RuleId, Scope, Stop, Term,
};
use crate::query::evaluate::{self, Value};
use crate::query::tally::Tally;

pub struct Range<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    pub name: LoopName,
    ends: [Program<'e>; 2],
}

impl<'e, 'a> Range<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, range: &NumberLoop, rule: RuleId) -> Self {
        Self { evaluator, name: range.name, ends: range.ends.each_ref().map(|end| evaluator.compile(end, rule)) }
    }

    #[inline]
    pub fn ends(&self, scope: &Scope) -> Result<[i64; 2], Stop> {
        Ok([self.ends[0].number(scope)?, self.ends[1].number(scope)?])
    }

    /// Runs `work` while the loop's name has a value.
    #[inline]
    pub fn with<T>(&self, number: i64, work: impl FnOnce() -> T) -> T {
        let evaluator = self.evaluator;
        let changing = || evaluator.versions.changing(evaluator.versions.name(self.name), work);
        match self.name {
            LoopName::New(variable) => {
                let outer = evaluator.variables[variable.index()].replace(number);
                let result = changing();
                evaluator.variables[variable.index()].set(outer);
                result
            }
            LoopName::Known(input) => {
                let (value, given) = (evaluator.case().values[input.index()], evaluator.case().given.len());
                evaluator.case_mut().give(input, number);
                let result = changing();
                evaluator.case_mut().values[input.index()] = value;
                evaluator.case_mut().given.truncate(given);
                result
            }
        }
    }
}

pub enum Level<'e, 'a> {
    Cells(Finder<'e, 'a>),
    Regions(Routine<'e, 'a>),
    Numbers(Range<'e, 'a>),
}

/// One turn of one loop.
#[derive(Clone, Copy)]
pub enum Turn {
    Cell(Cell),
    Number(i64),
}

pub struct Loops<'e, 'a> {
    pub evaluator: &'e Evaluator<'a>,
    pub id: QueryId,
    pub aggregate: &'e Aggregate,
    pub levels: Vec<Level<'e, 'a>>,
    pub filter: Program<'e>,
    pub body: Program<'e>,
    top: Option<Program<'e>>,
    bulk: Option<Bulk<'e, 'a>>,
}

/// A common form of aggregate whose innermost loop runs no code.
enum Bulk<'e, 'a> {
    Count,
    /// It counts the cells of which a question holds.
    Question(Box<Routine<'e, 'a>>),
    /// It folds a spread, and may leave out the cells to which that does not come.
    Spread {
        spread: Box<Routine<'e, 'a>>,
        skips_never: bool,
    },
}

/// The spread that an expression is, read here.
fn spread_in(evaluator: &Evaluator, expr: &Expr) -> Option<QueryId> {
    let Expr::MayBeNever(inner) = expr else { return None };
    let Expr::Term(Term::Here(Aspect::Query(id))) = **inner else { return None };
    matches!(evaluator.table.queries[id.index()].form, QueryForm::Spread { .. }).then_some(id)
}

/// The question that a condition is, asked of here.
fn question_in(evaluator: &Evaluator, condition: &Expr) -> Option<QueryId> {
    let [&Expr::Term(Term::Here(Aspect::Query(id)))] = condition.conjuncts()[..] else { return None };
    matches!(evaluator.table.queries[id.index()].form, QueryForm::Question(_)).then_some(id)
}

impl<'e, 'a> Loops<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, id: QueryId, aggregate: &'e Aggregate) -> Self {
        let rule = evaluator.table.queries[id.index()].rule;
        let level = |each: &'e Loop| match each {
            Loop::Cells(place) => Level::Cells(Finder::new(evaluator, place, rule)),
            Loop::Regions(id) => Level::Regions(Routine::new(evaluator, *id)),
            Loop::Numbers(range) => Level::Numbers(Range::new(evaluator, range, rule)),
        };
        let (filter, body) = (evaluator.compile(&aggregate.filter, rule), evaluator.compile(&aggregate.body, rule));
        let skips_never = filter.expr == Expr::compare(body.expr.clone(), Comparison::Unequal, Expr::Never);
        let bulk = match (&aggregate.order, aggregate.fold) {
            (Order::AsFound, Fold::Sum) if body.expr == Expr::Number(1) && filter.always_holds() => Some(Bulk::Count),
            (Order::AsFound, Fold::Sum) if body.expr == Expr::Number(1) => {
                question_in(evaluator, &filter.expr).map(|id| Bulk::Question(Box::new(Routine::new(evaluator, id))))
            }
            (Order::AsFound, Fold::Sum | Fold::Min | Fold::Max) if skips_never || filter.always_holds() => {
                spread_in(evaluator, &body.expr)
                    .map(|id| Bulk::Spread { spread: Box::new(Routine::new(evaluator, id)), skips_never })
            }
            _ => None,
        };
        let top = if let Order::Top(count) = &aggregate.order { Some(evaluator.compile(count, rule)) } else { None };
        Self { evaluator, id, aggregate, levels: aggregate.loops.iter().map(level).collect(), filter, body, top, bulk }
    }

    /// The N of its `top N`.
    pub fn top(&self, scope: &Scope) -> Result<Option<usize>, Stop> {
        self.top.as_ref().map(|top| evaluate::amount(top.run(scope)?, top.rule, scope.here)).transpose()
    }

    pub fn tally(&self, scope: &Scope) -> Result<Tally, Stop> {
        let mut tally = Tally::new(self.aggregate, self.top(scope)?);
        if self.evaluator.threads <= 1 || !self.searches_at_each_turn() {
            self.run(0, scope, &mut tally)?;
        } else if !self.count_by_one_survey(scope, &mut tally)? {
            self.run_in_parallel(scope, &mut tally)?;
        }
        Ok(tally)
    }

    /// Says whether one survey could stand for all the turns, which leaves threads nothing to share.
    fn count_by_one_survey(&self, scope: &Scope, tally: &mut Tally) -> Result<bool, Stop> {
        let ([Level::Cells(finder)], Some(Bulk::Question(question))) = (&self.levels[..], &self.bulk) else {
            return Ok(false);
        };
        finder.with(scope, |found| match found {
            Found::Set(set) => self.count_solvable(set, question, scope, tally),
            _ => Ok(false),
        })
    }

    /// Runs the loops from the one at `depth` inwards.
    #[inline]
    pub fn run(&self, depth: usize, scope: &Scope, tally: &mut Tally) -> Result<(), Stop> {
        if depth < self.levels.len() {
            return self.run_level(depth, scope, tally);
        }
        match self.value(scope)? {
            Some(value) if tally.keeps_values() => tally.keep(value, &mut self.evaluator.meter())?,
            Some(value) => tally.fold_in(value),
            None => {}
        }
        Ok(())
    }

    /// That of the turn in hand, unless the condition leaves it out.
    #[inline]
    pub fn value(&self, scope: &Scope) -> Result<Option<Value>, Stop> {
        self.evaluator.work(self.filter.size + self.body.size)?;
        if self.filter.always_holds() || self.filter.holds(scope)? { self.body.run(scope).map(Some) } else { Ok(None) }
    }

    fn run_level(&self, depth: usize, scope: &Scope, tally: &mut Tally) -> Result<(), Stop> {
        match (&self.levels[depth], self.bulk.as_ref().filter(|_| depth + 1 == self.levels.len())) {
            (Level::Regions(regions), Some(Bulk::Count)) => {
                tally.fold_in(Some(regions.field()?.regions().count as i64))
            }
            (Level::Cells(finder), Some(bulk)) => finder.with(scope, |found| match (found, bulk) {
                (Found::Set(set), Bulk::Count) => {
                    tally.fold_in(Some(set.len() as i64));
                    Ok(())
                }
                (Found::Set(set), Bulk::Spread { spread, skips_never }) => {
                    self.fold_spread(set, spread, *skips_never, tally)
                }
                (Found::Set(set), Bulk::Question(question)) if self.count_solvable(set, question, scope, tally)? => {
                    Ok(())
                }
                _ => found.iter().try_for_each(|here| self.run(depth + 1, &Scope { here, ..*scope }, tally)),
            })?,
            _ => self.for_each_turn(depth, scope, |turn| {
                self.take(depth, turn, scope, |scope| self.run(depth + 1, scope, tally))
            })?,
        }
        Ok(())
    }

    #[inline]
    pub fn for_each_turn<E: From<Stop>>(
        &self,
        depth: usize,
        scope: &Scope,
        mut visit: impl FnMut(Turn) -> Result<(), E>,
    ) -> Result<(), E> {
        match &self.levels[depth] {
            Level::Cells(finder) => finder.with(scope, |found| Ok(found.iter().map(Turn::Cell).try_for_each(visit)))?,
            Level::Regions(regions) => regions.field()?.regions().first_cells().map(Turn::Cell).try_for_each(visit),
            Level::Numbers(range) => {
                let [first, last] = range.ends(scope)?;
                (first..=last).try_for_each(|number| visit(Turn::Number(number)))
            }
        }
    }

    /// Runs `work` within a turn of the loop at `depth`.
    #[inline]
    pub fn take<T>(
        &self,
        depth: usize,
        turn: Turn,
        scope: &Scope,
        work: impl FnOnce(&Scope) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        if depth + 1 < self.levels.len() {
            self.evaluator.work(1)?;
        }
        match (turn, &self.levels[depth]) {
            (Turn::Number(number), Level::Numbers(range)) => range.with(number, || work(scope)),
            (Turn::Cell(here), _) => work(&Scope { here, ..*scope }),
            (Turn::Number(_), _) => unreachable!("only a range has numbers"),
        }
    }

    /// Says whether a survey could count them.
    fn count_solvable(
        &self,
        cells: &CellSet,
        question: &Routine,
        scope: &Scope,
        tally: &mut Tally,
    ) -> Result<bool, Stop> {
        let (Form::Question(asking), Some(_)) = (question.form(), cells.iter().next()) else { return Ok(false) };
        let count = asking.with_solvable_cells(scope, |reached| {
            let bits = reached.chunks(64).map(|chunk| chunk.iter().rfold(0, |bits, &bit| bits << 1 | u64::from(bit)));
            bits.zip(&cells.words).map(|(bits, word)| i64::from((bits & word).count_ones())).sum()
        })?;
        self.evaluator.work(cells.words.len())?;
        count.into_iter().for_each(|count| tally.fold_in(Some(count)));
        Ok(count.is_some())
    }

    fn fold_spread(&self, cells: &CellSet, spread: &Routine, skips_never: bool, tally: &mut Tally) -> Result<(), Stop> {
        if cells.iter().next().is_none() {
            return Ok(());
        }
        let (total, has_never) = spread.fold_spread(cells, self.aggregate.fold)?;
        total.into_iter().for_each(|total| tally.fold_in(Some(total)));
        if has_never && !skips_never {
            tally.fold_in(None);
        }
        Ok(())
    }
}
