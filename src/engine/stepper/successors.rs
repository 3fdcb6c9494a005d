//! The successors of one state.

use crate::engine::search::Cost;
use crate::model::{Cell, RuleId, Step, Travel};
use crate::support::{Limit, Meter};

#[derive(Clone, Copy)]
pub struct Successor {
    pub walker: u32,
    /// With none, it is no single step: a play begins, a slide comes to rest, or it is a whole walk between junctions.
    pub travel: Option<Travel>,
    pub to: Cell,
    pub cost: Cost,
}

impl Successor {
    pub fn step(&self) -> Option<Step> {
        Some(Step { walker: self.walker, travel: self.travel?, to: self.to })
    }
}

#[derive(Default)]
pub struct Successors {
    pub list: Vec<Successor>,
    /// Their states, end to end.
    pub words: Vec<u64>,
    /// The conditional pickups that add to a `reachable`, each after the index of the successor that takes it.
    scores: Vec<(usize, (Cell, RuleId))>,
}

impl Successors {
    pub fn clear(&mut self) {
        self.list.clear();
        self.words.clear();
        self.scores.clear();
    }

    #[inline]
    pub fn add(
        &mut self,
        successor: Successor,
        state: &[u64],
        scored: &[(Cell, RuleId)],
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        for &pickup in scored {
            meter.push(&mut self.scores, (self.list.len(), pickup))?;
        }
        meter.reserve(&mut self.words, state.len())?;
        self.words.extend(state.iter().copied());
        meter.push(&mut self.list, successor)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Successor, &[u64])> {
        let width = self.words.len() / self.list.len().max(1);
        self.list.iter().zip(self.words.chunks_exact(width.max(1)))
    }

    pub fn scored_by(&self, index: usize) -> impl Iterator<Item = (Cell, RuleId)> {
        let first = self.scores.partition_point(|score| score.0 < index);
        self.scores[first..].iter().take_while(move |score| score.0 == index).map(|score| score.1)
    }
}
