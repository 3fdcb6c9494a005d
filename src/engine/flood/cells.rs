//! The flood one cell at a time, for any moves. It works in rounds, and can remember how it came to each cell.
//!
//! A round spreads as far as the gates allow; then its pickups are counted, and the gates that they open start the next.

use super::gates::Gates;
use super::table::Ground;
use super::unoffered::Unoffered;
use super::{Beginning, Flood};
use crate::engine::bound::{Form, NEAR};
use crate::model::Cell;
use crate::support::{Limit, Meter};
use rustc_hash::FxHashSet;

/// How a cell was reached: from which, and by which of the table's ways.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The outside, for a cell at which the flood began.
    pub from: Cell,
    pub way: u32,
}

impl Arrival {
    const FIRST: Self = Self { from: Cell::OUTSIDE, way: 0 };
}

/// A flood's course.
#[derive(Default)]
pub struct Course {
    /// The cells reached, in order.
    pub order: Vec<Cell>,
    /// Where in `order` each round starts.
    rounds: Vec<usize>,
    /// By cell, if they were asked for.
    pub arrivals: Vec<Arrival>,
}

impl Course {
    /// The cells that each round reached.
    pub fn by_round(&self) -> impl Iterator<Item = &[Cell]> {
        let ends = self.rounds.iter().skip(1).copied().chain([self.order.len()]);
        self.rounds.iter().zip(ends).map(|(&start, end)| &self.order[start..end])
    }
}

pub struct CellFlood<'a> {
    flood: &'a Flood<'a>,
    touched: Vec<bool>,
    /// For each gate, the cells that wait on it.
    waiting: Vec<Vec<Cell>>,
    /// Tolls that the flood has touched.
    tolls: Vec<Cell>,
    /// By way and group.
    twins_done: FxHashSet<(u32, usize)>,
    unoffered: Unoffered,
    pub gates: Gates,
    pub course: Course,
}

impl<'a> CellFlood<'a> {
    pub fn new(flood: &'a Flood<'a>, keeps_arrivals: bool, meter: &mut Meter) -> Result<Self, Limit> {
        let area = flood.world.topology.area();
        let arrivals = meter.filled(Arrival::FIRST, if keeps_arrivals { area } else { 0 })?;
        Ok(Self {
            flood,
            touched: meter.filled(false, area)?,
            waiting: vec![Vec::new(); flood.table.gates.len()],
            tolls: Vec::new(),
            twins_done: FxHashSet::default(),
            unoffered: Unoffered::default(),
            gates: Gates::default(),
            course: Course { arrivals, ..Course::default() },
        })
    }

    /// Floods from a beginning, paying the tolls in `payments` in turn whenever it comes to a halt.
    pub fn flood(&mut self, beginning: Beginning, payments: &[Cell], meter: &mut Meter) -> Result<(), Limit> {
        let (world, table) = (self.flood.world, self.flood.table);
        meter.work(table.gates.len())?;
        self.forget();
        match beginning {
            Beginning::On(cells) => cells.iter().try_for_each(|&cell| self.touch(cell, Arrival::FIRST, meter))?,
            Beginning::Outside if self.flood.is_from_border() => {
                world.topology.border().try_for_each(|cell| self.touch(cell, Arrival::FIRST, meter))?
            }
            Beginning::Outside => {}
        }
        let mut payments = payments.iter();
        let mut next = 0;
        loop {
            let round = next;
            meter.push(&mut self.course.rounds, round)?;
            meter.work(table.ways.len())?;
            let is_open = |&way: &u32| self.gates.is_open(table.ways[way as usize].gate);
            let open_ways: Vec<u32> = (0..table.ways.len() as u32).filter(is_open).collect();
            while let Some(&cell) = self.course.order.get(next) {
                next += 1;
                open_ways.iter().try_for_each(|&way| self.leave(cell, way, meter))?;
            }
            for &cell in &self.course.order[round..] {
                self.gates.gain(table, &self.flood.ground(cell).gains, meter)?;
            }
            for gate in std::mem::take(&mut self.gates.opened) {
                let waiting = std::mem::take(&mut self.waiting[gate]);
                waiting.iter().try_for_each(|&cell| self.pass_gate(cell, meter))?;
                meter.release(waiting);
                meter.work(table.ways.len())?;
                for (_, way) in table.ways.iter().zip(0..).filter(|(way, _)| way.gate == Some(gate)) {
                    (0..next).try_for_each(|index| self.leave(self.course.order[index], way, meter))?;
                }
            }
            if next == self.course.order.len() {
                let Some(&toll) = payments.next() else { return Ok(()) };
                meter.push(&mut self.course.order, toll)?;
            }
        }
    }

    /// Undoes the last flood, at a cost in proportion to it.
    fn forget(&mut self) {
        let waiting = self.waiting.iter_mut().flat_map(|cells| cells.drain(..));
        for cell in self.course.order.drain(..).chain(waiting).chain(self.tolls.drain(..)) {
            self.touched[cell.index()] = false;
        }
        self.course.rounds.clear();
        self.twins_done.clear();
        self.unoffered.reset();
        self.gates.reset(self.flood.table, &self.flood.counts);
    }

    fn leave(&mut self, from: Cell, index: u32, meter: &mut Meter) -> Result<(), Limit> {
        let (world, way) = (self.flood.world, self.flood.table.ways[index as usize]);
        let arrival = Arrival { from, way: index };
        meter.work(1)?;
        if world.bound.way(way.way).form == Form::Within && way.reach as u64 > NEAR {
            let mut first = Cell(0);
            while let Some(to) = self.unoffered.take_around(world.topology, from, way.reach, first, meter)? {
                self.touch(to, arrival, meter)?;
                first = to;
            }
            return Ok(());
        }
        if world.twin_group(way.way, from).is_some_and(|group| !self.twins_done.insert((index, group))) {
            return Ok(());
        }
        world.landings(from, way.way, way.reach, |landing| self.touch(landing.to, arrival, meter))
    }

    #[inline]
    fn touch(&mut self, cell: Cell, arrival: Arrival, meter: &mut Meter) -> Result<(), Limit> {
        if self.touched[cell.index()] {
            return Ok(());
        }
        let &Ground { blocks, gate, .. } = self.flood.ground(cell);
        if blocks {
            return Ok(());
        }
        if let Some(known) = self.course.arrivals.get_mut(cell.index()) {
            *known = arrival;
        }
        self.touched[cell.index()] = true;
        match gate {
            Some(gate) if !self.gates.open[gate] => meter.push(&mut self.waiting[gate], cell),
            _ => self.pass_gate(cell, meter),
        }
    }

    fn pass_gate(&mut self, cell: Cell, meter: &mut Meter) -> Result<(), Limit> {
        let is_toll = self.flood.ground(cell).toll.is_some();
        meter.push(if is_toll { &mut self.tolls } else { &mut self.course.order }, cell)
    }
}
