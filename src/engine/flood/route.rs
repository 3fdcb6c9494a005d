//! Turns a flood's course into one legal play that takes every pickup that matters, and ends on the goal.
//!
//! The arrivals form a tree, and every edge of it can be walked both ways. The play visits each round's pickups in
//! depth-first order before any of the next round's, so it meets no gate before holding what opens it.

use super::cells::Course;
use super::{Beginning, Flood};
use crate::model::{Cell, Route, Step, Travel};
use crate::support::{Limit, Meter};

struct Tree<'a> {
    flood: &'a Flood<'a>,
    course: &'a Course,
    /// For each cell, its number in depth-first order, and how many cells are at or below it.
    number: Vec<u32>,
    size: Vec<u32>,
}

/// `end` is a cell at which the goal holds.
pub fn route(
    flood: &Flood,
    course: &Course,
    beginning: Beginning,
    end: Cell,
    meter: &mut Meter,
) -> Result<Route, Limit> {
    let tree = Tree::new(flood, course, meter)?;
    let starts = match beginning {
        Beginning::On(cells) if !flood.world.bound.table.start.is_outside() => cells.to_vec(),
        Beginning::On(_) | Beginning::Outside => vec![Cell::OUTSIDE],
    };
    let mut walkers = starts.clone();
    let mut route = Route { starts, steps: Vec::new() };
    for round in course.by_round() {
        let is_stop = |&cell: &Cell| {
            let ground = flood.ground(cell);
            flood.score(cell) > 0 || !ground.gains.is_empty() || ground.toll.is_some()
        };
        let mut stops = meter.collect(round.iter().copied().filter(is_stop))?;
        stops.sort_unstable_by_key(|cell| tree.number[cell.index()]);
        stops.iter().try_for_each(|&stop| tree.walk(&mut walkers, stop, &mut route, meter))?;
        meter.release(stops);
    }
    if flood.table.goal_is_positional {
        tree.walk(&mut walkers, end, &mut route, meter)?;
    }
    Ok(route)
}

impl<'a> Tree<'a> {
    fn new(flood: &'a Flood<'a>, course: &'a Course, meter: &mut Meter) -> Result<Self, Limit> {
        let area = course.arrivals.len();
        let (mut number, mut size) = (meter.filled(0, area)?, meter.filled(1, area)?);
        let parent = |cell: Cell| Some(course.arrivals[cell.index()].from).filter(|from| !from.is_outside());
        for &cell in course.order.iter().rev() {
            meter.work(1)?;
            if let Some(parent) = parent(cell) {
                size[parent.index()] += size[cell.index()];
            }
        }
        // The next number to give out below each cell, and at the top.
        let mut next = meter.filled(0, area)?;
        let mut next_root = 0;
        for &cell in &course.order {
            meter.work(1)?;
            let counter = parent(cell).map_or(&mut next_root, |parent| &mut next[parent.index()]);
            number[cell.index()] = *counter;
            *counter += size[cell.index()];
            next[cell.index()] = number[cell.index()] + 1;
        }
        meter.release(next);
        Ok(Self { flood, course, number, size })
    }

    fn is_above(&self, upper: Cell, lower: Cell) -> bool {
        if upper.is_outside() || lower.is_outside() {
            return upper.is_outside();
        }
        self.number[lower.index()].wrapping_sub(self.number[upper.index()]) < self.size[upper.index()]
    }

    /// Moves the walker whose tree holds `target` to it.
    fn walk(&self, walkers: &mut [Cell], target: Cell, route: &mut Route, meter: &mut Meter) -> Result<(), Limit> {
        let ways = &self.flood.table.ways;
        // The starts are the roots, so their numbers rise.
        let is_before = |start: &Cell| !start.is_outside() && self.number[start.index()] <= self.number[target.index()];
        let walker = route.starts[1..].partition_point(is_before);
        let (here, walker) = (&mut walkers[walker], walker as u32);
        while !self.is_above(*here, target) {
            let arrival = self.course.arrivals[here.index()];
            let travel = if arrival.from.is_outside() {
                Travel::Leave
            } else {
                Travel::Way(ways[arrival.way as usize].way_back)
            };
            meter.work(1)?;
            meter.push(&mut route.steps, Step { walker, travel, to: arrival.from })?;
            *here = arrival.from;
        }
        let turn = route.steps.len();
        let mut to = target;
        while to != *here {
            let arrival = self.course.arrivals[to.index()];
            let travel = if !arrival.from.is_outside() {
                Travel::Way(ways[arrival.way as usize].way)
            } else if self.flood.is_from_border() {
                Travel::Enter(self.flood.world.topology.ways_in(to).next())
            } else {
                Travel::Enter(None)
            };
            meter.work(1)?;
            meter.push(&mut route.steps, Step { walker, travel, to })?;
            to = arrival.from;
        }
        route.steps[turn..].reverse();
        *here = target;
        Ok(())
    }
}
