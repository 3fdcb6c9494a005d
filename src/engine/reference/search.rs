//! A plain cheapest-first search over whole states.

use super::{BYTES_PER_ENTRY, Game, State, WORK_PER_STEP};
use crate::engine::{Ask, Solution};
use crate::model::{Cell, Factor, Fault, Problem, Question, Route, RuleId, Step, Stock, Stop, TileId};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

/// About what an empty state takes: its maps, its entries here, and what the allocator adds.
pub(super) const BYTES_PER_STATE: usize = 640;

/// A play, as its last step and the play before it.
struct Play {
    state: Rc<State>,
    before: Option<(usize, Step)>,
}

#[derive(Default)]
struct Plays {
    list: Vec<Play>,
    /// Costs are wide here, as only the answer's must fit in the language's numbers.
    queue: BinaryHeap<Reverse<(i128, usize)>>,
}

impl Plays {
    fn add(
        &mut self,
        state: Rc<State>,
        before: Option<(usize, Step)>,
        cost: i128,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        meter.charge(BYTES_PER_STATE + BYTES_PER_ENTRY * state.size())?;
        self.queue.push(Reverse((cost, self.list.len())));
        self.list.push(Play { state, before });
        Ok(())
    }
}

impl State {
    pub(in crate::engine) fn size(&self) -> usize {
        self.counts.len() + self.applied.len() + (self.walkers.len() + self.boxes.len()) / 8
    }
}

pub fn solve(game: &Game, meter: &mut Meter) -> Result<Solution, Stop> {
    let states_before = meter.states;
    let searched = meter.borrowing(|meter| search(game, meter));
    let states = meter.states - states_before;
    let mut solution = searched.map_err(|stop| {
        stop.with(|exhausted| {
            exhausted.factors = factors(game);
            exhausted.states = states;
        })
    })?;
    solution.account.states = states;
    Ok(solution)
}

fn search(game: &Game, meter: &mut Meter) -> Result<Solution, Stop> {
    let table = game.table;
    let budget = Ask::of(table, game.case)?.budget.map_or(i128::MAX, i128::from);
    let overflow = Problem::Overflow.at(table.question_rule, Cell::OUTSIDE);
    let mut plays = Plays::default();
    for state in game.beginnings(meter)? {
        plays.add(Rc::new(state), None, 0, meter)?;
    }
    // Plays come cheapest first, so a later one whose cost the rules cannot tell apart, or is only worse, adds nothing.
    let timing = game.timing(meter)?;
    let key = |state: &Rc<State>| match timing {
        None => state.clone(),
        Some(timing) if timing.lower_is_better => Rc::new(State { cost: 0, ..State::clone(state) }),
        Some(timing) => Rc::new(State { cost: timing.clock.reading(state.cost as u64), ..State::clone(state) }),
    };
    let mut seen: FxHashSet<Rc<State>> = FxHashSet::default();
    let mut best: Option<(i64, usize)> = None;
    let mut taken: BTreeSet<(Cell, RuleId)> = BTreeSet::new();

    while let Some(Reverse((cost, play))) = plays.queue.pop().filter(|&Reverse((cost, _))| cost <= budget) {
        let state = plays.list[play].state.clone();
        if !seen.insert(key(&state)) {
            continue;
        }
        meter.visit()?;
        if game.meets_goal(&state)? {
            let answer = match table.question {
                Question::LeastCost => cost.try_into().map_err(|_| overflow)?,
                Question::Solvable => 1,
                Question::Most(stock) => game.view(&state, Cell::OUTSIDE).held(stock).ok_or(overflow)?,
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
        game.for_each_candidate(&state, |step| {
            meter.work(WORK_PER_STEP + state.size())?;
            let mut next = State::clone(&state);
            if let Ok(stepped) = game.step(&mut next, step)?
                && let next = Rc::new(next)
                && !seen.contains(&key(&next))
            {
                plays.add(next, Some((play, step)), cost + i128::from(stepped.cost), meter)?;
            }
            Ok::<(), Stop>(())
        })?;
    }

    let mut solution = Solution::of(best.map(|(answer, _)| answer));
    match (table.question, best) {
        (_, None) => {}
        (Question::Reachable(stock), _) => solution.answer = Some(total(game, stock, &taken)?),
        (_, Some((_, last))) => solution.route = Some(route(&plays.list, last)),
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
    let cells =
        remembering.map(|(id, _)| (TileId::new(id), game.table.cells_of_tile(TileId::new(id), game.case).count()));
    let changed =
        game.table.clauses().filter(|clause| !clause.once).filter_map(|clause| Some(clause.verb.target()?.item()));
    let counts = changed.collect::<BTreeSet<_>>().into_iter().map(|item| Factor::Counts(item, None));
    cells.filter(|&(_, count)| count > 0).map(|(tile, count)| Factor::Cells(tile, count)).chain(counts).collect()
}
