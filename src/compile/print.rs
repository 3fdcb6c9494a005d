//! Lowers the `print` statement.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Span};
use crate::model::{Expr, Formula, Piece, Print, Question, Shape, Start, Way};
use crate::syntax::ast::{self, Spanned};

impl Lowering<'_> {
    pub fn print(&mut self, answered: &[ast::Piece], otherwise: Option<&[ast::Piece]>) {
        let mut pieces =
            |written: &[ast::Piece], answered: bool| written.iter().map(|piece| self.piece(piece, answered)).collect();
        self.table.print = Some(Print {
            answered: pieces(answered, true),
            otherwise: otherwise.map(|written| pieces(written, false)),
        });
    }

    fn piece(&mut self, piece: &ast::Piece, answered: bool) -> Piece {
        match piece {
            ast::Piece::Text(text) => Piece::Text(text.clone()),
            ast::Piece::Hole(hole) if self.is_route(&hole.node) => {
                self.check_route(hole.span, answered);
                Piece::Route
            }
            ast::Piece::Hole(hole) => Piece::Number(Formula {
                expr: self.expr(&hole.node, Context::Print { answered }),
                rule: self.rule(hole.span),
            }),
        }
    }

    /// An input named `route` keeps its meaning.
    fn is_route(&self, expr: &ast::Expr) -> bool {
        matches!(expr, Expr::Term(Spanned { node: ast::Term::Name(item), .. }) if item.name.node == "route" && !item.matching)
            && self.table.input_named("route").is_none()
    }

    fn check_route(&mut self, span: Span, answered: bool) {
        let table = &self.table;
        let is_single_step = |way: &&Way| match (&way.shape, &way.reach) {
            (Shape::Offset([Expr::Number(rows), Expr::Number(columns)]), Expr::Number(1)) => {
                matches!((rows, columns), (0, 1 | -1) | (1 | -1, 0))
            }
            _ => false,
        };
        let (needs, cause) = if !answered {
            return self.refuse(
                Code::BadPrint,
                "`{route}` cannot stand in the `else` text",
                span,
                "no play counts, so there is no route",
                "remove it",
            );
        } else if table.question != Question::LeastCost {
            ("`answer least cost`", table.question_rule)
        } else if !matches!(table.start, Start::At(_)) {
            ("one walker placed by `start at`", table.start_rule)
        } else if let Some(way) = table.ways.iter().find(|way| !is_single_step(way)) {
            ("single orthogonal steps", table.moves[way.of.index()].rule)
        } else {
            return;
        };
        self.report(|this| {
            this.error(
                Code::BadPrint,
                format!("`{{route}}` needs {needs}"),
                span,
                "spells a cheapest play in the letters UDLR",
            )
            .label(this.sources.excerpt(this.spans[cause.index()]), "ruled out by this")
            .advise("`gatewalk explain --format json` gives a route for any ruleset")
        });
    }
}
