//! Compiled cells, offsets and counts of boxes, written as a rules file would.
//!
//! The compiler names a cell by its row of the stack and its column, which no rule can say.

use super::notation::{Precedence, Writer};
use crate::model::{
    Arithmetic, Aspect, Comparison, Expr, Fold, InputId, Layers, Loop, Order, Place, PlaceId, QueryForm, QueryId, Term,
};

fn here(aspect: Aspect) -> Expr {
    Expr::Term(Term::Here(aspect))
}

/// If an expression reads the row of the stack of some cell, how to read anything else of that cell.
fn cell_read(expr: &Expr) -> Option<impl Fn(Aspect) -> Expr> {
    let (Expr::Term(term) | Expr::On(term, _)) = expr else { return None };
    let with = move |aspect| match term {
        Term::Here(_) => Term::Here(aspect),
        Term::Next(_) => Term::Next(aspect),
        _ => Term::Elsewhere(aspect),
    };
    (term.aspect() == Some(Aspect::StackRow))
        .then_some(move |aspect| expr.map(|_| Expr::Term(with(aspect)), Expr::clone))
}

impl Writer<'_> {
    pub(super) fn is_layered(&self) -> bool {
        !matches!(self.table.layout.layers, Layers::Flat)
    }

    fn tuple(&self, parts: &[&Expr]) -> String {
        format!("({})", parts.iter().map(|part| self.expr(part)).collect::<Vec<_>>().join(", "))
    }

    /// The coordinates of a place.
    pub fn coordinates(&self, [row, column]: &[Expr; 2]) -> String {
        match row {
            Expr::Stacked(parts) => self.tuple(&[&parts[0], &parts[1], column]),
            _ => self.tuple(&[row, column]),
        }
    }

    /// The layers are left out where there are none.
    pub fn offset(&self, [layers, rows, columns]: &[Expr; 3]) -> String {
        if layers.constant() == Some(0) { self.tuple(&[rows, columns]) } else { self.tuple(&[layers, rows, columns]) }
    }

    /// A term, read on the cell that the first two operands name.
    pub(super) fn on(&self, term: (String, Precedence), operands: &[Expr]) -> (String, Precedence) {
        let (row, column) = (&operands[0], &operands[1]);
        let bracketed = || if term.1 < Precedence::Term { format!("({})", term.0) } else { term.0.clone() };
        if cell_read(row).is_some_and(|read| read(Aspect::Column) == *column) {
            return match row {
                Expr::On(_, operands) => self.on(term, operands),
                Expr::Term(Term::Next(_)) => (format!("next {}", bracketed()), Precedence::Term),
                _ => term,
            };
        }
        let parts = match row {
            Expr::Stacked(parts) if parts[0] == here(Aspect::Layer) => vec![&parts[1], column],
            Expr::Stacked(parts) => vec![&parts[0], &parts[1], column],
            _ => vec![row, column],
        };
        let cell = if parts.iter().copied().eq(&Expr::ahead()) { "ahead".into() } else { self.tuple(&parts) };
        (format!("{} on {cell}", bracketed()), Precedence::On)
    }

    /// The same in layers and rows, if an expression reads a row of the stack or compares one with coordinates.
    pub(super) fn unstacked(&self, expr: &Expr) -> Option<Expr> {
        let equal = |one: Expr, other: &Expr| Expr::compare(one, Comparison::Equal, other.clone());
        let stacked = |layer: Expr, row: Expr| {
            let before = Expr::arithmetic(layer, Arithmetic::Subtract, Expr::Number(1));
            let rows_before = Expr::arithmetic(before, Arithmetic::Multiply, Expr::Term(Term::Input(InputId::HEIGHT)));
            Expr::arithmetic(rows_before, Arithmetic::Add, row)
        };
        match expr {
            _ if !self.is_layered() => None,
            Expr::Compare(Comparison::Equal, sides) => {
                let (read, Expr::Stacked(parts)) = (cell_read(&sides[0])?, &sides[1]) else { return None };
                Some(Expr::And(vec![equal(read(Aspect::Layer), &parts[0]), equal(read(Aspect::Row), &parts[1])]))
            }
            Expr::Stacked(parts) => Some(stacked(parts[0].clone(), parts[1].clone())),
            _ => cell_read(expr).map(|read| stacked(read(Aspect::Layer), read(Aspect::Row))),
        }
    }

    /// "count(target if boxed)", with `test` for its last word.
    pub(super) fn count_of_boxes(&self, place: PlaceId, test: &str) -> String {
        let place = &self.table.places[place.index()].0;
        let Place::Where(condition) = place else { return format!("count({} if {test})", self.place(place)) };
        let mut parts = condition.conjuncts();
        parts.retain(|&part| *part != Expr::TRUE && !self.is_on_the_grid(part));
        let mut subject = "cell".into();
        if let Some(&&Expr::Term(Term::Here(Aspect::At(first)))) = parts.first()
            && self.table.places[first.index()].0 != Place::Outside
        {
            subject = self.place(&self.table.places[first.index()].0);
            parts.remove(0);
        }
        // Its loop moves here, so `value` is no longer the glyph's.
        let writer = Self { glyph: None, ..*self };
        let filters: String = parts.into_iter().map(|part| writer.operand(part, Precedence::Not) + " and ").collect();
        format!("count({subject} if {filters}{test})")
    }

    fn is_on_the_grid(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Not(inner) if matches!(**inner, Expr::Term(Term::Here(Aspect::At(place)))
            if self.table.places[place.index()].0 == Place::Outside))
    }

    /// The place, if an expression is the number of its cells less the boxes on them.
    pub(super) fn place_without_boxes(&self, expr: &Expr) -> Option<PlaceId> {
        let Expr::Chain(first, rest) = expr else { return None };
        let (&Expr::Term(Term::Query(id)), &[(Arithmetic::Subtract, Expr::Term(Term::BoxesAt(place)))]) =
            (&**first, &rest[..])
        else {
            return None;
        };
        (self.place_counted(id)? == &self.table.places[place.index()].0).then_some(place)
    }

    fn place_counted(&self, id: QueryId) -> Option<&Place> {
        let QueryForm::Aggregate(aggregate) = &self.table.queries[id.index()].form else { return None };
        let [Loop::Cells(place)] = &aggregate.loops[..] else { return None };
        let counts = aggregate.fold == Fold::Sum && aggregate.body == Expr::Number(1) && aggregate.filter == Expr::TRUE;
        (counts && matches!(aggregate.order, Order::AsFound)).then_some(place)
    }
}
