//! A level being played: keys in, a screen of text out. Every step goes through the reference engine, and it knows
//! nothing of the terminal.

mod hint;
#[cfg(test)]
mod tests;
mod view;

use crate::engine::reference::{Game, Refusal, State};
use crate::explain::Play;
use crate::model::{Cell, Direction, Fault, Route, Shape, Step, Travel};
use crate::report::Teller;
use crate::support::Allowance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Arrow(Direction),
    /// Opens the choice of moves, or takes the one that is picked.
    Confirm,
    /// The next choice, or the next walker.
    Next,
    Cancel,
    Undo,
    Restart,
    Hint,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// A way to place the walkers, by its index.
    Begin(usize),
    Take(Step),
}

/// A play at rest.
#[derive(Clone)]
struct Moment {
    state: State,
    cost: i64,
    steps: usize,
}

pub struct Session<'a> {
    teller: Teller<'a>,
    game: Game<'a>,
    allowance: Allowance,
    placings: Vec<Vec<Cell>>,
    /// Empty until a start is chosen.
    moments: Vec<Moment>,
    route: Route,
    walker: usize,
    /// What is on offer, with the one that is picked first.
    choices: Vec<Choice>,
    /// A best play from the start that goes through the last hint, so that hints which are followed agree.
    plan: Vec<Step>,
    message: String,
}

impl<'a> Session<'a> {
    pub fn new(teller: Teller<'a>, allowance: Allowance) -> Result<Self, Fault> {
        let game = Game::new(&teller.rules.table, teller.case);
        let (placings, (moments, route, choices, plan, message)) = (game.placings()?, Default::default());
        let mut session = Self { teller, game, allowance, placings, moments, route, walker: 0, choices, plan, message };
        session.press(Key::Restart)?;
        Ok(session)
    }

    pub fn press(&mut self, key: Key) -> Result<(), Fault> {
        self.message.clear();
        match (key, self.choices.first().copied()) {
            (Key::Restart, _) => self.rewind(0),
            (Key::Undo, _) => self.rewind(self.moments.len().saturating_sub(1)),
            (Key::Hint, _) => self.hint()?,
            (Key::Cancel, _) => self.choices.clear(),
            (Key::Confirm, Some(choice)) => self.choose(choice)?,
            (Key::Next, Some(_)) => self.choices.rotate_left(1),
            (Key::Arrow(direction), Some(_)) if self.choices.len() > 1 => self.point(direction),
            (Key::Arrow(_), Some(choice)) if self.here().is_none_or(Cell::is_outside) => self.choose(choice)?,
            (Key::Arrow(direction), _) => self.walk(direction)?,
            (Key::Next, None) => self.walker = (self.walker + 1) % self.route.starts.len().max(1),
            (Key::Confirm, None) => self.offer(|_| true)?,
        }
        if self.moments.is_empty() && self.choices.is_empty() {
            self.choices = (0..self.placings.len()).map(Choice::Begin).collect();
            if let [only] = self.choices[..] {
                self.choose(only)?;
            }
        }
        if self.here().is_some_and(Cell::is_outside) && self.choices.is_empty() {
            self.offer(|_| true)?;
        }
        Ok(())
    }

    fn here(&self) -> Option<Cell> {
        self.moments.last().map(|now| now.state.walkers[self.walker])
    }

    fn rewind(&mut self, moments: usize) {
        self.moments.truncate(moments);
        self.route.steps.truncate(self.moments.last().map_or(0, |now| now.steps));
        self.choices.clear();
    }

    fn cell_of(&self, choice: Choice) -> Cell {
        match choice {
            Choice::Begin(placing) => self.placings[placing][0],
            Choice::Take(step) => step.to,
        }
    }

    /// The active walker's steps that are `wanted`, each with why it is refused, if it is.
    fn steps(&self, wanted: impl Fn(&Step) -> bool) -> Result<Vec<(Step, Option<Refusal>)>, Fault> {
        let Some(Moment { state, .. }) = self.moments.last() else { return Ok(Vec::new()) };
        let own =
            self.game.candidates(state)?.into_iter().filter(|step| step.walker as usize == self.walker && wanted(step));
        own.map(|step| Ok((step, self.game.attempt(state, step)?.err()))).collect()
    }

    fn offer(&mut self, wanted: impl Fn(&Step) -> bool) -> Result<(), Fault> {
        let steps = self.steps(wanted)?;
        self.choices = steps.iter().filter(|step| step.1.is_none()).map(|step| Choice::Take(step.0)).collect();
        if self.choices.is_empty() {
            let by_rule = steps.iter().find(|step| matches!(step.1, Some(Refusal::Rule(_))));
            self.message = self.refusal(by_rule.or(steps.first()).copied());
        }
        Ok(())
    }

    /// Takes the step that goes straight that way, or offers them if there are several.
    fn walk(&mut self, direction: Direction) -> Result<(), Fault> {
        let (table, grid, Some(here)) =
            (self.game.table, &self.game.case.grid, self.here().filter(|here| !here.is_outside()))
        else {
            return Ok(());
        };
        let next = grid.topology.shift(here, direction.offset());
        let goes_straight = |step: &Step| match step.travel {
            Travel::Way(way) if matches!(table.ways[way.index()].shape, Shape::Offset(_)) => {
                grid.topology.heading(here, step.to) == Some(direction)
            }
            Travel::Leave => next.is_none(),
            _ => false,
        };
        match self.steps(goes_straight)?.is_empty() {
            true => self.offer(|step| Some(step.to) == next)?,
            false => self.offer(goes_straight)?,
        }
        if let [only] = self.choices[..] { self.choose(only) } else { Ok(()) }
    }

    /// Picks the nearest choice that lies that way, or else the next.
    fn point(&mut self, direction: Direction) {
        let at =
            |choice: Choice| self.game.case.position(self.cell_of(choice)).map(|cell| cell.map(|line| line as i64));
        let (from, crate::model::Offset { rows: down, columns: right }) = (at(self.choices[0]), direction.offset());
        let distance = |index: usize| {
            let ([row, column], [to_row, to_column]) = from.zip(at(self.choices[index]))?;
            let (rows, columns) = (to_row - row, to_column - column);
            let along = rows * down + columns * right;
            (along > 0).then_some((along + 2 * (rows * right + columns * down).abs(), index))
        };
        let nearest = (1..self.choices.len()).filter_map(distance).min();
        self.choices.rotate_left(nearest.map_or(1, |(_, index)| index));
    }

    fn choose(&mut self, choice: Choice) -> Result<(), Fault> {
        self.choices.clear();
        let (mut step, mut now) = match (choice, self.moments.last()) {
            (Choice::Take(step), Some(now)) => (Some(step), now.clone()),
            (Choice::Take(_), None) => return Ok(()),
            (Choice::Begin(placing), _) => {
                (self.route, self.walker) = (Route { starts: self.placings[placing].clone(), steps: Vec::new() }, 0);
                (None, Moment { state: self.game.begin(&self.route.starts)?, cost: 0, steps: 0 })
            }
        };
        let mut deeds = Vec::new();
        while let Some(next) = step {
            let from = now.state.walkers[next.walker as usize];
            let Ok(taken) = self.game.step(&mut now.state, next)? else { break };
            (now.cost, now.steps, self.walker) =
                (now.cost.saturating_add(taken.cost), now.steps + 1, next.walker as usize);
            deeds.extend(
                Play::event(self.game.table, self.game.case, from, next, &taken, now.cost)
                    .map(|event| self.teller.event(&event)),
            );
            self.route.steps.push(next);
            step = if now.state.slide.is_some() { self.game.candidates(&now.state)?.first().copied() } else { None };
        }
        self.message = deeds.join(", ");
        self.moments.push(now);
        Ok(())
    }

    fn refusal(&self, refused: Option<(Step, Option<Refusal>)>) -> String {
        match (refused, self.here()) {
            (_, Some(here)) if self.game.has_ended(here) => format!("a play ends on {}", self.teller.cell(here)),
            (Some((step, Some(Refusal::Rule(rule)))), _) => {
                format!("{} refuses the step onto {}", self.teller.rule(rule), self.teller.cell(step.to))
            }
            (Some((step, Some(Refusal::Blocked))), _) => format!("{} blocks", self.teller.cell(step.to)),
            _ => "no move goes that way".into(),
        }
    }
}
