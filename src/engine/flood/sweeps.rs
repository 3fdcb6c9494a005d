//! Carries a flood from column to column, to the right and to the left in turn, as far as the open cells let it.
//!
//! A run ends at the first column in which it reaches nothing, and only a column that gains a domino begins another. So the work
//! is linear in cells.

use super::column::{Column, Halves, overlap, step};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};
use std::ops::Range;

/// Columns this far along a run are fetched early.
const LOOK_AHEAD: usize = 8;

#[derive(Default)]
pub struct Sweeps {
    /// A band after another, with an empty column on each side of each.
    pub columns: Vec<Column>,
    /// The columns of a band, with the empty one after it.
    pub stride: usize,
    /// The columns from which a run is due. Those of one sweep are noted in order, so the sweep back meets them in its own.
    rightwards: Turns,
    leftwards: Turns,
    /// Columns among which a watched domino has been reached.
    pub sightings: Vec<Range<usize>>,
}

/// A stack of columns with room above its top, since whether a column belongs on it cannot be predicted.
#[derive(Default)]
struct Turns {
    entries: Vec<u32>,
    length: usize,
}

impl Turns {
    #[inline(always)]
    fn make_room(&mut self, more: usize, meter: &mut Meter) -> Result<(), Limit> {
        if self.entries.len() - self.length > more { Ok(()) } else { meter.extend(&mut self.entries, 0, more + 1) }
    }

    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, index: usize) {
        self.entries[self.length] = index as u32;
        self.length += usize::from(is_wanted);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        self.length = self.length.checked_sub(1)?;
        Some(self.entries[self.length] as usize)
    }
}

impl Sweeps {
    /// Begins with no band. So many columns, and this much room for turns and sightings, count as the grid itself.
    pub fn reset(&mut self, columns: usize, stride: usize) {
        self.columns.clear();
        self.columns.reserve(columns);
        self.columns.push(Column::default());
        self.stride = stride;
        for turns in [&mut self.rightwards, &mut self.leftwards] {
            if turns.entries.len() < 3 * columns {
                turns.entries = vec![0; 3 * columns];
            }
            turns.length = 0;
        }
        self.sightings.clear();
        self.sightings.reserve(2 * columns);
    }

    /// Takes account of cells that have opened in a column, and of dominoes of it that are reached from elsewhere.
    #[inline(always)]
    pub fn settle<const DIAGONAL: bool>(&mut self, index: usize, seeds: u64, meter: &mut Meter) -> Result<(), Limit> {
        self.rightwards.make_room(1, meter)?;
        self.leftwards.make_room(1, meter)?;
        let Some([left, column, right]) = self.columns[index - 1..].first_chunk_mut() else { return Ok(()) };
        let beside = column.news_from::<DIAGONAL>(left) | column.news_from::<DIAGONAL>(right);
        column.reached = column.fill(seeds | beside | column.reached);
        self.leftwards.push_if(left.news_from::<DIAGONAL>(column) != 0, index);
        self.rightwards.push_if(right.news_from::<DIAGONAL>(column) != 0, index);
        if column.reached & column.watched != 0 {
            meter.push(&mut self.sightings, index..index + 1)?;
        }
        Ok(())
    }

    /// Takes account of cells that have opened anywhere in the band that starts at `first`. It is a whole sweep to the right.
    #[inline(always)]
    pub fn settle_all<const DIAGONAL: bool>(
        &mut self,
        first: usize,
        entrances: impl Iterator<Item = Halves>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let band = first..first + self.stride;
        self.leftwards.make_room(band.len(), meter)?;
        let (mut left, mut turns) = (Column::default(), std::mem::take(&mut self.leftwards));
        for ((column, entrances), index) in self.columns[band.clone()].iter_mut().zip(entrances).zip(first..) {
            let seeds = column.news_from::<DIAGONAL>(&left) | column.reached | overlap(entrances, column.open);
            if seeds != 0 {
                column.reached = column.fill(seeds);
                turns.push_if(left.news_from::<DIAGONAL>(column) != 0, index);
            }
            left = *column;
        }
        self.leftwards = turns;
        meter.push(&mut self.sightings, band)
    }

    /// Sweeps until no run is due.
    #[inline(always)]
    pub fn drain<const DIAGONAL: bool>(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        while self.rightwards.length + self.leftwards.length > 0 {
            self.sweep::<DIAGONAL, false>(meter)?;
            self.sweep::<DIAGONAL, true>(meter)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn sweep<const DIAGONAL: bool, const RIGHTWARDS: bool>(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let Self { columns, rightwards, leftwards, .. } = self;
        let (onwards, back) = if RIGHTWARDS { (rightwards, leftwards) } else { (leftwards, rightwards) };
        let (columns, mut swept) = (&mut columns[..], 0..0);
        while let Some(first) = onwards.pop() {
            if swept.contains(&first) {
                continue;
            }
            back.make_room(self.stride, meter)?;
            let (turns, mut turn_count) = (&mut back.entries[..], back.length);
            let (mut index, mut sighted) = (first, 0);
            let Column { mut open, mut reached, .. } = columns[first];
            loop {
                index = if RIGHTWARDS { index + 1 } else { index - 1 };
                simd::prefetch(columns, if RIGHTWARDS { index + LOOK_AHEAD } else { index.wrapping_sub(LOOK_AHEAD) });
                let column = columns[index];
                let seeds = step::<DIAGONAL>(reached, open, column.open) & !column.reached;
                if seeds == 0 {
                    break;
                }
                let filled = column.fill(seeds);
                columns[index].reached = column.reached | filled;
                sighted |= filled & column.watched;
                turns[turn_count] = index as u32;
                turn_count += usize::from(step::<DIAGONAL>(filled, column.open, open) & !reached != 0);
                (open, reached) = (column.open, column.reached | filled);
                // Along straight corridors each column is like the last, so there is nothing to fill and no turn.
                while !DIAGONAL && column.links() == 0 {
                    let next = if RIGHTWARDS { index + 1 } else { index - 1 };
                    let beside = &mut columns[next];
                    let news = reached & !beside.reached;
                    if (beside.open[0] ^ open[0]) | (beside.open[1] ^ open[1]) != 0 || news == 0 {
                        break;
                    }
                    sighted |= news & beside.watched;
                    beside.reached |= news;
                    (index, reached) = (next, beside.reached);
                }
            }
            back.length = turn_count;
            swept = if RIGHTWARDS { first..index } else { index + 1..first + 1 };
            meter.work(swept.len())?;
            if sighted != 0 {
                meter.push(&mut self.sightings, swept.clone())?;
            }
        }
        Ok(())
    }
}
