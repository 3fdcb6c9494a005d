//! Lines of whole numbers.

use super::findings::Mistake;
use super::labels::{Entry, Scanner, entries, is_separator};
use super::{Lines, Lost, Reader, building};
use crate::diagnostic::words::{count, describe, list, quote};
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::{Case, Field, Framing, InputId, Part, Position, RuleId};
use crate::support::limits::MAX_CELLS;
use std::fmt::Arguments;
use std::io::Read;

pub const NUMBER_OF_CASES: &str = "the number of cases";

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
    position: Position,
    /// The text around it, and where it stands in that.
    text: Vec<u8>,
    token: Token,
}

impl Stated {
    pub fn set<R: Read>(&mut self, value: usize, lines: &Lines<R>, token: Token) {
        self.value = Some(value);
        self.position = lines.position(token.skip);
        let (text, skip) = lines.text_around(token.skip);
        self.token = Token { skip, ..token };
        self.text.clear();
        self.text.extend_from_slice(text);
    }

    pub fn excerpt(&self, file: &str) -> Excerpt {
        Excerpt::new(file, &[&self.text], 0, self.position.line, self.token.skip, self.token.length)
            .reported_after(self.position.skip)
    }

    /// Whether both are the one number, as for `size`.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

/// Whether a word is a whole number, of any size.
pub fn is_number(word: &[u8]) -> bool {
    let digits = if let [b'-' | b'+', digits @ ..] = word { digits } else { word };
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

#[inline]
pub fn parse_number(word: &[u8]) -> Option<i64> {
    // Nearly every cell is a few digits, which need no check for UTF-8, a sign or overflow.
    if (1..=i64::MAX.ilog10() as usize).contains(&word.len()) && word.iter().all(u8::is_ascii_digit) {
        return Some(word.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')));
    }
    str::from_utf8(word).ok()?.parse().ok()
}

/// How many numbers a line holds, if it holds nothing else.
pub fn count_in(line: &[u8]) -> Option<usize> {
    let mut scanner = Scanner::new(line);
    for count in 0.. {
        scanner.take_while(is_separator);
        match scanner.word().text {
            [] => return Some(count),
            word if is_number(word) => {}
            _ => break,
        }
    }
    None
}

/// As `count_in`, but the numbers may have labels.
pub fn count_labelled(line: &[u8], names: &[&str]) -> Option<usize> {
    entries(line, names).try_fold(0, |count, entry| is_number(entry.number.text).then_some(count + 1))
}

pub fn are_zeros(line: &[u8], names: &[&str]) -> bool {
    let mut entries = entries(line, names).peekable();
    entries.peek().is_some() && entries.all(|entry| parse_number(entry.number.text) == Some(0))
}

fn bad_number(subject: &Arguments, word: &str, place: Excerpt) -> Diagnostic {
    if is_number(word.as_bytes()) {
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

    /// Whether a line could give these names their numbers, or begin to.
    pub(super) fn may_give(&self, names: &[&str], line: usize) -> bool {
        if self.parts_may_share_lines() && self.opens_with_number(names[0], line) {
            return true;
        }
        let mut entries = entries(self.lines.get(line), names);
        names.iter().all(|_| entries.next().is_some_and(|entry| is_number(entry.number.text)))
            && entries.next().is_none()
    }

    pub(super) fn numbers(&mut self, part: usize, fields: &[Field], rule: RuleId, case: &mut Case) -> Result<(), Lost> {
        let names = self.names_of(fields);
        let what = || format!("the line {}", quote(names.join(" ")));
        self.lines.longest_row = None;
        if !self.skip_spaces(self.blanks_before(part))? {
            return Err(self.missing_at_end(&what(), rule, None));
        }
        let text = self.trimmed(0);
        let may_be_numbers = matches!(text, [b'0'..=b'9' | b'-', ..]) || self.fits(part, 0) || text.contains(&b' ');
        if !may_be_numbers && self.fits_after(part, 0) {
            self.missing_line(&what(), rule, None);
            self.size_is_lost |= fields.iter().any(Field::sizes_grid);
            self.value_is_lost = true;
            return Ok(());
        }
        let accept = |this: &mut Self, index: usize, value, token| {
            let field = &fields[index];
            if !case.given.contains(&field.input) {
                case.values[field.input.index()] = value;
            }
            if !case.given.contains(&field.input) && this.layout.layers.are_counted_by(field.input) {
                this.depth.set(value.max(0) as usize, &this.lines, token);
            }
            // Once there is a grid, the sizes are its own.
            if !this.has_grid && field.sets_height && field.sets_width {
                case.values[InputId::HEIGHT.index()] = value;
                case.values[InputId::WIDTH.index()] = value;
            } else if this.has_grid {
                building::set_size_names(case);
            }
            if !field.sizes_grid() || this.take_size(field, names[index], value, token) {
                this.check_strict_range(names[index], value, field.bounds, token);
            }
        };
        if self.is_line_of_its_own(names.len()) {
            self.number_line(&names, Some(rule), accept);
            self.pass_line();
        } else {
            self.spread_numbers(part, &names, rule, accept)?;
        }
        let was_refused = |field: &Field| {
            field.sets_height && self.height.value.is_none() || field.sets_width && self.width.value.is_none()
        };
        self.size_is_lost |= fields.iter().any(was_refused);
        Ok(())
    }

    /// The blank lines that `--strict` wants before a part: one after a grid or lines that nothing else ends.
    pub(super) fn blanks_before(&self, part: usize) -> usize {
        self.layout.is_open_ended_before(part).into()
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
        // `0 0` is one mistake, not two, and so is a closing `0 O`.
        let may_close = value == 0 && self.value_is_lost && self.layout.framing == Framing::UntilZeros;
        if std::mem::replace(&mut self.size_is_lost, true) || may_close {
            return false;
        }
        let mut error = if value < 1 {
            Diagnostic::new(Code::BadSize, format!("the {name} is {value}, but must be at least 1"))
        } else {
            Diagnostic::new(
                Code::TooLarge,
                format!("a grid this large is past the limit of {MAX_CELLS} cells in a case"),
            )
        };
        if are_zeros(self.lines.get(0), &[]) {
            error = error.advise(format!("a line of zeros does not end this input: {}", self.layout_advice()));
        }
        let here = self.token_excerpt(token);
        self.report(error.label(here, format!("the {name} of case {}", self.number)));
        false
    }

    /// Gives `accept` each number of the next line, with its index, and reports what is wrong with the rest. With no
    /// rule, it is the number of cases.
    pub(super) fn number_line(
        &mut self,
        names: &[&str],
        rule: Option<RuleId>,
        mut accept: impl FnMut(&mut Self, usize, i64, Token),
    ) {
        let line = self.lines.get(0).to_vec();
        if entries(&line, names).take(names.len() + 1).count() != names.len() {
            let found = match count_labelled(&line, names) {
                Some(found) => (Code::NumberCount, format!("this line has {found}")),
                None => (Code::NotANumber, format!("found {}", quote(String::from_utf8_lossy(&line).trim()))),
            };
            return self.wrong_numbers(found, names, rule);
        }
        self.check_strict_numbers();
        let mut values = Vec::with_capacity(names.len());
        for (index, Entry { label, number }) in entries(&line, names).enumerate() {
            if let Some(label) = label {
                self.check_label(label.word.token, names[index]);
            }
            let (article, name) = if rule.is_some() { ("the ", names[index]) } else { ("", NUMBER_OF_CASES) };
            let value = self.number_named(&format_args!("{article}{name}"), number.text, number.token);
            values.extend(value.map(|value| (index, value, number.token)));
        }
        values.into_iter().for_each(|(index, value, token)| accept(self, index, value, token));
    }

    /// The number that a word of the next line spells, or else `None` and an error about `subject`.
    pub(super) fn number_named(&mut self, subject: &Arguments, word: &[u8], token: Token) -> Option<i64> {
        let number = parse_number(word);
        if number.is_none() {
            let here = self.token_excerpt(token);
            self.report(bad_number(subject, &String::from_utf8_lossy(word), here));
            self.value_is_lost = true;
        }
        number
    }

    /// Numbers go by their order and not by their labels, so a label that names another of them earns a warning.
    pub(super) fn check_label(&mut self, label: Token, name: &str) {
        self.strict_label(label);
        let mut scanner = Scanner::new(self.lines.get(0));
        while scanner.skip < label.skip && scanner.take(|_| true) {}
        let word = scanner.take_while(|symbol| symbol.is_alphanumeric() || symbol == '_').text;
        let other = self.names_of_all_fields().find(|other| other.as_bytes() == word && *other != name);
        if let Some(other) = other
            && !self.findings.has(Code::OtherLabel)
        {
            let message = format!("this number is labelled {}, but is read as {}", quote(other), quote(name));
            let warning = Diagnostic::new(Code::OtherLabel, message)
                .label(self.token_excerpt(label), format!("{} comes here", quote(name)))
                .advise(format!("numbers go by their order: {}", self.layout_advice()));
            self.report(warning);
        }
    }

    fn names_of_all_fields(&self) -> impl Iterator<Item = &'r str> + use<'r, R> {
        let table = &self.rules.table;
        let listed = table
            .layout
            .parts
            .iter()
            .flat_map(|part| if let Part::Lines { fields, .. } = part { &fields[..] } else { &[] });
        let read = table.layout.fields().map(|field| table.inputs[field.input.index()].as_str());
        read.chain(listed.map(|field| field.name.as_str()))
    }

    pub(super) fn too_many_numbers(&mut self, names: &[&str], rule: RuleId) {
        self.wrong_numbers((Code::NumberCount, "more follow".into()), names, Some(rule));
    }

    fn wrong_numbers(&mut self, (code, found): (Code, String), names: &[&str], rule: Option<RuleId>) {
        self.value_is_lost = true;
        let listed =
            if rule.is_some() { list(names.iter().map(|&name| name.into()), "and") } else { NUMBER_OF_CASES.into() };
        let error = Diagnostic::new(code, format!("expected {} ({listed}), but {found}", count(names.len(), "number")));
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
