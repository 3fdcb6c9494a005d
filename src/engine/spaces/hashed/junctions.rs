//! The grid contracted to its **junctions**: the cells where a play starts, or on which a step touches the state.
//!
//! Steps between junctions are always legal and change nothing, so only the cheapest walk from one to the next matters.
//! A cell on which a play might end is kept too, but only the nearest for each form of the goal.

use super::footpaths::Footpaths;
use crate::engine::Landing;
use crate::engine::bound::Kind;
use crate::engine::facts::touches_state;
use crate::engine::search::{Buckets, Cost, Distances, Next, UNREACHED};
use crate::engine::stepper::{ActionId, Passage, Stepper};
use crate::model::{Cell, Expr, Step, Stop, Travel, Verb, WayId};
use crate::support::Meter;
use rustc_hash::{FxHashMap, FxHashSet};

/// Walks cost less than this, so that sums of them cannot overflow.
pub const DEAREST_WALK: Cost = 1 << 48;

/// About what the maps below take for each doorway and its junction.
const BYTES_PER_DOORWAY: usize = 128;

pub type JunctionId = u32;

/// One kind of last step onto a junction.
#[derive(Clone, Copy)]
pub struct Doorway {
    pub junction: JunctionId,
    pub action: ActionId,
    pub passage: Passage,
}

/// The cheapest walk from a junction to a doorway.
#[derive(Clone, Copy)]
pub struct Walk {
    pub doorway: u32,
    /// The cost before the last step.
    pub cost: Cost,
}

/// A step at which a walk stops.
#[derive(Clone, Copy)]
pub struct LastStep {
    pub cost_before: Cost,
    pub landing: Landing,
    pub action: ActionId,
}

pub struct Junctions {
    pub cells: Vec<Cell>,
    ids: FxHashMap<Cell, JunctionId>,
    pub doorways: Vec<Doorway>,
    /// From each junction. One that is only somewhere to end has none.
    pub walks: Vec<Vec<Walk>>,
    /// By cell, where walks must stop besides; see `for_softlocks`.
    halts: Vec<bool>,
    /// For each kind at which a play might end, the first kind with the same goal.
    goal_forms: Vec<Option<usize>>,
    ways: Vec<WayId>,
    // The last survey: by node, its costs and the step that gave each, which footpaths do without; and where it stopped.
    distances: Distances<Buckets<u32>>,
    came_from: Vec<(Cell, Travel)>,
    last_steps: Vec<LastStep>,
}

impl Junctions {
    pub fn new(stepper: &mut Stepper, meter: &mut Meter) -> Result<Self, Stop> {
        let bound = &stepper.world.bound;
        let mut goal_forms = vec![None; bound.kinds.len()];
        if bound.goal_is_positional() {
            let mut forms: FxHashMap<&Expr, usize> = FxHashMap::default();
            for (index, kind) in bound.kinds.iter().enumerate().filter(|(_, kind)| !kind.goal.is_false()) {
                goal_forms[index] = Some(*forms.entry(&kind.goal).or_insert(index));
            }
        }
        Self::build(stepper, Vec::new(), goal_forms, meter)
    }

    /// Whether a kind is more than ground to walk over, to one who looks for softlocks.
    pub fn is_special(kind: &Kind, goal_is_positional: bool) -> bool {
        let is_ground = kind.clauses.iter().all(|clause| clause.verb == Verb::Costs && !touches_state(clause));
        kind.is_standable() && (kind.ends || goal_is_positional && !kind.goal.is_false() || !is_ground)
    }

    /// A contraction in which a cell between junctions is a softlock only if the junction before it is. Every special
    /// cell is a junction, and so are those beside it, so that every step of a walk can be walked back.
    pub fn for_softlocks(stepper: &mut Stepper, meter: &mut Meter) -> Result<Self, Stop> {
        let world = stepper.world;
        let (offsets, is_positional) = (world.bound.fixed_offsets(), world.bound.goal_is_positional());
        let mut halts = meter.filled(false, world.topology.area())?;
        for cell in world.cells_where(|kind| Self::is_special(kind, is_positional)) {
            meter.work(offsets.len())?;
            for halt in offsets.iter().filter_map(|&offset| world.topology.shift(cell, offset)).chain([cell]) {
                halts[halt.index()] = true;
            }
        }
        Self::build(stepper, halts, vec![None; world.bound.kinds.len()], meter)
    }

    fn build(
        stepper: &mut Stepper,
        halts: Vec<bool>,
        goal_forms: Vec<Option<usize>>,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let world = stepper.world;
        let mut footpaths = if halts.is_empty() { Footpaths::new(world, &goal_forms, meter)? } else { None };
        let mut this = Self {
            cells: Vec::new(),
            ids: FxHashMap::default(),
            doorways: Vec::new(),
            walks: Vec::new(),
            halts,
            goal_forms,
            ways: world.bound.table.way_ids().collect(),
            distances: Distances::new(0, meter)?,
            came_from: Vec::new(),
            last_steps: Vec::new(),
        };
        meter.charge(world.starts.cells.len() * BYTES_PER_DOORWAY)?;
        let mut pending: Vec<JunctionId> = world.starts.cells.iter().map(|&cell| this.add(cell)).collect();
        let mut queued: FxHashSet<JunctionId> = pending.iter().copied().collect();
        let mut doorway_ids: FxHashMap<(Cell, ActionId), u32> = FxHashMap::default();
        while let Some(junction) = pending.pop() {
            let source = this.cells[junction as usize];
            this.last_steps.clear();
            if let Some(paths) = &mut footpaths
                && !source.is_outside()
                && !paths.survey(stepper, (source, &this.goal_forms), &mut this.last_steps, meter)?
            {
                footpaths = None;
            }
            if footpaths.is_none() || source.is_outside() {
                this.survey_from(stepper, source, meter)?;
            }
            let mut walks = Vec::new();
            for index in 0..this.last_steps.len() {
                let LastStep { cost_before, landing, action } = this.last_steps[index];
                let to = this.add(landing.to);
                let doorway = *doorway_ids.entry((landing.to, action)).or_insert(this.doorways.len() as u32);
                if doorway as usize == this.doorways.len() {
                    meter.charge(BYTES_PER_DOORWAY)?;
                    this.doorways.push(Doorway { junction: to, action, passage: stepper.passage(action, landing) });
                }
                if stops_at(stepper, &this.halts, action, landing.to) && queued.insert(to) {
                    pending.push(to);
                }
                meter.push(&mut walks, Walk { doorway, cost: cost_before })?;
            }
            walks.sort_unstable_by_key(|walk| (walk.doorway, walk.cost));
            walks.dedup_by_key(|walk| walk.doorway);
            this.walks[junction as usize] = walks;
        }
        Ok(this)
    }

    fn add(&mut self, cell: Cell) -> JunctionId {
        *self.ids.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            self.walks.push(Vec::new());
            self.cells.len() as JunctionId - 1
        })
    }

    #[inline]
    pub fn id(&self, cell: Cell) -> JunctionId {
        self.ids[&cell]
    }

    pub fn find(&self, cell: Cell) -> Option<JunctionId> {
        self.ids.get(&cell).copied()
    }

    fn survey_from(&mut self, stepper: &mut Stepper, source: Cell, meter: &mut Meter) -> Result<(), Stop> {
        self.survey(stepper, &[(source.node(), 0)], meter)
    }

    /// Finds the cheapest plain walks from nodes that are reached at these costs.
    fn survey(&mut self, stepper: &mut Stepper, sources: &[(usize, Cost)], meter: &mut Meter) -> Result<(), Stop> {
        let Self { halts, goal_forms, ways, distances, came_from, last_steps, .. } = self;
        let (world, inventory) = (stepper.world, vec![0; stepper.packing.width]);
        if came_from.is_empty() {
            *distances = Distances::new(world.topology.area() + 1, meter)?;
            *came_from = meter.filled((Cell::OUTSIDE, Travel::Leave), world.topology.area() + 1)?;
        }
        let mut goals_met = FxHashSet::default();
        last_steps.clear();
        stepper.expands_twins_once = true;
        stepper.forget_twins();
        distances.search(sources.iter().copied(), meter, |node, relaxer, meter| {
            let from = Cell::of_node(node);
            let is_nearest_goal = goal_forms[world.kind_id(from).index()].is_some_and(|form| goals_met.insert(form));
            if is_nearest_goal && matches!(sources, [(source, _)] if *source != node) {
                let (before, travel) = came_from[node];
                let landing = world.landing(before, travel, from);
                let action = stepper.action(landing, meter)?.expect("the walk took this step");
                meter.push(last_steps, LastStep { cost_before: relaxer.cost(before.node()), landing, action })?;
            }
            stepper.for_each_landing((0, from), &inventory, ways, meter, |stepper, landing, meter| {
                let Some(action) = stepper.action(landing, meter)? else { return Ok(()) };
                if stops_at(stepper, halts, action, landing.to) {
                    meter.push(last_steps, LastStep { cost_before: relaxer.cost(node), landing, action })?;
                } else if relaxer.relax(landing.to.node(), stepper.actions[action as usize].least_cost, meter)? {
                    came_from[landing.to.node()] = (from, landing.travel);
                }
                Ok(())
            })?;
            Ok(Next::Expand)
        })
    }

    /// Adds the steps of the walk from a junction through a doorway.
    pub fn add_steps(
        &mut self,
        stepper: &mut Stepper,
        walker: u32,
        (junction, doorway): (JunctionId, u32),
        steps: &mut Vec<Step>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let source = self.cells[junction as usize];
        let Doorway { action, passage, .. } = self.doorways[doorway as usize];
        self.survey_from(stepper, source, meter)?;
        let through_it = self.last_steps.iter().filter(|last| last.landing.to == passage.to && last.action == action);
        // Of two goals that are equally near, the survey may have stopped at the other. It has still walked to this one.
        let (before, travel) = self.came_from[passage.to.node()];
        let walked_to = || stepper.world.landing(before, travel, passage.to);
        let last = through_it.min_by_key(|last| last.cost_before).map_or_else(walked_to, |last| last.landing);
        let first = steps.len();
        meter.push(steps, last.step(walker))?;
        let mut to = last.from;
        while to != source {
            let (before, travel) = self.came_from[to.node()];
            meter.push(steps, Step { walker, travel, to })?;
            to = before;
        }
        steps[first..].reverse();
        Ok(())
    }

    /// Given the least cost of the junctions, by node, adds that of every other cell.
    pub fn fill_in(&mut self, stepper: &mut Stepper, arrivals: &mut [Cost], meter: &mut Meter) -> Result<(), Stop> {
        let junctions = self.cells.iter().map(|cell| (cell.node(), arrivals[cell.node()]));
        let sources: Vec<_> = junctions.filter(|&(_, cost)| cost != UNREACHED).collect();
        self.survey(stepper, &sources, meter)?;
        arrivals.copy_from_slice(&self.distances.costs);
        Ok(())
    }
}

#[inline]
fn stops_at(stepper: &Stepper, halts: &[bool], action: ActionId, to: Cell) -> bool {
    stepper.actions[action as usize].fixed_cost.is_none() || halts.get(to.index()) == Some(&true)
}
