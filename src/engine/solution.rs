//! What the engine gives back, and how it got there.

use super::planner::{Method, Refusal, Shortcut};
use super::search::Cost;
use crate::model::{Cell, Route};
use enumset::EnumSet;

#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// `None` if no play counts.
    pub answer: Option<i64>,
    pub route: Option<Route>,
    /// By cell, if the reach is wanted. It may be empty if no play counts.
    pub reached: Vec<bool>,
    /// By cell, the least cost that `Wanted` speaks of, if costs matter.
    pub arrivals: Vec<Cost>,
    /// The cells that each round of a flood reached.
    pub rounds: Vec<Vec<Cell>>,
    pub account: Account,
}

/// The planner's reasons, and what came of them.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub method: Method,
    pub shortcuts: EnumSet<Shortcut>,
    pub refusals: Vec<Refusal>,
    /// The methods that were tried first, and gave no answer on their share of the allowance.
    pub abandoned: Vec<Method>,
    pub states: u64,
}

impl Solution {
    pub fn of(answer: Option<i64>) -> Self {
        Self { answer, ..Self::default() }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let route = self.route.as_ref().map_or(0, |route| size_of_val(&route.steps[..]));
        let rounds: usize = self.rounds.iter().map(|round| size_of_val(&round[..])).sum();
        route + rounds + self.reached.len() + size_of_val(&self.arrivals[..])
    }
}
