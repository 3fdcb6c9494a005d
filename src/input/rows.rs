//! Reads a row that is not plainly right: it is oddly spaced, has foreign characters, or is the wrong length.

use super::Reader;
use super::alphabet::is_space;
use super::shape_faults::Outline;
use crate::diagnostic::words::{is_invisible, quote};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Case, GridStyle};
use std::io::Read;

#[derive(Default)]
pub struct Measure {
    /// The likeliest number of cells.
    pub cells: usize,
    /// Characters that are glyphs, and that are not.
    known: usize,
    pub unknown: usize,
    /// The number of cells if the row is written in the other style, spaced for packed or packed for spaced.
    pub spaced_cells: Option<usize>,
    /// It has several different foreign characters, as words would.
    pub varied: bool,
}

impl Measure {
    /// Whether it could be `width` cells, were each foreign character replaced or removed.
    pub fn may_have(&self, width: usize) -> bool {
        self.cells == width || self.unknown > 0 && (self.known..=self.known + self.unknown).contains(&width)
    }
}

impl<R: Read> Reader<'_, R> {
    fn is_gap(&self, style: GridStyle, symbol: char) -> bool {
        match style {
            GridStyle::Spaced => self.alphabet.parts_cells(symbol),
            _ => (is_space(symbol) || matches!(symbol, ',' | ';')) && !self.alphabet.glyphs.has(symbol),
        }
    }

    pub(super) fn measure(&self, style: GridStyle, line: usize) -> Measure {
        let (mut known, mut unknown, mut gaps, mut invisible, mut groups) = (0, 0, 0, 0, 0);
        let (mut after_gap, mut foreign) = (true, Vec::new());
        for character in characters(self.trimmed(line)) {
            let is_gap = character.is_ok_and(|symbol| self.is_gap(style, symbol));
            groups += usize::from(after_gap && !is_gap);
            after_gap = is_gap;
            match character {
                _ if is_gap => gaps += 1,
                Ok(symbol) if self.alphabet.glyphs.has(symbol) => known += 1,
                _ => {
                    unknown += 1;
                    invisible += usize::from(character.is_ok_and(|symbol| !symbol.is_ascii() && is_invisible(symbol)));
                    if foreign.len() < 3 && !foreign.contains(&character) {
                        foreign.push(character);
                    }
                }
            }
        }
        let commas = self
            .trimmed(line)
            .iter()
            .filter(|&&byte| b",;".contains(&byte) && !self.alphabet.glyphs.has(byte.into()))
            .count();
        let (varied, solid) = (foreign.len() == 3, known + unknown);
        match style {
            GridStyle::Spaced => Measure {
                cells: groups,
                known: groups - unknown.min(groups),
                unknown: unknown.min(groups),
                spaced_cells: (groups == 1 && solid > 1)
                    .then_some(solid - commas)
                    .or((commas > 0 && known == commas + 1).then_some(known)),
                varied,
            },
            _ => Measure {
                cells: solid + gaps - invisible,
                known,
                unknown: unknown + gaps,
                spaced_cells: (groups == solid && groups > 1).then_some(groups),
                varied,
            },
        }
    }

    pub(super) fn faulty_row(&mut self, style: GridStyle, outline: &mut Outline, case: &mut Case) {
        if self.stray_line(style, outline) {
            return;
        }
        let measure = self.measure(style, 0);
        let line = self.lines.get(0).to_vec();
        let (mut indent, mut length) = self.alphabet.extent(&line);
        let other_style = measure.spaced_cells.filter(|&cells| {
            outline
                .width
                .is_none_or(|width| cells == width || measure.cells != width && self.findings.has(Code::CellSpacing))
        });
        let mut cells = other_style.or(outline.width.filter(|&width| measure.may_have(width))).unwrap_or(measure.cells);
        if other_style.is_some() {
            self.other_style(style, indent + 1, outline.rows);
        } else if style == GridStyle::Packed
            && outline.width.is_some_and(|width| cells < width && characters(&line).count() == width)
        {
            // What looked like padding stands where cells should.
            (indent, length, cells) = (0, characters(&line).count(), characters(&line).count());
        }
        let content = characters(&line).enumerate().skip(indent).take(length);
        self.cells_of_faulty_row(content, style, other_style.is_some(), outline.rows, case);

        if outline.width.is_none() {
            outline.set_width(cells, self.whole_line());
        }
        if outline.width == Some(cells) {
            outline.add_good_rows(1);
        } else {
            let width = outline.width.unwrap_or(0);
            let excess = self.start_of_cell(&line, style, width).filter(|_| cells > width).unwrap_or(indent + length);
            let excerpt = outline.wants_excerpt().then(|| self.excerpt(excess, indent + length - excess));
            outline.add_odd_row(cells, excerpt, self.is_at_unfinished_line());
        }
        self.pass_line();
    }

    /// The characters before a cell in its line.
    fn start_of_cell(&self, line: &[u8], style: GridStyle, column: usize) -> Option<usize> {
        let (indent, length) = self.alphabet.extent(line);
        let mut after_gap = true;
        let mut starts = characters(line).enumerate().skip(indent).take(length).filter(|(_, character)| {
            let is_gap = character.is_ok_and(|symbol| self.alphabet.parts_cells(symbol));
            style != GridStyle::Spaced || std::mem::replace(&mut after_gap, is_gap) && !is_gap
        });
        starts.nth(column).map(|(skip, _)| skip)
    }

    fn cells_of_faulty_row(
        &mut self,
        content: impl Iterator<Item = (usize, Result<char, u8>)>,
        style: GridStyle,
        other_style: bool,
        row: usize,
        case: &mut Case,
    ) {
        let (line, margin) = self.lines.position();
        let (mut column, mut gaps, mut glyph_before) = (0, 1, false);
        // Repeats are tallied here and counted once for the row, so that a row of them costs little.
        let mut repeats = [None::<u64>; 128];
        for (skip, character) in content {
            let symbol = character.unwrap_or('\0');
            if style == GridStyle::Spaced && self.is_gap(style, symbol)
                || other_style && self.is_gap(GridStyle::Packed, symbol)
            {
                if symbol != ' ' || gaps > 0 {
                    self.strict_spacing(skip, "cells are parted by one space");
                }
                (gaps, glyph_before) = (gaps + 1, false);
                continue;
            }
            let joins_cell = style == GridStyle::Spaced && !other_style && gaps == 0;
            column -= usize::from(joins_cell);
            match (self.alphabet.glyphs.find(symbol), repeats.get_mut(symbol as usize).filter(|_| character.is_ok())) {
                (Some(_), _) if joins_cell && glyph_before => self.long_cell(skip, (row, column)),
                (Some(glyph), _) => {
                    case.grid.cells.push(glyph.0);
                    if self.findings.errors() == 0 {
                        case.origin.note(
                            (row, column),
                            line,
                            margin + skip,
                            if style == GridStyle::Spaced { 2 } else { 1 },
                        );
                    }
                }
                (None, Some(Some(times))) => *times += 1,
                (None, tally) => {
                    tally.into_iter().for_each(|tally| *tally = Some(0));
                    self.unknown_glyph(character, skip, (row, column));
                }
            }
            (column, gaps, glyph_before) = (column + 1, 0, self.alphabet.glyphs.has(symbol));
        }
        for (symbol, times) in ('\0'..).zip(repeats) {
            if let Some(times @ 1..) = times {
                self.findings.recur(self.unknown_glyph_mistake(Ok(symbol)), times);
            }
        }
    }

    fn other_style(&mut self, style: GridStyle, skip: usize, row: usize) {
        if self.findings.recur((Code::CellSpacing, None), 0) {
            return;
        }
        let name = quote(&self.rules.table.name);
        let gap = if self.trimmed(0).iter().any(|byte| b",;".contains(byte)) { "commas" } else { "spaces" };
        let error = match style {
            GridStyle::Spaced if gap == "commas" => {
                Diagnostic::new(Code::CellSpacing, "the cells have commas between them")
                    .advise(format!("{name} reads `grid spaced`: put only a space between cells"))
            }
            GridStyle::Spaced => Diagnostic::new(Code::CellSpacing, "the cells have no spaces between them")
                .advise(format!("{name} reads `grid spaced`: put a space between cells")),
            _ => Diagnostic::new(Code::CellSpacing, format!("the cells have {gap} between them"))
                .advise(format!("{name} reads rows with nothing between cells: remove the {gap} from every row")),
        };
        let error = error.label(self.excerpt(skip, 1), format!("from row {} of case {}", row + 1, self.number));
        self.findings.add_recurring(Some((Code::CellSpacing, None)), error.in_case(self.number));
    }

    pub(super) fn long_cell(&mut self, skip: usize, cell: (usize, usize)) {
        if !self.findings.recur((Code::CellSpacing, Some(' ')), 1) {
            let error = Diagnostic::new(Code::CellSpacing, "a cell is one glyph, but this one has more");
            let error = error.label(self.excerpt(skip - 1, 2), super::cell_label(self.number, cell));
            let error = error.advise("a number above 9 needs a glyph of its own, as in `tile high 'A' value 10`");
            self.findings.add_recurring(Some((Code::CellSpacing, Some(' '))), error.in_case(self.number).in_cell(cell));
        }
    }
}
