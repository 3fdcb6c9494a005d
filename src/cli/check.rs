//! `gatewalk check`: diagnostics, and no answers.

use super::console::Console;
use super::files::{self, Input, STANDARD_STREAM};
use super::options::Options;
use super::watch::Watch;
use super::{Failure, Status, progress};
use crate::author::{level, trial};
use crate::compile::Rules;
use crate::diagnostic::words::{closest, count, quote};
use crate::diagnostic::{Code, Diagnostic, in_report_order};
use crate::input::maps::Reporting;
use crate::input::{Next, ReadOptions};
use crate::model::Case;
use crate::query::Engine;
use crate::report::{self, Wording};
use crate::support::Allowance;
use crate::support::limits::MAX_REPORTED;
use miette::Severity;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Report what is wrong with rules and inputs, and any `require` that a case does not meet
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk check -r my.rules                     check the rules alone
  gatewalk check --strict tests/*.in             validate a problem's test data
  gatewalk check -r small-keys --softlocks levels/*.txt")]
pub struct Arguments {
    /// Inputs, or `-` for standard input; with none, only the rules are checked
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Enforce the declared ranges, LF line ends, single spaces and one final newline
    #[arg(long)]
    strict: bool,
    /// Also search each level, and fail if it cannot be won or a player can get stuck
    #[arg(long)]
    softlocks: bool,
    /// Silence a warning, such as level::missing-key; may be repeated
    #[arg(long, value_name = "CODE", value_parser = warning_code)]
    allow: Vec<Code>,
    /// Treat warnings as errors
    #[arg(long)]
    deny_warnings: bool,
    /// Be a Kattis input validator: check standard input strictly, and exit with 42 if it is valid and 43 if not
    #[arg(long, conflicts_with = "is_on")]
    kattis: bool,
    #[command(flatten)]
    pub watch: Watch,
}

/// A warning's code, with or without the part before `::`.
fn warning_code(text: &str) -> Result<Code, String> {
    let is_warning = |code: &Code| code.severity() == Severity::Warning;
    let is_named = |code: &Code| code.name() == text || code.name().split("::").nth(1) == Some(text);
    if let Some(code) = Code::ALL.iter().copied().find(is_named) {
        return if is_warning(&code) {
            Ok(code)
        } else {
            Err("that is an error; only a warning can be silenced".into())
        };
    }
    let warnings: Vec<&str> = Code::ALL.iter().copied().filter(is_warning).map(Code::name).collect();
    match closest(text, warnings.iter().copied()) {
        Some(code) => Err(format!("did you mean `{code}`?")),
        None => Err(format!("the warnings are {}", warnings.join(", "))),
    }
}

struct Checker<'a> {
    arguments: &'a Arguments,
    rules: &'a Rules,
    /// The rules as a player meets them, for `--softlocks`.
    played: &'a Rules,
    engine: Engine,
    console: &'a Console,
    cases: u64,
    has_reported: bool,
    /// Kept apart from the console's status, since `--allow` can hide the warning.
    has_unknown: bool,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = &options.ruleset()?;
    let (played, engine) = (&level::for_a_player(rules), options.engine());
    let mut checker =
        Checker { arguments, rules, played, engine, console, cases: 0, has_reported: false, has_unknown: false };
    checker.report(trial::problems_in(rules));
    if arguments.kattis && console.status() == Status::Failed {
        return Ok(Status::Failed);
    }
    let files =
        if arguments.kattis && arguments.files.is_empty() { &vec![STANDARD_STREAM.into()] } else { &arguments.files };
    for path in files {
        let reading = ReadOptions { strict: arguments.strict || arguments.kattis, ..options.reading(rules)? };
        let problems = match Input::open(path) {
            Ok(input) => progress::during(console, options, "checking", || checker.problems_in(input, &reading)),
            Err(error) => vec![error],
        };
        checker.report(problems);
    }
    let has_inputs = !files.is_empty();
    if has_inputs
        && arguments.softlocks
        && let Some(lack) = level::lack_for_softlocks(&rules.table)
    {
        console.note(&format!("{} has {lack}, so `--softlocks` has nothing to search", quote(rules.name())));
    }
    if !has_inputs && (arguments.strict || arguments.softlocks || is_input_waiting()) {
        console.note("only the rules were checked; name a file, or `-` to read standard input");
    } else if !checker.has_reported && io::stderr().is_terminal() {
        let inputs = if has_inputs { format!(" and {}", count(checker.cases, "case")) } else { String::new() };
        console.note(&format!("checked the rules of `{}`{inputs}: no problems", rules.name()));
    }
    let status = console.status().max(if checker.has_unknown { Status::Unknown } else { Status::Done });
    Ok(if arguments.kattis { status.for_kattis() } else { status })
}

/// Whether standard input is a pipe or a file, as opposed to a terminal or /dev/null.
fn is_input_waiting() -> bool {
    let Ok(metadata) = files::standard_input().and_then(|file| file.metadata()) else { return false };
    #[cfg(unix)]
    return !std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type());
    #[cfg(not(unix))]
    return metadata.is_file();
}

impl Checker<'_> {
    fn shows(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.is_error() || !self.arguments.allow.contains(&diagnostic.kind())
    }

    fn report(&mut self, mut problems: Vec<Diagnostic>) {
        self.has_unknown |= problems.iter().any(|problem| problem.kind() == Code::Unknown);
        problems.retain(|problem| self.shows(problem));
        if self.arguments.deny_warnings {
            problems.iter_mut().for_each(Diagnostic::deny);
        }
        self.has_reported |= !problems.is_empty();
        self.console.diagnose_all(&problems);
    }

    fn problems_in(&mut self, input: Input, reading: &ReadOptions) -> Vec<Diagnostic> {
        let mut reader = input.reader_reporting(self.rules, reading, Reporting::Thorough);
        let mut case = Case::default();
        let mut warnings = Vec::new();
        let mut searched: Vec<Diagnostic> = Vec::new();
        loop {
            match reader.next(&mut case) {
                Next::End => return in_report_order([reader.finish(), warnings, searched].concat()),
                Next::BadCase => continue,
                Next::Case => self.cases += 1,
            }
            if warnings.len() <= MAX_REPORTED {
                let found = level::warnings(self.rules, &case, &mut reading.allowance.meter(case.spent));
                warnings.extend(found.into_iter().filter(|warning| self.shows(warning)));
            }
            if searched.iter().filter(|found| found.is_error()).count() <= MAX_REPORTED {
                searched.extend(self.search(&case, &reading.allowance));
            }
        }
    }

    /// What only a search of a case can find.
    fn search(&self, case: &Case, allowance: &Allowance) -> Vec<Diagnostic> {
        let Self { rules, played, .. } = *self;
        let meter = &mut allowance.meter(case.spent);
        let missing_start = level::missing_start(rules, case, meter);
        let mut found = match level::breaches(&rules.table, case, self.engine, meter) {
            Ok(breaches) => breaches.iter().map(|breach| Wording { rules, case }.breach(breach)).collect(),
            Err(_) if missing_start.is_some() => Vec::new(),
            Err(stop) => vec![report::requirement_unknown(rules, case, &stop, allowance)],
        };
        if let Some(error) = missing_start {
            found.push(error);
        } else if self.arguments.softlocks && rules.table.has_start {
            match level::dead_end(&rules.table, &played.table, case, meter) {
                Ok(None) => {}
                Ok(Some(dead_end)) => found.push(Wording { rules: played, case }.dead_end(&dead_end, allowance)),
                Err(stop) => found.push(report::stop(played, case, &stop, allowance)),
            }
        }
        found
    }
}
