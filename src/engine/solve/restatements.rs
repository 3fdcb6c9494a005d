//! The methods that answer a question by asking an easier one.

use super::{Search, flood_or_rooms, solve_world};
use crate::engine::ask::Spending;
use crate::engine::facts::{Facts, Feature, RuleFacts};
use crate::engine::planner::Planner;
use crate::engine::reference::Game;
use crate::engine::{Ask, Solution, Wanted, World};
use crate::model::{Cell, Deadline, Question, Route, Slot, Stock, Stop};
use crate::support::Meter;

impl Search<'_> {
    /// Says that no play counts if, with costs and the question set aside, a flood shows that none meets the goal.
    pub(super) fn relax(&self, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
        let ask = Ask { without: self.world.bound.ask.without, ..Ask::SOLVABLE };
        Ok(self.flood(ask, Wanted::Answer, meter)?.filter(|relaxed| relaxed.answer.is_none()))
    }

    /// No play betters the best with no budget and with moves that spend nothing. So that is the answer if it keeps the limits too.
    pub(super) fn without_limits(&self, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
        let (own, game) = (self.world.bound.ask, Game::new(self.world.bound.table, self.world.case));
        let ask = Ask { budget: None, costs: false, spending: Spending::FreeMoves, ..own };
        let Some(mut best) = self.flood(ask, Wanted::Route, meter)? else { return Ok(None) };
        let Some(answer) = best.answer else { return Ok(Some(best)) };
        // The pickups that can be reached have no play of their own, but the play that takes most may take them all.
        let route = match own.question {
            Question::Reachable(stock) => {
                let most = self.flood(Ask { question: Question::Most(stock), ..ask }, Wanted::Route, meter)?;
                most.and_then(|most| most.route)
            }
            Question::Most(_) | Question::Solvable | Question::LeastCost => best.route.clone(),
        };
        // Only going out is free, so at least every other step costs.
        let may_fit =
            |route: &Route| self.facts.features.has(Feature::FreeStep) || own.allows(route.steps.len() as u64 / 2);
        let Some(route) = route.filter(may_fit) else { return Ok(None) };
        let Some((state, cost)) = unless_at_fault(game.replay(&route, meter, |_, _| Ok(())))?.flatten() else {
            return Ok(None);
        };
        let held = |stock: Stock| game.view(&state, Cell::OUTSIDE).held(stock);
        let worth = match own.question {
            Question::Most(stock) => held(stock),
            Question::Reachable(stock) => held(stock).map(|held| held - self.world.held_at_first(stock)),
            Question::Solvable | Question::LeastCost => Some(1),
        };
        best.route.take_if(|_| self.wanted != Wanted::Route);
        Ok((worth == Some(answer) && own.allows(cost as u64) && game.meets_goal(&state)?).then_some(best))
    }

    /// Likewise by a search, with the costs and any budget kept. No rule reads what moves spend, so a legal play is worth the same.
    pub(super) fn with_free_moves(&self, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
        let World { bound, case, .. } = self.world;
        let ask = Ask { spending: Spending::FreeMoves, ..bound.ask };
        let world = World::with_options(self.options, bound.table, case, ask, meter)?;
        // The best play so far of a search that is cut short may be no play at all.
        let solved = solve_world(&world, Wanted::Route, self.options, meter)
            .map_err(|stop| stop.with(|exhausted| exhausted.at_least = None));
        let Some(mut best) = unless_at_fault(solved)? else { return Ok(None) };
        if let Some(route) = &best.route
            && unless_at_fault(Game::new(bound.table, case).replay(route, meter, |_, _| Ok(())))?.flatten().is_none()
        {
            return Ok(None);
        }
        best.route.take_if(|_| self.wanted != Wanted::Route);
        Ok(Some(best))
    }

    /// With fuel as the cost, a state need not remember it, and the methods for a budget apply.
    pub(super) fn with_fuel_as_budget(&self, fuel: Slot, meter: &mut Meter) -> Result<Solution, Stop> {
        let (World { bound, case, .. }, budget) = (self.world, self.world.held_at_first(Stock::One(fuel)));
        let ask = Ask { budget: Some(budget), costs: true, spending: Spending::AsCost(fuel), ..bound.ask };
        solve_world(
            &World::with_options(self.options, bound.table, case, ask, meter)?,
            self.wanted,
            self.options,
            meter,
        )
    }

    /// A state then need not remember its cost, and the methods for a budget apply.
    pub(super) fn with_deadline_as_budget(&self, deadline: &Deadline, meter: &mut Meter) -> Result<Solution, Stop> {
        let World { bound, case, .. } = self.world;
        let budget = deadline.budget.min(bound.ask.budget.unwrap_or(i64::MAX));
        let (table, ask) = (deadline.restate(bound.table, budget), Ask { budget: Some(budget), ..bound.ask });
        solve_world(&World::with_options(self.options, &table, case, ask, meter)?, self.wanted, self.options, meter)
    }

    /// `None` if that question needs a search.
    fn flood(&self, ask: Ask, wanted: Wanted, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
        let world = World::new(self.world.bound.table, self.world.case, ask, meter)?;
        let rule_facts = RuleFacts::new(&world.bound, meter)?;
        let facts = Facts::new(&rule_facts, &world, wanted);
        let Ok(plan) = Planner::new(&facts, self.options).without_search() else { return Ok(None) };
        flood_or_rooms(&world, &rule_facts, plan.attempts[0], wanted, meter).map(Some)
    }
}

/// A rule may fail beyond a limit that has been lifted, where no play that counts goes.
fn unless_at_fault<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Err(Stop::Fault(_)) => Ok(None),
        result => result.map(Some),
    }
}
