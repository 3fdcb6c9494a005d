//! A set of cells, a bit for each, in reading order.

use super::{Cell, Cells, GlyphId, Grid, Offset, Topology};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellSet {
    /// The bits past the last cell are 0.
    pub words: Vec<u64>,
}

impl CellSet {
    pub fn empty(topology: Topology, meter: &mut Meter) -> Result<Self, Limit> {
        Ok(Self { words: meter.filled(0, topology.area().div_ceil(64))? })
    }

    /// The cells whose glyph is `wanted`. It may be asked about ids that are no glyph's.
    pub fn of_glyphs(grid: &Grid, wanted: impl Fn(GlyphId) -> bool, meter: &mut Meter) -> Result<Self, Limit> {
        let mut set = Self::empty(grid.topology, meter)?;
        match &grid.cells {
            Cells::Narrow(codes) if codes.len() > 256 => {
                meter.work(codes.len() / 32)?;
                simd::mark(
                    codes,
                    &(0..=u8::MAX).filter(|&code| wanted(GlyphId(code.into()))).collect(),
                    &mut set.words,
                );
            }
            _ => {
                for cell in grid.topology.all() {
                    meter.work(1)?;
                    set.words[cell.index() / 64] |= u64::from(wanted(grid.glyph(cell))) << (cell.index() % 64);
                }
            }
        }
        Ok(set)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.words.get(cell.index() / 64).is_some_and(|word| word >> (cell.index() % 64) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, cell: Cell) {
        self.words[cell.index() / 64] |= 1 << (cell.index() % 64);
    }

    /// Adds the cells from one index up to another.
    pub fn insert_run(&mut self, mut start: usize, end: usize) {
        while start < end {
            let length = (end - start).min(64 - start % 64);
            self.words[start / 64] |= u64::MAX >> (64 - length) << (start % 64);
            start += length;
        }
    }

    #[inline]
    pub fn remove(&mut self, cell: Cell) {
        self.words[cell.index() / 64] &= !(1 << (cell.index() % 64));
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// For each word, how many cells the words before it hold.
    pub fn counts_before(&self) -> impl Iterator<Item = u32> {
        self.words.iter().scan(0, |count, word| Some(std::mem::replace(count, *count + word.count_ones())))
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        self.words.iter().enumerate().flat_map(|(index, &word)| Self::cells_of_word(index, word))
    }

    #[inline]
    pub fn cells_of_word(index: usize, mut word: u64) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(Cell::new(64 * index + bit))
        })
    }

    /// The bits of 64 cells from an index on, which may lie before the first or past the last.
    #[inline]
    pub fn word_at(&self, start: i64) -> u64 {
        let word = |index: i64| self.words.get(index as usize).copied().unwrap_or(0);
        let pair = u128::from(word(start >> 6)) | u128::from(word((start >> 6) + 1)) << 64;
        (pair >> (start & 63)) as u64
    }

    /// The cells from which a step by an offset lands in this set.
    pub fn sources(&self, topology: Topology, offset: Offset, meter: &mut Meter) -> Result<Self, Limit> {
        let mut sources = Self::empty(topology, meter)?;
        let Some(distance) = topology.distance(offset) else { return Ok(sources) };
        meter.work(topology.height)?;
        topology.runs_that_can_step(offset).for_each(|run| sources.insert_run(run.start, run.end));
        for (word, start) in sources.words.iter_mut().zip((0..).step_by(64)) {
            *word &= self.word_at(start + distance);
        }
        Ok(sources)
    }

    pub fn intersect(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(own, other)| *own &= other);
    }
}
