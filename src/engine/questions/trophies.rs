//! A proof that there is no softlock which does not try each set of **trophies**: the pickups that only the goal, or a tile that
//! ends or wins the play, can tell were taken.
//!
//! Trophies make no difference to where a walker can go, so the states are charted with all of them in hand. If each state leads to
//! a strong component that stands on every trophy and leads to the goal, then any play can go there, take the rest, and win.

use crate::engine::reference::State;
use crate::engine::search::{Counted, Move, StateGraph, UNREACHED};
use crate::engine::spaces::Hashed;
use crate::engine::{Kind, World};
use crate::model::{Cell, Clause, ItemId, Stop, Term, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;

/// The proof looks at no more components than this, since each takes a pass over the states.
const MOST_COMPONENTS: usize = 32;

/// Whether no softlock lies on a kind of cell, or beyond it.
fn ends_or_wins(kind: &Kind) -> bool {
    kind.ends || !kind.slides && kind.goal.constant().is_some_and(|truth| truth != 0)
}

/// Puts the trophies into a state's inventory, and gives their cells. No count may be able to overflow.
pub fn take_all(world: &World, state: &mut State, meter: &mut Meter) -> Result<Vec<Cell>, Limit> {
    let bound = &world.bound;
    let is_plain_pickup = |clause: &Clause| {
        matches!(clause.verb, Verb::Gives(_))
            && clause.once
            && clause.is_unconditional()
            && clause.expr.constant() >= Some(0)
    };
    let on_the_way = || bound.kinds.iter().filter(|kind| !ends_or_wins(kind)).flat_map(|kind| &kind.clauses);
    let others = || on_the_way().filter(|clause| !is_plain_pickup(clause)).chain(bound.travel_clauses());
    let mut telling: FxHashSet<ItemId> = others().filter_map(|clause| Some(clause.slot()?.item)).collect();
    for expr in others().flat_map(|clause| [&clause.expr, &clause.when]).chain(bound.ways.iter().map(|way| &way.reach))
    {
        expr.for_each_term(&mut |term| {
            telling.extend(if let Term::Held(stock) | Term::All(stock) = term { Some(stock.item()) } else { None });
        });
    }
    let is_trophy = |clause: &&Clause| clause.slot().is_some_and(|slot| !telling.contains(&slot.item));
    let has_trophy = |kind: &Kind| !ends_or_wins(kind) && kind.clauses.iter().any(|clause| is_trophy(&clause));
    let cells = meter.collect(world.cells_where(has_trophy))?;
    for &cell in &cells {
        for clause in world.kind(cell).clauses.iter().filter(is_trophy) {
            meter.charge(size_of::<State>())?;
            if let Some((slot, amount)) = clause.slot().zip(clause.expr.constant())
                && state.applied.insert((cell, clause.rule))
            {
                *state.counts.entry(slot).or_default() += amount;
            }
        }
    }
    Ok(cells)
}

/// `false` only means that it is not proved. The space goes step by step, from one walker's first state with all the trophies taken.
pub fn can_always_be_gathered(space: &mut Hashed, trophies: &[Cell], meter: &mut Meter) -> Result<bool, Stop> {
    let (world, packing) = (space.mover.stepper.world, space.mover.stepper.packing);
    let mut graph = space.explore(Counted::All, meter)?;
    let cell = |id: usize| packing.cell(space.states.get(id as u32), 0);
    let is_sliding = |id: usize| packing.slide(space.states.get(id as u32)).is_some();
    // Without the trophies, such a slide might stop short, in a state that is not on the chart.
    let may_be_refused = |kind: &Kind| ends_or_wins(kind) && !kind.clauses.is_empty();
    let is_in_doubt = |id: usize| {
        let way = packing.slide(space.states.get(id as u32)).map(|(_, way)| world.fixed_offset(way));
        way.is_some_and(|offset| {
            offset.is_none_or(|offset| {
                world.topology.shift(cell(id), offset).is_some_and(|to| may_be_refused(world.kind(to)))
            })
        })
    };
    if (0..graph.costs.len()).any(is_in_doubt) {
        return Ok(false);
    }

    graph.moves.retain(|each| !ends_or_wins(world.kind(cell(each.from as usize))));
    let moves = meter.collect(graph.moves.iter().map(|each| Move { from: each.to, to: each.from, ..*each }))?;
    let departures =
        StateGraph { costs: graph.costs.clone(), moves, ..StateGraph::default() }.take_approaches(meter)?;
    let approaches = graph.take_approaches(meter)?;
    let to_goal = approaches.costs_to(&graph.goals, meter)?;
    let mut is_safe =
        meter.collect((0..to_goal.len()).map(|id| is_sliding(id) || ends_or_wins(world.kind(cell(id)))))?;
    let mut further_on = None;
    for _ in 0..MOST_COMPONENTS {
        let Some(state) = further_on.take().or_else(|| is_safe.iter().rposition(|&is_safe| !is_safe)) else {
            return Ok(true);
        };
        let (before, after) =
            (approaches.costs_to(&[state as u32], meter)?, departures.costs_to(&[state as u32], meter)?);
        let component = (0..is_safe.len()).filter(|&id| before[id] != UNREACHED && after[id] != UNREACHED);
        let stood_on: FxHashSet<Cell> = component.map(cell).collect();
        if to_goal[state] != UNREACHED && trophies.iter().all(|trophy| stood_on.contains(trophy)) {
            is_safe.iter_mut().zip(&before).for_each(|(is_safe, &cost)| *is_safe |= cost != UNREACHED);
        } else {
            further_on =
                (0..is_safe.len()).rfind(|&id| !is_safe[id] && after[id] != UNREACHED && before[id] == UNREACHED);
            if further_on.is_none() {
                break;
            }
        }
        [before, after].into_iter().for_each(|costs| meter.release(costs));
    }
    Ok(false)
}
