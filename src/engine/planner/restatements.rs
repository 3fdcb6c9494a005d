//! When to ask an easier question: with a deadline or fuel as a budget, with no limits, or with no costs.

use super::{FEW_PICKUPS, Method, Planner, Shortcut};
use crate::engine::facts::{Feature, SearchFacts};
use crate::engine::spaces;
use crate::support::Share;
use enumset::EnumSet;

/// Choices of tolls to try for an easier question, before the real one is searched anyway.
const RELAXATION_STATES: u64 = 20_000;

/// Up to this many, to prepare a flood takes about as long as to contract the grid.
const FEW_CELLS: usize = 1 << 14;

impl Planner<'_> {
    pub(super) fn plan_deadline(&mut self, search: &SearchFacts) -> bool {
        let deadline = self.consider(Shortcut::Deadline);
        let is_taken = search.has_deadline
            && self.accepts(deadline.pays_if(search.shape.flagged_cells > FEW_PICKUPS, "there are few pickups"));
        if is_taken {
            self.add(Method::Deadline, EnumSet::empty(), None);
        }
        is_taken
    }

    /// Among many pickups, a budget or fuel that does not bind would leave every set of them to be tried.
    pub(super) fn plan_limits(&mut self, search: &SearchFacts) -> bool {
        // A play is checked against the table's own rules. A question that has been restated is not its own.
        let Some(limit) = search.limit.filter(|_| self.facts.is_own_question && !self.facts.asks_least_cost) else {
            return false;
        };
        let (pickups, reach) = (search.shape.flagged_cells + search.shape.counts.len(), limit as usize);
        let may_not_bind = reach >= pickups && reach.saturating_pow(2) >= self.facts.topology.area() / 4;
        if self.consider(Shortcut::Unlimited).pays_if(pickups > FEW_PICKUPS && may_not_bind, "").objection.is_none() {
            self.add(Method::Unlimited, EnumSet::empty(), Some(Share::of_states(RELAXATION_STATES)));
        }
        let suits_subsets = (FEW_PICKUPS..=spaces::MOST_SUBSET_PICKUPS).contains(&search.shape.flagged_cells);
        let budgeted = self.consider(Shortcut::Budgeted).pays_if(suits_subsets, "the pickups are few, or very many");
        let is_taken = search.fuel.is_some() && self.has(Feature::Most) && self.accepts(budgeted);
        if is_taken {
            self.add(Method::Budgeted, EnumSet::empty(), None);
        }
        is_taken
    }

    /// A spanning tree puts its pickups in order, and so finds one that is locked away. On a small grid it does that sooner.
    pub(super) fn plan_relaxation(&mut self, search: &SearchFacts, can_contract: bool) {
        let more_than_doors = [Feature::PositionalGoal, Feature::SeveralWalkers, Feature::Toll, Feature::Effect];
        let order_tells = search.collects_all_behind_doors
            && search.counted_pickups <= spaces::MOST_TARGETS
            && !more_than_doors.into_iter().any(|feature| self.has(feature))
            && can_contract
            && self.has(Feature::CostsMatter)
            && self.consider(Shortcut::SpanningTree).objection.is_none();
        let relaxation =
            self.consider(Shortcut::Relaxation).pays_if(!order_tells || self.facts.topology.area() > FEW_CELLS, "");
        if search.can_relax && relaxation.objection.is_none() {
            self.add(Method::Relaxation, EnumSet::empty(), Some(Share::of_states(RELAXATION_STATES)));
        }
    }
}
