//! A radix heap: a monotone queue for costs of any size.
//!
//! An entry lies in the bucket of the highest bit in which its cost differs from the last that was taken. Taking the least
//! moves the rest of its bucket to lower ones, so each entry is moved at most once for each bit.

use super::Cost;
use crate::support::{Limit, Meter};

/// An emptied bucket keeps its buffer only up to this length.
const KEPT: usize = 1 << 12;

/// Buffers double, and an entry is in two of them while it moves.
const COPIES: usize = 3;

pub struct RadixHeap<T> {
    last: Cost,
    buckets: Vec<Bucket<T>>,
    /// A bit for each bucket that has entries.
    occupied: u64,
    length: usize,
    charged_for: usize,
}

struct Bucket<T> {
    least: Cost,
    entries: Vec<(Cost, T)>,
}

impl<T> Default for RadixHeap<T> {
    fn default() -> Self {
        Self { last: 0, buckets: Vec::new(), occupied: 0, length: 0, charged_for: 0 }
    }
}

impl<T> RadixHeap<T> {
    /// It must cost more than the last that was taken.
    #[inline]
    pub fn push(&mut self, cost: Cost, entry: T, meter: &mut Meter) -> Result<(), Limit> {
        if self.length == self.charged_for {
            let more = (self.length / 8).max(64);
            meter.charge(COPIES * more * size_of::<(Cost, T)>())?;
            self.charged_for += more;
            self.buckets.resize_with(Cost::BITS as usize, || Bucket { least: Cost::MAX, entries: Vec::new() });
        }
        self.length += 1;
        self.place(cost, entry);
        Ok(())
    }

    #[inline]
    fn place(&mut self, cost: Cost, entry: T) {
        let index = (cost ^ self.last).ilog2();
        let bucket = &mut self.buckets[index as usize];
        bucket.least = bucket.least.min(cost);
        bucket.entries.push((cost, entry));
        self.occupied |= 1 << index;
    }

    #[inline]
    pub fn least(&self) -> Option<Cost> {
        self.buckets.get(self.occupied.trailing_zeros() as usize).map(|bucket| bucket.least)
    }

    /// Moves the entries of the least cost to `out`. There must be some.
    pub fn take_least(&mut self, out: &mut Vec<T>) {
        let index = self.occupied.trailing_zeros() as usize;
        self.occupied ^= 1 << index;
        self.last = std::mem::replace(&mut self.buckets[index].least, Cost::MAX);
        let mut entries = std::mem::take(&mut self.buckets[index].entries);
        for (cost, entry) in entries.drain(..) {
            if cost == self.last {
                self.length -= 1;
                out.push(entry);
            } else {
                self.place(cost, entry);
            }
        }
        if entries.capacity() <= KEPT {
            self.buckets[index].entries = entries;
        }
    }

    pub fn clear(&mut self) {
        while self.occupied != 0 {
            let bucket = &mut self.buckets[self.occupied.trailing_zeros() as usize];
            bucket.least = Cost::MAX;
            bucket.entries.clear();
            self.occupied &= self.occupied - 1;
        }
        (self.last, self.length) = (0, 0);
    }
}
