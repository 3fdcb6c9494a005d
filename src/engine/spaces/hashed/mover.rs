//! The moves between whole states: single steps, walks between junctions, or walks from push to push.

use super::itineraries::Itineraries;
use super::junctions::{DEAREST_WALK, JunctionId, Junctions, Walk};
use crate::engine::search::{Cost, Distances, Heap, Next, TOO_DEAR, UNREACHED};
use crate::engine::spaces::Pushes;
use crate::engine::stepper::{Stepper, Successor, Successors};
use crate::model::{Cell, Fault, Route, Stop, WayId};
use crate::support::Meter;

pub struct Mover<'a, 'w> {
    pub stepper: &'a mut Stepper<'w>,
    pub contraction: Option<Contraction>,
    pushes: Option<Pushes>,
    ways: Vec<WayId>,
    inventory: Vec<u64>,
}

pub struct Contraction {
    pub junctions: Junctions,
    /// A move goes on through junctions where nothing happens.
    passes_over: bool,
    /// They give the moves quicker, but not the walks.
    itineraries: Option<Itineraries>,
    goal_is_positional: bool,
    // Of the last expansion. By doorway: the cost before its step, and the junction from which it is approached.
    distances: Distances<Heap<u32>>,
    approached_from: Vec<JunctionId>,
    /// By junction: its cost, and the doorway that gave it.
    arrivals: Vec<(Cost, u32)>,
    /// For each successor, its last doorway.
    last_doorways: Vec<u32>,
}

impl<'a, 'w> Mover<'a, 'w> {
    pub fn by_steps(stepper: &'a mut Stepper<'w>) -> Self {
        let ways = stepper.world.bound.table.way_ids().collect();
        Self { inventory: vec![0; stepper.packing.width], stepper, contraction: None, pushes: None, ways }
    }

    pub fn by_pushes(stepper: &'a mut Stepper<'w>, pushes: Pushes) -> Self {
        Self { pushes: Some(pushes), ..Self::by_steps(stepper) }
    }

    pub fn by_walks(stepper: &'a mut Stepper<'w>, junctions: Junctions, meter: &mut Meter) -> Result<Self, Stop> {
        let contraction = Contraction {
            passes_over: false,
            itineraries: None,
            goal_is_positional: stepper.world.bound.goal_is_positional(),
            distances: Distances::new(junctions.doorways.len(), meter)?,
            approached_from: vec![0; junctions.doorways.len()],
            arrivals: vec![(UNREACHED, 0); junctions.cells.len()],
            last_doorways: Vec::new(),
            junctions,
        };
        Ok(Self { contraction: Some(contraction), ..Self::by_steps(stepper) })
    }

    /// Makes each move between junctions go on through those where nothing happens.
    pub fn pass_over_idle_junctions(&mut self) {
        if let Some(contraction) = &mut self.contraction {
            contraction.passes_over = true;
            contraction.itineraries = Itineraries::new(&contraction.junctions, self.stepper);
        }
    }

    pub fn junctions(&self) -> Option<&Junctions> {
        self.contraction.as_ref().map(|contraction| &contraction.junctions)
    }

    /// Where the first walker stands, on a grid that is contracted.
    pub fn junction_of(&self, state: &[u64]) -> JunctionId {
        self.junctions().expect("the grid is contracted").id(self.stepper.packing.cell(state, 0))
    }

    pub fn meets_goal(&self, state: &[u64]) -> Result<bool, Fault> {
        if self.stepper.packing.slide(state).is_some() {
            return Ok(false);
        }
        for (here, walker) in self.stepper.packing.cells(state).zip(0..) {
            if !self.stepper.goal_holds(walker, here, state)? {
                return Ok(false);
            }
        }
        Ok(true)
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
        let from = packing.cell(state, walker);
        meter.work(packing.width)?;
        self.inventory.copy_from_slice(state);
        packing.set_cell(&mut self.inventory, walker, Cell::OUTSIDE);
        match (&mut self.contraction, &mut self.pushes) {
            (None, None) => self.stepper.expand(walker, from, &self.inventory, &self.ways, out, meter)?,
            (None, Some(pushes)) => pushes.expand(self.stepper, from, &self.inventory, out, meter)?,
            (Some(contraction), _) => contraction.expand(self.stepper, walker, from, &self.inventory, out, meter)?,
        }
        for (successor, words) in out.list.iter().zip(out.words.chunks_exact_mut(packing.width)).skip(known) {
            packing.set_cell(words, walker, successor.to);
        }
        Ok(())
    }

    /// The play that goes through these states, each a successor of the one before.
    pub fn route(&mut self, states: &[&[u64]], meter: &mut Meter) -> Result<Route, Stop> {
        let packing = self.stepper.packing;
        let mut route = Route { starts: packing.cells(states[0]).collect(), steps: Vec::new() };
        let mut out = Successors::default();
        self.stepper.expands_twins_once = false;
        self.pushes.iter_mut().for_each(Pushes::keep_walks);
        self.contraction.iter_mut().for_each(|contraction| contraction.itineraries = None);
        for pair in states.windows(2) {
            let cheapest = |out: &Successors| {
                let leading_there = out.iter().enumerate().filter(|(_, (_, state))| *state == pair[1]);
                leading_there.min_by_key(|(_, (successor, _))| successor.cost).expect("the search made this move").0
            };
            self.expand(pair[0], &mut out, meter)?;
            let successor = out.list[cheapest(&out)];
            if let Some(step) = successor.step() {
                meter.push(&mut route.steps, step)?;
            }
            // Only the last walker's walks are still known, so this one's are found again.
            out.clear();
            self.expand_walker(pair[0], successor.walker, &mut out, meter)?;
            if let Some(pushes) = &self.pushes {
                pushes.add_steps(packing.cell(pair[0], 0), cheapest(&out), &mut route.steps, meter)?;
            } else if let Some(contraction) = &mut self.contraction {
                let from = contraction.junctions.id(packing.cell(pair[0], successor.walker));
                for walk in contraction.walks_to(contraction.last_doorways[cheapest(&out)], from) {
                    contraction.junctions.add_steps(self.stepper, successor.walker, walk, &mut route.steps, meter)?;
                }
            }
        }
        Ok(route)
    }
}

impl Contraction {
    /// Adds the inventories that one walker's walks lead to, cheapest first.
    fn expand(
        &mut self,
        stepper: &mut Stepper,
        walker: u32,
        from: Cell,
        inventory: &[u64],
        out: &mut Successors,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let Self {
            junctions,
            passes_over,
            goal_is_positional,
            distances,
            approached_from,
            arrivals,
            last_doorways,
            ..
        } = self;
        let first = junctions.id(from);
        last_doorways.clear();
        if let Some(itineraries) = &mut self.itineraries
            && let Some(open) = itineraries.open((junctions, first), stepper, inventory, meter)?
        {
            for itinerary in open {
                let doorway = &junctions.doorways[itinerary.doorway as usize];
                if !last_doorways.contains(&itinerary.doorway)
                    && let Some(more) = stepper.apply(doorway.action, doorway.passage, inventory, meter)?
                {
                    let successor =
                        Successor { walker, travel: None, to: doorway.passage.to, cost: itinerary.cost + more };
                    out.add(successor, &stepper.after, &stepper.scored, meter)?;
                    last_doorways.push(itinerary.doorway);
                }
            }
            return Ok(());
        }
        meter.work(arrivals.len() / 8)?;
        arrivals.fill((UNREACHED, 0));
        arrivals[first as usize] = (0, 0);
        let first_walks = &junctions.walks[first as usize];
        first_walks.iter().for_each(|walk| approached_from[walk.doorway as usize] = first);

        let sources = first_walks.iter().map(|walk| (walk.doorway as usize, walk.cost));
        distances.search(sources, meter, |index, relaxer, meter| {
            let doorway = &junctions.doorways[index];
            let Some(more) = stepper.apply(doorway.action, doorway.passage, inventory, meter)? else {
                return Ok(Next::Skip);
            };
            let (to, cost) = (doorway.passage.to, (relaxer.cost(index) + more).min(TOO_DEAR));
            if *passes_over && cost < DEAREST_WALK && stepper.after.iter().eq(inventory) {
                if cost >= arrivals[doorway.junction as usize].0 {
                    return Ok(Next::Skip);
                }
                arrivals[doorway.junction as usize] = (cost, index as u32);
                meter.work(junctions.walks[doorway.junction as usize].len() / 4)?;
                for &Walk { doorway: next, cost } in &junctions.walks[doorway.junction as usize] {
                    if relaxer.relax(next as usize, more + cost, meter)? {
                        approached_from[next as usize] = doorway.junction;
                    }
                }
                if !*goal_is_positional || stepper.world.kind(to).goal.is_false() {
                    return Ok(Next::Expand);
                }
            }
            out.add(Successor { walker, travel: None, to, cost }, &stepper.after, &stepper.scored, meter)?;
            last_doorways.push(index as u32);
            Ok(Next::Expand)
        })
    }

    /// The walks, each a junction and a doorway, by which the last expansion came from `first` through a doorway.
    fn walks_to(&self, mut doorway: u32, first: JunctionId) -> Vec<(JunctionId, u32)> {
        let mut walks = Vec::new();
        loop {
            let junction = self.approached_from[doorway as usize];
            walks.push((junction, doorway));
            if junction == first {
                walks.reverse();
                return walks;
            }
            doorway = self.arrivals[junction as usize].1;
        }
    }
}
