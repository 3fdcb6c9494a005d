//! `reachable`, and the reach of plays: is each pickup or cell, on its own, on some play that counts?
//!
//! It is if the cheapest way to it and the cheapest way on from it to the goal fit the budget together. So the states
//! are searched forwards and then, unless every one of them counts, backwards from those that meet the goal.

use crate::engine::bound::Kind;
use crate::engine::search::{Cost, Counted, Next, TOO_DEAR, UNREACHED, cheapest_first};
use crate::engine::spaces::{Hashed, Visits};
use crate::engine::{Solution, Wanted, World};
use crate::model::{Cell, Question, RuleId, Stop};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;

/// About what an entry of a set of pickups takes.
const BYTES_PER_PICKUP: usize = 24;

/// What the plays that count come to. A pickup with no condition is taken wherever its cell is stood on.
struct Reach<'a> {
    world: &'a World<'a>,
    /// By cell.
    reached: Vec<bool>,
    /// By node, the least cost, if that is kept.
    arrivals: Vec<Cost>,
    conditional_pickups: FxHashSet<(Cell, RuleId)>,
    has_play: bool,
}

impl<'a> Reach<'a> {
    fn new(world: &'a World<'a>, keeps_costs: bool, meter: &mut Meter) -> Result<Self, Limit> {
        let reached = meter.filled(false, world.topology.area())?;
        let arrivals = meter.filled(UNREACHED, if keeps_costs { world.topology.area() + 1 } else { 0 })?;
        Ok(Self { world, reached, arrivals, conditional_pickups: FxHashSet::default(), has_play: false })
    }

    /// Says whether it is a cell of the grid that is new.
    #[inline]
    fn arrive(&mut self, cell: Cell, cost: Cost) -> bool {
        if let Some(arrival) = self.arrivals.get_mut(cell.node()) {
            *arrival = cost.min(*arrival);
        }
        self.reached.get_mut(cell.index()).is_some_and(|reached| !std::mem::replace(reached, true))
    }

    /// Says whether the pickup is new.
    fn take(&mut self, pickup: (Cell, RuleId), meter: &mut Meter) -> Result<bool, Limit> {
        let is_new = self.conditional_pickups.insert(pickup);
        meter.charge(if is_new { BYTES_PER_PICKUP } else { 0 })?;
        Ok(is_new)
    }

    fn total(&self) -> Result<i64, Stop> {
        let bound = &self.world.bound;
        let mut total = 0;
        for cell in self.world.cells_where(|kind| kind.clauses.iter().any(|clause| bound.scores(clause))) {
            for clause in self.world.kind(cell).clauses.iter().filter(|clause| bound.scores(clause)) {
                let is_taken = if bound.scores_conditionally(clause) {
                    self.conditional_pickups.contains(&(cell, clause.rule))
                } else {
                    self.reached[cell.index()]
                };
                if is_taken {
                    let sum =
                        self.world.eval_at(&clause.expr, cell).and_then(|amount| clause.verb.change(total, amount));
                    total = sum.map_err(|problem| problem.at(clause.rule, cell))?.unwrap_or(total);
                }
            }
        }
        Ok(total)
    }

    fn into_solution(mut self, wanted: Wanted) -> Result<Solution, Stop> {
        let ask = self.world.bound.ask;
        let answer = match ask.question {
            _ if !self.has_play => None,
            Question::Reachable(_) => Some(self.total()?),
            Question::LeastCost | Question::Most(_) | Question::Solvable => Some(1),
        };
        let mut solution = Solution::of(answer);
        if wanted.is_by_cell() && self.arrivals.is_empty() {
            solution.reached = self.reached;
        } else if wanted.is_by_cell() {
            self.arrivals.remove(Cell::OUTSIDE.node());
            let dearest = ask.budget.map_or(UNREACHED - 1, |budget| budget as Cost);
            solution.reached = self.reached;
            solution.reached.iter_mut().zip(&self.arrivals).for_each(|(reached, &cost)| *reached = cost <= dearest);
            if ask.costs {
                solution.arrivals = self.arrivals;
            }
        }
        Ok(solution)
    }
}

/// For a question under which every state is on a play that counts.
pub fn forwards<P: Visits>(space: &mut P, world: &World, wanted: Wanted, meter: &mut Meter) -> Result<Solution, Stop> {
    let bound = &world.bound;
    // Once there is nothing left to find, the other states need not be looked at. There may be no end of them.
    let is_sought = |kind: &Kind| wanted.is_by_cell() || kind.clauses.iter().any(|clause| bound.scores(clause));
    let to_find = |kind: &Kind| {
        usize::from(is_sought(kind)) + kind.clauses.iter().filter(|clause| bound.scores_conditionally(clause)).count()
    };
    let mut left: usize = match space.all_cells() {
        Some(cells) => cells.iter().filter(|cell| !cell.is_outside()).map(|&cell| to_find(world.kind(cell))).sum(),
        None => bound.kinds.iter().filter(|kind| kind.is_standable()).map(|kind| kind.cells * to_find(kind)).sum(),
    };

    let mut reach = Reach::new(world, bound.ask.costs || space.all_cells().is_some(), meter)?;
    // A play cannot end in the middle of a slide.
    let may_be_passing = wanted == Wanted::Ends && bound.kinds.iter().any(|kind| kind.slides);
    let mut queue = space.begin(meter)?;
    let searched = cheapest_first(
        space,
        &mut queue,
        meter,
        #[inline(always)]
        |space, state, cost, meter| {
            reach.has_play = reach.has_play || space.meets_goal(state, meter)?;
            let is_passing = may_be_passing && !space.meets_goal(state, meter)?;
            for cell in space.cells(state).filter(|_| !is_passing) {
                left -= usize::from(reach.arrive(cell, cost) && (wanted.is_by_cell() || is_sought(world.kind(cell))));
            }
            for pickup in space.take_scored() {
                left -= usize::from(reach.take(pickup, meter)?);
            }
            Ok(if left == 0 && reach.has_play { Next::Finish } else { Next::Expand })
        },
    );
    for pickup in space.take_scored() {
        reach.take(pickup, meter)?;
    }
    space.mark_settled(&mut reach.reached);
    searched.map_err(|stop| stop.with(|exhausted| exhausted.at_least = reach.total().ok()))?;
    if wanted.is_by_cell() {
        space.fill_in(&mut reach.arrivals, meter)?;
    }
    reach.into_solution(wanted)
}

/// On a contracted grid, only the junctions are known to be reached.
pub fn both_ways(space: &mut Hashed, world: &World, wanted: Wanted, meter: &mut Meter) -> Result<Solution, Stop> {
    let mut graph = space.explore(Counted::All, meter)?;
    let to_goal = graph.take_approaches(meter)?.costs_to(&graph.goals, meter)?;
    let ask = world.bound.ask;
    let counts = |state: u32, so_far: Cost| {
        let to_go = to_goal[state as usize];
        to_go != UNREACHED && ask.allows(so_far.saturating_add(to_go))
    };
    let mut reach = Reach { has_play: !graph.goals.is_empty(), ..Reach::new(world, true, meter)? };
    for taking in space.log.takings.iter().filter(|taking| counts(taking.state, taking.cost)) {
        reach.take(taking.pickup, meter)?;
    }
    for state in (0..space.states.len() as u32).filter(|&state| counts(state, space.cost(state))) {
        meter.work(1)?;
        let to_go = if wanted == Wanted::Through { to_goal[state as usize] } else { 0 };
        for cell in space.cells(&state) {
            reach.arrive(cell, space.cost(state).saturating_add(to_go).min(TOO_DEAR));
        }
    }
    reach.into_solution(wanted)
}
