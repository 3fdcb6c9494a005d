//! Monotone priority queues: nothing is added that is cheaper than what was last taken.

use super::radix::RadixHeap;
use super::{Cost, Queue, TOO_DEAR};
use crate::support::{Limit, Meter};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

pub trait CostQueue: Queue + Default {
    /// Adds an entry that costs `more` than the one last taken.
    fn push(&mut self, more: Cost, entry: Self::Entry, meter: &mut Meter) -> Result<(), Limit>;

    /// Empties it, and goes back to cost 0.
    fn reset(&mut self, meter: &mut Meter);
}

const RING: usize = 128;

/// Dial's buckets: a ring of them for the near costs, and a radix heap for the rest. The newest of equals comes first.
pub struct Buckets<T> {
    cost: Cost,
    ring: [Vec<T>; RING],
    /// No entry of the ring costs more.
    farthest_in_ring: Cost,
    far: RadixHeap<T>,
    /// Entries of the current cost that wait until it has no others.
    deferred: Vec<T>,
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Self {
            cost: 0,
            ring: std::array::from_fn(|_| Vec::new()),
            farthest_in_ring: 0,
            far: RadixHeap::default(),
            deferred: Vec::new(),
        }
    }
}

impl<T> Queue for Buckets<T> {
    type Entry = T;

    #[inline(always)]
    fn pop(&mut self, _: &mut Meter) -> Option<T> {
        self.ring[self.cost as usize % RING].pop().or_else(|| self.advance())
    }

    #[inline(always)]
    fn priority(&self) -> Cost {
        self.cost
    }
}

impl<T> CostQueue for Buckets<T> {
    #[inline(always)]
    fn push(&mut self, more: Cost, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        if more < RING as Cost {
            self.farthest_in_ring = self.farthest_in_ring.max(self.cost + more);
            meter.push(&mut self.ring[(self.cost + more) as usize % RING], entry)
        } else {
            self.push_far(more, entry, meter)
        }
    }

    fn reset(&mut self, _: &mut Meter) {
        (self.cost..=self.farthest_in_ring.max(self.cost)).for_each(|cost| self.ring[cost as usize % RING].clear());
        (self.cost, self.farthest_in_ring) = (0, 0);
        self.deferred.clear();
        self.far.clear();
    }
}

impl<T> Buckets<T> {
    #[inline(never)]
    fn push_far(&mut self, more: Cost, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        let cost = self.cost.saturating_add(more).min(TOO_DEAR.max(self.cost + RING as Cost));
        self.far.push(cost, entry, meter)
    }

    /// Adds an entry of the current cost, to be taken after the others.
    #[inline(always)]
    pub fn defer(&mut self, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        meter.push(&mut self.deferred, entry)
    }

    fn advance(&mut self) -> Option<T> {
        let now = self.cost as usize % RING;
        if !self.deferred.is_empty() {
            std::mem::swap(&mut self.ring[now], &mut self.deferred);
            return self.ring[now].pop();
        }
        let gap = self.far.least().map_or(Cost::MAX, |least| least - self.cost);
        let mut nearer = 1..gap.min(self.farthest_in_ring.saturating_sub(self.cost) + 1) as usize;
        let Some(more) = nearer.find(|more| !self.ring[(now + more) % RING].is_empty()) else {
            self.cost = self.far.least()?;
            self.far.take_least(&mut self.ring[self.cost as usize % RING]);
            return self.ring[self.cost as usize % RING].pop();
        };
        self.cost += more as Cost;
        // Handing the emptied buffer on keeps a few warm, instead of all of the ring cold.
        let next = (self.cost as usize + 1) % RING;
        let are_empty = self.ring[now].is_empty() && self.ring[next].is_empty();
        if are_empty && self.ring[next].capacity() < self.ring[now].capacity() {
            self.ring.swap(now, next);
        }
        self.ring[self.cost as usize % RING].pop()
    }
}

/// Buckets that are taken whole, as **waves**, so that the loops over them are long and even.
pub struct WholeBuckets<T> {
    buckets: Buckets<T>,
    budget: Cost,
    /// The buffer of the last wave, to be used again.
    spare: Vec<T>,
}

impl<T> Queue for WholeBuckets<T> {
    type Entry = Vec<T>;

    #[inline]
    fn pop(&mut self, meter: &mut Meter) -> Option<Vec<T>> {
        let last = self.buckets.pop(meter)?;
        let bucket = &mut self.buckets.ring[self.buckets.cost as usize % RING];
        let mut wave = std::mem::replace(bucket, std::mem::take(&mut self.spare));
        wave.push(last);
        (self.priority() <= self.budget).then_some(wave)
    }

    #[inline(always)]
    fn priority(&self) -> Cost {
        self.buckets.cost
    }
}

impl<T> WholeBuckets<T> {
    pub fn within(budget: Cost) -> Self {
        Self { buckets: Buckets::default(), budget, spare: Vec::new() }
    }

    /// Adds an entry that costs `more` than the wave last taken.
    #[inline(always)]
    pub fn push(&mut self, more: Cost, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        self.buckets.push(more, entry, meter)
    }

    pub fn give_back(&mut self, mut wave: Vec<T>) {
        wave.clear();
        self.spare = wave;
    }
}

/// As `Vec::retain`, with no branch on what is kept.
#[inline(always)]
pub fn retain_evenly<T: Copy>(wave: &mut Vec<T>, mut keeps: impl FnMut(T) -> bool) {
    let (entries, mut count) = (&mut wave[..], 0);
    for index in 0..entries.len() {
        let entry = entries[index];
        entries[count] = entry;
        count += usize::from(keeps(entry));
    }
    wave.truncate(count);
}

/// A binary heap, for few entries whose costs lie far apart.
pub struct Heap<T> {
    cost: Cost,
    entries: BinaryHeap<Reverse<(Cost, T)>>,
}

impl<T: Ord> Default for Heap<T> {
    fn default() -> Self {
        Self { cost: 0, entries: BinaryHeap::new() }
    }
}

impl<T: Ord> Queue for Heap<T> {
    type Entry = T;

    #[inline]
    fn pop(&mut self, _: &mut Meter) -> Option<T> {
        let Reverse((cost, entry)) = self.entries.pop()?;
        self.cost = cost;
        Some(entry)
    }

    fn priority(&self) -> Cost {
        self.cost
    }
}

impl<T: Ord> CostQueue for Heap<T> {
    #[inline]
    fn push(&mut self, more: Cost, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        meter.reserve(&mut self.entries, 1)?;
        self.entries.push(Reverse((self.cost.saturating_add(more).min(TOO_DEAR), entry)));
        Ok(())
    }

    fn reset(&mut self, _: &mut Meter) {
        self.cost = 0;
        self.entries.clear();
    }
}

/// The oldest of equals comes first, so that of the cheapest ways the one with fewest steps is found.
pub struct Fifo<T> {
    cost: Cost,
    current: VecDeque<T>,
    later: BTreeMap<Cost, Vec<T>>,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { cost: 0, current: VecDeque::new(), later: BTreeMap::new() }
    }
}

impl<T> Queue for Fifo<T> {
    type Entry = T;

    fn pop(&mut self, meter: &mut Meter) -> Option<T> {
        if self.current.is_empty() {
            let (cost, entries) = self.later.pop_first()?;
            self.cost = cost;
            meter.release(std::mem::replace(&mut self.current, entries.into()).into());
        }
        self.current.pop_front()
    }

    fn priority(&self) -> Cost {
        self.cost
    }
}

impl<T> CostQueue for Fifo<T> {
    fn push(&mut self, more: Cost, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        meter.push(self.later.entry(self.cost.saturating_add(more).min(TOO_DEAR)).or_default(), entry)
    }

    fn reset(&mut self, meter: &mut Meter) {
        self.cost = 0;
        self.current.clear();
        std::mem::take(&mut self.later).into_values().for_each(|entries| meter.release(entries));
    }
}
