//! Folds the values of an aggregate. Tallies of parts can be joined, so the parts may be worked out side by side.

use super::evaluate::Value;
use crate::model::{Aggregate, Fold, Order, Problem};
use crate::support::{Limit, Meter};
use std::cmp::Reverse;

/// More than any number of the language. A product stops growing here, since a later 0 may still bring it back.
const VAST: i128 = 1 << 64;

/// Values beyond the `top` that are kept before they are sifted.
const SPARE_VALUES: usize = 1 << 10;

#[derive(Clone)]
pub struct Tally {
    fold: Fold,
    /// With no number yet, there is none.
    total: Option<i128>,
    has_never: bool,
    kept: Kept,
    values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kept {
    Nothing,
    AsFound,
    Rising,
    Top(usize),
}

/// In order, `never` comes after every number.
pub fn rank(value: Value) -> i128 {
    value.map_or(VAST, i128::from)
}

impl Tally {
    /// `top` is the N of its `top N`.
    pub fn new(aggregate: &Aggregate, top: Option<usize>) -> Self {
        let kept = match (top, &aggregate.order, aggregate.fold) {
            (Some(count), ..) => Kept::Top(count),
            (None, Order::Rising, _) => Kept::Rising,
            (None, _, Fold::List) => Kept::AsFound,
            (None, ..) => Kept::Nothing,
        };
        Self { fold: aggregate.fold, total: None, has_never: false, kept, values: Vec::new() }
    }

    /// Whether it keeps each value, and so must be given each by `keep`.
    #[inline]
    pub fn keeps_values(&self) -> bool {
        self.kept != Kept::Nothing
    }

    #[inline]
    pub fn fold_in(&mut self, value: Value) {
        match value {
            Some(number) => self.combine(number.into()),
            None => self.has_never = true,
        }
    }

    #[inline]
    fn combine(&mut self, more: i128) {
        self.total = Some(match (self.total, self.fold) {
            (None, _) => more,
            (Some(total), Fold::Sum | Fold::List) => total + more,
            (Some(total), Fold::Product) => total.saturating_mul(more).clamp(-VAST, VAST),
            (Some(total), Fold::Min) => total.min(more),
            (Some(total), Fold::Max) => total.max(more),
        });
    }

    pub fn keep(&mut self, value: Value, meter: &mut Meter) -> Result<(), Limit> {
        if matches!(self.kept, Kept::Top(count) if self.values.len() / 2 > count.max(SPARE_VALUES)) {
            self.sort();
        }
        meter.push(&mut self.values, value)
    }

    pub fn add(&mut self, value: Value, meter: &mut Meter) -> Result<(), Limit> {
        if self.keeps_values() {
            return self.keep(value, meter);
        }
        self.fold_in(value);
        Ok(())
    }

    /// Adds a tally of later turns.
    pub fn join(&mut self, later: &Self, meter: &mut Meter) -> Result<(), Limit> {
        self.has_never |= later.has_never;
        later.total.into_iter().for_each(|total| self.combine(total));
        later.values.iter().try_for_each(|&value| self.keep(value, meter))
    }

    fn sort(&mut self) {
        match self.kept {
            Kept::Nothing | Kept::AsFound => {}
            Kept::Rising => self.values.sort_unstable_by_key(|&value| rank(value)),
            Kept::Top(count) => {
                self.values.sort_unstable_by_key(|&value| Reverse(rank(value)));
                self.values.truncate(count);
            }
        }
    }

    pub fn into_values(mut self) -> Vec<Value> {
        self.sort();
        self.values
    }

    pub fn into_total(mut self, meter: &mut Meter) -> Result<Value, Problem> {
        if self.keeps_values() {
            self.sort();
            let values = std::mem::take(&mut self.values);
            values.iter().for_each(|&value| self.fold_in(value));
            meter.release(values);
        }
        let total = match self.fold {
            Fold::Min => self.total,
            _ if self.has_never => None,
            Fold::Product => self.total.or(Some(1)),
            Fold::Sum | Fold::Max | Fold::List => self.total.or(Some(0)),
        };
        total.map(|total| total.try_into().map_err(|_| Problem::Overflow)).transpose()
    }
}
