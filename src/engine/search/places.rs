//! The grid contracted to its places: the cells where a play starts, or on which a step reads or changes the state.
//!
//! Steps between places are always legal and change nothing, so only the cheapest stretch from one place to the next
//! matters. A cell on which a play might end is kept too, but only the nearest for each form of the goal.

use super::action::Passage;
use super::buckets::Buckets;
use super::stepper::{ActionId, Stepper};
use crate::engine::board::Board;
use crate::engine::bound::Form;
use crate::model::{Cell, Clause, Direction, Expr, Step, Stop, Term, Travel, Verb};
use crate::support::Meter;
use rustc_hash::FxHashMap;

/// Costs stay below this, so that sums of them cannot overflow. A grid with larger ones is not contracted.
pub const LARGEST_COST: i64 = 1 << 40;

pub type PlaceIndex = u32;

/// One sort of last step onto a place.
#[derive(Clone, Copy)]
pub struct Doorway {
    pub place: PlaceIndex,
    pub action: ActionId,
    pub passage: Passage,
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub doorway: u32,
    /// The cost before the last step.
    pub cost: i64,
}

#[derive(Default)]
pub struct Places {
    pub cells: Vec<Cell>,
    index_of: FxHashMap<Cell, PlaceIndex>,
    pub doorways: Vec<Doorway>,
    doorway_of: FxHashMap<(Cell, ActionId), u32>,
    /// From each place. One that is only somewhere to end has none.
    pub stretches: Vec<Vec<Stretch>>,
    /// By cell, where stretches must stop besides; see `for_softlocks`.
    halts: Vec<bool>,
    /// For each kind at which a play might end, the first kind with the same goal.
    goal_forms: Vec<Option<usize>>,
    survey: Survey,
}

/// The cheapest plain walks from some cells.
#[derive(Default)]
struct Survey {
    costs: Vec<i64>,
    last_steps: Vec<(Cell, Travel)>,
    visited: Vec<Cell>,
    /// The steps at which the walks stop: the cost before, from where, the step and its action.
    ends: Vec<(i64, Cell, Step, ActionId)>,
}

fn touches_state(clause: &Clause) -> bool {
    clause.once || !matches!(clause.verb, Verb::Needs | Verb::Costs) || clause.reads(Term::is_inventory)
}

/// About how many places there would be, or `None` if every step may read or change the state.
pub fn count(board: &Board) -> Option<usize> {
    let bound = &board.bound;
    let plain_moves = !bound.moves.iter().flatten().any(touches_state)
        && bound.ways.iter().all(|way| !way.reach.reads(Term::is_inventory));
    let places = bound
        .kinds
        .iter()
        .filter(|kind| kind.clauses.iter().any(touches_state))
        .map(|kind| kind.site.cells)
        .sum::<usize>();
    let entrances = if bound.entry.iter().any(touches_state) { board.entrances().ok()?.len() } else { 0 };
    (plain_moves && !bound.has_slides()).then_some(places + entrances)
}

/// Whether so many places make a graph that is better than the grid itself.
pub fn pay_off(board: &Board, places: usize) -> bool {
    places.saturating_mul(places) <= 16 * board.grid().area()
}

impl Places {
    /// `None` if the grid cannot be contracted, or that would not help.
    pub fn new(stepper: &mut Stepper, starts: &[Cell], meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let board = stepper.board;
        if count(board).is_none_or(|places| !pay_off(board, places + starts.len())) {
            return Ok(None);
        }
        let mut forms: FxHashMap<&Expr, usize> = FxHashMap::default();
        let is_positional = board.bound.goal_is_positional();
        let goal_forms = board.bound.kinds.iter().enumerate().map(|(index, kind)| {
            (is_positional && !kind.goal.is_false()).then(|| *forms.entry(&kind.goal).or_insert(index))
        });
        Self { goal_forms: goal_forms.collect(), ..Self::default() }.build(stepper, starts, meter)
    }

    /// A contraction in which a cell between places is a softlock only if the place before it is. Every cell that is
    /// not plain ground is a place, and so are those beside it, so that every step of a stretch can be walked back.
    pub fn for_softlocks(stepper: &mut Stepper, starts: &[Cell], meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let (board, bound) = (stepper.board, &stepper.board.bound);
        let offset = |way: &crate::engine::bound::BoundWay| {
            if let (Form::Offset(rows, columns), Some(1)) = (way.form, way.reach.constant()) {
                Some((rows, columns))
            } else {
                None
            }
        };
        let Some(offsets) = bound.ways.iter().map(offset).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let is_cost = |clause: &Clause| clause.verb == Verb::Costs && !touches_state(clause);
        let goes_both_ways =
            offsets.iter().all(|&(rows, columns)| offsets.contains(&(rows.wrapping_neg(), columns.wrapping_neg())));
        if count(board).is_none()
            || !goes_both_ways
            || !bound.moves.iter().flatten().all(is_cost)
            || bound.table.start.is_outside()
        {
            return Ok(None);
        }
        let is_positional = bound.goal_is_positional();
        let is_special = |kind: &crate::engine::bound::Kind| {
            kind.is_standable()
                && (kind.ends || is_positional && !kind.goal.is_false() || !kind.clauses.iter().all(is_cost))
        };
        let special = board.cells_where(|kind| is_special(&bound.kinds[kind]));
        if !pay_off(board, (special.len() + starts.len()) * 3) {
            return Ok(None);
        }
        let mut halts = meter.filled(false, board.grid().area())?;
        for cell in special {
            let beside = offsets.iter().filter_map(|&(rows, columns)| {
                board.grid().topology.shift(cell, crate::model::Offset::new(rows, columns))
            });
            beside.chain([cell]).for_each(|cell| halts[cell.index()] = true);
        }
        Self { halts, goal_forms: vec![None; bound.kinds.len()], ..Self::default() }.build(stepper, starts, meter)
    }

    fn build(mut self, stepper: &mut Stepper, starts: &[Cell], meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let area = stepper.board.grid().area();
        self.survey.costs = meter.filled(super::UNREACHED, area + 1)?;
        self.survey.last_steps = meter.filled((Cell::OUTSIDE, Travel::Leave), area + 1)?;
        let mut pending: Vec<PlaceIndex> = starts.iter().map(|&cell| self.add(cell)).collect();
        let mut surveyed: Vec<bool> = Vec::new();
        while let Some(place) = pending.pop() {
            surveyed.resize(self.cells.len(), false);
            if std::mem::replace(&mut surveyed[place as usize], true) {
                continue;
            }
            // A rule that fails on the way is left for the plain search, which knows whether a play gets there.
            match self.walk(stepper, &[(self.cells[place as usize], 0)], meter) {
                Err(Stop::Fault(_)) => return Ok(None),
                walked => walked?,
            }
            let mut stretches = Vec::new();
            for (cost, from, step, action) in std::mem::take(&mut self.survey.ends) {
                let (to, next) = (self.add(step.to), self.doorways.len() as u32);
                let doorway = *self.doorway_of.entry((step.to, action)).or_insert(next);
                if doorway == next {
                    meter.charge(128)?;
                    self.doorways.push(Doorway { place: to, action, passage: stepper.passage(action, from, step.to) });
                }
                if self.stops_at(stepper, action, step.to) {
                    pending.push(to);
                }
                meter.push(&mut stretches, Stretch { doorway, cost })?;
            }
            stretches.sort_unstable_by_key(|stretch| (stretch.doorway, stretch.cost));
            stretches.dedup_by_key(|stretch| stretch.doorway);
            self.stretches[place as usize] = stretches;
        }
        Ok(Some(self))
    }

    fn add(&mut self, cell: Cell) -> PlaceIndex {
        *self.index_of.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            self.stretches.push(Vec::new());
            self.cells.len() as PlaceIndex - 1
        })
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> PlaceIndex {
        self.index_of[&cell]
    }

    pub fn find(&self, cell: Cell) -> Option<PlaceIndex> {
        self.index_of.get(&cell).copied()
    }

    #[inline]
    fn stops_at(&self, stepper: &Stepper, action: ActionId, to: Cell) -> bool {
        stepper.actions[action as usize].fixed_cost.is_none() || self.halts.get(to.index()) == Some(&true)
    }

    /// Surveys the plain walks from cells that were reached at these costs.
    fn walk(&mut self, stepper: &mut Stepper, sources: &[(Cell, i64)], meter: &mut Meter) -> Result<(), Stop> {
        let mut survey = std::mem::take(&mut self.survey);
        let mut queue = Buckets::new();
        let walked = self.fill(&mut survey, &mut queue, stepper, sources, meter);
        queue.release(meter);
        self.survey = survey;
        walked
    }

    fn fill(
        &self,
        survey: &mut Survey,
        queue: &mut Buckets<Cell>,
        stepper: &mut Stepper,
        sources: &[(Cell, i64)],
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let board = stepper.board;
        survey.visited.drain(..).for_each(|cell| survey.costs[slot(cell)] = super::UNREACHED);
        survey.ends.clear();
        for &(cell, cost) in sources {
            survey.costs[slot(cell)] = cost;
            survey.visited.push(cell);
            queue.push(cost, cell, meter)?;
        }
        let (mut goals_met, mut twins_done, inventory) =
            (Vec::new(), FxHashMap::default(), vec![0; stepper.packing.width]);
        while let Some(from) = queue.pop(meter) {
            let cost = queue.cost;
            if cost > survey.costs[slot(from)] {
                continue;
            }
            let goal_form = self.goal_forms[board.kind_index(from)].filter(|form| !goals_met.contains(form));
            goals_met.extend(goal_form);
            if goal_form.is_some() && sources.len() == 1 && from != sources[0].0 {
                let (before, travel) = survey.last_steps[slot(from)];
                let action = stepper
                    .action(before, travel, board.heading(before, travel, from), from, meter)?
                    .expect("the walk took this step");
                survey.ends.push((survey.costs[slot(before)], before, Step { walker: 0, travel, to: from }, action));
            }
            let mut take =
                |stepper: &mut Stepper, travel: Travel, to: Cell, heading: Option<Direction>| -> Result<(), Stop> {
                    meter.work(1)?;
                    let Some(action) = stepper.action(from, travel, heading, to, meter)? else { return Ok(()) };
                    if self.stops_at(stepper, action, to) {
                        survey.ends.push((cost, from, Step { walker: 0, travel, to }, action));
                        return Ok(());
                    }
                    let more = stepper.actions[action as usize].least_cost;
                    if more >= LARGEST_COST.saturating_sub(cost) {
                        return Err(crate::model::Problem::Overflow.at(board.bound.table.question_rule, to).into());
                    }
                    let known = &mut survey.costs[slot(to)];
                    if cost + more < *known {
                        if std::mem::replace(known, cost + more) == super::UNREACHED {
                            survey.visited.push(to);
                        }
                        survey.last_steps[slot(to)] = (from, travel);
                        queue.push(more, to, meter)?;
                    }
                    Ok(())
                };
            if from.is_outside() {
                board
                    .entrances()?
                    .into_iter()
                    .try_for_each(|(heading, to)| take(stepper, Travel::Enter(heading), to, heading))?;
            } else if !board.kind(from).ends {
                for way in board.bound.table.way_ids() {
                    let first = if board.is_twin(way, from) {
                        *twins_done.entry((way, board.kind_index(from))).or_insert(from)
                    } else {
                        from
                    };
                    if first == from {
                        board.landings(from, way, stepper.reach(way, from, &inventory)?, |to, heading| {
                            take(stepper, Travel::Way(way), to, heading)
                        })?;
                    } else {
                        take(stepper, Travel::Way(way), first, None)?;
                    }
                }
                if board.can_leave(from) {
                    take(stepper, Travel::Leave, Cell::OUTSIDE, None)?;
                }
            }
        }
        Ok(())
    }

    /// The steps of the stretch from a place through a doorway.
    pub fn steps(
        &mut self,
        stepper: &mut Stepper,
        walker: u32,
        place: PlaceIndex,
        doorway: u32,
        meter: &mut Meter,
    ) -> Result<Vec<Step>, Stop> {
        let (source, Doorway { action, passage, .. }) = (self.cells[place as usize], self.doorways[doorway as usize]);
        self.walk(stepper, &[(source, 0)], meter)?;
        let ends = self.survey.ends.iter().filter(|end| (end.2.to, end.3) == (passage.to, action));
        let &(_, mut cell, last, _) = ends.min_by_key(|end| end.0).expect("the survey found this stretch");
        let mut steps = vec![Step { walker, ..last }];
        while cell != source {
            let (before, travel) = self.survey.last_steps[slot(cell)];
            steps.push(Step { walker, travel, to: cell });
            cell = before;
        }
        steps.reverse();
        Ok(steps)
    }

    /// The least cost of every cell, given that of the places.
    pub fn spread(&mut self, stepper: &mut Stepper, arrivals: &[i64], meter: &mut Meter) -> Result<Vec<i64>, Stop> {
        let sources: Vec<(Cell, i64)> = self
            .cells
            .iter()
            .map(|&cell| (cell, arrivals[slot(cell)]))
            .filter(|&(_, cost)| cost != super::UNREACHED)
            .collect();
        self.walk(stepper, &sources, meter)?;
        Ok(self.survey.costs.clone())
    }
}

/// A cell's index in a list that starts with the outside.
#[inline]
pub fn slot(cell: Cell) -> usize {
    cell.0.wrapping_add(1) as usize
}
