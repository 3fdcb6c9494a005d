//! Single steps between packed states.
//!
//! A walker that has stepped onto a slide is in a state of its own. Its one successor is the next step of the slide or,
//! if that is not legal, the same cell at rest.

use super::action::{Action, Passage};
use super::packing::{Packing, Reading};
use crate::engine::board::Board;
use crate::engine::bound::Form;
use crate::engine::states::States;
use crate::model::{Cell, Direction, Expr, Fault, Problem, RuleId, Step, Stop, Term, Travel, WayId};
use crate::support::Meter;

pub type ActionId = u32;

const UNSEEN: ActionId = ActionId::MAX;
const NEVER: ActionId = ActionId::MAX - 1;

#[derive(Clone, Copy)]
pub struct Successor {
    pub walker: u32,
    /// With none, it is no single step: a slide comes to rest, or it is a whole stretch between places.
    pub travel: Option<Travel>,
    pub to: Cell,
    pub cost: i64,
}

impl Successor {
    pub fn step(&self) -> Option<Step> {
        Some(Step { walker: self.walker, travel: self.travel?, to: self.to })
    }
}

/// The successors of one state.
#[derive(Default)]
pub struct Successors {
    pub list: Vec<Successor>,
    /// Their states, end to end.
    pub words: Vec<u64>,
    /// The pickups that count towards `answer reachable`, each with the successor that takes it.
    pub scores: Vec<(usize, RuleId)>,
}

impl Successors {
    pub fn clear(&mut self) {
        self.list.clear();
        self.words.clear();
        self.scores.clear();
    }

    #[inline]
    pub fn add(&mut self, successor: Successor, state: &[u64], meter: &mut Meter) -> Result<(), Stop> {
        meter.reserve(&mut self.words, state.len())?;
        self.words.extend(state.iter().copied());
        Ok(meter.push(&mut self.list, successor)?)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Successor, &[u64])> {
        self.list.iter().zip(self.words.chunks_exact((self.words.len() / self.list.len().max(1)).max(1)))
    }
}

/// The twin groups that have been expanded, by way, kind and inventory, with the cell that each was expanded from.
struct TwinsDone {
    keys: States,
    sources: Vec<Cell>,
}

pub struct Stepper<'a> {
    pub board: &'a Board<'a>,
    pub packing: &'a Packing,
    pub actions: Vec<Action>,
    /// By move, heading and kind left, where those matter; then by kind entered.
    action_ids: Vec<Vec<ActionId>>,
    pub reads_heading: bool,
    pub reads_position: bool,
    goals: Vec<Expr<Reading>>,
    twins_done: Option<TwinsDone>,
    pub twins_spared: bool,
    /// Where a play was first dropped because its cost overflowed.
    overflow: std::cell::Cell<Option<Cell>>,
    /// The inventory after the last step tried.
    pub after: Vec<u64>,
    pub scored: Vec<RuleId>,
}

impl<'a> Stepper<'a> {
    pub fn new(board: &'a Board<'a>, packing: &'a Packing, meter: &mut Meter) -> Result<Self, Stop> {
        let bound = &board.bound;
        let reads_position = bound.travel_clauses().any(|clause| clause.reads(Term::is_position));
        let rows = (bound.moves.len() + 2) * 5 * if reads_position { bound.kinds.len() } else { 1 };
        Ok(Self {
            board,
            packing,
            actions: Vec::new(),
            action_ids: meter.filled(Vec::new(), 2 * rows)?,
            reads_heading: bound.clauses().any(|clause| clause.reads(|term| matches!(term, Term::Heading(_)))),
            reads_position,
            goals: bound.kinds.iter().map(|kind| packing.lower(&kind.goal)).collect(),
            twins_done: None,
            twins_spared: false,
            overflow: None.into(),
            after: vec![0; packing.width],
            scored: Vec::new(),
        })
    }

    /// Sound while states are expanded cheapest first, and only the cheapest way to each is wanted: a later source can
    /// then improve only on the first source's own cell.
    pub fn expand_twins_once(&mut self, once: bool) {
        self.twins_done = once.then(|| TwinsDone { keys: States::new(self.packing.width + 1), sources: Vec::new() });
    }

    /// Notes that a play was dropped for costing too much: more than the budget, or with none, more than a number holds.
    #[cold]
    pub fn note_excess(&self, cell: Cell) {
        self.overflow.set(self.overflow.get().or(self.board.bound.ask.budget.is_none().then_some(cell)));
    }

    /// Fails if a cost overflowed, unless a cheaper play has shown that this does not matter.
    pub fn check_overflow(&self, has_cheapest: bool) -> Result<(), Fault> {
        let cell = self.overflow.get().filter(|_| !has_cheapest);
        cell.map_or(Ok(()), |cell| Err(Problem::Overflow.at(self.board.bound.table.question_rule, cell)))
    }

    /// Whether the goal holds for a walker on a cell.
    #[inline]
    pub fn goal_holds(&self, here: Cell, inventory: &[u64]) -> Result<bool, Fault> {
        let truth = self.goals[self.board.kind_index(here)].read(inventory);
        Ok(truth.map_err(|problem| problem.at(self.board.bound.goal_rule(), here))? != 0)
    }

    /// `None` if the step is never legal.
    #[inline]
    pub fn action(
        &mut self,
        from: Cell,
        travel: Travel,
        heading: Option<Direction>,
        to: Cell,
        meter: &mut Meter,
    ) -> Result<Option<ActionId>, Stop> {
        let bound = &self.board.bound;
        let rule = match travel {
            Travel::Way(way) => {
                2 * (bound.ways[way.index()].of.index() + 2) + usize::from(bound.ways[way.index()].form == Form::Wait)
            }
            Travel::Enter(_) => 0,
            Travel::Leave => 1,
        };
        let mut row = 5 * rule + heading.filter(|_| self.reads_heading).map_or(4, |heading| heading as usize);
        if self.reads_position {
            row = row * bound.kinds.len() + self.board.kind_index(from);
        }
        let to = self.board.kind_index(to);
        let id = match self.action_ids[row].get(to) {
            None | Some(&UNSEEN) => self.add_action(row, travel, self.board.kind_index(from), heading, to, meter)?,
            Some(&id) => id,
        };
        Ok((id != NEVER).then_some(id))
    }

    #[cold]
    fn add_action(
        &mut self,
        row: usize,
        travel: Travel,
        from: usize,
        heading: Option<Direction>,
        to: usize,
        meter: &mut Meter,
    ) -> Result<ActionId, Stop> {
        let bound = &self.board.bound;
        if self.action_ids[row].is_empty() {
            self.action_ids[row] = meter.filled(UNSEEN, bound.kinds.len())?;
        }
        self.action_ids[row][to] = NEVER;
        if let Some(clauses) = bound.step_clauses(travel, from, heading, to) {
            meter.charge(64 + 256 * clauses.len())?;
            self.action_ids[row][to] = self.actions.len() as ActionId;
            self.actions.push(Action::new(bound, self.packing, &clauses, to));
        }
        Ok(self.action_ids[row][to])
    }

    pub fn passage(&self, action: ActionId, from: Cell, to: Cell) -> Passage {
        Passage {
            from,
            to,
            first_flag: if self.actions[action as usize].has_flags { self.packing.first_flags[&to] } else { 0 },
        }
    }

    /// Gives the cost of a legal step, and leaves what it does in `after` and `scored`.
    #[inline]
    pub fn apply(&mut self, action: ActionId, passage: Passage, inventory: &[u64]) -> Result<Option<i64>, Fault> {
        self.after.iter_mut().zip(inventory).for_each(|(after, before)| *after = *before);
        self.scored.clear();
        self.actions[action as usize].apply(passage, inventory, &mut self.after, &mut self.scored)
    }

    /// As `apply`, for any step that lands.
    #[inline]
    pub fn step(
        &mut self,
        from: Cell,
        step: Step,
        heading: Option<Direction>,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<i64>, Stop> {
        let Some(action) = self.action(from, step.travel, heading, step.to, meter)? else { return Ok(None) };
        let cost = self.apply(action, self.passage(action, from, step.to), inventory)?;
        let kind = self.board.kind(step.to);
        let slide = match step.travel {
            Travel::Way(way)
                if kind.slides && !kind.ends && matches!(self.board.bound.ways[way.index()].form, Form::Offset(..)) =>
            {
                Some((step.walker, way))
            }
            _ => None,
        };
        self.packing.set_slide(&mut self.after, slide);
        Ok(cost)
    }

    /// The `by` or `within` of a way.
    #[inline]
    pub fn reach(&self, way: WayId, from: Cell, inventory: &[u64]) -> Result<i64, Fault> {
        let way = &self.board.bound.ways[way.index()];
        let read = |term: &Term| {
            self.packing.lower(&self.board.kind(from).settle(self.board.bound.table, term)).read(inventory).ok()
        };
        match way.reach.constant().map_or_else(|| way.reach.eval(&read), Ok) {
            Ok(negative @ ..0) => Err(Problem::NegativeDistance(negative)),
            reach => reach,
        }
        .map_err(|problem| problem.at(way.rule, from))
    }

    /// Adds one walker's steps by `ways`, and any that it takes in, out or along a slide. `inventory` does not say where
    /// that walker stands, and nor do the successors.
    pub fn expand(
        &mut self,
        walker: u32,
        from: Cell,
        inventory: &[u64],
        ways: &[WayId],
        out: &mut Successors,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let board = self.board;
        let known = out.list.len();
        let mut take = |this: &mut Self, travel: Travel, to: Cell, heading: Option<Direction>, meter: &mut Meter| {
            meter.work(1)?;
            let Some(cost) = this.step(from, Step { walker, travel, to }, heading, inventory, meter)? else {
                return Ok(());
            };
            out.scores.extend(this.scored.iter().map(|&rule| (out.list.len(), rule)));
            out.add(Successor { walker, travel: Some(travel), to, cost }, &this.after, meter)
        };
        match self.packing.slide(inventory) {
            Some((slider, way)) if slider == walker => {
                board.landings(from, way, self.reach(way, from, inventory)?, |to, heading| {
                    take(self, Travel::Way(way), to, heading, meter)
                })?;
                if out.list.len() == known {
                    self.after.copy_from_slice(inventory);
                    self.packing.set_slide(&mut self.after, None);
                    out.add(Successor { walker, travel: None, to: from, cost: 0 }, &self.after, meter)?;
                }
            }
            Some(_) => {}
            None if from.is_outside() => {
                for (heading, to) in board.entrances()? {
                    take(self, Travel::Enter(heading), to, heading, meter)?;
                }
            }
            None if board.kind(from).ends => {}
            None => {
                for &way in ways {
                    match self.twin_expanded_from(way, from, inventory, meter)? {
                        Some(first) if first == from => {}
                        Some(first) => take(self, Travel::Way(way), first, None, meter)?,
                        None => board.landings(from, way, self.reach(way, from, inventory)?, |to, heading| {
                            take(self, Travel::Way(way), to, heading, meter)
                        })?,
                    }
                }
                if board.can_leave(from) {
                    take(self, Travel::Leave, Cell::OUTSIDE, None, meter)?;
                }
            }
        }
        Ok(())
    }

    /// The cell from which this twin move was taken before, in a state like this one.
    #[inline]
    fn twin_expanded_from(
        &mut self,
        way: WayId,
        from: Cell,
        inventory: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Cell>, Stop> {
        let Some(done) = self.twins_done.as_mut().filter(|_| self.board.is_twin(way, from)) else { return Ok(None) };
        let key = [inventory, &[u64::from(way.0) << 32 | self.board.kind_index(from) as u64]].concat();
        let (id, is_new) = done.keys.insert(&key, meter)?;
        if is_new {
            meter.push(&mut done.sources, from)?;
        }
        self.twins_spared |= !is_new;
        Ok((!is_new).then(|| done.sources[id as usize]))
    }
}
