//! Resolves the terms of an expression, and checks that each may stand where it does.

use super::lower::{Lowering, Meaning};
use crate::diagnostic::Code;
use crate::diagnostic::words::{describe, glyph_list, quote};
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
    /// Somewhere that reads only input names; it carries what to call that place.
    Inputs(&'static str),
    Print {
        answered: bool,
    },
}

impl Lowering<'_> {
    pub fn expr(&mut self, expr: &ast::Expr, context: Context) -> Expr {
        expr.substitute(&mut |term| self.term(term, context).map_or(Expr::TRUE, Expr::Term))
    }

    fn term(&mut self, Spanned { node, span }: &Spanned<ast::Term>, context: Context) -> Option<Term> {
        let term = match node {
            ast::Term::Name(item) => match (self.names.get(item.name.node.as_str()), context) {
                (Some(&(Meaning::Input(input), _)), _) if !item.matching => Term::Input(input),
                (None, Context::Inputs(_) | Context::Print { .. }) => return self.input(&item.name),
                (None, _) if !item.matching => {
                    self.unknown_name(&item.name, "item or input");
                    return None;
                }
                _ => Term::Held(self.stock(item, context)),
            },
            ast::Term::Input(name) => self.input(name)?,
            ast::Term::All(item) => Term::All(self.stock(item, context)),
            ast::Term::Value => Term::Value,
            ast::Term::NextValue => Term::NextValue,
            ast::Term::At(place) => Term::At(self.place(place)),
            ast::Term::Near(tile) => Term::Near(self.tile_named(&tile.node, tile.span)),
            ast::Term::Heading(direction) => Term::Heading(*direction),
            ast::Term::Answer => Term::Answer,
            ast::Term::Case => Term::Case,
        };
        let (rule, help): (String, &str) = match (term, context) {
            (Term::Input(_), _) | (Term::Case, Context::Print { .. }) => return Some(term),
            (Term::Answer, Context::Print { answered: true }) => return Some(term),
            (Term::Answer, Context::Print { .. }) => {
                ("the `else` text is printed when there is no answer".into(), "remove it")
            }
            (Term::Answer | Term::Case, _) => ("it is known only in `print`".into(), "use an item or an input name"),
            (_, Context::Print { .. }) => (
                "`print` reads only `answer`, `case` and input names".into(),
                "to print a count, ask for it with `answer most ITEM`",
            ),
            (_, Context::Inputs(what)) => {
                (format!("{what} reads only numbers and input names"), "it is worked out before the play begins")
            }
            (Term::NextValue, Context::Step) | (Term::Heading(_), Context::Step | Context::Tile(_)) => {
                return Some(term);
            }
            (Term::NextValue, Context::Tile(_)) => (
                "it belongs in a clause of a move or `enter`".into(),
                "in a tile's clause, `value` is already the cell landed on",
            ),
            (Term::NextValue, _) => {
                ("it belongs in a clause of a move or `enter`".into(), "`value` is the cell stood on")
            }
            (Term::Heading(_), _) => {
                ("it belongs in a clause".into(), "to remember a heading, set an item: `move north sets facing to 1`")
            }
            _ => return Some(term),
        };
        let message = format!("{} cannot stand here: {rule}", quote(self.sources.text(*span)));
        self.refuse(Code::Misplaced, message, *span, "has no meaning here", help);
        None
    }

    fn input(&mut self, name: &Name) -> Option<Term> {
        match self.names.get(name.node.as_str()) {
            Some(&(Meaning::Input(input), _)) => return Some(Term::Input(input)),
            Some(_) => {
                let message = format!(
                    "{} is an item, and a bare amount is a number, `value` or an input name",
                    quote(&name.node)
                );
                let help = format!("put it in brackets: {}", quote(format!("({})", name.node)));
                self.refuse(Code::Misplaced, message, name.span, "read as an amount", help);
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
            ast::Place::Glyph(symbol) => self.table.glyphs.find(*symbol).map(Place::Glyph).unwrap_or_else(|| {
                let help = format!("declare it first: `tile NAME {}`", glyph_list([*symbol]));
                self.refuse(
                    Code::UnknownName,
                    format!("{} is the glyph of no tile", describe(*symbol)),
                    *span,
                    "in no tile",
                    help,
                );
                Place::Border
            }),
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
        let (id, rule) = (PlaceId::new(self.table.places.len()), self.rule(*span));
        self.place_ids.insert(place.clone(), id);
        self.table.places.push((place, rule));
        id
    }
}
