//! A few lines of a file, clipped and cleaned: the only text that miette ever sees.

use super::words;
use miette::{MietteError, MietteSpanContents, SourceSpan, SpanContents};

/// Characters of a line that are shown.
const WINDOW: usize = 96;

/// miette sees the excerpts of a diagnostic as one source, each at a multiple of this offset.
const SPACING: usize = 1 << 20;

/// The characters of bytes that may not be UTF-8; each byte that is not comes as an error.
pub fn characters(bytes: &[u8]) -> impl Iterator<Item = Result<char, u8>> {
    bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err)))
}

#[derive(Clone, Debug)]
pub struct Excerpt {
    pub file: String,
    first_line: u64,
    /// Characters clipped from the start of each line.
    clipped: usize,
    /// The lines, each ending in a line feed. Cleaning swaps character for character, so columns hold.
    text: String,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub line: u64,
    /// From 1, in characters.
    pub column: usize,
    pub length: usize,
    pub text: String,
    pub primary: bool,
    /// The line of the excerpt on which it is drawn.
    drawn_on: usize,
    /// The characters of that line before it, clipped ones included.
    drawn_after: usize,
}

impl Excerpt {
    /// Marks `length` characters of `lines[marked]`, after its first `skip`. That line is number `line` of its file.
    pub fn new(file: &str, lines: &[&[u8]], marked: usize, line: u64, skip: usize, length: usize) -> Self {
        let clipped = if skip < WINDOW - 8 { 0 } else { skip - WINDOW / 2 };
        let mut text = String::new();
        for (index, bytes) in lines.iter().enumerate() {
            let mut shown: Vec<char> = characters(bytes).skip(clipped).take(WINDOW + 1).map(visible).collect();
            if shown.len() > WINDOW {
                shown[WINDOW] = '…';
            }
            if clipped > 0 && !shown.is_empty() {
                shown[0] = '…';
            }
            if index == marked {
                // A caret needs something to stand under.
                shown.resize(shown.len().max(skip - clipped + 1), ' ');
                if words::is_invisible(shown[skip - clipped]) {
                    shown[skip - clipped] = '▯';
                }
            }
            text.extend(shown);
            text.push('\n');
        }
        let mark = Mark {
            line,
            column: skip + 1,
            length,
            text: String::new(),
            primary: false,
            drawn_on: marked,
            drawn_after: skip,
        };
        Self { file: words::clean(file), first_line: line - marked as u64, clipped, text, marks: vec![mark] }
    }

    /// Reports the mark at another column than it is drawn at, for lines that were rebuilt from a grid.
    pub fn reported_after(mut self, skip: usize) -> Self {
        self.marks[0].column = skip + 1;
        self
    }

    fn line_count(&self) -> usize {
        self.text.matches('\n').count()
    }

    /// Takes in `other` if the two make one unbroken run of lines, and otherwise gives it back.
    pub(super) fn absorb(&mut self, mut other: Self) -> Option<Self> {
        let end = |excerpt: &Self| excerpt.first_line + excerpt.line_count() as u64;
        let touching = self.first_line <= end(&other) && other.first_line <= end(self);
        if !touching || self.file != other.file || self.clipped != other.clipped {
            return Some(other);
        }
        let first = self.first_line.min(other.first_line);
        let mut lines = vec![""; (end(self).max(end(&other)) - first) as usize];
        for excerpt in [&*self, &other] {
            for (line, text) in lines[(excerpt.first_line - first) as usize..].iter_mut().zip(excerpt.text.lines()) {
                *line = std::cmp::max_by_key(text, *line, |text| text.len());
            }
        }
        self.text = lines.join("\n") + "\n";
        for excerpt in [&mut *self, &mut other] {
            let shift = (excerpt.first_line - first) as usize;
            excerpt.marks.iter_mut().for_each(|mark| mark.drawn_on += shift);
        }
        self.first_line = first;
        self.marks.append(&mut other.marks);
        None
    }

    /// Where a line starts in `text`, and its text.
    fn line(&self, index: usize) -> (usize, &str) {
        let start = self.text.split_inclusive('\n').take(index).map(str::len).sum();
        (start, self.text[start..].lines().next().unwrap_or(""))
    }

    /// A mark's span, if this is the `index`th excerpt of its diagnostic.
    pub(super) fn span(&self, index: usize, mark: &Mark) -> SourceSpan {
        let (start, line) = self.line(mark.drawn_on);
        let offset = |characters: usize| line.char_indices().nth(characters).map_or(line.len(), |(offset, _)| offset);
        let skip = mark.drawn_after - self.clipped;
        (index * SPACING + start + offset(skip)..index * SPACING + start + offset(skip + mark.length.max(1))).into()
    }
}

fn visible(character: Result<char, u8>) -> char {
    match character {
        Ok('\t') => ' ',
        Ok(control @ '\0'..='\u{1f}') => char::from_u32(0x2400 + control as u32).unwrap_or('▯'),
        Ok(symbol) if words::is_unsafe(symbol) => '▯',
        Ok(symbol) => symbol,
        Err(_) => char::REPLACEMENT_CHARACTER,
    }
}

#[derive(Clone, Debug, Default)]
pub struct Excerpts(pub Vec<Excerpt>);

impl miette::SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let index = span.offset() / SPACING;
        // Refusing a span over two excerpts makes miette draw them apart.
        let within = |excerpt: &&Excerpt| span.offset() % SPACING + span.len() <= excerpt.text.len();
        let excerpt = self.0.get(index).filter(within).ok_or(MietteError::OutOfBounds)?;
        let mark = excerpt.marks.iter().find(|mark| excerpt.span(index, mark).offset() == span.offset());
        let contents = |start: usize, text: &'a str, line: u64, column: usize| {
            let span = (index * SPACING + start, text.len()).into();
            let name = excerpt.file.clone();
            MietteSpanContents::new_named(
                name,
                text.as_bytes(),
                span,
                line as usize - 1,
                column,
                text.lines().count().max(1),
            )
        };
        Ok(Box::new(match mark {
            // miette asks without context when it wants the position for a heading.
            Some(mark) if before + after == 0 && excerpt.span(index, mark).len() == span.len() => {
                let (start, text) = excerpt.line(mark.drawn_on);
                contents(start, text, mark.line, mark.column - 1)
            }
            _ => contents(0, &excerpt.text, excerpt.first_line, 0),
        }))
    }
}
