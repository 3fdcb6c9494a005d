//! The few drafts from which a search goes on. Each climbs its own hill, so that one poor beginning does not hold it back.

use super::Sample;
use super::screening::Standing;
use crate::model::Cell;
use crate::support::random::Random;

const MOST_PARENTS: usize = 4;

/// After so many changes that come no nearer, a parent makes way for a new draft, unless it is the best.
const MOST_IN_VAIN: usize = 200;

const EASY_WORK: u64 = 30_000;

pub struct Parent {
    pub sample: Sample,
    pub standing: Standing,
    pub flaws: usize,
    /// What it took to solve.
    pub work: u64,
    /// The written cells of a best play, once they have been asked for.
    pub route: Option<Vec<Cell>>,
    pub changes_in_vain: usize,
}

#[derive(Default)]
pub struct Population {
    pub parents: Vec<Parent>,
}

impl Parent {
    /// A draft that needs no mending comes before any that does.
    fn rank(&self) -> (bool, Standing) {
        (self.flaws == 0, self.standing)
    }

    fn is_stuck(&self) -> bool {
        self.changes_in_vain > MOST_IN_VAIN
    }
}

impl Population {
    fn best(&self) -> Option<usize> {
        (0..self.parents.len()).max_by_key(|&index| self.parents[index].rank())
    }

    /// The parent to change next.
    pub fn choose(&self, random: &mut Random) -> Option<usize> {
        let best = self.best()?;
        let chance_of_best = if self.parents[best].is_stuck() { 20 } else { 60 };
        Some(if random.percent(chance_of_best) { best } else { random.below(self.parents.len()) })
    }

    /// A child that does as well as its parent takes its place, which lets the search cross a plateau.
    pub fn succeed(&mut self, index: usize, child: Parent) {
        let parent = &mut self.parents[index];
        // Otherwise drafts would drift towards those that are slow to solve.
        let is_no_harder = child.work <= parent.work.max(EASY_WORK + 4 * child.sample.case.grid.area() as u64);
        let is_as_good = child.standing > parent.standing || child.standing == parent.standing && is_no_harder;
        if is_as_good && child.flaws <= parent.flaws {
            let changes_in_vain = if child.standing > parent.standing { 0 } else { parent.changes_in_vain };
            *parent = Parent { changes_in_vain, ..child };
        }
    }

    pub fn admit(&mut self, newcomer: Parent) {
        if self.parents.len() < MOST_PARENTS {
            return self.parents.push(newcomer);
        }
        let best = self.best();
        let others = self.parents.iter_mut().enumerate().filter(|&(index, _)| Some(index) != best);
        let weakest = others.map(|(_, parent)| parent).min_by_key(|parent| (!parent.is_stuck(), parent.rank()));
        if let Some(weakest) = weakest
            && (weakest.is_stuck() || weakest.rank() < newcomer.rank())
        {
            *weakest = newcomer;
        }
    }
}
