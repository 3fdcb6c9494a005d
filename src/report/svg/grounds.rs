//! What an answer rests on, in an SVG: the edges of regions, the scale of a heat map, and the cells that matter.
//!
//! Each has a shape of its own, so none depends on colour.

use super::{Canvas, LETTER, LINE, MARGIN, Point, SIDE, escape, ink};
use crate::model::{Cell, Direction};
use crate::report::colour::{Colour, Rgb};
use crate::report::overlay::UNCOUNTED;
use crate::report::picture::meaning_of;
use crate::report::scene::Mark;
use std::collections::BTreeSet;
use unicode_width::UnicodeWidthStr;

const EDGE: &str = "#394050";
const COUNTED: &str = "#173f8a";
const CHANGED: &str = "#7a2fd1";
const VIA: &str = "#00897b";

/// In pixels: the bar of a heat map's scale, and a swatch of a region's colour.
const BAR: usize = 168;
const SWATCH: usize = 14;
const MOST_SWATCHES: usize = 6;

/// The shape of a mark, centred on a point. `None` for one that is an alarm.
pub fn badge(mark: Mark, Point { x, y }: Point) -> Option<String> {
    let (fill, outline) = match mark {
        Mark::Best => {
            let star = "m0-8 2.4 4.9 5.3.7-3.9 3.8 1 5.3-4.8-2.6-4.8 2.6 1-5.3-3.9-3.8 5.3-.7z";
            return Some(format!(
                r##"<path fill="#ffd21f" stroke="#222" stroke-linejoin="round" d="M{x} {y}{star}"/>"##
            ));
        }
        Mark::Waits => {
            return Some(format!(
                r##"<circle cx="{x}" cy="{y}" r="5.5" fill="#fff" stroke="{EDGE}"/><path fill="none" stroke="{EDGE}" d="M{x} {y}m0-4v4h3"/>"##
            ));
        }
        Mark::Changed => (CHANGED, "m0-6 6 11h-12z"),
        Mark::Via => (VIA, "m0-6 6 6-6 6-6-6z"),
        Mark::Counted => (COUNTED, "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z"),
        _ => return None,
    };
    Some(format!(r##"<path fill="{fill}" stroke="#fff" stroke-linejoin="round" d="M{x} {y}{outline}"/>"##))
}

impl Canvas<'_> {
    /// The sides of the cells in view at which `group` changes. A cell in no group has none of its own.
    fn edges<G: PartialEq>(&self, group: impl Fn(Cell) -> Option<G>) -> String {
        let (topology, width) = (self.scene.case.grid.topology, self.cell_width);
        let mut path = String::new();
        for cell in self.window.cells().filter(|&cell| group(cell).is_some()) {
            let Point { x, y } = self.corner(cell);
            for side in Direction::COMPASS {
                if topology.shift(cell, side.offset()).and_then(&group) != group(cell) {
                    path += &match side {
                        Direction::North => format!("M{x} {y}h{width}"),
                        Direction::South => format!("M{x} {}h{width}", y + SIDE),
                        Direction::West => format!("M{x} {y}v{SIDE}"),
                        Direction::East => format!("M{} {y}v{SIDE}", x + width),
                        Direction::Up | Direction::Down => continue,
                    };
                }
            }
        }
        path
    }

    fn stroke(&mut self, colour: &str, width: f64, path: &str) {
        if !path.is_empty() {
            self.add(&format!(
                r#"<path fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="square" d="{path}"/>"#
            ));
        }
    }

    pub(super) fn outlines(&mut self) {
        let scene = self.scene;
        if let Some(overlay) = scene.overlay.as_ref().filter(|overlay| overlay.regions().is_some()) {
            self.stroke(EDGE, 1.5, &self.edges(|cell| overlay.value(cell)));
        } else {
            self.stroke(COUNTED, 1.5, &self.edges(|cell| scene.counted.binary_search(&cell).ok().map(|_| ())));
        }
        for (mark, colour) in [(Mark::Best, "#222"), (Mark::Changed, CHANGED)] {
            let edges = self.edges(|cell| scene.is_marked(cell, mark).then_some(()));
            self.stroke("#fff", 4.0, &edges);
            self.stroke(colour, 2.0, &edges);
        }
    }

    /// Hatches the cells that are not reached. To fade them would falsify the scale.
    pub(super) fn hatching(&mut self) {
        let scene = self.scene;
        if scene.overlay.is_some() && self.window.cells().any(|cell| scene.is_unreached(cell)) {
            self.add(concat!(
                r#"<pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">"#,
                r##"<path d="M1 0v5" stroke="#394050" stroke-opacity=".35"/></pattern>"##
            ));
            self.fill("url(#hatch)", |cell| scene.is_unreached(cell));
        }
    }

    /// Writes the key to the field and the marks on a line of its own, if there are any. Gives the next baseline.
    pub(super) fn key(&mut self, baseline: usize) -> usize {
        let mut at = Point { x: MARGIN, y: baseline };
        self.scale(&mut at);
        for mark in BTreeSet::from_iter(self.window.marks.values().copied()) {
            if let Some(shape) = badge(mark, Point { x: at.x + LETTER, y: at.y - 4 }) {
                self.add(&shape);
                at.x += 2 * LETTER + 4;
                self.label(&mut at, meaning_of(mark), 2 * LETTER);
            }
        }
        if at.x == MARGIN { baseline } else { baseline + LINE + 4 }
    }

    fn label(&mut self, at: &mut Point, text: &str, gap: usize) {
        self.text(at.x, at.y, r##"fill="#222""##, &escape(text));
        at.x += text.width() * LETTER + gap;
        self.widest = self.widest.max(at.x);
    }

    fn swatches(&mut self, at: &mut Point, colours: &[Rgb], each: usize) {
        let (top, length) = (at.y - 11, colours.len() * each);
        for (colour, x) in colours.iter().zip((at.x..).step_by(each)) {
            self.add(&format!(
                r#"<path fill="{colour}" shape-rendering="crispEdges" d="M{x} {top}h{each}v13h-{each}z"/>"#
            ));
        }
        self.stroke(&ink(Colour::Plain), 0.6, &format!("M{} {top}h{length}v13h-{length}z", at.x));
        at.x += length + LETTER;
    }

    fn scale(&mut self, at: &mut Point) {
        let (Some(overlay), Some(scale)) = (&self.scene.overlay, self.window.scale) else { return };
        if overlay.regions().is_some() {
            self.swatches(at, &overlay.samples(scale, MOST_SWATCHES), SWATCH);
            self.label(at, overlay.name, 2 * LETTER);
            if self.window.has_uncounted_region() {
                self.swatches(at, &[UNCOUNTED], SWATCH);
                self.label(at, "not counted", 2 * LETTER);
            }
            return;
        }
        let colours = overlay.samples(scale, BAR / 7);
        self.label(at, overlay.name, 2 * LETTER);
        self.label(at, &scale.least.to_string(), LETTER);
        self.swatches(at, &colours, (BAR / colours.len()).min(SIDE));
        self.label(at, &scale.most.to_string(), 3 * LETTER);
    }
}
