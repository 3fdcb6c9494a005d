//! The tests that every set has, whatever the wrong solutions are.

use super::{Group, Test};
use crate::author::generate::{Generator, Landscape, Maximand, Order, Recipe, Sample, Size};
use crate::compile::Rules;
use crate::diagnostic::Diagnostic;
use crate::support::random::Random;

/// The longest side where the rules declare none. Boxes and layers multiply the states of a search.
const OPEN_END: usize = 100;
const CROWDED_OPEN_END: usize = 10;

const SAMPLE_SIDE: usize = 7;
const SMALL_SIDE: usize = 10;
const SMALL_CASES: u64 = 20;

/// A search for one case may look at about so many cells, in a number of drafts between these.
const CELLS_PER_SEARCH: usize = 15_000_000;
const FEWEST_TRIES: usize = 12;
const MOST_TRIES: usize = 3000;
const TRIES_FOR_AN_EDGE: usize = 200;

pub struct Standard<'a> {
    rules: &'a Rules,
    generator: &'a Generator<'a>,
    random: &'a mut Random,
    pub tests: Vec<Test>,
    /// The largest size that the rules allow, and the largest at which a case could be solved.
    pub allowed: Size,
    pub largest: Size,
}

impl<'a> Standard<'a> {
    /// It fails if no case at all can be made.
    pub fn new(rules: &'a Rules, generator: &'a Generator<'a>, random: &'a mut Random) -> Result<Self, Diagnostic> {
        let is_crowded = rules.table.boxes.is_some() || rules.table.layout.is_layered();
        let extremes = generator.extremes(if is_crowded { CROWDED_OPEN_END } else { OPEN_END });
        let allowed = extremes.largest();
        let mut set = Self { rules, generator, random, tests: Vec::new(), allowed, largest: allowed };
        let of_side = |side: usize| extremes.with_side(side.min(allowed.longest_side()));

        set.add_samples(of_side(SAMPLE_SIDE))?;
        set.add_smallest(&extremes.smallest());
        for (name, size) in [("one-row", extremes.one_row()), ("one-column", extremes.one_column())] {
            let Some(size) = size else { continue };
            let name = if size.height.min(size.width) == 1 { name.into() } else { name.replace("one", "fewest") + "s" };
            set.add_solvable(&name, set.recipe(size));
        }
        let small = of_side(SMALL_SIDE);
        for landscape in Landscape::ALL {
            let cases = SMALL_CASES.clamp(*generator.case_counts().start(), *generator.case_counts().end());
            set.add("small", Order { recipe: Recipe { landscape: Some(landscape), ..set.recipe(small) }, cases });
        }
        set.add_hard("small", small);
        (0..=2).any(|most| set.add_one("least-answer", Recipe { max_answer: Some(most), ..set.edge_recipe(small) }));

        // Sizes are halved until a case can be solved.
        while !set.add_solvable("largest", set.recipe(set.largest)) && set.largest.area() > small.area() {
            set.largest = of_side(set.largest.longest_side() / 2);
        }
        let largest = set.largest;
        set.add_solvable("medium", set.recipe(of_side((largest.longest_side() * SMALL_SIDE).isqrt())));
        for landscape in Landscape::ALL {
            set.add_solvable(
                &format!("largest-{}", landscape.name()),
                Recipe { landscape: Some(landscape), ..set.recipe(largest) },
            );
        }
        for (name, size) in [("tallest", extremes.tallest()), ("widest", extremes.widest())] {
            if let Some(size) = size.filter(|&size| size != largest && largest == allowed) {
                set.add_solvable(name, set.recipe(size));
            }
        }
        set.add_hard("largest", largest);
        set.add_one("most-states", Recipe { maximize: Some(Maximand::States), ..set.recipe(largest) });
        let ends = [generator.extreme_values(|bounds| bounds.least), generator.extreme_values(|bounds| bounds.most)];
        for (name, values) in ["lowest-values", "highest-values"].into_iter().zip(ends) {
            values.map(|values| set.add_solvable(name, Recipe { values, ..set.recipe(largest) }));
        }
        if let Some(order) = generator.most_cases(&generator.case_counts(), largest) {
            set.add("most-cases", Order { recipe: Recipe { tries: FEWEST_TRIES, ..order.recipe }, ..order });
        }
        Ok(set)
    }

    fn recipe(&self, size: Size) -> Recipe {
        let cells = size.area().saturating_mul(*self.generator.case_counts().start() as usize);
        Recipe { tries: (CELLS_PER_SEARCH / cells).clamp(FEWEST_TRIES, MOST_TRIES), ..self.generator.recipe_at(size) }
    }

    /// For a case that there may well be none of.
    fn edge_recipe(&self, size: Size) -> Recipe {
        let recipe = self.recipe(size);
        Recipe { tries: recipe.tries.min(TRIES_FOR_AN_EDGE), ..recipe }
    }

    /// `None` if there are no such cases, or none that a setter would accept.
    fn cases(&mut self, Order { recipe, cases }: Order) -> Option<Vec<Sample>> {
        let cases = Generator::new(self.rules, recipe).ok()?.cases(cases, self.random).ok()?;
        cases.iter().all(|sample| self.generator.flaws(&sample.case, true) == 0).then_some(cases)
    }

    /// Says whether there is such a test.
    fn add(&mut self, name: &str, order: Order) -> bool {
        let Some(cases) = self.cases(order) else { return false };
        self.push(Group::Secret, name, cases);
        true
    }

    fn push(&mut self, group: Group, name: &str, cases: Vec<Sample>) {
        let test = Test { group, name: name.into(), input: self.generator.text(&cases), cases };
        if self.tests.iter().all(|known| known.input != test.input) {
            self.tests.push(test);
        }
    }

    fn add_one(&mut self, name: &str, recipe: Recipe) -> bool {
        self.add(name, Order { recipe, cases: *self.generator.case_counts().start() })
    }

    /// Failing a solvable case, any will do.
    fn add_solvable(&mut self, name: &str, recipe: Recipe) -> bool {
        let recipe = Recipe { tries: recipe.tries.min(TRIES_FOR_AN_EDGE), ..recipe };
        self.add_one(name, Recipe { solvable: true, ..recipe.clone() }) || self.add_one(name, recipe)
    }

    fn add_samples(&mut self, size: Size) -> Result<(), Diagnostic> {
        let counts = self.generator.case_counts();
        let (recipe, cases) = (self.edge_recipe(size), 2.clamp(*counts.start(), *counts.end()));
        // A short search gives a case in which the rules matter.
        let telling = Recipe { min_answer: Some(size.longest_side() as i64), solvable: true, ..recipe.clone() };
        let first = self.cases(Order { recipe: telling, cases });
        let first = first.or_else(|| self.cases(Order { recipe: Recipe { solvable: true, ..recipe.clone() }, cases }));
        let first = first.map_or_else(|| self.generator.cases(cases, self.random), Ok)?;
        self.push(Group::Sample, "", first);
        if let Some(cases) = self.cases(Order { recipe: Recipe { unsolvable: true, ..recipe }, cases: *counts.start() })
        {
            self.push(Group::Sample, "", cases);
        }
        Ok(())
    }

    fn add_smallest(&mut self, sizes: &[Size]) {
        let mut add_first = |name: &str, solvable: bool, unsolvable: bool| {
            sizes.iter().any(|&size| self.add_one(name, Recipe { solvable, unsolvable, ..self.edge_recipe(size) }))
        };
        if !add_first("smallest", true, false) {
            add_first("smallest", false, false);
        }
        add_first("smallest-unsolvable", false, true);
    }

    fn add_hard(&mut self, name: &str, size: Size) {
        // Of the unsolvable cases, the one that takes longest to tell is worth most.
        let unsolvable = Recipe { unsolvable: true, maximize: Some(Maximand::States), ..self.edge_recipe(size) };
        self.add_one(&format!("unsolvable-{name}"), unsolvable);
        if !self.rules.table.is_verdict {
            let greatest = Recipe { maximize: Some(Maximand::Answer), ..self.recipe(size) };
            self.add_one(&format!("greatest-answer-{name}"), greatest);
        }
    }
}
