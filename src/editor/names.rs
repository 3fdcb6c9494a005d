//! What each name refers to, found from the tokens alone so that it works in rules that do not compile.

use super::Document;
use crate::diagnostic::Span;
use crate::syntax::ast::Keyword;
use crate::syntax::tokens::{Kind, Token, TokenLine, Usage};
use rustc_hash::FxHashMap;

/// Input names that the language gives a meaning.
pub const SIZES: [&str; 4] = ["height", "width", "size", "depth"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Species {
    Tile,
    Item,
    Input,
    /// A `let`, spread or region.
    Definition,
    Local,
}

/// Something that the rules name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub species: Species,
    /// The one that is in force. An item has the first rule that writes it.
    pub definition: Span,
}

/// Tiles have names of their own, and all else shares.
pub struct Names<'a> {
    document: &'a Document<'a>,
    tiles: FxHashMap<&'a str, Symbol<'a>>,
    values: FxHashMap<&'a str, Symbol<'a>>,
    /// By name, each with the span in which it is known.
    locals: FxHashMap<&'a str, Vec<(Span, Symbol<'a>)>>,
}

impl Document<'_> {
    pub(super) fn names(&self) -> Names<'_> {
        let mut names = Names {
            document: self,
            tiles: FxHashMap::default(),
            values: FxHashMap::default(),
            locals: FxHashMap::default(),
        };
        for line in self.lines.iter().flatten() {
            for (index, token) in line.tokens.iter().enumerate() {
                let name = self.word(token.span);
                let symbol = |species| Symbol { name, species, definition: token.span };
                let (known, species) = match token.kind {
                    Kind::Name(Usage::NewTile) => (&mut names.tiles, Species::Tile),
                    Kind::Name(Usage::NewDefinition) => (&mut names.values, Species::Definition),
                    Kind::Name(Usage::NewInput) => (&mut names.values, Species::Input),
                    Kind::Name(Usage::Written) if self.creates_item(line, index) => (&mut names.values, Species::Item),
                    Kind::Name(Usage::NewLocal(scope)) => {
                        names.locals.entry(name).or_default().push((scope, symbol(Species::Local)));
                        continue;
                    }
                    _ => continue,
                };
                known.entry(name).or_insert(symbol(species));
            }
        }
        names
    }

    /// A test's `hold` makes no item, and nor does spending one.
    fn creates_item(&self, line: &TokenLine, index: usize) -> bool {
        let is_verb = |word: &&str| ["gives", "spends", "sets", "toggles", "hold"].contains(word);
        let mut keywords =
            line.tokens[..index].iter().filter(|token| token.kind == Kind::Keyword).map(|token| self.word(token.span));
        line.keyword != Some(Keyword::Test) && keywords.rfind(is_verb) != Some("spends")
    }

    /// Where the name, the glyph or the parent at an offset is defined.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        let token = self.token_at(offset)?;
        let is_parent = self.line_at(offset)?.keyword == Some(Keyword::Ruleset)
            && matches!(token.kind, Kind::Name(Usage::Parent) | Kind::Text);
        if is_parent {
            return self.lines.get(1)?.first()?.tokens.get(1).map(|name| name.span);
        }
        self.symbol_at(offset).map(|symbol| symbol.definition)
    }

    /// A glyph stands for its tile.
    pub(super) fn symbol_at(&self, offset: usize) -> Option<Symbol<'_>> {
        let (token, names) = (self.token_at(offset)?, self.names());
        let symbol = match token.kind {
            Kind::Glyph => self.word(token.span).trim_matches('\'').trim_start_matches('\\').parse().ok()?,
            Kind::Row if offset > token.span.start + 1 => self.text()[offset..token.span.end].chars().next()?,
            _ => return names.resolve(&token),
        };
        let table = &self.rules.as_ref().ok()?.table;
        names.tiles.get(table.tile_of(table.glyphs.find(symbol)?).name.as_str()).copied()
    }
}

impl<'a> Names<'a> {
    pub fn resolve(&self, token: &Token) -> Option<Symbol<'a>> {
        let name = self.document.word(token.span);
        match token.kind {
            Kind::Name(Usage::Ruleset | Usage::Parent | Usage::Colour) => None,
            Kind::Name(Usage::NewTile) => self.tiles.get(name).copied(),
            Kind::Name(Usage::Place) => {
                let region = || self.values.get(name).filter(|symbol| self.keyword_of(symbol) == Some(Keyword::Region));
                self.tiles.get(name).or_else(region).copied()
            }
            // A loop may go over a name that there already is.
            Kind::Name(_) => self.values.get(name).copied().or_else(|| self.local(name, token.span)),
            // Such a question gives way to a name, unless more of it follows.
            Kind::Keyword if matches!(name, "solvable" | "plays") => self.values.get(name).copied(),
            _ => None,
        }
    }

    /// The innermost that is known at a span.
    fn local(&self, name: &str, at: Span) -> Option<Symbol<'a>> {
        let around = self.locals.get(name)?.iter().filter(|(scope, _)| holds(*scope, at));
        around.min_by_key(|(scope, _)| scope.end - scope.start).map(|&(_, symbol)| symbol)
    }

    pub fn line_of(&self, span: Span) -> Option<&'a TokenLine> {
        let lines = &self.document.lines[span.source];
        lines[..lines.partition_point(|line| line.span.start <= span.start)].last()
    }

    pub fn keyword_of(&self, symbol: &Symbol) -> Option<Keyword> {
        self.line_of(symbol.definition)?.keyword
    }

    /// All that may be named at a span, in the order of their definitions.
    pub fn known_at(&self, at: Span) -> Vec<Symbol<'a>> {
        let locals =
            self.locals.keys().filter(|name| !self.values.contains_key(*name)).filter_map(|name| self.local(name, at));
        let mut symbols: Vec<Symbol> = self.tiles.values().chain(self.values.values()).copied().chain(locals).collect();
        symbols.sort_by_key(|symbol| symbol.definition);
        symbols
    }

    pub fn tile(&self, name: &str) -> Option<Symbol<'a>> {
        self.tiles.get(name).copied()
    }

    pub fn value(&self, name: &str) -> Option<Symbol<'a>> {
        self.values.get(name).copied()
    }

    /// In every source.
    pub fn mentions(&self, symbol: Symbol<'a>) -> impl Iterator<Item = &'a Token> {
        self.document.tokens().filter(move |token| self.resolve(token) == Some(symbol))
    }
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end
}
