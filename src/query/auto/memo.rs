//! Keeps what has been worked out for as long as nothing that it reads has changed.
//!
//! The grid and each name of a loop has a **version**. A change gives it a new one, later than any so far, and the old one
//! comes back when the change is undone. Changes nest, so the latest version among the things that a query reads
//! identifies the values of them all.

use super::Evaluator;
use super::fields::Steps;
use super::questions::{Posed, Survey};
use super::sharing::SharedMoves;
use super::skipping::Certificate;
use crate::model::{Cell, FieldValues, LoopName, QueryId, Resolved, Table};
use crate::query::evaluate::Value;
use crate::query::lacks_start;
use std::cell::{Cell as Mutable, OnceCell, RefCell};
use std::sync::Arc;

/// The grid, an input name or a loop's own name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Changeable(usize);

impl Changeable {
    pub const GRID: Self = Self(0);
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    serial: u64,
    /// How many changes were in force when it began.
    depth: u32,
}

#[derive(Clone)]
pub struct Versions {
    inputs: usize,
    current: Vec<Mutable<Version>>,
    /// The last serial given, and the changes now in force.
    latest: Mutable<Version>,
}

impl Versions {
    pub fn new(table: &Table) -> Self {
        let current = vec![Mutable::default(); 1 + table.inputs.len() + table.variables.len()];
        Self { inputs: table.inputs.len(), current, latest: Mutable::default() }
    }

    #[inline]
    pub fn name(&self, name: LoopName) -> Changeable {
        match name {
            LoopName::Known(input) => Changeable(1 + input.index()),
            LoopName::New(variable) => Changeable(1 + self.inputs + variable.index()),
        }
    }

    /// The grid and the input names.
    fn of_the_case(&self) -> impl Iterator<Item = Changeable> {
        (0..=self.inputs).map(Changeable)
    }

    pub fn is_case_changed(&self) -> bool {
        self.of_the_case().any(|each| self.of(&[each]) != Version::default())
    }

    #[inline]
    pub fn of(&self, changeables: &[Changeable]) -> Version {
        changeables
            .iter()
            .map(|each| self.current[each.0].get())
            .max_by_key(|version| version.serial)
            .unwrap_or_default()
    }

    /// Runs `work` under a new version of something.
    #[inline]
    pub fn changing<T>(&self, changed: Changeable, work: impl FnOnce() -> T) -> T {
        let Version { serial, depth } = self.latest.get();
        self.latest.set(Version { serial: serial + 1, depth: depth + 1 });
        let outer = self.current[changed.0].replace(self.latest.get());
        let result = work();
        self.current[changed.0].set(outer);
        self.latest.set(Version { depth, ..self.latest.get() });
        result
    }
}

/// A value for each version that may still be in force, the innermost last.
#[derive(Clone)]
pub struct Memo<T>(RefCell<Vec<(Version, T)>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::new(Vec::new()))
    }
}

impl<T> Memo<T> {
    #[inline]
    pub fn read<R>(&self, version: Version, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.borrow().iter().rfind(|(known, _)| *known == version).map(|(_, value)| read(value))
    }

    /// Hands `discard` the values that a new one for this version replaces, or whose versions have ended.
    pub fn make_way(&self, version: Version, mut discard: impl FnMut(T)) {
        let mut entries = self.0.borrow_mut();
        while let Some((_, value)) = entries.pop_if(|(known, _)| known.depth >= version.depth) {
            discard(value);
        }
    }

    pub fn put(&self, version: Version, value: T) {
        self.make_way(version, drop);
        self.0.borrow_mut().push((version, value));
    }
}

/// All that is kept for one query.
#[derive(Clone, Default)]
pub struct Memos {
    /// What it reads that can change.
    pub changeables: Vec<Changeable>,
    /// With the cell that it was worked out on.
    pub number: Memo<(Cell, Value)>,
    pub field: Memo<Arc<FieldValues>>,
    /// A spread has been folded without being kept.
    pub folded: Memo<()>,
    pub steps: Memo<Arc<Steps>>,
    /// `None` where the engine has declined.
    pub survey: Memo<Option<Arc<Survey>>>,
    pub certificate: Memo<Certificate>,
    pub moves: Memo<SharedMoves>,
    pub posed: OnceCell<Arc<Posed>>,
}

impl Evaluator<'_> {
    pub(super) fn memos(&self, id: QueryId) -> &Memos {
        self.memos[id.index()].get_or_init(|| {
            let query = &self.table.queries[id.index()];
            let mut memos = Memos { changeables: vec![Changeable::GRID], ..Memos::default() };
            memos.changeables.extend(query.reads.numbers.iter().filter_map(|&term| self.changeable(term)));
            if query.reads.has_question {
                memos.changeables.extend(&self.rules().changeables);
            }
            // Whether a missing start is an error depends on every loop around the question.
            if query.reads.needs_start && lacks_start(self.table, self.original) != Ok(false) {
                memos.changeables.extend(self.versions.of_the_case());
            }
            memos.changeables.sort_unstable();
            memos.changeables.dedup();
            if let Some(Resolved::Field(field)) = self.original.derived.get(id) {
                memos.field.put(Version::default(), field.clone());
            }
            memos
        })
    }
}
