//! The most that one walker can collect within a budget, when pickups are all that there is to remember.
//!
//! No step reads an item and more never undoes the goal, so the way between two pickups is simply the shortest, and
//! taking others along it does no harm. That leaves a table of the cheapest order for each set of pickups and last of
//! them (Held and Karp), which takes n² · 2ⁿ steps and no hashing.

use super::Best;
use super::lead::{Approaches, FAR, members};
use super::places::{PlaceIndex, Places};
use super::stepper::Stepper;
use crate::engine::demand::growing;
use crate::engine::reference::State;
use crate::engine::{Engine, Solution, Wanted};
use crate::model::{Clause, Question, Route, Stop, Verb};
use crate::support::Meter;

const MOST_PICKUPS: usize = 24;

/// Costs in the table stay below this, so that two can be added.
const NONE: u32 = u32::MAX / 2;

/// `None` if the case is not of this kind.
pub fn search(
    stepper: &mut Stepper,
    places: &mut Places,
    starts: &[State],
    wanted: Wanted,
    meter: &mut Meter,
) -> Result<Option<Solution>, Stop> {
    let (board, bound) = (stepper.board, &stepper.board.bound);
    let ([start], Question::Most(_), Some(budget)) = (starts, bound.ask.question, bound.ask.budget) else {
        return Ok(None);
    };
    let is_plain = |clause: &Clause| match clause.verb {
        Verb::Gives(_) => {
            clause.once && clause.is_unconditional() && clause.expr.constant().is_some_and(|amount| amount >= 0)
        }
        Verb::Costs => {
            !clause.once
                && clause.is_unconditional()
                && clause.expr.constant().is_some_and(|cost| (0..i64::from(NONE)).contains(&cost))
        }
        _ => false,
    };
    let goal_stays_met = bound.kinds.iter().all(|kind| !kind.goal.estimate(&growing(|_| true)).truth().may_fall);
    let first = places.index(start.walkers[0]);
    let gives = |place: PlaceIndex| {
        board.kind(places.cells[place as usize]).clauses.iter().any(|clause| clause.verb != Verb::Costs)
    };
    let pickups: Vec<PlaceIndex> =
        (0..places.cells.len() as PlaceIndex).filter(|&place| place != first && gives(place)).collect();
    if start.walkers.len() > 1
        || start.slide.is_some()
        || pickups.len() > MOST_PICKUPS
        || budget >= NONE.into()
        || !goal_stays_met
        || !bound.clauses().all(is_plain)
    {
        return Ok(None);
    }

    let approaches = Approaches::new(places, stepper);
    let ends = (0..places.cells.len() as PlaceIndex)
        .filter(|&place| !board.kind(places.cells[place as usize]).goal.is_false());
    let ends: Vec<(PlaceIndex, Vec<i64>)> = ends.map(|end| (end, approaches.towards([end]).0)).collect();
    let to_pickups: Vec<Vec<i64>> = pickups.iter().map(|&pickup| approaches.towards([pickup]).0).collect();
    let table = Orders::new(&to_pickups, &pickups, first, budget as u32, meter)?;

    let (mut best, mut inventory) = (Best::new(board, stepper.packing, wanted), Vec::new());
    let beginning = stepper.packing.inventory(board, start);
    let doorways: Vec<_> = pickups
        .iter()
        .map(|&pickup| *places.doorways.iter().find(|doorway| doorway.place == pickup).expect("a stretch leads to it"))
        .collect();
    let mut choice = None;
    for set in 0..1_u64 << pickups.len() {
        let lasts = members(set)
            .map(|last| (Some(last), pickups[last], table.cost(set, last)))
            .chain((set == 0).then_some((None, first, 0)));
        let lasts: Vec<_> = lasts.filter(|&(.., cost)| cost < NONE).collect();
        if lasts.is_empty() {
            continue;
        }
        meter.visit()?;
        inventory.clone_from(&beginning);
        for doorway in members(set).map(|pickup| &doorways[pickup]) {
            stepper.apply(doorway.action, doorway.passage, &inventory)?;
            inventory.copy_from_slice(&stepper.after);
        }
        for (end, costs) in &ends {
            let fits = lasts.iter().find(|&&(_, place, cost)| {
                costs[place as usize] < FAR && i64::from(cost) + costs[place as usize] <= budget
            });
            if let Some(&(last, ..)) = fits.filter(|_| best.would_improve(&inventory))
                && stepper.goal_holds(places.cells[*end as usize], &inventory)?
            {
                best.record(&inventory, 0, 0)?;
                choice = Some((set, last, *end));
            }
        }
    }

    let mut solution = Solution::new(Engine::Tour, best.answer());
    if let Some((set, last, end)) = choice.filter(|_| wanted == Wanted::Route) {
        let (mut route, mut here) = (Route { starts: start.walkers.clone(), steps: Vec::new() }, first);
        for target in table.order(set, last).into_iter().map(|pickup| pickups[pickup]).chain([end]) {
            let (_, next) = approaches.towards([target]);
            while here != target {
                let leading = places.stretches[here as usize]
                    .iter()
                    .filter(|stretch| places.doorways[stretch.doorway as usize].place == next[here as usize]);
                let cheapest = leading.min_by_key(|stretch| {
                    stretch.cost + stepper.actions[places.doorways[stretch.doorway as usize].action as usize].least_cost
                });
                route.steps.extend(places.steps(
                    stepper,
                    0,
                    here,
                    cheapest.expect("the way goes on").doorway,
                    meter,
                )?);
                here = next[here as usize];
            }
        }
        solution.route = Some(route);
    }
    Ok(Some(solution))
}

/// For each set of pickups and last of them, the least cost within the budget.
struct Orders {
    count: usize,
    /// To each pickup, from each.
    between: Vec<u32>,
    costs: Vec<u32>,
}

impl Orders {
    fn new(
        to_pickups: &[Vec<i64>],
        pickups: &[PlaceIndex],
        first: PlaceIndex,
        budget: u32,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let (count, narrow) = (pickups.len(), |cost: i64| cost.min(NONE.into()) as u32);
        let between: Vec<u32> =
            to_pickups.iter().flat_map(|costs| pickups.iter().map(|&from| narrow(costs[from as usize]))).collect();
        let mut costs = meter.filled(NONE, count << count)?;
        for set in 1..1_usize << count {
            meter.work(count)?;
            for last in members(set as u64) {
                let before = &costs[(set ^ 1 << last) * count..][..count];
                let via =
                    before.iter().zip(&between[last * count..]).map(|(cost, more)| cost + more).fold(NONE, u32::min);
                let cost = if set == 1 << last { narrow(to_pickups[last][first as usize]) } else { via };
                costs[set * count + last] = if cost <= budget { cost } else { NONE };
            }
        }
        Ok(Self { count, between, costs })
    }

    fn cost(&self, set: u64, last: usize) -> u32 {
        self.costs[set as usize * self.count + last]
    }

    fn order(&self, mut set: u64, mut last: Option<usize>) -> Vec<usize> {
        let mut order = Vec::new();
        while let Some(pickup) = last {
            order.push(pickup);
            set ^= 1 << pickup;
            last =
                members(set).min_by_key(|&before| self.cost(set, before) + self.between[pickup * self.count + before]);
        }
        order.reverse();
        order
    }
}
