//! Cheapest-first search when position is the whole state, and each cell has a small cost of its own.
//!
//! The first way found to a cell is then a cheapest one, so a byte holds all that is needed of a cell: its cost, or 0
//! once it is shut or taken. All cells of one cost are expanded together as a wave, with no branch on what they find.

use super::frame::Frame;
use super::stepper::Stepper;
use crate::engine::board::Board;
use crate::engine::bound::{Form, Kind};
use crate::engine::{Engine, Shortcut, Solution, Wanted};
use crate::model::{Cell, Question, Start, Stop, Verb};
use crate::support::Meter;
use crate::support::hardware::simd;

/// Waves waiting at once. Every cell costs less than this.
const RING: usize = 64;

/// A cell's byte is its cost plus 1, with this bit set if more happens there than near steps.
const SPECIAL: u8 = 0x80;
/// The same bit in a queued position.
const SPECIAL_ENTRY: u32 = 1 << 31;

/// Cells expanded before what they found is sorted into waves.
const BATCH: usize = 64;
/// Cells that fit in a core's cache.
const CACHED_CELLS: usize = 1 << 20;

struct Waves<'a> {
    board: &'a Board<'a>,
    /// Its classes are replaced by the cells' bytes.
    frame: Frame,
    ring: [Vec<u32>; RING],
    cost: i64,
    /// By kind: whether its twins have been queued.
    has_jumped: Vec<bool>,
}

fn has_twins(board: &Board, kind: &Kind) -> bool {
    board.bound.ways.iter().any(|way| kind.glyph.is_some_and(|glyph| way.form == Form::Twin(glyph.tile)))
}

/// A kind's byte, if its clauses are only small constant costs.
fn byte_of(board: &Board, kind: &Kind) -> Option<u8> {
    let costs = kind.clauses.iter().map(|clause| {
        let is_plain = clause.verb == Verb::Costs && !clause.once && clause.is_unconditional();
        clause.expr.constant().filter(|cost| is_plain && (0..RING as i64).contains(cost))
    });
    let cost =
        if kind.clauses.is_empty() { 1 } else { costs.sum::<Option<i64>>().filter(|&cost| cost < RING as i64)? };
    let is_special = kind.goal.constant()? != 0 || kind.ends || has_twins(board, kind);
    Some(if kind.blocks { 0 } else { (cost as u8 + 1) | if is_special { SPECIAL } else { 0 } })
}

/// `None` if the case does not suit.
pub fn search(stepper: &Stepper, starts: &[Cell], wanted: Wanted, meter: &mut Meter) -> Result<Option<Solution>, Stop> {
    let (board, bound) = (stepper.board, &stepper.board.bound);
    let suits = wanted == Wanted::Answer
        && matches!(bound.ask.question, Question::LeastCost | Question::Solvable)
        && stepper.packing.walkers() == 1
        && stepper.packing.first_flags.is_empty()
        && bound.table.start != Start::FromBorder
        && board.kind(Cell::OUTSIDE).goal.is_false()
        && bound.travel_clauses().next().is_none()
        && !bound.has_slides();
    let bytes = bound.kinds.iter().map(|kind| byte_of(board, kind)).collect::<Option<Vec<u8>>>();
    let Some(mut bytes) = bytes.filter(|_| suits) else { return Ok(None) };
    let Some(mut frame) = Frame::new(stepper, meter)? else { return Ok(None) };
    if !frame.far.iter().all(|way| matches!(bound.ways[way.index()].form, Form::Twin(_) | Form::Wait)) {
        return Ok(None);
    }
    bytes.resize(256, 0);
    frame.classes.iter_mut().for_each(|class| *class = bytes[usize::from(*class)]);

    let has_jumped = vec![false; bound.kinds.len()];
    let mut waves = Waves { board, frame, ring: std::array::from_fn(|_| Vec::new()), cost: 0, has_jumped };
    for (_, cell) in board.entrances()? {
        waves.enter(cell, meter)?;
    }
    for &start in starts.iter().filter(|start| !start.is_outside()) {
        let position = waves.frame.position(start);
        waves.frame.classes[position as usize] = 0;
        meter.push(&mut waves.ring[0], position | SPECIAL_ENTRY)?;
    }
    let is_least_cost = bound.ask.question == Question::LeastCost;
    let finished = match *waves.frame.near.iter().map(|step| step.distance).collect::<Vec<u32>>() {
        [first, second, third, fourth] => waves.run([first, second, third, fourth], meter),
        ref distances => waves.run(distances, meter),
    };
    let is_met =
        finished.map_err(|stop| stop.with(|exhausted| exhausted.at_least = is_least_cost.then_some(waves.cost)))?;
    let solution = Solution::new(Engine::Waves, is_met.then_some(if is_least_cost { waves.cost } else { 1 }));
    Ok(Some(solution.noting(Shortcut::EarlyMarks, true).noting(Shortcut::TwinsOnce, waves.has_jumped.contains(&true))))
}

impl Waves<'_> {
    fn enter(&mut self, cell: Cell, meter: &mut Meter) -> Result<(), Stop> {
        let position = self.frame.position(cell);
        match std::mem::take(&mut self.frame.classes[position as usize]) {
            0 => Ok(()),
            byte => self.queue(position, byte, meter),
        }
    }

    #[inline(always)]
    fn queue(&mut self, position: u32, byte: u8, meter: &mut Meter) -> Result<(), Stop> {
        let wave = (self.cost as usize + usize::from(byte & !SPECIAL) - 1) % RING;
        Ok(meter.push(&mut self.ring[wave], position | u32::from(byte & SPECIAL) << 24)?)
    }

    /// Says whether the goal was met, at `self.cost`.
    fn run(&mut self, distances: impl AsRef<[u32]>, meter: &mut Meter) -> Result<bool, Stop> {
        let budget = self.board.bound.ask.budget.unwrap_or(i64::MAX);
        let (mut wave, mut found) = (Vec::new(), vec![(0_u32, 0_u8); BATCH * distances.as_ref().len() + 1]);
        while let Some(more) = (0..RING).find(|more| !self.ring[(self.cost as usize + more) % RING].is_empty()) {
            self.cost += more as i64;
            if self.cost > budget {
                break;
            }
            wave.clear();
            std::mem::swap(&mut wave, &mut self.ring[self.cost as usize % RING]);
            for batch in wave.chunks(BATCH) {
                // On a large grid each cell of a wave is far from the last, so all are fetched before any is read.
                for &entry in batch.iter().filter(|_| self.frame.classes.len() > CACHED_CELLS) {
                    let beside =
                        distances.as_ref().iter().map(|&distance| (entry & !SPECIAL_ENTRY).wrapping_add(distance));
                    beside.for_each(|position| simd::prefetch(&self.frame.classes, position as usize));
                }
                let mut count = 0;
                for &entry in batch {
                    let position = entry & !SPECIAL_ENTRY;
                    if entry != position {
                        let cell = self.frame.cell(position);
                        let kind = self.board.kind(cell);
                        if !kind.goal.is_false() {
                            return Ok(true);
                        } else if kind.ends {
                            continue;
                        }
                        self.jump(cell, meter)?;
                    }
                    let bytes = &mut self.frame.classes[..];
                    for &distance in distances.as_ref() {
                        let to = position.wrapping_add(distance);
                        let byte = std::mem::take(&mut bytes[to as usize]);
                        found[count] = (to, byte);
                        count += usize::from(byte != 0);
                    }
                }
                found[..count].iter().try_for_each(|&(position, byte)| self.queue(position, byte, meter))?;
                meter.states += batch.len() as u64;
                meter.work(batch.len())?;
            }
        }
        Ok(false)
    }

    #[cold]
    fn jump(&mut self, from: Cell, meter: &mut Meter) -> Result<(), Stop> {
        let board = self.board;
        if !has_twins(board, board.kind(from)) || std::mem::replace(&mut self.has_jumped[board.kind_index(from)], true)
        {
            return Ok(());
        }
        board.twins().of(board.grid().glyph(from)).iter().try_for_each(|&twin| self.enter(twin, meter))
    }
}
