//! Search over position and the part of the state that can matter, for the tables that a flood cannot serve.

mod action;
mod best;
mod buckets;
mod each;
mod frame;
mod frontier;
mod layers;
mod lead;
mod packing;
mod paths;
mod places;
mod softlock;
mod space;
mod stepper;
mod sweep;
mod tour;
mod waves;

use super::board::Board;
use super::reference::State;
use super::{Engine, Shortcut, Solution, UNREACHED, Wanted};
use crate::model::{Cell, Expr, Factor, Fault, Problem, Question, Route, RuleId, Stop, Term, Verb};
use crate::support::Limit;
use crate::support::Meter;
use packing::{Packing, Ranking, Reading};
use places::Places;
use space::Space;
use stepper::Stepper;

/// Flat arrays are used without question for up to this many states.
const FEW_STATES: f64 = (1 << 22) as f64;

/// Up to this many, it is quick to try every set of pickups.
const FEW_PICKUPS: usize = 10;

/// `is_hopeless` is asked before a search that may be long, and says that no play meets the goal.
pub fn solve(
    board: &Board,
    starts: &[State],
    wanted: Wanted,
    flat: bool,
    is_hopeless: &dyn Fn(&mut Meter) -> bool,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let Some(first) = starts.first() else { return Ok(Solution::new(Engine::Paths, None)) };
    let packing = Packing::new(board, first.walkers.len(), meter)?;
    let mut solution = with_factors(&packing, choose(board, &packing, starts, wanted, flat, is_hopeless, meter))?;
    let remembered =
        board.bound.kinds.iter().zip(&packing.flag_of).flat_map(|(kind, flags)| kind.clauses.iter().zip(flags));
    solution.note(Shortcut::NoReturn, packing.never_returns && board.bound.clauses().any(|clause| clause.once));
    solution.note(Shortcut::Forgetting, { remembered }.any(|(clause, flag)| clause.once && flag.is_none()));
    Ok(solution)
}

fn choose(
    board: &Board,
    packing: &Packing,
    starts: &[State],
    wanted: Wanted,
    flat: bool,
    is_hopeless: &dyn Fn(&mut Meter) -> bool,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let ranking = packing.ranking(&board.bound);
    let is_cheapest = |solution: &Solution| solution.answer.is_some() && !board.bound.judges_each(wanted);
    if flat && prefers_arrays(board, packing, ranking) {
        let tried = meter.borrowing(|meter| {
            let mut stepper = Stepper::new(board, packing, meter)?;
            if let Some(solution) = waves::search(&stepper, &start_cells(starts), wanted, meter)? {
                return Ok(Some(solution));
            }
            let solution = if paths::suits(&stepper, wanted) {
                paths::search(&mut stepper, starts, ranking, wanted, meter)?
            } else {
                None
            };
            stepper.check_overflow(solution.as_ref().is_none_or(is_cheapest))?;
            Ok(solution.map(|solution| solution.noting(Shortcut::TwinsOnce, stepper.twins_spared)))
        });
        match tried {
            Ok(Some(solution)) => return Ok(solution),
            Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Memory => {}
            Err(stop) => return Err(stop),
            Ok(None) => {}
        }
    }
    if meter.borrowing(is_hopeless) {
        return Ok(Solution::new(Engine::Flood, None).noting(Shortcut::FloodFirst, true));
    }
    let mut stepper = Stepper::new(board, packing, meter)?;
    if packing.first_flags.len() > if flat { FEW_PICKUPS } else { 0 } && sweep::suits(&stepper, wanted) {
        return sweep::search(&mut stepper, starts, wanted, meter);
    }
    let mut places = Places::new(&mut stepper, &start_cells(starts), meter)?;
    let is_contracted = places.is_some();
    if let Some(places) = places.as_mut().filter(|_| wanted != Wanted::Reach)
        && let Some(solution) = tour::search(&mut stepper, places, starts, wanted, meter)?
    {
        return Ok(solution.noting(Shortcut::Contraction, true));
    }
    let search = if board.bound.judges_each(wanted) { each::search } else { best::search };
    let solution = search(&mut Space::new(&mut stepper, places), starts, ranking, wanted, meter)?;
    stepper.check_overflow(is_cheapest(&solution))?;
    Ok(solution.noting(Shortcut::Contraction, is_contracted).noting(Shortcut::TwinsOnce, stepper.twins_spared))
}

/// A cheapest play into a softlock, if there is one.
pub fn softlock(board: &Board, starts: &[State], meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let Some(first) = starts.first() else { return Ok(None) };
    let packing = Packing::new(board, first.walkers.len(), meter)?;
    let mut stepper = Stepper::new(board, &packing, meter)?;
    // With several walkers, one that stands between places may be shut in by what another does.
    let places =
        if first.walkers.len() == 1 { Places::for_softlocks(&mut stepper, &start_cells(starts), meter)? } else { None };
    let found = with_factors(&packing, softlock::search(&mut Space::new(&mut stepper, places), starts, meter))?;
    stepper.check_overflow(false)?;
    Ok(found)
}

fn start_cells(starts: &[State]) -> Vec<Cell> {
    starts.iter().flat_map(|start| start.walkers.iter().copied()).collect()
}

fn with_factors<T>(packing: &Packing, result: Result<T, Stop>) -> Result<T, Stop> {
    let mut factors = packing.factors.clone();
    factors.sort_by(|left, right| right.1.total_cmp(&left.1));
    result.map_err(|stop| {
        stop.with(|exhausted| exhausted.factors = factors.into_iter().map(|(factor, _)| factor).collect())
    })
}

/// Arrays cost the whole grid for each inventory, and contraction costs it for each place.
fn prefers_arrays(board: &Board, packing: &Packing, ranking: Option<Ranking>) -> bool {
    let ranked = packing.fields.iter().find(|(_, field)| ranking.is_some_and(|ranking| ranking.field == **field));
    let is_ranked = |factor: &Factor| matches!((factor, ranked), (Factor::Counts(item, _), Some((slot, _))) if *item == slot.item && !board.bound.table.items[item.index()].is_family);
    let layers = packing.factors.iter().filter(|(factor, _)| !is_ranked(factor)).map(|(_, ways)| ways).product::<f64>();
    let places = places::count(board).filter(|&places| places::pay_off(board, places));
    places.is_none_or(|places| {
        layers <= (4 * places + 4) as f64 || layers <= 4096.0 && layers * board.grid().area() as f64 <= FEW_STATES
    })
}

/// The sum of pickups that count towards `answer reachable`.
fn total(board: &Board, mut taken: impl Iterator<Item = (Cell, RuleId)>) -> Result<i64, Fault> {
    taken.try_fold(0_i64, |total, (cell, rule)| {
        let clause = board.kind(cell).clauses.iter().find(|clause| clause.rule == rule).expect("it was taken here");
        let sum = clause.expr.eval(&|_| None).and_then(|amount| Verb::change(clause.verb, total, amount));
        Ok(sum.map_err(|problem| problem.at(rule, cell))?.unwrap_or(total))
    })
}

/// The best play that counts, among those seen so far.
struct Best {
    question: Question,
    rule: RuleId,
    /// The count that `answer most` asks for, and the most that it could be.
    count: Expr<Reading>,
    ceiling: Option<i64>,
    judges_each: bool,
    /// Its answer, and its last state by the search's own numbering.
    found: Option<(i64, u32)>,
}

impl Best {
    fn new(board: &Board, packing: &Packing, wanted: Wanted) -> Self {
        let count =
            board.bound.answer_stock().map_or(Expr::Number(1), |stock| packing.lower(&Expr::Term(Term::Held(stock))));
        let mut fullest = vec![0; packing.width];
        packing.fields.values().for_each(|field| field.set(&mut fullest, field.most));
        let (question, rule) = (board.bound.ask.question, board.bound.table.question_rule);
        Self {
            question,
            rule,
            ceiling: count.read(&fullest).ok(),
            count,
            judges_each: board.bound.judges_each(wanted),
            found: None,
        }
    }

    fn would_improve(&self, inventory: &[u64]) -> bool {
        self.found.is_none_or(|(best, _)| self.count.read(inventory).ok().is_none_or(|count| count > best))
    }

    /// Takes note of a play that counts, and says whether the search may end. Plays come cheapest first.
    #[inline]
    fn record(&mut self, inventory: &[u64], cost: i64, state: u32) -> Result<bool, Fault> {
        let count = self.count.read(inventory).map_err(|problem: Problem| problem.at(self.rule, Cell::OUTSIDE))?;
        if self.found.is_none_or(|(best, _)| count > best) {
            self.found = Some((if self.question == Question::LeastCost { cost } else { count }, state));
        }
        Ok(!self.judges_each && Some(count) == self.ceiling)
    }

    fn answer(&self) -> Option<i64> {
        self.found.map(|(answer, _)| answer)
    }

    fn state(&self) -> Option<u32> {
        self.found.map(|(_, state)| state)
    }

    /// What is proved of the answer once every play that could cost less than `cost` has been tried.
    fn at_least(&self, cost: i64) -> Option<i64> {
        match self.question {
            Question::LeastCost => Some(cost),
            Question::Most(_) => self.answer(),
            Question::Solvable | Question::Reachable(_) => None,
        }
    }
}
