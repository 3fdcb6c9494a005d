//! Offsets between cells, and the directions in which they lead.

use enumset::EnumSetType;
use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Offset {
    pub layers: i64,
    pub rows: i64,
    pub columns: i64,
}

#[derive(Debug, EnumSetType, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "playground", derive(serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Direction {
    North,
    South,
    East,
    West,
    /// To the layer before.
    Up,
    Down,
}

/// A way that goes by the walker's facing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Forward,
    Right,
    Back,
    Left,
}

impl Offset {
    /// Within a layer.
    pub const fn new(rows: i64, columns: i64) -> Self {
        Self { layers: 0, rows, columns }
    }

    pub fn parts(self) -> [i64; 3] {
        [self.layers, self.rows, self.columns]
    }

    /// A part that overflows stays off any grid.
    pub fn times(self, factor: i64) -> Self {
        self.parts().map(|part| part.saturating_mul(factor)).into()
    }

    pub fn opposite(self) -> Self {
        self.times(-1)
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    /// How far it goes along the axis on which it goes farthest.
    pub fn span(self) -> u64 {
        self.parts().map(i64::unsigned_abs).into_iter().fold(0, u64::max)
    }

    /// The direction of an offset that goes straight, by any distance.
    #[inline]
    pub fn heading(self) -> Option<Direction> {
        match (self.layers, self.rows, self.columns) {
            (0, ..=-1, 0) => Some(Direction::North),
            (0, 1.., 0) => Some(Direction::South),
            (0, 0, 1..) => Some(Direction::East),
            (0, 0, ..=-1) => Some(Direction::West),
            (..=-1, 0, 0) => Some(Direction::Up),
            (1.., 0, 0) => Some(Direction::Down),
            _ => None,
        }
    }

    /// Every offset of at most `reach` rows and columns, but for zero.
    pub fn within(reach: i64) -> impl Iterator<Item = Self> {
        let square =
            (-reach..=reach).flat_map(move |rows| (-reach..=reach).map(move |columns| Self::new(rows, columns)));
        square.filter(|offset| !offset.is_zero())
    }

    /// A few offsets that lead every which way, for finding one that all of a set of steps make headway along.
    pub fn bearings() -> impl Iterator<Item = Self> {
        let flat = || Self::within(2).chain([Self::default()]);
        [0, -1, 1].into_iter().flat_map(move |layers| flat().map(move |offset| Self { layers, ..offset }))
    }

    /// The dot product: above 0 if the two lead the same way.
    pub fn dot(self, other: Self) -> i128 {
        self.parts().into_iter().zip(other.parts()).map(|(own, other)| i128::from(own) * i128::from(other)).sum()
    }
}

impl From<[i64; 3]> for Offset {
    fn from([layers, rows, columns]: [i64; 3]) -> Self {
        Self { layers, rows, columns }
    }
}

impl Add for Offset {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { layers: self.layers + other.layers, rows: self.rows + other.rows, columns: self.columns + other.columns }
    }
}

/// The smallest rectangle that holds some points, their layers aside.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    least: Offset,
    most: Offset,
}

impl Extent {
    pub fn around(points: impl Iterator<Item = Offset>) -> Option<Self> {
        points.map(|point| Self { least: point, most: point }).reduce(|one, other| Self {
            least: Offset::new(one.least.rows.min(other.least.rows), one.least.columns.min(other.least.columns)),
            most: Offset::new(one.most.rows.max(other.most.rows), one.most.columns.max(other.most.columns)),
        })
    }

    /// The Manhattan distance from a point to the rectangle.
    #[inline(always)]
    pub fn distance(self, point: Offset) -> u64 {
        let beyond = |at: i64, least: i64, most: i64| (least - at).max(at - most).max(0) as u64;
        beyond(point.rows, self.least.rows, self.most.rows)
            + beyond(point.columns, self.least.columns, self.most.columns)
    }
}

impl Direction {
    /// Those that a walker can face.
    pub const COMPASS: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];
    pub const SIX: [Self; 6] = [Self::North, Self::South, Self::East, Self::West, Self::Up, Self::Down];

    #[inline]
    pub fn offset(self) -> Offset {
        [[0, -1, 0], [0, 1, 0], [0, 0, 1], [0, 0, -1], [-1, 0, 0], [1, 0, 0]][self as usize].into()
    }

    #[inline]
    pub fn is_compass(self) -> bool {
        self < Self::Up
    }

    pub fn clockwise(self) -> Self {
        match self {
            Self::North => Self::East,
            Self::East => Self::South,
            Self::South => Self::West,
            Self::West => Self::North,
            Self::Up | Self::Down => self,
        }
    }

    pub fn turned(self, turn: Turn) -> Self {
        (0..turn as usize).fold(self, |direction, _| direction.clockwise())
    }

    /// How `{route}` spells a compass direction.
    pub fn letter(self) -> char {
        ['U', 'D', 'R', 'L', '?', '?'][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["north", "south", "east", "west", "up", "down"][self as usize]
    }
}

impl Turn {
    pub const NAMES: [(Self, &str); 4] =
        [(Self::Forward, "forward"), (Self::Right, "right"), (Self::Back, "back"), (Self::Left, "left")];
}
