//! What happens on a route, found by playing it through the reference engine.

use super::Link;
use crate::engine::reference::{Change, Game, Played, Taken};
use crate::model::{Case, Cell, Clause, Direction, Offset, Route, Shape, Step, Stop, Table, Term, Travel};
use crate::support::Meter;
use rustc_hash::FxHashSet;

#[derive(Clone, Debug, Default)]
pub struct Play {
    pub events: Vec<Event>,
    pub cost: i64,
    /// The last step that was chosen, and not made by a slide.
    pub last_choice: Option<usize>,
    /// By step. It is empty unless the rules have time, facing, boxes or a `wait`.
    pub strides: Vec<Stride>,
    /// Where the boxes end, in order.
    pub boxes: Vec<Cell>,
    /// If it ends in a softlock, the box or cell that is proved to be at fault.
    pub deadlock: Option<Link>,
}

/// What a step does that its cell does not show.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    /// The play's cost, and the walker's facing, after it.
    pub cost: i64,
    pub facing: Option<Direction>,
    /// The cell onto which it pushes a box.
    pub pushed: Option<Cell>,
    /// It is a `wait`, or an `after` holds it up.
    pub waits: bool,
}

/// A step that does more than walk, or several in a row that do the same.
#[derive(Clone, Debug)]
pub struct Event {
    pub walker: u32,
    pub cell: Cell,
    /// The play's cost, this step included.
    pub cost: i64,
    /// Where it came from, if that is not beside it.
    pub leap: Option<Cell>,
    /// It goes straight to the next layer.
    pub climb: Option<Direction>,
    /// The facing before, if there was one, and after.
    pub turn: Option<(Option<Direction>, Direction)>,
    pub push: Option<Push>,
    /// It passes this gate for the first time.
    pub opens: bool,
    /// How many steps of `wait` it is.
    pub waits: usize,
    /// The cost to which an `after` raises the play's.
    pub delay: Option<i64>,
    pub changes: Vec<Change>,
}

/// One box, pushed in a straight line.
#[derive(Clone, Copy, Debug)]
pub struct Push {
    pub from: Cell,
    pub to: Cell,
    /// That of each step.
    pub offset: Offset,
}

impl Play {
    pub fn of(table: &Table, case: &Case, route: &Route, meter: &mut Meter) -> Result<Self, Stop> {
        let mut play = Self::default();
        let mut walkers: Vec<_> = route.starts.iter().map(|&cell| (cell, table.start_facing)).collect();
        let mut opened = FxHashSet::default();
        let (mut was_at_rest, mut was_event) = (true, false);
        let can_wait = table.ways.iter().any(|way| way.shape == Shape::Wait);
        let has_strides = table.is_timed() || table.reads_facing || table.boxes.is_some() || can_wait;
        let played = Game::new(table, case).replay(route, meter, |Played { index, taken, state, cost }, meter| {
            let step = route.steps[index];
            let facing = state.facing(step.walker);
            let before = std::mem::replace(&mut walkers[step.walker as usize], (step.to, facing));
            if was_at_rest {
                play.last_choice = Some(index);
            }
            was_at_rest = state.slide.is_none();
            play.cost = cost;
            let mut event = Event::of(table, case, before, step, taken, cost);
            event.opens = event.opens && opened.insert(step.to);
            if has_strides {
                let waits = event.waits > 0 || event.delay.is_some();
                meter.push(&mut play.strides, Stride { cost, facing, pushed: taken.pushed, waits })?;
            }
            let follows_event = std::mem::replace(&mut was_event, event.is_news());
            if event.is_news() && !(follows_event && play.events.last_mut().is_some_and(|last| last.absorb(&event))) {
                meter.charge(size_of_val(&event.changes[..]))?;
                meter.push(&mut play.events, event)?;
            }
            Ok(())
        })?;
        debug_assert!(played.is_some(), "an engine's route is a legal play");
        play.boxes = played.map(|(state, _)| state.boxes).unwrap_or_default();
        Ok(play)
    }
}

impl Event {
    /// What a step does, from a cell and a facing. It opens any gate that it passes.
    pub fn of(
        table: &Table,
        case: &Case,
        (from, facing): (Cell, Option<Direction>),
        step: Step,
        taken: &Taken,
        cost: i64,
    ) -> Self {
        let topology = case.grid.topology;
        let shape = if let Travel::Way(way) = step.travel { Some(&table.ways[way.index()].shape) } else { None };
        let leaps = match shape {
            None | Some(Shape::Twin(_) | Shape::TwinBy(_)) => true,
            Some(_) => {
                let offset = topology.offset_between(from, step.to);
                offset.span() > 1 || offset.layers != 0 && taken.heading.is_none()
            }
        };
        let turns = |heading: &Direction| table.reads_facing && heading.is_compass() && Some(*heading) != facing;
        let is_gate_passed = |clause: &Clause| taken.passed.contains(&clause.rule) && clause.reads(Term::is_inventory);
        Self {
            walker: step.walker,
            cell: step.to,
            cost,
            leap: leaps.then_some(from),
            climb: taken.heading.filter(|heading| !leaps && !heading.is_compass()),
            turn: taken.heading.filter(turns).map(|heading| (facing, heading)),
            push: taken.pushed.map(|to| Push { from: step.to, to, offset: topology.offset_between(step.to, to) }),
            opens: !step.to.is_outside() && table.tile_at(case, step.to).clauses.iter().any(is_gate_passed),
            waits: usize::from(shape == Some(&Shape::Wait)),
            delay: (taken.wait > 0).then(|| cost.saturating_sub(taken.cost).saturating_add(taken.wait)),
            changes: taken.changes.iter().copied().filter(|change| change.before != change.after).collect(),
        }
    }

    pub fn is_news(&self) -> bool {
        self.push.is_some() || self.waits > 0 || self.turn.is_some() || self.stands_alone()
    }

    /// Whether it does something that must be told at its own cell and cost.
    fn stands_alone(&self) -> bool {
        self.leap.is_some() || self.climb.is_some() || self.opens || self.delay.is_some() || !self.changes.is_empty()
    }

    /// Takes in the very next step, if that only waits again, or only pushes the same box on.
    fn absorb(&mut self, next: &Self) -> bool {
        if self.walker != next.walker || self.stands_alone() || next.stands_alone() {
            return false;
        }
        match (&mut self.push, next.push) {
            (Some(push), Some(onward)) if push.offset == onward.offset => push.to = onward.to,
            (None, None) if self.waits > 0 && next.waits > 0 => self.waits += next.waits,
            _ => return false,
        }
        (self.cell, self.cost) = (next.cell, next.cost);
        true
    }
}
