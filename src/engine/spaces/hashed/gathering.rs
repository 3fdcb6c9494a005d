//! Bounds for a play that chooses among many pickups of one count: the least that it must still pay for those that it lacks, and
//! the most that it can still gather within its budget. Gates count as open, once enough has been gathered to come to them.

use super::junctions::{JunctionId, Junctions};
use super::ng_routes::{Aim, NgRoutes, Pickup, Standpoint};
use super::relaxed::{FAR, Relaxed, goal_junctions};
use super::requisites::Requisites;
use crate::engine::search::Cost;
use crate::engine::stepper::{Program, Stepper, has_flag};
use crate::model::{Cell, Expr, Reads, Scope, Stock, Stop, Term, Verb, gcd};
use crate::support::Meter;

/// The distances between more pickups take too long to find.
pub const MOST_GATHERED: usize = 400;

/// Gains are rounded up to a unit, of which the greatest has no more than so many.
const UNITS_PER_PICKUP: Cost = 16;

/// A clause of a cell that gives to the count.
struct Source {
    flag: usize,
    junction: JunctionId,
    /// It gives no more.
    gain: Cost,
}

pub struct Gathering<'w> {
    sources: Vec<Source>,
    unit: Cost,
    /// What the sources must give, if the count is not the one asked for.
    needed: Cost,
    held: Program<'w>,
    /// By junction: its cost to the goal, its costs to the sources, and a source that is on it.
    to_goal: Vec<Cost>,
    distances: Vec<Vec<Cost>>,
    source_on: Vec<Option<usize>>,
    routes: NgRoutes,
    /// Of the state in hand, by source.
    is_taken: Vec<bool>,
}

/// The most that a play could end with, and the least that it would then still pay.
pub struct Prospect {
    pub count: i64,
    pub cost_to_go: Cost,
}

impl<'w> Gathering<'w> {
    /// `None` if it would tell nothing. Only pickups may add to the count.
    pub fn new(
        junctions: &Junctions,
        stepper: &Stepper<'w>,
        stock: Stock,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        let (world, ask) = (stepper.world, stepper.world.bound.ask);
        let Some(all) = sources(junctions, stepper, stock) else { return Ok(None) };
        let held = world.held_at_first(stock) as Cost;
        let most = all.iter().fold(held + 1, |sum, source| sum.saturating_add(source.gain)).min(i64::MAX as Cost);
        let requisites = Requisites::new(junctions, world, stock, most as i64, meter)?;
        let (needed, is_asked_for) = (requisites.to_meet_goal.saturating_sub(held), ask.most() == Some(stock));
        if needed == 0 && !is_asked_for {
            return Ok(None);
        }

        let mut relaxed = Relaxed::new(junctions, stepper, meter)?;
        let to_goal = relaxed.towards(&goal_junctions(junctions, stepper), meter)?;
        let (mut sources, mut from_start) = (Vec::new(), Vec::new());
        let mut distances = vec![Vec::new(); junctions.cells.len()];
        for source in all {
            let costs = relaxed.towards(&[source.junction], meter)?;
            let nearest =
                world.starts.cells.iter().map(|&start| costs[junctions.id(start) as usize]).fold(FAR, Cost::min);
            // No play that counts takes any other.
            if nearest + to_goal[source.junction as usize] <= ask.dearest_play() {
                distances.iter_mut().zip(&costs).try_for_each(|(row, &cost)| meter.push(row, cost))?;
                from_start.push(nearest);
                sources.push(source);
            }
            meter.release(costs);
        }
        let Some(greatest) = sources.iter().map(|source| source.gain).max() else { return Ok(None) };
        let common = sources.iter().fold(0, |common, source| gcd(common, source.gain as i64)) as Cost;
        let unit = common.max(greatest.div_ceil(UNITS_PER_PICKUP));
        let pickup = |source: &Source| {
            let lacking_there = requisites.to_meet_goal.saturating_sub(requisites.to_arrive[source.junction as usize]);
            Pickup {
                gain: source.gain.div_ceil(unit) as usize,
                most_lacking: if is_asked_for { usize::MAX } else { in_units(lacking_there, unit) },
                to_goal: to_goal[source.junction as usize],
            }
        };
        let between = |from: usize, to: usize| distances[sources[from].junction as usize][to];
        let mut routes = NgRoutes::new(sources.iter().map(pickup).collect(), between, meter)?;
        let aim = if is_asked_for { Aim::MostWithin(ask.dearest_play()) } else { Aim::Amount(in_units(needed, unit)) };
        routes.prepare(&from_start, aim, meter)?;

        let mut source_on = vec![None; junctions.cells.len()];
        sources.iter().enumerate().for_each(|(index, source)| source_on[source.junction as usize] = Some(index));
        let held = Program::new(world, stepper.packing, &Expr::Term(Term::Held(stock)));
        let is_taken = vec![false; sources.len()];
        Ok(Some(Self { sources, unit, needed, held, to_goal, distances, source_on, routes, is_taken }))
    }

    pub fn count(&self, state: &[u64]) -> i64 {
        self.held.run(&Scope { words: state, ..Scope::at(Cell::OUTSIDE) }).unwrap_or(i64::MAX)
    }

    /// Takes a state in hand, and gives what the sources that are taken could give, and what the others could.
    fn read(&mut self, state: &[u64]) -> (Cost, Cost) {
        let (mut gathered, mut left): (Cost, Cost) = (0, 0);
        for (source, is_taken) in self.sources.iter().zip(&mut self.is_taken) {
            *is_taken = has_flag(state, source.flag);
            let sum = if *is_taken { &mut gathered } else { &mut left };
            *sum = sum.saturating_add(source.gain);
        }
        (gathered, left)
    }

    fn cost_of(&self, junction: usize, units: usize) -> Option<Cost> {
        let on = self.source_on[junction].filter(|&source| self.is_taken[source]);
        let from = Standpoint { distances: &self.distances[junction], is_taken: &self.is_taken, on };
        let gathering = if units == 0 { 0 } else { self.routes.least_cost(&from, units)? };
        Some(gathering.max(self.to_goal[junction])).filter(|&cost| cost < FAR)
    }

    /// `None` if the goal can no longer be met.
    pub fn cost_to_go(&mut self, junction: JunctionId, state: &[u64]) -> Option<Cost> {
        let (gathered, left) = self.read(state);
        let lacking = self.needed.saturating_sub(gathered);
        self.cost_of(junction as usize, in_units(lacking, self.unit)).filter(|_| lacking <= left)
    }

    /// `None` if the goal cannot be met with what is left of the budget.
    pub fn prospect(&mut self, junction: JunctionId, state: &[u64], budget: Cost) -> Option<Prospect> {
        let (_, left) = self.read(state);
        let affordable = |units: usize| self.cost_of(junction as usize, units).filter(|&cost| cost <= budget);
        let most = self.routes.most_amount().min(in_units(left, self.unit));
        let (mut units, mut cost_to_go, mut too_many) = (0, affordable(0)?, most + 1);
        while units + 1 < too_many {
            let middle = units.midpoint(too_many);
            match affordable(middle) {
                Some(cost) => (units, cost_to_go) = (middle, cost),
                None => too_many = middle,
            }
        }
        let more = if units == most { left } else { (units as Cost).saturating_mul(self.unit) };
        Some(Prospect { count: self.count(state).saturating_add_unsigned(more), cost_to_go })
    }

    /// About the work of one bound.
    pub fn work(&self) -> usize {
        self.sources.len()
    }
}

fn in_units(amount: Cost, unit: Cost) -> usize {
    amount.div_ceil(unit).try_into().unwrap_or(usize::MAX)
}

/// `None` if a state does not remember them all, or they are too many.
fn sources(junctions: &Junctions, stepper: &Stepper, stock: Stock) -> Option<Vec<Source>> {
    let (world, packing, mut sources) = (stepper.world, stepper.packing, Vec::new());
    for (&cell, junction) in junctions.cells.iter().zip(0..) {
        for (clause, flag) in world.kind(cell).clauses.iter().zip(&packing.shape.flag_of[world.kind_id(cell).index()]) {
            if !matches!(clause.verb, Verb::Gives(given) if stock.covers(given.slot(0))) {
                continue;
            }
            let of_cell = || Program::new(world, packing, &clause.expr).run(&Scope::at(cell)).ok();
            let exact = (!clause.expr.reads(|term| term.reads() != Reads::Here)).then(of_cell).flatten();
            let gain = exact.unwrap_or_else(|| world.bound.ranges.estimate(&clause.expr).most);
            let flag = packing.first_flags.get(&cell)? + (*flag)?;
            sources.extend((gain > 0).then_some(Source { flag, junction, gain: gain as Cost }));
        }
    }
    (sources.len() <= MOST_GATHERED).then_some(sources)
}
