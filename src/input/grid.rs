//! Reads a grid of text rows, and decides where it really ends, which need not be where its header says.

use super::shape_faults::Outline;
use super::{Lost, Reader, building};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cells, Framing, GlyphId, GridStyle, Part, Position};
use crate::support::limits::{MAX_BYTES_PER_CELL, MAX_CELLS};
use std::io::Read;
use std::num::NonZeroUsize;

/// Enough to spare most cases any regrowth, and too little for a false header to matter.
const MOST_CELLS_RESERVED: usize = 1 << 20;

/// Rows are counted up to twice the longer side stated, and this many more.
const MOST_EXTRA_ROWS: usize = 1000;

impl<R: Read> Reader<'_, R> {
    pub(super) fn grid(&mut self, part: usize, case: &mut Case) -> Result<(), Lost> {
        if self.size_is_lost {
            self.height.value = None;
            self.width.value = None;
        }
        if let (Some(height), Some(width)) = (self.height.value, self.width.value)
            && let Cells::Narrow(codes) = &mut case.grid.cells
        {
            codes.reserve((height * width).min(MOST_CELLS_RESERVED));
        }
        self.expect_rows(self.width.value);
        let mut stack = self.expect_stack(case)?;
        let errors = self.findings.errors();
        let mut outline = Outline::new(self.width.value, self.padding());
        let read = match (self.alphabet.style, &mut stack) {
            (GridStyle::Json, stack) => self.json_rows(part, stack.as_mut(), &mut outline, case),
            (_, Some(stack)) => self.stacked_rows(part, stack, &mut outline, case),
            (_, None) => self.text_rows(part, &mut outline, case),
        };
        if self.findings.errors() > errors {
            self.recognise_other_legend(case);
        }
        case.grid.topology.height = outline.rows;
        case.grid.topology.width = outline.width.unwrap_or(0);
        case.grid.topology.layer_height = stack.as_ref().and_then(|stack| NonZeroUsize::new(stack.layer_height()?));
        outline.was_abandoned = read.is_err();
        let padding = outline.padding;
        case.origin.row_ends = std::mem::take(&mut outline.row_ends);
        let judged = match &stack {
            Some(stack) => self.judge_stack(stack, outline),
            None => self.judge_shape(part, outline),
        };
        read.and(judged)?;
        if self.findings.errors() > errors || self.size_is_lost {
            return Ok(());
        }
        if let Some(padding) = padding
            && !case.origin.row_ends.is_empty()
            && let Err(limit) =
                self.metered(|meter| building::pad(&mut case.grid, &case.origin.row_ends, padding, meter))
        {
            return Err(self.out_of_allowance(limit, self.end_of_file()));
        }
        self.accept_grid(case)
    }

    /// What fills a short row: the glyph after `padded`, or else a space that is a cell.
    fn padding(&self) -> Option<GlyphId> {
        let takes_spaces = self.alphabet.style != GridStyle::Spaced && !self.options.strict;
        self.layout.padding.or(if takes_spaces { self.alphabet.glyphs.find(' ') } else { None })
    }

    /// What the spaces before a row are, if they are cells though the space is no glyph.
    pub(super) fn indentation_glyph(&self) -> Option<GlyphId> {
        let is_drawn = self.alphabet.style == GridStyle::Packed && !self.alphabet.glyphs.has(' ');
        if is_drawn { self.layout.padding } else { None }
    }

    /// Lets lines be as long as a row may be.
    pub(super) fn expect_rows(&mut self, width: Option<usize>) {
        let (cells, bytes_per_cell) = match self.alphabet.style {
            GridStyle::Spaced if self.alphabet.has_wide_cells() => (width, MAX_BYTES_PER_CELL),
            GridStyle::Packed if self.alphabet.glyphs.listed_count() <= 128 => (width, 1),
            GridStyle::Packed | GridStyle::Spaced => (width, 6),
            GridStyle::Json => (None, 6),
        };
        self.lines.longest_row = Some(cells.unwrap_or(MAX_CELLS as usize).saturating_mul(bytes_per_cell));
    }

    fn text_rows(&mut self, part: usize, outline: &mut Outline, case: &mut Case) -> Result<(), Lost> {
        let ends_at_blank = self.layout.grid_is_open_ended();
        let mut is_double_spaced = false;
        loop {
            if self.alphabet.style == GridStyle::Packed && !is_double_spaced && outline.row_ends.is_empty() {
                self.bulk_rows(self.height.value, outline, case)?;
            }
            self.check_area(outline)?;
            if Some(outline.rows) == self.height.value {
                return self.extra_rows(part, outline, case);
            }
            if ends_at_blank && outline.rows > 0 {
                let is_blank = self.lines.load(0) && self.trimmed(0).is_empty();
                if is_blank && outline.rows == 1 && self.looks_double_spaced(part) {
                    self.warn_of_skipping("the blank line after each row", "read as part of one grid");
                    is_double_spaced = true;
                }
                if is_blank != is_double_spaced {
                    return self.check_stream_if_ended();
                }
            }
            if !self.skip_blank(if is_double_spaced { usize::MAX } else { 0 })? {
                outline.met_end = true;
                return Ok(());
            }
            if !self.take_row(part, outline, case)? {
                return Ok(());
            }
        }
    }

    /// Takes the next line as a row, good or bad, unless it is what follows the grid. Says whether it did.
    pub(super) fn take_row(&mut self, part: usize, outline: &mut Outline, case: &mut Case) -> Result<bool, Lost> {
        if self.clean_row(part, outline, case)? {
            return Ok(true);
        }
        if self.is_past_the_grid(part, outline) {
            outline.next_line = Some(self.whole_line());
            return Ok(false);
        }
        if outline.is_hopeless() || self.size_is_lost && outline.rows == 0 && !self.is_row_like(0) {
            return Err(Lost);
        }
        self.faulty_row(outline, case).map(|()| true)
    }

    /// A grid that stops because its stream was given up is not whole.
    fn check_stream_if_ended(&mut self) -> Result<(), Lost> {
        if self.lines.load(0) { Ok(()) } else { self.check_stream() }
    }

    /// Takes as many plain rows as have arrived, up to those that are `due` in all.
    pub(super) fn bulk_rows(&mut self, due: Option<usize>, outline: &mut Outline, case: &mut Case) -> Result<(), Lost> {
        let (Some(width), Cells::Narrow(codes)) = (outline.width, &mut case.grid.cells) else { return Ok(()) };
        // Under an indented first row, a plain one is to be warned of.
        while outline.indent.is_none_or(|indent| indent == 0) {
            let most = due.unwrap_or(usize::MAX) - outline.rows;
            let position = Position { line: self.lines.next_number(), skip: 0 };
            let rows = match &self.alphabet.transcoder {
                None => self.lines.take_rows(width, most, &self.alphabet.foreign, codes),
                Some(transcoder) => {
                    self.lines.take_while(most, |text, length| transcoder.append(text, length, width, codes))
                }
            };
            if rows == 0 {
                break;
            }
            let noted = case.origin.note((outline.rows, 0), position, Some(1), &mut self.lines.meter);
            noted.map_err(|_| self.out_of_memory(self.end_of_file()))?;
            outline.add_good_rows(rows);
        }
        Ok(())
    }

    /// Takes the next line if it is a row with nothing wrong, and says whether it was.
    fn clean_row(&mut self, part: usize, outline: &mut Outline, case: &mut Case) -> Result<bool, Lost> {
        let before = case.grid.cells.len();
        let indentation = self.alphabet.indent(self.lines.get(0));
        let mut indent = indentation.chars().count();
        if let Some(glyph) = self.indentation_glyph() {
            // Nothing says how many cells a tab stands for.
            if indentation.contains('\t') {
                return Ok(false);
            }
            case.grid.cells.resize(before + std::mem::take(&mut indent), glyph.0);
        }
        let is_regular = !self.alphabet.has_wide_cells() && self.alphabet.decode(self.trimmed(0), &mut case.grid.cells);
        let are_words = !is_regular && self.alphabet.style == GridStyle::Spaced && {
            case.grid.cells.truncate(before);
            self.decode_words(outline.rows, case)?
        };
        let length = case.grid.cells.len() - before;
        if !(is_regular || are_words) || !self.may_be_row(length, part, outline) {
            case.grid.cells.truncate(before);
            return Ok(false);
        }
        if are_words {
            self.check_words();
        } else {
            self.note_origin((outline.rows, 0), indent, case)?;
            self.check_indent(indent, outline);
        }
        if outline.width.is_none() {
            outline.set_width(length, self.whole_line());
        }
        self.add_admitted_row(length, outline)?;
        if self.indentation_glyph().is_some() {
            self.pass_padded_row();
        } else {
            self.pass_line();
        }
        Ok(true)
    }

    /// Whether the next line, which is so many good cells, is a row. Unless the rules say `padded`, one of another length
    /// is sooner what follows a grid that has no stated height.
    fn may_be_row(&self, length: usize, part: usize, outline: &Outline) -> bool {
        let is_sure = outline.width.is_none_or(|width| width == length) || self.layout.padding.is_some();
        let may_follow =
            || self.layout.grid_is_open_ended() && self.fits_after(part, 0) && !self.trimmed(0).trim_ascii().is_empty();
        outline.admits(length) && (is_sure || !may_follow())
    }

    #[inline]
    pub(super) fn add_admitted_row(&mut self, length: usize, outline: &mut Outline) -> Result<(), Lost> {
        outline.add_admitted_row(length, &mut self.lines.meter).map_err(|_| self.out_of_memory(self.end_of_file()))
    }

    /// Notes that a cell stands in the next line, after `skip` characters.
    #[inline]
    pub(super) fn note_origin(&mut self, cell: (usize, usize), skip: usize, case: &mut Case) -> Result<(), Lost> {
        let pitch = match self.alphabet.style {
            GridStyle::Packed => Some(1),
            GridStyle::Spaced => Some(2),
            GridStyle::Json => None,
        };
        let position = self.lines.position(skip);
        let noted = if self.alphabet.has_wide_cells() {
            case.origin.note_next(position, &mut self.lines.meter)
        } else {
            case.origin.note(cell, position, pitch, &mut self.lines.meter)
        };
        if noted.is_err() {
            let here = self.excerpt(skip, 1);
            return Err(self.out_of_memory(here));
        }
        Ok(())
    }

    /// Warns, once for a file, where dropping the indentation shears a grid and no stated width bears that out.
    fn check_indent(&mut self, indent: usize, outline: &mut Outline) {
        let width_is_stated = || self.layout.fields().any(|field| field.sets_width);
        if self.alphabet.style != GridStyle::Packed || self.alphabet.glyphs.has(' ') || width_is_stated() {
            return;
        }
        if *outline.indent.get_or_insert(indent) != indent && !self.findings.has(Code::UnevenIndentation) {
            let message = "the rows are indented by different amounts, and are read without their indentation";
            let label = format!("row {} of case {} is not in line with the first", outline.rows + 1, self.number);
            let help = "indent them alike, or write `grid padded GLYPH` in the rules if the spaces stand for cells";
            let warning = Diagnostic::new(Code::UnevenIndentation, message).label(self.whole_line(), label);
            self.report(warning.advise(help));
        }
    }

    pub(super) fn check_area(&mut self, outline: &Outline) -> Result<(), Lost> {
        if outline.cells <= MAX_CELLS {
            return Ok(());
        }
        let message = format!("this grid is past the limit of {MAX_CELLS} cells in a case");
        Err(self.give_up(Diagnostic::new(Code::TooLarge, message).label(self.end_of_file(), "gave up here")))
    }

    /// Whether the blank line after a first row is one of those that follow every row. Only where no second case can
    /// follow is that the one reading.
    fn looks_double_spaced(&mut self, part: usize) -> bool {
        if self.layout.framing != Framing::Single || !self.is_last_part(part) {
            return false;
        }
        let Some(second) = self.content_from(0) else { return false };
        self.is_row_like(second) && (!self.lines.load(second + 1) || self.trimmed(second + 1).is_empty())
    }

    /// Whether the next line, which is no good as a row, is what comes after the grid.
    fn is_past_the_grid(&mut self, part: usize, outline: &Outline) -> bool {
        // Digits that lack their spaces would pass for the next case's header.
        let may_be_misspaced = outline.rows == 0 || self.findings.has(Code::CellSpacing);
        if may_be_misspaced && outline.width.is_some() && self.measure(0).cells_in_other_style == outline.width {
            return false;
        }
        // Any row of numbers could pass for a later line, and `lines all` would take it with no complaint.
        if self.alphabet.has_wide_cells() {
            let next_part = self.layout.read_part_after(part).map(|next| &self.layout.parts[next]);
            let only_blank_ends =
                self.height.value.is_none() && matches!(next_part, Some(Part::Lines { count: None, .. }));
            if only_blank_ends || self.is_row_like(0) && Some(self.measure(0).cells) == outline.width {
                return false;
            }
        }
        let opens_case = !self.is_row_like(0) && self.may_open_case(0);
        if !self.fits_after(part, 0) && !opens_case {
            return false;
        }
        if self.layout.grid_is_open_ended() && !self.size_is_lost {
            return outline.rows > 0;
        }
        // It is a bad row after all if the grid goes on below it, or if what it might be comes next.
        let Some(below) = self.content_from(1) else { return true };
        let grid_goes_on = self.is_as_long_as_last_row(below, outline) && self.is_row_like(below);
        let Some(next_part) = self.layout.read_part_after(part) else {
            return !grid_goes_on || !self.is_row_like(0);
        };
        let next_part_is_below = self.fits_after(part, below) && !self.fits_after(next_part, below);
        !grid_goes_on && !next_part_is_below
    }

    fn is_as_long_as_last_row(&self, line: usize, outline: &Outline) -> bool {
        Some(self.measure(line).cells) == outline.last_length
    }

    /// Takes rows that go on past the stated height.
    fn extra_rows(&mut self, part: usize, outline: &mut Outline, case: &mut Case) -> Result<(), Lost> {
        while self.extra_row_follows(part, outline) {
            self.skip_blank(0)?;
            if outline.first_extra.is_none() {
                outline.first_extra = Some(self.whole_line());
            }
            if !self.clean_row(part, outline, case)? {
                self.faulty_row(outline, case)?;
            }
            if outline.rows > 2 * self.height.value.max(self.width.value).unwrap_or(0) + MOST_EXTRA_ROWS {
                return Err(Lost);
            }
        }
        Ok(())
    }

    pub(super) fn extra_row_follows(&mut self, part: usize, outline: &Outline) -> bool {
        let is_like_the_rows = |this: &Self, line: usize| {
            this.is_row_like(line)
                && (outline.is_uneven() || !outline.row_ends.is_empty() || this.is_as_long_as_last_row(line, outline))
        };
        let case_is_done = self.is_last_part(part) && !outline.is_uneven();
        let next = if case_is_done { self.arrived_content_from(0) } else { self.content_from(0) };
        let Some(line) = next else { return false };
        let continues_odd_rows = outline.is_uneven() && self.is_as_long_as_last_row(line, outline);
        if self.fits_after(part, line) && !continues_odd_rows || !is_like_the_rows(self, line) {
            return false;
        }
        // A mistyped line of the case could be as long as a row.
        self.is_last_part(part)
            || self
                .content_from(line + 1)
                .is_some_and(|below| self.fits_after(part, below) || is_like_the_rows(self, below))
    }
}
