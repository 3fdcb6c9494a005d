//! The words that may come next. Where no name may, the grammar itself says which keywords can.

use super::names::{SIZES, Species};
use super::{Document, glossary};
use crate::compile::{bundled, colour_names};
use crate::diagnostic::Span;
use crate::syntax::ast::Keyword;
use crate::syntax::tokens::{Kind, lex, may_begin_with};
use std::ops::Range;
use unicode_ident::is_xid_continue;

/// The words that begin a term or an expression. The grammar cannot tell them from names.
const TERMS: &str = "at near next all matching not if value row column layer height width depth cost never heading facing boxed \
    min max abs sum product count bisect";
const QUESTIONS: &str = "least solvable most reachable plays cheapest";
const HOLES: &str = "answer case route grid list lines";
const PLACES: &str = "border cell here outside";

/// Each word is tried by parsing the statement so far, which would be slow for a longer one.
const LONGEST_STATEMENT: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "playground", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Sort {
    Keyword,
    Tile,
    Item,
    Value,
    Ruleset,
    Colour,
}

#[derive(Debug)]
#[cfg_attr(feature = "playground", derive(serde::Serialize))]
pub struct Completion {
    pub word: String,
    pub sort: Sort,
    /// How it is used or defined, in a line, and what it means.
    pub usage: String,
    pub meaning: String,
}

/// What stands before the word that is being typed.
struct Context<'a> {
    block: Option<Keyword>,
    /// From the start of its statement.
    before: &'a str,
    words: Vec<&'a str>,
    /// The variables of its loops, which are written after their uses, in a statement that may not parse yet.
    counters: Vec<&'a str>,
    at: Span,
}

fn keywords<'a>(words: impl Iterator<Item = &'a str>) -> Vec<Completion> {
    let completion = |entry: glossary::Entry| Completion {
        word: entry.word.into(),
        sort: Sort::Keyword,
        usage: entry.usage.into(),
        meaning: entry.meaning.into(),
    };
    words.filter_map(glossary::entry).map(completion).collect()
}

fn plain(word: &str, sort: Sort, meaning: &str) -> Completion {
    Completion { word: word.into(), sort, usage: String::new(), meaning: meaning.into() }
}

impl Document<'_> {
    /// The part of a word that has been typed up to an offset, and what it may become.
    pub fn completions(&self, offset: usize) -> (Range<usize>, Vec<Completion>) {
        let text = &self.text()[..offset];
        let is_parent =
            text.trim_end_matches(|symbol| is_xid_continue(symbol) || symbol == '-').trim_end().ends_with(" extends");
        let start = text.trim_end_matches(|symbol| is_xid_continue(symbol) || is_parent && symbol == '-').len();
        (start..offset, self.context(start).map_or_else(Vec::new, |context| self.offers(&context)))
    }

    /// `None` in a comment, a quote or a row.
    fn context(&self, start: usize) -> Option<Context<'_>> {
        let (text, line) = (self.text(), self.line_at(start));
        let row_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let own = line.filter(|line| line.span.end >= row_start || self.word(line.span).ends_with(','));
        let first = own.map_or(start - text[row_start..start].trim_start().len(), |line| line.span.start);
        // A line on which the cursor begins may be the `}` that closes its block.
        let is_closed = |span: Span| span.start < start && self.word(span) == "}";
        let opens = |span: Span| own.is_none() && self.word(span).ends_with('{');
        let block = line
            .filter(|line| line.is_in_block && !is_closed(line.span) || opens(line.span))
            .and_then(|line| line.keyword);
        let before = &text[first..start];
        let is_in_comment = own
            .is_some_and(|line| line.comments.iter().any(|comment| (comment.start + 1..=comment.end).contains(&start)));
        if is_in_comment || before.starts_with(['#', '|']) || before.len() > LONGEST_STATEMENT {
            return None;
        }
        let mut tokens = lex(text, Span { source: 0, start: first, end: start });
        if let Some(last) = tokens.last().filter(|last| matches!(last.kind, Kind::Text | Kind::Glyph)) {
            let quoted = self.word(last.span);
            if quoted.len() == 1 || !quoted.ends_with(&quoted[..1]) {
                let hole =
                    quoted.rfind('{').filter(|&brace| before.starts_with("print") && !quoted[brace..].contains('}'))?;
                tokens = lex(text, Span { start: last.span.start + hole, ..last.span });
            }
        }
        let words = tokens.iter().map(|token| self.word(token.span)).collect();
        let whole: Vec<&str> = own.iter().flat_map(|line| &line.tokens).map(|token| self.word(token.span)).collect();
        let counters =
            whole.windows(3).filter(|words| words[0] == "for" && words[2] == "in").map(|words| words[1]).collect();
        Some(Context { block, before, words, counters, at: Span { source: 0, start, end: start } })
    }

    fn offers(&self, context: &Context) -> Vec<Completion> {
        let Context { block, before, words, counters, at } = context;
        let fits = |word: &str| may_begin_with(&format!("{before} {word}"), *block);
        if !fits("a_name") {
            return keywords(glossary::entries().map(|entry| entry.word).filter(|word| fits(word)));
        }
        let names = self.names();
        let named = |wanted: &[Species]| -> Vec<Completion> {
            let symbols = names.known_at(*at).into_iter().filter(|symbol| wanted.contains(&symbol.species));
            let completion = |symbol: super::names::Symbol| {
                let usage = names.line_of(symbol.definition).map_or("", |line| self.word(line.span));
                let (sort, meaning) = match symbol.species {
                    Species::Tile => (Sort::Tile, "A tile."),
                    Species::Item => (Sort::Item, "An item."),
                    Species::Input => (Sort::Value, "A number from the input."),
                    Species::Definition | Species::Local => (Sort::Value, ""),
                };
                Completion {
                    usage: usage.split_whitespace().collect::<Vec<_>>().join(" "),
                    ..plain(symbol.name, sort, meaning)
                }
            };
            let mut completions: Vec<Completion> = symbols.map(completion).collect();
            for counter in counters.iter().filter(|_| wanted.contains(&Species::Local) && self.has_syntax_error) {
                if completions.iter().all(|known| known.word != *counter) {
                    completions.push(plain(counter, Sort::Value, ""));
                }
            }
            completions
        };
        let with = |mut completions: Vec<Completion>, words: &str| {
            let more = words
                .split_whitespace()
                .filter(|word| fits(word) && completions.iter().all(|known| known.word != *word));
            completions.extend(keywords(more.collect::<Vec<_>>().into_iter()));
            completions
        };
        let places = |more: &str| {
            let mut places = named(&[Species::Tile, Species::Definition]);
            places.retain(|place| place.sort == Sort::Tile || place.usage.starts_with("region"));
            with(places, &format!("{PLACES} {more}"))
        };
        match words[..] {
            ["ruleset", .., "extends"] => bundled::RULESETS
                .iter()
                .map(|(name, source)| plain(name, Sort::Ruleset, bundled::summary(source)))
                .collect(),
            ["ruleset" | "tile" | "let" | "spread" | "region"] => Vec::new(),
            ["line"] => keywords(SIZES.into_iter().chain(["holding"])),
            ["line", .., ","] => keywords(SIZES.into_iter()),
            ["lines", .., "of" | ","] if !words.contains(&"put") => Vec::new(),
            ["set"] => named(&[Species::Input, Species::Definition]),
            ["start", "at"] => places("every"),
            [.., "colour" | "color"] => colour_names().map(|name| plain(name, Sort::Colour, "")).collect(),
            [.., "for"] => keywords(["each"].into_iter()),
            [.., "near" | "twin"] => named(&[Species::Tile]),
            [.., "sets", _, "to"] | [.., "sets", "matching", _, "to"] => with(named(&VALUES), TERMS),
            [.., "at" | "every" | "from" | "over" | "of" | "to" | "via" | "each"] | [.., "count", "("] => places(""),
            [.., "gives" | "spends" | "hold"] => with(named(&VALUES), "matching value"),
            [.., "toggles" | "sets" | "most" | "reachable" | "all" | "matching" | "holding"] => {
                with(named(&[Species::Item]), "matching")
            }
            [.., "least"] => keywords(["cost"].into_iter()),
            [.., "cheapest"] => keywords(["plays"].into_iter()),
            _ if before.starts_with("print") => with(named(&VALUES), &format!("{HOLES} {QUESTIONS} {TERMS}")),
            ["answer" | "require" | "let", ..] => with(named(&VALUES), &format!("{QUESTIONS} {TERMS}")),
            _ => with(named(&VALUES), TERMS),
        }
    }
}

const VALUES: [Species; 4] = [Species::Item, Species::Input, Species::Definition, Species::Local];
