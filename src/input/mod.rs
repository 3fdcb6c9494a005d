//! Bytes to cases, streamed and led by the rule table. It knows positions in the file, and nothing of solving.
//!
//! A clean row is checked and copied in bulk. Anything else takes a slower path that finds the cause of a fault, and
//! then finds its footing again so that one mistake is one error.

mod alphabet;
mod findings;
mod framing;
mod glyph_faults;
mod grid;
mod holding;
mod json;
mod lines;
mod numbers;
mod parts;
mod placing;
mod rows;
mod rule_faults;
mod shape_faults;
mod strict;
mod transcode;
mod values;

pub use alphabet::legend;
pub use holding::{held_glyphs, hold_glyphs};
pub use lines::Lines;
pub use parts::CaseParts;
pub use placing::{cell_excerpt, cell_label};
pub use rule_faults::{at_cell, fault};
pub use values::{check_values, input_named, plain_item, unknown};

use crate::compile::Rules;
use crate::diagnostic::{Diagnostic, Error, Excerpt};
use crate::model::{Case, Framing, InputId, Layout, Part};
use crate::support::Allowance;
use alphabet::Alphabet;
use findings::Findings;
use numbers::Stated;
use std::io::Read;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The input is one bare grid, whatever the rules say.
    pub bare: bool,
    /// Values for input names, which win over any that are read.
    pub values: Vec<(InputId, i64)>,
    pub strict: bool,
    /// More may be long in coming, so a finished case must not wait for it.
    pub live: bool,
    /// What reading each case draws on.
    pub allowance: Allowance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Case,
    /// The case had errors; later ones may still be good.
    BadCase,
    End,
}

/// Reading cannot go on. The reason is among the findings.
struct Lost;

pub struct Reader<'r, R> {
    rules: &'r Rules,
    layout: Arc<Layout>,
    alphabet: Alphabet<'r>,
    options: ReadOptions,
    file: Arc<str>,
    lines: Lines<R>,
    findings: Findings,
    progress: framing::Progress,
    /// The case being read, from 1.
    number: u64,
    height: Stated,
    width: Stated,
    /// Set when a header was too broken to trust its sizes.
    size_is_lost: bool,
}

impl<'r, R: Read> Reader<'r, R> {
    pub fn new(rules: &'r Rules, lines: Lines<R>, file: &str, options: ReadOptions) -> Self {
        Self {
            rules,
            layout: Arc::new(if options.bare { Layout::bare() } else { rules.table.layout.clone() }),
            alphabet: Alphabet::new(&rules.table),
            options,
            file: file.into(),
            lines,
            findings: Findings::default(),
            progress: framing::Progress::default(),
            number: 0,
            height: Stated::default(),
            width: Stated::default(),
            size_is_lost: false,
        }
    }

    /// Reads the next case into `case`, whose buffers are reused.
    pub fn next(&mut self, case: &mut Case) -> Next {
        if self.progress.finished {
            return Next::End;
        }
        match self.next_case(case) {
            Ok(Some(true)) => Next::Case,
            Ok(Some(false)) => Next::BadCase,
            Ok(None) | Err(Lost) => {
                self.progress.finished = true;
                Next::End
            }
        }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.errors() > 0
    }

    /// Reads whatever is left in search of more mistakes, and gives all that was found, in file order.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut scratch = Case::default();
        while self.next(&mut scratch) != Next::End {}
        self.findings.take(&self.file)
    }

    /// The case of an input that holds just one.
    pub fn only_case(mut self) -> Result<Case, Error> {
        let mut case = Case::default();
        self.next(&mut case);
        Error::check(self.finish()).map(|_| case)
    }

    /// Whether the case is good, or `None` after the last.
    fn next_case(&mut self, case: &mut Case) -> Result<Option<bool>, Lost> {
        let errors = self.findings.errors();
        if !self.begin_case()? {
            return Ok(None);
        }
        let table = &self.rules.table;
        (case.number, case.ruleset) = (self.number, table.identity);
        case.values.clear();
        case.values.resize(table.inputs.len(), 0);
        case.holding.clear();
        case.held.clear();
        case.origin.clear();
        if !case.origin.file.as_ref().is_some_and(|file| Arc::ptr_eq(file, &self.file)) {
            case.origin.file = Some(self.file.clone());
        }
        case.grid.cells.reset(table.glyphs.are_narrow());
        (self.height.value, self.width.value, self.size_is_lost) = (None, None, false);

        let layout = self.layout.clone();
        for (index, part) in layout.parts.iter().enumerate() {
            match part {
                Part::Numbers(fields, rule) => self.numbers(index, fields, *rule, case)?,
                Part::Grid(style) => self.grid(index, *style, case)?,
                Part::Holding { item, none, rule } => self.holding(index, *item, none, *rule, case)?,
            }
        }
        // Text after a lone grid may be more of it, so the rows so far get no answer. It is reported next.
        if layout.case_is_open_ended() && layout.framing == Framing::Single && self.content_from(0, true).is_some() {
            return Ok(Some(false));
        }
        if self.findings.errors() == errors {
            self.finish_case(case);
        }
        Ok(Some(self.findings.errors() == errors))
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.findings.add(if self.number > 0 { diagnostic.in_case(self.number) } else { diagnostic });
    }

    /// The next line with a few around it, and `length` characters marked after the first `skip`.
    fn excerpt(&mut self, skip: usize, length: usize) -> Excerpt {
        self.look_ahead(1);
        self.lines.excerpt(&self.file, skip, length)
    }

    /// The next line, marked from end to end.
    fn whole_line(&mut self) -> Excerpt {
        let (skip, length) = self.alphabet.extent(self.lines.get(0));
        self.excerpt(skip, length)
    }

    /// Whether the line `index` after the next is there, without waiting for it on a live input.
    fn look_ahead(&mut self, index: usize) -> bool {
        if self.options.live { self.lines.load_if_ready(index) } else { self.lines.load(index) }
    }

    /// The index of the first line that is not blank, from `index` on and not far away.
    fn content_from(&mut self, index: usize, wait: bool) -> Option<usize> {
        for index in index..index + 16 {
            if !(if wait { self.lines.load(index) } else { self.look_ahead(index) }) {
                return None;
            }
            if !self.trimmed(index).is_empty() {
                return (!self.is_closing_fence(index)).then_some(index);
            }
        }
        None
    }

    fn trimmed(&self, index: usize) -> &[u8] {
        self.alphabet.trim(self.lines.get(index))
    }

    /// Whether a line could be the part `index` of a case.
    fn fits(&self, index: usize, line: usize) -> bool {
        match &self.layout.parts[index] {
            Part::Numbers(fields, _) => numbers::count_in(self.lines.get(line)) == Some(fields.len()),
            Part::Holding { item, none, .. } => self.is_holding(*item, none, line),
            Part::Grid(_) => self.alphabet.is_row_like(self.trimmed(line)),
        }
    }

    /// Whether a line could be what follows the part `index`, in this case or the next.
    fn fits_after(&self, index: usize, line: usize) -> bool {
        if index + 1 < self.layout.parts.len() { self.fits(index + 1, line) } else { self.may_open_case(line) }
    }
}
