//! Compiles an expression to closures, for one that is worked out at every step or cell.
//!
//! Each operator is chosen once, and a constant operand is built in, so running it looks at no tree.

use super::expr::{coordinate, least, rank, stacked, truth};
use super::{Arithmetic, Cell, Comparison, Expr, Outcome, Problem, Topology};

/// All that compiled code can read, besides what it has captured.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// A packed inventory.
    pub words: &'a [u64],
    pub here: Cell,
    pub next: Cell,
    /// Of the query that is being read.
    pub arguments: &'a [i64],
}

pub type Code<'a> = Box<dyn Fn(&Scope) -> Outcome + 'a>;

impl Scope<'_> {
    pub fn at(here: Cell) -> Self {
        Self { words: &[], here, next: Cell::OUTSIDE, arguments: &[] }
    }
}

impl<T> Expr<T> {
    /// `leaf` compiles a term. That of an `On` is run with here on its cell.
    pub fn compile<'a>(&self, topology: Topology, leaf: &impl Fn(&T) -> Code<'a>) -> Code<'a> {
        let compile = |part: &Self| part.compile(topology, leaf);
        let compile_all = |parts: &[Self]| parts.iter().map(compile).collect::<Vec<Code>>();
        match self {
            &Self::Number(number) => Box::new(move |_| Ok(number)),
            Self::Never => Box::new(|_| Err(Problem::Never)),
            Self::Term(term) => leaf(term),
            Self::MayBeNever(inner) => compile(inner),
            Self::On(term, operands) => {
                let (term, row, column) = (leaf(term), compile(&operands[0]), compile(&operands[1]));
                let arguments = compile_all(&operands[2..]);
                Box::new(move |scope| {
                    let here = topology.cell_at([coordinate(row(scope))?, coordinate(column(scope))?]);
                    if arguments.is_empty() {
                        return term(&Scope { here, ..*scope });
                    }
                    let values: Vec<i64> =
                        arguments.iter().map(|argument| argument(scope)).collect::<Result<_, _>>()?;
                    term(&Scope { here, arguments: &values, ..*scope })
                })
            }
            Self::Not(inner) => {
                let inner = compile(inner);
                Box::new(move |scope| Ok((!truth(inner(scope))?).into()))
            }
            Self::Negate(inner) => {
                let inner = compile(inner);
                Box::new(move |scope| inner(scope)?.checked_neg().ok_or(Problem::Overflow))
            }
            Self::Abs(inner) => {
                let inner = compile(inner);
                Box::new(move |scope| inner(scope)?.checked_abs().ok_or(Problem::Overflow))
            }
            Self::Compare(test, sides) if sides.iter().any(Self::may_be_never) => {
                let (test, [left, right]) = (*test, sides.each_ref().map(compile));
                Box::new(move |scope| Ok(test.holds(rank(left(scope))?, rank(right(scope))?).into()))
            }
            Self::Compare(test, sides) => comparison(*test, compile(&sides[0]), Operand::of(&sides[1], compile)),
            Self::Chain(first, rest) if rest.len() <= LONGEST_NESTED_CHAIN => {
                let then = |left, (operator, right): &(Arithmetic, Self)| {
                    arithmetic(*operator, left, Operand::of(right, compile))
                };
                rest.iter().fold(compile(first), then)
            }
            Self::Chain(first, rest) => {
                let first = compile(first);
                let rest: Vec<_> = rest.iter().map(|(operator, operand)| (*operator, compile(operand))).collect();
                Box::new(move |scope| {
                    rest.iter().try_fold(first(scope)?, |left, (operator, right)| operator.apply(left, right(scope)?))
                })
            }
            Self::And(parts) | Self::Or(parts) => {
                let (decisive, parts) = (matches!(self, Self::Or(_)), compile_all(parts));
                Box::new(move |scope| {
                    for part in &parts {
                        if truth(part(scope))? == decisive {
                            return Ok(decisive.into());
                        }
                    }
                    Ok((!decisive).into())
                })
            }
            Self::Stacked(parts) => {
                let parts = compile_all(&**parts);
                Box::new(move |scope| stacked(parts.iter().map(|part| part(scope))))
            }
            Self::Min(parts) => {
                let parts = compile_all(parts);
                Box::new(move |scope| least(parts.iter().map(|part| part(scope))))
            }
            Self::Max(parts) => {
                let parts = compile_all(parts);
                Box::new(move |scope| parts.iter().try_fold(i64::MIN, |most, part| Ok(most.max(part(scope)?))))
            }
            Self::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(compile);
                Box::new(move |scope| if truth(condition(scope))? { then(scope) } else { otherwise(scope) })
            }
        }
    }
}

/// A longer chain is run as a loop, so that its closures do not nest deeply.
const LONGEST_NESTED_CHAIN: usize = 3;

/// The right side of an operator.
enum Operand<'a> {
    Constant(i64),
    Code(Code<'a>),
}

impl<'a> Operand<'a> {
    fn of<T>(expr: &Expr<T>, compile: impl Fn(&Expr<T>) -> Code<'a>) -> Self {
        expr.constant().map_or_else(|| Self::Code(compile(expr)), Self::Constant)
    }
}

fn binary<'a>(left: Code<'a>, right: Operand<'a>, apply: impl Fn(i64, i64) -> Outcome + 'a) -> Code<'a> {
    match right {
        Operand::Constant(right) => Box::new(move |scope| apply(left(scope)?, right)),
        Operand::Code(right) => Box::new(move |scope| apply(left(scope)?, right(scope)?)),
    }
}

fn arithmetic<'a>(operator: Arithmetic, left: Code<'a>, right: Operand<'a>) -> Code<'a> {
    match operator {
        Arithmetic::Add => binary(left, right, |left, right| Arithmetic::Add.apply(left, right)),
        Arithmetic::Subtract => binary(left, right, |left, right| Arithmetic::Subtract.apply(left, right)),
        Arithmetic::Multiply => binary(left, right, |left, right| Arithmetic::Multiply.apply(left, right)),
        Arithmetic::Divide => binary(left, right, |left, right| Arithmetic::Divide.apply(left, right)),
        Arithmetic::Remainder => binary(left, right, |left, right| Arithmetic::Remainder.apply(left, right)),
    }
}

fn comparison<'a>(test: Comparison, left: Code<'a>, right: Operand<'a>) -> Code<'a> {
    match test {
        Comparison::Equal => binary(left, right, |left, right| Ok((left == right).into())),
        Comparison::Unequal => binary(left, right, |left, right| Ok((left != right).into())),
        Comparison::Less => binary(left, right, |left, right| Ok((left < right).into())),
        Comparison::AtMost => binary(left, right, |left, right| Ok((left <= right).into())),
        Comparison::Greater => binary(left, right, |left, right| Ok((left > right).into())),
        Comparison::AtLeast => binary(left, right, |left, right| Ok((left >= right).into())),
    }
}
