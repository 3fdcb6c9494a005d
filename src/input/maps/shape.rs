//! The cells that an object lies on: those whose middles it covers, or failing any, the one that its own middle is on.

use super::level::Position;

pub type Point = [f64; 2];

/// In cells. An edge that runs through the middle of a cell does not cover it.
const MARGIN: f64 = 1e-3;

const ELLIPSE_CORNERS: usize = 48;

/// A line is followed in steps of this part of a cell.
const STEPS_PER_CELL: f64 = 4.0;

#[derive(Clone)]
pub struct Shape {
    pub corners: Vec<Point>,
    /// If not, it is a line through its corners.
    pub is_closed: bool,
}

impl Shape {
    pub fn rectangle([left, top]: Point, [width, height]: Point) -> Self {
        let (right, bottom) = (left + width, top + height);
        Self { corners: vec![[left, top], [right, top], [right, bottom], [left, bottom]], is_closed: true }
    }

    /// Within the rectangle of this size at the origin.
    pub fn ellipse([width, height]: Point) -> Self {
        let corner = |index: usize| {
            let (sine, cosine) = (std::f64::consts::TAU * index as f64 / ELLIPSE_CORNERS as f64).sin_cos();
            [width * (1.0 + cosine) / 2.0, height * (1.0 + sine) / 2.0]
        };
        Self { corners: (0..ELLIPSE_CORNERS).map(corner).collect(), is_closed: true }
    }

    pub fn mapped(self, map: impl Fn(Point) -> Point) -> Self {
        Self { corners: self.corners.into_iter().map(map).collect(), ..self }
    }

    fn ends(&self, axis: usize) -> [f64; 2] {
        let parts = || self.corners.iter().map(|corner| corner[axis]);
        [parts().reduce(f64::min).unwrap_or(0.0), parts().reduce(f64::max).unwrap_or(0.0)]
    }

    pub fn length(&self, axis: usize) -> f64 {
        let [least, most] = self.ends(axis);
        most - least
    }

    pub fn middle(&self) -> Position {
        [0, 1].map(|axis| (self.ends(axis).iter().sum::<f64>() / 2.0).floor() as i32)
    }

    /// About how many steps `cells` takes.
    pub fn work(&self) -> f64 {
        let [width, height] = [0, 1].map(|axis| 1.0 + self.length(axis));
        self.corners.len() as f64 * if self.is_closed { width * height } else { STEPS_PER_CELL * (width + height) }
    }

    /// By the even-odd rule.
    fn contains(&self, [x, y]: Point) -> bool {
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let crosses = |&(&[x0, y0], &[x1, y1]): &(&Point, &Point)| {
            (y0 > y) != (y1 > y) && x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)
        };
        edges.filter(crosses).count() % 2 == 1
    }

    pub fn cells(&self) -> Vec<Position> {
        let mut cells = if self.is_closed { self.covered() } else { self.crossed() };
        if cells.is_empty() {
            cells.push(self.middle());
        }
        cells
    }

    fn covered(&self) -> Vec<Position> {
        let [columns, rows] = [0, 1].map(|axis| self.ends(axis).map(|end| end.floor() as i32));
        let is_covered = |&[x, y]: &Position| {
            [-MARGIN, MARGIN].iter().all(|margin| self.contains([x, y].map(|part| f64::from(part) + 0.5 + margin)))
        };
        (rows[0]..=rows[1]).flat_map(|y| (columns[0]..=columns[1]).map(move |x| [x, y])).filter(is_covered).collect()
    }

    fn crossed(&self) -> Vec<Position> {
        let mut cells = Vec::new();
        for pair in self.corners.windows(2) {
            let [from, to] = [pair[0], pair[1]];
            let steps = ((to[0] - from[0]).hypot(to[1] - from[1]) * STEPS_PER_CELL).ceil().max(1.0);
            for step in 0..steps as u64 {
                let share = (step as f64 + 0.5) / steps;
                cells.push([0, 1].map(|axis| (from[axis] + share * (to[axis] - from[axis])).floor() as i32));
            }
        }
        cells.dedup();
        cells
    }
}
