//! Counts plays, over packed states where that is sure to give the same number as over whole ones.
//!
//! A packed state leaves out what cannot matter to the rest of a play, so the plays from it are those from any whole state
//! that it stands for. The one danger is two steps from one state that lead to one packed state, but to different whole ones.

use super::bound::{Bound, Form};
use super::facts::{Facts, Feature, RuleFacts, StateShape};
use super::planner::Options;
use super::questions::plays;
use super::reference::{self, Game};
use super::search::{Counted, StateGraph};
use super::spaces::{Hashed, Mover};
use super::stepper::{Packing, Stepper};
use super::{Ask, Wanted, World};
use crate::model::{Case, Cell, Reads, Start, Stop, Table};
use crate::support::Meter;
use rustc_hash::FxHashSet;

/// A question that counts plays.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    pub counted: Counted,
    pub modulus: Option<i64>,
}

impl Counting<'_> {
    /// Over whole states, with no short cut.
    pub fn plainly(self, meter: &mut Meter) -> Result<i64, Stop> {
        self.over(meter, |ask, meter| reference::graph(&Game::new(self.table, self.case), ask, self.counted, meter))
    }

    pub fn with(self, options: Options, meter: &mut Meter) -> Result<i64, Stop> {
        self.over(meter, |ask, meter| {
            let world = &World::with_options(options, self.table, self.case, ask, meter)?;
            let rule_facts = RuleFacts::new(&world.bound, meter)?;
            // Where every step costs, to cut a loop out of a play makes it cheaper. So a state that keeps one best play with
            // no loop keeps them all.
            let has_no_loops = self.counted == Counted::Cheapest && !rule_facts.features.has(Feature::FreeStep);
            let facts = Facts::new(&rule_facts, world, if has_no_loops { Wanted::Answer } else { Wanted::Through });
            if !facts.has_play {
                return Ok(StateGraph::default());
            }
            let may_differ = facts.features.has(Feature::Slides) || effects_tell_steps_apart(self.table);
            if world.bound.ranges.table_can_fail || may_differ && steps_may_coincide(&world.bound) {
                return reference::graph(&Game::new(self.table, self.case), ask, self.counted, meter);
            }
            let shape = StateShape::new(world, &facts.features, meter)?;
            let packing = Packing::new(world, &shape, meter)?;
            Hashed::new(Mover::by_steps(&mut Stepper::new(world, &packing, meter)?), &[]).explore(self.counted, meter)
        })
    }

    fn over(
        self,
        meter: &mut Meter,
        explore: impl FnOnce(Ask, &mut Meter) -> Result<StateGraph, Stop>,
    ) -> Result<i64, Stop> {
        let ask = Ask { costs: true, ..Ask::of(self.table, self.case)? };
        let count = meter
            .borrowing(|meter| plays::count(explore(ask, meter)?, self.counted, ask.budget, self.modulus, meter))?;
        Ok(count.map_err(|problem| problem.at(self.table.question_rule, Cell::OUTSIDE))?)
    }
}

/// Whether what a step does to a state can depend on more than its two cells.
fn effects_tell_steps_apart(table: &Table) -> bool {
    let mut on_travel = table.moves.iter().flat_map(|each| &each.clauses);
    if table.reads_facing {
        return true;
    }
    let mut lasting = table.clauses().filter(|clause| clause.once || clause.verb.target().is_some());
    on_travel.any(|clause| clause.verb.target().is_some())
        || lasting.any(|clause| clause.reads(|term| term.reads() == Reads::Heading))
}

/// Whether two steps from one state may leave the walkers on the same cells.
fn steps_may_coincide(bound: &Bound) -> bool {
    let mut offsets = FxHashSet::default();
    let is_apart = |way: &super::bound::BoundWay| match way.form {
        Form::Offset(_) | Form::Within => {
            way.fixed_offsets().is_some_and(|own| own.into_iter().all(|offset| offsets.insert(offset)))
        }
        Form::Twin(_) | Form::Wait => false,
    };
    // A corner has two ways in.
    bound.table.start == Start::FromBorder || !bound.ways.iter().all(is_apart)
}
