//! A set of states, each a fixed number of words, numbered in the order that they were first seen.

use crate::support::{Limit, Meter};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Numbers stay below this, so that a user may mark them with the top bit.
const MOST_STATES: usize = 1 << 31;

/// An entry of the table, its control byte, and the eighth that stays empty.
const BYTES_PER_ENTRY: usize = 6;

pub struct StateSet {
    width: usize,
    words: Vec<u64>,
    ids: HashTable<u32>,
}

impl StateSet {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), ids: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.ids.clear();
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        self.ids.find(FxBuildHasher.hash_one(state), |&id| self.get(id).iter().eq(state)).copied()
    }

    /// A state's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, state: &[u64], meter: &mut Meter) -> Result<(u32, bool), Limit> {
        let hash = FxBuildHasher.hash_one(state);
        if let Some(&id) = self.ids.find(hash, |&id| self.get(id).iter().eq(state)) {
            return Ok((id, false));
        }
        if self.ids.len() == self.ids.capacity() {
            self.grow(meter)?;
        }
        meter.reserve(&mut self.words, self.width)?;
        self.words.extend_from_slice(state);
        let id = self.ids.len() as u32;
        self.ids.insert_unique(hash, id, |_| unreachable!("there is room"));
        Ok((id, true))
    }

    /// Builds the table anew from the words, which are then read in order, and with the clock in view.
    #[cold]
    fn grow(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let states = self.ids.len();
        if 2 * states >= MOST_STATES {
            return Err(meter.refused());
        }
        meter.charge(states.max(28) * BYTES_PER_ENTRY)?;
        self.ids = HashTable::new();
        self.ids.try_reserve((2 * states).max(28), |_| 0).map_err(|_| meter.refused())?;
        for id in 0..states as u32 {
            meter.work(self.width)?;
            self.ids.insert_unique(FxBuildHasher.hash_one(self.get(id)), id, |_| unreachable!("there is room"));
        }
        Ok(())
    }
}
