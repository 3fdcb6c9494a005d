//! Random cases for any ruleset, from its table alone.
//!
//! A case is drafted by guessing what each tile is for, and kept only if the strict reader takes it back unchanged.
//! So a poor guess costs a retry, and never a bad file. Nothing here depends on the clock or the machine.

mod draft;
mod furnish;
mod numbers;
mod sampling;
mod shrink;
mod terrain;
mod writer;

pub use shrink::shrink;
pub use terrain::Landscape;

use crate::compile::Rules;
use crate::diagnostic::Diagnostic;
use crate::input::{Lines, Next, ReadOptions, Reader, unknown};
use crate::model::{Case, Framing, InputId, Layout, Roles, TileId};
use numbers::Sizes;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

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
    roles: Roles,
    sizes: Sizes,
    weights: BTreeMap<TileId, u32>,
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
        let mut options = ReadOptions { strict: true, bare: self.recipe.is_bare, ..ReadOptions::default() };
        if self.recipe.is_bare {
            let values = case.values.iter().enumerate().map(|(input, &value)| (InputId::new(input), value));
            options.values = values.filter(|(input, _)| ![InputId::HEIGHT, InputId::WIDTH].contains(input)).collect();
        }
        let mut reader = Reader::new(self.rules, Lines::new(text.as_bytes()), "draft", options);
        let mut read = Case::default();
        let next = reader.next(&mut read);
        if let Some(error) = reader.finish().iter().find(|found| found.is_error()) {
            Some(error.message().into())
        } else if next != Next::Case || read.grid != case.grid {
            Some("it would be read back as another grid".into())
        } else if numbers::named_cells(&self.rules.table, case).any(|cell| cell.is_none()) {
            Some("a cell that the rules name is off the grid".into())
        } else {
            None
        }
    }
}
