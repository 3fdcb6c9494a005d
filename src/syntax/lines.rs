//! Splits a file into lines and comments, and finds how deep each line nests before pest recurses into it.

use super::ast::Trivia;
use crate::diagnostic::Span;
use crate::support::limits::MAX_NESTING;
use unicode_ident::is_xid_continue;

pub struct Extent {
    /// From the first token to the last, over any lines that a comma or an open bracket joins.
    pub span: Span,
    pub comments: Vec<Span>,
    /// The first bracket that nests too deep.
    pub too_deep: Option<Span>,
}

#[derive(Clone)]
pub struct Scanner<'a> {
    text: &'a str,
    source: usize,
    /// Between calls, the start of a line of the file.
    position: usize,
}

/// Whether parsing a line could overflow the stack.
pub fn nests_too_deep(line: &str) -> bool {
    Scanner::new(line, 0).line().is_some_and(|extent| extent.too_deep.is_some())
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, source: usize) -> Self {
        Self { text, source, position: 0 }
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    /// The text of `span`, with any comment after it.
    pub fn to_line_end(&self, span: Span) -> &'a str {
        &self.text[span.start..self.line_end(span.end)]
    }

    /// Passes over the lines that hold no token.
    pub fn trivia(&mut self) -> Vec<Trivia> {
        let mut trivia = Vec::new();
        while self.position < self.text.len() {
            let span = self.unindented(self.position);
            trivia.push(match self.text(span) {
                "" => Trivia::Blank(span),
                text if text.starts_with('#') => Trivia::Comment(span),
                text if text.starts_with("```") => Trivia::CodeFence(span),
                _ => break,
            });
            self.position = span.end + 1;
        }
        trivia
    }

    /// The line after the trivia, unless the file ends there.
    pub fn line(&mut self) -> Option<Extent> {
        if self.position >= self.text.len() {
            return None;
        }
        let span = self.unindented(self.position);
        // A test's row is taken as it stands: it may hold `#`, quotes or a final comma.
        if self.text(span).starts_with('|') {
            self.position = span.end + 1;
            return Some(Extent { span, comments: Vec::new(), too_deep: None });
        }
        self.position = span.start;
        Some(self.statement())
    }

    /// The text of the next line.
    pub fn peek(&self) -> &'a str {
        let mut ahead = self.clone();
        ahead.trivia();
        ahead.line().map_or("", |extent| self.text(extent.span))
    }

    /// Ends the line just read at `end`, and goes back to the line of the file after that.
    pub fn cut(&mut self, extent: &mut Extent, end: usize) {
        self.position = self.line_end(end) + 1;
        extent.span.end = end;
        extent.comments.retain(|comment| comment.start < self.position);
    }

    /// The stretches between the comments of a line that does not parse.
    pub fn unparsed_tokens(&self, extent: &Extent) -> Vec<Span> {
        let mut tokens = Vec::new();
        let mut start = extent.span.start;
        for comment in extent.comments.iter().filter(|comment| comment.start < extent.span.end) {
            tokens.push(self.span(start, comment.start));
            start = comment.end;
        }
        tokens.push(self.span(start, extent.span.end));
        tokens
    }

    fn statement(&mut self) -> Extent {
        let mut extent = Extent { span: self.span(self.position, self.position), comments: Vec::new(), too_deep: None };
        // Only `print` has expressions inside quotes.
        let has_holes = self.text[self.position..].starts_with("print");
        let mut open_quote = None;
        let mut in_hole = false;
        // For the line and each open bracket, the `if`s since its last comma. pest recurses into each of them.
        let mut ifs = vec![0_usize];
        let mut goes_on = false;
        while let Some(symbol) = self.take_if(|_| true) {
            let start = self.position - symbol.len_utf8();
            match (symbol, open_quote) {
                ('\n', None) if ifs.len() > 1 && !in_hole && self.next_is_indented() => continue,
                ('\n', _) if !goes_on => break,
                _ if symbol.is_whitespace() => continue,
                ('#', None) => {
                    self.position = self.line_end(start);
                    extent.comments.push(self.span(start, self.position));
                    continue;
                }
                ('\'' | '"', None) => open_quote = Some(symbol),
                ('(', None) => ifs.push(0),
                (')', None) => ifs.truncate((ifs.len() - 1).max(1)),
                (',', None) => *ifs.last_mut().expect("the line has an entry") = 0,
                ('i', None) if self.is_word_at(start, "if") => *ifs.last_mut().expect("the line has an entry") += 1,
                ('}', None) if in_hole => {
                    open_quote = Some('"');
                    in_hole = false;
                }
                ('\\', Some(_)) => {
                    self.take_if(|escaped| escaped != '\n');
                }
                ('{', Some('"')) if has_holes => {
                    let is_doubled = self.take_if(|next| next == '{').is_some();
                    if !is_doubled {
                        open_quote = None;
                        in_hole = true;
                    }
                }
                (_, Some(quote)) if symbol == quote => open_quote = None,
                _ => {}
            }
            extent.span.end = self.position;
            goes_on = symbol == ',' && open_quote.is_none();
            if matches!(symbol, '(' | 'i')
                && extent.too_deep.is_none()
                && (ifs.len() - 1).max(ifs.iter().sum::<usize>() / 2) > MAX_NESTING
            {
                extent.too_deep = Some(self.span(start, self.position));
            }
        }
        extent
    }

    fn next_is_indented(&self) -> bool {
        self.text[self.position..].starts_with(|first: char| first != '\n' && first.is_whitespace())
    }

    fn is_word_at(&self, start: usize, word: &str) -> bool {
        let is_whole =
            |after: &str| !after.starts_with(is_xid_continue) && !self.text[..start].ends_with(is_xid_continue);
        self.text[start..].strip_prefix(word).is_some_and(is_whole)
    }

    fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let symbol = self.text[self.position..].chars().next().filter(|&symbol| wanted(symbol))?;
        self.position += symbol.len_utf8();
        Some(symbol)
    }

    fn unindented(&self, start: usize) -> Span {
        let end = self.line_end(start);
        self.span(end - self.text[start..end].trim_start().len(), end)
    }

    fn line_end(&self, from: usize) -> usize {
        self.text[from..].find('\n').map_or(self.text.len(), |length| from + length)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { source: self.source, start, end }
    }
}
