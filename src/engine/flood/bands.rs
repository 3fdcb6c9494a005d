//! The flood over columns of bits, for steps to the four or eight neighbours.
//!
//! The grid is cut into **bands** of 128 rows. Each shares its last domino with the next, so every step lies within one band.
//! The flood sweeps all that is open, looks up the pickups that it has come to, opens the gates that they allow, and sweeps again.

use super::column::{Column, Halves, overlap, rows};
use super::gates::Gates;
use super::sweeps::Sweeps;
use super::table::FloodTable;
use crate::model::{Cell, Topology};
use crate::support::hardware::simd::{self, ByteSet};
use crate::support::{Limit, Meter};

/// From the top of a band to the top of the next.
const BAND_ROWS: usize = 126;

const FIRST_DOMINO: u64 = 1;
const LAST_DOMINO: u64 = 1 << 63;

/// The columns count as the grid itself, and so do this many cells that wait on gates. More draw on the allowance.
const FREE_WAITS: usize = 1 << 16;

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
    /// The kinds that may now be entered.
    open: ByteSet,
    /// The kinds that are shut, or give something that still matters.
    special: ByteSet,
    /// For each gate, the cells that it shuts, as a column and a row of that.
    waiting: Vec<Vec<(u32, u8)>>,
}

/// One run of the flood.
pub struct Run<'a> {
    pub table: &'a FloodTable,
    pub gates: &'a mut Gates,
    pub topology: Topology,
    /// Each cell's kind.
    pub kinds: &'a [u8],
    pub meter: &'a mut Meter,
}

fn band_count(topology: Topology) -> usize {
    topology.height.saturating_sub(2).div_ceil(BAND_ROWS).max(1)
}

/// Whether bands suit a grid: on a very thin one they would be mostly padding.
pub fn bands_suit(topology: Topology) -> bool {
    band_count(topology) * (topology.width + 1) * size_of::<(Column, Detail)>() <= (1 << 20).max(4 * topology.area())
}

/// The dominoes of a band that the one above does not have too.
fn own_dominoes(band: usize) -> u64 {
    if band == 0 { u64::MAX } else { !FIRST_DOMINO }
}

#[inline(always)]
fn shut_cells(columns: &[Column], details: &[Detail]) -> impl Iterator<Item = Halves> {
    columns.iter().zip(details).map(|(column, detail)| [0, 1].map(|half| detail.special[half] & !column.open[half]))
}

impl BandFlood {
    /// Floods from `starts`, or from the border if there are none.
    pub fn flood(&mut self, run: &mut Run, starts: Option<&[Cell]>) -> Result<(), Limit> {
        self.lay_out(run.topology, starts);
        (self.open, self.special) = (run.table.ungated, run.table.special);
        (0..run.gates.open.len()).filter(|&gate| run.gates.open[gate]).for_each(|gate| self.open_kind(run, gate));
        simd::accelerated(
            #[inline(always)]
            || if run.table.has_diagonals { self.spread::<true>(run) } else { self.spread::<false>(run) },
        )
    }

    fn lay_out(&mut self, topology: Topology, starts: Option<&[Cell]>) {
        let (details, bands, stride) = (&mut self.details, band_count(topology), topology.width + 1);
        let enter = |detail: &mut Detail, row: usize| detail.entrances[row % 2] |= 1 << (row / 2);
        details.clear();
        details.reserve(bands * stride + 1);
        details.push(Detail::default());
        for band in 0..bands {
            let (first, mut detail) = (details.len(), Detail { special: [u64::MAX; 2], ..Detail::default() });
            if starts.is_none() && band == 0 {
                enter(&mut detail, 0);
            }
            if starts.is_none() && band + 1 == bands {
                enter(&mut detail, topology.height - 1 - band * BAND_ROWS);
            }
            details.resize(first + topology.width, detail);
            if starts.is_none() {
                details[first].entrances = [u64::MAX; 2];
                details[first + topology.width - 1].entrances = [u64::MAX; 2];
            }
            details.push(Detail::default());
        }
        for (row, across) in starts.into_iter().flatten().map(|&cell| topology.coordinates(cell)) {
            let band = (row / BAND_ROWS).min(bands - 1);
            enter(&mut details[1 + band * stride + across], row - band * BAND_ROWS);
        }
        self.sweeps.reset(details.len(), stride);
    }

    #[inline(always)]
    fn spread<const DIAGONAL: bool>(&mut self, run: &mut Run) -> Result<(), Limit> {
        // To list a shut cell costs about as much as to classify a column. So gates are opened by classifying the grid again until
        // that has cost as much as the list would, which bounds the cost of both.
        let mut columns_classified = 0;
        loop {
            self.classify(run)?;
            self.sweeps.settle_all::<DIAGONAL>(self.details.iter().map(|detail| detail.entrances), run.meter)?;
            self.take_all_in_reach::<DIAGONAL>(run)?;
            if run.gates.opened.is_empty() {
                return Ok(());
            }
            columns_classified += self.sweeps.columns.len();
            let mut shut = 0;
            for [upper, lower] in shut_cells(&self.sweeps.columns, &self.details) {
                shut += (upper.count_ones() + lower.count_ones()) as usize;
            }
            if shut <= columns_classified {
                self.list_shut_cells(shut, run)?;
                return self.open_listed_cells::<DIAGONAL>(run);
            }
            while let Some(gate) = run.gates.opened.pop() {
                self.open_kind(run, gate);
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

    fn classify(&mut self, run: &mut Run) -> Result<(), Limit> {
        let (last_band, sets) = (band_count(run.topology) - 1, [self.open, self.special]);
        self.for_each_column(run, &sets, |band, (column, detail), [open, special]| {
            let shared = !own_dominoes(band) | if band < last_band { LAST_DOMINO } else { 0 };
            column.open = open;
            detail.special = [detail.special[0] & special[0], detail.special[1] & special[1]];
            column.watched = overlap(open, detail.special) | shared;
        })
    }

    /// How many cells of the kinds in `set` were reached.
    pub fn count_reached(&mut self, run: &mut Run, set: ByteSet) -> Result<i64, Limit> {
        let mut count = 0;
        self.for_each_column(run, &[set], |band, (column, _), [cells]| {
            let reached = column.reached & own_dominoes(band);
            let in_half = |half: usize| (cells[half] & column.open[half] & reached).count_ones();
            count += i64::from(in_half(0) + in_half(1));
        })?;
        Ok(count)
    }

    /// Gives `visit` each column with its band, and with its cells whose kind is in each set.
    #[inline(always)]
    fn for_each_column<const N: usize>(
        &mut self,
        run: &mut Run,
        sets: &[ByteSet; N],
        mut visit: impl FnMut(usize, (&mut Column, &mut Detail), [[u64; 2]; N]),
    ) -> Result<(), Limit> {
        let width = run.topology.width;
        let bands = self.sweeps.columns[1..].chunks_mut(width + 1).zip(self.details[1..].chunks_mut(width + 1));
        for (band, (columns, details)) in bands.enumerate() {
            run.meter.work(width)?;
            let rows = &run.kinds[band * BAND_ROWS * width..];
            simd::classify(rows, columns[..width].iter_mut().zip(details), sets, |column, cells| {
                visit(band, column, cells)
            });
        }
        Ok(())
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

    /// The band of a column, and its top cell.
    #[inline(always)]
    fn place(&self, index: usize) -> (usize, usize) {
        let (position, stride) = (index as u32 - 1, self.sweeps.stride as u32);
        let (band, across) = ((position / stride) as usize, (position % stride) as usize);
        (band, band * BAND_ROWS * (self.sweeps.stride - 1) + across)
    }

    /// Deals with the watched dominoes that have been reached in a column.
    #[inline(always)]
    fn look_up<const DIAGONAL: bool>(&mut self, index: usize, run: &mut Run) -> Result<(), Limit> {
        let ((band, top), stride) = (self.place(index), self.sweeps.stride);
        let (column, detail) = (&mut self.sweeps.columns[index], &mut self.details[index]);
        let dominoes = column.reached & column.watched;
        let taken = [0, 1].map(|half| detail.special[half] & column.open[half] & dominoes);
        column.watched ^= dominoes;
        detail.special = [detail.special[0] ^ taken[0], detail.special[1] ^ taken[1]];
        // Once no pickup matters, none need be fetched from the grid.
        let wanted = if self.special.meets(&self.open) { own_dominoes(band) } else { 0 };
        for row in rows(taken.map(|cells| cells & wanted)) {
            let kind = run.kinds[top + row * run.topology.width];
            if self.special.contains(kind) {
                let gains = &run.table.grounds[usize::from(kind)].gains;
                run.gates.gain(run.table, gains, run.meter)?;
                if run.gates.has_enough(run.table, gains) {
                    self.special.remove(kind);
                }
            }
        }
        // The domino that is shared with the band above is its last, and that shared with the one below is its first.
        for (other, twin) in [(index.wrapping_sub(stride), dominoes << 63), (index + stride, dominoes >> 63)] {
            if self.sweeps.columns.get(other).is_some_and(|column| twin & !column.reached != 0) {
                self.sweeps.settle::<DIAGONAL>(other, twin, run.meter)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn list_shut_cells(&mut self, count: usize, run: &mut Run) -> Result<(), Limit> {
        run.meter.work(count)?;
        run.meter.charge(count.saturating_sub(FREE_WAITS) * 2 * size_of::<(u32, u8)>())?;
        self.waiting.resize_with(run.table.gates.len(), Vec::new);
        self.waiting.iter_mut().for_each(Vec::clear);
        for (index, cells) in shut_cells(&self.sweeps.columns, &self.details).enumerate() {
            for row in rows(cells) {
                let kind = run.kinds[self.place(index).1 + row * run.topology.width];
                let gate = run.table.grounds[usize::from(kind)].gate.expect("only a gate is shut");
                self.waiting[gate].push((index as u32, row as u8));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn open_listed_cells<const DIAGONAL: bool>(&mut self, run: &mut Run) -> Result<(), Limit> {
        while !run.gates.opened.is_empty() {
            while let Some(gate) = run.gates.opened.pop() {
                self.open_kind(run, gate);
                let is_pickup = run.table.gated_kinds[gate].is_some_and(|kind| self.special.contains(kind));
                run.meter.work(self.waiting[gate].len())?;
                while let Some((index, row)) = self.waiting[gate].pop() {
                    let (column, detail) =
                        (&mut self.sweeps.columns[index as usize], &mut self.details[index as usize]);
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
            }
            self.take_all_in_reach::<DIAGONAL>(run)?;
        }
        Ok(())
    }
}
