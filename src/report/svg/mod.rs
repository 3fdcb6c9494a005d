//! A scene as a self-contained SVG. The picture is complete without its animation, which also begins with it whole.

mod grounds;
mod movement;
mod route;

use super::colour::{Colour, Rgb};
use super::scene::{Content, Mark, Scene};
use super::window::{LegendEntry, Room, TextWidth, Window};
use super::wrap::wrap;
use crate::diagnostic::words::clean;
use crate::model::{Cell, Role};
use route::{POINTER, ROUTES};
use std::collections::BTreeMap;
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// What is drawn, unless the whole grid is asked for. Wider cells get the same room.
const CROPPED: Room = Room { rows: 200, width: 200 * SIDE, shared_width: 56 * SIDE };
/// The widest grid on which a field's values are written as well as coloured, and the tallest.
const MOST_WRITTEN: usize = 40;
/// Steps of a route, and parts that move on their own, beyond which a browser would struggle.
const MOST_STEPS: usize = 100_000;
const MOST_ANIMATED: usize = 200;

/// In pixels: the side of a glyph's cell, the margin for rulers, and a letter and a line of a caption.
const SIDE: usize = 20;
const MARGIN: usize = 36;
const LETTER: usize = 8;
const LINE: usize = 18;
/// The share of the animation for which the picture is whole, at its start and again at its end.
const PAUSE: f64 = 0.15;

const PAIRS: [&str; 12] = [
    "#d1342f", "#1173c9", "#d96b00", "#7a4fd1", "#00897b", "#d02f86", "#558b1b", "#3f51b5", "#9a5b2e", "#00838f",
    "#a23bb5", "#7f7a12",
];
const PAGE: Rgb = Rgb([0xff; 3]);
const GROUND: &str = "#f7f4ea";
const COUNTED_GROUND: &str = "#cfe2fb";
const UNREACHED: Rgb = Rgb([0xc3, 0xc7, 0xd1]);
fn ink(colour: Colour) -> String {
    let code = match colour {
        Colour::On(background) => return background.legible_ink().to_string(),
        Colour::Plain => "#555b68",
        Colour::Wall => "#394050",
        Colour::Start => "#1c8a3c",
        Colour::Goal => "#b01fa5",
        Colour::Prize => "#b58200",
        Colour::Other => "#2b5fb3",
        Colour::Route => return ROUTES[0].to_string(),
        Colour::Box => "#c26a12",
        Colour::Alarm => "#d90429",
        Colour::Pair(pair) => PAIRS[pair % PAIRS.len()],
    };
    code.into()
}

fn cell_width(text_width: TextWidth) -> usize {
    match text_width {
        TextWidth::Glyph => SIDE,
        TextWidth::Columns(columns) => (columns * LETTER + 12).max(SIDE),
    }
}

/// The colour of a cell's value, or the one that the rules give it, which fades if it is not reached.
fn background(window: &Window, cell: Cell) -> Option<Rgb> {
    let own = window.background(cell)?;
    Some(if is_faded(window.scene, cell) { own.mixed_with(UNREACHED) } else { own })
}

fn is_faded(scene: &Scene, cell: Cell) -> bool {
    scene.overlay.is_none() && scene.is_unreached(cell)
}

fn escape(text: &str) -> String {
    clean(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[derive(Clone, Copy, PartialEq)]
struct Point {
    x: usize,
    y: usize,
}

/// How a part changes when its turn comes.
#[derive(Clone, Copy)]
enum Effect {
    FadeIn,
    FadeOut,
    Draw,
}

struct Canvas<'a> {
    scene: &'a Scene<'a>,
    window: Window<'a>,
    cell_width: usize,
    seconds: f64,
    /// How far to the right the key has come.
    widest: usize,
    body: String,
}

/// `captions` go under the grid, the first as its title.
pub fn svg(mut scene: Scene, captions: &[String], whole: bool) -> String {
    const STEPS_PER_SECOND: f64 = 6.0;
    scene.writes_values = scene.case.grid.topology.rows().max(scene.case.width()) <= MOST_WRITTEN;
    let scene = &scene;
    let seconds = match scene.route {
        Some(route) if scene.rounds.is_empty() => route.steps.len() as f64 / STEPS_PER_SECOND,
        _ => scene.rounds.len() as f64,
    };
    let size = scene.size_within(CROPPED, cell_width);
    let window = scene.window(if whole { size.whole() } else { size });
    let (cell_width, seconds) = (cell_width(window.text_width), (seconds + 3.0).clamp(5.0, 20.0));
    let mut canvas = Canvas { scene, window, cell_width, seconds, widest: 0, body: String::new() };
    canvas.ground();
    canvas.hatching();
    canvas.outlines();
    canvas.targets();
    canvas.route();
    canvas.tracks();
    canvas.rounds();
    canvas.glyphs();
    canvas.rulers();
    let Point { x: width, y: height } = canvas.captions(captions);
    let title = escape(captions.first().unwrap_or(&scene.table.name));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" \
         font-family=\"ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"13\">\n\
         <title>{title}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        canvas.body
    )
}

impl Canvas<'_> {
    fn add(&mut self, element: &str) {
        self.body += element;
        self.body.push('\n');
    }

    fn text(&mut self, x: usize, y: usize, attributes: &str, markup: &str) {
        self.add(&format!(r#"<text x="{x}" y="{y}" {attributes}>{markup}</text>"#));
    }

    /// The width and height of one layer's cells, if that is wide enough for its title.
    fn layer_size(&self) -> Point {
        Point { x: (self.window.columns.len() * self.cell_width).max(8 * LETTER), y: self.window.rows.len() * SIDE }
    }

    /// The top left corner of a layer's first cell in the window.
    fn origin(&self, layer: usize) -> Point {
        let (index, across, size) = (layer - self.window.layers.start, self.window.across, self.layer_size());
        let title = if self.scene.case.grid.topology.is_layered() { LINE } else { 0 };
        Point {
            x: MARGIN + index % across * (size.x + MARGIN),
            y: MARGIN + title + index / across * (size.y + MARGIN + title),
        }
    }

    /// The bottom right corner of all the layers.
    fn far_corner(&self) -> Point {
        let (layers, size) = (&self.window.layers, self.layer_size());
        let rightmost = layers.start + self.window.across.min(layers.len()) - 1;
        Point { x: self.origin(rightmost).x + size.x, y: self.origin(layers.end - 1).y + size.y }
    }

    /// The top left corner of a cell in the window.
    fn corner(&self, cell: Cell) -> Point {
        let [layer, row, column] = self.scene.case.grid.topology.offset_of(cell).parts().map(|part| part as usize);
        let Point { x, y } = self.origin(layer);
        Point {
            x: x + (column - self.window.columns.start) * self.cell_width,
            y: y + (row - self.window.rows.start) * SIDE,
        }
    }

    /// The outline of some cells, given in reading order, as a rectangle for each run of them.
    fn outline(&self, cells: impl Iterator<Item = Cell>) -> String {
        let corners: Vec<Point> = cells.map(|cell| self.corner(cell)).collect();
        let runs = corners.chunk_by(|left, right| left.x + self.cell_width == right.x && left.y == right.y);
        runs.map(|run| {
            format!("M{} {}h{length}v{SIDE}h-{length}z", run[0].x, run[0].y, length = run.len() * self.cell_width)
        })
        .collect()
    }

    fn fill(&mut self, colour: &str, covers: impl Fn(Cell) -> bool) {
        self.paint(colour, self.outline(self.window.cells().filter(|&cell| covers(cell))));
    }

    fn paint(&mut self, colour: &str, outline: String) {
        self.add(&format!(r#"<path fill="{colour}" shape-rendering="crispEdges" d="{outline}"/>"#));
    }

    fn ground(&mut self) {
        let scene = self.scene;
        self.fill(GROUND, |_| true);
        self.fill(&UNREACHED.to_string(), |cell| is_faded(scene, cell));
        self.fill(&ink(Colour::Wall), |cell| scene.role(cell) == Role::Wall);
        if scene.overlay.is_none() && !scene.counted.is_empty() {
            self.fill(COUNTED_GROUND, |cell| {
                scene.role(cell) != Role::Wall && scene.counted.binary_search(&cell).is_ok()
            });
        }
        let mut by_colour: BTreeMap<Rgb, Vec<Cell>> = BTreeMap::new();
        for cell in self.window.cells() {
            if let Some(colour) = background(&self.window, cell) {
                by_colour.entry(colour).or_default().push(cell);
            }
        }
        for (colour, cells) in by_colour {
            self.paint(&colour.to_string(), self.outline(cells.into_iter()));
        }
    }

    /// Has an effect take place between two shares of the animation. During the pauses it is complete.
    fn animation(&self, effect: Effect, from: f64, to: f64) -> String {
        let (attribute, before, after) = match effect {
            Effect::FadeIn => ("opacity", 0, 1),
            Effect::FadeOut => ("opacity", 1, 0),
            Effect::Draw => ("stroke-dashoffset", 1, 0),
        };
        // A viewer that does not animate may not heed `pathLength` either, and would draw these dashes as stripes.
        let dashes = if let Effect::Draw = effect { r#"<set attributeName="stroke-dasharray" to="1 1"/>"# } else { "" };
        let [from, to] = [from, to].map(|share| PAUSE + 0.002 + share * (1.0 - 2.0 * PAUSE));
        format!(
            "{dashes}<animate attributeName=\"{attribute}\" values=\"{after};{after};{before};{before};{after};{after}\" \
             keyTimes=\"0;{PAUSE};{:.3};{from:.4};{to:.4};1\" dur=\"{:.1}s\" repeatCount=\"indefinite\"/>",
            PAUSE + 0.001,
            self.seconds
        )
    }

    /// Covers each round's cells until its turn comes.
    fn rounds(&mut self) {
        let rounds = self.scene.rounds;
        let groups = rounds.chunks(rounds.len().div_ceil(MOST_ANIMATED).max(1));
        let count = groups.len() as f64;
        for (index, group) in groups.enumerate() {
            let mut cells: Vec<Cell> =
                group.iter().flatten().copied().filter(|&cell| self.window.contains(cell)).collect();
            cells.sort_unstable();
            let outline = self.outline(cells.into_iter());
            let turn = (index as f64 + 0.5) / count;
            let animation = self.animation(Effect::FadeOut, turn, turn + 0.4 / count);
            self.add(&format!(
                r#"<path fill="{UNREACHED}" opacity="0" shape-rendering="crispEdges" d="{outline}">{animation}</path>"#
            ));
        }
    }

    /// The marks come last, since each overlaps its neighbours.
    fn glyphs(&mut self) {
        let size = if self.window.text_width == TextWidth::Glyph { 15 } else { 13 };
        self.add(&format!(r#"<g text-anchor="middle" font-size="{size}" font-weight="bold">"#));
        let cells: Vec<Cell> = self.window.cells().collect();
        for &cell in &cells {
            self.glyph(cell);
        }
        self.arrowheads();
        self.boxes();
        self.pointers();
        self.pickup_numbers();
        for &cell in &cells {
            self.mark(cell);
        }
        self.add("</g>");
    }

    fn glyph(&mut self, cell: Cell) {
        let (scene, Point { x, y }) = (self.scene, self.corner(cell));
        if scene.is_plain(cell) {
            return;
        }
        let own = ink(scene.colour(scene.glyph(cell)));
        if let (Content::Value(_), Some(background)) = (scene.content(cell), background(&self.window, cell)) {
            let attributes = format!(r#"fill="{}" font-size="11" font-weight="normal""#, ink(Colour::On(background)));
            return self.text(x + self.cell_width / 2, y + 14, &attributes, &scene.text(cell));
        }
        // Over a field, a glyph lies on a chip in its own colours.
        let is_on_field = scene.overlay.as_ref().is_some_and(|overlay| overlay.value(cell).is_some());
        let colour = match (background(&self.window, cell), scene.role(cell)) {
            (Some(_), _) if is_on_field => match scene.colour(scene.glyph(cell)) {
                Colour::On(background) => {
                    self.chip(cell, &background.to_string());
                    own
                }
                _ => {
                    self.chip(cell, &own);
                    "#fff".into()
                }
            },
            (Some(background), _) => ink(Colour::On(background)),
            (None, Role::Wall) => "#fff".into(),
            (None, Role::Goal) if scene.is_target(cell) => own,
            (None, Role::Door(_) | Role::Start | Role::Goal) => {
                self.chip(cell, &own);
                "#fff".into()
            }
            (None, _) => own,
        };
        self.text(x + self.cell_width / 2, y + 15, &format!(r#"fill="{colour}""#), &escape(&scene.text(cell)));
    }

    fn chip(&mut self, cell: Cell, fill: &str) {
        let corner = self.corner(cell);
        let (x, y, width) = (corner.x + 1, corner.y + 1, self.cell_width - 2);
        self.add(&format!(r#"<rect x="{x}" y="{y}" width="{width}" height="18" rx="3" fill="{fill}"/>"#));
    }

    fn mark(&mut self, cell: Cell) {
        let (Some(&mark), corner) = (self.window.marks.get(&cell), self.corner(cell)) else { return };
        // A mark that many cells may have keeps within its own.
        let inset = if matches!(mark, Mark::Counted | Mark::Waits) { 4 } else { 1 };
        let (x, y) = (corner.x + self.cell_width - inset, corner.y + inset);
        if let Some(shape) = grounds::badge(mark, Point { x, y }) {
            return self.add(&shape);
        }
        let label = match mark {
            Mark::Missed(number) => &number.to_string(),
            Mark::InTheWay => "!",
            _ => "×",
        };
        self.add(&format!(r##"<circle cx="{x}" cy="{y}" r="5.5" fill="{}" stroke="#fff"/>"##, ink(Colour::Alarm)));
        self.text(x, y + 3, r##"font-size="9" fill="#fff""##, label);
    }

    fn rulers(&mut self) {
        let numbered = |lines: &Range<usize>, pitch: usize| {
            let has_room = lines.end <= 20 || pitch > SIDE && pitch >= lines.end.to_string().len() * LETTER;
            let every = if has_room { 1 } else { 5 };
            let numbers = (lines.start + 1..=lines.end).zip((0..).step_by(pitch));
            numbers.filter(move |&(number, _)| number % every == 0 || number == 1)
        };
        self.add(r##"<g font-size="10" fill="#767c8a">"##);
        for layer in self.window.layers.clone() {
            let Point { x: left, y: top } = self.origin(layer);
            if self.scene.case.grid.topology.is_layered() {
                self.text(left, top - 7 - LINE, r##"font-size="13" fill="#222""##, &format!("layer {}", layer + 1));
            }
            for (column, x) in numbered(&self.window.columns, self.cell_width) {
                self.text(left + x + self.cell_width / 2, top - 7, r#"text-anchor="middle""#, &column.to_string());
            }
            for (row, y) in numbered(&self.window.rows, SIDE) {
                self.text(left - 5, top + y + 14, r#"text-anchor="end""#, &row.to_string());
            }
        }
        self.add("</g>");
    }

    /// Writes the legend between the margin and `right`, and gives the baseline of its last line.
    fn legend(&mut self, right: usize) -> usize {
        let has_numbers = self.scene.table.glyphs.has_numbers();
        let with_ink = |LegendEntry { symbols, meaning, colour }| match colour {
            Colour::On(background) => ("■".into(), format!("{symbols} {meaning}"), background.to_string()),
            Colour::Wall if has_numbers => ("■".into(), format!("{symbols} {meaning}"), ink(colour)),
            Colour::Wall => ("■".into(), meaning.into(), ink(colour)),
            _ => (symbols, meaning.into(), ink(colour)),
        };
        let mut entries: Vec<_> = self.window.tile_legend().map(with_ink).collect();
        let has = |content: Content| self.window.cells().any(|cell| self.scene.content(cell) == content);
        if let Some(overlay) = self.scene.overlay.as_ref().filter(|_| has(Content::Blank)) {
            entries.push(("□".into(), overlay.blank().into(), ink(Colour::Plain)));
        }
        if has(Content::Blocked) {
            entries.push(("■".into(), "blocks".into(), ink(Colour::Wall)));
        }
        if self.window.cells().any(|cell| self.scene.is_unreached(cell)) {
            let (sample, colour) = match self.scene.overlay {
                Some(_) => ("▨", ink(Colour::Plain)),
                None => ("■", UNREACHED.to_string()),
            };
            entries.push((sample.into(), "not reached".into(), colour));
        }
        if self.scene.route.is_some() {
            entries.push(("━".into(), "route".into(), self.route_colour().to_string()));
        }
        if !self.scene.pickups.is_empty() {
            entries.push(("①".into(), "order of pickups".into(), POINTER.into()));
        }
        entries.extend(self.movement_legend());
        // A swatch that is as pale as the page needs an edge.
        let own = self.scene.table.tiles.iter().filter_map(|tile| tile.colour.map(Rgb));
        let pale: Vec<String> = own.filter(|colour| colour.is_like(PAGE)).map(|colour| colour.to_string()).collect();
        let mut at = Point { x: MARGIN, y: self.key(self.far_corner().y + 24) };
        if entries.is_empty() {
            return at.y - LINE;
        }
        for (symbols, meaning, colour) in entries {
            let length = (symbols.width() + 1 + meaning.width()) * LETTER;
            if at.x > MARGIN && at.x + length > right {
                at = Point { x: MARGIN, y: at.y + LINE };
            }
            let is_pale = pale.contains(&colour);
            let edge = if is_pale { r##" stroke="#767c8a" stroke-width=".6""## } else { "" };
            let sample = format!(r#"<tspan fill="{colour}" font-weight="bold"{edge}>{}</tspan>"#, escape(&symbols));
            self.text(at.x, at.y, r##"fill="#222""##, &format!("{sample} {}", escape(&meaning)));
            at.x += length + 2 * LETTER;
        }
        at.y
    }

    /// Writes the legend and the captions, and gives the picture's far corner.
    fn captions(&mut self, captions: &[String]) -> Point {
        let width = (self.far_corner().x - MARGIN).max(if captions.is_empty() { 30 } else { 70 } * LETTER);
        let mut y = self.legend(MARGIN + width) + 8;
        for caption in captions.iter().chain(&self.window.crop_note()) {
            for line in wrap(caption, "", "  ", width / LETTER).lines() {
                y += LINE;
                self.text(MARGIN, y, r##"fill="#222" xml:space="preserve""##, &escape(line));
            }
        }
        Point { x: self.widest.max(MARGIN + width + 16), y: y + 16 }
    }
}
