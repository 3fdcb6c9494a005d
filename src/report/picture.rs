//! A scene as text. Each cell is its glyph and one mark, so it reads without colour.

use super::scene::{Colour, Scene, Window};
use crate::diagnostic::words::clean;
use crate::model::{Cell, Role};
use std::fmt::Write;
use unicode_width::UnicodeWidthChar;

/// A grid up to this size is drawn whole; of a larger one, a window that suits a small terminal.
const WHOLE: (usize, usize) = (50, 56);
const CROPPED: (usize, usize) = (22, 36);

const SUPERSCRIPTS: [char; 9] = ['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const PAIRS: [u8; 12] = [203, 39, 208, 141, 43, 205, 112, 69, 173, 37, 170, 142];

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub colour: bool,
    /// However large the grid is.
    pub whole: bool,
}

/// The mark of a cause, counted from 1.
pub fn label(number: usize) -> char {
    SUPERSCRIPTS[number - 1]
}

impl Style {
    fn paint(self, text: impl std::fmt::Display, colour: Colour) -> String {
        let code = match colour {
            _ if !self.colour => return text.to_string(),
            Colour::Plain => return text.to_string(),
            Colour::Wall => "90".into(),
            Colour::Start => "1;32".into(),
            Colour::Goal => "1;35".into(),
            Colour::Prize => "1;33".into(),
            Colour::Other => "34".into(),
            Colour::Route => "36".into(),
            Colour::Alarm => "1;31".into(),
            Colour::Pair(pair) => format!("1;38;5;{}", PAIRS[pair % PAIRS.len()]),
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// The grid with rulers and a legend.
pub fn picture(scene: &Scene, style: Style) -> String {
    let grid = &scene.case.grid;
    let fits = style.whole || grid.topology.height <= WHOLE.0 && grid.topology.width * pitch(scene) <= WHOLE.1 * 2;
    let window = scene.window(if fits { (usize::MAX, usize::MAX) } else { (CROPPED.0, CROPPED.1 * 2 / pitch(scene)) });
    let crop = scene.crop_note(&window).map(|note| format!("{note}; `--whole` draws it all\n"));
    rows(scene, &window, style) + &legend(scene, &window, style, 78) + &crop.unwrap_or_default()
}

/// The columns of the terminal that a cell takes.
pub fn pitch(scene: &Scene) -> usize {
    2 + usize::from(scene.table.glyphs.iter().any(|(_, glyph)| glyph.symbol.width() > Some(1)))
}

pub fn rows(scene: &Scene, window: &Window, style: Style) -> String {
    let (pitch, margin, trail) = (pitch(scene), window.rows.end.to_string().len(), scene.trail(window));
    let mut text = String::new();
    for (index, column) in window.columns.clone().enumerate() {
        let (number, at) = (column + 1, margin + 1 + index * pitch);
        if (window.columns.end < 10 || number % 5 == 0 || index == 0 && number % 5 < 3) && at > text.len() {
            text = format!("{text:at$}{number}");
        }
    }
    text = style.paint(text, Colour::Wall) + "\n";
    let mut cells = scene.cells(window);
    for row in window.rows.clone() {
        let mut line = style.paint(format!("{:>margin$} ", row + 1), Colour::Wall);
        for cell in cells.by_ref().take(window.columns.len()) {
            let [(symbol, colour), (mark, mark_colour)] = look(scene, cell, trail.get(&cell).copied());
            let padding = " ".repeat(pitch - 1 - symbol.width().unwrap_or(1).min(pitch - 1));
            let _ = write!(line, "{}{}{padding}", style.paint(symbol, colour), style.paint(mark, mark_colour));
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// A cell's glyph and mark.
fn look(scene: &Scene, cell: Cell, trail: Option<Option<crate::model::Direction>>) -> [(char, Colour); 2] {
    let (mut glyph, is_floor) =
        ((scene.symbol(cell), scene.colour(scene.case.grid.glyph(cell))), scene.role(cell) == Role::Floor);
    let trail =
        trail.map(|heading| (heading.map_or('•', |heading| ['↑', '↓', '→', '←'][heading as usize]), Colour::Route));
    if let Some(trail) = trail.filter(|_| is_floor) {
        glyph = trail;
    }
    let mark = match (scene.mark(cell), scene.labels.get(&cell)) {
        (Some(mark), _) => (mark, Colour::Alarm),
        (_, Some(&(_, true))) => ('!', Colour::Alarm),
        (_, Some(&(number, false))) => (label(number), Colour::Alarm),
        _ if scene.is_unreached(cell) => ('░', Colour::Wall),
        _ => trail.filter(|_| !is_floor).unwrap_or((' ', Colour::Plain)),
    };
    [glyph, mark]
}

/// In lines of at most `width` characters.
pub fn legend(scene: &Scene, window: &Window, style: Style, width: usize) -> String {
    const MOST_TILES: usize = 24;
    let mut entries = scene.legend(window);
    entries.truncate(MOST_TILES);
    let mut add = |mark: &str, meaning: &'static str, colour: Colour, is_shown: bool| {
        entries.extend(is_shown.then(|| (mark.into(), meaning, colour)))
    };
    let has_label = |in_the_way: bool| {
        scene.cells(window).any(|cell| scene.labels.get(&cell).is_some_and(|label| label.1 == in_the_way))
    };
    add(if scene.rounds.is_empty() { "→ •" } else { "•" }, "route", Colour::Route, !scene.trail(window).is_empty());
    add(
        "░",
        "not reached",
        Colour::Wall,
        scene.cells(window).any(|cell| scene.is_unreached(cell) && !scene.labels.contains_key(&cell)),
    );
    add("¹", "missed, by cause", Colour::Alarm, has_label(false));
    add("!", "in the way", Colour::Alarm, has_label(true));
    for marks in scene.marks.chunk_by(|left, right| left.1 == right.1) {
        add(&marks[0].1.to_string(), marks[0].2, Colour::Alarm, true);
    }
    let (mut text, mut length) = (String::new(), 0);
    for (marks, meaning, colour) in entries {
        let own = marks.chars().count() + 1 + meaning.chars().count();
        if length > 0 {
            let wraps = length + 3 + own > width;
            text += if wraps { "\n" } else { "   " };
            length = if wraps { 0 } else { length + 3 };
        }
        let _ = write!(text, "{} {}", style.paint(marks, colour), clean(meaning));
        length += own;
    }
    text + "\n"
}
