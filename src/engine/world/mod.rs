//! The world: a case's cells, their kinds, and where each way lands. Every engine sees a case through it.

mod fields;
mod frame;
mod kinds;
mod landings;
mod twins;

pub use frame::Frame;
pub use kinds::census;
pub use landings::Landing;

use super::Ask;
use super::bound::{Bound, Factored, Kind, Ranges, marks_read};
use super::planner::Options;
use super::reference::State;
use crate::model::{
    Case, Cell, Cells, CellsInOrder, FieldId, KindId, Offset, Slot, Start, Starts, Stop, Table, Topology,
};
use crate::model::{CellSet, Expr, PlaceId, Stock, Term, Verb, WayId};
use crate::support::Meter;
use fields::{Field, Sorting};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use twins::Twins;

/// A formula may make this many kinds, which leaves room in a byte for a few cells to remember.
const KINDS_FOR_A_SEARCH: usize = 224;
/// Or this many, if that may let the case be flooded.
const KINDS_FOR_A_FLOOD: usize = 1 << 16;

pub struct World<'a> {
    pub bound: Rc<Bound<'a>>,
    pub case: &'a Case,
    pub topology: Topology,
    /// Each cell's kind. Like the grid itself, this copy is not counted against the allowance.
    pub kinds: Cow<'a, Cells>,
    pub starts: Starts,
    /// Each amount that is held from the beginning. A slot may have several.
    pub held: Vec<(Slot, i64)>,
    /// Where the boxes stand at the beginning, in order.
    pub boxes: Vec<Cell>,
    /// The cells of each place at which a rule counts boxes.
    pub box_places: Vec<(PlaceId, CellSet)>,
    /// The state to go on from, in place of the starts and what is held.
    pub midway: Option<&'a State>,
    /// The cells of an `enter at`.
    entrances: Vec<Cell>,
    twins: Twins,
    /// By way, the offset of its step, if that is the same everywhere.
    fixed_offsets: Vec<Option<Offset>>,
    fixed_steps: OnceCell<Vec<(WayId, Offset)>>,
    fields: Vec<Field>,
}

impl<'a> World<'a> {
    pub fn new(table: &'a Table, case: &'a Case, ask: Ask, meter: &mut Meter) -> Result<Self, Stop> {
        Self::with_options(Options::default(), table, case, ask, meter)
    }

    pub fn with_options(
        options: Options,
        table: &'a Table,
        case: &'a Case,
        ask: Ask,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        Self::beginning_with(options, table, case, ask, amounts_held(table, case)?, meter)
    }

    /// The world of a play that is under way.
    pub fn midway(
        table: &'a Table,
        case: &'a Case,
        ask: Ask,
        state: &'a State,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let held = state.counts.iter().map(|(&slot, &count)| (slot, count)).collect();
        let world = Self::beginning_with(Options::default(), table, case, ask, held, meter)?;
        Ok(Self {
            starts: Starts::together(state.walkers.clone()),
            boxes: state.boxes.clone(),
            midway: Some(state),
            ..world
        })
    }

    fn beginning_with(
        options: Options,
        table: &'a Table,
        case: &'a Case,
        ask: Ask,
        held: Vec<(Slot, i64)>,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let ask = Ask { costs: ask.costs || table.reads_cost, ..ask };
        let mut totals = vec![0; table.items.len()];
        for &(slot, amount) in &held {
            totals[slot.item.index()] += i128::from(amount);
        }
        let rules = Factored::new(table, case);
        let (kinds, cells) = kinds::classify(table, case, &marks_read(table, &rules), meter)?;
        let may_flood =
            !ask.costs && !rules.travel_clauses().any(|clause| clause.reads(|term| term.aspect().is_some()));
        let most_kinds = match may_flood {
            _ if options.splits_no_kinds => 0,
            true => KINDS_FOR_A_FLOOD,
            false => KINDS_FOR_A_SEARCH,
        };
        let mut sorting = Sorting { table, case, kinds, cells, most_kinds };
        let formulas = rules.formulas.iter().enumerate();
        let (fields, field_ranges) = formulas
            .map(|(index, formula)| sorting.add_field(FieldId::new(index), formula, meter))
            .collect::<Result<(Vec<_>, Vec<_>), _>>()?;
        let ranges = Ranges::new(table, &rules, &sorting.kinds, field_ranges, totals);
        let bound = Bound::new(table, case, ask, &rules, sorting.kinds, ranges, meter)?;
        Ok(Self { fields, ..Self::assemble(Rc::new(bound), case, Cow::Owned(sorting.cells), held, meter)? })
    }

    /// The world of a table that is bound with each glyph as a kind of its own, so that the grid needs no copy.
    pub fn over_glyphs(bound: Rc<Bound<'a>>, case: &'a Case, meter: &mut Meter) -> Result<Self, Stop> {
        let held = amounts_held(bound.table, case)?;
        Self::assemble(bound, case, Cow::Borrowed(&case.grid.cells), held, meter)
    }

    fn assemble(
        bound: Rc<Bound<'a>>,
        case: &'a Case,
        kinds: Cow<'a, Cells>,
        held: Vec<(Slot, i64)>,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let table = bound.table;
        let entrances = match table.start {
            Start::EnterAt(place) => meter.collect(table.cells_at(place, case)?)?,
            Start::At(_) | Start::AtEvery(_) | Start::FromBorder => Vec::new(),
        };
        Ok(Self {
            case,
            topology: case.grid.topology,
            kinds,
            starts: table.starts(case, meter)?,
            held,
            boxes: table.first_boxes(case, meter)?,
            box_places: box_places(table, case, meter)?,
            midway: None,
            entrances,
            twins: Twins::new(table, case, meter)?,
            fixed_offsets: bound.ways.iter().map(|way| way.fixed_offset()).collect(),
            fixed_steps: OnceCell::new(),
            fields: Vec::new(),
            bound,
        })
    }

    #[inline]
    pub fn kind_id(&self, cell: Cell) -> KindId {
        if cell.is_outside() { KindId::OUTSIDE } else { KindId::new(self.kinds.get(cell)) }
    }

    #[inline]
    pub fn kind(&self, cell: Cell) -> &Kind {
        self.bound.kind(self.kind_id(cell))
    }

    pub fn held_at_first(&self, stock: Stock) -> i64 {
        let amounts = self.held.iter().filter(|(slot, _)| stock.covers(*slot));
        amounts.fold(0, |total, (_, amount)| total.saturating_add(*amount))
    }

    /// The cells whose kind is `wanted`.
    pub fn cells_where(&self, wanted: impl Fn(&Kind) -> bool) -> CellsInOrder<'_> {
        self.cells_of_kinds(self.bound.kinds.iter().map(wanted).collect())
    }

    /// `wanted` is by kind.
    pub fn cells_of_kinds(&self, wanted: Vec<bool>) -> CellsInOrder<'_> {
        self.kinds.positions(move |kind| wanted.get(kind as usize) == Some(&true))
    }

    /// Every step that is the same everywhere, those of a short `within` among them.
    pub fn fixed_steps(&self) -> &[(WayId, Offset)] {
        let steps_of = |way| self.bound.way(way).fixed_offsets().into_iter().flatten().map(move |offset| (way, offset));
        self.fixed_steps.get_or_init(|| self.bound.table.way_ids().flat_map(steps_of).collect())
    }

    /// The cells of a place at which a rule counts boxes.
    pub fn box_place(&self, place: PlaceId) -> &CellSet {
        &self.box_places.iter().find(|(id, _)| *id == place).expect("each was found with the world").1
    }

    /// The place at which the goal needs most boxes, and how many.
    pub fn boxes_needed(&self) -> Option<(PlaceId, usize)> {
        let needed = |place| self.bound.least_for_goal(Term::BoxesAt(place), self.boxes.len() as i64 + 1) as usize;
        let all = self.box_places.iter().map(|&(place, _)| (place, needed(place)));
        all.max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 0)
    }

    /// What has held at some time in any play that ends on a kind: what it `needs`, unless a play may begin on it.
    pub fn conditions_to_end_on(&self, id: KindId) -> impl Iterator<Item = &Expr> {
        let is_entered = self.starts.cells.iter().all(|&start| self.kind_id(start) != id);
        let clauses = self.bound.kind(id).clauses.iter().filter(move |_| is_entered);
        clauses.filter(|clause| clause.verb == Verb::Needs && clause.is_unconditional()).map(|clause| &clause.expr)
    }

    pub fn entrance_cells(&self) -> &[Cell] {
        &self.entrances
    }

    /// The cells on which a play may first stand, but for those of `enter from border`.
    pub fn first_cells(&self) -> impl Iterator<Item = Cell> {
        let cells = self.starts.cells.iter().chain(&self.entrances).copied();
        cells.filter(|&cell| !self.kind(cell).blocks)
    }
}

fn amounts_held(table: &Table, case: &Case) -> Result<Vec<(Slot, i64)>, Stop> {
    let mut held = Vec::with_capacity(case.holding.len());
    table.for_each_held(case, |slot, amount| {
        held.push((slot, amount));
        Ok(())
    })?;
    Ok(held)
}

fn box_places(table: &Table, case: &Case, meter: &mut Meter) -> Result<Vec<(PlaceId, CellSet)>, Stop> {
    let mut ids = BTreeSet::new();
    for expr in table.boxes.iter().flat_map(|_| table.rule_exprs()) {
        expr.for_each_term(&mut |term| ids.extend(if let Term::BoxesAt(place) = *term { Some(place) } else { None }));
    }
    let mut places = Vec::new();
    for id in ids {
        let mut cells = CellSet::empty(case.grid.topology, meter)?;
        meter.work(case.grid.area())?;
        table.cells_at(id, case)?.for_each(|cell| cells.insert(cell));
        places.push((id, cells));
    }
    Ok(places)
}
