//! How a case is solved, in words: the rounds of a flood, or the events on a route.

use super::Wording;
use super::scene::last_cell;
use super::wrap::point;
use crate::diagnostic::words::{count, list};
use crate::engine::reference::Change;
use crate::explain::{Event, Findings, Play, Push, Targets};
use crate::model::{Cell, GlyphId, Role, Roles, Route, Shape, Step, Stock, Tile, Travel, Turn, Verb};
use rustc_hash::FxHashMap;
use std::fmt::Display;

/// Lines of a list that are shown from its start and from its end.
const FIRST_LINES: usize = 12;
const LAST_LINES: usize = 4;

/// Walkers whose start cells are listed.
const MOST_WALKERS: usize = 12;

/// The lines of a list by their index, without the middle of a long one.
fn abridge(length: usize, noun: &str, line: impl Fn(usize) -> String) -> String {
    let hidden = length.saturating_sub(FIRST_LINES + LAST_LINES);
    if hidden <= 1 {
        return (0..length).map(line).collect();
    }
    let first: String = (0..FIRST_LINES).map(&line).collect();
    let last: String = (length - LAST_LINES..length).map(&line).collect();
    format!("{first}  … {hidden} more {noun}\n{last}")
}

fn table_row(cost: impl Display, cell: &str, event: &str) -> String {
    format!("  {cost:>6}  {cell:<12} {event}\n")
}

impl Wording<'_> {
    pub(super) fn rounds(self, findings: &Findings, roles: &Roles) -> String {
        let table = &self.rules.table;
        // A lone glyph, or a number that is only an amount, is counted in every round.
        let has_members = |tile: &Tile| tile.glyphs.len() > 1 && (tile.numbers.is_empty() || tile.matches());
        let is_named_once: Vec<bool> = table.tiles.iter().map(has_members).collect();
        let mut first_round: FxHashMap<GlyphId, usize> = FxHashMap::default();
        for (index, cells) in findings.rounds.iter().enumerate() {
            for glyph in cells.iter().map(|&cell| self.case.grid.glyph(cell)) {
                if is_named_once[table.glyphs.get(glyph).tile.index()] {
                    first_round.entry(glyph).or_insert(index);
                }
            }
        }
        let round = |index: usize| {
            let is_new = |glyph: GlyphId| first_round.get(&glyph).is_none_or(|&first| first == index);
            self.round(index, &findings.rounds[index], roles, is_new)
        };
        let labelled = |label: &str, names: String| {
            if names.is_empty() { names } else { point(&format!("{label}: {names}")) }
        };
        let (needed, spare): (Vec<_>, Vec<_>) = findings.keys.iter().partition(|(_, is_needed)| *is_needed);
        let [needed, spare] = [needed, spare].map(|keys| self.holdings(keys.into_iter().map(|(slot, _)| (slot, 1))));

        let mut text = labelled("held from the start", self.holdings(table.held(self.case).unwrap_or_default()));
        text += &abridge(findings.rounds.len(), "rounds", round);
        text += &labelled("needed", needed);
        text + &labelled("any one of these could be left out", spare)
    }

    /// A gate or a key is named only in the round in which it `is_new`.
    fn round(self, index: usize, cells: &[Cell], roles: &Roles, is_new: impl Fn(GlyphId) -> bool) -> String {
        let table = &self.rules.table;
        let gates = self.tally(cells.iter().copied(), |glyph| table.tile_of(glyph).is_gate() && is_new(glyph));
        let found = self.tally(cells.iter().copied(), |glyph| match roles[glyph] {
            Role::Goal => true,
            Role::Key(_) if !is_new(glyph) => false,
            _ => table.tile_of(glyph).pickups().next().is_some(),
        });
        let opened =
            if index == 0 { count(cells.len(), "cell") + " open at first" } else { count(cells.len(), "more cell") };
        let through = if gates.is_empty() { gates } else { format!(", through {gates}") };
        let found = if found.is_empty() { "nothing new" } else { &found };
        point(&format!("round {}: {opened}{through}, with {found}", index + 1))
    }

    /// What a step does.
    pub(super) fn event(self, event: &Event) -> String {
        let mut actions = Vec::from_iter(event.delay.map(|cost| format!("wait until cost {cost}")));
        match event.leap {
            None => {}
            Some(Cell::OUTSIDE) => actions.push("go in".into()),
            Some(_) if event.cell.is_outside() => actions.push("go out".into()),
            Some(from) => actions.push(format!("jump from {}", self.position(from))),
        }
        actions.extend(event.climb.map(|direction| format!("go {}", direction.name())));
        actions.extend(event.turn.map(|(before, after)| {
            let turn = Turn::NAMES.iter().find(|&&(turn, _)| before.map(|before| before.turned(turn)) == Some(after));
            format!("{}face {}", turn.map(|(_, name)| format!("turn {name} to ")).unwrap_or_default(), after.name())
        }));
        actions.extend(event.push.map(|push| format!("push {}", self.push(push))));
        match event.waits {
            0 => {}
            1 => actions.push("wait".into()),
            times => actions.push(format!("wait {times} times")),
        }
        if event.opens {
            actions.push(format!("open {}", self.rules.table.name_cell(self.case, event.cell)));
        }
        actions.extend(event.changes.iter().map(|change| self.change(event, change)));
        actions.join(", ")
    }

    /// "the box at (2, 3) east to (2, 5), a target".
    fn push(self, Push { from, to, offset }: Push) -> String {
        let table = &self.rules.table;
        let heading = offset.heading().map(|heading| format!(" {}", heading.name())).unwrap_or_default();
        let target = if Targets::of(table, self.case).contains(table, self.case, to) { ", a target" } else { "" };
        format!("the box at {}{heading} to {}{target}", self.position(from), self.position(to))
    }

    fn change(self, event: &Event, &Change { verb, slot, before, after }: &Change) -> String {
        let table = &self.rules.table;
        let stock = Stock::One(slot);
        match verb {
            Verb::Gives(_) => format!("take {}", self.amount(after - before, stock)),
            Verb::Spends(_) if event.waits == 0 && table.tile_at(self.case, event.cell).is_gate() => {
                let gate = table.name_cell(self.case, event.cell);
                format!("spend {} on {gate}, leaving {after}", self.amount(before - after, stock))
            }
            Verb::Spends(_) => format!("spend {}, leaving {after}", self.amount(before - after, stock)),
            Verb::Toggles(_) => format!("toggle {} {}", self.item(stock), if after == 0 { "off" } else { "on" }),
            _ => format!("set {} to {after}", self.item(stock)),
        }
    }

    /// A table of the events on a route, with their running cost.
    pub(super) fn events(self, route: &Route, play: &Play) -> String {
        let event_row = |index: usize| {
            let event = &play.events[index];
            let walker = if route.starts.len() > 1 { format!("walker {}: ", event.walker + 1) } else { String::new() };
            table_row(event.cost, &self.position(event.cell), &(walker + &self.event(event)))
        };
        let mut start = match &route.starts[1..] {
            [] => "start".into(),
            others if others.len() > MOST_WALKERS => format!("start, with {} more walkers", others.len()),
            others => {
                let others =
                    others.iter().zip(2..).map(|(&cell, number)| format!("walker {number} at {}", self.position(cell)));
                format!("start, with {}", list(others, "and"))
            }
        };
        if let Some(facing) = self.rules.table.start_facing.filter(|_| self.rules.table.reads_facing) {
            start += &format!(", facing {}", facing.name());
        }
        let mut end = format!("end, after {}", count(route.steps.len(), "step"));
        match play.strides.iter().filter(|stride| stride.pushed.is_some()).count() {
            0 => {}
            1 => end += " with 1 push",
            pushes => end += &format!(" with {pushes} pushes"),
        }

        let mut text = table_row("cost", "cell", "event");
        text += &table_row(0, &self.position(route.starts[0]), &start);
        text += &abridge(play.events.len(), "events", event_row);
        text + &table_row(play.cost, &self.position(route.end()), &end)
    }

    /// The step of a route that makes it a softlock, and the box that is then at fault.
    pub fn fatal_step(self, route: &Route, play: &Play) -> String {
        let Some(index) = play.last_choice else {
            return format!("a player who starts at {} is stuck before the first step", self.position(route.starts[0]));
        };
        let Step { travel, to, .. } = route.steps[index];
        let mut text = format!("step {} is fatal: ", index + 1);
        if let Some(beyond) = play.strides.get(index).and_then(|stride| stride.pushed) {
            let offset = self.case.grid.topology.offset_between(to, beyond);
            text += &format!("it pushes {}", self.push(Push { from: to, to: beyond, offset }));
        } else if matches!(travel, Travel::Way(way) if self.rules.table.ways[way.index()].shape == Shape::Wait) {
            text += &format!("it waits at {}", self.position(to));
        } else {
            text += &if to.is_outside() { "out of the grid".into() } else { format!("onto {}", self.cell(to)) };
            if let Some(event) = play.events.last().filter(|event| event.cell == to && event.cost == play.cost) {
                text += &format!(" ({})", self.event(event));
            }
        }
        if index + 1 < route.steps.len() {
            text += &format!(", which slides on to {}", self.position(last_cell(route)));
        }
        text.extend(play.deadlock.map(|link| format!("; then {}", self.link(&link))));
        text
    }
}
