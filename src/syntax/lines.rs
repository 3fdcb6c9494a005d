//! Finds where each statement's line ends, and how deep it nests, before pest recurses into it.

use crate::diagnostic::Span;
use crate::support::limits::MAX_NESTING;

pub struct Extent {
    /// From the first token to the last, over any lines that a comma joins.
    pub span: Span,
    /// The offset at which it first nests too deep.
    pub too_deep: Option<usize>,
}

/// The first line with a token at or after `position`.
pub fn next(text: &str, source: usize, mut position: usize) -> Option<Extent> {
    let end_of_line = |from: usize| text[from..].find('\n').map_or(text.len(), |length| from + length);
    loop {
        position += text[position..].find(|symbol: char| !symbol.is_whitespace())?;
        match text.as_bytes()[position] {
            b'#' => position = end_of_line(position),
            // A test's row is taken as it stands: it may hold `#`, quotes or a final comma.
            b'|' => {
                return Some(Extent {
                    span: Span { source, start: position, end: end_of_line(position) },
                    too_deep: None,
                });
            }
            _ => break,
        }
    }
    Some(statement(text, source, position))
}

fn statement(text: &str, source: usize, start: usize) -> Extent {
    let mut extent = Extent { span: Span { source, start, end: start }, too_deep: None };
    // Only `print` has expressions inside quotes.
    let has_holes = text[start..].starts_with("print");
    let (mut quote, mut in_hole, mut in_comment, mut goes_on, mut depth) = (None, false, false, false, 0_usize);
    let mut symbols = text[start..].char_indices().map(|(offset, symbol)| (start + offset, symbol)).peekable();
    while let Some((mut offset, mut symbol)) = symbols.next() {
        match (symbol, quote) {
            ('\n', None) if goes_on => in_comment = false,
            ('\n', _) => break,
            _ if in_comment => {}
            ('#', None) => in_comment = true,
            ('\'' | '"', None) => quote = Some(symbol),
            ('(', None) => depth += 1,
            (')', None) => depth = depth.saturating_sub(1),
            ('}', None) if in_hole => (quote, in_hole) = (Some('"'), false),
            ('\\', Some(_)) => {
                (offset, symbol) = symbols.next_if(|&(_, next)| next != '\n').unwrap_or((offset, symbol))
            }
            ('{', Some('"')) if has_holes => match symbols.next_if(|&(_, next)| next == '{') {
                Some((second, _)) => offset = second,
                None => (quote, in_hole) = (None, true),
            },
            (_, Some(open)) if symbol == open => quote = None,
            _ => {}
        }
        if !in_comment && !symbol.is_whitespace() {
            extent.span.end = offset + symbol.len_utf8();
            goes_on = symbol == ',' && quote.is_none();
        }
        if depth > MAX_NESTING {
            extent.too_deep.get_or_insert(offset);
        }
    }
    extent
}
