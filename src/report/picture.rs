//! A scene as text. Each cell is its glyph and one mark, so it reads without colour.

use super::scene::{Colour, LABELLED, LegendEntry, Mark, Scene, Size, Window};
use super::wrap::side_by_side;
use crate::diagnostic::words::clean;
use crate::model::{Direction, Role, Table};
use anstyle::{Ansi256Color, AnsiColor};
use std::collections::BTreeSet;
use std::fmt::Display;
use unicode_width::UnicodeWidthChar;

/// In rows and columns of the terminal: the largest grid that is drawn whole, and the window on a larger one.
const LARGEST_WHOLE: Size = Size { rows: 50, columns: 112 };
const CROPPED: Size = Size { rows: 22, columns: 72 };

const LEGEND_WIDTH: usize = 78;
const MOST_LEGEND_TILES: usize = 24;

const SUPERSCRIPTS: [char; LABELLED] = ['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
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
            Colour::Alarm => AnsiColor::Red.on_default().bold(),
            Colour::Pair(pair) => Ansi256Color(PAIRS[pair % PAIRS.len()]).on_default().bold(),
        };
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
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
    }
}

fn arrow(heading: Option<Direction>) -> char {
    match heading {
        Some(Direction::North) => '↑',
        Some(Direction::South) => '↓',
        Some(Direction::East) => '→',
        Some(Direction::West) => '←',
        None => '•',
    }
}

/// The grid with rulers and a legend.
pub fn picture(scene: &Scene, style: Style) -> String {
    let pitch = pitch(scene.table);
    let fits = scene.case.height() <= LARGEST_WHOLE.rows && scene.case.width() * pitch <= LARGEST_WHOLE.columns;
    let size = if style.whole || fits { Size::WHOLE } else { Size { columns: CROPPED.columns / pitch, ..CROPPED } };
    let window = scene.window(size);
    let mut text = rows(&window, style) + &legend(&window, style, LEGEND_WIDTH);
    if let Some(note) = window.crop_note() {
        text += &format!("{note}; `--whole` draws it all\n");
    }
    text
}

/// The columns of the terminal that a cell takes.
pub fn pitch(table: &Table) -> usize {
    if table.glyphs.iter().any(
        |(_, glyph)| glyph.symbol.character().and_then(|symbol| symbol.width()) > Some(1), /* STOPGAP: numbers */
    ) {
        3
    } else {
        2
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

pub fn rows(window: &Window, style: Style) -> String {
    let scene = window.scene;
    let pitch = pitch(scene.table);
    let margin = window.rows.end.to_string().len();
    let trail = window.trail();
    let mut text = style.paint(ruler(window, margin, pitch), Colour::Wall) + "\n";
    for row in window.rows.clone() {
        let mut line = style.paint(format!("{:>margin$} ", row + 1), Colour::Wall);
        for cell in window.row(row) {
            // The route takes the place of floor, and goes beside any other glyph.
            let arrow = trail.get(&cell).copied().map(arrow);
            let is_floor = scene.role(cell) == Role::Floor;
            let (symbol, colour) = match arrow {
                Some(arrow) if is_floor => (arrow, Colour::Route),
                _ => (scene.symbol(cell), scene.colour(scene.glyph(cell))),
            };
            line += &style.paint(symbol, colour);
            line += &match (window.marks.get(&cell), arrow) {
                (Some(&mark), _) => style.paint(symbol_and_meaning(mark).0, Colour::Alarm),
                _ if scene.is_unreached(cell) => style.paint('░', Colour::Wall),
                (_, Some(arrow)) if !is_floor => style.paint(arrow, Colour::Route),
                _ => " ".into(),
            };
            line += &" ".repeat(pitch.saturating_sub(symbol.width().unwrap_or(1) + 1));
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// In lines of at most `width` columns.
pub fn legend(window: &Window, style: Style, width: usize) -> String {
    let scene = window.scene;
    let mut entries: Vec<LegendEntry> = window.tile_legend().take(MOST_LEGEND_TILES).collect();
    if !window.trail().is_empty() {
        entries.push(LegendEntry::new(if scene.rounds.is_empty() { "→ •" } else { "•" }, "route", Colour::Route));
    }
    if window.cells().any(|cell| scene.is_unreached(cell) && !window.marks.contains_key(&cell)) {
        entries.push(LegendEntry::new('░', "not reached", Colour::Wall));
    }
    // The first cause's label stands for them all.
    let marks = window.marks.values().map(|&mark| if let Mark::Missed(_) = mark { Mark::Missed(1) } else { mark });
    for (symbol, meaning) in BTreeSet::from_iter(marks).into_iter().map(symbol_and_meaning) {
        entries.push(LegendEntry::new(symbol, meaning, Colour::Alarm));
    }
    let painted =
        |entry: &LegendEntry| format!("{} {}", style.paint(&entry.symbols, entry.colour), clean(entry.meaning));
    side_by_side(&entries.iter().map(painted).collect::<Vec<_>>(), width)
}
