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

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        let (entry, bit) = Self::entry_and_bit(byte);
        self.0[entry] & bit != 0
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

/// Classifies a band of up to eight rows, each `width` long, into 8x8 bit blocks.
///
/// `rows` starts at the band and may run on past it. Bit `8 * column + row` of `blocks[i][s]` is set if that cell of
/// the `i`th block is in `sets[s]`; bits beyond the band are clear.
pub fn classify<const N: usize>(rows: &[u8], width: usize, sets: &[ByteSet; N], blocks: &mut [[u64; N]]) {
    if sets.iter().all(ByteSet::is_ascii) {
        dispatch!(*LEVEL, simd => classify_with::<_, true, N>(simd, rows, width, sets, blocks));
    } else {
        dispatch!(*LEVEL, simd => classify_with::<_, false, N>(simd, rows, width, sets, blocks));
    }
}

/// Each row adds one bit to every byte of a vector, so a byte becomes a block's column with no transposing.
#[inline(always)]
fn classify_with<S: Simd, const IS_ASCII: bool, const N: usize>(
    simd: S,
    rows: &[u8],
    width: usize,
    sets: &[ByteSet; N],
    blocks: &mut [[u64; N]],
) {
    let height = (rows.len() / width).min(8);
    for (group, four_blocks) in blocks.chunks_mut(4).enumerate() {
        let mut columns = [u8x32::splat(simd, 0); N];
        if let Some(band) = rows[32 * group..].get(..7 * width + 32)
            && height == 8
        {
            // The common case apart, so that it is unrolled.
            for row in [7, 6, 5, 4, 3, 2, 1, 0] {
                add_row::<S, IS_ASCII, N>(&mut columns, u8x32::from_slice(simd, &band[row * width..][..32]), sets);
            }
        } else {
            for row in (0..height).rev() {
                add_row::<S, IS_ASCII, N>(&mut columns, load_padded(simd, &rows[row * width + 32 * group..]), sets);
            }
        }
        for (set, column) in columns.into_iter().enumerate() {
            for (block, word) in four_blocks.iter_mut().zip(column.as_slice().as_chunks().0) {
                block[set] = u64::from_le_bytes(*word);
            }
        }
    }
    // The last load ran on into the next row.
    let columns_past_the_end = width.next_multiple_of(8) - width;
    for bits in blocks.last_mut().into_iter().flatten() {
        *bits &= u64::MAX >> (8 * columns_past_the_end);
    }
}

#[inline(always)]
fn add_row<S: Simd, const IS_ASCII: bool, const N: usize>(
    columns: &mut [u8x32<S>; N],
    bytes: u8x32<S>,
    sets: &[ByteSet; N],
) {
    let [all_bits, no_bits] = [u8x32::splat(bytes.simd, 255), u8x32::splat(bytes.simd, 0)];
    for (column, set) in columns.iter_mut().zip(sets) {
        // Doubling shifts the rows so far, and taking away 255 sets the new bit.
        *column = *column + *column - members::<S, IS_ASCII>(bytes, set).select(all_bits, no_bits);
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
    for _ in 0..2000 {
        let list: Vec<u8> = (0..random.below(40)).map(|_| random.below(256) as u8).collect();
        let set: ByteSet = list.iter().copied().collect();
        let (height, width) = (1 + random.below(10), 1 + random.below(70));
        let bytes: Vec<u8> = (0..height * width).map(|_| random.below(256) as u8).collect();
        assert!(positions(&bytes, &set).eq((0..bytes.len()).filter(|&index| list.contains(&bytes[index]))));

        let mut expected = vec![[0; 2]; width.div_ceil(8)];
        for (index, byte) in bytes.iter().enumerate().take(8 * width) {
            let (row, column) = (index / width, index % width);
            expected[column / 8][usize::from(!list.contains(byte))] |= 1 << (column % 8 * 8 + row);
        }
        for level in [Level::new(), narrow(), Level::baseline()] {
            let mut blocks = vec![[7; 2]; expected.len()];
            dispatch!(level, simd => classify_with::<_, false, 2>(simd, &bytes, width, &[set, set.complement()], &mut blocks));
            assert_eq!(blocks, expected);
        }
        let ascii: ByteSet = list.iter().copied().filter(u8::is_ascii).collect();
        for level in [Level::new(), narrow(), Level::baseline()] {
            let (mut short, mut long) = (vec![[7]; expected.len()], vec![[7]; expected.len()]);
            dispatch!(level, simd => classify_with::<_, true, 1>(simd, &bytes, width, &[ascii], &mut short));
            dispatch!(level, simd => classify_with::<_, false, 1>(simd, &bytes, width, &[ascii], &mut long));
            assert_eq!(short, long);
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
