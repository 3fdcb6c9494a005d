//! A spread by any steps, with a byte for each cell.
//!
//! Each cell has a byte with a bit for each step by which it may be entered, and the byte is cleared when it is. So the
//! search tests no bounds and reads no rule, and no branch depends on what a step finds.

use super::Links;
use crate::model::{Cell, CellSet};
use crate::support::{Limit, Meter};

/// Cells expanded at a time, and the most that they can find.
const BATCH: usize = 128;
const FOUND: usize = 8 * BATCH;

pub struct ByteSteps {
    area: usize,
    /// Bytes before the first cell and after the last, onto which no step is allowed.
    margin: usize,
    /// What each step adds to an index, wrapping. Each eight share a plane.
    distances: Vec<u32>,
    /// The planes, end to end.
    masks: Vec<u8>,
}

/// What one spread leaves for the next to use.
#[derive(Default)]
pub struct ByteScratch {
    open: Vec<u8>,
    waves: [Vec<u32>; 2],
}

/// Each bit of a byte, as a byte of its own.
#[inline]
fn bits_to_bytes(bits: u8) -> u64 {
    let own_bits = u64::from(bits).wrapping_mul(0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
    (own_bits + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101
}

impl ByteSteps {
    pub fn new(links: &[Links], area: usize, meter: &mut Meter) -> Result<Self, Limit> {
        let margin = links.iter().map(|each| each.distance.unsigned_abs() as usize).fold(64, usize::max);
        let mut masks = meter.filled(0, (area + 2 * margin).saturating_mul(links.len().div_ceil(8)))?;
        for (plane, links) in masks.chunks_mut(area + 2 * margin).zip(links.chunks(8)) {
            for (bytes, first) in plane[margin..].as_chunks_mut::<64>().0.iter_mut().zip((0..area as i64).step_by(64)) {
                meter.work(links.len())?;
                let mut eights = [0; 8];
                for (bit, each) in links.iter().enumerate() {
                    for (eight, bits) in
                        eights.iter_mut().zip(each.sources.word_at(first - each.distance).to_le_bytes())
                    {
                        *eight |= bits_to_bytes(bits) << bit;
                    }
                }
                bytes.copy_from_slice(eights.map(u64::to_le_bytes).as_flattened());
            }
        }
        let distances = links.iter().map(|each| each.distance as u32).collect();
        Ok(Self { area, margin, distances, masks })
    }

    pub fn bytes(&self) -> usize {
        self.masks.len()
    }

    /// Writes the fewest steps to each cell that the spread comes to.
    pub fn spread(
        &self,
        sources: impl Iterator<Item = Cell>,
        costs: &mut [u32],
        scratch: &mut ByteScratch,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        self.for_each_wave(sources, scratch, meter, |wave, cost| {
            wave.iter().for_each(|&position| costs[position as usize - self.margin] = cost);
        })
    }

    /// Gives `add` how many cells of a set lie at each distance in turn.
    pub fn count(
        &self,
        sources: impl Iterator<Item = Cell>,
        cells: &CellSet,
        scratch: &mut ByteScratch,
        meter: &mut Meter,
        mut add: impl FnMut(usize, u32),
    ) -> Result<(), Limit> {
        let counts = |&&position: &&u32| cells.contains(Cell(position - self.margin as u32));
        self.for_each_wave(sources, scratch, meter, |wave, cost| add(wave.iter().filter(counts).count(), cost))
    }

    /// Gives `visit` the positions at each distance in turn.
    #[inline]
    fn for_each_wave(
        &self,
        sources: impl Iterator<Item = Cell>,
        scratch: &mut ByteScratch,
        meter: &mut Meter,
        mut visit: impl FnMut(&[u32], u32),
    ) -> Result<(), Limit> {
        let ByteScratch { open, waves: [wave, next] } = scratch;
        let (margin, plane_length) = (self.margin as u32, self.area + 2 * self.margin);
        open.clear();
        meter.reserve(open, self.masks.len())?;
        open.extend_from_slice(&self.masks);
        wave.clear();
        for source in sources {
            open.iter_mut().skip((source.0 + margin) as usize).step_by(plane_length).for_each(|byte| *byte = 0);
            meter.push(wave, source.0 + margin)?;
        }
        let (mut found, mut cost) = ([0; FOUND], 0);
        while !wave.is_empty() {
            meter.work(wave.len() * self.distances.len().div_ceil(4))?;
            visit(wave, cost);
            next.clear();
            for batch in wave.chunks(BATCH) {
                if self.distances.len() <= 8 {
                    let count = expand(batch, &self.distances, open, &mut found);
                    meter.reserve(next, count)?;
                    next.extend_from_slice(&found[..count]);
                    continue;
                }
                for (plane, steps) in self.distances.chunks(8).enumerate() {
                    let count = expand(batch, steps, &mut open[plane * plane_length..], &mut found);
                    for &position in &found[..count] {
                        open[position as usize..].iter_mut().step_by(plane_length).for_each(|byte| *byte = 0);
                        meter.push(next, position)?;
                    }
                }
            }
            std::mem::swap(wave, next);
            cost += 1;
        }
        Ok(())
    }
}

/// Puts the cells that follow some of a wave at the front of `found`, and says how many they are. All are positions in a plane.
#[inline(always)]
fn expand(cells: &[u32], steps: &[u32], open: &mut [u8], found: &mut [u32; FOUND]) -> usize {
    let mut count = 0;
    for &position in cells {
        for (bit, &step) in steps.iter().enumerate() {
            let to = position.wrapping_add(step);
            let byte = &mut open[to as usize];
            let enters = *byte >> bit & 1;
            *byte &= enters.wrapping_sub(1);
            found[count % FOUND] = to;
            count += usize::from(enters);
        }
    }
    count
}
