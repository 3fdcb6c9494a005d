//! What Tiled's two formats share: how a layer's tiles are packed, and how objects lie on the grid.

use super::level::{Layer, Level, Position, Properties};
use super::malformed;
use super::shape::{Point, Shape};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::support::limits::MAX_MAP_CELLS;
use base64::Engine;
use std::io::Read;
use std::path::Path;

/// The high bits of a tile's number say how it is flipped and turned.
pub const FLIPS: u32 = 0xf000_0000;

pub struct Geometry {
    /// In pixels.
    cell: Point,
    is_isometric: bool,
    /// A tile's height over its width.
    slope: f64,
}

/// An object in pixels, before it is turned about its position and moved there.
pub struct Placed {
    pub shape: Shape,
    pub position: Point,
    /// Clockwise, in degrees.
    pub rotation: f64,
}

impl Geometry {
    pub fn new(path: &Path, orientation: &str, [width, height]: Point) -> Result<Self, Diagnostic> {
        if !(width > 0.0 && height > 0.0) {
            return Err(malformed(path, "its tiles have no size"));
        }
        match orientation {
            "orthogonal" | "oblique" => Ok(Self { cell: [width, height], is_isometric: false, slope: height / width }),
            // Tiled measures both axes of such a map in heights of a tile.
            "isometric" => Ok(Self { cell: [height, height], is_isometric: true, slope: height / width }),
            other => {
                let message = format!("the map is {}, so its cells do not lie in rows and columns", quote(other));
                Err(Diagnostic::new(Code::UnsupportedMap, message).advise("make it orthogonal or isometric"))
            }
        }
    }

    /// The outline of an object that shows a tile. `alignment` says which of its points is its position.
    pub fn tile_outline(&self, size: Point, alignment: &str) -> Shape {
        let usual = if self.is_isometric { "bottom" } else { "bottomleft" };
        let alignment = if matches!(alignment, "" | "unspecified") { usual } else { alignment };
        let share = |first: &str, last: &str| match (alignment.contains(first), alignment.contains(last)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        let [width, height] = [0, 1].map(|axis| if size[axis] > 0.0 { size[axis] } else { self.cell[axis] });
        if self.is_isometric {
            // Such a picture stands upright, on the cell whose lowest corner is the middle of its foot.
            let (across, down) =
                (width * (0.5 - share("left", "right")) * self.slope, height * (1.0 - share("top", "bottom")));
            return Shape::rectangle([down + across - self.cell[0], down - across - self.cell[1]], self.cell);
        }
        Shape::rectangle([-width * share("left", "right"), -height * share("top", "bottom")], [width, height])
    }

    /// `offset` is that of its layer and the groups around that, in pixels.
    pub fn in_cells(&self, Placed { shape, position, rotation }: Placed, offset: Point) -> Shape {
        let (sine, cosine) = rotation.to_radians().sin_cos();
        let shift = self.shift(offset);
        shape.mapped(|[x, y]| {
            let turned = [x * cosine - y * sine, x * sine + y * cosine];
            [0, 1].map(|axis| (turned[axis] + position[axis]) / self.cell[axis] + shift[axis])
        })
    }

    /// In an isometric map an offset is a height above the ground.
    fn shift(&self, offset: Point) -> Point {
        if self.is_isometric { [0.0; 2] } else { [0, 1].map(|axis| offset[axis] / self.cell[axis]) }
    }

    /// Where a tile of a layer with an offset is seen. It stays on its own cell unless it is moved more than half off that.
    pub fn moved(&self, position: Position, offset: Point) -> Position {
        let whole = self.shift(offset).map(|part| (part.signum() * (part.abs() - 0.5).ceil()) as i32);
        [0, 1].map(|axis| position[axis].saturating_add(whole[axis]))
    }
}

pub fn level(size: Option<[u32; 2]>, properties: Properties, layers: Vec<Layer>) -> Vec<Level> {
    vec![Level { name: None, size, properties, layers, word_for_class: "class" }]
}

/// The tiles' numbers in a stretch of base 64, but no more than one beyond those that are expected.
pub fn unpack(text: &str, compression: &str, expected: u64) -> Result<Vec<u32>, String> {
    let packed = base64::prelude::BASE64_STANDARD.decode(text.trim()).map_err(|error| error.to_string())?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(zstd::Decoder::new(&packed[..]).map_err(|error| error.to_string())?),
        other => return Err(format!("{} is no known compression", quote(other))),
    };
    let mut bytes = Vec::new();
    reader.take(4 * (expected.min(MAX_MAP_CELLS) + 1)).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

pub fn check_count(found: usize, expected: u64) -> Result<(), String> {
    match (found as u64).cmp(&expected) {
        _ if expected > MAX_MAP_CELLS => Err(format!("it has more than the {MAX_MAP_CELLS} cells that a map may have")),
        std::cmp::Ordering::Less => Err(format!("it has {found} cells, where its size calls for {expected}")),
        std::cmp::Ordering::Equal => Ok(()),
        std::cmp::Ordering::Greater => Err(format!("it has more than the {expected} cells that its size calls for")),
    }
}

pub fn bad_layer(path: &Path, layer: &str, reason: &str) -> Diagnostic {
    malformed(path, format!("in the layer {}, {reason}", quote(layer)))
}
