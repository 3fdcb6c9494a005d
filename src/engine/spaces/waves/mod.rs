//! Waves of cells, where the cell and the cost so far are the whole state, and steps read the grid or the clock.
//!
//! All the cells of one cost are settled together. They share the clock, so their steps' gates and prices are worked out in
//! batches. Where a lower cost never hurts, a cell is settled once; otherwise it is settled once for each reading of the clock.

mod visited;

use super::prices::{Price, Prices};
use super::{Plays, Visits};
use crate::engine::bound::{Facing, Form, Kind, StepKind};
use crate::engine::search::{Cost, Queue, Space, WholeBuckets, retain_evenly};
use crate::engine::stepper::Stepper;
use crate::engine::world::Frame;
use crate::model::batch::{LANES, Lanes, NEVER};
use crate::model::{Cell, Cells, Clause, Clock, Direction, KindId, Offset, Problem, Route, Scope, Stop, Travel};
use crate::support::{Limit, Meter};
use std::ops::Range;
use visited::Visited;

/// Cells whose steps are gathered at a time.
const GATHERED: usize = 128;

/// A cell, and its position in the frame.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    position: u32,
    cell: u32,
}

#[derive(Clone)]
pub struct Wave {
    spots: Vec<Spot>,
    cost: Cost,
}

pub struct WaveQueue(WholeBuckets<Spot>);

impl Queue for WaveQueue {
    type Entry = Wave;

    fn pop(&mut self, meter: &mut Meter) -> Option<Wave> {
        Some(Wave { spots: self.0.pop(meter)?, cost: self.priority() })
    }

    fn priority(&self) -> Cost {
        self.0.priority()
    }
}

#[derive(Clone, Copy)]
struct NearStep {
    /// What it adds to a spot, wrapping.
    distance: Spot,
    /// Where its prices start.
    row: u32,
}

/// A step onto a cell that is open.
#[derive(Clone, Copy, Default)]
struct Candidate {
    from: u32,
    to: Spot,
    /// The index of its price.
    price: u32,
}

/// The steps that wait for one formula.
struct Pending {
    length: usize,
    here: [Cell; LANES],
    next: [Cell; LANES],
    positions: [u32; LANES],
}

pub struct Waves<'a, 'w> {
    stepper: &'a Stepper<'w>,
    frame: Frame,
    /// By position, its kind, or 0 if it blocks; and the same, but also 0 where it need not be stepped onto again.
    kinds: Vec<u8>,
    open: Vec<u8>,
    steps: Vec<NearStep>,
    /// For each row, the travel and heading of its steps.
    rows: Vec<(Travel, Option<Direction>)>,
    /// By row, by kind left if that matters, and by kind entered.
    prices: Vec<Price>,
    compiled: Prices<'w>,
    /// By formula, and those that may have steps waiting.
    pending: Vec<Pending>,
    waiting: Vec<u32>,
    /// A step onto a cell fares the same from every side, so only the first need be tried.
    is_same_from_all_sides: bool,
    clock: Clock,
    /// If a later arrival may be better than an earlier.
    visited: Option<Visited>,
    candidates: Vec<Candidate>,
    /// What this wave has shut, to be opened for the next.
    to_reopen: Vec<u32>,
    /// The kinds at which the goal may hold, and those that end a play.
    may_be_goal: [bool; 256],
    ends: Option<[bool; 256]>,
    /// The one inventory, with the clock of the wave in hand.
    words: Vec<u64>,
}

impl<'a, 'w> Waves<'a, 'w> {
    /// `keeps_earliest` says that a lower cost never hurts.
    pub fn new(stepper: &'a Stepper<'w>, keeps_earliest: bool, meter: &mut Meter) -> Result<Self, Limit> {
        let (world, packing) = (stepper.world, stepper.packing);
        let (bound, Cells::Narrow(kinds)) = (&world.bound, &*world.kinds) else { unreachable!("the kinds are few") };
        let frame = Frame::new(world.topology, bound.fixed_offsets().into_iter());
        let unless_it_blocks =
            |index: usize| bound.kinds.get(index).map_or(0, |kind| index as u8 * u8::from(!kind.blocks));
        let kinds = frame.lay_out_by(kinds, &std::array::from_fn(unless_it_blocks), meter)?;
        meter.charge(kinds.len())?;
        let open = kinds.clone();

        let row_length = bound.kinds.len() * if stepper.reads_source { bound.kinds.len() } else { 1 };
        let (mut steps, mut rows, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        let has_tile_clauses = bound.kinds.iter().any(|kind| !kind.clauses.is_empty());
        for (id, way) in bound.table.way_ids().zip(&bound.ways) {
            // Where a lower cost never hurts, waiting never helps.
            let waits = way.form == Form::Wait && !keeps_earliest;
            for offset in if waits { vec![Offset::default()] } else { way.fixed_offsets().unwrap_or_default() } {
                let Some(cells) = world.topology.distance(offset) else { continue };
                let heading = if stepper.reads_heading { offset.heading() } else { None };
                let clauses = bound.moves[way.of.index()].iter();
                let clauses: Vec<_> = clauses.map(|Clause { verb, expr, when, .. }| (verb, expr, when)).collect();
                let key = (clauses, heading, waits && has_tile_clauses);
                let row = keys.iter().position(|known| *known == key).unwrap_or_else(|| {
                    keys.push(key);
                    rows.push((Travel::Way(id), heading));
                    rows.len() - 1
                });
                let row = u32::try_from(row * row_length).map_err(|_| meter.refused())?;
                steps.push(NearStep { distance: Spot { position: frame.distance(offset), cell: cells as u32 }, row });
            }
        }

        let clock = packing.shape.timing.map_or(Clock::EXACT, |timing| timing.clock);
        let of_kind = |test: fn(&Kind) -> bool| -> [bool; 256] {
            std::array::from_fn(|kind| bound.kinds.get(kind).is_some_and(test))
        };
        Ok(Self {
            stepper,
            frame,
            visited: if keeps_earliest { None } else { Some(Visited::new(clock, kinds.len(), meter)?) },
            kinds,
            open,
            candidates: vec![Candidate::default(); GATHERED * steps.len() + 1],
            steps,
            prices: meter.filled(Price::Unseen, rows.len() * row_length)?,
            is_same_from_all_sides: rows.len() == 1 && !stepper.reads_source,
            rows,
            compiled: Prices::new(world, packing),
            pending: Vec::new(),
            waiting: Vec::new(),
            clock,
            to_reopen: Vec::new(),
            may_be_goal: of_kind(|kind| !kind.goal.is_false()),
            ends: Some(of_kind(|kind| kind.ends)).filter(|ends| ends.contains(&true)),
            words: packing.held_at_first(world),
        })
    }

    /// Puts the steps onto open cells at the front of the candidates, and says how many they are. No branch depends on what a
    /// step finds.
    #[inline(always)]
    fn gather<const SHUTS: bool>(&mut self, spots: &[Spot]) -> usize {
        let kind_count = if self.stepper.reads_source { self.stepper.world.bound.kinds.len() as u32 } else { 0 };
        let (kinds, open, candidates, mut count) = (&self.kinds[..], &mut self.open[..], &mut self.candidates[..], 0);
        let mut try_step = |from: Spot, NearStep { distance, row }: NearStep| {
            let source = if SHUTS { 0 } else { u32::from(kinds[from.position as usize]) * kind_count };
            let position = from.position.wrapping_add(distance.position);
            let byte = &mut open[position as usize];
            let kind = if SHUTS { std::mem::take(byte) } else { *byte };
            let to = Spot { position, cell: from.cell.wrapping_add(distance.cell) };
            candidates[count] = Candidate { from: from.cell, to, price: row + source + u32::from(kind) };
            count += usize::from(kind != 0);
        };
        for &step in &self.steps {
            spots.iter().for_each(|&from| try_step(from, step));
        }
        count
    }

    #[cold]
    fn work_out_price(&mut self, Candidate { from, to, price }: Candidate, meter: &mut Meter) -> Result<Price, Limit> {
        let world = self.stepper.world;
        let (travel, heading) = self.rows[price as usize / (self.prices.len() / self.rows.len())];
        let from = if self.stepper.reads_source { world.kind_id(Cell(from)) } else { KindId::OUTSIDE };
        let to = world.kind_id(Cell(to.cell));
        let step = StepKind { travel, from, heading, to, facing: Facing::Unknown, pushes: false };
        self.prices[price as usize] = self.compiled.of(step, meter)?;
        let empty = || Pending { length: 0, here: [Cell(0); LANES], next: [Cell(0); LANES], positions: [0; LANES] };
        self.pending.resize_with(self.compiled.formulas.len(), empty);
        Ok(self.prices[price as usize])
    }

    /// Queues the legal steps among those that wait for a formula.
    fn flush(&mut self, index: u32, queue: &mut WholeBuckets<Spot>, meter: &mut Meter) -> Result<(), Stop> {
        let (formula, pending) = (&mut self.compiled.formulas[index as usize], &mut self.pending[index as usize]);
        let length = std::mem::take(&mut pending.length);
        meter.work(1 + length * formula.size / 16)?;
        let (here, next) = (&pending.here[..length], &pending.next[..length]);
        let spots = pending.positions.iter().zip(next).map(|(&position, cell)| Spot { position, cell: cell.0 });
        if let Some(prices) = formula.batched.run(&Lanes { here, next, clock: self.clock.reading(queue.priority()) }) {
            for (spot, &price) in spots.zip(prices).filter(|&(_, &price)| price != NEVER) {
                queue.push(price as Cost, spot, meter)?;
            }
            return Ok(());
        }
        for (spot, &here) in spots.zip(here) {
            match formula.one_by_one.run(&Scope { words: &self.words, next: Cell(spot.cell), ..Scope::at(here) }) {
                Ok(price) => queue.push(price as Cost, spot, meter)?,
                Err(Problem::Never) => {}
                Err(problem) => return Err(problem.at(formula.rule, here).into()),
            }
        }
        Ok(())
    }

    /// Takes the first of these candidates, and any that follow it at the same price. Says how many.
    #[inline(always)]
    fn take(
        &mut self,
        indices: Range<usize>,
        queue: &mut WholeBuckets<Spot>,
        meter: &mut Meter,
    ) -> Result<usize, Stop> {
        let first = self.candidates[indices.start];
        let price = match self.prices[first.price as usize] {
            Price::Unseen => self.work_out_price(first, meter)?,
            known => known,
        };
        match price {
            Price::Unseen | Price::Refused => {}
            Price::Fixed(cost) => queue.push(cost, first.to, meter)?,
            Price::Varying(index) => {
                let pending = &mut self.pending[index as usize];
                let (before, mut taken) = (pending.length, 0);
                let alike = self.candidates[indices].iter().take_while(|candidate| candidate.price == first.price);
                for (candidate, lane) in alike.zip(before..LANES) {
                    pending.here[lane] = Cell(candidate.from);
                    pending.next[lane] = Cell(candidate.to.cell);
                    pending.positions[lane] = candidate.to.position;
                    taken += 1;
                }
                pending.length += taken;
                if before + taken == LANES {
                    self.flush(index, queue, meter)?;
                } else if before == 0 {
                    self.waiting.push(index);
                }
                return Ok(taken);
            }
        }
        Ok(1)
    }
}

impl Space for Waves<'_, '_> {
    type Queue = WaveQueue;
    type State = Wave;

    fn settle(&mut self, mut wave: Wave, meter: &mut Meter) -> Result<Option<Wave>, Stop> {
        meter.work(1 + wave.spots.len())?;
        if let Some(visited) = &mut self.visited {
            visited.keep_new(&mut wave.spots, |spot| spot.position, wave.cost, meter)?;
        } else if !self.is_same_from_all_sides {
            retain_evenly(&mut wave.spots, |spot| std::mem::take(&mut self.open[spot.position as usize]) != 0);
        }
        meter.states += wave.spots.len() as u64;
        self.stepper.packing.set_clock(&mut self.words, wave.cost);
        Ok(Some(wave))
    }

    fn expand(&mut self, Wave { mut spots, .. }: Wave, queue: &mut WaveQueue, meter: &mut Meter) -> Result<(), Stop> {
        if let Some(ends) = &self.ends {
            spots.retain(|spot| !ends[usize::from(self.kinds[spot.position as usize])]);
        }
        for batch in spots.chunks(GATHERED) {
            meter.work(batch.len() * self.steps.len() / 4)?;
            let count =
                if self.is_same_from_all_sides { self.gather::<true>(batch) } else { self.gather::<false>(batch) };
            if self.is_same_from_all_sides && self.visited.is_some() {
                meter.reserve(&mut self.to_reopen, count)?;
                self.to_reopen.extend(self.candidates[..count].iter().map(|candidate| candidate.to.position));
            }
            let mut taken = 0;
            while taken < count {
                taken += self.take(taken..count, &mut queue.0, meter)?;
            }
        }
        while let Some(index) = self.waiting.pop() {
            if self.pending[index as usize].length > 0 {
                self.flush(index, &mut queue.0, meter)?;
            }
        }
        self.to_reopen.drain(..).for_each(|position| self.open[position as usize] = self.kinds[position as usize]);
        queue.0.give_back(spots);
        Ok(())
    }
}

impl Plays for Waves<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<WaveQueue, Stop> {
        let world = self.stepper.world;
        let mut buckets = WholeBuckets::within(world.bound.ask.dearest_play());
        for &start in &world.starts.cells {
            let position = self.frame.position(start);
            if self.is_same_from_all_sides && self.visited.is_none() {
                self.open[position as usize] = 0;
            }
            buckets.push(0, Spot { position, cell: start.0 }, meter)?;
        }
        Ok(WaveQueue(buckets))
    }

    fn meets_goal(&mut self, wave: &Wave, _: &mut Meter) -> Result<bool, Stop> {
        for spot in wave.spots.iter().filter(|spot| self.may_be_goal[usize::from(self.kinds[spot.position as usize])]) {
            if self.stepper.goal_holds(0, Cell(spot.cell), &self.words)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn inventory(&self, _: &Wave) -> &[u64] {
        &self.words
    }

    fn route(&mut self, _: &Wave, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}

impl Visits for Waves<'_, '_> {
    fn cells(&self, wave: &Wave) -> impl Iterator<Item = Cell> {
        wave.spots.iter().map(|spot| Cell(spot.cell))
    }
}
