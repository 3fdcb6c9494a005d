//! Search for questions about each pickup or cell on its own: is it on some play that counts?
//!
//! It is if the cheapest way to it and the cheapest way on from it to the goal fit the budget together. So the states
//! are searched forwards and then, unless every one of them counts, backwards from those that meet the goal.

use super::UNREACHED;
use super::buckets::Buckets;
use super::frontier::{Frontier, NO_PARENT};
use super::packing::Ranking;
use super::places::slot;
use super::space::Space;
use super::stepper::Successors;
use crate::engine::reference::State;
use crate::engine::{Engine, Shortcut, Solution, Wanted};
use crate::model::{Cell, Question, RuleId, Stop};
use crate::support::Meter;
use std::collections::BTreeSet;

/// A pickup taken on the way to a state, at a cost.
type Taking = (u32, i64, Cell, RuleId);

struct Each {
    frontier: Frontier,
    looks_back: bool,
    /// Each move as its end, its start and its cost, if the search looks back.
    moves: Vec<(u32, u32, i64)>,
    goals: Vec<u32>,
    takings: Vec<Taking>,
    taken: BTreeSet<(Cell, RuleId)>,
    /// By slot, if cells are asked about.
    arrivals: Vec<i64>,
}

pub fn search(
    space: &mut Space,
    starts: &[State],
    ranking: Option<Ranking>,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let (board, packing) = (space.stepper.board, space.stepper.packing);
    let looks_back = !board.bound.every_state_counts();
    space.stepper.expand_twins_once(!looks_back);
    let mut each = Each {
        frontier: Frontier::new(
            packing.width,
            board.bound.ask.costs || !packing.is_shallow(),
            ranking.filter(|_| !looks_back),
        ),
        looks_back,
        moves: Vec::new(),
        goals: Vec::new(),
        takings: Vec::new(),
        taken: BTreeSet::new(),
        arrivals: meter.filled(UNREACHED, if wanted == Wanted::Reach { board.grid().area() + 1 } else { 0 })?,
    };
    let mut solution = Solution::new(Engine::States, None);
    match each.forwards(space, starts, meter) {
        Ok(()) => {}
        Err(Stop::Exhausted(_)) if wanted == Wanted::Reach && !looks_back => solution.is_partial = true,
        Err(stop) => {
            let so_far = super::total(board, each.taken.iter().copied()).ok().filter(|_| !looks_back);
            return Err(stop.with(|exhausted| exhausted.at_least = so_far));
        }
    }
    if looks_back {
        each.backwards(space, meter)?;
    }
    if !each.goals.is_empty() {
        let is_total = matches!(board.bound.ask.question, Question::Reachable(_));
        solution.answer = Some(if is_total { super::total(board, each.taken.iter().copied())? } else { 1 });
    }
    solution.note(Shortcut::Dominance, each.frontier.has_dropped);
    if wanted == Wanted::Reach {
        let mut arrivals = std::mem::take(&mut each.arrivals);
        drop(each);
        // Which plain cells lie on a play that meets a goal is not known from the places.
        if let Some(places) = space.places.as_mut().filter(|_| !looks_back) {
            arrivals = places.spread(space.stepper, &arrivals, meter)?;
        }
        let budget = board.bound.ask.budget.unwrap_or(i64::MAX);
        solution
            .set_arrivals(arrivals[1..].iter().map(|&cost| if cost <= budget { cost } else { UNREACHED }).collect());
    }
    Ok(solution)
}

impl Each {
    fn take(&mut self, taking: Taking, meter: &mut Meter) -> Result<(), Stop> {
        if self.looks_back {
            Ok(meter.push(&mut self.takings, taking)?)
        } else {
            Ok(meter.charge(32 * usize::from(self.taken.insert((taking.2, taking.3))))?)
        }
    }

    /// Notes where the walkers of a state stand, and says how many of those cells are new.
    fn arrive(&mut self, space: &Space, id: u32) -> usize {
        let (cost, mut new) = (self.frontier.cost(id), 0);
        for cell in space.positions(self.frontier.states.get(id)) {
            if let Some(arrival) = self.arrivals.get_mut(slot(cell)) {
                new += usize::from(*arrival == UNREACHED);
                *arrival = cost.min(*arrival);
            }
        }
        new
    }

    fn forwards(&mut self, space: &mut Space, starts: &[State], meter: &mut Meter) -> Result<(), Stop> {
        let board = space.stepper.board;
        for start in starts {
            let id = self.frontier.id(&space.pack(start), meter)?;
            self.frontier.offer(id, 0, NO_PARENT, meter, |_| Ok(Some(0)))?;
            for &(cell, rule) in &start.applied {
                if board.bound.scoring(board.kind_index(cell)).any(|clause| clause.rule == rule) {
                    self.take((id, 0, cell, rule), meter)?;
                }
            }
        }
        // Once there is nothing left to find, the other states need not be looked at.
        let on_grid = board
            .bound
            .kinds
            .iter()
            .enumerate()
            .map(|(index, kind)| kind.site.cells * board.bound.scoring(index).count())
            .sum::<usize>();
        let pickups = space.places.as_ref().map_or(on_grid, |places| {
            places.cells.iter().map(|&cell| board.bound.scoring(board.kind_index(cell)).count()).sum()
        });
        let mut unseen = if self.arrivals.is_empty() {
            0
        } else {
            space.places.as_ref().map_or(usize::MAX, |places| places.cells.len())
        };

        let (mut state, mut successors) = (vec![0; space.stepper.packing.width], Successors::default());
        while let Some(id) = self.frontier.pop(&mut state, meter)? {
            if (self.looks_back || self.goals.is_empty()) && space.meets_goal(&state)? {
                meter.push(&mut self.goals, id)?;
            }
            if !self.looks_back {
                unseen -= self.arrive(space, id);
                if unseen == 0 && self.taken.len() == pickups && !self.goals.is_empty() {
                    break;
                }
            }
            space.expand(&state, &mut successors, meter)?;
            for (index, (successor, next)) in successors.iter().enumerate() {
                let Some(cost) = space.cost_after(self.frontier.cost(id), successor) else { continue };
                let next = self.frontier.id(next, meter)?;
                self.frontier.offer(next, cost, id, meter, |_| Ok(Some(0)))?;
                if self.looks_back {
                    meter.push(&mut self.moves, (next, id, successor.cost))?;
                }
                let first = successors.scores.partition_point(|score| score.0 < index);
                for &(_, rule) in successors.scores[first..].iter().take_while(|score| score.0 == index) {
                    self.take((next, cost, successor.to, rule), meter)?;
                }
            }
        }
        Ok(())
    }

    fn backwards(&mut self, space: &Space, meter: &mut Meter) -> Result<(), Stop> {
        let budget = space.stepper.board.bound.ask.budget;
        self.moves.sort_unstable_by_key(|&(end, ..)| end);
        let (mut to_go, mut queue) = (meter.filled(UNREACHED, self.frontier.states.len())?, Buckets::new());
        self.goals.iter().try_for_each(|&goal| queue.push(0, goal, meter))?;
        while let Some(id) = queue.pop(meter) {
            if to_go[id as usize] != UNREACHED {
                continue;
            }
            to_go[id as usize] = queue.cost;
            let first = self.moves.partition_point(|&(end, ..)| end < id);
            for &(_, start, cost) in self.moves[first..].iter().take_while(|&&(end, ..)| end == id) {
                meter.work(1)?;
                match budget {
                    None => queue.push(0, start, meter)?,
                    Some(budget) if cost <= budget - queue.cost => queue.push(cost, start, meter)?,
                    Some(_) => {}
                }
            }
        }
        let counts = |id: u32, cost: i64| {
            to_go[id as usize] != UNREACHED && budget.is_none_or(|budget| to_go[id as usize] <= budget - cost)
        };
        self.taken
            .extend(self.takings.iter().filter(|taking| counts(taking.0, taking.1)).map(|taking| (taking.2, taking.3)));
        for id in 0..self.frontier.states.len() as u32 {
            if counts(id, self.frontier.cost(id)) {
                self.arrive(space, id);
            }
        }
        Ok(())
    }
}
