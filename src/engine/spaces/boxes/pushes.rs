//! Moves from push to push: each is a cheapest walk that changes nothing, and then one step that does.
//!
//! The boxes and the inventory stay as they are along such a walk, so only its cheapest matters, and the cells on the way are
//! no states. Where the goal is at certain cells, the walk to the nearest at which it holds is a move too.

use super::bitboard::{Bitboard, Rotation};
use super::links::Link;
use crate::engine::search::{Buckets, Cost, Distances, Next, TOO_DEAR};
use crate::engine::stepper::{Stepper, Successor, Successors};
use crate::model::{Cell, Step, Stop, Travel};
use crate::support::Meter;

/// What a walk finds on a cell.
const OPEN: u8 = 0;
const WALKED: u8 = 1;
const BOX: u8 = 2;

/// Links that a breadth-first walk tries at once. A cell with fewer makes up the number with steps onto itself.
const AT_ONCE: usize = 4;

pub struct Pushes {
    /// The links from each cell, end to end; where each lands; and where those of each cell start.
    links: Vec<Link>,
    ends: Vec<u32>,
    firsts: Vec<u32>,
    /// If every link is plain and costs this, a walk is found breadth first.
    common_cost: Option<Cost>,
    goal_is_positional: bool,
    /// It finds the pushes quicker, but not the walks to them.
    bitboard: Option<(Bitboard, Vec<Rotation>)>,
    // Of the last expansion. By cell: what is on it, its cost, and the link that gave that.
    marks: Vec<u8>,
    distances: Distances<Buckets<u32>>,
    came_by: Vec<u32>,
    /// After one for the start, the link onto each cell that it walked to, with the steps to there.
    walked: Vec<(u32, u32)>,
    /// The links onto a box, each with the steps before it.
    onto_boxes: Vec<(u32, u32)>,
    /// By successor.
    last_links: Vec<u32>,
}

/// The state that is being expanded.
struct Expansion<'a, 'w> {
    stepper: &'a mut Stepper<'w>,
    start: Cell,
    inventory: &'a [u64],
    seeks_goal: bool,
    out: &'a mut Successors,
    last_links: &'a mut Vec<u32>,
}

impl Expansion<'_, '_> {
    /// Adds the walk that ends with a link, if it is the first to meet the goal.
    #[inline]
    fn arrive(&mut self, cell: Cell, link: u32, cost: Cost, meter: &mut Meter) -> Result<(), Stop> {
        if self.seeks_goal && cell != self.start && self.stepper.goal_holds(0, cell, self.inventory)? {
            self.seeks_goal = false;
            self.out.add(Successor { walker: 0, travel: None, to: cell, cost }, self.inventory, &[], meter)?;
            self.last_links.push(link);
        }
        Ok(())
    }

    /// Adds a step that changes the state. Of one that does not, it gives the cost. Any box in its way can be pushed.
    fn try_step(&mut self, link: &Link, index: u32, so_far: Cost, meter: &mut Meter) -> Result<Option<Cost>, Stop> {
        let push = self.stepper.packing.box_on(self.inventory, link.to).map(|index| (index, link.beyond));
        match self.stepper.step_pushing(0, link.landing(), push, self.inventory, meter)? {
            Some(cost) if self.stepper.after.iter().ne(self.inventory) => {
                let cost = so_far.saturating_add(cost).min(TOO_DEAR);
                self.out.add(
                    Successor { walker: 0, travel: None, to: link.to, cost },
                    &self.stepper.after,
                    &[],
                    meter,
                )?;
                self.last_links.push(index);
                Ok(None)
            }
            cost => Ok(cost),
        }
    }
}

impl Link {
    fn can_push(&self, marks: &[u8]) -> bool {
        marks.get(self.beyond.index()).is_some_and(|&mark| mark != BOX)
    }
}

impl Pushes {
    /// No box is pushed onto a cell that `is_fatal`.
    pub fn new(stepper: &mut Stepper, is_fatal: impl Fn(Cell) -> bool, meter: &mut Meter) -> Result<Self, Stop> {
        let (world, topology) = (stepper.world, stepper.world.topology);
        let links = Link::all(stepper, is_fatal, meter)?;
        u32::try_from(links.len()).map_err(|_| meter.refused())?;
        let mut firsts = meter.filled(0, topology.area() + 1)?;
        links.iter().for_each(|link| firsts[link.from.index() + 1] += 1);
        (0..topology.area()).for_each(|cell| firsts[cell + 1] += firsts[cell]);
        let first_cost = links.first().and_then(|link| link.plain_cost);
        let goal_is_positional = world.bound.goal_is_positional();
        Ok(Self {
            ends: meter.collect(links.iter().map(|link| link.to.0).chain([0; AT_ONCE]))?,
            firsts,
            common_cost: first_cost.filter(|_| links.iter().all(|link| link.plain_cost == first_cost)),
            goal_is_positional,
            bitboard: Bitboard::new(world)
                .filter(|_| !goal_is_positional)
                .map(|board| (board, board.rotations(&links))),
            marks: meter.filled(OPEN, topology.area())?,
            distances: Distances::new(topology.area(), meter)?,
            came_by: meter.filled(0, topology.area())?,
            walked: meter.filled((0, 0), topology.area() + 1)?,
            onto_boxes: meter.filled((0, 0), links.len() + 1)?,
            last_links: Vec::new(),
            links,
        })
    }

    /// Adds the inventories that the walker's moves lead to.
    pub fn expand(
        &mut self,
        stepper: &mut Stepper,
        start: Cell,
        inventory: &[u64],
        out: &mut Successors,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let (packing, mut last_links) = (stepper.packing, std::mem::take(&mut self.last_links));
        last_links.clear();
        packing.box_cells(inventory).for_each(|cell| self.marks[cell.index()] = BOX);
        let seeks_goal = self.goal_is_positional;
        let expansion = &mut Expansion { stepper, start, inventory, seeks_goal, out, last_links: &mut last_links };
        if let Some(cost) = self.common_cost {
            let touching = match self.walk_by_bits(start, packing.box_cells(inventory), meter)? {
                Some(touching) => touching,
                None => self.breadth_first(cost, expansion, meter)?,
            };
            for &(index, steps) in &self.onto_boxes[..touching] {
                let link = &self.links[index as usize];
                if link.can_push(&self.marks) {
                    expansion.try_step(link, index, cost.saturating_mul(steps.into()), meter)?;
                }
            }
        } else {
            self.cheapest_first(expansion, meter)?;
        }
        packing.box_cells(inventory).for_each(|cell| self.marks[cell.index()] = OPEN);
        self.last_links = last_links;
        Ok(())
    }

    /// Fills `onto_boxes`, and says with how many. `None` if there is no bitboard.
    fn walk_by_bits(
        &mut self,
        start: Cell,
        boxes: impl Iterator<Item = Cell>,
        meter: &mut Meter,
    ) -> Result<Option<usize>, Stop> {
        let Self { bitboard: Some((board, steps)), ends, firsts, onto_boxes, .. } = self else { return Ok(None) };
        let mut touching = 0;
        board.walk(steps, start, board.bits(boxes), |from, to, steps| {
            for link in firsts[from.index()]..firsts[from.index() + 1] {
                onto_boxes[touching] = (link, steps);
                touching += usize::from(ends[link as usize] == to.0);
            }
        });
        meter.work(4 * steps.len())?;
        Ok(Some(touching))
    }

    /// As `walk_by_bits`, on any grid. No branch of the walk depends on what a step finds.
    fn breadth_first(&mut self, cost: Cost, expansion: &mut Expansion, meter: &mut Meter) -> Result<usize, Stop> {
        let (marks, walked, onto_boxes) = (&mut self.marks[..], &mut self.walked[..], &mut self.onto_boxes[..]);
        let (mut done, mut found, mut touching) = (0, 1, 0);
        marks[expansion.start.index()] = WALKED;
        let (mut cell, mut steps) = (expansion.start.index(), 0);
        loop {
            let (first, end) = (self.firsts[cell], self.firsts[cell + 1]);
            for first in (first..end).step_by(AT_ONCE) {
                for (&to, link) in self.ends[first as usize..][..AT_ONCE].iter().zip(first..) {
                    let to = std::hint::select_unpredictable(link < end, to as usize, cell);
                    let mark = marks[to];
                    marks[to] = mark.max(WALKED);
                    walked[found] = (link, steps + 1);
                    found += usize::from(mark == OPEN);
                    onto_boxes[touching] = (link, steps);
                    touching += usize::from(mark == BOX);
                }
            }
            done += 1;
            if done == found {
                break;
            }
            (cell, steps) = (self.ends[walked[done].0 as usize] as usize, walked[done].1);
        }
        meter.work(found)?;
        marks[expansion.start.index()] = OPEN;
        for &(link, steps) in &walked[1..found] {
            let cell = Cell(self.ends[link as usize]);
            (marks[cell.index()], self.came_by[cell.index()]) = (OPEN, link);
            expansion.arrive(cell, link, cost.saturating_mul(steps.into()).min(TOO_DEAR), meter)?;
        }
        Ok(touching)
    }

    fn cheapest_first(&mut self, expansion: &mut Expansion, meter: &mut Meter) -> Result<(), Stop> {
        let Self { links, firsts, marks, distances, came_by, .. } = self;
        distances.search([(expansion.start.index(), 0)], meter, |node, relaxer, meter| {
            expansion.arrive(Cell::new(node), came_by[node], relaxer.cost(node), meter)?;
            for index in firsts[node]..firsts[node + 1] {
                let link = &links[index as usize];
                let cost = match marks[link.to.index()] {
                    BOX if !link.can_push(marks) => None,
                    OPEN if link.plain_cost.is_some() => link.plain_cost,
                    _ => expansion.try_step(link, index, relaxer.cost(node), meter)?,
                };
                if let Some(cost) = cost
                    && relaxer.relax(link.to.index(), cost, meter)?
                {
                    came_by[link.to.index()] = index;
                }
            }
            Ok(Next::Expand)
        })
    }

    /// From now on, an expansion can be asked for its steps.
    pub fn keep_walks(&mut self) {
        self.bitboard = None;
    }

    /// Adds the steps by which the last expansion came from `start` to a successor.
    pub fn add_steps(
        &self,
        start: Cell,
        successor: usize,
        steps: &mut Vec<Step>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let (first, mut index) = (steps.len(), self.last_links[successor]);
        loop {
            let Link { from, to, way, .. } = self.links[index as usize];
            meter.push(steps, Step { walker: 0, travel: Travel::Way(way), to })?;
            if from == start {
                steps[first..].reverse();
                return Ok(());
            }
            index = self.came_by[from.index()];
        }
    }
}
