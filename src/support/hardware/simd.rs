//! Tests many bytes at once for membership of a set.
//!
//! Each routine has a portable form and an AVX2 form, chosen at run time. `unsafe` is needed for two things:
//! calling a function compiled for AVX2, which is sound once the processor is known to have it, and unaligned
//! loads, which are sound because each lies inside a slice whose length has been checked.

/// A set of bytes, laid out for a byte shuffle: the low four bits and the top bit of a byte pick an entry, and the
/// other three bits pick a bit of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByteSet([u8; 32]);

impl ByteSet {
    fn entry_and_bit(byte: u8) -> (usize, u8) {
        (usize::from(byte & 15 | byte >> 7 << 4), 1 << (byte >> 4 & 7))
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
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::find(bytes, set) };
    }
    portable::find(bytes, set)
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
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::classify(rows, width, sets, blocks) };
    }
    portable::classify(rows, width, sets, blocks);
}

/// Runs `work`, compiled for vector and bit instructions if the processor has them. It must be inlined to gain.
#[inline]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has all three.
        return unsafe { run(work) };
    }
    work()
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

mod portable {
    use super::ByteSet;

    pub fn find(bytes: &[u8], set: &ByteSet) -> Option<usize> {
        bytes.iter().position(|&byte| set.contains(byte))
    }

    pub fn classify<const N: usize>(rows: &[u8], width: usize, sets: &[ByteSet; N], blocks: &mut [[u64; N]]) {
        blocks.fill([0; N]);
        for (row, bytes) in rows.chunks(width).take(8).enumerate() {
            for (block, bytes) in blocks.iter_mut().zip(bytes.chunks(8)) {
                for (column, &byte) in bytes.iter().enumerate() {
                    for (bits, set) in block.iter_mut().zip(sets) {
                        *bits |= u64::from(set.contains(byte)) << (8 * column + row);
                    }
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::ByteSet;
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    fn load(bytes: &[u8; 32]) -> __m256i {
        // SAFETY: the reference covers all 32 bytes, and this load needs no alignment.
        unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) }
    }

    /// The first 32 bytes, padded with zeros.
    #[target_feature(enable = "avx2")]
    fn load_padded(bytes: &[u8]) -> __m256i {
        bytes.first_chunk().map(|chunk| load(chunk)).unwrap_or_else(|| {
            let mut padded = [0; 32];
            padded[..bytes.len()].copy_from_slice(bytes);
            load(&padded)
        })
    }

    /// A set's entries for bytes below 128 and for the rest, each in both halves of a vector.
    #[target_feature(enable = "avx2")]
    fn tables(set: &ByteSet) -> [__m256i; 2] {
        let entries = load(&set.0);
        [_mm256_permute2x128_si256::<0x00>(entries, entries), _mm256_permute2x128_si256::<0x11>(entries, entries)]
    }

    /// 0xFF for each byte in the set. A shuffle gives 0 for an index with its top bit set, which picks the table.
    #[target_feature(enable = "avx2")]
    fn members(bytes: __m256i, [low, high]: [__m256i; 2]) -> __m256i {
        let flipped = _mm256_xor_si256(bytes, _mm256_set1_epi8(-128));
        let entries = _mm256_or_si256(_mm256_shuffle_epi8(low, bytes), _mm256_shuffle_epi8(high, flipped));
        let bit_numbers = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(7));
        let bits = _mm256_shuffle_epi8(_mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64), bit_numbers);
        _mm256_cmpeq_epi8(_mm256_and_si256(entries, bits), bits)
    }

    #[target_feature(enable = "avx2")]
    pub fn find(bytes: &[u8], set: &ByteSet) -> Option<usize> {
        let tables = tables(set);
        let (chunks, tail) = bytes.as_chunks::<32>();
        for (index, chunk) in chunks.iter().enumerate() {
            let found = _mm256_movemask_epi8(members(load(chunk), tables));
            if found != 0 {
                return Some(32 * index + found.trailing_zeros() as usize);
            }
        }
        super::portable::find(tail, set).map(|index| 32 * chunks.len() + index)
    }

    /// Each row adds one bit to every byte of a vector, so a byte becomes a block's column with no transposing.
    #[target_feature(enable = "avx2")]
    pub fn classify<const N: usize>(rows: &[u8], width: usize, sets: &[ByteSet; N], blocks: &mut [[u64; N]]) {
        let tables = sets.each_ref().map(|set| tables(set));
        let height = (rows.len() / width).min(8);
        for (group, four) in blocks.chunks_mut(4).enumerate() {
            let mut columns = [_mm256_setzero_si256(); N];
            let mut add_row = |bytes: __m256i| {
                for (column, &table) in columns.iter_mut().zip(&tables) {
                    // Doubling shifts the rows so far, and taking away -1 sets the new bit.
                    *column = _mm256_sub_epi8(_mm256_add_epi8(*column, *column), members(bytes, table));
                }
            };
            match rows[32 * group..].get(..7 * width + 32).filter(|_| height == 8) {
                Some(band) => {
                    for row in [7, 6, 5, 4, 3, 2, 1, 0] {
                        // SAFETY: `band` has 32 bytes from the start of each of its eight rows.
                        add_row(unsafe { _mm256_loadu_si256(band.as_ptr().add(row * width).cast()) });
                    }
                }
                None => (0..height).rev().for_each(|row| add_row(load_padded(&rows[row * width + 32 * group..]))),
            }
            for (set, column) in columns.into_iter().enumerate() {
                let words = [
                    _mm256_extract_epi64::<0>(column),
                    _mm256_extract_epi64::<1>(column),
                    _mm256_extract_epi64::<2>(column),
                    _mm256_extract_epi64::<3>(column),
                ];
                four.iter_mut().zip(words).for_each(|(block, word)| block[set] = word as u64);
            }
        }
        // The last load ran on into the next row.
        if let Some(last) = blocks.last_mut() {
            last.iter_mut().for_each(|bits| *bits &= u64::MAX >> (8 * (width.wrapping_neg() % 8)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Random;

    #[test]
    fn both_forms_agree_with_a_plain_list() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let list: Vec<u8> = (0..random.below(40)).map(|_| random.below(256) as u8).collect();
            let set: ByteSet = list.iter().copied().collect();
            let (height, width) = (1 + random.below(10), 1 + random.below(70));
            let bytes: Vec<u8> = (0..height * width).map(|_| random.below(256) as u8).collect();

            let first = bytes.iter().position(|byte| list.contains(byte));
            assert_eq!((find(&bytes, &set), portable::find(&bytes, &set)), (first, first));

            let mut expected = vec![[0; 2]; width.div_ceil(8)];
            for (index, byte) in bytes.iter().enumerate().take(8 * width) {
                let (row, column) = (index / width, index % width);
                expected[column / 8][usize::from(!list.contains(byte))] |= 1 << (column % 8 * 8 + row);
            }
            for form in [classify::<2>, portable::classify::<2>] {
                let mut blocks = vec![[7; 2]; expected.len()];
                form(&bytes, width, &[set, set.complement()], &mut blocks);
                assert_eq!(blocks, expected);
            }
        }
    }
}
