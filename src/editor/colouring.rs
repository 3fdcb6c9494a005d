//! What each stretch of a document is, for its colour.

use super::names::Species;
use super::{Document, glossary};
use crate::syntax::ast::Trivia;
use crate::syntax::tokens::{Kind, Usage};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "playground", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Shade {
    Keyword,
    Function,
    Ruleset,
    Tile,
    Item,
    Input,
    Variable,
    Number,
    String,
    Operator,
    Comment,
}

impl Document<'_> {
    /// In order. None spans a line end.
    pub fn shades(&self) -> Vec<(Range<usize>, Shade)> {
        let names = self.names();
        let mut shades = Vec::new();
        for line in &self.lines[0] {
            for token in &line.tokens {
                let shade = match (names.resolve(token).map(|symbol| symbol.species), token.kind) {
                    (Some(Species::Tile), _) => Shade::Tile,
                    (Some(Species::Item), _) => Shade::Item,
                    (Some(Species::Input), _) => Shade::Input,
                    (Some(Species::Definition | Species::Local), _) => Shade::Variable,
                    (_, Kind::Name(Usage::Ruleset | Usage::Parent)) => Shade::Ruleset,
                    (_, Kind::Name(Usage::Colour) | Kind::Glyph | Kind::Text | Kind::Row) => Shade::String,
                    (_, Kind::Name(_)) if glossary::entry(self.word(token.span)).is_none() => continue,
                    (_, Kind::Name(_) | Kind::Keyword) => Shade::Keyword,
                    (_, Kind::Function) => Shade::Function,
                    (_, Kind::Number) => Shade::Number,
                    (_, Kind::Operator) => Shade::Operator,
                    (_, Kind::Open | Kind::Close | Kind::Punctuation) => continue,
                };
                shades.push((token.span, shade));
            }
            shades.extend(line.comments.iter().map(|&comment| (comment, Shade::Comment)));
        }
        for trivia in self.lines[0].iter().flat_map(|line| &line.above).chain(&self.trailer) {
            if let Trivia::Comment(span) | Trivia::CodeFence(span) = *trivia {
                shades.push((span, Shade::Comment));
            }
        }
        shades.sort_by_key(|&(span, _)| span);
        shades.into_iter().map(|(span, shade)| (span.start..span.end, shade)).collect()
    }
}
