//! `gatewalk stress`: looks for a small input on which the user's program is wrong.

use super::console::Console;
use super::explain::explain_case;
use super::generate::RecipeFlags;
use super::options::{Options, seconds};
use super::program::{self, Program};
use super::{Failure, Status, output, progress};
use crate::author::generate::{Generator, Recipe, Sample, Size, Supply, shrink};
use crate::author::judge::Difference;
use crate::author::referee::{Flaw, Referee, Unanswered};
use crate::diagnostic::words::{clean, clean_lines, count, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::explain::Depth;
use crate::model::Stop;
use crate::report::{self, Wording};
use crate::support::random::Random;
use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const SHRINKING_TIME: Duration = Duration::from_secs(30);

/// A longer input is saved, but not shown.
const MOST_BYTES_SHOWN: usize = 4000;

/// Run your own program on random inputs until it is wrong, then shrink that input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk stress -- ./my-heist
  gatewalk stress -r moon-maze --runs 5000 -- python3 solve.py")]
pub struct Arguments {
    #[command(flatten)]
    flags: RecipeFlags,
    /// Inputs to try
    #[arg(long, value_name = "N", default_value = "1000")]
    runs: NonZeroU64,
    /// Time for each run of the program
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    time_limit: Duration,
    /// Where to save the failing input [default: failing.in, or the first such name that is free]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The program and its arguments. It reads standard input
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// An input on which the program fails.
struct Counterexample {
    run: u64,
    cases: Vec<Sample>,
    flaw: Flaw,
}

struct Tester<'a> {
    referee: Referee<'a>,
    program: Program<'a>,
    /// Makes cases of the size that was asked for.
    generator: &'a Generator<'a>,
    /// Large inputs that could not be made, or solved.
    left_out: usize,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("stress")?;
    let rules = &options.ruleset()?;
    if let Some(path) = &arguments.output {
        let program_files = arguments.command.iter().map(Path::new).filter(|word| word.is_file());
        output::refuse_overwriting("--output", path, rules, program_files)?;
    }
    let recipe = Recipe { is_rough: true, ..arguments.flags.recipe(rules, options)? };
    let generator = &Generator::new(rules, recipe).map_err(Failure::usage)?;
    let supply = Supply::new(generator.clone(), arguments.flags.case_counts(rules, generator)?);
    let mut random = arguments.flags.seed.random(console);
    let mut tester = Tester {
        referee: Referee { rules, engine: options.engine(), allowance: options.allowance() },
        program: Program::new(&arguments.command, arguments.time_limit)?,
        generator,
        left_out: 0,
    };
    let search = || tester.search(arguments.runs.get(), &supply, &mut random);
    let Some(found) = progress::during(console, options, "running the program", search)? else {
        console.print(&format!("The program agrees with gatewalk on all {}.\n", count(arguments.runs, "input")));
        if tester.left_out > 0 {
            let left_out = count(tester.left_out, "large input");
            console.note(&format!("{left_out} gave way to small ones, being too hard to make or to solve"));
        }
        return Ok(Status::Done);
    };
    let Counterexample { run, cases, flaw } = progress::during(console, options, "shrinking", || tester.shrink(found));

    let text = generator.text(&cases);
    let path = arguments.output.clone().unwrap_or_else(unused_name);
    let saved = output::write(&path, &text, console);
    let is_shown = text.len() <= MOST_BYTES_SHOWN;
    let Size { height, width, .. } = cases[0].size();
    let what =
        if is_shown { "this".into() } else { format!("{}, the first of {height}x{width}", count(cases.len(), "case")) };
    let mut heading = format!("Run {run} failed. Its input shrinks to {what}");
    if saved.is_ok() {
        heading += &format!(", and is saved as {}", clean(&path.display().to_string()));
    }
    let index = if let Flaw::Differs(index, _) = flaw { index } else { cases.len() - 1 };
    let wording = Wording { rules, case: &cases[index].case };
    let input = if is_shown { format!(":\n\n{}", clean_lines(&text)) } else { ".\n".into() };
    console.print(&format!("{heading}{input}\n{}\n\n", describe(&flaw, wording, arguments.time_limit)));
    explain_case(wording, Depth { advice: true, ..Depth::PICTURE }, options, console, |findings, _| {
        console.print(&wording.account(findings, console.style));
        Ok(())
    })?;
    saved?;
    Ok(Status::Failed)
}

fn unused_name() -> PathBuf {
    let mut path = PathBuf::from("failing.in");
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = format!("failing-{number}.in").into();
    }
    path
}

fn describe(flaw: &Flaw, wording: Wording, time_limit: Duration) -> String {
    match flaw {
        Flaw::Differs(index, difference @ Difference { ours, theirs, wrong_route, .. }) => {
            let place = report::contrast(difference).place;
            let why = wrong_route.map(|wrong| format!(": {}", wording.wrong_route(&wrong))).unwrap_or_default();
            let number = index + 1;
            format!(
                "Case {number} differs{place}{why}.\n  gatewalk:    {}\n  the program: {}",
                shown(ours),
                shown(theirs)
            )
        }
        Flaw::Surplus(surplus) => format!("The answers agree, but then the program goes on with {}.", quote(surplus)),
        Flaw::Crash(how) => format!("The program crashed, with {how}"),
        Flaw::Timeout => format!("The program ran out of time: it took more than {} s.", time_limit.as_secs_f64()),
    }
}

/// An answer, with its later lines under its first.
fn shown(answer: &str) -> String {
    if answer.is_empty() {
        return "(nothing)".into();
    }
    answer.lines().map(program::clipped).collect::<Vec<_>>().join("\n               ")
}

impl Tester<'_> {
    /// Runs the program until it fails. The last runs, and at most half, are on large inputs.
    fn search(&mut self, runs: u64, supply: &Supply, random: &mut Random) -> Result<Option<Counterexample>, Failure> {
        let large = supply.large();
        for run in 1..=runs {
            let order = large.iter().nth_back((runs - run) as usize).filter(|_| run > runs.div_ceil(2));
            let filled = order.and_then(|order| supply.fill(order, random));
            self.left_out += usize::from(order.is_some() && filled.is_none());
            let cases = filled.map_or_else(|| supply.small(run - 1, random), Ok)?;
            if let Some(flaw) = self.flaw(&cases)? {
                return Ok(Some(Counterexample { run, cases, flaw }));
            }
        }
        Ok(None)
    }

    /// It fails if the program cannot be started, or gatewalk has no answer to compare.
    fn flaw(&mut self, cases: &[Sample]) -> Result<Option<Flaw>, Failure> {
        let unanswered = |Unanswered(index, stop)| match stop {
            Stop::Fault(fault) => crate::input::fault(self.referee.rules, &cases[index].case, &fault),
            Stop::Exhausted(_) => Diagnostic::new(Code::Unknown, "a generated case is too hard for gatewalk to answer")
                .advise("lower `--max-size`, or the weights of pickups"),
        };
        let key = self.referee.answer(cases).map_err(unanswered)?;
        Ok(key.flaw(self.program.run(&self.generator.text(cases))?).map_err(unanswered)?)
    }

    /// Keeps only cuts after which the program fails in the same way.
    fn shrink(&mut self, Counterexample { run, cases, mut flaw }: Counterexample) -> Counterexample {
        let began = Instant::now();
        let cases = shrink(self.generator, cases, &mut |cases| {
            if began.elapsed() > SHRINKING_TIME {
                return None;
            }
            match self.flaw(cases) {
                Ok(Some(found)) if found.is_like(&flaw) => {
                    flaw = found;
                    Some(true)
                }
                _ => Some(false),
            }
        });
        Counterexample { run, cases, flaw }
    }
}
