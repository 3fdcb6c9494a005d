//! The parts of a case beside a JSON grid, which may share a line or spread over several, as the arguments of a call do:
//! `grid = [[0,1],[1,0]], start = [0,0], k = 3`.

use super::alphabet::is_space;
use super::labels::{Scanner, is_separator};
use super::numbers::{Token, count_in};
use super::{Lost, Reader};
use crate::diagnostic::words::quote;
use crate::model::{Framing, GridStyle, Part, RuleId};
use std::io::Read;

/// A longer line is not looked at whole for each part on it.
const LONGEST_PLAIN_LINE: usize = 4096;

/// The square brackets around numbers.
#[derive(Clone, Copy, Default)]
pub struct Brackets {
    pub open: usize,
    /// The most that have been open at once.
    pub deepest: usize,
}

impl Brackets {
    fn count(&mut self, text: &[u8]) {
        for byte in text {
            match byte {
                b'[' => self.open += 1,
                b']' => self.open = self.open.saturating_sub(1),
                _ => {}
            }
            self.deepest = self.deepest.max(self.open);
        }
    }
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn parts_may_share_lines(&self) -> bool {
        self.alphabet.style == GridStyle::Json
    }

    /// Whether the next line is to be read whole, as a line of `count` numbers.
    pub(super) fn is_line_of_its_own(&self, count: usize) -> bool {
        let line = self.lines.get(0);
        let is_plain = || self.brackets.open == 0 && line.len() <= LONGEST_PLAIN_LINE && count_in(line) == Some(count);
        // A bracket that is left open goes on below, unless the form is exact.
        let is_closed = || memchr::memchr_iter(b'[', line).count() <= memchr::memchr_iter(b']', line).count();
        !self.parts_may_share_lines() || is_plain() && (self.options.strict || is_closed())
    }

    /// Whether a line starts with a number for this name, or has only its label.
    pub(super) fn opens_with_number(&self, name: &str, line: usize) -> bool {
        let mut scanner = Scanner::new(self.lines.get(line));
        scanner.take_while(is_space);
        let has_label = scanner.labels(name).is_some();
        let is_grid = scanner.is_at_grid();
        scanner.take_while(is_separator);
        !is_grid && (scanner.is_at_number() || has_label && scanner.rest().is_empty())
    }

    /// Gives `accept` the number of each name, wherever the lines break. The next line is not blank.
    pub(super) fn spread_numbers(
        &mut self,
        part: usize,
        names: &[&str],
        rule: RuleId,
        mut accept: impl FnMut(&mut Self, usize, i64, Token),
    ) -> Result<(), Lost> {
        for (index, name) in names.iter().enumerate() {
            if !self.move_to_number(part, name)? {
                let what = format!("the number {}", quote(name));
                if !self.skip_spaces(0)? {
                    return Err(self.missing_at_end(&what, rule, None));
                }
                self.missing_line(&what, rule, Some(self.layout_advice()));
                self.value_is_lost = true;
                return Ok(());
            }
            let mut scanner = Scanner::new(self.lines.get(0));
            let word = scanner.word();
            let (bytes, token) = (scanner.offset, word.token);
            let text = word.text.to_vec();
            if let Some(value) = self.number_named(&format_args!("the {name}"), &text, token) {
                accept(self, index, value, token);
            }
            self.lines.pass_bytes(bytes);
        }
        self.end_numbers(part, names, rule)
    }

    /// Passes labels, separators and line ends. Says whether something follows them that is not the grid.
    fn move_to_number(&mut self, part: usize, name: &str) -> Result<bool, Lost> {
        let grid_may_follow = matches!(self.layout.parts[part], Part::Numbers(..)) && self.grid_follows(part);
        loop {
            let mut scanner = Scanner::new(self.lines.get(0));
            let closers = scanner.take_while(|symbol| symbol != '[' && is_separator(symbol));
            let label = scanner.labels(name).map(|label| label.word.token);
            if grid_may_follow && scanner.is_at_grid() {
                return Ok(false);
            }
            self.brackets.count(closers.text);
            self.brackets.count(scanner.take_while(is_separator).text);
            let (bytes, is_at_end) = (scanner.offset, scanner.rest().is_empty());
            if let Some(label) = label {
                self.check_label(label, name);
            }
            self.lines.pass_bytes(bytes);
            if is_at_end {
                self.strict_own_line();
                self.pass_line_of_json();
                if !self.skip_spaces(0)? {
                    return Ok(false);
                }
            } else if bytes == 0 {
                return Ok(true);
            }
        }
    }

    /// Passes what closes a part's numbers, and the line too if nothing else is on it.
    fn end_numbers(&mut self, part: usize, names: &[&str], rule: RuleId) -> Result<(), Lost> {
        while self.pass_closers() {
            let closes = |line: &[u8]| line.trim_ascii_start().starts_with(b"]");
            if self.brackets.open == 0 || !self.lines.load(0) || !closes(self.lines.get(0)) {
                return Ok(());
            }
        }
        let is_in_list = matches!(self.layout.parts[part], Part::Lines { .. });
        let numbers_may_follow = is_in_list || self.part_after(part).is_some() && !self.grid_follows(part);
        if !numbers_may_follow && Scanner::new(self.lines.get(0)).is_at_number() {
            self.too_many_numbers(names, rule);
            self.pass_line_of_json();
        } else {
            self.strict_own_line();
        }
        Ok(())
    }

    /// Passes closing brackets and commas, and says whether that finished the line.
    fn pass_closers(&mut self) -> bool {
        let mut scanner = Scanner::new(self.lines.get(0));
        self.brackets.count(scanner.take_while(|symbol| symbol != '[' && is_separator(symbol)).text);
        let (bytes, is_at_end) = (scanner.offset, scanner.rest().is_empty());
        if is_at_end {
            if self.trimmed(0).ends_with(b",") {
                self.strict_own_line();
            }
            self.pass_line_of_json();
        } else {
            self.lines.pass_bytes(bytes);
        }
        is_at_end
    }

    /// Passes a list with nothing in it, such as `walls = []`, and says whether one was next.
    pub(super) fn pass_empty_list(&mut self) -> bool {
        let mut scanner = Scanner::new(self.lines.get(0));
        scanner.take_while(is_space);
        scanner.labels("");
        if !self.parts_may_share_lines() || !scanner.rest().starts_with(b"[]") {
            return false;
        }
        let bytes = scanner.offset + 2;
        self.strict_own_line();
        self.lines.pass_bytes(bytes);
        self.pass_closers();
        true
    }

    /// The part that is read after this one, in this case or the next.
    fn part_after(&self, part: usize) -> Option<usize> {
        let first_of_next_case = self.layout.first_read_part().filter(|_| self.layout.framing != Framing::Single);
        self.layout.read_part_after(part).or(first_of_next_case)
    }

    fn grid_follows(&self, part: usize) -> bool {
        self.part_after(part).is_some_and(|next| self.layout.parts[next].is_grid())
    }

    /// Passes the labels on the next line before a JSON grid, and says whether anything is left of it.
    pub(super) fn pass_grid_labels(&mut self) -> bool {
        let mut scanner = Scanner::new(self.lines.get(0));
        scanner.take_while(is_space);
        let Some(label) = scanner.labels("grid") else { return true };
        let (token, bytes, is_at_end) = (label.word.token, scanner.offset, scanner.rest().is_empty());
        self.strict_label(token);
        if is_at_end {
            self.pass_line_of_json();
        } else {
            self.lines.pass_bytes(bytes);
        }
        !is_at_end
    }

    /// Moves past a JSON grid that ends so many bytes into the next line, if what follows it there can be the next part.
    pub(super) fn pass_grid_before_more(&mut self, part: usize, end: usize) -> bool {
        let Some(next) = self.part_after(part) else { return false };
        let mut scanner = Scanner::new(&self.lines.get(0)[end..]);
        scanner.take_while(is_space);
        let comma_or_content = scanner.offset;
        scanner.take(|symbol| symbol == ',');
        scanner.take_while(is_space);
        let is_stray = match self.layout.parts[next] {
            Part::Grid(_) => !scanner.is_at_grid() && { scanner }.labels("grid").is_none(),
            _ => scanner.rest().starts_with(b"]"),
        };
        if is_stray && !scanner.rest().is_empty() {
            return false;
        }
        self.lines.pass_bytes(end + comma_or_content);
        self.strict_own_line();
        self.pass_closers();
        true
    }
}
