//! Declares the tiles, and gives each glyph to exactly one.
//!
//! Lists are compared as ranges of code points, and a glyph is spelt out only when a tile gets it. So the work is linear
//! in the text and the glyphs, however vast and however many the ranges.

use super::items::use_of_word;
use super::lower::{Lowering, Meaning};
use crate::diagnostic::words::{describe, did_you_mean, glyph_list, glyph_ranges, list, quote};
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Glyph, GlyphId, Glyphs, Symbol, Tile, TileId};
use crate::syntax::ast::{self, Action, Keyword, Line, Spanned, Statement};
use crate::syntax::glyphs::{joined_glyphs, lookalike_advice};
use rangemap::{RangeInclusiveMap, RangeInclusiveSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

type CodePoints = RangeInclusive<u32>;

/// A tile's list of glyphs, before `except`.
#[derive(Clone, Copy)]
pub struct Listing {
    /// It stops at the largest number.
    pub length: u32,
    pub span: Span,
}

/// The glyphs that tiles have been given so far.
#[derive(Default)]
struct Claimed {
    glyphs: Glyphs,
    listed_at: RangeInclusiveMap<u32, Span>,
    /// The keys of `listed_at`, with neighbours joined, so that the gaps are quick to find.
    taken: RangeInclusiveSet<u32>,
}

fn symbols(points: CodePoints) -> impl Iterator<Item = char> {
    points.filter_map(char::from_u32)
}

fn code_points(range: &RangeInclusive<char>) -> CodePoints {
    u32::from(*range.start())..=u32::from(*range.end())
}

/// The first of `points` that is in `map`, with where it was listed.
fn first_listed(map: &RangeInclusiveMap<u32, Span>, points: &CodePoints) -> Option<(char, Span)> {
    map.overlapping(points).find_map(|(known, span)| {
        let shared = *known.start().max(points.start())..=*known.end().min(points.end());
        Some((symbols(shared).next()?, *span))
    })
}

impl<'a> Lowering<'a> {
    pub fn declare_tiles(&mut self, statements: &[&'a Line<Statement>]) {
        let mut claimed = Claimed::default();
        let mut numbers = RangeInclusiveMap::new();
        for statement in statements {
            if let Statement::Tile(tile) = &statement.node {
                let (id, rule) = (self.name_tile(tile), self.rule(statement.span));
                self.table.tiles.push(Tile { name: tile.name.node.clone(), rule, ..Tile::default() });
                let length = if self.lists_numbers(tile) {
                    self.list_numbers(tile, id, &mut claimed.glyphs, &mut numbers)
                } else {
                    self.list_glyphs(tile, id, &mut claimed)
                };
                let end = tile.glyphs[tile.glyphs.len() - 1].span.end;
                self.listings.push(Listing { length, span: Span { end, ..tile.glyphs[0].span } });
            }
        }
        self.check_no_digit_is_a_glyph(&claimed.listed_at, &numbers);
        claimed.glyphs.finish();
        self.table.glyphs = Arc::new(claimed.glyphs);
    }

    fn name_tile(&mut self, tile: &'a ast::Tile) -> TileId {
        let id = TileId::new(self.table.tiles.len());
        let name = &tile.name.node;
        if ["border", "outside", "every"].contains(&name.as_str()) {
            let message = format!("a tile cannot be named {}", quote(name));
            let label = "already means something after `at`";
            self.refuse(Code::ReservedName, &message, tile.name.span, label, "choose another name");
        }
        self.tile_names.insert(name, id);
        id
    }

    /// Gives a tile its glyphs, and says how long its list is.
    fn list_glyphs(&mut self, tile: &ast::Tile, id: TileId, claimed: &mut Claimed) -> u32 {
        let name = &tile.name.node;
        let fixed_value = tile.clauses.iter().find_map(|clause| match clause.action {
            Action::Value(value) => Some(value),
            _ => None,
        });
        let listed = self.distinct_ranges(&tile.glyphs, name);
        let left_out = self.left_out(tile, &listed);

        let mut glyphs = Vec::new();
        let mut length = 0;
        let mut blamed = None;
        for range in &listed {
            for kept in left_out.gaps(&code_points(&range.node)) {
                if let Some((symbol, owner_span)) = first_listed(&claimed.listed_at, &kept)
                    && blamed != Some(range.span)
                {
                    blamed = Some(range.span);
                    let owner = claimed.glyphs.get(claimed.glyphs.find(symbol).expect("it was claimed")).tile;
                    self.glyph_in_two_tiles(symbol, Spanned { node: name, span: range.span }, owner, owner_span);
                }
                for free in claimed.taken.gaps(&kept).collect::<Vec<_>>() {
                    for symbol in symbols(free.clone()) {
                        let ordinal = length + (*range.node.start()..symbol).count() as u32;
                        let value = fixed_value.unwrap_or(symbol.to_digit(10).unwrap_or(ordinal).into());
                        glyphs.push(claimed.glyphs.add(Glyph {
                            symbol: Symbol::Character(symbol),
                            tile: id,
                            ordinal,
                            value,
                        }));
                    }
                    claimed.listed_at.insert(free.clone(), range.span);
                    claimed.taken.insert(free);
                }
            }
            length += range.node.clone().count() as u32;
        }
        self.table.tiles[id.index()].glyphs = glyphs;
        length
    }

    /// The ranges of a list in order, up to the first mistake in each of its groups.
    fn distinct_ranges(&mut self, groups: &[Spanned<ast::Glyphs>], tile: &str) -> Vec<Spanned<RangeInclusive<char>>> {
        let mut ranges = Vec::new();
        let mut seen = RangeInclusiveMap::new();
        for group in groups {
            for range in self.ranges(group) {
                // No control character is above U+009F.
                if let Some(control) = range.clone().take(0xa0).find(|symbol| symbol.is_control()) {
                    let message = format!("{} cannot be a glyph", describe(control));
                    let help = "a glyph is any other single character";
                    self.refuse(Code::BadGlyph, &message, group.span, "holds a control character", help);
                    break;
                }
                if let Some((symbol, first)) = first_listed(&seen, &code_points(&range)) {
                    let message = format!("{} is listed twice in tile {}", describe(symbol), quote(tile));
                    let mut error = Finding::new(Code::GlyphTwice, message).label(group.span, "listed again here");
                    if first != group.span {
                        error = error.label(first, "first listed here");
                    }
                    self.report(
                        error.advise(self.lookalike_advice(group.span).unwrap_or("list each glyph once".into())),
                    );
                    break;
                }
                seen.insert(code_points(&range), group.span);
                ranges.push(Spanned { node: range, span: group.span });
            }
        }
        ranges
    }

    fn ranges(&mut self, &Spanned { ref node, span }: &Spanned<ast::Glyphs>) -> Vec<RangeInclusive<char>> {
        match *node {
            ast::Glyphs::Range(first, last) if first > last => {
                let help = format!("write `{}..{}`", glyph_list([last]), glyph_list([first]));
                self.refuse(Code::BadGlyph, "this range runs backwards", span, "holds no glyph", &help);
                Vec::new()
            }
            ast::Glyphs::Range(first, last) => vec![first..=last],
            // It has had its error.
            ast::Glyphs::Numbers(..) => Vec::new(),
            ast::Glyphs::List(ref text) => {
                if text.is_empty() {
                    let help = "put glyphs between the quotes";
                    self.refuse(Code::BadGlyph, "this list is empty", span, "holds no glyph", help);
                }
                if let Some(warning) = joined_glyphs(self.sources.text(span).trim_matches('"'), span) {
                    self.report(warning);
                }
                text.chars().map(|symbol| symbol..=symbol).collect()
            }
        }
    }

    /// What the tile's `except` takes out of `listed`.
    fn left_out(&mut self, tile: &ast::Tile, listed: &[Spanned<RangeInclusive<char>>]) -> RangeInclusiveSet<u32> {
        let except = self.distinct_ranges(&tile.except, &tile.name.node);
        let points: RangeInclusiveSet<u32> = listed.iter().map(|range| code_points(&range.node)).collect();
        for range in &except {
            if let Some(symbol) = points.gaps(&code_points(&range.node)).flat_map(symbols).next() {
                let message = format!("`except` takes out {}, which this tile does not list", describe(symbol));
                let help = format!("its glyphs are {}", glyph_ranges(listed.iter().map(|range| range.node.clone())));
                self.refuse(Code::BadGlyph, &message, range.span, "not among the glyphs before `except`", &help);
                break;
            }
        }
        except.iter().map(|range| code_points(&range.node)).collect()
    }

    /// Advice for a list such as `"❤️"` or `"-1"`, whose characters clash with others because it was meant as one glyph.
    fn lookalike_advice(&self, group: Span) -> Option<String> {
        /// A longer list is no single glyph, and would be scanned again for each clash.
        const LONGEST: usize = 256;
        let text = self.sources.text(group).strip_prefix('"')?.strip_suffix('"')?;
        if text.len() > LONGEST { None } else { lookalike_advice(text) }
    }

    fn glyph_in_two_tiles(&mut self, symbol: char, tile: Spanned<&str>, owner: TileId, owner_span: Span) {
        let owner = &self.table.tiles[owner.index()].name;
        let is_inherited = owner_span.source != tile.span.source;
        if is_inherited && self.doubts.may_declare(owner) && self.doubts.may_state(Keyword::Tile) {
            return;
        }
        let owner = quote(owner);
        let glyph = glyph_list([symbol]);
        let is_listed_alone = self.sources.text(owner_span) == glyph;
        let remedy = match (is_listed_alone, is_inherited) {
            (true, false) => "give one of them another glyph".into(),
            (true, true) => format!("to replace the inherited one, name this tile {owner} too"),
            (false, false) => format!("add `except {glyph}` to {owner}"),
            (false, true) => format!("restate {owner} in this file with `except {glyph}`"),
        };
        let lookalike = self.lookalike_advice(tile.span).or_else(|| self.lookalike_advice(owner_span));
        let message = format!("{} is in two tiles, {owner} and {}", describe(symbol), quote(tile.node));
        self.report(
            Finding::new(Code::GlyphTwice, message)
                .label(tile.span, "listed here")
                .label(owner_span, format!("already in {owner}"))
                .advise(lookalike.unwrap_or_else(|| format!("a glyph belongs to one tile; {remedy}"))),
        );
    }

    pub fn glyph_named(&mut self, symbol: char, span: Span) -> Option<GlyphId> {
        let glyph = self.table.glyphs.find(symbol);
        if glyph.is_none() && !self.doubts.may_state(Keyword::Tile) {
            let message = format!("{} is the glyph of no tile", describe(symbol));
            let help = format!("declare it first: `tile NAME {}`", glyph_list([symbol]));
            self.refuse(Code::UnknownName, &message, span, "in no tile", &help);
        }
        glyph
    }

    pub fn tile_named(&mut self, name: &str, span: Span) -> TileId {
        if let Some(&tile) = self.tile_names.get(name) {
            return tile;
        }
        if let Some(error) = self.unknown("tile", name) {
            let known = self.table.tiles.iter().map(|tile| tile.name.as_str());
            let regions = self.names.iter().filter(|(_, declared)| matches!(declared.meaning, Meaning::Region(_)));
            let mut regions: Vec<&str> = regions.map(|(name, _)| *name).collect();
            regions.sort_unstable();
            let as_a_condition = match self.names.get(name).map(|declared| declared.meaning) {
                Some(Meaning::Region(_) | Meaning::Let(_)) => {
                    Some(format!("for the cells where it is not 0, write `({name})`"))
                }
                Some(Meaning::Spread(_)) => Some(format!("for the cells to which it comes, write `({name} != never)`")),
                _ if matches!(name, "ahead" | "box" | "boxes" | "boxed")
                    && did_you_mean(name, known.clone()).is_none() =>
                {
                    use_of_word(name)
                }
                _ => None,
            };
            let alike = || did_you_mean(name, known.clone().chain(regions).chain(["border", "outside", "cell"]));
            let help = match as_a_condition.or_else(alike) {
                Some(suggestion) => suggestion,
                None if self.doubts.may_state(Keyword::Tile) => format!("declare it with `tile {name}` and its glyphs"),
                None => format!("the tiles are {}", list(known.map(quote), "and")),
            };
            let label = if self.names.contains_key(name) { "this is named, but is no tile" } else { "not a tile" };
            self.report(error.label(span, label).advise(help));
        }
        TileId::default()
    }
}
