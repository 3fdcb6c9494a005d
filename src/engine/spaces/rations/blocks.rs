//! One count, in 8x8 blocks of bits, where each step goes to one of the four neighbours and is free or has one price.
//!
//! A wave is the cells that take so many paid steps at the least. It is flooded by free steps, and its paid steps begin the next.

use super::{REFUSED, Tariff};
use crate::engine::search::{BlockLayout, Cost, Part, Queue, Space};
use crate::engine::spaces::{Plays, Visits};
use crate::engine::stepper::Stepper;
use crate::model::{Cell, CellSet, Cells, Route, Stop};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};
use std::rc::Rc;

/// By block, and by the step north, south, west or east, the cells that it may land on. `None` if there are none.
type Landings = [Option<Rc<[u64]>>; 4];

pub struct RationBlocks<'a, 'w> {
    stepper: &'a Stepper<'w>,
    layout: BlockLayout,
    free: Landings,
    paid: Landings,
    /// By block, the cells that no wave has had.
    open: Vec<u64>,
    open_at_first: Rc<[u64]>,
    most_paid: Cost,
    inventory: Vec<u64>,
}

/// The cells with which the next wave begins, some of which may have been reached since.
pub struct Seeds {
    parts: Vec<Part>,
    waves_taken: Cost,
}

impl Queue for Seeds {
    type Entry = Vec<Part>;

    fn pop(&mut self, _: &mut Meter) -> Option<Vec<Part>> {
        self.waves_taken += 1;
        Some(std::mem::take(&mut self.parts)).filter(|parts| !parts.is_empty())
    }

    fn priority(&self) -> Cost {
        self.waves_taken.saturating_sub(1)
    }
}

#[inline(always)]
fn landings_in(landings: &Landings, side: usize, block: u32) -> u64 {
    landings[side].as_ref().map_or(0, |cells| cells[block as usize])
}

impl<'a, 'w> RationBlocks<'a, 'w> {
    /// `None` if the tariff is not of this sort.
    pub fn new(stepper: &'a Stepper<'w>, tariff: &Tariff, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let world = stepper.world;
        let Cells::Narrow(kinds) = &*world.kinds else { unreachable!("the kinds are few") };
        if tariff.may_run_out == [true; 2] || world.topology.is_layered() {
            return Ok(None);
        }
        let open_kinds = Vec::from_iter(
            world.bound.kinds.iter().zip(0..=u8::MAX).filter(|(kind, _)| !kind.blocks).map(|(_, byte)| byte),
        );
        let (mut price, mut kinds_by_side) = (None, [const { [const { Vec::new() }; 4] }; 2]);
        for (offset, amounts) in &tariff.steps {
            let Some(side) =
                [(-1, 0), (1, 0), (0, -1), (0, 1)].iter().position(|&each| each == (offset.rows, offset.columns))
            else {
                return Ok(None);
            };
            for &kind in open_kinds.iter().filter(|&&kind| amounts[usize::from(kind)] != REFUSED) {
                let amount: u32 = amounts[usize::from(kind)].iter().sum();
                if amount != 0 && *price.get_or_insert(amount) != amount {
                    return Ok(None);
                }
                kinds_by_side[usize::from(amount != 0)][side].push(kind);
            }
        }

        let layout = BlockLayout::new(world.topology);
        let mut known: Vec<(Vec<u8>, Rc<[u64]>)> = Vec::new();
        let mut cells_of = |wanted: &Vec<u8>| -> Result<Rc<[u64]>, Limit> {
            if let Some((_, cells)) = known.iter().find(|(kinds, _)| kinds == wanted) {
                return Ok(cells.clone());
            }
            let mut cells = CellSet::empty(world.topology, meter)?;
            simd::mark(kinds, &wanted.iter().copied().collect(), &mut cells.words);
            let cells: Rc<[u64]> = layout.lay_out(&cells, meter)?.into();
            known.push((wanted.clone(), cells.clone()));
            Ok(cells)
        };
        let [mut free, mut paid] = <[Landings; 2]>::default();
        for (landings, kinds) in free.iter_mut().chain(&mut paid).zip(kinds_by_side.as_flattened()) {
            *landings = (!kinds.is_empty()).then(|| cells_of(kinds)).transpose()?;
        }
        let open = cells_of(&open_kinds)?;
        Ok(Some(Self {
            stepper,
            layout,
            free,
            paid,
            open: meter.collect(open.iter().copied())?,
            open_at_first: open,
            most_paid: price.map_or(0, |price| tariff.limits.iter().sum::<u32>() / price).into(),
            inventory: stepper.packing.held_at_first(world),
        }))
    }

    /// Adds to `seeds` the open cells that these steps lead to from a part. No branch depends on whether there are any.
    #[inline(always)]
    fn step(&self, landings: &Landings, from: Part, seeds: &mut Vec<Part>, meter: &mut Meter) -> Result<(), Limit> {
        let (mut parts, mut count, mut within) = ([from; 5], 0, 0);
        for (side, (inside, Part { block, cells })) in self.layout.steps(from).into_iter().enumerate() {
            within |= inside & landings_in(landings, side, from.block);
            parts[count] =
                Part { block, cells: cells & landings_in(landings, side, block) & self.open[block as usize] };
            count += usize::from(parts[count].cells != 0);
        }
        parts[count] = Part { cells: within & self.open[from.block as usize], ..from };
        count += usize::from(parts[count].cells != 0);
        meter.reserve(seeds, parts.len())?;
        seeds.extend_from_slice(&parts);
        seeds.truncate(seeds.len() - parts.len() + count);
        Ok(())
    }
}

impl Space for RationBlocks<'_, '_> {
    type Queue = Seeds;
    type State = Vec<Part>;

    /// Each seed is flooded within its block where it stands in the list, and adds those of the blocks beside it.
    fn settle(&mut self, mut wave: Vec<Part>, meter: &mut Meter) -> Result<Option<Vec<Part>>, Stop> {
        let (mut index, mut kept) = (0, 0);
        while let Some(&Part { block, cells }) = wave.get(index) {
            index += 1;
            let open = self.open[block as usize];
            let (mut cells, mut before) = (cells & open, 0);
            if cells == 0 {
                continue;
            }
            let landings = [0, 1, 2, 3].map(|side| landings_in(&self.free, side, block) & open);
            while cells != before {
                before = cells;
                let steps = self.layout.steps(Part { block, cells });
                cells = steps.iter().zip(landings).fold(cells, |all, ((inside, _), landings)| all | inside & landings);
            }
            self.open[block as usize] ^= cells;
            meter.states += u64::from(cells.count_ones());
            meter.work(1)?;
            wave[kept] = Part { block, cells };
            kept += 1;
            self.step(&self.free, Part { block, cells }, &mut wave, meter)?;
        }
        wave.truncate(kept);
        Ok(Some(wave))
    }

    fn expand(&mut self, wave: Vec<Part>, seeds: &mut Seeds, meter: &mut Meter) -> Result<(), Stop> {
        if seeds.priority() < self.most_paid {
            wave.iter().try_for_each(|&part| self.step(&self.paid, part, &mut seeds.parts, meter))?;
        }
        meter.release(wave);
        Ok(())
    }
}

impl Plays for RationBlocks<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Seeds, Stop> {
        let parts = meter.collect(self.stepper.world.starts.cells.iter().map(|&cell| self.layout.part_of(cell)))?;
        Ok(Seeds { parts, waves_taken: 0 })
    }

    fn meets_goal(&mut self, wave: &Vec<Part>, _: &mut Meter) -> Result<bool, Stop> {
        let cells_of =
            |part: &Part| CellSet::cells_of_word(0, part.cells).map(|bit| bit.0).map(self.layout.cells_of(part.block));
        Ok(wave.iter().flat_map(cells_of).any(|cell| !self.stepper.world.kind(cell).goal.is_false()))
    }

    fn inventory(&self, _: &Vec<Part>) -> &[u64] {
        &self.inventory
    }

    fn route(&mut self, _: &Vec<Part>, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}

impl Visits for RationBlocks<'_, '_> {
    fn cells(&self, _: &Vec<Part>) -> impl Iterator<Item = Cell> {
        std::iter::empty()
    }

    fn mark_settled(&self, reached: &mut [bool]) {
        self.layout.paint(|block| self.open_at_first[block] ^ self.open[block], reached);
    }
}
