//! Spares a question inside a `with` its search, where the changed cells cannot matter.
//!
//! The question's places, where plays and boxes begin, and the groups of twins must be what they were. The answer is then the
//! one before the change if
//! - no play on the old grid stands on a changed cell, reads one, or tries a step onto one that is now open, since the plays are
//!   then the same; or
//! - each changed cell now blocks and a best play avoids them, where nothing slides and a step reads only its own two cells,
//!   since plays are then only taken away.

use super::memo::{Changeable, Version};
use super::questions::Asking;
use crate::engine::reference::{self, Game};
use crate::engine::search::Counted;
use crate::engine::{Ask, Wanted};
use crate::model::{Asked, Aspect, Cell, CellSet, Expr, GlyphId, Place, Reads, Shape, Stop, Table, Term};
use crate::query::evaluate::{Changes, Value};
use crate::support::{Limit, Meter, Share};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::sync::Arc;

/// The search for all that plays come to may take this many times the states of the search for the answer, and this many more.
const REACH_FACTOR: u64 = 4;
const REACH_STATES_PER_CELL: u64 = 8;

/// What is known of a question on the grid before a change.
#[derive(Clone)]
pub enum Certificate {
    /// It has been asked once, which may be all.
    Deferred,
    Unavailable,
    Known(Arc<Proof>),
}

pub struct Proof {
    answer: Value,
    /// The cells of a best play, if blocking others changes nothing.
    route: Option<CellSet>,
    plays: Option<Footprint>,
}

/// What all the plays on a grid come near.
struct Footprint {
    /// The cells that they stand on, push a box to, or read.
    used: CellSet,
    /// Those onto which they try a step.
    tried: CellSet,
}

/// Whether a place has the same cells, once one glyph is put for another on a cell.
fn is_unchanged(table: &Table, place: &Place, glyphs: [GlyphId; 2]) -> bool {
    let reads_no_cell = |expr: &Expr| {
        !expr.reads(|term| term.query().is_some() || term.aspect().is_some_and(|aspect| !aspect.is_position()))
    };
    match place {
        Place::Tile(tile) => glyphs.iter().all(|&glyph| table.glyphs.get(glyph).tile != *tile),
        Place::Glyph(glyph) => !glyphs.contains(glyph),
        Place::Border | Place::Outside | Place::Listed(_) => true,
        Place::Cell(_) | Place::Where(_) => place.exprs().iter().all(reads_no_cell),
    }
}

pub fn is_local(table: &Table) -> bool {
    let reads_far = |term: &Term| {
        term.reads() == Reads::Grid
            || term.query().is_some()
            || matches!(term, Term::All(_))
            || matches!(term.aspect(), Some(Aspect::Near(_)))
    };
    table.boxes.is_none()
        && !table.tiles.iter().any(|tile| tile.slides)
        && !table.rule_exprs().iter().any(|expr| expr.reads(reads_far))
}

pub fn has_twins(table: &Table) -> bool {
    table.ways.iter().any(|way| matches!(way.shape, Shape::Twin(_) | Shape::TwinBy(_)))
}

impl Asking<'_, '_> {
    /// The version of all that the question reads before the innermost `with`, and what that has replaced. `None` if more
    /// than those cells differs from turn to turn of the loop around it.
    pub fn changes_since(&self) -> Option<(Version, Changes)> {
        let evaluator = self.evaluator;
        let undo = evaluator.undoing.borrow().last().cloned()?;
        let numbers: Vec<Changeable> =
            self.memos.changeables.iter().copied().filter(|&each| each != Changeable::GRID).collect();
        let version = evaluator.versions.of(&numbers).max(undo.outer);
        let is_all = version < evaluator.versions.of(&[Changeable::GRID])
            && !self.reads_here
            && self.keeps_its_places(&undo.replaced);
        is_all.then_some((version, undo.replaced))
    }

    /// The answer on the grid before those changes, if that is proved to be the answer still.
    pub fn answer_before_changes(&self, version: Version, replaced: &mut Changes) -> Result<Option<Value>, Stop> {
        let (evaluator, table) = (self.evaluator, &self.posed.table);
        let certificate = match self.memos.certificate.read(version, Certificate::clone) {
            None if evaluator.rules().queries.is_empty() && !has_twins(table) => Certificate::Deferred,
            None => Certificate::Unavailable,
            Some(Certificate::Deferred) => {
                evaluator.exchange(replaced);
                let proof = self.prove();
                evaluator.exchange(replaced);
                match proof {
                    Ok(proof) => Certificate::Known(Arc::new(proof)),
                    Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Time => {
                        return Err(Stop::Exhausted(exhausted));
                    }
                    Err(_) => Certificate::Unavailable,
                }
            }
            Some(known) => known,
        };
        self.memos.certificate.put(version, certificate.clone());
        let Certificate::Known(proof) = certificate else { return Ok(None) };
        let case = evaluator.case();
        let cells = || replaced.iter().map(|&(cell, _)| cell);
        let blocks = |cell: Cell| table.tile_at(&case, cell).blocks;
        let is_unseen = proof.plays.as_ref().is_some_and(|plays| {
            cells().all(|cell| !plays.used.contains(cell) && (blocks(cell) || !plays.tried.contains(cell)))
        });
        let is_avoided =
            proof.route.as_ref().is_some_and(|route| cells().all(|cell| blocks(cell) && !route.contains(cell)));
        Ok((is_unseen || is_avoided).then_some(proof.answer))
    }

    fn keeps_its_places(&self, replaced: &[(Cell, GlyphId)]) -> bool {
        let (table, case) = (&self.posed.table, self.evaluator.case());
        let start = table.start.place().map(|place| &table.places[place.index()].0);
        let boxes = table.boxes.as_ref().map(|boxes| &table.places[boxes.place.index()].0);
        let over = table.boxes.as_ref().and_then(|boxes| Some(&table.places[boxes.over?.index()].0));
        replaced.iter().all(|&(cell, old)| {
            // A start that blocks is left out, so one that opens or shuts changes where plays begin.
            start.is_none_or(|start| table.is_at(start, &case, cell) == Ok(false))
                && self
                    .inquiry
                    .places()
                    .into_iter()
                    .chain([start, boxes, over])
                    .flatten()
                    .all(|place| is_unchanged(table, place, [old, case.grid.glyph(cell)]))
        })
    }

    /// Its sets are a bit for each cell, and are not charged to the meter.
    fn prove(&self) -> Result<Proof, Stop> {
        let (evaluator, table) = (self.evaluator, &self.posed.table);
        let states_before = evaluator.meter().states;
        let solution = self.search(Wanted::Route)?;
        let (case, meter) = (&*evaluator.case(), &mut *evaluator.meter());
        let states = REACH_FACTOR * (meter.states - states_before) + REACH_STATES_PER_CELL * case.grid.area() as u64;
        meter.borrowing(|meter| {
            let has_one_best = !matches!(self.inquiry.asked, Asked::Reachable(_))
                && (solution.route.is_some() || solution.answer.is_none());
            let mut route = None;
            if has_one_best && is_local(table) {
                let cells = route.insert(CellSet::empty(case.grid.topology, meter)?);
                solution
                    .route
                    .iter()
                    .flat_map(|route| route.cells())
                    .filter(|cell| !cell.is_outside())
                    .for_each(|cell| cells.insert(cell));
            }
            let share = Share::of_states(states);
            let plays = meter.on_trial(share, |meter| self.footprint(meter)).transpose()?.flatten();
            Ok(Proof { answer: solution.answer, route, plays })
        })
    }

    /// `None` if some play reads the grid as a whole.
    fn footprint(&self, meter: &mut Meter) -> Result<Option<Footprint>, Stop> {
        let (table, case) = (&self.posed.table, &*self.evaluator.case());
        self.evaluator.count_searches(1);
        let mut game = Game::new(table, case);
        game.watch = Some(RefCell::default());
        reference::graph(&game, Ask::of(table, case)?, Counted::All, meter)?;
        let watch = game.watch.take().unwrap_or_default().into_inner();
        if watch.reads_whole_grid {
            return Ok(None);
        }
        let mut set_of = |cells: FxHashSet<Cell>| {
            let mut set = CellSet::empty(case.grid.topology, meter)?;
            cells.into_iter().filter(|cell| !cell.is_outside()).for_each(|cell| set.insert(cell));
            Ok::<CellSet, Limit>(set)
        };
        let (used, tried) = (set_of(watch.used)?, set_of(watch.tried)?);
        Ok(Some(Footprint { used, tried }))
    }
}
