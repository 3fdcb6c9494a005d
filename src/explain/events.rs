//! What happens on a route, found by playing it through the reference engine.

use crate::engine::reference::{Change, Game, Played, Taken};
use crate::model::{Case, Cell, Clause, Route, Shape, Step, Stop, Table, Term, Travel};
use crate::support::Meter;
use rustc_hash::FxHashSet;

#[derive(Clone, Debug)]
pub struct Play {
    pub events: Vec<Event>,
    pub cost: i64,
    /// The last step that was chosen, and not made by a slide.
    pub last_choice: Option<usize>,
}

/// A step that does more than walk.
#[derive(Clone, Debug)]
pub struct Event {
    pub walker: u32,
    pub cell: Cell,
    /// The play's cost, this step included.
    pub cost: i64,
    /// Where it came from, if that is not beside it.
    pub leap: Option<Cell>,
    /// It passes this gate for the first time.
    pub opens: bool,
    pub waits: bool,
    pub changes: Vec<Change>,
}

impl Play {
    pub fn of(table: &Table, case: &Case, route: &Route, meter: &mut Meter) -> Result<Self, Stop> {
        let mut play = Self { events: Vec::new(), cost: 0, last_choice: None };
        let mut walkers = route.starts.clone();
        let mut opened = FxHashSet::default();
        let mut was_at_rest = true;
        let played = Game::new(table, case).replay(route, meter, |Played { index, taken, state, cost }, meter| {
            let step = route.steps[index];
            let from = std::mem::replace(&mut walkers[step.walker as usize], step.to);
            if was_at_rest {
                play.last_choice = Some(index);
            }
            was_at_rest = state.slide.is_none();
            play.cost = cost;
            let Some(mut event) = Self::event(table, case, from, step, taken, cost) else { return Ok(()) };
            event.opens = event.opens && opened.insert(step.to);
            if event.is_news() {
                meter.charge(size_of_val(&event.changes[..]))?;
                meter.push(&mut play.events, event)?;
            }
            Ok(())
        })?;
        debug_assert!(played.is_some(), "an engine's route is a legal play");
        Ok(play)
    }

    /// What a step does besides walking. It opens any gate that it passes.
    pub fn event(table: &Table, case: &Case, from: Cell, step: Step, taken: &Taken, cost: i64) -> Option<Event> {
        let shape = if let Travel::Way(way) = step.travel { Some(&table.ways[way.index()].shape) } else { None };
        let leaps = match shape {
            None | Some(Shape::Twin(_) | Shape::TwinBy(_)) => true,
            Some(_) => case.grid.topology.offset_between(from, step.to).span() > 1,
        };
        let is_gate_passed = |clause: &Clause| taken.passed.contains(&clause.rule) && clause.reads(Term::is_inventory);
        let event = Event {
            walker: step.walker,
            cell: step.to,
            cost,
            leap: leaps.then_some(from),
            opens: !step.to.is_outside() && table.tile_at(case, step.to).clauses.iter().any(is_gate_passed),
            waits: shape == Some(&Shape::Wait),
            changes: taken.changes.iter().copied().filter(|change| change.before != change.after).collect(),
        };
        event.is_news().then_some(event)
    }
}

impl Event {
    fn is_news(&self) -> bool {
        self.leap.is_some() || self.opens || self.waits || !self.changes.is_empty()
    }
}
