//! Best-first search over hashed states, for the one best play.

use super::Best;
use super::frontier::{Frontier, NO_PARENT};
use super::lead::Lead;
use super::packing::Ranking;
use super::space::Space;
use super::stepper::Successors;
use crate::engine::reference::State;
use crate::engine::{Engine, Shortcut, Solution, Wanted};
use crate::model::Stop;
use crate::support::Meter;

pub fn search(
    space: &mut Space,
    starts: &[State],
    ranking: Option<Ranking>,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let (board, packing) = (space.stepper.board, space.stepper.packing);
    space.pass_over_idle_places();
    let packed: Vec<Vec<u64>> = starts.iter().map(|start| space.pack(start)).collect();
    let mut lead = space.places.as_ref().map(|places| Lead::new(places, space.stepper, &starts[0].walkers, &packed));
    let mut frontier = Frontier::new(
        packing.width,
        board.bound.ask.costs || !packing.is_shallow() || lead.is_none() && wanted == Wanted::Route,
        ranking,
    );
    space.stepper.expand_twins_once(true);
    let mut best = Best::new(board, packing, wanted);
    let finished = run(space, &mut frontier, &mut lead, &packed, &mut best, meter);
    finished.map_err(|stop| stop.with(|exhausted| exhausted.at_least = best.at_least(frontier.priority)))?;

    let mut solution = Solution::new(Engine::States, best.answer());
    solution.note(Shortcut::Dominance, frontier.has_dropped);
    solution.note(Shortcut::PassingOver, space.passes_over);
    solution.note(Shortcut::SpanningTree, lead.is_some_and(|lead| lead.has_targets()));
    if let Some(last) = best.state().filter(|_| wanted == Wanted::Route) {
        solution.route = Some(space.route(&frontier.play_to(last), meter)?);
    }
    Ok(solution)
}

fn run(
    space: &mut Space,
    frontier: &mut Frontier,
    lead: &mut Option<Lead>,
    starts: &[Vec<u64>],
    best: &mut Best,
    meter: &mut Meter,
) -> Result<(), Stop> {
    let (packing, budget) = (space.stepper.packing, space.stepper.board.bound.ask.budget.unwrap_or(i64::MAX));
    let mut offer =
        |space: &Space, frontier: &mut Frontier, state: &[u64], cost: i64, parent: u32, meter: &mut Meter| {
            let id = frontier.id(state, meter)?;
            frontier.offer(id, cost, parent, meter, |meter| match (&mut *lead, &space.places) {
                (Some(lead), Some(places)) => Ok(lead
                    .least_to_go(places, packing, state, meter)?
                    .filter(|&to_go| cost.saturating_add(to_go) <= budget)),
                _ => Ok(Some(0)),
            })
        };
    starts.iter().try_for_each(|start| offer(space, frontier, start, 0, NO_PARENT, meter))?;
    let (mut state, mut successors) = (vec![0; packing.width], Successors::default());
    while let Some(id) = frontier.pop(&mut state, meter)? {
        let cost = frontier.cost(id);
        if space.meets_goal(&state)? && best.record(&state, cost, id)? {
            break;
        }
        space.expand(&state, &mut successors, meter)?;
        for (successor, next) in successors.iter() {
            if let Some(cost) = space.cost_after(cost, successor) {
                offer(space, frontier, next, cost, id, meter)?;
            }
        }
    }
    Ok(())
}
