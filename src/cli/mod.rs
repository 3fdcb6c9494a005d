//! The command line: arguments, files, threads and exit codes. Each command has a file.

mod cases;
mod check;
mod completions;
mod console;
mod explain;
mod files;
mod format;
mod generate;
mod judge;
mod lsp;
mod options;
mod output;
mod package;
mod placement;
mod play;
mod pool;
mod program;
mod progress;
mod rules;
mod run;
mod show;
mod signals;
mod status;
mod stress;
mod suite;
mod terminal;
mod test;
mod watch;

use crate::diagnostic::words::clean;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use console::{Console, OnClosedPipe};
use options::Options;
use status::{Failure, Status};
use std::io::{self, IsTerminal};
use std::path::Path;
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
struct Invocation {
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
    Suite(suite::Arguments),
    Judge(judge::Arguments),
    Stress(stress::Arguments),
    Play(play::Arguments),
    Fmt(format::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}

/// The id of `--set`. It is not one of clap's global flags, whose values after a subcommand replace those before it.
const SET: &str = "set";

fn interface() -> clap::Command {
    let command = Invocation::command();
    let set = command.get_arguments().find(|flag| flag.get_id() == SET).expect("`Options` declares it").clone();
    command.mut_subcommands(|subcommand| subcommand.arg(&set))
}

/// `None` for all but a valid call of `run`, named or not. To build the other commands' arguments is a sixth of a short run.
fn parse_run() -> Option<Invocation> {
    let is_named = std::env::args_os().nth(1).is_some_and(|first| first == "run");
    let bare = clap::Command::new("run");
    let parser = Options::augment_args(if is_named { run::Arguments::augment_args(bare) } else { bare });
    let matches = parser.try_get_matches_from(std::env::args_os().skip(is_named.into())).ok()?;
    let command = if is_named { Some(Command::Run(run::Arguments::from_arg_matches(&matches).ok()?)) } else { None };
    Some(Invocation { command, options: Options::from_arg_matches(&matches).ok()? })
}

fn parse() -> Result<Invocation, clap::Error> {
    if let Some(invocation) = parse_run() {
        return Ok(invocation);
    }
    let matches = interface().try_get_matches()?;
    let mut arguments = Invocation::from_arg_matches(&matches)?;
    if let Some((_, after_subcommand)) = matches.subcommand() {
        arguments.options.set.extend(after_subcommand.get_many(SET).unwrap_or_default().cloned());
    }
    Ok(arguments)
}

pub fn main() -> ExitCode {
    let parsed = || parse().unwrap_or_else(|error| refuse(error));
    let invocation = parsed();
    let console = invocation.console();
    let status = match invocation.watched_inputs() {
        None => invocation.run(&console),
        Some(inputs) if inputs.contains(&Path::new(files::STANDARD_STREAM)) => {
            conclude(Err(Failure::with_tip("standard input cannot be watched", "name a file")), &console)
        }
        Some(_) => conclude(watch::run(parsed), &console),
    };
    status.exit_code().into()
}

impl Invocation {
    fn console(&self) -> Console {
        let on_closed_pipe = match self.command {
            _ if self.watched_inputs().is_some() => OnClosedPipe::Stop,
            Some(
                Command::Check(_)
                | Command::Test(_)
                | Command::Stress(_)
                | Command::Suite(_)
                | Command::Judge(_)
                | Command::Fmt(_),
            ) => OnClosedPipe::Finish,
            _ => OnClosedPipe::Stop,
        };
        Console::new(&self.options, on_closed_pipe)
    }

    /// `None` without `--watch`.
    fn watched_inputs(&self) -> Option<Vec<&Path>> {
        let (watch, inputs) = match self.command.as_ref()? {
            Command::Check(arguments) => (&arguments.watch, arguments.files.iter().map(AsRef::as_ref).collect()),
            Command::Test(arguments) => (&arguments.watch, Vec::new()),
            Command::Explain(arguments) => (&arguments.watch, vec![arguments.selection.path()]),
            Command::Show(arguments) => (&arguments.watch, vec![arguments.selection.path()]),
            _ => return None,
        };
        watch.is_on.then_some(inputs)
    }

    fn run(&self, console: &Console) -> Status {
        let options = &self.options;
        let result = match &self.command {
            None if io::stdin().is_terminal() => {
                console.print(&interface().render_help().to_string());
                Ok(Status::Done)
            }
            None => run::run(&run::Arguments::default(), options, console),
            Some(Command::Run(arguments)) => run::run(arguments, options, console),
            Some(Command::Check(arguments)) => check::run(arguments, options, console),
            Some(Command::Explain(arguments)) => explain::run(arguments, options, console),
            Some(Command::Show(arguments)) => show::run(arguments, options, console),
            Some(Command::Test(arguments)) => test::run(arguments, options, console),
            Some(Command::Gen(arguments)) => generate::run(arguments, options, console),
            Some(Command::Suite(arguments)) => suite::run(arguments, options, console),
            Some(Command::Judge(arguments)) => judge::run(arguments, options, console),
            Some(Command::Stress(arguments)) => stress::run(arguments, options, console),
            Some(Command::Play(arguments)) => play::run(arguments, options, console),
            Some(Command::Fmt(arguments)) => format::run(arguments, options, console),
            Some(Command::Lsp(_)) => lsp::run(),
            Some(Command::Completions(arguments)) => completions::run(arguments, interface(), console),
            Some(Command::Rules(arguments)) => rules::run(arguments, options, console),
        };
        conclude(result, console)
    }
}

/// Says why a command failed, if it did, and writes out all that it has printed.
fn conclude(result: Result<Status, Failure>, console: &Console) -> Status {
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
    console.finish();
    status
}

/// Ends with clap's help or usage error, with the user's own words made safe to show.
fn refuse(mut error: clap::Error) -> ! {
    let context: Vec<_> = error.context().map(|(kind, value)| (kind, value.clone())).collect();
    for (kind, value) in context {
        let ContextValue::String(word) = value else { continue };
        let safe_word = clean(&word);
        if safe_word != word {
            // A suggestion may repeat the word.
            error.remove(ContextKind::Suggested);
        }
        let is_command = error.kind() == ErrorKind::InvalidSubcommand && kind == ContextKind::InvalidSubcommand;
        if is_command && Path::new(&word).is_file() {
            let tip = format!("to solve this file: gatewalk run {safe_word}");
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.insert(kind, ContextValue::String(safe_word));
    }
    error.exit()
}

#[test]
fn arguments_are_consistent() {
    interface().debug_assert();
}
