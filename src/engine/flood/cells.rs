//! The flood one cell at a time, for any moves. It works in rounds, and can remember how it came to each cell.
//!
//! A round spreads as far as the gates allow; then its pickups are counted, and the gates that they open start the next.

use super::gates::Gates;
use super::plan::{Jump, Stride};
use super::unoffered::Unoffered;
use super::{Ground, Level};
use crate::engine::board::Twins;
use crate::model::{Cell, Fault, GlyphId};
use rustc_hash::FxHashSet;

/// How a cell was reached: from which, and by which of the plan's strides.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The outside, for a cell at which the flood began.
    pub from: Cell,
    pub stride: u32,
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
    level: &'a Level<'a>,
    twins: Twins,
    touched: Vec<bool>,
    /// For each gate, the cells that wait on it.
    waiting: Vec<Vec<Cell>>,
    /// Tolls that the flood has touched.
    tolls: Vec<Cell>,
    twins_done: FxHashSet<(u32, GlyphId)>,
    unoffered: Unoffered,
    pub gates: Gates,
    pub course: Course,
}

impl<'a> CellFlood<'a> {
    pub fn new(level: &'a Level<'a>, trace: bool) -> Self {
        let area = level.case.grid.area();
        let arrivals = vec![Arrival { from: Cell::OUTSIDE, stride: 0 }; if trace { area } else { 0 }];
        Self {
            level,
            twins: Twins::new(level.bound, level.case),
            touched: vec![false; area],
            waiting: vec![Vec::new(); level.plan.gates.len()],
            tolls: Vec::new(),
            twins_done: FxHashSet::default(),
            unoffered: Unoffered::default(),
            gates: Gates::default(),
            course: Course { arrivals, ..Course::default() },
        }
    }

    /// Floods from `seeds`, paying the tolls in `payments` in turn whenever it comes to a halt.
    pub fn flood(&mut self, seeds: &[Cell], payments: &[Cell]) -> Result<(), Fault> {
        self.forget();
        let plan = self.level.plan;
        seeds.iter().for_each(|&cell| self.touch(cell, Arrival { from: Cell::OUTSIDE, stride: 0 }));
        let (mut payments, mut next) = (payments.iter(), 0);
        loop {
            let round = next;
            self.course.rounds.push(round);
            let open: Vec<u32> = (0..plan.strides.len() as u32)
                .filter(|&stride| self.gates.is_open(plan.strides[stride as usize].gate))
                .collect();
            while let Some(&cell) = self.course.order.get(next) {
                next += 1;
                open.iter().for_each(|&stride| self.leave(cell, stride));
            }
            for &cell in &self.course.order[round..] {
                self.gates.gain(plan, &self.level.ground(cell).gains).ok_or_else(|| self.level.overflow(cell))?;
            }
            for gate in std::mem::take(&mut self.gates.opened) {
                std::mem::take(&mut self.waiting[gate]).into_iter().for_each(|cell| self.pass_gate(cell));
                for (_, stride) in plan.strides.iter().zip(0..).filter(|(stride, _)| stride.gate == Some(gate)) {
                    (0..next).for_each(|index| self.leave(self.course.order[index], stride));
                }
            }
            if next == self.course.order.len() {
                let Some(&toll) = payments.next() else { break };
                self.course.order.push(toll);
            }
        }
        let met = |&(gate, fault): &(usize, Fault)| {
            let strides: Vec<&Stride> = plan.strides.iter().filter(|stride| stride.gate == Some(gate)).collect();
            let tries_it = |&&from: &&Cell| strides.iter().any(|stride| self.lands(from, stride.jump));
            self.waiting[gate]
                .first()
                .or_else(|| self.course.order.iter().find(tries_it))
                .map(|&cell| Fault { cell, ..fault })
        };
        self.gates.faults.iter().find_map(met).map_or(Ok(()), Err)
    }

    /// Whether a jump has anywhere to land.
    fn lands(&self, from: Cell, jump: Jump) -> bool {
        let (grid, is_open) = (&self.level.case.grid, |to: Cell| !self.level.ground(to).shut);
        match jump {
            Jump::Offset(rows, columns) => {
                grid.topology.shift(from, crate::model::Offset::new(rows, columns)).is_some_and(is_open)
            }
            Jump::Within(reach) => grid.topology.around(from, reach).any(is_open),
            Jump::Twin(tile) => {
                self.level.bound.table.glyphs[grid.glyph(from)].tile == tile
                    && self.twins.of(grid.glyph(from)).len() > 1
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
        self.gates.reset(self.level.plan, &self.level.counts);
    }

    fn leave(&mut self, from: Cell, stride: u32) {
        let (grid, arrival) = (&self.level.case.grid, Arrival { from, stride });
        let Stride { jump, .. } = self.level.plan.strides[stride as usize];
        match jump {
            Jump::Offset(rows, columns) => grid
                .topology
                .shift(from, crate::model::Offset::new(rows, columns))
                .into_iter()
                .for_each(|to| self.touch(to, arrival)),
            Jump::Within(reach) => {
                self.unoffered.take_around(grid, from, reach).into_iter().for_each(|to| self.touch(to, arrival))
            }
            Jump::Twin(tile) => {
                let glyph = grid.glyph(from);
                if self.level.bound.table.glyphs[glyph].tile == tile && self.twins_done.insert((stride, glyph)) {
                    (0..self.twins.of(glyph).len()).for_each(|index| self.touch(self.twins.of(glyph)[index], arrival));
                }
            }
        }
    }

    #[inline]
    fn touch(&mut self, cell: Cell, arrival: Arrival) {
        if self.touched[cell.index()] {
            return;
        }
        let &Ground { shut, gate, .. } = self.level.ground(cell);
        if shut {
            return;
        }
        if let Some(known) = self.course.arrivals.get_mut(cell.index()) {
            *known = arrival;
        }
        self.touched[cell.index()] = true;
        match gate {
            Some(gate) if !self.gates.open[gate] => self.waiting[gate].push(cell),
            _ => self.pass_gate(cell),
        }
    }

    fn pass_gate(&mut self, cell: Cell) {
        if self.level.ground(cell).toll.is_some() { self.tolls.push(cell) } else { self.course.order.push(cell) }
    }
}
