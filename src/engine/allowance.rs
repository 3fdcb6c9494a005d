//! The time and memory that searches may use. Everything that grows with a search grows through a [`Meter`].

use crate::model::{Exhausted, Limit, Stop};
use std::collections::{BinaryHeap, TryReserveError};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

pub const DEFAULT_MEMORY: usize = 2 << 30;

/// Units of work between looks at the clock.
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;

/// Memory is shared by all the threads that solve with one allowance; time is for each case.
#[derive(Debug)]
pub struct Allowance {
    pub memory: usize,
    pub timeout: Option<Duration>,
    used: AtomicUsize,
    states: AtomicU64,
    running: AtomicUsize,
    /// Read while searching beside others, and written to search alone.
    turn: RwLock<()>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self::new(DEFAULT_MEMORY, None)
    }
}

impl Allowance {
    pub fn new(memory: usize, timeout: Option<Duration>) -> Self {
        Self { memory, timeout, used: 0.into(), states: 0.into(), running: 0.into(), turn: RwLock::new(()) }
    }

    /// States and bytes held by the searches now running.
    pub fn in_use(&self) -> (u64, usize) {
        (self.states.load(Relaxed), self.used.load(Relaxed))
    }

    /// Runs a search. If it runs out of memory that others held, it runs again alone, so that whether a case is
    /// answered does not depend on its neighbours.
    pub fn run<T>(&self, mut search: impl FnMut(&mut Meter) -> Result<T, Stop>) -> Result<T, Stop> {
        let (result, crowded) = {
            let _beside_others = self.turn.read().unwrap_or_else(PoisonError::into_inner);
            let mut meter = Meter::new(self);
            (search(&mut meter), meter.crowded)
        };
        match result {
            Err(Stop::Exhausted(exhausted)) if crowded && exhausted.limit == Limit::Memory => {
                let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
                search(&mut Meter::new(self))
            }
            result => result,
        }
    }
}

/// One search's share of an allowance.
pub struct Meter<'a> {
    allowance: &'a Allowance,
    deadline: Option<Instant>,
    held: usize,
    crowded: bool,
    work: u64,
    pub states: u64,
    states_shown: u64,
}

/// A collection whose growth can be counted, and can fail without ending the process.
pub trait Growable {
    const ELEMENT: usize;
    /// Its length and capacity.
    fn extent(&self) -> (usize, usize);
    fn try_grow(&mut self, additional: usize) -> Result<(), TryReserveError>;
}

macro_rules! growable {
    ($($collection:ident),*) => {$(
        impl<T> Growable for $collection<T> {
            const ELEMENT: usize = size_of::<T>();

            fn extent(&self) -> (usize, usize) {
                (self.len(), self.capacity())
            }

            fn try_grow(&mut self, additional: usize) -> Result<(), TryReserveError> {
                self.try_reserve_exact(additional)
            }
        }
    )*};
}

growable!(Vec, BinaryHeap);

impl<'a> Meter<'a> {
    fn new(allowance: &'a Allowance) -> Self {
        allowance.running.fetch_add(1, Relaxed);
        let deadline = allowance.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { allowance, deadline, held: 0, crowded: false, work: 0, states: 0, states_shown: 0 }
    }

    pub fn stop(&self, limit: Limit) -> Stop {
        Stop::Exhausted(Box::new(Exhausted { limit, states: self.states, at_least: None, factors: Vec::new() }))
    }

    /// Counts a state taken up.
    #[inline]
    pub fn visit(&mut self) -> Result<(), Stop> {
        self.states += 1;
        self.work(1)
    }

    #[inline]
    pub fn work(&mut self, amount: usize) -> Result<(), Stop> {
        self.work += amount as u64;
        if self.work < WORK_BETWEEN_CHECKS { Ok(()) } else { self.check_time() }
    }

    #[cold]
    fn check_time(&mut self) -> Result<(), Stop> {
        self.work = 0;
        self.allowance.states.fetch_add(self.states - self.states_shown, Relaxed);
        self.states_shown = self.states;
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            Err(self.stop(Limit::Time))
        } else {
            Ok(())
        }
    }

    /// Counts memory that is allocated in small pieces.
    pub fn charge(&mut self, bytes: usize) -> Result<(), Stop> {
        let fits = |used: usize| used.checked_add(bytes).filter(|&total| total <= self.allowance.memory);
        match self.allowance.used.fetch_update(Relaxed, Relaxed, fits) {
            Ok(_) => self.held += bytes,
            Err(used) => {
                self.crowded |= used > self.held;
                return Err(self.stop(Limit::Memory));
            }
        }
        Ok(())
    }

    pub fn refund(&mut self, bytes: usize) {
        self.held -= bytes;
        self.allowance.used.fetch_sub(bytes, Relaxed);
    }

    /// Runs something that frees all it allocates.
    pub fn borrowing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.held;
        let result = work(self);
        self.refund(self.held - held);
        result
    }

    /// Makes sure that a collection can take `additional` more.
    #[inline]
    pub fn room<C: Growable>(&mut self, collection: &mut C, additional: usize) -> Result<(), Stop> {
        let (length, capacity) = collection.extent();
        if capacity - length >= additional { Ok(()) } else { self.grow(collection, additional) }
    }

    #[cold]
    fn grow<C: Growable>(&mut self, collection: &mut C, additional: usize) -> Result<(), Stop> {
        let (length, capacity) = collection.extent();
        // Large collections grow gently, so that little of the allowance is held unused.
        let spare = if capacity * C::ELEMENT < 1 << 20 { capacity.max(16) } else { capacity / 4 };
        let additional = additional.max(capacity - length + spare);
        self.charge((length.saturating_add(additional) - capacity).saturating_mul(C::ELEMENT))?;
        collection.try_grow(additional).map_err(|_| self.refused())
    }

    /// The system has less to give than the allowance.
    fn refused(&mut self) -> Stop {
        self.crowded |= self.allowance.running.load(Relaxed) > 1;
        self.stop(Limit::Memory)
    }

    #[inline]
    pub fn push<T>(&mut self, vector: &mut Vec<T>, element: T) -> Result<(), Stop> {
        self.room(vector, 1)?;
        vector.push(element);
        Ok(())
    }

    /// Adds `count` copies of an element.
    pub fn extend<T: Clone>(&mut self, vector: &mut Vec<T>, element: T, count: usize) -> Result<(), Stop> {
        self.room(vector, count)?;
        vector.resize(vector.len() + count, element);
        Ok(())
    }

    pub fn filled<T: Clone>(&mut self, element: T, length: usize) -> Result<Vec<T>, Stop> {
        let bytes = length.saturating_mul(size_of::<T>());
        self.charge(bytes)?;
        // `vec!` leaves zeroed pages untouched until they are used, but aborts if it fails, so ask first.
        if bytes > 1 << 25 && Vec::<T>::new().try_reserve_exact(length).is_err() {
            return Err(self.refused());
        }
        Ok(vec![element; length])
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.refund(self.held);
        self.allowance.states.fetch_sub(self.states_shown, Relaxed);
        self.allowance.running.fetch_sub(1, Relaxed);
    }
}
