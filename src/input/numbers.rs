//! Lines of whole numbers.

use super::alphabet::is_space;
use super::findings::Mistake;
use super::{Lines, Lost, Reader};
use crate::diagnostic::words::{count, describe, list, quote};
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::{Case, Field, Part, RuleId};
use crate::support::limits::MAX_CELLS;
use std::io::Read;
use std::num::{IntErrorKind, ParseIntError};

/// Where a number stands in its line, in characters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub skip: usize,
    pub length: usize,
}

/// A size or count as the file stated it, kept so that a later error can point back at it.
#[derive(Default)]
pub struct Stated {
    pub value: Option<usize>,
    line: u64,
    text: Vec<u8>,
    token: Token,
}

impl Stated {
    pub fn set<R: Read>(&mut self, value: usize, lines: &Lines<R>, token: Token) {
        self.value = Some(value);
        self.line = lines.next_number();
        self.token = token;
        self.text.clear();
        self.text.extend_from_slice(lines.get(0));
    }

    pub fn excerpt(&self, file: &str) -> Excerpt {
        Excerpt::new(file, &[&self.text], 0, self.line, self.token.skip, self.token.length)
    }

    /// Whether both are the one number, as for `size`.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.line, self.token.skip) == (other.line, other.token.skip)
    }
}

fn is_separator(symbol: char) -> bool {
    is_space(symbol) || matches!(symbol, ',' | '[' | ']')
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|word| !word.is_empty())
}

/// How many numbers a line holds, if it holds nothing else.
pub fn count_in(line: &[u8]) -> Option<usize> {
    let is_number = |word: &str| {
        let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    words(str::from_utf8(line).ok()?).try_fold(0, |count, word| is_number(word).then_some(count + 1))
}

pub fn are_zeros(line: &[u8]) -> bool {
    let Ok(line) = str::from_utf8(line) else { return false };
    words(line).next().is_some() && words(line).all(|word| word.parse() == Ok(0))
}

fn bad_number(subject: &str, word: &str, error: &ParseIntError, place: Excerpt) -> Diagnostic {
    if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) {
        let message = format!("{subject} is past the limit of a 64-bit number");
        return Diagnostic::new(Code::TooLarge, message).label(place, "too many digits");
    }
    let help = match word.chars().find(|symbol| !symbol.is_ascii_graphic()) {
        Some(symbol) => format!("it holds {}; type it again in the digits 0 to 9", describe(symbol)),
        None => "write it in the digits 0 to 9 alone".into(),
    };
    let message = format!("{subject} is {}, which is not a whole number", quote(word));
    Diagnostic::new(Code::NotANumber, message).label(place, "expected a number").advise(help)
}

impl<'r, R: Read> Reader<'r, R> {
    pub(super) fn names_of(&self, fields: &[Field]) -> Vec<&'r str> {
        fields.iter().map(|field| self.rules.table.inputs[field.input.index()].as_str()).collect()
    }

    pub(super) fn numbers(&mut self, part: usize, fields: &[Field], rule: RuleId, case: &mut Case) -> Result<(), Lost> {
        let names = self.names_of(fields);
        let what = || format!("the line {}", quote(names.join(" ")));
        self.lines.longest_row = None;
        if !self.skip_spaces(self.blanks_before(part))? {
            return Err(self.missing_at_end(&what(), rule, None));
        }
        let text = self.trimmed(0);
        let may_be_numbers = matches!(text, [b'0'..=b'9' | b'-', ..]) || text.contains(&b' ') || self.fits(part, 0);
        if !may_be_numbers && self.fits_after(part, 0) {
            self.missing_line(&what(), rule, None);
            self.size_is_lost |= fields.iter().any(Field::sizes_grid);
            return Ok(());
        }
        self.number_line(&names, Some(rule), |this, index, value, token| {
            let field = &fields[index];
            case.values[field.input.index()] = value;
            if !field.sizes_grid() || this.take_size(field, names[index], value, token) {
                this.check_strict_range(names[index], value, field.bounds, token);
            }
        });
        let was_refused = |field: &Field| {
            field.sets_height && self.height.value.is_none() || field.sets_width && self.width.value.is_none()
        };
        self.size_is_lost |= fields.iter().any(was_refused);
        self.pass_line();
        Ok(())
    }

    /// The blank lines that `--strict` wants before a part: one after a grid that nothing else ends.
    pub(super) fn blanks_before(&self, part: usize) -> usize {
        let follows_grid = matches!(self.layout.parts[..part], [.., Part::Grid(_)]);
        usize::from(follows_grid && self.layout.grid_is_open_ended())
    }

    /// Takes a stated height or width, and says whether a grid can have it.
    fn take_size(&mut self, field: &Field, name: &str, value: i64, token: Token) -> bool {
        let height = if field.sets_height { value as u64 } else { self.height.value.unwrap_or(1) as u64 };
        let width = if field.sets_width { value as u64 } else { self.width.value.unwrap_or(1) as u64 };
        if value >= 1 && height.saturating_mul(width) <= MAX_CELLS {
            if field.sets_height {
                self.height.set(value as usize, &self.lines, token);
            }
            if field.sets_width {
                self.width.set(value as usize, &self.lines, token);
            }
            return true;
        }
        // `0 0` is one mistake, not two.
        if self.size_is_lost {
            return false;
        }
        self.size_is_lost = true;
        let mut error = if value < 1 {
            Diagnostic::new(Code::BadSize, format!("the {name} is {value}, but must be at least 1"))
        } else {
            Diagnostic::new(
                Code::TooLarge,
                format!("a grid this large is past the limit of {MAX_CELLS} cells in a case"),
            )
        };
        if are_zeros(self.lines.get(0)) {
            error = error.advise(format!("a line of zeros does not end this input: {}", self.layout_advice()));
        }
        let here = self.token_excerpt(token);
        self.report(error.label(here, format!("the {name} of case {}", self.number)));
        false
    }

    /// Gives `accept` each number of the next line, with its index, and reports what is wrong with the rest.
    pub(super) fn number_line(
        &mut self,
        names: &[&str],
        rule: Option<RuleId>,
        mut accept: impl FnMut(&mut Self, usize, i64, Token),
    ) {
        let line = String::from_utf8_lossy(self.lines.get(0)).into_owned();
        if words(&line).count() != names.len() {
            return self.wrong_number_count(&line, names, rule);
        }
        self.check_strict_numbers();
        for (index, word) in words(&line).enumerate() {
            let before = &line[..word.as_ptr().addr() - line.as_ptr().addr()];
            let token = Token { skip: before.chars().count(), length: word.chars().count() };
            match word.parse::<i64>() {
                Ok(value) => accept(self, index, value, token),
                Err(error) => {
                    let article = if rule.is_some() { "the " } else { "" };
                    let here = self.token_excerpt(token);
                    self.report(bad_number(&format!("{article}{}", names[index]), word, &error, here));
                }
            }
        }
    }

    fn wrong_number_count(&mut self, line: &str, names: &[&str], rule: Option<RuleId>) {
        let listed = list(names.iter().map(|&name| name.into()), "and");
        let expected = format!("expected {} ({listed})", count(names.len(), "number"));
        let error = match count_in(line.as_bytes()) {
            Some(found) => Diagnostic::new(Code::NumberCount, format!("{expected}, but this line has {found}")),
            None => Diagnostic::new(Code::NotANumber, format!("{expected}, but found {}", quote(line.trim()))),
        };
        let label = if self.number > 0 { format!("in case {}", self.number) } else { "the first line".into() };
        let mut error = error.label(self.whole_line(), label);
        if let Some(rule) = rule {
            error = error.label(self.rules.excerpt(rule), "the layout");
        }
        self.report(error.advise(self.layout_advice()));
    }

    pub(super) fn token_excerpt(&mut self, token: Token) -> Excerpt {
        self.excerpt(token.skip, token.length)
    }

    /// Reports that the next line belongs to a later part.
    pub(super) fn missing_line(&mut self, what: &str, rule: RuleId, help: Option<String>) {
        self.report_once(Mistake::Any(Code::MissingLine), |this| {
            Diagnostic::new(Code::MissingLine, format!("case {} is missing {what}", this.number))
                .label(this.whole_line(), "expected it above this line")
                .label(this.rules.excerpt(rule), "the layout")
                .advise_if(help)
        });
    }

    pub(super) fn missing_at_end(&mut self, what: &str, rule: RuleId, help: Option<String>) -> Lost {
        self.report_once(Mistake::Any(Code::MissingLine), |this| {
            Diagnostic::new(Code::MissingLine, format!("the file ends, and case {} is missing {what}", this.number))
                .label(this.end_of_file(), "expected it after this line")
                .label(this.rules.excerpt(rule), "the layout")
                .advise_if(help)
        });
        Lost
    }
}
