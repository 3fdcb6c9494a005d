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
    /// Whether it may be `never`, besides the numbers in its range.
    pub may_be_never: bool,
}

impl Estimate {
    pub const ANY: Self = Self::between(i64::MIN, i64::MAX);
    pub const COUNT: Self = Self::between(0, i64::MAX);
    pub const TRUTH: Self = Self::between(0, 1);

    pub const fn between(least: i64, most: i64) -> Self {
        Self { least, most, may_rise: false, may_fall: false, may_be_never: false }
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
        self.least <= 0 && 0 <= self.most || self.may_be_never
    }

    /// The estimate of its truth.
    pub fn truth(self) -> Self {
        let (may_rise, may_fall) = self.trend_times(self);
        let truth = Self::between((!self.may_be_false()).into(), self.may_be_true().into());
        if self.may_be_never { truth.varying_with(&[self]) } else { Self { may_rise, may_fall, ..truth }.settled() }
    }

    fn not(self) -> Self {
        let truth = self.truth();
        Self {
            least: 1 - truth.most,
            most: 1 - truth.least,
            may_rise: truth.may_fall,
            may_fall: truth.may_rise,
            ..truth
        }
    }

    /// A value that cannot change has no trend.
    fn settled(self) -> Self {
        if self.least == self.most && !self.may_be_never { Self::exactly(self.least) } else { self }
    }

    /// The same range, which may move either way if any of `parts` moves at all.
    fn varying_with(self, parts: &[Self]) -> Self {
        let varies = !parts.iter().all(|part| part.is_flat());
        Self { may_rise: varies, may_fall: varies, ..self }.settled()
    }

    /// Of a result of `parts`, one of which may be `never`: nothing is known but whether it moves.
    fn beside_never(self, parts: &[Self]) -> Self {
        if parts.iter().any(|part| part.may_be_never) {
            Self { may_be_never: true, ..self }.varying_with(parts)
        } else {
            self
        }
    }

    /// The lesser or the greater of two, as `pick` says.
    fn extreme(self, other: Self, pick: fn(i64, i64) -> i64) -> Self {
        if self.may_be_never || other.may_be_never {
            return self.join(other).beside_never(&[self, other]);
        }
        let (may_rise, may_fall) = (self.may_rise || other.may_rise, self.may_fall || other.may_fall);
        Self { may_rise, may_fall, ..Self::between(pick(self.least, other.least), pick(self.most, other.most)) }
            .settled()
    }

    /// Of `if self then … else …`.
    fn choose(self, then: Self, otherwise: Self) -> Self {
        let condition = self.truth();
        if condition.least == condition.most {
            return if condition.may_be_true() { then } else { otherwise };
        }
        let (may_be_more, may_be_less) = (then.most > otherwise.least, then.least < otherwise.most);
        let switch_rises = condition.may_rise && may_be_more || condition.may_fall && may_be_less;
        let switch_falls = condition.may_rise && may_be_less || condition.may_fall && may_be_more;
        let may_rise = switch_rises || then.may_rise || otherwise.may_rise;
        let may_fall = switch_falls || then.may_fall || otherwise.may_fall;
        Self { may_rise, may_fall, ..then.join(otherwise) }.settled().beside_never(&[condition, then, otherwise])
    }

    fn negated(self) -> Self {
        Self::exactly(0).apply(Arithmetic::Subtract, self)
    }

    fn absolute(self) -> Self {
        match self {
            _ if self.least >= 0 => self,
            _ if self.most <= 0 => self.negated(),
            _ => Self { least: 0, most: self.most.max(self.least.saturating_neg()), ..self }.varying_with(&[self]),
        }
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
        Self { may_rise, may_fall, ..Self::between(least, most) }.settled().beside_never(&[self, right])
    }

    /// Whether the operator can overflow, or divide by zero.
    fn can_fail(self, operator: Arithmetic, right: Self) -> bool {
        let fails_with = |right: i64| [self.least, self.most].iter().any(|&left| operator.apply(left, right).is_err());
        // Arithmetic fails only at the ends of its ranges, or with one of these divisors.
        let mut suspects = [right.least, right.most, 0, -1].into_iter();
        suspects.any(|suspect| (right.least..=right.most).contains(&suspect) && fails_with(suspect))
    }

    fn compare(self, test: Comparison, right: Self) -> Self {
        if [self, right].iter().any(|side| side.may_be_never && !side.is_flat()) {
            return Self::TRUTH.varying_with(&[self, right]);
        } else if self.may_be_never || right.may_be_never {
            // A side that is `never` stays so, and the comparison then does not move.
            let numbers = Self { may_be_never: false, ..self }.compare(test, Self { may_be_never: false, ..right });
            return Self { least: 0, most: 1, ..numbers };
        }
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
            Self::Negate(inner) | Self::Abs(inner) => can_fail |= inner.estimate(of).least == i64::MIN,
            Self::Chain(first, rest) => {
                let mut left = first.estimate(of);
                for (operator, operand) in rest {
                    let right = operand.estimate(of);
                    can_fail |= left.can_fail(*operator, right);
                    left = left.apply(*operator, right);
                }
            }
            Self::Number(_) | Self::Term(_) | Self::Not(_) | Self::Compare(..) | Self::And(_) | Self::Or(_) => {}
            Self::Never
            | Self::MayBeNever(_)
            | Self::On(..)
            | Self::Min(_)
            | Self::Max(_)
            | Self::If(_)
            | Self::Stacked(_) => {}
        }
        can_fail
    }

    pub fn estimate(&self, of: &dyn Fn(&T) -> Estimate) -> Estimate {
        match self {
            Self::Number(number) => Estimate::exactly(*number),
            Self::Term(term) => of(term),
            Self::Not(inner) => inner.estimate(of).not(),
            Self::Never => Estimate { may_be_never: true, ..Estimate::exactly(1) },
            Self::MayBeNever(inner) => Estimate { may_be_never: true, ..inner.estimate(of) },
            Self::On(term, parts) => {
                of(term).varying_with(&parts.iter().map(|part| part.estimate(of)).collect::<Vec<_>>())
            }
            Self::Stacked(parts) => Estimate::COUNT.varying_with(&parts.each_ref().map(|part| part.estimate(of))),
            Self::Negate(inner) => inner.estimate(of).negated(),
            Self::Abs(inner) => inner.estimate(of).absolute(),
            Self::If(parts) => parts[0].estimate(of).choose(parts[1].estimate(of), parts[2].estimate(of)),
            Self::Min(parts) | Self::Max(parts) => {
                let pick = if matches!(self, Self::Max(_)) { i64::max } else { i64::min };
                let estimates = parts.iter().map(|part| part.estimate(of));
                estimates.reduce(|left, right| left.extreme(right, pick)).expect("the grammar gives it operands")
            }
            Self::Compare(test, sides) => sides[0].estimate(of).compare(*test, sides[1].estimate(of)),
            Self::Chain(first, rest) => rest
                .iter()
                .fold(first.estimate(of), |left, (operator, right)| left.apply(*operator, right.estimate(of))),
            Self::And(parts) | Self::Or(parts) => {
                let is_or = matches!(self, Self::Or(_));
                let join = if is_or { i64::max } else { i64::min };
                let truths = parts.iter().map(|part| part.estimate(of).truth());
                truths.fold(Estimate::exactly((!is_or).into()), |left, right| left.extreme(right, join))
            }
        }
    }
}
