//! Puts a search over hashed states together from an attempt's short cuts.

use super::Search;
use crate::engine::facts::Feature;
use crate::engine::planner::{Attempt, Shortcut};
use crate::engine::questions::best::{self, Objective};
use crate::engine::questions::reach;
use crate::engine::spaces::{BoxDistances, GoalDistances, Hashed, Heuristic, Junctions, Mover, Pushes};
use crate::engine::stepper::{RankedField, Stepper};
use crate::engine::{Solution, Wanted};
use crate::model::Stop;
use crate::support::Meter;
use enumset::EnumSet;

impl Search<'_> {
    pub(super) fn hashed(
        &self,
        stepper: &mut Stepper,
        Attempt { shortcuts, .. }: Attempt,
        ranked: &[RankedField],
        objective: &Objective,
        meter: &mut Meter,
    ) -> Result<Solution, Stop> {
        let &Self { world, wanted, .. } = self;
        let distances = box_distances(stepper, shortcuts, meter)?;
        let mut mover = if shortcuts.contains(Shortcut::Contraction) {
            let junctions = Junctions::new(stepper, meter)?;
            Mover::by_walks(stepper, junctions, meter)?
        } else if shortcuts.contains(Shortcut::Pushes) {
            let pushes =
                Pushes::new(stepper, |cell| distances.as_ref().is_some_and(|known| known.is_fatal(cell)), meter)?;
            Mover::by_pushes(stepper, pushes)
        } else {
            Mover::by_steps(stepper)
        };
        if !shortcuts.is_disjoint(Shortcut::PassingOver | Shortcut::PassingOverTogether) {
            mover.pass_over_idle_junctions();
        }
        let space = &mut Hashed::new(mover, ranked);
        if shortcuts.contains(Shortcut::SpanningTree) {
            space.add_spanning_tree(meter)?;
        }
        if let Some(gathered) = self.search_facts.gathered.filter(|_| shortcuts.contains(Shortcut::Gathering)) {
            space.add_gathering(gathered.stock, meter)?;
        }
        if shortcuts.contains(Shortcut::GoalDistances) {
            space.heuristics.push(Heuristic::Goal(GoalDistances::new(space.mover.stepper, meter)?));
        }
        space.heuristics.extend(distances.map(Heuristic::Boxes));
        space.is_led = space.has_heuristic();
        let counts = &self.search_facts.shape.counts;
        let has_ceilings = counts.values().all(|count| count.most < i64::MAX && (!count.is_capped || count.most <= 1));
        if !ranked.is_empty() && has_ceilings && !world.bound.ask.costs && wanted != Wanted::Route && !space.is_led {
            space.weighs_costs = false;
            space.is_best_ranked_first = true;
        }
        if self.facts.features.has(Feature::EachToGoal) {
            reach::both_ways(space, world, wanted, meter)
        } else if self.facts.features.has(Feature::Each) {
            reach::forwards(space, world, wanted, meter)
        } else {
            // With nothing to lead it, a search that goes deep first would find a route that wanders.
            space.weighs_costs |= wanted == Wanted::Route && !space.is_led;
            best::solve(space, world, objective, wanted, meter)
        }
    }
}

pub(super) fn box_distances(
    stepper: &mut Stepper,
    shortcuts: EnumSet<Shortcut>,
    meter: &mut Meter,
) -> Result<Option<BoxDistances>, Stop> {
    match stepper.world.boxes_needed() {
        Some(needed) if shortcuts.contains(Shortcut::BoxDistances) => {
            BoxDistances::new(stepper, needed, meter).map(Some)
        }
        _ => Ok(None),
    }
}
