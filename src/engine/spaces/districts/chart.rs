//! The steps that are legal with one inventory, from one cell on.

use crate::engine::Landing;
use crate::engine::search::{Distances, Fifo, Next};
use crate::engine::stepper::{Stepper, Successors};
use crate::model::{Cell, Stop, WayId};
use crate::support::Meter;

const NONE: u32 = u32::MAX;

pub struct Edge {
    pub landing: Landing,
    /// It takes a pickup.
    pub gains: bool,
}

/// Cells are numbered as they are met, so that the first is 0.
pub struct Chart {
    pub cells: Vec<Cell>,
    /// By node.
    numbers: Vec<u32>,
    /// In order of the cell that they leave.
    pub edges: Vec<Edge>,
    /// By number: whether the cell is within bounds, and where its edges start.
    is_within: Vec<bool>,
    first_edges: Vec<usize>,
    ways: Vec<WayId>,
    successors: Successors,
}

impl Chart {
    pub fn new(stepper: &Stepper, meter: &mut Meter) -> Result<Self, Stop> {
        Ok(Self {
            cells: Vec::new(),
            numbers: meter.filled(NONE, stepper.world.topology.area() + 1)?,
            edges: Vec::new(),
            is_within: Vec::new(),
            first_edges: Vec::new(),
            ways: stepper.world.bound.table.way_ids().collect(),
            successors: Successors::default(),
        })
    }

    pub fn number(&self, cell: Cell) -> usize {
        self.numbers[cell.node()] as usize
    }

    pub fn is_within(&self, cell: Cell) -> bool {
        self.is_within[self.number(cell)]
    }

    /// Charts all that can be reached from `start`, and takes all of it as within bounds.
    pub fn draw(
        &mut self,
        stepper: &mut Stepper,
        start: Cell,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let Self { cells, numbers, edges, is_within, first_edges, ways, successors } = self;
        cells.drain(..).for_each(|cell| numbers[cell.node()] = NONE);
        edges.clear();
        first_edges.clear();
        meter.push(cells, start)?;
        numbers[start.node()] = 0;
        while let Some(&from) = cells.get(first_edges.len()) {
            meter.push(first_edges, edges.len())?;
            successors.clear();
            stepper.expand(0, from, inventory, ways, successors, meter)?;
            for (successor, after) in successors.iter() {
                let Some(travel) = successor.travel else { continue };
                if numbers[successor.to.node()] == NONE {
                    numbers[successor.to.node()] = cells.len() as u32;
                    meter.push(cells, successor.to)?;
                }
                let landing = stepper.world.landing(from, travel, successor.to);
                meter.push(edges, Edge { landing, gains: after != inventory })?;
            }
        }
        meter.push(first_edges, edges.len())?;
        is_within.clear();
        Ok(meter.extend(is_within, true, cells.len())?)
    }

    /// Narrows the bounds to the district: the cells from which the first can be reached again.
    pub fn narrow_to_district(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        self.is_within.fill(false);
        meter.borrowing(|meter| {
            // For each cell, the edges that lead to it, as linked lists.
            let (mut first, mut next) = (meter.filled(NONE, self.cells.len())?, meter.filled(NONE, self.edges.len())?);
            for (index, edge) in self.edges.iter().enumerate() {
                next[index] = std::mem::replace(&mut first[self.number(edge.landing.to)], index as u32);
            }
            let mut stack = vec![0];
            self.is_within[0] = true;
            while let Some(cell) = stack.pop() {
                let mut index = first[cell];
                while let Some(edge) = self.edges.get(index as usize) {
                    meter.work(1)?;
                    let from = self.number(edge.landing.from);
                    if !std::mem::replace(&mut self.is_within[from], true) {
                        meter.push(&mut stack, from)?;
                    }
                    index = next[index as usize];
                }
            }
            Ok(())
        })
    }

    /// The steps of a shortest way within bounds that ends with an edge that is `wanted`.
    pub fn way(&self, from: Cell, wanted: impl Fn(&Edge) -> bool, meter: &mut Meter) -> Result<Vec<Landing>, Stop> {
        meter.borrowing(|meter| {
            let mut came_by = meter.filled(NONE, self.cells.len())?;
            let mut last = None;
            let mut distances = Distances::<Fifo<u32>>::new(self.cells.len(), meter)?;
            distances.search([(self.number(from), 0)], meter, |cell, relaxer, meter| {
                for index in self.first_edges[cell]..self.first_edges[cell + 1] {
                    let edge = &self.edges[index];
                    if !self.is_within(edge.landing.to) {
                        continue;
                    } else if wanted(edge) {
                        last = Some(edge.landing);
                        return Ok(Next::Finish);
                    } else if relaxer.relax(self.number(edge.landing.to), 1, meter)? {
                        came_by[self.number(edge.landing.to)] = index as u32;
                    }
                }
                Ok(Next::Expand)
            })?;
            let before = |landing: &Landing| Some(self.edges.get(came_by[self.number(landing.from)] as usize)?.landing);
            let mut way: Vec<Landing> = std::iter::successors(last, before).collect();
            way.reverse();
            Ok(way)
        })
    }
}
