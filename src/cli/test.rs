//! `gatewalk test`: the tests written in the rules, and inputs with their expected outputs.

use super::console::Console;
use super::files::{self, Input, has_extension};
use super::judge::{self, Output, Verdict};
use super::options::Options;
use super::watch::Watch;
use super::{Failure, Status, progress};
use crate::author::level::for_a_player;
use crate::author::trial::{self, Outcome};
use crate::compile::Rules;
use crate::diagnostic::words::{clean, count, quote};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::maps;
use crate::model::Case;
use crate::report::Wording;
use crate::syntax::ast::Test;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Run the tests in a ruleset, and inputs against their expected outputs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk test -r my.rules
  gatewalk test -r my.rules data/      also run each data/NAME.in against NAME.out or NAME.ans")]
pub struct Arguments {
    /// Folders of inputs and outputs, searched to any depth. Without --rules, a lone .rules file in the first is the ruleset
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    pub watch: Watch,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "test")]
struct Record<'a> {
    name: &'a str,
    status: &'static str,
}

fn rules_files(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    files::find(WalkDir::new(folder).max_depth(1), |path| has_extension(path, "rules"))
}

impl Arguments {
    fn ruleset(&self, options: &Options) -> Result<Rules, Failure> {
        if let Some(file) = self.folders.iter().find(|path| path.is_file()) {
            let tip =
                if has_extension(file, "rules") { "rules go after `--rules`" } else { "name the folder that it is in" };
            return Err(Failure::with_tip(format!("{} is not a folder", quote(file.display())), tip));
        }
        if options.rules.is_none()
            && let Some(folder) = self.folders.first()
            && let [only] = &rules_files(folder)?[..]
        {
            return Ok(Rules::load(only)?);
        }
        Ok(options.ruleset()?)
    }
}

struct Suite<'a> {
    rules: &'a Rules,
    options: &'a Options,
    console: &'a Console,
    /// Of each test so far.
    statuses: Vec<Status>,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = &arguments.ruleset(options)?;
    console.diagnose_all(&rules.warnings);
    console.diagnose_all(&rules.test_errors);
    if console.status() == Status::Failed {
        return Ok(Status::Failed);
    }
    let mut suite = Suite { rules, options, console, statuses: Vec::new() };
    suite.run_test_blocks();
    for folder in &arguments.folders {
        suite.run_folder(folder)?;
    }
    let Some(&status) = suite.statuses.iter().max() else {
        let message = format!("there is nothing to run: {} has no tests", quote(rules.name()));
        let help = "add a `test \"TITLE\" { … }` block, or name a folder of NAME.in and NAME.out files";
        return Err(Diagnostic::new(Code::NothingToTest, message).advise(help).into());
    };
    if !console.is_json {
        let passed = suite.statuses.iter().filter(|&&status| status == Status::Done).count();
        console.print(&format!("{}: {passed} of {} passed\n", rules.name(), count(suite.statuses.len(), "test")));
    }
    Ok(status.max(console.status()))
}

impl Suite<'_> {
    fn run_test_blocks(&mut self) {
        for test in &self.rules.tests {
            match trial::case_of(self.rules, test) {
                Ok(case) => self.run_test_block(test, &case),
                Err(error) => self.report(&test.title.node, Err(error)),
            }
        }
    }

    fn run_test_block(&mut self, test: &Test, case: &Case) {
        let Self { rules, options, console, .. } = *self;
        let wording = Wording { rules, case };
        let allowance = options.allowance();
        let run = || trial::run(rules, test, case, options.engine(), &mut allowance.meter(case.spent));
        let outcome = progress::during(console, options, "testing", run);
        self.report(&test.title.node, wording.verdict_on(test, &outcome, allowance).map_err(Error::from));
        if let Ok(Outcome::Failed(miss)) = outcome
            && !console.is_json
        {
            let played = for_a_player(rules);
            let wording = if miss.is_about_play { Wording { rules: &played, case } } else { wording };
            console.print(&(wording.account(&miss.findings, console.style) + "\n"));
        }
    }

    fn run_folder(&mut self, folder: &Path) -> Result<(), Failure> {
        let tests_before = self.statuses.len();
        for input in files::find(WalkDir::new(folder), |path| has_extension(path, "in") || maps::is_map(path))? {
            let name = input.display().to_string();
            let outputs = ["out", "ans"].map(|extension| input.with_extension(extension));
            let Some(output) = outputs.iter().find(|path| path.is_file()) else {
                self.console.note(&format!("skipped {name}: it has no .out or .ans beside it"));
                continue;
            };
            let reading = self.options.reading(self.rules)?;
            let compare = || self.compare(Input::open(&input)?.reader(self.rules, &reading), output);
            let result = progress::during(self.console, self.options, "testing", compare);
            self.report(&name, result);
        }
        // A folder may have been named for its rules alone.
        if self.statuses.len() == tests_before && rules_files(folder)?.is_empty() {
            let error =
                Diagnostic::new(Code::NothingToTest, format!("there is nothing to run in {}", folder.display()));
            self.console.diagnose(&error.advise("a test is a file NAME.in, with NAME.out or NAME.ans beside it"));
        }
        Ok(())
    }

    fn report(&mut self, name: &str, result: Result<(), Error>) {
        let (status, in_json, in_text) = match &result {
            Ok(()) => (Status::Done, "passed", "ok"),
            Err(error) if error.is_unknown() => (Status::Unknown, "unknown", "UNKNOWN"),
            Err(_) => (Status::Failed, "failed", "FAILED"),
        };
        self.statuses.push(status);
        if self.console.is_json {
            self.console.record(&Record { name, status: in_json });
        } else {
            self.console.print(&format!("{in_text:7} {}\n", clean(name)));
        }
        self.console.flush();
        if let Err(error) = result {
            self.console.diagnose_all(error.diagnostics());
        }
    }

    /// Fails at the first case whose output differs.
    fn compare(&self, reader: files::FileReader, path: &Path) -> Result<(), Error> {
        let output = Output { name: path.display().to_string(), text: files::read_text(path)? };
        match judge::compare(self.rules, reader, &output, Code::TestFailed, self.options)? {
            Verdict::Right(_) => Ok(()),
            Verdict::Wrong(reason) => Err(reason.into()),
        }
    }
}
