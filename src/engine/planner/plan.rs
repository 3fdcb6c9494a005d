//! A plan: the methods to try in turn, and why the others were not chosen.

use super::Shortcut;
use crate::engine::facts::Feature;
use crate::model::RuleId;
use crate::support::Share;
use enumset::EnumSet;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// All but the last have a share, or may decline.
    pub attempts: Vec<Attempt>,
    pub refusals: Vec<Refusal>,
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub method: Method,
    pub shortcuts: EnumSet<Shortcut>,
    /// With none, it has all of the allowance.
    pub share: Option<Share>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    #[default]
    Reference,
    NoPlay,
    Flood,
    Rooms,
    /// It can only show that no play counts.
    Relaxation,
    /// It declines unless the best play with no limits keeps them.
    Unlimited,
    /// Likewise.
    FreeMoves,
    Budgeted,
    Deadline,
    Blocks,
    Bytes,
    /// It declines if a key opens a way back, and its longest path counts a pickup twice.
    Components,
    Bottleneck,
    Rations,
    Waves,
    /// It declines if a kind of cell turns out to make a difference to the inventory.
    Runs,
    FlatArrays,
    Districts,
    Subsets,
    /// It declines if the room turns out to be large, or its steps to differ in cost.
    BoxSets,
    Hashed,
}

#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    pub shortcut: Shortcut,
    pub objection: Objection,
}

#[derive(Clone, Copy, Debug)]
pub enum Objection {
    /// With the first rule that has it.
    Feature(Feature, Option<RuleId>),
    Size(&'static str),
}

impl Method {
    /// What it is, and what makes it suit.
    pub fn words(self) -> &'static str {
        match self {
            Self::Reference => "the reference engine, a plain search over whole states",
            Self::NoPlay => "no search, since every start blocks or the budget is below 0",
            Self::Flood => "flood, since every step can be walked back and gates only ever open",
            Self::Rooms => "branch and bound over rooms, since steps can be walked back and only tolls use anything up",
            Self::Relaxation => "flood, since it may show that the goal cannot be met at any cost",
            Self::Unlimited => "flood with no budget or fuel, since its best play may keep within them",
            Self::FreeMoves => "search with moves that spend nothing, since its best play may keep within what is held",
            Self::Budgeted => "search with the fuel as a budget, since steps only spend it",
            Self::Deadline => "search with the goal's deadline as a budget, since no other rule reads the cost",
            Self::Blocks => "search with a bit for each cell, since the cell is the whole state and each step costs 1",
            Self::Bytes => "search with a byte for each cell, since the cell is the whole state",
            Self::Components => "longest path among strong components, since steps read no item but keys",
            Self::Bottleneck => "search from both ends, since a play costs the greatest `after` on it",
            Self::Rations => "search by what has been spent, since costs do not matter and counts only fall",
            Self::Waves => "search in waves, since the cell and the cost so far are the whole state",
            Self::Runs => "search over runs of forced steps, since only the moves change the facing and the counts",
            Self::FlatArrays => "search in flat arrays, since there is one walker and its inventories may be few",
            Self::Districts => "search over districts, since costs do not matter and items only pile up",
            Self::Subsets => "search over subsets of the pickups, since no step reads an item",
            Self::BoxSets => "search with a bit for each cell among the boxes, since a step changes nothing but a box",
            Self::Hashed => "search over hashed states, since no narrower method suits",
        }
    }
}
