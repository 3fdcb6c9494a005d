//! The parts of a case that build its grid: `grid of`, `repeated`, `lines` and `put`.

use super::building::{self, Flaw, Named};
use super::findings::Mistake;
use super::rule_faults::{cell_label, no_tile, rule_fault};
use super::{Lost, Reader, cell_excerpt};
use crate::diagnostic::words::{count, quote};
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::{Case, Cell, Filling, Formula, Framing, LineField, Problem, Put, RuleId, Topology};
use crate::support::limits::MAX_CELLS;
use crate::support::{Limit, Meter};
use std::io::Read;

impl<R: Read> Reader<'_, R> {
    pub(super) fn filled(
        &mut self,
        filling: &Filling,
        size: Option<&[Formula; 2]>,
        rule: RuleId,
        case: &mut Case,
    ) -> Result<(), Lost> {
        if size.is_some() {
            // They were only numbers to work the size out from.
            self.height.value = None;
            self.width.value = None;
        }
        if !self.value_is_lost && !self.size_is_lost {
            let table = &self.rules.table;
            self.has_grid = self.build(case, |case, meter| building::fill(table, case, filling, size, rule, meter))?;
            case.origin.size = case.grid.topology;
        }
        Ok(())
    }

    /// Takes a grid that was read with no fault.
    pub(super) fn accept_grid(&mut self, case: &mut Case) -> Result<(), Lost> {
        case.origin.size = case.grid.topology;
        building::set_size_names(case);
        self.has_grid = match &self.layout.clone().repeats {
            Some(repeats) => {
                !self.value_is_lost && self.build(case, |case, meter| building::repeat(case, repeats, meter))?
            }
            None => true,
        };
        Ok(())
    }

    pub(super) fn put(&mut self, put: &Put, case: &mut Case) -> Result<(), Lost> {
        if self.has_grid && !self.value_is_lost {
            let table = &self.rules.table;
            self.has_grid = self.build(case, |case, meter| building::put(table, case, put, &[], meter))?;
        }
        Ok(())
    }

    /// Takes a step that has no line of its own, and says whether it went well.
    fn build(
        &mut self,
        case: &mut Case,
        step: impl FnOnce(&mut Case, &mut Meter) -> Result<(), Flaw>,
    ) -> Result<bool, Lost> {
        let Err(flaw) = self.metered(|meter| step(case, meter)) else { return Ok(true) };
        let cell = match flaw {
            Flaw::Fault(fault) if self.has_grid && !fault.cell.is_outside() => fault.cell,
            Flaw::NoTile { cell, .. } if self.has_grid => cell,
            _ => Cell(0),
        };
        let place = cell_excerpt(&self.rules.table, case, cell);
        self.report_flaw(flaw, case, place).map(|()| false)
    }

    /// Runs `work` in the time that the case has left. The cells that it makes must fit the allowance, but like those
    /// that are read, they are not kept on its account.
    pub(super) fn metered<T>(&mut self, work: impl FnOnce(&mut Meter) -> T) -> T {
        match self.options.allowance.timeout.map(|timeout| timeout.saturating_sub(self.time_spent())) {
            Some(time_left) => self.lines.meter.within(time_left, |meter| meter.borrowing(work)),
            None => self.lines.meter.borrowing(work),
        }
    }

    pub(super) fn listed(
        &mut self,
        part: usize,
        count: Option<&Formula>,
        fields: &[LineField],
        put: &Put,
        case: &mut Case,
    ) -> Result<(), Lost> {
        let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        self.lines.longest_row = None;
        self.brackets = Default::default();
        let wanted = count.map(|count| self.line_count(count, case)).transpose()?;
        let mut may_put = self.has_grid && !self.value_is_lost;
        let mut locals = vec![0; 1 + fields.len()];
        let mut index = 0;
        while self.another_line_follows(part, index, wanted, &names, put.rule)? {
            index += 1;
            locals[0] = index as i64;
            let mut numbers_read = 0;
            let is_own_line = self.is_line_of_its_own(names.len());
            let mut accept = |this: &mut Self, field: usize, value, token| {
                locals[1 + field] = value;
                this.check_strict_range(names[field], value, fields[field].bounds, token);
                numbers_read += 1;
                // While the last number is still on the next line, for an error to point at.
                if numbers_read == names.len() && may_put {
                    let table = &this.rules.table;
                    if let Err(flaw) = this.metered(|meter| building::put(table, case, put, &locals, meter)) {
                        let place = if is_own_line { this.whole_line() } else { this.token_excerpt(token) };
                        may_put = this.report_flaw(flaw, case, place).is_ok();
                        this.is_finished |= !may_put;
                    }
                }
            };
            if is_own_line {
                self.number_line(&names, Some(put.rule), &mut accept);
                self.pass_line();
            } else {
                self.spread_numbers(part, &names, put.rule, &mut accept)?;
            }
            if self.is_finished {
                return Err(Lost);
            }
        }
        Ok(())
    }

    /// Without the count, nothing says where the lines end.
    fn line_count(&mut self, count: &Formula, case: &Case) -> Result<u64, Lost> {
        let is_unsure = self.value_is_lost || !self.has_grid && count.expr.reads(|term| term.is_size());
        if is_unsure && count.expr.constant().is_none() {
            return Err(Lost);
        }
        building::line_count(case, count).map_err(|fault| {
            let (place, label) = (self.end_of_file(), "the lines come after this");
            self.give_up(match fault.problem {
                Problem::NegativeAmount(lines) => {
                    Diagnostic::new(Code::BadSize, format!("the number of lines is {lines}, but cannot be below 0"))
                        .label(place, label)
                        .label(self.rules.excerpt(fault.rule), "their number")
                }
                _ => rule_fault(self.rules, self.number, &fault).label(place, label),
            })
        })
    }

    /// Moves to the line after the first `done` of a `lines`, and says whether there is one.
    fn another_line_follows(
        &mut self,
        part: usize,
        done: u64,
        wanted: Option<u64>,
        names: &[&str],
        rule: RuleId,
    ) -> Result<bool, Lost> {
        let Some(wanted) = wanted else {
            return if done == 0 { self.open_list_begins(part) } else { self.open_list_goes_on() };
        };
        if done == wanted {
            if wanted == 0 && self.parts_may_share_lines() && self.arrived_content_from(0) == Some(0) {
                self.pass_empty_list();
            }
            return Ok(false);
        }
        let what = || format!("line {} of its {} of {}", done + 1, count(wanted, "line"), quote(names.join(" ")));
        let help = || Some(format!("add {}, or correct their number", count(wanted - done, "line")));
        if !self.skip_spaces(if done == 0 { self.blanks_before(part) } else { 0 })? {
            return Err(self.missing_at_end(&what(), rule, help()));
        }
        Ok(true)
    }

    /// Whether a `lines all` has any line. Blank lines above it are skipped, unless what they lead to comes after it.
    fn open_list_begins(&mut self, part: usize) -> Result<bool, Lost> {
        let ending_grid = self.blanks_before(part);
        let mut blanks = 0;
        while self.lines.load(0) && self.lines.is_comment(0) || blanks < ending_grid && self.is_blank_above_blank() {
            blanks += usize::from(!self.lines.is_comment(0));
            self.findings.check_patience(self.lines.distance())?;
            self.pass_line_of_json();
        }
        let more_may_follow = !self.is_last_part(part) || self.layout.framing != Framing::Single;
        if more_may_follow && let Some(line @ 1..) = self.content_from(0) {
            let is_ended = blanks + line > ending_grid;
            if !self.fits(part, line) || is_ended && self.fits_after(part, line) {
                return Ok(false);
            }
        }
        Ok(self.skip_spaces(ending_grid.saturating_sub(blanks))? && !self.pass_empty_list())
    }

    fn is_blank_above_blank(&mut self) -> bool {
        (0..2).all(|line| self.lines.load(line) && self.lines.get(line).trim_ascii().is_empty())
    }

    fn open_list_goes_on(&mut self) -> Result<bool, Lost> {
        self.findings.check_patience(self.lines.distance())?;
        if self.brackets.deepest > 1 && self.brackets.open == 0 {
            return Ok(false);
        }
        if !self.lines.load(0) {
            return self.check_stream().map(|()| false);
        }
        Ok(!self.trimmed(0).trim_ascii().is_empty() && !self.is_closing_fence(0))
    }

    /// Fails if the allowance has run out.
    pub(super) fn report_flaw(&mut self, flaw: Flaw, case: &Case, place: Excerpt) -> Result<(), Lost> {
        let (rules, number) = (self.rules, self.number);
        let mut cell = Cell::OUTSIDE;
        let by_rule = |error: Diagnostic, rule: RuleId| error.label(rules.excerpt(rule), "this rule");
        let (error, rule) = match flaw {
            Flaw::Limit(limit) => return Err(self.out_of_allowance(limit, place)),
            Flaw::Fault(fault) => {
                cell = fault.cell;
                (rule_fault(rules, number, &fault), None)
            }
            Flaw::NoTile { number, cell: at, rule } => {
                cell = at;
                (no_tile(&rules.table, number), Some(rule))
            }
            Flaw::NoCells { size: [rows, columns], rule } => {
                let message = format!("this comes to {rows} by {columns}, but each must be at least 1");
                (Diagnostic::new(Code::BadSize, message).advise("correct the numbers, or the rule"), Some(rule))
            }
            Flaw::NoLayers { depth, rule } => {
                let message = format!("the number of layers is {depth}, but must be at least 1");
                (Diagnostic::new(Code::BadSize, message), Some(rule))
            }
            Flaw::TooLarge { depth, size: [rows, columns], rule } => {
                let grid = depth.map_or("a grid".into(), |depth| format!("a stack of {}", count(depth, "layer")));
                let message = format!("{grid} of {rows} by {columns} is past the limit of {MAX_CELLS} cells in a case");
                (Diagnostic::new(Code::TooLarge, message).advise("correct the numbers, or the rule"), Some(rule))
            }
            Flaw::OffGrid { named, rule } => (off_grid(named, case.grid.topology), Some(rule)),
        };
        let mistake = match flaw {
            Flaw::NoTile { number, .. } => Mistake::UnknownNumber(number),
            _ => Mistake::Any(error.kind()),
        };
        self.report_once(mistake, |_| {
            let error = if cell.is_outside() {
                error.label(place, format!("in case {number}"))
            } else {
                let coordinates = case.grid.topology.coordinates(cell);
                error.label(place, cell_label(number, coordinates)).in_cell(coordinates)
            };
            rule.into_iter().fold(error, by_rule)
        });
        Ok(())
    }

    pub(super) fn out_of_allowance(&mut self, limit: Limit, place: Excerpt) -> Lost {
        let (what, flag) = if limit == Limit::Time { ("time", "--timeout") } else { ("memory", "--max-memory") };
        let message = format!("building the grid of case {} needs more {what} than it may have", self.number);
        let error = Diagnostic::new(Code::TooLarge, message).label(place, "gave up here");
        self.give_up(error.advise(format!("raise `{flag}`")))
    }
}

/// The size of a grid, for one who has named a cell off it.
pub fn extent(topology: Topology) -> String {
    let layers = topology.layers().map_or(String::new(), |depth| format!("{} of ", count(depth, "layer")));
    let (rows, cells) = (count(topology.rows(), "row"), count(topology.width, "cell"));
    format!("the grid has {layers}{rows} of {cells}, counted here from 1")
}

fn off_grid(named: Named, topology: Topology) -> Diagnostic {
    let Named { layer, row, column } = named;
    let error = Diagnostic::new(Code::OffGrid, format!("{named} is off the grid")).advise(extent(topology));
    let mut given = Vec::from_iter(layer.into_iter().chain([row, column]));
    let mut sizes = Vec::from_iter(topology.layers().into_iter().chain([topology.rows(), topology.width]));
    given.sort_unstable();
    sizes.sort_unstable();
    let fits_in_another_order = given.iter().zip(sizes).all(|(part, size)| (1..=size as i64).contains(part));
    let (from_zero, order) = match layer {
        None => ("(r + 1, c + 1)", "the row comes first in `at (ROW, COLUMN)`; are the two exchanged?"),
        Some(_) => ("(z + 1, y + 1, x + 1)", "the order is `at (LAYER, ROW, COLUMN)`; are some exchanged?"),
    };
    if given.contains(&0) {
        error.advise(format!("if the input counts from 0, add 1 in the rules, as in `at {from_zero}`"))
    } else if fits_in_another_order {
        error.advise(order)
    } else {
        error
    }
}
