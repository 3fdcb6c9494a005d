//! Causes and remedies in the ruleset's own names.

use crate::compile::Rules;
use crate::diagnostic::words::{list, quote};
use crate::explain::{Cause, Change, Link, Obstacle, Remedy};
use crate::model::{Case, Cell, RuleId, Stock};

/// Links of a chain that are spelled out before its end.
const MOST_LINKS: usize = 3;

/// Words for one case.
#[derive(Clone, Copy)]
pub struct Teller<'a> {
    pub rules: &'a Rules,
    pub case: &'a Case,
}

impl Cause {
    /// Its stable name in JSON and in the library.
    pub fn code(&self) -> &'static str {
        match self.links[0].obstacle {
            Obstacle::Wall => "walled-off",
            Obstacle::BlockedStart => "start-blocked",
            Obstacle::NoMove => "no-move",
            Obstacle::OneWay(_) => "one-way",
            Obstacle::Refused(_) => "step-refused",
            Obstacle::Ends => "play-ends",
            Obstacle::NoStop => "no-stop",
            Obstacle::Missing(_) => "key-missing",
            Obstacle::TooFew { .. } => "too-few-keys",
            Obstacle::ShutIn { within: 1.., .. } => "too-few-keys",
            Obstacle::ShutIn { .. } if self.is_cycle => "key-cycle",
            Obstacle::ShutIn { .. } => "key-shut-in",
            Obstacle::Shut(_) => "gate-shut",
            Obstacle::OverBudget(_) => "over-budget",
            Obstacle::Uncounted => "not-counted",
            Obstacle::GoalUnmet => "goal-unmet",
            Obstacle::Searched => "not-reached",
        }
    }
}

impl Teller<'_> {
    /// "door `A` at (2, 3)".
    pub fn cell(self, cell: Cell) -> String {
        format!("{} at {}", self.rules.table.name_cell(self.case, cell), self.case.name_position(cell))
    }

    pub fn rule(self, rule: RuleId) -> String {
        quote(self.rules.text_of(rule))
    }

    pub fn goal(self) -> String {
        self.rules.table.goal.as_ref().map_or("the goal".into(), |goal| self.rule(goal.rule))
    }

    /// "key `a`", or "3 fuel".
    pub fn amount(self, amount: i64, stock: Stock) -> String {
        let name = self.rules.table.name_stock(stock);
        if amount == 1 { name } else { format!("{amount} {name}") }
    }

    /// What can be said of a link's cell, to follow "is".
    pub fn link(self, link: &Link) -> String {
        let (barrier, name) = (link.barrier.map(|cell| self.cell(cell)).unwrap_or_default(), |stock: Stock| {
            self.rules.table.name_stock(stock)
        });
        let is_gate = link.barrier.is_some_and(|cell| self.rules.table.tile_at(self.case, cell).is_gate());
        let behind = match (link.barrier == Some(link.cell), is_gate) {
            (true, true) => "itself a gate".into(),
            (false, true) => format!("behind {barrier}"),
            _ => format!("beyond the move from {}", self.case.name_position(link.from.unwrap_or(Cell::OUTSIDE))),
        };
        match link.obstacle {
            Obstacle::Wall if link.barrier == Some(link.cell) => "on a tile that blocks".into(),
            Obstacle::Wall => format!("walled off, with {barrier} in the way"),
            Obstacle::BlockedStart => format!("never reached, since the start is {barrier}, which blocks"),
            Obstacle::NoMove => "where no move leads, even through walls".into(),
            Obstacle::OneWay(rule) => {
                format!("cut off by one-way: no play steps onto {barrier} the right way for {}", self.rule(rule))
            }
            Obstacle::Refused(rule) => {
                let from = self.case.name_position(link.from.unwrap_or(Cell::OUTSIDE));
                format!("cut off: {} refuses the step from {from} onto {barrier}", self.rule(rule))
            }
            Obstacle::Ends => format!("beyond {barrier}, where a play ends"),
            Obstacle::NoStop if link.barrier.is_none() => "only slid over: no play comes to rest there".into(),
            Obstacle::NoStop => format!("off a turning at {barrier}, where no play comes to rest"),
            Obstacle::Missing(stock) => format!("{behind}, and there is no {} anywhere", name(stock)),
            Obstacle::TooFew { stock, rule, most: Some(most) } => format!(
                "{behind}, with too few of {} for {}: there {} {most} in all",
                name(stock),
                self.rule(rule),
                if most == 1 { "is" } else { "are" }
            ),
            Obstacle::TooFew { stock, rule, most: None } => {
                format!("{behind}, where no play has enough {} for {}", name(stock), self.rule(rule))
            }
            Obstacle::ShutIn { stock, within } if 0 < within && within < i64::MAX => {
                format!("{behind}, with too few of {}: at most {within} can be reached", name(stock))
            }
            Obstacle::ShutIn { stock, .. } => format!("{behind}, which waits on {}", name(stock)),
            Obstacle::Shut(Some(rule)) => format!("{behind}, where no play gets past {}", self.rule(rule)),
            Obstacle::Shut(None) => format!("{behind}, which no play gets past"),
            Obstacle::OverBudget(budget) => {
                let cost = link.cost.unwrap_or(budget);
                format!("over the budget of {budget} by {}: the cheapest play costs {cost}", cost.abs_diff(budget))
            }
            Obstacle::Uncounted => format!(
                "reached, but by no play that goes on to meet {}{}",
                self.goal(),
                if self.rules.table.budget.is_some() { " within the budget" } else { "" }
            ),
            Obstacle::GoalUnmet => format!("reached, but no play meets {}", self.goal()),
            Obstacle::Searched => "reached by no play; all were searched".into(),
        }
    }

    /// How a chain of keys goes on and ends, a sentence for each.
    pub fn chain(self, cause: &Cause) -> Vec<String> {
        let mut lines: Vec<String> = cause
            .chain
            .iter()
            .filter(|link| link.cell != cause.links[0].cell)
            .map(|link| format!("{} is {}", self.cell(link.cell), self.link(link)))
            .collect();
        if lines.len() > MOST_LINKS + 1 {
            let hidden = lines.len() - MOST_LINKS;
            lines.splice(MOST_LINKS - 1..lines.len() - 1, [format!("and so on, through {hidden} more keys")]);
        }
        let keys: Vec<Stock> = [&cause.links[0]]
            .into_iter()
            .chain(&cause.chain)
            .filter_map(|link| if let Obstacle::ShutIn { stock, .. } = link.obstacle { Some(stock) } else { None })
            .collect();
        if let Some((last, earlier)) = keys.split_last().filter(|_| cause.is_cycle) {
            let names = earlier.iter().skip_while(|&key| key != last).map(|&key| self.rules.table.name_stock(key));
            lines.push(match &names.collect::<Vec<_>>()[..] {
                [only] => format!("that is a cycle: {only} is behind its own gate"),
                names => format!("that is a cycle: {} wait on one another", list(names.iter().cloned(), "and")),
            });
        }
        lines
    }

    /// A cause as it is told of its first cell, and then its chain.
    pub fn cause(self, cause: &Cause) -> Vec<String> {
        let first = &cause.links[0];
        [vec![format!("{} is {}", self.cell(first.cell), self.link(first))], self.chain(cause)].concat()
    }

    pub fn remedy(self, remedy: &Remedy) -> String {
        let table = &self.rules.table;
        let change = match &remedy.change {
            Change::Hold(slot, more) if table.items[slot.item.index()].is_family && *more == 1 => {
                format!("hold {} from the start", table.name_stock(Stock::One(*slot)))
            }
            Change::Hold(slot, more) => {
                format!("hold {more} more {} from the start", table.name_stock(Stock::One(*slot)))
            }
            Change::Replace(cells, glyph) => format!(
                "change {} to {}",
                list(cells.iter().map(|&cell| self.cell(cell)), "and"),
                quote(table.glyphs[*glyph].symbol)
            ),
            Change::Budget(budget) => format!("raise the budget to {budget}"),
        };
        match remedy.reaches {
            Some(cell) => format!("{change}, and {} can be reached, though the answer stays the same", self.cell(cell)),
            None => format!("{change}, and {}", self.verdict(remedy.answer)),
        }
    }

    /// "the least cost is 12".
    pub fn verdict(self, answer: Option<i64>) -> String {
        use crate::model::Question::{LeastCost, Most, Reachable, Solvable};
        let table = &self.rules.table;
        match (table.question, answer) {
            (_, None) => "no play counts, so it is unsolvable".into(),
            (LeastCost, Some(cost)) => format!("the least cost is {cost}"),
            (Solvable, Some(_)) => "it is solvable".into(),
            (Most(stock), Some(most)) => format!("the most {} is {most}", table.name_stock(stock)),
            (Reachable(stock), Some(total)) => format!("the reachable {} is {total}", table.name_stock(stock)),
        }
    }
}
