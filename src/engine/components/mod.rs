//! The most that one walker can collect where some steps are one-way. It takes linear time for each set of keys.
//!
//! A play loses nothing by taking every pickup of each strongly connected component that it comes to, and while its keys stay
//! the same it never comes back to one that it has left. So the answer is a longest path among the components. One that holds
//! a new key is worth nothing itself: the path goes on from it with that key, in a component that takes it in.
//!
//! A key may open a way back, and then a path counts a pickup twice. So the longest is an upper bound, and it is the answer
//! if it counts none twice. If the goal reads the count, more never undoes it, so it holds with that most or with none.

mod condensation;
mod steps;

use super::bound::{KeySet, Keys};
use super::{Solution, World};
use crate::model::{Cell, Stock, Stop, Term, Verb};
use crate::support::{Limit, Meter};
use condensation::{Component, Condensation};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

type HaulId = u32;

/// The haul on a node that no path has come to, which any other betters; and that of a path which has taken nothing.
const UNREACHED: HaulId = 0;
const EMPTY: HaulId = 1;

/// What a path has collected, up to the last component in which it took something.
#[derive(Clone, Copy)]
struct Haul {
    count: i64,
    /// A member of that component, and the keys with which it is one.
    node: u32,
    keys: KeySet,
    before: HaulId,
}

struct Search<'a> {
    world: &'a World<'a>,
    keys: &'a Keys,
    stock: Stock,
    /// Each pickup is worth 1, whatever it gives.
    counts_pickups: bool,
    condensation: Condensation<'a>,
    hauls: Vec<Haul>,
}

/// `count` is the one term of the inventory that the goal and the question read. `None` if the longest path counts a pickup twice.
pub fn solve(world: &World, count: Term, keys: &Keys, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
    let (Term::Held(stock) | Term::All(stock)) = count else { unreachable!("it reads an item") };
    let counts_pickups = count == Term::All(stock);
    let mut search = Search {
        world,
        keys,
        stock,
        counts_pickups,
        condensation: Condensation::new(world, keys, meter)?,
        hauls: [-1, 0].map(|count| Haul { count, node: 0, keys: 0, before: UNREACHED }).to_vec(),
    };
    let best = search.longest_path(meter)?;
    if best == UNREACHED {
        return Ok(Some(Solution::of(None)));
    } else if search.counts_twice(best, meter)? {
        return Ok(None);
    }
    let most = search.hauls[best as usize].count;
    let value = match counts_pickups {
        true => (most as usize == world.bound.pickups_of(stock)).into(),
        false => world.held_at_first(stock) + most,
    };
    let meets_goal =
        world.bound.kinds.iter().any(|kind| kind.goal.eval(&|_| Some(value)).is_ok_and(|truth| truth != 0));
    Ok(Some(Solution::of(meets_goal.then(|| if world.bound.ask.most().is_some() { value } else { 1 }))))
}

fn better(hauls: &[Haul], one: HaulId, other: HaulId) -> HaulId {
    if hauls[other as usize].count > hauls[one as usize].count { other } else { one }
}

fn cells(nodes: &[u32]) -> impl Iterator<Item = Cell> {
    nodes.iter().map(|&node| Cell::of_node(node as usize))
}

impl Search<'_> {
    /// The best haul of a path that ends where the goal may hold.
    fn longest_path(&mut self, meter: &mut Meter) -> Result<HaulId, Stop> {
        let (world, mut best) = (self.world, UNREACHED);
        let mut by_node = meter.filled(UNREACHED, world.topology.area() + 1)?;
        let starts = meter.collect(world.starts.cells.iter().map(|start| (start.node() as u32, EMPTY)))?;
        // A set is a greater number than any part of it, so all paths to it have arrived by its turn.
        let mut arrivals: BTreeMap<KeySet, Vec<(u32, HaulId)>> = [(0, starts)].into();
        while let Some((keys, arrived)) = arrivals.pop_first() {
            self.condensation.find(keys, arrived.iter().map(|&(node, _)| node), meter)?;
            for &(node, haul) in &arrived {
                by_node[node as usize] = better(&self.hauls, by_node[node as usize], haul);
            }
            meter.release(arrived);
            for Component { members, exits } in self.condensation.components() {
                let offers = members.iter().map(|&node| by_node[node as usize]);
                let mut haul = offers.fold(UNREACHED, |one, other| better(&self.hauls, one, other));
                if haul == UNREACHED {
                    continue;
                }
                let found = cells(members).fold(keys, |found, cell| found | self.keys.on(world.kind_id(cell)));
                if found == keys {
                    let worth = self.worth(members)?;
                    if worth > 0 {
                        let count = self.hauls[haul as usize].count.saturating_add(worth);
                        meter.push(&mut self.hauls, Haul { count, node: members[0], keys, before: haul })?;
                        haul = self.hauls.len() as HaulId - 1;
                    }
                    if cells(members).any(|cell| !world.kind(cell).goal.is_false()) {
                        best = better(&self.hauls, best, haul);
                    }
                    for &exit in exits {
                        by_node[exit as usize] = better(&self.hauls, by_node[exit as usize], haul);
                    }
                } else {
                    meter.push(arrivals.entry(found).or_default(), (members[0], haul))?;
                }
                members.iter().for_each(|&node| by_node[node as usize] = UNREACHED);
            }
        }
        Ok(best)
    }

    fn worth(&self, members: &[u32]) -> Result<i64, Stop> {
        let mut worth = 0;
        for cell in cells(members) {
            for clause in &self.world.kind(cell).clauses {
                if matches!(clause.verb, Verb::Gives(stock) if self.stock.covers(stock.slot(0))) {
                    let amount = if self.counts_pickups { Ok(1) } else { self.world.eval_at(&clause.expr, cell) };
                    worth += amount.map_err(|problem| problem.at(clause.rule, cell))?;
                }
            }
        }
        Ok(worth)
    }

    /// Whether a component of a path takes in an earlier one. More keys only merge components, so one member of each tells.
    fn counts_twice(&mut self, last: HaulId, meter: &mut Meter) -> Result<bool, Limit> {
        if self.keys.is_empty() {
            return Ok(false);
        }
        let ids = std::iter::successors(Some(last), |&id| Some(self.hauls[id as usize].before));
        let path = meter.collect(ids.take_while(|&id| id != EMPTY).map(|id| self.hauls[id as usize]))?;
        meter.charge(4 * size_of::<u32>() * path.len())?;
        let mut earlier = FxHashSet::default();
        for stage in path.chunk_by(|one, next| one.keys == next.keys).rev() {
            if !earlier.is_empty() {
                let own: FxHashSet<u32> = stage.iter().map(|haul| haul.node).collect();
                self.condensation.find(stage[0].keys, own.iter().copied(), meter)?;
                let meets = |members: &[u32], nodes: &FxHashSet<u32>| members.iter().any(|node| nodes.contains(node));
                if self.condensation.components().any(|each| meets(each.members, &own) && meets(each.members, &earlier))
                {
                    return Ok(true);
                }
            }
            earlier.extend(stage.iter().map(|haul| haul.node));
        }
        Ok(false)
    }
}
