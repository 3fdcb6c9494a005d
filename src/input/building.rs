//! Builds the cells that an input does not spell out: `grid of`, `repeated`, `padded` and `put`.
//!
//! It knows no file, so a case that is generated is built just as one that is read. A size is checked against the limit
//! of cells and the meter before anything is allocated.

use crate::model::{
    Case, Cell, Cells, Expr, Fault, Filling, Formula, GlyphId, Grid, InputId, Layers, Place, Problem, Put, RuleId,
    Scope, Table, Topology,
};
use crate::query;
use crate::support::limits::MAX_CELLS;
use crate::support::{Limit, Meter};
use std::fmt;
use std::ops::Range;

/// Why a grid cannot be built. Sizes and coordinates are a row's and then a column's.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    Fault(Fault),
    Limit(Limit),
    /// A size, or a number of copies, is below 1.
    NoCells {
        size: [i64; 2],
        rule: RuleId,
    },
    /// The number of layers is below 1.
    NoLayers {
        depth: i64,
        rule: RuleId,
    },
    TooLarge {
        depth: Option<i64>,
        size: [i64; 2],
        rule: RuleId,
    },
    OffGrid {
        named: Named,
        rule: RuleId,
    },
    NoTile {
        number: i64,
        cell: Cell,
        rule: RuleId,
    },
}

/// Coordinates as a rule names them, from 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Named {
    pub layer: Option<i64>,
    pub row: i64,
    pub column: i64,
}

impl Named {
    pub fn by(table: &Table, coordinates: &[Expr; 2], case: &Case, locals: &[i64]) -> Result<Self, Problem> {
        let [row, column] = table.coordinates(coordinates, case, locals)?;
        let Expr::Stacked(parts) = &coordinates[0] else { return Ok(Self { layer: None, row, column }) };
        let [layer, row] = table.coordinates(&[parts[0].clone(), parts[1].clone()], case, locals)?;
        Ok(Self { layer: Some(layer), row, column })
    }
}

impl fmt::Display for Named {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(layer) = self.layer {
            write!(formatter, "layer {layer}, ")?;
        }
        write!(formatter, "row {}, column {}", self.row, self.column)
    }
}

impl From<Fault> for Flaw {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Limit> for Flaw {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// Gives `height` and `width` the size of the grid, or of one layer.
pub fn set_size_names(case: &mut Case) {
    case.values[InputId::HEIGHT.index()] = case.grid.topology.rows() as i64;
    case.values[InputId::WIDTH.index()] = case.width() as i64;
}

/// The N of `lines N`.
pub fn line_count(case: &Case, count: &Formula) -> Result<u64, Fault> {
    let lines = case.eval(&count.expr, count.rule)?;
    u64::try_from(lines).map_err(|_| Problem::NegativeAmount(lines).at(count.rule, Cell::OUTSIDE))
}

/// The N of `layers N`.
pub fn layer_count(case: &Case, layers: &Layers) -> Result<Option<i64>, Flaw> {
    let Some(&Formula { ref expr, rule }) = layers.count() else { return Ok(None) };
    match case.eval(expr, rule)? {
        depth @ 1.. => Ok(Some(depth)),
        depth => Err(Flaw::NoLayers { depth, rule }),
    }
}

/// Makes the grid of a `grid of`. With no size, the values of `height` and `width` give it.
pub fn fill(
    table: &Table,
    case: &mut Case,
    filling: &Filling,
    size: Option<&[Formula; 2]>,
    rule: RuleId,
    meter: &mut Meter,
) -> Result<(), Flaw> {
    let size = match size {
        Some(size) => amounts(case, size)?,
        None => [InputId::HEIGHT, InputId::WIDTH].map(|input| case.values[input.index()]),
    };
    let depth = layer_count(case, &table.layout.layers)?;
    case.grid = Grid { topology: topology_of(depth, size, rule)?, cells: Cells::default() };
    set_size_names(case);
    let area = case.grid.area();
    case.grid.cells = match filling {
        Filling::Glyph(glyph) => {
            let mut cells = Cells::default();
            make_room(&mut cells, area, *glyph, meter)?;
            cells.resize(area, glyph.0);
            cells
        }
        Filling::Number(expr) => {
            let all_cells = 0..area as u32;
            work_out(table, case, &case.bind(expr, &[]), std::slice::from_ref(&all_cells), rule, meter)?
        }
    };
    Ok(())
}

/// Lays copies of the grid, or of each layer, side by side.
pub fn repeat(case: &mut Case, repeats: &[Formula; 2], meter: &mut Meter) -> Result<(), Flaw> {
    let (rule, copies) = (repeats[0].rule, amounts(case, repeats)?);
    if let Some(too_few) = copies.iter().position(|&count| count < 1) {
        return Err(Flaw::NoCells { size: copies, rule: repeats[too_few].rule });
    }
    let part = case.grid.topology;
    let (height, width) = (part.rows(), part.width);
    let size = [copies[0].saturating_mul(height as i64), copies[1].saturating_mul(width as i64)];
    let whole = topology_of(part.layers().map(|depth| depth as i64), size, rule)?;
    let cells = &mut case.grid.cells;
    make_room(cells, whole.area(), GlyphId::default(), meter)?;
    cells.resize(whole.area(), 0);
    // From the last row back, so that none is overwritten before it has moved.
    let layer_area = whole.rows() * whole.width;
    for layer in (0..part.depth()).rev() {
        let first = layer * layer_area;
        for row in (0..height).rev() {
            let (from, start) = ((layer * height + row) * width, first + row * whole.width);
            cells.copy_within(from..from + width, start);
            copy_forward(cells, start..start + width, whole.width);
            meter.work(whole.width)?;
        }
        copy_forward(cells, first..first + height * whole.width, layer_area);
    }
    case.grid.topology = whole;
    set_size_names(case);
    Ok(())
}

/// Fills each row on the right to the grid's width. The rows lie end to end, and `row_ends` says where each stops.
pub fn pad(grid: &mut Grid, row_ends: &[u32], padding: GlyphId, meter: &mut Meter) -> Result<(), Limit> {
    let (area, width) = (grid.area(), grid.topology.width);
    make_room(&mut grid.cells, area, padding, meter)?;
    grid.cells.resize(area, padding.0);
    for row in (0..row_ends.len()).rev() {
        let written = row_ends[..row].last().map_or(0, |&end| end as usize)..row_ends[row] as usize;
        grid.cells.copy_within(written.clone(), row * width);
        grid.cells.fill(row * width + written.len()..(row + 1) * width, padding.0);
    }
    Ok(())
}

/// Does one `put`. On a line of `lines`, `locals` are its index from 1 and then its numbers. After a flaw, the grid is
/// as it was.
pub fn put(table: &Table, case: &mut Case, put: &Put, locals: &[i64], meter: &mut Meter) -> Result<(), Flaw> {
    let area = case.grid.area();
    meter.borrowing(|meter| {
        if !table.queries.is_empty() {
            query::prepare_for(table, put.exprs(), case, meter);
            case.derived.check()?;
        }
        let runs = runs_at(table, case, put, locals, meter)?;
        let cells = runs.iter().cloned().flatten().map(Cell);
        match &put.filling {
            Filling::Glyph(glyph) => {
                make_room(&mut case.grid.cells, area, *glyph, meter)?;
                cells.for_each(|cell| case.grid.set(cell, *glyph));
            }
            Filling::Number(expr) => {
                let codes = work_out(table, case, &case.bind(expr, locals), &runs, put.rule, meter)?;
                let codes = (0..codes.len()).map(|index| GlyphId(codes.code(Cell::new(index))));
                make_room(&mut case.grid.cells, area, codes.clone().max().unwrap_or_default(), meter)?;
                cells.zip(codes).for_each(|(cell, glyph)| case.grid.set(cell, glyph));
            }
        }
        Ok(())
    })
}

/// The cells at the place of a `put`, as runs in reading order.
fn runs_at(table: &Table, case: &Case, put: &Put, locals: &[i64], meter: &mut Meter) -> Result<Vec<Range<u32>>, Flaw> {
    let of_no_cell = |problem: Problem| problem.at(put.rule, Cell::OUTSIDE);
    let mut runs: Vec<Range<u32>> = Vec::new();
    let mut add = |Cell(index): Cell, meter: &mut Meter| match runs.last_mut() {
        Some(run) if run.end == index => {
            run.end += 1;
            Ok(())
        }
        _ => meter.push(&mut runs, index..index + 1),
    };
    match &put.place {
        Place::Cell(coordinates) => {
            let cell = table.cell_named(coordinates, case, locals).map_err(of_no_cell)?;
            if cell.is_outside() {
                let named = Named::by(table, coordinates, case, locals).map_err(of_no_cell)?;
                return Err(Flaw::OffGrid { named, rule: put.rule });
            }
            add(cell, meter)?;
        }
        Place::Where(condition) => {
            for (cell, holds) in table.try_cells(condition, case, locals) {
                meter.work(1)?;
                if holds.map_err(|problem| problem.at(put.rule, cell))? {
                    add(cell, meter)?;
                }
            }
        }
        place => {
            meter.work(case.grid.area())?;
            for cell in table.cells_in(place, case, locals).map_err(of_no_cell)? {
                add(cell, meter)?;
            }
        }
    }
    Ok(runs)
}

/// The glyph that a bound expression comes to on each cell of some runs.
fn work_out(
    table: &Table,
    case: &Case,
    expr: &Expr,
    runs: &[Range<u32>],
    rule: RuleId,
    meter: &mut Meter,
) -> Result<Cells, Flaw> {
    let code = table.compile(expr, case);
    let count = runs.iter().map(Range::len).sum();
    let mut glyphs = Cells::default();
    for cell in runs.iter().cloned().flatten().map(Cell) {
        meter.work(1)?;
        let number = code(&Scope::at(cell)).map_err(|problem| problem.at(rule, cell))?;
        let glyph = table.glyphs.find_number(number).ok_or(Flaw::NoTile { number, cell, rule })?;
        make_room(&mut glyphs, count, glyph, meter)?;
        glyphs.push(glyph.0);
    }
    Ok(glyphs)
}

fn amounts(case: &Case, [rows, columns]: &[Formula; 2]) -> Result<[i64; 2], Fault> {
    Ok([case.eval(&rows.expr, rows.rule)?, case.eval(&columns.expr, columns.rule)?])
}

pub fn topology_of(depth: Option<i64>, size @ [height, width]: [i64; 2], rule: RuleId) -> Result<Topology, Flaw> {
    if height < 1 || width < 1 {
        return Err(Flaw::NoCells { size, rule });
    }
    if height.saturating_mul(width).saturating_mul(depth.unwrap_or(1)) as u64 > MAX_CELLS {
        return Err(Flaw::TooLarge { depth, size, rule });
    }
    Ok(Topology::new(depth.map(|depth| depth as usize), height as usize, width as usize))
}

/// Makes sure that there can be `length` cells, with `glyph` among them.
#[inline]
fn make_room(cells: &mut Cells, length: usize, glyph: GlyphId, meter: &mut Meter) -> Result<(), Limit> {
    match cells.bytes_lacking(length, glyph.0) {
        0 => Ok(()),
        bytes => {
            meter.charge(bytes)?;
            cells.try_reserve(length, glyph.0).map_err(|_| meter.refused())
        }
    }
}

/// Follows a pattern with copies of it, until they come to `length` cells in all. Each round doubles them.
fn copy_forward(cells: &mut Cells, pattern: Range<usize>, length: usize) {
    let mut done = pattern.len();
    while done < length {
        let more = done.min(length - done);
        cells.copy_within(pattern.start..pattern.start + more, pattern.start + done);
        done += more;
    }
}
