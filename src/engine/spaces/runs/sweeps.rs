//! The least cost of every state by sweeps, as in Bellman and Ford's algorithm: a tree is walked from a whole chunk of neighbouring
//! positions at once, in vectors, and again whenever a cost in that chunk falls.
//!
//! On open ground a few sweeps settle everything, for a fraction of what a queue takes. A fall spreads to all that lies beyond it,
//! so the sweeps keep to the rows near the start until those are settled, and then take in more.

use super::{MAY_BE_GOAL, NONE, Runs, Stride};
use crate::model::Cell;
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};
use std::ops::Range;

const CHUNK: usize = 32;
const ROWS_AT_A_TIME: usize = 48;

/// Sweeps are given up once they have walked each tree from each position this many times. A queue would have taken twice as long.
const MOST_PASSES: usize = 20;

/// The cost of a wall, and of a state not reached. Three of these add up without overflow.
const WALLED: u32 = 1 << 30;

pub struct Sweeps<'a> {
    strides: &'a [Stride],
    trees: &'a [Range<usize>],
    /// Positions are moved up by this, so that no tree reaches outside the arrays.
    padding: usize,
    /// By position, the cost of landing there plus 1, as in a cell's byte.
    tolls: Vec<u32>,
    /// By tree, and then by position.
    costs: Vec<u32>,
    /// By chunk, a bit for each tree whose cost has fallen there.
    fallen: Vec<u8>,
    /// By stride, the costs after it in the chunk in hand.
    reached: Vec<[u32; CHUNK]>,
}

impl<'a> Sweeps<'a> {
    /// `None` where they would not pay: among many walls, with many trees, starts or goals, a budget, or a goal near the start.
    pub fn new(runs: &'a Runs, meter: &mut Meter) -> Result<Option<Self>, Limit> {
        let (world, length) = (runs.stepper.world, runs.bytes.len());
        let (topology, kinds) = (world.topology, &world.bound.kinds);
        let reach = runs.strides.iter().map(|stride| (stride.distance as i32).unsigned_abs() as usize).max();
        let padding = reach.unwrap_or(0).next_multiple_of(CHUNK) + CHUNK;
        let walls: usize = kinds.iter().filter(|kind| kind.blocks).map(|kind| kind.cells).sum();
        let goals: usize = kinds.iter().filter(|kind| !kind.goal.is_false()).map(|kind| kind.cells).sum();
        let &[start] = &world.starts.cells[..] else { return Ok(None) };
        let is_near =
            |goal: Cell| 4 * topology.offset_between(start, goal).span() < topology.height.max(topology.width) as u64;
        if runs.trees.len() > u8::BITS as usize
            || runs.dearest_play >= WALLED.into()
            || world.bound.ask.budget.is_some()
            || padding > length
            || 8 * walls > topology.area()
            || goals * runs.strides.len() > topology.area()
            || world.cells_where(|kind| !kind.goal.is_false()).any(is_near)
        {
            return Ok(None);
        }
        let mut tolls = meter.filled(WALLED + 1, length.next_multiple_of(CHUNK) + 2 * padding)?;
        for (toll, &byte) in tolls[padding..].iter_mut().zip(&runs.bytes) {
            *toll = if byte == 0 { WALLED + 1 } else { (byte & !MAY_BE_GOAL).into() };
        }
        Ok(Some(Self {
            strides: &runs.strides,
            trees: &runs.trees,
            padding,
            costs: meter.filled(WALLED, tolls.len() * runs.trees.len())?,
            fallen: meter.filled(0, tolls.len() / CHUNK)?,
            reached: vec![[0; CHUNK]; runs.strides.len()],
            tolls,
        }))
    }

    /// `None` if no play has the state. A position may be off the grid by as far as a tree reaches.
    pub fn cost(&self, position: u32, tree: usize) -> Option<u32> {
        let index = position.wrapping_add(self.padding as u32) as usize;
        Some(self.costs[tree * self.tolls.len() + index]).filter(|&cost| cost < WALLED)
    }

    /// Says whether the costs settled in time. The plays begin with these trees, on a grid of this width.
    pub fn settle(
        &mut self,
        (start, trees): (u32, impl Iterator<Item = u32>),
        width: usize,
        meter: &mut Meter,
    ) -> Result<bool, Limit> {
        let (start, chunks) = (start as usize + self.padding, self.fallen.len());
        for tree in trees {
            self.costs[tree as usize * self.tolls.len() + start] = 0;
            self.fallen[start / CHUNK] |= 1 << tree;
        }
        let (centre, more) = (start / CHUNK, (ROWS_AT_A_TIME * width).div_ceil(CHUNK));
        let (mut radius, mut walks_left) = (more, MOST_PASSES * chunks * self.trees.len());
        loop {
            let window = centre.saturating_sub(radius)..chunks.min(centre + radius);
            let walks = simd::accelerated(
                #[inline(always)]
                || self.sweep(window.clone(), centre),
            );
            // To pass over chunks with nothing to do takes a little time too.
            let work = walks + window.len() / 1024;
            meter.states += (walks * CHUNK) as u64;
            meter.work(work * self.strides.len())?;
            match walks_left.checked_sub(work) {
                None => return Ok(false),
                Some(_) if walks == 0 && window.len() == chunks => return Ok(true),
                Some(left) => walks_left = left,
            }
            radius += if walks == 0 { more } else { 0 };
        }
    }

    /// Goes outwards from the centre, and says how many trees it walked.
    #[inline(always)]
    fn sweep(&mut self, window: Range<usize>, centre: usize) -> usize {
        let (mut walks, mut ahead, mut behind) = (0, centre, centre);
        loop {
            let has_fallen = |chunks: &[u8]| chunks.iter().fold(0, |any, trees| any | trees) != 0;
            let chunk = if ahead < window.end {
                let next = &self.fallen[ahead..window.end];
                ahead += if next.first_chunk::<32>().is_some_and(|next| !has_fallen(next)) { 32 } else { 1 };
                ahead - 1
            } else if behind > window.start {
                let next = &self.fallen[window.start..behind];
                behind -= if next.last_chunk::<32>().is_some_and(|next| !has_fallen(next)) { 32 } else { 1 };
                behind
            } else {
                return walks;
            };
            while let trees @ 1.. = self.fallen[chunk] {
                self.fallen[chunk] &= trees - 1;
                self.walk(trees.trailing_zeros() as usize, chunk * CHUNK);
                walks += 1;
            }
        }
    }

    #[inline(always)]
    fn walk(&mut self, tree: usize, first: usize) {
        let chunk_at = |values: &[u32], index: usize| *values[index..].first_chunk::<CHUNK>().expect("it is padded");
        let (length, costs, fallen) = (self.tolls.len(), &mut self.costs[..], &mut self.fallen[..]);
        let roots = chunk_at(costs, tree * length + first);
        for index in self.trees[tree].clone() {
            let Stride { distance, cost, choice, parent, .. } = self.strides[index];
            let position = first.wrapping_add(distance as i32 as usize);
            let mut after = *self.reached.get(parent as usize).unwrap_or(&roots);
            for (so_far, toll) in after.iter_mut().zip(chunk_at(&self.tolls, position)) {
                *so_far = so_far.wrapping_add(toll).wrapping_add(cost).min(WALLED);
            }
            self.reached[index] = after;
            if choice != NONE {
                let (least, mut has_fallen) = (&mut costs[choice as usize * length + position..][..CHUNK], 0);
                for (least, cost) in least.iter_mut().zip(after) {
                    has_fallen |= *least ^ cost.min(*least);
                    *least = cost.min(*least);
                }
                let bit = u8::from(has_fallen != 0) << choice;
                fallen[position / CHUNK] |= bit;
                fallen[position.div_ceil(CHUNK)] |= bit;
            }
        }
    }
}
