//! Lowers the `print` statement.

use super::expressions::Context;
use super::lower::{Lowering, Meaning};
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Expr, Formula, Piece, Print, Question, Shape, Start, Way};
use crate::syntax::ast::{self, Spanned};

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
                ast::Piece::Hole(hole) if self.is_route(&hole.node) => {
                    first_route.get_or_insert(hole.span);
                    Piece::Route
                }
                ast::Piece::Hole(hole) => {
                    Piece::Number(Formula { expr: self.expr(&hole.node, context), rule: self.rule(hole.span) })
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

    /// An input named `route` keeps its meaning.
    fn is_route(&self, expr: &ast::Expr) -> bool {
        let Expr::Term(Spanned { node: ast::Term::Name(item), .. }) = expr else { return false };
        item.name.node == "route"
            && !item.matching
            && !matches!(self.meaning(&item.name), Some(Meaning::Input(_) | Meaning::Let(_)))
    }

    fn check_route(&mut self, span: Span, context: Context) {
        if context == Context::Else {
            let message = "`{route}` cannot stand in the `else` text";
            return self.refuse(Code::BadPrint, message, span, "printed when no route reaches the goal", "remove it");
        }
        let table = &self.table;
        let (needs, cause) = if table.question != Question::LeastCost {
            ("`answer least cost`", table.question_rule)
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
    let Shape::Offset([Expr::Number(rows), Expr::Number(columns)]) = way.shape else { return false };
    way.reach == Expr::Number(1) && matches!((rows, columns), (0, 1 | -1) | (1 | -1, 0))
}
