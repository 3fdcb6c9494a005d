//! A cursor over the children of a pest pair, and the reading of single tokens.

use super::ast::{Name, Spanned};
use super::{Rule, glyphs};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use pest::iterators::Pairs;

pub type Built<T> = Result<T, Finding>;

#[derive(Clone)]
pub struct Parts<'a> {
    pub rule: Rule,
    pub span: Span,
    pub text: &'a str,
    /// The brackets and prefix operators around it. Its children inherit this.
    pub depth: usize,
    line: Span,
    children: Pairs<'a, Rule>,
}

/// The leaves of the parse of `line`.
pub fn tokens(pairs: Pairs<Rule>, line: Span) -> Vec<Span> {
    let leaves = pairs.flatten().filter(|pair| pair.as_rule() != Rule::EOI && pair.clone().into_inner().is_empty());
    leaves.map(|leaf| line.part(leaf.as_span().start(), leaf.as_str().len())).collect()
}

impl Iterator for Parts<'_> {
    type Item = Self;

    fn next(&mut self) -> Option<Self> {
        let pair = self.children.next()?;
        let rule = pair.as_rule();
        let text = match rule {
            Rule::literal | Rule::row => pair.as_str(),
            // pest counts the white space before an optional part that is absent.
            _ => pair.as_str().trim_end(),
        };
        let span = self.line.part(pair.as_span().start(), text.len());
        Some(Self { rule, span, text, depth: self.depth, line: self.line, children: pair.into_inner() })
    }
}

impl<'a> Parts<'a> {
    pub fn new(children: Pairs<'a, Rule>, line: Span) -> Self {
        Self { rule: Rule::EOI, span: line, text: children.as_str(), depth: 0, line, children }
    }

    /// The next child, which the grammar guarantees.
    pub fn child(&mut self) -> Self {
        self.next().expect("the grammar puts a part here")
    }

    /// The next child, if it is a `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Self> {
        if self.children.peek()?.as_rule() == rule { self.next() } else { None }
    }

    /// Takes the next child if it is a `rule`, and says whether it was.
    pub fn has(&mut self, rule: Rule) -> bool {
        self.optional(rule).is_some()
    }

    /// Builds the child after `keyword`, if that comes next.
    pub fn after<T>(&mut self, keyword: Rule, build: impl FnOnce(Self) -> Built<T>) -> Built<Option<T>> {
        if self.has(keyword) { build(self.child()).map(Some) } else { Ok(None) }
    }

    /// The next child that is a `rule`, passing over keywords and marks.
    pub fn seek(&mut self, rule: Rule) -> Self {
        self.find(|part| part.rule == rule).expect("the grammar puts this part here")
    }

    /// Builds each remaining child that is a `rule`.
    pub fn all<T>(&mut self, rule: Rule, build: impl FnMut(Self) -> Built<T>) -> Built<Vec<T>> {
        self.filter(|part| part.rule == rule).map(build).collect()
    }

    pub fn spanned<T>(&self, node: T) -> Spanned<T> {
        Spanned { node, span: self.span }
    }

    pub fn name(&self) -> Name {
        self.spanned(self.text.to_owned())
    }

    pub fn integer(&self) -> Built<i64> {
        self.text.parse().map_err(|_| {
            Finding::new(Code::BadNumber, format!("{} is too large", quote(self.text)))
                .label(self.span, "does not fit in 64 bits")
                .advise(format!("numbers go from {} to {}", i64::MIN, i64::MAX))
        })
    }

    pub fn glyph(&self) -> Built<char> {
        let text = self.unescaped()?;
        text.parse().map_err(|_| glyphs::not_one_glyph(&text, self.span))
    }

    /// What a quoted token, or a literal part of a template, stands for.
    pub fn unescaped(&self) -> Built<String> {
        let is_template = self.rule == Rule::literal;
        let quote_length = if is_template { 0 } else { 1 };
        let end = self.text.len() - quote_length;
        let mut offset = quote_length;
        let mut meaning = String::new();
        while let Some(first) = self.text[offset..end].chars().next() {
            let rest = &self.text[offset..end];
            let length = match first {
                '\\' if rest.starts_with("\\u{") => rest.find('}').map_or(2, |close| close + 1),
                '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
                '{' | '}' if is_template => 2,
                _ => first.len_utf8(),
            };
            meaning.push(if first == '\\' { escape(&rest[..length], self.span.part(offset, length))? } else { first });
            offset += length;
        }
        Ok(meaning)
    }
}

fn escape(written: &str, span: Span) -> Built<char> {
    const HELP: &str =
        r#"the escapes are `\\`, `\'`, `\"`, `\n`, and `\u{2588}` with a character's number in hexadecimal"#;
    let numbered = || {
        let digits = written.strip_prefix("\\u{")?.strip_suffix('}')?;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    };
    let symbol = match written {
        "\\n" => Some('\n'),
        "\\\\" | "\\'" | "\\\"" => written.chars().next_back(),
        _ => numbered(),
    };
    symbol.ok_or_else(|| {
        let message = format!("{} is not an escape", quote(written));
        Finding::new(Code::Syntax, message).label(span, "stands for no character").advise(HELP)
    })
}
