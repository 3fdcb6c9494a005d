//! Turns rows that have glyphs outside ASCII into a byte for each cell, without decoding them.
//!
//! Runs of ASCII are copied whole, and the bytes of any other glyph are looked up as one number in a perfect hash table.

use crate::model::Glyphs;
use crate::support::hardware::simd::{self, ByteSet};
use crate::support::random::Random;

const CHUNK: usize = 64;
const HASH_BITS: u32 = 12;

/// Random multipliers tried in search of a perfect hash.
const ATTEMPTS: usize = 200;

pub struct Transcoder {
    /// Gives each glyph's bytes a hash of its own.
    multiplier: u32,
    ids_by_hash: Box<[u8; 1 << HASH_BITS]>,
    /// Each id's UTF-8, with the first byte lowest.
    encoded: Box<[u32; 256]>,
    /// The bytes that are no glyph's id.
    foreign: ByteSet,
}

fn hash(encoded: u32, multiplier: u32) -> usize {
    (encoded.wrapping_mul(multiplier) >> (32 - HASH_BITS)) as usize
}

/// The top bit of each byte, as a mask.
fn top_bits(word: u64) -> u64 {
    (word & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56
}

impl Transcoder {
    /// `None` if every glyph is ASCII, or if their ids need more than a byte.
    pub fn new(glyphs: &Glyphs) -> Option<Self> {
        if glyphs.listed_count() <= 128 || !glyphs.are_narrow() {
            return None;
        }
        let mut encoded = Box::new([0; 256]);
        for (id, glyph) in glyphs.iter() {
            let mut bytes = [0; 4];
            glyph.symbol.character()?.encode_utf8(&mut bytes);
            encoded[glyphs.class(id)] = u32::from_le_bytes(bytes);
        }
        let foreign = glyphs.iter().map(|(id, _)| id.0 as u8).collect::<ByteSet>().complement();
        let mut random = Random::new(0);
        for _ in 0..ATTEMPTS {
            let multiplier = random.bits() as u32;
            let mut ids_by_hash = Box::new([0; 1 << HASH_BITS]);
            let wide = 128..glyphs.listed_count();
            for id in wide.clone() {
                ids_by_hash[hash(encoded[id], multiplier)] = id as u8;
            }
            if wide.into_iter().all(|id| ids_by_hash[hash(encoded[id], multiplier)] == id as u8) {
                return Some(Self { multiplier, ids_by_hash, encoded, foreign });
            }
        }
        None
    }

    /// Appends the first `length` bytes of `text` if they are `width` glyphs, and says whether it did. It may also
    /// decline if little text follows them.
    pub fn append(&self, text: &[u8], length: usize, width: usize, cells: &mut Vec<u8>) -> bool {
        let before = cells.len();
        cells.resize(before + length + CHUNK, 0);
        let written = self.transcode(text, length, &mut cells[before..]);
        let is_row = written == Some(width) && simd::find(&cells[before..][..width], &self.foreign).is_none();
        cells.truncate(before + if is_row { width } else { 0 });
        is_row
    }

    fn transcode(&self, text: &[u8], length: usize, ids: &mut [u8]) -> Option<usize> {
        let (mut read, mut written) = (0, 0);
        while read < length {
            let window = text[read..].first_chunk::<{ 2 * CHUNK + 8 }>()?;
            let count = CHUNK.min(length - read);
            // A bit for each byte outside ASCII, and for each that begins a character.
            let (mut high, mut first_bytes) = (0, 0);
            for (index, &word) in window[..CHUNK].as_chunks().0.iter().enumerate() {
                let word = u64::from_le_bytes(word);
                high |= top_bits(word) << (8 * index);
                first_bytes |= top_bits(word << 1) << (8 * index);
            }
            high &= u64::MAX >> (CHUNK - count);
            first_bytes &= high;
            let mut done = 0;
            while first_bytes != 0 {
                let at = first_bytes.trailing_zeros() as usize;
                first_bytes &= first_bytes - 1;
                let word = u32::from_le_bytes(*window[at..].first_chunk()?);
                let size = [2, 2, 3, 4][word as usize >> 4 & 3];
                let encoded = word & u32::MAX >> (32 - 8 * size);
                let id = self.ids_by_hash[hash(encoded, self.multiplier)];
                if self.encoded[usize::from(id)] != encoded {
                    return None;
                }
                *ids[written..].first_chunk_mut::<CHUNK>()? = *window[done..].first_chunk()?;
                written += at - done;
                ids[written] = id;
                written += 1;
                done = at + size;
                high &= !(((1 << size) - 1) << at);
            }
            // What is left of `high` belongs to no character.
            if high != 0 {
                return None;
            }
            *ids[written..].first_chunk_mut::<CHUNK>()? = *window[done..].first_chunk()?;
            written += count.saturating_sub(done);
            read += count.max(done);
        }
        Some(written)
    }
}

#[test]
fn it_takes_exactly_the_rows_that_are_all_glyphs() {
    let rules = "ruleset t\ntile a \".#éж█🔑\" 'α'..'ω'\nstart at a\nanswer solvable";
    let glyphs = crate::compile::Rules::compile("t", rules).unwrap().table.glyphs;
    let (transcoder, mut random) = (Transcoder::new(&glyphs).unwrap(), Random::new(4));
    for _ in 0..5000 {
        let (width, plain) = (1 + random.below(150), random.pick(&[0, 50, 95]));
        let row: String = (0..width)
            .map(|_| if random.percent(plain) { '.' } else { random.pick(&['#', 'é', 'ж', '█', '🔑', 'λ']) })
            .collect();
        let mut text = row.into_bytes();
        let length = text.len();
        if random.percent(50) {
            text[random.below(length)] = random.bits() as u8;
        }
        let ids = |row: &str| row.chars().map(|symbol| Some(glyphs.find(symbol)?.0 as u8)).collect::<Option<Vec<u8>>>();
        let expected = std::str::from_utf8(&text).ok().and_then(ids).filter(|ids| ids.len() == width);
        text.resize(length + 200, b'\n');
        let mut cells = Vec::new();
        assert_eq!(transcoder.append(&text, length, width, &mut cells).then_some(cells), expected);
    }
}
