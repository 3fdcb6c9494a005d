//! The flood over columns of bits, for steps to the four or eight neighbours.
//!
//! It sweeps all that is open, looks up the pickups that it has come to, opens the gates that they allow, and sweeps again. A band
//! of the grid is turned into columns only once the flood comes to it.

use super::column::{Column, Halves, overlap, rows};
use super::run::{Run, band_count};
use super::sweeps::Sweeps;
use crate::support::Limit;
use crate::support::hardware::simd::{self, ByteSet};

const LAST_DOMINO: u64 = 1 << 63;

/// The columns count as the grid itself, but the cells that wait on gates draw on the allowance, this many at a time.
const WAITS_PER_CHARGE: usize = 1 << 16;

/// What the sweeps need not know of a column.
#[derive(Clone, Copy, Default)]
struct Detail {
    /// Shut gates, and pickups that matter and have not been taken.
    special: Halves,
    /// Cells at which the flood begins, once they are open.
    entrances: Halves,
}

/// The buffers of a flood, kept from case to case.
#[derive(Default)]
pub struct BandFlood {
    sweeps: Sweeps,
    /// By column.
    details: Vec<Detail>,
    /// The bands that the flood has come to, in that order, each with its first column; and by band, that column.
    loaded: Vec<(usize, usize)>,
    firsts: Vec<Option<usize>>,
    /// The kinds that may now be entered.
    open: ByteSet,
    /// The kinds that are shut, or give something that still matters.
    special: ByteSet,
    /// For each gate, the cells that it shuts, as a column and a row of that.
    waiting: Vec<Vec<(u32, u8)>>,
    /// How many cells have been put there. `None` until the shut cells are listed.
    waits: Option<usize>,
}

/// The dominoes of a band that the one above does not have too.
fn own_dominoes(band: usize) -> u64 {
    if band == 0 { u64::MAX } else { !1 }
}

impl Detail {
    #[inline(always)]
    fn shut(&self, column: &Column) -> Halves {
        [self.special[0] & !column.open[0], self.special[1] & !column.open[1]]
    }
}

impl BandFlood {
    pub fn flood(&mut self, run: &mut Run) -> Result<(), Limit> {
        let (bands, stride) = (band_count(run.topology), run.topology.width + 1);
        self.sweeps.reset(bands * stride + 1, stride);
        self.details.clear();
        self.details.reserve(bands * stride + 1);
        self.details.push(Detail::default());
        self.loaded.clear();
        self.firsts.clear();
        self.firsts.resize(bands, None);
        (self.open, self.special, self.waits) = (run.table.ungated, run.table.special, None);
        (0..run.gates.open.len()).filter(|&gate| run.gates.open[gate]).for_each(|gate| self.open_kind(run, gate));
        simd::accelerated(
            #[inline(always)]
            || if run.table.has_diagonals { self.spread::<true>(run) } else { self.spread::<false>(run) },
        )
    }

    #[inline(always)]
    fn spread<const DIAGONAL: bool>(&mut self, run: &mut Run) -> Result<(), Limit> {
        for band in 0..self.firsts.len() {
            if self.firsts.len() == 1 || run.may_begin_in(band) {
                self.load::<DIAGONAL>(band, run)?;
            }
        }
        // To list a shut cell costs about as much as to classify a column. So gates are opened by classifying the bands again until
        // that has cost as much as the list would, which bounds the cost of both.
        let mut columns_classified = 0;
        loop {
            self.take_all_in_reach::<DIAGONAL>(run)?;
            if run.gates.opened.is_empty() {
                return Ok(());
            }
            columns_classified += self.details.len();
            if self.waits.is_none() && self.count_shut_cells() <= columns_classified {
                self.waiting.resize_with(run.table.gates.len(), Vec::new);
                self.waiting.iter_mut().for_each(Vec::clear);
                self.list_shut_cells(0, run)?;
            }
            while let Some(gate) = run.gates.opened.pop() {
                self.open_kind(run, gate);
                if self.waits.is_some() {
                    self.open_listed_cells::<DIAGONAL>(gate, run)?;
                }
            }
            if self.waits.is_none() {
                (0..self.loaded.len()).try_for_each(|index| self.classify::<DIAGONAL>(self.loaded[index], run))?;
            }
        }
    }

    #[inline]
    fn open_kind(&mut self, run: &Run, gate: usize) {
        let Some(kind) = run.table.gated_kinds[gate] else { return };
        self.open.insert(kind);
        if run.gates.has_enough(run.table, &run.table.grounds[usize::from(kind)].gains) {
            self.special.remove(kind);
        }
    }

    /// Adds the columns of a band, and gives the first.
    #[inline(never)]
    fn load<const DIAGONAL: bool>(&mut self, band: usize, run: &mut Run) -> Result<usize, Limit> {
        let (first, width) = (self.details.len(), run.topology.width);
        self.details.resize(first + width, Detail { special: [u64::MAX; 2], entrances: [0; 2] });
        self.details.push(Detail::default());
        self.sweeps.columns.resize(self.details.len(), Column::default());
        run.for_each_entrance(band, |columns, cells| {
            for Detail { entrances, .. } in &mut self.details[first..][columns] {
                *entrances = [entrances[0] | cells[0], entrances[1] | cells[1]];
            }
        });
        self.firsts[band] = Some(first);
        self.loaded.push((band, first));
        self.classify::<DIAGONAL>((band, first), run)?;
        if self.waits.is_some() {
            self.list_shut_cells(first, run)?;
        }
        Ok(first)
    }

    /// Finds what is now open in a band, and takes account of it.
    #[inline(never)]
    fn classify<const DIAGONAL: bool>(&mut self, (band, first): (usize, usize), run: &mut Run) -> Result<(), Limit> {
        let shared = !own_dominoes(band) | if band + 1 < self.firsts.len() { LAST_DOMINO } else { 0 };
        let columns = self.sweeps.columns[first..][..run.topology.width].iter_mut().zip(&mut self.details[first..]);
        simd::classify(
            run.rows_from(band)?,
            columns,
            &[self.open, self.special],
            |(column, detail), [open, special]| {
                column.open = open;
                detail.special = [detail.special[0] & special[0], detail.special[1] & special[1]];
                column.watched = overlap(open, detail.special) | shared;
            },
        );
        let entrances = self.details[first..].iter().map(|detail| detail.entrances);
        simd::accelerated(
            #[inline(always)]
            || self.sweeps.settle_all::<DIAGONAL>(first, entrances, run.meter),
        )
    }

    /// How many cells of the kinds in `set` were reached.
    pub fn count_reached(&self, run: &mut Run, set: ByteSet) -> Result<i64, Limit> {
        let mut count = 0;
        for &(band, first) in &self.loaded {
            let columns = self.sweeps.columns[first..][..run.topology.width].iter();
            simd::classify(run.rows_from(band)?, columns, &[set], |column, [cells]| {
                let reached = column.reached & own_dominoes(band);
                let in_half = |half: usize| (cells[half] & column.open[half] & reached).count_ones();
                count += i64::from(in_half(0) + in_half(1));
            });
        }
        Ok(count)
    }

    /// Goes everywhere that is open, and takes the pickups there.
    #[inline(always)]
    fn take_all_in_reach<const DIAGONAL: bool>(&mut self, run: &mut Run) -> Result<(), Limit> {
        loop {
            self.sweeps.drain::<DIAGONAL>(run.meter)?;
            let Some(indices) = self.sweeps.sightings.pop() else { return Ok(()) };
            run.meter.work(indices.len())?;
            for index in indices {
                let column = &self.sweeps.columns[index];
                if column.reached & column.watched != 0 {
                    self.look_up::<DIAGONAL>(index, run)?;
                }
            }
        }
    }

    /// The band of a column, and how far across it is.
    #[inline(always)]
    fn place(&self, index: usize) -> (usize, usize) {
        let (band, first) = self.loaded[((index as u32 - 1) / self.sweeps.stride as u32) as usize];
        (band, index - first)
    }

    /// Deals with the watched dominoes that have been reached in a column.
    #[inline(always)]
    fn look_up<const DIAGONAL: bool>(&mut self, index: usize, run: &mut Run) -> Result<(), Limit> {
        let (band, across) = self.place(index);
        let (column, detail) = (&mut self.sweeps.columns[index], &mut self.details[index]);
        let dominoes = column.reached & column.watched;
        let taken = [0, 1].map(|half| detail.special[half] & column.open[half] & dominoes);
        column.watched ^= dominoes;
        detail.special = [detail.special[0] ^ taken[0], detail.special[1] ^ taken[1]];
        // Once no pickup matters, none need be fetched from the grid.
        let wanted = if self.special.meets(&self.open) { own_dominoes(band) } else { 0 };
        for row in rows(taken.map(|cells| cells & wanted)) {
            let kind = run.kind_at(band, row, across);
            if self.special.contains(kind) {
                let gains = &run.table.grounds[usize::from(kind)].gains;
                run.gates.gain(run.table, gains, run.meter)?;
                if run.gates.has_enough(run.table, gains) {
                    self.special.remove(kind);
                }
            }
        }
        // The domino that is shared with the band above is its last, and that shared with the one below is its first.
        for (other, twin) in [(band.wrapping_sub(1), dominoes << 63), (band + 1, dominoes >> 63)] {
            let Some(&first) = self.firsts.get(other).filter(|_| twin != 0) else { continue };
            let index = across + first.map_or_else(|| self.load::<DIAGONAL>(other, run), Ok)?;
            if twin & !self.sweeps.columns[index].reached != 0 {
                self.sweeps.settle::<DIAGONAL>(index, twin, run.meter)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn count_shut_cells(&self) -> usize {
        let mut count = 0;
        for (column, detail) in self.sweeps.columns.iter().zip(&self.details) {
            let [upper, lower] = detail.shut(column);
            count += (upper.count_ones() + lower.count_ones()) as usize;
        }
        count
    }

    /// Makes the shut cells wait on their gates, from a column on.
    #[inline(always)]
    fn list_shut_cells(&mut self, first: usize, run: &mut Run) -> Result<(), Limit> {
        let mut waits = self.waits.unwrap_or(0);
        for ((column, detail), index) in self.sweeps.columns[first..].iter().zip(&self.details[first..]).zip(first..) {
            for row in rows(detail.shut(column)) {
                let (band, across) = self.place(index);
                let gate = run.table.grounds[usize::from(run.kind_at(band, row, across))].gate;
                self.waiting[gate.expect("only a gate is shut")].push((index as u32, row as u8));
                waits += 1;
                if waits.is_multiple_of(WAITS_PER_CHARGE) {
                    run.meter.work(WAITS_PER_CHARGE)?;
                    run.meter.charge(WAITS_PER_CHARGE * 2 * size_of::<(u32, u8)>())?;
                }
            }
        }
        self.waits = Some(waits);
        Ok(())
    }

    #[inline(always)]
    fn open_listed_cells<const DIAGONAL: bool>(&mut self, gate: usize, run: &mut Run) -> Result<(), Limit> {
        let is_pickup = run.table.gated_kinds[gate].is_some_and(|kind| self.special.contains(kind));
        run.meter.work(self.waiting[gate].len())?;
        while let Some((index, row)) = self.waiting[gate].pop() {
            let (column, detail) = (&mut self.sweeps.columns[index as usize], &mut self.details[index as usize]);
            let (half, domino) = (usize::from(row % 2), 1 << (row / 2));
            column.open[half] |= domino;
            if is_pickup {
                column.watched |= domino;
            } else {
                detail.special[half] ^= domino;
            }
            let entered = overlap(detail.entrances, column.open);
            self.sweeps.settle::<DIAGONAL>(index as usize, entered, run.meter)?;
        }
        Ok(())
    }
}
