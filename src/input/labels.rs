//! Splits a line into its numbers, past the labels that may stand before each: `height 49`, `k = 3` or `rows: 2`.

use super::alphabet::{first_character, is_space};
use super::numbers::Token;

/// A place in a line. It looks no further than it is asked to, since one line may hold any number of cases.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    line: &'a [u8],
    /// The bytes and the characters that have been passed.
    pub offset: usize,
    pub skip: usize,
}

/// A piece of a line.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a [u8],
    pub token: Token,
}

#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub word: Piece<'a>,
    /// It is `WORD:`, as a title may be too.
    pub may_be_title: bool,
}

/// What stands where a number should, with the last label before it.
pub struct Entry<'a> {
    pub label: Option<Label<'a>>,
    pub number: Piece<'a>,
}

pub fn is_separator(symbol: char) -> bool {
    is_space(symbol) || matches!(symbol, ',' | '[' | ']')
}

impl<'a> Scanner<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self { line, offset: 0, skip: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.line[self.offset..]
    }

    /// Passes one character if it is `wanted`, and says whether it was.
    pub fn take(&mut self, wanted: impl Fn(char) -> bool) -> bool {
        let Some((_, bytes)) = first_character(self.rest()).filter(|&(symbol, _)| wanted(symbol)) else { return false };
        self.offset += bytes;
        self.skip += 1;
        true
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Piece<'a> {
        let start = *self;
        while self.take(&wanted) {}
        let token = Token { skip: start.skip, length: self.skip - start.skip };
        Piece { text: &self.line[start.offset..self.offset], token }
    }

    /// Passes a label and the space after it, if one is next. `own` is the name that needs no `=` or `:`.
    pub fn label(&mut self, own: &str) -> Option<Label<'a>> {
        let (first, _) = first_character(self.rest())?;
        if !first.is_alphabetic() && first != '_' {
            return None;
        }
        let mut ahead = *self;
        let word = ahead.take_while(|symbol| symbol.is_alphanumeric() || symbol == '_');
        let is_own = word.text == own.as_bytes();
        ahead.take_while(is_space);
        let has_colon = ahead.take(|symbol| symbol == ':');
        if !has_colon && !ahead.take(|symbol| symbol == '=') && !is_own {
            return None;
        }
        ahead.take_while(is_space);
        *self = ahead;
        Some(Label { word, may_be_title: has_colon && !is_own })
    }

    /// Passes all the labels that are next, as in `Input: grid =`, and gives the last.
    pub fn labels(&mut self, own: &str) -> Option<Label<'a>> {
        std::iter::from_fn(|| self.label(own)).last()
    }

    pub fn word(&mut self) -> Piece<'a> {
        self.take_while(|symbol| !is_separator(symbol))
    }

    /// Whether a JSON grid begins here, as far as this line shows.
    pub fn is_at_grid(mut self) -> bool {
        self.take(|symbol| symbol == '[') && {
            self.take_while(is_space);
            matches!(self.rest(), [b'[' | b'"', ..])
        }
    }

    pub fn is_at_number(self) -> bool {
        matches!(self.rest(), [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..])
    }
}

/// The entries of a line that should give these names their numbers. A label with nothing after it is an entry itself.
pub fn entries<'a>(line: &'a [u8], names: &[&str]) -> impl Iterator<Item = Entry<'a>> {
    let mut scanner = Scanner::new(line);
    let mut names = names.iter();
    std::iter::from_fn(move || {
        scanner.take_while(is_separator);
        let label = scanner.labels(names.next().unwrap_or(&""));
        scanner.take_while(is_separator);
        let number = scanner.word();
        if number.text.is_empty() {
            Some(Entry { label: None, number: label?.word })
        } else {
            Some(Entry { label, number })
        }
    })
}

/// Whether a line starts with one of the prefixes, after any indentation.
pub fn is_comment(line: &[u8], prefixes: &[String]) -> bool {
    if prefixes.is_empty() {
        return false;
    }
    let mut scanner = Scanner::new(line);
    scanner.take_while(is_space);
    prefixes.iter().any(|prefix| scanner.rest().starts_with(prefix.as_bytes()))
}
