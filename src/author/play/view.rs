//! The screen of a session.

use super::{Choice, Session};
use crate::diagnostic::words::{clean, count};
use crate::engine::Ask;
use crate::model::{Cell, Fault, Question, Travel};
use crate::report::{Scene, Style, picture, wrap};

/// Lines of the screen that are not rows of the grid.
const OTHER_LINES: usize = 12;

impl Session<'_> {
    /// For a terminal of this many rows and columns.
    pub fn view(&self, (rows, columns): (usize, usize), style: Style) -> Result<String, Fault> {
        let (table, now) = (self.game.table, self.moments.last());
        // What is taken or opened for good is drawn as floor.
        let (mut case, floor) = (self.game.case.clone(), table.floor(&table.roles()));
        for (&(cell, _), state) in
            now.iter().flat_map(|now| now.state.applied.iter().map(|applied| (applied, &now.state)))
        {
            let tile = table.tile_at(self.game.case, cell);
            let is_used_up = !tile.ends
                && !tile.slides
                && tile.clauses.iter().all(|clause| state.applied.contains(&(cell, clause.rule)));
            floor.filter(|_| is_used_up).into_iter().for_each(|floor| case.grid.cells.set(cell, floor.0));
        }
        let mut scene = Scene::bare(table, &case);
        let picked = self.choices.first().map(|&choice| self.cell_of(choice));
        let walkers = now.iter().flat_map(|now| &now.state.walkers).filter(|&&cell| Some(cell) != self.here());
        scene.marks.extend(
            picked.map(|cell| (cell, '◆', "picked")).into_iter().chain(self.here().map(|cell| (cell, '◀', "you"))),
        );
        scene.marks.extend(walkers.map(|&cell| (cell, '◁', "another walker")));
        scene.marks.extend(self.choices.iter().skip(1).map(|&choice| (self.cell_of(choice), '◇', "on offer")));
        scene.marks.retain(|mark| !mark.0.is_outside());
        scene.focus = scene.marks.first().map_or(Cell(0), |mark| mark.0);
        let window = scene.window((
            rows.saturating_sub(OTHER_LINES).max(3),
            (columns.saturating_sub(6) / picture::pitch(&scene)).max(3),
        ));
        scene.marks.retain(|mark| window.contains(case.grid.topology.coordinates(mark.0)));

        let title = [format!("{}, case {}", table.name, case.number)]
            .into_iter()
            .chain(scene.crop_note(&window))
            .collect::<Vec<_>>()
            .join(", ");
        let keys = match (self.choices.len(), self.route.starts.len()) {
            (0, 0 | 1) => "arrows move, enter other moves, u undo, r restart, ? hint, q quit",
            (0, _) => "arrows move, tab next walker, enter other moves, u undo, r restart, ? hint, q quit",
            _ => "enter take, arrows or tab pick, esc cancel, u undo, r restart, ? hint, q quit",
        };
        let lines = [self.standing()?, self.message.clone(), self.prompt(), keys.into()]
            .map(|line| wrap(&clean(&line), "", "  ", columns.max(20)));
        Ok([
            title + "\n",
            picture::rows(&scene, &window, style),
            picture::legend(&scene, &window, style, columns.max(20)),
            lines.concat(),
        ]
        .concat())
    }

    /// The cost, the inventory, and whether the play would count.
    pub fn standing(&self) -> Result<String, Fault> {
        let (table, Some(now)) = (self.game.table, self.moments.last()) else {
            return Ok(if self.placings.is_empty() {
                "every start cell blocks, so there is no play"
            } else {
                "choose where to start"
            }
            .into());
        };
        let budget = Ask::of(table, self.game.case)?.budget;
        let held = self.teller.holdings(now.state.counts.clone().into_iter().collect());
        let held = if held.is_empty() { "nothing" } else { &held };
        let verdict = match table.question {
            _ if budget.is_some_and(|budget| now.cost > budget) => "; over the budget",
            _ if table.goal.is_none() || !self.game.meets_goal(&now.state)? => {
                if now.state.walkers.iter().all(|&cell| self.game.has_ended(cell)) { "; the play is over" } else { "" }
            }
            Question::LeastCost | Question::Solvable => "; the goal is met: you win",
            Question::Most(_) | Question::Reachable(_) => "; the goal is met",
        };
        let outside = if self.here() == Some(Cell::OUTSIDE) { "outside; " } else { "" };
        Ok(format!(
            "{outside}cost {}{} in {}; holding {held}{verdict}",
            now.cost,
            budget.map(|budget| format!(" of {budget}")).unwrap_or_default(),
            count(now.steps, "step")
        ))
    }

    fn prompt(&self) -> String {
        let Some(&choice) = self.choices.first() else { return String::new() };
        let (cell, among) = (
            self.cell_of(choice),
            if self.choices.len() > 1 { format!(" (one of {})", self.choices.len()) } else { String::new() },
        );
        let what = match choice {
            Choice::Begin(_) => format!("start on {}", self.teller.cell(cell)),
            Choice::Take(step) => match step.travel {
                Travel::Leave => "go out".into(),
                Travel::Enter(heading) => format!(
                    "go in{} to {}",
                    heading.map(|heading| format!(", heading {},", heading.name())).unwrap_or_default(),
                    self.teller.cell(cell)
                ),
                // Rules with no `move` have no words for it.
                Travel::Way(way) if self.game.table.move_of(way).rule == self.game.table.start_rule => {
                    format!("step to {}", self.teller.cell(cell))
                }
                Travel::Way(way) => {
                    format!("{} to {}", self.teller.rule(self.game.table.move_of(way).rule), self.teller.cell(cell))
                }
            },
        };
        format!("◆ {what}{among}")
    }
}
