//! Cells, rules, amounts and answers in the ruleset's own names.

use super::facts::number;
use super::plural::plural;
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::engine::Ask;
use crate::engine::reference::Refusal;
use crate::model::{Case, Cell, CellList, Clause, Expr, Place, Question, RuleId, Stock};

/// Words for one case.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub rules: &'a Rules,
    pub case: &'a Case,
}

impl Wording<'_> {
    /// "(2, 3)", or with its layer first, as a rule would name it and a picture shows it.
    pub(super) fn position(self, cell: Cell) -> String {
        let topology = self.case.grid.topology;
        if cell.is_outside() || !topology.is_layered() {
            return self.case.name_position(cell);
        }
        let [layer, row, column] = topology.offset_of(cell).parts().map(|part| part + 1);
        format!("({layer}, {row}, {column})")
    }

    /// Why there is no play at all.
    pub(super) fn no_start(self) -> String {
        format!("every start cell blocks{}", if self.rules.table.boxes.is_some() { " or has a box" } else { "" })
    }

    /// "door `A` at (2, 3)".
    pub(super) fn cell(self, cell: Cell) -> String {
        format!("{} at {}", self.rules.table.name_cell(self.case, cell), self.position(cell))
    }

    pub(super) fn rule(self, rule: RuleId) -> String {
        quote(self.rules.text_of(rule))
    }

    pub(super) fn goal(self) -> String {
        let table = &self.rules.table;
        match &table.goal {
            None => "the goal".into(),
            Some(goal) if table.places_named(&goal.expr) == [&Place::Listed(CellList::To)] => {
                format!("the `to` of {}", self.rule(goal.rule))
            }
            Some(goal) => self.rule(goal.rule),
        }
    }

    /// A budget of `never` is none.
    pub(super) fn has_budget(self) -> bool {
        Ask::of(&self.rules.table, self.case).is_ok_and(|ask| ask.budget.is_some())
    }

    pub(super) fn within_budget(self) -> &'static str {
        if self.has_budget() { " within the budget" } else { "" }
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

    /// That a rule refuses a step. `step` says which.
    pub(super) fn refuses(self, rule: RuleId, step: &str) -> String {
        let is_price = |clause: &Clause| clause.rule == rule && clause.verb.is_price() && clause.expr != Expr::Never;
        let verb = if self.rules.table.clauses().any(is_price) { "comes to `never` for" } else { "refuses" };
        format!("{} {verb} the step {step}", self.rule(rule))
    }

    /// Why there is no step between two cells.
    pub(super) fn refusal(self, from: Cell, to: Cell, refusal: Refusal) -> String {
        match refusal {
            Refusal::NoMove => "no move goes that way".into(),
            Refusal::Ended => format!("a route ends on {}", self.cell(from)),
            Refusal::Box => format!("the box at {} cannot be pushed that way", self.position(to)),
            Refusal::Facing => "no move turns the walker that way".into(),
            Refusal::Sliding => "the slide must be finished first".into(),
            Refusal::Blocked => format!("{} blocks the way", self.cell(to)),
            Refusal::Rule(rule) => self.refuses(rule, &format!("onto {}", self.cell(to))),
        }
    }

    /// "the least cost is 12".
    pub fn answer(self, answer: Option<i64>) -> String {
        let table = &self.rules.table;
        match (table.question, answer) {
            _ if table.answer.is_some() && table.is_verdict => {
                format!("the answer is {}", if answer.is_some() { "yes" } else { "no" })
            }
            _ if table.answer.is_some() => format!("the answer is {}", number(answer)),
            (_, None) if table.goal.is_none() => format!("no route can start{}", self.within_budget()),
            (_, None) => format!("no route reaches the goal{}", self.within_budget()),
            (Question::LeastCost, Some(cost)) => format!("the least cost is {cost}"),
            (Question::Solvable, Some(_)) => "it is solvable".into(),
            (Question::Most(stock), Some(most)) => format!("the best route ends with {}", self.counted(most, stock)),
            (Question::Reachable(stock), Some(total)) => format!("{} can be reached", self.counted(total, stock)),
        }
    }
}
