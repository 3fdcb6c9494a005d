//! Expressions over any kind of term, with the language's arithmetic.
//!
//! Operators of one precedence form a flat list, so a tree is only as deep as its brackets.
//!
//! `never` travels as `Problem::Never`. So arithmetic passes it on, a use that needs a number fails, and only the forms
//! that give it a meaning catch it.

use super::topology::row_in_stack;
use super::{Problem, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr<T = Term> {
    Number(i64),
    Never,
    Term(T),
    /// A term of the cell at a row of the stack and a column, which is outside if they are off the grid. Any more operands are the
    /// arguments of a query.
    On(T, Vec<Self>),
    /// It says of a term, which is its operand, that it may be `never`.
    MayBeNever(Box<Self>),
    Not(Box<Self>),
    Negate(Box<Self>),
    Compare(Comparison, Box<[Self; 2]>),
    /// Applied from left to right.
    Chain(Box<Self>, Vec<(Arithmetic, Self)>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Abs(Box<Self>),
    Min(Vec<Self>),
    Max(Vec<Self>),
    /// The row of the stack for a layer and a row, all from 1, given the height of a layer. It is 0 if there is no such row.
    Stacked(Box<[Self; 3]>),
    /// The condition, and the two branches.
    If(Box<[Self; 3]>),
}

pub type Outcome = Result<i64, Problem>;

/// As a truth, `never` is false.
#[inline]
pub fn truth(outcome: Outcome) -> Result<bool, Problem> {
    if outcome == Err(Problem::Never) { Ok(false) } else { Ok(outcome? != 0) }
}

/// In order, `never` comes after every number.
#[inline]
pub(super) fn rank(outcome: Outcome) -> Result<i128, Problem> {
    if outcome == Err(Problem::Never) { Ok(i128::MAX) } else { Ok(outcome?.into()) }
}

/// The least of some outcomes.
pub(super) fn least(mut outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    let least = outcomes.try_fold(i128::MAX, |least, outcome| Ok(least.min(rank(outcome)?)))?;
    least.try_into().map_err(|_| Problem::Never)
}

/// The value of an `Expr::Stacked`, given its operands.
pub(super) fn stacked(mut operands: impl Iterator<Item = Outcome>) -> Outcome {
    let mut next = || coordinate(operands.next().expect("it has three operands"));
    let (layer, row, rows) = (next()?, next()?, next()?);
    Ok(row_in_stack([layer, row].map(|part| part.saturating_sub(1)), rows).map_or(0, |row| row.saturating_add(1)))
}

/// As a coordinate, `never` is off the grid.
#[inline]
pub fn coordinate(outcome: Outcome) -> Outcome {
    if outcome == Err(Problem::Never) { Ok(0) } else { outcome }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Comparison {
    pub const SYMBOLS: [(Self, &str); 6] = [
        (Self::Equal, "=="),
        (Self::Unequal, "!="),
        (Self::Less, "<"),
        (Self::AtMost, "<="),
        (Self::Greater, ">"),
        (Self::AtLeast, ">="),
    ];

    #[inline]
    pub fn holds<N: Ord>(self, left: N, right: N) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }

    /// The same test with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            same => same,
        }
    }
}

impl Arithmetic {
    pub const SYMBOLS: [(Self, &str); 5] =
        [(Self::Add, "+"), (Self::Subtract, "-"), (Self::Multiply, "*"), (Self::Divide, "/"), (Self::Remainder, "%")];

    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Outcome {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return Err(Problem::DivisionByZero),
            Self::Divide => left.checked_div_euclid(right),
            // The one case that wraps, MIN % -1, has the true result 0.
            Self::Remainder => Some(left.wrapping_rem_euclid(right)),
        }
        .ok_or(Problem::Overflow)
    }
}

impl<T> Expr<T> {
    pub const TRUE: Self = Self::Number(1);
    pub const FALSE: Self = Self::Number(0);

    /// For an expression that reads no other cell. `read` gives each term's value, or `None` if that overflows.
    pub fn eval(&self, read: &impl Fn(&T) -> Option<i64>) -> Outcome {
        self.eval_on_grid(&mut |term, _| read(term).ok_or(Problem::Overflow))
    }

    /// `read` gives each term's value; that of an `On` comes with its operands.
    pub fn eval_on_grid(&self, read: &mut impl FnMut(&T, &[i64]) -> Outcome) -> Outcome {
        let mut eval = |part: &Self| part.eval_on_grid(read);
        match self {
            Self::Number(number) => Ok(*number),
            Self::Never => Err(Problem::Never),
            Self::Term(term) => read(term, &[]),
            Self::On(term, operands) if operands.len() == 2 => {
                let cell = [coordinate(eval(&operands[0]))?, coordinate(eval(&operands[1]))?];
                read(term, &cell)
            }
            Self::On(term, operands) => {
                let values: Vec<i64> =
                    operands.iter().map(|operand| coordinate(eval(operand))).collect::<Result<_, _>>()?;
                read(term, &values)
            }
            Self::MayBeNever(inner) => eval(inner),
            Self::Not(inner) => Ok((!truth(eval(inner))?).into()),
            Self::Negate(inner) => eval(inner)?.checked_neg().ok_or(Problem::Overflow),
            Self::Abs(inner) => eval(inner)?.checked_abs().ok_or(Problem::Overflow),
            Self::Compare(test, sides) => Ok(test.holds(rank(eval(&sides[0]))?, rank(eval(&sides[1]))?).into()),
            Self::Chain(first, rest) => {
                rest.iter().try_fold(eval(first)?, |left, (operator, right)| operator.apply(left, eval(right)?))
            }
            Self::And(parts) | Self::Or(parts) => {
                let decisive = matches!(self, Self::Or(_));
                for part in parts {
                    if truth(eval(part))? == decisive {
                        return Ok(decisive.into());
                    }
                }
                Ok((!decisive).into())
            }
            Self::Stacked(parts) => stacked(parts.iter().map(eval)),
            Self::Min(parts) => least(parts.iter().map(eval)),
            Self::Max(parts) => parts.iter().try_fold(i64::MIN, |most, part| Ok(most.max(eval(part)?))),
            Self::If(parts) => {
                let branch = if truth(eval(&parts[0]))? { 1 } else { 2 };
                eval(&parts[branch])
            }
        }
    }

    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::If(Box::new([condition, then, otherwise]))
    }

    pub fn arithmetic(left: Self, operator: Arithmetic, right: Self) -> Self {
        Self::Chain(Box::new(left), vec![(operator, right)])
    }

    pub fn compare(left: Self, test: Comparison, right: Self) -> Self {
        Self::Compare(test, Box::new([left, right]))
    }

    /// Whether it can come to `never`, judged by its form alone.
    pub fn may_be_never(&self) -> bool {
        match self {
            Self::Never | Self::MayBeNever(_) => true,
            Self::Number(_) | Self::Term(_) | Self::On(..) | Self::Stacked(_) => false,
            Self::Not(_) | Self::Compare(..) | Self::And(_) | Self::Or(_) => false,
            Self::Negate(_) | Self::Abs(_) | Self::Chain(..) | Self::Max(_) => {
                let mut may_be = false;
                self.for_each_child(|child| may_be |= child.may_be_never());
                may_be
            }
            Self::Min(parts) => parts.iter().all(Self::may_be_never),
            Self::If(parts) => parts[1..].iter().any(Self::may_be_never),
        }
    }

    /// The same condition, in a form that comes to 0 where this comes to `never`.
    pub fn into_condition(self) -> Self {
        if self.may_be_never() { Self::And(vec![self]) } else { self }
    }

    pub fn constant(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn is_false(&self) -> bool {
        self.constant() == Some(0)
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        match self {
            Self::Number(_) | Self::Never | Self::Term(_) => {}
            Self::Not(inner) | Self::Negate(inner) | Self::Abs(inner) | Self::MayBeNever(inner) => visit(inner),
            Self::If(parts) | Self::Stacked(parts) => parts.iter().for_each(visit),
            Self::Compare(_, sides) => sides.iter().for_each(visit),
            Self::Chain(first, rest) => {
                visit(first);
                rest.iter().for_each(|(_, operand)| visit(operand));
            }
            Self::And(parts) | Self::Or(parts) | Self::Min(parts) | Self::Max(parts) | Self::On(_, parts) => {
                parts.iter().for_each(visit)
            }
        }
    }

    pub fn for_each_term<'a>(&'a self, visit: &mut dyn FnMut(&'a T)) {
        if let Self::Term(term) | Self::On(term, _) = self {
            visit(term);
        }
        self.for_each_child(|child| child.for_each_term(visit));
    }

    pub fn reads(&self, wanted: impl Fn(&T) -> bool) -> bool {
        let mut found = false;
        self.for_each_term(&mut |term| found |= wanted(term));
        found
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            Self::Or(parts) if parts.len() == 1 => parts[0].conjuncts(),
            _ => vec![self],
        }
    }

    /// Reads this as `TERM COMPARISON NUMBER`, if it is one written either way round.
    pub fn as_threshold(&self) -> Option<(&T, Comparison, i64)> {
        match self {
            Self::Compare(test, sides) => match &**sides {
                [Self::Term(term), Self::Number(number)] => Some((term, *test, *number)),
                [Self::Number(number), Self::Term(term)] => Some((term, test.mirrored(), *number)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The number of operands and operators in it.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.for_each_child(|child| size += child.size());
        size
    }

    pub fn depth(&self) -> usize {
        let mut deepest = 0;
        self.for_each_child(|child| deepest = deepest.max(child.depth()));
        deepest + 1
    }
}
