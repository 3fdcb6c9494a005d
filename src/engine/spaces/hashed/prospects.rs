//! Branch and bound for the most of a count within a budget: the states that could end with most go first.

use super::gathering::{Gathering, Prospect};
use super::junctions::JunctionId;
use crate::engine::search::Cost;
use crate::support::{Limit, Meter};

pub struct Prospects<'w> {
    gathering: Gathering<'w>,
    /// The most that a play has met the goal with.
    best: Option<i64>,
}

fn priority(count: i64) -> Cost {
    i64::MAX.abs_diff(count)
}

impl<'w> Prospects<'w> {
    pub fn new(gathering: Gathering<'w>) -> Self {
        Self { gathering, best: None }
    }

    pub fn note_goal(&mut self, state: &[u64]) {
        self.best = self.best.max(Some(self.gathering.count(state)));
    }

    /// Whether a state of this priority could better the best play.
    pub fn is_hopeful(&self, own: Cost) -> bool {
        self.best.is_none_or(|best| own < priority(best))
    }

    /// The priority and the progress of a state that is hopeful. Of equal priorities, that is first which needs the least share
    /// of what is left of its budget.
    pub fn rank(
        &mut self,
        (junction, state): (JunctionId, &[u64]),
        budget: Cost,
        meter: &mut Meter,
    ) -> Result<Option<(Cost, u32)>, Limit> {
        meter.work(self.gathering.work())?;
        let rank = |Prospect { count, cost_to_go }| {
            let share = cost_to_go as f64 / (budget as f64 + 1.0);
            (priority(count), ((1.0 - share) * f64::from(u32::MAX)) as u32)
        };
        Ok(self.gathering.prospect(junction, state, budget).map(rank).filter(|&(own, _)| self.is_hopeful(own)))
    }
}
