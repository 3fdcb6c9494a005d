//! The next step of a best play from here.

use super::{Choice, Moment, Session};
use crate::engine::reference::State;
use crate::engine::{self, Ask, Wanted};
use crate::model::{Fault, Question, Step, Stop};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// States looked at in search of the nearest pickup.
const MOST_STATES: usize = 100_000;

impl Session<'_> {
    pub(super) fn hint(&mut self) -> Result<(), Fault> {
        let (table, case) = (self.game.table, self.game.case);
        let mut ask = Ask::of(table, case)?;
        if let Question::Reachable(stock) = ask.question {
            ask.question = Question::Most(stock);
        }
        let Some(Moment { state, cost, steps }) = self.moments.last().cloned() else {
            let route = engine::solve(table, case, ask, Wanted::Route, &mut self.allowance.meter(case.spent))
                .ok()
                .and_then(|solution| solution.route);
            let placing = route.and_then(|route| self.placings.iter().position(|walkers| *walkers == route.starts));
            self.choices.retain(|&choice| placing.is_none_or(|placing| choice == Choice::Begin(placing)));
            self.message =
                if placing.is_some() { "hint: a best play starts here" } else { "hint: no play that counts was found" }
                    .into();
            return Ok(());
        };
        self.message = "hint: a best play goes on this way".into();
        if !(self.plan.len() > steps && self.plan.starts_with(&self.route.steps) && steps > 0) {
            ask.budget = ask.budget.map(|budget| budget.saturating_sub(cost));
            let solved = match steps {
                0 if self.placings.len() == 1 => {
                    engine::solve(table, case, ask, Wanted::Route, &mut self.allowance.meter(case.spent))
                }
                _ => engine::solve_from(table, case, ask, &state, &mut self.allowance.meter(case.spent)),
            };
            self.plan = match solved {
                Ok(solution) if solution.answer.is_none() => {
                    self.message = "hint: no play from here counts; undo, or restart".into();
                    return Ok(());
                }
                Ok(solution) => [self.route.steps.clone(), solution.route.unwrap_or_default().steps].concat(),
                Err(Stop::Fault(fault)) => return Err(fault),
                Err(Stop::Exhausted(_)) => {
                    let nearest = self.towards_a_pickup(&state)?;
                    self.message = format!(
                        "hint: no best play was found in time{}",
                        if nearest.is_some() { ", but the nearest pickup is this way" } else { "" }
                    );
                    self.choices = nearest.map(Choice::Take).into_iter().collect();
                    return Ok(());
                }
            };
        }
        match self.plan.get(steps) {
            Some(&step) => self.choices = vec![Choice::Take(step)],
            None => self.message = "hint: no play from here does better than to stop".into(),
        }
        Ok(())
    }

    fn towards_a_pickup(&self, start: &State) -> Result<Option<Step>, Fault> {
        let (mut queue, mut seen) = (VecDeque::from([(start.clone(), None)]), FxHashSet::default());
        while let Some((state, first)) = queue.pop_front().filter(|_| seen.len() < MOST_STATES) {
            for step in self.game.candidates(&state)? {
                let (mut next, first) = (state.clone(), first.or(Some(step)));
                let Ok(taken) = self.game.step(&mut next, step)? else { continue };
                if taken.changes.iter().any(|change| change.after > change.before) && !taken.applied.is_empty() {
                    return Ok(first);
                } else if taken.applied.is_empty()
                    && seen.insert((next.walkers.clone(), next.counts.clone(), next.slide))
                {
                    queue.push_back((next, first));
                }
            }
        }
        Ok(None)
    }
}
