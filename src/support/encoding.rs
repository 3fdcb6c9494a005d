//! Reads a file as UTF-8 whichever way it was saved: with a byte-order mark, or as UTF-16.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, Chain, Cursor, Read};

/// How much of a file's start `looks_binary` judges by.
pub const SAMPLE_BYTES: usize = 1024;

type Rejoined<R> = Chain<Cursor<Vec<u8>>, R>;

/// UTF-8 passes through unchecked, so that a bad byte can be reported where it stands.
pub struct Decoder<R> {
    /// The source, until the first read.
    unread: Option<R>,
    text: Option<DecodeReaderBytes<Rejoined<R>, Vec<u8>>>,
    /// What the first bytes showed, or `None` for UTF-8 with no mark.
    pub encoding: Option<&'static Encoding>,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R) -> Self {
        Self { unread: Some(source), text: None, encoding: None }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if super::IN_PLAYGROUND {
            // The browser has decoded it.
            return self.unread.as_mut().map_or(Ok(0), |source| source.read(buffer));
        }
        if let Some(mut source) = self.unread.take() {
            let mut start = Vec::new();
            source.by_ref().take(3).read_to_end(&mut start)?;
            let unmarked = match start[..] {
                [1..=127, 0, ..] => Some(UTF_16LE),
                [0, 1..=127, ..] => Some(UTF_16BE),
                _ => None,
            };
            self.encoding = unmarked.or(Encoding::for_bom(&start).map(|(encoding, _)| encoding));
            let mut builder = DecodeReaderBytesBuilder::new();
            builder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
            self.text = Some(builder.build(Cursor::new(start).chain(source)));
        }
        self.text.as_mut().map_or(Ok(0), |text| text.read(buffer))
    }
}

/// Whether the start of a file, as decoded, is something other than text. A stray NUL or two in a text file are
/// better reported where they stand.
pub fn looks_binary(start: &[u8]) -> bool {
    let sample = &start[..start.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    controls >= 4 && controls * 25 >= sample.len()
}
