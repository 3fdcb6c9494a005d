//! Looks for a softlock: first by the proofs that there is none, and then by a search.

use super::hashed::box_distances;
use super::with_factors;
use crate::engine::facts::{Facts, Feature, Features, RuleFacts, SearchFacts};
use crate::engine::flood::FloodTable;
use crate::engine::planner::{Options, Planner, Shortcut};
use crate::engine::questions::{softlock, trophies};
use crate::engine::reference::Game;
use crate::engine::spaces::{Hashed, Heuristic, Junctions, Mover, Pushes};
use crate::engine::stepper::{Packing, Stepper};
use crate::engine::{Ask, Wanted, World, rooms};
use crate::model::{Case, Route, Stop, Table};
use crate::support::{Meter, Share};

/// Up to this many, a search of every set of them is as quick.
const FEW_TROPHIES: usize = 4;

/// The proof by trophies may chart this many states, and so many more for each cell.
const CHARTED_STATES: u64 = 100_000;
const CHARTED_STATES_PER_CELL: u64 = 8;

/// A cheapest play into a softlock, if there is one, in a case whose goal can be met.
pub fn softlock(table: &Table, case: &Case, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let states_before = meter.states;
    let found = meter.borrowing(|meter| {
        if meter.borrowing(|meter| has_no_dead_end(table, case, meter))? {
            Ok(None)
        } else {
            search_for_softlock(table, case, meter)
        }
    });
    found.map_err(|stop| stop.with(|exhausted| exhausted.states = meter.states - states_before))
}

/// Whether it is proved that, if any play can meet the goal, every play still can.
fn has_no_dead_end(table: &Table, case: &Case, meter: &mut Meter) -> Result<bool, Stop> {
    let world = World::new(table, case, Ask::SOLVABLE, meter)?;
    let rule_facts = RuleFacts::new(&world.bound, meter)?;
    let features = Facts::new(&rule_facts, &world, Wanted::Answer).features;
    let has_one_beginning = !features.has(Feature::SeveralStarts) && !features.has(Feature::EnterAt);
    // A lone walker is never stuck on a cell that `ends`, and from any other it can still walk back.
    let reversible = if features.has(Feature::SeveralWalkers) { features } else { features.without(Feature::Ends) };
    if has_one_beginning && Shortcut::Flood.is_sound_with(&reversible) {
        return Ok(true);
    }
    if Shortcut::Rooms.is_sound_with(&features)
        && rooms::every_order_wins(&world, &FloodTable::new(&world.bound, &rule_facts), meter)?
    {
        return Ok(true);
    }
    let share = Share::of_states(CHARTED_STATES + CHARTED_STATES_PER_CELL * world.topology.area() as u64);
    meter.on_trial(share, |meter| keeps_trophies_in_reach(&world, &features, meter)).unwrap_or(Ok(false))
}

fn keeps_trophies_in_reach(world: &World, features: &Features, meter: &mut Meter) -> Result<bool, Stop> {
    let (table, case) = (world.bound.table, world.case);
    if !Shortcut::Trophies.is_sound_with(features) || world.bound.ranges.table_can_fail || world.starts.cells.is_empty()
    {
        return Ok(false);
    }
    let mut state = Game::new(table, case).begin(&world.starts.cells)?;
    let trophies = trophies::take_all(world, &mut state, meter)?;
    if trophies.len() <= FEW_TROPHIES {
        return Ok(false);
    }
    let world = &World::midway(table, case, Ask::SOLVABLE, &state, meter)?;
    let search_facts = SearchFacts::new(&facts_of_every_state(world, meter)?, world, meter)?;
    let packing = Packing::new(world, &search_facts.shape, meter)?;
    let stepper = &mut Stepper::new(world, &packing, meter)?;
    trophies::can_always_be_gathered(&mut Hashed::new(Mover::by_steps(stepper), &[]), &trophies, meter)
}

fn facts_of_every_state(world: &World, meter: &mut Meter) -> Result<Facts, Stop> {
    let mut facts = Facts::new(&RuleFacts::new(&world.bound, meter)?, world, Wanted::Route);
    facts.features.note_if(true, Feature::EveryState, None);
    Ok(facts)
}

fn search_for_softlock(table: &Table, case: &Case, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let world = &World::new(table, case, Ask { costs: true, ..Ask::SOLVABLE }, meter)?;
    let facts = facts_of_every_state(world, meter)?;
    let search_facts = SearchFacts::new(&facts, world, meter)?;
    let is_positional = facts.features.has(Feature::PositionalGoal);
    let special = world.bound.kinds.iter().filter(|kind| Junctions::is_special(kind, is_positional));
    let special_cells = special.map(|kind| kind.cells).sum::<usize>() + world.starts.cells.len();
    let shortcuts = Planner::new(&facts, Options::default()).for_softlocks(special_cells, &search_facts);
    let mut search = || {
        let packing = Packing::new(world, &search_facts.shape, meter)?;
        let stepper = &mut Stepper::new(world, &packing, meter)?;
        let distances = box_distances(stepper, shortcuts, meter)?;
        let mover = if shortcuts.contains(Shortcut::SoftlockContraction) {
            let junctions = Junctions::for_softlocks(stepper, meter)?;
            Mover::by_walks(stepper, junctions, meter)?
        } else if shortcuts.contains(Shortcut::SoftlockPushes) {
            let pushes = Pushes::new(stepper, |_| false, meter)?;
            Mover::by_pushes(stepper, pushes)
        } else {
            Mover::by_steps(stepper)
        };
        let space = &mut Hashed::new(mover, &[]);
        space.add_spanning_tree(meter)?;
        space.heuristics.extend(distances.map(Heuristic::Boxes));
        softlock::find(space, meter)
    };
    with_factors(search(), &search_facts)
}
