//! Strongly connected components, for pickups on a grid where some steps are one-way and cost does not matter.
//!
//! If items only pile up and more never hurts, a play loses nothing by taking every pickup from which it can come back.
//! So it sweeps its **district**, the cells that it can both reach and return from, and the only choice is by which step
//! to leave. A state is an arrival in a district. They are taken depth first, as branch and bound: all that lies beyond
//! a state is its upper bound.

mod chart;

use super::Plays;
use crate::engine::Landing;
use crate::engine::search::{Cost, Queue, Space, StateSet};
use crate::engine::stepper::Stepper;
use crate::model::{Cell, Route, Step, Stop};
use crate::support::{Limit, Meter};
use chart::Chart;
use rustc_hash::FxHashSet;

type ArrivalId = u32;

pub struct Stack(Vec<ArrivalId>);

impl Queue for Stack {
    type Entry = ArrivalId;

    fn pop(&mut self, _: &mut Meter) -> Option<ArrivalId> {
        self.0.pop()
    }

    fn priority(&self) -> Cost {
        0
    }
}

/// Which pickups to gather.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bounds {
    District,
    AllInReach,
}

#[derive(Default)]
struct Arrivals {
    /// For each, the arrival before it and the step that left that one's district.
    parents: Vec<Option<(ArrivalId, Landing)>>,
    stack: Vec<ArrivalId>,
}

pub struct Districts<'a, 'w> {
    stepper: &'a mut Stepper<'w>,
    chart: Chart,
    states: StateSet,
    arrivals: Arrivals,
    /// What has been gathered for the state last settled.
    inventory: Vec<u64>,
}

impl Arrivals {
    /// The arrival on a cell with the inventory that the stepper has just left.
    fn add(
        &mut self,
        states: &mut StateSet,
        stepper: &mut Stepper,
        cell: Cell,
        parent: Option<(ArrivalId, Landing)>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        stepper.packing.set_cell(&mut stepper.after, 0, cell);
        if let (id, true) = states.insert(&stepper.after, meter)? {
            meter.push(&mut self.parents, parent)?;
            meter.push(&mut self.stack, id)?;
        }
        Ok(())
    }
}

impl<'a, 'w> Districts<'a, 'w> {
    pub fn new(stepper: &'a mut Stepper<'w>, meter: &mut Meter) -> Result<Self, Stop> {
        Ok(Self {
            chart: Chart::new(stepper, meter)?,
            states: StateSet::new(stepper.packing.width),
            arrivals: Arrivals::default(),
            inventory: Vec::new(),
            stepper,
        })
    }

    /// Takes pickups from an arrival on, until no more turn up. With `steps` it walks to each, and gives the cell on
    /// which that ends.
    fn gather(
        &mut self,
        id: ArrivalId,
        bounds: Bounds,
        mut steps: Option<&mut Vec<Step>>,
        meter: &mut Meter,
    ) -> Result<Cell, Stop> {
        let Self { stepper, chart, states, inventory, .. } = self;
        states.get(id).clone_into(inventory);
        let mut here = stepper.packing.cell(inventory, 0);
        stepper.packing.set_cell(inventory, 0, Cell::OUTSIDE);
        // Where no cell can be entered twice, the inventory does not say what has been taken.
        let mut taken = FxHashSet::default();
        loop {
            chart.draw(stepper, here, inventory, meter)?;
            if bounds == Bounds::District {
                chart.narrow_to_district(meter)?;
            }
            let mut is_wanted = vec![false; chart.cells.len()];
            let mut pickups = 0;
            for edge in chart.edges.iter().filter(|edge| edge.gains) {
                let Landing { from, to, .. } = edge.landing;
                if chart.is_within(from) && chart.is_within(to) && taken.insert(to) {
                    is_wanted[chart.number(to)] = true;
                    pickups += 1;
                    if stepper.step(0, edge.landing, inventory, meter)?.is_some() {
                        inventory.copy_from_slice(&stepper.after);
                    }
                }
            }
            if pickups == 0 {
                return Ok(here);
            }
            let Some(steps) = &mut steps else { continue };
            for _ in 0..pickups {
                for landing in chart.way(here, |edge| edge.gains && is_wanted[chart.number(edge.landing.to)], meter)? {
                    meter.push(steps, landing.step(0))?;
                    here = landing.to;
                }
                is_wanted[chart.number(here)] = false;
            }
        }
    }

    /// A cell within bounds at which the goal holds, with what has been gathered.
    fn goal_cell(&self) -> Result<Option<Cell>, Stop> {
        for &cell in self.chart.cells.iter().filter(|&&cell| self.chart.is_within(cell)) {
            if self.stepper.goal_holds(0, cell, &self.inventory)? {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }
}

impl Space for Districts<'_, '_> {
    type Queue = Stack;
    type State = ArrivalId;

    fn settle(&mut self, id: ArrivalId, meter: &mut Meter) -> Result<Option<ArrivalId>, Stop> {
        meter.visit()?;
        self.gather(id, Bounds::AllInReach, None, meter)?;
        Ok(self.goal_cell()?.and(Some(id)))
    }

    /// It goes on from the district that `meets_goal` has swept.
    fn expand(&mut self, id: ArrivalId, stack: &mut Stack, meter: &mut Meter) -> Result<(), Stop> {
        std::mem::swap(&mut stack.0, &mut self.arrivals.stack);
        for landing in self.chart.edges.iter().map(|edge| edge.landing) {
            if self.chart.is_within(landing.from) && !self.chart.is_within(landing.to) {
                self.stepper.step(0, landing, &self.inventory, meter)?;
                self.arrivals.add(&mut self.states, self.stepper, landing.to, Some((id, landing)), meter)?;
            }
        }
        std::mem::swap(&mut stack.0, &mut self.arrivals.stack);
        Ok(())
    }
}

impl Plays for Districts<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Stack, Stop> {
        self.stepper.for_each_start(meter, |stepper, walkers, meter| {
            Ok(self.arrivals.add(&mut self.states, stepper, walkers[0], None, meter)?)
        })?;
        Ok(Stack(std::mem::take(&mut self.arrivals.stack)))
    }

    fn meets_goal(&mut self, &id: &ArrivalId, meter: &mut Meter) -> Result<bool, Stop> {
        self.gather(id, Bounds::District, None, meter)?;
        Ok(self.goal_cell()?.is_some())
    }

    fn inventory(&self, _: &ArrivalId) -> &[u64] {
        &self.inventory
    }

    fn upper_bound(&self) -> Option<&[u64]> {
        Some(&self.inventory)
    }

    fn route(&mut self, &last: &ArrivalId, meter: &mut Meter) -> Result<Option<Route>, Stop> {
        // Each arrival of the play, with the step by which it leaves that district.
        let before = |&(id, _): &(ArrivalId, _)| self.arrivals.parents[id as usize].map(|(id, exit)| (id, Some(exit)));
        let mut stages = meter.collect(std::iter::successors(Some((last, None)), before))?;
        stages.reverse();
        let mut route =
            Route { starts: vec![self.stepper.packing.cell(self.states.get(stages[0].0), 0)], steps: Vec::new() };
        for (id, exit) in stages {
            let here = self.gather(id, Bounds::District, Some(&mut route.steps), meter)?;
            // The chart starts from here, so this is the goal cell if it can be.
            let end = match exit {
                Some(exit) => exit.from,
                None => self.goal_cell()?.expect("this district met the goal"),
            };
            let way =
                if end == here { Vec::new() } else { self.chart.way(here, |edge| edge.landing.to == end, meter)? };
            for landing in way.into_iter().chain(exit) {
                meter.push(&mut route.steps, landing.step(0))?;
            }
        }
        Ok(Some(route))
    }
}
