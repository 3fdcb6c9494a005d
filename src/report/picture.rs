//! A scene as text. Each cell is its text and one mark, so it reads without colour.

use super::colour::{Colour, Rgb};
use super::overlay::UNCOUNTED;
use super::scene::{Content, LABELLED, Mark, Piece, Scene};
use super::window::{LegendEntry, Room, TextWidth, Window};
use super::wrap::{WIDTH, side_by_side};
use crate::diagnostic::words::clean;
use crate::model::{Cell, Direction, Role, Table};
use anstyle::{Ansi256Color, AnsiColor, RgbColor};
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Display;
use textwrap::core::display_width;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// In rows and columns of the terminal: the largest grid that is drawn whole, and the window on a larger one.
const LARGEST_WHOLE: Room = Room { rows: 50, width: 112, shared_width: WIDTH };
const CROPPED: Room = Room { rows: 22, width: 72, shared_width: WIDTH };

/// Between a row's number and its cells, where those may look like it.
const ROW_RULE: &str = " │ ";

/// Between layers that lie side by side.
const LAYER_GAP: usize = 2;

const LEGEND_WIDTH: usize = 78;
const MOST_LEGEND_TILES: usize = 24;

const SUPERSCRIPTS: [char; LABELLED] = ['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const SUBSCRIPTS: [char; 9] = ['₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
/// Pickups beyond those that are listed under the grid.
const MOST_LISTED: usize = 21;

const PAIRS: [u8; 12] = [203, 39, 208, 141, 43, 205, 112, 69, 173, 37, 170, 142];

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub colour: bool,
    /// However large the grid is.
    pub whole: bool,
}

impl Style {
    fn paint(self, text: impl Display, colour: Colour) -> String {
        let style = match colour {
            Colour::Plain => anstyle::Style::new(),
            Colour::Wall => AnsiColor::BrightBlack.on_default(),
            Colour::Start => AnsiColor::Green.on_default().bold(),
            Colour::Goal => AnsiColor::Magenta.on_default().bold(),
            Colour::Prize => AnsiColor::Yellow.on_default().bold(),
            Colour::Other => AnsiColor::Blue.on_default(),
            Colour::Route => AnsiColor::Cyan.on_default(),
            Colour::Box => Ansi256Color(172).on_default().bold(),
            Colour::Alarm => AnsiColor::Red.on_default().bold(),
            Colour::Pair(pair) => Ansi256Color(PAIRS[pair % PAIRS.len()]).on_default().bold(),
            Colour::On(background) => nearest(background.legible_ink()).on(nearest(background)),
        };
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

/// Of the 256 that terminals share.
fn nearest(Rgb([red, green, blue]): Rgb) -> Ansi256Color {
    anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue))
}

/// The label of a cause, counted from 1.
pub fn superscript(number: usize) -> char {
    SUPERSCRIPTS[number - 1]
}

fn symbol_and_meaning(mark: Mark) -> (char, &'static str) {
    match mark {
        Mark::Missed(number) => (superscript(number), "missed, by cause"),
        Mark::InTheWay => ('!', "in the way"),
        Mark::Stuck => ('✗', "stuck"),
        Mark::Picked => ('◆', "picked"),
        Mark::Player => ('◀', "you"),
        Mark::OtherWalker => ('◁', "another walker"),
        Mark::Offered => ('◇', "on offer"),
        Mark::Changed => ('Δ', "changed"),
        Mark::Best => ('★', "best"),
        Mark::Via => ('◊', "via"),
        Mark::Waits => ('◔', "waits"),
        Mark::Counted => ('✓', "counted"),
    }
}

pub fn symbol_of(mark: Mark) -> char {
    symbol_and_meaning(mark).0
}

pub fn meaning_of(mark: Mark) -> &'static str {
    symbol_and_meaning(mark).1
}

fn colour_of(mark: Mark) -> Colour {
    match mark {
        Mark::Changed => Colour::Goal,
        Mark::Best => Colour::Prize,
        Mark::Via | Mark::Waits => Colour::Route,
        Mark::Counted => Colour::Start,
        _ => Colour::Alarm,
    }
}

fn arrow(heading: Option<Direction>) -> char {
    match heading {
        Some(Direction::North) => '↑',
        Some(Direction::South) => '↓',
        Some(Direction::East) => '→',
        Some(Direction::West) => '←',
        Some(Direction::Up) => '▲',
        Some(Direction::Down) => '▼',
        None => '•',
    }
}

/// For all the ways in which a route leaves a cell. Where it changes layer matters more than how it passes by at other times.
fn arrow_for_all(headings: EnumSet<Direction>) -> char {
    match headings.iter().find(|heading| !heading.is_compass()) {
        None if headings == Direction::East | Direction::West => '⇄',
        None if headings == Direction::North | Direction::South => '⇅',
        None if headings.len() == 1 => arrow(headings.iter().next()),
        climb => arrow(climb),
    }
}

fn push_arrow(heading: Direction) -> char {
    match heading {
        Direction::North => '⇑',
        Direction::South => '⇓',
        Direction::East => '⇒',
        Direction::West => '⇐',
        Direction::Up | Direction::Down => arrow(Some(heading)),
    }
}

fn symbol_of_piece(piece: Piece) -> char {
    match piece {
        Piece::Box => '▦',
        Piece::BoxOnTarget => '▣',
        Piece::BoxOrigin => '□',
        Piece::Walker(facing) => arrow(Some(facing)),
    }
}

/// What the route leaves in each cell. A push outranks the number of a pickup, and that the arrow of a step.
fn arrows(window: &Window) -> FxHashMap<Cell, (char, Colour)> {
    let steps = window.trail().into_iter().map(|(cell, headings)| (cell, (arrow_for_all(headings), Colour::Route)));
    let numbers = window.scene.pickups.iter().zip(SUBSCRIPTS).map(|(&cell, number)| (cell, (number, Colour::Route)));
    let pushes = window.pushes().into_iter().map(|(cell, heading)| (cell, (push_arrow(heading), Colour::Box)));
    steps.chain(numbers).chain(pushes).filter(|&(cell, _)| !window.scene.boxes.stands_on(cell)).collect()
}

/// The grid with rulers and a legend.
pub fn picture(scene: &Scene, style: Style) -> String {
    let within = |room: Room| scene.size_within(room, |width| pitch(scene.table, width));
    let largest = within(LARGEST_WHOLE);
    let size = if style.whole || largest.covers(scene.case.grid.topology) { largest.whole() } else { within(CROPPED) };
    let window = scene.window(size);
    let mut text = rows(&window, style) + &legend(&window, style, LEGEND_WIDTH);
    match window.crop_note() {
        Some(note) => text += &format!("{note}; `--whole` draws it all\n"),
        None => text += &later_pickups(scene),
    }
    text
}

/// Those that have no number in the picture.
fn later_pickups(scene: &Scene) -> String {
    let Some(later @ [_, ..]) = scene.pickups.get(SUBSCRIPTS.len()..) else { return String::new() };
    let wording = |&cell: &Cell| {
        let (row, column) = scene.case.grid.topology.coordinates(cell);
        format!("{} ({}, {})", scene.text(cell), row + 1, column + 1)
    };
    let more = (later.len() > MOST_LISTED).then(|| format!("and {} more", later.len() - MOST_LISTED));
    let entries = ["after ₉:".into()].into_iter().chain(later.iter().take(MOST_LISTED).map(wording)).chain(more);
    side_by_side(&Vec::from_iter(entries), LEGEND_WIDTH)
}

/// The columns of the terminal that a cell takes: its text, a mark, and between longer texts a gap.
pub fn pitch(table: &Table, text_width: TextWidth) -> usize {
    let is_wide = |symbol: char| symbol.width() > Some(1);
    match text_width {
        TextWidth::Columns(columns) => columns + 2,
        TextWidth::Glyph if table.glyphs.iter().any(|(_, glyph)| glyph.symbol.character().is_some_and(is_wide)) => 3,
        TextWidth::Glyph => 2,
    }
}

/// Numbers every column of a narrow grid, and every fifth of another, with the first if there is room.
fn ruler(window: &Window, margin: usize, pitch: usize) -> String {
    let mut text = String::new();
    for (index, column) in window.columns.clone().enumerate() {
        let number = column + 1;
        let indent = margin + 1 + index * pitch;
        let is_numbered = window.columns.end < 10 || number % 5 == 0 || index == 0 && number % 5 < 3;
        if is_numbered && indent > text.len() {
            text += &" ".repeat(indent - text.len());
            text += &number.to_string();
        }
    }
    text
}

/// Each number ends where the texts of its column do. A line under them keeps them from being read as cells.
fn ruler_over_texts(window: &Window, margin: usize, text_width: usize, pitch: usize) -> [String; 2] {
    let every = if window.columns.end.to_string().len() < pitch { 1 } else { 5 };
    let mut numbers = String::new();
    for (index, number) in (window.columns.start + 1..=window.columns.end).enumerate() {
        let room = (margin + ROW_RULE.width() + index * pitch + text_width).saturating_sub(numbers.len());
        if number % every == 0 && number.to_string().len() < room {
            numbers += &format!("{number:>room$}");
        }
    }
    [numbers, format!("{:margin$} ┌{}", "", "─".repeat(window.columns.len() * pitch))]
}

/// A cell with its mark, in `pitch` columns. `arrow` is the route's, if it comes here.
fn cell_text(window: &Window, cell: Cell, arrow: Option<(char, Colour)>, pitch: usize, style: Style) -> String {
    let scene = window.scene;
    // The route takes the place of floor, and goes beside any other text.
    let is_floor = scene.role(cell) == Role::Floor && scene.is_plain(cell);
    let piece = scene.piece(cell);
    // Where a box began, any other text stays.
    let covering = piece.filter(|&piece| piece != Piece::BoxOrigin || is_floor);
    let (text, colour) = match (covering, arrow) {
        (Some(piece), _) => (symbol_of_piece(piece).to_string(), piece.colour()),
        (_, Some((arrow, colour))) if is_floor => (arrow.to_string(), colour),
        _ if scene.content(cell) != Content::Glyph => (scene.text(cell), Colour::Wall),
        _ => (scene.text(cell), scene.colour(scene.glyph(cell))),
    };
    let mark = match (window.marks.get(&cell), piece) {
        (Some(&mark), _) => Some((symbol_of(mark), colour_of(mark))),
        _ if scene.is_unreached(cell) => Some(('░', Colour::Wall)),
        (_, Some(piece)) if covering.is_none() => Some((symbol_of_piece(piece), piece.colour())),
        _ if covering.is_some() || !is_floor => arrow,
        _ => None,
    };
    let before = match window.text_width {
        TextWidth::Glyph => String::new(),
        TextWidth::Columns(columns) => " ".repeat(columns.saturating_sub(text.width())),
    };
    let after = " ".repeat(pitch.saturating_sub(before.len() + text.width() + 1));
    if let Some(background) = window.background(cell) {
        let mark = mark.map_or(' ', |(symbol, _)| symbol);
        return style.paint(format!("{before}{text}{mark}{after}"), Colour::On(background));
    }
    let mark = mark.map_or(" ".into(), |(symbol, colour)| style.paint(symbol, colour));
    format!("{before}{}{mark}{after}", style.paint(text, colour))
}

/// The lines of one layer, under its rulers.
fn layer_lines(window: &Window, layer: usize, arrows: &FxHashMap<Cell, (char, Colour)>, style: Style) -> Vec<String> {
    let pitch = pitch(window.scene.table, window.text_width);
    let margin = window.rows.end.to_string().len();
    let (mut heading, rule) = match window.text_width {
        TextWidth::Glyph => (vec![ruler(window, margin, pitch)], " "),
        TextWidth::Columns(columns) => (ruler_over_texts(window, margin, columns, pitch).into(), ROW_RULE),
    };
    if window.scene.case.grid.topology.is_layered() {
        heading.insert(0, format!("{:margin$} layer {}", "", layer + 1));
    }
    let mut lines: Vec<String> = heading.into_iter().map(|line| style.paint(line, Colour::Wall)).collect();
    for row in window.rows.clone() {
        let mut line = style.paint(format!("{:>margin$}{rule}", row + 1), Colour::Wall);
        for cell in window.row(layer, row) {
            line += &cell_text(window, cell, arrows.get(&cell).copied(), pitch, style);
        }
        lines.push(line);
    }
    lines
}

pub fn rows(window: &Window, style: Style) -> String {
    let arrows = arrows(window);
    let layers: Vec<Vec<String>> =
        window.layers.clone().map(|layer| layer_lines(window, layer, &arrows, style)).collect();
    let width = layers.iter().flatten().map(|line| display_width(line)).max().unwrap_or(0) + LAYER_GAP;
    let band = |layers: &[Vec<String>]| {
        let padded = |line: &String| format!("{line}{:1$}", "", width - display_width(line));
        let line = |index: usize| String::from_iter(layers.iter().map(|lines| padded(&lines[index])));
        String::from_iter((0..layers[0].len()).map(|index| format!("{}\n", line(index).trim_end())))
    };
    layers.chunks(window.across).map(band).collect::<Vec<_>>().join("\n")
}

/// In lines of at most `width` columns.
pub fn legend(window: &Window, style: Style, width: usize) -> String {
    let scene = window.scene;
    let mut entries: Vec<LegendEntry> = window.tile_legend().take(MOST_LEGEND_TILES).collect();
    entries.extend(window.blank_legend());
    let mut pieces = Vec::from_iter(window.pieces());
    pieces.dedup_by_key(|piece| piece.meaning());
    entries.extend(
        pieces.into_iter().map(|piece| LegendEntry::new(symbol_of_piece(piece), piece.meaning(), piece.colour())),
    );
    if !window.pushes().is_empty() {
        entries.push(LegendEntry::new('⇒', "push", Colour::Box));
    }
    let trail = window.trail();
    if !trail.is_empty() {
        entries.push(LegendEntry::new("→ •", "route", Colour::Route));
    }
    if trail.values().any(|&headings| matches!(arrow_for_all(headings), '⇄' | '⇅')) {
        entries.push(LegendEntry::new('⇄', "there and back", Colour::Route));
    }
    if scene.pickups.iter().take(SUBSCRIPTS.len()).any(|&cell| window.contains(cell)) {
        entries.push(LegendEntry::new("₁ ₂", "order of pickups", Colour::Route));
    }
    if trail.values().any(|headings| headings.iter().any(|heading| !heading.is_compass())) {
        entries.push(LegendEntry::new("▲ ▼", "up, down", Colour::Route));
    }
    if window.cells().any(|cell| scene.is_unreached(cell) && !window.marks.contains_key(&cell)) {
        entries.push(LegendEntry::new('░', "not reached", Colour::Wall));
    }
    // The first cause's label stands for them all.
    let marks = window.marks.values().map(|&mark| if let Mark::Missed(_) = mark { Mark::Missed(1) } else { mark });
    for mark in BTreeSet::from_iter(marks) {
        entries.push(LegendEntry::new(symbol_of(mark), meaning_of(mark), colour_of(mark)));
    }
    let painted =
        |entry: &LegendEntry| format!("{} {}", style.paint(&entry.symbols, entry.colour), clean(entry.meaning));
    side_by_side(
        &overlay_legend(window, style).into_iter().chain(entries.iter().map(painted)).collect::<Vec<_>>(),
        width,
    )
}

/// The range of the values in view, with their colours if there is colour.
fn overlay_legend(window: &Window, style: Style) -> Vec<String> {
    const MOST_SWATCHES: usize = 8;
    let (Some(overlay), Some(scale)) = (&window.scene.overlay, window.scale) else { return Vec::new() };
    let name = clean(overlay.name);
    if !style.colour {
        return vec![format!("{} {name}", scale.ends())];
    }
    let swatch = |colour: Rgb| style.paint(' ', Colour::On(colour));
    let swatches: String = overlay.samples(scale, MOST_SWATCHES).into_iter().map(swatch).collect();
    let mut entries = vec![format!("{} {swatches} {} {name}", scale.least, scale.most)];
    if window.has_uncounted_region() {
        entries.push(format!("{} not counted", swatch(UNCOUNTED)));
    }
    entries
}
