//! What can be said of an expression without knowing the counts: the range of its value, and which way it moves
//! as counts grow. Every short cut that needs "more never hurts" rests on this, so it errs only towards "unknown".
//! It speaks of evaluations that succeed; one that fails is reported when a play meets it.

use super::{Arithmetic, Comparison, Expr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub least: i64,
    pub most: i64,
    /// Whether the value may go up as the varying terms grow.
    pub may_rise: bool,
    pub may_fall: bool,
}

impl Estimate {
    pub const ANY: Self = Self::between(i64::MIN, i64::MAX);
    pub const COUNT: Self = Self::between(0, i64::MAX);
    pub const TRUTH: Self = Self::between(0, 1);

    pub const fn between(least: i64, most: i64) -> Self {
        Self { least, most, may_rise: false, may_fall: false }
    }

    pub const fn exactly(value: i64) -> Self {
        Self::between(value, value)
    }

    /// The range that holds both.
    pub fn join(self, other: Self) -> Self {
        Self::between(self.least.min(other.least), self.most.max(other.most))
    }

    /// Marks a term as one of those that grow.
    pub fn rising_if(self, grows: bool) -> Self {
        Self { may_rise: grows, ..self }
    }

    pub fn is_flat(self) -> bool {
        !self.may_rise && !self.may_fall
    }

    pub fn may_be_true(self) -> bool {
        (self.least, self.most) != (0, 0)
    }

    pub fn may_be_false(self) -> bool {
        self.least <= 0 && 0 <= self.most
    }

    /// The estimate of `self != 0`.
    pub fn truth(self) -> Self {
        let (may_rise, may_fall) = self.trend_times(self);
        Self { least: (!self.may_be_false()).into(), most: self.may_be_true().into(), may_rise, may_fall }.settled()
    }

    fn not(self) -> Self {
        let truth = self.truth();
        Self { least: 1 - truth.most, most: 1 - truth.least, may_rise: truth.may_fall, may_fall: truth.may_rise }
    }

    /// A value that cannot change has no trend.
    fn settled(self) -> Self {
        if self.least == self.most { Self::exactly(self.least) } else { self }
    }

    /// How this moves once multiplied by a fixed value from the range of `factor`.
    fn trend_times(self, factor: Self) -> (bool, bool) {
        let (positive, negative) = (factor.most > 0, factor.least < 0);
        (self.may_rise && positive || self.may_fall && negative, self.may_fall && positive || self.may_rise && negative)
    }

    fn apply(self, operator: Arithmetic, right: Self) -> Self {
        let corners = |combine: fn(i128, i128) -> i128| {
            let values = [self.least, self.most]
                .map(|left| [right.least, right.most].map(|right| combine(left.into(), right.into())));
            let clamped =
                values.as_flattened().iter().map(|&value| value.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
            clamped.fold((i64::MAX, i64::MIN), |(least, most), value| (least.min(value), most.max(value)))
        };
        let either = |left: (bool, bool), right: (bool, bool)| (left.0 || right.0, left.1 || right.1);
        let varies = !(self.is_flat() && right.is_flat());
        let own = (self.may_rise, self.may_fall);
        let ((least, most), (may_rise, may_fall)) = match operator {
            Arithmetic::Add => (corners(|left, right| left + right), either(own, (right.may_rise, right.may_fall))),
            Arithmetic::Subtract => {
                (corners(|left, right| left - right), either(own, (right.may_fall, right.may_rise)))
            }
            Arithmetic::Multiply => {
                (corners(|left, right| left * right), either(self.trend_times(right), right.trend_times(self)))
            }
            Arithmetic::Divide if right.least > 0 => {
                (corners(i128::div_euclid), if right.is_flat() { own } else { (true, true) })
            }
            Arithmetic::Divide => ((i64::MIN, i64::MAX), (varies, varies)),
            Arithmetic::Remainder => {
                let largest = right.least.unsigned_abs().max(right.most.unsigned_abs()).saturating_sub(1);
                ((0, largest as i64), (varies, varies))
            }
        };
        Self { least, most, may_rise, may_fall }.settled()
    }

    /// Whether the operator can overflow, or divide by zero.
    fn can_fail(self, operator: Arithmetic, right: Self) -> bool {
        let fails_with = |right: i64| [self.least, self.most].iter().any(|&left| operator.apply(left, right).is_err());
        // Arithmetic fails only at the ends of its ranges, or with one of these divisors.
        let mut suspects = [right.least, right.most, 0, -1].into_iter();
        suspects.any(|suspect| (right.least..=right.most).contains(&suspect) && fails_with(suspect))
    }

    fn compare(self, test: Comparison, right: Self) -> Self {
        let difference = self.apply(Arithmetic::Subtract, right);
        let above = |least: i64| {
            Self { least: (difference.least >= least).into(), most: (difference.most >= least).into(), ..difference }
                .settled()
        };
        match test {
            Comparison::Unequal => difference.truth(),
            Comparison::Equal => difference.not(),
            Comparison::AtLeast => above(0),
            Comparison::Greater => above(1),
            Comparison::Less => above(0).not(),
            Comparison::AtMost => above(1).not(),
        }
    }
}

impl<T> Expr<T> {
    /// Whether working it out can fail while each term is in its range.
    pub fn can_fail(&self, of: &dyn Fn(&T) -> Estimate) -> bool {
        let mut can_fail = false;
        self.for_each_child(|child| can_fail |= child.can_fail(of));
        match self {
            Self::Negate(inner) => can_fail |= inner.estimate(of).least == i64::MIN,
            Self::Chain(first, rest) => {
                let mut left = first.estimate(of);
                for (operator, operand) in rest {
                    let right = operand.estimate(of);
                    can_fail |= left.can_fail(*operator, right);
                    left = left.apply(*operator, right);
                }
            }
            Self::Number(_) | Self::Term(_) | Self::Not(_) | Self::Compare(..) | Self::And(_) | Self::Or(_) => {}
        }
        can_fail
    }

    pub fn estimate(&self, of: &dyn Fn(&T) -> Estimate) -> Estimate {
        match self {
            Self::Number(number) => Estimate::exactly(*number),
            Self::Term(term) => of(term),
            Self::Not(inner) => inner.estimate(of).not(),
            Self::Negate(inner) => Estimate::exactly(0).apply(Arithmetic::Subtract, inner.estimate(of)),
            Self::Compare(test, sides) => sides[0].estimate(of).compare(*test, sides[1].estimate(of)),
            Self::Chain(first, rest) => rest
                .iter()
                .fold(first.estimate(of), |left, (operator, right)| left.apply(*operator, right.estimate(of))),
            Self::And(parts) | Self::Or(parts) => {
                let is_or = matches!(self, Self::Or(_));
                let join = if is_or { i64::max } else { i64::min };
                let truths = parts.iter().map(|part| part.estimate(of).truth());
                let joined = truths.fold(Estimate::exactly((!is_or).into()), |left, right| Estimate {
                    least: join(left.least, right.least),
                    most: join(left.most, right.most),
                    may_rise: left.may_rise || right.may_rise,
                    may_fall: left.may_fall || right.may_fall,
                });
                joined.settled()
            }
        }
    }
}
