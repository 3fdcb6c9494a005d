//! Works through an input's cases on as many threads as they keep busy, and delivers the results in order.
//!
//! Each thread reads a batch, works on it while it is still in its cache, and delivers whatever has come due.
//! It is written by hand because a channel needs a thread to deliver, which adds a tenth to a short run.

use super::placement::spawn_apart;
use crate::input::{Next, Reader};
use crate::model::Case;
use std::collections::BTreeMap;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

/// A batch grows until it lasts this long, or reaches one of the sizes below.
const BATCH_TIME: Duration = Duration::from_micros(500);
const BATCH_CELLS: usize = 256 << 10;
const BATCH_CASES: usize = 256;
/// Results that may wait behind a slow one before the threads that made them wait too.
const MAX_WAITING: usize = 256;
/// Tries at the reader's lock before a thread sleeps.
const SPINS: usize = 2000;

pub trait Job: Sync {
    /// What a thread keeps from one batch to the next.
    type Worker;
    type Output: Send;

    fn max_threads(&self) -> usize;
    fn new_worker(&self) -> Self::Worker;
    fn work(&self, worker: &mut Self::Worker, cases: &mut [Case]) -> Self::Output;
    /// Called for one batch at a time, in the order of the input.
    fn deliver(&self, output: Self::Output);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Batching {
    /// For a pipe, where a larger batch could be held up half read.
    OneByOne,
    Adaptive,
}

struct Pool<'a, J: Job, R> {
    job: &'a J,
    batching: Batching,
    feed: Mutex<Feed<'a, R>>,
    has_spinner: AtomicBool,
    queue: Mutex<Queue<J::Output>>,
    queue_has_room: Condvar,
}

struct Feed<'a, R> {
    reader: Reader<'a, R>,
    batches: u64,
    cases: usize,
    threads: usize,
}

struct Batch {
    /// From 0.
    number: u64,
    length: usize,
}

/// Results that are ready before their turn, by the number of their batch.
struct Queue<T> {
    next: u64,
    waiting: BTreeMap<u64, T>,
}

/// Stops at the first bad case, and gives the reader back.
pub fn run<'a, J: Job, R: Read + Send>(job: &'a J, reader: Reader<'a, R>, batching: Batching) -> Reader<'a, R> {
    let pool = Pool {
        job,
        batching,
        feed: Mutex::new(Feed { reader, batches: 0, cases: 0, threads: 1 }),
        has_spinner: AtomicBool::new(false),
        queue: Mutex::new(Queue { next: 0, waiting: BTreeMap::new() }),
        queue_has_room: Condvar::new(),
    };
    thread::scope(|scope| pool.work(scope));
    pool.feed.into_inner().unwrap_or_else(PoisonError::into_inner).reader
}

impl<'a, J: Job, R: Read + Send> Pool<'a, J, R> {
    fn work<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let mut worker = self.job.new_worker();
        let mut cases = Vec::new();
        let mut wanted = 1;
        while let Some(batch) = self.read_batch(&mut cases, wanted, scope) {
            let began = Instant::now();
            let output = self.job.work(&mut worker, &mut cases[..batch.length]);
            let may_grow = self.batching == Batching::Adaptive && began.elapsed() <= BATCH_TIME;
            wanted = if may_grow { BATCH_CASES.min(2 * wanted) } else { wanted.div_ceil(2) };
            self.submit(batch.number, output);
            // Buffers are reused, but large ones must not pile up.
            if cases.iter().any(|case| case.grid.area() > BATCH_CELLS) {
                cases.truncate(1);
            }
        }
    }

    /// Reads into the start of `cases`.
    fn read_batch<'scope>(
        &'scope self,
        cases: &mut Vec<Case>,
        wanted: usize,
        scope: &'scope Scope<'scope, '_>,
    ) -> Option<Batch> {
        let mut feed = self.lock_feed();
        // Each case of a batch is fresh memory, which a short input would not repay.
        let wanted = wanted.min(3 + feed.cases / 32);
        let mut batch = Batch { number: feed.batches, length: 0 };
        let mut cells = 0;
        while batch.length < wanted && cells < BATCH_CELLS && !feed.reader.has_errors() {
            if batch.length == cases.len() {
                cases.push(Case::default());
            }
            let case = &mut cases[batch.length];
            if feed.reader.next(case) != Next::Case || feed.reader.has_errors() {
                break;
            }
            batch.length += 1;
            cells += case.grid.area();
        }
        if batch.length == 0 {
            return None;
        }
        feed.batches += 1;
        feed.cases += batch.length;
        // Threads start one by one, so that a short input pays for few. If the system has no more, the rest do the work.
        if feed.reader.expects_another_case() && feed.threads < self.job.max_threads() {
            feed.threads += 1;
            drop(feed);
            let _ = spawn_apart(scope, || self.work(scope));
        }
        Some(batch)
    }

    /// A batch is read sooner than a sleeping thread wakes, so the next in line stays awake for a moment.
    fn lock_feed(&self) -> MutexGuard<'_, Feed<'a, R>> {
        if self.batching == Batching::Adaptive && !self.has_spinner.swap(true, SeqCst) {
            let feed = (0..SPINS).find_map(|_| {
                std::hint::spin_loop();
                self.feed.try_lock().ok()
            });
            self.has_spinner.store(false, SeqCst);
            if let Some(feed) = feed {
                return feed;
            }
        }
        self.feed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the result of a batch, and delivers those whose turn has come.
    fn submit(&self, number: u64, output: J::Output) {
        let must_wait = |queue: &mut Queue<_>| queue.next != number && queue.waiting.len() >= MAX_WAITING;
        let guard = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let queue = &mut *self.queue_has_room.wait_while(guard, must_wait).unwrap_or_else(PoisonError::into_inner);
        let was_full = queue.waiting.len() >= MAX_WAITING;
        queue.waiting.insert(number, output);
        while let Some(output) = queue.waiting.remove(&queue.next) {
            self.job.deliver(output);
            queue.next += 1;
        }
        if was_full {
            self.queue_has_room.notify_all();
        }
    }
}
