//! The cells that some `twin` move serves, in groups of those that it joins.

use crate::model::{Case, Cell, Expr, GlyphId, Scope, Shape, Stop, Table, TileId, WayId, truth};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// About what an entry of a map takes.
const BYTES_PER_ENTRY: usize = 32;

#[derive(Default)]
pub struct Twins {
    pub groups: Vec<Vec<Cell>>,
    /// The group of each glyph of a twin tile.
    pub by_glyph: FxHashMap<GlyphId, usize>,
    /// The group of each cell on which a way's field is true.
    pub by_cell: FxHashMap<(WayId, Cell), usize>,
}

impl Twins {
    pub fn new(table: &Table, case: &Case, meter: &mut Meter) -> Result<Self, Stop> {
        let mut twins = Self::default();
        let mut tiles = BTreeSet::new();
        for (id, way) in table.way_ids().zip(&table.ways) {
            match &way.shape {
                Shape::Twin(tile) if tiles.insert(*tile) => twins.add_tile(*tile, table, case, meter)?,
                Shape::TwinBy(field) => twins.add_field(id, field, table, case, meter)?,
                _ => {}
            }
        }
        Ok(twins)
    }

    fn add_tile(&mut self, tile: TileId, table: &Table, case: &Case, meter: &mut Meter) -> Result<(), Limit> {
        meter.work(case.grid.area() / 32)?;
        for cell in table.cells_of_tile(tile, case) {
            let group = *self.by_glyph.entry(case.grid.glyph(cell)).or_insert(self.groups.len());
            self.add(cell, group, meter)?;
        }
        Ok(())
    }

    fn add_field(
        &mut self,
        way: WayId,
        field: &Expr,
        table: &Table,
        case: &Case,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let (code, size) = (table.compile(&case.bind(field, &[]), case), field.size());
        let mut by_value = FxHashMap::default();
        for cell in case.grid.topology.all() {
            meter.work(size)?;
            let value = code(&Scope::at(cell));
            if truth(value).map_err(|problem| problem.at(table.move_of(way).rule, cell))? {
                let group = *by_value.entry(value.ok()).or_insert(self.groups.len());
                meter.charge(BYTES_PER_ENTRY)?;
                self.by_cell.insert((way, cell), group);
                self.add(cell, group, meter)?;
            }
        }
        Ok(())
    }

    /// The group may be the next new one.
    fn add(&mut self, cell: Cell, group: usize, meter: &mut Meter) -> Result<(), Limit> {
        if group == self.groups.len() {
            meter.charge(BYTES_PER_ENTRY)?;
            meter.push(&mut self.groups, Vec::new())?;
        }
        meter.work(1)?;
        meter.push(&mut self.groups[group], cell)
    }
}
