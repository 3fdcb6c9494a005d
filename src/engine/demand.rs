//! Which items can matter to the answer, and how.
//!
//! An item matters if a condition, cost, `spends`, distance or the answer reads it, or if it feeds one that does.
//! Effects on the others are dropped: no play's legality, cost or answer changes by it.

use super::bound::Bound;
use crate::model::{Clause, Comparison, Estimate, Expr, Slot, Stock, Term, Verb};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// What is read, and the count beyond which no reader can tell the difference.
    held: FxHashMap<Stock, i64>,
    all: FxHashSet<Stock>,
}

impl Demand {
    /// The count of a slot beyond which no reader can tell the difference; `None` if it has no reader.
    pub fn enough(&self, slot: Slot) -> Option<i64> {
        slot.stocks().iter().filter_map(|stock| self.held.get(stock)).copied().max()
    }

    pub fn enough_of(&self, stock: Stock) -> i64 {
        self.held.get(&stock).copied().unwrap_or(0)
    }

    /// Whether `all` reads this slot's pickups.
    pub fn tracks(&self, slot: Slot) -> bool {
        slot.stocks().iter().any(|stock| self.all.contains(stock))
    }

    pub fn hold(&mut self, stock: Stock, enough: i64) {
        let known = self.held.entry(stock).or_default();
        *known = enough.max(*known);
    }

    /// Notes what an expression reads. As a condition, a bare count is read only for being 0 or not.
    pub fn read(&mut self, expr: &Expr, as_condition: bool) {
        match (expr, expr.as_threshold()) {
            (Expr::Term(Term::Held(stock)), _) => self.hold(*stock, if as_condition { 1 } else { i64::MAX }),
            (Expr::Term(Term::All(stock)), _) => drop(self.all.insert(*stock)),
            (_, Some((Term::Held(stock), Comparison::AtLeast | Comparison::Less, number))) => self.hold(*stock, number),
            (_, Some((Term::Held(stock), _, number))) => self.hold(*stock, number.saturating_add(1)),
            _ => {
                expr.for_each_child(|child| self.read(child, matches!(expr, Expr::Not(_) | Expr::And(_) | Expr::Or(_))))
            }
        }
    }

    fn size(&self) -> usize {
        self.held.len() + self.all.len()
    }
}

/// Whether a clause is sure to fail if it applies. It is kept even if it cannot matter, so that the mistake is seen.
fn is_faulty(clause: &Clause) -> bool {
    !clause.expr.reads(|_| true) && !clause.expr.eval(&|_| None).is_ok_and(|amount| amount >= 0)
}

/// The estimate of a term of which nothing is known, but that the inventory for which `grows` holds is growing.
pub fn growing(grows: impl Fn(&Term) -> bool) -> impl Fn(&Term) -> Estimate {
    move |term| match term {
        Term::Held(_) => Estimate::COUNT.rising_if(grows(term)),
        Term::All(_) => Estimate::TRUTH.rising_if(grows(term)),
        Term::At(_) | Term::Near(_) | Term::Heading(_) => Estimate::TRUTH,
        _ => Estimate::ANY,
    }
}

/// The whole condition of a `needs`: `needs A if B` is `not B or A`.
pub fn gate(clause: &Clause) -> Expr {
    if clause.is_unconditional() {
        clause.expr.clone()
    } else {
        Expr::Or(vec![Expr::Not(Box::new(clause.when.clone())), clause.expr.clone()])
    }
}

impl Bound<'_> {
    pub(super) fn drop_what_cannot_matter(&mut self) {
        let (ask, mut demand) = (self.ask, Demand::default());
        self.kinds.iter().for_each(|kind| demand.read(&kind.goal, true));
        self.ways.iter().for_each(|way| demand.read(&way.reach, false));
        self.answer_stock().into_iter().for_each(|stock| demand.hold(stock, i64::MAX));

        // Whether a clause matters at all, and whether its amount does.
        let matters =
            |demand: &Demand, clause: &Clause| match (clause.verb, clause.verb.target().map(|stock| stock.slot(0))) {
                (Verb::Needs | Verb::Spends(_), _) => (true, true),
                _ if is_faulty(clause) => (true, true),
                (_, None) => (ask.costs, true),
                (_, Some(slot)) if demand.enough(slot).is_some() => (true, true),
                (Verb::Gives(_), Some(slot)) if clause.once => {
                    (demand.tracks(slot) || ask.scores(slot), ask.scores(slot))
                }
                _ => (false, false),
            };
        let mut size = usize::MAX;
        while size != demand.size() {
            size = demand.size();
            for clause in self.clauses() {
                let (applies, amount) = matters(&demand, clause);
                if applies {
                    demand.read(&clause.when, true);
                }
                if applies && amount {
                    demand.read(&clause.expr, clause.verb == Verb::Needs);
                }
                if let Verb::Spends(stock) = clause.verb {
                    demand.hold(stock, i64::MAX);
                }
            }
        }

        for clauses in
            self.kinds.iter_mut().map(|kind| &mut kind.clauses).chain(&mut self.moves).chain([&mut self.entry])
        {
            clauses.retain_mut(|clause| {
                let (applies, amount) = matters(&demand, clause);
                if !amount {
                    clause.expr = Expr::Number(0);
                }
                applies
            });
        }
        self.demand = demand;
    }

    /// Whether a play is never worse off for the terms in `grows` being larger (`more`), or smaller (not `more`):
    /// every step stays legal, costs no more and does the same to everything else, and the goal stays met.
    /// `own` says which effects are on the growing counts themselves.
    pub fn never_hurts(&self, more: bool, grows: impl Fn(&Term) -> bool, own: impl Fn(Slot) -> bool) -> bool {
        let of = growing(&grows);
        let may_worsen = |estimate: Estimate| if more { estimate.may_fall } else { estimate.may_rise };
        let may_better = |estimate: Estimate| if more { estimate.may_rise } else { estimate.may_fall };
        let is_harmless = |clause: &Clause| {
            let amount = clause.expr.estimate(&of);
            match clause.verb {
                // A `once needs` that applies sooner in one play than another would set their states apart.
                Verb::Needs if !clause.once => !may_worsen(gate(clause).estimate(&of).truth()),
                _ if !clause.when.estimate(&of).truth().is_flat() => false,
                Verb::Needs => !may_worsen(amount.truth()),
                Verb::Costs => !may_better(amount),
                Verb::Gives(stock) | Verb::Sets(stock) if own(stock.slot(0)) => !amount.may_fall,
                Verb::Spends(stock) if own(stock.slot(0)) => more && amount.is_flat(),
                Verb::Toggles(stock) => !own(stock.slot(0)),
                _ => amount.is_flat(),
            }
        };
        // On a slide, a step that becomes legal carries the walker past where it would have stopped.
        !self.has_slides()
            && self.clauses().all(is_harmless)
            && self.ways.iter().all(|way| !way.reach.reads(&grows))
            && self.kinds.iter().all(|kind| !may_worsen(kind.goal.estimate(&of).truth()))
            && (more || self.answer_stock().is_none_or(|stock| !grows(&Term::Held(stock))))
    }
}
