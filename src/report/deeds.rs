//! How a case is solved, in words: the rounds of a flood, or the events of a play.

use super::reasons::Teller;
use super::scene::last_cell;
use super::{WIDTH, wrap};
use crate::diagnostic::words::{count, list, quote};
use crate::explain::{Event, Findings, Play};
use crate::model::{Cell, GlyphId, Role, Route, Slot, Stock, Verb};
use std::collections::BTreeMap;

/// Lines of a list that are shown from its start and from its end.
const FIRST_LINES: usize = 12;
const LAST_LINES: usize = 4;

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
    /// "key `a` `c`" and "document ×2", for those of some cells whose glyph is `wanted`.
    pub(super) fn tally(self, cells: impl Iterator<Item = Cell>, wanted: impl Fn(GlyphId) -> bool) -> Vec<String> {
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

    pub(super) fn rounds(self, findings: &Findings, roles: &[Role]) -> String {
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

    pub(super) fn play(self, route: &Route, play: &Play) -> String {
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
        let end = self.case.name_position(route.end());
        let (first, last) = (
            line(&0, &self.case.name_position(route.starts[0]), &start),
            line(&play.cost, &end, &format!("end, after {}", count(route.steps.len(), "step"))),
        );
        [line(&"cost", "cell", "event"), first, abridge(&play.events, "events", event), last].concat()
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
}
