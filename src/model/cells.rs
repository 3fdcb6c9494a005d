//! A code for each cell, in as few bytes as the codes allow.

use super::{Cell, CellsInOrder};
use crate::support::hardware::simd::{self, ByteSet};
use std::collections::TryReserveError;
use std::ops::Range;

/// Cells are widened so many at a time.
const WIDENED_AT_ONCE: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cells {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
    Huge(Vec<u64>),
}

/// The same code for each width.
macro_rules! with_codes {
    ($cells:expr, $codes:ident => $body:expr) => {
        match $cells {
            Cells::Narrow($codes) => $body,
            Cells::Wide($codes) => $body,
            Cells::Huge($codes) => $body,
        }
    };
}

/// Works from the end and frees as it goes, so that the two are never in memory whole together.
fn widened<Narrow, Wide: From<Narrow> + Clone + Default>(mut narrow: Vec<Narrow>) -> Vec<Wide> {
    let mut wide = vec![Wide::default(); narrow.len()];
    while !narrow.is_empty() {
        let start = narrow.len().saturating_sub(WIDENED_AT_ONCE);
        wide[start..].iter_mut().zip(narrow.drain(start..)).for_each(|(wide, code)| *wide = code.into());
        narrow.shrink_to_fit();
    }
    wide
}

fn append<T>(codes: &mut Vec<T>, more: &[u64], narrowed: impl Fn(u64) -> T) {
    codes.extend(more.iter().copied().map(narrowed));
}

impl Default for Cells {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Cells {
    /// Empties the cells, keeping their buffer if it is narrow.
    pub fn reset(&mut self) {
        match self {
            Self::Narrow(codes) => codes.clear(),
            Self::Wide(_) | Self::Huge(_) => *self = Self::default(),
        }
    }

    pub fn len(&self) -> usize {
        with_codes!(self, codes => codes.len())
    }

    pub fn bytes(&self) -> usize {
        with_codes!(self, codes => size_of_val(&codes[..]))
    }

    pub fn greatest(&self) -> u64 {
        simd::accelerated(
            #[inline(always)]
            || match self {
                Self::Narrow(codes) => codes.iter().copied().fold(0, u8::max).into(),
                Self::Wide(codes) => codes.iter().copied().fold(0, u32::max).into(),
                Self::Huge(codes) => codes.iter().copied().fold(0, u64::max),
            },
        )
    }

    pub fn truncate(&mut self, length: usize) {
        with_codes!(self, codes => codes.truncate(length))
    }

    #[inline]
    pub fn code(&self, cell: Cell) -> u64 {
        match self {
            Self::Narrow(codes) => codes[cell.index()].into(),
            Self::Wide(codes) => codes[cell.index()].into(),
            Self::Huge(codes) => codes[cell.index()],
        }
    }

    /// The code, where codes are indices.
    #[inline]
    pub fn get(&self, cell: Cell) -> usize {
        self.code(cell) as usize
    }

    #[inline]
    pub fn push(&mut self, code: u64) {
        self.widen_for(code);
        with_codes!(self, codes => codes.push(code as _))
    }

    pub fn extend(&mut self, more: &[u64]) {
        self.widen_for(more.iter().fold(0, |bits, code| bits | code));
        with_codes!(self, codes => append(codes, more, |code| code as _))
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, code: u64) {
        self.widen_for(code);
        with_codes!(self, codes => codes[cell.index()] = code as _)
    }

    pub fn resize(&mut self, length: usize, code: u64) {
        self.widen_for(code);
        with_codes!(self, codes => codes.resize(length, code as _))
    }

    pub fn fill(&mut self, range: Range<usize>, code: u64) {
        self.widen_for(code);
        with_codes!(self, codes => codes[range].fill(code as _))
    }

    pub fn copy_within(&mut self, from: Range<usize>, to: usize) {
        with_codes!(self, codes => codes.copy_within(from, to))
    }

    /// The bytes of a cell, once `code` is among them.
    #[inline]
    fn bytes_each_with(&self, code: u64) -> usize {
        match self {
            Self::Narrow(_) if code <= u8::MAX.into() => 1,
            Self::Narrow(_) | Self::Wide(_) if code <= u32::MAX.into() => 4,
            _ => 8,
        }
    }

    /// What `try_reserve` would add to the memory held.
    #[inline]
    pub fn bytes_lacking(&self, length: usize, code: u64) -> usize {
        let (each, each_with_code) = (self.bytes_each_with(0), self.bytes_each_with(code));
        let usable = if each_with_code > each { self.len() } else { with_codes!(self, codes => codes.capacity()) };
        length.saturating_mul(each_with_code).saturating_sub(usable * each)
    }

    /// Makes room for `length` cells in all, with `code` among them.
    pub fn try_reserve(&mut self, length: usize, code: u64) -> Result<(), TryReserveError> {
        // Widening aborts if it fails, so ask first.
        Vec::<u8>::new().try_reserve_exact(self.len() * (self.bytes_each_with(code) - self.bytes_each_with(0)))?;
        self.widen_for(code);
        with_codes!(self, codes => codes.try_reserve_exact(length.saturating_sub(codes.len())))
    }

    #[inline]
    fn widen_for(&mut self, code: u64) {
        let largest = match self {
            Self::Narrow(_) => u8::MAX.into(),
            Self::Wide(_) => u32::MAX.into(),
            Self::Huge(_) => u64::MAX,
        };
        if code > largest {
            self.widen(code);
        }
    }

    #[cold]
    fn widen(&mut self, code: u64) {
        *self = match std::mem::take(self) {
            Self::Narrow(codes) if code <= u32::MAX.into() => Self::Wide(widened(codes)),
            Self::Narrow(codes) => Self::Huge(widened(codes)),
            Self::Wide(codes) => Self::Huge(widened(codes)),
            huge @ Self::Huge(_) => huge,
        };
    }

    /// The cells whose code is `wanted`, in reading order. It may be asked about codes that no cell has.
    pub fn positions<'a>(&'a self, wanted: impl Fn(u64) -> bool + 'a) -> CellsInOrder<'a> {
        let Self::Narrow(codes) = self else {
            return Box::new((0..self.len()).map(Cell::new).filter(move |&cell| wanted(self.code(cell))));
        };
        let mut bytes = (0..=u8::MAX).filter(|&byte| wanted(byte.into())).peekable();
        let mut next = if bytes.peek().is_some() { 0 } else { codes.len() };
        let wanted: ByteSet = bytes.collect();
        Box::new(std::iter::from_fn(move || {
            let found = next + simd::find(&codes[next..], &wanted)?;
            next = found + 1;
            Some(Cell::new(found))
        }))
    }
}
