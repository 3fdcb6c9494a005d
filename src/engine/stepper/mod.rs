//! The compiled stepper: what a step does to a packed state. Every search takes its steps here.
//!
//! A walker that has stepped onto a slide is in a state of its own. Its one successor is the next step of the slide or,
//! if that is not legal, the same cell at rest.

mod action;
mod packing;
mod program;
mod successors;

pub use action::Passage;
pub use packing::{Packing, RankedField, StateBits, has_flag, leading_bits};
pub use program::Program;
pub use successors::{Successor, Successors};

use super::bound::{Facing, Form, StepKind};
use super::search::{Cost, StateSet};
use super::{Landing, World};
use crate::model::{Cell, Direction, Expr, Fault, KindId, Problem, Reads, RuleId, Scope, Stop, Term, Travel, WayId};
use crate::support::{Limit, Meter};
use action::Action;
use rustc_hash::FxHashMap;

pub type ActionId = u32;

const UNSEEN: ActionId = ActionId::MAX;
const NEVER: ActionId = ActionId::MAX - 1;
const LEAVE: ActionId = 0;

/// The directions, and none.
const HEADINGS: usize = Direction::SIX.len() + 1;

/// About what one unit of an action's size takes.
const BYTES_PER_UNIT: usize = 512;

/// The twin groups that have been expanded, by inventory, way, kind and group, with the cell that each was expanded from.
struct TwinsDone {
    keys: StateSet,
    sources: Vec<Cell>,
}

pub struct Stepper<'a> {
    pub world: &'a World<'a>,
    pub packing: &'a Packing<'a>,
    pub actions: Vec<Action<'a>>,
    /// A row for each move, heading, facing, push and kind left, where those matter; in it, an entry for each kind entered.
    action_ids: Vec<Vec<ActionId>>,
    pub reads_heading: bool,
    /// Whether a move reads the cell that it leaves.
    pub reads_source: bool,
    /// By kind and facing.
    goals: Vec<Program<'a>>,
    /// The `by` or `within` of a way, from a kind and facing.
    reaches: FxHashMap<(WayId, KindId, Option<Direction>), Program<'a>>,
    /// Sound while states are expanded cheapest first, and only the cheapest way to each is wanted: a later source can
    /// then improve only on the first source's own cell.
    pub expands_twins_once: bool,
    twins_done: TwinsDone,
    /// The inventory after the last step tried, and the conditional pickups that it scored.
    pub after: Vec<u64>,
    pub scored: Vec<(Cell, RuleId)>,
}

/// What a state adds to the kind of a step.
#[derive(Clone, Copy, Default)]
pub struct Stance {
    pub facing: Option<Direction>,
    pub pushes: bool,
}

#[inline]
fn code(facing: Option<Direction>) -> usize {
    facing.map_or(0, |facing| 1 + facing as usize)
}

impl<'a> Stepper<'a> {
    pub fn new(world: &'a World<'a>, packing: &'a Packing<'a>, meter: &mut Meter) -> Result<Self, Limit> {
        let bound = &world.bound;
        let reads_source = bound.moves_read_source();
        let stances = packing.shape.facings * if bound.table.boxes.is_some() { 2 } else { 1 };
        let rows = (1 + 2 * bound.moves.len()) * HEADINGS * stances * if reads_source { bound.kinds.len() } else { 1 };
        let mut goals = Vec::new();
        for kind in &bound.kinds {
            let reads_many = kind.goal.reads(|term| matches!(term, Term::All(_)));
            for facing in [None].into_iter().chain(Direction::COMPASS.map(Some)).take(packing.shape.facings) {
                meter.charge(if reads_many { 16 * packing.width } else { 0 })?;
                meter.work(kind.goal.size() + packing.width)?;
                let settle = &mut |term: &Term| Facing::Known(facing).settle(term).unwrap_or(Expr::Term(*term));
                goals.push(Program::new(world, packing, &kind.goal.fold(bound.folding, settle)));
            }
        }
        Ok(Self {
            world,
            packing,
            actions: vec![Action::LEAVE],
            action_ids: meter.filled(Vec::new(), rows)?,
            reads_heading: bound.clauses().any(|clause| clause.reads(|term| term.reads() == Reads::Heading)),
            reads_source,
            goals,
            reaches: FxHashMap::default(),
            expands_twins_once: false,
            twins_done: TwinsDone { keys: StateSet::new(packing.width + 2), sources: Vec::new() },
            after: vec![0; packing.width],
            scored: Vec::new(),
        })
    }

    /// Gives `visit` each way to begin: where the walkers stand, with their inventory in `after`.
    pub fn for_each_start(
        &mut self,
        meter: &mut Meter,
        mut visit: impl FnMut(&mut Self, &[Cell], &mut Meter) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (world, packing) = (self.world, self.packing);
        let mut before = packing.held_at_first(world);
        if let Some(state) = world.midway {
            packing.add_history(world, state, &mut before);
            self.after = before;
            return visit(self, &state.walkers, meter);
        }
        let mut pickups: FxHashMap<KindId, Action> = FxHashMap::default();
        for walkers in world.starts.iter() {
            meter.work(walkers.len() + packing.width)?;
            self.after.copy_from_slice(&before);
            self.scored.clear();
            // The pickups under all the walkers apply as one step.
            for &cell in walkers {
                let kind = world.kind_id(cell);
                let compile = || Action::new(world, packing, &world.bound.start_clauses(kind), kind);
                let first_flag = packing.first_flags.get(&cell).copied().unwrap_or(0);
                let passage = Passage { from: cell, to: cell, first_flag };
                pickups.entry(kind).or_insert_with(compile).apply(
                    passage,
                    (&before, 0),
                    &mut self.after,
                    &mut self.scored,
                )?;
            }
            visit(self, walkers, meter)?;
        }
        Ok(())
    }

    /// Whether the goal holds for a walker on a cell.
    #[inline]
    pub fn goal_holds(&self, walker: u32, here: Cell, inventory: &[u64]) -> Result<bool, Fault> {
        let index = self.world.kind_id(here).index() * self.packing.shape.facings
            + code(self.packing.facing(inventory, walker));
        let truth = self.goals[index].run(&Scope { words: inventory, ..Scope::at(here) });
        Ok(truth.map_err(|problem| problem.at(self.world.bound.goal_rule(), here))? != 0)
    }

    /// `None` if the step is never legal.
    #[inline(always)]
    pub fn action(&mut self, landing: Landing, meter: &mut Meter) -> Result<Option<ActionId>, Limit> {
        self.action_in(Stance::default(), landing, meter)
    }

    /// As `action`, for a walker that may have a facing or be pushing a box.
    #[inline(always)]
    pub fn action_in(
        &mut self,
        stance: Stance,
        landing: Landing,
        meter: &mut Meter,
    ) -> Result<Option<ActionId>, Limit> {
        let bound = &self.world.bound;
        let rule = match landing.travel {
            Travel::Leave => return Ok(Some(LEAVE)),
            Travel::Enter(_) => 0,
            Travel::Way(way) => 1 + 2 * bound.way(way).of.index() + usize::from(bound.way(way).form == Form::Wait),
        };
        let heading = match landing.heading {
            Some(heading) if self.reads_heading => 1 + heading as usize,
            _ => 0,
        };
        let own = code(stance.facing) + usize::from(stance.pushes) * self.packing.shape.facings;
        let mut row = (own * (1 + 2 * bound.moves.len()) + rule) * HEADINGS + heading;
        if self.reads_source {
            row = row * bound.kinds.len() + self.world.kind_id(landing.from).index();
        }
        let id = match self.action_ids[row].get(self.world.kind_id(landing.to).index()) {
            None | Some(&UNSEEN) => {
                let step = StepKind {
                    facing: Facing::Known(stance.facing),
                    pushes: stance.pushes,
                    ..self.world.step_kind(landing)
                };
                self.compile(row, step, meter)?
            }
            Some(&id) => id,
        };
        Ok((id != NEVER).then_some(id))
    }

    /// A lower bound on the cost of a step, whichever way the walker faces. `None` if it is never legal.
    pub fn least_cost(&mut self, landing: Landing, pushes: bool, meter: &mut Meter) -> Result<Option<Cost>, Limit> {
        /// No bound is higher, so that the sum over a whole grid is small.
        const DEAREST: Cost = 1 << 24;
        let mut least = None;
        for facing in [None].into_iter().chain(Direction::COMPASS.map(Some)).take(self.packing.shape.facings) {
            if let Some(action) = self.action_in(Stance { facing, pushes }, landing, meter)? {
                least = Some(self.actions[action as usize].least_cost.min(least.unwrap_or(DEAREST)));
            }
        }
        Ok(least)
    }

    #[cold]
    fn compile(&mut self, row: usize, step: StepKind, meter: &mut Meter) -> Result<ActionId, Limit> {
        let bound = &self.world.bound;
        if self.action_ids[row].is_empty() {
            self.action_ids[row] = meter.filled(UNSEEN, bound.kinds.len())?;
        }
        let mut id = NEVER;
        if let Some(clauses) = bound.step_clauses(step) {
            meter.work(16 * clauses.len())?;
            if !clauses.iter().any(|clause| clause.always_refuses()) {
                let action = Action::new(self.world, self.packing, &clauses, step.to);
                meter.charge(BYTES_PER_UNIT * action.size)?;
                id = self.actions.len() as ActionId;
                self.actions.push(action);
            }
        }
        self.action_ids[row][step.to.index()] = id;
        Ok(id)
    }

    pub fn passage(&self, action: ActionId, Landing { from, to, .. }: Landing) -> Passage {
        let first_flag = if self.actions[action as usize].has_flags { self.packing.first_flags[&to] } else { 0 };
        Passage { from, to, first_flag }
    }

    /// Gives the cost of a legal step, and leaves what it does in `after` and `scored`.
    #[inline]
    pub fn apply(
        &mut self,
        action: ActionId,
        passage: Passage,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cost>, Stop> {
        let action = &self.actions[action as usize];
        meter.work(action.size + inventory.len() / 8)?;
        self.after.iter_mut().zip(inventory).for_each(|(after, before)| *after = *before);
        self.scored.clear();
        Ok(action.apply(passage, (inventory, self.packing.clock(inventory)), &mut self.after, &mut self.scored)?)
    }

    /// As `apply`, for any step that lands.
    #[inline]
    pub fn step(
        &mut self,
        walker: u32,
        landing: Landing,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cost>, Stop> {
        let push = match self.packing.box_on(inventory, landing.to) {
            None => None,
            Some(index) => match self.beyond_box(landing, inventory) {
                None => return Ok(None),
                Some(beyond) => Some((index, beyond)),
            },
        };
        self.step_pushing(walker, landing, push, inventory, meter)
    }

    /// As `step`, where it is known which box the step pushes, if any, and onto which free cell.
    #[inline]
    pub fn step_pushing(
        &mut self,
        walker: u32,
        landing: Landing,
        push: Option<(usize, Cell)>,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cost>, Stop> {
        let packing = self.packing;
        let facing = packing.facing(inventory, walker);
        if let (Some(_), Travel::Way(way)) = (facing, landing.travel)
            && !self.world.bound.table.ways[way.index()].is_taken_from(facing)
            && packing.slide(inventory).is_none()
        {
            return Ok(None);
        }
        let Some(action) = self.action_in(Stance { facing, pushes: push.is_some() }, landing, meter)? else {
            return Ok(None);
        };
        let Some(cost) = self.apply(action, self.passage(action, landing), inventory, meter)? else { return Ok(None) };
        packing.add_cost(&mut self.after, cost);
        if let Some((index, beyond)) = push {
            packing.move_box(&mut self.after, index, beyond);
        }
        if landing.travel == Travel::Leave || landing.heading.is_some_and(Direction::is_compass) {
            packing.set_facing(&mut self.after, walker, landing.heading);
        }
        let kind = self.world.kind(landing.to);
        let slide = match landing.travel {
            Travel::Way(way)
                if kind.slides && !kind.ends && matches!(self.world.bound.way(way).form, Form::Offset(_)) =>
            {
                Some((walker, way))
            }
            _ => None,
        };
        self.packing.set_slide(&mut self.after, slide);
        Ok(Some(cost))
    }

    /// The cell onto which a step pushes the box that it lands on, if it can.
    fn beyond_box(&self, Landing { from, travel, to, .. }: Landing, inventory: &[u64]) -> Option<Cell> {
        let (world, packing) = (self.world, self.packing);
        let is_by_offset = matches!(travel, Travel::Way(way) if matches!(world.bound.way(way).form, Form::Offset(_)));
        let beyond = is_by_offset.then(|| world.topology.shift(to, world.topology.offset_between(from, to)))??;
        let is_free =
            packing.box_on(inventory, beyond).is_none() && packing.cells(inventory).all(|walker| walker != beyond);
        (is_free && world.bound.table.bears_box(world.case, beyond)).then_some(beyond)
    }

    /// The `by` or `within` of a way.
    #[inline]
    fn reach(&mut self, id: WayId, (walker, from): (u32, Cell), inventory: &[u64]) -> Result<i64, Fault> {
        let facing = self.packing.facing(inventory, walker);
        let (world, way) = (self.world, self.world.bound.way(id));
        let compile = || {
            let settled = way.reach.fold(world.bound.folding, &mut |term| {
                Facing::Known(facing).settle(term).unwrap_or_else(|| world.kind(from).settle(world.bound.table, term))
            });
            Program::new(world, self.packing, &settled)
        };
        let scope = Scope { words: inventory, ..Scope::at(from) };
        let run = || self.reaches.entry((id, world.kind_id(from), facing)).or_insert_with(compile).run(&scope);
        match way.reach.constant().map_or_else(run, Ok) {
            Ok(negative @ ..0) => Err(Problem::NegativeDistance(negative).at(way.rule, from)),
            reach => reach.map_err(|problem| problem.at(way.rule, from)),
        }
    }

    /// Gives `land` each step of a walker at rest, by `ways` or in or out, whether or not it is legal.
    #[inline]
    pub fn for_each_landing(
        &mut self,
        (walker, from): (u32, Cell),
        inventory: &[u64],
        ways: &[WayId],
        meter: &mut Meter,
        mut land: impl FnMut(&mut Self, Landing, &mut Meter) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let world = self.world;
        let mut land = |this: &mut Self, landing: Landing, meter: &mut Meter| {
            meter.work(1)?;
            land(this, landing, meter)
        };
        if from.is_outside() {
            return world.entrances().try_for_each(|landing| land(self, landing, meter));
        }
        if world.kind(from).ends {
            return Ok(());
        }
        meter.work(ways.len())?;
        let origin = world.topology.offset_of(from);
        for &way in ways {
            // Nearly every step is of this sort, and half of them meet a wall.
            if let Some(offset) = world.fixed_offset(way) {
                if let Some(to) = world.topology.cell_beyond(origin, offset).filter(|&to| !world.kind(to).blocks) {
                    land(self, Landing { from, travel: Travel::Way(way), heading: offset.heading(), to }, meter)?;
                }
                continue;
            }
            if !world.bound.table.ways[way.index()].is_taken_from(self.packing.facing(inventory, walker)) {
                continue;
            }
            match self.twin_expanded_from(way, from, inventory, meter)? {
                Some(first) if first == from => {}
                Some(first) => land(self, world.landing(from, Travel::Way(way), first), meter)?,
                None => world.landings(from, way, self.reach(way, (walker, from), inventory)?, |landing| {
                    land(self, landing, meter)
                })?,
            }
        }
        world.exit(from).map_or(Ok(()), |landing| land(self, landing, meter))
    }

    /// Adds one walker's legal steps: by `ways`, in, out, or along its slide. The successors are inventories.
    pub fn expand(
        &mut self,
        walker: u32,
        from: Cell,
        inventory: &[u64],
        ways: &[WayId],
        out: &mut Successors,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let known = out.list.len();
        let mut take = |this: &mut Self, landing: Landing, meter: &mut Meter| {
            if let Some(cost) = this.step(walker, landing, inventory, meter)? {
                let successor = Successor { walker, travel: Some(landing.travel), to: landing.to, cost };
                out.add(successor, &this.after, &this.scored, meter)?;
            }
            Ok::<(), Stop>(())
        };
        match self.packing.slide(inventory) {
            None => self.for_each_landing((walker, from), inventory, ways, meter, take)?,
            Some((slider, way)) if slider == walker => {
                let (world, reach) = (self.world, self.reach(way, (walker, from), inventory)?);
                world.landings(from, way, reach, |landing| take(self, landing, meter))?;
                if out.list.len() == known {
                    self.after.copy_from_slice(inventory);
                    self.packing.set_slide(&mut self.after, None);
                    out.add(Successor { walker, travel: None, to: from, cost: 0 }, &self.after, &[], meter)?;
                }
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Starts afresh with no twin group expanded.
    pub fn forget_twins(&mut self) {
        self.twins_done.keys.clear();
        self.twins_done.sources.clear();
    }

    /// The cell from which this twin move was taken before, in a state like this one.
    #[inline]
    fn twin_expanded_from(
        &mut self,
        way: WayId,
        from: Cell,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cell>, Limit> {
        let Some(group) = self.world.twin_group(way, from).filter(|_| self.expands_twins_once) else { return Ok(None) };
        let key = [inventory, &[u64::from(way.0) << 32 | u64::from(self.world.kind_id(from).0), group as u64]].concat();
        let TwinsDone { keys, sources } = &mut self.twins_done;
        let (id, is_new) = keys.insert(&key, meter)?;
        if is_new {
            meter.push(sources, from)?;
            return Ok(None);
        }
        Ok(Some(sources[id as usize]))
    }
}
