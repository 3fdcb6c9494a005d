//! Subsets of the pickups (Held and Karp), for the most that one walker can collect within a budget.
//!
//! No step reads an item and more never undoes the goal, so the way between two pickups is simply the shortest, and
//! taking others along it does no harm. That leaves a table of the cheapest order for each set of pickups and last of
//! them, which takes n² · 2ⁿ steps and no hashing. Sets are settled in numerical order, so each after its subsets.

use super::Plays;
use super::hashed::{FAR, JunctionId, Junctions, Relaxed, goal_junctions, members};
use crate::engine::search::{Cost, Queue, Space};
use crate::engine::stepper::Stepper;
use crate::model::{Route, Stop, Verb};
use crate::support::Meter;
use std::ops::Range;

/// Costs in the table stay below this, so that two can be added.
const NONE: u32 = u32::MAX / 2;
pub const LARGEST_SUBSET_BUDGET: i64 = NONE as i64;

pub const MOST_SUBSET_PICKUPS: usize = 24;
/// Bytes for so many, and a little more.
pub const LARGEST_SUBSET_TABLE: usize = 100 << MOST_SUBSET_PICKUPS;

type Set = u64;

pub struct Sets(Range<Set>);

impl Queue for Sets {
    type Entry = Set;

    fn pop(&mut self, _: &mut Meter) -> Option<Set> {
        self.0.next()
    }

    fn priority(&self) -> Cost {
        0
    }
}

/// How a play ends.
#[derive(Clone, Copy)]
struct Ending {
    /// With none, it takes no pickup.
    last: Option<usize>,
    at: JunctionId,
}

pub struct Subsets<'a, 'w> {
    stepper: &'a mut Stepper<'w>,
    junctions: Junctions,
    relaxed: Relaxed,
    budget: Cost,
    start: JunctionId,
    /// For each pickup, a doorway onto it.
    pickups: Vec<u32>,
    /// To each pickup, from the start; and to each, from each.
    from_start: Vec<u32>,
    between: Vec<u32>,
    /// Where a play may end, with the cost to there from each junction.
    ends: Vec<(JunctionId, Vec<Cost>)>,
    /// For each set of pickups and last of them, the least cost within the budget.
    costs: Vec<u32>,
    /// The inventory at the start, and that of the set last settled.
    at_first: Vec<u64>,
    inventory: Vec<u64>,
}

impl<'a, 'w> Subsets<'a, 'w> {
    pub fn new(stepper: &'a mut Stepper<'w>, meter: &mut Meter) -> Result<Self, Stop> {
        let (world, junctions) = (stepper.world, Junctions::new(stepper, meter)?);
        let start = junctions.id(world.starts.cells[0]);
        let mut pickups: Vec<u32> = (0..junctions.doorways.len() as u32).collect();
        let junction_of = |&doorway: &u32| junctions.doorways[doorway as usize].junction;
        pickups.retain(|doorway| {
            let clauses = &world.kind(junctions.cells[junction_of(doorway) as usize]).clauses;
            junction_of(doorway) != start && clauses.iter().any(|clause| clause.verb != Verb::Costs)
        });
        // Waiting on a pickup is a doorway that takes nothing.
        pickups.retain(|&doorway| {
            stepper.actions[junctions.doorways[doorway as usize].action as usize].fixed_cost.is_none()
        });
        pickups.sort_by_key(junction_of);
        pickups.dedup_by_key(|doorway| junction_of(doorway));
        let sets = 1_usize.checked_shl(pickups.len().min(64) as u32).unwrap_or(usize::MAX);
        let costs = meter.filled(NONE, sets.saturating_mul(pickups.len()))?;

        let mut relaxed = Relaxed::new(&junctions, stepper, meter)?;
        let (mut from_start, mut between, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for pickup in &pickups {
            let costs = relaxed.towards(&[junction_of(pickup)], meter)?;
            let from = |junction: JunctionId| costs[junction as usize].min(NONE.into()) as u32;
            from_start.push(from(start));
            between.extend(pickups.iter().map(junction_of).map(from));
        }
        for end in goal_junctions(&junctions, stepper) {
            ends.push((end, relaxed.towards(&[end], meter)?));
        }
        let budget = world.bound.ask.budget.expect("the planner found a budget") as Cost;
        let (at_first, inventory) = Default::default();
        Ok(Self {
            stepper,
            junctions,
            relaxed,
            budget,
            start,
            pickups,
            from_start,
            between,
            ends,
            costs,
            at_first,
            inventory,
        })
    }

    fn junction(&self, pickup: usize) -> JunctionId {
        self.junctions.doorways[self.pickups[pickup] as usize].junction
    }

    fn cost(&self, set: Set, last: usize) -> u32 {
        self.costs[set as usize * self.pickups.len() + last]
    }

    fn take_pickups(&mut self, set: Set, meter: &mut Meter) -> Result<(), Stop> {
        self.inventory.clone_from(&self.at_first);
        for pickup in members(set) {
            let doorway = self.junctions.doorways[self.pickups[pickup] as usize];
            self.stepper.apply(doorway.action, doorway.passage, &self.inventory, meter)?;
            self.inventory.copy_from_slice(&self.stepper.after);
        }
        Ok(())
    }

    /// A way to meet the goal within the budget, having taken the set whose inventory is in hand.
    fn ending(&self, set: Set) -> Result<Option<Ending>, Stop> {
        for (at, costs) in &self.ends {
            let fits = |from: JunctionId, so_far: u32| {
                costs[from as usize] < FAR && Cost::from(so_far) + costs[from as usize] <= self.budget
            };
            let last = members(set).find(|&last| fits(self.junction(last), self.cost(set, last)));
            let is_in_reach = last.is_some() || set == 0 && fits(self.start, 0);
            if is_in_reach && self.stepper.goal_holds(0, self.junctions.cells[*at as usize], &self.inventory)? {
                return Ok(Some(Ending { last, at: *at }));
            }
        }
        Ok(None)
    }

    /// The junctions of a set's pickups, in their cheapest order.
    fn order(&self, mut set: Set, mut last: Option<usize>) -> Vec<JunctionId> {
        let mut order = Vec::new();
        while let Some(pickup) = last {
            order.push(self.junction(pickup));
            set ^= 1 << pickup;
            let between = &self.between[pickup * self.pickups.len()..];
            last = members(set).min_by_key(|&before| self.cost(set, before) + between[before]);
        }
        order.reverse();
        order
    }
}

impl Space for Subsets<'_, '_> {
    type Queue = Sets;
    type State = Set;

    fn settle(&mut self, set: Set, meter: &mut Meter) -> Result<Option<Set>, Stop> {
        let count = self.pickups.len();
        meter.work(count)?;
        let mut is_in_budget = set == 0;
        for last in members(set) {
            let before = &self.costs[(set ^ 1 << last) as usize * count..][..count];
            let via =
                before.iter().zip(&self.between[last * count..]).map(|(cost, more)| cost + more).fold(NONE, u32::min);
            let cost = if set == 1 << last { self.from_start[last] } else { via };
            if Cost::from(cost) <= self.budget {
                self.costs[set as usize * count + last] = cost;
                is_in_budget = true;
            }
        }
        if !is_in_budget {
            return Ok(None);
        }
        meter.visit()?;
        self.take_pickups(set, meter)?;
        Ok(Some(set))
    }

    fn expand(&mut self, _: Set, _: &mut Sets, _: &mut Meter) -> Result<(), Stop> {
        Ok(())
    }
}

impl Plays for Subsets<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Sets, Stop> {
        self.stepper.for_each_start(meter, |_, _, _| Ok(()))?;
        self.at_first = self.stepper.after.clone();
        Ok(Sets(0..1 << self.pickups.len()))
    }

    fn meets_goal(&mut self, &set: &Set, _: &mut Meter) -> Result<bool, Stop> {
        Ok(self.ending(set)?.is_some())
    }

    fn inventory(&self, _: &Set) -> &[u64] {
        &self.inventory
    }

    /// A set stands for no play but its own: its supersets are in the queue already.
    fn upper_bound(&self) -> Option<&[u64]> {
        Some(&self.inventory)
    }

    fn route(&mut self, &set: &Set, meter: &mut Meter) -> Result<Option<Route>, Stop> {
        self.take_pickups(set, meter)?;
        let ending = self.ending(set)?.expect("this set met the goal");
        let mut route = Route { starts: self.stepper.world.starts.cells.clone(), steps: Vec::new() };
        let mut here = self.start;
        for target in self.order(set, ending.last).into_iter().chain([ending.at]) {
            self.relaxed.towards(&[target], meter)?;
            while here != target {
                let doorway = self.relaxed.onward[here as usize];
                self.junctions.add_steps(self.stepper, 0, (here, doorway), &mut route.steps, meter)?;
                here = self.junctions.doorways[doorway as usize].junction;
            }
        }
        Ok(Some(route))
    }
}
