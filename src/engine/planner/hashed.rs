//! The last methods of a plan: searches over hashed states with what leads them, and the narrower ones that are tried between.

use super::{Candidate, FEW_PICKUPS, Method, Planner, Shortcut};
use crate::engine::bound::Gathered;
use crate::engine::facts::{Feature, SearchFacts};
use crate::engine::spaces;
use crate::support::Share;
use enumset::EnumSet;

/// A search is tried for one state to each so many subsets.
const SUBSETS_PER_STATE: u64 = 64;

/// Or for one to each so many cells that a contraction may go over.
const CELLS_SURVEYED_PER_STATE: u64 = 64;

/// The costs to the goal for one amount lacking take about as long to find as the walks from so many junctions.
const JUNCTIONS_PER_AMOUNT: i64 = 16;

impl Planner<'_> {
    /// `common` has the short cuts of any search over whole states.
    pub(super) fn plan_hashed(&mut self, search: &SearchFacts, mut common: EnumSet<Shortcut>, contraction: Candidate) {
        let is_contracted = self.accepts(contraction);
        let is_crowded = self.contraction(Shortcut::Contraction, search.junctions + search.starts).objection.is_some();
        let has_far_goal = search.need.is_some() || is_crowded && self.has(Feature::PositionalGoal);
        if self.has(Feature::CostsMatter) && has_far_goal {
            common |= self.consider(Shortcut::GoalDistances).taken();
        }
        if is_contracted {
            let gathering = self.gathering(search);
            // Routes among the pickups then tell all that the costs to the goal would.
            let gathers_need = !gathering.is_empty()
                && search.need.map(|need| need.stock) == search.gathered.map(|gathered| gathered.stock)
                && ![Feature::Most, Feature::Toll, Feature::Effect].into_iter().any(|feature| self.has(feature));
            // Among many pickups, a search for any few of them may be over long before the grid is contracted.
            let are_few = search.need.is_some_and(|need| need.count * JUNCTIONS_PER_AMOUNT <= search.junctions as i64);
            let is_led = common.contains(Shortcut::GoalDistances) && search.junctions > FEW_PICKUPS;
            if is_crowded || is_led && (are_few || !gathers_need) {
                let states = search.junctions as u64 * self.facts.topology.area() as u64 / CELLS_SURVEYED_PER_STATE;
                self.add(Method::Hashed, common, Some(Share::of_states(states)));
            }
            if gathers_need {
                common -= Shortcut::GoalDistances;
            }
            let passing =
                if self.has(Feature::SeveralWalkers) { Shortcut::PassingOverTogether } else { Shortcut::PassingOver };
            common |= Shortcut::Contraction | self.consider(passing).taken();
            common |= self.consider(Shortcut::SpanningTree).taken() | gathering;
            self.plan_subsets(search, common);
        }
        if self.has(Feature::Boxes) {
            self.plan_box_sets(search);
            common |= self.plan_boxes(Shortcut::Pushes, search);
        }
        self.add(Method::Hashed, common, None);
    }

    /// Routes among the pickups are worth a contraction, however close together those lie.
    pub(super) fn contraction_for_search(&self, search: &SearchFacts) -> Candidate {
        let junctions = search.junctions + search.starts;
        let is_worth_it = !self.gathering(search).is_empty() && junctions <= 2 * spaces::MOST_GATHERED;
        self.contraction(Shortcut::Contraction, if is_worth_it { 0 } else { junctions })
    }

    pub(super) fn contraction(&self, shortcut: Shortcut, junctions: usize) -> Candidate {
        let cells = self.facts.topology.area();
        let dearest_walk = (self.facts.dearest_step as u64).saturating_mul(cells as u64 + 1);
        self.consider(shortcut)
            .requires(dearest_walk < spaces::DEAREST_WALK, "costs are very large")
            .pays_if(junctions.saturating_pow(2) <= cells.saturating_mul(16), "there would be too many junctions")
    }

    fn gathering(&self, search: &SearchFacts) -> EnumSet<Shortcut> {
        let Some(Gathered { pickups, .. }) = search.gathered else { return EnumSet::empty() };
        self.consider(Shortcut::Gathering)
            .requires(self.has(Feature::CostsMatter), "costs do not matter")
            .requires(!self.has(Feature::Most) || self.facts.budget.is_some(), "there is no budget")
            .requires(pickups <= spaces::MOST_GATHERED, "there are very many pickups")
            .pays_if(pickups > FEW_PICKUPS && search.shape.flagged_cells >= pickups, "there are few pickups")
            .taken()
    }

    /// A table of subsets takes the same time whatever the budget, and a search may take far less or far more. So where the
    /// table is large, the search by `hashed` is first given a fraction of that time.
    fn plan_subsets(&mut self, search: &SearchFacts, hashed: EnumSet<Shortcut>) {
        let Some(budget) = self.facts.budget.filter(|_| self.has(Feature::Most)) else { return };
        let subsets = self.consider(Shortcut::Subsets);
        if !self.accepts(subsets.requires(budget < spaces::LARGEST_SUBSET_BUDGET, "the budget is very large")) {
            return;
        }
        if search.shape.flagged_cells > FEW_PICKUPS {
            let states = (1 << search.shape.flagged_cells.min(spaces::MOST_SUBSET_PICKUPS)) / SUBSETS_PER_STATE;
            self.add(Method::Hashed, hashed, Some(Share::of_states(states)));
        }
        // How many pickups can be reached is known only once the grid is contracted.
        let bytes = spaces::LARGEST_SUBSET_TABLE.saturating_add(self.facts.topology.area().saturating_mul(32));
        let share = Share { bytes, bytes_per_state: 0, states: u64::MAX };
        self.add(Method::Subsets, search.shape.shortcuts | Shortcut::Contraction, Some(share));
    }

    fn plan_box_sets(&mut self, search: &SearchFacts) {
        let sets = self
            .consider(Shortcut::BoxSets)
            .requires(search.needs_boxes, "the goal needs no number of boxes at a place")
            .pays_if(self.has(Feature::CostsMatter), "any play will do");
        if self.accepts(sets) {
            self.add(Method::BoxSets, Shortcut::BoxDistances.into(), None);
        }
    }

    /// `pushes` is the short cut that moves from push to push.
    pub(super) fn plan_boxes(&mut self, pushes: Shortcut, search: &SearchFacts) -> EnumSet<Shortcut> {
        let distances = self.consider(Shortcut::BoxDistances);
        let distances = distances.requires(search.needs_boxes, "the goal needs no number of boxes at a place");
        let candidates = [(pushes, self.consider(pushes)), (Shortcut::BoxDistances, distances)];
        candidates.into_iter().filter_map(|(shortcut, candidate)| self.accepts(candidate).then_some(shortcut)).collect()
    }
}
