//! What a picture shows, whatever it is drawn with. A scene borrows what is large, and only its window is worked out.

use super::colour::{Colour, Rgb};
use super::overlay::{Overlay, Scale, UNCOUNTED, counted};
use crate::diagnostic::words::is_invisible;
use crate::explain::{Cause, Findings, Grounds};
use crate::model::{
    Case, Cell, Direction, GlyphId, Role, Roles, Route, Step, Stock, Symbol, Table, Tile, TileId, Travel,
};
use crate::model::{CellList, number_list, symbol_list};
use crate::query::Shown;
use rustc_hash::FxHashMap;
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// Causes that get a label of their own.
pub const LABELLED: usize = 9;

/// What is drawn however little room there is.
pub const FEWEST_CELLS: usize = 3;

/// Under a field, these stand for a cell that has no value and whose glyph would be read as one.
const BLANK: &str = "·";
const BLOCKED: &str = "■";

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
    Changed,
    Best,
    Via,
    Counted,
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
    pub overlay: Option<Overlay<'a>>,
    /// Whether the overlay's values are written, as well as coloured.
    pub writes_values: bool,
    /// The cells that an aggregate counted, in reading order. Any other mark outranks theirs.
    pub counted: &'a [Cell],
    /// Other marks that may be on many cells, each list in reading order.
    marked: Vec<(&'a [Cell], Mark)>,
    /// The one tile of floor that may go unwritten, if the rules tell several apart.
    only_floor: Option<TileId>,
    reached: Option<&'a [bool]>,
    causes: &'a [Cause],
    /// Cells that are not drawn as the case has them.
    replaced: FxHashMap<Cell, GlyphId>,
}

/// What is written in a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Glyph,
    Value(i64),
    Blank,
    Blocked,
}

/// How much room the cells' texts take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextWidth {
    /// Each is one character, though that may be a wide one.
    Glyph,
    /// The widest takes this many columns of a terminal.
    Columns(usize),
}

/// The part of a scene that is drawn.
pub struct Window<'a> {
    pub scene: &'a Scene<'a>,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub marks: FxHashMap<Cell, Mark>,
    pub text_width: TextWidth,
    /// Of the overlay, if a cell in view has a value.
    pub scale: Option<Scale>,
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
            overlay: None,
            writes_values: true,
            counted: &[],
            marked: Vec::new(),
            only_floor: None,
            reached: None,
            causes: &[],
            replaced: FxHashMap::default(),
        }
    }

    pub fn of_answer(table: &'a Table, case: &'a Case, findings: &'a Findings) -> Self {
        let grounds = &findings.grounds;
        let mut scene = match &grounds.question {
            Some(question) => Self::of_play(&question.table, &question.case, &question.findings),
            None => Self::of_play(table, grounds.evidence.case.as_ref().unwrap_or(case), findings),
        };
        scene.add_grounds(table, grounds);
        scene
    }

    fn add_grounds(&mut self, table: &'a Table, grounds: &'a Grounds) {
        self.overlay = Overlay::of(table, grounds);
        self.counted = counted(grounds).map_or(&[], |(_, cells)| cells);
        for shown in grounds.evidence.drawn() {
            match shown {
                Shown::Changed { cells, .. } => self.marked.push((cells, Mark::Changed)),
                Shown::Best { cell, .. } if !cell.is_outside() => {
                    self.marked.push((std::slice::from_ref(cell), Mark::Best))
                }
                Shown::Question { case, .. } => {
                    self.marked.push((&case.derived.lists[CellList::Via as usize], Mark::Via))
                }
                _ => {}
            }
        }
        if self.route.is_none() && self.causes.is_empty() {
            let lists = self.marked.iter().map(|&(cells, _)| cells).chain([self.counted]);
            self.focus = lists.flatten().next().copied().unwrap_or(self.focus);
        }
        self.marked.sort_by_key(|&(_, mark)| mark);
        if table.answer.is_some() {
            self.only_floor = table.floor(&self.roles).map(|floor| table.glyphs.get(floor).tile);
        }
    }

    fn of_play(table: &'a Table, case: &'a Case, findings: &'a Findings) -> Self {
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

    /// The window of at most this size around the focus, without its marks.
    fn frame(&self, most: Size) -> Window<'_> {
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
            text_width: TextWidth::Glyph,
            scale: None,
        };
        if self.overlay.is_some() || self.table.glyphs.has_numbers() {
            let texts = || window.cells().map(|cell| self.text(cell));
            if texts().any(|text| text.chars().count() != 1) {
                window.text_width = TextWidth::Columns(texts().map(|text| text.width()).fold(1, usize::max));
            }
        }
        window
    }

    /// So many rows, and as many columns as there is `room` for if each takes the `pitch` that their texts call for.
    pub fn size_within(&self, rows: usize, room: usize, pitch: impl Fn(TextWidth) -> usize) -> Size {
        // A narrower window lies within a wider one, so the widths that fit come first.
        let widths: Vec<usize> = (1..=(room / pitch(TextWidth::Glyph)).min(self.case.width())).collect();
        let fits = |&columns: &usize| columns * pitch(self.frame(Size { rows, columns }).text_width) <= room;
        Size { rows, columns: widths.partition_point(fits).max(FEWEST_CELLS) }
    }

    /// At most this much, around the focus.
    pub fn window(&self, most: Size) -> Window<'_> {
        let mut window = self.frame(most);
        let labelled = || self.causes.iter().zip(1..=LABELLED);
        let missed = labelled()
            .flat_map(|(cause, number)| cause.links.iter().map(move |link| (link.cell, Mark::Missed(number))));
        let barriers = labelled().filter_map(|(cause, _)| Some((cause.links[0].barrier?, Mark::InTheWay)));
        for (cell, mark) in self.marks.iter().copied().chain(missed).chain(barriers) {
            if window.contains(cell) {
                window.marks.entry(cell).or_insert(mark);
            }
        }
        if !self.marked.is_empty() || !self.counted.is_empty() {
            for cell in Vec::from_iter(window.cells()) {
                let lists = self.marked.iter().copied().chain([(self.counted, Mark::Counted)]);
                for (_, mark) in lists.filter(|(cells, _)| cells.binary_search(&cell).is_ok()) {
                    window.marks.entry(cell).or_insert(mark);
                }
            }
        }
        window.scale = self.overlay.as_ref().and_then(|overlay| overlay.scale(window.cells()));
        window
    }

    /// Whether a cell has one of the marks that many may have, even if another outranks it.
    pub fn is_marked(&self, cell: Cell, wanted: Mark) -> bool {
        self.marked.iter().any(|&(cells, mark)| mark == wanted && cells.binary_search(&cell).is_ok())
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

    /// What is written in a cell, made safe to show.
    pub fn text(&self, cell: Cell) -> String {
        match (self.content(cell), self.table.glyphs.get(self.glyph(cell)).symbol) {
            (Content::Value(_), _) if !self.writes_values => String::new(),
            (Content::Value(value), _) => value.to_string(),
            (Content::Blank, _) => BLANK.into(),
            (Content::Blocked, _) => BLOCKED.into(),
            (Content::Glyph, Symbol::Character(symbol)) if is_invisible(symbol) => char::REPLACEMENT_CHARACTER.into(),
            (Content::Glyph, symbol) => symbol.to_string(),
        }
    }

    /// Under a field, every number that is written is one of its values. What a player would look for keeps its glyph.
    pub fn content(&self, cell: Cell) -> Content {
        let Some(overlay) = &self.overlay else { return Content::Glyph };
        let symbol = self.table.glyphs.get(self.glyph(cell)).symbol;
        let is_like_a_value = symbol.character().is_none_or(char::is_numeric);
        let (role, is_played) = (self.role(cell), self.route.is_some() || self.reached.is_some());
        match overlay.value(cell) {
            Some(_) if is_played && !is_like_a_value && !role.is_ground() => Content::Glyph,
            Some(value) => Content::Value(value),
            None if !is_like_a_value => Content::Glyph,
            None if role == Role::Wall => Content::Blocked,
            None => Content::Blank,
        }
    }

    /// Whether a cell is a floor or wall whose text says no more than that, and so may be left out.
    pub fn is_plain(&self, cell: Cell) -> bool {
        let tile = self.table.tile_of(self.glyph(cell));
        let has_several_numbers = !tile.numbers.is_empty() && tile.glyphs.len() > 1;
        let is_the_floor = self.only_floor.is_none_or(|floor| floor == self.table.glyphs.get(self.glyph(cell)).tile);
        match (self.content(cell), self.role(cell)) {
            (Content::Value(_), _) => !self.writes_values,
            (Content::Blank | Content::Blocked, _) => true,
            (Content::Glyph, Role::Wall) => !has_several_numbers,
            (Content::Glyph, Role::Floor) => is_the_floor && !has_several_numbers,
            (Content::Glyph, _) => false,
        }
    }

    pub fn colour(&self, glyph: GlyphId) -> Colour {
        /// Keeps the first members of one item from taking the colours of another's.
        const ITEM_SPACING: usize = 5;
        if let Some(own) = self.table.tile_of(glyph).colour {
            return Colour::On(Rgb(own));
        }
        let ordinal = self.table.glyphs.get(glyph).ordinal as usize;
        match self.roles[glyph] {
            Role::Floor | Role::Terrain => Colour::Plain,
            Role::Wall => Colour::Wall,
            Role::Start => Colour::Start,
            Role::Goal => Colour::Goal,
            Role::Prize(_) => Colour::Prize,
            Role::Other => Colour::Other,
            Role::Twin => Colour::Pair(ordinal),
            Role::Key(stock) | Role::Door(stock) => {
                // Numbers share roles, so the member is the glyph's own and not the role's.
                let is_member = matches!(stock, Stock::One(_)) && self.table.items[stock.item().index()].is_family;
                let member = if is_member { ordinal } else { 0 };
                Colour::Pair(ITEM_SPACING * stock.item().index() + member)
            }
        }
    }
}

impl<'a> Window<'a> {
    /// The colour of a cell's value, or else the one that the rules give it, if its glyph is shown.
    pub fn background(&self, cell: Cell) -> Option<Rgb> {
        let scene = self.scene;
        if let (Some(overlay), Some(scale)) = (&scene.overlay, self.scale)
            && let Some(value) = overlay.value(cell)
        {
            return Some(overlay.colour(value, scale));
        }
        if scene.content(cell) == Content::Glyph {
            scene.table.tile_of(scene.glyph(cell)).colour.map(Rgb)
        } else {
            None
        }
    }

    pub fn has_uncounted_region(&self) -> bool {
        let has_value = |cell: &Cell| self.scene.overlay.as_ref().is_some_and(|overlay| overlay.value(*cell).is_some());
        self.cells().filter(has_value).any(|cell| self.background(cell) == Some(UNCOUNTED))
    }

    /// What stands in view for a cell with no value.
    pub fn blank_legend(&self) -> impl Iterator<Item = LegendEntry<'a>> {
        let blank = self.scene.overlay.as_ref().map_or("", Overlay::blank);
        let entries = [(Content::Blank, BLANK, blank), (Content::Blocked, BLOCKED, "blocks")].into_iter();
        let shown = entries.filter(|&(content, ..)| self.cells().any(|cell| self.scene.content(cell) == content));
        shown.map(|(_, symbol, meaning)| LegendEntry::new(symbol, meaning, Colour::Wall))
    }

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

    /// Each tile that is shown, with those of its glyphs that are, or its numbers from the least shown to the greatest.
    pub fn tile_legend(&self) -> impl Iterator<Item = LegendEntry<'a>> {
        let (scene, table) = (self.scene, self.scene.table);
        let mut is_shown = vec![false; table.glyphs.listed_count()];
        let mut shown: Vec<Option<InView>> = vec![None; table.tiles.len()];
        for id in self.cells().filter(|&cell| scene.content(cell) == Content::Glyph).map(|cell| scene.glyph(cell)) {
            is_shown[table.glyphs.class(id)] = true;
            let (glyph, colour) = (table.glyphs.get(id), scene.colour(id));
            let tile =
                shown[glyph.tile.index()].get_or_insert(InView { least: glyph.value, most: glyph.value, colour });
            tile.least = tile.least.min(glyph.value);
            tile.most = tile.most.max(glyph.value);
            if tile.colour != colour {
                tile.colour = Colour::Plain;
            }
        }
        let symbols = move |tile: &Tile, InView { least, most, .. }| {
            if tile.numbers.is_empty() {
                let glyphs = tile.glyphs.iter().filter(|&&glyph| is_shown[table.glyphs.class(glyph)]);
                return symbol_list(glyphs.map(|&glyph| table.glyphs.get(glyph).symbol));
            }
            let clipped = tile.numbers.iter().map(|numbers| least.max(*numbers.start())..=most.min(*numbers.end()));
            number_list(clipped.filter(|numbers| !numbers.is_empty()))
        };
        let tiles = table.tiles.iter().zip(shown);
        tiles.filter_map(move |(tile, shown)| Some(LegendEntry::new(symbols(tile, shown?), &tile.name, shown?.colour)))
    }
}

/// The cells of one tile in a window: their range of values, and their colour if they share one.
#[derive(Clone, Copy)]
struct InView {
    least: i64,
    most: i64,
    colour: Colour,
}
