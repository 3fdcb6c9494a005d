//! An explanation as a short text: the answer, the picture, how it is solved, why not more, and softlocks.

use super::picture::{Style, label, picture};
use super::reasons::Teller;
use super::scene::{LABELLED, Scene, last_cell};
use super::{wrap, write_answer};
use crate::diagnostic::words::{count, list, quote};
use crate::explain::{Cause, Event, Findings, Play, Verdict};
use crate::model::{Cell, GlyphId, Question, Role, Route, Slot, Stock, Verb};
use std::collections::BTreeMap;

const WIDTH: usize = 100;
/// Lines of a list that are shown from its start and from its end.
const FIRST_LINES: usize = 12;
const LAST_LINES: usize = 4;
/// Causes that are told with their chains.
const TOLD_IN_FULL: usize = 3;

/// Drops the middle of a long list, before it is put in words.
fn abridge<T>(items: &[T], noun: &str, tell: impl Fn(usize, &T) -> String) -> String {
    let hidden = Some(items.len().saturating_sub(FIRST_LINES + LAST_LINES)).filter(|&hidden| hidden > 1).unwrap_or(0);
    let line = |(index, item): (usize, &T)| match index.wrapping_sub(FIRST_LINES) {
        0 if hidden > 0 => Some(format!("  … {hidden} more {noun}\n")),
        past if past < hidden => None,
        _ => Some(tell(index, item)),
    };
    items.iter().enumerate().filter_map(line).collect()
}

/// A few glyphs one by one, or many as a word.
fn symbols(symbols: Vec<char>) -> String {
    if symbols.len() <= 4 {
        symbols.iter().map(quote).collect::<Vec<_>>().join(" ")
    } else {
        quote(String::from_iter(symbols))
    }
}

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

    /// "key `a` `c`" and "document ×2", for those of some cells whose glyph is `wanted`.
    fn tally(self, cells: impl Iterator<Item = Cell>, wanted: impl Fn(GlyphId) -> bool) -> Vec<String> {
        let (table, mut counts) = (&self.rules.table, BTreeMap::new());
        cells
            .map(|cell| self.case.grid.glyph(cell))
            .filter(|&glyph| wanted(glyph))
            .for_each(|glyph| *counts.entry((table.glyphs[glyph].tile, glyph)).or_insert(0_usize) += 1);
        let tile = |counts: &[((crate::model::TileId, GlyphId), usize)]| {
            let (tile, total) =
                (&table.tiles[counts[0].0.0.index()], counts.iter().map(|count| count.1).sum::<usize>());
            let glyphs = (tile.glyphs.len() > 1).then(|| {
                format!(" {}", symbols(counts.iter().map(|&((_, glyph), _)| table.glyphs[glyph].symbol).collect()))
            });
            let times = match counts.len() {
                kinds if kinds == total => None,
                1 => Some(format!(" ×{total}")),
                _ => Some(format!(" ({total} in all)")).filter(|_| !tile.is_gate()),
            };
            format!("{}{}{}", tile.name, glyphs.unwrap_or_default(), times.unwrap_or_default())
        };
        Vec::from_iter(counts).chunk_by(|left, right| left.0.0 == right.0.0).map(tile).collect()
    }

    /// "key `a` `c` and 3 fuel".
    pub fn holdings(self, counts: Vec<(Slot, i64)>) -> String {
        let table = &self.rules.table;
        let item = |members: &[(Slot, i64)]| {
            let glyph =
                |&(slot, amount): &(Slot, i64)| Some(table.glyphs[table.giver(slot).filter(|_| amount == 1)?].symbol);
            match members.iter().take(64).map(glyph).collect::<Option<Vec<char>>>() {
                Some(glyphs) if members.len() > 1 => {
                    vec![format!("{} {}", table.items[members[0].0.item.index()].name, symbols(glyphs))]
                }
                _ => members.iter().map(|&(slot, amount)| self.amount(amount, Stock::One(slot))).collect(),
            }
        };
        list(counts.chunk_by(|left, right| left.0.item == right.0.item).flat_map(item), "and")
    }

    fn rounds(self, findings: &Findings, roles: &[Role]) -> String {
        let table = &self.rules.table;
        let mut first_round = vec![usize::MAX; roles.len()];
        for (number, cells) in findings.rounds.iter().enumerate().rev() {
            cells.iter().for_each(|&cell| first_round[self.case.grid.glyph(cell).index()] = number);
        }
        let round = |number: usize, cells: &Vec<Cell>| {
            let is_new =
                |glyph: GlyphId| first_round[glyph.index()] == number || table.tile_of(glyph).glyphs.len() == 1;
            let gates = self.tally(cells.iter().copied(), |glyph| table.tile_of(glyph).is_gate() && is_new(glyph));
            let is_news = |glyph: GlyphId| is_new(glyph) || !matches!(roles[glyph.index()], Role::Key(_));
            let found = self.tally(cells.iter().copied(), |glyph| {
                (table.tile_of(glyph).pickups().next().is_some() || roles[glyph.index()] == Role::Goal)
                    && is_news(glyph)
            });
            let (cells, through) = (
                count(cells.len(), "cell"),
                if gates.is_empty() { String::new() } else { format!(", through {}", list(gates, "and")) },
            );
            let found = if found.is_empty() { "nothing new".into() } else { list(found, "and") };
            wrap(
                &format!(
                    "round {}: {cells} {}{through}, with {found}",
                    number + 1,
                    if number == 0 { "open at first" } else { "more" }
                ),
                "  ",
                "    ",
                WIDTH,
            )
        };
        let held = self.holdings(table.held(self.case).unwrap_or_default().into_iter().collect());
        let keys = |needed: bool| {
            self.holdings(findings.keys.iter().filter(|key| key.1 == needed).map(|key| (key.0, 1)).collect())
        };
        let line = |heading: &str, names: String| {
            if names.is_empty() { names } else { wrap(&format!("{heading}: {names}"), "  ", "    ", WIDTH) }
        };
        let heading = if matches!(findings.answer, Ok(None)) { "How far it gets\n" } else { "How it is solved\n" };
        let (needed, spare) = (line("needed", keys(true)), line("any one of these could be done without", keys(false)));
        [heading.into(), line("held from the start", held), abridge(&findings.rounds, "rounds", round), needed, spare]
            .concat()
    }

    /// What a step does.
    pub fn event(self, event: &Event) -> String {
        let mut deeds = Vec::new();
        deeds.extend(event.leap.map(|from| match (from, event.cell) {
            (Cell::OUTSIDE, _) => "go in".into(),
            (_, Cell::OUTSIDE) => "go out".into(),
            _ => format!("jump from {}", self.case.name_position(from)),
        }));
        deeds.extend(event.waits.then(|| "wait".into()));
        let name = || self.rules.table.name_cell(self.case, event.cell);
        deeds.extend(event.opens.then(|| format!("open {}", name())));
        deeds.extend(event.changes.iter().map(|change| {
            let stock = Stock::One(change.slot);
            let at_gate = || {
                (!event.waits && self.rules.table.tile_at(self.case, event.cell).is_gate())
                    .then(|| format!(" on {}", name()))
            };
            match change.verb {
                Verb::Gives(_) => format!("take {}", self.amount(change.after - change.before, stock)),
                Verb::Spends(_) => format!(
                    "spend {}{}, leaving {}",
                    self.amount(change.before - change.after, stock),
                    at_gate().unwrap_or_default(),
                    change.after
                ),
                Verb::Toggles(_) => {
                    format!("toggle {} {}", self.amount(1, stock), if change.after == 0 { "off" } else { "on" })
                }
                _ => format!("set {} to {}", self.amount(1, stock), change.after),
            }
        }));
        deeds.join(", ")
    }

    fn play(self, route: &Route, play: &Play) -> String {
        let line = |cost: &dyn std::fmt::Display, cell: &str, deed: &str| format!("  {cost:>6}  {cell:<12} {deed}\n");
        let event = |_: usize, event: &Event| {
            let walker = if route.starts.len() > 1 { format!("walker {}: ", event.walker + 1) } else { String::new() };
            line(&event.cost, &self.case.name_position(event.cell), &(walker + &self.event(event)))
        };
        let others = route.starts[1..]
            .iter()
            .zip(2..)
            .map(|(&cell, walker)| format!("walker {walker} at {}", self.case.name_position(cell)));
        let start =
            if route.starts.len() > 1 { format!("start, with {}", list(others, "and")) } else { "start".into() };
        let end = self.case.name_position(route.steps.last().map_or(route.starts[0], |step| step.to));
        let (first, last) = (
            line(&0, &self.case.name_position(route.starts[0]), &start),
            line(&play.cost, &end, &format!("end, after {}", count(route.steps.len(), "step"))),
        );
        [line(&"cost", "cell", "event"), first, abridge(&play.events, "events", event), last].concat()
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
            (Ok(None), _) if findings.causes.is_empty() => Some(format!(
                "no play meets {}{}, though no pickup or goal cell is out of reach",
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
        route
            .starts
            .iter()
            .copied()
            .chain(route.steps.iter().map(|step| step.to))
            .filter(|cell| !cell.is_outside())
            .for_each(|cell| is_left[cell.index()] = false);
        let left = self.tally(self.case.grid.all().filter(|cell| is_left[cell.index()]), |glyph| {
            table.tile_of(glyph).pickups().any(|(_, stock)| stock.item() == asked.item())
        });
        (!left.is_empty()).then(|| {
            format!(
                "the best play leaves {} that other plays reach; none that counts ends with more",
                list(left, "and")
            )
        })
    }

    /// The step of a play that makes it a softlock.
    pub fn fatal_step(self, route: &Route, play: &Play) -> String {
        let Some(index) = play.last_choice else {
            return format!(
                "a play that starts at {} is stuck before its first step",
                self.case.name_position(route.starts[0])
            );
        };
        let step = route.steps[index];
        let deed = play
            .events
            .last()
            .filter(|event| (event.cell, event.cost) == (step.to, play.cost))
            .map(|event| format!(" ({})", self.event(event)));
        let onto = if step.to.is_outside() { "out of the grid".into() } else { format!("onto {}", self.cell(step.to)) };
        let slide = (index + 1 < route.steps.len())
            .then(|| format!(", which slides on to {}", self.case.name_position(last_cell(route))));
        format!("step {} is fatal: {onto}{}{}", index + 1, deed.unwrap_or_default(), slide.unwrap_or_default())
    }

    fn softlock(self, findings: &Findings, style: Style) -> Option<String> {
        Some(match findings.softlock.as_ref()? {
            Verdict::Clear => {
                "No softlock: whatever a player does, short of ending the play, the goal can still be met.\n".into()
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
