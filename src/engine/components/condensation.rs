//! The strongly connected components of all that can be reached, and the steps between them, by Tarjan's algorithm.

use super::steps::Steps;
use crate::engine::World;
use crate::engine::bound::{KeySet, Keys};
use crate::support::{Limit, Meter};

/// The rank of a node that is not yet seen, and of one whose component is closed.
const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// A node on the path of the depth-first search.
struct Visit {
    node: u32,
    /// The least rank that it is known to lead back to.
    lowest: u32,
    /// Where its untried steps start, and the open exits that have been found since it was entered.
    first_untried: usize,
    first_exit: usize,
}

pub struct Component<'a> {
    pub members: &'a [u32],
    /// The nodes of other components that its steps lead to.
    pub exits: &'a [u32],
}

pub struct Condensation<'a> {
    steps: Steps<'a>,
    /// By node, 1 more than its index among the open ones.
    ranks: Vec<u32>,
    open: Vec<u32>,
    open_exits: Vec<u32>,
    path: Vec<Visit>,
    untried: Vec<u32>,
    /// Those of each closed component, which comes after all that it leads to; and where each starts among the two.
    members: Vec<u32>,
    exits: Vec<u32>,
    firsts: Vec<(usize, usize)>,
}

impl<'a> Condensation<'a> {
    pub fn new(world: &'a World<'a>, keys: &'a Keys, meter: &mut Meter) -> Result<Self, Limit> {
        Ok(Self {
            steps: Steps::new(world, keys),
            ranks: meter.filled(UNSEEN, world.topology.area() + 1)?,
            open: Vec::new(),
            open_exits: Vec::new(),
            path: Vec::new(),
            untried: Vec::new(),
            members: Vec::new(),
            exits: Vec::new(),
            firsts: Vec::new(),
        })
    }

    /// Each component, before all that it leads to.
    pub fn components(&self) -> impl Iterator<Item = Component<'_>> {
        let (mut members_end, mut exits_end) = (self.members.len(), self.exits.len());
        self.firsts.iter().rev().map(move |&(first_member, first_exit)| {
            let component = Component {
                members: &self.members[first_member..members_end],
                exits: &self.exits[first_exit..exits_end],
            };
            (members_end, exits_end) = (first_member, first_exit);
            component
        })
    }

    /// Forgets the components that it had, and finds those that the starts lead to with these keys.
    pub fn find(
        &mut self,
        keys: KeySet,
        starts: impl IntoIterator<Item = u32>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        self.steps.hold(keys);
        self.members.drain(..).for_each(|node| self.ranks[node as usize] = UNSEEN);
        self.exits.clear();
        self.firsts.clear();
        starts.into_iter().try_for_each(|start| self.search(start, meter))
    }

    fn search(&mut self, start: u32, meter: &mut Meter) -> Result<(), Limit> {
        if self.ranks[start as usize] == UNSEEN {
            self.enter(start, meter)?;
        }
        while let Some(visit) = self.path.last_mut() {
            let Some(&next) = self.untried[visit.first_untried..].last() else {
                self.leave(meter)?;
                continue;
            };
            match self.ranks[next as usize] {
                // The step stays untried, to be looked at again when the search comes back.
                UNSEEN => {
                    self.enter(next, meter)?;
                    continue;
                }
                CLOSED => meter.push(&mut self.open_exits, next)?,
                rank => visit.lowest = visit.lowest.min(rank),
            }
            self.untried.pop();
        }
        Ok(())
    }

    fn enter(&mut self, node: u32, meter: &mut Meter) -> Result<(), Limit> {
        meter.visit()?;
        meter.push(&mut self.open, node)?;
        let rank = self.open.len() as u32;
        self.ranks[node as usize] = rank;
        let visit = Visit { node, lowest: rank, first_untried: self.untried.len(), first_exit: self.open_exits.len() };
        meter.push(&mut self.path, visit)?;
        self.steps.from(node, &mut self.untried, meter)
    }

    fn leave(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let Visit { node, lowest, first_exit, .. } = self.path.pop().expect("a node is open");
        if lowest < self.ranks[node as usize] {
            let before = self.path.last_mut().expect("it leads back to a node of the path");
            before.lowest = before.lowest.min(lowest);
            return Ok(());
        }
        meter.push(&mut self.firsts, (self.members.len(), self.exits.len()))?;
        for member in self.open.drain(lowest as usize - 1..) {
            self.ranks[member as usize] = CLOSED;
            meter.push(&mut self.members, member)?;
        }
        self.open_exits.drain(first_exit..).try_for_each(|exit| meter.push(&mut self.exits, exit))
    }
}
