//! Writes a spread's distances a block at a time. To write each cell as its wave comes would be most of the work.
//!
//! For a **round** of 128 waves, a block keeps its cells' distances as planes of bits, to which a wave adds in two instructions.

use crate::engine::search::{BlockLayout, Part, transpose};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

const ROUND: u32 = 128;

/// Blocks this far down the list are fetched early.
const LOOK_AHEAD: usize = 6;

/// The cells that have each of the seven bits of a distance within the round, and then all that have a distance.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Planes([u64; 8]);

/// By distance within the round, the planes to which a wave adds.
static MASKS: [[u64; 8]; ROUND as usize] = {
    let (mut masks, mut index) = ([[0; 8]; ROUND as usize], 0);
    while index < 8 * ROUND as usize {
        masks[index / 8][index % 8] = ((index as u64 / 8 + ROUND as u64) >> (index % 8) & 1).wrapping_neg();
        index += 1;
    }
    masks
};

#[derive(Default)]
pub struct BlockCosts {
    layout: BlockLayout,
    /// By block. They are empty between spreads, unless one was cut short.
    planes: Vec<Planes>,
    /// The blocks of this round are the first `listed` of these.
    list: Vec<u32>,
    listed: usize,
    first_of_round: u32,
}

/// Exchanges the rows and columns of an 8x8 square of bits.
#[inline(always)]
fn transpose_bits(mut word: u64) -> u64 {
    for (apart, kept) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)] {
        let differences = (word ^ word >> apart) & kept;
        word ^= differences | differences << apart;
    }
    word
}

impl BlockCosts {
    pub fn reset(&mut self, layout: BlockLayout, meter: &mut Meter) -> Result<(), Limit> {
        if self.listed > 0 || self.planes.len() != layout.blocks() {
            self.planes = meter.filled(Planes::default(), layout.blocks())?;
            self.list = meter.filled(0, layout.blocks() + 1)?;
        }
        (self.layout, self.listed, self.first_of_round) = (layout, 0, 0);
        Ok(())
    }

    /// Waves must come in order.
    #[inline(always)]
    pub fn add(&mut self, wave: &[Part], cost: u32, costs: &mut [u32]) {
        if cost - self.first_of_round == ROUND {
            self.write(costs);
            self.first_of_round = cost;
        }
        let masks = MASKS[(cost % ROUND) as usize];
        let (all_planes, list, mut listed) = (&mut self.planes[..], &mut self.list[..], self.listed);
        for &Part { block, cells } in wave {
            let Planes(planes) = &mut all_planes[block as usize];
            list[listed] = block;
            listed += usize::from(planes[7] == 0);
            *planes = std::array::from_fn(|bit| planes[bit] | cells & masks[bit]);
        }
        self.listed = listed;
    }

    /// Writes the distances of this round, by cell, over costs that have all their bits set.
    #[inline(always)]
    pub fn write(&mut self, costs: &mut [u32]) {
        let first = self.first_of_round;
        let keep = |(cost, byte): (&mut u32, u8)| *cost &= first | u32::from(byte & 0x7f) | !(byte as i8 >> 7) as u32;
        let list = &self.list[..std::mem::take(&mut self.listed)];
        for (index, &block) in list.iter().enumerate() {
            if let Some(&soon) = list.get(index + LOOK_AHEAD) {
                let cell_of = self.layout.cells_of(soon);
                (0..8).for_each(|row| simd::prefetch(costs, cell_of(8 * row).index() + 4));
                simd::prefetch(&self.planes, soon as usize);
            }
            let Planes(planes) = std::mem::take(&mut self.planes[block as usize]);
            let cell_of = self.layout.cells_of(block);
            let mut rows = [[0; 8]; 8];
            rows.iter_mut().zip(transpose(planes)).for_each(|(row, bits)| *row = transpose_bits(bits).to_le_bytes());
            // Read back from memory, the bytes of a row are widened in one instruction.
            for (bytes, row) in std::hint::black_box(&rows).iter().zip(0..) {
                // A row may run on past the grid's side or end, but has no distances there.
                let rest = costs.get_mut(cell_of(8 * row).index()..).unwrap_or_default();
                match rest.first_chunk_mut::<8>() {
                    Some(row) => {
                        let mut written = *row;
                        written.iter_mut().zip(*bytes).for_each(keep);
                        *row = written;
                    }
                    None => rest.iter_mut().zip(*bytes).for_each(keep),
                }
            }
        }
    }
}
