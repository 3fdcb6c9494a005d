//! The count among whose pickups a play has most to choose.

use super::Bound;
use crate::model::{Clause, Slot, Stock, Term, Verb};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub struct Gathered {
    pub stock: Stock,
    pub pickups: usize,
}

impl Bound<'_> {
    /// Of the counts that only pickups raise: the one of which the most is asked, or else that with most pickups of those that the
    /// goal or a tile needs.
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
        let is_pickup = |clause: &&Clause| clause.once && matches!(clause.verb, Verb::Gives(_));
        let on_tiles = self.kinds.iter().flat_map(|kind| &kind.clauses).filter(|clause| !is_pickup(clause));
        let others = on_tiles.chain(self.travel_clauses()).filter(|clause| !matches!(clause.verb, Verb::Spends(_)));
        let raised: FxHashSet<Stock> = others.filter_map(Clause::slot).flat_map(Slot::stocks).collect();
        let wanted = self.ask.most().map_or(needed, |stock| FxHashSet::from_iter([stock]));
        let gathered = |&stock: &Stock| Gathered { stock, pickups: pickups.get(&stock).copied().unwrap_or(0) };
        wanted.difference(&raised).map(gathered).max_by_key(|each| (each.pickups, each.stock))
    }
}
