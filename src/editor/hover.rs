//! What a keyword or a name means.

use super::names::{Names, Species, Symbol};
use super::{Document, glossary};
use crate::diagnostic::words::{list, quote};
use crate::model::{Role, Table, Tile};
use crate::syntax::ast::{Keyword, Trivia};
use crate::syntax::tokens::{Kind, TokenLine, Usage};
use std::ops::Range;

/// Statements that are shown for an item.
const MOST_STATEMENTS: usize = 8;

pub struct Hover {
    pub range: Range<usize>,
    /// Rules, as they are written.
    pub code: String,
    /// A sentence or two, with backticks around code.
    pub meaning: String,
}

impl Document<'_> {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let token = self.token_at(offset)?;
        let range = token.span.start..token.span.end;
        if let Some(symbol) = self.symbol_at(offset) {
            let (code, meaning) = self.describe(&self.names(), symbol);
            return Some(Hover { range, code, meaning });
        }
        match token.kind {
            Kind::Name(Usage::Parent) => {
                let first = self.lines.get(1)?.first()?;
                Some(Hover { range, code: self.with_comments(first), meaning: "A bundled ruleset.".into() })
            }
            Kind::Keyword | Kind::Function | Kind::Name(Usage::Read | Usage::Place) => {
                let entry = glossary::entry(self.word(token.span))?;
                Some(Hover { range, code: entry.usage.replace(" | ", "\n"), meaning: entry.meaning.into() })
            }
            _ => None,
        }
    }

    /// A statement with the comments just above it and beside it.
    fn with_comments(&self, line: &TokenLine) -> String {
        let comment = |trivia: &Trivia| if let Trivia::Comment(span) = trivia { Some(self.word(*span)) } else { None };
        let mut lines: Vec<&str> = line.above.iter().rev().map_while(comment).collect();
        lines.reverse();
        let end = line.comments.last().map_or(0, |comment| comment.end).max(line.span.end);
        lines.push(&self.sources.0[line.span.source].text[line.span.start..end]);
        lines.join("\n")
    }

    /// Its code, and its meaning.
    pub(super) fn describe(&self, names: &Names, symbol: Symbol) -> (String, String) {
        let table = self.rules.as_ref().ok().map(|rules| &rules.table);
        let mut statements = Vec::from_iter(names.line_of(symbol.definition));
        let mut meaning = match (symbol.species, names.keyword_of(&symbol)) {
            (Species::Tile, _) => {
                let tile =
                    table.and_then(|table| Some((table, table.tiles.iter().find(|tile| tile.name == symbol.name)?)));
                tile.map_or("A tile.".into(), |(table, tile)| what_tile_is(table, tile))
            }
            (Species::Item, _) => {
                statements = names.mentions(symbol).filter_map(|token| names.line_of(token.span)).collect();
                statements.retain(|line| !line.is_in_block);
                statements.dedup_by_key(|line| line.span);
                statements.truncate(MOST_STATEMENTS);
                let is_family = table
                    .is_some_and(|table| table.items.iter().any(|item| item.name == symbol.name && item.is_family));
                if is_family {
                    "A family of items, one for each glyph. Alone, it is how many are held in all."
                } else {
                    "An item: how many are held."
                }
                .into()
            }
            (Species::Input, _) => glossary::entry(symbol.name)
                .filter(|_| super::names::SIZES.contains(&symbol.name))
                .map_or("A number from the input.", |entry| entry.meaning)
                .into(),
            (Species::Local, Some(Keyword::Input)) => "A number on each of these lines.".into(),
            (Species::Local, _) => "Each number of its loop in turn.".into(),
            (Species::Definition, Some(Keyword::Spread)) => {
                "A spread: on each cell, the fewest steps from where it begins.".into()
            }
            (Species::Definition, Some(Keyword::Region)) => {
                "Regions: on each cell, the number of the one that it is in, or 0.".into()
            }
            (Species::Definition, _) => "A name for this expression, worked out wherever it is used.".into(),
        };
        if symbol.definition.source > 0 {
            meaning += &format!(" It comes from {}.", quote(&self.sources.0[symbol.definition.source].name));
        }
        (statements.into_iter().map(|line| self.with_comments(line)).collect::<Vec<_>>().join("\n"), meaning)
    }
}

fn what_tile_is(table: &Table, tile: &Tile) -> String {
    let roles = table.roles();
    let item = |stock: crate::model::Stock| quote(&table.items[stock.item().index()].name);
    let mut phrases: Vec<String> = Vec::new();
    for &glyph in &tile.glyphs {
        let phrase = match roles[glyph] {
            Role::Floor => "is plain ground".into(),
            Role::Terrain => "has a cost or a value".into(),
            Role::Wall => "nothing enters".into(),
            Role::Start => "a play begins on".into(),
            Role::Goal => "the goal asks for".into(),
            Role::Key(stock) => format!("changes {}, which other rules depend on", item(stock)),
            Role::Door(stock) => format!("can be entered only with {}", item(stock)),
            Role::Prize(stock) => format!("gives {}, once on each cell", item(stock)),
            Role::Twin => "leads to other cells with its glyph".into(),
            Role::Other => "has a rule of its own".into(),
        };
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    format!("A tile that {}.", list(phrases, "or that"))
}
