//! The cells at a place.
//!
//! A condition on rows and columns is searched by halving: interval analysis rules out each part of the grid in which it
//! cannot hold. So a rectangle or a disc costs about as much as its own cells.

use super::batch::{LANES, Lanes};
use super::{
    Aspect, Case, Cell, CellSet, CellsInOrder, Estimate, Expr, Fault, GlyphId, Place, PlaceId, Problem, Scope, Table,
    Term, TileId, Topology,
};
use std::ops::Range;

/// In a run of a row this short, each cell is simply tried.
const SHORTEST_HALVED: usize = 16;

/// The runs of cells in which a condition may hold or fail, in reading order.
struct Candidates {
    condition: Expr,
    topology: Topology,
    /// Rows and columns that are yet to be looked at, the first last.
    pending: Vec<[Range<usize>; 2]>,
}

impl Iterator for Candidates {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let [rows, columns] = self.pending.pop()?;
            let span = |range: &Range<usize>| Estimate::between(range.start as i64 + 1, range.end as i64);
            let (layer_height, width) = (self.topology.rows(), self.topology.width);
            let layers = rows.start / layer_height..rows.end.div_ceil(layer_height);
            let of = |term: &Term| match term {
                Term::Here(Aspect::StackRow) => span(&rows),
                Term::Here(Aspect::Layer) => span(&layers),
                Term::Here(Aspect::Row) if layers.len() > 1 => span(&(0..layer_height)),
                Term::Here(Aspect::Row) => span(&(rows.start % layer_height..(rows.end - 1) % layer_height + 1)),
                Term::Here(Aspect::Column) => span(&columns),
                _ if matches!(term.aspect(), Some(Aspect::At(_) | Aspect::Near(_))) => Estimate::TRUTH,
                _ => Estimate::ANY,
            };
            if is_ruled_out(&self.condition, &of) {
                continue;
            }
            let halves = |range: &Range<usize>| {
                [range.start.midpoint(range.end)..range.end, range.start..range.start.midpoint(range.end)]
            };
            if rows.len() > 1 {
                self.pending.extend(halves(&rows).map(|rows| [rows, columns.clone()]));
            } else if columns.len() > SHORTEST_HALVED {
                self.pending.extend(halves(&columns).map(|columns| [rows.clone(), columns]));
            } else {
                return Some(rows.start * width + columns.start..rows.start * width + columns.end);
            }
        }
    }
}

/// Whether it reads here's row or column for more than to name another cell.
fn reads_position(expr: &Expr) -> bool {
    let mut reads = matches!(expr, Expr::Term(Term::Here(aspect)) if aspect.is_position());
    if !matches!(expr, Expr::On(..)) {
        expr.for_each_child(|child| reads |= reads_position(child));
    }
    reads
}

/// Whether a condition is sure to come to false without failing.
fn is_ruled_out(condition: &Expr, of: &dyn Fn(&Term) -> Estimate) -> bool {
    let mut safe = condition
        .conjuncts()
        .into_iter()
        .take_while(|part| !part.can_fail(of) && !part.reads(|term| term.query().is_some()));
    safe.any(|part| !part.estimate(of).may_be_true())
}

impl Table {
    /// The cells at a place. Those at which its condition fails are left out: reading the case has reported them.
    pub fn cells_at<'a>(&'a self, place: PlaceId, case: &'a Case) -> Result<CellsInOrder<'a>, Fault> {
        let (place, rule) = &self.places[place.index()];
        self.cells_in(place, case, &[]).map_err(|problem| problem.at(*rule, Cell::OUTSIDE))
    }

    pub fn cells_in<'a>(&'a self, place: &Place, case: &'a Case, locals: &[i64]) -> Result<CellsInOrder<'a>, Problem> {
        Ok(match place {
            Place::Tile(tile) => self.cells_of_tile(*tile, case),
            Place::Glyph(glyph) => case.cells_of(*glyph),
            Place::Border => Box::new(case.grid.topology.border()),
            Place::Outside => Box::new(std::iter::empty()),
            Place::Listed(list) => Box::new(case.derived.lists[*list as usize].iter().copied()),
            Place::Cell(coordinates) => {
                Box::new([self.cell_named(coordinates, case, locals)?].into_iter().filter(|cell| !cell.is_outside()))
            }
            Place::Where(condition) => Box::new(
                self.try_cells(condition, case, locals).filter(|(_, holds)| *holds == Ok(true)).map(|(cell, _)| cell),
            ),
        })
    }

    /// Tries a condition on each cell at which it may hold or fail, in reading order.
    pub fn try_cells<'a>(
        &'a self,
        condition: &Expr,
        case: &'a Case,
        locals: &[i64],
    ) -> impl Iterator<Item = (Cell, Result<bool, Problem>)> + use<'a> {
        let (condition, topology) = (case.bind(condition, locals), case.grid.topology);
        let (code, mut batched) = (self.compile(&condition, case), self.batched(&condition, case));
        let runs: Box<dyn Iterator<Item = Range<usize>>> = if condition.is_false() || reads_position(&condition) {
            Box::new(Candidates { condition, topology, pending: vec![[0..topology.height, 0..topology.width]] })
        } else {
            Box::new(std::iter::once(0..topology.area()))
        };
        let batches =
            runs.flat_map(|run| run.clone().step_by(LANES).map(move |first| first..run.end.min(first + LANES)));
        let may_hold = batches.flat_map(move |batch| {
            let cells: [Cell; LANES] = std::array::from_fn(|lane| Cell::new(batch.start + lane));
            let lanes = match batched.run(&Lanes { here: &cells[..batch.len()], next: &[], clock: 0 }) {
                Some(values) => values.iter().rfold(0, |lanes, &value| lanes << 1 | u64::from(value != 0)),
                None => u64::MAX >> (LANES - batch.len()),
            };
            CellSet::cells_of_word(0, lanes).map(move |lane| Cell::new(batch.start + lane.index()))
        });
        may_hold.map(move |cell| (cell, code(&Scope::at(cell)).map(|truth| truth != 0)))
    }

    pub fn cells_of_tile<'a>(&'a self, tile: TileId, case: &'a Case) -> CellsInOrder<'a> {
        case.grid
            .cells
            .positions(move |code| self.glyphs.try_get(GlyphId(code)).is_some_and(|glyph| glyph.tile == tile))
    }
}

impl Case {
    pub(crate) fn cells_of(&self, glyph: GlyphId) -> CellsInOrder<'_> {
        self.grid.cells.positions(move |code| code == glyph.0)
    }
}
