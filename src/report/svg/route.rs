//! A route in an SVG: its line, arrowheads for its direction, and the order of its pickups.

use super::{Canvas, Effect, MOST_ANIMATED, MOST_STEPS, Point, SIDE};
use crate::model::{Cell, Role, Route};
use crate::report::colour::Rgb;
use crate::report::scene::steps_from;
use crate::report::window::TextWidth;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A route takes the first of these that stands out from the tiles' own colours.
pub const ROUTES: [Rgb; 3] = [Rgb([0x00, 0xa3, 0xc4]), Rgb([0xff, 0x2d, 0x95]), Rgb([0xff, 0xb3, 0x00])];

/// A band that lets a field's colours through would be muddy, so this one is pale and hides them.
const ROUTE_UNDER_VALUES: Rgb = Rgb([0xa8, 0xe6, 0xf4]);

pub const POINTER: &str = "#0b5566";

const STEPS_PER_ARROWHEAD: usize = 3;
const MOST_NUMBERED: usize = 99;

/// In pixels: how far to its right an arrowhead lies, where the route also comes back.
const LANE: f64 = 4.5;

/// An unbroken walk of one walker, or one jump.
struct Leg {
    steps: Range<usize>,
    is_jump: bool,
    /// It is a jump to another layer.
    is_climb: bool,
    corners: Vec<Point>,
}

impl Canvas<'_> {
    pub(super) fn route_colour(&self) -> Rgb {
        if self.scene.overlay.is_some() && self.scene.writes_values {
            return ROUTE_UNDER_VALUES;
        }
        let grounds = || self.scene.table.tiles.iter().filter(|tile| !tile.blocks).filter_map(|tile| tile.colour);
        let stands_out = |colour: &Rgb| grounds().all(|ground| !colour.is_like(Rgb(ground)));
        ROUTES.into_iter().find(stands_out).unwrap_or(ROUTES[0])
    }

    fn legs(&self, route: &Route) -> Vec<Leg> {
        let mut legs: Vec<Leg> = Vec::new();
        for (index, (from, step)) in steps_from(route).take(MOST_STEPS).enumerate() {
            if !self.window.contains(from) || !self.window.contains(step.to) {
                continue;
            }
            let offset = self.scene.case.grid.topology.offset_between(from, step.to);
            let (is_jump, is_climb) = (offset.span() > 1 || offset.layers != 0, offset.layers != 0);
            let [from, to] = [from, step.to].map(|cell| self.corner(cell));
            match legs.last_mut() {
                Some(leg)
                    if !leg.is_jump && !is_jump && leg.steps.end == index && leg.corners.last() == Some(&from) =>
                {
                    leg.steps.end += 1;
                    leg.corners.push(to);
                }
                _ => legs.push(Leg { steps: index..index + 1, is_jump, is_climb, corners: vec![from, to] }),
            }
        }
        legs
    }

    pub(super) fn route(&mut self) {
        let Some(route) = self.scene.route else { return };
        let legs = self.legs(route);
        let is_animated = self.scene.rounds.is_empty() && legs.len() <= MOST_ANIMATED;
        let share = |steps: usize| steps as f64 / route.steps.len().min(MOST_STEPS) as f64;
        let colour = self.route_colour();
        let (width, opacity) = match self.window.text_width {
            // A thin line would strike the texts out, so they lie on a pale band.
            _ if self.scene.overlay.is_some() && self.scene.writes_values => (14, ".95"),
            _ if self.scene.overlay.is_some() => (6, "1"),
            TextWidth::Columns(_) => (14, ".35"),
            TextWidth::Glyph if self.crosses_terrain(route) => (14, ".3"),
            TextWidth::Glyph if self.scene.rounds.is_empty() => (4, ".6"),
            TextWidth::Glyph => (2, ".6"),
        };
        self.add(&format!(
            r#"<g fill="none" stroke="{colour}" stroke-width="{width}" stroke-opacity="{opacity}" stroke-linejoin="round">"#
        ));
        for Leg { steps, is_jump, is_climb, corners } in legs {
            let centres = corners.iter().map(|Point { x, y }| format!("{},{}", x + self.cell_width / 2, y + SIDE / 2));
            let points = centres.collect::<Vec<_>>().join(" ");
            let dashes = if is_jump { r#"stroke-dasharray="3 5""# } else { r#"pathLength="1""# };
            let effect = if is_jump { Effect::FadeIn } else { Effect::Draw };
            let animation =
                if is_animated { self.animation(effect, share(steps.start), share(steps.end)) } else { String::new() };
            if let (true, &[from, to]) = (is_climb, &corners[..]) {
                // A straight line would seem to run through the cells between.
                let centre = |Point { x, y }| format!("{} {}", x + self.cell_width / 2, y + SIDE / 2);
                let bend =
                    centre(Point { x: from.x.midpoint(to.x), y: from.y.midpoint(to.y).saturating_sub(2 * SIDE) });
                let path = format!("M{}Q{bend} {}", centre(from), centre(to));
                self.add(&format!(
                    r#"<path stroke-width="1.5" stroke-opacity="1" {dashes} d="{path}">{animation}</path>"#
                ));
                continue;
            }
            self.add(&format!(r#"<polyline points="{points}" {dashes}>{animation}</polyline>"#));
        }
        self.add("</g>");
    }

    /// They lie on the edges between cells, where they hide no glyph.
    pub(super) fn arrowheads(&mut self) {
        let Some(route) = self.scene.route else { return };
        let topology = self.scene.case.grid.topology;
        let steps = steps_from(route).take(MOST_STEPS).map(|(from, step)| (from, step.to));
        let is_drawn = |&(from, to): &(Cell, Cell)| {
            from != to
                && self.window.contains(from)
                && self.window.contains(to)
                && topology.offset_between(from, to).layers == 0
        };
        let steps: Vec<(Cell, Cell)> = steps.filter(is_drawn).collect();
        let taken: FxHashSet<(Cell, Cell)> = steps.iter().copied().collect();
        let mut path = String::new();
        for (index, &(from, to)) in steps.iter().enumerate() {
            if index % STEPS_PER_ARROWHEAD != 0 && topology.offset_between(from, to).span() == 1 {
                continue;
            }
            let [start, end] = [from, to].map(|cell| self.centre(cell)).map(|at| [at.x as f64, at.y as f64]);
            let length = (end[0] - start[0]).hypot(end[1] - start[1]);
            let [x, y] = [0, 1].map(|axis| (end[axis] - start[axis]) / length);
            let aside = if taken.contains(&(to, from)) { LANE } else { 0.0 };
            // It is half a cell short of where the step lands, however long that is.
            let back = (length / 2.0).min(self.cell_width.max(SIDE) as f64 * 0.71);
            let corner = |along: f64, across: f64| {
                let (along, across) = (along - back, across + aside);
                format!("{:.0} {:.0}", end[0] + along * x - across * y, end[1] + along * y + across * x)
            };
            path += &format!("M{}L{}L{}z", corner(3.0, 0.0), corner(-3.0, 3.0), corner(-3.0, -3.0));
        }
        if !path.is_empty() {
            self.add(&format!(
                r##"<path class="direction" fill="{POINTER}" stroke="#fff" stroke-width=".5" d="{path}"/>"##
            ));
        }
    }

    /// At the bottom left of each cell, as marks are at the top right.
    pub(super) fn pickup_numbers(&mut self) {
        for (&cell, number) in self.scene.pickups.iter().zip(1..=MOST_NUMBERED) {
            if self.window.contains(cell) {
                let corner = self.corner(cell);
                let (x, y) = (corner.x + 1, corner.y + SIDE - 1);
                self.add(&format!(r##"<circle cx="{x}" cy="{y}" r="5.5" fill="#fff" stroke="{POINTER}"/>"##));
                let size = if number < 10 { 9 } else { 7 };
                self.text(x, y + 3, &format!(r#"font-size="{size}" fill="{POINTER}""#), &number.to_string());
            }
        }
    }

    /// Whether the route runs over cells whose texts are their costs or heights.
    fn crosses_terrain(&self, route: &Route) -> bool {
        let is_written =
            |cell: Cell| matches!(self.scene.role(cell), Role::Floor | Role::Terrain) && !self.scene.is_plain(cell);
        route.cells().take(MOST_STEPS).any(|cell| self.window.contains(cell) && is_written(cell))
    }
}
