//! A spread: one breadth-first search from all of its first cells at once, in linear time.
//!
//! Each cell has a byte with a bit for each step that may be taken from it, so the search tests no bounds and reads no
//! rule, and the bytes serve again while only the first cells change. No branch depends on what a step finds.

use super::Links;
use crate::model::{Cell, CellSet, Fold, UNSPREAD};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

/// Cells expanded between looks at the room that the queue has left.
const BATCH: usize = 256;
/// Cells whose distances fit in a core's cache.
const CACHED_CELLS: usize = 1 << 18;
/// How far down the queue a cell's memory is fetched.
const LOOKAHEAD: usize = 12;

pub struct StepMasks {
    area: usize,
    planes: Vec<Plane>,
}

/// Up to eight offsets, and a byte for each cell.
struct Plane {
    /// What each step adds to an index, wrapping.
    distances: Vec<u32>,
    masks: Vec<u8>,
}

/// Each bit of a byte, as a byte of its own.
#[inline]
fn bits_to_bytes(bits: u8) -> u64 {
    let own_bits = u64::from(bits).wrapping_mul(0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
    (own_bits + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101
}

impl Plane {
    fn new(links: &[Links], area: usize, meter: &mut Meter) -> Result<Self, Limit> {
        let mut masks = meter.filled(0, area.next_multiple_of(64))?;
        for (word, bytes) in masks.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            meter.work(links.len())?;
            let mut eights = [0; 8];
            for (bit, each) in links.iter().enumerate() {
                for (eight, bits) in eights.iter_mut().zip(each.sources.words[word].to_le_bytes()) {
                    *eight |= bits_to_bytes(bits) << bit;
                }
            }
            bytes.copy_from_slice(eights.map(u64::to_le_bytes).as_flattened());
        }
        Ok(Self { distances: links.iter().map(|each| each.distance as u32).collect(), masks })
    }

    /// Writes the cells that are new to the front of `found`, and says how many they are.
    #[inline(always)]
    fn expand<const FETCHES: bool>(
        &self,
        steps: &[u32],
        from: &[u32],
        cost: u32,
        costs: &mut [u32],
        found: &mut [u32],
    ) -> usize {
        let mut count = 0;
        for (index, &cell) in from.iter().enumerate() {
            if FETCHES && let Some(&later) = from.get(index + LOOKAHEAD) {
                simd::prefetch(&self.masks, later as usize);
                steps.iter().for_each(|&step| simd::prefetch(costs, later.wrapping_add(step) as usize));
            }
            let mask = u32::from(self.masks[cell as usize]);
            for (bit, &step) in steps.iter().enumerate() {
                // A step that may not be taken stays on its cell, which has its cost already.
                let to = cell.wrapping_add(step & (mask >> bit & 1).wrapping_neg());
                let known = costs[to as usize];
                costs[to as usize] = known.min(cost);
                found[count] = to;
                count += usize::from(known == UNSPREAD);
            }
        }
        count
    }
}

impl StepMasks {
    pub fn new(links: &[Links], area: usize, meter: &mut Meter) -> Result<Self, Limit> {
        Ok(Self {
            area,
            planes: links.chunks(8).map(|eight| Plane::new(eight, area, meter)).collect::<Result<_, _>>()?,
        })
    }

    pub fn bytes(&self) -> usize {
        self.planes.iter().map(|plane| plane.masks.len()).sum()
    }

    /// Fills `costs` with the fewest steps to each cell. The `waves` are buffers that it may use.
    pub fn spread(
        &self,
        sources: impl Iterator<Item = Cell>,
        costs: &mut Vec<u32>,
        [wave, next]: &mut [Vec<u32>; 2],
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        costs.clear();
        meter.extend(costs, UNSPREAD, self.area)?;
        // The buffers are longer than the waves that they hold.
        let mut length = 0;
        for source in sources {
            make_room(wave, length + 1, meter)?;
            (wave[length], costs[source.index()]) = (source.0, 0);
            length += 1;
        }
        let mut cost = 0;
        while length > 0 {
            meter.work(length)?;
            cost += 1;
            let mut found = 0;
            for plane in &self.planes {
                for batch in wave[..length].chunks(BATCH) {
                    make_room(next, found + 8 * batch.len() + 1, meter)?;
                    let room = &mut next[found..];
                    found += match (&plane.distances[..], self.area > CACHED_CELLS) {
                        // With its length known, the loop over the usual four steps is unrolled.
                        (&[first, second, third, fourth], false) => {
                            plane.expand::<false>(&[first, second, third, fourth], batch, cost, costs, room)
                        }
                        (&[first, second, third, fourth], true) => {
                            plane.expand::<true>(&[first, second, third, fourth], batch, cost, costs, room)
                        }
                        (steps, _) => plane.expand::<false>(steps, batch, cost, costs, room),
                    };
                }
            }
            std::mem::swap(wave, next);
            length = found;
        }
        Ok(())
    }
}

#[inline]
fn make_room(buffer: &mut Vec<u32>, length: usize, meter: &mut Meter) -> Result<(), Limit> {
    if buffer.len() >= length { Ok(()) } else { meter.extend(buffer, 0, length - buffer.len()) }
}

/// The sum, least or greatest of the distances of some cells, if any has one; and whether any has none.
pub fn fold_distances(distances: &[u32], cells: &CellSet, fold: Fold) -> (Option<i64>, bool) {
    // Each loop is plain enough to be made vector code.
    #[inline(always)]
    fn over<T: Copy>(
        distances: &[u32],
        cells: &CellSet,
        none: T,
        of: impl Fn(u32) -> T,
        join: impl Fn(T, T) -> T,
    ) -> (T, usize) {
        let (mut total, mut spread) = (none, 0);
        let halves = cells.words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        for (chunk, bits) in distances.chunks(32).zip(halves).filter(|&(_, bits)| bits != 0) {
            let (mut part, mut count) = (none, 0_u32);
            for (&distance, bit) in chunk.iter().zip(0..32_u32) {
                let counts = (bits >> bit & 1 != 0) & (distance != UNSPREAD);
                part = join(part, if counts { of(distance) } else { none });
                count += u32::from(counts);
            }
            (total, spread) = (join(total, part), spread + count as usize);
        }
        (total, spread)
    }
    simd::accelerated(
        #[inline(always)]
        || {
            let widened = |(total, spread): (u32, usize)| (u64::from(total), spread);
            let (total, spread) = match fold {
                Fold::Min => widened(over(distances, cells, UNSPREAD, |distance| distance, u32::min)),
                Fold::Max => widened(over(distances, cells, 0, |distance| distance, u32::max)),
                _ => over(distances, cells, 0, u64::from, |total, more| total + more),
            };
            ((spread > 0).then_some(total as i64), spread < cells.len())
        },
    )
}
