//! The most that one walker can collect, where some steps are one-way and no step reads an item. It takes linear time.
//!
//! A play takes every pickup of each strongly connected component that it comes to, and never comes back to one that it has
//! left. So the answer is a longest path among the components. Tarjan's algorithm closes each after all that it leads to.
//! A slide has no pickup on it, so it is one step to where it stops.
//! If the goal reads the count, more never undoes it, so it holds with that most or with none.

use super::bound::StepKind;
use super::{Kind, Landing, Solution, World};
use crate::model::{Cell, Stock, Stop, Term, Travel, Verb};
use crate::support::{Limit, Meter};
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
    /// Each pickup is worth 1, whatever it gives.
    counts_pickups: bool,
    is_legal: FxHashMap<StepKind, bool>,
    /// By way and then cell, where a slide that has passed over it stopped. It is the outside if none has.
    stops: Vec<Vec<Cell>>,
    /// By node, 1 more than its index among the open ones.
    ranks: Vec<u32>,
    /// By node. Once it is closed, the most to be had from it on; until then, the most beyond its component that it has seen.
    worths: Vec<i64>,
    open: Vec<u32>,
    path: Vec<Visit>,
    untried: Vec<u32>,
}

/// `count` is the one term of the inventory that the goal and the question read.
pub fn solve(world: &World, count: Term, meter: &mut Meter) -> Result<Solution, Stop> {
    let (Term::Held(stock) | Term::All(stock)) = count else { unreachable!("it reads an item") };
    let counts_pickups = count == Term::All(stock);
    let nodes = world.topology.area() + 1;
    let mut search = Search {
        world,
        stock,
        counts_pickups,
        is_legal: FxHashMap::default(),
        stops: vec![Vec::new(); world.bound.ways.len()],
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
    if most == LOST {
        return Ok(Solution::of(None));
    }
    let offered = |kind: &Kind| kind.cells * kind.offers.iter().filter(|&&slot| stock.covers(slot)).count();
    let value = match counts_pickups {
        true => (most as usize == world.bound.kinds.iter().map(offered).sum::<usize>()).into(),
        false => world.held_at_first(stock) + most,
    };
    let meets_goal =
        world.bound.kinds.iter().any(|kind| kind.goal.eval(&|_| Some(value)).is_ok_and(|truth| truth != 0));
    Ok(Solution::of(meets_goal.then(|| if world.bound.ask.most().is_some() { value } else { 1 })))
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
            if self.is_legal(landing) {
                let stop = self.end_of_slide(landing, meter)?;
                meter.push(&mut self.untried, stop.node() as u32)?;
            }
            Ok::<(), Limit>(())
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

    fn is_legal(&mut self, landing: Landing) -> bool {
        let bound = &self.world.bound;
        *self.is_legal.entry(self.world.step_kind(landing)).or_insert_with_key(|&step| {
            bound.step_clauses(step).is_some_and(|clauses| !clauses.iter().any(|each| each.always_refuses()))
        })
    }

    /// Where a walker comes to rest after a step.
    fn end_of_slide(&mut self, Landing { travel, to, .. }: Landing, meter: &mut Meter) -> Result<Cell, Limit> {
        let (world, Travel::Way(way)) = (self.world, travel) else { return Ok(to) };
        let Some(offset) = world.fixed_offset(way).filter(|_| world.kind(to).slides) else { return Ok(to) };
        if self.stops[way.index()].is_empty() {
            self.stops[way.index()] = meter.filled(Cell::OUTSIDE, world.topology.area())?;
        }
        let mut last = to;
        while self.stops[way.index()][last.index()].is_outside()
            && world.kind(last).slides
            && !world.kind(last).ends
            && let Some(next) = world.topology.shift(last, offset)
            && self.is_legal(world.landing(last, travel, next))
        {
            meter.work(1)?;
            last = next;
        }
        let stops = &mut self.stops[way.index()];
        let stop = if stops[last.index()].is_outside() { last } else { stops[last.index()] };
        let passed = std::iter::successors(Some(to), |&cell| world.topology.shift(cell, offset));
        passed.take_while(|&cell| cell != last).for_each(|cell| stops[cell.index()] = stop);
        Ok(stop)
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
                    let amount = if self.counts_pickups { Ok(1) } else { self.world.eval_at(&clause.expr, cell) };
                    own += amount.map_err(|problem| problem.at(clause.rule, cell))?;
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
