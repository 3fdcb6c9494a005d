//! A scene as a self-contained SVG. The picture is complete without its animation, which also begins with it whole.

use super::scene::{Colour, LegendEntry, Mark, Scene, Size, Window, steps_from};
use super::wrap::wrap;
use crate::diagnostic::words::clean;
use crate::model::{Cell, Role, Route};
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// What is drawn, unless the whole grid is asked for.
const CROPPED: Size = Size { rows: 200, columns: 200 };
/// Steps of a route, and parts that move on their own, beyond which a browser would struggle.
const MOST_STEPS: usize = 100_000;
const MOST_ANIMATED: usize = 200;

/// In pixels: a cell's side, the margin for rulers, and a letter and a line of a caption.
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
const GROUND: &str = "#f7f4ea";
const UNREACHED: &str = "#c3c7d1";

fn ink(colour: Colour) -> &'static str {
    match colour {
        Colour::Plain => "#555b68",
        Colour::Wall => "#394050",
        Colour::Start => "#1c8a3c",
        Colour::Goal => "#b01fa5",
        Colour::Prize => "#b58200",
        Colour::Other => "#2b5fb3",
        Colour::Route => "#00a3c4",
        Colour::Alarm => "#d90429",
        Colour::Pair(pair) => PAIRS[pair % PAIRS.len()],
    }
}

fn escape(text: &str) -> String {
    clean(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[derive(Clone, Copy, PartialEq)]
struct Point {
    x: usize,
    y: usize,
}

/// An unbroken walk of one walker, or one jump.
struct Leg {
    steps: Range<usize>,
    is_jump: bool,
    corners: Vec<Point>,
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
    seconds: f64,
    body: String,
}

/// `captions` go under the grid, the first as its title.
pub fn svg(scene: &Scene, captions: &[String], whole: bool) -> String {
    const STEPS_PER_SECOND: f64 = 6.0;
    let seconds = match scene.route {
        Some(route) if scene.rounds.is_empty() => route.steps.len() as f64 / STEPS_PER_SECOND,
        _ => scene.rounds.len() as f64,
    };
    let window = scene.window(if whole { Size::WHOLE } else { CROPPED });
    let mut canvas = Canvas { scene, window, seconds: (seconds + 3.0).clamp(5.0, 20.0), body: String::new() };
    canvas.ground();
    canvas.route();
    canvas.rounds();
    canvas.glyphs();
    canvas.rulers();
    let Point { x: width, y: height } = canvas.captions(captions);
    let title = escape(captions.first().map_or("", String::as_str));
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

    /// The top left corner of a cell in the window.
    fn corner(&self, cell: Cell) -> Point {
        let (row, column) = self.scene.case.grid.topology.coordinates(cell);
        Point {
            x: MARGIN + (column - self.window.columns.start) * SIDE,
            y: MARGIN + (row - self.window.rows.start) * SIDE,
        }
    }

    /// The outline of some cells, given in reading order, as a rectangle for each run of them.
    fn outline(&self, cells: impl Iterator<Item = Cell>) -> String {
        let corners: Vec<Point> = cells.map(|cell| self.corner(cell)).collect();
        let runs = corners.chunk_by(|left, right| left.x + SIDE == right.x && left.y == right.y);
        runs.map(|run| format!("M{} {}h{length}v{SIDE}h-{length}z", run[0].x, run[0].y, length = run.len() * SIDE))
            .collect()
    }

    fn fill(&mut self, colour: &str, covers: impl Fn(Cell) -> bool) {
        let outline = self.outline(self.window.cells().filter(|&cell| covers(cell)));
        self.add(&format!(r#"<path fill="{colour}" shape-rendering="crispEdges" d="{outline}"/>"#));
    }

    fn ground(&mut self) {
        let scene = self.scene;
        self.fill(GROUND, |_| true);
        self.fill(UNREACHED, |cell| scene.is_unreached(cell));
        self.fill(ink(Colour::Wall), |cell| scene.role(cell) == Role::Wall);
    }

    /// Has an effect take place between two shares of the animation. During the pauses it is complete.
    fn animation(&self, effect: Effect, from: f64, to: f64) -> String {
        let (attribute, before, after) = match effect {
            Effect::FadeIn => ("opacity", 0, 1),
            Effect::FadeOut => ("opacity", 1, 0),
            Effect::Draw => ("stroke-dashoffset", 1, 0),
        };
        let [from, to] = [from, to].map(|share| PAUSE + 0.002 + share * (1.0 - 2.0 * PAUSE));
        format!(
            "<animate attributeName=\"{attribute}\" values=\"{after};{after};{before};{before};{after};{after}\" \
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

    fn legs(&self, route: &Route) -> Vec<Leg> {
        let mut legs: Vec<Leg> = Vec::new();
        for (index, (from, step)) in steps_from(route).take(MOST_STEPS).enumerate() {
            if !self.window.contains(from) || !self.window.contains(step.to) {
                continue;
            }
            let is_jump = self.scene.case.grid.topology.offset_between(from, step.to).span() > 1;
            let [from, to] = [from, step.to].map(|cell| self.corner(cell));
            match legs.last_mut() {
                Some(leg)
                    if !leg.is_jump && !is_jump && leg.steps.end == index && leg.corners.last() == Some(&from) =>
                {
                    leg.steps.end += 1;
                    leg.corners.push(to);
                }
                _ => legs.push(Leg { steps: index..index + 1, is_jump, corners: vec![from, to] }),
            }
        }
        legs
    }

    fn route(&mut self) {
        let Some(route) = self.scene.route else { return };
        let legs = self.legs(route);
        let is_animated = self.scene.rounds.is_empty() && legs.len() <= MOST_ANIMATED;
        let share = |steps: usize| steps as f64 / route.steps.len().min(MOST_STEPS) as f64;
        let colour = ink(Colour::Route);
        let width = if self.scene.rounds.is_empty() { 4 } else { 2 };
        self.add(&format!(
            r#"<g fill="none" stroke="{colour}" stroke-width="{width}" stroke-opacity=".6" stroke-linejoin="round">"#
        ));
        for Leg { steps, is_jump, corners } in legs {
            let centres = corners.iter().map(|Point { x, y }| format!("{},{}", x + SIDE / 2, y + SIDE / 2));
            let points = centres.collect::<Vec<_>>().join(" ");
            let dashes = if is_jump { r#"stroke-dasharray="3 5""# } else { r#"pathLength="1" stroke-dasharray="1 1""# };
            let effect = if is_jump { Effect::FadeIn } else { Effect::Draw };
            let animation =
                if is_animated { self.animation(effect, share(steps.start), share(steps.end)) } else { String::new() };
            self.add(&format!(r#"<polyline points="{points}" {dashes}>{animation}</polyline>"#));
        }
        self.add("</g>");
    }

    /// The marks come last, since each overlaps its neighbours.
    fn glyphs(&mut self) {
        self.add(r#"<g text-anchor="middle" font-size="15" font-weight="bold">"#);
        let cells: Vec<Cell> = self.window.cells().collect();
        for &cell in &cells {
            self.glyph(cell);
        }
        for &cell in &cells {
            self.mark(cell);
        }
        self.add("</g>");
    }

    fn glyph(&mut self, cell: Cell) {
        let Point { x, y } = self.corner(cell);
        let own = ink(self.scene.colour(self.scene.glyph(cell)));
        let colour = match self.scene.role(cell) {
            Role::Floor | Role::Wall => return,
            Role::Door(_) | Role::Start | Role::Goal => {
                self.add(&format!(r#"<rect x="{}" y="{}" width="18" height="18" rx="3" fill="{own}"/>"#, x + 1, y + 1));
                "#fff"
            }
            _ => own,
        };
        self.text(x + SIDE / 2, y + 15, &format!(r#"fill="{colour}""#), &escape(&self.scene.symbol(cell).to_string()));
    }

    fn mark(&mut self, cell: Cell) {
        let label = match self.window.marks.get(&cell) {
            None => return,
            Some(Mark::Missed(number)) => &number.to_string(),
            Some(Mark::InTheWay) => "!",
            Some(_) => "×",
        };
        let corner = self.corner(cell);
        let (x, y) = (corner.x + SIDE - 1, corner.y + 1);
        self.add(&format!(r##"<circle cx="{x}" cy="{y}" r="5.5" fill="{}" stroke="#fff"/>"##, ink(Colour::Alarm)));
        self.text(x, y + 3, r##"font-size="9" fill="#fff""##, label);
    }

    fn rulers(&mut self) {
        let numbered = |lines: &Range<usize>| {
            let every = if lines.end <= 20 { 1 } else { 5 };
            let numbers = (lines.start + 1..=lines.end).zip((MARGIN..).step_by(SIDE));
            numbers.filter(move |&(number, _)| number % every == 0 || number == 1)
        };
        self.add(r##"<g font-size="10" fill="#767c8a">"##);
        for (column, x) in numbered(&self.window.columns) {
            self.text(x + SIDE / 2, MARGIN - 7, r#"text-anchor="middle""#, &column.to_string());
        }
        for (row, y) in numbered(&self.window.rows) {
            self.text(MARGIN - 5, y + 14, r#"text-anchor="end""#, &row.to_string());
        }
        self.add("</g>");
    }

    /// Writes the legend between the margin and `right`, and gives the baseline of its last line.
    fn legend(&mut self, right: usize) -> usize {
        let with_ink = |LegendEntry { symbols, meaning, colour }| {
            (if colour == Colour::Wall { "■".into() } else { symbols }, meaning, ink(colour))
        };
        let mut entries: Vec<_> = self.window.tile_legend().map(with_ink).collect();
        if self.window.cells().any(|cell| self.scene.is_unreached(cell)) {
            entries.push(("■".into(), "not reached", UNREACHED));
        }
        if self.scene.route.is_some() {
            entries.push(("━".into(), "route", ink(Colour::Route)));
        }
        let mut at = Point { x: MARGIN, y: MARGIN + self.window.rows.len() * SIDE + 24 };
        for (symbols, meaning, colour) in entries {
            let length = (symbols.width() + 1 + meaning.width()) * LETTER;
            if at.x > MARGIN && at.x + length > right {
                at = Point { x: MARGIN, y: at.y + LINE };
            }
            let sample = format!(r#"<tspan fill="{colour}" font-weight="bold">{}</tspan>"#, escape(&symbols));
            self.text(at.x, at.y, r##"fill="#222""##, &format!("{sample} {}", escape(meaning)));
            at.x += length + 2 * LETTER;
        }
        at.y
    }

    /// Writes the legend and the captions, and gives the picture's far corner.
    fn captions(&mut self, captions: &[String]) -> Point {
        let width = (self.window.columns.len() * SIDE).max(70 * LETTER);
        let mut y = self.legend(MARGIN + width) + 8;
        for caption in captions.iter().chain(&self.window.crop_note()) {
            for line in wrap(caption, "", "  ", width / LETTER).lines() {
                y += LINE;
                self.text(MARGIN, y, r##"fill="#222" xml:space="preserve""##, &escape(line));
            }
        }
        Point { x: MARGIN + width + 16, y: y + 16 }
    }
}
