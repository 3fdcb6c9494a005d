//! Why a gate stays shut, proved from the most of each item that any play could hold.

use super::causes::Obstacle;
use super::obstacles::{Barrier, can_refuse};
use crate::engine::{Board, gate};
use crate::model::{Cell, Clause, Estimate, Stock, Term, Verb};
use rustc_hash::FxHashMap;

/// Of one item.
#[derive(Clone, Default)]
struct Amounts {
    /// At most what the reached cells can give, and what all cells could.
    within: i64,
    anywhere: i64,
    /// The cells that would raise it, and that no play reaches.
    beyond: Vec<Cell>,
    has_unreached_pickup: bool,
}

pub struct Supply<'a> {
    board: &'a Board<'a>,
    amounts: FxHashMap<Stock, Amounts>,
}

/// The most that a clause can add to its item each time that it applies.
fn gain(clause: &Clause) -> Option<(Stock, i64)> {
    match clause.verb {
        Verb::Gives(stock) if clause.once => Some((stock, clause.expr.constant().unwrap_or(i64::MAX).max(0))),
        Verb::Gives(stock) => Some((stock, i64::MAX)),
        Verb::Sets(stock) => Some((stock, clause.expr.constant().unwrap_or(i64::MAX).max(0))),
        Verb::Toggles(stock) => Some((stock, 1)),
        Verb::Needs | Verb::Costs | Verb::Spends(_) => None,
    }
}

impl<'a> Supply<'a> {
    pub fn new(board: &'a Board<'a>, reached: &[bool]) -> Self {
        let (bound, mut amounts) = (&board.bound, FxHashMap::<Stock, Amounts>::default());
        let mut add = |stock: Stock, amount: i64, beyond: Option<Cell>, is_pickup: bool| {
            for stock in stock.slot(0).stocks() {
                let known = amounts.entry(stock).or_default();
                known.anywhere = known.anywhere.saturating_add(amount);
                known.within = known.within.saturating_add(if beyond.is_none() { amount } else { 0 });
                known.beyond.extend(beyond.filter(|&cell| known.beyond.last() != Some(&cell)));
                known.has_unreached_pickup |= is_pickup;
            }
        };
        for (slot, amount) in bound.table.held(board.case).unwrap_or_default() {
            add(Stock::One(slot), amount, None, false);
        }
        bound.travel_clauses().filter_map(gain).for_each(|(stock, amount)| add(stock, amount, None, false));
        let is_source = |kind: usize| {
            !bound.kinds[kind].offers.is_empty()
                || bound.kinds[kind].clauses.iter().any(|clause| gain(clause).is_some())
        };
        for cell in board.cells_where(is_source) {
            let (kind, beyond) = (board.kind(cell), (!reached[cell.index()]).then_some(cell));
            kind.clauses.iter().filter_map(gain).for_each(|(stock, amount)| add(stock, amount, beyond, false));
            kind.offers.iter().for_each(|&slot| add(Stock::One(slot), 0, beyond, beyond.is_some()));
        }
        Self { board, amounts }
    }

    pub fn beyond(&self, stock: Stock) -> &[Cell] {
        self.amounts.get(&stock).map_or(&[], |amounts| &amounts.beyond)
    }

    /// Whether a clause might let a step through, if no count were above `most`.
    fn may_pass(
        &self,
        clause: &Clause,
        most: impl Fn(Stock, &Amounts) -> i64,
        has_all: impl Fn(Stock, &Amounts) -> bool,
    ) -> bool {
        let none = Amounts::default();
        let of = |term: &Term| match *term {
            Term::Held(stock) => Estimate::between(0, most(stock, self.amounts.get(&stock).unwrap_or(&none))),
            Term::All(stock) => Estimate::between(0, has_all(stock, self.amounts.get(&stock).unwrap_or(&none)).into()),
            _ => Estimate::ANY,
        };
        match clause.verb {
            Verb::Spends(stock) => {
                clause.when.estimate(&of).may_be_false()
                    || clause.expr.estimate(&of).least <= of(&Term::Held(stock)).most
            }
            _ => gate(clause).estimate(&of).may_be_true(),
        }
    }

    /// Why no play takes a step that only `needs` and `spends` can refuse, and how many more of its item might do.
    pub fn lack(&self, Barrier { from, travel, to, .. }: Barrier) -> (Obstacle, i64) {
        let board = self.board;
        let settled = board.bound.step_clauses(
            travel,
            board.kind_index(from),
            board.heading(from, travel, to),
            board.kind_index(to),
        );
        let clauses: Vec<Clause> = settled.into_iter().flatten().map(|(_, clause)| clause).collect();
        let gates: Vec<&Clause> = clauses.iter().filter(|clause| can_refuse(clause)).collect();
        // What the step itself gives could pay for it, though no play has had that yet.
        let feeds_itself = |clause: &Clause| matches!(clause.verb, Verb::Spends(spent) if clauses.iter().filter_map(gain).any(|(stock, _)| stock == spent));
        let may_pass_with = |clause: &Clause, raised: Option<Stock>, more: &dyn Fn(&Amounts) -> i64, all: bool| {
            let is_raised = |stock: Stock| {
                raised.is_none_or(|raised| {
                    raised.item() == stock.item() && (raised == stock || matches!(stock, Stock::Family(_)))
                })
            };
            self.may_pass(
                clause,
                |stock, known| if is_raised(stock) { more(known) } else { known.within },
                |stock, known| !known.has_unreached_pickup || all && is_raised(stock),
            )
        };
        let Some(shut) = gates
            .iter()
            .find(|clause| !feeds_itself(clause) && !may_pass_with(clause, None, &|known| known.within, false))
        else {
            // A play that rests beside it tries it, so the one clause that can refuse has done so.
            return match gates[..] {
                [&Clause { verb: Verb::Spends(stock), rule, .. }] if !board.kind(from).slides => {
                    (Obstacle::TooFew { stock, rule, most: None }, 1)
                }
                [only] => (Obstacle::Shut(Some(only.rule)), 0),
                _ => (Obstacle::Shut(None), 0),
            };
        };

        let mut read: Vec<Stock> = shut.verb.target().into_iter().collect();
        gate(shut).for_each_term(&mut |term| {
            if let Term::Held(stock) | Term::All(stock) = *term {
                read.push(stock)
            }
        });
        let more = |stock: Stock| {
            (1..=100)
                .find(|&more| may_pass_with(shut, Some(stock), &|known| known.within.saturating_add(more), false))
                .unwrap_or(0)
        };
        let anywhere = |stock: Stock| self.amounts.get(&stock).map_or(0, |known| known.anywhere);
        if may_pass_with(shut, None, &|known| known.anywhere, true) {
            let beyond = || read.iter().copied().filter(|&stock| !self.beyond(stock).is_empty());
            let enough_alone = beyond().find(|&stock| may_pass_with(shut, Some(stock), &|known| known.anywhere, true));
            let lacking = || beyond().find(|stock| self.amounts[stock].within == 0);
            if let Some(stock) = enough_alone.or_else(lacking).or_else(|| beyond().next()) {
                return (Obstacle::ShutIn { stock, within: self.amounts[&stock].within }, more(stock));
            }
        }
        // An item is to blame only if having plenty of it would change things.
        let is_to_blame = |&stock: &Stock| {
            let with_plenty = |plenty: i64| {
                self.may_pass(
                    shut,
                    |other, known| if other == stock { known.anywhere.max(plenty) } else { i64::MAX },
                    |_, _| true,
                )
            };
            may_pass_with(shut, Some(stock), &|_| i64::MAX, true) || !with_plenty(0) && with_plenty(i64::MAX)
        };
        match read.iter().copied().find(is_to_blame) {
            Some(stock) if anywhere(stock) == 0 && self.beyond(stock).is_empty() => {
                (Obstacle::Missing(stock), more(stock))
            }
            Some(stock) => (Obstacle::TooFew { stock, rule: shut.rule, most: Some(anywhere(stock)) }, more(stock)),
            None => (Obstacle::Shut(Some(shut.rule)), 0),
        }
    }
}
