//! A level being played: keys go in, and its state can be read. Every step goes through the reference engine.

mod hint;

pub use hint::Hint;

use super::level::start_cells;
use super::{bytes_of, is_turned_away};
use crate::engine::Ask;
use crate::engine::reference::{Game, Refusal, State};
use crate::explain::Event;
use crate::model::{Case, Cell, Direction, Fault, Shape, Start, Step, Stop, Table, Travel, Turn};
use crate::support::Meter;
use std::time::Duration;

/// Starts or steps that are offered at once. A hint may still pick any other.
pub const MOST_CHOICES: usize = 100_000;

/// For listing the steps on offer, and for a hint's fallback.
const RESPONSE_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "playground", derive(serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Key {
    /// As the arrow that points that way from the walker's facing.
    #[cfg_attr(feature = "playground", serde(skip))]
    Turn(Turn),
    Wait,
    /// Opens the choice of moves, or takes the one that is picked.
    Confirm,
    /// The next choice, or the next walker.
    Next,
    Cancel,
    Undo,
    Restart,
    Hint,
    /// A touch on a cell.
    #[cfg(feature = "playground")]
    #[serde(rename = "cell")]
    Point(Cell),
    /// Also up and down.
    #[cfg_attr(feature = "playground", serde(untagged))]
    Arrow(Direction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// Where the first walker begins.
    Begin(Cell),
    Take(Step),
}

/// What came of the last key.
#[derive(Clone, Debug)]
pub enum Message {
    Events(Vec<Event>),
    /// `to` is outside if no move lands anywhere.
    Refused {
        from: Cell,
        to: Cell,
        refusal: Refusal,
    },
    /// A turn is asked of a walker that has no facing.
    NoFacing,
    NoWaiting,
    Hint(Hint),
}

/// A play at rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub state: State,
    pub cost: i64,
    pub steps: usize,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    UnderWay,
    AtGoal,
    OverBudget,
    /// Every walker stands on a tile that `ends`.
    Ended,
}

pub struct Session<'a> {
    game: Game<'a>,
    budget: Option<i64>,
    meter: Meter,
    hint_time: Duration,
    has_choice_of_start: bool,
    /// All that can be undone. It is empty until a start is chosen.
    moments: Vec<Moment>,
    steps: Vec<Step>,
    walker: usize,
    choices: Vec<Choice>,
    has_unlisted_choices: bool,
    /// A best route from the start that goes through the last hint, so that hints which are followed agree.
    plan: Vec<Step>,
    message: Option<Message>,
}

impl Choice {
    pub fn cell(self) -> Cell {
        match self {
            Self::Begin(cell) => cell,
            Self::Take(step) => step.to,
        }
    }
}

impl<'a> Session<'a> {
    /// The meter should have no limit of time, since the player's thinking would count against it.
    pub fn new(table: &'a Table, case: &'a Case, mut meter: Meter, hint_time: Duration) -> Result<Self, Stop> {
        case.derived.check()?;
        let starts = start_cells(table, case)?.count();
        let walkers = if let Start::AtEvery(_) = table.start { starts } else { 1 };
        // Room for the reference engine's list of every walker's steps.
        meter.charge(walkers.saturating_mul(table.ways.len() * size_of::<Step>()))?;
        let mut session = Self {
            game: Game::new(table, case),
            budget: Ask::of(table, case)?.budget,
            meter,
            hint_time,
            has_choice_of_start: starts != walkers,
            moments: Vec::new(),
            steps: Vec::new(),
            walker: 0,
            choices: Vec::new(),
            has_unlisted_choices: false,
            plan: Vec::new(),
            message: None,
        };
        session.press(Key::Restart)?;
        Ok(session)
    }

    /// `None` until a start is chosen.
    pub fn now(&self) -> Option<&Moment> {
        self.moments.last()
    }

    pub fn walkers(&self) -> &[Cell] {
        self.now().map_or(&[], |now| &now.state.walkers)
    }

    /// Where the walker that the arrows move stands.
    pub fn here(&self) -> Option<Cell> {
        self.walkers().get(self.walker).copied()
    }

    /// The way that that walker faces.
    pub fn facing(&self) -> Option<Direction> {
        self.now()?.state.facing(self.walker as u32)
    }

    pub fn budget(&self) -> Option<i64> {
        self.budget
    }

    /// What is on offer, with the one that is picked first.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    pub fn has_unlisted_choices(&self) -> bool {
        self.has_unlisted_choices
    }

    pub fn message(&self) -> Option<&Message> {
        self.message.as_ref()
    }

    pub fn used_up(&self) -> impl Iterator<Item = Cell> {
        self.now().into_iter().flat_map(|now| {
            now.state.applied.iter().map(|&(cell, _)| cell).filter(|&cell| self.game.is_used_up(&now.state, cell))
        })
    }

    pub fn press(&mut self, key: Key) -> Result<(), Stop> {
        self.message = None;
        match (key, self.choices.first().copied()) {
            (Key::Restart, _) => self.rewind(0),
            (Key::Undo, _) => self.rewind(self.moments.len().saturating_sub(1)),
            (Key::Hint, _) => self.message = Some(Message::Hint(self.hint()?)),
            (Key::Cancel, _) => self.choices.clear(),
            (Key::Confirm, Some(choice)) => self.choose(choice)?,
            (Key::Confirm, None) => self.offer(self.candidates()?)?,
            (Key::Next, Some(_)) => self.choices.rotate_left(1),
            (Key::Next, None) => self.walker = (self.walker + 1) % self.walkers().len().max(1),
            (Key::Arrow(direction), Some(_)) if self.choices.len() > 1 => self.pick_towards(direction),
            (Key::Arrow(_), Some(choice)) if self.here().is_none_or(Cell::is_outside) => self.choose(choice)?,
            (Key::Arrow(direction), _) => self.walk(direction)?,
            (Key::Turn(turn), _) => match self.facing() {
                Some(facing) => self.walk(facing.turned(turn))?,
                None => self.message = Some(Message::NoFacing),
            },
            (Key::Wait, _) => self.wait()?,
            #[cfg(feature = "playground")]
            (Key::Point(cell), _) => self.point(cell)?,
        }
        if self.moments.is_empty() && self.choices.is_empty() {
            self.offer_starts()?;
        }
        if self.here() == Some(Cell::OUTSIDE) && self.choices.is_empty() {
            self.offer(self.candidates()?)?;
        }
        Ok(())
    }

    /// Keeps this many moments.
    fn rewind(&mut self, kept: usize) {
        for moment in self.moments.drain(kept..) {
            self.meter.refund(bytes_of(&moment.state));
        }
        self.steps.truncate(self.now().map_or(0, |now| now.steps));
        self.choices.clear();
    }

    fn offer_starts(&mut self) -> Result<(), Stop> {
        let mut starts = start_cells(self.game.table, self.game.case)?.map(Choice::Begin);
        if self.has_choice_of_start {
            self.choices = starts.by_ref().take(MOST_CHOICES).collect();
            self.has_unlisted_choices = starts.next().is_some();
        } else if let Some(only) = starts.next() {
            self.choose(only)?;
        }
        Ok(())
    }

    /// The steps of the walker that the arrows move, legal or not.
    fn candidates(&self) -> Result<Vec<Step>, Fault> {
        let Some(now) = self.now() else { return Ok(Vec::new()) };
        let mut steps = self.game.candidates(&now.state)?;
        steps.retain(|step| step.walker as usize == self.walker);
        Ok(steps)
    }

    /// Offers the legal ones among some steps, or says why there is none.
    fn offer(&mut self, steps: Vec<Step>) -> Result<(), Fault> {
        let Some(now) = self.moments.last() else { return Ok(()) };
        let from = now.state.walkers[self.walker];
        let mut refused = Vec::new();
        self.choices.clear();
        self.has_unlisted_choices = self.meter.within(RESPONSE_TIME, |meter| {
            for step in steps {
                if self.choices.len() == MOST_CHOICES || meter.check_time().is_err() {
                    return Ok(true);
                }
                match self.game.attempt(&now.state, step)? {
                    Ok(_) => self.choices.push(Choice::Take(step)),
                    Err(refusal) => refused.push((step.to, refusal)),
                }
            }
            Ok::<_, Fault>(false)
        })?;
        if self.choices.is_empty() {
            // A rule's refusal, or a box's, tells the player more than a wall's.
            let by_rule = refused.iter().find(|(_, refusal)| matches!(refusal, Refusal::Rule(_) | Refusal::Box));
            let otherwise = if self.game.has_ended(from) { Refusal::Ended } else { Refusal::NoMove };
            let (to, refusal) = by_rule.or(refused.first()).copied().unwrap_or((Cell::OUTSIDE, otherwise));
            self.message.get_or_insert(Message::Refused { from, to, refusal });
        }
        Ok(())
    }

    /// Takes the step that goes straight that way, or failing that to the next cell. If there are several, offers them.
    fn walk(&mut self, direction: Direction) -> Result<(), Stop> {
        let Some(here) = self.here().filter(|here| !here.is_outside()) else { return Ok(()) };
        let topology = self.game.case.grid.topology;
        let next = topology.shift(here, direction.offset());
        let goes_straight = |step: &Step| match step.travel {
            Travel::Way(way) => {
                matches!(self.game.table.ways[way.index()].shape, Shape::Offset(_))
                    && topology.heading(here, step.to) == Some(direction)
            }
            Travel::Leave => next.is_none(),
            Travel::Enter(_) => false,
        };
        let mut steps = self.candidates()?;
        if steps.iter().any(goes_straight) {
            steps.retain(goes_straight);
        } else {
            steps.retain(|step| Some(step.to) == next);
        }
        if let Some(to) = next.filter(|_| steps.is_empty() && !self.game.has_ended(here))
            && is_turned_away(self.game.table, self.facing(), direction)
        {
            self.message = Some(Message::Refused { from: here, to, refusal: Refusal::Facing });
        }
        self.take_or_offer(steps)
    }

    /// Takes the step that lands on a cell, picks the walker that is there, or else walks towards it.
    #[cfg(feature = "playground")]
    fn point(&mut self, cell: Cell) -> Result<(), Stop> {
        if let Some(&choice) = self.choices.iter().find(|choice| choice.cell() == cell) {
            return self.choose(choice);
        }
        let Some(here) = self.here().filter(|here| !here.is_outside()) else { return Ok(()) };
        let mut steps = self.candidates()?;
        steps.retain(|step| step.to == cell);
        if let Some(other) = self.walkers().iter().position(|&own| own == cell && own != here) {
            self.walker = other;
        } else if !steps.is_empty() {
            return self.take_or_offer(steps);
        } else if cell != here {
            let offset = self.game.case.grid.topology.offset_between(here, cell);
            let towards = Direction::SIX.into_iter().max_by_key(|direction| offset.dot(direction.offset()));
            return towards.map_or(Ok(()), |direction| self.walk(direction));
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<(), Stop> {
        let ways = &self.game.table.ways;
        if ways.iter().all(|way| way.shape != Shape::Wait) {
            self.message = Some(Message::NoWaiting);
            return Ok(());
        }
        let mut steps = self.candidates()?;
        steps.retain(|step| matches!(step.travel, Travel::Way(way) if ways[way.index()].shape == Shape::Wait));
        self.take_or_offer(steps)
    }

    fn take_or_offer(&mut self, steps: Vec<Step>) -> Result<(), Stop> {
        self.offer(steps)?;
        if let [only] = self.choices[..] { self.choose(only) } else { Ok(()) }
    }

    /// Picks the nearest choice that lies that way, or else the next. Distance to the side counts double.
    fn pick_towards(&mut self, direction: Direction) {
        let from = self.choices[0].cell();
        let distance = |to: Cell| {
            if from.is_outside() || to.is_outside() {
                return None;
            }
            let offset = self.game.case.grid.topology.offset_between(from, to);
            let ahead = offset.dot(direction.offset());
            let manhattan: i128 = Direction::SIX.iter().map(|axis| offset.dot(axis.offset()).max(0)).sum();
            if ahead > 0 { Some(ahead + 2 * (manhattan - ahead)) } else { None }
        };
        let ahead = self.choices.iter().zip(0..).filter_map(|(choice, index)| Some((distance(choice.cell())?, index)));
        let nearest = ahead.min().map_or(1, |(_, index)| index);
        self.choices.rotate_left(nearest);
    }

    fn choose(&mut self, choice: Choice) -> Result<(), Stop> {
        self.choices.clear();
        match choice {
            Choice::Begin(cell) => self.begin(cell),
            Choice::Take(step) => self.take(step),
        }
    }

    fn begin(&mut self, first: Cell) -> Result<(), Stop> {
        let walkers = if self.has_choice_of_start {
            vec![first]
        } else {
            start_cells(self.game.table, self.game.case)?.collect()
        };
        self.walker = 0;
        self.come_to_rest(self.game.begin(&walkers)?, 0)
    }

    /// Takes a step, and any slide that it starts.
    fn take(&mut self, first: Step) -> Result<(), Stop> {
        let Some(Moment { mut state, mut cost, .. }) = self.now().cloned() else { return Ok(()) };
        self.walker = first.walker as usize;
        let mut events = Vec::new();
        let mut next = Some(first);
        while let Some(step) = next {
            let before = (state.walkers[self.walker], state.facing(step.walker));
            let Ok(taken) = self.game.step(&mut state, step)? else { break };
            cost = cost.saturating_add(taken.cost);
            events.extend(
                Some(Event::of(self.game.table, self.game.case, before, step, &taken, cost)).filter(Event::is_news),
            );
            self.meter.push(&mut self.steps, step)?;
            next = if state.slide.is_some() { self.game.candidates(&state)?.first().copied() } else { None };
        }
        self.message = Some(Message::Events(events));
        self.come_to_rest(state, cost)
    }

    fn come_to_rest(&mut self, state: State, cost: i64) -> Result<(), Stop> {
        let progress = if self.budget.is_some_and(|budget| cost > budget) {
            Progress::OverBudget
        } else if self.game.table.goal.is_some() && self.game.meets_goal(&state)? {
            Progress::AtGoal
        } else if state.walkers.iter().all(|&cell| self.game.has_ended(cell)) {
            Progress::Ended
        } else {
            Progress::UnderWay
        };
        self.meter.charge(bytes_of(&state))?;
        self.moments.push(Moment { state, cost, steps: self.steps.len(), progress });
        Ok(())
    }
}
