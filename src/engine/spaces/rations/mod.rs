//! A cell and what has been spent of one or two counts, where costs do not matter and nothing else changes.
//!
//! States are taken in order of all that they have spent. No best play needs a cell twice, so a count that would last for a step
//! onto every cell is left out.

mod blocks;
mod fronts;

pub use blocks::RationBlocks;
pub use fronts::Rations;

use crate::engine::bound::{Facing, StepKind};
use crate::engine::stepper::Stepper;
use crate::model::{KindId, Offset, Slot, Stop, Travel, Verb};
use crate::support::Meter;

type Spent = [u32; 2];

/// What a step that is not legal spends: more than any limit.
const REFUSED: Spent = [i32::MAX as u32, 0];

/// What each step spends of the counts that may run out.
pub struct Tariff {
    /// By the kind that it lands on.
    steps: Vec<(Offset, Box<[Spent; 256]>)>,
    limits: Spent,
    may_run_out: [bool; 2],
}

impl Tariff {
    /// `None` if what may be spent does not fit in 31 bits.
    pub fn new(stepper: &Stepper, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let (world, shape) = (stepper.world, stepper.packing.shape);
        let bound = &world.bound;
        let slots: Vec<Slot> = shape.counts.keys().copied().collect();
        let amounts_of = |step: StepKind| {
            let mut amounts = [0_i64; 2];
            for each in bound.step_clauses(step)? {
                match (each.clause.verb, slots.iter().position(|&slot| each.clause.slot() == Some(slot))) {
                    (Verb::Spends(_), Some(count)) => {
                        amounts[count] = amounts[count].saturating_add(each.clause.expr.constant()?)
                    }
                    _ if each.always_refuses() => return None,
                    _ => {}
                }
            }
            Some(amounts)
        };
        let mut steps = Vec::new();
        for &(way, offset) in
            world.fixed_steps().iter().filter(|(_, offset)| world.topology.distance(*offset).is_some())
        {
            meter.work(16 * bound.kinds.len())?;
            let (travel, heading, facing) = (Travel::Way(way), offset.heading(), Facing::Known(None));
            let onto = |to| StepKind { travel, from: KindId::OUTSIDE, heading, to, facing, pushes: false };
            let amounts: Vec<_> = (0..bound.kinds.len()).map(|to| amounts_of(onto(KindId::new(to)))).collect();
            steps.push((offset, amounts));
        }

        let held = [0, 1].map(|count| slots.get(count).and_then(|slot| shape.held.get(slot)).copied().unwrap_or(0));
        let may_run_out = [0, 1].map(|count| {
            let dearest =
                steps.iter().flat_map(|(_, amounts)| amounts.iter().flatten()).map(|amounts| amounts[count]).max();
            held[count] < dearest.unwrap_or(0).saturating_mul(world.topology.area() as i64)
        });
        let counted = |amounts: [i64; 2]| [0, 1].map(|count| if may_run_out[count] { amounts[count] } else { 0 });
        if counted(held).iter().any(|&held| held >= i32::MAX.into()) {
            return Ok(None);
        }
        let narrowed = |amounts: [i64; 2]| counted(amounts).map(|amount| amount.min(i32::MAX.into()) as u32);
        let by_kind = |(offset, amounts): (Offset, Vec<Option<[i64; 2]>>)| {
            (
                offset,
                Box::new(std::array::from_fn(|kind| amounts.get(kind).copied().flatten().map_or(REFUSED, narrowed))),
            )
        };
        Ok(Some(Self { steps: steps.into_iter().map(by_kind).collect(), limits: narrowed(held), may_run_out }))
    }
}
