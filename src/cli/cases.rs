//! Picks the cases that `explain`, `show` and `play` are about.

use super::console::Console;
use super::files::Input;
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

impl Selection {
    /// Gives `visit` the case asked for; if none was, at most `most` from the first on. Like `run`, it stops at a bad one.
    pub fn for_each(
        &self,
        rules: &Rules,
        options: &Options,
        console: &Console,
        most: u64,
        mut visit: impl FnMut(&Case) -> Result<Status, Failure>,
    ) -> Result<Status, Failure> {
        let reading = options.reading(rules)?;
        console.diagnose_all(&rules.warnings);
        let mut reader = Input::open(self.file.as_deref().unwrap_or(Path::new("-")))?.reader(rules, &reading);
        let (first, last) = self.case.map_or((1, most), |number| (number.get(), number.get()));
        let (mut case, mut status, mut seen) = (Case::default(), Status::Done, 0);
        while reader.next(&mut case) == Next::Case && !reader.has_errors() {
            seen += 1;
            if (first..=last).contains(&seen) {
                status = status.max(visit(&case)?);
                console.flush();
            }
        }
        match console.diagnose_all(&reader.finish()) {
            Status::Done if seen < first && (self.case.is_some() || most == 1) => {
                Err(Failure::Usage(format!("there is no case {first}: the input has {}", count(seen, "case"))))
            }
            Status::Done if seen > last && self.case.is_none() => {
                console.note(&format!("this was case 1 of {seen}; `--case N` picks another"));
                Ok(status)
            }
            read => Ok(status.max(read)),
        }
    }
}
