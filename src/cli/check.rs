//! `gatewalk check`: diagnostics, and no answers.

use super::console::Console;
use super::files::Input;
use super::options::Options;
use super::{Failure, Status, progress};
use crate::author::{level, trial};
use crate::compile::Rules;
use crate::diagnostic::words::{closest, count};
use crate::diagnostic::{Code, Diagnostic, in_report_order};
use crate::input::{Next, ReadOptions};
use crate::model::Case;
use crate::support::Allowance;
use crate::support::limits::MAX_REPORTED;
use miette::Severity;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Report what is wrong with rules and inputs, without solving
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk check -r my.rules                     check the rules alone
  gatewalk check --strict tests/*.in             validate a problem's test data
  gatewalk check -r small-keys --softlocks levels/*.txt")]
pub struct Arguments {
    /// Inputs, or `-` for standard input; with none, only the rules are checked
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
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
}

fn warning_code(text: &str) -> Result<Code, String> {
    let named = |code: &&Code| code.name() == text || code.name().split("::").nth(1) == Some(text);
    match Code::ALL.iter().find(named) {
        Some(&code) if code.severity() == Severity::Warning => Ok(code),
        Some(_) => Err("that is an error, and only a warning can be silenced".into()),
        None => {
            let warnings = Code::ALL.iter().filter(|code| code.severity() == Severity::Warning).map(|code| code.name());
            Err(closest(text, warnings.clone()).map_or_else(
                || format!("the warnings are {}", warnings.collect::<Vec<_>>().join(", ")),
                |code| format!("did you mean `{code}`?"),
            ))
        }
    }
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let (rules, allowance) = (options.ruleset()?, options.allowance());
    let mut is_clean = true;
    let mut report = |mut found: Vec<Diagnostic>| {
        let has_unknown = found.iter().any(|diagnostic| diagnostic.kind() == Code::Unknown);
        found.retain(|diagnostic| arguments.shows(diagnostic));
        found.iter_mut().filter(|_| arguments.deny_warnings).for_each(Diagnostic::deny);
        is_clean &= found.is_empty();
        console.diagnose_all(&found).max(if has_unknown { Status::Unknown } else { Status::Done })
    };
    let bad_tests = rules
        .tests
        .iter()
        .filter(|_| rules.test_errors.is_empty())
        .filter_map(|test| trial::case_of(&rules, test).err());
    let bad_tests: Vec<Diagnostic> = bad_tests.flat_map(|error| error.diagnostics().to_vec()).collect();
    let mut status = report(in_report_order([&rules.warnings[..], &rules.test_errors, &bad_tests].concat()));
    let mut cases = 0;
    for path in &arguments.files {
        let reading = ReadOptions { strict: arguments.strict, ..options.reading(&rules)? };
        let check = |input: Input| {
            progress::during(
                console,
                &allowance,
                || Some("checking".into()),
                || arguments.check(&rules, input, &reading, &allowance, &mut cases),
            )
        };
        status = status.max(report(Input::open(path).map_or_else(|error| vec![error], check)));
    }
    if arguments.files.is_empty() && (arguments.strict || arguments.softlocks) {
        console.note("only the rules were checked; name a file, or `-` for standard input");
    } else if is_clean && io::stderr().is_terminal() {
        let inputs = if arguments.files.is_empty() { String::new() } else { format!(" and {}", count(cases, "case")) };
        console.note(&format!("checked the rules of `{}`{inputs}: no problems", rules.name()));
    }
    Ok(status)
}

impl Arguments {
    fn shows(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.is_error() || !self.allow.contains(&diagnostic.kind())
    }

    fn check(
        &self,
        rules: &Rules,
        input: Input,
        reading: &ReadOptions,
        allowance: &Allowance,
        cases: &mut u64,
    ) -> Vec<Diagnostic> {
        let (mut reader, mut case) = (input.reader(rules, reading), Case::default());
        let (mut suspect, mut broken) = (Vec::new(), Vec::new());
        loop {
            match reader.next(&mut case) {
                Next::End => return in_report_order([reader.finish(), suspect, broken].concat()),
                Next::BadCase => continue,
                Next::Case => *cases += 1,
            }
            if suspect.len() <= MAX_REPORTED {
                suspect.extend(level::warnings(rules, &case).into_iter().filter(|warning| self.shows(warning)));
            }
            if self.softlocks && broken.iter().filter(|found: &&Diagnostic| found.is_error()).count() <= MAX_REPORTED {
                broken.extend(level::dead_end(rules, &case, allowance));
            }
        }
    }
}
