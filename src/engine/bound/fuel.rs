//! **Fuel**: a count that steps spend and nothing else touches. It is then a budget by another name.

use super::Bound;
use crate::engine::ask::Spending;
use crate::model::{Clause, Expr, Slot, Stock, Term, Verb};
use rustc_hash::FxHashSet;

/// As costs the amounts of a step are added up, and that must not overflow.
const MOST_SPENT: i64 = 1 << 32;

impl Bound<'_> {
    /// The counts that moves spend, or none if one is read or toggled. To hold more of them then only makes more steps legal.
    pub fn supplies(&self) -> Vec<Slot> {
        let spending = self.travel_clauses().filter(|clause| matches!(clause.verb, Verb::Spends(_)));
        let supplies: FxHashSet<Slot> = spending.filter_map(Clause::slot).collect();
        let stocks: FxHashSet<Stock> = supplies.iter().flat_map(|slot| slot.stocks()).collect();
        let reads_one = |term: &Term| matches!(term, Term::Held(stock) | Term::All(stock) if stocks.contains(stock));
        let toggles_one = |clause: &Clause| matches!(clause.verb, Verb::Toggles(stock) if stocks.contains(&stock));
        let mut others = self.kinds.iter().map(|kind| &kind.goal).chain(self.ways.iter().map(|way| &way.reach));
        let are_unread = !supplies.is_empty()
            && !self.clauses().any(|clause| clause.reads(reads_one) || toggles_one(clause))
            && !others.any(|expr| expr.reads(reads_one))
            && !self.ask.most().is_some_and(|stock| stocks.contains(&stock));
        if are_unread { Vec::from_iter(supplies) } else { Vec::new() }
    }

    /// The one supply, if it is only ever spent, and in fixed amounts.
    pub fn fuel_among(&self, supplies: &[Slot]) -> Option<Slot> {
        let &[fuel] = supplies else { return None };
        let spends_plainly = |clause: &Clause| {
            matches!(clause.verb, Verb::Spends(_))
                && !clause.once
                && matches!(clause.expr.constant(), Some(0..=MOST_SPENT))
        };
        self.clauses().filter(|clause| clause.slot() == Some(fuel)).all(spends_plainly).then_some(fuel)
    }

    /// Rewrites the clauses as the question's `spending` says.
    pub(super) fn restate_spending(&mut self) {
        let travels = self.moves.iter_mut().chain(self.table.start.is_outside().then_some(&mut self.entry));
        match self.ask.spending {
            Spending::AsWritten => {}
            Spending::FreeMoves => {
                travels.for_each(|clauses| clauses.retain(|clause| !matches!(clause.verb, Verb::Spends(_))));
            }
            Spending::AsCost(fuel) => {
                let restate = |clauses: &mut Vec<Clause>| {
                    clauses.retain(|clause| !clause.verb.is_price());
                    let spending = clauses.iter_mut().filter(|clause| clause.slot() == Some(fuel));
                    spending.for_each(|clause| clause.verb = Verb::Costs);
                };
                let rule = self.table.question_rule;
                for clauses in travels {
                    restate(clauses);
                    // A step to which no cost applies would cost 1.
                    if !clauses.iter().any(|clause| clause.verb == Verb::Costs && clause.is_unconditional()) {
                        clauses.push(Clause {
                            verb: Verb::Costs,
                            expr: Expr::Number(0),
                            once: false,
                            when: Expr::TRUE,
                            rule,
                        });
                    }
                }
                self.kinds.iter_mut().map(|kind| &mut kind.clauses).chain([&mut self.push]).for_each(restate);
            }
        }
    }
}
