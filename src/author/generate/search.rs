//! Finds one case. It draws a few drafts blindly, which is enough for most recipes. Then it climbs: it changes one of the
//! nearest drafts, and keeps the change unless that leads farther away.

use super::coordinates::whole_topology;
use super::draft::Adjustments;
use super::effort::Effort;
use super::interest::{Solved, Target};
use super::population::{Parent, Population};
use super::screening::{Rejection, Standing};
use super::terrain::WINDINGS;
use super::{Generator, Landscape, Maximand, Sample};
use crate::diagnostic::Diagnostic;
use crate::support::random::Random;

/// If so many drafts in a row are invalid, the guess at what `put` lines do was wrong.
const MOST_INVALID: usize = 30;

/// A change may make a draft only so much harder to solve, so that those which go too far cost little.
const HARDER_BY_FACTOR: u64 = 4;
const HARDER_BY_WORK: u64 = 500_000;

/// While the answers are too low and no size is given, the sides double after each so many drafts, up to a limit.
const DRAFTS_PER_DOUBLING: usize = 500;
const GROWN_SIDES: [usize; 4] = [32, 64, 128, 256];

/// How well an acceptable draft does. The fields are in the order in which they matter.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Quality {
    is_solved: bool,
    has_no_flaws: bool,
    standing: Option<Standing>,
    is_on_target: bool,
    is_of_interest: bool,
}

struct Search<'g, 'a> {
    generator: &'g Generator<'a>,
    number: u64,
    random: &'g mut Random,
    target: Target,
    effort: Effort<'a>,
    population: Population,
    best: Option<(Quality, Sample)>,
}

impl Generator<'_> {
    /// The case with this number.
    pub fn case(&self, number: u64, random: &mut Random) -> Result<Sample, Diagnostic> {
        let mut search = Search {
            generator: self,
            number,
            target: self.target(random),
            random,
            effort: Effort::default(),
            population: Population::default(),
            best: None,
        };
        search.effort.may_grow = self.larger_sizes.is_some();
        while !search.is_over() {
            search.step();
        }
        let work = search.effort.work + search.effort.cells;
        search.best.map(|(_, sample)| Sample { work, ..sample }).ok_or_else(|| self.gave_up(number, &search.effort))
    }
}

impl Search<'_, '_> {
    fn is_over(&self) -> bool {
        let Generator { recipe, rules, .. } = self.generator;
        let is_satisfied = |(quality, _): &(Quality, Sample)| {
            let highest = if rules.table.is_verdict { Some(1) } else { recipe.max_answer };
            match (recipe.maximize, highest) {
                (None, _) => quality.has_no_flaws && quality.is_on_target || self.effort.is_enough(),
                (Some(Maximand::Answer), Some(highest)) if quality.standing == Some(Standing::Acceptable(highest)) => {
                    true
                }
                (Some(_), _) => self.effort.has_peaked(recipe.tries),
            }
        };
        self.effort.is_spent(recipe.tries) || self.best.as_ref().is_some_and(is_satisfied)
    }

    /// Tries one more draft.
    fn step(&mut self) {
        let (generator, recipe) = (self.generator, &self.generator.recipe);
        let parent = self.choose_parent();
        let drafted = match parent {
            Some(index) => self.child_of(index),
            None => self.new_draft(),
        };
        self.effort.drafts += 1;
        let sample = match drafted {
            Ok(sample) => sample,
            // A change that spoils a draft says nothing of why the search fails.
            Err(_) if parent.is_some() => return,
            Err(objection) => return self.effort.note(Rejection::Invalid(objection), recipe.min_answer),
        };
        let to_match = parent.map(|index| &self.population.parents[index]);
        let most_work = to_match.map(|parent| parent.work.saturating_mul(HARDER_BY_FACTOR) + HARDER_BY_WORK);
        let (screened, work) = generator.screen(&sample.case, most_work);
        self.effort.work += work;
        let standing = generator.standing(&screened);
        self.effort.has_met_requirements |= standing >= Some(Standing::WrongVerdict);
        let is_setback = to_match.is_some_and(|parent| standing < Some(parent.standing));
        let flaws = (standing.is_some() && !is_setback).then(|| generator.flaws(&sample.case, recipe.is_rough));

        match screened {
            Ok(solved) => {
                if let Some(flaws) = flaws {
                    self.consider(&sample, solved, standing, flaws);
                }
            }
            Err(_) if parent.is_some() && standing.is_none() => {}
            Err(rejection) => {
                self.effort.too_hard += usize::from(rejection.is_too_hard());
                if matches!(rejection, Rejection::TooHard) && !recipe.must_be_solved() {
                    self.best.get_or_insert_with(|| (Quality::default(), sample.clone()));
                }
                self.effort.note(rejection, recipe.min_answer);
            }
        }
        if let (Some(standing), Some(flaws)) = (standing, flaws) {
            let offspring = Parent { sample, standing, flaws, work, route: None, changes_in_vain: 0 };
            match parent {
                Some(index) => self.population.succeed(index, offspring),
                None => self.population.admit(offspring),
            }
        }
    }

    /// Keeps an acceptable draft if it is the best so far.
    fn consider(&mut self, sample: &Sample, Solved { interest, .. }: Solved, standing: Option<Standing>, flaws: usize) {
        let quality = Quality {
            is_solved: true,
            has_no_flaws: flaws == 0,
            standing,
            is_on_target: self.target.is_met_by(interest),
            is_of_interest: interest.is_some_and(|number| number != 0),
        };
        self.effort.has_found_interest |= quality.is_of_interest;
        if self.best.as_ref().is_none_or(|(known, _)| *known < quality) {
            self.best = Some((quality, sample.clone()));
            self.effort.last_gain = self.effort.drafts;
        }
    }

    /// `None` if the next draft is to be a new one.
    fn choose_parent(&mut self) -> Option<usize> {
        let is_climbing = self.best.is_none() || self.generator.recipe.maximize.is_some();
        let chance_of_new = if self.effort.too_hard > 0 { 2 } else { 7 };
        if is_climbing && self.effort.is_impatient() && !self.random.percent(chance_of_new) {
            self.population.choose(self.random)
        } else {
            None
        }
    }

    fn child_of(&mut self, index: usize) -> Result<Sample, String> {
        let parent = &mut self.population.parents[index];
        parent.changes_in_vain += 1;
        self.effort.cells += parent.sample.case.grid.area() as u64;
        if parent.route.is_none() {
            self.effort.work += parent.work;
        }
        let route = parent.route.get_or_insert_with(|| self.generator.route(&parent.sample));
        let script = self.generator.mutated(&parent.sample, route, self.random).ok_or("it does not fit the layout")?;
        self.generator.read_back(script)
    }

    fn new_draft(&mut self) -> Result<Sample, String> {
        let adjustments = self.adjustments();
        let script = self.generator.draft(self.number, self.random, adjustments)?;
        let lines: usize = script.lines.iter().map(Vec::len).sum();
        self.effort.cells += (whole_topology(&script.sheet).area() + lines) as u64;
        let read = self.generator.read_back(script);
        if !adjustments.writes_ends {
            self.effort.invalid = if read.is_ok() { 0 } else { self.effort.invalid + 1 };
        }
        read
    }

    fn adjustments(&mut self) -> Adjustments {
        let Self { effort, generator: Generator { recipe, rules, .. }, .. } = &*self;
        let lacks_answer = recipe.min_answer.is_some() && self.best.is_none();
        let wants_length =
            recipe.maximize.is_some() || lacks_answer && (effort.is_impatient() || effort.cells > 50_000);
        let may_wind = recipe.landscape.is_none_or(|landscape| landscape == Landscape::Maze);
        let may_grow =
            lacks_answer && recipe.size.is_none() && recipe.max_size.is_none() && rules.table.boxes.is_none();
        let grown_sides = &GROWN_SIDES[..GROWN_SIDES.len().min(effort.drafts / DRAFTS_PER_DOUBLING)];
        Adjustments {
            // Each draft that was too hard to solve halves the pickups of the next.
            halvings: effort.too_hard,
            writes_ends: effort.invalid >= MOST_INVALID,
            is_larger: effort.is_impatient()
                && !effort.has_found_interest
                && effort.too_hard == 0
                && !effort.drafts.is_multiple_of(3),
            grown_side: if may_grow { grown_sides.last().copied() } else { None },
            is_largest: wants_length,
            winding: match effort.drafts {
                _ if !wants_length || !may_wind => None,
                turn @ ..WINDINGS => Some(turn),
                _ => Some(self.random.below(2 * WINDINGS)).filter(|&turn| turn < WINDINGS),
            },
        }
    }
}
