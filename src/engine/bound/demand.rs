//! Liveness analysis: which items can matter to the answer, and up to what count.
//!
//! An item matters if a condition, cost, `spends`, distance or the answer reads it, or if it feeds one that does.
//! Effects on the others are dropped: no play's legality, cost or answer changes by it. A worklist keeps this linear.

use super::Bound;
use crate::model::{Clause, Comparison, Expr, Folding, Slot, Stock, Term, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// What is read, and the count beyond which no reader can tell the difference.
    held: FxHashMap<Stock, i64>,
    /// What `all` reads.
    all: FxHashSet<Stock>,
    /// What has come to be read since the effects on it were last looked at.
    worklist: Vec<Stock>,
}

/// How much of a clause matters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Matters {
    Nothing,
    /// Whether it applies, but not its amount.
    Applying,
    Everything,
}

impl Demand {
    /// The count of a slot beyond which no reader can tell the difference; `None` if it has no reader.
    pub fn enough(&self, slot: Slot) -> Option<i64> {
        slot.stocks().iter().filter_map(|stock| self.held.get(stock)).copied().max()
    }

    /// That count, and at least 1, if this amount is sure to reach it.
    pub fn filled_by(&self, slot: Slot, amount: &Expr) -> Option<i64> {
        let enough = self.enough(slot)?.max(1);
        (enough < i64::MAX && amount.constant()? >= enough).then_some(enough)
    }

    pub fn enough_of(&self, stock: Stock) -> i64 {
        self.held.get(&stock).copied().unwrap_or(0)
    }

    /// Whether `all` reads this slot's pickups.
    pub fn tracks(&self, slot: Slot) -> bool {
        slot.stocks().iter().any(|stock| self.all.contains(stock))
    }

    fn read_up_to(&mut self, stock: Stock, enough: i64) {
        let known = self.held.entry(stock).or_insert_with(|| {
            self.worklist.push(stock);
            0
        });
        *known = enough.max(*known);
    }

    /// In a condition, a bare count is read only for being 0 or not.
    pub fn read_condition(&mut self, condition: &Expr) {
        if let Expr::Term(Term::Held(stock)) = condition {
            self.read_up_to(*stock, 1);
        } else {
            self.read_number(condition);
        }
    }

    fn read_number(&mut self, expr: &Expr) {
        if let Some((Term::Held(stock), test, number)) = expr.as_threshold() {
            let is_settled_at_it = matches!(test, Comparison::AtLeast | Comparison::Less);
            return self.read_up_to(*stock, if is_settled_at_it { number } else { number.saturating_add(1) });
        }
        match expr {
            Expr::Term(term) => self.read_term(term),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => expr.for_each_child(|child| self.read_condition(child)),
            Expr::If(parts) => {
                self.read_condition(&parts[0]);
                parts[1..].iter().for_each(|branch| self.read_number(branch));
            }
            Expr::Number(_) | Expr::Never => {}
            Expr::Negate(_)
            | Expr::Compare(..)
            | Expr::Chain(..)
            | Expr::Abs(_)
            | Expr::MayBeNever(_)
            | Expr::Stacked(_)
            | Expr::Min(_)
            | Expr::Max(_)
            | Expr::On(..) => expr.for_each_child(|child| self.read_number(child)),
        }
    }

    fn read_term(&mut self, term: &Term) {
        match *term {
            Term::Held(stock) => self.read_up_to(stock, i64::MAX),
            Term::All(stock) => {
                if self.all.insert(stock) {
                    self.worklist.push(stock);
                }
            }
            Term::Here(_) | Term::Next(_) | Term::Elsewhere(_) | Term::Query(_) | Term::Heading(_) => {}
            Term::Facing(_) | Term::Cost | Term::Boxed | Term::BoxesAt(_) | Term::WithBoxes(_) => {}
            Term::Input(_)
            | Term::IsGiven(_)
            | Term::Local(_)
            | Term::Variable(_)
            | Term::Depth
            | Term::Answer
            | Term::Case => {}
        }
    }
}

/// Whether a clause is sure to fail if it applies. It is kept even if it cannot matter, so that the mistake is seen.
fn is_sure_to_fail(clause: &Clause) -> bool {
    let is_gate = clause.verb.is_price() && clause.expr == Expr::Never;
    !is_gate
        && !clause.expr.reads(|_| true)
        && !clause.expr.eval(&|_| None).is_ok_and(|amount| amount >= 0 || clause.verb == Verb::After)
}

impl Bound<'_> {
    pub(super) fn drop_what_cannot_matter(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let mut demand = Demand::default();
        for kind in &self.kinds {
            demand.read_condition(&kind.goal);
        }
        for way in &self.ways {
            demand.read_number(&way.reach);
        }
        if let Some(stock) = self.ask.most() {
            demand.read_up_to(stock, i64::MAX);
        }
        let mut effects: FxHashMap<Stock, Vec<&Clause>> = FxHashMap::default();
        for clause in self.clauses() {
            meter.work(1)?;
            self.read_clause(clause, &mut demand);
            for stock in clause.slot().into_iter().flat_map(Slot::stocks) {
                effects.entry(stock).or_default().push(clause);
            }
        }
        while let Some(stock) = demand.worklist.pop() {
            for clause in effects.get(&stock).into_iter().flatten() {
                meter.work(1)?;
                self.read_clause(clause, &mut demand);
            }
        }

        let mut verdicts = self.clauses().map(|clause| self.matters(clause, &demand)).collect::<Vec<_>>().into_iter();
        let lists = self
            .kinds
            .iter_mut()
            .map(|kind| &mut kind.clauses)
            .chain(&mut self.moves)
            .chain([&mut self.entry, &mut self.push]);
        for clauses in lists {
            clauses.retain_mut(|clause| {
                let matters = verdicts.next();
                if matters == Some(Matters::Applying) {
                    clause.expr = Expr::Number(0);
                }
                matters != Some(Matters::Nothing)
            });
        }
        self.demand = demand;
        Ok(())
    }

    fn keeps_for_its_faults(&self, clause: &Clause) -> bool {
        self.folding == Folding::KeepingFaults && self.ranges.can_fail(clause)
    }

    fn matters(&self, clause: &Clause, demand: &Demand) -> Matters {
        let is_read = |stock: Stock| demand.enough(stock.slot(0)).is_some();
        let is_needed = match clause.verb {
            Verb::Needs | Verb::Spends(_) => true,
            Verb::Costs | Verb::After => self.ask.costs,
            Verb::Gives(stock) => is_read(stock) || clause.once && self.scores(clause),
            Verb::Sets(stock) | Verb::Toggles(stock) => is_read(stock),
        };
        if is_needed || self.keeps_for_its_faults(clause) || is_sure_to_fail(clause) {
            Matters::Everything
        } else if matches!(clause.verb, Verb::Gives(stock) if clause.once && demand.tracks(stock.slot(0))) {
            Matters::Applying
        } else {
            Matters::Nothing
        }
    }

    fn read_clause(&self, clause: &Clause, demand: &mut Demand) {
        let Clause { verb, expr, once: _, when, rule: _ } = clause;
        let matters = self.matters(clause, demand);
        if matters != Matters::Nothing {
            demand.read_condition(when);
        }
        if matters != Matters::Everything {
            return;
        }
        match *verb {
            Verb::Needs => demand.read_condition(expr),
            Verb::Costs | Verb::After | Verb::Sets(_) | Verb::Toggles(_) => demand.read_number(expr),
            Verb::Spends(stock) => {
                demand.read_number(expr);
                demand.read_up_to(stock, i64::MAX);
            }
            Verb::Gives(stock) => {
                demand.read_number(expr);
                if self.keeps_for_its_faults(clause) && self.ranges.can_overflow(stock.item()) {
                    demand.read_up_to(stock, i64::MAX);
                }
            }
        }
    }
}
