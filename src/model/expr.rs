//! Expressions over any kind of term, with the language's arithmetic.
//!
//! Operators of one precedence form a flat list, so a tree is only as deep as its brackets.

use super::{Problem, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr<T = Term> {
    Number(i64),
    Term(T),
    Not(Box<Self>),
    Negate(Box<Self>),
    Compare(Comparison, Box<[Self; 2]>),
    /// Applied from left to right.
    Chain(Box<Self>, Vec<(Arithmetic, Self)>),
    And(Vec<Self>),
    Or(Vec<Self>),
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

/// What becomes of `6 / x or 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// It is 1.
    Full,
    /// It stays, to fail where `x` is 0.
    KeepingFaults,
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

    pub fn holds(self, left: i64, right: i64) -> bool {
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

    pub fn apply(self, left: i64, right: i64) -> Result<i64, Problem> {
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

    /// `read` gives each term's value, or `None` if that overflows.
    pub fn eval(&self, read: &impl Fn(&T) -> Option<i64>) -> Result<i64, Problem> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Term(term) => read(term).ok_or(Problem::Overflow),
            Self::Not(inner) => Ok((inner.eval(read)? == 0).into()),
            Self::Negate(inner) => inner.eval(read)?.checked_neg().ok_or(Problem::Overflow),
            Self::Compare(test, sides) => Ok(test.holds(sides[0].eval(read)?, sides[1].eval(read)?).into()),
            Self::Chain(first, rest) => rest
                .iter()
                .try_fold(first.eval(read)?, |left, (operator, right)| operator.apply(left, right.eval(read)?)),
            Self::And(parts) | Self::Or(parts) => {
                let decisive = matches!(self, Self::Or(_));
                for part in parts {
                    if (part.eval(read)? != 0) == decisive {
                        return Ok(decisive.into());
                    }
                }
                Ok((!decisive).into())
            }
        }
    }

    pub fn constant(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn is_false(&self) -> bool {
        self.constant() == Some(0)
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        match self {
            Self::Number(_) | Self::Term(_) => {}
            Self::Not(inner) | Self::Negate(inner) => visit(inner),
            Self::Compare(_, sides) => sides.iter().for_each(visit),
            Self::Chain(first, rest) => {
                visit(first);
                rest.iter().for_each(|(_, operand)| visit(operand));
            }
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(visit),
        }
    }

    pub fn for_each_term<'a>(&'a self, visit: &mut dyn FnMut(&'a T)) {
        match self {
            Self::Term(term) => visit(term),
            _ => self.for_each_child(|child| child.for_each_term(visit)),
        }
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

    /// Replaces each term, and works out what has become constant. Arithmetic that fails is left as it is,
    /// to fail when a play meets it.
    pub fn substitute<U>(&self, replace: &mut dyn FnMut(&T) -> Expr<U>) -> Expr<U> {
        self.fold(Folding::Full, replace)
    }

    /// As `substitute`, with a say in how far `and` and `or` are folded.
    pub fn fold<U>(&self, folding: Folding, replace: &mut dyn FnMut(&T) -> Expr<U>) -> Expr<U> {
        let replaced = match self {
            Self::Number(number) => return Expr::Number(*number),
            Self::Term(term) => return replace(term),
            Self::Not(inner) => Expr::Not(Box::new(inner.fold(folding, replace))),
            Self::Negate(inner) => Expr::Negate(Box::new(inner.fold(folding, replace))),
            Self::Compare(test, sides) => {
                Expr::Compare(*test, Box::new(sides.each_ref().map(|side| side.fold(folding, replace))))
            }
            Self::Chain(first, rest) => Expr::Chain(
                Box::new(first.fold(folding, replace)),
                rest.iter().map(|(operator, operand)| (*operator, operand.fold(folding, replace))).collect(),
            ),
            Self::And(parts) => Expr::And(Self::fold_operands(parts, false, folding, replace)),
            Self::Or(parts) => Expr::Or(Self::fold_operands(parts, true, folding, replace)),
        };
        let mut is_constant = true;
        replaced.for_each_child(|child| is_constant &= child.constant().is_some());
        if is_constant && let Ok(number) = replaced.eval(&|_| None) {
            return Expr::Number(number);
        }
        replaced
    }

    /// The operands that still matter, of an operator that stops at the first whose truth is `decisive`.
    fn fold_operands<U>(
        parts: &[Self],
        decisive: bool,
        folding: Folding,
        replace: &mut dyn FnMut(&T) -> Expr<U>,
    ) -> Vec<Expr<U>> {
        let mut kept = Vec::new();
        for part in parts {
            match part.fold(folding, replace) {
                Expr::Number(number) if (number != 0) == decisive => {
                    if folding == Folding::Full {
                        kept.clear();
                    }
                    kept.push(Expr::Number(number));
                    break;
                }
                Expr::Number(_) => {}
                part => kept.push(part),
            }
        }
        kept
    }

    /// The number of operands and operators in it.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.for_each_child(|child| size += child.size());
        size
    }
}
