//! Faults in a grid's shape. They are judged once the whole grid is seen, since only then can a wrong header be told
//! from wrong rows.

use super::{Lost, Reader};
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::Part;
use crate::support::limits::MAX_REPORTED;
use std::io::Read;

/// The shape of the rows seen so far.
#[derive(Default)]
pub struct Outline {
    /// As stated, or else the first row's.
    pub width: Option<usize>,
    pub rows: usize,
    pub cells: u64,
    pub last_length: Option<usize>,
    first_row: Option<Excerpt>,
    /// The first few rows of another length: index, length and place.
    odd: Vec<(usize, usize, Excerpt)>,
    odd_count: usize,
    odd_lengths_differ: bool,
    /// The last row is short, and the file ends in it.
    unfinished: bool,
    pub first_extra: Option<Excerpt>,
    /// The line that ended the grid early.
    pub next_line: Option<Excerpt>,
    pub met_end: bool,
    pub has_stray_line: bool,
}

impl Outline {
    pub fn new(width: Option<usize>) -> Self {
        Self { width, last_length: width, ..Self::default() }
    }

    pub fn set_width(&mut self, width: usize, first_row: Excerpt) {
        (self.width, self.first_row) = (Some(width), Some(first_row));
    }

    pub fn add_good_rows(&mut self, rows: usize) {
        self.rows += rows;
        self.cells += (rows * self.width.unwrap_or(0)) as u64;
        self.last_length = self.width;
    }

    pub fn wants_excerpt(&self) -> bool {
        self.odd.len() <= MAX_REPORTED
    }

    pub fn add_odd_row(&mut self, length: usize, excerpt: Option<Excerpt>, at_end_of_file: bool) {
        self.odd_lengths_differ |= self.odd.first().is_some_and(|first| first.1 != length);
        self.odd.extend(excerpt.map(|excerpt| (self.rows, length, excerpt)));
        self.unfinished = at_end_of_file && Some(length) < self.width;
        (self.rows, self.odd_count, self.cells) = (self.rows + 1, self.odd_count + 1, self.cells + length as u64);
        self.last_length = Some(length);
    }

    pub fn is_uneven(&self) -> bool {
        self.odd_count > 0
    }

    /// Whether the odd rows are too many to be worth reading on for.
    pub fn is_hopeless(&self) -> bool {
        self.odd_count > MAX_REPORTED && (self.odd_lengths_differ || self.odd_count + 1 < self.rows)
            || self.odd_count as u64 > crate::support::limits::MAX_LINES_AFTER_ERROR
    }
}

impl<R: Read> Reader<'_, R> {
    /// Reports what is wrong with the shape. `whole` says whether the grid was read to its end.
    pub(super) fn judge_shape(&mut self, index: usize, mut outline: Outline, whole: bool) -> Result<(), Lost> {
        let (height, case) = (self.height.value, self.number);
        let is_short = height.map_or(outline.rows == 0, |height| outline.rows < height);
        if !outline.is_uneven() && !is_short && outline.first_extra.is_none() {
            return Ok(());
        }
        let ended = if outline.met_end { Err(Lost) } else { Ok(()) };
        if let Some(error) = self.wrong_header(&outline, whole).or_else(|| self.misplaced_break(&outline)) {
            self.report(error);
            return Ok(());
        }
        let more_was_due = is_short
            || self.layout.parts[index + 1..]
                .iter()
                .any(|part| !matches!(part, Part::Holding { none, .. } if none.is_empty()));
        let cut_in_row = outline.unfinished && more_was_due;
        if cut_in_row {
            outline.odd.pop_if(|last| last.0 + 1 == outline.rows);
        }
        self.odd_rows(&mut outline);
        let rows = |rows: usize| count(rows, "row");
        let (error, stated) = match (outline.first_extra, outline.next_line) {
            _ if outline.has_stray_line
                || self.size_is_lost
                || !whole && height.is_none_or(|height| outline.rows <= height) =>
            {
                return ended;
            }
            (Some(extra), _) => {
                let message = format!(
                    "the grid of case {case} has {}, but its height is {}",
                    rows(outline.rows),
                    height.unwrap_or(0)
                );
                let instead = match self.layout.parts.get(index + 1) {
                    Some(Part::Holding { .. }) => "a row where the held items belong",
                    Some(_) => "a row where a line of numbers belongs",
                    None => "a row after the end of the grid",
                };
                let help = format!(
                    "remove {}, or change the height to {}",
                    rows(outline.rows - height.unwrap_or(0)),
                    outline.rows
                );
                (Diagnostic::new(Code::ExtraRow, message).label(extra, instead).advise(help), height)
            }
            (_, Some(next)) if is_short => {
                let message =
                    format!("the grid of case {case} ends after {} of {}", outline.rows, rows(height.unwrap_or(1)));
                let help = (outline.rows > 0).then(|| {
                    format!(
                        "add {}, or change the height to {}",
                        rows(height.unwrap_or(1) - outline.rows),
                        outline.rows
                    )
                });
                (
                    Diagnostic::new(Code::MissingRow, message)
                        .label(next, format!("expected row {} here", outline.rows + 1))
                        .advise_if(help),
                    height,
                )
            }
            _ if is_short || cut_in_row => {
                let message = match (outline.rows, cut_in_row) {
                    (0, _) => format!("the file ends before the grid of case {case}"),
                    (row, true) => format!("the file ends in the middle of the grid of case {case}, in row {row}"),
                    (row, false) => format!(
                        "the file ends in the middle of the grid of case {case}, after {row} of {}",
                        rows(height.unwrap_or(0))
                    ),
                };
                let error =
                    Diagnostic::new(Code::CutOff, message).label(self.lines.excerpt_of_end(&self.file), "ends here");
                outline.met_end = true;
                (error.advise("rows are missing; was the file cut short when it was copied?"), height)
            }
            _ => return Ok(()),
        };
        self.report(stated.into_iter().fold(error, |error, height| {
            error.label(self.height.excerpt(&self.file), format!("promises {}", rows(height)))
        }));
        if outline.met_end { Err(Lost) } else { Ok(()) }
    }

    /// The rows agree with one another, and not with the header.
    fn wrong_header(&self, outline: &Outline, whole: bool) -> Option<Diagnostic> {
        let (width, length) = (self.width.value?, outline.odd.first()?.1);
        let swapped = whole && self.height.value == Some(length) && outline.rows == width;
        if outline.odd_count < outline.rows || outline.odd_lengths_differ || outline.rows < 2 && !swapped {
            return None;
        }
        let shape =
            format!("the grid of case {} has {} of {}", self.number, count(outline.rows, "row"), count(length, "cell"));
        let (height_label, width_label) =
            (format!("the grid's is {}", outline.rows), format!("the grid's is {length}"));
        let error = if swapped {
            let order = self
                .layout
                .fields()
                .find(|field| field.sizes_grid())
                .map_or("", |field| if field.sets_height { "height" } else { "width" });
            Diagnostic::new(Code::SwappedSize, format!("{shape}: its height and width look swapped"))
                .advise(format!("the {order} comes first; exchange the two numbers"))
        } else {
            Diagnostic::new(Code::WrongSize, format!("{shape}, which is not the size stated"))
                .advise("correct the header, or the rows")
        };
        let mut labels = vec![(self.width.excerpt(&self.file), format!("the width; {width_label}"))];
        if self.height.value.is_some_and(|height| height != outline.rows) && !self.height.is_same_as(&self.width) {
            labels.push((self.height.excerpt(&self.file), format!("the height; {height_label}")));
        }
        labels.sort_by_key(|(excerpt, _)| (excerpt.marks[0].line, excerpt.marks[0].column));
        labels.push((outline.odd[0].2.clone(), format!("every row has {}", count(length, "cell"))));
        Some(labels.into_iter().fold(error, |error, (excerpt, text)| error.label(excerpt, text)))
    }

    /// All the cells are there, in too many or too few lines.
    fn misplaced_break(&self, outline: &Outline) -> Option<Diagnostic> {
        let (height, width, (row, length, excerpt)) = (self.height.value?, self.width.value?, outline.odd.first()?);
        (outline.rows != height && outline.cells == (height * width) as u64).then(|| {
            let (fault, help) = if *length > width {
                ("runs on into the next", "break the line here")
            } else {
                ("is broken over two lines", "join the lines")
            };
            Diagnostic::new(Code::RowLength, format!("row {} of case {} {fault}", row + 1, self.number))
                .label(excerpt.clone(), count(length, "cell"))
                .label(self.width.excerpt(&self.file), format!("promises {} in a row", count(width, "cell")))
                .advise(help)
        })
    }

    fn odd_rows(&mut self, outline: &mut Outline) {
        let mut width = outline.width.unwrap_or(0);
        let (mut standard, mut standard_label) = match &outline.first_row {
            Some(first) => (first.clone(), format!("the first row has {}", count(width, "cell"))),
            None => (self.width.excerpt(&self.file), format!("promises {} in a row", count(width, "cell"))),
        };
        // If all the other rows agree, it is the first that is odd.
        if outline.first_row.is_some()
            && outline.odd_count + 1 == outline.rows
            && outline.odd.len() > 1
            && !outline.odd_lengths_differ
        {
            let (_, length, second) = std::mem::replace(&mut outline.odd, vec![(0, width, standard)]).swap_remove(0);
            (width, standard, standard_label) =
                (length, second, format!("the other rows have {}", count(length, "cell")));
        }
        for (row, length, excerpt) in outline.odd.drain(..) {
            let message = format!(
                "row {} of case {} has {}, but the width is {width}",
                row + 1,
                self.number,
                count(length, "cell")
            );
            let cells = count(length.abs_diff(width), "cell");
            let (label, mut help) = if length < width {
                (format!("{cells} short"), format!("add {cells} to the row"))
            } else {
                (format!("{cells} too many"), format!("remove {cells} from the row"))
            };
            if self.alphabet.glyphs.has(' ') {
                help += "; a space is a glyph here, so spaces at either end count";
            }
            let error = Diagnostic::new(Code::RowLength, message)
                .label(excerpt, label)
                .label(standard.clone(), &standard_label);
            self.report(error.in_cell((row, length.min(width))).advise(help));
        }
    }
}
