//! What each word of the language means, in a line.

/// A line for each word: itself, how it is used and what it means, with tabs between.
const WORDS: &str = include_str!("../../grammar/words.tsv");

#[derive(Clone, Copy)]
pub struct Entry {
    pub word: &'static str,
    pub usage: &'static str,
    pub meaning: &'static str,
}

pub fn entries() -> impl Iterator<Item = Entry> {
    WORDS.lines().filter_map(|line| {
        let mut parts = line.split('\t');
        Some(Entry { word: parts.next()?, usage: parts.next()?, meaning: parts.next()? })
    })
}

pub fn entry(word: &str) -> Option<Entry> {
    entries().find(|entry| entry.word == word)
}
