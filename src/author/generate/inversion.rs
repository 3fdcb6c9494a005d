//! Works backwards from what an expression should come to, to a value for one of its names.
//!
//! Each expression is taken to move one way as the name grows, as sizes, counts and coordinates nearly always do. For
//! any other the result is only a guess, and the draft may be refused.

use std::ops::RangeInclusive;

/// Values are sought this far either side of 0, where a product of two does not overflow.
const FAR: i64 = 1 << 31;

/// Bisection: the least value from which on a test holds.
fn first_where(mut holds: impl FnMut(i64) -> Option<bool>) -> Option<i64> {
    let (mut low, mut high) = (-FAR, FAR + 1);
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle)? {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    Some(low)
}

/// The values that give a result from 1 to `length`. `None` if there are none, or if the value hardly matters.
pub fn values_within(mut result: impl FnMut(i64) -> Option<i64>, length: i64) -> Option<RangeInclusive<i64>> {
    let rises = result(-FAR)? < result(FAR)?;
    let first = first_where(|value| result(value).map(|found| if rises { found >= 1 } else { found <= length }))?;
    let after = first_where(|value| result(value).map(|found| if rises { found > length } else { found < 1 }))?;
    match (first > -FAR, after <= FAR) {
        _ if first >= after => None,
        (true, true) => Some(first..=after - 1),
        (true, false) => Some(first..=first + length - 1),
        (false, true) => Some(after - length..=after - 1),
        (false, false) => None,
    }
}

/// The value that gives the greatest result up to `target`.
pub fn value_up_to(mut result: impl FnMut(i64) -> Option<i64>, target: i64) -> Option<i64> {
    if let Some(exact) = value_for(&mut result, 1, target) {
        return Some(exact);
    }
    let rises = result(-FAR)? < result(FAR)?;
    let first = first_where(|value| result(value).map(|found| (found > target) == rises))?;
    Some(if rises { first - 1 } else { first }).filter(|value| value.abs() < FAR)
}

/// The value that gives just `target`, if the result moves in step with it, either way, from `known`.
pub fn value_for(mut result: impl FnMut(i64) -> Option<i64>, known: i64, target: i64) -> Option<i64> {
    let gap = target.checked_sub(result(known)?)?;
    [known.checked_add(gap), known.checked_sub(gap)].into_iter().flatten().find(|&value| result(value) == Some(target))
}

#[test]
fn values_are_found_whichever_way_the_result_moves() {
    assert_eq!(values_within(|value| Some(value + 1), 5), Some(0..=4));
    assert_eq!(values_within(|value| Some(5 - value), 5), Some(0..=4));
    assert_eq!(values_within(|value| Some(value.div_euclid(3) + 1), 2), Some(0..=5));
    assert_eq!(values_within(|value| Some(value.min(4)), 4), Some(1..=4));
    assert_eq!(values_within(|value| Some(value.rem_euclid(3) + 1), 3), None);
    assert_eq!(value_up_to(|value| Some(2 * value + 1), 8), Some(3));
    assert_eq!(value_up_to(|value| Some(20 - 2 * value), 7), Some(7));
    assert_eq!(value_up_to(|_| Some(3), 7), None);
    assert_eq!(value_for(|value| Some(9 - value), 1, 2), Some(7));
}
