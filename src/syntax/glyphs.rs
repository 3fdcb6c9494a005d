//! Says what to write for something that looks like one glyph but is several characters.

use crate::diagnostic::words::{count, describe, glyph_list, list, quote};
use crate::diagnostic::{Code, Finding, Span};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// The error for single quotes around anything but one character.
pub fn not_one_glyph(text: &str, span: Span) -> Finding {
    let symbols: Vec<char> = text.chars().collect();
    let listed = quote(format!("\"{text}\""));
    let help = match symbols[..] {
        [] => "write a space as `' '` and a single quote as `'\\''`".into(),
        [first, '-', last] | [first, '.', '.', last] => format!("write a range as `'{first}'..'{last}'`"),
        _ if text.parse::<u64>().is_ok() => format!("{}\nfor several glyphs, write {listed}", number_advice(text)),
        _ => lookalike_advice(text).unwrap_or_else(|| format!("list several glyphs in double quotes: {listed}")),
    };
    let message = format!("a glyph is one character, but this has {}", count(symbols.len(), "character"));
    Finding::new(Code::BadGlyph, message).label(span, "not one glyph").advise(help)
}

/// The warning for a list in which several characters are drawn as one. `written` is its text between the quotes, so
/// an escape, which is drawn apart, is taken as meant.
pub fn joined_glyphs(written: &str, span: Span) -> Option<Finding> {
    let cluster = first_cluster(written)?;
    let message = format!("{} looks like one glyph, but is {}", quote(cluster), cluster.chars().count());
    let warning = Finding::new(Code::JoinedGlyphs, message).label(span, "each is a glyph, and fills a cell of its own");
    Some(warning.advise(cluster_advice(cluster)))
}

/// Advice for a text that was probably meant as fewer glyphs than it has characters.
pub fn lookalike_advice(text: &str) -> Option<String> {
    if text.starts_with('-') && text.parse::<i64>().is_ok() {
        return Some(number_advice(text));
    }
    first_cluster(text).map(cluster_advice)
}

fn number_advice(number: &str) -> String {
    format!("for a cell that is the number {number}, write `{number}` with no quotes, and the other digits likewise")
}

/// The first grapheme cluster of several characters, such as an emoji sequence or a letter with a combining mark.
fn first_cluster(text: &str) -> Option<&str> {
    text.graphemes(true).find(|cluster| cluster.chars().count() > 1)
}

fn cluster_advice(cluster: &str) -> String {
    let parts = list(cluster.chars().map(describe), "and");
    let single = glyph_list(cluster.nfc().take(1));
    format!("{} is {parts}\nwrite a single character such as {single}, both here and in the grid", quote(cluster))
}
