//! Where a level starts, and warnings about that.

use super::asked::plain_questions;
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{at_cell, cell_excerpt, fault};
use crate::model::{Case, Cell, Fault, Loop, Place, Query, Start, Stop, Table};
use crate::query::{Engine, Solver, lacks_start};
use crate::support::Meter;

/// The cells on which a walker may begin, in reading order. They come one by one, since there may be millions.
pub fn start_cells<'a>(table: &'a Table, case: &'a Case) -> Result<impl Iterator<Item = Cell> + 'a, Fault> {
    let cells = match table.start {
        Start::EnterAt(_) | Start::FromBorder => Box::new([Cell::OUTSIDE].into_iter()),
        Start::At(place) | Start::AtEvery(place) => table.cells_at(place, case)?,
    };
    Ok(cells.filter(|&cell| cell.is_outside() || table.is_free_at_first(case, cell)))
}

/// The error that `run` would give for want of a start cell. A question may stand in a branch that is not taken, so the
/// answer is worked out as far as that.
pub fn missing_start(rules: &Rules, case: &Case, meter: &mut Meter) -> Option<Diagnostic> {
    let table = &rules.table;
    let may_need_it = table.answer.is_some() && plain_questions(table).iter().any(|question| question.from.is_none());
    if !may_need_it || case.derived.check().is_err() || lacks_start(table, case) == Ok(false) {
        return None;
    }
    match Solver::new(table, Engine::Auto).print(case, &mut String::new(), meter) {
        Err(Stop::Fault(found)) => Some(fault(rules, case, &found)),
        Ok(_) | Err(Stop::Exhausted(_)) => None,
    }
}

pub fn blocked_start(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let table = &rules.table;
    let start = table.blocked_start(case)?;
    let boxes = table.boxes.as_ref().filter(|_| !table.tile_at(case, start).blocks);
    let trouble = if boxes.is_some() { "where a box stands" } else { "which blocks" };
    let message = format!("case {} starts on {}, {trouble}", case.number, table.name_cell(case, start));
    let mut warning = at_cell(Diagnostic::new(Code::BlockedStart, message), rules, case, start)
        .label(rules.excerpt(table.start_rule), "where a route starts");
    if let Some(boxes) = boxes {
        warning = warning.label(rules.excerpt(boxes.rule), "where the boxes stand");
    }
    Some(warning.advise("clear the cell, or start elsewhere"))
}

/// A `start at` that names one glyph is most likely meant to name one cell, unless the rules count such cells.
pub fn several_starts(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let table = &rules.table;
    let Start::At(place) = table.start else { return None };
    let place = &table.places[place.index()].0;
    if table.queries.iter().flat_map(Query::loops).any(|each| matches!(each, Loop::Cells(counted) if counted == place))
    {
        return None;
    }
    match *place {
        Place::Tile(tile) if table.tiles[tile.index()].glyphs.len() == 1 => {}
        Place::Glyph(_) => {}
        _ => return None,
    }
    let mut cells = start_cells(table, case).ok()?;
    let first = cells.next()?;
    let second = cells.next()?;
    let total = 2 + cells.count();
    let message = format!("case {} has {total} start cells, so a route may start on any of them", case.number);
    let warning = at_cell(Diagnostic::new(Code::SeveralStarts, message), rules, case, second)
        .label(cell_excerpt(table, case, first), "the first");
    let statement = quote(rules.text_of(table.start_rule));
    Some(warning.advise(format!("keep one; for a walker on each, change {statement} to `start at every …`")))
}
