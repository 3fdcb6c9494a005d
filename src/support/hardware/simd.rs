//! Tests many bytes at once for membership of a set, with the vector instructions that the processor turns out to have.

use fearless_simd::{Level, dispatch, mask8x32, prelude::*, u8x16, u8x32, u16x16};
use std::sync::LazyLock;

/// `GATEWALK_VECTOR_BITS=128` sets AVX2 aside, so that the path of other processors can be timed on one that has it.
static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    if std::env::var_os("GATEWALK_VECTOR_BITS").is_some_and(|bits| bits == "128") { narrow() } else { Level::new() }
});

/// The best instructions on vectors of 128 bits.
fn narrow() -> Level {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
    if let Some(sse) = Level::new().as_sse4_2() {
        return Level::Sse4_2(sse);
    }
    Level::new()
}

/// A set of bytes, laid out for a byte shuffle: the low four bits and the top bit of a byte pick an entry, and the
/// other three bits pick a bit of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByteSet([u8; 32]);

impl ByteSet {
    fn entry_and_bit(byte: u8) -> (usize, u8) {
        (usize::from(byte % 16 + byte / 128 * 16), 1 << (byte / 16 % 8))
    }

    pub fn insert(&mut self, byte: u8) {
        let (entry, bit) = Self::entry_and_bit(byte);
        self.0[entry] |= bit;
    }

    pub fn remove(&mut self, byte: u8) {
        let (entry, bit) = Self::entry_and_bit(byte);
        self.0[entry] &= !bit;
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        let (entry, bit) = Self::entry_and_bit(byte);
        self.0[entry] & bit != 0
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |any, (one, other)| any | one & other) != 0
    }

    fn is_ascii(&self) -> bool {
        self.0[16..] == [0; 16]
    }

    pub fn complement(&self) -> Self {
        Self(self.0.map(|entry| !entry))
    }
}

impl FromIterator<u8> for ByteSet {
    fn from_iter<I: IntoIterator<Item = u8>>(bytes: I) -> Self {
        let mut set = Self::default();
        bytes.into_iter().for_each(|byte| set.insert(byte));
        set
    }
}

/// The index of the first byte that is in `set`.
pub fn find(bytes: &[u8], set: &ByteSet) -> Option<usize> {
    let (chunks, tail) = bytes.as_chunks::<32>();
    let in_chunks = dispatch!(*LEVEL, simd => find_in_chunks(simd, chunks, *set));
    in_chunks.or_else(|| Some(32 * chunks.len() + tail.iter().position(|&byte| set.contains(byte))?))
}

#[inline(always)]
fn find_in_chunks<S: Simd>(simd: S, chunks: &[[u8; 32]], set: ByteSet) -> Option<usize> {
    // Most searches find nothing, so four chunks share a test.
    let mut clean = 0;
    for [first, rest @ ..] in chunks.as_chunks::<4>().0 {
        let mut found = members::<S, false>(u8x32::from_slice(simd, first), &set);
        for chunk in rest {
            found |= members::<S, false>(u8x32::from_slice(simd, chunk), &set);
        }
        if found.any_true() {
            break;
        }
        clean += 4;
    }
    for (index, chunk) in chunks.iter().enumerate().skip(clean) {
        let found = members::<S, false>(u8x32::from_slice(simd, chunk), &set);
        if found.any_true() {
            return Some(32 * index + found.to_bitmask().trailing_zeros() as usize);
        }
    }
    None
}

/// Fills `out` with rows of `width` bytes, which start `pitch` apart in `text`. Gives the index in it of the first byte in `set`.
pub fn copy_rows(text: &[u8], (width, pitch): (usize, usize), out: &mut [u8], set: &ByteSet) -> Option<usize> {
    let rows = text.chunks(pitch).zip(out.chunks_exact_mut(width));
    if width < 32 {
        rows.for_each(|(row, out)| out.copy_from_slice(&row[..width]));
    } else if !dispatch!(*LEVEL, simd => copy_and_test(simd, rows, *set)) {
        return None;
    }
    find(out, set)
}

/// Whether any byte that was copied is in `set`. A row's last vector overlaps the one before.
#[inline(always)]
fn copy_and_test<'a, S: Simd>(simd: S, rows: impl Iterator<Item = (&'a [u8], &'a mut [u8])>, set: ByteSet) -> bool {
    let mut found = mask8x32::splat(simd, false);
    for (row, out) in rows {
        let last = out.len() - 32;
        for (chunk, out) in row.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0) {
            let chunk = u8x32::from_slice(simd, chunk);
            out.copy_from_slice(chunk.as_slice());
            found |= members::<S, false>(chunk, &set);
        }
        let chunk = u8x32::from_slice(simd, &row[last..][..32]);
        out[last..].copy_from_slice(chunk.as_slice());
        found |= members::<S, false>(chunk, &set);
    }
    found.any_true()
}

/// Sets the bit of each byte that is in `set`, 64 to a word.
pub fn mark(bytes: &[u8], set: &ByteSet, words: &mut [u64]) {
    let (chunks, tail) = bytes.as_chunks::<64>();
    dispatch!(*LEVEL, simd => mark_chunks(simd, chunks, *set, words));
    for (index, &byte) in tail.iter().enumerate() {
        words[chunks.len()] |= u64::from(set.contains(byte)) << index;
    }
}

#[inline(always)]
fn mark_chunks<S: Simd>(simd: S, chunks: &[[u8; 64]], set: ByteSet, words: &mut [u64]) {
    for (chunk, word) in chunks.iter().zip(words) {
        let low = members::<S, false>(u8x32::from_slice(simd, &chunk[..32]), &set).to_bitmask();
        let high = members::<S, false>(u8x32::from_slice(simd, &chunk[32..]), &set).to_bitmask();
        *word = low | high << 32;
    }
}

/// A table of bytes, with a note of which of its rows of 16 are not all 0.
pub struct ByteMap {
    table: [u8; 256],
    rows: Vec<u8>,
}

impl ByteMap {
    /// With more rows than this, a shuffle for each is slower than looking up each byte.
    const MOST_ROWS: usize = 6;

    pub fn new(table: [u8; 256]) -> Self {
        let rows = (0..=u8::MAX).step_by(16).filter(|&first| table[usize::from(first)..][..16] != [0; 16]).collect();
        Self { table, rows }
    }

    /// Writes what the table has for each byte.
    pub fn translate(&self, bytes: &[u8], out: &mut [u8]) {
        let shuffled = if self.rows.len() <= Self::MOST_ROWS { bytes.len() / 32 * 32 } else { 0 };
        dispatch!(*LEVEL, simd => self.translate_chunks(simd, &bytes[..shuffled], out));
        out[shuffled..]
            .iter_mut()
            .zip(&bytes[shuffled..])
            .for_each(|(out, &byte)| *out = self.table[usize::from(byte)]);
    }

    #[inline(always)]
    fn translate_chunks<S: Simd>(&self, simd: S, bytes: &[u8], out: &mut [u8]) {
        for (chunk, out) in bytes.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0) {
            let (chunk, mut found) = (u8x32::from_slice(simd, chunk), u8x32::splat(simd, 0));
            for &first in &self.rows {
                let entries = shuffle(&self.table[usize::from(first)..][..16], chunk & 15);
                found = (chunk & 0xf0).simd_eq(first).select(entries, found);
            }
            out.copy_from_slice(found.as_slice());
        }
    }
}

/// The indices of all bytes that are in `set`.
pub fn positions<'a>(bytes: &'a [u8], set: &'a ByteSet) -> impl Iterator<Item = usize> + 'a {
    let mut next = 0;
    std::iter::from_fn(move || {
        let found = next + find(&bytes[next..], set)?;
        next = found + 1;
        Some(found)
    })
}

/// The processor does not foresee reads down a band of rows that are longer than this.
const WIDE_ROWS: usize = 512;

/// Classifies a band of up to 128 rows, and gives `visit` each of `columns` with its cells that are in each set: a word for those
/// in even rows and one for those in odd rows, the top row lowest.
///
/// `rows` starts at the band and may run on past it. Each is as long as `columns`.
pub fn classify<T, const N: usize>(
    rows: &[u8],
    columns: impl ExactSizeIterator<Item = T>,
    sets: &[ByteSet; N],
    visit: impl FnMut(T, [[u64; 2]; N]),
) {
    if sets.iter().all(ByteSet::is_ascii) {
        dispatch!(*LEVEL, simd => classify_with::<_, _, true, N>(simd, rows, columns, *sets, visit));
    } else {
        dispatch!(*LEVEL, simd => classify_with::<_, _, false, N>(simd, rows, columns, *sets, visit));
    }
}

#[inline(always)]
fn classify_with<S: Simd, T, const IS_ASCII: bool, const N: usize>(
    simd: S,
    rows: &[u8],
    mut columns: impl ExactSizeIterator<Item = T>,
    sets: [ByteSet; N],
    mut visit: impl FnMut(T, [[u64; 2]; N]),
) {
    let (width, nothing) = (columns.len(), u8x32::splat(simd, 0));
    let height = (rows.len() / width).min(128);
    // By set, by a row's parity, and by 16 rows. Each row adds one bit to every byte of a vector.
    let mut bytes = [[[nothing; 8]; 2]; N];
    let mut words = [[[[0; 8]; 32]; 2]; N];
    // The last load of a row runs on into the next, but those columns are not visited.
    for first in (0..width).step_by(32) {
        for top in (0..height).step_by(16) {
            let (mut found, rest) = ([[nothing; N]; 2], &rows[top * width + first..]);
            if width > WIDE_ROWS && first % 64 == 0 {
                (0..16).for_each(|row| prefetch(rest, row * width + WIDE_ROWS));
            }
            if top + 16 <= height && rest.len() >= 15 * width + 32 {
                // The common case apart, so that it is unrolled.
                for pair in 0..8 {
                    for parity in 0..2 {
                        let cells = u8x32::from_slice(simd, &rest[(2 * pair + parity) * width..][..32]);
                        add_row::<S, IS_ASCII, N>(&mut found[parity], cells, 1 << pair, &sets);
                    }
                }
            } else {
                for row in 0..(height - top).min(16) {
                    let cells = load_padded(simd, &rest[row * width..]);
                    add_row::<S, IS_ASCII, N>(&mut found[row % 2], cells, 1 << (row / 2), &sets);
                }
            }
            for set in 0..N {
                (bytes[set][0][top / 16], bytes[set][1][top / 16]) = (found[0][set], found[1][set]);
            }
        }
        for (bytes, words) in bytes.as_flattened().iter().zip(words.as_flattened_mut()) {
            transpose(*bytes, words);
        }
        for (index, column) in (0..32).zip(&mut columns) {
            visit(
                column,
                std::array::from_fn(|set| [0, 1].map(|parity| u64::from_le_bytes(words[set][parity][index]))),
            );
        }
    }
}

#[inline(always)]
fn add_row<S: Simd, const IS_ASCII: bool, const N: usize>(
    found: &mut [u8x32<S>; N],
    cells: u8x32<S>,
    bit: u8,
    sets: &[ByteSet; N],
) {
    let [bit, nothing] = [u8x32::splat(cells.simd, bit), u8x32::splat(cells.simd, 0)];
    for (found, set) in found.iter_mut().zip(sets) {
        *found |= members::<S, IS_ASCII>(cells, set).select(bit, nothing);
    }
}

/// Writes the first byte of each vector, then the second of each, and so on.
#[inline(always)]
fn transpose<S: Simd>(mut vectors: [u8x32<S>; 8], out: &mut [[u8; 8]; 32]) {
    for _ in 0..3 {
        let before = vectors;
        for index in 0..4 {
            (vectors[2 * index], vectors[2 * index + 1]) = before[index].interleave(before[index + 4]);
        }
    }
    for (vector, out) in vectors.iter().zip(out.as_flattened_mut().as_chunks_mut::<32>().0) {
        out.copy_from_slice(vector.as_slice());
    }
}

/// The first 32 bytes, padded with zeros.
#[inline(always)]
fn load_padded<S: Simd>(simd: S, bytes: &[u8]) -> u8x32<S> {
    if let Some(chunk) = bytes.first_chunk::<32>() {
        return u8x32::from_slice(simd, chunk);
    }
    let mut padded = [0; 32];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded.simd_into(simd)
}

/// `IS_ASCII` promises that the set is, which saves a shuffle.
#[inline(always)]
fn members<S: Simd, const IS_ASCII: bool>(bytes: u8x32<S>, set: &ByteSet) -> mask8x32<S> {
    let mut entries = shuffle(&set.0[..16], bytes);
    if !IS_ASCII {
        entries |= shuffle(&set.0[16..], bytes ^ 0x80);
    }
    // Shifted in pairs, since x86 has no shift of single bytes.
    let bit_numbers = (bytes.bitcast::<u16x16<S>>() >> 4).bitcast::<u8x32<S>>() & 7;
    let bits = shuffle(&[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], bit_numbers);
    (entries & bits).simd_eq(bits)
}

/// Looks up the low four bits of each index in a table of 16 bytes. An index of 128 or more gives 0.
/// Written out because fearless_simd has no byte shuffle in the versions that build on Rust 1.88.
#[inline(always)]
fn shuffle<S: Simd>(table: &[u8], indices: u8x32<S>) -> u8x32<S> {
    let simd = indices.simd;
    let entries = u8x32::block_splat(u8x16::from_slice(simd, table));
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::{__m256i, _mm256_shuffle_epi8};
        fearless_simd::kernel!(
            #[inline(always)]
            fn look_up(avx2: Avx2, entries: __m256i, indices: __m256i) -> __m256i {
                _mm256_shuffle_epi8(entries, indices)
            }
        );
        return look_up(avx2, entries.into(), indices.into()).simd_into(simd);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse4_2() {
        use std::arch::x86_64::{__m128i, _mm_shuffle_epi8};
        fearless_simd::kernel!(
            #[inline(always)]
            fn look_up(sse: Sse4_2, entries: __m128i, indices: __m128i) -> __m128i {
                _mm_shuffle_epi8(entries, indices)
            }
        );
        let (entries, (low, high)) = (entries.split().0.into(), indices.split());
        let low: u8x16<S> = look_up(sse, entries, low.into()).simd_into(simd);
        return low.combine(look_up(sse, entries, high.into()));
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(neon) = simd.level().as_neon() {
        use std::arch::aarch64::{uint8x16x2_t, vqtbl1q_u8};
        fearless_simd::kernel!(
            #[inline(always)]
            fn look_up(neon: Neon, entries: uint8x16x2_t, indices: uint8x16x2_t) -> uint8x16x2_t {
                uint8x16x2_t(vqtbl1q_u8(entries.0, indices.0), vqtbl1q_u8(entries.1, indices.1))
            }
        );
        return look_up(neon, entries.into(), (indices & 0x8f).into()).simd_into(simd);
    }
    u8x32::from_fn(simd, |lane| if indices[lane] < 128 { entries[usize::from(indices[lane] % 16)] } else { 0 })
}

/// Runs `work`, compiled for vector and bit instructions if the processor has them. It must be inlined to gain.
#[inline]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    dispatch!(*LEVEL, _ => work())
}

/// Hints that an element will soon be read. The index may be out of range.
#[inline(always)]
pub fn prefetch<T>(elements: &[T], index: usize) {
    let _address = elements.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and ignores a bad address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast())
    };
}

#[test]
fn all_the_instructions_agree_with_a_plain_list() {
    let mut random = crate::support::random::Random::new(1);
    for _ in 0..300 {
        let list: Vec<u8> = (0..random.below(40)).map(|_| random.below(256) as u8).collect();
        let set: ByteSet = list.iter().copied().collect();
        let (height, width) = (1 + random.below(140), 1 + random.below(70));
        let bytes: Vec<u8> = (0..height * width).map(|_| random.below(256) as u8).collect();
        assert!(positions(&bytes, &set).eq((0..bytes.len()).filter(|&index| list.contains(&bytes[index]))));

        let ascii: ByteSet = list.iter().copied().filter(u8::is_ascii).collect();
        let mut expected = vec![[[0; 2]; 3]; width];
        for (index, byte) in bytes.iter().enumerate().take(128 * width) {
            let (row, is_listed) = (index / width, list.contains(byte));
            for (cells, is_in) in
                expected[index % width].iter_mut().zip([is_listed, !is_listed, is_listed && *byte < 128])
            {
                cells[row % 2] |= u64::from(is_in) << (row / 2);
            }
        }
        for level in [Level::new(), narrow(), Level::baseline()] {
            let mut columns = vec![[[7; 2]; 3]; width];
            let keep_two = |column: &mut [[u64; 2]; 3], cells: [_; 2]| column[..2].copy_from_slice(&cells);
            let keep_last = |column: &mut [[u64; 2]; 3], [cells]: [_; 1]| column[2] = cells;
            dispatch!(level, simd => classify_with::<_, _, false, 2>(simd, &bytes, columns.iter_mut(), [set, set.complement()], keep_two));
            dispatch!(level, simd => classify_with::<_, _, true, 1>(simd, &bytes, columns.iter_mut(), [ascii], keep_last));
            assert_eq!(columns, expected);
        }
    }
}

#[test]
fn a_map_translates_as_its_table_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut table = [0; 256];
        (0..random.usize(..10)).for_each(|_| table[random.usize(..256)] = random.u8(..));
        let bytes: Vec<u8> = (0..random.usize(..600)).map(|_| random.u8(..)).collect();
        let mut out = vec![7; bytes.len()];
        ByteMap::new(table).translate(&bytes, &mut out);
        assert!(out.into_iter().eq(bytes.iter().map(|&byte| table[usize::from(byte)])));
    }
}

#[test]
fn rows_are_copied_without_their_endings() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (height, width, ending) = (random.usize(..5), random.usize(1..140), random.usize(1..3));
        let text: Vec<u8> = (0..height * (width + ending)).map(|_| random.u8(..)).collect();
        let expected: Vec<u8> = text.chunks(width + ending).flat_map(|row| &row[..width]).copied().collect();
        let (mut out, foreign) = (vec![0; expected.len()], random.u8(..));
        let found = copy_rows(&text, (width, width + ending), &mut out, &ByteSet::from_iter([foreign]));
        assert_eq!((found, out), (expected.iter().position(|&byte| byte == foreign), expected));
    }
}
