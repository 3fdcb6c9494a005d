//! Shares the turns of a loop of searches among threads.
//!
//! The first turns are taken alone, so that what does not depend on the loop is worked out once, and a short loop starts no
//! thread. Tallies are joined in order, and the first turn to stop is the one reported, so the result is that of one thread.

use super::Evaluator;
use super::aggregates::{Loops, Turn};
use super::changes::Undo;
use super::memo::{Memo, Memos, Version, Versions};
use super::sharing::SharedMoves;
use crate::engine::Options;
use crate::model::{Case, QueryForm, Scope, Stop, Table};
use crate::query::evaluate::Value;
use crate::query::tally::Tally;
use crate::support::{Instant, Limit, Meter};
use std::borrow::Cow;
use std::cell::{Cell as Mutable, OnceCell, RefCell};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// A loop that has gone on for this long is worth some threads.
const ALONE: Duration = Duration::from_micros(300);
/// Turns that are listed before they are shared out.
const ROUND: usize = 1 << 16;
/// Each thread takes about this many parts of a round, so that all finish together.
const PARTS_PER_THREAD: usize = 32;

/// As much as the main thread has, since expressions nest as deeply here.
const STACK_BYTES: usize = 8 << 20;

/// An evaluator's state, as it can be sent to another thread.
struct Snapshot<'a> {
    table: &'a Table,
    original: &'a Case,
    case: Cow<'a, Case>,
    options: Options,
    variables: Vec<Mutable<i64>>,
    answer: Value,
    versions: Versions,
    memos: Vec<OnceCell<Memos>>,
    prepared_for: Version,
    undoing: Vec<Undo>,
    moves: Memo<SharedMoves>,
}

impl<'a> Snapshot<'a> {
    fn of(evaluator: &Evaluator<'a>) -> Self {
        Self {
            table: evaluator.table,
            original: evaluator.original,
            case: evaluator.case.borrow().clone(),
            options: evaluator.options,
            variables: evaluator.variables.clone(),
            answer: evaluator.answer,
            versions: evaluator.versions.clone(),
            memos: evaluator.memos.clone(),
            prepared_for: evaluator.prepared_for.get(),
            undoing: evaluator.undoing.borrow().clone(),
            moves: evaluator.moves.clone(),
        }
    }

    fn resume(self, meter: &'a mut Meter) -> Evaluator<'a> {
        Evaluator {
            case: RefCell::new(self.case),
            options: self.options,
            variables: self.variables,
            answer: self.answer,
            versions: self.versions,
            memos: self.memos,
            prepared_for: Mutable::new(self.prepared_for),
            undoing: RefCell::new(self.undoing),
            moves: self.moves,
            ..Evaluator::new(self.table, self.original, meter)
        }
    }
}

/// What one thread has done.
#[derive(Default)]
struct Share {
    /// Each with the index of its part.
    tallies: Vec<(usize, Result<Tally, Stop>)>,
    searches: u64,
    states: u64,
}

impl Loops<'_, '_> {
    pub fn searches_at_each_turn(&self) -> bool {
        let reads = &self.evaluator.table.queries[self.id.index()].reads;
        reads.has_question || reads.has_with || reads.has_field && self.changes_case()
    }

    pub fn run_in_parallel(&self, scope: &Scope, tally: &mut Tally) -> Result<(), Stop> {
        let (began, empty) = (Instant::now(), tally.clone());
        let (mut round, mut is_first) = (Vec::new(), true);
        self.for_each_turn(0, scope, |turn| {
            if round.is_empty()
                && (std::mem::take(&mut is_first) || began.elapsed() < ALONE && !self.evaluator.options.is_eager)
            {
                return self.run_turns(&[turn], scope, tally);
            }
            round.push(turn);
            if round.len() == ROUND {
                self.share(&std::mem::take(&mut round), scope, &empty, tally)?;
            }
            Ok(())
        })?;
        self.share(&round, scope, &empty, tally)
    }

    fn run_turns(&self, turns: &[Turn], scope: &Scope, tally: &mut Tally) -> Result<(), Stop> {
        turns.iter().try_for_each(|&turn| self.take(0, turn, scope, |scope| self.run(1, scope, tally)))
    }

    fn share(&self, turns: &[Turn], scope: &Scope, empty: &Tally, tally: &mut Tally) -> Result<(), Stop> {
        let (evaluator, id) = (self.evaluator, self.id);
        let threads = evaluator.threads.min(turns.len());
        if threads < 2 {
            return self.run_turns(turns, scope, tally);
        }
        let parts: Vec<&[Turn]> = turns.chunks(turns.len().div_ceil(threads * PARTS_PER_THREAD)).collect();
        let next = AtomicUsize::new(0);
        let work = |snapshot: Snapshot, mut meter: Meter| {
            let mut share = Share::default();
            let evaluator = snapshot.resume(&mut meter);
            let QueryForm::Aggregate(aggregate) = &evaluator.table.queries[id.index()].form else {
                unreachable!("it has loops")
            };
            let loops = Loops::new(&evaluator, id, aggregate);
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(part) = parts.get(index) else { break };
                let mut tally = empty.clone();
                let result = loops.run_turns(part, scope, &mut tally);
                if result.is_err() {
                    next.store(parts.len(), Relaxed);
                }
                share.tallies.push((index, result.map(|()| tally)));
            }
            (share.searches, share.states) = (evaluator.searches.get(), evaluator.meter().states);
            share
        };
        let shares: Vec<Share> = std::thread::scope(|threads_in| {
            // A thread that the system refuses leaves its parts to the others.
            let spawn = |_| {
                let (snapshot, meter, work) = (Snapshot::of(evaluator), evaluator.meter().fork(), &work);
                std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(threads_in, move || work(snapshot, meter))
                    .ok()
            };
            let others: Vec<_> = (1..threads).filter_map(spawn).collect();
            let meter = evaluator.meter().fork();
            let own = work(Snapshot::of(evaluator), meter);
            others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .chain([own])
                .collect()
        });

        evaluator.count_searches(shares.iter().map(|share| share.searches).sum());
        evaluator.meter().states += shares.iter().map(|share| share.states).sum::<u64>();
        let mut tallies: Vec<_> = shares.into_iter().flat_map(|share| share.tallies).collect();
        tallies.sort_unstable_by_key(|&(index, _)| index);
        for (index, result) in tallies {
            match result {
                Ok(later) => tally.join(&later, &mut evaluator.meter())?,
                // With the memory that the other threads held, one alone may do.
                Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Memory => {
                    return parts[index..].iter().try_for_each(|part| self.run_turns(part, scope, tally));
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }
}
