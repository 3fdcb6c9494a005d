//! What a picture shows, whatever it is drawn with. A scene borrows what is large, and only its window is worked out.

use crate::diagnostic::words::is_invisible;
use crate::explain::{Cause, Findings};
use crate::model::{Case, Cell, Direction, GlyphId, Role, Roles, Route, Step, Stock, Table, Travel};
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

/// What is pointed out in a cell, in the order of the legend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// With the number of its cause, from 1.
    Missed(usize),
    InTheWay,
    Stuck,
    Picked,
    Player,
    OtherWalker,
    Offered,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub rows: usize,
    pub columns: usize,
}

pub struct Scene<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    pub roles: Roles,
    pub rounds: &'a [Vec<Cell>],
    pub route: Option<&'a Route>,
    /// The first for a cell is drawn, and outranks its cause.
    pub marks: Vec<(Cell, Mark)>,
    /// What a cropped picture is centred on.
    pub focus: Cell,
    reached: Option<&'a [bool]>,
    causes: &'a [Cause],
    /// Cells that are not drawn as the case has them.
    replaced: FxHashMap<Cell, GlyphId>,
}

/// The part of a scene that is drawn.
pub struct Window<'a> {
    pub scene: &'a Scene<'a>,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub marks: FxHashMap<Cell, Mark>,
}

pub struct LegendEntry<'a> {
    pub symbols: String,
    pub meaning: &'a str,
    pub colour: Colour,
}

/// Each step of a route, with the cell that it leaves.
pub fn steps_from(route: &Route) -> impl Iterator<Item = (Cell, &Step)> {
    let mut walkers = route.starts.clone();
    route.steps.iter().map(move |step| (std::mem::replace(&mut walkers[step.walker as usize], step.to), step))
}

/// The last cell of the grid that a route stands on.
pub fn last_cell(route: &Route) -> Cell {
    route.cells().rev().find(|cell| !cell.is_outside()).unwrap_or(Cell(0))
}

impl Size {
    pub const WHOLE: Self = Self { rows: usize::MAX, columns: usize::MAX };
}

impl<'a> LegendEntry<'a> {
    pub fn new(symbols: impl Into<String>, meaning: &'a str, colour: Colour) -> Self {
        Self { symbols: symbols.into(), meaning, colour }
    }
}

impl<'a> Scene<'a> {
    pub fn bare(table: &'a Table, case: &'a Case) -> Self {
        Self {
            table,
            case,
            roles: table.roles(),
            rounds: &[],
            route: None,
            marks: Vec::new(),
            focus: Cell(0),
            reached: None,
            causes: &[],
            replaced: FxHashMap::default(),
        }
    }

    pub fn of_answer(table: &'a Table, case: &'a Case, findings: &'a Findings) -> Self {
        let route = findings.route.as_ref();
        let focus = match findings.causes.first() {
            Some(cause) => cause.links[0].barrier.unwrap_or(cause.links[0].cell),
            None => route.map_or(Cell(0), last_cell),
        };
        let reached = findings.reached.as_deref();
        Self { rounds: &findings.rounds, route, focus, reached, causes: &findings.causes, ..Self::bare(table, case) }
    }

    pub fn of_softlock(table: &'a Table, case: &'a Case, route: &'a Route) -> Self {
        let focus = last_cell(route);
        Self { route: Some(route), marks: vec![(focus, Mark::Stuck)], focus, ..Self::bare(table, case) }
    }

    /// It does nothing if the rules have no floor.
    pub fn draw_as_floor(&mut self, cells: impl Iterator<Item = Cell>) {
        if let Some(floor) = self.table.floor(&self.roles) {
            self.replaced.extend(cells.map(|cell| (cell, floor)));
        }
    }

    /// At most this much, around the focus.
    pub fn window(&self, most: Size) -> Window<'_> {
        let topology = self.case.grid.topology;
        let (row, column) = topology.coordinates(self.focus);
        let around = |middle: usize, length: usize, whole: usize| {
            let start = middle.saturating_sub(length / 2).min(whole.saturating_sub(length));
            start..whole.min(start.saturating_add(length))
        };
        let mut window = Window {
            scene: self,
            rows: around(row, most.rows, topology.height),
            columns: around(column, most.columns, topology.width),
            marks: FxHashMap::default(),
        };
        let labelled = || self.causes.iter().zip(1..=LABELLED);
        let missed = labelled()
            .flat_map(|(cause, number)| cause.links.iter().map(move |link| (link.cell, Mark::Missed(number))));
        let barriers = labelled().filter_map(|(cause, _)| Some((cause.links[0].barrier?, Mark::InTheWay)));
        for (cell, mark) in self.marks.iter().copied().chain(missed).chain(barriers) {
            if window.contains(cell) {
                window.marks.entry(cell).or_insert(mark);
            }
        }
        window
    }

    pub fn glyph(&self, cell: Cell) -> GlyphId {
        self.replaced.get(&cell).copied().unwrap_or_else(|| self.case.grid.glyph(cell))
    }

    pub fn role(&self, cell: Cell) -> Role {
        self.roles[self.glyph(cell)]
    }

    pub fn is_unreached(&self, cell: Cell) -> bool {
        self.reached.is_some_and(|reached| !reached[cell.index()]) && self.role(cell) != Role::Wall
    }

    /// A glyph as it can be shown in a cell.
    pub fn symbol(&self, cell: Cell) -> char {
        let symbol = self.table.glyphs.get(self.glyph(cell)).symbol.character().unwrap_or('?'); // STOPGAP: numbers
        if is_invisible(symbol) { char::REPLACEMENT_CHARACTER } else { symbol }
    }

    pub fn colour(&self, glyph: GlyphId) -> Colour {
        /// Keeps the first members of one item from taking the colours of another's.
        const ITEM_SPACING: usize = 5;
        match self.roles[glyph] {
            Role::Floor | Role::Terrain => Colour::Plain,
            Role::Wall => Colour::Wall,
            Role::Start => Colour::Start,
            Role::Goal => Colour::Goal,
            Role::Prize(_) => Colour::Prize,
            Role::Other => Colour::Other,
            Role::Twin => Colour::Pair(self.table.glyphs.get(glyph).ordinal as usize),
            Role::Key(stock) | Role::Door(stock) => {
                let member = if let Stock::One(slot) = stock { slot.ordinal as usize } else { 0 };
                Colour::Pair(ITEM_SPACING * stock.item().index() + member)
            }
        }
    }
}

impl<'a> Window<'a> {
    pub fn contains(&self, cell: Cell) -> bool {
        let (row, column) = self.scene.case.grid.topology.coordinates(cell);
        !cell.is_outside() && self.rows.contains(&row) && self.columns.contains(&column)
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell> + use<> {
        let topology = self.scene.case.grid.topology;
        self.columns.clone().filter_map(move |column| topology.cell(row as i64, column as i64))
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.rows.clone().flat_map(|row| self.row(row))
    }

    /// Says which part is shown, unless it is all.
    pub fn crop_note(&self) -> Option<String> {
        let case = self.scene.case;
        if self.rows.len() * self.columns.len() == case.grid.area() {
            return None;
        }
        let [rows, columns] = [&self.rows, &self.columns].map(|lines| format!("{}-{}", lines.start + 1, lines.end));
        Some(format!("cropped to rows {rows} and columns {columns} of {}x{}", case.height(), case.width()))
    }

    /// The cells that the route stands on, each with the way that it leaves if that is always one way.
    pub fn trail(&self) -> FxHashMap<Cell, Option<Direction>> {
        let topology = self.scene.case.grid.topology;
        let mut trail = FxHashMap::default();
        let Some(route) = self.scene.route else { return trail };
        // A flood's route doubles back too often for arrows to help.
        let has_arrows = self.scene.rounds.is_empty();
        for (from, step) in steps_from(route).filter(|&(from, _)| self.contains(from)) {
            let is_walked =
                matches!(step.travel, Travel::Way(_)) && topology.neighbours(from).any(|next| next == step.to);
            let heading = if has_arrows && is_walked { topology.heading(from, step.to) } else { None };
            let known = trail.entry(from).or_insert(heading);
            if *known != heading {
                *known = None;
            }
        }
        for step in route.steps.iter().filter(|step| self.contains(step.to)) {
            trail.entry(step.to).or_insert(None);
        }
        trail
    }

    /// Each tile that is shown, with those of its glyphs that are.
    pub fn tile_legend(&self) -> impl Iterator<Item = LegendEntry<'a>> {
        let scene = self.scene;
        let mut is_shown = vec![false; scene.table.glyphs.listed_count()];
        for cell in self.cells() {
            is_shown[scene.table.glyphs.class(scene.glyph(cell))] = true;
        }
        scene.table.tiles.iter().filter_map(move |tile| {
            let glyphs: Vec<GlyphId> =
                tile.glyphs.iter().copied().filter(|&glyph| is_shown[scene.table.glyphs.class(glyph)]).collect();
            let first = scene.colour(*glyphs.first()?);
            let colour = if glyphs.iter().all(|&glyph| scene.colour(glyph) == first) { first } else { Colour::Plain };
            let symbols = crate::model::symbol_list(glyphs.iter().map(|&glyph| scene.table.glyphs.get(glyph).symbol));
            Some(LegendEntry::new(symbols, &tile.name, colour))
        })
    }
}
