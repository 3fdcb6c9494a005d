//! Lowers `move` statements.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Direction, Expr, Move, MoveId, RuleId, Shape, Way};
use crate::syntax::ast::{self, Spanned};

/// Rows and columns.
const DIAGONAL: [[i64; 2]; 4] = [[-1, -1], [-1, 1], [1, -1], [1, 1]];
const KNIGHT: [[i64; 2]; 8] = [[-2, -1], [-2, 1], [-1, -2], [-1, 2], [1, -2], [1, 2], [2, -1], [2, 1]];

impl Lowering<'_> {
    pub fn default_move(&mut self) {
        if self.table.moves.is_empty() {
            let ways = vec![Spanned { node: ast::Way::Orthogonal, span: Span::default() }];
            self.movement(&ast::Move { ways, by: None, clauses: Vec::new() }, self.table.start_rule);
        }
    }

    pub fn movement(&mut self, written: &ast::Move, rule: RuleId) {
        let of = MoveId::new(self.table.moves.len());
        let by = written.by.as_ref().map_or(Expr::Number(1), |by| self.expr(&by.node, Context::Reach));
        for way in &written.ways {
            for shape in self.shapes(&way.node) {
                let is_offset = matches!(shape, Shape::Offset(_));
                if !is_offset && let Some(by) = &written.by {
                    self.report(
                        Finding::new(Code::Misplaced, "`by` goes only with offsets")
                            .label(by.span, "multiplies an offset")
                            .label(way.span, "not an offset")
                            .advise("give this way a `move` statement of its own"),
                    );
                }
                let reach = match &way.node {
                    ast::Way::Within(reach) => self.expr(&reach.node, Context::Reach),
                    _ => by.clone(),
                };
                self.table.ways.push(Way { of, shape, reach });
            }
        }
        let clauses = self.clauses(&written.clauses, Context::Step);
        self.table.moves.push(Move { clauses, rule });
    }

    pub fn shapes(&mut self, way: &ast::Way) -> Vec<Shape> {
        let fixed = |offset: [i64; 2]| Shape::Offset(offset.map(Expr::Number));
        let straight = |direction: Direction| fixed([direction.offset().rows, direction.offset().columns]);
        match way {
            ast::Way::Direction(direction) => vec![straight(*direction)],
            ast::Way::Orthogonal => Direction::ALL.map(straight).into(),
            ast::Way::Diagonal => DIAGONAL.map(fixed).into(),
            ast::Way::Knight => KNIGHT.map(fixed).into(),
            ast::Way::Offset(parts) => {
                vec![Shape::Offset(parts.each_ref().map(|part| self.expr(part, Context::Inputs("an offset"))))]
            }
            ast::Way::Within(_) => vec![Shape::Within],
            ast::Way::Twin(tile) => vec![Shape::Twin(self.tile_named(&tile.node, tile.span))],
            ast::Way::TwinBy(field) => vec![Shape::TwinBy(self.expr(field, Context::Cells("`twin`")))],
            ast::Way::Wait => vec![Shape::Wait],
        }
    }
}
