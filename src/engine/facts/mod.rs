//! What is proved about a bound table and a case, for the planner to choose by.
//!
//! The table is taken apart here with exhaustive patterns, so a new clause, way or term does not compile until it says
//! what it means for each fact.
#![deny(clippy::wildcard_enum_match_arm)]

mod dominance;
mod feature;
mod rules;
mod state;

pub use dominance::Ranking;
pub use feature::{Feature, Features};
pub use rules::{Neighbourhood, RuleFacts, touches_state};
pub use state::StateShape;

use super::bound::{Bound, Gathered, Keys, Kind, Need, unbounded};
use super::{Ask, Wanted, World};
use crate::model::{Clause, Clock, Deadline, Estimate, Question, Slot, Start, Stock, Stop, Term, Topology, Verb};
use crate::support::Meter;
use rustc_hash::FxHashSet;

/// The facts that the flood needs. They cost next to nothing for each case, once those of the rules are known.
#[derive(Clone, Copy)]
pub struct Facts {
    pub features: Features,
    pub neighbourhood: Option<Neighbourhood>,
    /// The most that a step can cost, but for costs that depend on what has happened.
    pub dearest_step: i64,
    /// As in `RuleFacts`.
    pub breakable_walls: usize,
    pub topology: Topology,
    pub kinds: usize,
    /// There is a start, and the budget is not below 0.
    pub has_play: bool,
    pub budget: Option<i64>,
    pub asks_least_cost: bool,
    /// It is the table's, and is asked of whole plays.
    pub is_own_question: bool,
}

/// The further facts that a search needs.
pub struct SearchFacts {
    pub shape: StateShape,
    /// The counts of which more is never worse, or never better.
    pub rankings: Vec<Ranking>,
    /// About how many cells a contraction would keep, besides the starts.
    pub junctions: usize,
    pub starts: usize,
    pub goal_cells: usize,
    /// There is a goal, and asking only whether it can be met would be another question.
    pub can_relax: bool,
    /// The clock has no end, so a search ends only by keeping the earliest way to each state. The reference engine does, even
    /// where it looks back from the goal, and this is the question that it answers.
    pub only_earliest_ends: bool,
    /// A move reads the cell that it leaves.
    pub moves_read_source: bool,
    /// The one count or `all` that the goal and the question read.
    pub sole_reading: Option<Term>,
    /// With such a count: the keys, if steps read nothing else; and how many pickups give the count.
    pub keys: Option<Keys>,
    pub counted_pickups: usize,
    /// The goal is all of those pickups, and each gate is opened by one pickup of one key.
    pub collects_all_behind_doors: bool,
    pub slides_over_pickups: bool,
    /// Only where there are costs or fuel.
    pub gathered: Option<Gathered>,
    pub deadline: Option<Deadline>,
    /// The least of the budget, and of what is held at first of each count that moves spend.
    pub limit: Option<i64>,
    /// The least that is held at first of any count that moves spend, if no rule reads one.
    pub least_supply: Option<i64>,
    /// A count that is a budget by another name.
    pub fuel: Option<Slot>,
    /// Steps cost nothing but what `after` adds, and no rule reads the cost.
    pub is_bottleneck: bool,
    /// One or two counts change, and only by being spent in fixed amounts.
    pub only_spends: bool,
    /// No count would overflow if each pickup were taken twice.
    pub counts_fit_twice: bool,
    pub need: Option<Need>,
    /// The goal needs some number of boxes at a place.
    pub needs_boxes: bool,
}

impl Facts {
    pub fn new(rules: &RuleFacts, world: &World, wanted: Wanted) -> Self {
        let (table, ask) = (world.bound.table, world.bound.ask);
        let mut features = rules.features;
        let has_several_walkers = world.starts.walkers > 1;
        features.note_if(has_several_walkers, Feature::SeveralWalkers, table.start_rule);
        let must_gather = has_several_walkers && features.has(Feature::PositionalGoal);
        features.note_if(must_gather, Feature::WalkersToGoal, table.start_rule);
        features.note_if(world.starts.iter().len() > 1, Feature::SeveralStarts, table.start_rule);
        features.note_if(has_gated_start(world), Feature::GatedStart, table.start_rule);
        features.note_if(world.midway.is_some(), Feature::Midway, None);
        features.note_if(wanted == Wanted::Route, Feature::Route, None);
        features.note_if(wanted.is_by_cell(), Feature::ByCell, None);
        if features.has(Feature::Ends)
            && (ask.question, wanted) == (Question::Solvable, Wanted::Answer)
            && !has_several_walkers
            && world.bound.ends_only_at_goal()
        {
            // It makes no difference whether a play could go on from there.
            features = features.without(Feature::Ends);
        }

        // A slide that the budget cuts short is no play, and has no end.
        let has_goal = ask.goal && table.goal.is_some();
        let may_be_cut_short = ask.budget.is_some() && features.has(Feature::Slides) && wanted != Wanted::Ends;
        let some_plays_do_not_count = has_goal || may_be_cut_short || wanted == Wanted::Through;
        features.note_if(wanted == Wanted::Through, Feature::EveryState, None);
        features.note_if(ask.judges_each(wanted), Feature::Each, None);
        features.note_if(ask.judges_each(wanted) && some_plays_do_not_count, Feature::EachToGoal, None);
        Self {
            features,
            neighbourhood: rules.neighbourhood,
            dearest_step: rules.dearest_step,
            breakable_walls: rules.breakable_walls,
            topology: world.topology,
            kinds: world.bound.kinds.len(),
            has_play: !world.starts.cells.is_empty() && ask.budget.is_none_or(|budget| budget >= 0),
            budget: ask.budget,
            asks_least_cost: ask.question == Question::LeastCost,
            is_own_question: !wanted.is_by_cell()
                && world.midway.is_none()
                && Ask::of(table, world.case).is_ok_and(|own| Ask { costs: ask.costs, ..own } == ask),
        }
    }
}

impl SearchFacts {
    pub fn new(facts: &Facts, world: &World, meter: &mut Meter) -> Result<Self, Stop> {
        let bound = &world.bound;
        let cells_where = |wanted: &dyn Fn(&Kind) -> bool| -> usize {
            bound.kinds.iter().filter(|kind| wanted(kind)).map(|kind| kind.cells).sum()
        };
        let entrances = if bound.entry.iter().any(touches_state) { world.entrances().count() } else { 0 };
        let shape = StateShape::new(world, &facts.features, meter)?;
        let reads_items = bound.clauses().any(|clause| clause.reads(Term::is_inventory))
            || bound.kinds.iter().any(|kind| kind.goal.reads(Term::is_inventory));
        let spendable = bound.travel_clauses().filter_map(|clause| {
            if let Verb::Spends(stock) = clause.verb { Some(world.held_at_first(stock)) } else { None }
        });
        let (sole_reading, supplies) = (bound.sole_reading(), bound.supplies());
        let fuel = bound.fuel_among(&supplies);
        let keys = sole_reading.and_then(|_| Keys::of(bound));
        Ok(Self {
            only_spends: (1..=2).contains(&shape.counts.len())
                && shape.flags == 0
                && !reads_items
                && bound.clauses().all(|clause| match clause.verb {
                    Verb::Gives(stock) => !shape.counts.contains_key(&stock.slot(0)),
                    Verb::Spends(_) | Verb::Needs => true,
                    Verb::Costs | Verb::After | Verb::Sets(_) | Verb::Toggles(_) => false,
                }),
            counts_fit_twice: bound.ranges.fit_twice(),
            rankings: dominance::find_rankings(bound, &shape, meter)?,
            only_earliest_ends: shape
                .timing
                .is_some_and(|timing| timing.lower_is_better && timing.clock == Clock::EXACT)
                && facts.is_own_question
                && bound.ask.budget.is_none(),
            shape,
            junctions: cells_where(&|kind| kind.clauses.iter().any(touches_state)) + entrances,
            starts: world.starts.cells.len(),
            moves_read_source: bound.moves_read_source(),
            slides_over_pickups: cells_where(&|kind| kind.slides && kind.clauses.iter().any(touches_state)) > 0,
            sole_reading,
            collects_all_behind_doors: matches!(sole_reading, Some(Term::All(_)))
                && keys.is_some()
                && bound.gates_name_one_key(),
            keys,
            counted_pickups: match sole_reading {
                Some(Term::Held(stock) | Term::All(stock)) => bound.pickups_of(stock),
                _ => 0,
            },
            gathered: (bound.ask.costs || fuel.is_some()).then(|| bound.gathered()).flatten(),
            deadline: facts.is_own_question.then(|| Deadline::of(bound.table, world.case)).flatten(),
            limit: spendable.chain(facts.budget).min(),
            least_supply: supplies.iter().map(|&slot| world.held_at_first(Stock::One(slot))).min(),
            fuel,
            is_bottleneck: !bound.table.reads_cost && bound.is_timed() && steps_are_free(bound),
            need: bound.need(),
            needs_boxes: world.boxes_needed().is_some(),
            goal_cells: cells_where(&|kind| !kind.goal.is_false()),
            can_relax: bound.ask.goal && bound.table.goal.is_some() && bound.ask != Ask::SOLVABLE,
        })
    }
}

fn steps_are_free(bound: &Bound) -> bool {
    let has_cost = |clauses: &[Clause]| {
        clauses.iter().any(|clause| clause.verb == Verb::Costs && clause.is_unconditional() && !clause.once)
    };
    let mut standable = bound.kinds.iter().filter(|kind| kind.is_standable());
    bound.clauses().all(|clause| clause.verb != Verb::Costs || clause.expr.is_false())
        && (bound.moves.iter().all(|clauses| has_cost(clauses)) || standable.all(|kind| has_cost(&kind.clauses)))
}

/// Whether some cell on which a play begins is not sure to let the walker back on.
fn has_gated_start(world: &World) -> bool {
    if world.bound.table.start == Start::FromBorder {
        return false;
    }
    let from_now_on = |term: &Term| {
        if let Term::Held(stock) = term {
            Estimate::between(world.held_at_first(*stock), i64::MAX)
        } else {
            unbounded(|_| false)(term)
        }
    };
    let may_refuse = |kind: &Kind| {
        kind.clauses.iter().any(|clause| match clause.verb {
            Verb::Needs => clause.gate().estimate(&from_now_on).may_be_false(),
            Verb::Spends(_) => true,
            Verb::Costs | Verb::After | Verb::Gives(_) | Verb::Sets(_) | Verb::Toggles(_) => false,
        })
    };
    let mut seen = FxHashSet::default();
    world.first_cells().any(|cell| seen.insert(world.kind_id(cell)) && may_refuse(world.kind(cell)))
}
