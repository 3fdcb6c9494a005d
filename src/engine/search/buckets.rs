//! A queue for costs that never go back: a ring of buckets for the near ones, and a map for the rest.

use crate::model::Stop;
use crate::support::Meter;
use std::collections::BTreeMap;

const RING: usize = 64;

pub struct Buckets<T> {
    /// The cost of the entry last taken.
    pub cost: i64,
    ring: [Vec<T>; RING],
    far: BTreeMap<i64, Vec<T>>,
    /// Entries of the current cost that wait until it has no others.
    deferred: Vec<T>,
}

impl<T> Buckets<T> {
    pub fn new() -> Self {
        Self { cost: 0, ring: std::array::from_fn(|_| Vec::new()), far: BTreeMap::new(), deferred: Vec::new() }
    }

    /// Adds an entry that costs `more` than the current one. The sum must not overflow.
    #[inline(always)]
    pub fn push(&mut self, more: i64, entry: T, meter: &mut Meter) -> Result<(), Stop> {
        let cost = self.cost + more;
        if more < RING as i64 {
            Ok(meter.push(&mut self.ring[cost as usize % RING], entry)?)
        } else {
            self.push_far(cost, entry, meter)
        }
    }

    #[cold]
    fn push_far(&mut self, cost: i64, entry: T, meter: &mut Meter) -> Result<(), Stop> {
        Ok(meter.push(self.far.entry(cost).or_default(), entry)?)
    }

    #[inline(always)]
    pub fn defer(&mut self, entry: T, meter: &mut Meter) -> Result<(), Stop> {
        Ok(meter.push(&mut self.deferred, entry)?)
    }

    /// The newest of the cheapest entries.
    #[inline(always)]
    pub fn pop(&mut self, meter: &mut Meter) -> Option<T> {
        self.ring[self.cost as usize % RING].pop().or_else(|| self.advance(meter))
    }

    /// Gives back the memory that the queue was charged for.
    pub fn release(self, meter: &mut Meter) {
        let buffers = self.ring.iter().chain(self.far.values()).chain([&self.deferred]);
        meter.refund(buffers.map(Vec::capacity).sum::<usize>() * size_of::<T>());
    }

    fn advance(&mut self, meter: &mut Meter) -> Option<T> {
        let now = self.cost as usize % RING;
        if !self.deferred.is_empty() {
            std::mem::swap(&mut self.ring[now], &mut self.deferred);
            return self.ring[now].pop();
        }
        let near =
            (1..RING).find(|more| !self.ring[(now + more) % RING].is_empty()).map(|more| self.cost + more as i64);
        let far = self.far.first_key_value().map(|(&cost, _)| cost);
        self.cost = near.into_iter().chain(far).min()?;
        if far == Some(self.cost) {
            let (_, entries) = self.far.pop_first()?;
            meter.refund(std::mem::replace(&mut self.deferred, entries).capacity() * size_of::<T>());
        }
        // Handing the emptied buffer on keeps a few warm, instead of all of the ring cold.
        let next = (self.cost as usize + 1) % RING;
        if self.ring[next].is_empty()
            && self.ring[next].capacity() < self.ring[now].capacity()
            && self.ring[now].is_empty()
        {
            self.ring.swap(now, next);
        }
        self.pop(meter)
    }
}
