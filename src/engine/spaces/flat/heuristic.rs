//! Lower bounds on the cost from a position to the goal. Each is consistent: no step lowers it by more than it costs.

use crate::engine::World;
use crate::engine::search::Cost;
use crate::engine::world::Frame;
use crate::model::{Cell, Extent, Offset};
use crate::support::{Limit, Meter};

pub trait Heuristic: Copy {
    const IS_ZERO: bool = false;

    /// From the position that is at this offset in the frame.
    fn to_go(self, at: Offset) -> Cost;
}

#[derive(Clone, Copy)]
pub struct NoHeuristic;

impl Heuristic for NoHeuristic {
    const IS_ZERO: bool = true;

    #[inline(always)]
    fn to_go(self, _: Offset) -> Cost {
        0
    }
}

/// The Manhattan distance to the box around the goal cells, but no more than from the best twin, since a jump may lead
/// there.
#[derive(Clone, Copy)]
pub struct Manhattan {
    goal: Extent,
    cap: Cost,
}

impl Manhattan {
    /// There must be a goal cell.
    pub fn new(world: &World, frame: Frame, meter: &mut Meter) -> Result<Self, Limit> {
        meter.work(world.topology.area() / 32)?;
        let at = |cell: Cell| frame.offset(frame.position(cell));
        let goal =
            Extent::around(world.cells_where(|kind| !kind.goal.is_false()).map(at)).expect("there is a goal cell");
        Ok(Self { goal, cap: world.twins().map(|twin| goal.distance(at(twin))).fold(Cost::MAX, Cost::min) })
    }
}

impl Heuristic for Manhattan {
    #[inline(always)]
    fn to_go(self, at: Offset) -> Cost {
        self.goal.distance(at).min(self.cap)
    }
}
