//! Runs of forced steps folded into one edge, for a walker whose facing and counts change by its moves alone.
//!
//! A state is a cell and a choice that several steps lead to. The choices that lie between those form a tree, which is walked
//! with no marks and no queue. A cart that must go 4 to 10 cells between turns then has 2 states for each cell, and not 40.

mod automaton;
mod sweeps;

use super::Plays;
use crate::engine::search::{Cost, Space, WholeBuckets, retain_evenly};
use crate::engine::stepper::Stepper;
use crate::engine::world::Frame;
use crate::model::{Cell, Cells, Route, Stop};
use crate::support::{Meter, Share};
use automaton::Automaton;
pub use automaton::MOST_INVENTORIES;
use std::ops::Range;
use sweeps::Sweeps;

/// A cell's byte is its cost plus 1, or 0 if it blocks. This bit is set if the goal may hold there.
const MAY_BE_GOAL: u8 = 0x80;

/// The state in which the goal is met.
const GOAL: u32 = u32::MAX;
const NONE: u32 = u32::MAX;

/// Improved states that are gathered before they are queued.
const BATCH: usize = 256;

/// A step of a tree. They are listed depth first.
#[derive(Clone, Copy)]
struct Stride {
    /// From the root's position, wrapping.
    distance: u32,
    /// Less 1, wrapping, as a cell's byte is 1 more than its cost.
    cost: u32,
    /// The remembered choice that it leads to, if any.
    choice: u32,
    inventory: u32,
    /// The stride that it goes on from, and the first that does not go on from it.
    parent: u32,
    end: u32,
    /// So many strides from this one on make a straight line, with no fork, and differ only in going `step` further each.
    line: u32,
    step: u32,
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// The position times the remembered choices, plus the choice.
    state: u32,
    cost: u32,
}

pub struct Runs<'a, 'w> {
    stepper: &'a Stepper<'w>,
    automaton: Automaton,
    frame: Frame,
    bytes: Vec<u8>,
    /// By choice, its number if it is remembered.
    numbers: Vec<u32>,
    /// There is room for 2 to this many numbers.
    shift: u32,
    strides: Vec<Stride>,
    /// By number.
    trees: Vec<Range<usize>>,
    /// By state, the least cost yet.
    costs: Vec<u32>,
    /// By stride, the cost after it in the tree in hand.
    reached: Vec<u32>,
    improved: Vec<Entry>,
    /// No play may cost as much.
    too_dear: u32,
    /// The most that the cheapest way to a state can cost.
    dearest_play: Cost,
}

impl<'a, 'w> Runs<'a, 'w> {
    /// `None` if the rules are not of this sort, or the states or costs do not fit in 32 bits.
    pub fn new(stepper: &'a mut Stepper<'w>, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let Some(automaton) = Automaton::new(stepper, meter)? else { return Ok(None) };
        let world = stepper.world;
        let (bound, Cells::Narrow(kinds)) = (&world.bound, &*world.kinds) else { unreachable!("the kinds are few") };
        let frame = Frame::new(world.topology, bound.fixed_offsets().into_iter());

        let mut remembered = 0_u32..;
        let number = |&ways_in: &usize| if ways_in > 1 { remembered.next().unwrap_or(NONE) } else { NONE };
        let numbers: Vec<u32> = automaton.ways_in.iter().map(number).collect();
        let shift = remembered.start.next_power_of_two().ilog2();
        let dearest_cell = automaton.cell_costs.iter().copied().fold(0, Cost::max);
        let dearest_edge = automaton.choices.iter().flatten().map(|edge| edge.cost).fold(0, Cost::max);
        let longest_play = (world.topology.area() as Cost + 1).saturating_mul(automaton.inventories.len() as Cost);
        let dearest_play = dearest_edge.saturating_add(dearest_cell).saturating_mul(longest_play);
        if dearest_cell + 1 >= MAY_BE_GOAL.into()
            || (frame.length() as u64) << shift >= GOAL.into()
            || dearest_play >= u32::MAX.into()
        {
            return Ok(None);
        }

        let by_kind: [u8; 256] = std::array::from_fn(|index| match bound.kinds.get(index) {
            Some(kind) if !kind.blocks => {
                (automaton.cell_costs[index] as u8 + 1) | if kind.goal.is_false() { 0 } else { MAY_BE_GOAL }
            }
            _ => 0,
        });
        let bytes = frame.lay_out_by(kinds, &by_kind, meter)?;
        let too_dear =
            bound.ask.budget.map_or(u32::MAX, |budget| budget.saturating_add(1).try_into().unwrap_or(u32::MAX));
        let (strides, trees, costs, reached, improved) = Default::default();
        let mut runs = Self {
            stepper,
            automaton,
            frame,
            bytes,
            numbers,
            shift,
            strides,
            trees,
            costs,
            reached,
            improved,
            too_dear,
            dearest_play,
        };
        for choice in 0..runs.numbers.len() {
            if runs.numbers[choice] != NONE {
                let first = runs.strides.len();
                runs.add_tree(choice, NONE, 0);
                runs.trees.push(first..runs.strides.len());
            }
        }
        runs.reached = vec![0; runs.strides.len()];
        runs.improved = vec![Entry { state: 0, cost: 0 }; runs.strides.len() + BATCH];
        Ok(Some(runs))
    }

    /// Adds the steps of a choice, each with all that is forced after it. No choice is inside two trees, so they are small.
    fn add_tree(&mut self, choice: usize, parent: u32, so_far: u32) {
        for edge in self.automaton.choices[choice].clone() {
            let (index, step) = (self.strides.len(), self.frame.distance(edge.offset));
            let distance = so_far.wrapping_add(step);
            let choices = self.automaton.choices_of[edge.to as usize].clone();
            let mut numbers =
                choices.iter().map(|&choice| self.numbers[choice as usize]).filter(|&number| number != NONE);
            let (cost, choice) = ((edge.cost as u32).wrapping_sub(1), numbers.next().unwrap_or(NONE));
            let stride = Stride { distance, cost, choice, inventory: edge.to, parent, end: 0, line: 1, step };
            self.strides.push(stride);
            // A stride leads to one remembered choice, so the step is listed again for each other.
            let others: Vec<u32> = numbers.collect();
            for forced in choices {
                if self.numbers[forced as usize] == NONE {
                    self.add_tree(forced as usize, index as u32, distance);
                }
            }
            let end = self.strides.len() as u32;
            let repeats = |next: &&Stride| (next.end, next.step, next.cost, next.choice) == (end, step, cost, choice);
            let line = 1 + self.strides.get(index + 1).filter(repeats).map_or(0, |next| next.line);
            self.strides[index] = Stride { end, line, ..stride };
            for choice in others {
                self.strides.push(Stride { choice, end: self.strides.len() as u32 + 1, ..stride });
            }
        }
    }

    fn holds_goal(&self, cell: Cell, inventory: u32) -> Result<bool, Stop> {
        Ok(self.stepper.goal_holds(0, cell, self.automaton.inventories.get(inventory))?)
    }

    /// Walks a tree, and puts the states whose cost it lowers after the first `count` of `improved`, with no branch on whether it
    /// does. It gives the new count, and whether it came to a cell at which the goal may hold.
    #[inline(never)]
    fn walk(&mut self, tree: Range<usize>, root: u32, root_cost: u32, mut count: usize) -> (usize, bool) {
        let (strides, reached) = (&self.strides[..tree.end], &mut self.reached[..tree.end]);
        let (bytes, costs, improved) = (&self.bytes[..], &mut self.costs[..], &mut self.improved[..]);
        let (mut index, mut all_bytes) = (tree.start, 0);
        while let Some(&Stride { distance, cost: more, choice, parent, end, line, step, .. }) = strides.get(index) {
            let mut cost = reached.get(parent as usize).copied().unwrap_or(root_cost);
            let mut position = root.wrapping_add(distance);
            let (mut state, state_step) = (position << self.shift | choice, step << self.shift);
            index += line as usize;
            for _ in 0..line {
                let byte = bytes[position as usize];
                if byte == 0 {
                    index = end as usize;
                    break;
                }
                cost += more.wrapping_add((byte & !MAY_BE_GOAL).into());
                all_bytes |= byte;
                if choice != NONE {
                    let least = &mut costs[state as usize];
                    improved[count] = Entry { state, cost };
                    count += usize::from(cost < *least);
                    *least = cost.min(*least);
                }
                (position, state) = (position.wrapping_add(step), state.wrapping_add(state_step));
            }
            reached[index - 1] = cost;
        }
        (count, all_bytes & MAY_BE_GOAL != 0)
    }

    /// Says whether sweeps suit the case. If so, and the goal can be met, `too_dear` is now the least cost.
    fn sweep(&mut self, meter: &mut Meter) -> Result<bool, Stop> {
        let (world, frame) = (self.stepper.world, self.frame);
        let Some(mut sweeps) = Sweeps::new(self, meter)? else { return Ok(false) };
        let first_trees = self.automaton.choices_of[0].iter().map(|&choice| self.numbers[choice as usize]);
        if !sweeps.settle((frame.position(world.starts.cells[0]), first_trees), world.topology.width, meter)? {
            return Ok(false);
        }
        let mut roots = Vec::new();
        for goal in world.cells_where(|kind| !kind.goal.is_false()) {
            for (number, tree) in self.trees.iter().enumerate() {
                for stride in &self.strides[tree.clone()] {
                    let root = frame.position(goal).wrapping_sub(stride.distance);
                    if let Some(cost) = sweeps.cost(root, number) {
                        meter.push(&mut roots, (number, root, cost))?;
                    }
                }
            }
        }
        for (number, root, cost) in roots {
            meter.work(self.trees[number].len())?;
            let cheapest = self.cheapest_goal(self.trees[number].clone(), root, cost)?;
            self.too_dear = self.too_dear.min(cheapest.unwrap_or(u32::MAX));
        }
        Ok(true)
    }

    /// The least cost at which a tree meets the goal.
    #[cold]
    fn cheapest_goal(&mut self, tree: Range<usize>, root: u32, root_cost: u32) -> Result<Option<u32>, Stop> {
        let (mut index, mut least): (usize, Option<u32>) = (tree.start, None);
        while let Some(&stride) = self.strides[..tree.end].get(index) {
            let position = root.wrapping_add(stride.distance);
            let byte = self.bytes[position as usize];
            let before = self.reached.get(stride.parent as usize).copied().unwrap_or(root_cost);
            self.reached[index] = before.wrapping_add(stride.cost).wrapping_add((byte & !MAY_BE_GOAL).into());
            if byte & MAY_BE_GOAL != 0 && self.holds_goal(self.frame.cell(position), stride.inventory)? {
                least = Some(self.reached[index].min(least.unwrap_or(u32::MAX)));
            }
            index = if byte == 0 { stride.end as usize } else { index + 1 };
        }
        Ok(least)
    }
}

impl Space for Runs<'_, '_> {
    type Queue = WholeBuckets<Entry>;
    type State = Vec<Entry>;

    fn settle(&mut self, mut wave: Vec<Entry>, meter: &mut Meter) -> Result<Option<Vec<Entry>>, Stop> {
        retain_evenly(&mut wave, |entry| self.costs.get(entry.state as usize).is_none_or(|&least| least == entry.cost));
        meter.states += wave.len() as u64;
        Ok(Some(wave))
    }

    fn expand(&mut self, wave: Vec<Entry>, queue: &mut WholeBuckets<Entry>, meter: &mut Meter) -> Result<(), Stop> {
        let mut count = 0;
        for (index, from) in wave.iter().enumerate() {
            let root = from.state >> self.shift;
            let tree = self.trees[(from.state - (root << self.shift)) as usize].clone();
            meter.work(1 + tree.len() / 4)?;
            let meets_goal_cell;
            (count, meets_goal_cell) = self.walk(tree.clone(), root, from.cost, count);
            if count >= BATCH || index + 1 == wave.len() {
                for &entry in &self.improved[..std::mem::take(&mut count)] {
                    queue.push((entry.cost - from.cost).into(), entry, meter)?;
                }
            }
            if meets_goal_cell
                && let Some(cost) = self.cheapest_goal(tree, root, from.cost)?.filter(|&cost| cost < self.too_dear)
            {
                self.too_dear = cost;
                queue.push((cost - from.cost).into(), Entry { state: GOAL, cost }, meter)?;
            }
        }
        queue.give_back(wave);
        Ok(())
    }
}

impl Plays for Runs<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<WholeBuckets<Entry>, Stop> {
        let mut queue = WholeBuckets::within(Cost::MAX);
        if meter.on_trial(Share::of_states(u64::MAX), |meter| self.sweep(meter)).unwrap_or(Ok(false))? {
            if self.too_dear < u32::MAX {
                queue.push(self.too_dear.into(), Entry { state: GOAL, cost: self.too_dear }, meter)?;
            }
            return Ok(queue);
        }
        self.costs = meter.filled(self.too_dear, self.bytes.len() << self.shift)?;
        for &start in &self.stepper.world.starts.cells {
            if self.holds_goal(start, 0)? {
                queue.push(0, Entry { state: GOAL, cost: 0 }, meter)?;
            }
            for choice in self.automaton.choices_of[0].clone() {
                let state = self.frame.position(start) << self.shift | self.numbers[choice as usize];
                self.costs[state as usize] = 0;
                queue.push(0, Entry { state, cost: 0 }, meter)?;
            }
        }
        Ok(queue)
    }

    fn meets_goal(&mut self, wave: &Vec<Entry>, _: &mut Meter) -> Result<bool, Stop> {
        Ok(wave.iter().any(|entry| entry.state == GOAL))
    }

    fn inventory(&self, _: &Vec<Entry>) -> &[u64] {
        &[]
    }

    fn route(&mut self, _: &Vec<Entry>, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}
