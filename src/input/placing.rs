//! Finishes a case whose parts were all good, and points at its cells after its text is gone.

use super::Reader;
use crate::diagnostic::words::{count, glyph_list, quote};
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::{Case, Cell, GlyphId, InputId, Place, PlaceId, Table};
use std::io::Read;

pub fn cell_label(case: u64, (row, column): (usize, usize)) -> String {
    format!("case {case}, row {}, column {}", row + 1, column + 1)
}

/// The rows around a cell, rebuilt from the grid, at the cell's own line and column.
pub fn cell_excerpt(table: &Table, case: &Case, cell: Cell) -> Excerpt {
    let (grid, (row, column)) = (&case.grid, case.grid.topology.coordinates(cell));
    let (line, skip) = case.origin.locate(row, column);
    // Only rows on the very next lines are shown, so that the line numbers are true.
    let adjoins = |other: &usize| case.origin.locate(*other, column).0 + row as u64 == line + *other as u64;
    let rows: Vec<usize> = (row.saturating_sub(1)..grid.topology.height.min(row + 2)).filter(adjoins).collect();
    let text = |&row: &usize| {
        (0..grid.topology.width.min(column + 200))
            .map(|column| table.glyph_at(case, Cell::new(row * grid.topology.width + column)).symbol)
            .collect()
    };
    let texts: Vec<String> = rows.iter().map(text).collect();
    let lines: Vec<&[u8]> = texts.iter().map(String::as_bytes).collect();
    Excerpt::new(case.origin.file.as_deref().unwrap_or_default(), &lines, row - rows[0], line, column, 1)
        .reported_after(skip)
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn finish_case(&mut self, case: &mut Case) {
        let table = &self.rules.table;
        // A size may be stated after the grid, too late to lead the reading.
        let sizes =
            [(&self.height, "height", case.grid.topology.height), (&self.width, "width", case.grid.topology.width)];
        if let Some(&(stated, name, actual)) =
            sizes.iter().find(|(stated, _, actual)| stated.value.is_some_and(|value| value != *actual))
        {
            let error = Diagnostic::new(
                Code::WrongSize,
                format!("the grid of case {} has a {name} of {actual}, which is not the size stated", self.number),
            );
            let error = error.label(stated.excerpt(&self.file), format!("the {name}"));
            return self.report(error.advise("correct the number, or the rows"));
        }
        case.values[InputId::HEIGHT.index()] = case.grid.topology.height as i64;
        case.values[InputId::WIDTH.index()] = case.grid.topology.width as i64;
        if let Some(size) = table.input_named("size").filter(|_| self.options.bare) {
            case.values[size.index()] = case.grid.topology.height as i64;
            if case.grid.topology.height != case.grid.topology.width
                && table.inputs_read()[size.index()]
                && self.options.values.iter().all(|&(input, _)| input != size)
            {
                let error = Diagnostic::new(Code::MissingValue, "the rules read `size`, but this grid is not square");
                return self.report(
                    error
                        .label(cell_excerpt(table, case, Cell(0)), "in this grid")
                        .advise("give it a value, as in `--set size=5`"),
                );
            }
        }
        for &(input, value) in &self.options.values {
            case.values[input.index()] = value;
        }
        if let Some(place) = table.start.place() {
            match table.cells_at(place, case) {
                Ok(cells) if cells.is_empty() => self.no_start(place, case),
                Ok(_) => {}
                Err(fault) => self.report(crate::input::fault(self.rules, case, &fault)),
            }
        }
    }

    fn no_start(&mut self, place: PlaceId, case: &Case) {
        let table = &self.rules.table;
        let symbols = |glyphs: &[GlyphId]| glyph_list(glyphs.iter().map(|&glyph| table.glyphs[glyph].symbol));
        let (missing, help) = match &table.places[place.index()] {
            (Place::Tile(tile), _) => {
                let tile = &table.tiles[tile.index()];
                (
                    format!("it has no {} tile", quote(&tile.name)),
                    format!("put {} where the play begins", symbols(&tile.glyphs)),
                )
            }
            (Place::Glyph(glyph), _) => {
                (format!("it has no {}", symbols(&[*glyph])), "put one where the play begins".into())
            }
            (Place::Cell(coordinates), rule) => {
                let [row, column] = coordinates.each_ref().map(|expr| case.eval(expr, *rule).unwrap_or_default());
                let size = format!(
                    "the grid has {} of {}, counted here from 1",
                    count(case.grid.topology.height, "row"),
                    count(case.grid.topology.width, "cell")
                );
                (format!("row {row}, column {column} is off the grid"), size)
            }
            (Place::Border | Place::Outside, _) => {
                unreachable!("every grid has a border, and no play starts at `outside`")
            }
        };
        let error = Diagnostic::new(Code::NoStart, format!("case {} has no start cell: {missing}", self.number));
        let error = error.label(cell_excerpt(table, case, Cell(0)), "in this grid");
        self.report(error.label(self.rules.excerpt(table.start_rule), "where a play begins").advise(help));
    }
}
