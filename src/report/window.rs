//! The part of a scene that is drawn: some rows and columns, of some layers that lie side by side.

use super::colour::{Colour, Rgb};
use super::overlay::{Overlay, Scale, UNCOUNTED};
use super::scene::{BLANK, BLOCKED, Content, LABELLED, Mark, Piece, Scene, steps_from};
use crate::model::{Cell, Direction, Offset, Tile, Topology, Travel, number_list, symbol_list};
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// What is drawn however little room there is.
pub const FEWEST_CELLS: usize = 3;

/// Layers that are drawn, unless the whole grid is asked for.
const MOST_LAYERS: usize = 24;

/// In cells: the least width of a layer, which is that of its title, and what its rulers and title add to its size.
const TITLE_COLUMNS: usize = 4;
const GUTTER_COLUMNS: usize = 4;
const GUTTER_ROWS: usize = 3;

/// The room for a picture. Widths are in whatever a cell's pitch is.
#[derive(Clone, Copy)]
pub struct Room {
    pub rows: usize,
    /// For one layer, and for several side by side.
    pub width: usize,
    pub shared_width: usize,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub layers: usize,
    pub rows: usize,
    pub columns: usize,
    /// The layers that lie side by side.
    pub across: usize,
}

/// How much room the cells' texts take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextWidth {
    /// Each is one character, though that may be a wide one.
    Glyph,
    /// The widest takes this many columns of a terminal.
    Columns(usize),
}

pub struct Window<'a> {
    pub scene: &'a Scene<'a>,
    pub layers: Range<usize>,
    /// Of each layer.
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub across: usize,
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

impl Size {
    pub fn covers(self, topology: Topology) -> bool {
        self.layers >= topology.depth() && self.rows >= topology.rows() && self.columns >= topology.width
    }

    /// All of the grid, with as many layers side by side.
    pub fn whole(self) -> Self {
        Self { layers: usize::MAX, rows: usize::MAX, columns: usize::MAX, ..self }
    }
}

impl<'a> LegendEntry<'a> {
    pub fn new(symbols: impl Into<String>, meaning: &'a str, colour: Colour) -> Self {
        Self { symbols: symbols.into(), meaning, colour }
    }
}

impl Scene<'_> {
    /// The window of at most this size around the focus, without its marks.
    fn frame(&self, most: Size) -> Window<'_> {
        let topology = self.case.grid.topology;
        let [layer, row, column] = topology.offset_of(self.focus).parts().map(|part| part as usize);
        let around = |middle: usize, length: usize, whole: usize| {
            let start = middle.saturating_sub(length / 2).min(whole.saturating_sub(length));
            start..whole.min(start.saturating_add(length))
        };
        let mut window = Window {
            scene: self,
            layers: around(layer, most.layers, topology.depth()),
            across: most.across,
            rows: around(row, most.rows, topology.rows()),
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

    /// As much as there is room for, if each cell takes the `pitch` that the texts call for.
    pub fn size_within(&self, room: Room, pitch: impl Fn(TextWidth) -> usize) -> Size {
        let (topology, least_pitch) = (self.case.grid.topology, pitch(TextWidth::Glyph));
        let size = |columns| Size { layers: MOST_LAYERS, rows: room.rows, columns, across: 1 };
        let width = |columns: usize| columns * pitch(self.frame(size(columns)).text_width);
        // A narrower window lies within a wider one, so the widths that fit come first.
        let widths: Vec<usize> = (1..=(room.width / least_pitch).min(topology.width)).collect();
        let columns = widths.partition_point(|&columns| width(columns) <= room.width).max(FEWEST_CELLS);
        if !topology.is_layered() {
            return size(columns);
        }
        let each = width(columns.min(topology.width)).max(TITLE_COLUMNS * least_pitch) + GUTTER_COLUMNS * least_pitch;
        let across = (room.shared_width / each).max(1);
        let bands = ((room.rows + GUTTER_ROWS) / (topology.rows() + GUTTER_ROWS)).max(1);
        Size { layers: (across * bands).min(MOST_LAYERS), across, ..size(columns) }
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
        match scene.colour(scene.glyph(cell)) {
            Colour::On(own) if scene.content(cell) == Content::Glyph => Some(own),
            _ => None,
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
        let [layer, row, column] = self.scene.case.grid.topology.offset_of(cell).parts().map(|part| part as usize);
        !cell.is_outside() && self.layers.contains(&layer) && self.rows.contains(&row) && self.columns.contains(&column)
    }

    pub fn row(&self, layer: usize, row: usize) -> impl Iterator<Item = Cell> + use<> {
        let (topology, first) = (self.scene.case.grid.topology, Offset::from([layer as i64, row as i64, 0]));
        self.columns.clone().filter_map(move |column| topology.cell_beyond(first, Offset::new(0, column as i64)))
    }

    /// In reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.layers.clone().flat_map(move |layer| self.rows.clone().flat_map(move |row| self.row(layer, row)))
    }

    /// Says which part is shown, unless it is all.
    pub fn crop_note(&self) -> Option<String> {
        let topology = self.scene.case.grid.topology;
        if self.layers.len() * self.rows.len() * self.columns.len() == topology.area() {
            return None;
        }
        let [layers, rows, columns] =
            [&self.layers, &self.rows, &self.columns].map(|lines| format!("{}-{}", lines.start + 1, lines.end));
        let (part, whole) =
            (format!("rows {rows} and columns {columns}"), format!("{}x{}", topology.rows(), topology.width));
        Some(match topology.depth() {
            1 => format!("cropped to {part} of {whole}"),
            depth if self.rows.len() * self.columns.len() * depth == topology.area() => {
                format!("cropped to layers {layers} of {depth}")
            }
            depth => format!("cropped to layers {layers}, {part} of {depth}x{whole}"),
        })
    }

    /// The kinds of piece that are in view.
    pub fn pieces(&self) -> BTreeSet<Piece> {
        self.cells().filter_map(|cell| self.scene.piece(cell)).collect()
    }

    /// Whether the route leaves a cell in view for another layer.
    pub fn has_climb(&self) -> bool {
        let topology = self.scene.case.grid.topology;
        let mut steps = self.scene.route.filter(|_| topology.is_layered()).into_iter().flat_map(steps_from);
        steps.any(|(from, step)| {
            self.contains(from) && !step.to.is_outside() && topology.offset_between(from, step.to).layers != 0
        })
    }

    /// The cells from which a box is pushed straight, each with the way that the last one goes.
    pub fn pushes(&self) -> FxHashMap<Cell, Direction> {
        let topology = self.scene.case.grid.topology;
        let pushes = self.scene.boxes.tracks.iter().flat_map(|track| track.cells.windows(2).zip(&track.steps));
        let mut in_view: Vec<_> = pushes.filter(|(pair, _)| self.contains(pair[0])).collect();
        in_view.sort_unstable_by_key(|&(_, step)| step);
        in_view.into_iter().filter_map(|(pair, _)| Some((pair[0], topology.heading(pair[0], pair[1])?))).collect()
    }

    /// The cells that the route stands on, each with the ways in which it walks on from there.
    pub fn trail(&self) -> FxHashMap<Cell, EnumSet<Direction>> {
        let topology = self.scene.case.grid.topology;
        let mut trail: FxHashMap<Cell, EnumSet<Direction>> = FxHashMap::default();
        let Some(route) = self.scene.route else { return trail };
        for (from, step) in steps_from(route).filter(|&(from, step)| self.contains(from) && step.to != from) {
            let is_walked =
                matches!(step.travel, Travel::Way(_)) && topology.neighbours(from).any(|next| next == step.to);
            trail.entry(from).or_default().extend(if is_walked { topology.heading(from, step.to) } else { None });
        }
        for step in route.steps.iter().filter(|step| self.contains(step.to)) {
            trail.entry(step.to).or_default();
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
