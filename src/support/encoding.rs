//! Reads a file as UTF-8 whichever way it was saved: with a byte-order mark, or as UTF-16.

use std::io::{self, Read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    MarkedUtf8,
    Utf16 { big_endian: bool },
}

/// Stands for broken UTF-16. It is never valid UTF-8, so the reader reports it in its place.
const BROKEN: u8 = 0xff;

pub struct Decoder<R> {
    source: R,
    encoding: Option<Encoding>,
    /// Bytes that were read but are not yet decoded.
    raw: Vec<u8>,
    /// Bytes that are decoded but not yet handed on.
    ready: io::Cursor<Vec<u8>>,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R) -> Self {
        Self { source, encoding: None, raw: Vec::new(), ready: io::Cursor::default() }
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding.unwrap_or(Encoding::Utf8)
    }

    /// Returns whether anything came.
    fn read_raw(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 8192];
        let length = self.source.read(&mut chunk)?;
        self.raw.extend_from_slice(&chunk[..length]);
        Ok(length > 0)
    }

    fn detect(&mut self) -> io::Result<Encoding> {
        while matches!(self.raw[..], [] | [_] | [0xef, 0xbb]) && self.read_raw()? {}
        let (encoding, mark) = match self.raw[..] {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::MarkedUtf8, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
            [1..=127, 0, 1..=127, 0, ..] => (Encoding::Utf16 { big_endian: false }, 0),
            [0, 1..=127, 0, 1..=127, ..] => (Encoding::Utf16 { big_endian: true }, 0),
            _ => (Encoding::Utf8, 0),
        };
        self.raw.drain(..mark);
        Ok(encoding)
    }

    /// Decodes `raw`, but for an unfinished character at its end while there may be more.
    fn decode_utf16(&mut self, big_endian: bool, ended: bool) -> Vec<u8> {
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units: Vec<u16> = self.raw.as_chunks().0.iter().copied().map(unit).collect();
        units.pop_if(|last| !ended && (0xd800..0xdc00).contains(last));
        self.raw.drain(..2 * units.len());
        let mut decoded = Vec::new();
        for symbol in char::decode_utf16(units) {
            match symbol {
                Ok(symbol) => decoded.extend(symbol.encode_utf8(&mut [0; 4]).bytes()),
                Err(_) => decoded.push(BROKEN),
            }
        }
        if ended && self.raw.pop().is_some() {
            decoded.push(BROKEN);
        }
        decoded
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.encoding.is_none() {
            self.encoding = Some(self.detect()?);
        }
        let mut ended = false;
        loop {
            let length = self.ready.read(buffer)?;
            if length > 0 || ended {
                return Ok(length);
            }
            self.ready = io::Cursor::new(match self.encoding() {
                Encoding::Utf16 { big_endian } => {
                    let mut decoded = self.decode_utf16(big_endian, false);
                    if decoded.is_empty() {
                        ended = !self.read_raw()?;
                        decoded = self.decode_utf16(big_endian, ended);
                    }
                    decoded
                }
                _ if self.raw.is_empty() => return self.source.read(buffer),
                _ => std::mem::take(&mut self.raw),
            });
        }
    }
}

/// Whether the start of a file, as decoded, is something other than text. A stray NUL or two in a text file are
/// better reported where they stand.
pub fn looks_binary(start: &[u8]) -> bool {
    let start = &start[..start.len().min(1024)];
    let odd = start.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    odd >= 4 && odd * 25 >= start.len()
}
