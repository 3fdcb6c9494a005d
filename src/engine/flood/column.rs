//! Up to 128 cells of a column, as 64 **dominoes**: a cell and the one below it.
//!
//! The open cells of a domino are always joined, so one bit says whether the flood has reached them, and a column is one word.

/// A bit for the upper cell of each domino, and one for its lower cell.
pub type Halves = [u64; 2];

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Column {
    /// Cells that may now be entered.
    pub open: Halves,
    /// Dominoes that are to be looked at when they are reached.
    pub watched: u64,
    pub reached: u64,
}

/// The dominoes that have a cell in both.
#[inline(always)]
pub fn overlap(one: Halves, other: Halves) -> u64 {
    one[0] & other[0] | one[1] & other[1]
}

/// The rows of these cells, in no order.
#[inline(always)]
pub fn rows([upper, lower]: Halves) -> impl Iterator<Item = usize> {
    let mut cells = u128::from(upper) | u128::from(lower) << 64;
    std::iter::from_fn(move || {
        let bit = (cells != 0).then_some(cells.trailing_zeros() as usize)?;
        cells &= cells - 1;
        Some(bit % 64 * 2 + bit / 64)
    })
}

/// The dominoes of a column that are one step from `dominoes` of the column beside it, given the open cells of each.
#[inline(always)]
pub fn step<const DIAGONAL: bool>(dominoes: u64, from: Halves, to: Halves) -> u64 {
    if DIAGONAL {
        let [upper, lower] = from.map(|open| open & dominoes);
        overlap([upper | lower | lower << 1, upper | lower | upper >> 1], to)
    } else {
        dominoes & overlap(from, to)
    }
}

impl Column {
    /// The dominoes that are joined to the one below.
    #[inline(always)]
    pub fn links(&self) -> u64 {
        self.open[1] & self.open[0] >> 1
    }

    /// The dominoes that are joined to `seeds` within the column, and those themselves.
    #[inline(always)]
    pub fn fill(&self, seeds: u64) -> u64 {
        let links = self.links();
        if links == 0 {
            return seeds;
        }
        // The carry of an addition runs down by itself. Upwards goes by 1, 2, 4 dominoes and so on, and seldom far.
        let (below, mut above, mut far_links) = (links.wrapping_add(seeds & links) ^ links, seeds, links);
        for distance in [1, 2, 4, 8, 16, 32] {
            if distance == 4 && above >> 1 & links & !above == 0 {
                break;
            }
            above |= above >> distance & far_links;
            far_links &= far_links >> distance;
        }
        above | below
    }

    /// The dominoes not yet reached that are one step from those reached in the column beside it.
    #[inline(always)]
    pub fn news_from<const DIAGONAL: bool>(&self, beside: &Self) -> u64 {
        step::<DIAGONAL>(beside.reached, beside.open, self.open) & !self.reached
    }
}
