//! Keys: the counts that steps read, where one pickup of each is as good as any number.

use super::Bound;
use crate::model::{Clause, Expr, KindId, Slot, Stock, Term, Verb};
use std::collections::BTreeSet;

/// A bit for each key.
pub type KeySet = u64;

pub struct Keys {
    /// By bit, the count and how much of it is enough.
    counts: Vec<(Slot, i64)>,
    by_kind: Vec<KeySet>,
}

impl Bound<'_> {
    /// Whether each gate asks only that one count is not 0.
    pub fn gates_name_one_key(&self) -> bool {
        let names_one = |gate: &Clause| {
            gate.is_unconditional() && !gate.once && matches!(gate.expr, Expr::Term(Term::Held(Stock::One(_))))
        };
        self.clauses().filter(|clause| clause.verb == Verb::Needs).all(names_one)
    }
}

impl Keys {
    /// `None` if a step reads anything else of the inventory, or there are too many. Only pickups are looked at, so the caller
    /// must know that nothing else changes a count.
    pub fn of(bound: &Bound) -> Option<Self> {
        let (mut read, mut reads_more) = (BTreeSet::new(), false);
        for expr in bound.clauses().flat_map(|clause| [&clause.expr, &clause.when]) {
            expr.for_each_term(&mut |term| {
                if let Term::Held(stock) = *term {
                    read.insert(stock);
                } else {
                    reads_more |= term.is_inventory();
                }
            });
        }
        let mut keys = Self { counts: Vec::new(), by_kind: vec![0; bound.kinds.len()] };
        for (kind, given) in bound.kinds.iter().zip(&mut keys.by_kind) {
            for clause in &kind.clauses {
                let Verb::Gives(stock) = clause.verb else { continue };
                let slot = stock.slot(0);
                if !slot.stocks().iter().any(|stock| read.contains(stock)) {
                    continue;
                }
                let enough = bound.demand.filled_by(slot, &clause.expr)?;
                let bit = keys.counts.iter().position(|&(known, _)| known == slot).unwrap_or_else(|| {
                    keys.counts.push((slot, enough));
                    keys.counts.len() - 1
                });
                *given |= KeySet::checked_shl(1, bit as u32)?;
            }
        }
        (!reads_more).then_some(keys)
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Those that a cell of this kind gives.
    pub fn on(&self, kind: KindId) -> KeySet {
        self.by_kind[kind.index()]
    }

    /// What a set of keys adds to a count, as far as any reader can tell.
    pub fn count(&self, stock: Stock, keys: KeySet) -> i64 {
        let held =
            self.counts.iter().enumerate().filter(|&(bit, &(slot, _))| keys >> bit & 1 == 1 && stock.covers(slot));
        held.fold(0, |count, (_, &(_, enough))| count.saturating_add(enough))
    }
}
