//! The time and memory that the work on a case may use, from reading it to explaining it.

use super::Meter;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

pub const DEFAULT_MEMORY: usize = 2 << 30;

/// Time is for each case. Memory is for all the cases in hand together, and clones of an allowance share it.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub memory: usize,
    pub timeout: Option<Duration>,
    pub(super) pool: Arc<Pool>,
}

/// What the meters of one allowance have in common.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub bytes: AtomicUsize,
    pub states: AtomicU64,
    pub is_cancelled: AtomicBool,
    /// Read while working beside others, and written to work alone.
    turn: RwLock<()>,
}

/// The part of an allowance that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Memory,
    Time,
}

/// What a case has used so far. It carries the account over the time that a case waits between reading and solving.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub time: Duration,
    pub bytes: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self::new(DEFAULT_MEMORY, None)
    }
}

impl Allowance {
    pub fn new(memory: usize, timeout: Option<Duration>) -> Self {
        Self { memory, timeout, pool: Arc::default() }
    }

    /// Opens the account of a case that has already `spent` this much.
    pub fn meter(&self, spent: Spent) -> Meter {
        Meter::new(self.clone(), spent)
    }

    /// Works on one of several cases at once. If that fails for want of memory that others held, it runs again alone,
    /// so that whether a case is answered does not depend on its neighbours.
    pub fn run<T, E>(&self, spent: Spent, mut work: impl FnMut(&mut Meter) -> Result<T, E>) -> Result<T, E> {
        {
            let _beside_others = self.pool.turn.read().unwrap_or_else(PoisonError::into_inner);
            let mut meter = self.meter(spent);
            let result = work(&mut meter);
            if result.is_ok() || !meter.was_crowded() {
                return result;
            }
        }
        let _alone = self.pool.turn.write().unwrap_or_else(PoisonError::into_inner);
        work(&mut self.meter(spent))
    }

    /// Makes every meter act as if its time were up, from any thread.
    pub fn cancel(&self) {
        self.pool.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.pool.is_cancelled.load(Relaxed)
    }

    /// The states visited by the searches now running.
    pub fn states_in_use(&self) -> u64 {
        self.pool.states.load(Relaxed)
    }

    pub fn bytes_in_use(&self) -> usize {
        self.pool.bytes.load(Relaxed)
    }
}
