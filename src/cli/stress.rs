//! `gatewalk stress`: looks for a small input on which the user's program is wrong.

use super::console::Console;
use super::explain::explain_case;
use super::generate::RecipeFlags;
use super::options::{Options, seconds};
use super::program::{self, Ending, Program};
use super::{Failure, Status, output, progress};
use crate::author::generate::{Generator, Recipe, Sample, shrink};
use crate::author::judge::{Difference, Judge};
use crate::compile::Rules;
use crate::diagnostic::words::{clean, clean_lines, count, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::Solution;
use crate::explain::Depth;
use crate::model::{Case, Stop};
use crate::query::{Engine, Solver};
use crate::report::{self, Wording};
use crate::support::random::Random;
use crate::support::{Allowance, Spent};
use std::ffi::OsString;
use std::mem::discriminant;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const SHRINKING_TIME: Duration = Duration::from_secs(30);
/// Cases in an input, unless there is a `--cases`.
const MAX_CASES: u64 = 8;
/// The largest sides that runs take in turn, unless a size is given. Small grids find most bugs, and shrink best.
const SIDES: [usize; 8] = [3, 4, 4, 5, 5, 7, 10, 16];
/// Drafts of a case on one of those sides before the usual size is tried.
const SMALL_TRIES: usize = 50;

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

/// How the program failed.
enum Flaw {
    /// At the case with this index.
    Differs(usize, Difference),
    Surplus(String),
    Crash(String),
    Timeout,
}

/// An input on which the program fails.
struct Counterexample {
    run: u64,
    cases: Vec<Sample>,
    flaw: Flaw,
}

struct Tester<'a> {
    rules: &'a Rules,
    program: Program<'a>,
    /// Makes cases of the size that was asked for.
    generator: &'a Generator<'a>,
    engine: Engine,
    solver: Solver<'a>,
    allowance: &'a Allowance,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("stress")?;
    let rules = &options.ruleset()?;
    if let Some(path) = &arguments.output {
        let program_files = arguments.command.iter().map(Path::new).filter(|word| word.is_file());
        output::refuse_overwriting("--output", path, rules, program_files)?;
    }
    let recipe = Recipe { is_rough: true, ..arguments.flags.recipe(rules, options)? };
    let generator = &Generator::new(rules, recipe.clone()).map_err(Failure::usage)?;
    let counts = arguments.flags.case_counts(rules, generator)?;
    let mut generators = small_generators(rules, &recipe);
    generators.push(generator.clone());
    let mut random = arguments.flags.random(console);
    let mut tester = Tester {
        rules,
        program: Program::new(&arguments.command, arguments.time_limit)?,
        generator,
        engine: options.engine(),
        solver: Solver::new(&rules.table, options.engine()),
        allowance: options.allowance(),
    };
    let search = || tester.search(arguments.runs.get(), &generators, counts, &mut random);
    let Some(found) = progress::during(console, options, "running the program", search)? else {
        console.print(&format!("The program agrees with gatewalk on all {}.\n", count(arguments.runs, "input")));
        return Ok(Status::Done);
    };
    let Counterexample { run, cases, flaw } = progress::during(console, options, "shrinking", || tester.shrink(found));

    let text = generator.text(&cases);
    let path = arguments.output.clone().unwrap_or_else(unused_name);
    let saved = output::write(&path, &text, console);
    let mut heading = format!("Run {run} failed. Its input shrinks to this");
    if saved.is_ok() {
        heading += &format!(", and is saved as {}", clean(&path.display().to_string()));
    }
    let index = if let Flaw::Differs(index, _) = flaw { index } else { cases.len() - 1 };
    let wording = Wording { rules, case: &cases[index].case };
    let description = flaw.describe(wording, arguments.time_limit);
    console.print(&format!("{heading}:\n\n{}\n{description}\n\n", clean_lines(&text)));
    explain_case(wording, Depth { advice: true, ..Depth::PICTURE }, options, console, |findings, _| {
        console.print(&wording.account(findings, console.style));
        Ok(())
    })?;
    saved?;
    Ok(Status::Failed)
}

/// A generator for each of [`SIDES`] that the recipe and the rules allow.
fn small_generators<'a>(rules: &'a Rules, recipe: &Recipe) -> Vec<Generator<'a>> {
    if recipe.size.is_some() {
        return Vec::new();
    }
    let sides = SIDES.into_iter().filter(|&side| recipe.max_size.is_none_or(|largest| side < largest));
    let recipes = sides.map(|side| Recipe { max_size: Some(side), tries: SMALL_TRIES, ..recipe.clone() });
    let generators = recipes.filter_map(|recipe| Generator::new(rules, recipe).ok());
    // A count may be 0 on every small grid. One side is then enough.
    let is_worth_runs =
        |(index, generator): &(usize, Generator)| *index == 0 || rules.table.answer.is_none() || !generator.is_dull();
    generators.enumerate().filter(is_worth_runs).map(|(_, generator)| generator).collect()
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

impl Flaw {
    fn describe(&self, wording: Wording, time_limit: Duration) -> String {
        match self {
            Self::Differs(index, difference @ Difference { ours, theirs, wrong_route, .. }) => {
                let place = report::contrast(difference).place;
                let why = wrong_route.map(|wrong| format!(": {}", wording.wrong_route(&wrong))).unwrap_or_default();
                let number = index + 1;
                format!(
                    "Case {number} differs{place}{why}.\n  gatewalk:    {}\n  the program: {}",
                    shown(ours),
                    shown(theirs)
                )
            }
            Self::Surplus(surplus) => {
                format!("The answers agree, but then the program goes on with {}.", quote(surplus))
            }
            Self::Crash(how) => format!("The program crashed, with {how}"),
            Self::Timeout => format!("The program ran out of time: it took more than {} s.", time_limit.as_secs_f64()),
        }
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
    /// Runs the program on inputs from each generator in turn, until it fails.
    fn search(
        &mut self,
        runs: u64,
        generators: &[Generator],
        counts: RangeInclusive<u64>,
        random: &mut Random,
    ) -> Result<Option<Counterexample>, Failure> {
        let fewest = *counts.start();
        let most = MAX_CASES.clamp(fewest, *counts.end());
        for (run, generator) in (1..=runs).zip(generators.iter().cycle()) {
            let mut cases = Vec::new();
            for number in 1..=random.between(fewest as i64, most as i64) as u64 {
                // A grid that is too small for what is asked gives way to the usual size.
                cases.push(generator.case(number, random).or_else(|_| self.generator.case(number, random))?);
            }
            if let Some(flaw) = self.flaw(&cases)? {
                return Ok(Some(Counterexample { run, cases, flaw }));
            }
        }
        Ok(None)
    }

    /// Also gives what the case has spent by then, since its clock stops while the program runs.
    fn solve(&mut self, case: &Case) -> Result<(Solution, Spent), Diagnostic> {
        let began = Instant::now();
        let solved = self.solver.solve(case, &mut self.allowance.meter(case.spent));
        let spent = Spent { time: case.spent.time + began.elapsed(), ..case.spent };
        solved.map(|solution| (solution, spent)).map_err(|stop| match stop {
            Stop::Fault(fault) => crate::input::fault(self.rules, case, &fault),
            Stop::Exhausted(_) => Diagnostic::new(Code::Unknown, "a generated case is too hard for gatewalk to answer")
                .advise("lower `--max-size`, or the weights of pickups"),
        })
    }

    /// It fails if the program cannot be started, or gatewalk has no answer to compare.
    fn flaw(&mut self, cases: &[Sample]) -> Result<Option<Flaw>, Failure> {
        let solutions = cases.iter().map(|sample| self.solve(&sample.case)).collect::<Result<Vec<_>, _>>()?;
        let output = match self.program.run(&self.generator.text(cases))? {
            Ending::Output(output) => output,
            Ending::Crash(how) => return Ok(Some(Flaw::Crash(how))),
            Ending::Timeout => return Ok(Some(Flaw::Timeout)),
        };
        let mut judge = Judge::new(&output, self.engine);
        for (index, (Sample { case, .. }, (solution, spent))) in cases.iter().zip(&solutions).enumerate() {
            let judged = judge.case(&self.rules.table, case, solution, &mut self.allowance.meter(*spent));
            if let Some(difference) = judged.map_err(|stop| report::stop(self.rules, case, &stop, self.allowance))? {
                return Ok(Some(Flaw::Differs(index, difference)));
            }
        }
        Ok(judge.surplus().map(|surplus| Flaw::Surplus(surplus.into())))
    }

    /// Keeps only cuts after which the program fails in the same way.
    fn shrink(&mut self, Counterexample { run, cases, mut flaw }: Counterexample) -> Counterexample {
        let began = Instant::now();
        let cases = shrink(self.generator, cases, &mut |cases| {
            if began.elapsed() > SHRINKING_TIME {
                return None;
            }
            match self.flaw(cases) {
                Ok(Some(found)) if discriminant(&found) == discriminant(&flaw) => {
                    flaw = found;
                    Some(true)
                }
                _ => Some(false),
            }
        });
        Counterexample { run, cases, flaw }
    }
}
