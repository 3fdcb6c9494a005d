//! Any tariff, cell by cell. A cell keeps the states that no other has outdone in both counts: its Pareto front. With one count,
//! the first state on a cell is its whole front.

use super::{Spent, Tariff};
use crate::engine::search::{Cost, Space, WholeBuckets, retain_evenly};
use crate::engine::spaces::{Plays, Visits};
use crate::engine::stepper::Stepper;
use crate::engine::world::Frame;
use crate::model::{Cell, Cells, Route, Stop};
use crate::support::Meter;
use rustc_hash::FxHashMap;

/// About what a member of a front takes, beyond its first.
const BYTES_PER_MEMBER: usize = 64;

#[derive(Clone, Copy)]
pub struct Entry {
    position: u32,
    cell: Cell,
    spent: Spent,
}

struct NearStep {
    /// What it adds to a position and to a cell, wrapping.
    distances: [u32; 2],
    /// By kind, what it spends.
    amounts: Box<[Spent; 256]>,
}

pub struct Rations<'a, 'w> {
    stepper: &'a Stepper<'w>,
    frame: Frame,
    /// By position, its kind; or 0 if it blocks, or no later state can be of use there.
    open: Vec<u8>,
    steps: Vec<NearStep>,
    limits: Spent,
    /// Where two counts may run out: by position, the first state on it, plus 1 of each; and any others.
    firsts: Vec<Spent>,
    others: FxHashMap<u32, Vec<Spent>>,
    inventory: Vec<u64>,
}

/// Whether the first state on a cell, as `Rations::firsts` has it, has spent no more than another.
#[inline(always)]
fn outdoes(first: &Spent, spent: Spent) -> bool {
    (first[0].wrapping_sub(1) <= spent[0]) & (first[1].wrapping_sub(1) <= spent[1])
}

impl<'a, 'w> Rations<'a, 'w> {
    pub fn new(stepper: &'a Stepper<'w>, tariff: Tariff, meter: &mut Meter) -> Result<Self, Stop> {
        let (world, Tariff { steps, limits, may_run_out }) = (stepper.world, tariff);
        let (bound, Cells::Narrow(kinds)) = (&world.bound, &*world.kinds) else { unreachable!("the kinds are few") };
        let frame = Frame::new(world.topology, bound.fixed_offsets().into_iter());
        let near_step = |(offset, amounts)| {
            let cells = world.topology.distance(offset).expect("the tariff has only such steps");
            NearStep { distances: [frame.distance(offset), cells as u32], amounts }
        };
        let unless_it_blocks =
            |index: usize| bound.kinds.get(index).map_or(0, |kind| index as u8 * u8::from(!kind.blocks));
        Ok(Self {
            stepper,
            frame,
            open: frame.lay_out_by(kinds, &std::array::from_fn(unless_it_blocks), meter)?,
            steps: steps.into_iter().map(near_step).collect(),
            limits,
            firsts: meter.filled([0; 2], if may_run_out == [true; 2] { frame.length() } else { 0 })?,
            others: FxHashMap::default(),
            inventory: stepper.packing.held_at_first(world),
        })
    }

    /// Whether no state that has been on its cell outdoes an entry, where two counts may run out.
    fn joins_front(&mut self, entry: Entry, meter: &mut Meter) -> Result<bool, Stop> {
        match &mut self.firsts[entry.position as usize] {
            first @ [0, _] => *first = entry.spent.map(|spent| spent + 1),
            first => return Ok(!outdoes(first, entry.spent) && self.joins_others(entry, meter)?),
        }
        Ok(true)
    }

    #[cold]
    fn joins_others(&mut self, Entry { position, spent, .. }: Entry, meter: &mut Meter) -> Result<bool, Stop> {
        let others = self.others.entry(position).or_default();
        meter.work(others.len())?;
        if others.iter().any(|other| other[0] <= spent[0] && other[1] <= spent[1]) {
            return Ok(false);
        }
        meter.charge(BYTES_PER_MEMBER)?;
        others.push(spent);
        Ok(true)
    }
}

impl Space for Rations<'_, '_> {
    type Queue = WholeBuckets<Entry>;
    type State = Vec<Entry>;

    fn settle(&mut self, mut wave: Vec<Entry>, meter: &mut Meter) -> Result<Option<Vec<Entry>>, Stop> {
        meter.work(1 + wave.len())?;
        if self.firsts.is_empty() {
            retain_evenly(&mut wave, |entry| std::mem::take(&mut self.open[entry.position as usize]) != 0);
        } else {
            let mut stop = None;
            wave.retain(|&entry| self.joins_front(entry, meter).map_err(|error| stop = Some(error)).unwrap_or(false));
            stop.map_or(Ok(()), Err)?;
        }
        meter.states += wave.len() as u64;
        Ok(Some(wave))
    }

    fn expand(&mut self, wave: Vec<Entry>, queue: &mut WholeBuckets<Entry>, meter: &mut Meter) -> Result<(), Stop> {
        let (open, limits, mut near) = (&self.open[..], self.limits, [0_u8; 256]);
        for batch in wave.chunks(near.len()) {
            for &NearStep { distances, ref amounts } in &self.steps {
                // Most steps are onto cells that are shut, so those are sifted out first, with no branch.
                let mut count = 0;
                for (index, from) in batch.iter().enumerate() {
                    near[count % 256] = index as u8;
                    count += usize::from(open[from.position.wrapping_add(distances[0]) as usize] != 0);
                }
                for from in near[..count].iter().map(|&index| batch[usize::from(index)]) {
                    let position = from.position.wrapping_add(distances[0]);
                    let [first, second] = amounts[usize::from(open[position as usize])];
                    let spent = [from.spent[0] + first, from.spent[1] + second];
                    let is_outdone = self.firsts.get(position as usize).is_some_and(|first| outdoes(first, spent));
                    if spent[0] <= limits[0] && spent[1] <= limits[1] && !is_outdone {
                        let cell = Cell(from.cell.0.wrapping_add(distances[1]));
                        queue.push((first + second).into(), Entry { position, cell, spent }, meter)?;
                    }
                }
            }
        }
        queue.give_back(wave);
        Ok(())
    }
}

impl Plays for Rations<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<WholeBuckets<Entry>, Stop> {
        let mut queue = WholeBuckets::within(Cost::MAX);
        for &cell in &self.stepper.world.starts.cells {
            queue.push(0, Entry { position: self.frame.position(cell), cell, spent: [0; 2] }, meter)?;
        }
        Ok(queue)
    }

    fn meets_goal(&mut self, wave: &Vec<Entry>, _: &mut Meter) -> Result<bool, Stop> {
        Ok(wave.iter().any(|entry| !self.stepper.world.kind(entry.cell).goal.is_false()))
    }

    fn inventory(&self, _: &Vec<Entry>) -> &[u64] {
        &self.inventory
    }

    fn route(&mut self, _: &Vec<Entry>, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}

impl Visits for Rations<'_, '_> {
    fn cells(&self, wave: &Vec<Entry>) -> impl Iterator<Item = Cell> {
        wave.iter().map(|entry| entry.cell)
    }
}
