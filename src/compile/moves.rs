//! Lowers `move` statements.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Direction, Expr, Move, MoveId, Offset, RuleId, Shape, Turn, Way};
use crate::syntax::ast::{self, Spanned};

/// Rows and columns.
const DIAGONAL: [[i64; 2]; 4] = [[-1, -1], [-1, 1], [1, -1], [1, 1]];
const KNIGHT: [[i64; 2]; 8] = [[-2, -1], [-2, 1], [-1, -2], [-1, 2], [1, -2], [1, 2], [2, -1], [2, 1]];

fn fixed(offset: Offset) -> Shape {
    Shape::Offset(offset.parts().map(Expr::Number))
}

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
        let first = self.table.ways.len();
        for way in &written.ways {
            if let ast::Way::Turn(turn) = way.node {
                self.turn(turn, first, Way { of, shape: Shape::Wait, reach: by.clone(), facings: None });
                continue;
            }
            for shape in self.shapes(way) {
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
                self.table.ways.push(Way { of, shape, reach, facings: None });
            }
        }
        let clauses = self.clauses(&written.clauses, Context::Step);
        self.table.moves.push(Move { clauses, rule });
    }

    /// Adds a way for each direction in which a turn can lead. Turns of one move, whose ways start at `first`, share them.
    fn turn(&mut self, turn: Turn, first: usize, like: Way) {
        for facing in Direction::COMPASS {
            let shape = fixed(facing.turned(turn).offset());
            match self.table.ways[first..]
                .iter_mut()
                .filter(|way| way.shape == shape)
                .find_map(|way| way.facings.as_mut())
            {
                Some(facings) => *facings |= facing,
                None => self.table.ways.push(Way { shape, facings: Some(facing.into()), ..like.clone() }),
            }
        }
    }

    /// A turn has none that is fixed.
    pub fn shapes(&mut self, &Spanned { ref node, span }: &Spanned<ast::Way>) -> Vec<Shape> {
        let flat = |[rows, columns]: [i64; 2]| fixed(Offset::new(rows, columns));
        let straight = |direction: Direction| fixed(direction.offset());
        match node {
            ast::Way::Direction(direction) => vec![straight(self.direction(&Spanned { node: *direction, span }))],
            ast::Way::Turn(_) => Vec::new(),
            ast::Way::Orthogonal if self.is_layered => Direction::SIX.map(straight).into(),
            ast::Way::Orthogonal => Direction::COMPASS.map(straight).into(),
            ast::Way::Diagonal => DIAGONAL.map(flat).into(),
            ast::Way::Knight => KNIGHT.map(flat).into(),
            ast::Way::Offset(parts) => vec![Shape::Offset(self.offset(parts, span))],
            ast::Way::Within(_) => vec![Shape::Within],
            ast::Way::Twin(tile) => vec![Shape::Twin(self.tile_named(&tile.node, tile.span))],
            ast::Way::TwinBy(field) => vec![Shape::TwinBy(self.expr(field, Context::Cells("`twin`")))],
            ast::Way::Wait => vec![Shape::Wait],
        }
    }
}
