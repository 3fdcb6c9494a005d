//! Branch and bound over which tolls to pay, when cost does not matter.
//!
//! Between payments everything within reach is taken, since more never hurts. Then one affordable toll is picked, and
//! either paid now or put to sleep. A play that pays it later could have paid it now, unless in between its item ran
//! too low to afford it; so it sleeps until that happens, and no order of payments is tried twice for nothing.
//!
//! A branch is dropped when even a hopeful flood, in which a key is never used up, cannot beat the best so far.

mod hope;

use super::Level;
use super::rooms::{Room, Rooms};
use crate::engine::states::States;
use crate::engine::{Engine, Solution, Wanted};
use crate::model::{Cell, Factor, Fault, Question, Stop};
use crate::support::Meter;
use hope::Hope;

/// The best beginning, and the tolls to pay from it in order.
type Choice = (usize, Vec<Cell>);

#[derive(Clone)]
struct Branch {
    beginning: usize,
    /// A bit for each room that is reached, and then one for each that sleeps.
    bits: Vec<u64>,
    /// Gates and tolls that are touched, but not yet passed.
    frontier: Vec<u32>,
    counts: Vec<i64>,
    score: i64,
    paid: Vec<u32>,
}

struct Search<'a> {
    level: &'a Level<'a>,
    rooms: &'a [Room],
    /// Where the bits for sleeping start.
    sleeping: usize,
    /// Rooms with a score, best first.
    by_score: Vec<u32>,
    /// For a question about each room on its own: which are reached by some play that counts.
    union: Option<Vec<bool>>,
    best: Option<(i64, Choice)>,
    hope: Hope,
}

impl Branch {
    fn has(&self, bit: usize) -> bool {
        self.bits[bit / 64] >> (bit % 64) & 1 != 0
    }

    fn set(&mut self, bit: usize, value: bool) {
        self.bits[bit / 64] = self.bits[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }
}

pub fn search(
    level: &Level,
    rooms: &Rooms,
    wanted: Wanted,
    patience: u64,
    meter: &mut Meter,
) -> Result<Option<(Solution, Option<Choice>)>, Stop> {
    let list = &rooms.rooms[..];
    let mut by_score: Vec<u32> = (0..list.len() as u32).filter(|&room| list[room as usize].score > 0).collect();
    by_score.sort_by_key(|&room| -list[room as usize].score);
    let each_alone = wanted == Wanted::Reach || matches!(level.bound.ask.question, Question::Reachable(_));
    let union = each_alone.then(|| vec![false; list.len()]);
    let mut search = Search {
        level,
        rooms: list,
        sleeping: list.len().next_multiple_of(64),
        by_score,
        union,
        best: None,
        hope: Hope::default(),
    };

    let mut solution = Solution::new(Engine::Tolls, None);
    match search.run(rooms, wanted, patience, meter) {
        Ok(true) => {}
        Ok(false) => return Ok(None),
        Err(Stop::Exhausted(_)) if wanted == Wanted::Reach => solution.is_partial = true,
        Err(stop) => {
            let tolls = level.bound.kinds.iter().zip(&level.plan.grounds).filter(|(_, ground)| ground.toll.is_some());
            let tolls = tolls.filter_map(|(kind, _)| Some(kind.glyph?.tile)).collect::<std::collections::BTreeSet<_>>();
            let cells = |tile: crate::model::TileId| {
                level.bound.table.cells_of(&level.bound.table.tiles[tile.index()].glyphs, level.case).len()
            };
            return Err(stop.with(|exhausted| {
                exhausted.at_least = search.answer();
                exhausted.factors = tolls.into_iter().map(|tile| Factor::Cells(tile, cells(tile))).collect();
            }));
        }
    }
    solution.answer = search.answer();
    if let Some(union) = search.union.as_ref().filter(|_| wanted == Wanted::Reach) {
        solution.reached = level
            .case
            .grid
            .topology
            .all()
            .map(|cell| rooms.of(cell).is_some_and(|room| union[room as usize]))
            .collect();
    }
    Ok(Some((solution, search.best.map(|(_, choice)| choice).filter(|_| !each_alone))))
}

/// Whether the goal comes within reach in whatever order tolls are paid. A play's reach only grows, so it can be stuck
/// only if some order ends short of the goal with no toll left that it can pay.
pub fn every_order_wins(level: &Level, rooms: &Rooms, meter: &mut Meter) -> Result<bool, Stop> {
    let (list, by_score, hope) = (&rooms.rooms[..], Vec::new(), Hope::default());
    // With an empty union every toll is worth paying, even one that leads nowhere.
    let search = Search {
        level,
        rooms: list,
        sleeping: list.len().next_multiple_of(64),
        by_score,
        union: Some(vec![false; list.len()]),
        best: None,
        hope,
    };
    let mut stack =
        (0..level.beginnings.len()).map(|beginning| search.begin(beginning, rooms)).collect::<Result<Vec<_>, _>>()?;
    let (mut seen, mut deepest) = (States::new(search.sleeping / 32), 0);
    while let Some(branch) = stack.pop() {
        meter.visit()?;
        meter.work(list.len())?;
        if search.meets_goal(|index| branch.has(index), &branch.counts)? {
            continue;
        }
        let payable: Vec<u32> =
            branch.frontier.iter().copied().filter(|&index| search.can_pay(&branch, index)).collect();
        if payable.is_empty() {
            return Ok(false);
        }
        for toll in payable {
            let mut paid = branch.clone();
            search.pay(&mut paid, toll)?;
            if seen.insert(&paid.bits, meter)?.1 {
                stack.push(paid);
            }
        }
        meter.charge(stack.len().saturating_sub(deepest) * search.branch_bytes())?;
        deepest = deepest.max(stack.len());
    }
    Ok(true)
}

impl Search<'_> {
    /// A branch holds lists as long as the rooms, at worst.
    fn branch_bytes(&self) -> usize {
        9 * self.rooms.len() + 8 * self.level.counts.len()
    }

    fn begin(&self, beginning: usize, rooms: &Rooms) -> Result<Branch, Fault> {
        let (cells, bits, counts) =
            (&self.level.beginnings[beginning], vec![0; self.sleeping / 32], self.level.counts.clone());
        let mut first =
            Branch { beginning, bits, frontier: Vec::new(), counts, score: self.level.base, paid: Vec::new() };
        let outside = self.level.may_end_outside(cells).then_some(0);
        self.enter(&mut first, cells.iter().filter_map(|&cell| rooms.of(cell)).chain(outside).collect())?;
        Ok(first)
    }

    fn can_pay(&self, branch: &Branch, index: u32) -> bool {
        let room = &self.rooms[index as usize];
        room.toll.is_some_and(|(counter, amount)| branch.counts[counter] >= amount)
            && self.gate_is_open(room, &branch.counts) == Ok(true)
    }

    fn answer(&self) -> Option<i64> {
        let united = |union: &Vec<bool>| {
            self.rooms.iter().zip(union).filter(|&(_, &counts)| counts).map(|(room, _)| room.score).sum()
        };
        self.best.as_ref().map(|&(score, _)| self.level.answer(self.union.as_ref().map_or(score, united)))
    }

    /// Says whether it finished within `patience`.
    fn run(&mut self, rooms: &Rooms, wanted: Wanted, patience: u64, meter: &mut Meter) -> Result<bool, Stop> {
        let mut seen = States::new(self.sleeping / 32);
        let (mut deepest, give_up_at) = (0, meter.states.saturating_add(patience));
        for beginning in 0..self.level.beginnings.len() {
            let mut stack = vec![self.begin(beginning, rooms)?];
            while let Some(mut branch) = stack.pop() {
                meter.visit()?;
                meter.work(self.rooms.len())?;
                if meter.states > give_up_at {
                    return Ok(false);
                }
                if !seen.insert(&branch.bits, meter)?.1 {
                    continue;
                }
                self.record(&branch)?;
                if !self.is_promising(&branch, wanted) {
                    continue;
                }
                let Some((toll, is_safe)) = self.pick(&branch) else { continue };
                if !is_safe {
                    let mut declined = branch.clone();
                    declined.set(self.sleeping + toll as usize, true);
                    stack.push(declined);
                }
                self.pay(&mut branch, toll)?;
                stack.push(branch);
                if stack.len() > deepest {
                    deepest += 1;
                    meter.charge(self.branch_bytes())?;
                }
            }
        }
        Ok(true)
    }

    fn gate_is_open(&self, room: &Room, counts: &[i64]) -> Result<bool, Fault> {
        for condition in room.gate.iter().flat_map(|&gate| &self.level.plan.gates[gate]) {
            if !condition.holds(counts).map_err(|fault| Fault { cell: room.cell, ..fault })? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Enters rooms, and then all that are free to enter from them.
    fn enter(&self, branch: &mut Branch, mut entering: Vec<u32>) -> Result<(), Fault> {
        while !entering.is_empty() {
            while let Some(index) = entering.pop() {
                if branch.has(index as usize) {
                    continue;
                }
                let room = &self.rooms[index as usize];
                branch.set(index as usize, true);
                branch.score += room.score;
                room.gains.iter().for_each(|&(counter, amount)| branch.counts[counter] += amount);
                for &next in &room.neighbours {
                    let Room { gate, toll, .. } = &self.rooms[next as usize];
                    if gate.is_none() && toll.is_none() { entering.push(next) } else { branch.frontier.push(next) }
                }
            }
            let mut frontier = std::mem::take(&mut branch.frontier);
            frontier.sort_unstable();
            frontier.dedup();
            frontier.retain(|&index| !branch.has(index as usize) && self.is_useful(branch, index));
            for &index in &frontier {
                let room = &self.rooms[index as usize];
                if self.gate_is_open(room, &branch.counts)? && room.toll.is_none() {
                    entering.push(index);
                }
            }
            branch.frontier = frontier;
        }
        Ok(())
    }

    /// Whether entering a room could lead to anything new.
    fn is_useful(&self, branch: &Branch, index: u32) -> bool {
        let room = &self.rooms[index as usize];
        room.score > 0
            || !room.gains.is_empty()
            || self.union.as_ref().is_some_and(|union| !union[index as usize])
            || self.level.plan.goal_is_positional && !room.goals.is_empty()
            || room.neighbours.iter().any(|&next| !branch.has(next as usize))
    }

    fn pay(&self, branch: &mut Branch, index: u32) -> Result<(), Fault> {
        let (counter, amount) = self.rooms[index as usize].toll.expect("only a toll is picked");
        branch.counts[counter] -= amount;
        branch.paid.push(index);
        for position in 0..branch.frontier.len() {
            let other = branch.frontier[position] as usize;
            if self.rooms[other]
                .toll
                .is_some_and(|(its_counter, its_amount)| its_counter == counter && branch.counts[counter] < its_amount)
            {
                branch.set(self.sleeping + other, false);
            }
        }
        self.enter(branch, vec![index])
    }

    fn meets_goal(&self, within: impl Fn(usize) -> bool, counts: &[i64]) -> Result<bool, Fault> {
        for (_, room) in self.rooms.iter().enumerate().filter(|&(index, _)| within(index)) {
            for &kind in &room.goals {
                if self.level.plan.goals[kind].holds(counts).map_err(|fault| Fault { cell: room.cell, ..fault })? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn record(&mut self, branch: &Branch) -> Result<(), Fault> {
        if self.meets_goal(|index| branch.has(index), &branch.counts)? {
            self.union.iter_mut().flatten().enumerate().for_each(|(index, counts)| *counts |= branch.has(index));
            if self.best.as_ref().is_none_or(|&(best, _)| branch.score > best) {
                let payments = branch.paid.iter().map(|&room| self.rooms[room as usize].cell).collect();
                self.best = Some((branch.score, (branch.beginning, payments)));
            }
        }
        Ok(())
    }

    /// The toll to decide on next, and whether paying it is sure to do no harm: there is enough for all of its item.
    fn pick(&self, branch: &Branch) -> Option<(u32, bool)> {
        let candidate = |&index: &u32| {
            let room = &self.rooms[index as usize];
            let (counter, _) = room.toll?;
            let is_ready = !branch.has(self.sleeping + index as usize) && self.can_pay(branch, index);
            let behind = room
                .neighbours
                .iter()
                .filter(|&&next| !branch.has(next as usize))
                .map(|&next| &self.rooms[next as usize]);
            let worth =
                behind.fold((0, room.score), |(gains, score), next| (gains + next.gains.len(), score + next.score));
            is_ready.then_some((branch.counts[counter] >= self.hope.demand[counter], worth, index))
        };
        branch.frontier.iter().filter_map(candidate).max().map(|(is_safe, _, index)| (index, is_safe))
    }
}
