//! **Fuel**: a count that steps spend and nothing else touches. It is then a budget by another name.

use super::Bound;
use crate::engine::ask::Spending;
use crate::model::{Clause, Expr, Slot, Term, Verb};

/// As costs the amounts of a step are added up, and that must not overflow.
const MOST_SPENT: i64 = 1 << 32;

impl Bound<'_> {
    /// The one count that moves spend, if it is only ever spent, in fixed amounts, and is never read.
    pub fn fuel(&self) -> Option<Slot> {
        let mut spent = self.travel_clauses().filter(|clause| matches!(clause.verb, Verb::Spends(_))).map(Clause::slot);
        let fuel = spent.next()?.filter(|&first| spent.all(|slot| slot == Some(first)))?;
        let reads_it = |term: &Term| matches!(term, Term::Held(stock) | Term::All(stock) if stock.covers(fuel));
        let is_plain = |clause: &Clause| {
            let spends_plainly = matches!(clause.verb, Verb::Spends(_))
                && !clause.once
                && matches!(clause.expr.constant(), Some(0..=MOST_SPENT));
            !clause.reads(reads_it) && (spends_plainly || clause.slot() != Some(fuel))
        };
        let mut others = self.kinds.iter().map(|kind| &kind.goal).chain(self.ways.iter().map(|way| &way.reach));
        let is_asked_for = self.ask.most().is_some_and(|stock| stock.covers(fuel));
        (self.clauses().all(is_plain) && !others.any(|expr| expr.reads(reads_it)) && !is_asked_for).then_some(fuel)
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
