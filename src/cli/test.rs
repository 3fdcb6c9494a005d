//! `gatewalk test`: the tests written in the rules, and inputs with their expected outputs.

use super::console::Console;
use super::files::{self, Input};
use super::options::Options;
use super::{Failure, Status, progress};
use crate::author::judge::Judge;
use crate::author::trial;
use crate::compile::Rules;
use crate::diagnostic::words::{clean, count, quote};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::{Next, cell_excerpt};
use crate::model::{Case, Cell};
use crate::query::Solver;
use crate::report::{self, Style};
use crate::support::Allowance;
use std::path::{Path, PathBuf};

/// Run the tests in a ruleset, and inputs against their expected outputs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk test -r my.rules
  gatewalk test -r my.rules data/      also run each data/NAME.in against NAME.out or NAME.ans")]
pub struct Arguments {
    /// Folders of inputs and outputs. Without --rules, a lone .rules file in the first is the ruleset
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "test")]
struct Record<'a> {
    name: &'a str,
    status: &'static str,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

impl Arguments {
    fn ruleset(&self, options: &Options) -> Result<Rules, Failure> {
        if let Some(file) = self.folders.iter().find(|path| path.is_file()) {
            let tip =
                if has_extension(file, "rules") { "rules go after `--rules`" } else { "name the folder that it is in" };
            return Err(Failure::Usage(format!("{} is not a folder\n\n  tip: {tip}", quote(file.display()))));
        }
        let mut beside = self
            .folders
            .first()
            .filter(|_| options.rules.is_none())
            .map_or(Ok(Vec::new()), |folder| files::in_folder(folder))?;
        beside.retain(|path| has_extension(path, "rules"));
        Ok(if let [only] = &beside[..] { Rules::load(only) } else { options.ruleset() }?)
    }
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let (rules, allowance) = (arguments.ruleset(options)?, options.allowance());
    if console.diagnose_all(&[&rules.warnings[..], &rules.test_errors].concat()) == Status::Failed {
        return Ok(Status::Failed);
    }
    let mut statuses = Vec::new();
    let mut conclude = |name: &str, result: Result<(), Error>, account: &str| {
        let (status, word, shown) = match &result {
            Ok(()) => (Status::Done, "passed", "ok"),
            Err(error) if error.is_unknown() => (Status::Unknown, "unknown", "UNKNOWN"),
            Err(_) => (Status::Failed, "failed", "FAILED"),
        };
        if console.is_json {
            console.record(&Record { name, status: word })
        } else {
            console.print(&format!("{shown:7} {}\n", clean(name)))
        }
        console.flush();
        if let Err(error) = result {
            console.diagnose_all(error.diagnostics());
        }
        console.print(if console.is_json { "" } else { account });
        statuses.push(status);
    };
    let style = Style { colour: console.colours_output, whole: false };
    let doing = || Some("testing".into());
    for test in &rules.tests {
        match progress::during(console, &allowance, doing, || {
            trial::run(&rules, test, &allowance, options.engine(), style)
        }) {
            Ok(Some(miss)) => conclude(&test.title.node, Err(miss.diagnostic.into()), &(miss.account + "\n")),
            result => conclude(&test.title.node, result.map(drop), ""),
        }
    }
    for folder in &arguments.folders {
        for input in files::in_folder(folder)?.into_iter().filter(|path| has_extension(path, "in")) {
            let name = input.display().to_string();
            let Some(output) =
                ["out", "ans"].map(|extension| input.with_extension(extension)).into_iter().find(|path| path.is_file())
            else {
                console.note(&format!("skipped {name}: it has no .out or .ans beside it"));
                continue;
            };
            let result = match Input::open(&input) {
                Ok(input) => {
                    let reader = input.reader(&rules, &options.reading(&rules)?);
                    progress::during(console, &allowance, doing, || {
                        compare(&rules, reader, &output, options, &allowance)
                    })
                }
                Err(error) => Err(error.into()),
            };
            conclude(&name, result, "");
        }
    }
    let Some(&status) = statuses.iter().max() else {
        let error = Diagnostic::new(
            Code::NothingToTest,
            format!("there is nothing to run: {} has no tests", quote(rules.name())),
        );
        return Err(error
            .advise("add a `test \"TITLE\" { … }` block, or name a folder of NAME.in and NAME.out files")
            .into());
    };
    if !console.is_json {
        let passed = statuses.iter().filter(|&&status| status == Status::Done).count();
        console.print(&format!("{}: {passed} of {} passed\n", rules.name(), count(statuses.len(), "test")));
    }
    Ok(status)
}

/// Fails at the first case whose output differs.
fn compare(
    rules: &Rules,
    mut reader: files::FileReader,
    output: &Path,
    options: &Options,
    allowance: &Allowance,
) -> Result<(), Error> {
    let (table, name, expected) = (&rules.table, output.display().to_string(), files::read_text(output)?);
    let (mut judge, mut case) = (Judge::new(&expected), Case::default());
    let mut solver = Solver::new(table, options.engine());
    while reader.next(&mut case) == Next::Case && !reader.has_errors() {
        let solution = solver
            .solve(&case, &mut allowance.meter(case.spent))
            .map_err(|stop| report::stop(rules, &case, &stop, allowance))?;
        if let Some(difference) =
            judge.case(table, &case, &solution).map_err(|fault| crate::input::fault(rules, &case, &fault))?
        {
            let line = |text: &str| if text.is_empty() { "nothing".into() } else { quote(text.replace('\n', " ")) };
            let message = format!(
                "case {} differs: {name} has {}, but the answer is {}",
                case.number,
                line(&difference.theirs),
                line(&difference.ours)
            );
            let error = Diagnostic::new(Code::TestFailed, message)
                .label(cell_excerpt(table, &case, Cell(0)), format!("case {}", case.number));
            return Err(error
                .in_case(case.number)
                .advise(format!("`gatewalk explain --case {}` on this input says why", case.number))
                .into());
        }
    }
    Error::check(reader.finish())?;
    judge.surplus().map_or(Ok(()), |line| {
        Err(Diagnostic::new(Code::TestFailed, format!("{name} goes on after the last case, with {}", quote(line)))
            .in_file(&name)
            .into())
    })
}
