//! Random cases for any ruleset, from its table alone.
//!
//! A case is drafted by guessing what each tile is for, and kept only if the strict reader takes it back.
//! So a poor guess costs a retry, and never a bad file, and the case that is solved is the one that the reader built.
//! Nothing here depends on the clock or the machine.

mod boxes;
mod conditions;
mod coordinates;
mod cutting;
mod detours;
mod draft;
mod effort;
mod extremes;
mod furnish;
mod interest;
mod inversion;
mod lines;
mod markers;
mod mutation;
mod palette;
mod patterns;
mod population;
mod pulling;
mod screening;
mod script;
mod search;
mod shortfall;
mod shrink;
mod sizes;
mod slopes;
mod subjects;
mod supply;
mod terrain;
mod values;
mod writer;

pub use extremes::Size;
pub use screening::meter_for;
pub use script::Sample;
#[cfg(feature = "playground")]
pub use script::input_text;
pub use shrink::shrink;
pub use supply::{Order, Supply};
pub use terrain::Landscape;

use crate::author::level;
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::unknown;
use crate::model::{Expr, Framing, GridStyle, InputId, Layers, Layout, Part, Term, TileId};
use coordinates::Coordinate;
use markers::Markers;
use sizes::Sizes;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use subjects::Subjects;
use values::Derived;

/// Drafts of a case, and those for a recipe that asks for some size of answer or search.
pub const DEFAULT_TRIES: usize = 3000;
pub const SEARCHING_TRIES: usize = 20_000;

/// The most rows and columns of the `larger_sizes`.
const LARGER_MAX_SIZE: usize = 48;

/// What is asked of the cases.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub size: Option<(usize, usize)>,
    /// The number of layers.
    pub depth: Option<usize>,
    pub max_size: Option<usize>,
    pub landscape: Option<Landscape>,
    /// Tiles by name, each with its cells in a hundred.
    pub weights: Vec<(String, u32)>,
    pub values: Vec<(InputId, i64)>,
    pub is_bare: bool,
    pub solvable: bool,
    pub no_softlock: bool,
    pub unsolvable: bool,
    pub min_answer: Option<i64>,
    pub max_answer: Option<i64>,
    pub maximize: Option<Maximand>,
    /// A case that is too hard to solve quickly will not do.
    pub must_be_answered: bool,
    /// Cases are small and crowded, and a door may lack its key. That finds more bugs.
    pub is_rough: bool,
    pub tries: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Maximand {
    Answer,
    States,
}

#[derive(Clone)]
pub struct Generator<'a> {
    rules: &'a Rules,
    recipe: Recipe,
    layout: Layout,
    markers: Markers,
    coordinates: Vec<Coordinate>,
    derived: Derived,
    sizes: Sizes,
    /// For when the usual sizes give nothing of interest.
    larger_sizes: Option<Sizes>,
    subjects: Subjects,
    weights: BTreeMap<TileId, u32>,
}

impl Recipe {
    /// An expression with the given values put in, and with every other `let` as it is written.
    fn settled(&self, expr: &Expr) -> Expr {
        let given = |input: InputId| self.values.iter().rfind(|(given, _)| *given == input).map(|&(_, value)| value);
        expr.substitute(&mut |term| match *term {
            Term::IsGiven(input) => Expr::Number(given(input).is_some().into()),
            Term::Input(input) => given(input).map_or(Expr::Term(*term), Expr::Number),
            _ => Expr::Term(*term),
        })
    }
}

impl<'a> Generator<'a> {
    /// It fails if the recipe cannot suit the rules.
    pub fn new(rules: &'a Rules, recipe: Recipe) -> Result<Self, Diagnostic> {
        let table = &rules.table;
        let layout = if recipe.is_bare { table.layout.bare(table.glyphs.has_numbers()) } else { table.layout.clone() };
        let names = || table.tiles.iter().map(|tile| tile.name.as_str());
        let mut weights = BTreeMap::new();
        for (name, weight) in &recipe.weights {
            let tile = names().position(|known| known == name).ok_or_else(|| unknown(table, "tile", name, names()))?;
            weights.insert(TileId::new(tile), *weight);
        }
        let coordinates = coordinates::of_rules(table, &layout, &recipe);
        let sizes = Sizes::new(table, &layout, &recipe, &coordinates)?;
        let may_grow =
            recipe.size.is_none() && recipe.max_size.is_none() && !table.queries.is_empty() && table.boxes.is_none();
        let larger = Recipe { max_size: Some(LARGER_MAX_SIZE), ..recipe.clone() };
        let larger_sizes = Sizes::new(table, &layout, &larger, &coordinates).ok().filter(|_| may_grow);
        let subjects = Subjects::of(table);
        let (markers, derived) = (Markers::new(table, &layout, &subjects), Derived::new(&layout, &recipe));
        let generator =
            Self { rules, recipe, layout, markers, coordinates, derived, sizes, larger_sizes, subjects, weights };
        if let Some(lack) = level::lack_for_softlocks(table).filter(|_| generator.recipe.no_softlock) {
            let message = format!("{} has {lack}, so there is nothing to play", quote(&table.name));
            return Err(Diagnostic::new(Code::CannotGenerate, message).advise("leave out `--no-softlock`"));
        }
        if generator.recipe.unsolvable && !generator.may_be_unsolvable() {
            let message = format!("every case of {} has an answer", quote(&table.name));
            return Err(
                Diagnostic::new(Code::CannotGenerate, message).advise("for an answer of 0, try `--max-answer 0`")
            );
        }
        if !table.glyphs.iter().any(|(glyph, _)| palette::is_writable(table, glyph, generator.style())) {
            let message = format!("no tile of {} can be written in its grid", quote(&table.name));
            let help = "a packed grid holds only numbers of one digit, and a spaced grid holds no space";
            return Err(Diagnostic::new(Code::CannotGenerate, message).advise(help));
        }
        Ok(generator)
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// How the grid is written, unless it is a `grid of`.
    fn style(&self) -> Option<GridStyle> {
        self.layout.parts.iter().find_map(|part| if let Part::Grid(style) = part { Some(*style) } else { None })
    }

    /// How many cases a file may hold.
    pub fn case_counts(&self) -> RangeInclusive<u64> {
        match self.layout.framing {
            Framing::Single => 1..=1,
            _ if self.stack_takes_the_rest() => 1..=1,
            Framing::Counted(Some(bounds)) => bounds.least.max(1) as u64..=bounds.most.max(1) as u64,
            _ => 1..=u64::MAX,
        }
    }

    /// Whether a second case would be read as more layers of the first.
    fn stack_takes_the_rest(&self) -> bool {
        matches!(self.layout.layers, Layers::All)
            && self.style() != Some(GridStyle::Json)
            && self.layout.parts.iter().filter(|part| part.is_read()).count() == 1
    }

    /// The most cells that a case may have.
    pub fn largest_area(&self) -> usize {
        let sizes = self.larger_sizes.as_ref().unwrap_or(&self.sizes);
        let depth = sizes.depths.as_ref().map_or(1, |depths| *depths.end());
        [*sizes.heights.end(), *sizes.widths.end(), sizes.copies].into_iter().fold(depth, usize::saturating_mul)
    }

    pub fn text(&self, samples: &[Sample]) -> String {
        writer::write(&self.rules.table, &self.layout, &Vec::from_iter(samples.iter().map(|sample| &sample.script)))
    }
}
