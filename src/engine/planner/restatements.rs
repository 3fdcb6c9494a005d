//! When to ask an easier question: with a deadline or fuel as a budget, with no limits, or with no costs.

use super::{FEW_PICKUPS, Method, Planner, Shortcut};
use crate::engine::facts::{Feature, SearchFacts};
use crate::engine::spaces;
use crate::support::Share;
use enumset::EnumSet;

/// Choices of tolls to try for an easier question, before the real one is searched anyway.
const RELAXATION_STATES: u64 = 20_000;

/// States to search with moves that spend nothing. Without that limit there may be no end to them.
const FREE_MOVES_STATES: u64 = 1 << 18;

/// Up to this many, to prepare a flood takes about as long as to contract the grid.
const FEW_CELLS: usize = 1 << 14;

impl Planner<'_> {
    pub(super) fn plan_deadline(&mut self, search: &SearchFacts) -> bool {
        let deadline = self.consider(Shortcut::Deadline);
        let is_taken = search.deadline.is_some()
            && self.accepts(deadline.pays_if(search.shape.flagged_cells > FEW_PICKUPS, "there are few pickups"));
        if is_taken {
            self.add(Method::Deadline, EnumSet::empty(), None);
        }
        is_taken
    }

    /// Among many pickups, a budget or fuel that does not bind would leave every set of them to be tried.
    pub(super) fn plan_limits(&mut self, search: &SearchFacts) -> bool {
        // A play is checked against the table's own rules. A question that has been restated is not its own.
        let Some(limit) = search.limit.filter(|_| self.facts.is_own_question) else { return false };
        let pickups = search.shape.flagged_cells + search.shape.counts.len();
        let area = self.facts.topology.area();
        let may_not_bind = |limit: i64| limit as usize >= pickups && (limit as usize).saturating_pow(2) >= area / 4;
        let unlimited = self.consider(Shortcut::Unlimited).requires(!self.facts.asks_least_cost, "");
        if unlimited.pays_if(pickups > FEW_PICKUPS && may_not_bind(limit), "").objection.is_none() {
            self.add(Method::Unlimited, EnumSet::empty(), Some(Share::of_states(RELAXATION_STATES)));
        }
        if let Some(supply) = search.least_supply {
            let is_vast = pickups > FEW_PICKUPS || self.has(Feature::Boxes);
            if self.consider(Shortcut::FreeMoves).pays_if(is_vast && may_not_bind(supply), "").objection.is_none() {
                self.add(Method::FreeMoves, EnumSet::empty(), Some(Share::of_states(FREE_MOVES_STATES)));
            }
        }

        let choices = search.gathered.map_or(0, |gathered| gathered.pickups);
        let is_choice = (FEW_PICKUPS..=spaces::MOST_SUBSET_PICKUPS).contains(&search.shape.flagged_cells)
            && self.has(Feature::Most)
            || search.shape.flagged_cells > FEW_PICKUPS && (FEW_PICKUPS..=spaces::MOST_GATHERED).contains(&choices);
        let budgeted = self.consider(Shortcut::Budgeted).pays_if(is_choice, "the pickups are few, or very many");
        let is_taken = search.fuel.is_some() && self.accepts(budgeted);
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
