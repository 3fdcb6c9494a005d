//! Faults in the shape of a stack: layers of unequal size, too few of them, or too many.

use super::shape_faults::Outline;
use super::{Lost, Reader};
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::Layers;
use std::io::Read;

/// Rows that stand together: between blank lines, or in one JSON array. With a stated height, rows of text need no blank
/// line between layers, so one run may be several.
struct Run {
    rows_before: usize,
    rows: usize,
    end: Excerpt,
}

/// What is stated of a stack, and the runs of rows seen so far.
#[derive(Default)]
pub struct Stack {
    pub depth: Option<usize>,
    pub height: Option<usize>,
    is_json: bool,
    pub runs: usize,
    /// The rows of the runs that have ended.
    rows: usize,
    first: Option<Run>,
    /// The first that is not whole layers.
    odd: Option<Run>,
    runs_differ: bool,
}

impl Stack {
    pub fn new(depth: Option<usize>, height: Option<usize>, is_json: bool) -> Self {
        Self { depth, height, is_json, ..Self::default() }
    }

    pub fn rows_due(&self) -> Option<usize> {
        Some(self.depth? * self.height?)
    }

    /// As stated, or else the first layer's.
    pub fn layer_height(&self) -> Option<usize> {
        self.height.or(self.first.as_ref().map(|first| first.rows))
    }

    pub fn is_between_layers(&self, rows: usize) -> bool {
        rows > 0 && self.height.map_or(rows == self.rows, |height| rows.is_multiple_of(height))
    }

    /// Ends a run, if there is one, after so many rows of the stack. Its place is asked for only if it may be reported.
    pub fn end_run(&mut self, all_rows: usize, end: impl Fn() -> Excerpt) {
        let (rows_before, rows) = (self.rows, all_rows - self.rows);
        if rows == 0 {
            return;
        }
        let run = || Run { rows_before, rows, end: end() };
        let first_rows = self.first.get_or_insert_with(run).rows;
        let is_whole = match self.height {
            Some(height) if !self.is_json => rows.is_multiple_of(height),
            height => rows == height.unwrap_or(first_rows),
        };
        if !is_whole {
            self.odd.get_or_insert_with(run);
        }
        self.runs_differ |= rows != first_rows;
        self.runs += 1;
        self.rows = all_rows;
    }

    /// The rows of each layer, if the file itself shows them all to be alike.
    fn shown_height(&self) -> Option<usize> {
        let rows = self.first.as_ref()?.rows;
        // A blank line after every row is double spacing.
        let runs_are_layers = self.is_json || self.height.is_none() || self.runs > 1 && rows > 1;
        (runs_are_layers && !self.runs_differ).then_some(rows)
    }

    /// The rows of a layer, where the header cannot be trusted.
    fn likely_height(&self, rows: usize) -> Option<usize> {
        let by_depth = self.depth.filter(|&depth| rows.is_multiple_of(depth)).map(|depth| rows / depth);
        self.shown_height().or(by_depth).or(self.layer_height())
    }
}

fn layers(number: usize) -> String {
    count(number, "layer")
}

fn rows(number: usize) -> String {
    count(number, "row")
}

impl<R: Read> Reader<'_, R> {
    pub(super) fn judge_stack(&mut self, stack: &Stack, mut outline: Outline) -> Result<(), Lost> {
        let errors = self.findings.errors();
        if outline.is_uneven() {
            let by_header = stack.likely_height(outline.rows).and_then(|height| self.wrong_header(&outline, height));
            match by_header.or_else(|| self.layer_of_other_width(stack, &outline)) {
                Some(error) => self.report(error),
                None => self.report_odd_rows(&mut outline),
            }
        }
        let is_unsure = self.findings.errors() > errors
            || outline.has_stray_line
            || self.size_is_lost
            || outline.was_abandoned && outline.first_extra.is_none();
        if !is_unsure && let Some(error) = self.stack_fault(stack, &outline) {
            self.report(error);
        }
        let has_failed = is_unsure || self.findings.errors() > errors;
        if has_failed && outline.met_end { Err(Lost) } else { Ok(()) }
    }

    fn stack_fault(&self, stack: &Stack, outline: &Outline) -> Option<Diagnostic> {
        let Some(height) = stack.layer_height().filter(|_| outline.rows > 0) else {
            return Some(self.too_few_layers(stack, outline, 0));
        };
        let is_double_spaced = !stack.is_json && !stack.runs_differ && stack.runs == outline.rows;
        if let Some(odd) = &stack.odd {
            if let Some(shown) = stack.shown_height() {
                return Some(self.wrong_layer_height(stack, shown, odd));
            }
            let is_one_run = !stack.is_json && stack.runs == 1 || is_double_spaced;
            if !is_one_run {
                return Some(self.odd_layer(stack, height, odd));
            }
        }
        let found = outline.rows / height;
        match (stack.depth, &outline.first_extra) {
            (Some(depth), Some(extra)) => Some(self.too_many_layers(depth, height, outline, extra)),
            _ if !outline.rows.is_multiple_of(height) => Some(self.unfinished_layer(stack, height, outline)),
            (Some(depth), _) if found < depth => Some(self.too_few_layers(stack, outline, found)),
            _ => None,
        }
    }

    /// Where the number of layers was read, or else the last line before them.
    pub(super) fn place_of_depth(&self) -> Excerpt {
        if self.depth.value.is_some() { self.depth.excerpt(&self.file) } else { self.end_of_file() }
    }

    fn with_depth(&self, error: Diagnostic, depth: Option<usize>) -> Diagnostic {
        let (Some(depth), Layers::Counted(formula)) = (depth, &self.layout.layers) else { return error };
        let place = if self.depth.value.is_some() { self.place_of_depth() } else { self.rules.excerpt(formula.rule) };
        error.label(place, format!("promises {}", layers(depth)))
    }

    fn with_height(&self, error: Diagnostic, height: usize) -> Diagnostic {
        error.label(self.height.excerpt(&self.file), format!("promises {} in a layer", rows(height)))
    }

    /// Where the next row was looked for.
    fn place_after(&self, outline: &Outline) -> Excerpt {
        outline.next_line.clone().unwrap_or_else(|| self.end_of_file())
    }

    /// The layers agree with one another, and not with the header.
    fn wrong_layer_height(&self, stack: &Stack, shown: usize, first: &Run) -> Diagnostic {
        let height = stack.height.unwrap_or(shown);
        let shape = format!("case {} has {} of {}", self.number, layers(stack.runs), rows(shown));
        let error = if stack.depth == Some(shown) && stack.runs == height && self.depth.value.is_some() {
            let error = Diagnostic::new(Code::SwappedSize, format!("{shape}: its height and depth look swapped"));
            self.with_depth(error.advise("exchange the two numbers"), stack.depth)
        } else {
            Diagnostic::new(Code::WrongSize, format!("{shape}, but its height is {height}"))
                .advise(format!("the height is that of one layer; change it to {shown}, or correct the layers"))
        };
        self.with_height(error.label(first.end.clone(), format!("layer 1 ends here, after {}", rows(shown))), height)
    }

    fn odd_layer(&self, stack: &Stack, height: usize, odd: &Run) -> Diagnostic {
        // A long run of text is whole layers and then a short one.
        let whole =
            if stack.height.is_some() && !stack.is_json && odd.rows >= 2 * height { odd.rows / height } else { 0 };
        let (layer, found) = (odd.rows_before / height + whole + 1, odd.rows - whole * height);
        let standard = if stack.height.is_some() { "the height is" } else { "the first has" };
        let message = format!("layer {layer} of case {} has {}, but {standard} {height}", self.number, rows(found));
        let difference = rows(found.abs_diff(height));
        let help = match (found < height, stack.is_json) {
            (true, true) => format!("add {difference} to the layer"),
            (true, false) => format!("add {difference} to the layer, or remove a blank line that stands within it"),
            (false, false) if found.is_multiple_of(height) => "put a blank line between each two layers".into(),
            (false, _) => format!("remove {difference} from the layer"),
        };
        let error = Diagnostic::new(Code::LayerSize, message)
            .label(odd.end.clone(), format!("layer {layer} ends here"))
            .advise(help);
        match &stack.first {
            Some(first) if stack.height.is_none() => {
                error.label(first.end.clone(), format!("layer 1 ends here, after {}", rows(height)))
            }
            _ => self.with_height(error, height),
        }
    }

    /// Nothing parts the layers, so it cannot be told which is short.
    fn unfinished_layer(&self, stack: &Stack, height: usize, outline: &Outline) -> Diagnostic {
        let (found, row, layer) = (rows(outline.rows), outline.rows % height + 1, outline.rows / height + 1);
        let (wanted, lacking) = match stack.depth {
            Some(depth) => (
                format!("but {} of {} need {}", layers(depth), rows(height), depth * height),
                depth * height - outline.rows,
            ),
            None => (format!("which is no whole number of layers of {height}"), layer * height - outline.rows),
        };
        let error =
            Diagnostic::new(Code::MissingRow, format!("the grid of case {} has {found}, {wanted}", self.number))
                .label(self.place_after(outline), format!("expected row {row} of layer {layer}"))
                .advise(format!("add {}, or correct the height, which is that of one layer", rows(lacking)));
        self.with_height(error, height)
    }

    fn too_few_layers(&self, stack: &Stack, outline: &Outline, found: usize) -> Diagnostic {
        let (grid, depth) = (format!("the grid of case {}", self.number), stack.depth.unwrap_or(1));
        if found == 0 && outline.met_end {
            return self.cut_off(outline);
        }
        let mut error = Diagnostic::new(Code::MissingLayer, format!("{grid} ends after {found} of {}", layers(depth)))
            .label(self.place_after(outline), format!("expected layer {}", found + 1));
        if found == 1 && !stack.is_json && outline.rows.is_multiple_of(depth) {
            error = error.advise(match stack.height {
                Some(_) => "the height is that of one layer, and not of the whole stack",
                None => "with no height stated, only a blank line ends a layer; put one between each two",
            });
        }
        if found > 0 {
            error = error.advise(format!("add {}, or change their number to {found}", layers(depth - found)));
        }
        self.with_depth(error, stack.depth)
    }

    fn too_many_layers(&self, depth: usize, height: usize, outline: &Outline, extra: &Excerpt) -> Diagnostic {
        let (grid, found) = (format!("the grid of case {}", self.number), outline.rows / height);
        let (code, message, help) = if outline.was_abandoned {
            (Code::ExtraLayer, format!("{grid} goes on past its {}", layers(depth)), "remove the rest".into())
        } else if outline.rows.is_multiple_of(height) {
            let help = format!("remove {}, or change their number to {found}", layers(found - depth));
            (Code::ExtraLayer, format!("{grid} has {}, but should have {depth}", layers(found)), help)
        } else {
            let due = format!("{} of {} need only {}", layers(depth), rows(height), depth * height);
            let help = format!("remove {}", rows(outline.rows - depth * height));
            (Code::ExtraRow, format!("{grid} has {}, but {due}", rows(outline.rows)), help)
        };
        let error = Diagnostic::new(code, message).label(extra.clone(), "after the last layer").advise(help);
        self.with_depth(error, Some(depth))
    }

    /// The rows of a layer agree with one another, and not with the width. That is one mistake.
    fn layer_of_other_width(&self, stack: &Stack, outline: &Outline) -> Option<Diagnostic> {
        let (height, width) = stack.layer_height().zip(outline.width)?;
        let odd = outline.odd_layers(height)?;
        let (layer, found) = (odd.row / height + 1, count(odd.length, "cell"));
        let message = format!("layer {layer} of case {} is {found} wide, but the width is {width}", self.number);
        let (standard, label) = self.standard_of_width(outline);
        let error = Diagnostic::new(Code::LayerSize, message)
            .label(odd.excerpt.clone(), format!("each row of the layer has {found}"))
            .label(standard, label);
        Some(error.in_cell((odd.row, odd.length.min(width))).advise("all the layers of a stack are of one size"))
    }
}
