//! A set of states, each a fixed number of words, numbered in the order that they were first seen.

use crate::model::Stop;
use crate::support::Meter;

const EMPTY: u32 = u32::MAX;

pub struct States {
    width: usize,
    words: Vec<u64>,
    count: usize,
    /// Open addressing, at most half full.
    slots: Vec<u32>,
}

impl States {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), count: 0, slots: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// The slot that holds a state, or else the empty one where it belongs.
    #[inline]
    fn slot(&self, state: &[u64]) -> usize {
        let hash =
            state.iter().fold(0_u64, |hash, &word| (hash ^ hash >> 32 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let hash = (hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mut slot = (hash >> (64 - self.slots.len().ilog2())) as usize;
        while self.slots[slot] != EMPTY
            && !self.get(self.slots[slot]).iter().zip(state).all(|(known, word)| known == word)
        {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    /// A state's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, state: &[u64], meter: &mut Meter) -> Result<(u32, bool), Stop> {
        if 2 * self.count >= self.slots.len() {
            self.grow(meter)?;
        }
        let slot = self.slot(state);
        if self.slots[slot] != EMPTY {
            return Ok((self.slots[slot], false));
        }
        meter.reserve(&mut self.words, self.width)?;
        self.words.extend_from_slice(state);
        self.slots[slot] = self.count as u32;
        self.count += 1;
        Ok((self.slots[slot], true))
    }

    #[cold]
    fn grow(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        if self.count >= EMPTY as usize / 2 {
            return Err(Stop::from(crate::support::Limit::Memory));
        }
        let length = (2 * self.slots.len()).max(64);
        meter.refund(size_of_val(&std::mem::take(&mut self.slots)[..]));
        self.slots = meter.filled(EMPTY, length)?;
        for id in 0..self.count as u32 {
            let slot = self.slot(self.get(id));
            self.slots[slot] = id;
        }
        Ok(())
    }
}
