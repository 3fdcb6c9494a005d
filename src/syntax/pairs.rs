//! A cursor over the children of a pest pair, and the reading of single tokens.

use super::Rule;
use super::ast::{Name, Spanned};
use crate::diagnostic::words::{count, quote};
use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use pest::iterators::Pairs;

pub type Built<T> = Result<T, Diagnostic>;

pub struct Parts<'a> {
    pub rule: Rule,
    pub span: Span,
    pub sources: &'a Sources,
    /// Where in the file the parsed line starts.
    base: usize,
    children: Pairs<'a, Rule>,
}

impl<'a> Iterator for Parts<'a> {
    type Item = Self;

    fn next(&mut self) -> Option<Self> {
        let pair = self.children.next()?;
        let start = self.base + pair.as_span().start();
        // pest counts the white space before an optional part that is absent.
        let span = Span { source: self.span.source, start, end: start + pair.as_str().trim_end().len() };
        let span = if pair.as_rule() == Rule::literal || pair.as_rule() == Rule::row {
            Span { end: start + pair.as_str().len(), ..span }
        } else {
            span
        };
        Some(Self { rule: pair.as_rule(), span, sources: self.sources, base: self.base, children: pair.into_inner() })
    }
}

impl<'a> Parts<'a> {
    pub fn new(children: Pairs<'a, Rule>, sources: &'a Sources, span: Span) -> Self {
        Self { rule: Rule::EOI, span, sources, base: span.start, children }
    }

    /// The next child, which the grammar guarantees.
    pub fn child(&mut self) -> Self {
        self.next().expect("the grammar puts a part here")
    }

    /// The next child, if it is a `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Self> {
        (self.children.peek()?.as_rule() == rule).then(|| self.child())
    }

    pub fn has(&mut self, rule: Rule) -> bool {
        self.optional(rule).is_some()
    }

    /// The next child that is a `rule`, passing over keywords and marks.
    pub fn seek(&mut self, rule: Rule) -> Self {
        self.find(|part| part.rule == rule).expect("the grammar puts this part here")
    }

    /// Builds each remaining child that is a `rule`.
    pub fn all<T>(&mut self, rule: Rule, build: impl FnMut(Self) -> Built<T>) -> Built<Vec<T>> {
        self.filter(|part| part.rule == rule).map(build).collect()
    }

    pub fn text(&self) -> &'a str {
        self.sources.text(self.span)
    }

    pub fn spanned<T>(&self, node: T) -> Spanned<T> {
        Spanned { node, span: self.span }
    }

    pub fn name(&self) -> Name {
        self.spanned(self.text().to_owned())
    }

    pub fn error(&self, code: Code, message: impl AsRef<str>, label: &str) -> Diagnostic {
        Diagnostic::new(code, message).label(self.sources.excerpt(self.span), label)
    }

    pub fn integer(&self) -> Built<i64> {
        self.text().parse().map_err(|_| {
            self.error(Code::BadNumber, format!("{} is too large", quote(self.text())), "does not fit in 64 bits")
                .advise(format!("numbers go from {} to {}", i64::MIN, i64::MAX))
        })
    }

    pub fn glyph(&self) -> Built<char> {
        let symbols = self.unescaped()?;
        let mut each = symbols.chars();
        if let (Some(symbol), None) = (each.next(), each.next()) {
            return Ok(symbol);
        }
        let found = count(symbols.chars().count(), "character");
        let error =
            self.error(Code::BadGlyph, format!("a glyph is one character, but this has {found}"), "not one glyph");
        Err(error.advise(match symbols.is_empty() {
            true => "write a space as `' '` and a single quote as `'\\''`".into(),
            false if matches!(symbols.get(1..symbols.len() - 1), Some("-" | "..")) => {
                format!("write a range as `'{}'..'{}'`", &symbols[..1], &symbols[symbols.len() - 1..])
            }
            false if symbols.is_ascii() => {
                format!("list several glyphs in double quotes: {}", quote(format!("\"{symbols}\"")))
            }
            false => "accents, flags and some emoji are several characters joined; choose a single one".into(),
        }))
    }

    /// What a quoted token, or a literal part of a template, stands for.
    pub fn unescaped(&self) -> Built<String> {
        let quotes = usize::from(self.rule != Rule::literal);
        let end = self.span.end - quotes;
        let mut rest = &self.text()[quotes..self.text().len() - quotes];
        let mut meaning = String::new();
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '\\' if rest.starts_with("\\u{") => rest.find('}').map_or(2, |close| close + 1),
                '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
                '{' | '}' if self.rule == Rule::literal => 2,
                _ => first.len_utf8(),
            };
            let written = &rest[..length];
            let symbol = match written {
                "\\n" => Some('\n'),
                "\\\\" | "\\'" | "\\\"" => written.chars().next_back(),
                _ if first != '\\' => Some(first),
                _ => (written.strip_prefix("\\u{").and_then(|digits| digits.strip_suffix('}')))
                    .and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)),
            };
            let span = Span { start: end - rest.len(), end: end - rest.len() + length, ..self.span };
            meaning.push(symbol.ok_or_else(|| {
                Diagnostic::new(Code::Syntax, format!("{} is not an escape", quote(written)))
                    .label(self.sources.excerpt(span), "stands for no character")
                    .advise(r#"the escapes are `\\`, `\'`, `\"`, `\n`, and `\u{2588}` with a character's number in hexadecimal"#)
            })?);
            rest = &rest[length..];
        }
        Ok(meaning)
    }
}
