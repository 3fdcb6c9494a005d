//! `with`: changes cells in place, and puts them back.

use super::Evaluator;
use super::memo::{Changeable, Version};
use super::places::Finder;
use super::routine::Program;
use crate::model::{Filling, Put, Scope, Stop};
use crate::query::evaluate::{self, Changes};

/// What a `with` has replaced.
#[derive(Clone)]
pub struct Undo {
    /// The grid's version before it.
    pub outer: Version,
    /// In the order in which they are to be put back.
    pub replaced: Changes,
}

pub struct Puts<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    puts: Vec<(&'e Put, Finder<'e, 'a>, Option<Program<'e>>)>,
}

impl<'e, 'a> Puts<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, puts: &'e [Put]) -> Self {
        let compile = |put: &'e Put| {
            let number = if let Filling::Number(number) = &put.filling {
                Some(evaluator.compile(number, put.rule))
            } else {
                None
            };
            (put, Finder::new(evaluator, &put.place, put.rule), number)
        };
        Self { evaluator, puts: puts.iter().map(compile).collect() }
    }

    /// They stay charged to the meter.
    pub fn find(&self, scope: &Scope) -> Result<Changes, Stop> {
        let (evaluator, mut changes) = (self.evaluator, Vec::new());
        for (put, finder, number) in &self.puts {
            finder.with(scope, |found| {
                for here in found.iter() {
                    evaluator.work(number.as_ref().map_or(1, |number| number.size))?;
                    let glyph = match (&put.filling, number) {
                        (Filling::Glyph(glyph), _) => *glyph,
                        (_, Some(number)) => {
                            evaluate::filling(evaluator.table, number.run(&Scope { here, ..*scope })?, put.rule, here)?
                        }
                        (_, None) => unreachable!("a number has been compiled"),
                    };
                    evaluator.meter().push(&mut changes, (here, glyph))?;
                }
                Ok(())
            })?;
        }
        Ok(changes)
    }

    /// Runs `work` on the changed grid.
    pub fn within<T>(&self, scope: &Scope, work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
        let (evaluator, mut changes) = (self.evaluator, self.find(scope)?);
        evaluator.exchange(&mut changes);
        evaluator
            .undoing
            .borrow_mut()
            .push(Undo { outer: evaluator.versions.of(&[Changeable::GRID]), replaced: changes });
        let result = evaluator.versions.changing(Changeable::GRID, work);
        let Undo { mut replaced, .. } = evaluator.undoing.borrow_mut().pop().expect("it was pushed above");
        evaluator.exchange(&mut replaced);
        evaluator.meter().release(replaced);
        result
    }
}

impl Evaluator<'_> {
    /// Makes some changes, and turns them into the changes that undo them.
    pub(super) fn exchange(&self, changes: &mut Changes) {
        let grid = &mut self.case_mut().grid;
        for (cell, glyph) in changes.iter_mut() {
            let replaced = grid.glyph(*cell);
            grid.set(*cell, std::mem::replace(glyph, replaced));
        }
        changes.reverse();
    }
}
