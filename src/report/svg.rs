//! A scene as a self-contained SVG. The picture is complete without its animation, which also begins with it whole.

use super::scene::{Colour, Scene, Window, strides};
use crate::diagnostic::words::clean;
use crate::model::{Cell, Role};
use std::fmt::Write;

/// Rows and columns drawn, unless the whole grid is asked for.
const MOST_CELLS: usize = 200;
/// Steps of a route, and parts that move on their own, beyond which a browser would struggle.
const MOST_STEPS: usize = 100_000;
const MOST_ANIMATED: usize = 200;

/// A cell's side, and the margin for rulers.
const SIDE: usize = 20;
const MARGIN: usize = 36;
/// The share of the animation for which the picture is whole, at its start and again at its end.
const PAUSE: f64 = 0.15;

const PAIRS: [&str; 12] = [
    "#d1342f", "#1173c9", "#d96b00", "#7a4fd1", "#00897b", "#d02f86", "#558b1b", "#3f51b5", "#9a5b2e", "#00838f",
    "#a23bb5", "#7f7a12",
];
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

/// An unbroken walk of one walker, or one jump.
struct Leg {
    /// The index of its first step.
    first: usize,
    is_jump: bool,
    corners: Vec<(usize, usize)>,
}

struct Canvas<'a> {
    scene: &'a Scene<'a>,
    window: Window,
    seconds: f64,
    body: String,
}

/// `captions` go under the grid, the first as its title.
pub fn svg(scene: &Scene, captions: &[String], whole: bool) -> String {
    let window = scene.window(if whole { (usize::MAX, usize::MAX) } else { (MOST_CELLS, MOST_CELLS) });
    let beats = if scene.rounds.is_empty() {
        scene.route.map_or(0, |route| route.steps.len()) as f64 / 6.0
    } else {
        scene.rounds.len() as f64
    };
    let mut canvas = Canvas { scene, window, seconds: (beats + 3.0).clamp(5.0, 20.0), body: String::new() };
    canvas.ground();
    canvas.route();
    canvas.rounds();
    canvas.glyphs();
    canvas.rulers();
    let (width, height) = canvas.captions(captions);
    let title = escape(captions.first().map_or("", String::as_str));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" \
         font-family=\"ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"13\">\n\
         <title>{title}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        canvas.body
    )
}

impl Canvas<'_> {
    fn add(&mut self, element: std::fmt::Arguments) {
        let _ = writeln!(self.body, "{element}");
    }

    /// A cell's top left corner, if it is in the window.
    fn corner(&self, cell: Cell) -> Option<(usize, usize)> {
        let at = (!cell.is_outside())
            .then(|| self.scene.case.grid.topology.coordinates(cell))
            .filter(|&at| self.window.contains(at))?;
        Some((MARGIN + (at.1 - self.window.columns.start) * SIDE, MARGIN + (at.0 - self.window.rows.start) * SIDE))
    }

    /// The outline of some cells, given in reading order, as a rectangle for each run of them.
    fn outline(&self, cells: impl Iterator<Item = Cell>) -> String {
        let corners: Vec<(usize, usize)> = cells.filter_map(|cell| self.corner(cell)).collect();
        let runs = corners.chunk_by(|left, right| (left.0 + SIDE, left.1) == *right);
        runs.map(|run| format!("M{} {}h{length}v{SIDE}h-{length}z", run[0].0, run[0].1, length = run.len() * SIDE))
            .collect()
    }

    fn ground(&mut self) {
        let scene = self.scene;
        let layers: [(&str, &dyn Fn(Cell) -> bool); 3] = [
            ("#f7f4ea", &|_| true),
            (UNREACHED, &|cell| scene.is_unreached(cell)),
            (ink(Colour::Wall), &|cell| scene.role(cell) == Role::Wall),
        ];
        for (fill, covers) in layers {
            let outline = self.outline(scene.cells(&self.window).filter(|&cell| covers(cell)));
            self.add(format_args!("<path fill=\"{fill}\" shape-rendering=\"crispEdges\" d=\"{outline}\"/>"));
        }
    }

    /// Changes an attribute from `hidden` to `shown` between two shares of the play. It is `shown` during the pauses.
    fn animation(&self, attribute: &str, (hidden, shown): (u8, u8), from: f64, to: f64) -> String {
        let [from, to] = [from, to].map(|share| PAUSE + 0.002 + share * (1.0 - 2.0 * PAUSE));
        format!(
            "<animate attributeName=\"{attribute}\" values=\"{shown};{shown};{hidden};{hidden};{shown};{shown}\" \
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
        for (number, group) in groups.enumerate() {
            let mut cells = group.concat();
            cells.sort_unstable();
            let (outline, turn) = (self.outline(cells.into_iter()), (number as f64 + 0.5) / count);
            let animation = self.animation("opacity", (1, 0), turn, turn + 0.4 / count);
            self.add(format_args!("<path fill=\"{UNREACHED}\" opacity=\"0\" shape-rendering=\"crispEdges\" d=\"{outline}\">{animation}</path>"));
        }
    }

    fn route(&mut self) {
        let Some(route) = self.scene.route else { return };
        let mut legs: Vec<Leg> = Vec::new();
        for (index, (from, step)) in strides(route).take(MOST_STEPS).enumerate() {
            let Some((from, to)) = self.corner(from).zip(self.corner(step.to)) else { continue };
            let is_jump = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)) > SIDE;
            match legs.last_mut() {
                Some(Leg { first, is_jump: false, corners })
                    if !is_jump && *first + corners.len() - 1 == index && corners.last() == Some(&from) =>
                {
                    corners.push(to)
                }
                _ => legs.push(Leg { first: index, is_jump, corners: vec![from, to] }),
            }
        }
        let (is_animated, steps) =
            (self.scene.rounds.is_empty() && legs.len() <= MOST_ANIMATED, route.steps.len().min(MOST_STEPS) as f64);
        let (colour, width) = (ink(Colour::Route), if self.scene.rounds.is_empty() { 4 } else { 2 });
        self.add(format_args!("<g fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" stroke-opacity=\".6\" stroke-linejoin=\"round\">"));
        for Leg { first, is_jump, corners } in legs {
            let points: Vec<String> =
                corners.iter().map(|(x, y)| format!("{},{}", x + SIDE / 2, y + SIDE / 2)).collect();
            let (dashes, attribute, values) = match is_jump {
                true => ("stroke-dasharray=\"3 5\"", "opacity", (0, 1)),
                false => ("pathLength=\"1\" stroke-dasharray=\"1 1\"", "stroke-dashoffset", (1, 0)),
            };
            let animation = is_animated.then(|| {
                self.animation(attribute, values, first as f64 / steps, (first + corners.len() - 1) as f64 / steps)
            });
            self.add(format_args!(
                "<polyline points=\"{}\" {dashes}>{}</polyline>",
                points.join(" "),
                animation.unwrap_or_default()
            ));
        }
        self.add(format_args!("</g>"));
    }

    fn glyphs(&mut self) {
        let (scene, alarm, mut marks) = (self.scene, ink(Colour::Alarm), String::new());
        self.add(format_args!("<g text-anchor=\"middle\" font-size=\"15\" font-weight=\"bold\">"));
        for cell in scene.cells(&self.window) {
            let Some((x, y)) = self.corner(cell) else { continue };
            let (role, mut colour) = (scene.role(cell), ink(scene.colour(scene.case.grid.glyph(cell))));
            if matches!(role, Role::Door(_) | Role::Start | Role::Goal) {
                self.add(format_args!(
                    "<rect x=\"{}\" y=\"{}\" width=\"18\" height=\"18\" rx=\"3\" fill=\"{colour}\"/>",
                    x + 1,
                    y + 1
                ));
                colour = "#fff";
            }
            if !matches!(role, Role::Floor | Role::Wall) {
                self.add(format_args!(
                    "<text x=\"{}\" y=\"{}\" fill=\"{colour}\">{}</text>",
                    x + SIDE / 2,
                    y + 15,
                    escape(&scene.symbol(cell).to_string())
                ));
            }
            let label = scene
                .labels
                .get(&cell)
                .map(|&(number, is_in_the_way)| if is_in_the_way { "!".into() } else { number.to_string() });
            if let Some(label) = label.or(scene.mark(cell).map(|_| "×".into())) {
                let (x, y) = (x + SIDE - 1, y + 1);
                let _ = writeln!(
                    marks,
                    "<circle cx=\"{x}\" cy=\"{y}\" r=\"5.5\" fill=\"{alarm}\" stroke=\"#fff\"/><text x=\"{x}\" y=\"{}\" font-size=\"9\" fill=\"#fff\">{label}</text>",
                    y + 3
                );
            }
        }
        self.add(format_args!("{marks}</g>"));
    }

    fn rulers(&mut self) {
        let numbered = |range: &std::ops::Range<usize>| {
            let every = if range.end <= 20 { 1 } else { 5 };
            range
                .clone()
                .zip((MARGIN..).step_by(SIDE))
                .filter(move |(index, _)| (index + 1) % every == 0 || *index == 0)
        };
        self.add(format_args!("<g font-size=\"10\" fill=\"#767c8a\">"));
        for (column, x) in numbered(&self.window.columns) {
            self.add(format_args!(
                "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\">{}</text>",
                x + SIDE / 2,
                MARGIN - 7,
                column + 1
            ));
        }
        for (row, y) in numbered(&self.window.rows) {
            self.add(format_args!(
                "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>",
                MARGIN - 5,
                y + 14,
                row + 1
            ));
        }
        self.add(format_args!("</g>"));
    }

    /// Writes the legend and the captions, and gives the picture's width and height.
    fn captions(&mut self, captions: &[String]) -> (usize, usize) {
        const LETTER: usize = 8;
        let (scene, right) = (self.scene, MARGIN + (self.window.columns.len() * SIDE).max(70 * LETTER));
        let (mut x, mut y) = (MARGIN, MARGIN + self.window.rows.len() * SIDE + 24);
        let tiles = scene.legend(&self.window).into_iter().map(|(glyphs, name, colour)| match colour {
            Colour::Wall => ("■".into(), name, ink(colour)),
            _ => (glyphs, name, ink(colour)),
        });
        let unreached = scene
            .cells(&self.window)
            .any(|cell| scene.is_unreached(cell))
            .then(|| ("■".to_string(), "not reached", UNREACHED));
        let route = scene.route.map(|_| ("━".to_string(), "route", ink(Colour::Route)));
        for (marks, meaning, colour) in tiles.chain(unreached).chain(route) {
            let length = (marks.chars().count() + 1 + meaning.chars().count()) * LETTER;
            if x > MARGIN && x + length > right {
                (x, y) = (MARGIN, y + 18);
            }
            self.add(format_args!("<text x=\"{x}\" y=\"{y}\" fill=\"#222\"><tspan fill=\"{colour}\" font-weight=\"bold\">{}</tspan> {}</text>", escape(&marks), escape(meaning)));
            x += length + 2 * LETTER;
        }
        y += 8;
        for caption in captions.iter().chain(&scene.crop_note(&self.window)) {
            for line in super::wrap(caption, "", "  ", (right - MARGIN) / LETTER).lines() {
                y += 18;
                self.add(format_args!(
                    "<text x=\"{MARGIN}\" y=\"{y}\" fill=\"#222\" xml:space=\"preserve\">{}</text>",
                    escape(line)
                ));
            }
        }
        (right + 16, y + 16)
    }
}
