//! `gatewalk fmt`: rules files in one style.

use super::console::Console;
use super::files::{self, STANDARD_STREAM, has_extension};
use super::options::Options;
use super::{Failure, Status, output};
use crate::compile;
use crate::diagnostic::words::clean;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::support::limits::MAX_RULES_BYTES;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Rewrite rules files in one style
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk fmt my.rules
  gatewalk fmt --check puzzles/
  gatewalk fmt < my.rules")]
pub struct Arguments {
    /// Rules files, or folders of them; with none, or `-`, standard input goes to standard output
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, but list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("fmt")?;
    if options.rules.is_some() {
        return Err(Failure::with_tip(
            "`fmt` has no use for `--rules`",
            "name the file itself: `gatewalk fmt my.rules`",
        ));
    }
    let mut status = Status::Done;
    let all = if arguments.files.is_empty() { &vec![STANDARD_STREAM.into()] } else { &arguments.files };
    for named in all {
        let paths = if named.is_dir() {
            files::find(WalkDir::new(named), |path| has_extension(path, "rules"))?
        } else {
            vec![named.clone()]
        };
        for path in paths {
            match format_file(&path, arguments.check, console) {
                Ok(own) => status = status.max(own),
                Err(error) => console.diagnose_all(error.diagnostics()),
            }
        }
    }
    Ok(status.max(console.status()))
}

fn format_file(path: &Path, only_checks: bool, console: &Console) -> Result<Status, Error> {
    let is_standard = path == Path::new(STANDARD_STREAM);
    let name = if is_standard { "<stdin>".into() } else { path.display().to_string() };
    let mut stored = Vec::new();
    let file = if is_standard { files::standard_input() } else { File::open(path) };
    let read = file.and_then(|file| file.take(MAX_RULES_BYTES as u64 + 1).read_to_end(&mut stored));
    read.map_err(|error| Diagnostic::io(Code::Unreadable, &name, &error))?;
    let formatted = compile::formatted(&name, &stored).inspect_err(|_| {
        // An editor that filters its buffer through this must get it back.
        if is_standard && !only_checks && !console.is_terminal && stored.len() <= MAX_RULES_BYTES {
            let _ = io::stdout().write_all(&stored).and_then(|()| io::stdout().flush());
        }
    })?;
    match (only_checks, formatted.as_bytes() == stored) {
        (true, false) => {
            console.print(&format!("{} is not formatted\n", clean(&name)));
            return Ok(Status::Failed);
        }
        (false, _) if is_standard => console.print_untrusted(&formatted),
        (false, false) => output::write(path, &formatted, console)?,
        (_, true) => {}
    }
    Ok(Status::Done)
}
