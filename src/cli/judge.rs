//! `gatewalk judge`: whether an output is right for an input.

use super::console::Console;
use super::files::{self, FileReader, Input, STANDARD_STREAM};
use super::options::Options;
use super::{Failure, Status, output, progress};
use crate::author::judge::{Difference, Judge};
use crate::compile::Rules;
use crate::diagnostic::words::{count, quote};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::{Next, cell_excerpt};
use crate::model::{Case, Cell};
use crate::query::Solver;
use crate::report::{self, Wording};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

/// Say whether an output is right for an input; any cheapest route is
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk judge -r labyrinth 1.in mine.out
  ./mine < 1.in | gatewalk judge -r labyrinth 1.in -
  gatewalk judge -r labyrinth --kattis 1.in 1.ans feedback/ < mine.out")]
pub struct Arguments {
    /// The input, or `-` for standard input
    input: PathBuf,
    /// The output to judge, or `-` for standard input. With --kattis it is the jury's answer, which is not needed
    output: PathBuf,
    /// With --kattis: the folder for judgemessage.txt
    #[arg(value_name = "FEEDBACK_DIR", requires = "kattis")]
    feedback: Option<PathBuf>,
    /// A problem package may pass flags to its validator.
    #[arg(hide = true, trailing_var_arg = true)]
    ignored: Vec<OsString>,
    /// Be a Kattis output validator: judge standard input, and exit with 42 if it is right and 43 if not
    #[arg(long, requires = "feedback")]
    kattis: bool,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "verdict")]
struct Record {
    status: &'static str,
}

/// Someone's output, and what to call it.
pub struct Output {
    pub name: String,
    pub text: String,
}

/// What is known of an output once its input has been read and solved.
pub enum Verdict {
    /// On so many cases.
    Right(u64),
    Wrong(Diagnostic),
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let path = if arguments.kattis { Path::new(STANDARD_STREAM) } else { &arguments.output };
    let is_standard = path == Path::new(STANDARD_STREAM);
    if is_standard && arguments.input == path {
        return Err(Failure::Usage("the input and the output cannot both be standard input".into()));
    }
    let rules = &options.ruleset()?;
    let reader = Input::open(&arguments.input)?.reader(rules, &options.reading(rules)?);
    let name = if is_standard { "the output".into() } else { path.display().to_string() };
    let output = Output { name, text: files::read_text(path)? };
    let judge = || compare(rules, reader, &output, Code::WrongOutput, options);
    let verdict = progress::during(console, options, "judging", judge)?;
    match &verdict {
        Verdict::Right(cases) if io::stderr().is_terminal() => {
            console.note(&format!("{} is right on {}", output.name, count(cases, "case")));
        }
        Verdict::Right(_) => {}
        Verdict::Wrong(reason) => {
            console.diagnose(reason);
            if let Some(folder) = &arguments.feedback {
                let message = format!("{}\n{}\n", reason.message(), reason.help().unwrap_or_default());
                output::write(&folder.join("judgemessage.txt"), &message, console)?;
            }
        }
    }
    let (status, word) =
        if let Verdict::Right(_) = verdict { (Status::Done, "right") } else { (Status::Failed, "wrong") };
    if console.is_json {
        console.record(&Record { status: word });
    }
    Ok(if arguments.kattis { status.for_kattis() } else { status })
}

/// A wrong output is reported under `code`, at the first case that differs.
pub fn compare(
    rules: &Rules,
    mut reader: FileReader,
    output: &Output,
    code: Code,
    options: &Options,
) -> Result<Verdict, Error> {
    let allowance = options.allowance();
    let mut judge = Judge::new(&output.text, options.engine());
    let mut solver = Solver::new(&rules.table, options.engine());
    let (mut case, mut cases) = (Case::default(), 0);
    while reader.next(&mut case) == Next::Case && !reader.has_errors() {
        cases += 1;
        let meter = &mut allowance.meter(case.spent);
        let stopped = |stop| report::stop(rules, &case, &stop, allowance);
        let solution = solver.solve(&case, meter).map_err(stopped)?;
        if let Some(difference) = judge.case(&rules.table, &case, &solution, meter).map_err(stopped)? {
            return Ok(Verdict::Wrong(wrong_output(rules, &case, &output.name, &difference, code)));
        }
    }
    Error::check(reader.finish())?;
    let Some(surplus) = judge.surplus() else { return Ok(Verdict::Right(cases)) };
    let message = format!("{} goes on after the last case, with {}", output.name, quote(surplus));
    Ok(Verdict::Wrong(Diagnostic::new(code, message).in_file(&output.name)))
}

fn wrong_output(rules: &Rules, case: &Case, file: &str, difference: &Difference, code: Code) -> Diagnostic {
    let number = case.number;
    let report::Contrast { place, ours, theirs } = report::contrast(difference);
    let verb = if place.is_empty() { "is" } else { "has" };
    let message = format!("case {number} differs{place}: {file} has {theirs}, but the answer {verb} {ours}");
    Diagnostic::new(code, message)
        .label(cell_excerpt(&rules.table, case, Cell(0)), format!("case {number}"))
        .in_case(number)
        .advise_if(difference.wrong_route.map(|wrong| Wording { rules, case }.wrong_route(&wrong)))
        .advise(format!("`gatewalk explain --case {number}` on this input says why"))
}
