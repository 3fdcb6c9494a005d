//! One step of a play.

use super::terms::View;
use super::{Game, State};
use crate::model::{
    Cell, CellsInOrder, Clause, Direction, Expr, Fault, PlaceId, Problem, RuleId, Shape, Slot, Start, Step, Travel,
    Verb, WayId,
};

/// Why a step is not legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No move lands there.
    NoMove,
    /// The walker stands on a tile that `ends`.
    Ended,
    /// A slide must be finished first.
    Sliding,
    Blocked,
    /// A box is there, and this step cannot push it on.
    Box,
    /// The way goes by the facing, and does not lead there from this one.
    Facing,
    /// A `needs` does not hold, or a `spends` cannot be paid.
    Rule(RuleId),
}

/// What a legal step does.
#[derive(Clone, Debug, Default)]
pub struct Taken {
    /// With the wait.
    pub cost: i64,
    /// What an `after` adds to the cost.
    pub wait: i64,
    /// The cell onto which it pushes a box.
    pub pushed: Option<Cell>,
    pub heading: Option<Direction>,
    pub changes: Vec<Change>,
    pub applied: Vec<(Cell, RuleId)>,
    /// The `needs` clauses that let it through.
    pub passed: Vec<RuleId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub verb: Verb,
    pub slot: Slot,
    pub before: i64,
    pub after: i64,
}

impl State {
    fn commit(&mut self, taken: &Taken) {
        for &Change { slot, after, .. } in &taken.changes {
            if after == 0 {
                self.counts.remove(&slot)
            } else {
                self.counts.insert(slot, after)
            };
        }
        self.applied.extend(&taken.applied);
    }
}

impl Game<'_> {
    /// Takes a step if it is legal, and otherwise leaves the state as it was.
    pub fn step(&self, state: &mut State, step: Step) -> Result<Result<Taken, Refusal>, Fault> {
        let outcome = self.attempt(state, step)?;
        let Ok(taken) = &outcome else { return Ok(outcome) };
        state.commit(taken);
        state.walkers[step.walker as usize] = step.to;
        state.slide = None;
        if self.is_timed {
            state.cost = state.cost.saturating_add(taken.cost);
        }
        if let Some(beyond) = taken.pushed {
            state.boxes.retain(|&cell| cell != step.to);
            state.boxes.insert(state.boxes.partition_point(|&cell| cell < beyond), beyond);
        }
        if let Some(facing) = state.facings.get_mut(step.walker as usize)
            && (step.travel == Travel::Leave || taken.heading.is_some_and(Direction::is_compass))
        {
            *facing = taken.heading;
        }
        if let Travel::Way(way) = step.travel
            && matches!(self.table.ways[way.index()].shape, Shape::Offset(_))
            && self.table.tile_at(self.case, step.to).slides
            && !self.has_ended(step.to)
        {
            state.slide = Some((step.walker, way));
            let onward = self.landings(state, step.walker, way)?.next();
            if !onward
                .map_or(Ok(false), |to| self.attempt(state, Step { to, ..step }).map(|outcome| outcome.is_ok()))?
            {
                state.slide = None;
            }
        }
        Ok(outcome)
    }

    /// Every step that lands on the grid or leaves it, legal or not.
    pub fn candidates(&self, state: &State) -> Result<Vec<Step>, Fault> {
        let mut steps = Vec::new();
        self.for_each_candidate(state, |step| {
            steps.push(step);
            Ok::<(), Fault>(())
        })?;
        Ok(steps)
    }

    pub fn for_each_candidate<E: From<Fault>>(
        &self,
        state: &State,
        mut visit: impl FnMut(Step) -> Result<(), E>,
    ) -> Result<(), E> {
        let (table, topology) = (self.table, self.case.grid.topology);
        for (&from, walker) in state.walkers.iter().zip(0..) {
            let mut visit = |travel: Travel, to: Cell| visit(Step { walker, travel, to });
            match (state.slide, table.start) {
                (Some((slider, way)), _) if slider == walker => {
                    self.landings(state, walker, way)?.try_for_each(|to| visit(Travel::Way(way), to))?
                }
                (Some(_), _) => {}
                (_, Start::EnterAt(place)) if from.is_outside() => {
                    table.cells_at(place, self.case)?.try_for_each(|to| visit(Travel::Enter(None), to))?
                }
                _ if from.is_outside() => {
                    for to in topology.border() {
                        topology.ways_in(to).try_for_each(|heading| visit(Travel::Enter(Some(heading)), to))?;
                    }
                }
                _ if self.has_ended(from) => {}
                (_, start) => {
                    for way in table.way_ids().filter(|way| table.ways[way.index()].is_taken_from(state.facing(walker)))
                    {
                        self.landings(state, walker, way)?.try_for_each(|to| visit(Travel::Way(way), to))?;
                    }
                    if start == Start::FromBorder && topology.is_on_border(from) {
                        visit(Travel::Leave, Cell::OUTSIDE)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn is_at(&self, place: PlaceId, cell: Cell) -> Result<bool, Fault> {
        let (place, rule) = &self.table.places[place.index()];
        self.table.is_at(place, self.case, cell).map_err(|problem| problem.at(*rule, cell))
    }

    pub fn has_ended(&self, cell: Cell) -> bool {
        !cell.is_outside() && self.table.tile_at(self.case, cell).ends
    }

    /// Whether a cell is taken or opened for good, and now does nothing.
    pub fn is_used_up(&self, state: &State, cell: Cell) -> bool {
        let tile = self.table.tile_at(self.case, cell);
        !tile.ends && !tile.slides && tile.clauses.iter().all(|clause| state.applied.contains(&(cell, clause.rule)))
    }

    /// The N of a way's `by` or `within`.
    fn reach(&self, state: &State, walker: u32, way: WayId) -> Result<i64, Fault> {
        let from = state.walkers[walker as usize];
        let rule = self.table.move_of(way).rule;
        match self.view(state, from).of_walker(walker).eval(&self.table.ways[way.index()].reach, rule)? {
            negative @ ..0 => Err(Problem::NegativeDistance(negative).at(rule, from)),
            reach => Ok(reach),
        }
    }

    /// The cells on which a way lands.
    fn landings(&self, state: &State, walker: u32, way: WayId) -> Result<CellsInOrder<'_>, Fault> {
        let from = state.walkers[walker as usize];
        let (table, grid, rule) = (self.table, &self.case.grid, self.table.move_of(way).rule);
        let reach = self.reach(state, walker, way)?;
        Ok(match &table.ways[way.index()].shape {
            Shape::Offset(offset) => {
                let offset = self.case.offset(offset, rule)?;
                Box::new(grid.topology.shift(from, offset.times(reach)).filter(|&to| to != from).into_iter())
            }
            Shape::Within => Box::new(grid.topology.around(from, reach)),
            Shape::Twin(tile) if table.glyph_at(self.case, from).tile != *tile => Box::new(std::iter::empty()),
            Shape::Twin(_) => Box::new(self.case.cells_of(grid.glyph(from)).filter(move |&to| to != from)),
            Shape::TwinBy(field) => match self.twin_value(field, from, way)? {
                None => Box::new(std::iter::empty()),
                value => Box::new(
                    grid.topology.all().filter(move |&to| to != from && self.twin_value(field, to, way) == Ok(value)),
                ),
            },
            Shape::Wait => Box::new(std::iter::once(from)),
        })
    }

    /// The value of a `twin` move's field on a cell, if it is true.
    pub(super) fn twin_value(&self, field: &Expr, cell: Cell, way: WayId) -> Result<Option<i64>, Fault> {
        match self.table.eval_at(field, self.case, cell, &[]) {
            Ok(0) | Err(Problem::Never) => Ok(None),
            outcome => outcome.map(Some).map_err(|problem| problem.at(self.table.move_of(way).rule, cell)),
        }
    }

    /// Whether `landings` has a cell, found without going through many.
    fn lands(&self, state: &State, walker: u32, way: WayId, to: Cell) -> Result<bool, Fault> {
        let (grid, from) = (&self.case.grid, state.walkers[walker as usize]);
        Ok(match self.table.ways[way.index()].shape {
            _ if from.is_outside() || to.is_outside() => false,
            Shape::Offset(_) | Shape::Wait => self.landings(state, walker, way)?.next() == Some(to),
            Shape::Within => {
                let offset = grid.topology.offset_between(from, to);
                (1..=self.reach(state, walker, way)? as u64).contains(&offset.span()) && offset.layers == 0
            }
            Shape::TwinBy(ref field) => {
                let value = self.twin_value(field, from, way)?;
                to != from && value.is_some() && value == self.twin_value(field, to, way)?
            }
            Shape::Twin(tile) => {
                to != from && grid.glyph(to) == grid.glyph(from) && self.table.glyph_at(self.case, from).tile == tile
            }
        })
    }

    /// What a step would do, or why it is refused.
    pub fn attempt(&self, state: &State, Step { walker, travel, to }: Step) -> Result<Result<Taken, Refusal>, Fault> {
        let (table, grid, from) = (self.table, &self.case.grid, state.walkers[walker as usize]);
        if self.has_ended(from) {
            return Ok(Err(Refusal::Ended));
        }
        if state.slide.is_some_and(|(slider, way)| (slider, Travel::Way(way)) != (walker, travel)) {
            return Ok(Err(Refusal::Sliding));
        }
        if let (Travel::Way(way), None) = (travel, state.slide)
            && !table.ways[way.index()].is_taken_from(state.facing(walker))
        {
            return Ok(Err(Refusal::Facing));
        }
        let lands = match (travel, table.start) {
            (Travel::Way(way), _) => self.lands(state, walker, way, to)?,
            (Travel::Enter(None), Start::EnterAt(place)) => {
                from.is_outside() && !to.is_outside() && self.is_at(place, to)?
            }
            (Travel::Enter(Some(heading)), Start::FromBorder) => {
                from.is_outside() && !to.is_outside() && grid.topology.ways_in(to).any(|way_in| way_in == heading)
            }
            (Travel::Leave, Start::FromBorder) => {
                !from.is_outside() && to.is_outside() && grid.topology.is_on_border(from)
            }
            _ => false,
        };
        let (own, heading, enters): (&[Clause], Option<Direction>, bool) = match travel {
            _ if !lands => return Ok(Err(Refusal::NoMove)),
            Travel::Leave => return Ok(Ok(Taken::default())),
            Travel::Enter(heading) => (&table.entry, heading, true),
            Travel::Way(way) => match table.ways[way.index()].shape {
                Shape::Wait => (&table.move_of(way).clauses, None, false),
                Shape::Twin(_) | Shape::TwinBy(_) => (&table.move_of(way).clauses, None, true),
                Shape::Offset(_) | Shape::Within => {
                    (&table.move_of(way).clauses, grid.topology.heading(from, to), true)
                }
            },
        };
        self.note(|watch| watch.tried.extend([to]));
        let tile = table.tile_at(self.case, to);
        if enters && tile.blocks {
            return Ok(Err(Refusal::Blocked));
        }
        let (mut pushed, mut push_clauses): (_, &[Clause]) = (None, &[]);
        if let Some(boxes) = table.boxes.as_ref().filter(|_| state.boxes.binary_search(&to).is_ok()) {
            let Some(beyond) = self.beyond_box(state, from, travel, to) else { return Ok(Err(Refusal::Box)) };
            (pushed, push_clauses) = (Some(beyond), &boxes.clauses);
        }
        let view = |here: Cell| {
            let mut view = self.view(state, here).of_walker(walker);
            (view.next, view.heading) = (to, heading);
            view
        };
        let tile_clauses = tile.clauses.iter().filter(|_| enters).map(|clause| (clause, view(to)));
        let clauses: Vec<_> =
            own.iter().chain(push_clauses).map(|clause| (clause, view(from))).chain(tile_clauses).collect();
        let outcome = apply(&clauses, state.cost)?;
        self.note(|watch| watch.used.extend(outcome.is_ok().then_some(to)));
        Ok(outcome.map(|taken| Taken { pushed, heading, ..taken }))
    }

    /// The cell onto which a step pushes the box that it lands on, if it can.
    fn beyond_box(&self, state: &State, from: Cell, travel: Travel, to: Cell) -> Option<Cell> {
        let (table, topology) = (self.table, self.case.grid.topology);
        if !matches!(travel, Travel::Way(way) if matches!(table.ways[way.index()].shape, Shape::Offset(_))) {
            return None;
        }
        let beyond = topology.shift(to, topology.offset_between(from, to))?;
        self.note(|watch| watch.used.extend([beyond]));
        let is_free = !state.boxes.contains(&beyond) && !state.walkers.contains(&beyond);
        (is_free && table.bears_box(self.case, beyond)).then_some(beyond)
    }

    /// The pickups under the walkers apply as one step with no heading.
    pub(super) fn take_starting_pickups(&self, state: &mut State) -> Result<(), Fault> {
        let cells = state.walkers.iter().filter(|cell| !cell.is_outside());
        let pickups = cells
            .flat_map(|&cell| self.table.tile_at(self.case, cell).pickups().map(move |(clause, _)| (clause, cell)));
        let pickups: Vec<_> = pickups.map(|(clause, cell)| (clause, self.view(state, cell))).collect();
        let taken = apply(&pickups, 0)?.expect("a pickup refuses no step");
        state.commit(&taken);
        Ok(())
    }
}

/// Applies the clauses of a step: first what it needs, then its effects in order, and last its cost, so that a step
/// which is refused is not priced. A cost that may be `never` counts among what it needs. Each view is of the state before the step.
fn apply(clauses: &[(&Clause, View)], cost_so_far: i64) -> Result<Result<Taken, Refusal>, Fault> {
    let mut taken = Taken::default();
    let mut cost: Option<i64> = None;
    let phase = |clause: &Clause| match clause.verb {
        Verb::Needs => 0,
        Verb::Costs | Verb::After if clause.expr.may_be_never() => 1,
        Verb::Costs | Verb::After => 3,
        _ => 2,
    };
    for (clause, before) in (0..4).flat_map(|now| clauses.iter().filter(move |(clause, _)| phase(clause) == now)) {
        let Clause { verb, ref expr, once, ref when, rule } = **clause;
        if once && before.has_applied(before.here, rule) || before.eval(when, rule)? == 0 {
            continue;
        }
        let fault = |problem: Problem| problem.at(rule, before.blamed());
        match verb.target() {
            None if verb == Verb::Needs => match before.eval(expr, rule)? {
                0 => return Ok(Err(Refusal::Rule(rule))),
                _ => taken.passed.push(rule),
            },
            None => match before.eval(expr, rule) {
                Err(Fault { problem: Problem::Never, .. }) => return Ok(Err(Refusal::Rule(rule))),
                Ok(ready) if verb == Verb::After => taken.wait = taken.wait.max(ready.saturating_sub(cost_so_far)),
                Ok(negative @ ..0) => return Err(fault(Problem::NegativeCost(negative))),
                more => cost = Some(cost.unwrap_or(0).checked_add(more?).ok_or(fault(Problem::Overflow))?),
            },
            Some(stock) => {
                let mut now = *before;
                now.pending = Some(&taken);
                let slot = stock.slot(now.ordinal());
                let count = now.count(slot);
                match verb.change(count, now.eval(expr, rule)?).map_err(fault)? {
                    Some(after) => taken.changes.push(Change { verb, slot, before: count, after }),
                    None => return Ok(Err(Refusal::Rule(rule))),
                }
            }
        }
        if once {
            taken.applied.push((before.here, rule));
        }
    }
    taken.cost = cost.unwrap_or(1).saturating_add(taken.wait);
    Ok(Ok(taken))
}
