//! Branch and bound for pickups on a grid where some steps cannot be walked back, when cost does not matter.
//!
//! If items only pile up and more never hurts, a play loses nothing by taking every pickup from which it can come back.
//! So it sweeps its **district**, the cells that it can both reach and return from, and the only choice is by which step
//! to leave. A choice is dropped when even all that lies beyond it could not beat the best so far.

use super::Best;
use super::places::slot;
use super::stepper::{Stepper, Successors};
use crate::engine::reference::State;
use crate::engine::states::States;
use crate::engine::{Engine, Solution, Wanted};
use crate::model::{Cell, Clause, Route, Step, Stop, Term, Verb, WayId};
use crate::support::Meter;

const NONE: u32 = u32::MAX;

struct Edge {
    from: u32,
    to: u32,
    step: Step,
    /// It takes a pickup.
    gains: bool,
}

/// The steps that are legal with one inventory, from one cell on. Cells are numbered as they are met, so that one is 0.
#[derive(Default)]
struct Map {
    cells: Vec<Cell>,
    /// By slot.
    numbers: Vec<u32>,
    /// In order of `from`.
    edges: Vec<Edge>,
    in_district: Vec<bool>,
}

struct Sweep<'a, 'b> {
    stepper: &'a mut Stepper<'b>,
    ways: Vec<WayId>,
    successors: Successors,
    map: Map,
}

pub fn suits(stepper: &Stepper, wanted: Wanted) -> bool {
    let bound = &stepper.board.bound;
    let only_piles_up = |clause: &Clause| match clause.verb {
        Verb::Needs => !clause.once,
        Verb::Gives(_) => {
            clause.once && clause.is_unconditional() && clause.expr.constant().is_some_and(|amount| amount >= 0)
        }
        _ => false,
    };
    !bound.ask.costs
        && !bound.judges_each(wanted)
        && stepper.packing.walkers() == 1
        && bound.clauses().all(only_piles_up)
        && bound.never_hurts(true, Term::is_inventory, |_| true)
}

pub fn search(stepper: &mut Stepper, starts: &[State], wanted: Wanted, meter: &mut Meter) -> Result<Solution, Stop> {
    let (board, packing) = (stepper.board, stepper.packing);
    stepper.expand_twins_once(false);
    let map = Map { numbers: meter.filled(NONE, board.grid().area() + 1)?, ..Map::default() };
    let mut sweep =
        Sweep { stepper, ways: board.bound.table.way_ids().collect(), successors: Successors::default(), map };
    let mut best = Best::new(board, packing, wanted);
    // Each arrival in a district, with the one before it and the cell that it left that by.
    let (mut arrivals, mut parents, mut stack) = (States::new(packing.width), Vec::new(), Vec::new());
    let mut arrive = |arrivals: &mut States,
                      stack: &mut Vec<u32>,
                      mut words: Vec<u64>,
                      cell: Cell,
                      parent: Option<(u32, Cell, Step)>,
                      meter: &mut Meter| {
        packing.place(&mut words, 0, cell);
        let (id, true) = arrivals.insert(&words, meter)? else { return Ok(()) };
        meter.push(&mut parents, parent)?;
        Ok::<(), Stop>(meter.push(stack, id)?)
    };
    let unpack = |arrivals: &States, id: u32| {
        let (mut inventory, cell) = (arrivals.get(id).to_vec(), packing.position(arrivals.get(id), 0));
        packing.place(&mut inventory, 0, Cell::OUTSIDE);
        (cell, inventory)
    };
    starts.iter().try_for_each(|start| {
        arrive(&mut arrivals, &mut stack, packing.inventory(board, start), start.walkers[0], None, meter)
    })?;

    let mut explore = || -> Result<(), Stop> {
        while let Some(id) = stack.pop() {
            meter.visit()?;
            let (cell, mut inventory) = unpack(&arrivals, id);
            let mut hope = inventory.clone();
            sweep.gather(cell, &mut hope, false, None, meter)?;
            if !best.would_improve(&hope) || sweep.goal_cell(&hope)?.is_none() {
                continue;
            }
            sweep.gather(cell, &mut inventory, true, None, meter)?;
            if sweep.goal_cell(&inventory)?.is_some() && best.record(&inventory, 0, id)? {
                break;
            }
            let map = &sweep.map;
            for edge in map
                .edges
                .iter()
                .filter(|edge| map.in_district[edge.from as usize] && !map.in_district[edge.to as usize])
            {
                let (from, mut after) = (map.cells[edge.from as usize], inventory.clone());
                take(sweep.stepper, from, edge.step, &mut after, meter)?;
                arrive(&mut arrivals, &mut stack, after, edge.step.to, Some((id, from, edge.step)), meter)?;
            }
        }
        Ok(())
    };
    explore().map_err(|stop| stop.with(|exhausted| exhausted.at_least = best.at_least(0)))?;

    let mut solution = Solution::new(Engine::Sweep, best.answer());
    if let Some(last) = best.state().filter(|_| wanted == Wanted::Route) {
        let chain: Vec<_> = std::iter::successors(Some((last, None)), |&(id, _)| {
            parents[id as usize].map(|(id, from, step)| (id, Some((from, step))))
        })
        .collect();
        let mut route = Route { starts: vec![unpack(&arrivals, chain[chain.len() - 1].0).0], steps: Vec::new() };
        for &(id, exit) in chain.iter().rev() {
            let (cell, mut inventory) = unpack(&arrivals, id);
            let here = sweep.gather(cell, &mut inventory, true, Some(&mut route.steps), meter)?;
            let end = exit.map_or_else(|| sweep.goal_cell(&inventory), |(from, _)| Ok(Some(from)))?;
            let is_there = end == Some(here) || exit.is_none() && sweep.stepper.goal_holds(here, &inventory)?;
            let way = if is_there { Vec::new() } else { sweep.map.way(here, |edge| Some(edge.step.to) == end) };
            route
                .steps
                .extend(way.into_iter().map(|edge| sweep.map.edges[edge].step).chain(exit.map(|(_, step)| step)));
        }
        solution.route = Some(route);
    }
    Ok(solution)
}

/// Takes a step that is known to be legal.
fn take(stepper: &mut Stepper, from: Cell, step: Step, inventory: &mut [u64], meter: &mut Meter) -> Result<(), Stop> {
    if stepper.step(from, step, stepper.board.heading(from, step.travel, step.to), inventory, meter)?.is_some() {
        inventory.copy_from_slice(&stepper.after);
    }
    Ok(())
}

impl Sweep<'_, '_> {
    /// Takes pickups until no more turn up: those of the district, or with no `must_return`, all that can be reached.
    /// With `steps` it walks to each, and gives the cell on which that ends.
    fn gather(
        &mut self,
        mut here: Cell,
        inventory: &mut [u64],
        must_return: bool,
        mut steps: Option<&mut Vec<Step>>,
        meter: &mut Meter,
    ) -> Result<Cell, Stop> {
        loop {
            self.chart(here, inventory, must_return, meter)?;
            let map = &self.map;
            let mut is_wanted = vec![false; map.cells.len()];
            let gains = map
                .edges
                .iter()
                .filter(|edge| edge.gains && map.in_district[edge.from as usize] && map.in_district[edge.to as usize]);
            let gains: Vec<&Edge> =
                gains.filter(|edge| !std::mem::replace(&mut is_wanted[edge.to as usize], true)).collect();
            if gains.is_empty() {
                return Ok(here);
            }
            for edge in gains {
                take(self.stepper, map.cells[edge.from as usize], edge.step, inventory, meter)?;
                let Some(steps) = &mut steps else { continue };
                let way = map.way(here, |edge| edge.gains && is_wanted[edge.to as usize]);
                meter.reserve(*steps, way.len())?;
                steps.extend(way.iter().map(|&edge| map.edges[edge].step));
                here = steps.last().map_or(here, |step| step.to);
                is_wanted[map.numbers[slot(here)] as usize] = false;
            }
        }
    }

    fn chart(&mut self, start: Cell, inventory: &[u64], must_return: bool, meter: &mut Meter) -> Result<(), Stop> {
        let Map { cells, numbers, edges, in_district } = &mut self.map;
        cells.drain(..).for_each(|cell| numbers[slot(cell)] = NONE);
        edges.clear();
        meter.push(cells, start)?;
        numbers[slot(start)] = 0;
        let mut from = 0;
        while let Some(&cell) = cells.get(from as usize) {
            self.successors.clear();
            self.stepper.expand(0, cell, inventory, &self.ways, &mut self.successors, meter)?;
            meter.work(self.successors.words.len())?;
            for (step, after) in
                self.successors.iter().filter_map(|(successor, after)| Some((successor.step()?, after)))
            {
                if numbers[slot(step.to)] == NONE {
                    numbers[slot(step.to)] = cells.len() as u32;
                    meter.push(cells, step.to)?;
                }
                meter.push(edges, Edge { from, to: numbers[slot(step.to)], step, gains: after != inventory })?;
            }
            from += 1;
        }
        *in_district = vec![!must_return; cells.len()];
        if must_return {
            meter.borrowing(|meter| {
                // For each cell, the edges that lead to it, as linked lists.
                let (mut first, mut next) = (meter.filled(NONE, cells.len())?, meter.filled(NONE, edges.len())?);
                edges.iter().zip(0..).for_each(|(edge, index)| {
                    next[index as usize] = std::mem::replace(&mut first[edge.to as usize], index)
                });
                let mut stack = vec![0];
                while let Some(cell) = stack.pop() {
                    in_district[cell as usize] = true;
                    let mut edge = std::mem::replace(&mut first[cell as usize], NONE);
                    while let Some(&Edge { from, .. }) = edges.get(edge as usize) {
                        stack.extend((!in_district[from as usize]).then_some(from));
                        edge = next[edge as usize];
                    }
                }
                Ok::<(), Stop>(())
            })?;
        }
        Ok(())
    }

    /// A cell of the district at which the goal holds.
    fn goal_cell(&self, inventory: &[u64]) -> Result<Option<Cell>, Stop> {
        for (&cell, _) in self.map.cells.iter().zip(&self.map.in_district).filter(|(_, is_in)| **is_in) {
            if self.stepper.goal_holds(cell, inventory)? {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }
}

impl Map {
    /// The edges of a shortest way within the district that ends with one that is `wanted`.
    fn way(&self, from: Cell, wanted: impl Fn(&Edge) -> bool) -> Vec<usize> {
        let mut seen = rustc_hash::FxHashSet::from_iter([self.numbers[slot(from)]]);
        // Each cell met, with its edge and the entry before it.
        let mut met: Vec<(u32, Option<(usize, usize)>)> = vec![(self.numbers[slot(from)], None)];
        let mut next = 0;
        while let Some(&(cell, before)) = met.get(next) {
            let first = self.edges.partition_point(|edge| edge.from < cell);
            for (edge, index) in self.edges[first..]
                .iter()
                .zip(first..)
                .take_while(|(edge, _)| edge.from == cell)
                .filter(|(edge, _)| self.in_district[edge.to as usize])
            {
                if wanted(edge) {
                    let earlier = std::iter::successors(before, |&(_, entry)| met[entry].1).map(|(edge, _)| edge);
                    return [index].into_iter().chain(earlier).collect::<Vec<_>>().into_iter().rev().collect();
                }
                met.extend(seen.insert(edge.to).then_some((edge.to, Some((index, next)))));
            }
            next += 1;
        }
        Vec::new()
    }
}
