//! Puts results from several threads back in order, holding only a bounded number.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};

/// Results that may wait behind a slow one before the threads that made them wait too.
const MOST_WAITING: usize = 256;

pub struct Ordered<T> {
    /// The number of the next result to deliver, and later ones that are ready.
    state: Mutex<(u64, BTreeMap<u64, T>)>,
    has_room: Condvar,
}

impl<T> Ordered<T> {
    pub fn new() -> Self {
        Self { state: Mutex::new((0, BTreeMap::new())), has_room: Condvar::new() }
    }

    /// Takes the result with this number, counted from 0, and delivers those whose turn has come.
    pub fn submit(&self, number: u64, result: T, mut deliver: impl FnMut(T)) {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let must_wait =
            |(next, waiting): &mut (u64, BTreeMap<u64, T>)| *next != number && waiting.len() >= MOST_WAITING;
        let mut state = self.has_room.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        let (next, waiting) = &mut *state;
        let was_full = waiting.len() >= MOST_WAITING;
        waiting.insert(number, result);
        while let Some(result) = waiting.remove(next) {
            deliver(result);
            *next += 1;
        }
        if was_full {
            self.has_room.notify_all();
        }
    }
}
