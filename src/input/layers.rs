//! Reads a stack of grids as one tall grid, noting where its layers seem to end.

use super::layer_faults::Stack;
use super::rule_faults::rule_fault;
use super::shape_faults::Outline;
use super::{Lost, Reader, building};
use crate::model::{Case, Framing, GridStyle, Layers};
use std::io::Read;

/// Rows are counted up to twice those that are due, and this many more.
const MOST_EXTRA_ROWS: usize = 1000;

impl<R: Read> Reader<'_, R> {
    /// What is known of a stack before it is read. `None` for a flat grid.
    pub(super) fn expect_stack(&mut self, case: &Case) -> Result<Option<Stack>, Lost> {
        let layout = self.layout.clone();
        let depth = match &layout.layers {
            Layers::Flat => return Ok(None),
            Layers::Counted(_) if self.value_is_lost => return Err(Lost),
            Layers::Counted(_) if self.size_is_lost => None,
            Layers::All => None,
            Layers::Counted(count) => {
                let size = [self.height.value, self.width.value].map(|side| side.unwrap_or(1) as i64);
                let depth = building::layer_count(case, &layout.layers);
                match depth.and_then(|depth| building::topology_of(depth, size, count.rule)) {
                    Ok(topology) => topology.layers(),
                    Err(building::Flaw::Fault(fault)) => {
                        let error = rule_fault(self.rules, self.number, &fault);
                        return Err(self.give_up(error.label(self.end_of_file(), "the layers come after this")));
                    }
                    Err(flaw) => return self.report_flaw(flaw, case, self.place_of_depth()).and(Err(Lost)),
                }
            }
        };
        Ok(Some(Stack::new(depth, self.height.value, self.alphabet.style == GridStyle::Json)))
    }

    pub(super) fn stacked_rows(
        &mut self,
        part: usize,
        stack: &mut Stack,
        outline: &mut Outline,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let read = self.read_stacked_rows(part, stack, outline, case);
        if read.is_ok() {
            stack.end_run(outline.rows, || self.end_of_file());
        }
        read
    }

    fn read_stacked_rows(
        &mut self,
        part: usize,
        stack: &mut Stack,
        outline: &mut Outline,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let mut rows_due = stack.rows_due();
        loop {
            let is_short = rows_due.is_none_or(|due| outline.rows < due);
            if self.alphabet.style == GridStyle::Packed && outline.row_ends.is_empty() && is_short {
                self.bulk_rows(rows_due, outline, case)?;
            }
            self.check_area(outline)?;
            // With a stated size, the last row is known without waiting for the line after it.
            let is_full = rows_due.is_some_and(|due| outline.rows >= due);
            if is_full && !self.extra_layer_follows(part, outline) {
                return Ok(());
            }
            if self.is_at_break(stack, outline.rows) {
                stack.end_run(outline.rows, || self.end_of_file());
                if stack.height.is_none() && stack.depth == Some(stack.runs) {
                    rows_due = Some(outline.rows);
                    if !self.extra_layer_follows(part, outline) {
                        return Ok(());
                    }
                }
            }
            let is_between_layers = stack.is_between_layers(outline.rows);
            if is_between_layers && stack.depth.is_none() && self.is_past_the_stack(part, outline) {
                return Ok(());
            }
            if !self.skip_blank(is_between_layers.into())? {
                outline.met_end = true;
                return Ok(());
            }
            if rows_due == Some(outline.rows) {
                outline.first_extra = Some(self.whole_line());
            } else if rows_due.is_some_and(|due| outline.rows > 2 * due + MOST_EXTRA_ROWS) {
                return Err(Lost);
            }
            if !self.take_row(part, outline, case)? {
                return Ok(());
            }
        }
    }

    /// Whether the next line is a blank one after a row. A comment does not break a layer of a stated height.
    fn is_at_break(&mut self, stack: &Stack, rows: usize) -> bool {
        let is_blank = rows > 0 && self.lines.load(0) && self.trimmed(0).is_empty();
        is_blank && (stack.height.is_none() || stack.is_between_layers(rows) || !self.lines.is_comment(0))
    }

    fn extra_layer_follows(&mut self, part: usize, outline: &Outline) -> bool {
        let may_be_next_case =
            self.layout.framing != Framing::Single && self.case_opens_with_grid() && self.is_last_part(part);
        !may_be_next_case && self.extra_row_follows(part, outline)
    }

    /// Whether the next line that is not blank is what follows the grid, and no row of it.
    fn is_past_the_stack(&mut self, part: usize, outline: &Outline) -> bool {
        let Some(line) = self.content_from(0) else { return false };
        self.fits_after(part, line) && !(self.is_row_like(line) && Some(self.measure(line).cells) == outline.width)
    }
}
