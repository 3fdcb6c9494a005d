//! A code for each cell, in as few bytes as the codes allow.

use super::{Cell, CellsInOrder};
use crate::support::hardware::simd::{self, ByteSet};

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

    #[inline]
    pub fn set(&mut self, cell: Cell, code: u64) {
        self.widen_for(code);
        with_codes!(self, codes => codes[cell.index()] = code as _)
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
        let codes = (0..self.len()).map(|index| self.code(Cell::new(index)));
        *self = match u32::try_from(code) {
            Ok(_) => Self::Wide(codes.map(|code| code as u32).collect()),
            Err(_) => Self::Huge(codes.collect()),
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
