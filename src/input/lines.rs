//! Splits a stream into lines, whichever way they end. It holds only the lines near the current one, and reads only
//! when a line is asked for that has not arrived.

use crate::diagnostic::{Excerpt, Source, Span};
use crate::support::encoding::{self, Decoder, Encoding};
use crate::support::hardware::simd::{self, ByteSet};
use crate::support::limits::MAX_LINE_BYTES;
use std::collections::VecDeque;
use std::io::{self, Read};

/// Small enough to stay in the processor's cache between being read and being used.
const CHUNK: usize = 128 << 10;

/// Lines kept to show before a fault.
const KEPT: usize = 2;

/// A row that is longer than [`MAX_LINE_BYTES`] is refused once it has this many bytes that no row could.
const FOREIGN_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    LineFeed,
    Return,
    EndOfFile,
}

/// Why a stream was given up. It looks ended from then on.
#[derive(Debug)]
pub enum Trouble {
    Io(io::Error),
    Binary,
    LongLine,
}

#[derive(Clone, Copy, Debug, Default)]
struct Line {
    number: u64,
    start: usize,
    end: usize,
    /// Bytes before `start` that are shown with the line but are not part of the input.
    margin: usize,
    ending: Ending,
}

pub struct Lines<R> {
    source: Decoder<R>,
    buffer: Vec<u8>,
    filled: usize,
    /// Where the first line that is not in `ahead` starts, and how far it has been searched for its end.
    split: usize,
    searched: usize,
    /// The last line ended in a carriage return, so a line feed at `split` belongs to it.
    after_return: bool,
    ahead: VecDeque<Line>,
    behind: VecDeque<Line>,
    lines_split: u64,
    bytes_read: u64,
    ended: bool,
    /// The lines were given ready split, and need not follow one another in `buffer`.
    given: bool,
    /// Rows to try at once in `take_rows`. It starts small after a fault, so that faults cannot make it quadratic.
    burst: usize,
    /// While rows are expected: how long one may be, and the bytes that none holds.
    pub long_rows: Option<(usize, ByteSet)>,
    pub trouble: Option<Trouble>,
}

impl Lines<io::Empty> {
    /// Rows that stand inside a text, such as a test's in a rules file.
    pub fn within(source: &Source, rows: &[Span]) -> Self {
        let text = source.text.as_bytes();
        let line_start = |offset: usize| memchr::memrchr(b'\n', &text[..offset]).map_or(0, |end| end + 1);
        let first = rows.first().map_or(0, |row| line_start(row.start));
        let (mut number, mut counted) = (1, 0);
        let lines = rows.iter().map(|&Span { start, end, .. }| {
            number += memchr::memchr_iter(b'\n', &text[counted..start]).count() as u64;
            counted = start;
            Line {
                number,
                start: start - first,
                end: end - first,
                margin: start - line_start(start),
                ending: Ending::LineFeed,
            }
        });
        Self::given(text[first..rows.last().map_or(0, |row| row.end)].to_vec(), lines.collect())
    }

    pub fn of_rows(rows: &[String]) -> Self {
        let mut end = 0;
        let lines = rows.iter().zip(1..).map(|(row, number)| {
            end += row.len();
            Line { number, start: end - row.len(), end, ..Line::default() }
        });
        Self::given(rows.concat().into_bytes(), lines.collect())
    }

    fn given(buffer: Vec<u8>, ahead: VecDeque<Line>) -> Self {
        Self { buffer, ahead, ended: true, given: true, ..Self::new(io::empty()) }
    }
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self {
            source: Decoder::new(source),
            buffer: Vec::new(),
            filled: 0,
            split: 0,
            searched: 0,
            after_return: false,
            ahead: VecDeque::new(),
            behind: VecDeque::new(),
            lines_split: 0,
            bytes_read: 0,
            ended: false,
            given: false,
            burst: 1,
            long_rows: None,
            trouble: None,
        }
    }

    pub fn encoding(&self) -> Encoding {
        self.source.encoding()
    }

    /// Bytes and lines read so far.
    pub fn distance(&self) -> (u64, u64) {
        (self.bytes_read, self.lines_split)
    }

    /// Makes the line `index` after the next one available to `get`, if there is one.
    pub fn load(&mut self, index: usize) -> bool {
        while !self.load_if_ready(index) {
            if self.ended {
                return false;
            }
            self.fill();
        }
        true
    }

    /// As `load`, but only from what has already arrived.
    pub fn load_if_ready(&mut self, index: usize) -> bool {
        while self.ahead.len() <= index {
            if self.after_return && self.split < self.filled {
                self.split += usize::from(self.buffer[self.split] == b'\n');
                (self.searched, self.after_return) = (self.split, false);
            }
            let (end, ending) = match memchr::memchr2(b'\n', b'\r', &self.buffer[self.searched..self.filled]) {
                Some(length) if self.buffer[self.searched + length] == b'\n' => {
                    (self.searched + length, Ending::LineFeed)
                }
                Some(length) => (self.searched + length, Ending::Return),
                None if self.ended && self.split < self.filled && self.trouble.is_none() => {
                    (self.filled, Ending::EndOfFile)
                }
                None => {
                    self.searched = self.filled;
                    return false;
                }
            };
            self.lines_split += 1;
            self.ahead.push_back(Line { number: self.lines_split, start: self.split, end, margin: 0, ending });
            self.split = self.filled.min(end + 1);
            (self.searched, self.after_return) = (self.split, ending == Ending::Return);
        }
        true
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.buffer[self.ahead[index].start..self.ahead[index].end]
    }

    /// The number of the next line, and the characters of its margin.
    pub fn position(&self) -> (u64, usize) {
        (self.ahead[0].number, self.margin(&self.ahead[0]))
    }

    pub fn ending(&self) -> Ending {
        self.ahead[0].ending
    }

    pub fn advance(&mut self) {
        let line = self.ahead.pop_front().expect("a line is loaded before it is passed");
        self.keep(line);
    }

    fn keep(&mut self, line: Line) {
        if self.behind.len() == KEPT {
            self.behind.pop_front();
        }
        self.behind.push_back(line);
    }

    /// Appends up to `most` lines that are exactly `width` bytes, none of them `foreign`, from what has arrived.
    /// Returns how many, and the number of the first.
    pub fn take_rows(
        &mut self,
        width: usize,
        most: usize,
        foreign: &ByteSet,
        crlf: bool,
        cells: &mut Vec<u8>,
    ) -> (usize, u64) {
        let (start, first) = self.next_line();
        let text = &self.buffer[start..self.filled];
        let ending: &[u8] = match text.get(width..) {
            Some([b'\n', ..]) => b"\n",
            Some([b'\r', b'\n', ..]) if crlf => b"\r\n",
            _ => return (0, first),
        };
        let (pitch, before) = (width + ending.len(), cells.len());
        for row in text.chunks_exact(pitch).take(most.min(self.burst)) {
            if row[width] != ending[0] || row[pitch - 1] != b'\n' {
                break;
            }
            cells.extend_from_slice(&row[..width]);
        }
        let fault = simd::find(&cells[before..], foreign);
        self.burst = if fault.is_some() { 1 } else { self.burst.saturating_mul(2) };
        let rows = fault.unwrap_or(cells.len() - before) / width;
        cells.truncate(before + rows * width);
        if rows > 0 {
            for row in rows.saturating_sub(KEPT)..rows {
                let start = start + row * pitch;
                self.keep(Line { number: first + row as u64, start, end: start + width, ..Line::default() });
            }
            self.resume(start + rows * pitch, first + rows as u64);
        }
        (rows, first)
    }

    /// Passes up to `most` lines that have arrived, while `take` accepts them. It is given the text from a line on, and
    /// the line's length. Returns how many, and the number of the first.
    pub fn take_while(&mut self, most: usize, crlf: bool, mut take: impl FnMut(&[u8], usize) -> bool) -> (usize, u64) {
        let ((mut start, first), mut taken) = (self.next_line(), 0);
        while taken < most {
            let text = &self.buffer[start..self.filled];
            let Some(length) = memchr::memchr2(b'\n', b'\r', text) else { break };
            let ending = 1 + usize::from(text[length] == b'\r' && crlf);
            if text.get(length + ending - 1) != Some(&b'\n') || !take(text, length) {
                break;
            }
            self.keep(Line { number: first + taken as u64, start, end: start + length, ..Line::default() });
            (start, taken) = (start + length + ending, taken + 1);
        }
        if taken > 0 {
            self.resume(start, first + taken as u64);
        }
        (taken, first)
    }

    /// Where the next line starts, and its number. If lines cannot be taken in bulk, it starts past all the text.
    fn next_line(&self) -> (usize, u64) {
        match self.ahead.front() {
            _ if self.given || self.ahead.is_empty() && self.after_return => (self.filled, 0),
            Some(line) => (line.start, line.number),
            None => (self.split, self.lines_split + 1),
        }
    }

    /// Goes on from a line, after those before it were taken in bulk.
    fn resume(&mut self, start: usize, number: u64) {
        self.ahead.clear();
        (self.lines_split, self.split, self.searched, self.after_return) = (number - 1, start, start, false);
    }

    fn fill(&mut self) {
        self.make_room();
        let space = self.filled..self.buffer.len().min(self.filled + CHUNK);
        match self.source.read(&mut self.buffer[space]) {
            Ok(0) => self.ended = true,
            Ok(length) if self.bytes_read == 0 && encoding::looks_binary(&self.buffer[..length]) => {
                self.trouble = Some(Trouble::Binary)
            }
            Ok(length) => {
                let pending = self.filled - self.split;
                // Looking each time the line has doubled keeps this linear.
                if pending > MAX_LINE_BYTES && (self.is_overlong(pending) || self.is_foreign(pending, length)) {
                    self.trouble = Some(Trouble::LongLine);
                } else {
                    self.filled += length;
                    self.bytes_read += length as u64;
                }
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => self.trouble = Some(Trouble::Io(error)),
        }
        self.ended |= self.trouble.is_some();
    }

    fn is_overlong(&self, pending: usize) -> bool {
        self.long_rows.is_none_or(|(longest, _)| pending > longest.saturating_add(MAX_LINE_BYTES))
    }

    fn is_foreign(&self, pending: usize, arrived: usize) -> bool {
        let doubled = pending.ilog2() != (pending + arrived).ilog2();
        let line = &self.buffer[self.split..self.filled];
        doubled
            && self.long_rows.is_some_and(|(_, foreign)| simd::positions(line, &foreign).nth(FOREIGN_BYTES).is_some())
    }

    /// Drops the lines that are no longer kept, and grows the buffer if a read would still not fit.
    fn make_room(&mut self) {
        let dropped = self.behind.front().or(self.ahead.front()).map_or(self.split, |line| line.start);
        if dropped > 0 {
            self.buffer.copy_within(dropped..self.filled, 0);
            for line in self.behind.iter_mut().chain(&mut self.ahead) {
                (line.start, line.end) = (line.start - dropped, line.end - dropped);
            }
            (self.filled, self.split, self.searched) =
                (self.filled - dropped, self.split - dropped, self.searched - dropped);
        }
        // A short input touches little memory; a long one is read in whole chunks.
        let wanted = self.filled + ((32 << 10) + self.bytes_read / 32).min(CHUNK as u64) as usize;
        if self.buffer.len() < wanted {
            self.buffer.reserve((2 * CHUNK).max(wanted) - self.buffer.len());
            self.buffer.resize(wanted, 0);
        }
    }

    fn margin(&self, line: &Line) -> usize {
        crate::diagnostic::characters(&self.buffer[line.start - line.margin..line.start]).count()
    }

    /// The next line among its loaded neighbours, with `length` characters marked after the first `skip`.
    pub fn excerpt(&self, file: &str, skip: usize, length: usize) -> Excerpt {
        self.excerpt_at(file, self.behind.len(), skip, length)
    }

    /// The last line passed, marked just after its end; or the start of a line that was given up.
    pub fn excerpt_of_end(&self, file: &str) -> Excerpt {
        match self.behind.back().filter(|_| self.trouble.is_none()) {
            Some(last) => self.excerpt_at(
                file,
                self.behind.len() - 1,
                crate::diagnostic::characters(&self.buffer[last.start..last.end]).count(),
                1,
            ),
            None => Excerpt::new(file, &[&self.buffer[self.split..self.filled]], 0, self.lines_split + 1, 0, 1),
        }
    }

    fn excerpt_at(&self, file: &str, index: usize, skip: usize, length: usize) -> Excerpt {
        let near: Vec<&Line> = self.behind.iter().chain(self.ahead.iter().take(2)).collect();
        let marked = near[index];
        let adjoins = |(other, line): &(usize, &&Line)| line.number + index as u64 == marked.number + *other as u64;
        let shown: Vec<&Line> = near.iter().enumerate().filter(adjoins).map(|(_, line)| *line).collect();
        let texts: Vec<&[u8]> = shown.iter().map(|line| &self.buffer[line.start - line.margin..line.end]).collect();
        Excerpt::new(
            file,
            &texts,
            (marked.number - shown[0].number) as usize,
            marked.number,
            self.margin(marked) + skip,
            length,
        )
    }
}
