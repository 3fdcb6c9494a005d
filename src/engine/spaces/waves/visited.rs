//! The cells that have been settled at each reading of a clock.

use crate::engine::search::Cost;
use crate::model::Clock;
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

const BYTES_PER_WAVE: usize = 128;

pub struct Visited {
    clock: Clock,
    /// A bit for each position. Until the clock goes round no reading comes twice, so one set serves those in turn.
    sets: Vec<u64>,
    words: usize,
    /// Where the set of each reading that may come again starts.
    starts: FxHashMap<i64, usize>,
    /// The cost at which the first set was last used, and the positions in it.
    cost: Cost,
    in_first: Vec<u32>,
}

impl Visited {
    pub fn new(clock: Clock, positions: usize, meter: &mut Meter) -> Result<Self, Limit> {
        let words = positions.div_ceil(64);
        Ok(Self {
            clock,
            sets: meter.filled(0, words)?,
            words,
            starts: FxHashMap::default(),
            cost: 0,
            in_first: Vec::new(),
        })
    }

    /// Marks the entries of a wave, and keeps only those that are new.
    pub fn keep_new<T>(
        &mut self,
        wave: &mut Vec<T>,
        position: impl Fn(&T) -> u32,
        cost: Cost,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let reading = self.clock.reading(cost);
        let comes_again = reading >= self.clock.threshold;
        let start = if comes_again { *self.starts.entry(reading).or_insert(self.sets.len()) } else { 0 };
        if start == self.sets.len() {
            meter.extend(&mut self.sets, 0, self.words)?;
        } else if !comes_again && std::mem::replace(&mut self.cost, cost) != cost {
            self.in_first.drain(..).for_each(|position| self.sets[position as usize / 64] = 0);
        }
        let set = &mut self.sets[start..];
        wave.retain(|entry| {
            let (word, bit) = (&mut set[position(entry) as usize / 64], 1 << (position(entry) % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        });
        if !comes_again {
            // They are charged as if they were kept, or a search by a clock that never goes round would never end.
            meter.charge(BYTES_PER_WAVE + size_of::<u32>() * wave.len())?;
            meter.reserve(&mut self.in_first, wave.len())?;
            self.in_first.extend(wave.iter().map(position));
        }
        Ok(())
    }
}
