//! The corridors of a maze, each folded into one long step the first time that a walk enters it. Its dead ends are walled up.

use super::footpaths::{NOTABLE, UNWALKED};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// In a maze, at most one open cell in so many has more than two ways off it.
const CELLS_PER_FORK: usize = 6;

/// About what an entry of `from_forks` takes.
const BYTES_PER_FORK: usize = 32;

/// A way from a fork to the next. It also ends on a notable cell, and beside one.
#[derive(Clone, Copy)]
pub struct Corridor {
    /// The index of its first step.
    pub step: u32,
    pub end: u32,
    pub length: u32,
}

#[derive(Default)]
pub struct Corridors {
    all: Vec<Corridor>,
    /// By position.
    from_forks: FxHashMap<u32, Range<u32>>,
}

impl Corridors {
    /// `None` unless the ground is a maze, and each step can be walked back. `scratch` is as long as the ground.
    pub fn new(
        ground: &mut [u8],
        steps: &[u32],
        starts: impl Iterator<Item = u32>,
        scratch: &mut [u8],
    ) -> Option<Self> {
        if steps.len() > (u8::MAX / 2).into() || !steps.iter().all(|step| steps.contains(&step.wrapping_neg())) {
            return None;
        }
        scratch.fill(0);
        for &step in steps {
            let (own, other) = (step.wrapping_neg() as i32, step as i32);
            let pairs = scratch[own.max(0) as usize..].iter_mut().zip(&ground[other.max(0) as usize..]);
            pairs.for_each(|(ways_off, beside)| *ways_off += beside & UNWALKED);
        }
        let open: u32 = ground.iter().map(|mark| u32::from(mark & UNWALKED)).sum();
        let forks: u32 =
            ground.iter().zip(&*scratch).map(|(mark, ways_off)| u32::from(mark & u8::from(*ways_off > 2))).sum();
        if forks as usize * CELLS_PER_FORK > open as usize {
            return None;
        }
        starts.for_each(|start| scratch[start as usize] = u8::MAX);
        wall_up_dead_ends(ground, steps, scratch);
        Some(Self::default())
    }

    /// Those that lead anywhere from a position.
    #[inline]
    pub fn leaving(
        &mut self,
        fork: u32,
        ground: &[u8],
        steps: &[u32],
        meter: &mut Meter,
    ) -> Result<&[Corridor], Limit> {
        let range = match self.from_forks.get(&fork) {
            Some(known) => known.clone(),
            // The usual number of steps is worth a copy with its loops unrolled.
            None => match <&[u32; 4]>::try_from(steps) {
                Ok(four) => self.fold(fork, ground, four, meter)?,
                Err(_) => self.fold(fork, ground, steps, meter)?,
            },
        };
        Ok(&self.all[range.start as usize..range.end as usize])
    }

    #[inline(always)]
    fn fold(&mut self, fork: u32, ground: &[u8], steps: &[u32], meter: &mut Meter) -> Result<Range<u32>, Limit> {
        let first = self.all.len() as u32;
        for (&distance, step) in steps.iter().zip(0..) {
            let (mut before, mut end, mut length) = (fork, fork.wrapping_add(distance), 1);
            // The sum of the marks that a walk can go on to. It is `UNWALKED` for one bare cell, and 0 at a dead end.
            let mut onward = u32::from(ground[end as usize]);
            while onward == u32::from(UNWALKED) && ground[before as usize] & NOTABLE == 0 && end != fork {
                // With one way on, the sum of the open neighbours' positions is that and the one before. So no branch picks it.
                let (mut marks, mut positions) = (0, 0_u32);
                for next in steps.iter().map(|distance| end.wrapping_add(*distance)) {
                    let mark = u32::from(ground[next as usize]);
                    (marks, positions) = (marks + mark, positions.wrapping_add(mark.wrapping_mul(next)));
                }
                onward = marks - u32::from(UNWALKED);
                if onward == u32::from(UNWALKED) {
                    (before, end, length) = (end, positions.wrapping_sub(before), length + 1);
                }
            }
            meter.work(length as usize)?;
            if onward != 0 {
                meter.push(&mut self.all, Corridor { step, end, length })?;
            }
        }
        meter.charge(BYTES_PER_FORK)?;
        self.from_forks.insert(fork, first..self.all.len() as u32);
        Ok(first..self.all.len() as u32)
    }
}

/// No cheapest walk enters a bare cell with one way off it. To wall that up may leave the cell before it with one way too.
fn wall_up_dead_ends(ground: &mut [u8], steps: &[u32], ways_off: &mut [u8]) {
    // The count of any other cell, like that of a start, never comes down to 1.
    ways_off.iter_mut().zip(&*ground).for_each(|(ways, &mark)| *ways = if mark == UNWALKED { *ways } else { u8::MAX });
    let mut searched = 0;
    while let Some(found) = memchr::memchr(1, &ways_off[searched..]) {
        let mut end = (searched + found) as u32;
        searched += found + 1;
        while end != 0 && ways_off[end as usize] == 1 {
            (ground[end as usize], ways_off[end as usize]) = (0, 0);
            let if_open = |next: u32| next * u32::from(ground[next as usize] & UNWALKED);
            end = steps.iter().map(|distance| if_open(end.wrapping_add(*distance))).sum();
            // A step that is listed twice is counted twice, so there may be no way left after all. The sum is then 0.
            ways_off[end as usize] = ways_off[end as usize].saturating_sub(1);
        }
    }
}
