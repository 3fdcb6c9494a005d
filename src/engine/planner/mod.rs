//! The planner: a pure function from facts and sizes to a plan, with its reasons.

mod hashed;
mod plan;
mod restatements;
mod shortcut;

pub use plan::{Attempt, Method, Objection, Plan, Refusal};
pub use shortcut::Shortcut;

use super::facts::{Facts, Feature, Neighbourhood, SearchFacts};
use super::search::BlockLayout;
use super::spaces;
use super::world::Frame;
use crate::support::Share;
use enumset::EnumSet;

/// Flat arrays are used without question for up to this many states and inventories.
const FEW_STATES: f64 = (1 << 22) as f64;
const FEW_INVENTORIES: f64 = 4096.0;

/// Or only this many for all of some pickups or the most of them, which are quicker to search between junctions.
const FEW_STATES_OF_A_TOUR: f64 = (1 << 13) as f64;

/// Up to this many, it is quick to try every set of pickups.
const FEW_PICKUPS: usize = 10;

/// Components are found for about this many sets of keys, before a search over districts takes over.
const KEY_SETS: u64 = 64;

/// For tests, which run each short cut on small cases, and with others switched off.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub disabled: EnumSet<Shortcut>,
    /// Take a short cut that is sound even where it is not expected to pay.
    pub is_eager: bool,
    /// Read each field at each step, as if it had too many values to split the kinds.
    pub splits_no_kinds: bool,
}

pub struct Planner<'a> {
    facts: &'a Facts,
    options: Options,
    plan: Plan,
}

/// A short cut under consideration, with the first objection to it.
struct Candidate {
    shortcut: Shortcut,
    is_eager: bool,
    objection: Option<Objection>,
}

impl Candidate {
    /// A condition without which it would be wrong.
    fn requires(self, holds: bool, otherwise: &'static str) -> Self {
        if holds || self.objection.is_some() {
            self
        } else {
            Self { objection: Some(Objection::Size(otherwise)), ..self }
        }
    }

    /// A condition without which it would be slow.
    fn pays_if(self, holds: bool, otherwise: &'static str) -> Self {
        let is_taken = holds || self.is_eager;
        self.requires(is_taken, otherwise)
    }

    /// The short cut, if nothing is against it.
    fn taken(self) -> EnumSet<Shortcut> {
        if self.objection.is_none() { self.shortcut.into() } else { EnumSet::empty() }
    }
}

impl<'a> Planner<'a> {
    pub fn new(facts: &'a Facts, options: Options) -> Self {
        Self { facts, options, plan: Plan::default() }
    }

    fn has(&self, feature: Feature) -> bool {
        self.facts.features.has(feature)
    }

    fn consider(&self, shortcut: Shortcut) -> Candidate {
        let features = &self.facts.features;
        let objection = features.beyond(shortcut.allows()).map(|found| Objection::Feature(found, features.rule(found)));
        let candidate = Candidate { shortcut, is_eager: self.options.is_eager, objection };
        candidate.requires(!self.options.disabled.contains(shortcut), "it is switched off")
    }

    /// Whether a short cut is taken. If not, the plan says why.
    fn accepts(&mut self, Candidate { shortcut, objection, .. }: Candidate) -> bool {
        self.plan.refusals.extend(objection.map(|objection| Refusal { shortcut, objection }));
        objection.is_none()
    }

    fn add(&mut self, method: Method, shortcuts: EnumSet<Shortcut>, share: Option<Share>) {
        self.plan.attempts.push(Attempt { method, shortcuts, share });
    }

    /// The plan for a case that needs no search, or else the planner with its refusals so far.
    pub fn without_search(mut self) -> Result<Plan, Self> {
        if !self.facts.has_play {
            self.add(Method::NoPlay, EnumSet::empty(), None);
        } else if !self.has(Feature::Toll) && self.accepts(self.consider(Shortcut::Flood)) {
            let columns = self
                .consider(Shortcut::BitColumns)
                .requires(self.facts.neighbourhood.is_some(), "the steps are not to the four or eight neighbours")
                .requires(!self.facts.topology.is_layered(), "the grid has layers")
                .requires(self.facts.kinds <= 256, "there are over 256 kinds of cell");
            let shortcuts = if self.accepts(columns) { Shortcut::BitColumns.into() } else { EnumSet::empty() };
            self.add(Method::Flood, shortcuts, None);
        } else if self.has(Feature::Toll) && self.accepts(self.rooms()) {
            self.add(Method::Rooms, EnumSet::empty(), None);
        } else {
            return Err(self);
        }
        Ok(self.plan)
    }

    fn rooms(&self) -> Candidate {
        let may_forget_tolls = self.consider(Shortcut::SimplePaths).objection.is_none();
        let is_best = !may_forget_tolls || self.facts.breakable_walls <= FEW_PICKUPS;
        self.consider(Shortcut::Rooms).pays_if(is_best, "no best play pays a toll twice")
    }

    pub fn with_search(mut self, search: &SearchFacts) -> Plan {
        let bytes = self
            .framed(Shortcut::Bytes, self.facts.kinds)
            .requires(self.facts.dearest_step <= spaces::DEAREST_BYTE, "a cost does not fit in a byte");
        if self.accepts(bytes) {
            let blocks = self
                .consider(Shortcut::Blocks)
                .requires(self.facts.dearest_step == 1, "a step may cost more than 1")
                .requires(
                    self.facts.neighbourhood == Some(Neighbourhood::Four),
                    "the steps are not to the four neighbours",
                )
                .requires(!self.facts.topology.is_layered(), "the grid has layers")
                .pays_if(BlockLayout::suits(self.facts.topology), "the grid is very thin");
            let method = if blocks.taken().is_empty() { Method::Bytes } else { Method::Blocks };
            self.add(method, EnumSet::empty(), None);
            return self.plan;
        }

        if self.has(Feature::EachToGoal) && search.only_earliest_ends {
            self.add(Method::Reference, Shortcut::Earliest.into(), None);
            return self.plan;
        }
        if self.plan_deadline(search)
            || self.plan_components(search)
            || self.plan_bottleneck(search)
            || self.plan_waves(search)
            || self.plan_limits(search)
        {
            return self.plan;
        }
        self.plan_rations(search);
        self.plan_runs(search);

        let mut common = search.shape.shortcuts;
        if !search.rankings.is_empty() {
            common |= self.consider(Shortcut::Dominance).taken();
        }
        if search.shape.earlier_is_better() {
            common |= self.consider(Shortcut::Earliest).taken();
        }
        if self.has(Feature::Twin) {
            common |= self.consider(Shortcut::TwinsOnce).taken();
        }
        let contraction = self.contraction_for_search(search);
        self.plan_flat_arrays(search, common, contraction.objection.is_none());
        self.plan_relaxation(search, contraction.objection.is_none());
        // A district is charted with its pickups in hand, so one that is not remembered is tried once more.
        let may_overflow = search.shape.shortcuts.contains(Shortcut::NoReturn) && !search.counts_fit_twice;
        let districts = self.consider(Shortcut::Districts).requires(!may_overflow, "a count is very large");
        if self.accepts(districts.pays_if(search.shape.flagged_cells > FEW_PICKUPS, "there are few pickups")) {
            self.add(Method::Districts, search.shape.shortcuts, None);
            return self.plan;
        }
        self.plan_hashed(search, common, contraction);
        self.plan
    }

    /// Each `plan_…` that returns a bool says whether the plan needs nothing more.
    fn plan_components(&mut self, search: &SearchFacts) -> bool {
        let has_keys = search.keys.as_ref().is_some_and(|keys| !keys.is_empty());
        let components = self
            .consider(Shortcut::Components)
            .requires(search.sole_reading.is_some(), "no one count settles it")
            .requires(search.keys.is_some(), "a step reads more than keys")
            .requires(!has_keys || !self.has(Feature::Slides), "a key may change where a slide stops")
            .pays_if(!has_keys || search.counted_pickups > FEW_PICKUPS, "there are few pickups")
            .requires(!search.slides_over_pickups, "a pickup lies on a slide")
            .pays_if(
                search.junctions > FEW_PICKUPS || !self.has(Feature::Slides) && !self.has(Feature::ItemGoal),
                "there are few pickups",
            );
        let is_wanted = self.has(Feature::Most) || self.has(Feature::ItemGoal) && !self.has(Feature::CostsMatter);
        let is_taken = is_wanted && self.accepts(components);
        if is_taken {
            let states = FEW_STATES as u64 + KEY_SETS * self.facts.topology.area() as u64;
            self.add(Method::Components, EnumSet::empty(), has_keys.then(|| Share::of_states(states)));
        }
        is_taken && !has_keys
    }

    fn plan_bottleneck(&mut self, search: &SearchFacts) -> bool {
        let has_no_inventory = search.shape.flags == 0 && search.shape.counts.is_empty();
        let bottleneck = self.consider(Shortcut::Bottleneck).requires(has_no_inventory, "a clause applies only once");
        let is_taken = search.is_bottleneck && self.accepts(bottleneck);
        if is_taken {
            self.add(Method::Bottleneck, search.shape.shortcuts, None);
        }
        is_taken
    }

    fn plan_rations(&mut self, search: &SearchFacts) {
        let rations = self.framed(Shortcut::Rations, self.facts.kinds);
        if search.only_spends && self.accepts(rations.requires(!search.moves_read_source, "a move reads its cell")) {
            let share = Share::of_states(u64::MAX);
            self.add(Method::Rations, search.shape.shortcuts, Some(share));
        }
    }

    fn plan_waves(&mut self, search: &SearchFacts) -> bool {
        let shape = &search.shape;
        if ![Feature::Time, Feature::CellRule, Feature::CellGoal].into_iter().any(|feature| self.has(feature))
            && !self.options.is_eager
        {
            return false;
        }
        let waves = self.framed(Shortcut::Waves, self.facts.kinds);
        if !self.accepts(waves.requires(shape.flags == 0 && shape.counts.is_empty(), "a clause applies only once")) {
            return false;
        }
        let earliest = match shape.timing {
            None => EnumSet::empty(),
            Some(timing) => self.consider(Shortcut::Earliest).requires(timing.lower_is_better, "").taken(),
        };
        let settles_once = shape.timing.is_none() || !earliest.is_empty();
        // A set of cells for each reading of the clock is too much where the waves are thin.
        let share = (!settles_once).then(|| self.share_for_arrays());
        self.add(Method::Waves, shape.shortcuts | earliest, share);
        settles_once
    }

    fn plan_runs(&mut self, search: &SearchFacts) {
        let inventories = search.shape.inventories(None);
        if !self.has(Feature::Facing) && !self.has(Feature::StatefulMove) {
            return;
        }
        let runs = self
            .framed(Shortcut::Runs, self.facts.kinds)
            .requires(search.junctions == 0 && !search.moves_read_source, "a cell makes a difference to the inventory")
            .requires(inventories <= spaces::MOST_INVENTORIES as f64, "there are many inventories")
            .pays_if(search.rankings.is_empty(), "states with worse counts can be dropped")
            .pays_if(inventories * 16.0 <= self.facts.topology.area() as f64, "the grid is small");
        if self.accepts(runs) {
            self.add(Method::Runs, EnumSet::empty(), Some(self.share_for_arrays()));
        }
    }

    fn share_for_arrays(&self) -> Share {
        let bytes = self.facts.topology.area().saturating_mul(32).max(32 << 20);
        Share { bytes, bytes_per_state: 96, states: u64::MAX }
    }

    /// Arrays cost the whole grid for each inventory, and a contraction costs it for each junction. Where the arrays
    /// turn out to be mostly unused they outgrow their share, and a hash table takes over.
    fn plan_flat_arrays(&mut self, search: &SearchFacts, common: EnumSet<Shortcut>, can_contract: bool) {
        let cells = self.facts.topology.area();
        // One thing is ranked: the clock if it can be, and otherwise the widest count.
        let clock = search.shape.timing.map_or(0, |timing| timing.clock.most());
        let rankings = if common.contains(Shortcut::Dominance) { &search.rankings[..] } else { &[] };
        let (planes, highest_rank) = match rankings.first() {
            _ if common.contains(Shortcut::Earliest) => (search.shape.inventories(None), clock),
            Some(ranking) => (
                search.shape.inventories(Some(ranking.slot)) * (clock as f64 + 1.0),
                search.shape.counts[&ranking.slot].most,
            ),
            None => (search.shape.inventories(None) * (clock as f64 + 1.0), 0),
        };
        let ranked = rankings.len() + usize::from(common.contains(Shortcut::Earliest));
        // A tour goes through most inventories, where a search for a far goal may need few.
        let is_tour = self.has(Feature::CostsMatter) && (search.collects_all_behind_doors || self.has(Feature::Most));
        let few_states = if is_tour { FEW_STATES_OF_A_TOUR } else { FEW_STATES };
        let are_few = planes <= (4 * search.junctions + 4) as f64
            || planes <= FEW_INVENTORIES && planes * cells as f64 <= few_states;
        let flat = self
            .framed(Shortcut::FlatArrays, self.facts.kinds + search.shape.flagged_cells)
            .requires(highest_rank <= spaces::HIGHEST_RANK, "a count is very large")
            .pays_if(are_few || !can_contract, "there are many inventories")
            .pays_if(planes <= FEW_INVENTORIES || ranked < 2, "several large counts rank the states");
        if !self.accepts(flat) {
            return;
        }
        let manhattan = self
            .consider(Shortcut::Manhattan)
            .requires(search.goal_cells > 0, "no cell is a goal")
            .pays_if(search.goal_cells <= cells / 4, "the goal is everywhere")
            .pays_if(self.has(Feature::CostsMatter) || ranked == 0, "the best count should spread first")
            .taken();
        let order = if manhattan.is_empty() { self.consider(Shortcut::EarlySettling).taken() } else { manhattan };
        self.add(Method::FlatArrays, common | order, Some(self.share_for_arrays()));
    }

    /// A short cut that keeps a byte for each cell in a frame.
    fn framed(&self, shortcut: Shortcut, classes: usize) -> Candidate {
        self.consider(shortcut)
            .requires(classes <= 256, "there are over 256 kinds of cell and cells to remember")
            .requires(Frame::fits(self.facts.topology), "the grid is very large and thin")
    }

    /// The short cuts of a search for softlocks. A special cell makes about three junctions, with those beside it.
    pub fn for_softlocks(mut self, special_cells: usize, search: &SearchFacts) -> EnumSet<Shortcut> {
        if self.has(Feature::Boxes) {
            return self.plan_boxes(Shortcut::SoftlockPushes, search);
        }
        self.contraction(Shortcut::SoftlockContraction, 3 * special_cells).taken()
    }
}
