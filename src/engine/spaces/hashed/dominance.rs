//! Drops a state if one that differs only in a better count has been settled for no more cost.

use crate::engine::search::{Cost, StateSet};
use crate::engine::stepper::RankedField;
use crate::support::{Limit, Meter};

#[derive(Clone, Copy)]
struct Champion {
    rank: i64,
    cost: Cost,
}

pub struct Dominance {
    ranked: RankedField,
    /// States with their ranked count taken out, and for each the last one that was settled.
    unranked: StateSet,
    champions: Vec<Champion>,
    words: Vec<u64>,
}

impl Dominance {
    pub fn new(ranked: RankedField, width: usize) -> Self {
        Self { ranked, unranked: StateSet::new(width), champions: Vec::new(), words: vec![0; width] }
    }

    /// If a state is not dominated, it is noted as settled.
    pub fn is_dominated(&mut self, state: &[u64], cost: Cost, meter: &mut Meter) -> Result<bool, Limit> {
        self.words.copy_from_slice(state);
        let challenger = Champion { rank: self.ranked.take(&mut self.words), cost };
        let (id, is_new) = self.unranked.insert(&self.words, meter)?;
        if is_new {
            meter.push(&mut self.champions, challenger)?;
            return Ok(false);
        }
        let champion = &mut self.champions[id as usize];
        let is_dominated = champion.rank >= challenger.rank && champion.cost <= challenger.cost;
        if !is_dominated {
            *champion = challenger;
        }
        Ok(is_dominated)
    }
}
