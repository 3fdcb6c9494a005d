//! A search from both ends, where steps are free and a play costs the greatest `after` on it: a bottleneck path.
//!
//! Each end floods all that it can within a **level**. When one is shut in, no play is that cheap, so the level rises to its
//! lowest way out. The level at which the two meet is the answer. Within a level any order will do, so each end heads for the
//! other, and most of an open grid is never looked at.

use super::Plays;
use super::prices::{Price, Prices};
use crate::engine::search::{Cost, Queue, RadixHeap, Space};
use crate::engine::stepper::Stepper;
use crate::engine::{Landing, World};
use crate::model::{Cell, KindId, Offset, Problem, Route, Scope, Stop, Travel, WayId};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Start,
    Goal,
}

struct Front {
    within: Vec<Cell>,
    above: RadixHeap<Cell>,
}

pub struct Fronts {
    /// By end.
    fronts: [Front; 2],
    turn: End,
    level: Cost,
    budget: Cost,
}

impl End {
    fn other(self) -> Self {
        if self == Self::Start { Self::Goal } else { Self::Start }
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl Queue for Fronts {
    type Entry = (End, Cell);

    fn pop(&mut self, _: &mut Meter) -> Option<(End, Cell)> {
        self.turn = self.turn.other();
        let Front { within, above } = &mut self.fronts[self.turn as usize];
        if within.is_empty() {
            self.level = self.level.max(above.least().filter(|&least| least <= self.budget)?);
            above.take_least(within);
        }
        Some((self.turn, within.pop()?))
    }

    fn priority(&self) -> Cost {
        self.level
    }
}

pub struct Bottleneck<'w> {
    world: &'w World<'w>,
    steps: Vec<(WayId, Offset)>,
    prices: Prices<'w>,
    /// By step, and the kinds left and entered.
    known: FxHashMap<(usize, KindId, KindId), Price>,
    inventory: Vec<u64>,
    /// By cell, a bit for each end that has come to it.
    marks: Vec<u8>,
    /// By end, a cell of the other.
    aims: [Offset; 2],
}

impl<'w> Bottleneck<'w> {
    pub fn new(stepper: &Stepper<'w>, meter: &mut Meter) -> Result<Self, Limit> {
        let world = stepper.world;
        let mut prices = Prices::new(world, stepper.packing);
        prices.is_at_zero = true;
        Ok(Self {
            world,
            steps: world.fixed_steps().to_vec(),
            prices,
            known: FxHashMap::default(),
            inventory: stepper.packing.held_at_first(world),
            marks: meter.filled(0, world.topology.area())?,
            aims: Default::default(),
        })
    }

    /// The level that a step needs, if it is legal.
    fn level_of(&mut self, step: usize, from: Cell, to: Cell, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let (world, (way, offset)) = (self.world, self.steps[step]);
        let key = (step, world.kind_id(from), world.kind_id(to));
        let price = match self.known.get(&key) {
            Some(&price) => price,
            None if world.kind(from).blocks || world.kind(from).ends => {
                *self.known.entry(key).or_insert(Price::Refused)
            }
            None => {
                let landing = Landing { from, travel: Travel::Way(way), heading: offset.heading(), to };
                *self.known.entry(key).or_insert(self.prices.of(world.step_kind(landing), meter)?)
            }
        };
        match price {
            Price::Unseen | Price::Refused => Ok(None),
            Price::Fixed(level) => Ok(Some(level)),
            Price::Varying(index) => {
                let formula = &self.prices.formulas[index as usize];
                meter.work(formula.size / 4)?;
                match formula.one_by_one.run(&Scope { words: &self.inventory, next: to, ..Scope::at(from) }) {
                    Ok(level) => Ok(Some(level as Cost)),
                    Err(Problem::Never) => Ok(None),
                    Err(problem) => Err(problem.at(formula.rule, from).into()),
                }
            }
        }
    }
}

impl Space for Bottleneck<'_> {
    type Queue = Fronts;
    type State = (End, Cell);

    fn settle(&mut self, (end, cell): (End, Cell), meter: &mut Meter) -> Result<Option<(End, Cell)>, Stop> {
        let mark = &mut self.marks[cell.index()];
        if std::mem::replace(mark, *mark | end.bit()) & end.bit() != 0 {
            return Ok(None);
        }
        meter.visit()?;
        Ok(Some((end, cell)))
    }

    fn expand(&mut self, (end, cell): (End, Cell), queue: &mut Fronts, meter: &mut Meter) -> Result<(), Stop> {
        let topology = self.world.topology;
        let (origin, front) = (topology.offset_of(cell), &mut queue.fronts[end as usize]);
        let (ahead, mut most_headway) = (self.aims[end as usize] + origin.opposite(), i128::MIN);
        for step in 0..self.steps.len() {
            let offset = if end == End::Start { self.steps[step].1 } else { self.steps[step].1.opposite() };
            let is_new = |other: &Cell| self.marks[other.index()] & end.bit() == 0;
            let Some(other) = topology.cell_beyond(origin, offset).filter(is_new) else { continue };
            let (from, to) = if end == End::Start { (cell, other) } else { (other, cell) };
            match self.level_of(step, from, to, meter)? {
                None => {}
                Some(level) if level > queue.level => front.above.push(level, other, meter)?,
                Some(_) => {
                    meter.push(&mut front.within, other)?;
                    let last = front.within.len() - 1;
                    if offset.dot(ahead) < most_headway {
                        front.within.swap(last - 1, last);
                    }
                    most_headway = most_headway.max(offset.dot(ahead));
                }
            }
        }
        Ok(meter.work(self.steps.len())?)
    }
}

impl Plays for Bottleneck<'_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Fronts, Stop> {
        let world = self.world;
        let starts = meter.collect(world.starts.cells.iter().copied())?;
        let goals = meter.collect(world.cells_where(|kind| !kind.goal.is_false()))?;
        self.aims = [&goals, &starts]
            .map(|cells| cells.last().map_or_else(Offset::default, |&cell| world.topology.offset_of(cell)));
        Ok(Fronts {
            fronts: [starts, goals].map(|within| Front { within, above: RadixHeap::default() }),
            turn: End::Start,
            level: 0,
            budget: world.bound.ask.dearest_play(),
        })
    }

    fn meets_goal(&mut self, &(end, cell): &(End, Cell), _: &mut Meter) -> Result<bool, Stop> {
        // One end may be shut in before the other has taken up all its own first cells, so those are asked directly.
        let is_other_end = match end {
            End::Start => !self.world.kind(cell).goal.is_false(),
            End::Goal => self.world.starts.cells.binary_search(&cell).is_ok(),
        };
        Ok(is_other_end || self.marks[cell.index()] & end.other().bit() != 0)
    }

    fn inventory(&self, _: &(End, Cell)) -> &[u64] {
        &self.inventory
    }

    fn route(&mut self, _: &(End, Cell), _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}
