//! A plain cheapest-first search over whole states.

use super::{Game, State};
use crate::engine::{Engine, Solution};
use crate::model::{Cell, Factor, Fault, Problem, Question, Route, RuleId, Step, Stock, Stop, TileId};
use crate::support::Meter;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

/// A play, as its last step and the play before it.
struct Play {
    state: Rc<State>,
    before: Option<(usize, Step)>,
}

pub fn solve(game: &Game, meter: &mut Meter) -> Result<Solution, Stop> {
    search(game, meter)
        .map_err(|stop| stop.with(|exhausted| (exhausted.factors, exhausted.states) = (factors(game), meter.states)))
}

fn search(game: &Game, meter: &mut Meter) -> Result<Solution, Stop> {
    let table = game.table;
    let budget = table.budget.as_ref().map_or(Ok(i64::MAX), |budget| game.case.eval(&budget.expr, budget.rule))?;
    let overflow = |cell: Cell| Problem::Overflow.at(table.question_rule, cell);
    let starts: Vec<State> = game.placings()?.iter().map(|walkers| game.begin(walkers)).collect::<Result<_, _>>()?;
    let mut plays: Vec<Play> = starts.into_iter().map(|state| Play { state: Rc::new(state), before: None }).collect();
    let mut queue: BinaryHeap<Reverse<(i64, usize)>> = (0..plays.len()).map(|play| Reverse((0, play))).collect();
    let mut seen: FxHashSet<Rc<State>> = FxHashSet::default();
    let mut best: Option<(i64, usize)> = None;
    let mut taken: BTreeSet<(Cell, RuleId)> = BTreeSet::new();

    while let Some(Reverse((cost, play))) = queue.pop().filter(|&Reverse((cost, _))| cost <= budget) {
        let state = plays[play].state.clone();
        if !seen.insert(state.clone()) {
            continue;
        }
        meter.visit()?;
        if game.meets_goal(&state)? {
            let answer = match table.question {
                Question::LeastCost => cost,
                Question::Solvable => 1,
                Question::Most(stock) => {
                    game.view(&state, Cell::OUTSIDE).held(stock).ok_or(overflow(state.walkers[0]))?
                }
                Question::Reachable(_) => 0,
            };
            taken.extend(&state.applied);
            if best.is_none_or(|(most, _)| answer > most) {
                best = Some((answer, play));
            }
            if matches!(table.question, Question::LeastCost | Question::Solvable) {
                break;
            }
        }
        for step in game.candidates(&state)? {
            let mut next = State::clone(&state);
            meter.work(16)?;
            let Ok(stepped) = game.step(&mut next, step)? else { continue };
            if !seen.contains(&next) {
                // The maps of a state, its entries here, and what the allocator adds.
                meter.charge(640 + 48 * next.counts.len() + 24 * next.applied.len() + 4 * next.walkers.len())?;
                queue.push(Reverse((cost.checked_add(stepped.cost).ok_or(overflow(step.to))?, plays.len())));
                plays.push(Play { state: Rc::new(next), before: Some((play, step)) });
            }
        }
    }

    let mut solution = Solution::new(Engine::Reference, best.map(|(answer, _)| answer));
    (solution.reason, solution.states) = ("it was asked for", meter.states);
    match (table.question, best) {
        (_, None) => {}
        (Question::Reachable(stock), _) => solution.answer = Some(total(game, stock, &taken)?),
        (_, Some((_, last))) => solution.route = Some(route(&plays, last)),
    }
    Ok(solution)
}

fn total(game: &Game, wanted: Stock, taken: &BTreeSet<(Cell, RuleId)>) -> Result<i64, Fault> {
    let (mut total, nothing) = (0_i64, State::default());
    for &(cell, rule) in taken {
        let pickups = game.table.tile_at(game.case, cell).pickups();
        for (clause, _) in pickups.filter(|(clause, stock)| clause.rule == rule && stock.item() == wanted.item()) {
            total = total
                .checked_add(game.view(&nothing, cell).eval(&clause.expr, rule)?)
                .ok_or(Problem::Overflow.at(rule, cell))?;
        }
    }
    Ok(total)
}

fn route(plays: &[Play], mut play: usize) -> Route {
    let mut steps = Vec::new();
    while let Some((before, step)) = plays[play].before {
        steps.push(step);
        play = before;
    }
    steps.reverse();
    Route { starts: plays[play].state.walkers.clone(), steps }
}

fn factors(game: &Game) -> Vec<Factor> {
    let remembering =
        game.table.tiles.iter().enumerate().filter(|(_, tile)| tile.clauses.iter().any(|clause| clause.once));
    let cells = remembering.map(|(id, tile)| (TileId::new(id), game.table.cells_of(&tile.glyphs, game.case).len()));
    let changed =
        game.table.clauses().filter(|clause| !clause.once).filter_map(|clause| Some(clause.verb.target()?.item()));
    let counts = changed.collect::<BTreeSet<_>>().into_iter().map(|item| Factor::Counts(item, None));
    cells.filter(|&(_, count)| count > 0).map(|(tile, count)| Factor::Cells(tile, count)).chain(counts).collect()
}
