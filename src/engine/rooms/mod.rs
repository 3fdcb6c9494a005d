//! Branch and bound over which tolls to pay, when cost does not matter.
//!
//! A **toll** (`once spends`) spoils a flood, but only at its own cell: once it is chosen which tolls to pay, the rest
//! is a flood again. So between payments everything within reach is taken. Then one affordable toll is picked, and
//! either paid now or put to sleep. A play that pays it later could have paid it now, unless in between its item ran
//! too low to afford it; so it sleeps until that happens, and no order of payments is tried twice for nothing.

mod branch;
mod graph;
mod upper_bound;

use super::flood::{Beginning, Flood, FloodTable};
use super::search::StateSet;
use super::{Solution, Wanted, World};
use crate::model::{Cell, Factor, Stop, TileId};
use crate::support::{Limit, Meter};
use branch::{Branch, Tolls};
use graph::{RoomId, Rooms};
use std::collections::BTreeMap;
use upper_bound::UpperBound;

struct Best<'a> {
    score: i64,
    beginning: Beginning<'a>,
    paid: Vec<RoomId>,
}

struct Search<'a> {
    tolls: Tolls<'a>,
    wanted: Wanted,
    /// Rooms with a score, best first.
    by_score: Vec<RoomId>,
    best: Option<Best<'a>>,
    bound: UpperBound,
}

/// Branches that wait their turn, depth first. Each is seen once.
struct Agenda {
    stack: Vec<Branch>,
    seen: StateSet,
    /// The most that have waited at once, which is what has been charged for.
    deepest: usize,
}

impl Agenda {
    fn new(tolls: &Tolls) -> Self {
        Self { stack: Vec::new(), seen: StateSet::new(tolls.width()), deepest: 0 }
    }

    fn push(&mut self, tolls: &Tolls, branch: Branch, meter: &mut Meter) -> Result<(), Limit> {
        meter.work(tolls.width())?;
        if self.seen.insert(&branch.bits, meter)?.1 {
            self.stack.push(branch);
        }
        if self.stack.len() > self.deepest {
            self.deepest += 1;
            meter.charge(tolls.branch_bytes())?;
        }
        Ok(())
    }

    fn pop(&mut self, tolls: &Tolls, meter: &mut Meter) -> Result<Option<Branch>, Limit> {
        let Some(branch) = self.stack.pop() else { return Ok(None) };
        meter.visit()?;
        meter.work(tolls.rooms.list.len())?;
        Ok(Some(branch))
    }
}

pub fn solve(world: &World, table: &FloodTable, wanted: Wanted, meter: &mut Meter) -> Result<Solution, Stop> {
    let flood = &Flood::new(world, table, meter)?;
    let rooms = &Rooms::new(flood, meter)?;
    let judges_each = world.bound.ask.judges_each(wanted);
    let mut by_score: Vec<RoomId> = rooms.ids().filter(|&id| rooms[id].score > 0).collect();
    by_score.sort_by_key(|&id| -rooms[id].score);
    let tolls = Tolls { flood, rooms, union: judges_each.then(|| vec![false; rooms.list.len()]) };
    let mut search = Search { tolls, wanted, by_score, best: None, bound: UpperBound::default() };
    meter.borrowing(|meter| search.run(meter)).map_err(|limit| {
        Stop::from(limit).with(|exhausted| {
            exhausted.at_least = search.answer();
            exhausted.factors = factors(flood);
        })
    })?;

    let mut solution = Solution::of(search.answer());
    match (wanted, &search.tolls.union, &search.best) {
        (Wanted::Reach | Wanted::Ends, Some(union), _) => {
            let is_reached = |cell: Cell| rooms.of(cell).is_some_and(|room| union[room as usize]);
            solution.reached = meter.collect(world.topology.all().map(is_reached))?;
        }
        (Wanted::Route, None, Some(best)) => {
            let paid: Vec<Cell> = best.paid.iter().map(|&toll| rooms[toll].cell).collect();
            solution.route = flood.route_paying(best.beginning, &paid, meter)?;
        }
        _ => {}
    }
    Ok(solution)
}

/// Whether the goal comes within reach in whatever order tolls are paid. A play's reach only grows, so it can be stuck
/// only if some order ends short of the goal with no toll left that it can pay.
pub fn every_order_wins(world: &World, table: &FloodTable, meter: &mut Meter) -> Result<bool, Limit> {
    let flood = &Flood::new(world, table, meter)?;
    let rooms = &Rooms::new(flood, meter)?;
    // With an empty union every toll is worth paying, even one that leads nowhere.
    let tolls = &Tolls { flood, rooms, union: Some(vec![false; rooms.list.len()]) };
    let mut agenda = Agenda::new(tolls);
    for beginning in flood.beginnings() {
        agenda.push(tolls, tolls.begin(beginning, meter)?, meter)?;
        while let Some(branch) = agenda.pop(tolls, meter)? {
            if tolls.meets_goal(|id| branch.has_reached(id), &branch.counts) {
                continue;
            }
            let mut payable = branch.frontier.iter().filter(|&&id| tolls.can_pay(&branch, id)).peekable();
            if payable.peek().is_none() {
                return Ok(false);
            }
            for &toll in payable {
                let mut paid = branch.clone();
                tolls.pay(&mut paid, toll, meter)?;
                agenda.push(tolls, paid, meter)?;
            }
        }
    }
    Ok(true)
}

fn factors(flood: &Flood) -> Vec<Factor> {
    let mut cells: BTreeMap<TileId, usize> = BTreeMap::new();
    for (kind, ground) in flood.world.bound.kinds.iter().zip(&flood.table.grounds) {
        if let (Some(glyph), Some(_)) = (kind.glyph, ground.toll) {
            *cells.entry(glyph.tile).or_default() += kind.cells;
        }
    }
    cells.into_iter().map(|(tile, cells)| Factor::Cells(tile, cells)).collect()
}

impl<'a> Search<'a> {
    fn answer(&self) -> Option<i64> {
        let score = match &self.tolls.union {
            Some(union) => {
                self.by_score.iter().filter(|&&id| union[id as usize]).map(|&id| self.tolls.rooms[id].score).sum()
            }
            None => self.best.as_ref()?.score,
        };
        self.best.as_ref().and(Some(self.tolls.flood.answer(score)))
    }

    fn run(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let mut agenda = Agenda::new(&self.tolls);
        for beginning in self.tolls.flood.beginnings() {
            agenda.push(&self.tolls, self.tolls.begin(beginning, meter)?, meter)?;
            while let Some(mut branch) = agenda.pop(&self.tolls, meter)? {
                self.record(beginning, &branch);
                if !self.is_promising(&branch, meter)? {
                    continue;
                }
                let Some(toll) = self.pick(&branch) else { continue };
                if !self.is_safe(&branch, toll) {
                    let mut declined = branch.clone();
                    declined.set_asleep(toll, true);
                    agenda.push(&self.tolls, declined, meter)?;
                }
                self.tolls.pay(&mut branch, toll, meter)?;
                agenda.push(&self.tolls, branch, meter)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, beginning: Beginning<'a>, branch: &Branch) {
        if !self.tolls.meets_goal(|id| branch.has_reached(id), &branch.counts) {
            return;
        }
        for (counts, id) in self.tolls.union.iter_mut().flatten().zip(0..) {
            *counts |= branch.has_reached(id);
        }
        if self.best.as_ref().is_none_or(|best| branch.score > best.score) {
            self.best = Some(Best { score: branch.score, beginning, paid: branch.paid.clone() });
        }
    }

    /// Whether the upper bound leaves room to do better than the best so far.
    fn is_promising(&mut self, branch: &Branch, meter: &mut Meter) -> Result<bool, Limit> {
        self.bound.flood(&self.tolls, branch, meter)?;
        let (bound, rooms) = (&self.bound, self.tolls.rooms);
        if !self.tolls.meets_goal(|id| bound.is_reached[id as usize], &bound.supply) {
            return Ok(false);
        }
        match (&self.tolls.union, &self.best) {
            (_, None) => Ok(true),
            (Some(union), _) => {
                let is_sought = |id: RoomId| self.wanted.is_by_cell() || rooms[id].score > 0;
                Ok(rooms.ids().any(|id| bound.is_reached[id as usize] && !union[id as usize] && is_sought(id)))
            }
            (None, Some(best)) => bound.could_gain(rooms, &self.by_score, branch, best.score - branch.score, meter),
        }
    }

    /// Whether paying a toll is sure to do no harm, as there is enough for all the tolls of its item.
    fn is_safe(&self, branch: &Branch, id: RoomId) -> bool {
        self.tolls.rooms[id].toll.is_some_and(|toll| branch.counts[toll.counter] >= self.bound.demand[toll.counter])
    }

    /// The toll to decide on next: a safe one, or else the one with most pickups and then most score just behind it.
    fn pick(&self, branch: &Branch) -> Option<RoomId> {
        let rooms = self.tolls.rooms;
        let ready =
            branch.frontier.iter().copied().filter(|&id| !branch.is_asleep(id) && self.tolls.can_pay(branch, id));
        ready.max_by_key(|&id| {
            let behind =
                || rooms[id].neighbours.iter().filter(|&&next| !branch.has_reached(next)).map(|&next| &rooms[next]);
            let gains: usize = behind().map(|room| room.gains.len()).sum();
            let score: i64 = rooms[id].score + behind().map(|room| room.score).sum::<i64>();
            (self.is_safe(branch, id), gains, score, id)
        })
    }
}
