//! `gatewalk gen`: random input.

use super::console::Console;
use super::options::{Options, assignment};
use super::{Failure, Status, progress};
use crate::author::generate::{DEFAULT_TRIES, Generator, Landscape, Maximand, Recipe, SEARCHING_TRIES};
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::support::random::Random;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

/// Cells in a case and in a file. All is held until the last case is made, so that a failure leaves no half file.
const MAX_CASE_CELLS: u64 = 100_000_000;
const MAX_FILE_CELLS: u64 = 1_000_000_000;
/// However small a case is, it takes about as much memory as this many cells.
const MIN_CASE_CELLS: u64 = 256;

/// Write random input in the ruleset's own layout
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk gen --seed 1 --cases 100 --size 100x100
  gatewalk gen -r small-keys --style rooms --no-softlock --min-answer 30
  gatewalk gen -r vault --weight wall=10
  gatewalk gen -r moon-maze --size 50x50 --maximize answer")]
pub struct Arguments {
    #[command(flatten)]
    flags: RecipeFlags,
}

/// The flags that `gen` and `stress` share.
#[derive(clap::Args, Default)]
pub struct RecipeFlags {
    #[command(flatten)]
    pub seed: Seed,
    /// Cases in a file
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// The height and width of every grid, such as 10x20; for three layers, 3x10x20
    #[arg(long, value_name = "HxW", value_parser = size, conflicts_with = "max_size")]
    size: Option<Size>,
    /// The most rows, and the most columns
    #[arg(long, value_name = "N")]
    max_size: Option<NonZeroUsize>,
    /// How walls are laid [default: any, for each case]
    #[arg(long, value_enum)]
    style: Option<Landscape>,
    /// Give a tile N of every 100 cells; may be repeated
    #[arg(long, value_name = "TILE=N", value_parser = assignment::<u32>)]
    weight: Vec<(String, u32)>,
    /// Keep only cases that can be solved
    #[arg(long)]
    solvable: bool,
    /// Keep only solvable cases in which no player can get stuck
    #[arg(long)]
    no_softlock: bool,
    /// Keep only cases whose answer is at least this
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_answer: Option<i64>,
    /// Keep only cases whose answer is a number, and at most this
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_answer: Option<i64>,
    /// Keep only cases that cannot be solved
    #[arg(long, conflicts_with_all = ["solvable", "no_softlock", "min_answer", "max_answer"])]
    unsolvable: bool,
    /// Search for the case with the greatest answer, or the one that takes the most states to solve
    #[arg(long, alias = "maximise", value_enum, value_name = "WHAT")]
    maximize: Option<Maximand>,
    /// Drafts of a case before giving up [default: 3000, or 20000 with --min-answer, --max-answer or --maximize]
    #[arg(long, value_name = "N")]
    tries: Option<NonZeroUsize>,
}

#[derive(clap::Args, Default)]
pub struct Seed {
    /// The same seed gives the same bytes [default: a new one, printed on standard error]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Copy)]
struct Size {
    depth: Option<usize>,
    height: usize,
    width: usize,
}

fn size(text: &str) -> Result<Size, &'static str> {
    let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse().map(NonZeroUsize::get));
    match sides.collect::<Result<Vec<usize>, _>>().as_deref() {
        Ok(&[side]) => Ok(Size { depth: None, height: side, width: side }),
        Ok(&[height, width]) => Ok(Size { depth: None, height, width }),
        Ok(&[depth, height, width]) => Ok(Size { depth: Some(depth), height, width }),
        _ => Err("expected a height and a width, such as 10x20"),
    }
}

impl RecipeFlags {
    pub fn recipe(&self, rules: &Rules, options: &Options) -> Result<Recipe, Failure> {
        if let (Some(least), Some(most)) = (self.min_answer, self.max_answer)
            && least > most
        {
            return Err(Failure::Usage(format!("no answer is at least {least} and at most {most}")));
        }
        if self.unsolvable && self.maximize == Some(Maximand::Answer) {
            return Err(Failure::with_tip("an unsolvable case has no answer to maximize", "try `--maximize states`"));
        }
        let is_search = self.min_answer.or(self.max_answer).is_some() || self.maximize.is_some();
        Ok(Recipe {
            size: self.size.map(|size| (size.height, size.width)),
            depth: self.size.and_then(|size| size.depth),
            max_size: self.max_size.map(usize::from),
            landscape: self.style,
            weights: self.weight.clone(),
            values: options.reading(rules)?.values,
            is_bare: options.bare,
            solvable: self.solvable,
            no_softlock: self.no_softlock,
            min_answer: self.min_answer,
            max_answer: self.max_answer,
            unsolvable: self.unsolvable,
            maximize: self.maximize,
            must_be_answered: false,
            is_rough: false,
            tries: self.tries.map_or(if is_search { SEARCHING_TRIES } else { DEFAULT_TRIES }, usize::from),
        })
    }

    /// The numbers of cases that a file may have.
    pub fn case_counts(&self, rules: &Rules, generator: &Generator) -> Result<RangeInclusive<u64>, Failure> {
        let allowed = generator.case_counts();
        let cases = self.cases.unwrap_or(*allowed.start());
        let name = quote(rules.name());
        if allowed == (1..=1) && cases != 1 {
            let tip = "run it once for each, with another `--seed`";
            return Err(Failure::with_tip(format!("an input of {name} holds one case"), tip));
        }
        if cases == 0 {
            return Err(Failure::Usage("`--cases` must be at least 1".into()));
        }
        if !allowed.contains(&cases) {
            let (fewest, most) = allowed.into_inner();
            return Err(Failure::Usage(format!("an input of {name} holds from {fewest} to {most} cases")));
        }
        let area = generator.largest_area() as u64;
        if area > MAX_CASE_CELLS || area.max(MIN_CASE_CELLS).saturating_mul(cases) > MAX_FILE_CELLS {
            return Err(Failure::Usage(format!(
                "that is too much: at most {MAX_CASE_CELLS} cells are made for a case, and {MAX_FILE_CELLS} for a file"
            )));
        }
        Ok(if self.cases.is_some() { cases..=cases } else { allowed })
    }
}

impl Seed {
    /// Seeded by `--seed`, or else by a new seed, which it prints.
    pub fn random(&self, console: &Console) -> Random {
        Random::new(self.seed.unwrap_or_else(|| {
            let seed = RandomState::new().hash_one(0) % 1_000_000_000;
            console.note(&format!("seed {seed}"));
            seed
        }))
    }
}

pub fn run(Arguments { flags }: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("gen")?;
    let rules = options.ruleset()?;
    let generator = Generator::new(&rules, flags.recipe(&rules, options)?).map_err(Failure::usage)?;
    let count = *flags.case_counts(&rules, &generator)?.start();
    let mut random = flags.seed.random(console);
    console.diagnose_all(&rules.warnings);
    let cases = progress::during(console, options, "generating", || generator.cases(count, &mut random))?;
    console.print_untrusted(&generator.text(&cases));
    Ok(Status::Done)
}
