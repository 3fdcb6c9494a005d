//! What both evaluators offer, and the rules about values that they share.

use crate::model::{Cell, Expr, Formula, GlyphId, Outcome, Problem, Put, RuleId, Stop, Table};

/// `None` is `never`.
pub type Value = Option<i64>;

/// Cells, each with what is put on it, in order.
pub type Changes = Vec<(Cell, GlyphId)>;

pub trait Evaluate {
    fn number(&mut self, formula: &Formula) -> Result<Value, Stop>;

    /// The values of an aggregate.
    fn list(&mut self, formula: &Formula) -> Result<Vec<Value>, Stop>;

    /// An expression's value on each cell.
    fn numbers(&mut self, expr: &Expr, rule: RuleId) -> Result<Vec<Value>, Stop>;

    fn changes(&mut self, puts: &[Put]) -> Result<Changes, Stop>;

    /// Gives `answer` its value, for the texts to read.
    fn set_answer(&mut self, answer: Value);

    /// Counts a text that is being written against the allowance.
    fn charge(&mut self, bytes: usize) -> Result<(), Stop>;

    /// How many questions and fields have been searched for.
    fn searches(&self) -> u64;
}

/// An expression passes on only a `Problem`, so a query that stops inside one leaves the whole reason here.
#[derive(Default)]
pub struct Reason(std::cell::Cell<Option<Stop>>);

impl Reason {
    #[inline]
    pub fn leave(&self, result: Result<Value, Stop>) -> Outcome {
        match result {
            Ok(value) => value.ok_or(Problem::Never),
            Err(stop) => {
                self.0.set(Some(stop));
                Err(Problem::NeverWithin)
            }
        }
    }

    /// A problem that is the expression's own is laid at its rule and cell.
    #[inline]
    pub fn recover(&self, outcome: Outcome, rule: RuleId, here: Cell) -> Result<Value, Stop> {
        match outcome {
            Ok(number) => Ok(Some(number)),
            Err(Problem::Never) => Ok(None),
            Err(problem) => Err(self.0.take().unwrap_or_else(|| problem.at(rule, here).into())),
        }
    }
}

/// A result as the rules of a play are to read it.
pub fn outcome_of(result: Result<Value, Stop>) -> Outcome {
    match result {
        Ok(value) => value.ok_or(Problem::Never),
        Err(Stop::Exhausted(exhausted)) => Err(Problem::Exhausted(exhausted.limit)),
        Err(Stop::Fault(fault)) if fault.problem == Problem::Never => Err(Problem::NeverWithin),
        Err(Stop::Fault(fault)) => Err(fault.problem),
    }
}

#[inline]
pub fn is_true(value: Value) -> bool {
    value.is_some_and(|number| number != 0)
}

/// A value that may not be `never`.
pub fn number(value: Value, rule: RuleId, here: Cell) -> Result<i64, Stop> {
    Ok(value.ok_or(Problem::Never.at(rule, here))?)
}

pub fn amount(value: Value, rule: RuleId, here: Cell) -> Result<usize, Stop> {
    match number(value, rule, here)? {
        negative @ ..0 => Err(Problem::NegativeAmount(negative).at(rule, here).into()),
        amount => Ok(amount.try_into().unwrap_or(usize::MAX)),
    }
}

pub fn modulus(value: Value, rule: RuleId, here: Cell) -> Result<i64, Stop> {
    match number(value, rule, here)? {
        small @ ..1 => Err(Problem::BadModulus(small).at(rule, here).into()),
        modulus => Ok(modulus),
    }
}

/// What a `with` puts on a cell, if its expression comes to this there.
pub fn filling(table: &Table, value: Value, rule: RuleId, cell: Cell) -> Result<GlyphId, Stop> {
    let number = number(value, rule, cell)?;
    Ok(table.glyphs.find_number(number).ok_or(Problem::NoSuchNumber(number).at(rule, cell))?)
}

/// The least number of a range for which a condition holds, if it holds from there on.
pub fn bisect([mut low, mut high]: [i64; 2], mut holds: impl FnMut(i64) -> Result<bool, Stop>) -> Result<Value, Stop> {
    if low > high || !holds(high)? {
        return Ok(None);
    }
    while low < high {
        let middle = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
        if holds(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(Some(low))
}
