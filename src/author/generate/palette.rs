//! The glyphs and numbers that a draft draws on.
//!
//! A range may hold billions, so each draft has its own spread. A narrow one makes ties, and steps of one. A wide one
//! has the ends of each range too, which is where programs overflow.

use crate::model::{GlyphId, GridStyle, Numbers, Symbol, Table, Tile};
use crate::support::random::Random;
use std::ops::RangeInclusive;

/// A range with no upper end is drawn from as if it ended here. Sums of such numbers outgrow 32 bits, but not 64.
const OPEN_END: i64 = 1_000_000_000;

/// A range with no more numbers is taken whole and in order.
const MOST_IN_ORDER: u64 = 256;

/// The most numbers that are drawn from one range.
const MOST_DRAWN: usize = 1 << 16;

/// How far a draft's numbers go from the simplest of their range.
#[derive(Clone, Copy)]
struct Spread {
    below: i64,
    above: i64,
    has_ends: bool,
}

impl Spread {
    fn choose(random: &mut Random) -> Self {
        let above = random.pick(&[2, 9, 9, 99, 9999, i64::MAX, i64::MAX]);
        let has_ends = above == i64::MAX || random.percent(10);
        // Many rules fail on a number below 0, although their tile lists it.
        Self { below: if random.percent(60) { above } else { 0 }, above, has_ends }
    }

    fn numbers(self, range: &Numbers, area: usize, random: &mut Random) -> Vec<i64> {
        let (least, middle) = (*range.start(), simplest_of(range));
        let most = if *range.end() == i64::MAX { OPEN_END.max(middle.saturating_mul(2)) } else { *range.end() };
        let below = if most <= 0 { self.above } else { self.below };
        let (low, high) = (middle.saturating_sub(below).max(least), middle.saturating_add(self.above).min(most));
        let mut numbers: Vec<i64> = if high.abs_diff(low) < MOST_IN_ORDER {
            (low..=high).collect()
        } else {
            (0..area.saturating_mul(2).clamp(8, MOST_DRAWN)).map(|_| random.between(low, high)).collect()
        };
        if self.has_ends && (least < low || high < most || high.abs_diff(low) >= MOST_IN_ORDER) {
            let ends = [least, most].repeat(numbers.len().div_ceil(16));
            numbers.extend(ends);
        }
        numbers
    }
}

/// The number nearest to 0.
pub fn simplest_of(range: &Numbers) -> i64 {
    0.clamp(*range.start(), *range.end())
}

/// The number that a reader finds plainest, or else the tile's first glyph.
pub fn simplest(table: &Table, tile: &Tile) -> Option<GlyphId> {
    match tile.numbers.iter().map(simplest_of).min_by_key(|number| (*number < 0, number.unsigned_abs())) {
        Some(number) => table.glyphs.find_number(number),
        None => tile.glyphs.first().copied(),
    }
}

/// `style` is `None` for a grid that is not read.
pub fn is_writable(table: &Table, glyph: GlyphId, style: Option<GridStyle>) -> bool {
    let character = table.glyphs.get(glyph).symbol.character();
    match style {
        Some(GridStyle::Packed) => character.is_some(),
        Some(GridStyle::Spaced) => !character.is_some_and(char::is_whitespace),
        Some(GridStyle::Json) | None => true,
    }
}

/// By tile, what a grid of this style and area is made of.
pub fn choose(table: &Table, style: Option<GridStyle>, area: usize, random: &mut Random) -> Vec<Vec<GlyphId>> {
    let has_choice = table.glyphs.has_numbers() && style != Some(GridStyle::Packed);
    let spread = has_choice.then(|| Spread::choose(random));
    let palette = |tile: &Tile| {
        let numbers: Vec<i64> = match spread {
            Some(_) if tile.matches() => {
                tile.numbers.iter().flat_map(RangeInclusive::clone).take(MOST_IN_ORDER as usize).collect()
            }
            Some(spread) => tile.numbers.iter().flat_map(|range| spread.numbers(range, area, random)).collect(),
            None => Vec::new(),
        };
        if numbers.is_empty() {
            return tile.glyphs.iter().copied().filter(|&glyph| is_writable(table, glyph, style)).collect();
        }
        numbers.into_iter().filter_map(|number| table.glyphs.find_number(number)).collect()
    };
    table.tiles.iter().map(palette).collect()
}

/// The numbers among the glyphs of some tiles.
pub fn numbers_in(table: &Table, palettes: &[Vec<GlyphId>]) -> Vec<i64> {
    let glyphs = palettes.iter().flatten().map(|&glyph| table.glyphs.get(glyph));
    glyphs.filter(|glyph| matches!(glyph.symbol, Symbol::Number(_))).map(|glyph| glyph.value).collect()
}
