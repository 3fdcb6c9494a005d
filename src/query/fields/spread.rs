//! A spread: one breadth-first search from all of its first cells at once, in linear time.

use super::Links;
use super::bit_waves::{self, BitScratch, BitWaves};
use super::block_costs::BlockCosts;
use super::block_steps::BlockSteps;
use super::byte_steps::{ByteScratch, ByteSteps};
use crate::engine::search::BlockQueue;
use crate::model::{Cell, CellSet, Fold, Offset, Topology, UNSPREAD};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

/// The steps that a spread may take. They serve again while only its first cells change.
pub struct StepMasks {
    area: usize,
    steps: Steps,
    bit_waves: Option<BitWaves>,
}

enum Steps {
    Blocks(BlockSteps),
    Bytes(ByteSteps),
}

/// What one spread leaves for the next to use.
#[derive(Default)]
pub struct Scratch {
    blocks: BlockQueue,
    block_costs: BlockCosts,
    bytes: ByteScratch,
    bits: BitScratch,
    has_met_thin_waves: bool,
}

impl StepMasks {
    pub fn new(links: &[Links], topology: Topology, meter: &mut Meter) -> Result<Self, Limit> {
        let area = topology.area();
        let steps = match BlockSteps::new(links, topology, meter)? {
            Some(steps) => Steps::Blocks(steps),
            None => Steps::Bytes(ByteSteps::new(links, area, meter)?),
        };
        Ok(Self { area, steps, bit_waves: BitWaves::new(links, area) })
    }

    /// For a spread that takes every step onto its ground. It gives that back where the steps must be listed all the same.
    pub fn onto(ground: CellSet, offsets: &[Offset], topology: Topology) -> Result<Self, CellSet> {
        if topology.area() <= bit_waves::MOST_CELLS || !BlockSteps::go_everywhere(offsets, topology) {
            return Err(ground);
        }
        Ok(Self { area: topology.area(), steps: Steps::Blocks(BlockSteps::onto(ground, topology)), bit_waves: None })
    }

    pub fn bytes(&self) -> usize {
        match &self.steps {
            Steps::Blocks(steps) => steps.bytes(),
            Steps::Bytes(steps) => steps.bytes(),
        }
    }

    /// Fills `costs` with the fewest steps to each cell.
    pub fn spread(
        &self,
        sources: impl Iterator<Item = Cell>,
        costs: &mut Vec<u32>,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        costs.clear();
        meter.extend(costs, UNSPREAD, self.area)?;
        match &self.steps {
            Steps::Blocks(steps) => {
                steps.spread(sources, costs, (&mut scratch.blocks, &mut scratch.block_costs), meter)
            }
            Steps::Bytes(steps) => steps.spread(sources, costs, &mut scratch.bytes, meter),
        }
    }

    /// What `fold_distances` would give for the spread.
    pub fn fold<I: Iterator<Item = Cell>>(
        &self,
        sources: impl Fn() -> I,
        cells: &CellSet,
        fold: Fold,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<(Option<i64>, bool), Limit> {
        let (mut total, mut spread) = (None, 0);
        let mut add = |count: usize, cost: u32| {
            spread += count;
            total = match fold {
                _ if count == 0 => total,
                Fold::Min => total.or(Some(cost.into())),
                Fold::Max => Some(cost.into()),
                _ => Some(total.unwrap_or(0) + count as i64 * i64::from(cost)),
            };
        };
        if let Some(bit_waves) = self.bit_waves.as_ref().filter(|_| !scratch.has_met_thin_waves)
            && bit_waves.count(sources(), cells, &mut scratch.bits, meter)?
        {
            scratch.bits.counts.iter().zip(0..).for_each(|(&count, cost)| add(count, cost));
        } else {
            scratch.has_met_thin_waves = true;
            match &self.steps {
                Steps::Blocks(steps) => steps.count(sources(), cells, &mut scratch.blocks, meter, add)?,
                Steps::Bytes(steps) => steps.count(sources(), cells, &mut scratch.bytes, meter, add)?,
            }
        }
        Ok((total, spread < cells.len()))
    }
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
