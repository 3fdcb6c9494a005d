//! Spreads and regions as docs/language.md defines them. `allows` says whether a step meets the field's condition.

use crate::model::{Cell, CellSet, FieldValues, Measure, Offset, Regions, Stop, Topology, UNSPREAD};
use std::collections::VecDeque;

/// A breadth-first search. `ground` is in reading order.
pub fn spread(
    topology: Topology,
    sources: Vec<Cell>,
    ground: &[Cell],
    offsets: &[Offset],
    mut allows: impl FnMut(Cell, Cell) -> Result<bool, Stop>,
) -> Result<FieldValues, Stop> {
    let mut distances = vec![UNSPREAD; topology.area()];
    sources.iter().for_each(|source| distances[source.index()] = 0);
    let mut queue = VecDeque::from(sources);
    while let Some(from) = queue.pop_front() {
        for to in offsets.iter().filter_map(|&offset| topology.shift(from, offset)) {
            if distances[to.index()] == UNSPREAD && ground.binary_search(&to).is_ok() && allows(from, to)? {
                distances[to.index()] = distances[from.index()] + 1;
                queue.push_back(to);
            }
        }
    }
    Ok(FieldValues::Distances(distances))
}

/// A depth-first search from each member that has no region yet. `members` are in reading order.
pub fn regions(
    topology: Topology,
    members: &[Cell],
    offsets: &[Offset],
    mut allows: impl FnMut(Cell, Cell) -> Result<bool, Stop>,
) -> Result<FieldValues, Stop> {
    let mut joined = vec![Vec::new(); topology.area()];
    for &from in members {
        for to in offsets.iter().filter_map(|&offset| topology.shift(from, offset)) {
            if to != from && members.binary_search(&to).is_ok() && allows(from, to)? {
                joined[from.index()].push(to);
                joined[to.index()].push(from);
            }
        }
    }
    let (mut labels, mut count) = (vec![0; topology.area()], 0);
    for &first in members {
        if labels[first.index()] == 0 {
            count += 1;
            let mut stack = vec![first];
            while let Some(cell) = stack.pop() {
                labels[cell.index()] = count;
                stack.append(&mut joined[cell.index()]);
            }
        }
    }

    let mut set = CellSet { words: vec![0; topology.area().div_ceil(64)] };
    members.iter().for_each(|&cell| set.insert(cell));
    Ok(FieldValues::Regions(Regions {
        runs_before: set.counts_before().collect(),
        run_starts: set.clone(),
        members: set,
        labels: members.iter().map(|cell| labels[cell.index()]).collect(),
        count: count as usize,
        measures: measures(topology, members, &labels, count),
    }))
}

fn measures(topology: Topology, members: &[Cell], labels: &[u32], count: u32) -> [Vec<i64>; 3] {
    let mut measures: [Vec<i64>; 3] = std::array::from_fn(|_| vec![0; count as usize + 1]);
    for &cell in members {
        let label = labels[cell.index()];
        let is_in_it =
            |offset: Offset| topology.shift(cell, offset).is_some_and(|other| labels[other.index()] == label);
        let mut add = |measure: Measure| measures[measure as usize][label as usize] += 1;
        add(Measure::Area);
        for face in topology.directions().filter(|face| !is_in_it(face.offset())) {
            add(Measure::Perimeter);
            // Each side is counted at one of its ends.
            let along = face.clockwise().offset();
            if !is_in_it(along) || is_in_it(along + face.offset()) {
                add(Measure::Sides);
            }
        }
    }
    measures
}
