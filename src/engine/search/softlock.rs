//! Finds a cheapest play into a state from which the goal can no longer be met.
//!
//! States are taken cheapest first, and none is dropped for being worse than another. Each is asked whether it can still
//! win by one depth-first search that is shared between all the questions: when it finds the goal, every state on its
//! stack can get there too, and a strong component that it finishes cannot. So each state is expanded at most twice.

use super::frontier::{Frontier, NO_PARENT};
use super::lead::Lead;
use super::space::Space;
use super::stepper::Successors;
use crate::engine::reference::State;
use crate::model::{Route, Stop};
use crate::support::Meter;

/// A state's fate is one of these, or else its place on the stack.
const UNASKED: u32 = u32::MAX;
const WINS: u32 = u32::MAX - 1;
const LOST: u32 = u32::MAX - 2;

#[derive(Default)]
struct Fates {
    fates: Vec<u32>,
    /// States whose component is still open, and the places among them at which a component may start.
    stack: Vec<u32>,
    roots: Vec<u32>,
    /// The path being searched: each state, with where its untried successors start in `untried`.
    path: Vec<(u32, usize)>,
    untried: Vec<(i64, u32)>,
    successors: Successors,
    lead: Option<Lead>,
}

/// A cheapest play into a softlock, if there is one.
pub fn search(space: &mut Space, starts: &[State], meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let (board, width) = (space.stepper.board, space.stepper.packing.width);
    let packed: Vec<Vec<u64>> = starts.iter().map(|start| space.pack(start)).collect();
    let lead = space.places.as_ref().map(|places| Lead::new(places, space.stepper, &starts[0].walkers, &packed));
    let (mut frontier, mut fates) = (Frontier::new(width, true, None), Fates { lead, ..Fates::default() });
    for start in &packed {
        let id = frontier.id(start, meter)?;
        frontier.offer(id, 0, NO_PARENT, meter, |_| Ok(Some(0)))?;
    }
    let (mut state, mut successors) = (vec![0; width], Successors::default());
    while let Some(id) = frontier.pop(&mut state, meter)? {
        if space.meets_goal(&state)? {
            continue;
        }
        let can_be_stuck = space.is_at_rest(&state) && space.positions(&state).any(|cell| !board.kind(cell).ends);
        if can_be_stuck && !fates.can_win(id, space, &mut frontier, meter)? {
            return space.route(&frontier.play_to(id), meter).map(Some);
        }
        space.expand(&state, &mut successors, meter)?;
        for (successor, next) in successors.iter() {
            let next = frontier.id(next, meter)?;
            if let Some(cost) = space.cost_after(frontier.cost(id), successor) {
                frontier.offer(next, cost, id, meter, |_| Ok(Some(0)))?;
            }
        }
    }
    Ok(None)
}

impl Fates {
    fn fate(&self, id: u32) -> u32 {
        self.fates.get(id as usize).copied().unwrap_or(UNASKED)
    }

    fn can_win(
        &mut self,
        first: u32,
        space: &mut Space,
        frontier: &mut Frontier,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let mut next = Some(first);
        loop {
            match next.map(|id| (id, self.fate(id))) {
                Some((_, WINS)) => break,
                Some((id, UNASKED)) if self.open(id, space, frontier, meter)? => break,
                Some((_, UNASKED | LOST)) => {}
                Some((_, place)) => self.roots.truncate(self.roots.partition_point(|&root| root <= place)),
                None => self.close(),
            }
            let Some(&(_, start)) = self.path.last() else { return Ok(false) };
            next = if self.untried.len() > start { self.untried.pop().map(|(_, id)| id) } else { None };
        }
        self.stack.drain(..).for_each(|id| self.fates[id as usize] = WINS);
        self.roots.clear();
        self.path.clear();
        self.untried.clear();
        Ok(true)
    }

    /// Puts a state on the path, and says whether it meets the goal.
    fn open(&mut self, id: u32, space: &mut Space, frontier: &mut Frontier, meter: &mut Meter) -> Result<bool, Stop> {
        let (state, start) = (frontier.states.get(id).to_vec(), self.untried.len());
        let unknown = frontier.states.len() - self.fates.len();
        meter.extend(&mut self.fates, UNASKED, unknown)?;
        self.fates[id as usize] = self.stack.len() as u32;
        meter.push(&mut self.roots, self.stack.len() as u32)?;
        meter.push(&mut self.stack, id)?;
        meter.push(&mut self.path, (id, start))?;
        meter.visit()?;
        if space.meets_goal(&state)? {
            return Ok(true);
        }
        space.expand(&state, &mut self.successors, meter)?;
        for (_, next) in self.successors.iter() {
            let id = frontier.id(next, meter)?;
            let to_go = match (self.fate(id), &mut self.lead, &space.places) {
                (WINS, ..) => return Ok(true),
                (LOST, ..) => None,
                (UNASKED, Some(lead), Some(places)) => lead.least_to_go(places, space.stepper.packing, next, meter)?,
                // Older states lie nearer the start, which keeps the search out of counts that grow without end.
                _ => Some(id.into()),
            };
            to_go.into_iter().try_for_each(|to_go| meter.push(&mut self.untried, (-to_go, id)))?;
        }
        self.untried[start..].sort_unstable();
        Ok(false)
    }

    /// Takes the last state off the path. If it starts a component, nothing in that can win.
    fn close(&mut self) {
        let (id, _) = self.path.pop().expect("a state is open");
        let place = self.fates[id as usize];
        if self.roots.pop_if(|root| *root == place).is_some() {
            self.stack.drain(place as usize..).for_each(|id| self.fates[id as usize] = LOST);
        }
    }
}
