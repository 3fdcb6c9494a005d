//! A byte for each cell, where the cell is the whole state and has a small cost of its own.
//!
//! The first way found to a cell is then a cheapest one, so its byte holds all that is needed: its cost, or 0 once it
//! is shut or taken. All cells of one cost are settled together as a **wave**, with no branch on what they find.

use super::Plays;
use super::jumps::Jumps;
use crate::engine::World;
use crate::engine::bound::Kind;
use crate::engine::search::{Cost, Queue, Space};
use crate::engine::world::Frame;
use crate::model::{Cells, Route, Stop};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

/// Waves waiting at once.
const RING: usize = 64;
pub const DEAREST_BYTE: i64 = RING as i64 - 1;

/// A cell's byte is its cost plus 1, with this bit set if more happens there than near steps.
const SPECIAL: u8 = 0x80;
/// The same bit in a queued position.
const SPECIAL_POSITION: u32 = 1 << 31;

/// Cells expanded before what they found is sorted into waves.
const BATCH: usize = 64;
/// Cells that fit in a core's cache.
const CACHED_CELLS: usize = 1 << 20;

/// A queue whose entries are whole waves of positions.
pub struct ByteQueue {
    ring: [Vec<u32>; RING],
    cost: Cost,
    budget: Cost,
    /// The buffer of the last wave, to be used again.
    spare: Vec<u32>,
}

impl Queue for ByteQueue {
    type Entry = Vec<u32>;

    fn pop(&mut self, _: &mut Meter) -> Option<Vec<u32>> {
        self.cost = (self.cost..self.cost + RING as Cost).find(|&cost| !self.ring[cost as usize % RING].is_empty())?;
        let wave = std::mem::replace(&mut self.ring[self.cost as usize % RING], std::mem::take(&mut self.spare));
        (self.cost <= self.budget).then_some(wave)
    }

    fn priority(&self) -> Cost {
        self.cost
    }
}

impl ByteQueue {
    #[inline(always)]
    fn push(&mut self, position: u32, byte: u8, meter: &mut Meter) -> Result<(), Limit> {
        let wave = (self.cost as usize + usize::from(byte & !SPECIAL) - 1) % RING;
        meter.push(&mut self.ring[wave], position | u32::from(byte & SPECIAL) << 24)
    }

    /// Steps onto a position, unless it is shut or taken.
    fn enter(&mut self, position: u32, bytes: &mut [u8], meter: &mut Meter) -> Result<(), Limit> {
        meter.work(1)?;
        match std::mem::take(&mut bytes[position as usize]) {
            0 => Ok(()),
            byte => self.push(position, byte, meter),
        }
    }
}

pub struct Bytes<'a> {
    world: &'a World<'a>,
    frame: Frame,
    /// By position.
    bytes: Vec<u8>,
    /// What each near step adds to a position.
    distances: Vec<u32>,
    jumps: Jumps,
    /// The positions that a batch has found, with their bytes.
    found: Vec<(u32, u8)>,
}

impl<'a> Bytes<'a> {
    pub fn new(world: &'a World<'a>, meter: &mut Meter) -> Result<Self, Limit> {
        let (bound, Cells::Narrow(kinds)) = (&world.bound, &*world.kinds) else { unreachable!("the kinds are few") };
        let offsets = bound.fixed_offsets();
        let frame = Frame::new(world.topology, offsets.iter().copied());
        let byte_of = |kind: &Kind| {
            let cost = kind.clauses.iter().filter_map(|cost| cost.expr.constant()).reduce(|sum, cost| sum + cost);
            if kind.blocks {
                0
            } else {
                (cost.unwrap_or(1) as u8 + 1) | if bound.is_special(kind) { SPECIAL } else { 0 }
            }
        };
        let by_kind: [u8; 256] = std::array::from_fn(|kind| bound.kinds.get(kind).map_or(0, byte_of));
        let bytes = frame.lay_out_by(kinds, &by_kind, meter)?;
        Ok(Self {
            world,
            frame,
            bytes,
            distances: offsets.iter().map(|&offset| frame.distance(offset)).collect(),
            jumps: Jumps::new(world),
            found: vec![(0, 0); BATCH * offsets.len() + 1],
        })
    }

    /// Takes the jumps from a special cell, and says whether it has near steps too.
    #[cold]
    fn leave_special(&mut self, position: u32, waves: &mut ByteQueue, meter: &mut Meter) -> Result<bool, Limit> {
        let (world, from) = (self.world, self.frame.cell(position));
        if world.kind(from).ends {
            return Ok(false);
        }
        self.jumps.take(world, from, |to| waves.enter(self.frame.position(to), &mut self.bytes, meter))?;
        Ok(true)
    }

    #[inline(always)]
    fn expand_by<const AT_ONCE: usize>(
        &mut self,
        distances: &[[u32; AT_ONCE]],
        wave: &[u32],
        waves: &mut ByteQueue,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let mut found = std::mem::take(&mut self.found);
        for batch in wave.chunks(BATCH) {
            // On a large grid each cell of a wave is far from the last, so all are fetched before any is read.
            if self.bytes.len() > CACHED_CELLS {
                for (&entry, &distance) in
                    batch.iter().flat_map(|entry| distances.as_flattened().iter().map(move |each| (entry, each)))
                {
                    simd::prefetch(&self.bytes, (entry & !SPECIAL_POSITION).wrapping_add(distance) as usize);
                }
            }
            let mut count = 0;
            for &entry in batch {
                let position = entry & !SPECIAL_POSITION;
                if entry != position && !self.leave_special(position, waves, meter)? {
                    continue;
                }
                let bytes = &mut self.bytes[..];
                for distances in distances {
                    // All are read before any is written, so that no read waits to learn where a write goes.
                    let mut targets = [(0, 0); AT_ONCE];
                    for (target, &distance) in targets.iter_mut().zip(distances) {
                        let to = position.wrapping_add(distance);
                        *target = (to, bytes[to as usize]);
                    }
                    targets.iter().for_each(|&(to, _)| bytes[to as usize] = 0);
                    let (slots, mut filled) = (&mut found[count..][..AT_ONCE], 0);
                    for target in targets {
                        slots[filled] = target;
                        filled += usize::from(target.1 != 0);
                    }
                    count += filled;
                }
            }
            found[..count].iter().try_for_each(|&(position, byte)| waves.push(position, byte, meter))?;
            meter.work(batch.len() * AT_ONCE * distances.len() / 4)?;
        }
        self.found = found;
        Ok(())
    }
}

impl Space for Bytes<'_> {
    type Queue = ByteQueue;
    type State = Vec<u32>;

    fn settle(&mut self, wave: Vec<u32>, meter: &mut Meter) -> Result<Option<Vec<u32>>, Stop> {
        meter.states += wave.len() as u64;
        meter.work(1)?;
        Ok(Some(wave))
    }

    fn expand(&mut self, mut wave: Vec<u32>, waves: &mut ByteQueue, meter: &mut Meter) -> Result<(), Stop> {
        match self.distances[..] {
            // With its length known, the loop over the usual four steps is unrolled.
            [first, second, third, fourth] => self.expand_by(&[[first, second, third, fourth]], &wave, waves, meter)?,
            _ => self.expand_by(self.distances.clone().as_chunks::<1>().0, &wave, waves, meter)?,
        }
        wave.clear();
        waves.spare = wave;
        Ok(())
    }
}

impl Plays for Bytes<'_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<ByteQueue, Stop> {
        let world = self.world;
        let budget = world.bound.ask.dearest_play();
        let mut waves = ByteQueue { ring: std::array::from_fn(|_| Vec::new()), cost: 0, budget, spare: Vec::new() };
        for landing in world.entrances() {
            waves.enter(self.frame.position(landing.to), &mut self.bytes, meter)?;
        }
        for &start in world.starts.cells.iter().filter(|start| !start.is_outside()) {
            let position = self.frame.position(start);
            self.bytes[position as usize] = 0;
            meter.push(&mut waves.ring[0], position | SPECIAL_POSITION)?;
        }
        Ok(waves)
    }

    fn meets_goal(&mut self, wave: &Vec<u32>, _: &mut Meter) -> Result<bool, Stop> {
        let has_special = wave.iter().fold(0, |any, entry| any | entry) & SPECIAL_POSITION != 0;
        let is_goal = |&entry: &u32| {
            entry & SPECIAL_POSITION != 0 && !self.world.kind(self.frame.cell(entry ^ SPECIAL_POSITION)).goal.is_false()
        };
        Ok(has_special && wave.iter().any(is_goal))
    }

    fn inventory(&self, _: &Vec<u32>) -> &[u64] {
        &[]
    }

    fn route(&mut self, _: &Vec<u32>, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}
