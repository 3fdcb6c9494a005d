//! Compiles expressions and the queries in them. A query is compiled when it is first read.

use super::Evaluator;
use super::aggregates::{Loops, Range};
use super::changes::Puts;
use super::fields::FieldRoutine;
use super::memo::Memos;
use super::questions::Asking;
use crate::model::{
    Aspect, Cell, CellSet, Code, Expr, FieldValues, Fold, Folding, Measure, Problem, Query, QueryForm, QueryId, RuleId,
    Scope, Stop, Term,
};
use crate::query::evaluate::{self, Reason, Value, is_true};
use crate::query::fields::fold_distances;
use std::cell::OnceCell;
use std::sync::Arc;

/// A compiled expression.
pub struct Program<'e> {
    code: Code<'e>,
    /// With the numbers that no loop changes put in.
    pub expr: Expr,
    pub size: usize,
    pub rule: RuleId,
    reason: &'e Reason,
}

impl Program<'_> {
    #[inline]
    pub fn run(&self, scope: &Scope) -> Result<Value, Stop> {
        self.reason.recover((self.code)(scope), self.rule, scope.here)
    }

    #[inline]
    pub fn holds(&self, scope: &Scope) -> Result<bool, Stop> {
        self.run(scope).map(is_true)
    }

    pub fn number(&self, scope: &Scope) -> Result<i64, Stop> {
        evaluate::number(self.run(scope)?, self.rule, scope.here)
    }

    pub fn always_holds(&self) -> bool {
        is_true(self.expr.constant())
    }
}

/// A query where some expression reads it.
pub struct Routine<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    id: QueryId,
    query: &'a Query,
    memos: &'e Memos,
    form: OnceCell<Form<'e, 'a>>,
}

pub enum Form<'e, 'a> {
    Field(FieldRoutine<'e, 'a>),
    Aggregate(Loops<'e, 'a>),
    Bisect(Range<'e, 'a>, Program<'e>),
    Question(Asking<'e, 'a>),
    With(Puts<'e, 'a>, Program<'e>),
}

impl<'e, 'a> Routine<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, id: QueryId) -> Self {
        Self {
            evaluator,
            id,
            query: &evaluator.table.queries[id.index()],
            memos: evaluator.memos(id),
            form: OnceCell::new(),
        }
    }

    pub fn form(&self) -> &Form<'e, 'a> {
        let &Self { evaluator, id, query, .. } = self;
        self.form.get_or_init(|| match &query.form {
            QueryForm::Spread { .. } | QueryForm::Region { .. } => Form::Field(FieldRoutine::new(evaluator, id)),
            QueryForm::Aggregate(aggregate) => Form::Aggregate(Loops::new(evaluator, id, aggregate)),
            QueryForm::Bisect { range, condition } => {
                Form::Bisect(Range::new(evaluator, range, query.rule), evaluator.compile(condition, query.rule))
            }
            QueryForm::Question(inquiry) => Form::Question(Asking::new(evaluator, id, inquiry)),
            QueryForm::With { changes, body } => {
                Form::With(Puts::new(evaluator, changes), evaluator.compile(body, query.rule))
            }
        })
    }

    pub fn field(&self) -> Result<Arc<FieldValues>, Stop> {
        let version = self.evaluator.versions.of(&self.memos.changeables);
        match (self.memos.field.read(version, Arc::clone), self.form()) {
            (Some(field), _) => Ok(field),
            (None, Form::Field(routine)) => routine.work_out(version),
            (None, _) => unreachable!("it is a field"),
        }
    }

    /// The sum, least or greatest of a spread on some cells, if any has one; and whether any has none.
    pub fn fold_spread(&self, cells: &CellSet, fold: Fold) -> Result<(Option<i64>, bool), Stop> {
        let version = self.evaluator.versions.of(&self.memos.changeables);
        // Distances are not kept unless they are wanted a second time.
        if self.memos.field.read(version, |_| ()).is_none()
            && self.memos.folded.read(version, |_| ()).is_none()
            && let Form::Field(routine) = self.form()
            && let Some(folded) = routine.fold_spread(cells, fold)?
        {
            self.memos.folded.put(version, ());
            return Ok(folded);
        }
        let FieldValues::Distances(distances) = &*self.field()? else { unreachable!("it is a spread") };
        self.evaluator.work(distances.len() / 16)?;
        Ok(fold_distances(distances, cells, fold))
    }

    #[inline]
    fn read_field(&self, measure: Option<Measure>, cell: Cell) -> Result<i64, Problem> {
        let version = self.evaluator.versions.of(&self.memos.changeables);
        self.memos
            .field
            .read(version, |field| field.read(measure, cell))
            .unwrap_or_else(|| self.evaluator.reason.leave(self.field().map(|field| field.read(measure, cell).ok())))
    }

    /// Of a query that is no field.
    #[inline]
    pub fn value(&self, scope: &Scope) -> Result<Value, Stop> {
        let here = if self.query.reads.here { scope.here } else { Cell::OUTSIDE };
        let version = self.evaluator.versions.of(&self.memos.changeables);
        match self.memos.number.read(version, |&known| known) {
            Some((cell, value)) if cell == here && self.query.reads.arguments.is_empty() => Ok(value),
            _ => {
                let value = self.work_out(&Scope { here, ..*scope })?;
                self.memos.number.put(version, (here, value));
                Ok(value)
            }
        }
    }

    #[inline(never)]
    fn work_out(&self, scope: &Scope) -> Result<Value, Stop> {
        if self.form.get().is_none() {
            self.evaluator.charge_for_code(self.query)?;
        }
        match self.form() {
            Form::Field(_) => unreachable!("a field is read by cell"),
            Form::Aggregate(loops) => {
                let total = loops.tally(scope)?.into_total(&mut self.evaluator.meter());
                Ok(total.map_err(|problem| problem.at(self.query.rule, scope.here))?)
            }
            Form::Bisect(range, condition) => evaluate::bisect(range.ends(scope)?, |number| {
                self.evaluator.work(condition.size)?;
                range.with(number, || condition.holds(scope))
            }),
            Form::Question(asking) => asking.ask(scope),
            Form::With(puts, body) => puts.within(scope, || body.run(scope)),
        }
    }
}

/// About what compiled code takes for each operand or operator, and how much of it counts as the rules themselves.
const BYTES_PER_NODE: usize = 256;
const FREE_NODES: usize = 1 << 12;

impl<'a> Evaluator<'a> {
    pub(super) fn compile(&self, expr: &Expr, rule: RuleId) -> Program<'_> {
        let expr = self.bind(expr);
        let topology = self.case().grid.topology;
        let code = expr.compile(topology, &|term| self.compile_term(*term));
        self.nodes_compiled.set(self.nodes_compiled.get() + expr.size());
        Program { code, size: expr.size(), expr, rule, reason: &self.reason }
    }

    /// Queries that share others are compiled once for each path to them, which may be very many.
    fn charge_for_code(&self, query: &Query) -> Result<(), Stop> {
        if self.nodes_compiled.get() > FREE_NODES {
            self.meter().charge(query.exprs().iter().map(|expr| expr.size() * BYTES_PER_NODE).sum())?;
        }
        Ok(())
    }

    fn bind(&self, expr: &Expr) -> Expr {
        expr.fold(Folding::KeepingFaults, &mut |term| match *term {
            Term::Input(input) | Term::IsGiven(input) if self.is_looped[input.index()] => Expr::Term(*term),
            Term::Input(_) | Term::IsGiven(_) | Term::Depth | Term::Case => {
                self.original.constant(term).unwrap_or(Expr::Term(*term))
            }
            Term::Answer => self.answer.map_or(Expr::Never, Expr::Number),
            _ => Expr::Term(*term),
        })
    }

    fn compile_term(&self, term: Term) -> Code<'_> {
        match term {
            Term::Here(aspect) | Term::Elsewhere(aspect) => self.compile_aspect(aspect),
            Term::Query(id) => self.compile_aspect(Aspect::Query(id)),
            Term::Next(aspect) => {
                let code = self.compile_aspect(aspect);
                Box::new(move |scope| code(&Scope { here: scope.next, ..*scope }))
            }
            Term::Variable(variable) => {
                let value = &self.variables[variable.index()];
                Box::new(move |_| Ok(value.get()))
            }
            Term::Input(_) | Term::IsGiven(_) | Term::Depth | Term::Case => {
                Box::new(move |_| self.case().read(&term).ok_or(Problem::Overflow))
            }
            // There is no play, so the boxes are where they begin.
            Term::Boxed => Box::new(|scope| Ok(scope.arguments[0])),
            Term::Answer
            | Term::Facing(_)
            | Term::Cost
            | Term::BoxesAt(_)
            | Term::WithBoxes(_)
            | Term::Local(_)
            | Term::Held(_)
            | Term::All(_)
            | Term::Heading(_) => {
                unreachable!("a query that reads a play or a line is worked out on demand")
            }
        }
    }

    fn compile_aspect(&self, aspect: Aspect) -> Code<'_> {
        let (id, measure) = match aspect {
            Aspect::Query(id) => (id, None),
            Aspect::Region(id, measure) => (id, Some(measure)),
            // These are the same whatever is changed.
            _ if aspect.is_position() => {
                return Box::new(move |scope| self.table.aspect(self.original, aspect, scope.here));
            }
            _ => return Box::new(move |scope| self.table.aspect(&self.case(), aspect, scope.here)),
        };
        let routine = Routine::new(self, id);
        if routine.query.is_field() {
            Box::new(move |scope| routine.read_field(measure, scope.here))
        } else {
            Box::new(move |scope| self.reason.leave(routine.value(scope)))
        }
    }
}
