//! Reads a row that is not plainly right: it is oddly spaced, has foreign characters, or is the wrong length.

use super::findings::Mistake;
use super::lines::Ending;
use super::numbers::count_in;
use super::shape_faults::Outline;
use super::{Lost, Reader, cell_label};
use crate::diagnostic::words::{is_invisible, quote};
use crate::diagnostic::{Code, Diagnostic, characters};
use crate::model::{Case, GridStyle};
use std::io::Read;
use std::ops::Range;

/// A line with this many different foreign characters may be words.
const VARIETY_OF_WORDS: usize = 3;

const SPACED_NUMBERS: &str =
    "to read numbers with gaps between them, write `grid spaced` in the `input` block of the rules";

pub struct Measure {
    /// The likeliest number of cells.
    pub cells: usize,
    /// The number of cells if the row is written spaced for packed, or packed for spaced.
    pub cells_in_other_style: Option<usize>,
    /// Characters that are glyphs, and that are not.
    known: usize,
    unknown: usize,
    may_be_words: bool,
}

impl Measure {
    /// Whether it could be `width` cells, were each foreign character replaced or removed.
    fn may_have(&self, width: usize) -> bool {
        self.cells == width || self.unknown > 0 && (self.known..=self.known + self.unknown).contains(&width)
    }
}

/// How the cells of a faulty row are told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    AsDeclared,
    /// It is in the other style, so each character that is no gap of any kind is a cell.
    Ignored,
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn measure(&self, line: usize) -> Measure {
        let is_spaced = self.alphabet.style == GridStyle::Spaced;
        let [mut known, mut unknown, mut gaps, mut invisible, mut groups] = [0; 5];
        let mut is_after_gap = true;
        let mut foreign = Vec::new();
        for character in characters(self.trimmed(line)) {
            let symbol = character.unwrap_or('\0');
            let is_gap =
                if is_spaced { self.alphabet.parts_cells(symbol) } else { self.alphabet.may_part_cells(symbol) };
            groups += usize::from(is_after_gap && !is_gap);
            is_after_gap = is_gap;
            if is_gap {
                gaps += 1;
            } else if self.alphabet.is_known(symbol) {
                known += 1;
            } else {
                unknown += 1;
                invisible += usize::from(!symbol.is_ascii() && is_invisible(symbol));
                if foreign.len() < VARIETY_OF_WORDS && !foreign.contains(&character) {
                    foreign.push(character);
                }
            }
        }
        let may_be_words = foreign.len() == VARIETY_OF_WORDS;
        let solid = known + unknown;
        if !is_spaced {
            let may_be_spaced =
                groups == solid || self.alphabet.glyphs.has_numbers() && count_in(self.lines.get(line)).is_some();
            let cells_in_other_style = (may_be_spaced && groups > 1).then_some(groups);
            let cells = solid + gaps - invisible;
            return Measure { cells, cells_in_other_style, known, unknown: unknown + gaps, may_be_words };
        }
        let cells = self.alphabet.words(self.lines.get(line)).count();
        // Digits may be one number, unless each is a cell by itself.
        let is_glyph = |character: Result<char, u8>| character.is_ok_and(|symbol| self.alphabet.glyphs.has(symbol));
        let may_be_packed = !self.alphabet.has_wide_cells() || characters(self.trimmed(line)).all(is_glyph);
        let cells_in_other_style = (cells == 1 && solid > 1 && may_be_packed).then_some(solid);
        let unknown = (unknown + cells - groups).min(cells);
        Measure { cells, cells_in_other_style, known: cells - unknown, unknown, may_be_words }
    }

    pub(super) fn faulty_row(&mut self, outline: &mut Outline, case: &mut Case) -> Result<(), Lost> {
        let (measure, errors) = (self.measure(0), self.findings.errors());
        if let Some(error) = self.stray_line(&measure, outline) {
            let label = format!("expected row {} of case {}", outline.rows + 1, self.number);
            let error = error.label(self.whole_line(), label);
            self.report(error);
            outline.has_stray_line = true;
            self.lines.advance();
            return Ok(());
        }
        let (indent, length) = self.alphabet.extent(self.lines.get(0));
        let mut content = indent..indent + length;
        let mut cells = outline.width.filter(|&width| measure.may_have(width)).unwrap_or(measure.cells);
        let mut spacing = Spacing::AsDeclared;
        let width = outline.width.unwrap_or(0);
        let has_slipped_before = measure.cells != width && self.findings.has(Code::CellSpacing);
        if let Some(in_other_style) = measure.cells_in_other_style
            && (outline.width.is_none() || in_other_style == width || has_slipped_before)
        {
            self.other_style(indent + 1, outline.rows);
            spacing = Spacing::Ignored;
            cells = in_other_style;
        } else if self.alphabet.style == GridStyle::Packed
            && cells < width
            && characters(self.lines.get(0)).count() == width
        {
            // What looked like padding stands where cells should.
            content = 0..width;
            cells = width;
        }
        if self.indentation_glyph().is_some() {
            cells = indent + measure.cells;
            content = indent..indent + length;
            if let Some(tab) = self.alphabet.indent(self.lines.get(0)).chars().position(|symbol| symbol == '\t') {
                self.tab_before_padded_row(tab, outline.rows);
            }
        }
        if self.alphabet.style == GridStyle::Spaced {
            self.check_empty_cells(outline.rows);
        }
        if self.alphabet.has_wide_cells() && spacing == Spacing::AsDeclared {
            self.words_of_faulty_row(outline.rows);
        } else if spacing == Spacing::AsDeclared || !self.alphabet.glyphs.has_numbers() {
            self.cells_of_faulty_row(content.clone(), spacing, outline.rows, case)?;
        }

        if outline.width.is_none() {
            outline.set_width(cells, self.whole_line());
        }
        if outline.padding.is_some() && outline.admits(cells) && self.findings.errors() > errors {
            self.pass_line();
            return self.add_admitted_row(cells, outline);
        }
        outline.ends_mid_row = cells < width && self.lines.ending() == Ending::EndOfFile;
        outline.add_row(cells, || {
            let excess = if cells > width { self.start_of_cell(width) } else { None };
            let skip = excess.unwrap_or(content.end);
            self.excerpt(skip, content.end - skip)
        });
        self.pass_line();
        Ok(())
    }

    /// The error, if the next line is no row at all.
    fn stray_line(&mut self, measure: &Measure, outline: &Outline) -> Option<Diagnostic> {
        let below = self.content_from(1);
        let width = outline.width.or_else(|| Some(self.measure(below?).cells))?;
        let is_prose = measure.may_be_words && !self.is_row_like(0);
        if measure.cells == width || measure.cells_in_other_style == Some(width) || !is_prose && measure.may_have(width)
        {
            return None;
        }
        let is_above_grid = outline.rows == 0 && self.width.value.is_none();
        let is_spaced_below = below.is_some_and(|below| self.trimmed(below).contains(&b' '));
        let may_be_spaced_row = self.alphabet.glyphs.has_numbers() && is_spaced_below;
        if is_above_grid && measure.unknown > 0 && !may_be_spaced_row && count_in(self.lines.get(0)).is_some() {
            let error = Diagnostic::new(Code::UnexpectedHeader, "this looks like a header, but the grid comes here");
            if self.options.bare {
                return Some(error.advise("leave out `--bare`, or remove the line"));
            }
            return Some(error.advise(format!("remove it: {}", self.layout_advice())));
        }
        if !is_prose {
            return None;
        }
        let message = format!("{} is not a row of the grid", quote(String::from_utf8_lossy(self.trimmed(0))));
        Some(
            Diagnostic::new(Code::StrayLine, message)
                .advise("remove it, or name how such lines start with `comments` in the rules"),
        )
    }

    /// The characters before a cell in the next line.
    fn start_of_cell(&self, column: usize) -> Option<usize> {
        if self.alphabet.style == GridStyle::Spaced {
            return self.alphabet.words(self.lines.get(0)).nth(column).map(|word| word.token.skip);
        }
        let (indent, length) = self.alphabet.extent(self.lines.get(0));
        let first = if self.indentation_glyph().is_some() { 0 } else { indent };
        (first..indent + length).nth(column)
    }

    fn cells_of_faulty_row(
        &mut self,
        content: Range<usize>,
        spacing: Spacing,
        row: usize,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let line = self.lines.get(0).to_vec();
        let is_spaced = self.alphabet.style == GridStyle::Spaced;
        let mut column = if self.indentation_glyph().is_some() { content.start } else { 0 };
        // The character before, unless it was a gap.
        let mut previous = None;
        // Repeats of foreign ASCII are tallied here and counted once for the row, so that a row of them costs little.
        let mut repeats = [None::<u64>; 128];
        for (skip, character) in characters(&line).enumerate().take(content.end).skip(content.start) {
            let symbol = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            let is_stray_gap = spacing == Spacing::Ignored && self.alphabet.may_part_cells(symbol);
            if is_spaced && self.alphabet.parts_cells(symbol) || is_stray_gap {
                if symbol != ' ' || previous.is_none() {
                    self.strict_spacing(skip, "cells are parted by one space");
                }
                previous = None;
                continue;
            }
            let joins_cell = is_spaced && spacing == Spacing::AsDeclared && previous.is_some();
            if !joins_cell {
                column += 1;
            }
            let cell = (row, column - 1);
            let glyph = character.ok().and_then(|symbol| self.alphabet.glyphs.find(symbol));
            match (glyph, repeats.get_mut(symbol as usize)) {
                (Some(_), _) if joins_cell && previous.is_some_and(|before| self.alphabet.glyphs.has(before)) => {
                    self.long_cell(skip, cell);
                }
                (Some(glyph), _) => {
                    case.grid.cells.push(glyph.0);
                    if !self.has_errors() {
                        self.note_origin(cell, skip, case)?;
                    }
                }
                (None, Some(Some(times))) => *times += 1,
                (None, Some(unseen)) => {
                    *unseen = Some(0);
                    self.unknown_glyph(character, skip, cell);
                }
                (None, None) => self.unknown_glyph(character, skip, cell),
            }
            previous = Some(symbol);
        }
        for (symbol, times) in ('\0'..).zip(repeats) {
            if let Some(times @ 1..) = times {
                self.findings.count_again(self.unknown_glyph_mistake(Ok(symbol)), times);
            }
        }
        Ok(())
    }

    fn other_style(&mut self, skip: usize, row: usize) {
        // It is one mistake of the whole file, so its rows are not counted.
        let mistake = Mistake::Any(Code::CellSpacing);
        if self.findings.count_again(mistake, 0) {
            return;
        }
        let has_commas = self.trimmed(0).iter().any(|byte| b",;".contains(byte));
        let (gaps, style) = match self.alphabet.style {
            GridStyle::Spaced => ("no spaces", "`grid spaced`: put a space between cells"),
            _ if has_commas => ("commas", "rows with nothing between cells: remove the commas from every row"),
            _ => ("spaces", "rows with nothing between cells: remove the spaces from every row"),
        };
        // Without their gaps, numbers would be read as other numbers.
        let advice = if self.alphabet.style == GridStyle::Packed && self.alphabet.glyphs.has_numbers() {
            format!("{} reads one digit as each cell; {SPACED_NUMBERS}", quote(self.rules.name()))
        } else {
            format!("{} reads {style}", quote(self.rules.name()))
        };
        let error = Diagnostic::new(Code::CellSpacing, format!("the cells have {gaps} between them"))
            .label(self.excerpt(skip, 1), format!("from row {} of case {}", row + 1, self.number))
            .advise(advice);
        self.findings.add_first(mistake, error.in_case(self.number));
    }

    fn tab_before_padded_row(&mut self, skip: usize, row: usize) {
        self.report_once(Mistake::UnknownGlyph('\t'), |this| {
            Diagnostic::new(Code::UnknownGlyph, "a tab before a row of a `padded` grid could be any number of cells")
                .label(this.excerpt(skip, 1), cell_label(this.number, (row, skip)))
                .advise("write a space for each cell")
                .in_cell((row, skip))
        });
    }

    /// Reports a further glyph in a cell, after `skip` characters.
    pub(super) fn long_cell(&mut self, skip: usize, cell: (usize, usize)) {
        self.report_once(Mistake::LongCell, |this| {
            Diagnostic::new(Code::CellSpacing, "a cell is one glyph, but this one has more")
                .label(this.excerpt(skip - 1, 2), cell_label(this.number, cell))
                .advise("for numbers above 9, give the tiles numbers in place of glyphs, as in `tile ground 0..99`")
                .in_cell(cell)
        });
    }
}
