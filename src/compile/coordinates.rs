//! Lowers coordinates, offsets and directions, which differ in a ruleset with `layers`.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Span};
use crate::model::{Aspect, Direction, Expr, InputId, Term};
use crate::syntax::ast::{self, Keyword, Spanned};

fn here(aspect: Aspect) -> Expr {
    Expr::Term(Term::Here(aspect))
}

impl Lowering<'_> {
    /// `instead` opens the help.
    fn need_layers(&mut self, what: &str, instead: &str, span: Span) {
        if !self.is_layered && !self.doubts.may_state(Keyword::Input) {
            let help = format!("{instead}to read a stack of grids, write `grid layers` in the `input` block");
            self.refuse(Code::Misplaced, &format!("{what} needs a grid with layers"), span, "this grid is flat", &help);
        }
    }

    pub fn direction(&mut self, Spanned { node, span }: &Spanned<Direction>) -> Direction {
        if !node.is_compass() {
            self.need_layers(
                &format!("`{}`", node.name()),
                "within a grid, write `north`, `south`, `west` or `east`\n",
                *span,
            );
        }
        *node
    }

    /// A direction that a walker can face.
    pub fn compass(&mut self, Spanned { node, span }: &Spanned<Direction>) -> Direction {
        if node.is_compass() {
            return *node;
        }
        let help = "write `north`, `south`, `east` or `west`; north is towards the first row";
        self.refuse(
            Code::Misplaced,
            &format!("a walker cannot face `{}`", node.name()),
            *span,
            "no compass direction",
            help,
        );
        Direction::North
    }

    /// Layers, rows and columns.
    pub fn offset(&mut self, written: &[ast::Expr], span: Span) -> [Expr; 3] {
        let mut parts: Vec<Expr> = written.iter().map(|part| self.expr(part, Context::Inputs("an offset"))).collect();
        if parts.len() == 3 {
            self.need_layers("an offset of three numbers", "", span);
        } else {
            parts.insert(0, Expr::Number(0));
        }
        parts.try_into().expect("the grammar gives it two or three")
    }

    /// The row of the stack and the column, for a place. In a ruleset with layers, it must name its layer.
    pub fn cell_of_place(&mut self, mut parts: Vec<Expr>, span: Span) -> [Expr; 2] {
        if self.is_layered && parts.len() == 2 {
            let help = "write `(LAYER, ROW, COLUMN)`; the first layer is 1";
            self.refuse(
                Code::Misplaced,
                "in a grid with layers, a place names its layer too",
                span,
                "has only two numbers",
                help,
            );
            parts.insert(0, Expr::Number(1));
        }
        self.cell(parts, span)
    }

    /// The row of the stack and the column. With no layer, it keeps to here's.
    pub fn cell(&mut self, mut parts: Vec<Expr>, span: Span) -> [Expr; 2] {
        if parts.len() == 3 {
            self.need_layers("a cell of three numbers", "", span);
        }
        let (column, row) = (parts.pop(), parts.pop());
        let (row, column) = row.zip(column).expect("the grammar gives it two or three");
        if !self.is_layered {
            return [row, column];
        }
        let layer = parts.pop().unwrap_or(here(Aspect::Layer));
        [Expr::Stacked(Box::new([layer, row, Expr::Term(Term::Input(InputId::HEIGHT))])), column]
    }

    pub fn ahead(&mut self, span: Span) -> [Expr; 2] {
        self.cell(Expr::ahead().into(), span)
    }
}
