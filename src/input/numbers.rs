//! Lines of whole numbers.

use super::alphabet::is_space;
use super::{Lines, Lost, Reader};
use crate::diagnostic::words::{count, describe, list, quote};
use crate::diagnostic::{Code, Diagnostic, Excerpt, characters};
use crate::model::{Case, Field, Part, RuleId};
use crate::support::limits::MAX_CELLS;
use std::io::Read;
use std::num::IntErrorKind;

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
        (self.value, self.line, self.token) = (Some(value), lines.position().0, token);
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
        word.strip_prefix(['-', '+']).unwrap_or(word).bytes().all(|byte| byte.is_ascii_digit())
            && word.ends_with(|last: char| last.is_ascii_digit())
    };
    words(std::str::from_utf8(line).ok()?).try_fold(0, |count, word| is_number(word).then_some(count + 1))
}

pub fn are_zeros(line: &[u8]) -> bool {
    std::str::from_utf8(line)
        .is_ok_and(|line| words(line).next().is_some() && words(line).all(|word| word.parse() == Ok(0)))
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn numbers(
        &mut self,
        index: usize,
        fields: &[Field],
        rule: RuleId,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let inputs = &self.rules.table.inputs;
        let name = |field: &Field| inputs[field.input.index()].as_str();
        let names: Vec<&str> = fields.iter().map(name).collect();
        let what = || format!("the line {}", quote(names.join(" ")));
        self.lines.long_rows = None;
        if !self.skip_spaces(self.blanks_before(index))? {
            return Err(self.missing_at_end(&what(), rule, None));
        }
        let sizes_grid = fields.iter().any(Field::sizes_grid);
        if !self.fits(index, 0)
            && !self.trimmed(0).iter().take(1).any(|first| matches!(first, b'0'..=b'9' | b'-'))
            && self.fits_after(index, 0)
            && !self.trimmed(0).contains(&b' ')
        {
            self.missing_line(&what(), rule, None);
            self.size_is_lost |= sizes_grid;
            return Ok(());
        }
        let errors = self.findings.errors();
        self.number_line(&names, Some(rule), |this, position, value, token| {
            let field = &fields[position];
            case.values[field.input.index()] = value;
            if !field.sizes_grid() || this.size(field, name(field), value, token) {
                this.check_strict_range(name(field), value, field.bounds, token);
            }
        });
        if sizes_grid && self.findings.errors() > errors {
            self.size_is_lost |= fields.iter().any(|field| {
                field.sets_height && self.height.value.is_none() || field.sets_width && self.width.value.is_none()
            });
        }
        self.pass_line();
        Ok(())
    }

    /// The blank lines that `--strict` wants before a part: one after a grid that nothing else ends.
    pub(super) fn blanks_before(&self, index: usize) -> usize {
        usize::from(
            index > 0 && matches!(self.layout.parts[index - 1], Part::Grid(_)) && self.layout.grid_is_open_ended(),
        )
    }

    /// Takes a stated height or width, and says whether a grid can have it.
    fn size(&mut self, field: &Field, name: &str, value: i64, token: Token) -> bool {
        let other = match (field.sets_height, field.sets_width) {
            (true, true) => value as u64,
            (true, false) => self.width.value.unwrap_or(1) as u64,
            _ => self.height.value.unwrap_or(1) as u64,
        };
        let error = if value < 1 {
            Diagnostic::new(Code::BadSize, format!("the {name} is {value}, but must be at least 1"))
                .label(self.token_excerpt(token), format!("the {name} of case {}", self.number))
        } else if (value as u64).saturating_mul(other) > MAX_CELLS {
            if self.size_is_lost {
                return false;
            }
            let message = format!("a grid this large is past the limit of {MAX_CELLS} cells in a case");
            Diagnostic::new(Code::TooLarge, message)
                .label(self.token_excerpt(token), format!("the {name} of case {}", self.number))
        } else {
            if field.sets_height {
                self.height.set(value as usize, &self.lines, token);
            }
            if field.sets_width {
                self.width.set(value as usize, &self.lines, token);
            }
            return true;
        };
        // `0 0` is one mistake, not two.
        if !std::mem::replace(&mut self.size_is_lost, true) {
            let closing = (value == 0 && are_zeros(self.lines.get(0)))
                .then(|| format!("a line of zeros does not end this input: {}", self.layout_advice()));
            self.report(error.advise_if(closing));
        }
        false
    }

    /// Gives `accept` each number of the next line, with its position, and reports what is wrong with the rest.
    pub(super) fn number_line(
        &mut self,
        names: &[&str],
        rule: Option<RuleId>,
        mut accept: impl FnMut(&mut Self, usize, i64, Token),
    ) {
        let line = String::from_iter(
            characters(self.lines.get(0)).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)),
        );
        let token = |word: &str| Token {
            skip: line[..word.as_ptr() as usize - line.as_ptr() as usize].chars().count(),
            length: word.chars().count(),
        };
        let found = words(&line).count();
        if found != names.len() {
            let (wanted, names) = (count(names.len(), "number"), list(names.iter().map(|&name| name.into()), "and"));
            let error = match count_in(line.as_bytes()) {
                Some(_) => Diagnostic::new(
                    Code::NumberCount,
                    format!("expected {wanted} ({names}), but this line has {found}"),
                ),
                None => Diagnostic::new(
                    Code::NotANumber,
                    format!("expected {wanted} ({names}), but found {}", quote(line.trim())),
                ),
            };
            let error = error.label(
                self.whole_line(),
                if self.number > 0 { format!("in case {}", self.number) } else { "the first line".into() },
            );
            let error = rule.into_iter().fold(error, |error, rule| error.label(self.rules.excerpt(rule), "the layout"));
            return self.report(error.advise(self.layout_advice()));
        }
        self.check_strict_numbers();
        for (position, word) in words(&line).enumerate() {
            let subject = || format!("{}{}", if rule.is_some() { "the " } else { "" }, names[position]);
            match word.parse::<i64>() {
                Ok(value) => accept(self, position, value, token(word)),
                Err(error) if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
                    let error =
                        Diagnostic::new(Code::TooLarge, format!("{} is past the limit of a 64-bit number", subject()));
                    let error = error.label(self.token_excerpt(token(word)), "too many digits");
                    self.report(error);
                }
                Err(_) => {
                    let error = Diagnostic::new(
                        Code::NotANumber,
                        format!("{} is {}, which is not a whole number", subject(), quote(word)),
                    );
                    let help = match word.chars().find(|symbol| !symbol.is_ascii_graphic()) {
                        Some(symbol) => format!("it holds {}; type it again in the digits 0 to 9", describe(symbol)),
                        None => "write it in the digits 0 to 9 alone".into(),
                    };
                    let error = error.label(self.token_excerpt(token(word)), "expected a number");
                    self.report(error.advise(help));
                }
            }
        }
    }

    pub(super) fn token_excerpt(&mut self, token: Token) -> Excerpt {
        self.excerpt(token.skip, token.length)
    }

    /// Reports that the next line belongs to a later part.
    pub(super) fn missing_line(&mut self, what: &str, rule: RuleId, help: Option<String>) {
        if !self.findings.recur((Code::MissingLine, None), 1) {
            let error = Diagnostic::new(Code::MissingLine, format!("case {} is missing {what}", self.number));
            let error = error
                .label(self.whole_line(), "expected it above this line")
                .label(self.rules.excerpt(rule), "the layout");
            self.findings.add_recurring(Some((Code::MissingLine, None)), error.advise_if(help).in_case(self.number));
        }
    }

    pub(super) fn missing_at_end(&mut self, what: &str, rule: RuleId, help: Option<String>) -> Lost {
        if !self.findings.has(Code::MissingLine) || !self.findings.recur((Code::MissingLine, None), 1) {
            let error = Diagnostic::new(
                Code::MissingLine,
                format!("the file ends, and case {} is missing {what}", self.number),
            );
            let error = error.label(self.lines.excerpt_of_end(&self.file), "expected it after this line");
            self.report(error.label(self.rules.excerpt(rule), "the layout").advise_if(help));
        }
        Lost
    }
}
