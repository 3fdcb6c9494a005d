//! The states of a case and the moves between them: single steps, or stretches between places.

use super::UNREACHED;
use super::places::{PlaceIndex, Places};
use super::stepper::{Stepper, Successor, Successors};
use crate::engine::demand::{gate, growing};
use crate::engine::reference::State;
use crate::model::{Cell, Fault, Route, Step, Stop, Verb, WayId};
use crate::support::Meter;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub struct Space<'a, 'b> {
    pub stepper: &'a mut Stepper<'b>,
    pub places: Option<Places>,
    /// A move goes on through places where nothing happens.
    pub passes_over: bool,
    ways: Vec<WayId>,
    goal_is_positional: bool,
    inventory: Vec<u64>,
    reach: Reach,
}

/// The cheapest ways over the places from one of them, with one inventory.
#[derive(Default)]
struct Reach {
    /// By doorway: the cost before its step, and the place from which it is approached.
    approaches: Vec<(i64, PlaceIndex)>,
    /// By place: its cost, and the doorway that gave it.
    arrivals: Vec<(i64, u32)>,
    queue: BinaryHeap<Reverse<(i64, u32)>>,
    /// For each successor, its last doorway.
    doorways: Vec<u32>,
}

impl<'a, 'b> Space<'a, 'b> {
    pub fn new(stepper: &'a mut Stepper<'b>, places: Option<Places>) -> Self {
        let bound = &stepper.board.bound;
        let (ways, goal_is_positional) = (bound.table.way_ids().collect(), bound.goal_is_positional());
        Self {
            inventory: vec![0; stepper.packing.width],
            stepper,
            places,
            passes_over: false,
            ways,
            goal_is_positional,
            reach: Reach::default(),
        }
    }

    /// Lets moves pass over idle places if that is sound. With several walkers it is so only if a step that changes
    /// nothing can always be put off: it stays legal, idle and as cheap whatever the others do meanwhile.
    pub fn pass_over_idle_places(&mut self) {
        let (packing, of) = (self.stepper.packing, growing(|_| true));
        let can_wait = |clause: &crate::model::Clause| match clause.verb {
            Verb::Needs => !gate(clause).estimate(&of).truth().may_fall && (!clause.once || clause.is_unconditional()),
            _ => !clause.reads(|term| term.is_inventory()),
        };
        self.passes_over = self.places.is_some()
            && (packing.walkers() == 1 || packing.only_rises && self.stepper.board.bound.clauses().all(can_wait));
    }

    pub fn pack(&self, state: &State) -> Vec<u64> {
        let mut words = self.stepper.packing.inventory(self.stepper.board, state);
        state.walkers.iter().zip(0..).for_each(|(&cell, walker)| self.stepper.packing.place(&mut words, walker, cell));
        words
    }

    pub fn positions(&self, state: &[u64]) -> impl Iterator<Item = Cell> {
        (0..self.stepper.packing.walkers()).map(move |walker| self.stepper.packing.position(state, walker))
    }

    pub fn is_at_rest(&self, state: &[u64]) -> bool {
        self.stepper.packing.slide(state).is_none()
    }

    pub fn meets_goal(&self, state: &[u64]) -> Result<bool, Fault> {
        let mut failing = self
            .positions(state)
            .take_while(|_| self.is_at_rest(state))
            .map(|here| self.stepper.goal_holds(here, state));
        failing.find(|holds| *holds != Ok(true)).unwrap_or(Ok(self.is_at_rest(state)))
    }

    /// The cost after a successor, or `None` if that is over the budget.
    #[inline]
    pub fn cost_after(&self, cost: i64, successor: &Successor) -> Option<i64> {
        let most = self.stepper.board.bound.ask.budget.unwrap_or(i64::MAX).min(UNREACHED - 1);
        let cost = cost.checked_add(successor.cost).filter(|&cost| cost <= most);
        if cost.is_none() {
            self.stepper.note_excess(successor.to);
        }
        cost
    }

    pub fn expand(&mut self, state: &[u64], out: &mut Successors, meter: &mut Meter) -> Result<(), Stop> {
        out.clear();
        (0..self.stepper.packing.walkers()).try_for_each(|walker| self.expand_walker(state, walker, out, meter))
    }

    fn expand_walker(
        &mut self,
        state: &[u64],
        walker: u32,
        out: &mut Successors,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let (packing, known) = (self.stepper.packing, out.list.len());
        let from = packing.position(state, walker);
        self.inventory.copy_from_slice(state);
        packing.place(&mut self.inventory, walker, Cell::OUTSIDE);
        meter.work(packing.width)?;
        match self.places {
            None => self.stepper.expand(walker, from, &self.inventory, &self.ways, out, meter)?,
            Some(_) => self.expand_places(walker, from, out, meter)?,
        }
        for (successor, words) in out.list.iter().zip(out.words.chunks_exact_mut(packing.width)).skip(known) {
            packing.place(words, walker, successor.to);
        }
        Ok(())
    }

    fn expand_places(&mut self, walker: u32, from: Cell, out: &mut Successors, meter: &mut Meter) -> Result<(), Stop> {
        let Self { stepper, places: Some(places), reach, inventory, .. } = self else { return Ok(()) };
        reach.approaches.clear();
        reach.approaches.resize(places.doorways.len(), (UNREACHED, 0));
        reach.arrivals.clear();
        reach.arrivals.resize(places.cells.len(), (UNREACHED, 0));
        reach.doorways.clear();
        reach.queue.clear();
        meter.work(places.doorways.len())?;
        reach.leave(places, places.index(from), 0, 0);
        while let Some(Reverse((before, index))) = reach.queue.pop() {
            if before > reach.approaches[index as usize].0 {
                continue;
            }
            let doorway = &places.doorways[index as usize];
            let Some(more) = stepper.apply(doorway.action, doorway.passage, inventory)? else { continue };
            let (to, cost) = (doorway.passage.to, before.saturating_add(more));
            if self.passes_over && cost < super::places::LARGEST_COST && stepper.after.iter().eq(inventory.iter()) {
                if cost >= reach.arrivals[doorway.place as usize].0 {
                    continue;
                }
                reach.leave(places, doorway.place, cost, index);
                if !self.goal_is_positional || stepper.board.kind(to).goal.is_false() {
                    continue;
                }
            }
            out.scores.extend(stepper.scored.iter().map(|&rule| (out.list.len(), rule)));
            out.add(Successor { walker, travel: None, to, cost }, &stepper.after, meter)?;
            reach.doorways.push(index);
        }
        Ok(())
    }

    /// The play that goes through these states, each a successor of the one before.
    pub fn route(&mut self, states: &[&[u64]], meter: &mut Meter) -> Result<Route, Stop> {
        self.stepper.expand_twins_once(false);
        let mut route = Route { starts: self.positions(states[0]).collect(), steps: Vec::new() };
        let mut out = Successors::default();
        for pair in states.windows(2) {
            let cheapest = |out: &Successors| {
                out.iter()
                    .enumerate()
                    .filter(|(_, (_, state))| *state == pair[1])
                    .min_by_key(|(_, (successor, _))| successor.cost)
                    .map(|(index, _)| index)
            };
            self.expand(pair[0], &mut out, meter)?;
            let successor = out.list[cheapest(&out).expect("the search made this move")];
            route.steps.extend(successor.step());
            if self.places.is_some() {
                out.clear();
                self.expand_walker(pair[0], successor.walker, &mut out, meter)?;
                let last = self.reach.doorways[cheapest(&out).expect("this walker made it")];
                route.steps.extend(self.stretches_to(
                    last,
                    successor.walker,
                    self.stepper.packing.position(pair[0], successor.walker),
                    meter,
                )?);
            }
        }
        Ok(route)
    }

    /// The steps by which the last expansion came from `from` through a doorway.
    fn stretches_to(
        &mut self,
        mut doorway: u32,
        walker: u32,
        from: Cell,
        meter: &mut Meter,
    ) -> Result<Vec<Step>, Stop> {
        let places = self.places.as_mut().expect("only places have doorways");
        let mut stretches = Vec::new();
        loop {
            let place = self.reach.approaches[doorway as usize].1;
            stretches.push(places.steps(self.stepper, walker, place, doorway, meter)?);
            if place == places.index(from) {
                return Ok(stretches.into_iter().rev().flatten().collect());
            }
            doorway = self.reach.arrivals[place as usize].1;
        }
    }
}

impl Reach {
    #[inline]
    fn leave(&mut self, places: &Places, place: PlaceIndex, cost: i64, doorway: u32) {
        self.arrivals[place as usize] = (cost, doorway);
        for stretch in &places.stretches[place as usize] {
            let approach = &mut self.approaches[stretch.doorway as usize];
            if cost + stretch.cost < approach.0 {
                *approach = (cost + stretch.cost, place);
                self.queue.push(Reverse((cost + stretch.cost, stretch.doorway)));
            }
        }
    }
}
