//! Cells, rules, amounts and answers in the ruleset's own names.

use super::plural::{agreeing, plural};
use crate::compile::Rules;
use crate::diagnostic::words::{list, quote};
use crate::engine::reference::Refusal;
use crate::model::{Case, Cell, GlyphId, Question, RuleId, Slot, Stock, Tile};
use std::collections::BTreeMap;

/// Glyphs that are quoted one by one. More are run together.
const MOST_QUOTED: usize = 4;

/// Words for one case.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub rules: &'a Rules,
    pub case: &'a Case,
}

impl Wording<'_> {
    /// "(2, 3)".
    pub(super) fn position(self, cell: Cell) -> String {
        self.case.name_position(cell)
    }

    /// "door `A` at (2, 3)".
    pub(super) fn cell(self, cell: Cell) -> String {
        format!("{} at {}", self.rules.table.name_cell(self.case, cell), self.position(cell))
    }

    pub(super) fn rule(self, rule: RuleId) -> String {
        quote(self.rules.text_of(rule))
    }

    pub(super) fn goal(self) -> String {
        self.rules.table.goal.as_ref().map_or("the goal".into(), |goal| self.rule(goal.rule))
    }

    pub(super) fn within_budget(self) -> &'static str {
        if self.rules.table.budget.is_some() { " within the budget" } else { "" }
    }

    /// "key `a`", or "hammer".
    pub(super) fn item(self, stock: Stock) -> String {
        self.rules.table.name_stock(stock)
    }

    /// "keys `a`", or "hammers".
    pub(super) fn items(self, stock: Stock) -> String {
        let name = &self.rules.table.items[stock.item().index()].name;
        self.item(stock).replacen(name, &plural(name), 1)
    }

    /// "1 hammer", "0 documents".
    pub(super) fn counted(self, amount: i64, stock: Stock) -> String {
        format!("{amount} {}", if amount == 1 { self.item(stock) } else { self.items(stock) })
    }

    /// As `counted`, but one goes without saying.
    pub(super) fn amount(self, amount: i64, stock: Stock) -> String {
        if amount == 1 { self.item(stock) } else { self.counted(amount, stock) }
    }

    /// "keys `a` `c`".
    fn with_glyphs(self, name: &str, glyphs: &[GlyphId]) -> String {
        let symbols = glyphs.iter().map(|&glyph| self.rules.table.glyphs.get(glyph).symbol);
        let quoted = if glyphs.len() <= MOST_QUOTED {
            symbols.map(quote).collect::<Vec<_>>().join(" ")
        } else {
            quote(symbols.map(|symbol| symbol.to_string()).collect::<String>() /* STOPGAP: numbers */)
        };
        format!("{} {quoted}", agreeing(name, glyphs.len() as i64))
    }

    /// "keys `a` `c` and 2 documents", for those of some cells whose glyph is `wanted`. It is empty if there are none.
    pub(super) fn tally(self, cells: impl Iterator<Item = Cell>, wanted: impl Fn(GlyphId) -> bool) -> String {
        let mut counts: BTreeMap<GlyphId, i64> = BTreeMap::new();
        for glyph in cells.map(|cell| self.case.grid.glyph(cell)).filter(|&glyph| wanted(glyph)) {
            *counts.entry(glyph).or_default() += 1;
        }
        let of_tile = |tile: &Tile| {
            let glyphs: Vec<GlyphId> = tile.glyphs.iter().copied().filter(|glyph| counts.contains_key(glyph)).collect();
            let total: i64 = glyphs.iter().map(|glyph| counts[glyph]).sum();
            if total == 0 {
                None
            } else if tile.glyphs.len() == 1 {
                Some(format!("{total} {}", agreeing(&tile.name, total)))
            } else if total == glyphs.len() as i64 {
                Some(self.with_glyphs(&tile.name, &glyphs))
            } else {
                Some(format!("{} ({total} in all)", self.with_glyphs(&tile.name, &glyphs)))
            }
        };
        list(self.rules.table.tiles.iter().filter_map(of_tile), "and")
    }

    /// "keys `a` `c` and 3 fuel". It is empty if there are none.
    pub(super) fn holdings(self, counts: impl IntoIterator<Item = (Slot, i64)>) -> String {
        /// More than a quotation has room for.
        const MOST_LOOKED_UP: usize = 64;
        let table = &self.rules.table;
        let of_item = |members: &[(Slot, i64)]| {
            let givers: Option<Vec<GlyphId>> =
                members.iter().take(MOST_LOOKED_UP).map(|&(slot, _)| table.giver(slot)).collect();
            match givers {
                Some(glyphs) if members.len() > 1 && members.iter().all(|&(_, amount)| amount == 1) => {
                    vec![self.with_glyphs(&table.items[members[0].0.item.index()].name, &glyphs)]
                }
                _ => members.iter().map(|&(slot, amount)| self.amount(amount, Stock::One(slot))).collect(),
            }
        };
        list(Vec::from_iter(counts).chunk_by(|left, right| left.0.item == right.0.item).flat_map(of_item), "and")
    }

    /// Why there is no step between two cells.
    pub(super) fn refusal(self, from: Cell, to: Cell, refusal: Refusal) -> String {
        match refusal {
            Refusal::NoMove => "no move goes that way".into(),
            Refusal::Ended => format!("a route ends on {}", self.cell(from)),
            Refusal::Sliding => "the slide must be finished first".into(),
            Refusal::Blocked => format!("{} blocks the way", self.cell(to)),
            Refusal::Rule(rule) => format!("{} refuses the step onto {}", self.rule(rule), self.cell(to)),
        }
    }

    /// "the least cost is 12".
    pub(super) fn answer(self, answer: Option<i64>) -> String {
        let table = &self.rules.table;
        match (table.question, answer) {
            (_, None) if table.goal.is_none() => format!("no route can start{}", self.within_budget()),
            (_, None) => format!("no route reaches the goal{}", self.within_budget()),
            (Question::LeastCost, Some(cost)) => format!("the least cost is {cost}"),
            (Question::Solvable, Some(_)) => "it is solvable".into(),
            (Question::Most(stock), Some(most)) => format!("the best route ends with {}", self.counted(most, stock)),
            (Question::Reachable(stock), Some(total)) => format!("{} can be reached", self.counted(total, stock)),
        }
    }
}
