//! The planner: a pure function from facts and sizes to a plan, with its reasons.

mod plan;
mod shortcut;

pub use plan::{Attempt, Method, Objection, Plan, Refusal};
pub use shortcut::Shortcut;

use super::bound::Gathered;
use super::facts::{Facts, Feature, Neighbourhood, SearchFacts};
use super::search::BlockLayout;
use super::spaces;
use super::world::Frame;
use crate::support::Share;
use enumset::EnumSet;

/// Flat arrays are used without question for up to this many states and inventories.
const FEW_STATES: f64 = (1 << 22) as f64;
const FEW_INVENTORIES: f64 = 4096.0;

/// Up to this many, to prepare a flood takes about as long as to contract the grid.
const FEW_CELLS: usize = 1 << 14;

/// Up to this many, it is quick to try every set of pickups.
const FEW_PICKUPS: usize = 10;

/// A search is tried for one state to each so many subsets.
const SUBSETS_PER_STATE: u64 = 64;

/// And for one to each so many cells that a contraction may go over.
const CELLS_SURVEYED_PER_STATE: u64 = 64;

/// Components are found for about this many sets of keys, before a search over districts takes over.
const KEY_SETS: u64 = 64;

/// Choices of tolls to try for an easier question, before the real one is searched anyway.
const RELAXATION_STATES: u64 = 20_000;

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
        if self.plan_deadline(search) {
            return self.plan;
        }
        if self.plan_components(search) || self.plan_bottleneck(search) || self.plan_waves(search) {
            return self.plan;
        }
        if self.plan_limits(search) {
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
        let gathering = self.gathering(search);
        let junctions = search.junctions + search.starts;
        // Its bound is worth a contraction however close together the pickups lie.
        let is_worth_it = !gathering.is_empty() && junctions <= 2 * spaces::MOST_GATHERED;
        let contraction = self.contraction(Shortcut::Contraction, if is_worth_it { 0 } else { junctions });
        self.plan_flat_arrays(search, common, contraction.objection.is_none());

        self.plan_relaxation(search, contraction.objection.is_none());
        // A district is charted with its pickups in hand, so one that is not remembered is tried once more.
        let may_overflow = search.shape.shortcuts.contains(Shortcut::NoReturn) && !search.counts_fit_twice;
        let districts = self.consider(Shortcut::Districts).requires(!may_overflow, "a count is very large");
        if self.accepts(districts.pays_if(search.shape.flagged_cells > FEW_PICKUPS, "there are few pickups")) {
            self.add(Method::Districts, search.shape.shortcuts, None);
            return self.plan;
        }
        let is_contracted = self.accepts(contraction);
        if self.has(Feature::CostsMatter) && (search.needs_count || !is_contracted && self.has(Feature::PositionalGoal))
        {
            common |= self.consider(Shortcut::GoalDistances).taken();
        }
        if is_contracted {
            self.plan_any_few(search, common);
            let passing =
                if self.has(Feature::SeveralWalkers) { Shortcut::PassingOverTogether } else { Shortcut::PassingOver };
            common |=
                Shortcut::Contraction | self.consider(passing).taken() | self.consider(Shortcut::SpanningTree).taken();
            common |= gathering;
            self.plan_subsets(search, common);
        }
        if self.has(Feature::Boxes) {
            self.plan_box_sets(search);
            common |= self.plan_boxes(Shortcut::Pushes, search);
        }
        self.add(Method::Hashed, common, None);
        self.plan
    }

    /// Each `plan_…` that returns a bool says whether the plan needs nothing more.
    fn plan_deadline(&mut self, search: &SearchFacts) -> bool {
        let deadline = self.consider(Shortcut::Deadline);
        let is_taken = search.has_deadline
            && self.accepts(deadline.pays_if(search.shape.flagged_cells > FEW_PICKUPS, "there are few pickups"));
        if is_taken {
            self.add(Method::Deadline, EnumSet::empty(), None);
        }
        is_taken
    }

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

    /// Among many pickups, a budget or fuel that does not bind would leave every set of them to be tried.
    fn plan_limits(&mut self, search: &SearchFacts) -> bool {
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

    fn gathering(&self, search: &SearchFacts) -> EnumSet<Shortcut> {
        let Some(Gathered { pickups, .. }) = search.gathered else { return EnumSet::empty() };
        self.consider(Shortcut::Gathering)
            .requires(!self.has(Feature::Most) || self.facts.budget.is_some(), "there is no budget")
            .requires(pickups <= spaces::MOST_GATHERED, "there are very many pickups")
            .pays_if(pickups > FEW_PICKUPS && search.shape.flagged_cells >= pickups, "there are few pickups")
            .taken()
    }

    /// A spanning tree puts its pickups in order, and so finds one that is locked away. On a small grid it does that sooner.
    fn plan_relaxation(&mut self, search: &SearchFacts, can_contract: bool) {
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

    /// Among many pickups, a search for any few of them may be over long before the grid is contracted.
    fn plan_any_few(&mut self, search: &SearchFacts, hashed: EnumSet<Shortcut>) {
        if hashed.contains(Shortcut::GoalDistances) && search.junctions > FEW_PICKUPS {
            let states = search.junctions as u64 * self.facts.topology.area() as u64 / CELLS_SURVEYED_PER_STATE;
            self.add(Method::Hashed, hashed, Some(Share::of_states(states)));
        }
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
    fn plan_boxes(&mut self, pushes: Shortcut, search: &SearchFacts) -> EnumSet<Shortcut> {
        let distances = self.consider(Shortcut::BoxDistances);
        let distances = distances.requires(search.needs_boxes, "the goal needs no number of boxes at a place");
        let candidates = [(pushes, self.consider(pushes)), (Shortcut::BoxDistances, distances)];
        candidates.into_iter().filter_map(|(shortcut, candidate)| self.accepts(candidate).then_some(shortcut)).collect()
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
        let are_few = planes <= (4 * search.junctions + 4) as f64
            || planes <= FEW_INVENTORIES && planes * cells as f64 <= FEW_STATES;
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

    fn contraction(&self, shortcut: Shortcut, junctions: usize) -> Candidate {
        let cells = self.facts.topology.area();
        let dearest_walk = (self.facts.dearest_step as u64).saturating_mul(cells as u64 + 1);
        self.consider(shortcut)
            .requires(dearest_walk < spaces::DEAREST_WALK, "costs are very large")
            .pays_if(junctions.saturating_pow(2) <= cells.saturating_mul(16), "there would be too many junctions")
    }

    /// The short cuts of a search for softlocks. A special cell makes about three junctions, with those beside it.
    pub fn for_softlocks(mut self, special_cells: usize, search: &SearchFacts) -> EnumSet<Shortcut> {
        if self.has(Feature::Boxes) {
            return self.plan_boxes(Shortcut::SoftlockPushes, search);
        }
        self.contraction(Shortcut::SoftlockContraction, 3 * special_cells).taken()
    }
}
