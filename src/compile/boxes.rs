//! Lowers `boxes` and `boxed`.
//!
//! `boxed` reads the play in a clause or goal, and the place of the boxes elsewhere. A `let` or a query may be used in both,
//! so it carries both meanings until it is known where it stands.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Span};
use crate::model::{
    Aggregate, Arithmetic, Aspect, Boxes, Estimate, Expr, Fold, Loop, Order, Place, QueryForm, QueryId, Reads, RuleId,
    Term,
};
use crate::syntax::ast::{self, Keyword, Spanned};

fn cell_of(term: fn(Aspect) -> Term) -> Vec<Expr> {
    vec![Expr::Term(term(Aspect::StackRow)), Expr::Term(term(Aspect::Column))]
}

fn is_boxed_here(expr: &Expr) -> bool {
    matches!(expr, Expr::On(Term::Boxed, operands) if operands[..2] == cell_of(Term::Here))
}

impl Lowering<'_> {
    pub fn define_boxes(&mut self, written: &Spanned<ast::Place>) {
        let place = self.cells(written, "the place of the boxes");
        let condition = self.condition_of(&place, written.span);
        self.first_boxes = Some((place, condition));
    }

    pub fn boxes(&mut self, written: &ast::Boxes, rule: RuleId) {
        let over = written.over.as_ref().map(|over| {
            let place = self.cells(over, "the place that boxes go over");
            self.place_id(place, over.span)
        });
        let clauses = self.clauses(&written.clauses, Context::Step);
        if let Some((place, _)) = self.first_boxes.clone() {
            self.table.boxes = Some(Boxes { place: self.place_id(place, self.span(rule)), over, clauses, rule });
        }
    }

    pub fn boxed(&mut self, span: Span) -> Option<Expr> {
        let Some((_, at_first)) = self.first_boxes.clone() else {
            if self.is_faithful() && !self.doubts.may_state(Keyword::Boxes) {
                self.refuse(
                    Code::UnknownName,
                    "these rules have no boxes",
                    span,
                    "true where a box stands",
                    "add a line such as `boxes at '$'`",
                );
            }
            return None;
        };
        self.may_expand(at_first.size(), at_first.depth(), span)
            .then(|| Expr::On(Term::Boxed, [cell_of(Term::Here), vec![at_first]].concat()))
    }

    /// An expression with each `boxed`, and each query that has one, given the meaning that it has in a context.
    pub fn with_boxes_settled(&mut self, expr: &Expr, is_in_play: bool) -> Expr {
        let reads_boxes = |id: QueryId| is_in_play && self.table.queries[id.index()].reads.boxes;
        let (id, operands) = match expr {
            Expr::On(Term::Boxed, operands) if !is_in_play => return self.with_boxes_settled(&operands[2], is_in_play),
            Expr::On(Term::Boxed, operands) => {
                return Expr::On(
                    Term::Boxed,
                    operands[..2].iter().map(|part| self.with_boxes_settled(part, is_in_play)).collect(),
                );
            }
            &Expr::Term(Term::Query(id)) if reads_boxes(id) => match self.count_of_boxes(id) {
                Some(count) => return count,
                None => (id, vec![Expr::Number(0); 2]),
            },
            &Expr::Term(Term::Here(Aspect::Query(id))) if reads_boxes(id) => (id, cell_of(Term::Here)),
            &Expr::Term(Term::Next(Aspect::Query(id))) if reads_boxes(id) => (id, cell_of(Term::Next)),
            &Expr::On(Term::Elsewhere(Aspect::Query(id)), ref operands) if reads_boxes(id) => (id, operands.clone()),
            _ => return expr.map(|&term| Expr::Term(term), |part| self.with_boxes_settled(part, is_in_play)),
        };
        Expr::On(Term::WithBoxes(id), operands.iter().map(|part| self.with_boxes_settled(part, is_in_play)).collect())
    }

    /// If an aggregate counts the cells of some place that have a box, or that have none, the same in a form that the engine
    /// can reason about: `count(target if not boxed)` is the number of targets less the boxes on them.
    fn count_of_boxes(&mut self, id: QueryId) -> Option<Expr> {
        let query = self.table.queries[id.index()].clone();
        let QueryForm::Aggregate(Aggregate { fold: Fold::Sum, body, loops, filter, order: Order::AsFound }) =
            query.form
        else {
            return None;
        };
        let ([Loop::Cells(place)], span) = (&loops[..], self.span(query.rule)) else { return None };
        let is_truth =
            body.constant() == Some(1) || is_boxed_here(&body) || matches!(body, Expr::Not(_) | Expr::And(_));
        let all = Expr::And(vec![self.condition_of(place, span), filter, body]);
        let is_plain = |part: &&Expr| {
            !part.reads(|term| term.reads() == Reads::Boxes || term.query().is_some())
                && !part.can_fail(&|_| Estimate::ANY)
        };
        let (plain, others): (Vec<&Expr>, Vec<&Expr>) = all.conjuncts().into_iter().partition(is_plain);
        let has_box = match others[..] {
            [only] if is_truth && is_boxed_here(only) => true,
            [Expr::Not(only)] if is_truth && is_boxed_here(only) => false,
            _ => return None,
        };
        let cells = Place::Where(Expr::And(plain.into_iter().cloned().collect()));
        let boxes = Expr::Term(Term::BoxesAt(self.place_id(cells.clone(), span)));
        if has_box {
            return Some(boxes);
        }
        let count = Aggregate {
            fold: Fold::Sum,
            body: Expr::Number(1),
            loops: vec![Loop::Cells(cells)],
            filter: Expr::TRUE,
            order: Order::AsFound,
        };
        let count = self.query(QueryForm::Aggregate(count), span)?;
        // No one wrote this query, so it goes by the rule of the one that it is a part of.
        self.table.queries.last_mut()?.rule = query.rule;
        Some(Expr::arithmetic(count, Arithmetic::Subtract, boxes))
    }
}
