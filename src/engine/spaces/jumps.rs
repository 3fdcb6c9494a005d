//! The `twin` steps of a search in which the first way to a cell is a cheapest one, so that each group is left only once.

use crate::engine::World;
use crate::engine::bound::Form;
use crate::model::{Cell, WayId};
use crate::support::Limit;
use rustc_hash::FxHashSet;

pub struct Jumps {
    ways: Vec<WayId>,
    groups_left: FxHashSet<usize>,
}

impl Jumps {
    pub fn new(World { bound, .. }: &World) -> Self {
        let ways = bound.table.way_ids().filter(|&way| matches!(bound.way(way).form, Form::Twin(_))).collect();
        Self { ways, groups_left: FxHashSet::default() }
    }

    /// Gives `land` the twins of a cell, unless an earlier cell of their group has.
    pub fn take(
        &mut self,
        world: &World,
        from: Cell,
        mut land: impl FnMut(Cell) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        for &way in &self.ways {
            if world.twin_group(way, from).is_some_and(|group| self.groups_left.insert(group)) {
                world.landings(from, way, 1, |landing| land(landing.to))?;
            }
        }
        Ok(())
    }
}
