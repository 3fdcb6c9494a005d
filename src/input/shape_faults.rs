//! Faults in a grid's shape. They are judged once the whole grid is seen, since only then can a wrong header be told
//! from wrong rows.

use super::{Lost, Reader};
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::{GlyphId, Part};
use crate::support::limits::{MAX_LINES_AFTER_ERROR, MAX_REPORTED};
use crate::support::{Limit, Meter};
use std::io::Read;

/// A row whose length is not the grid's width.
pub struct OddRow {
    pub row: usize,
    pub length: usize,
    pub excerpt: Excerpt,
}

/// The shape of the rows seen so far.
#[derive(Default)]
pub struct Outline {
    /// As stated, or else the first row's.
    pub width: Option<usize>,
    /// What fills a short row, if that is no fault.
    pub padding: Option<GlyphId>,
    /// Once a row has been short or has widened the grid, the number of cells up to the end of each.
    pub row_ends: Vec<u32>,
    pub rows: usize,
    pub cells: u64,
    pub last_length: Option<usize>,
    /// The first row's indentation, where the others should have the same.
    pub indent: Option<usize>,
    first_row: Option<Excerpt>,
    /// The first few of the `odd_count`.
    odd: Vec<OddRow>,
    odd_count: usize,
    odd_lengths_differ: bool,
    /// The last row is short, and the file ends in it.
    pub ends_mid_row: bool,
    pub first_extra: Option<Excerpt>,
    /// The line that ended the grid early.
    pub next_line: Option<Excerpt>,
    pub met_end: bool,
    pub has_stray_line: bool,
    /// The grid was not read to its end.
    pub was_abandoned: bool,
}

impl Outline {
    pub fn new(width: Option<usize>, padding: Option<GlyphId>) -> Self {
        Self { width, padding, last_length: width, ..Self::default() }
    }

    pub fn set_width(&mut self, width: usize, first_row: Excerpt) {
        self.width = Some(width);
        self.first_row = Some(first_row);
    }

    pub fn add_good_rows(&mut self, rows: usize) {
        self.rows += rows;
        self.cells += (rows * self.width.unwrap_or(0)) as u64;
        self.last_length = self.width;
    }

    /// Whether a row may have this length.
    pub fn admits(&self, length: usize) -> bool {
        let is_width_stated = self.first_row.is_none();
        self.width.is_none_or(|width| length == width || self.padding.is_some() && (length < width || !is_width_stated))
    }

    /// Adds a row of a length that is admitted. The width is known.
    #[inline]
    pub fn add_admitted_row(&mut self, length: usize, meter: &mut Meter) -> Result<(), Limit> {
        let width = self.width.unwrap_or(length);
        if length != width || !self.row_ends.is_empty() {
            let earlier = self.row_ends.len()..self.rows;
            meter.reserve(&mut self.row_ends, earlier.len() + 1)?;
            self.row_ends.extend(earlier.map(|row| ((row + 1) * width) as u32));
            let start = self.row_ends.last().copied().unwrap_or(0);
            self.row_ends.push(start.saturating_add(length as u32));
            self.width = Some(width.max(length));
            self.cells = (self.rows as u64).saturating_mul(width.max(length) as u64);
        }
        self.add_good_rows(1);
        Ok(())
    }

    /// Adds a row of any length. Its excerpt is asked for only if it may be reported.
    pub fn add_row(&mut self, length: usize, excerpt: impl FnOnce() -> Excerpt) {
        if self.width != Some(length) {
            self.odd_count += 1;
            self.odd_lengths_differ |= self.odd.first().is_some_and(|first| first.length != length);
            if self.odd.len() <= MAX_REPORTED {
                self.odd.push(OddRow { row: self.rows, length, excerpt: excerpt() });
            }
        }
        self.rows += 1;
        self.cells += length as u64;
        self.last_length = Some(length);
    }

    pub fn is_uneven(&self) -> bool {
        self.odd_count > 0
    }

    /// The first odd row, if they are of one length and fill layers of this height.
    pub fn odd_layers(&self, height: usize) -> Option<&OddRow> {
        let first = self.odd.first()?;
        let is_in_place = |(index, odd): (usize, &OddRow)| odd.row % height == index % height;
        let are_whole = self.odd_count.is_multiple_of(height) || self.was_abandoned;
        let fill_layers = are_whole && self.odd.iter().enumerate().all(is_in_place);
        (fill_layers && height > 1 && self.odd_count > 1 && !self.odd_lengths_differ).then_some(first)
    }

    /// Whether the odd rows are too many to be worth reading on for.
    pub fn is_hopeless(&self) -> bool {
        let may_be_one_mistake = !self.odd_lengths_differ && self.odd_count + 1 >= self.rows;
        self.odd_count > if may_be_one_mistake { MAX_LINES_AFTER_ERROR as usize } else { MAX_REPORTED }
    }
}

fn rows(number: usize) -> String {
    count(number, "row")
}

fn cells(number: usize) -> String {
    count(number, "cell")
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn judge_shape(&mut self, part: usize, mut outline: Outline) -> Result<(), Lost> {
        let is_short = outline.rows < self.height.value.unwrap_or(1);
        if !outline.is_uneven() && !is_short && outline.first_extra.is_none() {
            return Ok(());
        }
        if let Some(error) = self.wrong_header(&outline, outline.rows).or_else(|| self.misplaced_break(&outline)) {
            self.report(error);
            return Ok(());
        }
        let may_be_absent = |part: &Part| match part {
            Part::Holding { none, .. } => none.is_empty(),
            Part::Lines { .. } | Part::Put(_) => true,
            _ => false,
        };
        let more_was_due = is_short || !self.layout.parts[part + 1..].iter().all(may_be_absent);
        outline.ends_mid_row &= more_was_due;
        if outline.ends_mid_row {
            outline.odd.pop_if(|last| last.row + 1 == outline.rows);
        }
        self.report_odd_rows(&mut outline);

        let is_too_tall = self.height.value.is_some_and(|height| outline.rows > height);
        if outline.has_stray_line || self.size_is_lost || outline.was_abandoned && !is_too_tall {
            return if outline.met_end { Err(Lost) } else { Ok(()) };
        }
        let mut error = if let Some(extra) = outline.first_extra {
            self.too_many_rows(part, outline.rows, extra)
        } else if is_short && let Some(next) = outline.next_line {
            self.too_few_rows(outline.rows, next)
        } else if is_short || outline.ends_mid_row {
            outline.met_end = true;
            self.cut_off(&outline)
        } else {
            return Ok(());
        };
        if let Some(height) = self.height.value {
            error = error.label(self.height.excerpt(&self.file), format!("promises {}", rows(height)));
        }
        self.report(error);
        if outline.met_end { Err(Lost) } else { Ok(()) }
    }

    fn too_many_rows(&self, part: usize, found: usize, first_extra: Excerpt) -> Diagnostic {
        let height = self.height.value.unwrap_or(0);
        let message = format!("the grid of case {} has {}, but its height is {height}", self.number, rows(found));
        let label = match self.layout.read_part_after(part).map(|next| &self.layout.parts[next]) {
            Some(Part::Holding { .. }) => "a row where the held items belong",
            Some(_) => "a row where a line of numbers belongs",
            None => "a row after the end of the grid",
        };
        let help = format!("remove {}, or change the height to {found}", rows(found - height));
        Diagnostic::new(Code::ExtraRow, message).label(first_extra, label).advise(help)
    }

    fn too_few_rows(&self, found: usize, next_line: Excerpt) -> Diagnostic {
        let height = self.height.value.unwrap_or(1);
        let message = format!("the grid of case {} ends after {found} of {}", self.number, rows(height));
        let error =
            Diagnostic::new(Code::MissingRow, message).label(next_line, format!("expected row {} here", found + 1));
        if found == 0 {
            return error;
        }
        error.advise(format!("add {}, or change the height to {found}", rows(height - found)))
    }

    pub(super) fn cut_off(&self, outline: &Outline) -> Diagnostic {
        let grid = format!("the grid of case {}", self.number);
        let place = match outline.rows {
            0 => format!("before {grid}"),
            row if outline.ends_mid_row => format!("in the middle of {grid}, in row {row}"),
            row => format!("in the middle of {grid}, after {row} of {}", rows(self.height.value.unwrap_or(0))),
        };
        Diagnostic::new(Code::CutOff, format!("the file ends {place}"))
            .label(self.end_of_file(), "ends here")
            .advise("rows are missing; was the file cut short when it was copied?")
    }

    /// The rows agree with one another, and not with the header. The grid, or each layer, has `found` of them.
    pub(super) fn wrong_header(&self, outline: &Outline, found: usize) -> Option<Diagnostic> {
        let width = self.width.value?;
        let OddRow { length, excerpt, .. } = outline.odd.first()?;
        let is_swapped = !outline.was_abandoned && self.height.value == Some(*length) && found == width;
        if outline.odd_count < outline.rows || outline.odd_lengths_differ || outline.rows < 2 && !is_swapped {
            return None;
        }
        let subject = if self.layout.is_layered() { "each layer" } else { "the grid" };
        let shape = format!("{subject} of case {} has {} of {}", self.number, rows(found), cells(*length));
        let error = if is_swapped {
            let first_size = self.layout.fields().find(|field| field.sizes_grid())?;
            let name = if first_size.sets_height { "height" } else { "width" };
            Diagnostic::new(Code::SwappedSize, format!("{shape}: its height and width look swapped"))
                .advise(format!("the {name} comes first; exchange the two numbers"))
        } else {
            Diagnostic::new(Code::WrongSize, format!("{shape}, which is not the size stated"))
                .advise("correct the header, or the rows")
        };
        let mut labels = vec![(self.width.excerpt(&self.file), format!("the width; the grid's is {length}"))];
        if self.height.value.is_some_and(|height| height != found) && !self.height.is_same_as(&self.width) {
            labels.push((self.height.excerpt(&self.file), format!("the height; the grid's is {found}")));
        }
        labels.sort_by_key(|(excerpt, _)| (excerpt.marks[0].line, excerpt.marks[0].column));
        labels.push((excerpt.clone(), format!("every row has {}", cells(*length))));
        Some(labels.into_iter().fold(error, |error, (excerpt, text)| error.label(excerpt, text)))
    }

    /// All the cells are there, in too many or too few lines.
    fn misplaced_break(&self, outline: &Outline) -> Option<Diagnostic> {
        let (height, width) = self.height.value.zip(self.width.value)?;
        let OddRow { row, length, excerpt } = outline.odd.first()?;
        if outline.rows == height || outline.cells != (height * width) as u64 {
            return None;
        }
        let (fault, help) = if *length > width {
            ("runs on into the next", "break the line here")
        } else {
            ("is broken over two lines", "join the lines")
        };
        let error = Diagnostic::new(Code::RowLength, format!("row {} of case {} {fault}", row + 1, self.number))
            .label(excerpt.clone(), cells(*length))
            .label(self.width.excerpt(&self.file), format!("promises {} in a row", cells(width)));
        Some(error.advise(help))
    }

    /// What gave the grid its width.
    pub(super) fn standard_of_width(&self, outline: &Outline) -> (Excerpt, String) {
        let width = cells(outline.width.unwrap_or(0));
        match &outline.first_row {
            None => (self.width.excerpt(&self.file), format!("promises {width} in a row")),
            Some(first) => (first.clone(), format!("the first row has {width}")),
        }
    }

    pub(super) fn report_odd_rows(&mut self, outline: &mut Outline) {
        let mut odd = std::mem::take(&mut outline.odd);
        let mut width = outline.width.unwrap_or(0);
        let the_others_agree = outline.odd_count + 1 == outline.rows && odd.len() > 1 && !outline.odd_lengths_differ;
        let (standard, standard_label) = match outline.first_row.clone() {
            // Then it is the first row that is odd.
            Some(first) if the_others_agree => {
                let second = odd.swap_remove(0);
                odd = vec![OddRow { row: 0, length: width, excerpt: first }];
                width = second.length;
                (second.excerpt, format!("the other rows have {}", cells(width)))
            }
            _ => self.standard_of_width(outline),
        };
        for OddRow { row, length, excerpt } in odd {
            let difference = cells(length.abs_diff(width));
            let (label, mut help) = if length < width {
                (format!("{difference} short"), format!("add {difference} to the row"))
            } else {
                (format!("{difference} too many"), format!("remove {difference} from the row"))
            };
            if self.alphabet.glyphs.has(' ') {
                help += "; a space is a glyph here, so spaces at either end count";
            }
            let message =
                format!("row {} of case {} has {}, but the width is {width}", row + 1, self.number, cells(length));
            let error = Diagnostic::new(Code::RowLength, message).label(excerpt, label);
            self.report(error.label(standard.clone(), &standard_label).in_cell((row, length.min(width))).advise(help));
        }
    }
}
