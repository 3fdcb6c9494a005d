//! Queries with every sound short cut. Expressions are compiled to closures, a `with` changes one copy of the case and
//! puts it back, and whatever is worked out is kept for as long as nothing that it reads changes.

mod aggregates;
mod changes;
mod evidence;
mod fields;
mod memo;
mod parallel;
mod places;
mod questions;
mod routine;
mod sharing;
mod skipping;
mod turns;

pub use evidence::{Evidence, Fact, Shown};

use super::evaluate::{Changes, Evaluate, Reason, Value};
use crate::engine::Options;
use crate::model::{
    Case, Cell, Expr, Formula, LoopName, Problem, Put, QueryId, Resolved, RuleId, Scope, Stop, Table, Term,
};
use crate::support::{Limit, Meter};
use memo::{Changeable, Memo, Memos, Version, Versions};
use routine::Routine;
use std::borrow::Cow;
use std::cell::{Cell as Mutable, OnceCell, Ref, RefCell, RefMut};

/// Compiled code holds a shared reference to it, so what changes is in cells. No borrow is held while code runs.
pub struct Evaluator<'a> {
    table: &'a Table,
    original: &'a Case,
    /// The case as the `with` and loops around the expression in hand have left it.
    case: RefCell<Cow<'a, Case>>,
    meter: RefCell<&'a mut Meter>,
    pub options: Options,
    /// How many threads a loop of searches may use.
    pub threads: usize,
    variables: Vec<Mutable<i64>>,
    answer: Value,
    /// By input, whether some loop gives it a value.
    is_looped: Vec<bool>,
    versions: Versions,
    /// By query.
    memos: Vec<OnceCell<Memos>>,
    /// What the rules of a play read, and the version for which the case has been given that.
    rules: OnceCell<RulesRead>,
    prepared_for: Mutable<Version>,
    /// What each `with` around the expression in hand has replaced, the innermost last.
    undoing: RefCell<Vec<changes::Undo>>,
    /// Those of plays that begin where a question says.
    moves: Memo<sharing::SharedMoves>,
    buffers: RefCell<fields::Buffers>,
    reason: Reason,
    nodes_compiled: Mutable<usize>,
    searches: Mutable<u64>,
}

struct RulesRead {
    queries: Vec<QueryId>,
    changeables: Vec<Changeable>,
}

impl<'a> Evaluator<'a> {
    pub fn new(table: &'a Table, case: &'a Case, meter: &'a mut Meter) -> Self {
        let mut is_looped = vec![false; table.inputs.len()];
        for name in table.queries.iter().flat_map(|query| query.loop_names()) {
            if let LoopName::Known(input) = name {
                is_looped[input.index()] = true;
            }
        }
        Self {
            table,
            original: case,
            case: RefCell::new(Cow::Borrowed(case)),
            meter: RefCell::new(meter),
            options: Options::default(),
            threads: 1,
            variables: vec![Mutable::new(0); table.variables.len()],
            answer: None,
            is_looped,
            versions: Versions::new(table),
            memos: table.queries.iter().map(|_| OnceCell::new()).collect(),
            rules: OnceCell::new(),
            prepared_for: Mutable::default(),
            undoing: RefCell::default(),
            moves: Memo::default(),
            buffers: RefCell::default(),
            reason: Reason::default(),
            nodes_compiled: Mutable::new(0),
            searches: Mutable::new(0),
        }
    }

    /// A query that is a number or a field.
    pub fn resolve(&self, id: QueryId) -> Result<Resolved, Stop> {
        let routine = Routine::new(self, id);
        if self.table.queries[id.index()].is_field() {
            return routine.field().map(Resolved::Field);
        }
        Ok(Resolved::Number(routine.value(&Scope::at(Cell::OUTSIDE))?.ok_or(Problem::Never)))
    }

    fn on_each_cell(&self, expr: &Expr, rule: RuleId) -> Result<Vec<Value>, Stop> {
        let (program, topology) = (self.compile(expr, rule), self.case().grid.topology);
        let mut values = self.meter().filled(None, topology.area())?;
        for (value, cell) in values.iter_mut().zip(topology.all()) {
            self.work(program.size)?;
            *value = program.run(&Scope::at(cell))?;
        }
        Ok(values)
    }

    fn case(&self) -> Ref<'_, Case> {
        Ref::map(self.case.borrow(), |case| &**case)
    }

    /// The case is copied when it is first changed.
    fn case_mut(&self) -> RefMut<'_, Case> {
        RefMut::map(self.case.borrow_mut(), Cow::to_mut)
    }

    fn meter(&self) -> RefMut<'_, Meter> {
        RefMut::map(self.meter.borrow_mut(), |meter| &mut **meter)
    }

    #[inline]
    fn work(&self, units: usize) -> Result<(), Limit> {
        self.meter.borrow_mut().work(units)
    }

    fn count_searches(&self, searches: u64) {
        self.searches.set(self.searches.get() + searches);
    }

    /// What a term names, if a loop can change it.
    fn changeable(&self, term: Term) -> Option<Changeable> {
        match term {
            Term::Input(input) if self.is_looped[input.index()] => Some(self.versions.name(LoopName::Known(input))),
            Term::Variable(variable) => Some(self.versions.name(LoopName::New(variable))),
            _ => None,
        }
    }

    fn changeables_in<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Changeable> {
        let mut found = vec![Changeable::GRID];
        for expr in exprs {
            expr.for_each_term(&mut |term| {
                self.table.visit_within(term, &mut |&term| found.extend(self.changeable(term)))
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn rules(&self) -> &RulesRead {
        self.rules.get_or_init(|| {
            let exprs = self.table.rule_exprs();
            RulesRead { queries: self.table.queries_in(exprs.iter().copied()), changeables: self.changeables_in(exprs) }
        })
    }
}

impl Evaluate for Evaluator<'_> {
    fn number(&mut self, formula: &Formula) -> Result<Value, Stop> {
        self.compile(&formula.expr, formula.rule).run(&Scope::at(Cell::OUTSIDE))
    }

    fn list(&mut self, formula: &Formula) -> Result<Vec<Value>, Stop> {
        let (id, aggregate) = self.table.aggregate_of(&formula.expr);
        Ok(aggregates::Loops::new(self, id, aggregate).tally(&Scope::at(Cell::OUTSIDE))?.into_values())
    }

    fn numbers(&mut self, expr: &Expr, rule: RuleId) -> Result<Vec<Value>, Stop> {
        self.on_each_cell(expr, rule)
    }

    fn changes(&mut self, puts: &[Put]) -> Result<Changes, Stop> {
        changes::Puts::new(self, puts).find(&Scope::at(Cell::OUTSIDE))
    }

    fn set_answer(&mut self, answer: Value) {
        self.answer = answer;
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Stop> {
        Ok(self.meter().charge(bytes)?)
    }

    fn searches(&self) -> u64 {
        self.searches.get()
    }
}
