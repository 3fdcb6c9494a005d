//! The strongly connected components of all that can be reached, by Tarjan's algorithm.

use super::steps::Steps;
use crate::support::{Limit, Meter};

/// The rank of a node that is not yet seen, and of one whose component is closed.
const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// A node on the path of the depth-first search.
struct Visit {
    node: u32,
    /// The least rank that it is known to lead back to.
    lowest: u32,
    /// Where its untried steps start.
    first_untried: usize,
}

#[derive(Default)]
pub struct Condensation {
    /// By node, 1 more than its index among the open ones.
    ranks: Vec<u32>,
    open: Vec<u32>,
    path: Vec<Visit>,
    untried: Vec<u32>,
    /// The members of each component, which comes after all that it leads to; and where each starts among them.
    closed: Vec<u32>,
    firsts: Vec<u32>,
}

impl Condensation {
    pub fn new(nodes: usize, meter: &mut Meter) -> Result<Self, Limit> {
        Ok(Self { ranks: meter.filled(UNSEEN, nodes)?, ..Self::default() })
    }

    /// The members of each component, before all that it leads to.
    pub fn components(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.closed[..];
        self.firsts.iter().rev().map(move |&first| {
            let members;
            (rest, members) = rest.split_at(first as usize);
            members
        })
    }

    /// Forgets the components that it had, and finds those that the starts lead to.
    pub fn find(
        &mut self,
        starts: impl IntoIterator<Item = u32>,
        steps: &mut Steps,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        self.closed.drain(..).for_each(|node| self.ranks[node as usize] = UNSEEN);
        self.firsts.clear();
        starts.into_iter().try_for_each(|start| self.search(start, steps, meter))
    }

    fn search(&mut self, start: u32, steps: &mut Steps, meter: &mut Meter) -> Result<(), Limit> {
        if self.ranks[start as usize] == UNSEEN {
            self.enter(start, steps, meter)?;
        }
        while let Some(visit) = self.path.last_mut() {
            if self.untried.len() == visit.first_untried {
                self.leave(meter)?;
            } else if let Some(next) = self.untried.pop() {
                match self.ranks[next as usize] {
                    UNSEEN => self.enter(next, steps, meter)?,
                    rank => visit.lowest = visit.lowest.min(rank),
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, node: u32, steps: &mut Steps, meter: &mut Meter) -> Result<(), Limit> {
        meter.visit()?;
        meter.push(&mut self.open, node)?;
        let rank = self.open.len() as u32;
        self.ranks[node as usize] = rank;
        meter.push(&mut self.path, Visit { node, lowest: rank, first_untried: self.untried.len() })?;
        steps.from(node, &mut self.untried, meter)
    }

    fn leave(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let Visit { node, lowest, .. } = self.path.pop().expect("a node is open");
        if lowest < self.ranks[node as usize] {
            let before = self.path.last_mut().expect("it leads back to a node of the path");
            before.lowest = before.lowest.min(lowest);
            return Ok(());
        }
        meter.push(&mut self.firsts, self.closed.len() as u32)?;
        for member in self.open.drain(lowest as usize - 1..) {
            self.ranks[member as usize] = CLOSED;
            meter.push(&mut self.closed, member)?;
        }
        Ok(())
    }
}
