//! Drops a state if one that differs only in having no worse counts has been settled for no more cost.
//!
//! Of the states that differ only in their ranked counts, those that no other dominates are kept: a Pareto front.

use crate::engine::search::{Cost, StateSet};
use crate::engine::stepper::RankedField;
use crate::support::{Limit, Meter};

const NONE: u32 = u32::MAX;

/// A member of a front, which is a linked list.
#[derive(Clone, Copy)]
struct Member {
    cost: Cost,
    next: u32,
}

pub struct Dominance {
    ranked: Vec<RankedField>,
    /// States with their ranked counts taken out, and for each the first member of its front.
    unranked: StateSet,
    fronts: Vec<u32>,
    members: Vec<Member>,
    /// Those of each member, end to end.
    ranks: Vec<i64>,
    /// The state in hand, taken apart.
    words: Vec<u64>,
    own_ranks: Vec<i64>,
}

impl Dominance {
    pub fn new(ranked: &[RankedField], width: usize) -> Self {
        Self {
            ranked: ranked.to_vec(),
            unranked: StateSet::new(width),
            fronts: Vec::new(),
            members: Vec::new(),
            ranks: Vec::new(),
            words: vec![0; width],
            own_ranks: vec![0; ranked.len()],
        }
    }

    /// How far a state's ranks are from the best, all together.
    pub fn shortfall(&self, state: &[u64]) -> Cost {
        self.ranked.iter().map(|ranked| (ranked.field.most - ranked.rank(state)) as Cost).fold(0, Cost::saturating_add)
    }

    fn take_apart(&mut self, state: &[u64]) {
        self.words.copy_from_slice(state);
        for (rank, ranked) in self.own_ranks.iter_mut().zip(&self.ranked) {
            *rank = ranked.take(&mut self.words);
        }
    }

    /// Whether each rank of a member and of the state in hand, in that order, pass a test.
    fn all_ranks(&self, member: u32, test: impl Fn(&i64, &i64) -> bool) -> bool {
        self.ranks[member as usize * self.ranked.len()..].iter().zip(&self.own_ranks).all(|(its, own)| test(its, own))
    }

    fn is_dominated_in(&self, front: u32, cost: Cost, meter: &mut Meter) -> Result<bool, Limit> {
        let mut member = self.fronts[front as usize];
        while member != NONE {
            meter.work(1)?;
            if self.members[member as usize].cost <= cost && self.all_ranks(member, i64::ge) {
                return Ok(true);
            }
            member = self.members[member as usize].next;
        }
        Ok(false)
    }

    pub fn is_dominated(&mut self, state: &[u64], cost: Cost, meter: &mut Meter) -> Result<bool, Limit> {
        self.take_apart(state);
        self.unranked.find(&self.words).map_or(Ok(false), |front| self.is_dominated_in(front, cost, meter))
    }

    /// Notes a state as settled, unless it is dominated.
    pub fn admit(&mut self, state: &[u64], cost: Cost, meter: &mut Meter) -> Result<bool, Limit> {
        self.take_apart(state);
        let (front, is_new) = self.unranked.insert(&self.words, meter)?;
        if is_new {
            meter.push(&mut self.fronts, NONE)?;
        } else if self.is_dominated_in(front, cost, meter)? {
            return Ok(false);
        }
        // States mostly come cheapest first, so members with no better rank have little left to dominate. Forgetting is always safe.
        let mut next = self.fronts[front as usize];
        while next != NONE && self.all_ranks(next, i64::le) {
            next = self.members[next as usize].next;
        }
        self.fronts[front as usize] = self.members.len() as u32;
        meter.push(&mut self.members, Member { cost, next })?;
        meter.reserve(&mut self.ranks, self.ranked.len())?;
        self.ranks.extend(&self.own_ranks);
        Ok(true)
    }
}
