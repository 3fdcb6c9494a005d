//! Works out a spread or a region: finds its cells and steps, and hands them to the algorithm.

use super::Evaluator;
use super::memo::{Changeable, Version};
use super::places::{Finder, Found};
use super::routine::Program;
use crate::model::{
    Cell, CellSet, Direction, FieldValues, Fold, Measure, Offset, QueryForm, QueryId, Scope, Stop, Topology,
};
use crate::query::fields::{self, Links, Scratch, StepMasks, plain};
use std::collections::BTreeSet;
use std::sync::Arc;

/// What the plain search takes for each cell.
const PLAIN_BYTES_PER_CELL: usize = 12;

/// What one spread leaves for the next to use.
#[derive(Default)]
pub struct Buffers {
    distances: Vec<Vec<u32>>,
    scratch: Scratch,
}

pub enum Steps {
    Masks(StepMasks),
    /// The condition fails on some step, which is a fault only if the spread comes to take it.
    MayFail,
}

pub struct FieldRoutine<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    id: QueryId,
    topology: Topology,
    /// A region has none.
    from: Option<Finder<'e, 'a>>,
    /// With none, it is the cells that do not block.
    ground: Option<Finder<'e, 'a>>,
    offsets: Vec<[Program<'e>; 3]>,
    condition: Program<'e>,
    /// What the steps read that can change.
    changeables: Vec<Changeable>,
}

fn nowhere() -> Scope<'static> {
    Scope::at(Cell::OUTSIDE)
}

impl<'e, 'a> FieldRoutine<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, id: QueryId) -> Self {
        let query = &evaluator.table.queries[id.index()];
        let (from, ground, steps) = match &query.form {
            QueryForm::Spread { from, over, steps } => (Some(from), over.as_ref(), steps),
            QueryForm::Region { of, steps, measures: _ } => (None, Some(of), steps),
            _ => unreachable!("only these are fields"),
        };
        let read = steps.reads.numbers.iter().filter_map(|&term| evaluator.changeable(term));
        Self {
            evaluator,
            id,
            topology: evaluator.original.grid.topology,
            from: from.map(|place| Finder::new(evaluator, place, query.rule)),
            ground: ground.map(|place| Finder::new(evaluator, place, query.rule)),
            offsets: steps
                .offsets
                .iter()
                .map(|parts| parts.each_ref().map(|part| evaluator.compile(part, query.rule)))
                .collect(),
            condition: evaluator.compile(&steps.condition, query.rule),
            changeables: read.chain([Changeable::GRID]).collect(),
        }
    }

    pub fn work_out(&self, version: Version) -> Result<Arc<FieldValues>, Stop> {
        let (evaluator, memo) = (self.evaluator, &self.evaluator.memos(self.id).field);
        // One that something else still holds stays charged.
        memo.make_way(version, |field| match Arc::into_inner(field) {
            Some(FieldValues::Distances(distances)) => evaluator.buffers.borrow_mut().distances.push(distances),
            Some(regions) => evaluator.meter().refund(regions.bytes()),
            None => {}
        });
        let field = Arc::new(match (&self.from, &evaluator.table.queries[self.id.index()].form) {
            (_, QueryForm::Region { measures, .. }) => self.regions(measures)?,
            (from, _) => from.as_ref().expect("it is a spread").with(&nowhere(), |sources| self.spread(sources))?,
        });
        evaluator.count_searches(1);
        memo.put(version, field.clone());
        Ok(field)
    }

    fn ground(&self) -> Result<CellSet, Stop> {
        let table = self.evaluator.table;
        match &self.ground {
            Some(place) => place.set(&nowhere()),
            None => Ok(self.evaluator.cells_of_glyphs(|id| {
                table.glyphs.try_get(id).is_some_and(|glyph| !table.tiles[glyph.tile.index()].blocks)
            })?),
        }
    }

    /// Each once, and only those by which a step can go somewhere.
    fn offsets(&self) -> Result<Vec<Offset>, Stop> {
        let (mut offsets, mut seen) = (Vec::new(), BTreeSet::new());
        for [layers, rows, columns] in &self.offsets {
            let offset =
                Offset::from([layers.number(&nowhere())?, rows.number(&nowhere())?, columns.number(&nowhere())?]);
            if !offset.is_zero() && self.topology.distance(offset).is_some() && seen.insert(offset) {
                offsets.push(offset);
            }
        }
        Ok(offsets)
    }

    fn allows(&self, here: Cell, next: Cell) -> Result<bool, Stop> {
        self.evaluator.work(self.condition.size)?;
        self.condition.holds(&Scope { next, ..Scope::at(here) })
    }

    /// The steps by an offset onto the ground, from `among` if it is given, that meet the condition.
    fn links(&self, offset: Offset, ground: &CellSet, among: Option<&CellSet>) -> Result<Links, Stop> {
        let distance = self.topology.distance(offset).expect("it fits the grid");
        let mut sources = ground.sources(self.topology, offset, &mut self.evaluator.meter())?;
        among.iter().for_each(|among| sources.intersect(among));
        if !self.condition.always_holds() {
            for index in 0..sources.words.len() {
                for here in CellSet::cells_of_word(index, sources.words[index]) {
                    if !self.allows(here, Cell(here.0.wrapping_add(distance as u32)))? {
                        sources.remove(here);
                    }
                }
            }
        }
        Ok(Links { offset, distance, sources })
    }

    fn release(&self, sets: impl IntoIterator<Item = CellSet>) {
        sets.into_iter().for_each(|set| self.evaluator.meter().release(set.words));
    }

    fn steps(&self) -> Result<Arc<Steps>, Stop> {
        let (evaluator, memo) = (self.evaluator, &self.evaluator.memos(self.id).steps);
        let version = evaluator.versions.of(&self.changeables);
        if let Some(steps) = memo.read(version, Arc::clone) {
            return Ok(steps);
        }
        memo.make_way(version, |steps| {
            if let Some(Steps::Masks(masks)) = Arc::into_inner(steps) {
                evaluator.meter().refund(masks.bytes());
            }
        });
        let steps = Arc::new(self.find_steps()?);
        memo.put(version, steps.clone());
        Ok(steps)
    }

    fn find_steps(&self) -> Result<Steps, Stop> {
        let (mut ground, offsets) = (self.ground()?, self.offsets()?);
        if self.condition.always_holds() {
            match StepMasks::onto(ground, &offsets, self.topology) {
                Ok(masks) => return Ok(Steps::Masks(masks)),
                Err(unused) => ground = unused,
            }
        }
        let links = offsets.into_iter().map(|offset| self.links(offset, &ground, None));
        let steps = match links.collect::<Result<Vec<Links>, Stop>>() {
            Ok(links) => {
                let masks = StepMasks::new(&links, self.topology, &mut self.evaluator.meter())?;
                self.release(links.into_iter().map(|each| each.sources));
                Steps::Masks(masks)
            }
            Err(Stop::Fault(_)) => Steps::MayFail,
            Err(exhausted) => return Err(exhausted),
        };
        self.release([ground]);
        Ok(steps)
    }

    fn spread(&self, sources: &Found) -> Result<FieldValues, Stop> {
        let evaluator = self.evaluator;
        let Steps::Masks(masks) = &*self.steps()? else {
            evaluator.meter().charge(self.topology.area() * PLAIN_BYTES_PER_CELL)?;
            let ground: Vec<Cell> = self.ground()?.iter().collect();
            return plain::spread(self.topology, sources.iter().collect(), &ground, &self.offsets()?, |here, next| {
                self.allows(here, next)
            });
        };
        let buffers = &mut *evaluator.buffers.borrow_mut();
        let mut distances = buffers.distances.pop().unwrap_or_default();
        masks.spread(sources.iter(), &mut distances, &mut buffers.scratch, &mut evaluator.meter())?;
        Ok(FieldValues::Distances(distances))
    }

    /// As `fold_distances`, without keeping them. `None` if the condition may fail.
    pub fn fold_spread(&self, cells: &CellSet, fold: Fold) -> Result<Option<(Option<i64>, bool)>, Stop> {
        let evaluator = self.evaluator;
        self.from.as_ref().expect("it is a spread").with(&nowhere(), |sources| {
            let Steps::Masks(masks) = &*self.steps()? else { return Ok(None) };
            evaluator.count_searches(1);
            let scratch = &mut evaluator.buffers.borrow_mut().scratch;
            Ok(Some(masks.fold(|| sources.iter(), cells, fold, scratch, &mut evaluator.meter())?))
        })
    }

    fn regions(&self, measures: &BTreeSet<Measure>) -> Result<FieldValues, Stop> {
        let (members, offsets) = (self.ground()?, self.offsets()?);
        let mut along_rows = CellSet::empty(self.topology, &mut self.evaluator.meter())?;
        let mut links = Vec::new();
        for &offset in &offsets {
            let is_backwards = self.topology.distance(offset) < Some(0);
            if is_backwards && self.condition.always_holds() && offsets.contains(&offset.opposite()) {
                continue;
            }
            let each = self.links(offset, &members, Some(&members))?;
            if offset == Direction::East.offset() || offset == Direction::West.offset() {
                for (word, first) in along_rows.words.iter_mut().zip((0..).step_by(64)) {
                    *word |= each.sources.word_at(first + i64::from(is_backwards));
                }
                self.release([each.sources]);
            } else {
                links.push(each);
            }
        }
        let regions =
            fields::regions(self.topology, members, &along_rows, &links, measures, &mut self.evaluator.meter())?;
        self.release(links.into_iter().map(|each| each.sources).chain([along_rows]));
        Ok(FieldValues::Regions(regions))
    }
}
