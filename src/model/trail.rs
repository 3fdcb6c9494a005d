//! Where each of a series of cells stood, in about a byte for each, however they are laid out.

use super::Position;
use crate::support::{Limit, Meter};

/// A step below this goes so many characters along the line. The others go down: two bits for the lines, and five for
/// the characters before the cell.
const DOWN: u8 = 0x80;
const SKIP_BITS: u32 = 5;

/// Bounds the steps that finding a cell has to follow.
const MOST_STEPS_BETWEEN_ANCHORS: usize = 1 << 12;

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// For each cell, how it is come to from the one before.
    steps: Vec<u8>,
    /// The cells whose position is given outright, by index.
    anchors: Vec<(usize, Position)>,
    last: Position,
}

#[inline]
fn step_between(from: Position, to: Position) -> Option<u8> {
    match to.line.checked_sub(from.line)? {
        0 => u8::try_from(to.skip.checked_sub(from.skip)?).ok().filter(|&step| step < DOWN),
        lines @ 1..=4 if to.skip < 1 << SKIP_BITS => Some(DOWN | (lines as u8 - 1) << SKIP_BITS | to.skip as u8),
        _ => None,
    }
}

fn follow(from: Position, &step: &u8) -> Position {
    match step.checked_sub(DOWN) {
        None => Position { skip: from.skip + usize::from(step), ..from },
        Some(down) => {
            Position { line: from.line + 1 + u64::from(down >> SKIP_BITS), skip: (down % (1 << SKIP_BITS)).into() }
        }
    }
}

impl Trail {
    pub fn bytes(&self) -> usize {
        self.steps.capacity() + self.anchors.capacity() * size_of::<(usize, Position)>()
    }

    #[inline]
    pub fn push(&mut self, position: Position, meter: &mut Meter) -> Result<(), Limit> {
        let (index, step) = (self.steps.len(), step_between(self.last, position));
        if step.is_none() || self.anchors.last().is_none_or(|&(last, _)| index - last >= MOST_STEPS_BETWEEN_ANCHORS) {
            meter.push(&mut self.anchors, (index, position))?;
        }
        self.last = position;
        meter.push(&mut self.steps, step.unwrap_or(0))
    }

    pub fn push_run(&mut self, first: Position, widths: &[u8], meter: &mut Meter) -> Result<(), Limit> {
        let Some((_, steps)) = widths.split_last() else { return Ok(()) };
        self.push(first, meter)?;
        meter.reserve(&mut self.steps, steps.len())?;
        self.steps.extend_from_slice(steps);
        self.last.skip += steps.iter().map(|&step| usize::from(step)).sum::<usize>();
        Ok(())
    }

    pub fn get(&self, index: usize) -> Option<Position> {
        let &(anchor, position) = self.anchors[..self.anchors.partition_point(|&(at, _)| at <= index)].last()?;
        Some(self.steps.get(anchor + 1..index + 1)?.iter().fold(position, follow))
    }
}

#[test]
fn every_position_is_found_again() {
    let mut meter = crate::support::Allowance::default().meter(Default::default());
    let mut random = fastrand::Rng::with_seed(1);
    let mut position = Position { line: 1, skip: 0 };
    let mut next = |_| {
        position = match random.u8(..8) {
            0 => Position { line: position.line + random.u64(1..7), skip: random.usize(..40) },
            _ => Position { skip: position.skip + random.usize(1..140), ..position },
        };
        position
    };
    let positions: Vec<Position> = (0..3 * MOST_STEPS_BETWEEN_ANCHORS).map(&mut next).collect();
    let mut trail = Trail::default();
    positions.iter().for_each(|&position| trail.push(position, &mut meter).unwrap());
    assert!(positions.iter().enumerate().all(|(index, &position)| trail.get(index) == Some(position)));
    assert_eq!(trail.get(positions.len()), None);
}
