//! Reads a grid of text rows, and decides where it really ends, which need not be where its header says.

use super::lines::Ending;
use super::shape_faults::Outline;
use super::{Lost, Reader};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cells, Framing, GridStyle};
use crate::support::limits::MAX_CELLS;
use std::io::Read;

impl<R: Read> Reader<'_, R> {
    pub(super) fn grid(&mut self, index: usize, style: GridStyle, case: &mut Case) -> Result<(), Lost> {
        if self.size_is_lost {
            (self.height.value, self.width.value) = (None, None);
        }
        self.expect_rows(style, self.width.value.filter(|_| style != GridStyle::Json));
        if let (Some(height), Some(width), Cells::Narrow(codes)) =
            (self.height.value, self.width.value, &mut case.grid.cells)
        {
            // Enough to spare most cases any regrowth, and too little for a false header to matter.
            codes.reserve((height * width).min(1 << 20));
        }
        let errors = self.findings.errors();
        let mut outline = Outline::new(self.width.value);
        let read = if style == GridStyle::Json {
            self.json_rows(&mut outline, case)
        } else {
            self.text_rows(index, style, &mut outline, case)
        };
        if self.findings.errors() > errors {
            self.recognise_other_legend(case);
        }
        (case.grid.topology.height, case.grid.topology.width) = (outline.rows, outline.width.unwrap_or(0));
        let judged = self.judge_shape(index, outline, read.is_ok());
        read.and(judged)
    }

    /// Lets lines be as long as a row may be.
    pub(super) fn expect_rows(&mut self, style: GridStyle, width: Option<usize>) {
        let bytes_per_cell = if style == GridStyle::Packed && self.alphabet.glyphs.id_count() <= 128 { 1 } else { 6 };
        let longest = width.unwrap_or(MAX_CELLS as usize).saturating_mul(bytes_per_cell);
        self.lines.long_rows = Some((longest, self.alphabet.never_in_rows(style)));
    }

    fn text_rows(
        &mut self,
        index: usize,
        style: GridStyle,
        outline: &mut Outline,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let ends_at_blank = self.layout.grid_is_open_ended();
        let mut double_spaced = false;
        loop {
            if style == GridStyle::Packed && !double_spaced {
                self.bulk_rows(outline, case);
            }
            self.check_area(outline)?;
            if Some(outline.rows) == self.height.value {
                return self.extra_rows(index, style, outline, case);
            }
            if ends_at_blank && outline.rows > 0 {
                let blank = self.lines.load(0) && self.trimmed(0).is_empty();
                double_spaced |= blank && outline.rows == 1 && self.is_double_spaced(index);
                if blank != double_spaced {
                    return Ok(());
                }
            }
            if !self.skip_blank(if double_spaced { usize::MAX } else { 0 })? {
                outline.met_end = true;
                return Ok(());
            }
            if self.clean_row(style, outline, case) {
                continue;
            }
            if self.is_past_the_grid(index, style, outline) {
                outline.next_line = Some(self.whole_line());
                return Ok(());
            }
            if outline.is_hopeless()
                || self.size_is_lost && outline.rows == 0 && !self.alphabet.is_row_like(self.trimmed(0))
            {
                return Err(Lost);
            }
            self.faulty_row(style, outline, case);
        }
    }

    /// Takes as many plain rows as have arrived.
    fn bulk_rows(&mut self, outline: &mut Outline, case: &mut Case) {
        let (Some(width), Cells::Narrow(codes)) = (outline.width, &mut case.grid.cells) else { return };
        loop {
            let most = self.height.value.unwrap_or(usize::MAX) - outline.rows;
            let (rows, line) = match &self.alphabet.transcoder {
                None => self.lines.take_rows(width, most, &self.alphabet.foreign, !self.options.strict, codes),
                Some(transcoder) => self.lines.take_while(most, !self.options.strict, |text, length| {
                    transcoder.append(text, length, width, codes)
                }),
            };
            if rows == 0 {
                return;
            }
            case.origin.note((outline.rows, 0), line, 0, 1);
            outline.add_good_rows(rows);
        }
    }

    /// Takes the next line if it is a row with nothing wrong.
    fn clean_row(&mut self, style: GridStyle, outline: &mut Outline, case: &mut Case) -> bool {
        let before = case.grid.cells.len();
        let Some(length) = self.alphabet.decode(self.trimmed(0), style, &mut case.grid.cells) else { return false };
        if outline.width.is_some_and(|width| width != length) {
            case.grid.cells.truncate(before);
            return false;
        }
        let (line, margin) = self.lines.position();
        let skip = margin + self.alphabet.indent(self.lines.get(0)).chars().count();
        case.origin.note((outline.rows, 0), line, skip, if style == GridStyle::Spaced { 2 } else { 1 });
        if outline.width.is_none() {
            outline.set_width(length, self.whole_line());
        }
        outline.add_good_rows(1);
        self.pass_line();
        true
    }

    pub(super) fn check_area(&mut self, outline: &Outline) -> Result<(), Lost> {
        if outline.cells <= MAX_CELLS {
            return Ok(());
        }
        let error =
            Diagnostic::new(Code::TooLarge, format!("this grid is past the limit of {MAX_CELLS} cells in a case"));
        self.report(error.label(self.lines.excerpt_of_end(&self.file), "gave up here"));
        Err(Lost)
    }

    /// Whether the blank line after a first row is one of those that follow every row. Only where no second case can
    /// follow is that the one reading.
    fn is_double_spaced(&mut self, index: usize) -> bool {
        let is_last = self.layout.framing == Framing::Single && index + 1 == self.layout.parts.len();
        let second = if is_last { self.content_from(0, true) } else { None };
        let spaced = second.is_some_and(|row| {
            self.alphabet.is_row_like(self.trimmed(row))
                && (!self.lines.load(row + 1) || self.trimmed(row + 1).is_empty())
        });
        if spaced {
            let mut warning = Diagnostic::new(Code::SkippedText, "skipped the blank line after each row")
                .label(self.whole_line(), "read as part of one grid");
            if self.options.strict {
                warning.deny();
            }
            self.report(warning);
        }
        spaced
    }

    /// Whether the next line, which is no good as a row, is what comes after the grid.
    fn is_past_the_grid(&mut self, index: usize, style: GridStyle, outline: &Outline) -> bool {
        // Digits that lack their spaces would pass for the next case's header.
        let may_be_misspaced = outline.rows == 0 || self.findings.has(Code::CellSpacing);
        if may_be_misspaced && outline.width.is_some() && self.measure(style, 0).spaced_cells == outline.width {
            return false;
        }
        let opens_case = !self.alphabet.is_row_like(self.trimmed(0)) && self.may_open_case(0);
        if !self.fits_after(index, 0) && !opens_case {
            return false;
        }
        if self.layout.grid_is_open_ended() && !self.size_is_lost {
            return outline.rows > 0;
        }
        // It is a bad row after all if the grid goes on below it, or if what it might be comes next.
        let is_last_part = index + 1 == self.layout.parts.len();
        self.content_from(1, true).is_none_or(|below| {
            let goes_on = !is_last_part && self.fits_after(index, below) && !self.fits_after(index + 1, below);
            let is_row = Some(self.measure(style, below).cells) == outline.last_length
                && self.alphabet.is_row_like(self.trimmed(below));
            let starts_next_grid = is_last_part && !self.alphabet.is_row_like(self.trimmed(0));
            !goes_on && (!is_row || starts_next_grid)
        })
    }

    /// Takes rows that go on past the stated height.
    fn extra_rows(
        &mut self,
        index: usize,
        style: GridStyle,
        outline: &mut Outline,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let is_last_part = index + 1 == self.layout.parts.len();
        while let Some(line) = self.content_from(0, !is_last_part || outline.is_uneven()) {
            let is_like_the_rows = |this: &Self, line: usize| {
                this.alphabet.is_row_like(this.trimmed(line))
                    && (Some(this.measure(style, line).cells) == outline.last_length || outline.is_uneven())
            };
            if self.fits_after(index, line)
                && !(outline.is_uneven() && Some(self.measure(style, line).cells) == outline.last_length)
                || !is_like_the_rows(self, line)
            {
                break;
            }
            // A mistyped line of the case could be as long as a row.
            if !is_last_part
                && !self
                    .content_from(line + 1, true)
                    .is_some_and(|below| self.fits_after(index, below) || is_like_the_rows(self, below))
            {
                break;
            }
            self.skip_blank(0)?;
            if outline.first_extra.is_none() {
                outline.first_extra = Some(self.whole_line());
            }
            if !self.clean_row(style, outline, case) {
                self.faulty_row(style, outline, case);
            }
            if outline.rows > 2 * self.height.value.max(self.width.value).unwrap_or(0) + 1000 {
                return Err(Lost);
            }
        }
        Ok(())
    }

    /// Reports a line in or above the grid that is no row at all, and says whether it was one.
    pub(super) fn stray_line(&mut self, style: GridStyle, outline: &mut Outline) -> bool {
        let measure = self.measure(style, 0);
        let below = self.content_from(1, true).map(|below| self.measure(style, below).cells);
        let is_prose = measure.varied && !self.alphabet.is_row_like(self.trimmed(0));
        let may_be_row = |width: usize| {
            measure.cells == width || measure.spaced_cells == Some(width) || !is_prose && measure.may_have(width)
        };
        if outline.width.or(below).is_none_or(may_be_row) {
            return false;
        }
        let is_header = outline.rows == 0
            && self.width.value.is_none()
            && super::numbers::count_in(self.lines.get(0)).is_some()
            && measure.unknown > 0;
        let error = if is_header {
            let help = if self.options.bare {
                "leave out `--bare`, or remove the line".into()
            } else {
                format!("remove it: {}", self.layout_advice())
            };
            Diagnostic::new(Code::UnexpectedHeader, "this looks like a header, but the grid comes here").advise(help)
        } else if is_prose {
            Diagnostic::new(
                Code::StrayLine,
                format!("{} is not a row of the grid", quote(String::from_utf8_lossy(self.trimmed(0)))),
            )
            .advise("a grid holds only rows, with no titles or comments")
        } else {
            return false;
        };
        let error =
            error.label(self.whole_line(), format!("expected row {} of case {}", outline.rows + 1, self.number));
        self.report(error);
        outline.has_stray_line = true;
        self.lines.advance();
        true
    }

    pub(super) fn is_at_unfinished_line(&self) -> bool {
        self.lines.ending() == Ending::EndOfFile
    }
}
