//! The screen of a level that is being played.

use super::overlay::Overlay;
use super::picture::{self, Style};
use super::plural::agreeing;
use super::scene::{Mark, Scene};
use super::window::{FEWEST_CELLS, Room, TextWidth};
use super::wording::Wording;
use super::wrap::wrap;
use crate::author::level::start_cells;
use crate::author::play::{Choice, Hint, Message, Moment, Progress, Session};
use crate::diagnostic::words::{clean, count};
use crate::explain::Targets;
use crate::model::{Cell, Question, Shape, Travel};

/// Lines of the screen that are not rows of the grid, and columns that are not its cells.
const OTHER_LINES: usize = 12;
const OTHER_COLUMNS: usize = 6;

/// What is drawn however small the terminal is.
const FEWEST_COLUMNS: usize = 20;

impl<'a> Wording<'a> {
    /// For a terminal of this many rows and columns.
    pub fn screen(self, session: &Session, (rows, columns): (usize, usize), style: Style) -> String {
        let table = &self.rules.table;
        let scene = self.scene_of(session);
        let more_keys = self.more_keys();
        let more_lines = usize::from(!more_keys.is_empty()) + usize::from(self.case.grid.topology.is_layered());
        let window_within = |other_lines: usize, other_columns: usize| {
            let rows = rows.saturating_sub(other_lines + more_lines).max(FEWEST_CELLS);
            let room = Room { rows, width: columns.saturating_sub(other_columns), shared_width: columns };
            scene.window(scene.size_within(room, |width| picture::pitch(table, width)))
        };
        let mut window = window_within(OTHER_LINES, OTHER_COLUMNS);
        if window.text_width != TextWidth::Glyph {
            // Lines set the rulers apart from longer texts.
            window = window_within(OTHER_LINES + 1, OTHER_COLUMNS + 2);
        }
        let width = columns.max(FEWEST_COLUMNS);
        let crop_note = window.crop_note().map(|note| format!(", {note}")).unwrap_or_default();
        let message = session.message().map(|message| self.message(message)).unwrap_or_default();
        let keys = if !session.choices().is_empty() {
            "enter take, arrows or tab pick, esc cancel"
        } else if session.walkers().len() > 1 {
            "arrows move, tab next walker, enter other moves"
        } else {
            "arrows move, enter other moves"
        };

        let mut text = format!("{}, case {}{crop_note}\n", table.name, self.case.number);
        text += &picture::rows(&window, style);
        text += &picture::legend(&window, style, width);
        for line in
            [self.status(session), message, self.prompt(session), format!("{keys}, u undo, r restart, ? hint, q quit")]
        {
            text += &wrap(&clean(&line), "", "  ", width);
        }
        if !more_keys.is_empty() {
            text += &wrap(&more_keys.join(", "), "", "  ", width);
        }
        text
    }

    /// The keys that only some rules have a use for.
    fn more_keys(self) -> Vec<&'static str> {
        let ways = &self.rules.table.ways;
        let keys = [
            (self.case.grid.topology.is_layered(), "< up, > down"),
            (ways.iter().any(|way| way.facings.is_some()), "i forward, j left, l right, k back"),
            (ways.iter().any(|way| way.shape == Shape::Wait), ". wait"),
        ];
        keys.into_iter().filter(|&(is_of_use, _)| is_of_use).map(|(_, words)| words).collect()
    }

    pub(super) fn scene_of(self, session: &Session) -> Scene<'a> {
        let table = &self.rules.table;
        let mut scene = Scene::bare(table, self.case);
        scene.is_played = true;
        scene.overlay = Overlay::of_clock(table, self.case);
        if let Some(Moment { state, .. }) = session.now() {
            scene.boxes.now.clone_from(&state.boxes);
            let facings = state.walkers.iter().zip(&state.facings);
            scene.walkers.extend(facings.filter_map(|(&cell, &facing)| Some((cell, facing?))));
            if table.boxes.is_some() {
                let starts = start_cells(table, self.case).into_iter().flatten();
                starts.filter(|start| !start.is_outside()).for_each(|start| scene.draw_as_ground(start));
            }
        }
        let mut offered = session.choices().iter().map(|choice| choice.cell());
        let others = session.walkers().iter().filter(|&&cell| Some(cell) != session.here());
        scene.marks.extend(offered.next().map(|cell| (cell, Mark::Picked)));
        scene.marks.extend(session.here().map(|cell| (cell, Mark::Player)));
        scene.marks.extend(others.map(|&cell| (cell, Mark::OtherWalker)));
        scene.marks.extend(offered.map(|cell| (cell, Mark::Offered)));
        scene.marks.retain(|(cell, _)| !cell.is_outside());
        scene.focus = scene.marks.first().map_or(Cell(0), |&(cell, _)| cell);
        scene.draw_as_floor(session.used_up());
        scene
    }

    /// The cost, the inventory, and whether the goal is reached.
    pub fn status(self, session: &Session) -> String {
        let Some(now) = session.now() else {
            let can_start = !session.choices().is_empty();
            return if can_start {
                "choose where to start".into()
            } else {
                self.no_start() + ", so no route can start"
            };
        };
        let outside = if session.here() == Some(Cell::OUTSIDE) { "outside; " } else { "" };
        let budget = session.budget().map(|budget| format!(" of {budget}")).unwrap_or_default();
        let held = self.holdings(now.state.counts.clone());
        let held = if held.is_empty() { "nothing" } else { &held };
        let progress = match (now.progress, self.rules.table.question) {
            (Progress::UnderWay, _) => "",
            (Progress::OverBudget, _) => "; over the budget",
            (Progress::Ended, _) => "; the route ends here",
            (Progress::AtGoal, Question::LeastCost | Question::Solvable) => "; the goal is reached: you win",
            (Progress::AtGoal, Question::Most(_) | Question::Reachable(_)) => "; the goal is reached",
        };
        let mut text = format!("{outside}cost {}{budget} in {}", now.cost, count(now.steps, "step"));
        text.extend(session.facing().map(|facing| format!("; facing {}", facing.name())));
        let (table, boxes) = (&self.rules.table, &now.state.boxes);
        let targets = Targets::of(table, self.case);
        if !targets.is_empty() {
            let placed = boxes.iter().filter(|&&cell| targets.contains(table, self.case, cell)).count();
            text += &format!("; {placed} of {} {} on a target", boxes.len(), agreeing("box", boxes.len() as i64));
        }
        if !table.items.is_empty() || table.boxes.is_none() {
            text += &format!("; holding {held}");
        }
        text + progress
    }

    pub(super) fn message(self, message: &Message) -> String {
        match message {
            Message::Events(events) => events.iter().map(|event| self.event(event)).collect::<Vec<_>>().join(", "),
            &Message::Refused { from, to, refusal } => self.refusal(from, to, refusal),
            Message::NoFacing => "the walker faces no way, so it cannot turn; use the arrows".into(),
            Message::NoWaiting => "these rules have no `wait`".into(),
            Message::Hint(hint) => {
                let advice = match hint {
                    Hint::StartHere => "a best route starts here",
                    Hint::ThisWay => "a best route goes on this way",
                    Hint::Stop => "no route from here does better than to stop",
                    Hint::Unsolvable => "no route reaches the goal",
                    Hint::Lost => "no route from here reaches the goal; undo, or restart",
                    Hint::NearestPickup => "no best route was found in time, but the nearest pickup is this way",
                    Hint::Unknown => "no best route was found in time",
                };
                format!("hint: {advice}")
            }
        }
    }

    /// The choice that is picked.
    pub(super) fn prompt(self, session: &Session) -> String {
        let table = &self.rules.table;
        let Some(&choice) = session.choices().first() else { return String::new() };
        let action = match choice {
            Choice::Begin(cell) => format!("start on {}", self.cell(cell)),
            Choice::Take(step) => match step.travel {
                Travel::Leave => "go out".into(),
                Travel::Enter(None) => format!("go in to {}", self.cell(step.to)),
                Travel::Enter(Some(heading)) => format!("go in, heading {}, to {}", heading.name(), self.cell(step.to)),
                // Rules with no `move` have no words for it.
                Travel::Way(way) if table.move_of(way).rule == table.start_rule => {
                    format!("step to {}", self.cell(step.to))
                }
                Travel::Way(way) => format!("{} to {}", self.rule(table.move_of(way).rule), self.cell(step.to)),
            },
        };
        match session.choices().len() {
            1 => format!("◆ {action}"),
            listed if session.has_unlisted_choices() => format!("◆ {action} (one of the first {listed})"),
            listed => format!("◆ {action} (one of {listed})"),
        }
    }
}
