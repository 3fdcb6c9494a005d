//! Reads the plain numbers of a row in bulk, eight bytes at a time. Whatever is unusual is left to the row's own reader.

use super::numbers::parse_number;
use crate::model::{Case, Glyphs, Position};
use crate::support::{Limit, Meter};

/// Cells that are gathered before the case is given them.
const BATCH: usize = 256;

/// A byte in each of a word's eight.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The ids of the numbers that fit in a byte, since these are mixed too finely for a search of the ranges. 0 is none.
pub struct SmallNumbers([u64; 256]);

impl SmallNumbers {
    pub fn new(glyphs: &Glyphs) -> Self {
        Self(std::array::from_fn(|byte| glyphs.find_number((byte as i8).into()).map_or(0, |glyph| glyph.0)))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Taken {
    pub cells: usize,
    /// They are all ASCII, so these are characters too.
    pub bytes: usize,
}

/// The number that stands before the separator, with its length, if it has no sign but `-` and no leading zero.
#[inline(always)]
fn plain_number(text: &[u8], separator: u8) -> Option<(i64, usize)> {
    let word = u64::from_le_bytes(*text.first_chunk()?);
    let others = word ^ each(separator);
    let length = (others.wrapping_sub(each(1)) & !others & each(0x80)).trailing_zeros() as usize / 8;
    if length == 8 {
        return long_number(text, separator);
    }
    let sign = usize::from(word as u8 == b'-');
    let count = length.checked_sub(sign + 1)? + 1;
    let unsigned = (word >> (8 * sign)) ^ each(b'0');
    let digits = unsigned << (64 - 8 * count);
    if (digits | digits.wrapping_add(each(0x76))) & each(0x80) != 0 || (unsigned as u8 == 0) & (length > 1) {
        return None;
    }
    // Neighbouring digits are joined, then neighbouring pairs, then the two halves.
    let pairs = digits.wrapping_mul(1 + (10 << 8)) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(1 + (100 << 16)) >> 16 & 0x0000_ffff_0000_ffff;
    let number = (fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as i64;
    Some((number * (1 - 2 * sign as i64), length))
}

fn long_number(text: &[u8], separator: u8) -> Option<(i64, usize)> {
    let length = text.iter().take("-9223372036854775808 ".len()).position(|&byte| byte == separator)?;
    let ([b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]) = text else { return None };
    Some((parse_number(&text[..length])?, length))
}

/// Takes the good numbers that a text opens with, each with the gap after it, for as long as the gaps are alike and another
/// number follows. A gap is one of `separators`, and perhaps a space. The text stands at `position`.
pub fn take_numbers(
    text: &[u8],
    separators: &[u8],
    position: Position,
    (glyphs, small): (&Glyphs, &SmallNumbers),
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
    let (mut codes, mut widths) = ([0; BATCH], [0; BATCH]);
    loop {
        let (mut count, mut rest) = (0, &text[taken.bytes..]);
        while count < BATCH
            && let Some((number, length)) = plain_number(rest, separator)
        {
            let code = match i8::try_from(number) {
                Ok(number) => small.0[usize::from(number as u8)],
                Err(_) => glyphs.find_number(number).map_or(0, |glyph| glyph.0),
            };
            let Some(&following) = rest.get(length + gap) else { break };
            if code == 0 || !(following.is_ascii_digit() | (following == b'-')) || gap == 2 && rest[length + 1] != b' '
            {
                break;
            }
            (codes[count], widths[count]) = (code, (length + gap) as u8);
            (count, rest) = (count + 1, &rest[length + gap..]);
        }
        case.origin.note_run(Position { skip: position.skip + taken.bytes, ..position }, &widths[..count], meter)?;
        case.grid.cells.extend(&codes[..count]);
        taken = Taken { cells: taken.cells + count, bytes: text.len() - rest.len() };
        if count < BATCH {
            return Ok(taken);
        }
    }
}

#[test]
fn a_number_is_read_as_the_standard_library_reads_it_or_left() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let symbols: &[u8] = if random.bool() { b"0123456789" } else { b"0123456789-+/:x\xb0" };
        let digits = (0..random.usize(..21)).map(|_| symbols[random.usize(..symbols.len())]).collect::<Vec<u8>>();
        let word = [&b"-"[..usize::from(digits.len() % 3 == 1)], &digits].concat();
        let number = str::from_utf8(&word).ok().and_then(|word| word.parse::<i64>().ok());
        let expected = number.filter(|number| number.to_string().as_bytes() == word).map(|number| (number, word.len()));
        assert_eq!(plain_number(&[&word[..], b",1,2,3,4,5"].concat(), b','), expected, "{word:?}");
    }
}
