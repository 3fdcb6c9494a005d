//! The things that a ruleset, a case or a question can do that some short cut cannot bear.
//!
//! With none of them, one walker takes single orthogonal steps around walls, and is asked whether it can. A short cut
//! lists the features that it allows, so a new one is refused by all until each is shown to be sound with it.

use crate::model::RuleId;
use enumset::{EnumSet, EnumSetType};

/// Declares the features, each with the words for it. Of several that a short cut refuses, the first is the reason.
macro_rules! features {
    ($($feature:ident $words:literal,)*) => {
        #[derive(EnumSetType, Debug)]
        pub enum Feature {
            $(#[doc = $words] $feature,)*
        }

        const COUNT: usize = [$($words),*].len();

        impl Feature {
            pub fn words(self) -> &'static str {
                match self {
                    $(Self::$feature => $words,)*
                }
            }
        }
    };
}

features! {
    CostsMatter "costs matter",
    Boxes "there are boxes",
    Facing "the way that the walker faces matters",
    Time "a step depends on what the play has cost so far",
    CanFail "a rule might overflow, divide by zero or go negative",
    CellRule "a rule differs from cell to cell",
    CellGoal "the goal differs from cell to cell",
    Slides "a tile slides",
    Ends "a tile ends the play",

    Effect "an item changes other than by plain pickups and tolls",
    Toll "a tile uses up an item",
    TollItemRead "an item is both spent and read",
    ShuttingGate "more of an item can shut a gate",
    SidedGate "a condition reads the heading or the cells of a step",
    OnceGate "a gate is asked only once",
    Gate "a step has a condition",
    CellScore "a pickup's amount differs from cell to cell",
    Pickup "there are pickups",

    ItemCost "a cost depends on what has happened",
    SidedCost "a cost reads the heading or the cells of a step",
    FixedCost "steps have costs of their own",
    FreeStep "a step may cost nothing",

    OneWayMove "a move has no opposite",
    FailingReach "the length of a step might fail or be negative",
    ReachOfItems "the length of a step depends on what is held",
    ReachOfCell "the length of a step depends on the cell",
    StatefulWait "waiting changes an item",
    StatefulMove "a move reads or changes an item",
    MoveGate "a move has a condition",
    MoveCost "a move has a cost",
    Within "a move goes anywhere within a long reach",
    Twin "a move jumps between twins",
    FarStep "a step goes far",
    LongStep "a step goes beyond the four neighbours",
    Wait "the walker may wait",

    EntryClause "going in has clauses",
    Midway "the play is under way",
    GatedStart "a start might not be walked back onto",
    WalkersToGoal "several walkers must each reach the goal",
    SeveralWalkers "there are several walkers",
    SeveralStarts "there are several starts",
    EnterAt "the walker enters once from outside",
    Border "the walker comes and goes at the border",

    UndoneGoal "more of an item can undo the goal",
    ItemGoal "the goal reads an item",
    OutsideGoal "the goal can be met outside",
    PositionalGoal "the goal is at certain cells",

    EveryState "every state of every play is wanted",
    EachToGoal "each pickup must lie on a route to the goal",
    ConditionalScore "a pickup that is counted has a condition",
    Each "each pickup or cell is judged on its own",
    Most "the most of an item is asked for",
    ByCell "something is wanted of each cell",
    Route "a route is wanted",
}

/// The features that are found, each with the first rule that has it.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    found: EnumSet<Feature>,
    rules: [Option<RuleId>; COUNT],
}

impl Features {
    pub const NONE: Self = Self { found: EnumSet::empty(), rules: [None; COUNT] };

    pub fn note_if(&mut self, holds: bool, feature: Feature, rule: impl Into<Option<RuleId>>) {
        if holds && self.found.insert(feature) {
            self.rules[feature as usize] = rule.into();
        }
    }

    pub fn note(&mut self, feature: Feature, rule: RuleId) {
        self.note_if(true, feature, rule);
    }

    pub fn without(self, feature: Feature) -> Self {
        Self { found: self.found - feature, ..self }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.found.contains(feature)
    }

    pub fn rule(&self, feature: Feature) -> Option<RuleId> {
        self.rules[feature as usize]
    }

    /// The first that is found and not `allowed`.
    pub fn beyond(&self, allowed: EnumSet<Feature>) -> Option<Feature> {
        (self.found - allowed).iter().next()
    }
}
