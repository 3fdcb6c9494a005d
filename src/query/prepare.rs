//! Gives a case the values of the fields and aggregates that the rules of a play read.
//!
//! One that is a number or a field is worked out now. One that reads here or the play is worked out when it is read.

use super::auto::Evaluator;
use super::evaluate::outcome_of;
use super::reference::Reference;
use crate::model::{Case, Derived, Expr, OnDemand, Problem, QueryId, Reading, Resolved, Stop, Table, Term};
use crate::support::{Allowance, Instant, Meter, Spent};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Whoever makes or changes a case calls this before the case is played.
pub fn prepare(table: &Table, case: &mut Case, meter: &mut Meter) {
    if !table.queries.is_empty() {
        prepare_for(table, table.rule_exprs(), case, meter);
    }
}

/// As `prepare`, for what other expressions read.
pub fn prepare_for<'a>(table: &Table, exprs: impl IntoIterator<Item = &'a Expr>, case: &mut Case, meter: &mut Meter) {
    case.derived = Derived { lists: std::mem::take(&mut case.derived.lists), ..Derived::default() };
    let read = table.queries_in(exprs);
    if !read.is_empty() {
        let allowance = meter.allowance().clone();
        let evaluator = Evaluator::new(table, case, meter);
        let derived = derive(table, read, &allowance, |id| evaluator.resolve(id));
        case.derived = Derived { lists: std::mem::take(&mut case.derived.lists), ..derived };
    }
}

/// `resolve` works out a query that is a number or a field. A fault is kept, to be reported if a play meets it.
pub fn derive(
    table: &Table,
    mut read: Vec<QueryId>,
    allowance: &Allowance,
    mut resolve: impl FnMut(QueryId) -> Result<Resolved, Stop>,
) -> Derived {
    let mut derived = Derived {
        queries: vec![None; table.queries.len()],
        on_demand: Some(on_demand(allowance.clone())),
        ..Derived::default()
    };
    let mut seen = BTreeSet::new();
    while let Some(id) = read.pop() {
        let reads = &table.queries[id.index()].reads;
        if !seen.insert(id) {
            continue;
        }
        let is_steady = reads.is_steady() && !reads.numbers.iter().any(|term| matches!(term, Term::Variable(_)));
        if !is_steady || reads.boxes {
            read.extend(table.queries_within(id));
        }
        if !is_steady {
            continue;
        }
        let resolved = resolve(id).unwrap_or_else(|stop| Resolved::Number(outcome_of(Err(stop))));
        if let Resolved::Number(Err(Problem::Exhausted(limit))) = resolved {
            derived.exhausted = Some(limit);
        }
        derived.queries[id.index()] = Some(resolved);
    }
    derived
}

/// No meter is at hand where it is read, so it keeps its own account of time.
fn on_demand(allowance: Allowance) -> Arc<OnDemand> {
    let used = Mutex::new(Duration::ZERO);
    Arc::new(move |table: &Table, case: &Case, reading: Reading| {
        let lock = || used.lock().unwrap_or_else(PoisonError::into_inner);
        let began = allowance.timeout.map(|_| Instant::now());
        let meter = &mut allowance.meter(Spent { time: *lock(), bytes: 0 });
        if began.is_some() {
            meter.check_time().map_err(Problem::Exhausted)?;
        }
        let value = Reference::of_prepared(table, case, meter).read_by_a_rule(reading);
        *lock() += began.map_or(Duration::ZERO, |began| began.elapsed());
        outcome_of(value)
    })
}
