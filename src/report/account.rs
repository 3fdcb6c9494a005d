//! An explanation as a short text: the answer, the picture, how it is solved, why not more, and softlocks.

use super::Wording;
use super::picture::{Style, picture, superscript};
use super::scene::{LABELLED, Scene};
use super::wrap::{WIDTH, point, wrap};
use crate::diagnostic::words::{count, quote};
use crate::explain::{Cause, Findings, Misplaced, Verdict};
use crate::model::{Cell, Question, Roles};
use rustc_hash::FxHashSet;

/// Causes that are told with their chains. Of the others' chains, only the end is told.
const TOLD_IN_FULL: usize = 3;

impl Wording<'_> {
    /// "Case 1 of heist: the best route ends with 3 documents".
    pub fn headline(self, findings: &Findings) -> String {
        let table = &self.rules.table;
        let title = format!("Case {} of {}", self.case.number, table.name);
        let Ok(answer) = findings.answer else { return format!("{title}: the answer is unknown") };
        // A line end would be written as an escape.
        let printed = findings.grounds.printed.as_ref().map(|text| quote(text.replace('\n', " ⏎ ")));
        match printed {
            None => format!("{title}: {}", self.answer(answer)),
            Some(printed) if table.only_prints() => format!("{title}: it prints {printed}"),
            Some(printed) => format!("{title}: {}, printed as {printed}", self.answer(answer)),
        }
    }

    /// The headings and texts that tell how an answer comes about.
    pub fn sections(self, findings: &Findings, roles: &Roles) -> Vec<(String, String)> {
        let (table, grounds) = (&self.rules.table, &findings.grounds);
        let mut sections = Vec::new();
        let mut add = |heading: &str, body: String| {
            if !body.is_empty() {
                sections.push((heading.into(), body));
            }
        };
        let is_unsolvable = |findings: &Findings| matches!(findings.answer, Ok(None));
        let help = findings.remedy.as_ref().map(|remedy| point(&format!("What would help: {}.", self.remedy(remedy))));
        let help = help.unwrap_or_default();
        if findings.answer.is_ok() {
            add("What it rests on", self.rests_on(grounds));
        }
        if let Some(question) = &grounds.question {
            let (how, why_not) = self.of_question(question, |wording| {
                (wording.how(&question.findings, roles), wording.why_not(&question.findings, question.misplaced))
            });
            if is_unsolvable(&question.findings) {
                add("How far it gets", how);
                add(&self.heading_for(question), why_not + &help);
            } else {
                add(&self.heading_for(question), how);
                add("What is out of reach", why_not + &help);
            }
        } else if table.answer.is_none() {
            let (how, why_not) = (self.how(findings, roles), self.why_not(findings, None) + &help);
            add(if is_unsolvable(findings) { "How far it gets" } else { "How it is solved" }, how);
            add(if is_unsolvable(findings) { "Why not" } else { "What is out of reach" }, why_not);
        }
        sections
    }

    pub fn account(self, findings: &Findings, style: Style) -> String {
        let scene = Scene::of_answer(&self.rules.table, self.case, findings);
        let mut text = format!("{}\n\n{}", self.headline(findings), picture(&scene, style));
        for (heading, body) in self.sections(findings, &scene.roles) {
            text += &format!("\n{heading}\n{body}");
        }
        if let Some(verdict) = &findings.softlock {
            let aside = if findings.grounds.evidence.case.is_some() {
                "In the case as it is given, with nothing changed:\n"
            } else {
                ""
            };
            text += &format!("\n{aside}{}", self.softlock(verdict, style));
        }
        text
    }

    /// The headline, and all that a picture which stands alone must say.
    pub fn svg_captions(self, findings: &Findings) -> Vec<String> {
        let clear = matches!(findings.softlock, Some(Verdict::Clear)).then(|| "No softlock".into());
        let captions = [self.headline(findings)].into_iter().chain(clear).chain(self.captions(&findings.grounds));
        captions.chain(self.labelled_causes(findings)).collect()
    }

    /// The sentences that go with the labels of a picture.
    pub fn labelled_causes(self, findings: &Findings) -> Vec<String> {
        if let Some(question) = &findings.grounds.question {
            return self.of_question(question, |wording| wording.labelled_causes(&question.findings));
        }
        let labelled = findings.causes.iter().zip(1..=LABELLED);
        labelled.map(|(cause, number)| format!("{number}. {}", self.cause(cause).join("; "))).collect()
    }

    /// The events of the route, or the rounds. It is empty if there are neither.
    fn how(self, findings: &Findings, roles: &Roles) -> String {
        match (&findings.route, &findings.play) {
            (Some(route), Some(play)) => self.events(route, play),
            _ if findings.rounds.is_empty() => String::new(),
            _ => self.rounds(findings, roles),
        }
    }

    fn why_not(self, findings: &Findings, misplaced: Option<Misplaced>) -> String {
        let labelled = findings.causes.iter().zip(1..=LABELLED);
        let mut text: String = labelled.map(|(cause, number)| self.labelled_cause(cause, number)).collect();
        if let Some(rest @ [_, ..]) = findings.causes.get(LABELLED..) {
            let cells = count(rest.iter().map(|cause| cause.links.len()).sum::<usize>(), "cell");
            text += &format!("  … {} for {cells}; `--format json` lists them all\n", count(rest.len(), "more cause"));
        }
        if let Some(remark) = misplaced.map(|misplaced| self.misplaced(misplaced)).or_else(|| self.remark(findings)) {
            text += &point(&remark);
        }
        text
    }

    /// A cause with what else shares it, and its chain.
    fn labelled_cause(self, cause: &Cause, number: usize) -> String {
        let mut sentence = self.link(&cause.links[0]);
        if cause.links.len() > 1 {
            sentence += &format!("; likewise {}", self.others(cause));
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
            _ if !findings.is_traced => {
                let other = if findings.causes.is_empty() { "" } else { " other" };
                Some(format!("the search for the cells within reach did not finish, so no{other} cause is known"))
            }
            (Ok(None), _) if !findings.has_goal_cell => Some(format!("no cell of the grid can meet {}", self.goal())),
            (Ok(None), _) if findings.causes.is_empty() && self.rules.table.blocked_start(self.case).is_some() => {
                Some(format!("no route can start, since {}", self.no_start()))
            }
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
                text += &picture(&Scene::of_softlock(&self.rules.table, self.case, route, play), style);
                text += &self.events(route, play);
                text + &wrap(&self.fatal_step(route, play), "  ✗ ", "    ", WIDTH)
            }
        }
    }
}
