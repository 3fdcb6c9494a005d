//! Tiled's XML maps, tilesets and templates, as the `tiled` crate reads them.

use super::level::{Label, Layer, Level, Position, Properties};
use super::shape::{Point, Shape};
use super::tiled::{Geometry, Placed, level};
use super::tmj::{self, Template, Tileset};
use super::vetting::vetted;
use super::{has_extension, malformed, unreadable};
use crate::diagnostic::Diagnostic;
use crate::support::limits::MAX_NESTING;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::io::{self, Cursor};
use std::path::Path;
use std::rc::Rc;
use tiled::{
    ChunkData, DefaultResourceCache, LayerTile, LayerType, Loader, ObjectShape, PropertyValue, ResourceReader,
    TileLayer,
};

/// The crate reads no JSON. It is given this in place of such a tileset, whose classes are then looked up apart.
const BLANK_TILESET: &str = r#"<tileset name="" tilewidth="1" tileheight="1" tilecount="0" columns="0"></tileset>"#;

/// What is known of each of the crate's tilesets, by its address.
#[derive(Default)]
struct Tilesets(FxHashMap<*const tiled::Tileset, Tileset>);

struct Walker<'a> {
    geometry: &'a Geometry,
    tilesets: Tilesets,
    layers: Vec<Layer>,
}

pub fn read(path: &Path) -> Result<Vec<Level>, Diagnostic> {
    let map = loader(path, vetted(path)?).load_tmx_map(path).map_err(|error| failure(path, error))?;
    let geometry = Geometry::new(path, &map.orientation.to_string(), [map.tile_width, map.tile_height].map(f64::from))?;
    let mut walker = Walker { geometry: &geometry, tilesets: Tilesets::default(), layers: Vec::new() };
    walker.walk(map.layers().collect(), [0.0; 2])?;
    Ok(level((!map.infinite()).then_some([map.width, map.height]), properties(&map.properties), walker.layers))
}

pub fn read_tileset(path: &Path) -> Result<Tileset, Diagnostic> {
    Ok(labels_of(&loader(path, vetted(path)?).load_tsx_tileset(path).map_err(|error| failure(path, error))?))
}

/// The crate reads a template only for a map, so it is given one with a single object.
pub fn read_template(path: &Path, geometry: &Geometry) -> Result<Template, Diagnostic> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let map = format!(
        r#"<map version="1.0" orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1"><objectgroup><object template="{}"/></objectgroup></map>"#,
        quick_xml::escape::escape(&name)
    );
    let holder = path.with_extension("");
    let map = loader(&holder, map.into()).load_tmx_map(&holder).map_err(|error| failure(path, error))?;
    let object = map.layers().find_map(|layer| layer.as_object_layer()?.get_object(0)).expect("it was put there");
    let (placed, [label, tile_label]) =
        Walker { geometry, tilesets: Tilesets::default(), layers: Vec::new() }.object(&object)?;
    Ok(Template { label, tile_label, shape: placed.shape, rotation: placed.rotation })
}

/// `first` has been read already. The crate keeps what it has loaded, so a file that is asked for again and again is inside itself.
fn loader(first: &Path, text: Vec<u8>) -> Loader<DefaultResourceCache, impl ResourceReader + use<>> {
    let (first, text, seen) = (first.to_owned(), RefCell::new(Some(text)), RefCell::new(Vec::new()));
    Loader::with_reader(move |path: &Path| {
        let whole = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut seen = seen.borrow_mut();
        seen.push(whole.clone());
        if seen.iter().filter(|&known| *known == whole).count() > MAX_NESTING {
            return Err(malformed(path, "it refers to itself"));
        }
        Ok(Cursor::new(match text.borrow_mut().take_if(|_| path == first) {
            Some(text) => text,
            None if is_json(path) && !has_extension(path, "tj") => BLANK_TILESET.into(),
            None if is_json(path) => {
                return Err(unreadable(path, &io::Error::other("an XML map needs its templates as .tx")));
            }
            None => vetted(path)?,
        }))
    })
}

pub fn is_json(path: &Path) -> bool {
    ["tsj", "tj", "json"].iter().any(|extension| has_extension(path, extension))
}

fn failure(path: &Path, error: tiled::Error) -> Diagnostic {
    match error {
        tiled::Error::ResourceLoadingError { err, .. } => match err.downcast::<Diagnostic>() {
            Ok(own) => own.advise(format!("{} needs it", path.display())),
            Err(other) => malformed(path, other),
        },
        tiled::Error::InvalidEncodingFormat { encoding: None, .. } => {
            malformed(path, "its tiles are in a format that is deprecated")
                .advise("set the map's Tile Layer Format to CSV")
        }
        error => malformed(path, error),
    }
}

fn properties(all: &tiled::Properties) -> Properties {
    let text = |value: &PropertyValue| match value {
        PropertyValue::StringValue(text) => Some(text.clone()),
        PropertyValue::IntValue(number) => Some(number.to_string()),
        PropertyValue::FloatValue(number) => Some(number.to_string()),
        PropertyValue::BoolValue(truth) => Some(u8::from(*truth).to_string()),
        _ => None,
    };
    let mut properties: Properties =
        all.iter().filter_map(|(name, value)| Some((name.clone(), text(value)?))).collect();
    properties.sort();
    properties
}

fn labels_of(tileset: &tiled::Tileset) -> Tileset {
    let labels =
        tileset.tiles().map(|(id, tile)| (id, Rc::new(Label::new(&tile.user_type, &properties(&tile.properties)))));
    Tileset { labels: labels.collect(), alignment: tileset.object_alignment.to_string(), ..Tileset::default() }
}

impl Tilesets {
    fn get(&mut self, tileset: &tiled::Tileset) -> Result<&Tileset, Diagnostic> {
        Ok(match self.0.entry(std::ptr::from_ref(tileset)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) if is_json(&tileset.source) => new.insert(tmj::read_tileset(&tileset.source)?),
            Entry::Vacant(new) => new.insert(labels_of(tileset)),
        })
    }
}

impl Walker<'_> {
    fn walk(&mut self, layers: Vec<tiled::Layer>, outer: Point) -> Result<(), Diagnostic> {
        for source in layers {
            let offset = [outer[0] + f64::from(source.offset_x), outer[1] + f64::from(source.offset_y)];
            let mut layer = Layer { name: source.name.clone(), ..Layer::default() };
            match source.layer_type() {
                LayerType::Group(group) => self.walk(group.layers().collect(), offset)?,
                LayerType::Tiles(tiles) => {
                    for (position, tile) in tiles_of(&tiles) {
                        let label = self.tilesets.get(tile.get_tileset())?.label(tile.id());
                        layer.tiles.push((self.geometry.moved(position, offset), label));
                    }
                }
                LayerType::Objects(objects) => {
                    for object in objects.objects() {
                        let (placed, [label, tile_label]) = self.object(&object)?;
                        layer.objects.push((self.geometry.in_cells(placed, offset), label.or(&tile_label).into()));
                    }
                }
                LayerType::Image(_) => {}
            }
            self.layers.push(layer);
        }
        Ok(())
    }

    /// With its own label, and its tile's.
    fn object(&mut self, object: &tiled::Object) -> Result<(Placed, [Label; 2]), Diagnostic> {
        let through = |points: &[(f32, f32)], is_closed: bool| Shape {
            corners: points.iter().map(|&(x, y)| [x.into(), y.into()]).collect(),
            is_closed,
        };
        let (label, mut tile_label) =
            (Label::new(&object.user_type, &properties(&object.properties)), Label::default());
        let shape = match (&object.shape, object.get_tile()) {
            (&ObjectShape::Rect { width, height }, Some(tile)) => {
                let tileset = self.tilesets.get(tile.get_tileset())?;
                tile_label = Label::clone(&tileset.label(tile.id()));
                self.geometry.tile_outline([width.into(), height.into()], &tileset.alignment)
            }
            (
                &(ObjectShape::Rect { width, height }
                | ObjectShape::Capsule { width, height }
                | ObjectShape::Text { width, height, .. }),
                _,
            ) => Shape::rectangle([0.0; 2], [width.into(), height.into()]),
            (&ObjectShape::Ellipse { width, height }, _) => Shape::ellipse([width.into(), height.into()]),
            (ObjectShape::Polygon { points }, _) => through(points, true),
            (ObjectShape::Polyline { points }, _) => through(points, false),
            (ObjectShape::Point(..), _) => Shape::rectangle([0.0; 2], [0.0; 2]),
        };
        Ok((
            Placed { shape, position: [object.x.into(), object.y.into()], rotation: object.rotation.into() },
            [label, tile_label],
        ))
    }
}

/// In reading order, at least within a chunk.
fn tiles_of<'map>(layer: &TileLayer<'map>) -> Vec<(Position, LayerTile<'map>)> {
    let mut areas: Vec<(Position, [u32; 2])> = match layer {
        TileLayer::Finite(finite) => vec![([0, 0], [finite.width(), finite.height()])],
        TileLayer::Infinite(infinite) => {
            let size = [ChunkData::WIDTH, ChunkData::HEIGHT];
            infinite.chunks().map(|((x, y), _)| ([x * size[0] as i32, y * size[1] as i32], size)).collect()
        }
    };
    areas.sort_unstable_by_key(|&([x, y], _)| [y, x]);
    let positions = areas.into_iter().flat_map(|([left, top], [width, height])| {
        (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| [left + x, top + y]))
    });
    positions.filter_map(|position @ [x, y]| Some((position, layer.get_tile(x, y)?))).collect()
}
