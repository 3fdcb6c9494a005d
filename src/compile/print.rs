//! Lowers the `print` statement.

use super::expressions::Context;
use super::lower::{Lowering, Meaning};
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Expr, Formula, GridText, Piece, Print, QueryForm, Question, RuleId, Shape, Start, Term, Way};
use crate::syntax::ast::{self, Function, Spanned};

impl Lowering<'_> {
    pub fn print(&mut self, answered: &[ast::Piece], otherwise: Option<&[ast::Piece]>) {
        let answered = self.text(answered, Context::Print);
        let otherwise = otherwise.map(|pieces| self.text(pieces, Context::Else));
        self.table.print = Some(Print { answered, otherwise });
    }

    fn text(&mut self, written: &[ast::Piece], context: Context) -> Vec<Piece> {
        let mut first_route = None;
        let mut pieces = Vec::new();
        for piece in written {
            pieces.push(match piece {
                ast::Piece::Text(text) => Piece::Text(text.clone()),
                ast::Piece::Hole(hole) if self.is_word(&hole.node, "route") => {
                    first_route.get_or_insert(hole.span);
                    Piece::Route
                }
                ast::Piece::Hole(hole) => {
                    let rule = self.rule(hole.span);
                    let several =
                        if let Expr::Term(term) = &hole.node { self.several_values(term, rule, context) } else { None };
                    several.unwrap_or_else(|| Piece::Number(Formula { expr: self.expr(&hole.node, context), rule }))
                }
            });
        }
        // A broken line may hold the start, the moves, the question, or an input named `route`.
        if let Some(span) = first_route
            && self.doubts.is_empty()
        {
            self.check_route(span, context);
        }
        pieces
    }

    /// The piece for a hole that prints a list or a grid, if it is one.
    fn several_values(&mut self, written: &Spanned<ast::Term>, rule: RuleId, context: Context) -> Option<Piece> {
        let (piece, whole) = match &written.node {
            ast::Term::Aggregate(list) if matches!(list.function, Function::List | Function::Lines) => {
                let expr = self.aggregate(list, written.span, context).unwrap_or(Expr::TRUE);
                let between = if list.function == Function::List { ' ' } else { '\n' };
                (Piece::List(Formula { expr: expr.clone(), rule }, between), expr)
            }
            ast::Term::Grid(inner) => {
                let expr = self.part(inner, context);
                let on_a_cell = expr.replace(&|&term| {
                    if let Term::Here(aspect) = term { Expr::Term(Term::Elsewhere(aspect)) } else { Expr::Term(term) }
                });
                (Piece::Grid(GridText::Numbers(expr), rule), on_a_cell)
            }
            ast::Term::With(inner, changes) if self.is_word(inner, "grid") => {
                // Lowered as a `with` too, so that it is checked as one.
                let whole = self.with(&Expr::Number(0), changes, written.span, context).unwrap_or(Expr::TRUE);
                let changes = match (&whole, self.table.queries.last().map(|query| &query.form)) {
                    (Expr::Term(_), Some(QueryForm::With { changes, .. })) => changes.clone(),
                    _ => Vec::new(),
                };
                (Piece::Grid(GridText::Cells(changes), rule), whole)
            }
            _ if self.is_word(&Expr::Term(written.clone()), "grid") => {
                return Some(Piece::Grid(GridText::Cells(Vec::new()), rule));
            }
            _ => return None,
        };
        self.checked(whole, written, context);
        Some(piece)
    }

    /// Whether an expression is just this word of the language, and no name that a text may read is like it.
    fn is_word(&self, expr: &ast::Expr, word: &str) -> bool {
        let Expr::Term(Spanned { node: ast::Term::Name(item), .. }) = expr else { return false };
        item.name.node == word && !item.matching && matches!(self.meaning(&item.name), None | Some(Meaning::Item(_)))
    }

    fn check_route(&mut self, span: Span, context: Context) {
        if context == Context::Else {
            let message = "`{route}` cannot stand in the `else` text";
            return self.refuse(Code::BadPrint, message, span, "printed when no route reaches the goal", "remove it");
        }
        let table = &self.table;
        let (needs, cause) = if table.question != Question::LeastCost {
            ("a plain `answer least cost`", table.question_rule)
        } else if self.is_layered {
            ("a grid with no layers", table.question_rule)
        } else if !matches!(table.start, Start::At(_)) {
            ("one walker placed by `start at`", table.start_rule)
        } else if let Some(way) = table.ways.iter().find(|way| !is_single_step(way)) {
            ("single orthogonal steps", table.moves[way.of.index()].rule)
        } else {
            return;
        };
        self.report(
            Finding::new(Code::BadPrint, format!("`{{route}}` needs {needs}"))
                .label(span, "spells a cheapest route in the letters UDLR")
                .label(self.span(cause), "ruled out by this")
                .advise("`gatewalk explain --format json` gives a route for any ruleset"),
        );
    }
}

fn is_single_step(way: &Way) -> bool {
    let Shape::Offset([_, Expr::Number(rows), Expr::Number(columns)]) = way.shape else { return false };
    way.reach == Expr::Number(1) && matches!((rows, columns), (0, 1 | -1) | (1 | -1, 0))
}
