//! The lines in hand, as a diagnostic shows them.

use super::{Line, Lines};
use crate::diagnostic::{Excerpt, characters};

/// More bytes on either side of a mark than an excerpt shows.
const BYTES_SHOWN: usize = 1024;

impl<R> Lines<R> {
    /// The text of the next line around the character that has `skip` before it, and the characters of that text before
    /// that one.
    pub fn text_around(&self, skip: usize) -> (&[u8], usize) {
        self.text_of(&self.ahead[0], skip)
    }

    /// Leaving out what is far from the mark keeps it cheap to read many cases from one line.
    fn text_of(&self, line: &Line, skip: usize) -> (&[u8], usize) {
        let start = line.start - line.margin.min(BYTES_SHOWN);
        let end = line.end.min(line.start + skip * size_of::<char>() + BYTES_SHOWN);
        let before = if line.is_comment { 0 } else { characters(&self.buffer[start..line.start]).count() };
        (&self.buffer[start..end], before + skip)
    }

    /// The next line among its loaded neighbours, with `length` characters marked after the first `skip`.
    pub fn excerpt(&self, file: &str, skip: usize, length: usize) -> Excerpt {
        self.excerpt_at(file, self.behind.len(), skip, length)
    }

    /// The last line passed, marked just after its end; or the start of a line that was given up.
    pub fn excerpt_of_end(&self, file: &str) -> Excerpt {
        match self.behind.back() {
            Some(last) if self.trouble.is_none() => {
                self.excerpt_at(file, self.behind.len() - 1, characters(&self.buffer[last.start..last.end]).count(), 1)
            }
            _ => Excerpt::new(file, &[&self.buffer[self.split..self.filled]], 0, self.distance.lines + 1, 0, 1),
        }
    }

    /// Marks a line, given by its index among those behind and then ahead.
    fn excerpt_at(&self, file: &str, index: usize, skip: usize, length: usize) -> Excerpt {
        let near: Vec<&Line> = self.behind.iter().chain(self.ahead.iter().take(2)).collect();
        let marked = near[index];
        if marked.margin > BYTES_SHOWN {
            let (text, drawn_after) = self.text_of(marked, skip);
            return Excerpt::new(file, &[text], 0, marked.number, drawn_after, length)
                .reported_after(marked.skip + skip);
        }
        let adjoins = |(other, line): &(usize, &&Line)| line.number + index as u64 == marked.number + *other as u64;
        let shown: Vec<&Line> = near.iter().enumerate().filter(adjoins).map(|(_, line)| *line).collect();
        let longest = (marked.skip + skip) * size_of::<char>() + BYTES_SHOWN;
        let text_of =
            |line: &Line| &self.buffer[line.start - line.margin..line.end.min(line.start - line.margin + longest)];
        let texts: Vec<&[u8]> = shown.iter().map(|line| text_of(line)).collect();
        let lines_above = (marked.number - shown[0].number) as usize;
        Excerpt::new(file, &texts, lines_above, marked.number, marked.skip + skip, length)
    }
}
