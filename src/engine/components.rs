//! The most that one walker can collect, where some steps are one-way and no rule reads an item. It takes linear time.
//!
//! A play takes every pickup of each strongly connected component that it comes to, and never comes back to one that it has
//! left. So the answer is a longest path among the components. Tarjan's algorithm closes each after all that it leads to.

use super::bound::StepKind;
use super::{Landing, Solution, World};
use crate::model::{Cell, Stock, Stop, Verb};
use crate::support::Meter;
use rustc_hash::FxHashMap;

/// The rank of a node that is not yet seen, and of one whose component is closed.
const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// The worth of a node from which the goal cannot be met.
const LOST: i64 = i64::MIN;

/// A node on the path of the depth-first search.
struct Visit {
    node: u32,
    /// The least rank that it is known to lead back to.
    lowest: u32,
    /// Where its untried steps start.
    first_untried: usize,
}

struct Search<'a> {
    world: &'a World<'a>,
    stock: Stock,
    is_legal: FxHashMap<StepKind, bool>,
    /// By node, 1 more than its index among the open ones.
    ranks: Vec<u32>,
    /// By node. Once it is closed, the most to be had from it on; until then, the most beyond its component that it has seen.
    worths: Vec<i64>,
    open: Vec<u32>,
    path: Vec<Visit>,
    untried: Vec<u32>,
}

pub fn most(world: &World, stock: Stock, meter: &mut Meter) -> Result<Solution, Stop> {
    let nodes = world.topology.area() + 1;
    let mut search = Search {
        world,
        stock,
        is_legal: FxHashMap::default(),
        ranks: meter.filled(UNSEEN, nodes)?,
        worths: meter.filled(0, nodes)?,
        open: Vec::new(),
        path: Vec::new(),
        untried: Vec::new(),
    };
    let mut most = LOST;
    for start in &world.starts.cells {
        search.from(start.node(), meter)?;
        most = most.max(search.worths[start.node()]);
    }
    let held: i64 = world.held.iter().filter(|(slot, _)| stock.covers(*slot)).map(|(_, amount)| amount).sum();
    Ok(Solution::of((most != LOST).then(|| held + most)))
}

impl Search<'_> {
    fn from(&mut self, start: usize, meter: &mut Meter) -> Result<(), Stop> {
        if self.ranks[start] == UNSEEN {
            self.enter(start, meter)?;
        }
        while let Some(visit) = self.path.last_mut() {
            let node = visit.node as usize;
            let Some(&next) = self.untried[visit.first_untried..].last() else {
                self.leave()?;
                continue;
            };
            match self.ranks[next as usize] {
                // The step stays untried, to be looked at again when the search comes back.
                UNSEEN => {
                    self.enter(next as usize, meter)?;
                    continue;
                }
                CLOSED => self.worths[node] = self.worths[node].max(self.worths[next as usize]),
                rank => visit.lowest = visit.lowest.min(rank),
            }
            self.untried.pop();
        }
        Ok(())
    }

    fn enter(&mut self, node: usize, meter: &mut Meter) -> Result<(), Stop> {
        let (world, from) = (self.world, Cell::of_node(node));
        meter.visit()?;
        meter.push(&mut self.open, node as u32)?;
        self.ranks[node] = self.open.len() as u32;
        self.worths[node] = if world.kind(from).goal.is_false() { LOST } else { 0 };
        meter.push(
            &mut self.path,
            Visit { node: node as u32, lowest: self.ranks[node], first_untried: self.untried.len() },
        )?;
        let mut land = |landing: Landing| {
            meter.work(1)?;
            let is_legal = self.is_legal.entry(world.step_kind(landing)).or_insert_with_key(|&step| {
                world.bound.step_clauses(step).is_some_and(|clauses| !clauses.iter().any(|each| each.always_refuses()))
            });
            if *is_legal { meter.push(&mut self.untried, landing.to.node() as u32) } else { Ok(()) }
        };
        if from.is_outside() {
            world.entrances().try_for_each(land)?;
        } else if !world.kind(from).ends {
            for (id, way) in world.bound.table.way_ids().zip(&world.bound.ways) {
                world.landings(from, id, way.reach.constant().expect("every step has a fixed length"), &mut land)?;
            }
            world.exit(from).into_iter().try_for_each(land)?;
        }
        Ok(())
    }

    fn leave(&mut self) -> Result<(), Stop> {
        let Visit { node, lowest, .. } = self.path.pop().expect("a node is open");
        if lowest < self.ranks[node as usize] {
            let before = self.path.last_mut().expect("it leads back to a node of the path");
            before.lowest = before.lowest.min(lowest);
            return Ok(());
        }
        let members = &self.open[lowest as usize - 1..];
        let beyond = members.iter().map(|&member| self.worths[member as usize]).fold(LOST, i64::max);
        let mut own = 0;
        for cell in members.iter().map(|&member| Cell::of_node(member as usize)) {
            for clause in &self.world.kind(cell).clauses {
                if matches!(clause.verb, Verb::Gives(stock) if self.stock.covers(stock.slot(0))) {
                    own += self.world.eval_at(&clause.expr, cell).map_err(|problem| problem.at(clause.rule, cell))?;
                }
            }
        }
        for member in self.open.drain(lowest as usize - 1..) {
            self.ranks[member as usize] = CLOSED;
            self.worths[member as usize] = if beyond == LOST { LOST } else { own + beyond };
        }
        Ok(())
    }
}
