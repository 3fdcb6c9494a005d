//! The next step of a best route from here.

use super::{Choice, Moment, Session};
use crate::author::bytes_of;
use crate::engine::reference::{Game, State};
use crate::engine::{self, Ask, Solution, Wanted};
use crate::model::{Fault, Question, Step, Stop};
use crate::support::Meter;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// States looked at in search of the nearest pickup.
const MOST_STATES: usize = 100_000;

/// A hint that points somewhere leaves that as the only choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    StartHere,
    ThisWay,
    /// The route so far is a best one.
    Stop,
    Unsolvable,
    /// The goal can no longer be reached.
    Lost,
    NearestPickup,
    Unknown,
}

impl Session<'_> {
    pub(super) fn hint(&mut self) -> Result<Hint, Fault> {
        let is_on_plan =
            !self.steps.is_empty() && self.plan.len() > self.steps.len() && self.plan.starts_with(&self.steps);
        if !is_on_plan {
            let route = match self.best_route() {
                Ok(Solution { answer: None, .. }) if self.moments.is_empty() => return Ok(Hint::Unsolvable),
                Ok(Solution { answer: None, .. }) => return Ok(Hint::Lost),
                Ok(solution) => solution.route.unwrap_or_default(),
                Err(Stop::Fault(fault)) => return Err(fault),
                Err(Stop::Exhausted(_)) => return self.hint_at_a_pickup(),
            };
            if self.moments.is_empty() {
                self.choices = route.starts.iter().take(1).copied().map(Choice::Begin).collect();
                return Ok(Hint::StartHere);
            }
            self.plan = [&self.steps[..], &route.steps].concat();
        }
        let Some(&step) = self.plan.get(self.steps.len()) else { return Ok(Hint::Stop) };
        self.choices = vec![Choice::Take(step)];
        Ok(Hint::ThisWay)
    }

    fn best_route(&mut self) -> Result<Solution, Stop> {
        let (table, case) = (self.game.table, self.game.case);
        let mut ask = Ask::of(table, case)?;
        if let Question::Reachable(stock) = ask.question {
            ask.question = Question::Most(stock);
        }
        self.meter.within(self.hint_time, |meter| {
            meter.borrowing(|meter| match self.moments.last() {
                Some(Moment { state, cost, steps, .. }) if *steps > 0 || self.has_choice_of_start => {
                    ask.budget = ask.budget.map(|budget| budget.saturating_sub(*cost));
                    engine::solve_from(table, case, ask, state, meter)
                }
                // From the very beginning, the planner has more short cuts.
                _ => engine::solve(table, case, ask, Wanted::Route, meter),
            })
        })
    }

    fn hint_at_a_pickup(&mut self) -> Result<Hint, Fault> {
        let Some(now) = self.moments.last() else { return Ok(Hint::Unknown) };
        let search = |meter: &mut Meter| meter.borrowing(|meter| towards_a_pickup(&self.game, &now.state, meter));
        match self.meter.within(super::RESPONSE_TIME, search) {
            Ok(Some(step)) => {
                self.choices = vec![Choice::Take(step)];
                Ok(Hint::NearestPickup)
            }
            Ok(None) | Err(Stop::Exhausted(_)) => Ok(Hint::Unknown),
            Err(Stop::Fault(fault)) => Err(fault),
        }
    }
}

/// Breadth-first search for the first step of the shortest walk to a pickup that uses nothing up on the way.
fn towards_a_pickup(game: &Game, start: &State, meter: &mut Meter) -> Result<Option<Step>, Stop> {
    let mut queue = VecDeque::from([(start.clone(), None)]);
    let mut seen = FxHashSet::default();
    while seen.len() < MOST_STATES
        && let Some((state, first_step)) = queue.pop_front()
    {
        for step in game.candidates(&state)? {
            meter.check_time()?;
            let first_step = first_step.or(Some(step));
            let mut next = state.clone();
            let Ok(taken) = game.step(&mut next, step)? else { continue };
            if taken.applied.is_empty() {
                if seen.insert(next.clone()) {
                    meter.charge(2 * bytes_of(&next))?;
                    queue.push_back((next, first_step));
                }
            } else if taken.changes.iter().any(|change| change.after > change.before) {
                return Ok(first_step);
            }
        }
    }
    Ok(None)
}
