//! One case's account with an allowance. All that grows draws on it, and every long loop tells it of its work.

use super::{Allowance, Instant, Limit, Spent};
use std::collections::{BinaryHeap, TryReserveError};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Units of work between looks at the clock. A unit is about one step tried, or one cell looked at.
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;

/// Collections of more bytes than this grow gently, so that little of the allowance is held unused.
const LARGE_COLLECTION: usize = 1 << 20;

pub struct Meter {
    allowance: Allowance,
    deadline: Option<Instant>,
    held: usize,
    /// Memory was refused while other cases held some.
    was_crowded: bool,
    trial: Option<Trial>,
    work: u64,
    /// As of the last look at the clock.
    work_done: u64,
    most_work: u64,
    /// The states that searches have visited.
    pub states: u64,
    /// How many of those the pool has been told of.
    states_reported: u64,
}

/// The part of an allowance that is given to a method which may turn out not to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub bytes: usize,
    /// Added to `bytes` for each state visited, so that a method may grow for as long as it uses what it takes.
    pub bytes_per_state: usize,
    pub states: u64,
}

impl Share {
    /// So many states, in whatever memory the allowance has.
    pub fn of_states(states: u64) -> Self {
        Self { bytes: usize::MAX, bytes_per_state: 0, states }
    }
}

/// A share in force, with what the meter stood at when it began.
#[derive(Clone, Copy)]
struct Trial {
    share: Share,
    held: usize,
    states: u64,
    is_spent: bool,
}

/// A collection whose growth can be counted, and can fail without ending the process.
pub trait Growable {
    const ELEMENT_BYTES: usize;
    fn length(&self) -> usize;
    fn capacity(&self) -> usize;
    fn try_grow(&mut self, additional: usize) -> Result<(), TryReserveError>;
}

macro_rules! growable {
    ($($collection:ident),*) => {$(
        impl<T> Growable for $collection<T> {
            const ELEMENT_BYTES: usize = size_of::<T>();

            fn length(&self) -> usize {
                self.len()
            }

            fn capacity(&self) -> usize {
                self.capacity()
            }

            fn try_grow(&mut self, additional: usize) -> Result<(), TryReserveError> {
                self.try_reserve_exact(additional)
            }
        }
    )*};
}

growable!(Vec, BinaryHeap);

impl Meter {
    pub(super) fn new(allowance: Allowance, spent: Spent) -> Self {
        let time_left = allowance.timeout.map(|timeout| timeout.saturating_sub(spent.time));
        allowance.pool.bytes.fetch_add(spent.bytes, Relaxed);
        Self {
            allowance,
            deadline: time_left.and_then(|time| Instant::now().checked_add(time)),
            held: spent.bytes,
            was_crowded: false,
            trial: None,
            work: 0,
            work_done: 0,
            most_work: u64::MAX,
            states: 0,
            states_reported: 0,
        }
    }

    /// A meter for another thread that works on the same case.
    pub fn fork(&self) -> Self {
        let mut fork = Self::new(self.allowance.clone(), Spent::default());
        fork.deadline = self.deadline;
        fork
    }

    pub fn allowance(&self) -> &Allowance {
        &self.allowance
    }

    /// The bytes that it has been charged for.
    pub fn held(&self) -> usize {
        self.held
    }

    /// Makes time run out after so many more units of work. Unlike a clock, they are the same on any machine.
    pub fn limit_work(&mut self, units: u64) {
        self.most_work = self.work_done().saturating_add(units);
    }

    pub fn work_done(&self) -> u64 {
        self.work_done + self.work
    }

    pub(super) fn was_crowded(&self) -> bool {
        self.was_crowded
    }

    /// Counts a state that a search takes up.
    #[inline]
    pub fn visit(&mut self) -> Result<(), Limit> {
        self.states += 1;
        self.work(1)
    }

    #[inline]
    pub fn work(&mut self, units: usize) -> Result<(), Limit> {
        self.work += units as u64;
        if self.work < WORK_BETWEEN_CHECKS { Ok(()) } else { self.check_time() }
    }

    #[cold]
    pub fn check_time(&mut self) -> Result<(), Limit> {
        self.work_done += std::mem::take(&mut self.work);
        let pool = &self.allowance.pool;
        pool.states.fetch_add(self.states - self.states_reported, Relaxed);
        self.states_reported = self.states;
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_late || self.work_done > self.most_work || pool.is_cancelled.load(Relaxed) {
            return Err(Limit::Time);
        }
        match &mut self.trial {
            Some(trial) if self.states - trial.states > trial.share.states => {
                trial.is_spent = true;
                Err(Limit::Time)
            }
            _ => Ok(()),
        }
    }

    /// `None` if there is no limit of time.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Gives `work` at most `time` of what is left.
    pub fn within<T>(&mut self, time: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let deadline = self.deadline;
        self.deadline = Instant::now().checked_add(time).into_iter().chain(deadline).min();
        let result = work(self);
        self.deadline = deadline;
        result
    }

    /// Runs `work`, which must free all that it allocates, on a share. `None` if it outgrew that, or ran out of memory:
    /// another method may still do.
    pub fn on_trial<T, E>(
        &mut self,
        share: Share,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Option<Result<T, E>> {
        let outer = self.trial.replace(Trial { share, held: self.held, states: self.states, is_spent: false });
        let result = self.borrowing(work);
        let trial = std::mem::replace(&mut self.trial, outer);
        if result.is_err() && trial.is_some_and(|trial| trial.is_spent) { None } else { Some(result) }
    }

    /// Runs `work`, which must free all that it allocates.
    pub fn borrowing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.held;
        let result = work(self);
        self.refund(self.held.saturating_sub(held));
        result
    }

    /// Counts memory that is about to be allocated.
    pub fn charge(&mut self, bytes: usize) -> Result<(), Limit> {
        if let Some(trial) = &self.trial {
            let earned = trial.share.bytes_per_state.saturating_mul((self.states - trial.states) as usize);
            if self.held.saturating_sub(trial.held).saturating_add(bytes) > trial.share.bytes.saturating_add(earned) {
                return Err(self.out_of_memory(false));
            }
        }
        let fits = |used: usize| used.checked_add(bytes).filter(|&total| total <= self.allowance.memory);
        match self.allowance.pool.bytes.fetch_update(Relaxed, Relaxed, fits) {
            Ok(_) => self.held += bytes,
            Err(used) => return Err(self.out_of_memory(used > self.held)),
        }
        Ok(())
    }

    pub fn refund(&mut self, bytes: usize) {
        let bytes = bytes.min(self.held);
        self.held -= bytes;
        self.allowance.pool.bytes.fetch_sub(bytes, Relaxed);
    }

    fn out_of_memory(&mut self, is_crowded: bool) -> Limit {
        self.was_crowded |= is_crowded;
        if let Some(trial) = &mut self.trial {
            trial.is_spent = true;
        }
        Limit::Memory
    }

    /// Notes that the system has less to give than the allowance.
    pub fn refused(&mut self) -> Limit {
        self.out_of_memory(self.allowance.bytes_in_use() > self.held)
    }

    /// Makes sure that a collection can take `additional` more.
    #[inline]
    pub fn reserve<C: Growable>(&mut self, collection: &mut C, additional: usize) -> Result<(), Limit> {
        if collection.capacity() - collection.length() >= additional {
            Ok(())
        } else {
            self.grow(collection, additional)
        }
    }

    #[cold]
    fn grow<C: Growable>(&mut self, collection: &mut C, additional: usize) -> Result<(), Limit> {
        let (length, capacity) = (collection.length(), collection.capacity());
        let spare = if capacity * C::ELEMENT_BYTES < LARGE_COLLECTION { capacity.max(16) } else { capacity / 4 };
        let additional = additional.max(capacity - length + spare);
        self.charge((length.saturating_add(additional) - capacity).saturating_mul(C::ELEMENT_BYTES))?;
        collection.try_grow(additional).map_err(|_| self.refused())
    }

    #[inline]
    pub fn push<T>(&mut self, vector: &mut Vec<T>, element: T) -> Result<(), Limit> {
        self.reserve(vector, 1)?;
        vector.push(element);
        Ok(())
    }

    pub fn collect<T>(&mut self, elements: impl IntoIterator<Item = T>) -> Result<Vec<T>, Limit> {
        let mut vector = Vec::new();
        for element in elements {
            self.work(1)?;
            self.push(&mut vector, element)?;
        }
        Ok(vector)
    }

    /// Adds `count` copies of an element.
    pub fn extend<T: Clone>(&mut self, vector: &mut Vec<T>, element: T, count: usize) -> Result<(), Limit> {
        self.reserve(vector, count)?;
        vector.resize(vector.len() + count, element);
        self.work(count / 16)
    }

    pub fn filled<T: Clone>(&mut self, element: T, length: usize) -> Result<Vec<T>, Limit> {
        let bytes = length.saturating_mul(size_of::<T>());
        self.charge(bytes)?;
        self.work(length / 16)?;
        // `vec!` leaves zeroed pages untouched until they are used, but aborts if it fails, so ask first.
        if bytes > 1 << 25 && Vec::<T>::new().try_reserve_exact(length).is_err() {
            return Err(self.refused());
        }
        Ok(vec![element; length])
    }

    /// Frees a vector that grew through this meter.
    pub fn release<T>(&mut self, vector: Vec<T>) {
        self.refund(vector.capacity() * size_of::<T>());
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.refund(self.held);
        self.allowance.pool.states.fetch_sub(self.states_reported, Relaxed);
    }
}
