//! Lowers places: under `at`, to a condition on here; elsewhere, to something whose cells can be listed.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Span};
use crate::model::{Aspect, Comparison, Expr, Place, PlaceId, Term};
use crate::syntax::ast::{self, Spanned};

impl Lowering<'_> {
    /// The condition `at PLACE`.
    pub fn at(&mut self, Spanned { node, span }: &Spanned<ast::Place>, context: Context) -> Expr {
        let place = match node {
            ast::Place::Named(name) if self.is_any_cell(name) => return self.on_the_grid(*span),
            ast::Place::Named(name) => Place::Tile(self.tile_named(name, *span)),
            ast::Place::Glyph(symbol) => self.glyph_place(*symbol, *span),
            ast::Place::Glyphs(symbols) => return self.at_any_glyph(symbols, *span),
            ast::Place::Border => Place::Border,
            ast::Place::Outside => Place::Outside,
            ast::Place::Where(condition) => {
                return Expr::And(vec![self.on_the_grid(*span), self.part(condition, context)]);
            }
            ast::Place::Cell(parts) => {
                let parts = parts.iter().map(|part| self.part(part, context)).collect();
                let [row, column] = self.cell_of_place(parts, *span);
                let is_fixed =
                    |part: &Expr| !part.reads(|term| !matches!(term, Term::Input(_) | Term::IsGiven(_) | Term::Depth));
                if !is_fixed(&row) || !is_fixed(&column) || matches!(context, Context::Cells(_)) {
                    return self.condition_of(&Place::Cell([row, column]), *span);
                }
                Place::Cell([row, column])
            }
        };
        self.is_at(place, *span)
    }

    /// The condition that here is at a place.
    pub fn condition_of(&mut self, place: &Place, span: Span) -> Expr {
        let equals =
            |aspect, part: &Expr| Expr::compare(Expr::Term(Term::Here(aspect)), Comparison::Equal, part.clone());
        let stack_row = if self.is_layered { Aspect::StackRow } else { Aspect::Row };
        match place {
            Place::Cell([row, column]) => {
                Expr::And(vec![self.on_the_grid(span), equals(stack_row, row), equals(Aspect::Column, column)])
            }
            Place::Where(condition) => Expr::And(vec![self.on_the_grid(span), condition.clone()]),
            _ => self.is_at(place.clone(), span),
        }
    }

    /// `cell` and `here` give way to a tile of that name.
    fn is_any_cell(&self, name: &str) -> bool {
        matches!(name, "cell" | "here") && !self.tile_names.contains_key(name)
    }

    fn is_at(&mut self, place: Place, span: Span) -> Expr {
        Expr::Term(Term::Here(Aspect::At(self.place_id(place, span))))
    }

    /// The condition that here is not outside.
    pub fn on_the_grid(&mut self, span: Span) -> Expr {
        Expr::Not(Box::new(self.is_at(Place::Outside, span)))
    }

    fn glyph_place(&mut self, symbol: char, span: Span) -> Place {
        self.glyph_named(symbol, span).map_or(Place::Border, Place::Glyph)
    }

    fn at_any_glyph(&mut self, symbols: &str, span: Span) -> Expr {
        if symbols.is_empty() {
            self.refuse(Code::BadGlyph, "this list is empty", span, "holds no glyph", "put glyphs between the quotes");
        }
        let mut conditions = Vec::new();
        for symbol in symbols.chars() {
            let Some(glyph) = self.glyph_named(symbol, span) else { break };
            conditions.push(self.is_at(Place::Glyph(glyph), span));
        }
        Expr::Or(conditions)
    }

    pub fn start_place(&mut self, written: &Spanned<ast::Place>) -> PlaceId {
        let place = self.cells(written, "the place where a play begins");
        self.place_id(place, written.span)
    }

    /// A place whose cells are found before any play. `what` is its name in messages.
    pub fn cells(&mut self, Spanned { node, span }: &Spanned<ast::Place>, what: &'static str) -> Place {
        match node {
            ast::Place::Named(name) if self.is_any_cell(name) => {
                if name == "here" {
                    let help = "for every cell, write `cell`";
                    self.refuse(
                        Code::Misplaced,
                        "there is no here for `here` to name",
                        *span,
                        "has no meaning here",
                        help,
                    );
                }
                Place::Where(Expr::TRUE)
            }
            ast::Place::Named(name) => Place::Tile(self.tile_named(name, *span)),
            ast::Place::Glyph(symbol) => self.glyph_place(*symbol, *span),
            ast::Place::Glyphs(symbols) => Place::Where(self.at_any_glyph(symbols, *span)),
            ast::Place::Border => Place::Border,
            ast::Place::Outside => {
                let help = "to begin outside, write `enter from border` or `enter at PLACE`";
                self.refuse(Code::Misplaced, "`outside` is a place only in a condition", *span, "not a cell", help);
                Place::Outside
            }
            ast::Place::Cell(parts) => {
                let parts = parts.iter().map(|part| self.expr(part, Context::Grid(what))).collect();
                Place::Cell(self.cell_of_place(parts, *span))
            }
            ast::Place::Where(condition) => Place::Where(self.expr(condition, Context::Cells(what)).into_condition()),
        }
    }

    /// A place within a query, where `here` is that of the expression around it.
    pub fn inner_place(&mut self, written: &Spanned<ast::Place>, context: Context) -> Place {
        match &written.node {
            ast::Place::Named(name) if name == "here" && self.is_any_cell(name) => Place::here(),
            ast::Place::Cell(parts) => {
                let parts = parts.iter().map(|part| self.part(part, context)).collect();
                Place::Cell(self.cell_of_place(parts, written.span))
            }
            ast::Place::Where(condition) => Place::Where(self.part(condition, context).into_condition()),
            _ => self.cells(written, "a place"),
        }
    }

    /// An engine marks the cells of each place, so one that is named again is not a new one.
    pub fn place_id(&mut self, place: Place, span: Span) -> PlaceId {
        if let Some(&known) = self.place_ids.get(&place) {
            return known;
        }
        let id = PlaceId::new(self.table.places.len());
        let rule = self.rule(span);
        self.place_ids.insert(place.clone(), id);
        self.table.places.push((place, rule));
        id
    }
}
