//! Byte offsets to and from the lines and columns of editors, which count UTF-16 code units.

/// Both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// For a text whose lines end in line feeds. What lies beyond a line or the text is taken for its end.
pub struct Positions<'a> {
    text: &'a str,
    /// Where each line starts, in bytes and in code units.
    starts: Vec<(usize, usize)>,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![(0, 0)];
        for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            let (bytes, units) = starts[starts.len() - 1];
            starts.push((bytes + line.len(), units + line.encode_utf16().count()));
        }
        Self { text, starts }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&(start, _)| start <= offset) - 1;
        Position { line: line as u32, column: self.text[self.starts[line].0..offset].encode_utf16().count() as u32 }
    }

    /// The offset in a line at which `width`s add up to `column`.
    fn within(&self, line: usize, mut column: usize, width: fn(char) -> usize) -> usize {
        let Some(&(start, _)) = self.starts.get(line) else { return self.text.len() };
        let is_past = |&(_, symbol): &(usize, char)| {
            symbol == '\n' || column.checked_sub(width(symbol)).map(|left| column = left).is_none()
        };
        self.text[start..].char_indices().find(is_past).map_or(self.text.len(), |(offset, _)| start + offset)
    }

    pub fn offset(&self, Position { line, column }: Position) -> usize {
        self.within(line as usize, column as usize, char::len_utf16)
    }

    /// As a diagnostic counts: in characters, and both from 1.
    pub fn offset_of_character(&self, line: u64, column: usize) -> usize {
        self.within(line.saturating_sub(1) as usize, column.saturating_sub(1), |_| 1)
    }

    /// Code units from the start of the text, as a browser counts.
    #[cfg(feature = "playground")]
    pub fn units(&self, offset: usize) -> usize {
        let Position { line, column } = self.position(offset);
        self.starts[line as usize].1 + column as usize
    }

    #[cfg(feature = "playground")]
    pub fn offset_of_units(&self, units: usize) -> usize {
        let line = self.starts.partition_point(|&(_, start)| start <= units) - 1;
        self.within(line, units - self.starts[line].1, char::len_utf16)
    }
}
