//! How much of a count a play must have gathered in all, spent or not, by the time that it comes to each junction.
//!
//! It has passed the greatest gate on some way there, and has paid each toll on some way there at least once.

use super::junctions::Junctions;
use crate::engine::World;
use crate::engine::bound::{Kind, least_count};
use crate::engine::search::{Cost, Distances, Heap, Next};
use crate::model::{Stock, Stop, Term, Verb};
use crate::support::Meter;

pub struct Requisites {
    /// By junction.
    pub to_arrive: Vec<Cost>,
    pub to_meet_goal: Cost,
}

impl Requisites {
    /// No count beyond `most` is told apart. The play must not be under way, as some tolls might then be paid.
    pub fn new(junctions: &Junctions, world: &World, stock: Stock, most: i64, meter: &mut Meter) -> Result<Self, Stop> {
        let (bound, count) = (&world.bound, Term::Held(stock));
        let gate = |kind: &Kind| {
            let gates = kind.clauses.iter().filter(|clause| clause.verb == Verb::Needs && clause.is_unconditional());
            gates.map(|gate| least_count(count, most, &[&gate.expr]) as Cost).max().unwrap_or(0)
        };
        let toll = |kind: &Kind| {
            let spends = |verb: Verb| matches!(verb, Verb::Spends(spent) if stock.covers(spent.slot(0)));
            // What a tile gives may pay its own toll.
            let first = kind.clauses.iter().take_while(|clause| !matches!(clause.verb, Verb::Gives(_)));
            let tolls = first.filter(|clause| spends(clause.verb) && clause.is_unconditional());
            tolls.map(|toll| bound.ranges.estimate(&toll.expr).least.max(0) as Cost).fold(0, Cost::saturating_add)
        };
        let mut by_kind = Vec::new();
        for kind in &bound.kinds {
            meter
                .work(64 * (kind.goal.size() + kind.clauses.iter().map(|clause| clause.expr.size()).sum::<usize>()))?;
            let for_goal = (!kind.goal.is_false()).then(|| least_count(count, most, &[&kind.goal]) as Cost);
            by_kind.push((gate(kind), toll(kind), for_goal));
        }
        let at = |junction: usize| by_kind[world.kind_id(junctions.cells[junction]).index()];
        let gates = least_sums(junctions, world, meter, |junction, so_far| at(junction).0.saturating_sub(so_far))?;
        let tolls = least_sums(junctions, world, meter, |junction, _| at(junction).1)?;
        let to_arrive: Vec<Cost> = gates.into_iter().zip(tolls).map(|(gate, toll)| gate.max(toll)).collect();
        let at_goals = to_arrive.iter().enumerate().filter_map(|(junction, &own)| Some(at(junction).2?.max(own)));
        Ok(Self { to_meet_goal: at_goals.min().unwrap_or(0), to_arrive })
    }
}

/// By junction, from the starts. `added` is given a junction that is entered, and the sum so far.
fn least_sums(
    junctions: &Junctions,
    world: &World,
    meter: &mut Meter,
    added: impl Fn(usize, Cost) -> Cost,
) -> Result<Vec<Cost>, Stop> {
    let mut sums = Distances::<Heap<u32>>::new(junctions.cells.len(), meter)?;
    let starts = world.starts.cells.iter().map(|&start| (junctions.id(start) as usize, 0));
    sums.search(starts, meter, |from, relaxer, meter| {
        meter.work(junctions.walks[from].len())?;
        for walk in &junctions.walks[from] {
            let to = junctions.doorways[walk.doorway as usize].junction as usize;
            relaxer.relax(to, added(to, relaxer.cost(from)), meter)?;
        }
        Ok(Next::Expand)
    })?;
    Ok(sums.costs)
}
