//! Reads the plain numbers of a row in bulk, eight bytes at a time. Whatever is unusual is left to the row's own reader.

use super::numbers::parse_number;
use crate::model::{Case, Cell, CellSet, GlyphId, Glyphs, Position};
use crate::support::hardware::simd::{self, ByteSet};
use crate::support::{Limit, Meter};
use std::ops::RangeInclusive;

/// Cells that are gathered before the case is given them.
const BATCH: usize = 256;

/// A byte in each of a word's eight.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

const LONGEST: usize = "-9223372036854775808".len();

/// The numbers whose codes are found with no search.
pub struct QuickNumbers {
    /// Those of one or two characters, by the low four bits of each: its characters and their count, or `NO_NUMBER`.
    spellings: [u32; 256],
    codes: [u64; 256],
    stretch: Option<(RangeInclusive<i64>, GlyphId)>,
}

const NO_NUMBER: u32 = u32::MAX;
const NO_CODE: u64 = u64::MAX;

#[inline(always)]
fn is_numeric(byte: u8) -> bool {
    byte.is_ascii_digit() | (byte == b'-')
}

impl QuickNumbers {
    pub fn new(glyphs: &Glyphs) -> Self {
        let mut all = Self { spellings: [NO_NUMBER; 256], codes: [NO_CODE; 256], stretch: glyphs.longest_stretch() };
        for number in -9..100_i8 {
            let digit = |digit: i8| b'0' + digit.unsigned_abs();
            let (index, spelling) = match number {
                ..0 => Self::key([b'-', digit(number)], 2),
                0..10 => Self::key([digit(number), 0], 1),
                10.. => Self::key([digit(number / 10), digit(number % 10)], 2),
            };
            if let Some(GlyphId(code)) = glyphs.find_number(number.into()) {
                (all.spellings[index], all.codes[index]) = (spelling, code);
            }
        }
        all
    }

    /// The index and the spelling of a word that opens with these bytes.
    #[inline(always)]
    fn key(bytes: [u8; 2], length: usize) -> (usize, u32) {
        // A lone digit is filled out with a byte that is no digit.
        let characters = u32::from(u16::from_le_bytes(bytes)) | ((length as u32 & 1) * 0xff00);
        ((characters & 15 | characters >> 4 & 0xf0) as usize, characters | (length as u32) << 16)
    }

    #[inline(always)]
    fn code(&self, [first, second, ..]: [u8; 8], length: usize) -> Option<GlyphId> {
        let (index, spelling) = Self::key([first, second], length);
        (spelling == self.spellings[index]).then_some(GlyphId(self.codes[index]))
    }

    /// The numbers before these separators, with their bytes in all, if each is small and another follows it at once. It is
    /// checked only at the end, so that the loop has no branch.
    #[inline(always)]
    fn take_all(
        &self,
        text: &[u8],
        (ends, separator): (&[u64], u8),
        codes: &mut [u64; BATCH],
        widths: &mut [u8; BATCH],
    ) -> Option<(usize, usize)> {
        let text: &[u8; 2 * BATCH + 2] = text.first_chunk()?;
        // In vectors, the index that a number would have at each byte, and whether the text is all words of one or two characters.
        let (mut indices, mut is_malformed) = ([0; 2 * BATCH], !is_numeric(text[0]));
        for (at, index) in indices.iter_mut().enumerate() {
            let [(first, is_gap), (second, is_last), (_, is_third_gap)] =
                [at, at + 1, at + 2].map(|at| (text[at], text[at] == separator));
            *index = first & 15 | if is_last { 0xf0 } else { second << 4 };
            is_malformed |=
                if is_gap { !is_numeric(second) } else { !is_last & !(second.is_ascii_digit() & is_third_gap) };
        }
        let (mut count, mut start, mut all_codes) = (0, 0, 0);
        for (index, &word) in ends.iter().enumerate() {
            for end in CellSet::cells_of_word(index, word).map(Cell::index) {
                let code = self.codes[usize::from(indices[start % (2 * BATCH)])];
                (codes[count % BATCH], widths[count % BATCH]) = (code, (end + 1 - start) as u8);
                (count, start, all_codes) = (count + 1, end + 1, all_codes | code);
            }
        }
        (!is_malformed && all_codes != NO_CODE).then_some((count, start))
    }

    /// The numbers that a text opens with, and their bytes in all, for as long as each is in the stretch, has under eight digits,
    /// and has another straight after its gap. `None` if there is not one.
    #[inline(always)]
    fn take_in_stretch(
        &self,
        text: &[u8],
        (ends, gap): (&[u64], usize),
        codes: &mut [u64; BATCH],
        widths: &mut [u8; BATCH],
    ) -> Option<(usize, usize)> {
        let text: &[u8; 2 * BATCH + 8] = text.first_chunk()?;
        let (numbers, GlyphId(first_code)) = self.stretch.clone()?;
        let (least, spread) = (*numbers.start(), numbers.end().abs_diff(*numbers.start()));
        let (mut count, mut start) = (0, 0);
        'window: for (index, &word) in ends.iter().enumerate() {
            for end in CellSet::cells_of_word(index, word).map(|cell| cell.index() % (2 * BATCH)) {
                let (length, bytes) = (end.wrapping_sub(start), *text[start % (2 * BATCH)..].first_chunk()?);
                let number =
                    if (2..8).contains(&length) { unsigned_number(u64::from_le_bytes(bytes), length) } else { None };
                // A number below the least wraps to one far above.
                let place = number.map(|number| number.wrapping_sub(least) as u64);
                let Some(place) = place.filter(|&place| place <= spread && (gap == 1 || text[end + 1] == b' ')) else {
                    break 'window;
                };
                (codes[count % BATCH], widths[count % BATCH]) = (first_code + place, (length + gap) as u8);
                (count, start) = (count + 1, end + gap);
            }
        }
        if count > 0 && !text[start].is_ascii_digit() {
            count -= 1;
            start -= usize::from(widths[count]);
        }
        (count > 0).then_some((count, start))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Taken {
    pub cells: usize,
    /// They are all ASCII, so these are characters too.
    pub bytes: usize,
}

/// The number in the first so many of eight bytes, if it has no sign but `-` and no leading zero.
#[inline(always)]
fn plain_number(bytes: [u8; 8], length: usize) -> Option<i64> {
    let word = u64::from_le_bytes(bytes);
    let sign = usize::from(word as u8 == b'-');
    let count = length.checked_sub(sign + 1)? + 1;
    let number = unsigned_number(word >> (8 * sign), count).filter(|&number| (number != 0) | (sign == 0))?;
    Some(number * (1 - 2 * sign as i64))
}

/// The number in the low bytes of a word, from one to seven of them, if they are digits with no leading zero.
#[inline(always)]
fn unsigned_number(word: u64, count: usize) -> Option<i64> {
    let unsigned = word ^ each(b'0');
    let digits = unsigned << (64 - 8 * count);
    if (digits | digits.wrapping_add(each(0x76))) & each(0x80) != 0 || (unsigned as u8 == 0) & (count > 1) {
        return None;
    }
    // Neighbouring digits are joined, then neighbouring pairs, then the two halves.
    let pairs = digits.wrapping_mul(1 + (10 << 8)) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(1 + (100 << 16)) >> 16 & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as i64)
}

fn long_number(text: &[u8]) -> Option<i64> {
    let ([b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]) = text else { return None };
    parse_number(text)
}

/// Takes the good numbers that a text opens with, each with the gap after it, for as long as the gaps are alike and another
/// number follows. A gap is one of `separators`, and perhaps a space. The text stands at `position`.
pub fn take_numbers(
    text: &[u8],
    separators: &[u8],
    position: Position,
    (glyphs, quick): (&Glyphs, &QuickNumbers),
    case: &mut Case,
    meter: &mut Meter,
) -> Result<Taken, Limit> {
    let mut taken = Taken::default();
    let first_gap =
        text.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b'-')).map_or(&[][..], |end| &text[end..]);
    let (separator, gap) = match *first_gap {
        [separator, second, ..] if separators.contains(&separator) => (separator, 1 + usize::from(second == b' ')),
        _ => return Ok(taken),
    };
    let (mut codes, mut widths, mut ends) = ([0; BATCH], [0; BATCH], [0; BATCH / 32]);
    let (separators, mut are_small) = (ByteSet::from_iter([separator]), gap == 1);
    loop {
        // With the separators found first, no number waits for the length of the one before.
        let rest = &text[taken.bytes..];
        ends.fill(0);
        simd::mark(&rest[..rest.len().min(2 * BATCH)], &separators, &mut ends);
        // A gap at the last byte would leave the next number outside the window.
        ends[ends.len() - 1] &= u64::MAX >> 1;
        let batch = simd::accelerated(
            #[inline(always)]
            || {
                let batch =
                    if are_small { quick.take_all(rest, (&ends, separator), &mut codes, &mut widths) } else { None };
                are_small = batch.is_some();
                if are_small { batch } else { quick.take_in_stretch(rest, (&ends, gap), &mut codes, &mut widths) }
            },
        );
        let ((mut count, mut start), mut is_stopped) = (batch.unwrap_or_default(), false);
        'window: for (index, &word) in ends.iter().enumerate().filter(|_| batch.is_none()) {
            for end in CellSet::cells_of_word(index, word).map(Cell::index) {
                let code = match (rest.get(start..).and_then(|text| text.first_chunk()), end.wrapping_sub(start)) {
                    (Some(&bytes), length @ 1..=2) => quick.code(bytes, length),
                    (Some(&bytes), length @ 3..8) => {
                        plain_number(bytes, length).and_then(|number| glyphs.find_number(number))
                    }
                    (Some(_), 8..=LONGEST) => {
                        long_number(&rest[start..end]).and_then(|number| glyphs.find_number(number))
                    }
                    _ => None,
                };
                let is_followed = rest.get(end + gap).is_some_and(|&next| is_numeric(next));
                let Some(code) = code.filter(|_| is_followed && (gap == 1 || rest[end + 1] == b' ')) else {
                    is_stopped = true;
                    break 'window;
                };
                (codes[count % BATCH], widths[count % BATCH]) = (code.0, (end + gap - start) as u8);
                (count, start) = (count + 1, end + gap);
            }
        }
        case.origin.note_run(Position { skip: position.skip + taken.bytes, ..position }, &widths[..count], meter)?;
        case.grid.cells.extend(&codes[..count]);
        taken = Taken { cells: taken.cells + count, bytes: taken.bytes + start };
        if is_stopped || count == 0 {
            return Ok(taken);
        }
    }
}

#[test]
fn a_number_is_read_as_the_standard_library_reads_it_or_left() {
    let mut glyphs = Glyphs::default();
    glyphs.add_numbers(&(-5..=90), crate::model::TileId::new(0), 0);
    glyphs.finish();
    let quick = QuickNumbers::new(&glyphs);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let symbols: &[u8] = if random.bool() { b"0123456789" } else { b"0123456789-+/:x\xb0" };
        let digits = (0..random.usize(..21)).map(|_| symbols[random.usize(..symbols.len())]).collect::<Vec<u8>>();
        let word = [&b"-"[..usize::from(digits.len() % 3 == 1)], &digits].concat();
        let number = str::from_utf8(&word).ok().and_then(|word| word.parse::<i64>().ok());
        let expected = number.filter(|number| number.to_string().as_bytes() == word);
        let bytes = *[&word[..], b",1,2,3,4,5"].concat().first_chunk().unwrap();
        match word.len() {
            0 => {}
            length @ 1..=2 => {
                assert_eq!(quick.code(bytes, length), expected.and_then(|number| glyphs.find_number(number)))
            }
            length @ 3..8 => assert_eq!(plain_number(bytes, length), expected, "{word:?}"),
            _ => assert_eq!(long_number(&word), expected, "{word:?}"),
        }
    }
}

#[test]
fn a_stretch_gives_the_codes_that_a_search_would() {
    let mut glyphs = Glyphs::default();
    glyphs.add_numbers(&(-5..=900_000), crate::model::TileId::new(0), 0);
    glyphs.finish();
    let (quick, mut random, mut taken) = (QuickNumbers::new(&glyphs), fastrand::Rng::with_seed(1), 0);
    for gap in [",", ", "].repeat(200) {
        let odd = ["", "7", "-3", "012345", "900001", "12x45", "123456789", " 12345"];
        let word = |_| {
            if random.u8(..40) == 0 { odd[random.usize(..odd.len())].into() } else { random.u32(..900_001).to_string() }
        };
        let words: Vec<String> = (0..200).map(word).collect();
        let (text, mut ends, mut codes, mut widths) = (words.join(gap), [0; BATCH / 32], [0; BATCH], [0; BATCH]);
        simd::mark(&text.as_bytes()[..2 * BATCH - 1], &ByteSet::from_iter([b',']), &mut ends);
        let (count, bytes) =
            quick.take_in_stretch(text.as_bytes(), (&ends, gap.len()), &mut codes, &mut widths).unwrap_or_default();
        assert_eq!(bytes, widths[..count].iter().map(|&width| usize::from(width)).sum::<usize>());
        for (index, word) in words[..count].iter().enumerate() {
            let number: i64 = word.parse().unwrap();
            assert_eq!((&number.to_string(), usize::from(widths[index])), (word, word.len() + gap.len()));
            assert_eq!(Some(GlyphId(codes[index])), glyphs.find_number(number));
        }
        taken += count;
    }
    assert!(taken > 5000, "{taken}");
}

#[test]
fn small_numbers_are_taken_only_if_all_are_good() {
    let mut glyphs = Glyphs::default();
    glyphs.add_numbers(&(-5..=90), crate::model::TileId::new(0), 0);
    glyphs.finish();
    let (quick, mut random) = (QuickNumbers::new(&glyphs), fastrand::Rng::with_seed(1));
    for odd in ["0", "", "-", "-0", "07", "-6", "91", "100", "1-", "--", "a", "1a", "=1", "5/", "\t"].repeat(20) {
        let mut words: Vec<String> = (0..300).map(|_| random.i8(-5..=90).to_string()).collect();
        words[random.usize(..100)] = odd.into();
        let (text, mut ends, mut codes, mut widths) = (words.join(" "), [0; BATCH / 32], [0; BATCH], [0; BATCH]);
        simd::mark(&text.as_bytes()[..2 * BATCH - 1], &ByteSet::from_iter([b' ']), &mut ends);
        let taken = quick.take_all(text.as_bytes(), (&ends, b' '), &mut codes, &mut widths);
        assert_eq!(taken.is_some(), odd == "0", "{odd}");
        for (index, word) in words[..taken.unwrap_or_default().0].iter().enumerate() {
            let found = (Some(GlyphId(codes[index])), usize::from(widths[index]));
            assert_eq!(found, (glyphs.find_number(word.parse().unwrap()), word.len() + 1));
        }
    }
}
