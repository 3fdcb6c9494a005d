//! `least cost`, `solvable` and `most`: the one best play that counts.

use crate::engine::search::{Cost, Next, Queue, cheapest_first};
use crate::engine::spaces::Plays;
use crate::engine::stepper::{Packing, Program};
use crate::engine::{Solution, Wanted, World};
use crate::model::{Cell, Expr, Problem, Question, Scope, Stop, Term};
use crate::support::Meter;

/// What makes one play better than another. Without `most`, plays come cheapest first, so the first is best.
pub struct Objective<'a> {
    count: Program<'a>,
    /// The most that the count could be.
    ceiling: Option<i64>,
}

impl<'a> Objective<'a> {
    pub fn first_play() -> Self {
        Self { count: Program::Number(1), ceiling: Some(1) }
    }

    pub fn new(world: &'a World, packing: &Packing) -> Self {
        let Some(stock) = world.bound.ask.most() else { return Self::first_play() };
        let mut objective = Self { count: Program::new(world, packing, &Expr::Term(Term::Held(stock))), ceiling: None };
        let mut fullest = vec![0; packing.width];
        packing.fields.values().for_each(|field| field.set(&mut fullest, field.most));
        objective.ceiling = objective.count(&fullest).ok();
        objective
    }

    fn count(&self, words: &[u64]) -> Result<i64, Problem> {
        self.count.run(&Scope { words, ..Scope::at(Cell::OUTSIDE) })
    }
}

struct Best<S> {
    count: i64,
    /// Its priority, which under `least cost` is its cost.
    cost: Cost,
    state: S,
}

pub fn solve<P: Plays>(
    space: &mut P,
    world: &World,
    objective: &Objective,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let question = world.bound.ask.question;
    let fault = |problem: Problem| problem.at(world.bound.table.question_rule, Cell::OUTSIDE);
    let mut best: Option<Best<P::State>> = None;
    let mut queue = space.begin(meter)?;
    let searched = cheapest_first(
        space,
        &mut queue,
        meter,
        #[inline(always)]
        |space, state, cost, meter| {
            if let (Some(bound), Some(best)) = (space.upper_bound(), &best)
                && objective.count(bound).is_ok_and(|most| most <= best.count)
            {
                return Ok(Next::Skip);
            }
            if !space.meets_goal(state, meter)? {
                return Ok(Next::Expand);
            }
            let count = objective.count(space.inventory(state)).map_err(fault)?;
            if best.as_ref().is_none_or(|best| count > best.count) {
                best = Some(Best { count, cost, state: state.clone() });
            }
            Ok(if Some(count) == objective.ceiling { Next::Finish } else { Next::Expand })
        },
    );
    let at_least = match question {
        Question::LeastCost => queue.priority().try_into().ok(),
        Question::Most(_) => best.as_ref().map(|best| best.count),
        Question::Solvable | Question::Reachable(_) => None,
    };
    searched.map_err(|stop| stop.with(|exhausted| exhausted.at_least = at_least))?;

    let Some(best) = best else { return Ok(Solution::of(None)) };
    let answer = match question {
        Question::LeastCost => best.cost.try_into().map_err(|_| fault(Problem::Overflow))?,
        Question::Most(_) | Question::Solvable | Question::Reachable(_) => best.count,
    };
    let route = if wanted == Wanted::Route { space.route(&best.state, meter)? } else { None };
    Ok(Solution { route, ..Solution::of(Some(answer)) })
}
