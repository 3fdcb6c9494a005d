//! The count among whose pickups a play has most to choose.

use super::Bound;
use crate::model::{Clause, Stock, Term, Verb};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub struct Gathered {
    pub stock: Stock,
    pub pickups: usize,
}

impl Bound<'_> {
    /// The count of which the most is asked, or else that with most pickups of those that the goal or a tile needs. `None` if
    /// anything but a pickup can raise it.
    pub fn gathered(&self) -> Option<Gathered> {
        let (mut pickups, mut needed) = (FxHashMap::<Stock, usize>::default(), FxHashSet::default());
        let mut note = |term: &Term| needed.extend(if let Term::Held(stock) = *term { Some(stock) } else { None });
        for kind in &self.kinds {
            kind.goal.for_each_term(&mut note);
            for clause in &kind.clauses {
                if let Verb::Gives(given) = clause.verb {
                    given
                        .slot(0)
                        .stocks()
                        .into_iter()
                        .for_each(|stock| *pickups.entry(stock).or_default() += kind.cells);
                } else if let Verb::Spends(stock) = clause.verb {
                    note(&Term::Held(stock));
                } else if clause.verb == Verb::Needs {
                    clause.expr.for_each_term(&mut note);
                }
            }
        }
        let pickups_of = |stock: Stock| pickups.get(&stock).copied().unwrap_or(0);
        let stock = self.ask.most().or_else(|| needed.into_iter().max_by_key(|&stock| (pickups_of(stock), stock)))?;
        let may_raise = |clause: &Clause| {
            !matches!(clause.verb, Verb::Spends(_)) && clause.slot().is_some_and(|slot| stock.covers(slot))
        };
        let is_pickup = |clause: &Clause| clause.once && matches!(clause.verb, Verb::Gives(_));
        let mut on_tiles = self.kinds.iter().flat_map(|kind| &kind.clauses);
        (!self.travel_clauses().any(may_raise) && on_tiles.all(|clause| is_pickup(clause) || !may_raise(clause)))
            .then(|| Gathered { stock, pickups: pickups_of(stock) })
    }
}
