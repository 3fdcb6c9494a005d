//! Carries out plans.

mod hashed;
mod restatements;
mod softlocks;

pub use softlocks::softlock;

use crate::engine::bound::{Bound, Factored, Kind, Ranges, marks_read};
use crate::engine::facts::{Facts, Feature, RuleFacts, SearchFacts};
use crate::engine::flood::{self, FloodTable};
use crate::engine::planner::{Attempt, Method, Options, Plan, Planner, Shortcut};
use crate::engine::questions::best::{self, Objective};
use crate::engine::questions::reach;
use crate::engine::reference::{self, Game, State};
use crate::engine::spaces::{
    Blocks, Bottleneck, BoxSets, Bytes, Districts, Flat, Layout, Manhattan, Mark, NoHeuristic,
};
use crate::engine::spaces::{RationBlocks, Rations, Runs, Subsets, Tariff, Visits, Waves};
use crate::engine::stepper::{Packing, RankedField, Stepper};
use crate::engine::{Account, Ask, Solution, Wanted, World, components, rooms};
use crate::model::{Case, InputId, Stop, Table};
use crate::support::limits::MAX_CELLS;
use crate::support::{Allowance, Meter};
use std::rc::Rc;

/// A flood that is proved for any grid is proved for cases that hold up to this much, all items together.
const MOST_HELD: i128 = 1 << 40;

/// Answers the cases of one table, keeping between them what they share.
pub struct AutoEngine<'a> {
    table: &'a Table,
    inputs_read: Vec<bool>,
    /// The proof for the last case's numbers, and those numbers.
    any_grid: Option<AnyGrid<'a>>,
    proved_with: Option<(Vec<i64>, Vec<InputId>)>,
    buffers: flood::Buffers,
}

/// A table that floods with every glyph present and a kind of its own, so that a grid needs no preparing.
struct AnyGrid<'a> {
    bound: Rc<Bound<'a>>,
    facts: RuleFacts,
    flood: FloodTable,
}

impl<'a> AnyGrid<'a> {
    fn prove(table: &'a Table, case: &Case, ask: Ask, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let reads_query = || table.rule_exprs().iter().any(|expr| expr.reads(|term| term.query().is_some()));
        if ask.costs || !table.glyphs.are_narrow() || !table.queries.is_empty() && reads_query() {
            return Ok(None);
        }
        let rules = Factored::new(table, case);
        if !rules.formulas.is_empty() || !marks_read(table, &rules).is_empty() {
            return Ok(None);
        }
        let mut kinds = vec![Kind::NONE; table.glyphs.listed_count()];
        for (glyph, _) in table.glyphs.iter() {
            kinds[table.glyphs.class(glyph)] = Kind::of(table, glyph, MAX_CELLS as usize);
        }
        let ranges = Ranges::new(table, &rules, &kinds, Vec::new(), vec![MOST_HELD; table.items.len()]);
        let bound = Bound::new(table, case, ask, &rules, kinds, ranges, meter)?;
        let facts = RuleFacts::new(&bound, meter)?;
        if bound.ranges.table_can_fail || !Shortcut::Flood.is_sound_with(&facts.features) {
            return Ok(None);
        }
        Ok(Some(Self { flood: FloodTable::new(&bound, &facts), bound: Rc::new(bound), facts }))
    }

    /// `None` if this case's starts or holdings are beyond the proof.
    fn solve(&self, case: &Case, buffers: &mut flood::Buffers, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
        let world = World::over_glyphs(self.bound.clone(), case, meter)?;
        if world.held.iter().map(|&(_, amount)| i128::from(amount)).sum::<i128>() > MOST_HELD {
            return Ok(None);
        }
        let facts = Facts::new(&self.facts, &world, Wanted::Answer);
        let Ok(plan) = Planner::new(&facts, Options::default()).without_search() else { return Ok(None) };
        let flood = |attempt: Attempt, meter: &mut Meter| {
            flood::solve(&world, &self.flood, attempt.shortcuts, Wanted::Answer, buffers, meter).map(Some)
        };
        carry_out(plan, meter, flood).map(Some)
    }
}

impl<'a> AutoEngine<'a> {
    pub fn new(table: &'a Table) -> Self {
        let inputs_read = table.inputs_read();
        Self { table, inputs_read, any_grid: None, proved_with: None, buffers: flood::Buffers::default() }
    }

    /// Answers the table's own question, with a route if it prints one.
    pub fn solve(&mut self, case: &Case, meter: &mut Meter) -> Result<Solution, Stop> {
        let ask = Ask::of(self.table, case)?;
        let is_same = |values: &[i64]| {
            values.iter().zip(&case.values).zip(&self.inputs_read).all(|((old, new), is_read)| !is_read || old == new)
        };
        if !self.proved_with.as_ref().is_some_and(|(values, given)| is_same(values) && *given == case.given) {
            // A proof that outgrows the allowance is not needed: the glyphs of one grid may be far fewer.
            self.any_grid = meter.borrowing(|meter| AnyGrid::prove(self.table, case, ask, meter)).unwrap_or(None);
            self.proved_with = Some((case.values.clone(), case.given.clone()));
        }
        if let Some(any_grid) = &self.any_grid
            && let Some(solution) = meter.borrowing(|meter| any_grid.solve(case, &mut self.buffers, meter))?
        {
            return Ok(solution);
        }
        solve(self.table, case, ask, if self.table.prints_route() { Wanted::Route } else { Wanted::Answer }, meter)
    }
}

/// Whether a case with these numbers is flooded whatever its grid holds, so that no count of pickups makes it slow.
pub fn always_floods(table: &Table, case: &Case) -> bool {
    let meter = &mut Allowance::default().meter(case.spent);
    Ask::of(table, case).is_ok_and(|ask| matches!(AnyGrid::prove(table, case, ask, meter), Ok(Some(_))))
}

/// Answers any question about a case. The solution stays charged to the meter.
pub fn solve(table: &Table, case: &Case, ask: Ask, wanted: Wanted, meter: &mut Meter) -> Result<Solution, Stop> {
    solve_with(Options::default(), table, case, ask, wanted, meter)
}

pub fn solve_with(
    options: Options,
    table: &Table,
    case: &Case,
    ask: Ask,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let solution = meter.borrowing(|meter| {
        let world = World::with_options(options, table, case, ask, meter)?;
        if !world.bound.ranges.table_can_fail || ask.judges_each(wanted) {
            return solve_world(&world, wanted, options, meter);
        }
        // A rule that was left out, as it cannot change the answer, may still fail on the way to it.
        let solution = solve_world(&world, Wanted::Route, options, meter)?;
        if let Some(route) = &solution.route {
            Game::new(table, case).replay(route, meter, |_, _| Ok(()))?;
        }
        Ok(solution)
    })?;
    meter.charge(solution.bytes())?;
    Ok(solution)
}

/// Answers a question for all cells at once, as `Wanted::Ends` or `Wanted::Through` says. `None` if that might not be
/// what asking of each cell would give: a rule may fail, or several walkers would have to end on it.
pub fn survey(
    options: Options,
    table: &Table,
    case: &Case,
    ask: Ask,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Option<Solution>, Stop> {
    let solution = meter.borrowing(|meter| {
        let world = World::with_options(options, table, case, ask, meter)?;
        if world.bound.ranges.table_can_fail || wanted == Wanted::Ends && world.starts.walkers > 1 {
            return Ok(None);
        }
        solve_world(&world, wanted, options, meter).map(Some)
    })?;
    meter.charge(solution.as_ref().map_or(0, Solution::bytes))?;
    Ok(solution)
}

/// A best play from a state in the middle of one.
pub fn solve_from(table: &Table, case: &Case, ask: Ask, state: &State, meter: &mut Meter) -> Result<Solution, Stop> {
    meter.borrowing(|meter| {
        solve_world(&World::midway(table, case, ask, state, meter)?, Wanted::Route, Options::default(), meter)
    })
}

fn solve_world(world: &World, wanted: Wanted, options: Options, meter: &mut Meter) -> Result<Solution, Stop> {
    let rule_facts = RuleFacts::new(&world.bound, meter)?;
    let facts = Facts::new(&rule_facts, world, wanted);
    match Planner::new(&facts, options).without_search() {
        Ok(plan) => carry_out(plan, meter, |attempt, meter| {
            flood_or_rooms(world, &rule_facts, attempt, wanted, meter).map(Some)
        }),
        Err(planner) => {
            let search_facts = SearchFacts::new(&facts, world, meter)?;
            let search = Search { world, facts: &facts, search_facts: &search_facts, wanted, options };
            let solved =
                carry_out(planner.with_search(&search_facts), meter, |attempt, meter| search.run(attempt, meter));
            with_factors(solved, &search_facts)
        }
    }
}

/// Tries a plan's methods in turn. `run` gives `None` for one that declines.
fn carry_out(
    Plan { attempts, refusals }: Plan,
    meter: &mut Meter,
    mut run: impl FnMut(Attempt, &mut Meter) -> Result<Option<Solution>, Stop>,
) -> Result<Solution, Stop> {
    let (states_before, mut abandoned) = (meter.states, Vec::new());
    for attempt @ Attempt { method, shortcuts, share } in attempts {
        let outcome = match share {
            _ if method == Method::NoPlay => Ok(Some(Solution::of(None))),
            Some(share) => meter.on_trial(share, |meter| run(attempt, meter)).unwrap_or(Ok(None)),
            None => meter.borrowing(|meter| run(attempt, meter)),
        };
        let states = meter.states - states_before;
        match outcome.map_err(|stop| stop.with(|exhausted| exhausted.states = states))? {
            Some(solution) => {
                return Ok(Solution {
                    account: Account { method, shortcuts, refusals, abandoned, states },
                    ..solution
                });
            }
            None => abandoned.push(method),
        }
    }
    unreachable!("a plan's last method always tells")
}

fn with_factors<T>(result: Result<T, Stop>, facts: &SearchFacts) -> Result<T, Stop> {
    let factors = || facts.shape.factors.iter().map(|&(factor, _)| factor).collect();
    // Those of a restated question stand.
    result.map_err(|stop| {
        stop.with(|exhausted| {
            if exhausted.factors.is_empty() {
                exhausted.factors = factors();
            }
        })
    })
}

fn flood_or_rooms(
    world: &World,
    facts: &RuleFacts,
    attempt: Attempt,
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let table = FloodTable::new(&world.bound, facts);
    if attempt.method == Method::Rooms {
        return rooms::solve(world, &table, wanted, meter);
    }
    flood::solve(world, &table, attempt.shortcuts, wanted, &mut flood::Buffers::default(), meter)
}

struct Search<'a> {
    world: &'a World<'a>,
    facts: &'a Facts,
    search_facts: &'a SearchFacts,
    wanted: Wanted,
    options: Options,
}

impl Search<'_> {
    /// Builds the attempt's space, and asks the question of it.
    fn run(
        &self,
        attempt @ Attempt { method, shortcuts, .. }: Attempt,
        meter: &mut Meter,
    ) -> Result<Option<Solution>, Stop> {
        let &Self { world, wanted, search_facts, .. } = self;
        if method == Method::Relaxation {
            return self.relax(meter);
        } else if method == Method::Reference {
            return reference::solve(&Game::new(world.bound.table, world.case), meter).map(Some);
        } else if method == Method::Unlimited {
            return self.without_limits(meter);
        } else if let (Method::Budgeted, Some(fuel)) = (method, search_facts.fuel) {
            return self.with_fuel_as_budget(fuel, meter).map(Some);
        } else if method == Method::FreeMoves {
            return self.with_free_moves(meter);
        } else if let (Method::Deadline, Some(deadline)) = (method, &search_facts.deadline) {
            return self.with_deadline_as_budget(deadline, meter).map(Some);
        } else if let (Method::Components, Some(count), Some(keys)) =
            (method, search_facts.sole_reading, &search_facts.keys)
        {
            return components::solve(world, count, keys, meter);
        } else if method == Method::Blocks {
            return best::solve(&mut Blocks::new(world), world, &Objective::first_play(), wanted, meter).map(Some);
        } else if method == Method::Bytes {
            return best::solve(&mut Bytes::new(world, meter)?, world, &Objective::first_play(), wanted, meter)
                .map(Some);
        }
        let packing = Packing::new(world, &search_facts.shape, meter)?;
        let objective = &Objective::new(world, &packing);
        let rankings = if shortcuts.contains(Shortcut::Dominance) { &search_facts.rankings[..] } else { &[] };
        let clock = shortcuts.contains(Shortcut::Earliest).then(|| packing.ranked_clock());
        let all_ranked: Vec<RankedField> =
            clock.into_iter().chain(rankings.iter().map(|&ranking| packing.ranked(ranking))).collect();
        let ranked = all_ranked.first().copied();
        let stepper = &mut Stepper::new(world, &packing, meter)?;
        stepper.expands_twins_once = shortcuts.contains(Shortcut::TwinsOnce);
        Ok(Some(match method {
            Method::Waves => {
                let keeps_earliest = search_facts.shape.timing.is_none() || shortcuts.contains(Shortcut::Earliest);
                self.ask_of(&mut Waves::new(stepper, keeps_earliest, meter)?, objective, meter)?
            }
            Method::Bottleneck => best::solve(&mut Bottleneck::new(stepper, meter)?, world, objective, wanted, meter)?,
            Method::Rations => {
                let Some(tariff) = Tariff::new(stepper, meter)? else { return Ok(None) };
                match &mut RationBlocks::new(stepper, &tariff, meter)? {
                    Some(space) => self.ask_of(space, objective, meter)?,
                    None => self.ask_of(&mut Rations::new(stepper, tariff, meter)?, objective, meter)?,
                }
            }
            Method::Runs => match &mut Runs::new(stepper, meter)? {
                Some(space) => best::solve(space, world, objective, wanted, meter)?,
                None => return Ok(None),
            },
            Method::BoxSets => match &mut BoxSets::new(stepper, meter)? {
                Some(space) => best::solve(space, world, objective, wanted, meter)?,
                None => return Ok(None),
            },
            Method::FlatArrays if ranked.is_none_or(|ranked| ranked.field.most < u8::MAX.into()) => {
                self.flat::<u8>(stepper, attempt, ranked, objective, meter)?
            }
            Method::FlatArrays => self.flat::<u32>(stepper, attempt, ranked, objective, meter)?,
            Method::Districts => best::solve(&mut Districts::new(stepper, meter)?, world, objective, wanted, meter)?,
            Method::Subsets => best::solve(&mut Subsets::new(stepper, meter)?, world, objective, wanted, meter)?,
            _ => self.hashed(stepper, attempt, &all_ranked, objective, meter)?,
        }))
    }

    fn ask_of(&self, space: &mut impl Visits, objective: &Objective, meter: &mut Meter) -> Result<Solution, Stop> {
        if self.facts.features.has(Feature::Each) {
            reach::forwards(space, self.world, self.wanted, meter)
        } else {
            best::solve(space, self.world, objective, self.wanted, meter)
        }
    }

    fn flat<M: Mark>(
        &self,
        stepper: &mut Stepper,
        Attempt { shortcuts, .. }: Attempt,
        ranked: Option<RankedField>,
        objective: &Objective,
        meter: &mut Meter,
    ) -> Result<Solution, Stop> {
        let &Self { world, wanted, .. } = self;
        let layout = &Layout::new(stepper, meter)?;
        let trail = (wanted == Wanted::Route).then(Vec::new);
        if shortcuts.contains(Shortcut::Manhattan) {
            let mut space = Flat::<M, _>::new(stepper, layout, ranked, Manhattan::new(world, layout.frame, meter)?);
            space.trail = trail;
            return best::solve(&mut space, world, objective, wanted, meter);
        }
        let mut space = Flat::<M, _>::new(stepper, layout, ranked, NoHeuristic);
        space.settles_early = shortcuts.contains(Shortcut::EarlySettling);
        space.trail = trail.filter(|_| !self.facts.features.has(Feature::Each));
        self.ask_of(&mut space, objective, meter)
    }
}
