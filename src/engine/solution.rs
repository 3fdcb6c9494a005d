//! What an engine gives back, and how it got there.

use crate::model::{Cell, Route};

/// The cost of a cell that no play stands on.
pub const UNREACHED: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Answer,
    /// And a best play, unless each pickup is judged on its own.
    Route,
    /// And the cells that plays which count stand on.
    Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    Reference,
    BlockFlood,
    Flood,
    Tolls,
    Waves,
    Paths,
    Sweep,
    Tour,
    States,
}

impl Engine {
    pub fn is_flood(self) -> bool {
        matches!(self, Self::BlockFlood | Self::Flood)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::BlockFlood => "flood (bit blocks)",
            Self::Flood => "flood",
            Self::Tolls => "flood with a choice of tolls",
            Self::Waves => "shortest-path search (waves)",
            Self::Paths => "shortest-path search",
            Self::Sweep => "sweep of each district",
            Self::Tour => "tour of the pickups",
            Self::States => "state search",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shortcut {
    Forgetting,
    NoReturn,
    Dominance,
    EarlyMarks,
    Compass,
    TwinsOnce,
    Contraction,
    PassingOver,
    SpanningTree,
    FloodFirst,
}

impl Shortcut {
    pub fn name(self) -> &'static str {
        match self {
            Self::Forgetting => "pickups kept as counts alone",
            Self::NoReturn => "no cell can be entered twice",
            Self::Dominance => "states with a worse count dropped",
            Self::EarlyMarks => "the first way to a cell is final",
            Self::Compass => "led by the distance to the goal",
            Self::TwinsOnce => "twin groups expanded once",
            Self::Contraction => "grid contracted to its places",
            Self::PassingOver => "idle places passed over",
            Self::SpanningTree => "led by a spanning tree of the pickups",
            Self::FloodFirst => "shown unsolvable without costs",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Solution {
    /// `None` if no play counts.
    pub answer: Option<i64>,
    pub route: Option<Route>,
    /// By cell.
    pub reached: Vec<bool>,
    /// By cell, the least cost at which it is reached, if a search that weighs costs found that.
    pub arrivals: Vec<i64>,
    /// The cells that each round of a flood reached.
    pub rounds: Vec<Vec<Cell>>,
    /// The allowance ran out, so more cells may be reachable than `reached` has.
    pub is_partial: bool,
    pub engine: Engine,
    /// Why the engine suits.
    pub reason: &'static str,
    pub shortcuts: Vec<Shortcut>,
    pub states: u64,
}

impl Solution {
    pub fn new(engine: Engine, answer: Option<i64>) -> Self {
        let (reached, arrivals, rounds, shortcuts) = Default::default();
        Self {
            answer,
            route: None,
            reached,
            arrivals,
            rounds,
            is_partial: false,
            engine,
            reason: "",
            shortcuts,
            states: 0,
        }
    }

    pub fn note(&mut self, shortcut: Shortcut, was_taken: bool) {
        self.shortcuts.extend(was_taken.then_some(shortcut));
    }

    pub fn noting(mut self, shortcut: Shortcut, was_taken: bool) -> Self {
        self.note(shortcut, was_taken);
        self
    }

    pub fn set_arrivals(&mut self, arrivals: Vec<i64>) {
        self.reached = arrivals.iter().map(|&cost| cost != UNREACHED).collect();
        self.arrivals = arrivals;
    }
}
