//! Resolves the terms of an expression, and checks that each may stand where it does.

use super::lower::{Lowering, Meaning};
use crate::diagnostic::Code;
use crate::diagnostic::words::quote;
use crate::model::{Expr, Place, PlaceId, Term, TileId};
use crate::syntax::ast::{self, Name, Spanned};

/// Where an expression stands, which decides what it may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Tile(TileId),
    /// A clause of a move or of `enter`.
    Step,
    /// The N of `by` or `within`.
    Reach,
    Goal,
    /// Something that reads only input names, with what messages call it.
    Inputs(&'static str),
    /// The first text of `print`.
    Print,
    /// Its second.
    Else,
}

/// Why a term cannot stand where it does.
struct Objection {
    reason: String,
    help: &'static str,
}

impl Context {
    fn objection(self, term: Term) -> Option<Objection> {
        let because = |reason: &str, help| Some(Objection { reason: reason.into(), help });
        match (term, self) {
            (Term::Input(_), _) | (Term::Case, Self::Print | Self::Else) | (Term::Answer, Self::Print) => None,
            (Term::Answer, Self::Else) => because("the `else` text is printed when there is no answer", "remove it"),
            (Term::Answer | Term::Case, _) => because("it is known only in `print`", "use an item or an input name"),
            (_, Self::Print | Self::Else) => because(
                "`print` reads only `answer`, `case` and input names",
                "to print a count, ask for it with `answer most ITEM`",
            ),
            (_, Self::Inputs(what)) => because(
                &format!("{what} reads only numbers and input names"),
                "it is worked out before the play begins",
            ),
            (Term::NextValue, Self::Step) | (Term::Heading(_), Self::Step | Self::Tile(_)) => None,
            (Term::NextValue, Self::Tile(_)) => because(
                "it belongs in a clause of a move or `enter`",
                "in a tile's clause, `value` is already the cell landed on",
            ),
            (Term::NextValue, _) => {
                because("it belongs in a clause of a move or `enter`", "`value` is the cell stood on")
            }
            (Term::Heading(_), _) => {
                because("it belongs in a clause", "to remember a heading, set an item: `move north sets facing to 1`")
            }
            (Term::Held(_) | Term::All(_) | Term::Value | Term::At(_) | Term::Near(_), _) => None,
        }
    }
}

impl Lowering<'_> {
    /// Only a part that is all numbers is worked out. Every term is checked and kept, even in `1 or x`.
    pub fn expr(&mut self, written: &ast::Expr, context: Context) -> Expr {
        let mut lower = |part: &ast::Expr| self.expr(part, context);
        let expr = match written {
            Expr::Number(number) => return Expr::Number(*number),
            Expr::Term(term) => return self.checked_term(term, context).map_or(Expr::TRUE, Expr::Term),
            Expr::Not(inner) => Expr::Not(Box::new(lower(inner))),
            Expr::Negate(inner) => Expr::Negate(Box::new(lower(inner))),
            Expr::Compare(test, sides) => Expr::Compare(*test, Box::new(sides.each_ref().map(lower))),
            Expr::Chain(first, rest) => Expr::Chain(
                Box::new(lower(first)),
                rest.iter().map(|(operator, operand)| (*operator, lower(operand))).collect(),
            ),
            Expr::And(parts) => Expr::And(parts.iter().map(lower).collect()),
            Expr::Or(parts) => Expr::Or(parts.iter().map(lower).collect()),
        };
        match expr.eval(&|_| None) {
            Ok(number) if !expr.reads(|_| true) => Expr::Number(number),
            _ => expr,
        }
    }

    fn checked_term(&mut self, written: &Spanned<ast::Term>, context: Context) -> Option<Term> {
        let term = self.term(&written.node, context)?;
        let Some(Objection { reason, help }) = context.objection(term) else { return Some(term) };
        let message = format!("{} cannot stand here: {reason}", quote(self.sources.text(written.span)));
        self.refuse(Code::Misplaced, &message, written.span, "has no meaning here", help);
        None
    }

    fn term(&mut self, written: &ast::Term, context: Context) -> Option<Term> {
        Some(match written {
            ast::Term::Name(item) => self.named_term(item, context)?,
            ast::Term::Input(name) => self.input(name)?,
            ast::Term::All(item) => Term::All(self.stock(item, context)),
            ast::Term::Value => Term::Value,
            ast::Term::NextValue => Term::NextValue,
            ast::Term::At(place) => Term::At(self.place(place)),
            ast::Term::Near(tile) => Term::Near(self.tile_named(&tile.node, tile.span)),
            ast::Term::Heading(direction) => Term::Heading(*direction),
            ast::Term::Answer => Term::Answer,
            ast::Term::Case => Term::Case,
        })
    }

    fn named_term(&mut self, item: &ast::Item, context: Context) -> Option<Term> {
        match (self.meaning(&item.name), context) {
            (Some(Meaning::Input(input)), _) if !item.matching => Some(Term::Input(input)),
            (None, Context::Inputs(_) | Context::Print | Context::Else) => self.input(&item.name),
            (None, _) if !item.matching => {
                self.unknown_name(&item.name, "item or input");
                None
            }
            _ => Some(Term::Held(self.stock(item, context))),
        }
    }

    fn input(&mut self, name: &Name) -> Option<Term> {
        match self.meaning(name) {
            Some(Meaning::Input(input)) => return Some(Term::Input(input)),
            Some(Meaning::Item(_)) => {
                let message = format!(
                    "{} is an item, and a bare amount is a number, `value` or an input name",
                    quote(&name.node)
                );
                let help = format!("put it in brackets: {}", quote(format!("({})", name.node)));
                self.refuse(Code::Misplaced, &message, name.span, "read as an amount", &help);
            }
            None => self.unknown_name(name, "input"),
        }
        None
    }

    pub fn start_place(&mut self, place: &Spanned<ast::Place>) -> PlaceId {
        if let ast::Place::Outside = place.node {
            let help = "to begin outside, write `enter from border` or `enter at PLACE`";
            self.refuse(Code::Misplaced, "`outside` is a place only in a condition", place.span, "not a cell", help);
        }
        self.place(place)
    }

    fn place(&mut self, Spanned { node, span }: &Spanned<ast::Place>) -> PlaceId {
        let place = match node {
            ast::Place::Tile(name) => Place::Tile(self.tile_named(name, *span)),
            ast::Place::Glyph(symbol) => self.glyph_named(*symbol, *span).map_or(Place::Border, Place::Glyph),
            ast::Place::Border => Place::Border,
            ast::Place::Outside => Place::Outside,
            ast::Place::Cell(parts) => {
                Place::Cell(parts.each_ref().map(|part| self.expr(part, Context::Inputs("a row or column"))))
            }
        };
        // An engine marks the cells of each place, so one that is named again is not a new one.
        if let Some(&known) = self.place_ids.get(&place) {
            return known;
        }
        let id = PlaceId::new(self.table.places.len());
        let rule = self.rule(*span);
        self.place_ids.insert(place.clone(), id);
        self.table.places.push((place, rule));
        id
    }
}
