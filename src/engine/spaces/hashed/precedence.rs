//! Which targets every play takes before which others: one lies on the only way to another, or holds the key to it.
//!
//! It is the greatest solution of these rules, and so is true of each step of any play in turn. A step through a doorway comes after
//! all that is common to the junctions that lead there, and after all that is common to the steps that give a bit which it needs.

use super::junctions::{JunctionId, Junctions};
use super::relaxed::members;
use crate::engine::stepper::{StateBits, Stepper};
use crate::support::{Limit, Meter};

/// A bit for each target. It is wider than they need, so that it can also be `NEVER`: no play has been seen to come there.
type Earlier = u128;

const NEVER: Earlier = Earlier::MAX;

/// A pickup that must be taken.
pub struct Target {
    pub flag: usize,
    pub junction: JunctionId,
}

/// By target, those that are always taken before it. `None` if one can never be taken. `at_first` has the bits of any start.
pub fn earlier_targets(
    junctions: &Junctions,
    targets: &[Target],
    (stepper, at_first): (&Stepper, StateBits),
    meter: &mut Meter,
) -> Result<Option<Vec<u64>>, Limit> {
    let action = |doorway: usize| &stepper.actions[junctions.doorways[doorway].action as usize];
    let needs: Vec<StateBits> =
        meter.collect((0..junctions.doorways.len()).map(|doorway| action(doorway).needed_bits()))?;
    let mut target_at = meter.filled(None, junctions.cells.len())?;
    targets.iter().enumerate().for_each(|(index, target)| target_at[target.junction as usize] = Some(index));

    let mut by_bit: Vec<Earlier> =
        (0..StateBits::BITS).map(|bit| if at_first >> bit & 1 != 0 { 0 } else { NEVER }).collect();
    let mut approaching = meter.filled(NEVER, needs.len())?;
    let mut by_target = vec![NEVER; targets.len()];
    let mut pending: Vec<u32> = Vec::new();
    let mut standing = meter.filled(NEVER, junctions.cells.len())?;
    let mut stand = |junction: usize, earlier: Earlier, approaching: &mut [Earlier], pending: &mut Vec<u32>| {
        if narrow(&mut standing[junction], earlier) {
            let onward = junctions.walks[junction].iter().map(|walk| walk.doorway);
            pending.extend(onward.filter(|&next| narrow(&mut approaching[next as usize], earlier)));
        }
    };
    for &start in &stepper.world.starts.cells {
        let junction = junctions.id(start) as usize;
        target_at[junction].into_iter().for_each(|target| by_target[target] = 0);
        stand(junction, 0, &mut approaching, &mut pending);
    }
    while let Some(index) = pending.pop().map(|index| index as usize) {
        let (doorway, junction) = (&junctions.doorways[index], junctions.doorways[index].junction as usize);
        meter.work(1 + junctions.walks[junction].len())?;
        let mut earlier = bits_of(needs[index]).fold(approaching[index], |earlier, bit| earlier | by_bit[bit]);
        if earlier == NEVER {
            continue;
        }
        if let Some(target) = target_at[junction] {
            by_target[target] &= earlier;
            earlier |= Earlier::from(action(index).always_sets(targets[target].flag, doorway.passage)) << target;
        }
        meter.reserve(&mut pending, junctions.walks[junction].len() + needs.len())?;
        stand(junction, earlier, &mut approaching, &mut pending);
        for bit in bits_of(action(index).given_bits()).filter(|&bit| narrow(&mut by_bit[bit], earlier)) {
            meter.work(needs.len() / 4)?;
            pending.extend((0..).zip(&needs).filter(|(_, needs)| *needs >> bit & 1 != 0).map(|(gate, _)| gate));
        }
    }
    Ok(by_target.into_iter().map(|earlier| earlier.try_into().ok()).collect())
}

/// Keeps only what two sets share, and says whether that is a change.
fn narrow(known: &mut Earlier, earlier: Earlier) -> bool {
    std::mem::replace(known, *known & earlier) & !earlier != 0
}

fn bits_of(bits: StateBits) -> impl Iterator<Item = usize> {
    members(bits as u64).chain(members((bits >> 64) as u64).map(|bit| 64 + bit))
}
