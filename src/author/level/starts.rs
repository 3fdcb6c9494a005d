//! Where a level starts, and warnings about that.

use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{at_cell, cell_excerpt};
use crate::model::{Case, Cell, Fault, Place, Start, Table};

/// The cells on which a walker may begin, in reading order. They come one by one, since there may be millions.
pub fn start_cells<'a>(table: &'a Table, case: &'a Case) -> Result<impl Iterator<Item = Cell> + 'a, Fault> {
    let cells = match table.start {
        Start::EnterAt(_) | Start::FromBorder => Box::new([Cell::OUTSIDE].into_iter()),
        Start::At(place) | Start::AtEvery(place) => table.cells_at(place, case)?,
    };
    Ok(cells.filter(|&cell| cell.is_outside() || !table.tile_at(case, cell).blocks))
}

pub fn blocked_start(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let start = rules.table.blocked_start(case)?;
    let message = format!("case {} starts on {}, which blocks", case.number, rules.table.name_cell(case, start));
    let warning = at_cell(Diagnostic::new(Code::BlockedStart, message), rules, case, start)
        .label(rules.excerpt(rules.table.start_rule), "where a route starts");
    Some(warning.advise("clear the cell, or start elsewhere"))
}

/// A `start at` that names one glyph is most likely meant to name one cell.
pub fn several_starts(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let table = &rules.table;
    let Start::At(place) = table.start else { return None };
    match table.places[place.index()].0 {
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
