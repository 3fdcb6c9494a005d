//! Every step from cell to cell, with where it would push a box.

use crate::engine::Landing;
use crate::engine::search::Cost;
use crate::engine::stepper::Stepper;
use crate::model::{Cell, Direction, Travel, WayId};
use crate::support::{Limit, Meter};

#[derive(Clone, Copy)]
pub struct Link {
    pub from: Cell,
    pub to: Cell,
    /// Where it would push a box. It is the outside if no box may go there.
    pub beyond: Cell,
    pub way: WayId,
    heading: Option<Direction>,
    /// If, but for boxes, it is always legal and changes nothing.
    pub plain_cost: Option<Cost>,
}

impl Link {
    /// In the order of the cells that they leave. No box is pushed onto a cell that `is_fatal`.
    pub fn all(stepper: &mut Stepper, is_fatal: impl Fn(Cell) -> bool, meter: &mut Meter) -> Result<Vec<Self>, Limit> {
        let (world, topology) = (stepper.world, stepper.world.topology);
        let bears_box = |&cell: &Cell| world.bound.table.bears_box(world.case, cell) && !is_fatal(cell);
        let mut links = Vec::new();
        for from in world.cells_where(|kind| !kind.blocks && !kind.ends) {
            for &(way, offset) in world.fixed_steps() {
                meter.work(1)?;
                let Some(to) = topology.shift(from, offset).filter(|&to| !world.kind(to).blocks) else { continue };
                let can_push = world.fixed_offset(way).is_some();
                let beyond =
                    topology.shift(to, offset).filter(|cell| can_push && bears_box(cell)).unwrap_or(Cell::OUTSIDE);
                let mut link = Self { from, to, beyond, way, heading: offset.heading(), plain_cost: None };
                let action = stepper.action(link.landing(), meter)?;
                link.plain_cost = action.and_then(|action| stepper.actions[action as usize].fixed_cost);
                meter.push(&mut links, link)?;
            }
        }
        Ok(links)
    }

    #[inline]
    pub fn landing(&self) -> Landing {
        Landing { from: self.from, travel: Travel::Way(self.way), heading: self.heading, to: self.to }
    }
}
