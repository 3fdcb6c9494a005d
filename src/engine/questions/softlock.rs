//! Softlocks: a cheapest play into a state from which the goal can no longer be met.
//!
//! States are taken cheapest first, and none is dropped for being worse than another. Each is asked whether it can still
//! win by one depth-first search for strong components (Gabow's path-based one) that is shared between all the
//! questions: when it finds the goal, every state on its stack can get there too, and a component that it finishes
//! cannot. So each state is expanded at most twice.

use crate::engine::search::{Cost, Next, cheapest_first};
use crate::engine::spaces::{Hashed, Plays, Visits};
use crate::engine::stepper::Successors;
use crate::model::{Route, Stop};
use crate::support::Meter;
use std::cmp::Reverse;

/// A state's fate is one of these, or else its index on the stack.
const UNASKED: u32 = u32::MAX;
const WINS: u32 = u32::MAX - 1;
const LOST: u32 = u32::MAX - 2;

#[derive(Default)]
struct Fates {
    /// By state.
    fates: Vec<u32>,
    /// States whose component is still open, and the indices among them at which a component may start.
    stack: Vec<u32>,
    roots: Vec<u32>,
    /// The path being searched: each state, with where its untried successors start in `untried`.
    path: Vec<(u32, usize)>,
    /// The most promising last.
    untried: Vec<(Reverse<Cost>, u32)>,
    successors: Successors,
}

pub fn find(space: &mut Hashed, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let (world, packing) = (space.mover.stepper.world, space.mover.stepper.packing);
    let mut fates = Fates::default();
    let mut softlock = None;
    let mut queue = space.begin(meter)?;
    cheapest_first(space, &mut queue, meter, |space, &id, _, meter| {
        if space.meets_goal(&id, meter)? {
            return Ok(Next::Skip);
        }
        let is_at_rest = packing.slide(space.states.get(id)).is_none();
        let can_be_stuck = is_at_rest && space.cells(&id).any(|cell| !world.kind(cell).ends);
        if can_be_stuck && !fates.can_win(id, space, meter)? {
            softlock = Some(id);
            return Ok(Next::Finish);
        }
        Ok(Next::Expand)
    })?;
    softlock.map_or(Ok(None), |id| space.route(&id, meter))
}

impl Fates {
    fn fate(&self, id: u32) -> u32 {
        self.fates.get(id as usize).copied().unwrap_or(UNASKED)
    }

    fn can_win(&mut self, first: u32, space: &mut Hashed, meter: &mut Meter) -> Result<bool, Stop> {
        let mut next = Some(first);
        loop {
            match next.map(|id| (id, self.fate(id))) {
                Some((_, WINS)) => break,
                Some((id, UNASKED)) if self.open(id, space, meter)? => break,
                Some((_, UNASKED | LOST)) => {}
                Some((_, index)) => self.roots.truncate(self.roots.partition_point(|&root| root <= index)),
                None => self.close(),
            }
            let Some(&(_, first_untried)) = self.path.last() else { return Ok(false) };
            next = if self.untried.len() > first_untried { self.untried.pop().map(|(_, id)| id) } else { None };
        }
        self.stack.drain(..).for_each(|id| self.fates[id as usize] = WINS);
        self.roots.clear();
        self.path.clear();
        self.untried.clear();
        Ok(true)
    }

    /// Puts a state on the path, and says whether it is seen to win.
    fn open(&mut self, id: u32, space: &mut Hashed, meter: &mut Meter) -> Result<bool, Stop> {
        let first_untried = self.untried.len();
        let unknown = space.states.len() - self.fates.len();
        meter.extend(&mut self.fates, UNASKED, unknown)?;
        self.fates[id as usize] = self.stack.len() as u32;
        meter.push(&mut self.roots, self.stack.len() as u32)?;
        meter.push(&mut self.stack, id)?;
        meter.push(&mut self.path, (id, first_untried))?;
        meter.visit()?;
        if space.meets_goal(&id, meter)? {
            return Ok(true);
        }
        space.mover.expand(space.states.get(id), &mut self.successors, meter)?;
        for (_, next) in self.successors.iter() {
            let id = space.intern(next, meter)?;
            let distance = match self.fate(id) {
                WINS => return Ok(true),
                LOST => None,
                UNASKED if space.has_heuristic() => space.cost_to_go(next, meter)?,
                // Older states lie nearer the start, which keeps the search out of counts that grow without end.
                _ => Some(id.into()),
            };
            if let Some(distance) = distance {
                meter.push(&mut self.untried, (Reverse(distance), id))?;
            }
        }
        self.untried[first_untried..].sort_unstable();
        Ok(false)
    }

    /// Takes the last state off the path. If it starts a component, nothing in that can win.
    fn close(&mut self) {
        let (id, _) = self.path.pop().expect("a state is open");
        let index = self.fates[id as usize];
        if self.roots.pop_if(|root| *root == index).is_some() {
            self.stack.drain(index as usize..).for_each(|id| self.fates[id as usize] = LOST);
        }
    }
}
