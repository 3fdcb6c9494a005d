//! What the goal cannot do without.

use super::{Bound, Kind, unbounded};
use crate::model::{Estimate, Expr, Stock, Term, Verb};
use std::collections::BTreeSet;

/// No greater count is worth knowing of.
const MOST_NEEDED: i64 = 1 << 20;

/// A count that the goal needs, of an item that only tiles give.
#[derive(Clone, Copy)]
pub struct Need {
    pub stock: Stock,
    pub count: i64,
}

/// The least that a count must come to if any of the conditions is to hold, up to `most`.
pub fn least_count(count: Term, most: i64, conditions: &[&Expr]) -> i64 {
    let may_hold = |most: i64| {
        let of = |term: &Term| if *term == count { Estimate::between(0, most) } else { unbounded(|_| false)(term) };
        conditions.iter().any(|condition| condition.estimate(&of).may_be_true())
    };
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low.midpoint(high);
        if may_hold(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

impl Bound<'_> {
    /// The least that a count must come to if the goal is to hold, up to `most`.
    pub fn least_for_goal(&self, count: Term, most: i64) -> i64 {
        least_count(count, most, &Vec::from_iter(self.kinds.iter().map(|kind| &kind.goal)))
    }

    /// The greatest, if there are several.
    pub fn need(&self) -> Option<Need> {
        let mut stocks = BTreeSet::new();
        for kind in &self.kinds {
            kind.goal.for_each_term(&mut |term| {
                stocks.extend(if let Term::Held(stock) = *term { Some(stock) } else { None })
            });
        }
        let only_tiles_give = |&stock: &Stock| {
            let changes = |verb: Verb| verb.target().is_some_and(|target| target.item() == stock.item());
            self.travel_clauses().all(|clause| !changes(clause.verb) || matches!(clause.verb, Verb::Spends(_)))
                && self
                    .clauses()
                    .all(|clause| !changes(clause.verb) || matches!(clause.verb, Verb::Gives(_) | Verb::Spends(_)))
        };
        let need = |stock: Stock| Need { stock, count: self.least_for_goal(Term::Held(stock), MOST_NEEDED) };
        // Each takes a pass over the kinds.
        stocks
            .into_iter()
            .take(4)
            .filter(only_tiles_give)
            .map(need)
            .filter(|need| need.count > 0)
            .max_by_key(|need| need.count)
    }

    /// The one count or `all` that the goal and the question read, if the goal is the same wherever it may hold.
    pub fn sole_reading(&self) -> Option<Term> {
        let goals = || self.kinds.iter().map(|kind| &kind.goal).filter(|goal| !goal.is_false());
        let mut terms = Vec::new();
        goals().for_each(|goal| goal.for_each_term(&mut |term| terms.push(*term)));
        if !terms.is_empty() && goals().zip(goals().skip(1)).any(|(one, next)| one != next) {
            return None;
        }
        terms.extend(self.ask.most().map(Term::Held));
        terms.dedup();
        let [count @ (Term::Held(stock) | Term::All(stock))] = terms[..] else { return None };
        (!self.ranges.can_overflow(stock.item())).then_some(count)
    }

    /// How many pickups on the grid give to a count, whether or not they can be taken.
    pub fn pickups_of(&self, stock: Stock) -> usize {
        let offered = |kind: &Kind| kind.cells * kind.offers.iter().filter(|&&slot| stock.covers(slot)).count();
        self.kinds.iter().map(offered).sum()
    }

    /// Whether a play that comes to a cell that `ends` has met the goal.
    pub fn ends_only_at_goal(&self) -> bool {
        let mut ending = self.kinds.iter().filter(|kind| kind.is_standable() && kind.ends);
        ending.all(|kind| kind.goal.constant().is_some_and(|truth| truth != 0))
    }
}
