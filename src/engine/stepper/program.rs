//! A bound expression, compiled to read packed states.

use super::packing::{Field, Packing, Reading};
use crate::engine::World;
use crate::model::{Code, Expr, Outcome, Problem, Scope};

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
            lowered => Self::Code(lowered.compile(world.topology, &|reading| compile_reading(world, reading.clone()))),
        }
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
    }
}
