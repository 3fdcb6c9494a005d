//! Cheapest-first search over cell and inventory in flat arrays, for one walker with few inventories.
//!
//! A near step is two table lookups and one comparison with a mark; no rule is read in the loop. A state is dropped
//! only if one of at least its rank has been in its place for no more cost.

use super::buckets::Buckets;
use super::frame::{Compass, Frame, cost_is_the_cell_s_own};
use super::layers::{Holding, Layers, Mark};
use super::packing::Ranking;
use super::stepper::{Stepper, Successors};
use super::{Best, UNREACHED};
use crate::engine::reference::State;
use crate::engine::{Engine, Shortcut, Solution, Wanted};
use crate::model::{Cell, Question, Route, Stop, Verb, WayId};
use crate::support::Meter;

/// Set in the inventory of an entry that was marked when it was queued.
const MARKED: u32 = 1 << 31;
const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    position: u32,
    inventory: u32,
    /// Its index in the trail, if one is kept.
    parent: u32,
}

struct Paths<'a, 'b, M> {
    stepper: &'a mut Stepper<'b>,
    frame: &'a Frame,
    layers: Layers<M>,
    queue: Buckets<Entry>,
    compass: Option<Compass>,
    marks_early: bool,
    budget: i64,
    /// Each state expanded, if a route is wanted.
    trail: Option<Vec<Entry>>,
    /// By position, if every cell's cost is wanted.
    arrivals: Vec<i64>,
    successors: Successors,
    best: Best,
}

/// Whether it can answer the question. It judges pickups only by whether their cells are reached.
pub fn suits(stepper: &Stepper, wanted: Wanted) -> bool {
    let bound = &stepper.board.bound;
    let is_conditional_score = |clause: &crate::model::Clause| {
        matches!(clause.verb, Verb::Gives(stock) if bound.ask.scores(stock.slot(0)))
            && (!clause.is_unconditional() || clause.expr.constant().is_none())
    };
    stepper.packing.walkers() == 1
        && (!bound.judges_each(wanted) || bound.every_state_counts() && !bound.clauses().any(is_conditional_score))
}

pub fn search(
    stepper: &mut Stepper,
    starts: &[State],
    ranking: Option<Ranking>,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Option<Solution>, Stop> {
    let Some(frame) = Frame::new(stepper, meter)? else { return Ok(None) };
    match ranking.map_or(0, |ranking| ranking.field.most) {
        ..255 => Paths::<u8>::solve(stepper, &frame, starts, ranking, wanted, meter),
        255..0xffff_fff0 => Paths::<u32>::solve(stepper, &frame, starts, ranking, wanted, meter),
        _ => return Ok(None),
    }
    .map(Some)
}

impl<'a, 'b, M: Mark> Paths<'a, 'b, M> {
    fn solve(
        stepper: &'a mut Stepper<'b>,
        frame: &'a Frame,
        starts: &[State],
        ranking: Option<Ranking>,
        wanted: Wanted,
        meter: &mut Meter,
    ) -> Result<Solution, Stop> {
        let (board, packing) = (stepper.board, stepper.packing);
        let judges_each = board.bound.judges_each(wanted);
        let compass =
            if judges_each || !board.bound.ask.costs && ranking.is_some() { None } else { Compass::new(board, frame) };
        stepper.expand_twins_once(true);
        let mut paths = Self {
            stepper,
            frame,
            layers: Layers::new(packing.width, ranking),
            queue: Buckets::new(),
            compass,
            marks_early: compass.is_none() && cost_is_the_cell_s_own(board),
            budget: board.bound.ask.budget.unwrap_or(i64::MAX),
            trail: (wanted == Wanted::Route && !judges_each).then(Vec::new),
            arrivals: meter.filled(UNREACHED, if judges_each { frame.classes.len() } else { 0 })?,
            successors: Successors::default(),
            best: Best::new(board, packing, wanted),
        };
        for start in starts {
            let (position, holding) = (
                frame.position(start.walkers[0]),
                paths.layers.holding(&packing.inventory(board, start), frame, meter)?,
            );
            paths.offer(position, holding, paths.distance(position), NO_PARENT, false, meter)?;
        }
        let finished = if compass.is_some() { paths.run::<true>(meter) } else { paths.run::<false>(meter) };
        finished.map_err(|stop| stop.with(|exhausted| exhausted.at_least = paths.best.at_least(paths.queue.cost)))?;

        let mut solution = Solution::new(Engine::Paths, paths.best.answer());
        solution.note(Shortcut::Dominance, paths.layers.shares_layers());
        solution.note(Shortcut::Compass, compass.is_some());
        solution.note(Shortcut::EarlyMarks, paths.marks_early);
        if judges_each {
            paths.judge_each(&mut solution, wanted)?;
        } else if let Some(last) = paths.best.state().filter(|_| paths.trail.is_some()) {
            solution.route = Some(paths.route(last, meter)?);
        }
        Ok(solution)
    }

    fn distance(&self, position: u32) -> i64 {
        self.compass.filter(|_| position != 0).map_or(0, |compass| compass.distance(self.frame.coordinates(position)))
    }

    /// Queues a state whose cost and distance to go come to `more` than the current one's.
    #[inline(always)]
    fn offer(
        &mut self,
        position: u32,
        holding: Holding,
        more: i64,
        parent: u32,
        loses_rank: bool,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let mark = &mut self.layers.marks[holding.layer_start + position as usize];
        if holding.rank <= (*mark).into() {
            return Ok(());
        }
        if more > self.budget - self.queue.cost {
            self.stepper.note_excess(self.frame.cell(position));
            return Ok(());
        }
        let mut entry = Entry { position, inventory: holding.id, parent };
        if loses_rank && more == 0 {
            // Letting the higher ranks spread first spares most cells a second visit.
            return self.queue.defer(entry, meter);
        }
        if self.marks_early || more == 0 {
            *mark = M::of(holding.rank);
            entry.inventory |= MARKED;
        }
        self.queue.push(more, entry, meter)
    }

    fn run<const LED: bool>(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (frame, compass) = (self.frame, self.compass.unwrap_or_default());
        let weighs_costs = self.stepper.board.bound.ask.costs;
        let (classes, near) = (&frame.classes[..], &frame.near[..]);
        while let Some(entry) = self.queue.pop(meter) {
            let (position, id) = (entry.position, entry.inventory & !MARKED);
            let holding = self.layers.holdings[id as usize];
            if entry.inventory & MARKED == 0 {
                let mark = &mut self.layers.marks[holding.layer_start + position as usize];
                if holding.rank <= (*mark).into() {
                    continue;
                }
                *mark = M::of(holding.rank);
            } else if !weighs_costs && holding.rank < self.layers.marks[holding.layer_start + position as usize].into()
            {
                // Since cost does not matter, a higher rank that came later outranks it all the same.
                continue;
            }
            meter.visit()?;
            let mut parent = NO_PARENT;
            if let Some(trail) = &mut self.trail {
                parent = u32::try_from(trail.len()).map_err(|_| Stop::from(crate::support::Limit::Memory))?;
                meter.push(trail, Entry { inventory: id, ..entry })?;
            }
            if let Some(arrival) = self.arrivals.get_mut(position as usize) {
                *arrival = self.queue.cost.min(*arrival);
            }
            let mut stand =
                self.layers.stands[id as usize * frame.class_count + usize::from(classes[position as usize])];
            if !stand.is_ordinary {
                if !stand.is_known {
                    stand = self.layers.work_out_stand(id, position, frame, self.stepper, meter)?;
                }
                if stand.meets_goal && self.best.record(self.layers.inventories.get(id), self.queue.cost, parent)? {
                    break;
                }
                if stand.has_other_steps {
                    self.take_other_steps(position, id, parent, meter)?;
                }
                if !stand.has_near_steps {
                    continue;
                }
            }
            let (row, column) = if LED { frame.coordinates(position) } else { (0, 0) };
            let distance = if LED { compass.distance((row, column)) } else { 0 };
            for step in near {
                let to = position.wrapping_add(step.distance);
                let index = (stand.row + step.column) as usize + usize::from(classes[to as usize]);
                let mut transition = self.layers.transitions[index];
                if transition.to.rank <= self.layers.marks[transition.to.layer_start + to as usize].into() {
                    continue;
                }
                if transition.is_unseen() {
                    transition = self.layers.work_out_transition(id, position, step, frame, self.stepper, meter)?;
                    self.layers.transitions[index] = transition;
                }
                let farther =
                    if LED { compass.distance((row + step.offset.0, column + step.offset.1)) - distance } else { 0 };
                self.offer(
                    to,
                    transition.to,
                    transition.cost.saturating_add(farther),
                    parent,
                    LED && transition.to.rank < holding.rank,
                    meter,
                )?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn take_other_steps(&mut self, position: u32, id: u32, parent: u32, meter: &mut Meter) -> Result<(), Stop> {
        let (mut successors, distance) = (std::mem::take(&mut self.successors), self.distance(position));
        successors.clear();
        self.stepper.expand(
            0,
            self.frame.cell(position),
            self.layers.inventories.get(id),
            &self.frame.far,
            &mut successors,
            meter,
        )?;
        for (successor, inventory) in successors.iter() {
            let (to, holding) = (self.frame.position(successor.to), self.layers.holding(inventory, self.frame, meter)?);
            self.offer(to, holding, successor.cost.saturating_add(self.distance(to) - distance), parent, false, meter)?;
        }
        self.successors = successors;
        Ok(())
    }

    fn judge_each(&self, solution: &mut Solution, wanted: Wanted) -> Result<(), Stop> {
        let board = self.stepper.board;
        let arrival = |cell: Cell| self.arrivals[self.frame.position(cell) as usize];
        if let (Question::Reachable(_), Some(_)) = (board.bound.ask.question, solution.answer) {
            let cells = board
                .cells_where(|kind| board.bound.scoring(kind).next().is_some())
                .into_iter()
                .filter(|&cell| arrival(cell) != UNREACHED);
            let taken = cells
                .flat_map(|cell| board.bound.scoring(board.kind_index(cell)).map(move |clause| (cell, clause.rule)));
            solution.answer = Some(super::total(board, taken)?);
        }
        if wanted == Wanted::Reach {
            solution.set_arrivals(board.grid().topology.all().map(arrival).collect());
        }
        Ok(())
    }

    fn route(&mut self, last: u32, meter: &mut Meter) -> Result<Route, Stop> {
        let (trail, frame) = (self.trail.as_deref().unwrap_or_default(), self.frame);
        let ways: Vec<WayId> = self.stepper.board.bound.table.way_ids().collect();
        self.stepper.expand_twins_once(false);
        let (mut steps, mut entry) = (Vec::new(), trail[last as usize]);
        while entry.parent != NO_PARENT {
            let (before, inventories) = (trail[entry.parent as usize], &self.layers.inventories);
            self.successors.clear();
            self.stepper.expand(
                0,
                frame.cell(before.position),
                inventories.get(before.inventory),
                &ways,
                &mut self.successors,
                meter,
            )?;
            let matching = self.successors.iter().filter(|&(successor, inventory)| {
                successor.to == frame.cell(entry.position) && inventory == inventories.get(entry.inventory)
            });
            steps.extend(
                matching.min_by_key(|(successor, _)| successor.cost).expect("the search took this step").0.step(),
            );
            entry = before;
        }
        steps.reverse();
        Ok(Route { starts: vec![frame.cell(entry.position)], steps })
    }
}
