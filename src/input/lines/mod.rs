//! Splits a stream into lines, whichever way they end. It holds only the lines near the current one, and reads only
//! when a line is asked for that has not arrived.

mod excerpts;

use super::labels::is_comment;
use crate::diagnostic::{Source, Span, characters};
use crate::model::Position;
use crate::support::encoding::{Decoder, SAMPLE_BYTES, looks_binary};
use crate::support::hardware::simd::{self, ByteSet};
use crate::support::limits::{MAX_BYTES_PER_CELL, MAX_LINE_BYTES};
use crate::support::{Allowance, Instant, Meter, Spent};
use std::collections::VecDeque;
use std::io::{self, Read};
use std::time::Duration;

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
    OutOfMemory,
}

/// How much has been read.
#[derive(Clone, Copy, Default)]
pub struct Distance {
    pub bytes: u64,
    pub lines: u64,
}

/// What tells a long row from a line with no end.
#[derive(Default)]
pub struct RowBytes {
    /// Each cell has one of these bytes.
    pub of_cells: ByteSet,
    /// No row has any of these.
    pub foreign: ByteSet,
    /// A line may be a whole grid, so its cells do not excuse it from the allowance.
    pub are_counted: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Line {
    number: u64,
    start: usize,
    end: usize,
    /// Bytes before `start` that are shown with the line but are not to be read: they are not part of the input, or have
    /// been read already. A comment is all margin.
    margin: usize,
    /// The characters in the margin.
    skip: usize,
    is_comment: bool,
    ending: Ending,
}

pub struct Lines<R> {
    pub source: Decoder<R>,
    buffer: Vec<u8>,
    filled: usize,
    /// The bytes of the buffer that have been charged to the meter.
    charged: usize,
    /// Where the first line that is not in `ahead` starts, and how far it has been searched for its end.
    split: usize,
    searched: usize,
    /// The last line ended in a carriage return, so a line feed at `split` belongs to it.
    is_after_return: bool,
    ahead: VecDeque<Line>,
    behind: VecDeque<Line>,
    /// The bytes that have arrived, and the lines that have been split off.
    distance: Distance,
    has_ended: bool,
    /// Rows to try at once in `take_rows`. It starts small after a fault, so that faults cannot make it quadratic.
    burst: usize,
    pub takes_crlf_in_bulk: bool,
    /// A line that starts with one of these is given as empty.
    pub comments: Vec<String>,
    /// While rows are expected, the bytes that one may have.
    pub longest_row: Option<usize>,
    pub row_bytes: RowBytes,
    /// The account of all that reading takes beside the cells.
    pub meter: Meter,
    /// The time spent waiting for the source, if that is being measured.
    pub time_blocked: Option<Duration>,
    pub trouble: Option<Trouble>,
}

impl Lines<io::Empty> {
    /// Rows that stand inside a text, such as a test's in a rules file.
    pub fn within(source: &Source, rows: &[Span]) -> Self {
        let mut lines = Self::new(io::empty());
        let text = source.text.as_bytes();
        let (mut number, mut counted) = (1, 0);
        for row in rows {
            number += memchr::memchr_iter(b'\n', &text[counted..row.start]).count() as u64;
            counted = row.start;
            let line_start = memchr::memrchr(b'\n', &text[..row.start]).map_or(0, |end| end + 1);
            lines.give(number, &text[line_start..row.start], &text[row.start..row.end]);
        }
        lines
    }

    pub fn of_rows(rows: &[String]) -> Self {
        let mut lines = Self::new(io::empty());
        for (row, number) in rows.iter().zip(1..) {
            lines.give(number, b"", row.as_bytes());
        }
        lines
    }

    /// Adds a line that is ready split. It does not count as `filled`, so it is never taken in bulk.
    fn give(&mut self, number: u64, margin: &[u8], text: &[u8]) {
        let start = self.buffer.len() + margin.len();
        self.buffer.extend_from_slice(margin);
        self.buffer.extend_from_slice(text);
        let (end, skip) = (self.buffer.len(), characters(margin).count());
        self.ahead.push_back(Line { number, start, end, margin: margin.len(), skip, ..Line::default() });
        self.has_ended = true;
    }
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self {
            source: Decoder::new(source),
            buffer: Vec::new(),
            filled: 0,
            charged: 0,
            split: 0,
            searched: 0,
            is_after_return: false,
            ahead: VecDeque::new(),
            behind: VecDeque::new(),
            distance: Distance::default(),
            has_ended: false,
            burst: 1,
            takes_crlf_in_bulk: true,
            comments: Vec::new(),
            longest_row: None,
            row_bytes: RowBytes::default(),
            meter: Allowance::default().meter(Spent::default()),
            time_blocked: None,
            trouble: None,
        }
    }

    pub fn distance(&self) -> Distance {
        self.distance
    }

    /// Makes the line `index` after the next one available to `get`, if there is one.
    pub fn load(&mut self, index: usize) -> bool {
        while !self.load_if_ready(index) {
            if self.has_ended {
                return false;
            }
            self.trouble = self.fill().err();
            self.has_ended |= self.trouble.is_some();
        }
        true
    }

    /// As `load`, but only from what has already arrived.
    pub fn load_if_ready(&mut self, index: usize) -> bool {
        while self.ahead.len() <= index {
            if self.is_after_return && self.split < self.filled {
                self.split_at(self.split + usize::from(self.buffer[self.split] == b'\n'));
            }
            let found = memchr::memchr2(b'\n', b'\r', &self.buffer[self.searched..self.filled]);
            let (end, ending) = match found.map(|length| self.searched + length) {
                Some(end) if self.buffer[end] == b'\n' => (end, Ending::LineFeed),
                Some(end) => (end, Ending::Return),
                None if self.has_ended && self.split < self.filled && self.trouble.is_none() => {
                    (self.filled, Ending::EndOfFile)
                }
                None => {
                    self.searched = self.filled;
                    return false;
                }
            };
            self.distance.lines += 1;
            let mut line = Line { number: self.distance.lines, start: self.split, end, ending, ..Line::default() };
            if is_comment(&self.buffer[line.start..end], &self.comments) {
                line = Line { start: end, margin: end - line.start, is_comment: true, ..line };
            }
            self.ahead.push_back(line);
            self.split_at(self.filled.min(end + 1));
            self.is_after_return = ending == Ending::Return;
        }
        true
    }

    fn split_at(&mut self, start: usize) {
        self.split = start;
        self.searched = start;
        self.is_after_return = false;
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.buffer[self.ahead[index].start..self.ahead[index].end]
    }

    pub fn next_with_meter(&mut self) -> (&[u8], &mut Meter) {
        (&self.buffer[self.ahead[0].start..self.ahead[0].end], &mut self.meter)
    }

    pub fn is_comment(&self, index: usize) -> bool {
        self.ahead[index].is_comment
    }

    /// Makes the next line start so many bytes later.
    pub fn pass_bytes(&mut self, bytes: usize) {
        let line = &mut self.ahead[0];
        line.skip += characters(&self.buffer[line.start..line.start + bytes]).count();
        line.start += bytes;
        line.margin += bytes;
    }

    /// Where the next line starts, which need not be loaded.
    pub fn next_position(&self) -> Position {
        Position { line: self.next_number(), skip: self.ahead.front().map_or(0, |line| line.skip) }
    }

    /// The number of the next line, which need not be loaded.
    pub fn next_number(&self) -> u64 {
        self.ahead.front().map_or(self.distance.lines + 1, |line| line.number)
    }

    /// Where in the file the character of the next line stands that has `skip` before it.
    #[inline]
    pub fn position(&self, skip: usize) -> Position {
        Position { line: self.ahead[0].number, skip: self.ahead[0].skip + skip }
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
    /// Returns how many.
    pub fn take_rows(&mut self, width: usize, most: usize, foreign: &ByteSet, cells: &mut Vec<u8>) -> usize {
        let (start, first) = (self.next_start(), self.next_number());
        let text = &self.buffer[start..self.filled];
        let ending: &[u8] = match text.get(width..) {
            Some([b'\n', ..]) => b"\n",
            Some([b'\r', b'\n', ..]) if self.takes_crlf_in_bulk => b"\r\n",
            _ => return 0,
        };
        let pitch = width + ending.len();
        let before = cells.len();
        let rows = text.chunks_exact(pitch).take(most.min(self.burst));
        let mut plain = rows.clone().take_while(|row| (row[width] == ending[0]) & (row[pitch - 1] == b'\n')).count();
        if !self.comments.is_empty() {
            plain = rows.take(plain).take_while(|row| !is_comment(&row[..width], &self.comments)).count();
        }
        cells.resize(before + plain * width, 0);
        let fault = simd::copy_rows(text, (width, pitch), &mut cells[before..], foreign);
        self.burst = if fault.is_some() { 1 } else { self.burst.saturating_mul(2) };
        let rows = fault.unwrap_or(cells.len() - before) / width;
        cells.truncate(before + rows * width);
        for row in rows.saturating_sub(KEPT)..rows {
            let start = start + row * pitch;
            self.keep(Line { number: first + row as u64, start, end: start + width, ..Line::default() });
        }
        self.resume_after(rows, start + rows * pitch);
        rows
    }

    /// Passes up to `most` lines that have arrived, while `take` accepts them. It is given the text from a line on, and
    /// the line's length. Returns how many.
    pub fn take_while(&mut self, most: usize, mut take: impl FnMut(&[u8], usize) -> bool) -> usize {
        let (mut start, first) = (self.next_start(), self.next_number());
        let mut taken = 0;
        while taken < most {
            let text = &self.buffer[start..self.filled];
            let Some(length) = memchr::memchr2(b'\n', b'\r', text) else { break };
            let line_feed = length + usize::from(text[length] == b'\r' && self.takes_crlf_in_bulk);
            if text.get(line_feed) != Some(&b'\n') || is_comment(&text[..length], &self.comments) || !take(text, length)
            {
                break;
            }
            self.keep(Line { number: first + taken as u64, start, end: start + length, ..Line::default() });
            start += line_feed + 1;
            taken += 1;
        }
        self.resume_after(taken, start);
        taken
    }

    /// Where the next line starts. If that is not known yet, it is past all the text.
    fn next_start(&self) -> usize {
        match self.ahead.front() {
            Some(line) => line.start.min(self.filled),
            None if self.is_after_return => self.filled,
            None => self.split,
        }
    }

    /// Goes on from `start`, if any lines were taken in bulk.
    fn resume_after(&mut self, taken: usize, start: usize) {
        if taken > 0 {
            self.distance.lines = self.next_number() - 1 + taken as u64;
            self.ahead.clear();
            self.split_at(start);
        }
    }

    fn fill(&mut self) -> Result<(), Trouble> {
        self.drop_passed_lines();
        self.make_room()?;
        let space = self.filled..self.buffer.len().min(self.filled + CHUNK);
        let began = self.time_blocked.map(|_| Instant::now());
        let read = self.source.read(&mut self.buffer[space]);
        if let (Some(blocked), Some(began)) = (&mut self.time_blocked, began) {
            *blocked += began.elapsed();
        }
        let length = match read {
            Ok(length) => length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            Err(error) => return Err(Trouble::Io(error)),
        };
        self.has_ended = length == 0;
        if self.distance.bytes < SAMPLE_BYTES as u64 && looks_binary(&self.buffer[..self.filled + length]) {
            return Err(Trouble::Binary);
        }
        if length > 0 && self.line_is_endless(length) {
            return Err(Trouble::LongLine);
        }
        self.filled += length;
        self.distance.bytes += length as u64;
        Ok(())
    }

    /// Whether to give up on the unfinished line, when more bytes have `arrived`.
    fn line_is_endless(&self, arrived: usize) -> bool {
        let line = &self.buffer[self.split..self.filled];
        let Some(excess @ 1..) = line.len().checked_sub(MAX_LINE_BYTES) else { return false };
        if self.longest_row.is_none_or(|longest| excess > longest) {
            return true;
        }
        // Looking only when the line has doubled keeps this linear.
        let has_doubled = line.len().ilog2() != (line.len() + arrived).ilog2();
        has_doubled
            && (simd::positions(line, &self.row_bytes.foreign).nth(FOREIGN_BYTES).is_some()
                || self.unexcused_by_cells(excess, line) > 0)
    }

    /// What is left of a number of bytes when each cell in `text` has excused its share.
    fn unexcused_by_cells(&self, bytes: usize, text: &[u8]) -> usize {
        let cells = simd::positions(text, &self.row_bytes.of_cells).take(bytes.div_ceil(MAX_BYTES_PER_CELL)).count();
        bytes.saturating_sub(cells * MAX_BYTES_PER_CELL)
    }

    fn drop_passed_lines(&mut self) {
        let dropped = self.behind.front().or(self.ahead.front()).map_or(self.split, |line| line.start - line.margin);
        if dropped == 0 {
            return;
        }
        self.buffer.copy_within(dropped..self.filled, 0);
        for line in self.behind.iter_mut().chain(&mut self.ahead) {
            line.start -= dropped;
            line.end -= dropped;
        }
        self.filled -= dropped;
        self.split -= dropped;
        self.searched -= dropped;
    }

    /// Makes sure that a read will fit. A short input touches little memory; a long one is read in whole chunks.
    fn make_room(&mut self) -> Result<(), Trouble> {
        // Fresh memory is slow to touch, so reads grow with the input.
        let (quarter, so_far) = (CHUNK as u64 / 4, self.distance.bytes);
        let wanted = self.filled + (quarter / 4 + so_far).min(quarter + so_far / 32).min(CHUNK as u64) as usize;
        if wanted > self.buffer.capacity() {
            let capacity = (wanted + wanted / 4).max(2 * CHUNK);
            let text = &self.buffer[..self.filled];
            let counted = if self.row_bytes.are_counted { capacity } else { self.unexcused_by_cells(capacity, text) };
            self.meter.refund(std::mem::take(&mut self.charged));
            self.meter.charge(counted).map_err(|_| Trouble::OutOfMemory)?;
            self.charged = counted;
            self.buffer.try_reserve_exact(capacity - self.buffer.len()).map_err(|_| Trouble::OutOfMemory)?;
        }
        self.buffer.resize(wanted.max(self.buffer.len()), 0);
        Ok(())
    }
}
