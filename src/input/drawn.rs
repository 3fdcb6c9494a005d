//! Cases whose grids were drawn in a map editor. Like a bare grid, each is the finished one.

use super::{Lines, Next, ReadOptions, Reader, check_values, hold_glyphs};
use crate::compile::Rules;
use crate::diagnostic::Diagnostic;
use crate::model::{Case, Grid, InputId};
use std::io::Read;

#[derive(Default)]
pub struct Drawn {
    pub grid: Grid,
    /// Those that the map's own properties give.
    pub values: Vec<(InputId, i64)>,
    pub holding: String,
    /// With an error among them, the rest means nothing.
    pub problems: Vec<Diagnostic>,
}

impl<'r, R: Read> Reader<'r, R> {
    /// `nothing` stands in for the text that it does not read.
    pub fn of_drawn(rules: &'r Rules, cases: Vec<Drawn>, nothing: R, file: &str, options: ReadOptions) -> Self {
        let options = ReadOptions { bare: true, live: false, ..options };
        Self { drawn: Some(cases.into_iter()), ..Self::new(rules, Lines::new(nothing), file, options) }
    }

    pub(super) fn next_drawn(&mut self, case: &mut Case) -> Next {
        let Some(mut drawn) = self.drawn.as_mut().and_then(Iterator::next) else { return Next::End };
        let errors = self.findings.errors();
        self.number += 1;
        self.reset(case);
        std::mem::take(&mut drawn.problems).into_iter().for_each(|problem| self.report(problem));
        if self.findings.errors() == errors
            && let Err(error) = self.finish_drawn(drawn, case)
        {
            self.report(error);
        }
        if self.findings.errors() == errors { Next::Case } else { Next::BadCase }
    }

    fn finish_drawn(&mut self, drawn: Drawn, case: &mut Case) -> Result<(), Diagnostic> {
        let table = &self.rules.table;
        let values = [drawn.values, self.options.values.clone()].concat();
        check_values(table, &values, |name| {
            format!("give the map a whole number as its property `{name}`, or pass `--set {name}=3`")
        })?;
        values.into_iter().for_each(|(input, value)| case.give(input, value));
        (case.grid, case.origin.is_drawn) = (drawn.grid, true);
        if !drawn.holding.is_empty() {
            hold_glyphs(table, &drawn.holding, case)?;
        }
        self.finish_case(case)
    }
}
