//! Declares the tiles, and gives each glyph to exactly one.

use super::lower::Lowering;
use crate::diagnostic::words::{closest, describe, glyph_list, list, quote};
use crate::diagnostic::{Code, Span};
use crate::model::{Glyph, Glyphs, Tile, TileId};
use crate::syntax::ast::{self, Action, Spanned, Statement};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

impl<'a> Lowering<'a> {
    pub fn declare_tiles(&mut self, statements: &[&'a Spanned<Statement>]) {
        let mut glyphs = Glyphs::default();
        // Where each glyph was listed, by id.
        let mut listed: Vec<Span> = Vec::new();
        let mut written = 0_u64;
        for statement in statements {
            if let Statement::Tile(tile) = &statement.node {
                // Once the rules have failed, vast ranges are not spelled out again and again.
                let is_hopeless = self.has_errors() && written > u64::from(char::MAX);
                self.declare_tile(tile, statement.span, is_hopeless, &mut glyphs, &mut listed);
                written += self.lists.last().map_or(0, |list| u64::from(list.0));
            }
        }
        self.table.glyphs = Arc::new(glyphs);
    }

    fn declare_tile(
        &mut self,
        tile: &'a ast::Tile,
        span: Span,
        is_hopeless: bool,
        glyphs: &mut Glyphs,
        listed: &mut Vec<Span>,
    ) {
        let (id, name) = (TileId::new(self.table.tiles.len()), &tile.name.node);
        if ["border", "outside", "every"].contains(&name.as_str()) {
            let message = format!("a tile cannot be named {}", quote(name));
            self.refuse(
                Code::ReservedName,
                message,
                tile.name.span,
                "already means something after `at`",
                "choose another name",
            );
        }
        self.tile_names.insert(name, id);
        let fixed_value = tile
            .clauses
            .iter()
            .find_map(|clause| if let Action::Value(value) = clause.action { Some(value) } else { None });
        let [except, all] = [&tile.except, &tile.glyphs]
            .map(|groups| if is_hopeless { Vec::new() } else { self.distinct(groups, name) });
        let left_out: FxHashSet<char> = except.iter().map(|&(symbol, _)| symbol).collect();
        self.check_except(&except, &all);

        let (mut ids, mut blamed) = (Vec::new(), None);
        for (ordinal, &(symbol, written)) in
            all.iter().enumerate().filter(|(_, (symbol, _))| !left_out.contains(symbol))
        {
            if let Some(taken) = glyphs.find(symbol) {
                if blamed.replace(written) != Some(written) {
                    self.glyph_in_two_tiles(symbol, (name, written), (glyphs[taken].tile, listed[taken.index()]));
                }
                continue;
            }
            let value = fixed_value.or(symbol.to_digit(10).map(i64::from)).unwrap_or(ordinal as i64);
            let glyph = glyphs.add(Glyph { symbol, tile: id, ordinal: ordinal as u32, value });
            listed.resize(glyphs.id_count(), written);
            listed[glyph.index()] = written;
            ids.push(glyph);
        }
        self.lists
            .push((all.len() as u32, Span { end: tile.glyphs[tile.glyphs.len() - 1].span.end, ..tile.glyphs[0].span }));
        let rule = self.rule(span);
        self.table.tiles.push(Tile {
            name: name.clone(),
            glyphs: ids,
            clauses: Vec::new(),
            blocks: false,
            ends: false,
            slides: false,
            rule,
        });
    }

    /// The glyphs of a list in order, each with where it is written.
    fn distinct(&mut self, groups: &[Spanned<ast::Glyphs>], tile: &str) -> Vec<(char, Span)> {
        let (mut symbols, mut seen) = (Vec::new(), FxHashMap::default());
        for Spanned { node, span } in groups {
            match *node {
                ast::Glyphs::Range(first, last) if first > last => {
                    let help = format!("write `{}..{}`", glyph_list([last]), glyph_list([first]));
                    self.refuse(Code::BadGlyph, "this range runs backwards", *span, "holds no glyph", help);
                }
                ast::Glyphs::List(ref symbols) if symbols.is_empty() => {
                    self.refuse(
                        Code::BadGlyph,
                        "this list is empty",
                        *span,
                        "holds no glyph",
                        "put glyphs between the quotes",
                    );
                }
                _ => {}
            }
            for symbol in node.symbols() {
                if symbol.is_control() {
                    let message = format!("{} cannot be a glyph", describe(symbol));
                    self.refuse(
                        Code::BadGlyph,
                        message,
                        *span,
                        "holds a control character",
                        "a glyph is any other single character",
                    );
                    break;
                }
                if let Some(first) = seen.insert(symbol, *span) {
                    self.report(|this| {
                        let message = format!("{} is listed twice in tile {}", describe(symbol), quote(tile));
                        let error = this.error(Code::GlyphTwice, message, *span, "listed again here");
                        let error = if first == *span {
                            error
                        } else {
                            error.label(this.sources.excerpt(first), "first listed here")
                        };
                        error.advise("list each glyph once")
                    });
                    break;
                }
                symbols.push((symbol, *span));
            }
        }
        symbols
    }

    fn check_except(&mut self, except: &[(char, Span)], all: &[(char, Span)]) {
        if except.is_empty() {
            return;
        }
        let listed: FxHashSet<char> = all.iter().map(|&(symbol, _)| symbol).collect();
        if let Some(&(symbol, span)) = except.iter().find(|(symbol, _)| !listed.contains(symbol)) {
            let message = format!("`except` takes out {}, which this tile does not list", describe(symbol));
            let help = format!("its glyphs are {}", glyph_list(all.iter().map(|&(symbol, _)| symbol)));
            self.refuse(Code::BadGlyph, message, span, "not among the glyphs before `except`", help);
        }
    }

    fn glyph_in_two_tiles(&mut self, symbol: char, (name, span): (&str, Span), (owner, owner_span): (TileId, Span)) {
        self.report(|this| {
            let owner = &this.table.tiles[owner.index()].name;
            let (listing, glyph) = (this.sources.text(owner_span), glyph_list([symbol]));
            let help = match (listing == glyph, owner_span.source == span.source) {
                (true, true) => "a glyph belongs to one tile; give one of them another glyph".into(),
                (true, false) => format!(
                    "a glyph belongs to one tile; to replace the inherited one, name this tile {} too",
                    quote(owner)
                ),
                (false, true) => format!("a glyph belongs to one tile; add `except {glyph}` to {}", quote(owner)),
                (false, false) => {
                    format!("a glyph belongs to one tile; restate {} in this file with `except {glyph}`", quote(owner))
                }
            };
            this.error(
                Code::GlyphTwice,
                format!("{} is in two tiles, {} and {}", describe(symbol), quote(owner), quote(name)),
                span,
                "listed here",
            )
            .label(this.sources.excerpt(owner_span), format!("already in {}", quote(owner)))
            .advise(help)
        });
    }

    pub fn tile_named(&mut self, name: &str, span: Span) -> TileId {
        self.tile_names.get(name).copied().unwrap_or_else(|| {
            self.report(|this| {
                let known = || this.table.tiles.iter().map(|tile| tile.name.as_str());
                let help = match closest(name, known().chain(["border", "outside"])) {
                    Some(known) => format!("did you mean {}?", quote(known)),
                    None => format!("the tiles are {}", list(known().map(quote), "and")),
                };
                let label = if this.names.contains_key(name) {
                    "this names an item or input, not a tile"
                } else {
                    "not a tile"
                };
                this.error(Code::UnknownName, format!("no tile is named {}", quote(name)), span, label).advise(help)
            });
            TileId::default()
        })
    }
}
