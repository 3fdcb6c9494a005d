//! Inputs on which a wrong solution is likely to fail: many small and crowded ones, and then a few that grow to the bounds.

use super::extremes::Size;
use super::{Generator, Maximand, Recipe, Sample};
use crate::diagnostic::Diagnostic;
use crate::support::random::Random;
use std::ops::RangeInclusive;

/// Cases in a small input, unless there must be more.
const MAX_CASES: u64 = 8;

/// The largest sides that small inputs take in turn, unless a size is given. Small grids find most bugs, and shrink best.
const SIDES: [usize; 8] = [3, 4, 4, 5, 5, 7, 10, 16];

/// Drafts of a case on one of those sides before the usual size is tried.
const SMALL_TRIES: usize = 50;

/// A blind draft seldom needs all its keys. So there are also inputs of these sides whose answer is searched for.
const CLIMBING_SIDES: [usize; 2] = [5, 8];
const CLIMBING_TRIES: usize = 100;

const LARGE_TRIES: usize = 30;
const MOST_CASES: u64 = 1000;

/// In a file of many cases.
const MOST_CELLS: u64 = 2_000_000;

pub struct Supply<'a> {
    usual: Generator<'a>,
    small: Vec<Generator<'a>>,
    case_counts: RangeInclusive<u64>,
}

/// How to make one input.
pub struct Order {
    pub recipe: Recipe,
    pub cases: u64,
}

impl Generator<'_> {
    /// The cases of one input.
    pub fn cases(&self, count: u64, random: &mut Random) -> Result<Vec<Sample>, Diagnostic> {
        (1..=count).map(|number| self.case(number, random)).collect()
    }

    /// As many cases as an input may have, and as large as that leaves room for. `None` if it has no choice.
    pub fn most_cases(&self, counts: &RangeInclusive<u64>, largest: Size) -> Option<Order> {
        let cases = match *counts.end() {
            u64::MAX => MOST_CASES / 10,
            most => most.min(100 * MOST_CASES),
        };
        let extremes = self.extremes(largest.longest_side());
        let side = (MOST_CELLS / cases / (largest.depth * self.sizes.copies) as u64).isqrt() as usize;
        let recipe = self.recipe_at(if side < largest.longest_side() { extremes.with_side(side) } else { largest });
        (cases > *counts.start()).then_some(Order { recipe, cases })
    }
}

impl<'a> Supply<'a> {
    pub fn new(usual: Generator<'a>, case_counts: RangeInclusive<u64>) -> Self {
        let (rules, recipe) = (usual.rules, &usual.recipe);
        let fits = |&side: &usize| recipe.size.is_none() && recipe.max_size.is_none_or(|largest| side < largest);
        let up_to = |side: usize| Recipe { max_size: Some(side), tries: SMALL_TRIES, ..recipe.clone() };
        let drawing = SIDES.into_iter().filter(fits).filter_map(|side| Generator::new(rules, up_to(side)).ok());
        // A count may be 0 on every small grid. One side is then enough.
        let is_worth_runs = |(index, generator): &(usize, Generator)| {
            *index == 0 || rules.table.answer.is_none() || !generator.is_dull()
        };
        let mut small: Vec<Generator> = drawing.enumerate().filter(is_worth_runs).map(|(_, each)| each).collect();
        small.push(usual.clone());
        if !recipe.unsolvable && recipe.maximize.is_none() && !rules.table.is_verdict {
            let climbing = |side| Recipe { maximize: Some(Maximand::Answer), tries: CLIMBING_TRIES, ..up_to(side) };
            let sides = CLIMBING_SIDES.into_iter().filter(fits);
            small.extend(sides.filter_map(|side| Generator::new(rules, climbing(side)).ok()));
        }
        Self { usual, small, case_counts }
    }

    /// The input for a run, counted from 0.
    pub fn small(&self, run: u64, random: &mut Random) -> Result<Vec<Sample>, Diagnostic> {
        let generator = &self.small[(run % self.small.len() as u64) as usize];
        let fewest = *self.case_counts.start();
        let most =
            if generator.recipe.maximize.is_some() { fewest } else { MAX_CASES.clamp(fewest, *self.case_counts.end()) };
        let numbers = 1..=random.between(fewest as i64, most as i64) as u64;
        // A grid that is too small for what is asked gives way to the usual size.
        numbers.map(|number| generator.case(number, random).or_else(|_| self.usual.case(number, random))).collect()
    }

    /// Inputs of rising size, with the most telling last. There are none if the rules declare no size beyond the usual.
    pub fn large(&self) -> Vec<Order> {
        let usual_side = self.usual.sizes.largest().rows().max(self.usual.sizes.largest().width);
        let extremes = self.usual.extremes(usual_side);
        let largest = extremes.largest();
        let order = |recipe: Recipe| Order {
            recipe: Recipe { is_rough: false, must_be_answered: true, tries: LARGE_TRIES, ..recipe },
            cases: *self.case_counts.start(),
        };
        let at = |size: Size| self.usual.recipe_at(size);
        if self.usual.recipe.size.is_some() {
            return Vec::new();
        }
        let mut orders = Vec::new();
        let doubling = std::iter::successors(Some(2 * SIDES[SIDES.len() - 1]), |side| Some(side * 2));
        for side in doubling.take_while(|&side| side < largest.longest_side()) {
            orders.extend([(); 2].map(|()| order(at(extremes.with_side(side)))));
        }
        if let Some(Order { recipe, cases }) = self.usual.most_cases(&self.case_counts, largest) {
            orders.push(Order { cases, ..order(recipe) });
        }
        orders.extend(
            self.usual.extreme_values(|bounds| bounds.most).map(|values| order(Recipe { values, ..at(largest) })),
        );
        let shapes = [extremes.one_row(), extremes.one_column(), extremes.tallest(), extremes.widest(), Some(largest)];
        let shapes = shapes.into_iter().flatten().filter(|size| size.longest_side() > SIDES[SIDES.len() - 1]);
        for size in shapes {
            orders.push(order(at(size)));
            // A long route fills a queue, a stack and the range of a number.
            if !self.usual.recipe.unsolvable && (size == largest || size.area() < largest.area() / 2) {
                orders.push(order(Recipe { maximize: Some(Maximand::Answer), ..at(size) }));
            }
        }
        orders
    }

    /// `None` if no such case was found, or none that can be solved quickly.
    pub fn fill(&self, order: &Order, random: &mut Random) -> Option<Vec<Sample>> {
        Generator::new(self.usual.rules, order.recipe.clone()).ok()?.cases(order.cases, random).ok()
    }
}
