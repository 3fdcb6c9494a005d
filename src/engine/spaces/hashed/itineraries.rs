//! The moves from a junction for every inventory at once, where some bits of the inventory tell which doorways are idle.
//!
//! An **itinerary** is a way through idle doorways to one more, with the bits that all of those need. One is kept unless a way that
//! costs no more needs only some of its bits. So the first itinerary to a doorway that an inventory allows is its cheapest way there.

use super::junctions::{DEAREST_WALK, JunctionId, Junctions};
use crate::engine::search::Cost;
use crate::engine::stepper::{StateBits, Stepper, leading_bits};
use crate::support::{Limit, Meter};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Those of a junction are worked out once it has been left so many times, with as many ways to each doorway on average. So
/// planning costs about what the searches so far have. Each time that the ways are too few, every junction waits longer.
const DEPARTURES_BEFORE_PLANNING: [usize; 4] = [2, 8, 32, usize::MAX];

pub struct Itinerary {
    needs: StateBits,
    /// With these, the last doorway is idle too, and ends no move unless the goal may hold there.
    is_idle_with: StateBits,
    may_meet_goal: bool,
    pub doorway: u32,
    /// The cost before the last step.
    pub cost: Cost,
}

enum Departures {
    Counted(usize),
    /// Cheapest first.
    Planned(Vec<Itinerary>),
}

pub struct Itineraries {
    /// By doorway, the bits with which it is idle.
    idle: Vec<StateBits>,
    /// By junction.
    departures: Vec<Departures>,
    failed_plans: usize,
}

impl Itineraries {
    /// `None` if a doorway is of another sort.
    pub fn new(junctions: &Junctions, stepper: &Stepper) -> Option<Self> {
        let idle = junctions.doorways.iter().map(|way| stepper.actions[way.action as usize].idle_with(way.passage));
        let departures = junctions.cells.iter().map(|_| Departures::Counted(0));
        Some(Self { idle: idle.collect::<Option<_>>()?, departures: departures.collect(), failed_plans: 0 })
    }

    /// Those that an inventory allows and that end a move, cheapest first. `None` if the junction's are not worked out.
    #[inline]
    pub fn open(
        &mut self,
        (junctions, first): (&Junctions, JunctionId),
        stepper: &Stepper,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<impl Iterator<Item = &Itinerary> + use<'_>>, Limit> {
        if let Departures::Counted(times) = &mut self.departures[first as usize] {
            *times += 1;
            let due = DEPARTURES_BEFORE_PLANNING[self.failed_plans];
            if *times > due {
                match meter.borrowing(|meter| self.plan((junctions, first), due * self.idle.len(), stepper, meter))? {
                    Some(all) => {
                        meter.charge(all.capacity() * size_of::<Itinerary>())?;
                        self.departures[first as usize] = Departures::Planned(all);
                    }
                    None => self.failed_plans += 1,
                }
            }
        }
        let Departures::Planned(all) = &self.departures[first as usize] else { return Ok(None) };
        meter.work(all.len() / 4)?;
        let lacks = !leading_bits(inventory);
        let is_open =
            move |way: &&Itinerary| (way.needs & lacks == 0) & (way.may_meet_goal | (way.is_idle_with & lacks != 0));
        Ok(Some(all.iter().filter(is_open)))
    }

    /// `None` if there are too many ways.
    fn plan(
        &self,
        (junctions, first): (&Junctions, JunctionId),
        most_ways: usize,
        stepper: &Stepper,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Itinerary>>, Limit> {
        let (world, mut itineraries) = (stepper.world, Vec::new());
        let goal_is_positional = world.bound.goal_is_positional();
        // The ways taken up so far: the bits of each, and the one before it to the same doorway. The last to each doorway is first.
        let mut ways: Vec<(StateBits, Option<u32>)> = Vec::new();
        let mut last_ways: Vec<Option<u32>> = vec![None; self.idle.len()];
        let is_bettered = |ways: &[(StateBits, Option<u32>)], last: Option<u32>, needs: StateBits| {
            std::iter::successors(last, |&way| ways[way as usize].1).any(|way| ways[way as usize].0 & !needs == 0)
        };
        let from_first = junctions.walks[first as usize].iter().map(|walk| (Reverse(walk.cost), walk.doorway, 0));
        let mut queue: BinaryHeap<(Reverse<Cost>, u32, StateBits)> = from_first.collect();
        while let Some((Reverse(cost), index, needs)) = queue.pop() {
            let last = &mut last_ways[index as usize];
            if is_bettered(&ways, *last, needs) {
                continue;
            }
            let (doorway, is_idle_with) = (&junctions.doorways[index as usize], self.idle[index as usize]);
            let action = &stepper.actions[doorway.action as usize];
            let cost_after = cost + action.least_cost;
            if ways.len() == most_ways || queue.len() > 16 * most_ways || cost_after >= DEAREST_WALK {
                return Ok(None);
            }
            let way = (needs, last.replace(ways.len() as u32));
            meter.push(&mut ways, way)?;
            let may_meet_goal = goal_is_positional && !world.kind(doorway.passage.to).goal.is_false();
            if may_meet_goal || action.has_effects() && is_idle_with & !needs != 0 {
                meter.push(&mut itineraries, Itinerary { needs, is_idle_with, may_meet_goal, doorway: index, cost })?;
            }
            let (onward, needs) = (&junctions.walks[doorway.junction as usize], needs | is_idle_with);
            meter.work(onward.len())?;
            meter.reserve(&mut queue, onward.len())?;
            for walk in onward.iter().filter(|_| doorway.junction != first) {
                if !is_bettered(&ways, last_ways[walk.doorway as usize], needs) {
                    queue.push((Reverse(cost_after + walk.cost), walk.doorway, needs));
                }
            }
        }
        Ok(Some(itineraries))
    }
}
