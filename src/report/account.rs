//! An explanation as a short text: the answer, the picture, how it is solved, why not more, and softlocks.

use super::picture::{Style, label, picture};
use super::reasons::Teller;
use super::scene::{LABELLED, Scene};
use super::{WIDTH, wrap};
use crate::diagnostic::words::{count, list, quote};
use crate::explain::{Cause, Findings, Verdict};
use crate::model::Question;
use crate::query::write_answer;

/// Causes that are told with their chains.
const TOLD_IN_FULL: usize = 3;

impl Teller<'_> {
    /// "Case 1 of heist: the most document is 3".
    pub fn headline(self, findings: &Findings) -> String {
        let (table, mut printed) = (&self.rules.table, String::new());
        let verdict = findings.answer.as_ref().map_or("the answer is unknown".into(), |&answer| self.verdict(answer));
        if let Ok(answer) = findings.answer
            && table.print.is_some()
            && !table.prints_route()
        {
            let _ = write_answer(&mut printed, table, self.case, answer, String::new);
            printed = format!(", printed as {}", quote(printed));
        }
        format!("Case {} of {}: {verdict}{printed}", self.case.number, table.name)
    }

    pub fn account(self, findings: &Findings, style: Style) -> String {
        let scene = Scene::of_answer(&self.rules.table, self.case, findings);
        let how = match &findings.play {
            Some(play) => findings.route.as_ref().map(|route| format!("How it is solved\n{}", self.play(route, play))),
            None => (!findings.rounds.is_empty()).then(|| self.rounds(findings, &scene.roles)),
        };
        let sections = [
            Some(self.headline(findings) + "\n"),
            Some(picture(&scene, style)),
            how,
            self.why_not(findings),
            self.softlock(findings, style),
        ];
        sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    /// A cause with what else shares it.
    pub fn shared_cause(self, cause: &Cause) -> String {
        let first = &cause.links[0];
        let others = list(self.tally(cause.links[1..].iter().map(|link| link.cell), |_| true), "and");
        let likewise = if others.is_empty() { others } else { format!("; likewise {others}") };
        format!("{} is {}{likewise}", self.cell(first.cell), self.link(first))
    }

    fn why_not(self, findings: &Findings) -> Option<String> {
        let mut text = String::new();
        for (cause, number) in findings.causes.iter().zip(1..=LABELLED) {
            text += &wrap(&self.shared_cause(cause), &format!("  {} ", label(number)), "    ", WIDTH);
            let chain = self.chain(cause);
            text.extend(
                chain
                    .iter()
                    .skip(if number > TOLD_IN_FULL { chain.len().saturating_sub(1) } else { 0 })
                    .map(|line| wrap(line, "    - ", "      ", WIDTH)),
            );
        }
        if let Some(rest @ [_, ..]) = findings.causes.get(LABELLED..) {
            let cells = count(rest.iter().map(|cause| cause.links.len()).sum::<usize>(), "cell");
            text += &format!("  … {} for {cells}; `--format json` lists them all\n", count(rest.len(), "more cause"));
        }
        let remark = match (&findings.answer, &findings.reached) {
            (_, None) => Some("the search for the cells that plays reach did not finish, so no cause is known".into()),
            (Ok(None), _) if !findings.has_goal_cell => {
                Some(format!("there is no cell at which a play could meet {}", self.goal()))
            }
            (Ok(None), _) if findings.causes.is_empty() => Some(format!(
                "no play meets {}{}",
                self.goal(),
                if self.rules.table.budget.is_some() { " within the budget" } else { "" }
            )),
            (Ok(Some(_)), Some(reached)) => self.left_behind(findings, reached),
            _ => None,
        };
        text.extend(remark.map(|remark| wrap(&remark, "  ", "    ", WIDTH)));
        text.extend(
            findings
                .remedy
                .iter()
                .map(|remedy| wrap(&format!("What would help: {}.", self.remedy(remedy)), "  ", "    ", WIDTH)),
        );
        (!text.is_empty())
            .then(|| format!("Why not{}\n{text}", if matches!(findings.answer, Ok(None)) { "" } else { " more" }))
    }

    /// The pickups that other plays reach, but that the best one has to leave.
    fn left_behind(self, findings: &Findings, reached: &[bool]) -> Option<String> {
        let (table, route) = (&self.rules.table, findings.route.as_ref().filter(|_| findings.rounds.is_empty())?);
        let Question::Most(asked) = table.question else { return None };
        let mut is_left = reached.to_vec();
        route.cells().filter(|cell| !cell.is_outside()).for_each(|cell| is_left[cell.index()] = false);
        let left = self.tally(self.case.grid.topology.all().filter(|cell| is_left[cell.index()]), |glyph| {
            table.tile_of(glyph).pickups().any(|(_, stock)| stock.item() == asked.item())
        });
        (!left.is_empty()).then(|| {
            format!(
                "the best play leaves {} that other plays reach; none that counts ends with more",
                list(left, "and")
            )
        })
    }

    fn softlock(self, findings: &Findings, style: Style) -> Option<String> {
        Some(match findings.softlock.as_ref()? {
            Verdict::Clear => {
                format!(
                    "No softlock: whatever a player does, short of ending the play, the goal can still be met{}.\n",
                    if self.rules.table.budget.is_some() { ", budget aside" } else { "" }
                )
            }
            Verdict::Unknown(_) => "Softlock unknown: the search ran out of its allowance.\n".into(),
            Verdict::Found(route, play) => {
                let drawn = picture(&Scene::of_softlock(&self.rules.table, self.case, route), style);
                let fatal = wrap(&self.fatal_step(route, play), "  ✗ ", "    ", WIDTH);
                format!(
                    "Softlock: after this play, the goal can no longer be met\n{drawn}{}{fatal}",
                    self.play(route, play)
                )
            }
        })
    }
}
