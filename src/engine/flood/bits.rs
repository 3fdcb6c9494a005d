//! An 8x8 block of cells as a `u64`, a byte to a column, so that shifting by 1 moves a row and by 8 a column.
//!
//! ```text
//!  0  8 16 .. 56
//!  1  9 17 .. 57
//!  .  .  .     .
//!  7 15 23 .. 63
//! ```

pub const TOP_ROW: u64 = 0x0101_0101_0101_0101;
pub const BOTTOM_ROW: u64 = TOP_ROW << 7;

/// The cells one step from `cells`, and those themselves.
#[inline(always)]
pub fn grow<const DIAGONAL: bool>(cells: u64) -> u64 {
    let upright = cells | (cells << 1 & !TOP_ROW) | (cells >> 1 & !BOTTOM_ROW);
    let sideways = if DIAGONAL { upright } else { cells };
    upright | sideways << 8 | sideways >> 8
}

/// Carries `cells` along runs of `open`, 1, 2 and 4 cells at a time.
#[inline(always)]
fn carry(mut cells: u64, mut open: u64, unit: u32, shift: impl Fn(u64, u32) -> u64) -> u64 {
    for distance in [unit, 2 * unit, 4 * unit] {
        cells |= open & shift(cells, distance);
        open &= shift(open, distance);
    }
    cells
}

/// For each of some blocks, the cells of `open` that are joined to `cells` within it, and those beside them.
/// The blocks go through the same instructions, so that they can share vectors.
#[inline(always)]
pub fn fill<const DIAGONAL: bool, const LANES: usize>(
    mut cells: [u64; LANES],
    open: [u64; LANES],
) -> ([u64; LANES], [u64; LANES]) {
    let (on, back) = (|cells: u64, by: u32| cells << by, |cells: u64, by: u32| cells >> by);
    let mut beside = [0; LANES];
    loop {
        let mut news = 0;
        for lane in 0..LANES {
            let (open, down) = (open[lane], open[lane] & !TOP_ROW);
            // The carry of an addition runs down a column by itself.
            let below = cells[lane] << 1 & down;
            let upright =
                (down.wrapping_add(below) ^ down) & down | below | carry(cells[lane], open & !BOTTOM_ROW, 1, back);
            // A lone block is most often part of a corridor, which may need no more.
            if LANES == 1 && grow::<DIAGONAL>(upright) & open == upright {
                return ([upright; LANES], [grow::<DIAGONAL>(upright); LANES]);
            }
            let filled = carry(upright, open, 8, on) | carry(upright, open, 8, back);
            beside[lane] = grow::<DIAGONAL>(filled);
            cells[lane] = beside[lane] & open;
            news |= cells[lane] ^ filled;
        }
        if news == 0 {
            return (cells, beside);
        }
    }
}
