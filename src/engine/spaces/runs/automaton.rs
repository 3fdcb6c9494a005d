//! The inventories as a finite automaton over steps, where no cell makes a difference to them.
//!
//! Steps that can be taken from just the same inventories form a **choice**: "turn off a row", say, whatever the run so far.
//! A choice that only one step leads to is met by one way alone, so a search need not remember having been at it.

use crate::engine::Landing;
use crate::engine::search::{Cost, StateSet};
use crate::engine::stepper::Stepper;
use crate::model::{Cell, Offset, Stop, Travel};
use crate::support::Meter;
use std::collections::BTreeMap;

/// With more, listing them may take longer than a search.
pub const MOST_INVENTORIES: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub offset: Offset,
    /// The inventory after it.
    pub to: u32,
    /// Besides that of the cell landed on.
    pub cost: Cost,
}

pub struct Automaton {
    pub inventories: StateSet,
    /// By kind, what landing on it adds to any step.
    pub cell_costs: Vec<Cost>,
    pub choices: Vec<Vec<Edge>>,
    /// By inventory.
    pub choices_of: Vec<Vec<u32>>,
    /// By choice, how many steps and starts lead to it.
    pub ways_in: Vec<usize>,
}

impl Automaton {
    /// Tries every step from every inventory onto every kind. `None` if a kind does more than add a cost of its own.
    pub fn new(stepper: &mut Stepper, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let (world, bound) = (stepper.world, &stepper.world.bound);
        let mut samples: Vec<Cell> = Vec::new();
        for kind in (0..bound.kinds.len()).filter(|&kind| bound.kinds[kind].is_standable()) {
            meter.work(world.topology.area() / 64)?;
            samples.extend(world.kinds.positions(|code| code == kind as u64).next());
        }
        let mut inventories = StateSet::new(stepper.packing.width);
        inventories.insert(&stepper.packing.held_at_first(world), meter)?;
        let mut sources: BTreeMap<Edge, Vec<u32>> = BTreeMap::new();
        let mut cell_costs: Option<Vec<Cost>> = None;
        let mut from = 0;
        while (from as usize) < inventories.len() {
            for way in bound.table.way_ids() {
                for offset in bound.way(way).fixed_offsets().unwrap_or_default() {
                    let mut outcomes = Vec::new();
                    for &to in &samples {
                        let landing = Landing { from: to, travel: Travel::Way(way), heading: offset.heading(), to };
                        outcomes.push(match stepper.step(0, landing, inventories.get(from), meter)? {
                            Some(cost) => Some((inventories.insert(&stepper.after, meter)?.0, cost)),
                            None => None,
                        });
                    }
                    let after = |outcome: &Option<(u32, Cost)>| outcome.map(|(to, _)| to);
                    if inventories.len() > MOST_INVENTORIES
                        || outcomes.iter().any(|each| after(each) != after(&outcomes[0]))
                    {
                        return Ok(None);
                    }
                    let Some(&(to, cost)) = outcomes.iter().flatten().min() else { continue };
                    let extras: Vec<Cost> = outcomes.iter().flatten().map(|(_, each)| each - cost).collect();
                    if *cell_costs.get_or_insert_with(|| extras.clone()) != extras {
                        return Ok(None);
                    }
                    let known = sources.entry(Edge { offset, to, cost }).or_default();
                    if known.last() != Some(&from) {
                        meter.push(known, from)?;
                    }
                }
            }
            from += 1;
        }

        let mut by_kind = vec![0; bound.kinds.len()];
        for (&cell, cost) in samples.iter().zip(cell_costs.unwrap_or_default()) {
            by_kind[world.kind_id(cell).index()] = cost;
        }
        Ok(Some(Self::with_choices(inventories, by_kind, sources)))
    }

    fn with_choices(inventories: StateSet, cell_costs: Vec<Cost>, sources: BTreeMap<Edge, Vec<u32>>) -> Self {
        let mut by_sources: BTreeMap<Vec<u32>, Vec<Edge>> = BTreeMap::new();
        for (edge, sources) in sources {
            by_sources.entry(sources).or_default().push(edge);
        }
        let mut choices_of = vec![Vec::new(); inventories.len()];
        for (sources, choice) in by_sources.keys().zip(0..) {
            sources.iter().for_each(|&inventory| choices_of[inventory as usize].push(choice));
        }
        let choices: Vec<Vec<Edge>> = by_sources.into_values().collect();
        let mut ways_in = vec![0; choices.len()];
        // There may be several starts, so a first choice is always remembered.
        for inventory in choices.iter().flatten().map(|edge| edge.to).chain([0, 0]) {
            choices_of[inventory as usize].iter().for_each(|&choice| ways_in[choice as usize] += 1);
        }
        Self { inventories, cell_costs, choices, choices_of, ways_in }
    }
}
