//! What happens on a route, found by playing it through the reference engine.

use crate::engine::reference::{Change, Game, Taken};
use crate::model::{Case, Cell, Fault, Route, Shape, Step, Table, Term, Travel};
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
    pub fn of(table: &Table, case: &Case, route: &Route) -> Result<Self, Fault> {
        let mut play = Self { events: Vec::new(), cost: 0, last_choice: None };
        let (mut walkers, mut opened, mut was_at_rest) = (route.starts.clone(), FxHashSet::default(), true);
        let played = Game::new(table, case).replay(route, |index, taken, state, cost| {
            let (step, is_at_rest) = (route.steps[index], state.slide.is_none());
            let from = std::mem::replace(&mut walkers[step.walker as usize], step.to);
            if std::mem::replace(&mut was_at_rest, is_at_rest) {
                play.last_choice = Some(index);
            }
            play.cost = cost;
            if let Some(mut event) = Self::event(table, case, from, step, taken, cost) {
                event.opens &= opened.insert(step.to);
                play.events.extend(event.is_news().then_some(event));
            }
        })?;
        debug_assert!(played.is_some(), "an engine's route is a legal play");
        Ok(play)
    }

    /// What a step does besides walking. It opens any gate that it passes.
    pub fn event(table: &Table, case: &Case, from: Cell, step: Step, taken: &Taken, cost: i64) -> Option<Event> {
        let is_beside = || {
            let (from, to) = (case.grid.topology.coordinates(from), case.grid.topology.coordinates(step.to));
            from.0.abs_diff(to.0) <= 1 && from.1.abs_diff(to.1) <= 1
        };
        let shape = if let Travel::Way(way) = step.travel { Some(&table.ways[way.index()].shape) } else { None };
        let leap = shape.is_none_or(|shape| matches!(shape, Shape::Twin(_)) || !is_beside()).then_some(from);
        let mut clauses = (!step.to.is_outside()).then(|| &table.tile_at(case, step.to).clauses).into_iter().flatten();
        let opens = clauses.any(|clause| taken.passed.contains(&clause.rule) && clause.reads(Term::is_inventory));
        let changes = taken.changes.iter().copied().filter(|change| change.before != change.after).collect();
        Some(Event {
            walker: step.walker,
            cell: step.to,
            cost,
            leap,
            opens,
            waits: shape == Some(&Shape::Wait),
            changes,
        })
        .filter(Event::is_news)
    }
}

impl Event {
    fn is_news(&self) -> bool {
        self.leap.is_some() || self.opens || self.waits || !self.changes.is_empty()
    }
}
