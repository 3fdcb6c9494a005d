//! The command line: arguments, files, threads and exit codes. Each command has a file.

mod cases;
mod check;
mod completions;
mod console;
mod explain;
mod files;
mod generate;
mod options;
mod ordered;
mod play;
mod program;
mod progress;
mod rules;
mod run;
mod show;
mod stress;
mod terminal;
mod test;

use crate::diagnostic::words::clean;
use crate::diagnostic::{Diagnostic, Error};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use console::Console;
use options::Options;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

/// Solve, check and explain grid puzzles from a short rules file.
#[derive(Parser)]
#[command(
    name = "gatewalk",
    version,
    after_help = "\
Examples:
  gatewalk run input.txt                  answer the heist, a line for each case
  gatewalk < input.txt                    the same
  gatewalk run -r my.rules --bare map.txt run your own rules on a plain map
  gatewalk rules                          list the bundled rulesets

Exit codes: 0 done, 1 bad rules, bad input or a failed expectation, 2 usage, 3 an answer is unknown."
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Arguments),
    Check(check::Arguments),
    Rules(rules::Arguments),
    Explain(explain::Arguments),
    Show(show::Arguments),
    Test(test::Arguments),
    Gen(generate::Arguments),
    Stress(stress::Arguments),
    Play(play::Arguments),
    Completions(completions::Arguments),
}

/// How a command ended. A later one outweighs an earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Done,
    Unknown,
    Failed,
    Usage,
}

impl Status {
    fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::Usage => 2,
            Self::Unknown => 3,
        }
    }
}

/// What ends a command early.
enum Failure {
    Error(Error),
    Usage(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic.into())
    }
}

impl Failure {
    /// A mistake in the arguments that shows only once the rules are known.
    fn usage(diagnostic: Diagnostic) -> Self {
        Self::Usage(
            diagnostic
                .help()
                .map_or(diagnostic.message().into(), |help| format!("{}\n\n  tip: {help}", diagnostic.message())),
        )
    }
}

pub fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::try_parse().unwrap_or_else(|error| refuse(error));
    let console = Console::new(&options);
    let result = match command {
        None if io::stdin().is_terminal() => {
            console.print(&Arguments::command().render_help().to_string());
            Ok(Status::Done)
        }
        None => run::run(&run::Arguments::default(), &options, &console),
        Some(Command::Run(arguments)) => run::run(&arguments, &options, &console),
        Some(Command::Check(arguments)) => check::run(&arguments, &options, &console),
        Some(Command::Explain(arguments)) => explain::run(&arguments, &options, &console),
        Some(Command::Show(arguments)) => show::run(&arguments, &options, &console),
        Some(Command::Test(arguments)) => test::run(&arguments, &options, &console),
        Some(Command::Gen(arguments)) => generate::run(&arguments, &options, &console),
        Some(Command::Stress(arguments)) => stress::run(&arguments, &options, &console),
        Some(Command::Play(arguments)) => play::run(&arguments, &options, &console),
        Some(Command::Completions(arguments)) => completions::run(&arguments, Arguments::command(), &console),
        Some(Command::Rules(arguments)) => rules::run(&arguments, &options, &console),
    };
    let status = result.unwrap_or_else(|failure| match failure {
        Failure::Error(error) => {
            console.diagnose_all(error.diagnostics());
            if error.is_unknown() { Status::Unknown } else { Status::Failed }
        }
        Failure::Usage(message) => {
            console.note(&format!("error: {message}"));
            Status::Usage
        }
    });
    console.flush();
    status.code().into()
}

/// Ends with clap's help or usage error, with the user's own words made safe to show.
fn refuse(mut error: clap::Error) -> ! {
    let words = error.context().filter_map(|(kind, value)| {
        if let ContextValue::String(word) = value { Some((kind, word.clone())) } else { None }
    });
    for (kind, word) in words.collect::<Vec<_>>() {
        if clean(&word) != word {
            error.remove(ContextKind::Suggested);
        }
        if error.kind() == ErrorKind::InvalidSubcommand
            && kind == ContextKind::InvalidSubcommand
            && std::path::Path::new(&word).is_file()
        {
            error.insert(
                ContextKind::Suggested,
                ContextValue::StyledStrs(vec![format!("to solve this file: gatewalk run {}", clean(&word)).into()]),
            );
        }
        error.insert(kind, ContextValue::String(clean(&word)));
    }
    error.exit()
}

#[test]
fn arguments_are_consistent() {
    Arguments::command().debug_assert();
}
