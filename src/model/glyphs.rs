//! A ruleset's glyphs and numbers, and the ids by which a grid stores them.
//!
//! A number that a tile lists is a glyph like any other. But a range may hold billions, so only its digits and a few
//! others are **listed** here. The ids of the rest follow those, and are worked out from the range.

use super::{Estimate, TileId};
use std::fmt;
use std::ops::RangeInclusive;

/// Of the numbers below 0 in a range, and likewise those above 9, so many are listed.
const LISTED_NUMBERS: i64 = 2;

/// What a grid stores for a cell. An ASCII glyph's or a digit's is its byte, so a row of them is stored by copying it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlyphId(pub u64);

/// How a cell is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Character(char),
    Number(i64),
}

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub symbol: Symbol,
    pub tile: TileId,
    /// Its position in the tile's list, which picks the `matching` member of a family.
    pub ordinal: u32,
    pub value: i64,
}

/// A range of a tile's list. One with no upper end goes to the largest number.
pub type Numbers = RangeInclusive<i64>;

/// Numbers of one tile whose ids follow one another.
#[derive(Clone, Copy, Debug)]
struct Run {
    first: Glyph,
    last: i64,
    first_id: GlyphId,
    /// A listed number of the same tile.
    like: GlyphId,
}

#[derive(Clone, Debug)]
pub struct Glyphs {
    listed: Vec<Option<Glyph>>,
    /// For each run of 256 code points, where its ids start in `ids`. The first run there is empty and shared.
    pages: Vec<u32>,
    /// Id 0 would be NUL, which is no glyph, so it stands for none.
    ids: Vec<u32>,
    /// All the numbers in rising order, and those that are not listed in order of id.
    runs: Vec<Run>,
    unlisted: Vec<Run>,
}

impl Symbol {
    /// How a packed row writes it, if it can.
    pub fn character(self) -> Option<char> {
        match self {
            Self::Character(character) => Some(character),
            Self::Number(number) => char::from_digit(number.try_into().ok()?, 10),
        }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Character(character) => character.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}

impl Glyph {
    /// The number that comes so many after this one in its range.
    fn later(self, distance: u64) -> Self {
        let value = self.value.wrapping_add_unsigned(distance);
        let ordinal = u64::from(self.ordinal).saturating_add(distance).try_into().unwrap_or(u32::MAX);
        Self { symbol: Symbol::Number(value), tile: self.tile, ordinal, value }
    }
}

impl Default for Glyphs {
    fn default() -> Self {
        Self { listed: vec![None; 128], pages: Vec::new(), ids: vec![0; 256], runs: Vec::new(), unlisted: Vec::new() }
    }
}

impl Glyphs {
    pub fn add(&mut self, glyph: Glyph) -> GlyphId {
        let character = glyph.symbol.character();
        let id = character.filter(char::is_ascii).map_or(self.listed.len(), |ascii| ascii as usize);
        self.listed.resize(self.listed.len().max(id + 1), None);
        self.listed[id] = Some(glyph);
        if let Some(code) = character.map(|character| character as usize) {
            self.pages.resize(self.pages.len().max((code >> 8) + 1), 0);
            if self.pages[code >> 8] == 0 {
                self.pages[code >> 8] = self.ids.len() as u32;
                self.ids.resize(self.ids.len() + 256, 0);
            }
            self.ids[self.pages[code >> 8] as usize + (code & 255)] = id as u32;
        }
        GlyphId(id as u64)
    }

    /// Adds a range whose first number has this ordinal, and gives the ids of those that are listed. `finish` must follow.
    pub fn add_numbers(&mut self, numbers: &Numbers, tile: TileId, ordinal: u32) -> Vec<GlyphId> {
        let (&least, &most) = (numbers.start(), numbers.end());
        let glyph = |number: i64| {
            Glyph { symbol: Symbol::Number(least), tile, ordinal, value: least }.later(number.abs_diff(least))
        };
        let mut ids = Vec::new();
        for (from, to, listed) in [(i64::MIN, -1, LISTED_NUMBERS), (0, 9, 10), (10, i64::MAX, LISTED_NUMBERS)] {
            let (first, last) = (least.max(from), most.min(to));
            let last_listed = last.min(first.saturating_add(listed - 1));
            if first > last {
                continue;
            }
            let listed: Vec<GlyphId> = (first..=last_listed).map(|number| self.add(glyph(number))).collect();
            let run = Run { first: glyph(first), last: last_listed, first_id: listed[0], like: listed[0] };
            self.runs.push(run);
            if last_listed < last {
                self.unlisted.push(Run { first: glyph(last_listed + 1), last, ..run });
            }
            ids.extend(listed);
        }
        ids
    }

    /// Gives ids to the numbers that are not listed. Short ranges come first, so that their ids stay small.
    pub fn finish(&mut self) {
        self.unlisted.sort_by_key(|run| (run.last.abs_diff(run.first.value), run.first.value));
        let mut next = self.listed.len() as u64;
        for run in &mut self.unlisted {
            run.first_id = GlyphId(next);
            next = next.saturating_add(run.last.abs_diff(run.first.value) + 1);
        }
        self.runs.extend(&self.unlisted);
        self.runs.sort_by_key(|run| run.first.value);
    }

    /// The glyph, or the number of one digit, that is written so.
    #[inline]
    pub fn find(&self, character: char) -> Option<GlyphId> {
        let code = character as usize;
        let id = self.ids[*self.pages.get(code >> 8)? as usize + (code & 255)];
        (id != 0).then_some(GlyphId(id.into()))
    }

    /// With no number tile, a digit that is a glyph stands for its number.
    #[inline]
    pub fn find_number(&self, number: i64) -> Option<GlyphId> {
        if let Some(digit) = Symbol::Number(number).character() {
            return self.find(digit);
        }
        let run = self.runs.get(self.runs.partition_point(|run| run.last < number))?;
        if number < run.first.value {
            return None;
        }
        run.first_id.0.checked_add(number.abs_diff(run.first.value)).map(GlyphId)
    }

    /// The longest stretch of numbers from 10 up whose ids go up with them, and the id of the first.
    pub fn longest_stretch(&self) -> Option<(RangeInclusive<i64>, GlyphId)> {
        let stretches =
            self.runs.iter().map(|run| run.first.value.max(10)..=run.last).filter(|numbers| !numbers.is_empty());
        let numbers = stretches.max_by_key(|numbers| numbers.end() - numbers.start())?;
        Some((numbers.clone(), self.find_number(*numbers.start())?))
    }

    pub fn has(&self, character: char) -> bool {
        self.find(character).is_some()
    }

    pub fn has_numbers(&self) -> bool {
        !self.runs.is_empty()
    }

    pub fn has_unlisted(&self) -> bool {
        !self.unlisted.is_empty()
    }

    fn unlisted_run(&self, id: GlyphId) -> Option<&Run> {
        self.unlisted[..self.unlisted.partition_point(|run| run.first_id <= id)].last()
    }

    /// `None` if nothing has this id.
    #[inline]
    pub fn try_get(&self, id: GlyphId) -> Option<Glyph> {
        if id.0 < self.listed.len() as u64 {
            return self.listed[id.0 as usize];
        }
        let run = self.unlisted_run(id)?;
        let distance = id.0 - run.first_id.0;
        (distance <= run.last.abs_diff(run.first.value)).then(|| run.first.later(distance))
    }

    #[inline]
    pub fn get(&self, id: GlyphId) -> Glyph {
        self.try_get(id).expect("ids come from this table")
    }

    /// As `get(id).value`, but quick for the longest range, which is where most of a grid's numbers lie.
    #[inline]
    pub fn value(&self, id: GlyphId) -> i64 {
        match self.unlisted.last() {
            Some(run) if run.first_id <= id => run.first.value.wrapping_add_unsigned(id.0 - run.first_id.0),
            _ => self.get(id).value,
        }
    }

    /// The least and greatest value of the glyphs and numbers whose ids go up to `last`, of the tiles that are `wanted`.
    pub fn values_up_to(&self, last: GlyphId, wanted: impl Fn(TileId) -> bool) -> Option<Estimate> {
        let listed = self.iter().filter(|(id, glyph)| *id <= last && wanted(glyph.tile));
        let runs = self.unlisted.iter().filter(|run| run.first_id <= last && wanted(run.first.tile));
        let of_run = |run: &Run| {
            Estimate::between(
                run.first.value,
                run.last.min(run.first.value.saturating_add_unsigned(last.0 - run.first_id.0)),
            )
        };
        listed.map(|(_, glyph)| Estimate::exactly(glyph.value)).chain(runs.map(of_run)).reduce(Estimate::join)
    }

    /// An index below `listed_count`: a listed glyph's own, or else that of a listed number of the same tile.
    #[inline]
    pub fn class(&self, id: GlyphId) -> usize {
        let like = if id.0 < self.listed.len() as u64 { id } else { self.unlisted_run(id).map_or(id, |run| run.like) };
        like.0 as usize
    }

    /// One more than the largest id that is listed.
    pub fn listed_count(&self) -> usize {
        self.listed.len()
    }

    /// Whether every id fits in a byte.
    pub fn are_narrow(&self) -> bool {
        self.listed.len() <= 256 && !self.has_unlisted()
    }

    /// Those that are listed.
    pub fn iter(&self) -> impl Iterator<Item = (GlyphId, &Glyph)> {
        self.listed.iter().zip(0..).filter_map(|(glyph, id)| Some((GlyphId(id), glyph.as_ref()?)))
    }
}
