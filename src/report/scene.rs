//! What a picture shows, whatever it is drawn with. A scene borrows what is large, and only its window is worked out.

use super::boxes::Boxes;
use super::colour::{Colour, TileColours};
use super::overlay::{Overlay, counted};
use crate::diagnostic::words::is_invisible;
use crate::explain::{Cause, Event, Findings, Grounds, Play};
use crate::model::{
    Aspect, Case, Cell, CellList, Direction, GlyphId, Place, Role, Roles, Route, Step, Symbol, Table, Term, TileId,
    Verb,
};
use crate::query::Shown;
use rustc_hash::{FxHashMap, FxHashSet};

/// Causes that get a label of their own.
pub const LABELLED: usize = 9;

/// Under a field, these stand for a cell that has no value and whose glyph would be read as one.
pub const BLANK: &str = "·";
pub const BLOCKED: &str = "■";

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
    Waits,
    Counted,
}

/// What stands on a cell, or stood there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    Box,
    BoxOnTarget,
    BoxOrigin,
    /// A player, with its facing.
    Walker(Direction),
}

impl Piece {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Box => "box",
            Self::BoxOnTarget => "box on a target",
            Self::BoxOrigin => "a box began here",
            Self::Walker(_) => "facing",
        }
    }

    pub fn colour(self) -> Colour {
        match self {
            Self::Box | Self::BoxOrigin => Colour::Box,
            Self::BoxOnTarget => Colour::Goal,
            Self::Walker(_) => Colour::Alarm,
        }
    }
}

pub struct Scene<'a> {
    pub table: &'a Table,
    pub case: &'a Case,
    pub roles: Roles,
    pub rounds: &'a [Vec<Cell>],
    pub route: Option<&'a Route>,
    /// The cells of the route's pickups in the order in which they are taken, if there are several.
    pub pickups: Vec<Cell>,
    pub boxes: Boxes,
    /// The way that a walker faces where the route begins, and where it ends.
    pub end_facings: Vec<(Cell, Direction)>,
    /// The walkers of a play that is under way, if they have a facing.
    pub walkers: Vec<(Cell, Direction)>,
    /// Whether someone is looking for a way through, and so for starts and goals.
    pub is_played: bool,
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
    pub marked: Vec<(&'a [Cell], Mark)>,
    floor: Option<GlyphId>,
    reads_value: bool,
    colours: TileColours,
    /// The one tile of floor that may go unwritten, if the rules tell several apart.
    only_floor: Option<TileId>,
    reached: Option<&'a [bool]>,
    pub causes: &'a [Cause],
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

/// Each step of a route, with the cell that it leaves.
pub fn steps_from(route: &Route) -> impl Iterator<Item = (Cell, &Step)> {
    let mut walkers = route.starts.clone();
    route.steps.iter().map(move |step| (std::mem::replace(&mut walkers[step.walker as usize], step.to), step))
}

/// The last cell of the grid that a route stands on.
pub fn last_cell(route: &Route) -> Cell {
    route.cells().rev().find(|cell| !cell.is_outside()).unwrap_or(Cell(0))
}

/// The cell to point to in a softlock: the box that is at fault, or else the last that was pushed by the fatal step, or else
/// the walker's.
pub fn stuck_cell(route: &Route, play: &Play) -> Cell {
    let fatal = play.last_choice.and_then(|index| play.strides.get(index..)).unwrap_or_default();
    let pushed = fatal.iter().rev().find_map(|stride| stride.pushed);
    play.deadlock.map(|link| link.cell).or(pushed).unwrap_or_else(|| last_cell(route))
}

impl<'a> Scene<'a> {
    pub fn bare(table: &'a Table, case: &'a Case) -> Self {
        let mut roles = table.roles();
        let boxes = Boxes::at_first(table, case, &mut roles);
        let floor = table.floor(&roles);
        Self {
            table,
            case,
            reads_value: table.reads_value(),
            colours: TileColours::new(table, &roles),
            pickups: Vec::new(),
            roles,
            boxes,
            end_facings: Vec::new(),
            walkers: Vec::new(),
            is_played: false,
            rounds: &[],
            route: None,
            marks: Vec::new(),
            focus: Cell(0),
            overlay: None,
            writes_values: true,
            counted: &[],
            marked: Vec::new(),
            floor,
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
            self.only_floor = self.floor.map(|floor| table.glyphs.get(floor).tile);
        }
    }

    fn of_play(table: &'a Table, case: &'a Case, findings: &'a Findings) -> Self {
        let route = findings.route.as_ref();
        let focus = match findings.causes.first() {
            Some(cause) => cause.links[0].barrier.unwrap_or(cause.links[0].cell),
            None => route.map_or(Cell(0), last_cell),
        };
        let (reached, causes, rounds) = (findings.reached.as_deref(), &findings.causes[..], &findings.rounds[..]);
        let is_played = route.is_some() || reached.is_some();
        let mut scene = Self { rounds, route, focus, reached, causes, is_played, ..Self::bare(table, case) };
        match (route, &findings.play) {
            (Some(route), Some(play)) => scene.follow(route, play),
            (Some(route), None) => scene.number_pickups(route.cells()),
            (None, _) => {}
        }
        scene
    }

    pub fn of_softlock(table: &'a Table, case: &'a Case, route: &'a Route, play: &Play) -> Self {
        let focus = stuck_cell(route, play);
        let marks = vec![(focus, Mark::Stuck)];
        let mut scene = Self { route: Some(route), marks, focus, is_played: true, ..Self::bare(table, case) };
        scene.follow(route, play);
        scene
    }

    fn number_pickups(&mut self, cells: impl Iterator<Item = Cell>) {
        let mut seen = FxHashSet::default();
        let is_pickup =
            |cell: &Cell| !cell.is_outside() && self.table.tile_at(self.case, *cell).pickups().next().is_some();
        self.pickups = cells.filter(is_pickup).filter(|&cell| seen.insert(cell)).collect();
        if self.pickups.len() == 1 {
            self.pickups.clear();
        }
    }

    /// Adds the pickups, pushes, waits and facings of a route.
    fn follow(&mut self, route: &Route, play: &Play) {
        let gives = |event: &&Event| event.changes.iter().any(|change| matches!(change.verb, Verb::Gives(_)));
        self.number_pickups(
            route.starts.iter().copied().chain(play.events.iter().filter(gives).map(|event| event.cell)),
        );
        self.boxes.follow(route, play);
        let waits = steps_from(route).zip(&play.strides).filter(|(_, stride)| stride.waits);
        self.marks.extend(waits.map(|((from, _), _)| (from, Mark::Waits)));
        if self.table.reads_facing {
            let first = route.starts.iter().filter_map(|&cell| Some((cell, self.table.start_facing?)));
            let last = play.strides.last().and_then(|stride| Some((route.end(), stride.facing?)));
            self.end_facings.extend(first.chain(last));
        }
    }

    /// Draws a start as the ground that it shares a tile with, so that it is not taken for the walker.
    pub fn draw_as_ground(&mut self, start: Cell) {
        let glyphs = &self.table.tile_at(self.case, start).glyphs;
        if let Some(&first) = glyphs.first().filter(|&&first| matches!(self.roles[first], Role::Floor | Role::Goal))
            && self.role(start) == Role::Start
        {
            self.replaced.insert(start, first);
        }
    }

    /// It does nothing if the rules have no floor.
    pub fn draw_as_floor(&mut self, cells: impl Iterator<Item = Cell>) {
        if let Some(floor) = self.floor {
            self.replaced.extend(cells.map(|cell| (cell, floor)));
        }
    }

    /// Whether a cell has one of the marks that many may have, even if another outranks it.
    pub fn is_marked(&self, cell: Cell, wanted: Mark) -> bool {
        self.marked.iter().any(|&(cells, mark)| mark == wanted && cells.binary_search(&cell).is_ok())
    }

    pub fn glyph(&self, cell: Cell) -> GlyphId {
        self.replaced.get(&cell).copied().unwrap_or_else(|| self.boxes.glyph(self.case, cell))
    }

    pub fn role(&self, cell: Cell) -> Role {
        self.roles[self.glyph(cell)]
    }

    pub fn is_target(&self, cell: Cell) -> bool {
        self.boxes.targets.contains(self.table, self.case, cell)
    }

    pub fn piece(&self, cell: Cell) -> Option<Piece> {
        if self.boxes.stands_on(cell) {
            return Some(if self.is_target(cell) { Piece::BoxOnTarget } else { Piece::Box });
        }
        let walker = self.walkers.iter().find(|&&(own, _)| own == cell).map(|&(_, facing)| Piece::Walker(facing));
        walker.or(self.boxes.has_left(cell).then_some(Piece::BoxOrigin))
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
        let role = self.role(cell);
        match overlay.value(cell) {
            Some(_) if self.is_played && !is_like_a_value && !role.is_ground() => Content::Glyph,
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
            (Content::Glyph, Role::Floor) => {
                let has_value = self.reads_value && self.floor != Some(self.glyph(cell));
                is_the_floor && !has_several_numbers && !has_value && !self.is_named(self.glyph(cell))
            }
            (Content::Glyph, _) => false,
        }
    }

    /// Whether a rule asks for a glyph or its tile with `at` or `near`, and it is not the plainest floor.
    fn is_named(&self, glyph: GlyphId) -> bool {
        let tile = self.table.glyphs.get(glyph).tile;
        let names = |place: &Place| match *place {
            Place::Glyph(named) => named == glyph && self.floor != Some(glyph),
            Place::Tile(named) => {
                named == tile && self.floor.is_none_or(|floor| self.table.glyphs.get(floor).tile != tile)
            }
            _ => false,
        };
        let is_near = |term: &Term| matches!(term.aspect(), Some(Aspect::Near(tile)) if names(&Place::Tile(tile)));
        self.table.places.iter().any(|(place, _)| names(place))
            || self.table.clauses().any(|clause| clause.reads(is_near))
    }

    pub fn colour(&self, glyph: GlyphId) -> Colour {
        self.colours.of(self.table, &self.roles, glyph)
    }
}
