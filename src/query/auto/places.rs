//! Finds the cells at a place.

use super::Evaluator;
use super::routine::Program;
use crate::model::{Cell, CellSet, GlyphId, Place, RuleId, Scope, Stop, Topology};
use crate::support::Limit;

pub struct Finder<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    topology: Topology,
    pub place: &'e Place,
    /// Its coordinates, or its condition.
    programs: Vec<Program<'e>>,
}

/// The cells at a place. A set is charged to the meter until it is released.
pub enum Found {
    /// The outside, for none.
    One(Cell),
    Set(CellSet),
}

impl Found {
    pub fn iter(&self) -> impl Iterator<Item = Cell> {
        let (one, set) = match self {
            Self::One(cell) => (Some(*cell).filter(|cell| !cell.is_outside()), None),
            Self::Set(set) => (None, Some(set)),
        };
        one.into_iter().chain(set.into_iter().flat_map(CellSet::iter))
    }
}

impl<'e, 'a> Finder<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, place: &'e Place, rule: RuleId) -> Self {
        let programs = place.exprs().iter().map(|expr| evaluator.compile(expr, rule)).collect();
        Self { evaluator, topology: evaluator.original.grid.topology, place, programs }
    }

    /// The cell of a place by coordinates.
    pub fn cell(&self, scope: &Scope) -> Result<Option<Cell>, Stop> {
        let [row, column] = &self.programs[..] else { return Ok(None) };
        Ok(Some(self.topology.cell_at([row.run(scope)?.unwrap_or(0), column.run(scope)?.unwrap_or(0)])))
    }

    /// Gives `work` the cells, and then frees them.
    pub fn with<T>(&self, scope: &Scope, work: impl FnOnce(&Found) -> Result<T, Stop>) -> Result<T, Stop> {
        let found = match self.cell(scope)? {
            Some(cell) => Found::One(cell),
            None => Found::Set(self.set(scope)?),
        };
        let result = work(&found);
        if let Found::Set(set) = found {
            self.evaluator.meter().release(set.words);
        }
        result
    }

    /// It stays charged to the meter.
    pub fn list(&self, scope: &Scope) -> Result<Vec<Cell>, Stop> {
        self.with(scope, |found| Ok(self.evaluator.meter().collect(found.iter())?))
    }

    /// It stays charged to the meter.
    pub fn set(&self, scope: &Scope) -> Result<CellSet, Stop> {
        let (evaluator, glyphs) = (self.evaluator, &self.evaluator.table.glyphs);
        match *self.place {
            Place::Tile(tile) => {
                return Ok(evaluator.cells_of_glyphs(|id| glyphs.try_get(id).is_some_and(|glyph| glyph.tile == tile))?);
            }
            Place::Glyph(glyph) => return Ok(evaluator.cells_of_glyphs(|id| id == glyph)?),
            _ => {}
        }
        let mut set = CellSet::empty(self.topology, &mut evaluator.meter())?;
        match (self.place, &self.programs[..]) {
            (Place::Border, _) => self.topology.border().for_each(|cell| set.insert(cell)),
            (_, [condition]) if condition.always_holds() => set.insert_run(0, self.topology.area()),
            (_, [condition]) => {
                for here in self.topology.all() {
                    evaluator.work(condition.size)?;
                    set.words[here.index() / 64] |=
                        u64::from(condition.holds(&Scope { here, ..*scope })?) << (here.index() % 64);
                }
            }
            _ => self.cell(scope)?.filter(|cell| !cell.is_outside()).into_iter().for_each(|cell| set.insert(cell)),
        }
        Ok(set)
    }
}

impl Evaluator<'_> {
    pub(super) fn cells_of_glyphs(&self, wanted: impl Fn(GlyphId) -> bool) -> Result<CellSet, Limit> {
        CellSet::of_glyphs(&self.case().grid, wanted, &mut self.meter())
    }
}
