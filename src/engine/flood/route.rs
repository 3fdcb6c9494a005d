//! Turns a flood's course into one legal play that takes every pickup that matters, and ends on the goal.
//!
//! The arrivals form a tree, and every edge of it can be walked both ways. The play visits each round's pickups in
//! depth-first order before any of the next round's, so it meets no gate before holding what opens it.

use super::Level;
use super::cells::Course;
use crate::model::{Cell, Route, Start, Step, Travel};

struct Tree<'a> {
    level: &'a Level<'a>,
    course: &'a Course,
    /// For each cell, its number in depth-first order, and how many cells are at or below it.
    number: Vec<u32>,
    size: Vec<u32>,
}

/// `end` is where the play must end, if that matters.
pub fn route(level: &Level, course: &Course, seeds: &[Cell], end: Option<Cell>) -> Route {
    let tree = Tree::new(level, course);
    let starts = if level.bound.table.start.is_outside() { vec![Cell::OUTSIDE] } else { seeds.to_vec() };
    let (mut walkers, mut route) = (starts.clone(), Route { starts, steps: Vec::new() });
    for round in course.by_round() {
        let is_stop = |&cell: &Cell| {
            let ground = level.ground(cell);
            ground.score > 0 || !ground.gains.is_empty() || ground.toll.is_some()
        };
        let mut stops: Vec<Cell> = round.iter().copied().filter(is_stop).collect();
        stops.sort_unstable_by_key(|cell| tree.number[cell.index()]);
        stops.into_iter().for_each(|stop| tree.walk(&mut walkers, stop, &mut route));
    }
    end.into_iter().for_each(|end| tree.walk(&mut walkers, end, &mut route));
    route
}

impl<'a> Tree<'a> {
    fn new(level: &'a Level<'a>, course: &'a Course) -> Self {
        let (mut number, mut size) = (vec![0; course.arrivals.len()], vec![1; course.arrivals.len()]);
        let parent = |cell: Cell| Some(course.arrivals[cell.index()].from).filter(|from| !from.is_outside());
        for &cell in course.order.iter().rev() {
            parent(cell).into_iter().for_each(|parent| size[parent.index()] += size[cell.index()]);
        }
        // The next number to give out below each cell, and at the top.
        let (mut next, mut next_root) = (vec![0; number.len()], 0);
        for &cell in &course.order {
            let counter = parent(cell).map_or(&mut next_root, |parent| &mut next[parent.index()]);
            number[cell.index()] = *counter;
            *counter += size[cell.index()];
            next[cell.index()] = number[cell.index()] + 1;
        }
        Self { level, course, number, size }
    }

    fn is_above(&self, upper: Cell, lower: Cell) -> bool {
        upper.is_outside()
            || !lower.is_outside()
                && self.number[lower.index()].wrapping_sub(self.number[upper.index()]) < self.size[upper.index()]
    }

    /// Moves the walker whose tree holds `target` to it.
    fn walk(&self, walkers: &mut [Cell], target: Cell, route: &mut Route) {
        let (plan, grid) = (self.level.plan, &self.level.case.grid);
        let walker = route
            .starts
            .iter()
            .position(|&start| self.is_above(start, target))
            .expect("every reached cell is below a start");
        let (here, walker) = (&mut walkers[walker], walker as u32);
        while !self.is_above(*here, target) {
            let arrival = self.course.arrivals[here.index()];
            let way_back =
                || Travel::Way(plan.way_back(&plan.strides[arrival.stride as usize]).expect("the plan has a way back"));
            route.steps.push(Step {
                walker,
                travel: if arrival.from.is_outside() { Travel::Leave } else { way_back() },
                to: arrival.from,
            });
            *here = arrival.from;
        }
        let (turn, mut to) = (route.steps.len(), target);
        while to != *here {
            let arrival = self.course.arrivals[to.index()];
            let travel = match self.level.bound.table.start {
                _ if !arrival.from.is_outside() => Travel::Way(plan.strides[arrival.stride as usize].way),
                Start::FromBorder => Travel::Enter(grid.topology.ways_in(to).next()),
                _ => Travel::Enter(None),
            };
            route.steps.push(Step { walker, travel, to });
            to = arrival.from;
        }
        route.steps[turn..].reverse();
        *here = target;
    }
}
