//! The gated flood: linear time, for tables on which one play can visit everything that any play can.

mod bits;
mod blocks;
mod cells;
mod gates;
mod plan;
mod rooms;
mod route;
mod tolls;
mod unoffered;

pub use plan::{Objection, Plan};

use super::board::census;
use super::bound::{Bound, OUTSIDE};
use super::{Engine, Solution, Wanted};
use crate::model::{Case, Cell, Cells, Fault, Problem, Question, Route, Start, Stop, Term};
use crate::support::Meter;
use crate::support::hardware::simd::ByteSet;
use blocks::{BlockFlood, Run};
use cells::CellFlood;
use gates::Gates;
use plan::Ground;

/// What is reused from case to case.
#[derive(Default)]
pub struct Buffers {
    blocks: BlockFlood,
    gates: Gates,
}

/// A case with a plan that holds for it.
pub struct Level<'a> {
    bound: &'a Bound<'a>,
    plan: &'a Plan,
    case: &'a Case,
    /// Each cell's kind.
    kinds: &'a Cells,
    /// The counters at the beginning.
    counts: Vec<i64>,
    /// What is held from the beginning of the item that `answer most` asks for.
    base: i64,
    /// The cells from which to flood, for each way to begin. `enter from border` has one way, with none listed.
    beginnings: Vec<Vec<Cell>>,
}

impl<'a> Level<'a> {
    /// Checks the last condition of the proof: that each start can be walked back onto.
    pub fn new(
        bound: &'a Bound<'a>,
        plan: &'a Plan,
        case: &'a Case,
        kinds: &'a Cells,
    ) -> Result<Result<Self, Objection>, Fault> {
        let table = bound.table;
        let (mut counts, mut base) = (vec![0_i64; plan.enough.len()], 0_i64);
        table.for_each_held(case, |slot, amount| {
            let add = |count: &mut i64| count.checked_add(amount).map(|sum| *count = sum).ok_or(Problem::Overflow);
            plan.counters_of(slot, Term::Held).try_for_each(|counter| add(&mut counts[counter]))?;
            bound.answer_stock().filter(|stock| stock.covers(slot)).map_or(Ok(()), |_| add(&mut base))
        })?;
        if plan.reads_all {
            for (ground, cells) in plan.grounds.iter().zip(census(kinds, plan.grounds.len())) {
                ground.offers.iter().for_each(|&counter| counts[counter] -= cells as i64);
            }
        }
        let mut level = Self { bound, plan, case, kinds, counts, base, beginnings: vec![Vec::new()] };
        let Some(place) = table.start.place() else { return Ok(Ok(level)) };

        let mut starts = table.cells_at(place, case)?;
        starts.retain(|&cell| !level.ground(cell).shut);
        let is_open = |&cell: &Cell| {
            let ground = level.ground(cell);
            let conditions = ground.gate.iter().flat_map(|&gate| &plan.gates[gate]);
            ground.toll.is_none() && conditions.into_iter().all(|condition| condition.holds(&level.counts) == Ok(true))
        };
        if !starts.iter().all(is_open) {
            return Ok(Err("a start cannot be walked back onto"));
        }
        level.beginnings = match table.start {
            Start::AtEvery(_) if starts.len() > 1 && plan.goal_is_positional => {
                return Ok(Err("several walkers must each reach the goal"));
            }
            Start::AtEvery(_) if !starts.is_empty() => vec![starts],
            // The play that never goes in is a beginning with nothing to flood.
            start => starts.into_iter().map(|cell| vec![cell]).chain(start.is_outside().then(Vec::new)).collect(),
        };
        Ok(Ok(level))
    }

    /// Whether it is proved that, if any play can meet the goal, every play still can.
    pub fn has_no_dead_end(&self, meter: &mut Meter) -> Result<bool, Stop> {
        if self.beginnings.len() == 1 && !self.plan.has_tolls {
            return Ok(true);
        }
        rooms::Rooms::new(self, meter)?.map_or(Ok(false), |rooms| tolls::every_order_wins(self, &rooms, meter))
    }

    fn ground(&self, cell: Cell) -> &'a Ground {
        &self.plan.grounds[self.kinds.get(cell)]
    }

    fn is_from_border(&self) -> bool {
        self.bound.table.start == Start::FromBorder
    }

    fn seeds(&self, beginning: &[Cell]) -> Vec<Cell> {
        if self.is_from_border() { self.case.grid.topology.border().collect() } else { beginning.to_vec() }
    }

    /// Whether a play with this beginning may end outside.
    fn may_end_outside(&self, beginning: &[Cell]) -> bool {
        beginning.is_empty()
    }

    /// The fault of a count that overflows at a pickup.
    fn overflow(&self, cell: Cell) -> Fault {
        let table = self.bound.table;
        let pickup = (!cell.is_outside()).then(|| table.tile_at(self.case, cell).pickups().next()).flatten();
        Problem::Overflow.at(pickup.map_or(table.question_rule, |(clause, _)| clause.rule), cell)
    }

    /// The answer of a play that counts and has scored this much.
    fn answer(&self, score: i64) -> i64 {
        if self.bound.ask.question == Question::Solvable { 1 } else { score }
    }

    /// Solves without tolls, in linear time.
    pub fn flood(&self, wanted: Wanted, buffers: &mut Buffers) -> Result<Solution, Fault> {
        if let (Cells::Narrow(kinds), [beginning], Some(diagonal), Wanted::Answer) =
            (self.kinds, &self.beginnings[..], self.plan.diagonals, wanted)
            && blocks::suits(&self.case.grid)
            && (self.is_from_border() || !beginning.is_empty())
            && let Some(answer) = self.flood_blocks(kinds, beginning, diagonal, buffers)
        {
            return Ok(Solution::new(Engine::BlockFlood, answer));
        }
        self.flood_cells(wanted)
    }

    /// `None` if a rule fails. The flood by cells then finds the fault, and where it is.
    fn flood_blocks(
        &self,
        kinds: &[u8],
        beginning: &[Cell],
        diagonal: bool,
        Buffers { blocks, gates }: &mut Buffers,
    ) -> Option<Option<i64>> {
        gates.reset(self.plan, &self.counts);
        let mut run = Run { plan: self.plan, gates, grid: &self.case.grid, kinds };
        blocks.flood(&mut run, (!self.is_from_border()).then_some(beginning), diagonal)?;
        if !run.gates.faults.is_empty() {
            return None;
        }
        let met = |kind: usize| self.plan.goals[kind].holds(&run.gates.counts).ok();
        let first = beginning.first().map_or(OUTSIDE, |&cell| self.kinds.get(cell));
        if !met(first)? {
            let goals = (1..self.plan.goals.len())
                .filter(|_| self.plan.goal_is_positional)
                .map(|kind| Some(met(kind)?.then_some(kind as u8)));
            let goals: ByteSet = goals.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
            if blocks.count_reached(&run, goals) == 0 {
                return Some(None);
            }
        }
        let total = |total: i64, &(score, kinds): &(i64, ByteSet)| {
            total.checked_add(score.checked_mul(blocks.count_reached(&run, kinds))?)
        };
        Some(Some(self.answer(self.plan.scores.iter().try_fold(self.base, total)?)))
    }

    fn flood_cells(&self, wanted: Wanted) -> Result<Solution, Fault> {
        let mut flood = CellFlood::new(self, wanted == Wanted::Route);
        let mut solution = Solution::new(Engine::Flood, None);
        let several = self.beginnings.len() > 1;
        // Cells that some beginning reaches, and that some beginning which meets the goal reaches.
        let mut seen = vec![false; if several { self.case.grid.area() } else { 0 }];
        let mut counted = vec![false; if several || wanted == Wanted::Reach { self.case.grid.area() } else { 0 }];
        let mut union = 0_i64;
        for beginning in &self.beginnings {
            // From a start that another has reached, nothing more can be.
            if several && beginning.first().is_some_and(|start| seen[start.index()]) {
                continue;
            }
            let seeds = self.seeds(beginning);
            flood.flood(&seeds, &[])?;
            let reached = &flood.course.order;
            reached.iter().filter(|_| several).for_each(|cell| seen[cell.index()] = true);
            let Some(end) = self.goal_cell(beginning, reached, &flood.gates.counts)? else { continue };
            let mut score = self.base;
            for &cell in reached {
                let add = |total: i64| total.checked_add(self.ground(cell).score).ok_or_else(|| self.overflow(cell));
                score = add(score)?;
                if counted.get_mut(cell.index()).is_none_or(|counted| !std::mem::replace(counted, true))
                    && self.bound.answer_stock().is_none()
                {
                    union = add(union)?;
                }
            }
            if solution.answer.is_none_or(|best| self.answer(score) > best) {
                solution.answer = Some(self.answer(score));
                solution.route = (wanted == Wanted::Route).then(|| self.route(&flood, &seeds, end));
            }
        }
        if let Question::Reachable(_) = self.bound.ask.question {
            solution.answer = solution.answer.and(Some(union));
            solution.route = solution.route.filter(|_| !several);
        }
        if wanted == Wanted::Reach {
            solution.reached = counted;
            if !several {
                solution.rounds = flood.course.by_round().map(<[Cell]>::to_vec).collect();
            }
        }
        Ok(solution)
    }

    /// A reached cell at which the goal holds.
    fn goal_cell(&self, beginning: &[Cell], reached: &[Cell], counts: &[i64]) -> Result<Option<Cell>, Fault> {
        let outside = self.may_end_outside(beginning).then_some((OUTSIDE, Cell::OUTSIDE));
        let mut tried = vec![false; self.plan.goals.len()];
        for (kind, cell) in reached.iter().map(|&cell| (self.kinds.get(cell), cell)).chain(outside) {
            if !std::mem::replace(&mut tried[kind], true)
                && self.plan.goals[kind].holds(counts).map_err(|fault| Fault { cell, ..fault })?
            {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }

    fn route(&self, flood: &CellFlood, seeds: &[Cell], end: Cell) -> Route {
        route::route(self, &flood.course, seeds, self.plan.goal_is_positional.then_some(end))
    }

    /// Solves by choosing which tolls to pay. It gives up, with `None`, after `patience` choices.
    pub fn choose_tolls(&self, wanted: Wanted, patience: u64, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
        let Some(rooms) = rooms::Rooms::new(self, meter)? else { return Ok(None) };
        let Some((mut solution, best)) = tolls::search(self, &rooms, wanted, patience, meter)? else { return Ok(None) };
        if let Some((beginning, payments)) = best.filter(|_| wanted == Wanted::Route) {
            let (beginning, mut flood) = (&self.beginnings[beginning], CellFlood::new(self, true));
            let seeds = self.seeds(beginning);
            flood.flood(&seeds, &payments)?;
            solution.route = self
                .goal_cell(beginning, &flood.course.order, &flood.gates.counts)?
                .map(|end| self.route(&flood, &seeds, end));
        }
        Ok(Some(solution))
    }
}
