//! Bytes to cases, streamed and led by the rule table. It knows positions in the file, and nothing of solving.
//!
//! A clean row is checked and copied in bulk. Anything else takes a slower path that finds the cause of a fault, and
//! then finds its footing again so that one mistake is one error.
//!
//! Lines are named by how far ahead they are: line 0 is the next one to be read.

mod alphabet;
mod arguments;
pub mod building;
mod bulk;
mod cursor;
mod drawn;
mod findings;
mod finishing;
mod framing;
mod glyph_faults;
mod grid;
mod holding;
mod json;
mod labels;
mod layer_faults;
mod layers;
mod lines;
#[cfg(feature = "cli")]
pub mod maps;
mod numbers;
mod parts;
mod preamble;
mod puts;
mod rows;
mod rule_faults;
mod shape_faults;
mod spaced;
mod strict;
#[cfg(test)]
mod tests;
mod transcode;
mod values;

pub use alphabet::legend;
pub use drawn::Drawn;
pub use finishing::{no_start, prepare_late, with_class};
pub use holding::{held_glyphs, hold_glyphs};
pub use lines::Lines;
pub use parts::CaseParts;
pub use rule_faults::{at_cell, cell_excerpt, cell_label, fault};
#[cfg(feature = "playground")]
pub use values::needed_values;
pub use values::{check_values, input_named, plain_item, unknown};

use crate::compile::Rules;
use crate::diagnostic::{Diagnostic, Error};
use crate::model::Derived;
use crate::model::{Case, Framing, Heading, InputId, Layout, Part};
use crate::support::limits::FREE_READING_BYTES;
use crate::support::{Allowance, Instant, Spent};
use alphabet::Alphabet;
use arguments::Brackets;
use findings::{Findings, Mistake};
use numbers::Stated;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The input is one bare grid, whatever the rules say.
    pub bare: bool,
    /// Values for input names, which win over any that are read.
    pub values: Vec<(InputId, i64)>,
    pub strict: bool,
    /// More may be long in coming, so a finished case must not wait for it.
    pub live: bool,
    /// Whoever is given a case will call `prepare_late`, so that a thread can work out its fields while another reads on.
    pub prepares_late: bool,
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
    is_finished: bool,
    /// The input began with a code fence.
    is_fenced: bool,
    /// The number of cases.
    promised: Stated,
    /// The count is missing, broken or unexpected, so cases are read until the file ends.
    count_is_lost: bool,
    /// The case being read, from 1.
    number: u64,
    height: Stated,
    width: Stated,
    /// Where the number that says how many layers there are was read.
    depth: Stated,
    /// Set when a header was too broken to trust its sizes.
    size_is_lost: bool,
    /// A number of this case could not be read, so nothing is worked out from them.
    value_is_lost: bool,
    /// This case's grid is whole, so cells can be put on it.
    has_grid: bool,
    brackets: Brackets,
    /// When this case was begun, under a timeout.
    began: Option<Instant>,
    /// The cases of a map, in place of any text.
    drawn: Option<std::vec::IntoIter<Drawn>>,
}

/// Reading has one, so that whether a case is read does not depend on those being solved beside it.
fn own_account(allowance: &Allowance, timeout: Option<Duration>) -> Allowance {
    Allowance::new(allowance.memory.saturating_add(FREE_READING_BYTES), timeout)
}

fn bytes_kept(case: &Case) -> usize {
    case.origin.bytes() + case.holding.capacity() * holding::BYTES_PER_GLYPH
}

fn spent_on(case: &Case, time: Duration) -> Spent {
    Spent { time, bytes: (bytes_kept(case) + case.derived.bytes()).saturating_sub(FREE_READING_BYTES) }
}

impl<'r, R: Read> Reader<'r, R> {
    pub fn new(rules: &'r Rules, mut lines: Lines<R>, file: &str, options: ReadOptions) -> Self {
        let layout = if options.bare {
            rules.table.layout.bare(rules.table.glyphs.has_numbers())
        } else {
            rules.table.layout.clone()
        };
        let alphabet = Alphabet::new(&rules.table, layout.grid_style());
        lines.meter = own_account(&options.allowance, None).meter(Spent::default());
        lines.row_bytes = alphabet.row_bytes();
        lines.takes_crlf_in_bulk = !options.strict;
        lines.comments = layout.comments.clone();
        Self {
            rules,
            layout: Arc::new(layout),
            alphabet,
            options,
            file: file.into(),
            lines,
            findings: Findings::default(),
            is_finished: false,
            is_fenced: false,
            promised: Stated::default(),
            count_is_lost: false,
            number: 0,
            height: Stated::default(),
            width: Stated::default(),
            depth: Stated::default(),
            size_is_lost: false,
            value_is_lost: false,
            has_grid: false,
            brackets: Brackets::default(),
            began: None,
            drawn: None,
        }
    }

    /// Reads the next case into `case`, whose buffers are reused.
    pub fn next(&mut self, case: &mut Case) -> Next {
        if self.is_finished {
            return Next::End;
        }
        self.began = self.options.allowance.timeout.map(|_| Instant::now());
        if self.began.is_some() && self.options.live {
            self.lines.time_blocked = Some(Duration::ZERO);
        }
        let next = if self.drawn.is_some() { self.next_drawn(case) } else { self.next_case(case).unwrap_or(Next::End) };
        self.is_finished = next == Next::End;
        if !self.is_finished {
            // What the case keeps moves from the reader's account to its own.
            self.lines.meter.refund(bytes_kept(case));
            case.spent = spent_on(case, self.time_spent());
        }
        next
    }

    fn time_spent(&self) -> Duration {
        let elapsed = self.began.map_or(Duration::ZERO, |began| began.elapsed());
        elapsed.saturating_sub(self.lines.time_blocked.unwrap_or_default())
    }

    pub fn has_errors(&self) -> bool {
        self.findings.errors() > 0
    }

    /// Reads whatever is left in search of more mistakes, and gives all that was found, in file order.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut scratch = Case::default();
        while self.next(&mut scratch) != Next::End {}
        self.findings.into_diagnostics(&self.file)
    }

    /// The case of an input that holds just one.
    pub fn only_case(mut self) -> Result<Case, Error> {
        let mut case = Case::default();
        self.next(&mut case);
        Error::check(self.finish()).map(|_| case)
    }

    fn next_case(&mut self, case: &mut Case) -> Result<Next, Lost> {
        let errors = self.findings.errors();
        if !self.begin_case()? {
            return Ok(Next::End);
        }
        self.reset(case);
        let (layout, start) = (self.layout.clone(), self.lines.next_position());
        for (index, part) in layout.parts.iter().enumerate() {
            match part {
                Part::Numbers(fields, rule) => self.numbers(index, fields, *rule, case)?,
                Part::Filled { filling, size, rule } => self.filled(filling, size.as_ref(), *rule, case)?,
                Part::Lines { count, fields, put } => self.listed(index, count.as_ref(), fields, put, case)?,
                Part::Put(put) => self.put(put, case)?,
                Part::Grid(_) => self.grid(index, case)?,
                Part::Holding { item, none, rule } => self.holding(index, *item, none, *rule, case)?,
            }
        }
        if layout.framing != Framing::Single && self.findings.errors() == errors && self.lines.next_position() == start
        {
            return Err(self.case_reads_nothing());
        }
        // Text after a lone grid may be more of it, so the rows so far get no answer. It is reported next.
        if layout.case_is_open_ended() && layout.framing == Framing::Single && self.content_from(0).is_some() {
            return Ok(Next::BadCase);
        }
        if self.findings.errors() == errors
            && let Err(error) = self.finish_case(case)
        {
            self.report(error);
        }
        Ok(if self.findings.errors() == errors { Next::Case } else { Next::BadCase })
    }

    fn reset(&mut self, case: &mut Case) {
        let table = &self.rules.table;
        case.number = self.number;
        case.ruleset = table.identity;
        case.derived = Derived::default();
        case.values.clear();
        case.values.resize(table.inputs.len(), 0);
        case.holding = Vec::new();
        case.held.clear();
        case.origin.clear();
        if !case.origin.file.as_ref().is_some_and(|file| Arc::ptr_eq(file, &self.file)) {
            case.origin.file = Some(self.file.clone());
        }
        case.grid.cells.reset();
        case.grid.topology = Default::default();
        if self.layout.parts.iter().any(|part| matches!(part, Part::Filled { .. })) {
            case.origin.heading = Some(self.heading());
        }
        case.given.clear();
        for &(input, value) in &self.options.values {
            case.values[input.index()] = value;
            case.given.push(input);
        }
        self.height.value = None;
        self.width.value = None;
        self.depth.value = None;
        self.size_is_lost = false;
        self.value_is_lost = false;
        self.has_grid = false;
        self.brackets = Brackets::default();
    }

    fn heading(&mut self) -> Heading {
        let text = if self.lines.load(0) { self.lines.text_around(0).0.to_vec() } else { Vec::new() };
        Heading { line: self.lines.next_number(), text }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.findings.add(if self.number > 0 { diagnostic.in_case(self.number) } else { diagnostic });
    }

    /// Reports a mistake the first time that it is made, and only counts it after that.
    fn report_once(&mut self, mistake: Mistake, diagnose: impl FnOnce(&mut Self) -> Diagnostic) {
        if !self.findings.count_again(mistake, 1) {
            let error = diagnose(self).in_case(self.number);
            self.findings.add_first(mistake, error);
        }
    }
}
