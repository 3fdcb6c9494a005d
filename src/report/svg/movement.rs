//! What moves in an SVG besides the route: boxes, the way that a walker faces, and its steps between layers.

use super::route::POINTER;
use super::{Canvas, MOST_ANIMATED, MOST_STEPS, PAUSE, Point, SIDE, ink};
use crate::model::{Cell, Direction};
use crate::report::boxes::Track;
use crate::report::colour::Colour;
use crate::report::scene::{Piece, steps_from};

const TARGET_GROUND: &str = "#f6d9f2";
const BOX_EDGE: &str = "#5a3410";

/// An arrowhead about the origin that points east, and a wedge that sticks out of a cell on that side.
const ARROWHEAD: &str = "M3 0-3 4v-8z";
const WEDGE: &str = "M12 0 5 5v-10z";

fn angle(direction: Direction) -> i32 {
    match direction {
        Direction::East => 0,
        Direction::South | Direction::Down => 90,
        Direction::West => 180,
        Direction::North | Direction::Up => 270,
    }
}

impl Canvas<'_> {
    pub(super) fn centre(&self, cell: Cell) -> Point {
        let Point { x, y } = self.corner(cell);
        Point { x: x + self.cell_width / 2, y: y + SIDE / 2 }
    }

    fn pointer(&mut self, shape: &str, Point { x, y }: Point, direction: Direction, fill: &str) {
        self.add(&format!(
            r##"<path fill="{fill}" stroke="#fff" stroke-width=".6" transform="translate({x} {y}) rotate({})" d="{shape}"/>"##,
            angle(direction)
        ));
    }

    pub(super) fn targets(&mut self) {
        let scene = self.scene;
        for cell in Vec::from_iter(self.window.cells().filter(|&cell| scene.is_target(cell))) {
            let Point { x, y } = self.centre(cell);
            let edge = ink(Colour::Goal);
            self.add(&format!(r#"<circle cx="{x}" cy="{y}" r="8" fill="{TARGET_GROUND}" stroke="{edge}"/>"#));
        }
    }

    /// Where each box began, and an arrow for each push.
    pub(super) fn tracks(&mut self) {
        let (topology, colour) = (self.scene.case.grid.topology, ink(Colour::Box));
        for Track { cells, .. } in &self.scene.boxes.tracks {
            if self.window.contains(cells[0]) {
                let Point { x, y } = self.centre(cells[0]);
                self.add(&format!(
                    r#"<path fill="none" stroke="{colour}" stroke-width="1.5" stroke-dasharray="3 2" d="M{} {}h16v16h-16z"/>"#,
                    x - 8,
                    y - 8
                ));
            }
            for pair in cells.windows(2).take(MOST_STEPS) {
                if !pair.iter().all(|&cell| self.window.contains(cell)) {
                    continue;
                }
                let (from, to) = (self.centre(pair[0]), self.centre(pair[1]));
                let offset = topology.offset_between(pair[0], pair[1]);
                let dashes = if offset.layers == 0 { "" } else { r#" stroke-dasharray="2 4""# };
                self.add(&format!(
                    r#"<path stroke="{colour}" stroke-width="2" stroke-linecap="round"{dashes} d="M{} {}L{} {}"/>"#,
                    from.x, from.y, to.x, to.y
                ));
                if let Some(heading) = offset.heading().filter(|heading| heading.is_compass()) {
                    let third = |from: usize, to: usize| (2 * from + to) / 3;
                    self.pointer(ARROWHEAD, Point { x: third(from.x, to.x), y: third(from.y, to.y) }, heading, &colour);
                }
            }
        }
    }

    /// Each where it ends. In the animation it comes there along its track.
    pub(super) fn boxes(&mut self) {
        let boxes = &self.scene.boxes;
        let is_animated = boxes.tracks.len() <= MOST_ANIMATED
            && self.scene.route.is_some_and(|route| route.steps.len() <= MOST_STEPS);
        for &cell in &boxes.now {
            if !self.window.contains(cell) {
                continue;
            }
            let is_its_own = |track: &&Track| track.cells.last() == Some(&cell);
            let track = if is_animated { boxes.tracks.iter().find(is_its_own) } else { None };
            let motion = track.map(|track| self.motion(track, cell)).unwrap_or_default();
            let fill = ink(if self.scene.piece(cell) == Some(Piece::BoxOnTarget) { Colour::Goal } else { Colour::Box });
            let tick = if self.scene.is_target(cell) { "m-4 0 3 3 5-6" } else { "m-5-5 10 10m0-10-10 10" };
            let Point { x, y } = self.centre(cell);
            self.add(&format!(
                r##"<g><rect x="{}" y="{}" width="16" height="16" rx="2" fill="{fill}" stroke="{BOX_EDGE}"/><path fill="none" stroke="#fff" stroke-width="1.5" d="M{x} {y}{tick}"/>{motion}</g>"##,
                x - 8,
                y - 8
            ));
        }
    }

    /// It is empty for a box that is ever out of view.
    fn motion(&self, Track { cells, steps }: &Track, end: Cell) -> String {
        let Some(route) = self.scene.route.filter(|_| cells.iter().all(|&cell| self.window.contains(cell))) else {
            return String::new();
        };
        let time = |step: usize| PAUSE + 0.002 + step as f64 / route.steps.len() as f64 * (1.0 - 2.0 * PAUSE);
        let mut frames = vec![(0.0, end), (PAUSE, end), (PAUSE + 0.001, cells[0])];
        for (pair, &step) in cells.windows(2).zip(steps) {
            frames.extend([(time(step), pair[0]), (time(step + 1), pair[1])]);
        }
        frames.push((1.0, end));
        let shift = |&(_, cell): &(f64, Cell)| {
            let (at, end) = (self.corner(cell), self.corner(end));
            format!("{} {}", at.x as i64 - end.x as i64, at.y as i64 - end.y as i64)
        };
        format!(
            r#"<animateTransform attributeName="transform" type="translate" values="{}" keyTimes="{}" dur="{:.1}s" repeatCount="indefinite"/>"#,
            frames.iter().map(shift).collect::<Vec<_>>().join(";"),
            frames.iter().map(|(time, _)| format!("{time:.5}")).collect::<Vec<_>>().join(";"),
            self.seconds
        )
    }

    /// A wedge for the facing at each end of a route, and a triangle where it leaves a layer.
    pub(super) fn pointers(&mut self) {
        let (scene, topology) = (self.scene, self.scene.case.grid.topology);
        for &(cell, facing) in &scene.end_facings {
            if self.window.contains(cell) {
                self.pointer(WEDGE, self.centre(cell), facing, POINTER);
            }
        }
        let Some(route) = scene.route.filter(|_| topology.is_layered()) else { return };
        for (from, step) in steps_from(route).take(MOST_STEPS) {
            if self.window.contains(from) && !step.to.is_outside() {
                let Point { x, y } = self.corner(from);
                match topology.offset_between(from, step.to).layers {
                    0 => {}
                    ..0 => self.pointer("M5 0-4 5v-10z", Point { x: x + 3, y: y + 4 }, Direction::Up, POINTER),
                    1.. => self.pointer("M5 0-4 5v-10z", Point { x: x + 3, y: y + SIDE - 4 }, Direction::Down, POINTER),
                }
            }
        }
    }

    /// The legend's samples, meanings and colours for these.
    pub(super) fn movement_legend(&self) -> Vec<(String, String, String)> {
        let mut entries = Vec::new();
        for piece in self.window.pieces() {
            let sample = if piece == Piece::BoxOrigin { "□" } else { "■" };
            entries.push((sample.into(), piece.meaning().into(), ink(piece.colour())));
        }
        if !self.scene.boxes.tracks.is_empty() {
            entries.push(("→".into(), "push".into(), ink(Colour::Box)));
        }
        if self.scene.end_facings.iter().any(|&(cell, _)| self.window.contains(cell)) {
            entries.push(("▶".into(), "facing".into(), POINTER.into()));
        }
        if self.window.has_climb() {
            entries.push(("▲ ▼".into(), "up, down".into(), POINTER.into()));
        }
        entries
    }
}
