//! `gatewalk stress`: looks for a small input on which the user's program is wrong.

use super::console::Console;
use super::generate::Wishes;
use super::options::{Options, seconds};
use super::program::{self, Ending};
use super::{Failure, Status, explain, files, progress};
use crate::author::generate::{Generator, Recipe, shrink};
use crate::author::judge::Judge;
use crate::compile::Rules;
use crate::diagnostic::words::{clean, clean_lines, count, quote, system_reason};
use crate::diagnostic::{Code, Diagnostic};
use crate::explain::Depth;
use crate::model::Case;
use crate::query::Solver;
use crate::report::{Style, Teller};
use crate::support::Allowance;
use crate::support::random::Random;
use std::ffi::OsString;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const SHRINKING_TIME: Duration = Duration::from_secs(30);
/// Cases in an input, unless that is given.
const MOST_CASES: u64 = 8;
/// The largest sides that runs take in turn, unless a size is given. Small grids find most bugs, and shrink best.
const SIDES: [usize; 8] = [3, 4, 4, 5, 5, 7, 10, 16];

/// Run your own program on random inputs until it is wrong, then shrink that input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk stress -- ./my-heist
  gatewalk stress -r moon-maze --runs 5000 -- python3 solve.py")]
pub struct Arguments {
    #[command(flatten)]
    wishes: Wishes,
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

/// How the program failed.
enum Flaw {
    /// At this case, counted from 0, with what gatewalk and the program have for it.
    Differs(usize, String, String),
    Surplus(String),
    Crash(String),
    Timeout,
}

struct Trial<'a> {
    arguments: &'a Arguments,
    rules: &'a Rules,
    generators: Vec<Generator<'a>>,
    solver: Solver<'a>,
    allowance: &'a Allowance,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("stress")?;
    let (rules, allowance): (Rules, Allowance) = (options.ruleset()?, options.allowance());
    let recipe = Recipe { is_rough: true, ..arguments.wishes.recipe(&rules, options)? };
    let mut generators = vec![Generator::new(&rules, recipe.clone()).map_err(Failure::usage)?];
    let counts = arguments.wishes.case_counts(&rules, &generators[0])?;
    let sides =
        SIDES.into_iter().filter(|&side| recipe.size.is_none() && recipe.max_size.is_none_or(|most| side < most));
    generators.splice(
        0..0,
        sides.filter_map(|side| {
            Generator::new(&rules, Recipe { max_size: Some(side), tries: 50, ..recipe.clone() }).ok()
        }),
    );
    let mut trial = Trial {
        arguments,
        rules: &rules,
        generators,
        allowance: &allowance,
        solver: Solver::new(&rules.table, options.engine()),
    };
    let mut random = arguments.wishes.random(console);

    let found = progress::during(
        console,
        &allowance,
        || Some("running the program".into()),
        || trial.search(counts, &mut random),
    )?;
    let Some((run, cases, flaw)) = found else {
        console.print(&format!("The program agrees with gatewalk on all {}.\n", count(arguments.runs, "input")));
        return Ok(Status::Done);
    };
    let (cases, flaw) =
        progress::during(console, &allowance, || Some("shrinking".into()), || trial.shrink(cases, flaw));
    let text = trial.generators[0].text(&cases);
    let free_name = || {
        (1..)
            .map(|number| PathBuf::from(if number == 1 { "failing.in".into() } else { format!("failing-{number}.in") }))
            .find(|path| path.symlink_metadata().is_err())
    };
    let path = arguments.output.clone().or_else(free_name).unwrap_or_default();
    let saved = files::write(&path, &text);
    let place =
        if saved.is_ok() { format!(", and is saved as {}", clean(&path.display().to_string())) } else { String::new() };
    console.print(&format!("Run {run} failed. Its input shrinks to this{place}:\n\n{}\n", clean_lines(&text)));
    let line = |text: &str| {
        if text.is_empty() {
            "(nothing)".into()
        } else {
            text.lines()
                .map(|line| clean(&line.chars().take(200).collect::<String>()))
                .collect::<Vec<_>>()
                .join("\n               ")
        }
    };
    console.print(&match &flaw {
        Flaw::Differs(index, ours, theirs) => {
            format!("Case {} differs.\n  gatewalk:    {}\n  the program: {}\n\n", index + 1, line(ours), line(theirs))
        }
        Flaw::Surplus(surplus) => {
            format!("The answers agree, but then the program goes on with {}.\n\n", quote(surplus))
        }
        Flaw::Crash(how) => format!("The program crashed, with {how}\n\n"),
        Flaw::Timeout => {
            format!("The program ran out of time: it took more than {} s.\n\n", arguments.time_limit.as_secs_f64())
        }
    });
    let teller = Teller {
        rules: &rules,
        case: &cases[if let Flaw::Differs(index, ..) = flaw { index } else { cases.len() - 1 }],
    };
    let style = Style { colour: console.colours_output, whole: false };
    explain::inquire(teller, Depth { advice: true, ..Depth::PICTURE }, options, console, |findings| {
        console.print(&teller.account(findings, style));
        Ok(())
    })?;
    saved?;
    Ok(Status::Failed)
}

impl Trial<'_> {
    /// The first run that fails, with its number.
    fn search(
        &mut self,
        counts: RangeInclusive<u64>,
        random: &mut Random,
    ) -> Result<Option<(u64, Vec<Case>, Flaw)>, Failure> {
        for run in 1..=self.arguments.runs.get() {
            let turn = (run - 1) as usize % self.generators.len();
            let count =
                random.between(*counts.start() as i64, MOST_CASES.clamp(*counts.start(), *counts.end()) as i64) as u64;
            // A grid that is too small for what is asked gives way to the usual size.
            let usual = &self.generators[self.generators.len() - 1];
            let case = |number: u64| self.generators[turn].case(number, random).or_else(|_| usual.case(number, random));
            let cases = (1..=count).map(case).collect::<Result<Vec<Case>, _>>()?;
            if let Some(flaw) = self.flaw(&cases)? {
                return Ok(Some((run, cases, flaw)));
            }
        }
        Ok(None)
    }

    /// It fails if the program cannot be started, or gatewalk has no answer to compare.
    fn flaw(&mut self, cases: &[Case]) -> Result<Option<Flaw>, Failure> {
        let (table, command) = (&self.rules.table, &self.arguments.command);
        let no_answer = || {
            Diagnostic::new(Code::Unknown, "a generated case is too hard for gatewalk to answer")
                .advise("lower `--max-size`, or the weights of pickups")
        };
        let solutions = cases
            .iter()
            .map(|case| self.solver.solve(case, &mut self.allowance.meter(case.spent)).map_err(|_| no_answer()))
            .collect::<Result<Vec<_>, _>>()?;
        let ending =
            program::run(command, &self.generators[0].text(cases), self.arguments.time_limit).map_err(|error| {
                let name = command[0].to_string_lossy();

                let tip = if std::path::Path::new(&command[0]).is_file() && !name.contains('/') {
                    format!("for the program here, write `./{name}`")
                } else {
                    "the command runs with no shell, so each word of it is an argument".into()
                };
                Failure::Usage(format!("cannot run {}: {}\n\n  tip: {tip}", quote(&name), system_reason(&error)))
            })?;
        let output = match ending {
            Ending::Output(output) => output,
            Ending::Crash(how) => return Ok(Some(Flaw::Crash(how))),
            Ending::Timeout => return Ok(Some(Flaw::Timeout)),
        };
        let mut judge = Judge::new(&output);
        for (index, (case, solution)) in cases.iter().zip(&solutions).enumerate() {
            if let Some(difference) =
                judge.case(table, case, solution).map_err(|fault| crate::input::fault(self.rules, case, &fault))?
            {
                return Ok(Some(Flaw::Differs(index, difference.ours, difference.theirs)));
            }
        }
        Ok(judge.surplus().map(|surplus| Flaw::Surplus(surplus.into())))
    }

    /// Keeps only cuts after which the program fails in the same way.
    fn shrink(&mut self, cases: Vec<Case>, mut flaw: Flaw) -> (Vec<Case>, Flaw) {
        let (began, generator) = (Instant::now(), self.generators[0].clone());
        let cases = shrink(&generator, cases, &mut |cases| {
            let found = (began.elapsed() < SHRINKING_TIME).then(|| self.flaw(cases).ok().flatten())?;
            let alike = found.filter(|found| std::mem::discriminant(found) == std::mem::discriminant(&flaw));
            Some(alike.map(|found| flaw = found).is_some())
        });
        (cases, flaw)
    }
}
