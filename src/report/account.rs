//! An explanation as a short text: the answer, the picture, how it is solved, why not more, and softlocks.

use super::Wording;
use super::picture::{Style, picture, superscript};
use super::scene::{LABELLED, Scene};
use super::wrap::{WIDTH, point, wrap};
use crate::diagnostic::words::{count, quote};
use crate::explain::{Cause, Findings, Verdict};
use crate::model::{Cell, Question};
use rustc_hash::FxHashSet;

/// Causes that are told with their chains. Of the others' chains, only the end is told.
const TOLD_IN_FULL: usize = 3;

impl Wording<'_> {
    /// "Case 1 of heist: the best route ends with 3 documents".
    pub fn headline(self, findings: &Findings) -> String {
        let table = &self.rules.table;
        let title = format!("Case {} of {}", self.case.number, table.name);
        let Ok(answer) = findings.answer else { return format!("{title}: the answer is unknown") };
        let mut headline = format!("{title}: {}", self.answer(answer));
        let mut printed = String::new();
        if table.print.is_some() && !table.prints_route() && self.write_answer(answer, &mut printed).is_ok() {
            headline += &format!(", printed as {}", quote(printed));
        }
        headline
    }

    // STOPGAP: the text should come with the findings, from the case's own meter.
    pub fn write_answer(self, answer: Option<i64>, text: &mut String) -> Result<u64, crate::model::Stop> {
        let meter = &mut crate::support::Allowance::default().meter(self.case.spent);
        crate::query::Solver::new(&self.rules.table, crate::query::Engine::Auto).write(
            self.case,
            answer,
            &String::new,
            text,
            meter,
        )
    }

    pub fn account(self, findings: &Findings, style: Style) -> String {
        let scene = Scene::of_answer(&self.rules.table, self.case, findings);
        let is_unsolvable = matches!(findings.answer, Ok(None));
        let mut text = format!("{}\n\n{}", self.headline(findings), picture(&scene, style));
        if let (Some(route), Some(play)) = (&findings.route, &findings.play) {
            text += &format!("\nHow it is solved\n{}", self.events(route, play));
        } else if !findings.rounds.is_empty() {
            let heading = if is_unsolvable { "How far it gets" } else { "How it is solved" };
            text += &format!("\n{heading}\n{}", self.rounds(findings, &scene.roles));
        }
        let why_not = self.why_not(findings);
        if !why_not.is_empty() {
            let heading = if is_unsolvable { "Why not" } else { "What is out of reach" };
            text += &format!("\n{heading}\n{why_not}");
        }
        if let Some(verdict) = &findings.softlock {
            text += &format!("\n{}", self.softlock(verdict, style));
        }
        text
    }

    fn why_not(self, findings: &Findings) -> String {
        let labelled = findings.causes.iter().zip(1..=LABELLED);
        let mut text: String = labelled.map(|(cause, number)| self.labelled_cause(cause, number)).collect();
        if let Some(rest @ [_, ..]) = findings.causes.get(LABELLED..) {
            let cells = count(rest.iter().map(|cause| cause.links.len()).sum::<usize>(), "cell");
            text += &format!("  … {} for {cells}; `--format json` lists them all\n", count(rest.len(), "more cause"));
        }
        if let Some(remark) = self.remark(findings) {
            text += &point(&remark);
        }
        if let Some(remedy) = &findings.remedy {
            text += &point(&format!("What would help: {}.", self.remedy(remedy)));
        }
        text
    }

    /// A cause with what else shares it, and its chain.
    fn labelled_cause(self, cause: &Cause, number: usize) -> String {
        let mut sentence = self.link(&cause.links[0]);
        if cause.links.len() > 1 {
            sentence += &format!("; likewise {}", self.tally(cause.links[1..].iter().map(|link| link.cell), |_| true));
        }
        let mut text = wrap(&sentence, &format!("  {} ", superscript(number)), "    ", WIDTH);
        let chain = self.chain(cause);
        let untold = if number > TOLD_IN_FULL { chain.len().saturating_sub(1) } else { 0 };
        for line in &chain[untold..] {
            text += &wrap(line, "    - ", "      ", WIDTH);
        }
        text
    }

    /// What the causes leave unsaid.
    fn remark(self, findings: &Findings) -> Option<String> {
        match (&findings.answer, &findings.reached) {
            (_, None) => Some("the search for the cells within reach did not finish, so no cause is known".into()),
            (Ok(None), _) if !findings.has_goal_cell => Some(format!("no cell of the grid can meet {}", self.goal())),
            (Ok(None), _) if findings.causes.is_empty() => {
                Some(format!("no route meets {}{}", self.goal(), self.within_budget()))
            }
            (Ok(Some(_)), Some(reached)) if findings.rounds.is_empty() => self.left_behind(findings, reached),
            _ => None,
        }
    }

    /// The pickups that other routes reach, but that the best one has to leave.
    fn left_behind(self, findings: &Findings, reached: &[bool]) -> Option<String> {
        let table = &self.rules.table;
        let Question::Most(_) = table.question else { return None };
        let scores = |cell: &Cell| table.tile_at(self.case, *cell).pickups().any(|(_, stock)| table.asks_for(stock));
        let on_route = findings.route.as_ref()?.cells().filter(|cell| !cell.is_outside());
        let taken: FxHashSet<Cell> = on_route.filter(scores).collect();
        let within_reach = self.case.grid.topology.all().filter(|cell| reached[cell.index()]).filter(scores);
        let left = self.tally(within_reach.filter(|cell| !taken.contains(cell)), |_| true);
        if left.is_empty() {
            return None;
        }
        Some(format!("the best route leaves {left} that other routes reach, but none of those does better"))
    }

    fn softlock(self, verdict: &Verdict, style: Style) -> String {
        match verdict {
            Verdict::Clear => {
                let aside = if self.has_budget() { ", budget aside" } else { "" };
                format!("No softlock: until the route ends, a player can always still reach the goal{aside}.\n")
            }
            Verdict::Unknown(_) => "Softlock unknown: the search ran out of time or memory.\n".into(),
            Verdict::Found(route, play) => {
                let mut text = String::from("Softlock: after this route, the goal can no longer be reached\n");
                text += &picture(&Scene::of_softlock(&self.rules.table, self.case, route), style);
                text += &self.events(route, play);
                text + &wrap(&self.fatal_step(route, play), "  ✗ ", "    ", WIDTH)
            }
        }
    }
}
