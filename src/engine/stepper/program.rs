//! A bound expression, compiled to read packed states.

use super::packing::{Field, Packing, Reading};
use crate::engine::World;
use crate::model::batch::{Batched, lane_of};
use crate::model::{self, Arithmetic, Aspect, Cell, Code, Expr, Offset, Outcome, Problem, Scope, Term};
use std::rc::Rc;

/// The two commonest forms need no call.
pub enum Program<'a> {
    Number(i64),
    Count(Field),
    Code(Code<'a>),
}

impl<'a> Program<'a> {
    pub fn new(world: &'a World, packing: &Packing, expr: &Expr) -> Self {
        match packing.lower(expr) {
            Expr::Number(number) => Self::Number(number),
            Expr::Term(Reading::Count(field)) => Self::Count(field),
            lowered => Self::Code(
                with_offsets(&lowered).compile(world.topology, &|reading| compile_reading(world, reading.clone())),
            ),
        }
    }

    /// For states in which nothing changes but the cell and the clock.
    pub fn batched(world: &'a World, packing: &Packing, expr: &Expr) -> Batched<'a> {
        Batched::new(&packing.lower(expr), world.topology, &|reading| match reading {
            Reading::Cell(term) => world.leaf(term),
            Reading::Count(_) => Box::new(|lanes, values| values.fill(lane_of(Ok(lanes.clock)))),
            Reading::Total(_) | Reading::Flags(_) | Reading::Beside(..) | Reading::Boxes(..) => {
                unreachable!("no item changes")
            }
        })
    }

    #[inline]
    pub fn run(&self, scope: &Scope) -> Outcome {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Count(field) => Ok(field.get(scope.words)),
            Self::Code(code) => code(scope),
        }
    }

    pub fn constant(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

fn compile_reading<'a>(world: &'a World, reading: Reading) -> Code<'a> {
    match reading {
        Reading::Count(field) => Box::new(move |scope| Ok(field.get(scope.words))),
        Reading::Total(fields) => Box::new(move |scope| {
            fields
                .iter()
                .try_fold(0_i64, |total, field| total.checked_add(field.get(scope.words)))
                .ok_or(Problem::Overflow)
        }),
        Reading::Flags(masks) => {
            Box::new(move |scope| Ok(masks.iter().all(|&(word, mask)| scope.words[word] & mask == mask).into()))
        }
        Reading::Cell(term) => world.compile_term(&term),
        Reading::Beside(aspect, offset) => Box::new(move |scope| {
            // The outside has the row and column 0, which is one before the first.
            let origin =
                if scope.here.is_outside() { Offset::new(-1, -1) } else { world.topology.offset_of(scope.here) };
            world.bound.table.aspect(
                world.case,
                aspect,
                world.topology.cell_beyond(origin, offset).unwrap_or(Cell::OUTSIDE),
            )
        }),
        Reading::Boxes(term, fields) => compile_boxes(world, term, fields),
    }
}

fn compile_boxes<'a>(world: &'a World, term: Term, fields: Rc<[Field]>) -> Code<'a> {
    let cell = |field: &Field, scope: &Scope| Cell(field.get(scope.words) as u32);
    match term {
        Term::BoxesAt(place) => {
            let cells = world.box_place(place);
            Box::new(move |scope| Ok(fields.iter().filter(|field| cells.contains(cell(field, scope))).count() as i64))
        }
        Term::WithBoxes(id) => Box::new(move |scope| {
            let boxes: Vec<Cell> = fields.iter().map(|field| cell(field, scope)).collect();
            let reading = model::Reading { id, here: scope.here, arguments: scope.arguments, boxes: Some(&boxes) };
            world.bound.table.work_out(world.case, reading)
        }),
        _ => Box::new(move |scope| {
            Ok(fields.binary_search_by_key(&scope.here, |field| cell(field, scope)).is_ok().into())
        }),
    }
}

/// The same expression, with each `on (row + 1, column)` and its like read as one term.
fn with_offsets(expr: &Expr<Reading>) -> Expr<Reading> {
    let shift = |part: &Expr<Reading>, axis: Aspect| {
        let is_own = |first: &Expr<Reading>| *first == Expr::Term(Reading::Cell(Term::Here(axis)));
        match part {
            Expr::Chain(first, rest) if is_own(first) => match rest[..] {
                [(Arithmetic::Add, Expr::Number(more @ -1000..=1000))] => Some(more),
                [(Arithmetic::Subtract, Expr::Number(less @ -1000..=1000))] => Some(-less),
                _ => None,
            },
            _ => is_own(part).then_some(0),
        }
    };
    if let Expr::On(Reading::Cell(Term::Elsewhere(aspect)), operands) = expr
        && let [row, column] = &operands[..]
        && let Some((rows, columns)) = shift(row, Aspect::Row).zip(shift(column, Aspect::Column))
    {
        return Expr::Term(Reading::Beside(*aspect, Offset::new(rows, columns)));
    }
    expr.map(|reading| Expr::Term(reading.clone()), with_offsets)
}
