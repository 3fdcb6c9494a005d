//! Where lines may break.

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

/// Columns in a line of an account. A page breaks its own lines.
pub const WIDTH: usize = if crate::support::IN_PLAYGROUND { 100_000 } else { 100 };

fn options<'a>(width: usize, separator: WordSeparator) -> Options<'a> {
    Options::new(width)
        .word_separator(separator)
        .word_splitter(WordSplitter::NoHyphenation)
        .wrap_algorithm(WrapAlgorithm::FirstFit)
        .break_words(false)
}

/// Words, with a position such as "(4, 17)" as one, and likewise "rain = 4".
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut previous = [' '; 2];
    let mut following = line.chars().skip(1).zip(line.chars().skip(2));
    let ends_word = move |symbol: char| {
        let is_in_position = previous[0].is_ascii_digit() && previous[1] == ',';
        let is_beside_equals = following.next() == Some(('=', ' ')) || previous == [' ', '='];
        previous = [previous[1], symbol];
        symbol == ' ' && !is_in_position && !is_beside_equals
    };
    Box::new(line.split_inclusive(ends_word).map(Word::from))
}

/// Breaks a text into lines, the first after `first` and the others after `rest`.
pub fn wrap(text: &str, first: &str, rest: &str, width: usize) -> String {
    textwrap::fill(text, options(width, WordSeparator::Custom(words)).initial_indent(first).subsequent_indent(rest))
        + "\n"
}

/// One point of an account.
pub fn point(text: &str) -> String {
    wrap(text, "  ", "    ", WIDTH)
}

/// Sets entries side by side, and breaks lines only between them.
pub fn side_by_side(entries: &[String], width: usize) -> String {
    const GAP: &str = "   ";
    let separator = WordSeparator::Custom(|line| Box::new(line.split_inclusive(GAP).map(Word::from)));
    textwrap::fill(&entries.join(GAP), options(width, separator)) + "\n"
}

#[test]
fn a_position_and_an_entry_stay_in_one_piece() {
    assert_eq!(wrap("door at (4, 17), shut", "- ", "  ", 14), "- door at\n  (4, 17),\n  shut\n");
    assert_eq!(wrap("with rain = 4", "", "", 10), "with\nrain = 4\n");
    assert_eq!(side_by_side(&["a b".into(), "c d".into(), "e f".into()], 13), "a b   c d\ne f\n");
}
