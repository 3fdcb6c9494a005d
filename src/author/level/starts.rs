//! Warnings about where a level starts.

use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{at_cell, cell_excerpt};
use crate::model::{Case, Cell, Place, Start};

pub fn blocked_start(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let start = rules.table.blocked_start(case)?;
    let warning = Diagnostic::new(
        Code::BlockedStart,
        format!("case {} starts on {}, which blocks", case.number, rules.table.name_cell(case, start)),
    );
    Some(
        at_cell(warning, rules, case, start)
            .label(rules.excerpt(rules.table.start_rule), "where a play begins")
            .advise("clear the cell, or start elsewhere"),
    )
}

/// The cells of a `start at` that names one glyph, if there are several.
fn extra_starts(rules: &Rules, case: &Case) -> Option<Vec<Cell>> {
    let table = &rules.table;
    let Start::At(place) = table.start else { return None };
    let is_marker = match table.places[place.index()].0 {
        Place::Tile(tile) => table.tiles[tile.index()].glyphs.len() == 1,
        ref place => matches!(place, Place::Glyph(_)),
    };
    is_marker.then(|| table.cells_at(place, case).ok()).flatten().filter(|cells| cells.len() > 1)
}

pub fn several_starts(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let cells = extra_starts(rules, case)?;
    let warning = Diagnostic::new(
        Code::SeveralStarts,
        format!("case {} has {} start cells, so a play may begin on any of them", case.number, cells.len()),
    );
    let warning =
        at_cell(warning, rules, case, cells[1]).label(cell_excerpt(&rules.table, case, cells[0]), "the first");
    Some(warning.advise(format!(
        "keep one; for a walker on each, change {} to `start at every …`",
        quote(rules.text_of(rules.table.start_rule))
    )))
}
