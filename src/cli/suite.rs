//! `gatewalk suite`: a whole test set, as a problem package.

use super::console::Console;
use super::generate::Seed;
use super::options::{Options, find_rules, seconds};
use super::package::Package;
use super::program::Program;
use super::{Failure, Status, files, progress};
use crate::author::generate::{DEFAULT_TRIES, Generator, Recipe};
use crate::author::referee::{Referee, Unanswered};
use crate::author::suite::{Group, OtherRules, Suite, Wrong, mutants};
use crate::compile::{Rules, bundled};
use crate::diagnostic::words::{clean, quote};
use crate::input::ReadOptions;
use crate::report::{self, suite::Summary};
use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Characters of a wrong solution's name that go into the name of its test.
const LONGEST_TEST_NAME: usize = 32;

/// Write a whole test set as a Kattis problem package, with cases that break wrong solutions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk suite vault -r my.rules --seed 1
  gatewalk suite vault -r my.rules --wrong greedy.rules --wrong 'python3 no-revisit.py'")]
pub struct Arguments {
    /// The package's folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A solution that some test must break: a ruleset, or a command in quotes; may be repeated
    #[arg(long, value_name = "RULES_OR_COMMAND")]
    wrong: Vec<String>,
    #[command(flatten)]
    seed: Seed,
    /// The most rows, and the most columns [default: as declared, or else 100]
    #[arg(long, value_name = "N")]
    max_size: Option<NonZeroUsize>,
    /// Small inputs to try on the wrong solutions that the other tests let through
    #[arg(long, value_name = "N", default_value = "1000")]
    runs: NonZeroU64,
    /// Time for each run of a command
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    time_limit: Duration,
    /// Overwrite files that are there
    #[arg(long)]
    force: bool,
}

enum Named {
    Rules(Box<Rules>),
    Command(Vec<OsString>),
}

impl Named {
    fn of(text: &str) -> Result<Self, Failure> {
        let path = Path::new(text);
        let is_rules = files::has_extension(path, "rules") && (path.is_file() || !text.contains(char::is_whitespace));
        if is_rules || text.starts_with("bundled:") || bundled::source(text).is_some() {
            return Ok(Self::Rules(find_rules(path)?.into()));
        }
        match if path.is_file() { Some(vec![text.into()]) } else { shlex::split(text) } {
            Some(words) if !words.is_empty() => Ok(Self::Command(words.into_iter().map(Into::into).collect())),
            _ => Err(Failure::Usage(format!(
                "{} is neither a ruleset nor a command with its quotes closed",
                quote(text)
            ))),
        }
    }

    /// It is named after the last file that it mentions.
    fn test_name(&self, text: &str) -> String {
        let file = match self {
            Self::Command(words) => words.iter().rfind(|word| Path::new(word).is_file()).unwrap_or(&words[0]).as_ref(),
            Self::Rules(_) => Path::new(text),
        };
        breaking(&file.file_stem().unwrap_or_default().to_string_lossy())
    }
}

/// The name of the test that breaks something, in the characters that the format allows.
fn breaking(what: &str) -> String {
    let what: String = what.to_lowercase().chars().take(LONGEST_TEST_NAME).collect();
    let words = what.split(|symbol: char| !symbol.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    ["breaks"].into_iter().chain(words).collect::<Vec<_>>().join("-")
}

/// Other rules need not know every name that `--set` gives.
fn reading(other: &Rules, options: &Options) -> ReadOptions {
    let values = options.set.iter().filter_map(|(name, value)| Some((other.table.input_named(name)?, *value)));
    ReadOptions { bare: options.bare, values: values.collect(), ..ReadOptions::default() }
}

/// Those under which the tests are to be read.
fn flags(options: &Options) -> Vec<String> {
    let values = options.set.iter().map(|(name, value)| format!("--set={name}={value}"));
    options.bare.then(|| "--bare".into()).into_iter().chain(values).collect()
}

/// The files' names, without their extensions.
fn file_names(suite: &Suite) -> Vec<String> {
    let mut counts = [0, 0];
    let names = suite.tests.iter().map(|test| {
        let number = &mut counts[test.group as usize];
        *number += 1;
        match test.group {
            Group::Sample => format!("sample/{number}"),
            Group::Secret => format!("secret/{number:02}-{}", test.name),
        }
    });
    names.collect()
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = &options.ruleset()?;
    let named = arguments.wrong.iter().map(|text| Named::of(text)).collect::<Result<Vec<_>, _>>()?;
    let mut read = vec![rules];
    read.extend(named.iter().filter_map(|each| if let Named::Rules(rules) = each { Some(&**rules) } else { None }));
    let mut package = Package::new(&arguments.folder, rules, &flags(options));
    package.check_room(arguments.force, &read)?;
    let recipe = Recipe {
        max_size: arguments.max_size.map(usize::from),
        values: options.reading(rules)?.values,
        is_bare: options.bare,
        must_be_answered: true,
        tries: DEFAULT_TRIES,
        ..Recipe::default()
    };
    let generator = &Generator::new(rules, recipe).map_err(Failure::usage)?;
    console.diagnose_all(&rules.warnings);

    let (mutants, mut wrongs) = (mutants(rules), Vec::new());
    for (text, each) in arguments.wrong.iter().zip(&named) {
        let test_name = each.test_name(text);
        wrongs.push(match each {
            Named::Rules(other) => Wrong::named(OtherRules::new(other, reading(other, options)), test_name),
            Named::Command(words) => {
                let program = Program::new(words, arguments.time_limit)?;
                program.try_starting()?;
                Wrong::named(program, test_name)
            }
        });
    }
    for mutant in &mutants {
        let contestant = OtherRules::new(&mutant.rules, reading(&mutant.rules, options));
        wrongs.push(Wrong::made(contestant, breaking(&format!("changed {}", mutant.subject))));
    }
    let random = &mut arguments.seed.random(console);
    let referee = Referee { rules, engine: options.engine(), allowance: options.allowance() };
    let mut suite = progress::during(console, options, "making tests", || Suite::new(referee, generator, random))?;
    for (wrong, text) in wrongs.iter_mut().zip(&arguments.wrong) {
        if let Some(how) = wrong.crash_on_all(&suite.tests)? {
            let message = format!("{} crashes on every test, so it would prove nothing: {}", quote(text), clean(&how));
            return Err(Failure::with_tip(message, "try it by hand on an input"));
        }
    }
    let challenge = || suite.challenge(&mut wrongs, arguments.runs.get(), random);
    progress::during(console, options, "breaking wrong solutions", challenge)?;

    let names = file_names(&suite);
    let mut answers = Vec::new();
    for (test, name) in suite.tests.iter().zip(&names) {
        let stopped = |Unanswered(index, stop)| report::stop(rules, &test.cases[index].case, &stop, referee.allowance);
        answers.push(referee.output(&test.cases).map_err(stopped)?);
        package.add_test(name, test.input.clone(), answers[answers.len() - 1].clone());
    }
    package.check_room(arguments.force, &read)?;
    package.write()?;

    let summary = Summary {
        suite: &suite,
        names: &names,
        answers: &answers,
        named: &arguments.wrong,
        mutants: &mutants,
        wrongs: &wrongs,
    };
    if console.is_json {
        summary.records().iter().for_each(|record| console.record(record));
    } else {
        console.print(&summary.text(&arguments.folder.display().to_string()));
    }
    let remarks = package.remarks(&options.rules.as_deref().map_or(rules.name().into(), Path::to_string_lossy))?;
    summary.remarks().iter().chain(&remarks).for_each(|remark| console.note(remark));
    let has_survivor = wrongs[..named.len()].iter().any(|wrong| wrong.broken_by.is_none());
    Ok(if has_survivor { Status::Failed } else { Status::Done })
}
