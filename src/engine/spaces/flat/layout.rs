//! The grid and the moves as flat arrays want them.

use crate::engine::stepper::Stepper;
use crate::engine::world::Frame;
use crate::model::{Cells, Offset, WayId};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct NearStep {
    pub way: WayId,
    pub offset: Offset,
    /// What it adds to a position.
    pub distance: u32,
    /// Where its transitions start in a row. Steps that no clause can tell apart share them.
    pub column: u32,
}

pub struct Layout {
    pub frame: Frame,
    /// By position. A cell's **class** is its kind, but a cell with flags has one of its own.
    pub classes: Vec<u8>,
    pub class_count: usize,
    pub near: Vec<NearStep>,
    /// The ways that are not near steps.
    pub far: Vec<WayId>,
    /// Transitions in a row.
    pub row_length: usize,
}

impl Layout {
    /// The classes must fit in a byte.
    pub fn new(stepper: &Stepper, meter: &mut Meter) -> Result<Self, Limit> {
        let (world, first_flags) = (stepper.world, &stepper.packing.first_flags);
        let (bound, Cells::Narrow(kinds)) = (&world.bound, &*world.kinds) else { unreachable!("the kinds are few") };
        let class_count = bound.kinds.len() + first_flags.len();

        let (mut offsets, mut far) = (Vec::new(), Vec::new());
        for way in bound.table.way_ids() {
            match bound.way(way).near_offsets() {
                Some(near) => offsets.extend(near.into_iter().map(|offset| (way, offset))),
                None => far.push(way),
            }
        }
        let frame = Frame::new(world.topology, offsets.iter().map(|&(_, offset)| offset));

        let state_has_way = bound.table.reads_facing || bound.kinds.iter().any(|kind| kind.slides);
        let mut columns = FxHashMap::default();
        let mut near = Vec::new();
        for (way, offset) in offsets {
            let heading = if stepper.reads_heading || bound.table.reads_facing { offset.heading() } else { None };
            let next_column = (columns.len() * class_count) as u32;
            let column =
                *columns.entry((bound.way(way).of, heading, state_has_way.then_some(way))).or_insert(next_column);
            near.push(NearStep { way, offset, distance: frame.distance(offset), column });
        }

        let mut classes = frame.lay_out(kinds, meter)?;
        for (&cell, class) in first_flags.keys().zip(bound.kinds.len()..) {
            classes[frame.position(cell) as usize] = class as u8;
        }
        Ok(Self { frame, classes, class_count, near, far, row_length: columns.len() * class_count })
    }
}
