//! The gated flood: linear time, for tables on which one play can visit everything that any play can.
//!
//! That is so if every step can be walked back, items only pile up, and more of them never shuts a gate or undoes the
//! goal. The answer then depends only on that set of cells.

mod bands;
mod cells;
mod column;
mod gates;
mod route;
mod run;
mod sweeps;
mod table;
mod unoffered;

pub use table::{Amount, FloodTable, GateId};

use super::world::census;
use super::{Shortcut, Solution, Wanted, World};
use crate::model::{Cell, Cells, KindId, Question, Route, Start, Stop, Term};
use crate::support::hardware::simd::ByteSet;
use crate::support::{Limit, Meter};
use bands::BandFlood;
use cells::CellFlood;
use enumset::EnumSet;
use gates::Gates;
use run::Run;
use table::Ground;

/// What is reused from case to case.
#[derive(Default)]
pub struct Buffers {
    bands: BandFlood,
    gates: Gates,
}

/// A world, with a table that holds for it.
pub struct Flood<'a> {
    pub world: &'a World<'a>,
    pub table: &'a FloodTable,
    /// The counters at the beginning.
    pub counts: Vec<i64>,
    /// What is held from the beginning of the item that `most` asks for.
    pub base_score: i64,
}

/// One way for a play to begin.
#[derive(Clone, Copy)]
pub enum Beginning<'a> {
    /// With a walker on each of these cells, or by going in to the one.
    On(&'a [Cell]),
    /// Outside, from where the walker can go in at the border or, under `enter at`, chooses never to.
    Outside,
}

pub fn solve(
    world: &World,
    table: &FloodTable,
    shortcuts: EnumSet<Shortcut>,
    wanted: Wanted,
    buffers: &mut Buffers,
    meter: &mut Meter,
) -> Result<Solution, Stop> {
    let flood = Flood::new(world, table, meter)?;
    Ok(match &*world.kinds {
        Cells::Narrow(kinds) if shortcuts.contains(Shortcut::BitColumns) => {
            Solution::of(flood.by_bands(kinds, buffers, meter)?)
        }
        _ => flood.by_cells(wanted, meter)?,
    })
}

impl<'a> Flood<'a> {
    pub fn new(world: &'a World<'a>, table: &'a FloodTable, meter: &mut Meter) -> Result<Self, Limit> {
        let mut flood = Self { world, table, counts: vec![0; table.enough.len()], base_score: 0 };
        for &(slot, amount) in &world.held {
            table.counters_of(slot, Term::Held).for_each(|counter| flood.counts[counter] += amount);
            if world.bound.ask.most().is_some_and(|stock| stock.covers(slot)) {
                flood.base_score += amount;
            }
        }
        if table.reads_all {
            for (ground, cells) in table.grounds.iter().zip(census(&world.kinds, table.grounds.len(), meter)?) {
                ground.offers.iter().for_each(|&counter| flood.counts[counter] -= cells as i64);
            }
        }
        Ok(flood)
    }

    pub fn ground(&self, cell: Cell) -> &'a Ground {
        &self.table.grounds[self.world.kinds.get(cell)]
    }

    /// What a cell adds to the answer. The facts prove that this cannot fail.
    pub fn score(&self, cell: Cell) -> i64 {
        let ground = self.ground(cell);
        ground.score + ground.cell_scores.iter().flat_map(|amount| self.world.eval_at(amount, cell)).sum::<i64>()
    }

    pub fn beginnings(&self) -> impl Iterator<Item = Beginning<'a>> + use<'a> {
        let world = self.world;
        let entrances = world.entrance_cells().chunks(1).filter(move |cell| !world.kind(cell[0]).blocks);
        let begin =
            |cells: &'a [Cell]| if cells == [Cell::OUTSIDE] { Beginning::Outside } else { Beginning::On(cells) };
        entrances.chain(world.starts.iter()).map(begin)
    }

    pub fn is_from_border(&self) -> bool {
        self.world.bound.table.start == Start::FromBorder
    }

    /// The answer of a play that counts and has scored this much.
    pub fn answer(&self, score: i64) -> i64 {
        if self.world.bound.ask.question == Question::Solvable { 1 } else { score }
    }

    /// There is just one beginning.
    fn by_bands(&self, kinds: &[u8], buffers: &mut Buffers, meter: &mut Meter) -> Result<Option<i64>, Limit> {
        let (table, starts, Buffers { bands, gates }) = (self.table, &self.world.starts.cells[..], buffers);
        gates.reset(table, &self.counts);
        let turned = run::upright(kinds, self.world.topology, starts);
        let (kinds, topology, entrances) = match &turned {
            Some((kinds, topology, starts)) => (&kinds[..], *topology, &starts[..]),
            None => (kinds, self.world.topology, starts),
        };
        let mut run =
            Run { table, gates, topology, kinds, starts: (!self.is_from_border()).then_some(entrances), meter };
        bands.flood(&mut run)?;

        let is_met = |kind: usize| table.goals[kind].holds(&run.gates.counts);
        if !is_met(self.world.kind_id(starts[0]).index()) {
            let goals: ByteSet = (1..table.goals.len()).filter(|&kind| is_met(kind)).map(|kind| kind as u8).collect();
            if !table.goal_is_positional || bands.count_reached(&mut run, goals)? == 0 {
                return Ok(None);
            }
        }
        let mut total = self.base_score;
        for &(score, kinds) in &table.scores {
            total += score * bands.count_reached(&mut run, kinds)?;
        }
        Ok(Some(self.answer(total)))
    }

    fn by_cells(&self, wanted: Wanted, meter: &mut Meter) -> Result<Solution, Limit> {
        let (ask, area) = (self.world.bound.ask, self.world.topology.area());
        let mut flood = CellFlood::new(self, wanted == Wanted::Route, meter)?;
        let mut solution = Solution::default();
        let has_several = self.beginnings().nth(1).is_some();
        // Cells that some beginning reaches, and that some beginning which meets the goal reaches.
        let mut seen = meter.filled(false, if has_several { area } else { 0 })?;
        let mut counted = meter.filled(false, if has_several || wanted.is_by_cell() { area } else { 0 })?;
        let mut union_score = 0;
        for beginning in self.beginnings() {
            meter.work(1)?;
            // From a start that another has reached, nothing more can be.
            if has_several && matches!(beginning, Beginning::On(cells) if seen[cells[0].index()]) {
                continue;
            }
            flood.flood(beginning, &[], meter)?;
            let reached = &flood.course.order;
            if has_several {
                reached.iter().for_each(|cell| seen[cell.index()] = true);
            }
            let Some(end) = self.goal_cell(beginning, &flood) else { continue };
            let mut score = self.base_score;
            for &cell in reached {
                score += self.score(cell);
                if counted.get_mut(cell.index()).is_none_or(|counted| !std::mem::replace(counted, true)) {
                    union_score += self.score(cell);
                }
            }
            if solution.answer.is_none_or(|best| self.answer(score) > best) {
                solution.answer = Some(self.answer(score));
                if wanted == Wanted::Route && !ask.judges_each(wanted) {
                    solution.route =
                        Some(meter.borrowing(|meter| route::route(self, &flood.course, beginning, end, meter))?);
                }
            }
        }
        if let Question::Reachable(_) = ask.question {
            solution.answer = solution.answer.and(Some(union_score));
        }
        if wanted.is_by_cell() {
            solution.reached = counted;
            if !has_several {
                meter.charge(size_of_val(&flood.course.order[..]))?;
                solution.rounds = flood.course.by_round().map(<[Cell]>::to_vec).collect();
            }
        }
        Ok(solution)
    }

    /// A cell that a flood has reached, or the outside, at which the goal holds.
    fn goal_cell(&self, beginning: Beginning, flood: &CellFlood) -> Option<Cell> {
        let outside = matches!(beginning, Beginning::Outside).then_some(Cell::OUTSIDE);
        let mut last_tried: Option<KindId> = None;
        flood.course.order.iter().copied().chain(outside).find(|&cell| {
            let kind = self.world.kind_id(cell);
            last_tried.replace(kind) != Some(kind) && self.table.goals[kind.index()].holds(&flood.gates.counts)
        })
    }

    /// A play that takes all that it can, pays these tolls in turn, and ends at the goal.
    pub fn route_paying(
        &self,
        beginning: Beginning,
        tolls: &[Cell],
        meter: &mut Meter,
    ) -> Result<Option<Route>, Limit> {
        let mut flood = CellFlood::new(self, true, meter)?;
        flood.flood(beginning, tolls, meter)?;
        self.goal_cell(beginning, &flood)
            .map(|end| route::route(self, &flood.course, beginning, end, meter))
            .transpose()
    }
}
