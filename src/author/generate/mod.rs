//! Random cases for any ruleset, from its table alone.
//!
//! A case is drafted by guessing what each tile is for, and kept only if the strict reader takes it back unchanged.
//! So a poor guess costs a retry, and never a bad file. Nothing here depends on the clock or the machine.

mod draft;
mod numbers;
mod shrink;
mod terrain;
mod writer;

pub use shrink::shrink;
pub use terrain::Landscape;

use crate::author::level;
use crate::compile::Rules;
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic};
use crate::explain::{self, Verdict};
use crate::input::unknown;
use crate::input::{Lines, Next, ReadOptions, Reader};
use crate::model::{Case, Framing, InputId, Layout, Question, Role, Stop, TileId};
use crate::query::{Engine, Solver};
use crate::support::Allowance;
use crate::support::random::Random;
use numbers::Sizes;
use std::ops::RangeInclusive;

/// For judging a draft. It is of memory and not of time, so that the verdict is the same everywhere.
const MEMORY: usize = 48 << 20;
/// Drafts that may run out of it before a case is given up.
const MOST_UNKNOWN: usize = 10;
/// Cells to draft for one case before it is given up, however many tries are left, and in search of a livelier one.
const MOST_CELLS: usize = 100_000_000;
const FUSSY_CELLS: usize = 200_000;
const FUSSY_TRIES: usize = 60;

pub const DEFAULT_TRIES: usize = 3000;

/// What is asked of the cases.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub size: Option<(usize, usize)>,
    pub max_size: Option<usize>,
    pub landscape: Option<Landscape>,
    /// Tiles by name, each with its cells in a hundred.
    pub weights: Vec<(String, u32)>,
    pub values: Vec<(InputId, i64)>,
    pub is_bare: bool,
    pub solvable: bool,
    pub no_softlock: bool,
    pub min_answer: Option<i64>,
    /// Cases are small and crowded, and a door may lack its key. That finds more bugs.
    pub is_rough: bool,
    pub tries: usize,
}

#[derive(Clone)]
pub struct Generator<'a> {
    rules: &'a Rules,
    recipe: Recipe,
    layout: Layout,
    roles: Vec<Role>,
    sizes: Sizes,
    weights: Vec<(TileId, u32)>,
}

impl<'a> Generator<'a> {
    /// It fails if the recipe cannot suit the rules.
    pub fn new(rules: &'a Rules, recipe: Recipe) -> Result<Self, Diagnostic> {
        let table = &rules.table;
        let layout = if recipe.is_bare { Layout::bare() } else { table.layout.clone() };
        let weight = |(name, weight): &(String, u32)| {
            let names = || table.tiles.iter().map(|tile| tile.name.as_str());
            let tile = names().position(|known| known == name).ok_or_else(|| unknown(table, "tile", name, names()))?;
            Ok::<_, Diagnostic>((TileId::new(tile), *weight))
        };
        let weights = recipe
            .weights
            .iter()
            .map(weight)
            .collect::<Result<std::collections::BTreeMap<_, _>, _>>()?
            .into_iter()
            .collect();
        Ok(Self { rules, sizes: Sizes::new(table, &layout, &recipe)?, recipe, layout, roles: table.roles(), weights })
    }

    /// How many cases a file may hold.
    pub fn case_counts(&self) -> RangeInclusive<u64> {
        match self.layout.framing {
            Framing::Single => 1..=1,
            Framing::Counted(Some(bounds)) => bounds.least.max(1) as u64..=bounds.most.max(1) as u64,
            _ => 1..=u64::MAX,
        }
    }

    /// The most cells that a case may have.
    pub fn largest_area(&self) -> usize {
        self.sizes.heights.end().saturating_mul(*self.sizes.widths.end())
    }

    pub fn text(&self, cases: &[Case]) -> String {
        writer::write(&self.rules.table, &self.layout, cases)
    }

    /// Why a case is not one that the rules' input may hold, if it is not.
    fn objection(&self, case: &Case) -> Option<String> {
        // The file must hold as many cases as its count allows at least.
        let copies = *self.case_counts().start() as usize;
        let text = self.text(&vec![case.clone(); copies]);
        let values = if self.recipe.is_bare {
            (2..case.values.len()).map(|input| (InputId::new(input), case.values[input])).collect()
        } else {
            Vec::new()
        };
        let options =
            ReadOptions { strict: true, bare: self.recipe.is_bare, values, live: false, ..ReadOptions::default() };
        let (mut reader, mut read) =
            (Reader::new(self.rules, Lines::new(text.as_bytes()), "draft", options), Case::default());
        let is_same = reader.next(&mut read) == Next::Case && read.grid == case.grid;
        if let Some(error) = reader.finish().iter().find(|found| found.is_error()) {
            return Some(error.message().into());
        }
        let is_inside = numbers::named_cells(&self.rules.table, case).all(|cell| cell.is_some());
        [(is_same, "it would be read back as another grid"), (is_inside, "a cell that the rules name is off the grid")]
            .into_iter()
            .find(|check| !check.0)
            .map(|check| check.1.into())
    }

    /// The case with this number.
    pub fn case(&self, number: u64, random: &mut Random) -> Result<Case, Diagnostic> {
        let Recipe { solvable, no_softlock, min_answer, is_rough, tries, .. } = self.recipe;
        let (table, allowance) = (&self.rules.table, Allowance::new(MEMORY, None));
        let has_demands = solvable || no_softlock || min_answer.is_some();
        // Answers vary because each case hopes for one of its own: none, or at least this.
        let hope = match table.question {
            Question::Solvable => (has_demands || random.percent(60)).then_some(1),
            _ => (has_demands || table.goal.is_none() || random.percent(92))
                .then(|| random.between(if is_rough { -1 } else { 0 }, 3)),
        };
        let (mut drafts, mut cells, mut unknown, mut best) = (0, 0, 0, None);
        let (mut reason, mut fallback) = (String::new(), None);
        while drafts < tries && cells < MOST_CELLS && unknown < MOST_UNKNOWN {
            if fallback.is_some() && (drafts >= FUSSY_TRIES || cells >= FUSSY_CELLS && drafts >= 3 || unknown >= 3) {
                break;
            }
            // Each draft that was too hard to solve halves the pickups of the next.
            let case = Case { number, ..self.draft(random, unknown) };
            (drafts, cells) = (drafts + 1, cells + case.grid.area());
            if let Some(objection) = self.objection(&case) {
                reason = format!("the last was refused because {objection}");
                continue;
            }
            let answer = match Solver::new(table, Engine::Auto).solve(&case, &mut allowance.meter(case.spent)) {
                Ok(solution) => solution.answer,
                Err(Stop::Fault(fault)) => {
                    reason = format!(
                        "the last was refused because {}",
                        crate::input::fault(self.rules, &case, &fault).message()
                    );
                    continue;
                }
                Err(Stop::Exhausted(_)) => {
                    (unknown, reason) = (unknown + 1, "the drafts are too hard to solve quickly".into());
                    fallback = fallback.or((!has_demands).then_some((0, case)));
                    continue;
                }
            };
            best = best.max(answer);
            if has_demands && (answer.is_none() || answer < min_answer) {
                reason = best.map_or("none was solvable".into(), |best| format!("the highest answer was {best}"));
                continue;
            }
            if no_softlock
                && let Ok(Some(verdict @ (Verdict::Found(..) | Verdict::Unknown(_)))) | Err(verdict) =
                    explain::softlock(table, &case, Some(answer), &mut allowance.meter(case.spent))
                        .map_err(|fault| Verdict::Unknown(fault.into()))
            {
                unknown += usize::from(matches!(verdict, Verdict::Unknown(_)));
                reason = "those that were solvable had a softlock, or might have".into();
                continue;
            }
            let warnings = level::warnings(self.rules, &case);
            let is_tidy = warnings.iter().all(|warning| is_rough && warning.kind() == Code::MissingKey);
            let is_as_hoped = if hope.is_some() { answer >= hope } else { answer.is_none() };
            let merit = 1 + 4 * usize::from(is_tidy) + if is_as_hoped { 2 } else { usize::from(answer > Some(0)) };
            if merit == 7 {
                return Ok(case);
            } else if fallback.as_ref().is_none_or(|&(known, _)| known < merit) {
                fallback = Some((merit, case));
            }
        }
        fallback.map(|(_, case)| case).ok_or_else(|| {
            let error = Diagnostic::new(
                Code::CannotGenerate,
                format!("gave up on case {number} after {}: {reason}", count(drafts, "draft")),
            );
            error.advise("ask for less, try another `--size`, `--style` or `--weight`, or raise `--tries`")
        })
    }
}

#[test]
fn nearly_any_rules_get_cases_that_are_valid_and_shrink() {
    use crate::input::{Lines, ReadOptions, Reader};
    use crate::testing::{Puzzle, seeds};
    let mut made = 0;
    for (seed, Puzzle { rules, text, .. }) in seeds(200).map(|seed| (seed, Puzzle::random(seed))) {
        let generator = Generator::new(&rules, Recipe { max_size: Some(5), tries: 20, ..Recipe::default() }).unwrap();
        let Ok(case) = generator.case(1, &mut Random::new(seed)) else { continue };
        let smallest = shrink(&generator, vec![case.clone()], &mut |_| Some(true));
        for case in [&case, &smallest[0]] {
            let written = generator.text(std::slice::from_ref(case));
            assert!(
                Reader::new(&rules, Lines::new(written.as_bytes()), "draft", ReadOptions::default())
                    .only_case()
                    .unwrap()
                    .grid
                    == case.grid,
                "{text}"
            );
        }
        assert!(smallest[0].grid.area() <= case.grid.area());
        made += 1;
    }
    assert!(made * 100 >= seeds(200).count() * 90, "only {made} were made");
}
