//! Renames something wherever it is mentioned, unless that could change what the rules mean.

use super::Document;
use super::names::{Names, SIZES, Species, Symbol};
use crate::diagnostic::Span;
use crate::diagnostic::words::quote;
use crate::syntax::tokens::{Kind, Token, Usage, may_begin_with};
use std::ops::Range;
use std::path::PathBuf;
use unicode_ident::{is_xid_continue, is_xid_start};

pub struct Renaming {
    old: String,
    new: String,
    species: Species,
    /// Where the name is, in the document from which it is renamed.
    span: Span,
    /// The eldest file that mentions it. Any rules that extend this file may mention it too.
    pub home: Option<PathBuf>,
}

impl Document<'_> {
    /// The name at an offset, or why it cannot be renamed.
    pub fn renamable(&self, offset: usize) -> Result<Range<usize>, String> {
        self.renamed_symbol(offset).map(|(span, _)| span.start..span.end)
    }

    fn renamed_symbol(&self, offset: usize) -> Result<(Span, Symbol<'_>), String> {
        let names = self.names();
        let found = self.token_at(offset).and_then(|token| Some((token.span, names.resolve(&token)?)));
        let (span, symbol) = found.ok_or("only a tile, an item or a name that the rules define can be renamed")?;
        if symbol.species == Species::Input && SIZES.contains(&symbol.name) {
            return Err(format!("{} sizes the grid, so it must keep its name", quote(symbol.name)));
        }
        let mut sources = names.mentions(symbol).map(|token| token.span.source);
        if let Some(bundled) = sources.find(|&source| source > 0 && self.sources.0[source].path.is_none()) {
            return Err(format!(
                "{} comes from {}, which cannot be changed",
                quote(symbol.name),
                self.sources.0[bundled].name
            ));
        }
        Ok((span, symbol))
    }

    pub fn renaming(&self, offset: usize, new: &str) -> Result<Renaming, String> {
        let (span, symbol) = self.renamed_symbol(offset)?;
        let is_word = new.starts_with(is_xid_start) && new.chars().all(is_xid_continue);
        let is_free = match symbol.species {
            Species::Tile => !["border", "outside", "every"].contains(&new),
            _ => may_begin_with(&format!("let {new} ="), None) && !SIZES.contains(&new),
        };
        if !is_word || !is_free {
            return Err(format!(
                "{} cannot be a name: {}",
                quote(new),
                if is_word { "it is reserved" } else { "a name is a letter, and then letters, digits and `_`" }
            ));
        }
        let eldest = self.names().mentions(symbol).map(|token| token.span.source).max().unwrap_or(0);
        let home = self.sources.0[eldest].path.clone();
        Ok(Renaming { old: symbol.name.into(), new: new.into(), species: symbol.species, span, home })
    }

    /// What a renaming changes in this document and its ancestors.
    pub fn renamed_spans(&self, renaming: &Renaming) -> Result<Vec<Span>, String> {
        let (names, name) = (self.names(), &self.sources.0[0].name);
        if self.has_syntax_error {
            return Err(format!("{name} has a syntax error, so not every mention can be found"));
        }
        if renaming.species == Species::Local && self.sources.0[0].path != renaming.home {
            // A loop binds its name in the `let`s that it reads, and these rules may have replaced those.
            let is_own_name = |token: &Token| token.span.source == 0 && matches!(token.kind, Kind::Name(_));
            let mut words = self.tokens().filter(|token| is_own_name(token)).map(|token| self.word(token.span));
            let shared =
                words.find(|&word| (word == renaming.old || word == renaming.new) && names.value(word).is_some());
            return shared
                .map_or(Ok(Vec::new()), |word| Err(format!("{} already has a meaning in {name}", quote(word))));
        }
        let symbol = match renaming.species {
            Species::Tile => names.tile(&renaming.old),
            Species::Local => self.token_at(renaming.span.start).and_then(|token| names.resolve(&token)),
            _ => names.value(&renaming.old),
        };
        let Some(symbol) = symbol else { return Ok(Vec::new()) };
        if renaming.new != renaming.old && self.would_clash(&names, symbol, &renaming.new) {
            return Err(format!("{} already has a meaning in {name}", quote(&renaming.new)));
        }
        let spans: Vec<Span> = names.mentions(symbol).map(|token| token.span).collect();
        if let Ok(rules) = &self.rules
            && let Err(error) = rules.edited(&spans, &renaming.new)
        {
            return Err(format!("{name} would not compile: {}", error.diagnostics()[0].message()));
        }
        Ok(spans)
    }

    /// Whether a word is already used where the symbol's name can stand.
    fn would_clash(&self, names: &Names, symbol: Symbol, word: &str) -> bool {
        let is_place =
            symbol.species == Species::Tile || names.keyword_of(&symbol) == Some(crate::syntax::ast::Keyword::Region);
        self.tokens().filter(|token| self.word(token.span) == word).any(|token| match token.kind {
            Kind::Name(Usage::Ruleset | Usage::Parent | Usage::Colour) => false,
            Kind::Name(Usage::NewTile | Usage::Place) => is_place,
            Kind::Name(_) => symbol.species != Species::Tile,
            Kind::Keyword => symbol.species != Species::Tile && matches!(word, "solvable" | "plays"),
            _ => false,
        })
    }
}
