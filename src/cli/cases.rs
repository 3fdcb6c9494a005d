//! Picks the cases that `explain`, `show` and `play` are about.

use super::console::Console;
use super::files::{Input, STANDARD_STREAM};
use super::options::Options;
use super::{Failure, Status};
use crate::compile::Rules;
use crate::diagnostic::words::count;
use crate::input::Next;
use crate::model::Case;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Selection {
    /// The input; with none, or `-`, standard input
    #[arg(value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Only this case, counted from 1
    #[arg(long, value_name = "N")]
    pub case: Option<NonZeroU64>,
}

/// The cases that a command takes when there is no `--case`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByDefault {
    First,
    All,
}

impl Selection {
    pub fn path(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new(STANDARD_STREAM))
    }

    /// Gives `visit` each case that is selected. Like `run`, it stops at a bad one.
    pub fn for_each(
        &self,
        rules: &Rules,
        options: &Options,
        console: &Console,
        by_default: ByDefault,
        mut visit: impl FnMut(&Case) -> Result<(), Failure>,
    ) -> Result<Status, Failure> {
        let reading = options.reading(rules)?;
        console.diagnose_all(&rules.warnings);
        let mut reader = Input::open(self.path())?.reader(rules, &reading);
        let only = match (self.case, by_default) {
            (Some(number), _) => Some(number.get()),
            (None, ByDefault::First) => Some(1),
            (None, ByDefault::All) => None,
        };
        let mut case = Case::default();
        let mut seen = 0;
        while reader.next(&mut case) == Next::Case && !reader.has_errors() {
            seen += 1;
            if only.is_none_or(|number| number == seen) {
                visit(&case)?;
                console.flush();
            }
        }
        console.diagnose_all(&reader.finish());
        if let Some(number) = only
            && console.status() != Status::Failed
        {
            if seen < number {
                let message = format!("there is no case {number}: the input has {}", count(seen, "case"));
                return Err(Failure::Usage(message));
            }
            if seen > 1 && self.case.is_none() {
                console.note(&format!("this was case 1 of {seen}; `--case N` picks another"));
            }
        }
        Ok(console.status())
    }
}
