//! A question for the engine.

use super::search::Cost;
use crate::model::{Case, Fault, Problem, Question, Slot, Stock, Table};

/// What is asked of a table. It need not be what the table itself asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ask {
    pub question: Question,
    /// Whether the table's goal applies.
    pub goal: bool,
    pub budget: Option<i64>,
    /// Without this, every step but going out costs 1.
    pub costs: bool,
    /// The pickups of this count are never taken.
    pub without: Option<Slot>,
    pub spending: Spending,
}

/// How `spends` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spending {
    AsWritten,
    /// Moves spend nothing.
    FreeMoves,
    /// A step costs what it would spend of this count, and nothing else.
    AsCost(Slot),
}

/// What is wanted besides the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Answer,
    /// And a best play, unless each pickup is judged on its own.
    Route,
    /// And the cells that plays which count stand on.
    Reach,
    /// And the cells on which a play of one walker may end, each with its least cost. The goal must be set aside.
    Ends,
    /// And for each cell, the least whole cost of a play that counts and stands on it.
    Through,
}

impl Wanted {
    pub fn is_by_cell(self) -> bool {
        match self {
            Self::Answer | Self::Route => false,
            Self::Reach | Self::Ends | Self::Through => true,
        }
    }
}

impl Ask {
    /// The most that a play may cost. Any budget must not be below 0.
    pub fn dearest_play(self) -> Cost {
        self.budget.map_or(Cost::MAX, |budget| budget as Cost)
    }

    /// Whether the goal can be met at any cost.
    pub const SOLVABLE: Self = Self {
        question: Question::Solvable,
        goal: true,
        budget: None,
        costs: false,
        without: None,
        spending: Spending::AsWritten,
    };

    /// The table's own question.
    pub fn of(table: &Table, case: &Case) -> Result<Self, Fault> {
        let budget = match table.budget.as_ref().map(|budget| case.eval(&budget.expr, budget.rule)) {
            Some(Err(fault)) if fault.problem == Problem::Never => None,
            budget => budget.transpose()?,
        };
        let costs = budget.is_some() || table.question == Question::LeastCost;
        Ok(Self { question: table.question, goal: true, budget, costs, without: None, spending: Spending::AsWritten })
    }

    /// Whether a cost is within the budget.
    pub fn allows(&self, cost: Cost) -> bool {
        self.budget.is_none_or(|budget| i128::from(cost) <= budget.into())
    }

    /// Whether a pickup of this count adds to a `reachable`.
    pub fn scores(&self, slot: Slot) -> bool {
        matches!(self.question, Question::Reachable(stock) if stock.covers(slot))
    }

    /// The item of which the most is asked.
    pub fn most(&self) -> Option<Stock> {
        match self.question {
            Question::Most(stock) => Some(stock),
            Question::Reachable(_) | Question::LeastCost | Question::Solvable => None,
        }
    }

    /// Whether each pickup or cell is asked about on its own, so that no one play is the answer.
    pub fn judges_each(&self, wanted: Wanted) -> bool {
        match self.question {
            Question::Reachable(_) => true,
            Question::Most(_) | Question::LeastCost | Question::Solvable => wanted.is_by_cell(),
        }
    }
}
