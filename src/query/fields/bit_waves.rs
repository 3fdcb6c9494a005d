//! A spread over a small grid with a bit for each cell, so that a whole wave takes a step in a few shifts.
//!
//! It tells how many cells of a set each wave has, and not which, so it serves a fold of the distances. A wave costs the stretch
//! of the grid that it spans, however few its cells, so this gives way to the plain search where waves are thin.

use super::Links;
use crate::model::{Cell, CellSet};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

/// On a larger grid, waves span too much.
pub const MOST_CELLS: usize = 1 << 16;

/// For each cell of the grid, the waves may span this many words in all.
const WORDS_PER_CELL: usize = 4;

pub struct BitWaves {
    area: usize,
    /// Empty words before and after those of a set. No step goes as far.
    margin: usize,
    /// What each step adds to an index, and the cells onto which it may be taken.
    steps: Vec<(i64, Vec<u64>)>,
}

/// What one spread leaves for the next to use.
#[derive(Default)]
pub struct BitScratch {
    sets: [Vec<u64>; 3],
    /// For each wave, how many of its cells count.
    pub counts: Vec<usize>,
}

impl BitWaves {
    pub fn new(links: &[Links], area: usize) -> Option<Self> {
        if area > MOST_CELLS || links.len() > 8 {
            return None;
        }
        let margin = links.iter().map(|each| each.distance.unsigned_abs() as usize / 64).fold(0, usize::max) + 1;
        let landings = |Links { distance, sources, .. }: &Links| {
            (*distance, (0..area as i64).step_by(64).map(|first| sources.word_at(first - distance)).collect())
        };
        Some(Self { area, margin, steps: links.iter().map(landings).collect() })
    }

    /// Fills `scratch.counts`, or says that the waves are too thin.
    pub fn count(
        &self,
        sources: impl Iterator<Item = Cell>,
        cells: &CellSet,
        scratch: &mut BitScratch,
        meter: &mut Meter,
    ) -> Result<bool, Limit> {
        for set in &mut scratch.sets {
            set.clear();
            set.resize(cells.words.len() + 2 * self.margin, 0);
        }
        sources.for_each(|cell| scratch.sets[0][self.margin + cell.index() / 64] |= 1 << (cell.index() % 64));
        let spanned = simd::accelerated(
            #[inline(always)]
            || self.run(&cells.words, scratch),
        );
        meter.work(spanned)?;
        Ok(spanned <= WORDS_PER_CELL * self.area)
    }

    /// Says how many words the waves spanned.
    #[inline(always)]
    fn run(&self, counted: &[u64], BitScratch { sets: [wave, next, seen], counts }: &mut BitScratch) -> usize {
        let (margin, mut span, mut spanned) = (self.margin, 0..counted.len(), 0);
        counts.clear();
        while spanned <= WORDS_PER_CELL * self.area {
            let (own, mut count) = (&mut wave[margin..][span.clone()], 0);
            for ((word, seen), counted) in own.iter_mut().zip(&mut seen[span.clone()]).zip(&counted[span.clone()]) {
                *word &= !*seen;
                *seen |= *word;
                count += (*word & counted).count_ones() as usize;
            }
            let Some(first) = own.iter().position(|&word| word != 0) else { break };
            let last = own.iter().rposition(|&word| word != 0).unwrap_or(first);
            counts.push(count);
            span = (span.start + first).saturating_sub(margin)..(span.start + last + 1 + margin).min(counted.len());
            spanned += span.len();
            for (distance, landings) in &self.steps {
                let (from, shift) = ((margin + span.start).wrapping_sub((distance >> 6) as usize), distance & 63);
                let pairs = wave[from..].iter().zip(&wave[from - 1..]);
                for ((word, landings), (same, below)) in
                    next[margin..][span.clone()].iter_mut().zip(&landings[span.clone()]).zip(pairs)
                {
                    *word |= (same << shift | below >> 1 >> (63 - shift)) & landings;
                }
            }
            wave[margin..][span.clone()].fill(0);
            std::mem::swap(wave, next);
        }
        spanned
    }
}
