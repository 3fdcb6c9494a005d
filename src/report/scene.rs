//! What a picture shows, whatever it is drawn with.

use crate::diagnostic::words::{glyph_list, is_invisible};
use crate::explain::Findings;
use crate::model::{Case, Cell, Direction, GlyphId, Role, Route, Stock, Table, Travel};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Causes that get a label of their own.
pub const LABELLED: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Wall,
    Start,
    Goal,
    Prize,
    Other,
    Route,
    Alarm,
    /// Shared by a key and its doors, or by twins.
    Pair(usize),
}

/// The part of a grid that is drawn.
#[derive(Clone, Debug)]
pub struct Window {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

pub struct Scene<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    pub roles: Vec<Role>,
    pub reached: Option<&'a [bool]>,
    pub rounds: &'a [Vec<Cell>],
    pub route: Option<&'a Route>,
    /// The number of each cell's cause, from 1, and whether it is what stands in the way.
    pub labels: FxHashMap<Cell, (usize, bool)>,
    /// Marks that outrank all others, each with its meaning for the legend. The first for a cell is drawn.
    pub marks: Vec<(Cell, char, &'static str)>,
    /// What a cropped picture is centred on.
    pub focus: Cell,
}

/// Each step of a route, with the cell that it leaves.
pub fn strides(route: &Route) -> impl Iterator<Item = (Cell, &crate::model::Step)> {
    let mut walkers = route.starts.clone();
    route.steps.iter().map(move |step| (std::mem::replace(&mut walkers[step.walker as usize], step.to), step))
}

/// The last cell of the grid that a route stands on.
pub fn last_cell(route: &Route) -> Cell {
    route.cells().rev().find(|cell| !cell.is_outside()).unwrap_or(Cell(0))
}

impl Window {
    pub fn contains(&self, (row, column): (usize, usize)) -> bool {
        self.rows.contains(&row) && self.columns.contains(&column)
    }
}

impl<'a> Scene<'a> {
    pub fn bare(table: &'a Table, case: &'a Case) -> Self {
        let (reached, rounds, route, labels, marks) = Default::default();
        Self { table, case, roles: table.roles(), reached, rounds, route, labels, marks, focus: Cell(0) }
    }

    pub fn of_answer(table: &'a Table, case: &'a Case, findings: &'a Findings) -> Self {
        let mut labels = FxHashMap::default();
        let labelled = || findings.causes.iter().zip(1..=LABELLED);
        labels.extend(
            labelled().flat_map(|(cause, label)| cause.links.iter().map(move |link| (link.cell, (label, false)))),
        );
        for (cause, label) in labelled() {
            if let Some(barrier) = cause.links[0].barrier {
                labels.entry(barrier).or_insert((label, true));
            }
        }
        let first = findings.causes.first().map(|cause| cause.links[0]);
        let focus = first.map(|link| link.barrier.unwrap_or(link.cell)).or(findings.route.as_ref().map(last_cell));
        let (reached, route) = (findings.reached.as_deref(), findings.route.as_ref());
        Self {
            reached,
            rounds: &findings.rounds,
            route,
            labels,
            focus: focus.unwrap_or(Cell(0)),
            ..Self::bare(table, case)
        }
    }

    pub fn of_softlock(table: &'a Table, case: &'a Case, route: &'a Route) -> Self {
        Self {
            route: Some(route),
            marks: vec![(last_cell(route), '✗', "stuck")],
            focus: last_cell(route),
            ..Self::bare(table, case)
        }
    }

    /// At most this many rows and columns, around the focus.
    pub fn window(&self, (height, width): (usize, usize)) -> Window {
        let (grid, (row, column)) = (&self.case.grid, self.case.grid.topology.coordinates(self.focus));
        let around = |middle: usize, length: usize, whole: usize| {
            let start = middle.saturating_sub(length / 2).min(whole.saturating_sub(length));
            start..whole.min(start.saturating_add(length))
        };
        Window { rows: around(row, height, grid.topology.height), columns: around(column, width, grid.topology.width) }
    }

    pub fn cells(&self, window: &Window) -> impl Iterator<Item = Cell> + use<> {
        let (columns, width) = (window.columns.clone(), self.case.grid.topology.width);
        window.rows.clone().flat_map(move |row| columns.clone().map(move |column| Cell::new(row * width + column)))
    }

    /// Says which part is shown, unless it is all.
    pub fn crop_note(&self, Window { rows, columns }: &Window) -> Option<String> {
        let (height, width) = (self.case.grid.topology.height, self.case.grid.topology.width);
        (rows.len() * columns.len() < height * width).then(|| {
            format!(
                "cropped to rows {}-{} and columns {}-{} of {height}x{width}",
                rows.start + 1,
                rows.end,
                columns.start + 1,
                columns.end
            )
        })
    }

    pub fn mark(&self, cell: Cell) -> Option<char> {
        self.marks.iter().find(|mark| mark.0 == cell).map(|mark| mark.1)
    }

    pub fn role(&self, cell: Cell) -> Role {
        self.roles[self.case.grid.glyph(cell).index()]
    }

    pub fn is_unreached(&self, cell: Cell) -> bool {
        self.reached.is_some_and(|reached| !reached[cell.index()]) && self.role(cell) != Role::Wall
    }

    /// A glyph as it can be shown in a cell.
    pub fn symbol(&self, cell: Cell) -> char {
        Some(self.table.glyph_at(self.case, cell).symbol).filter(|&symbol| !is_invisible(symbol)).unwrap_or('\u{fffd}')
    }

    pub fn colour(&self, glyph: GlyphId) -> Colour {
        match self.roles[glyph.index()] {
            Role::Floor | Role::Terrain => Colour::Plain,
            Role::Wall => Colour::Wall,
            Role::Start => Colour::Start,
            Role::Goal => Colour::Goal,
            Role::Prize(_) => Colour::Prize,
            Role::Other => Colour::Other,
            Role::Twin => Colour::Pair(self.table.glyphs[glyph].ordinal as usize),
            Role::Key(stock) | Role::Door(stock) => Colour::Pair(
                5 * stock.item().index() + if let Stock::One(slot) = stock { slot.ordinal as usize } else { 0 },
            ),
        }
    }

    /// The cells of a window that the route stands on, each with the way that it leaves if that is always one way.
    pub fn trail(&self, window: &Window) -> FxHashMap<Cell, Option<Direction>> {
        let (grid, mut trail) = (&self.case.grid, FxHashMap::default());
        let Some(route) = self.route else { return trail };
        let is_shown = |cell: Cell| !cell.is_outside() && window.contains(grid.topology.coordinates(cell));
        for (from, step) in strides(route).filter(|&(from, _)| is_shown(from)) {
            let is_walked =
                matches!(step.travel, Travel::Way(_)) && grid.topology.neighbours(from).any(|next| next == step.to);
            // A flood's route doubles back too often for arrows to help.
            let heading = (is_walked && self.rounds.is_empty()).then(|| grid.topology.heading(from, step.to)).flatten();
            trail.entry(from).and_modify(|known| *known = heading.filter(|_| *known == heading)).or_insert(heading);
        }
        for cell in route.steps.iter().map(|step| step.to).filter(|&cell| is_shown(cell)) {
            trail.entry(cell).or_insert(None);
        }
        trail
    }

    /// Each tile in a window: the glyphs of it that are there, its name, and the first one's colour.
    pub fn legend(&self, window: &Window) -> Vec<(String, &'a str, Colour)> {
        let mut is_there = vec![false; self.roles.len()];
        self.cells(window).for_each(|cell| is_there[self.case.grid.glyph(cell).index()] = true);
        let entry = |tile: &'a crate::model::Tile| {
            let glyphs: Vec<GlyphId> = tile.glyphs.iter().copied().filter(|glyph| is_there[glyph.index()]).collect();
            let colour = self.colour(*glyphs.first()?);
            let colour = if glyphs.iter().all(|&glyph| self.colour(glyph) == colour) { colour } else { Colour::Plain };
            Some((glyph_list(glyphs.iter().map(|&glyph| self.table.glyphs[glyph].symbol)), tile.name.as_str(), colour))
        };
        self.table.tiles.iter().filter_map(entry).collect()
    }
}
