//! Finds the counts by which states dominate one another: of two that differ only in such a count, the one with more (or
//! less) can do all that the other can, as cheaply. By transitivity, that holds for several counts at once.

use super::StateShape;
use crate::engine::bound::{Bound, unbounded};
use crate::model::{Clause, Estimate, Slot, Term, Verb};
use crate::support::{Limit, Meter};

/// Only the widest few counts are tried, as each try reads every rule.
const MOST_TRIED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranking {
    pub slot: Slot,
    pub more_is_better: bool,
}

/// The widest count comes first.
pub fn find_rankings(bound: &Bound, shape: &StateShape, meter: &mut Meter) -> Result<Vec<Ranking>, Limit> {
    let mut widest: Vec<_> = shape.counts.iter().filter(|(_, count)| count.most > 1).collect();
    widest.sort_by_key(|(_, count)| -count.most);
    let mut rankings = Vec::new();
    for (&slot, count) in widest.into_iter().take(MOST_TRIED) {
        meter.work(bound.clauses().count())?;
        // States that differ in a count which the flags settle differ in those too.
        if count.is_free || rankings.is_empty() {
            let both = [true, false].map(|more_is_better| Ranking { slot, more_is_better });
            rankings.extend(both.into_iter().find(|ranking| ranking.holds(bound, shape)));
        }
    }
    Ok(rankings)
}

impl Ranking {
    fn is_read_by(self, term: &Term) -> bool {
        matches!(term, Term::Held(stock) if stock.covers(self.slot))
    }

    /// Whether a value may go down, as the count gets better.
    fn may_lower(self, estimate: Estimate) -> bool {
        if self.more_is_better { estimate.may_fall } else { estimate.may_rise }
    }

    fn may_raise(self, estimate: Estimate) -> bool {
        if self.more_is_better { estimate.may_rise } else { estimate.may_fall }
    }

    /// Whether with a better count every step stays legal, costs no more and does the same to everything else, and the
    /// goal stays met.
    fn holds(self, bound: &Bound, shape: &StateShape) -> bool {
        let of = unbounded(|term| self.is_read_by(term));
        let is_asked_for = bound.ask.most().is_some_and(|stock| stock.covers(self.slot));
        bound.clauses().all(|clause| self.is_kept_by(clause))
            && bound.ways.iter().all(|way| !way.reach.reads(|term| self.is_read_by(term)))
            && bound.kinds.iter().all(|kind| !self.may_lower(kind.goal.estimate(&of).truth()))
            && (self.more_is_better || !is_asked_for)
// A play that costs less is then in another state.
&& !shape.timing.is_some_and(|timing| !timing.lower_is_better && self.changes_a_price(bound))
    }

    fn changes_a_price(self, bound: &Bound) -> bool {
        bound.clauses().any(|clause| clause.verb.is_price() && clause.reads(|term| self.is_read_by(term)))
    }

    fn is_kept_by(self, clause: &Clause) -> bool {
        let Clause { verb, expr, once, when, rule: _ } = clause;
        let of = unbounded(|term| self.is_read_by(term));
        let amount = expr.estimate(&of);
        let is_own = clause.slot() == Some(self.slot);
        match verb {
            // A `once needs` that applies sooner in one play than another would set their states apart.
            Verb::Needs if !once => !self.may_lower(clause.gate().estimate(&of).truth()),
            _ if !when.estimate(&of).truth().is_flat() => false,
            Verb::Needs => !self.may_lower(amount.truth()),
            Verb::Costs | Verb::After => !self.may_raise(amount),
            Verb::Gives(_) | Verb::Sets(_) if is_own => !amount.may_fall,
            Verb::Spends(_) if is_own => self.more_is_better && amount.is_flat(),
            Verb::Gives(_) | Verb::Sets(_) | Verb::Spends(_) => amount.is_flat(),
            Verb::Toggles(_) => !is_own,
        }
    }
}
