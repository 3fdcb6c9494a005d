//! Tiled's JSON maps, tilesets and templates.

use super::level::{Label, Layer, Level, Properties};
use super::shape::{Point, Shape};
use super::tiled::{FLIPS, Geometry, Placed, bad_layer, check_count, level, unpack};
use super::{json_text, malformed, read_json, tmx};
use crate::diagnostic::Diagnostic;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Default)]
pub struct Tileset {
    /// By a tile's number within it.
    pub labels: FxHashMap<u32, Rc<Label>>,
    pub alignment: String,
    pub no_label: Rc<Label>,
}

#[derive(Clone)]
pub struct Template {
    pub label: Label,
    /// That of its tile, which an object may replace with another.
    pub tile_label: Label,
    pub shape: Shape,
    pub rotation: f64,
}

#[derive(Deserialize)]
struct MapFile {
    width: u32,
    height: u32,
    tilewidth: f64,
    tileheight: f64,
    orientation: Option<String>,
    #[serde(default)]
    infinite: bool,
    layers: Vec<LayerEntry>,
    #[serde(default)]
    tilesets: Vec<TilesetEntry>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LayerEntry {
    name: String,
    offsetx: f64,
    offsety: f64,
    compression: String,
    #[serde(flatten)]
    whole: Chunk,
    chunks: Vec<Chunk>,
    objects: Vec<Object>,
    layers: Vec<LayerEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    x: i32,
    y: i32,
    width: u32,
    height: u32,
    data: Option<Data>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a layer's `data` is neither the numbers of tiles nor base 64")]
enum Data {
    Numbers(Vec<u32>),
    Packed(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TilesetEntry {
    firstgid: u32,
    source: Option<PathBuf>,
    objectalignment: String,
    tiles: Vec<Classed>,
}

/// Tiled 1.9 wrote `class`, where others write `type`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Classed {
    id: u32,
    class: String,
    r#type: String,
    properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    #[serde(flatten)]
    classed: Classed,
    template: Option<PathBuf>,
    gid: Option<u32>,
    x: f64,
    y: f64,
    width: Option<f64>,
    height: Option<f64>,
    rotation: Option<f64>,
    ellipse: bool,
    polygon: Option<Vec<Corner>>,
    polyline: Option<Vec<Corner>>,
}

#[derive(Deserialize)]
struct Corner {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: serde_json::Value,
}

#[derive(Deserialize)]
struct TemplateFile {
    object: Object,
    tileset: Option<TilesetEntry>,
}

/// A map or a template, with the tilesets that its tiles' numbers go by.
struct Walker<'a> {
    path: &'a Path,
    geometry: &'a Geometry,
    /// Each with the number of its first tile, in order.
    tilesets: Vec<(u32, Tileset)>,
    templates: FxHashMap<PathBuf, Template>,
    layers: Vec<Layer>,
}

pub fn read(path: &Path) -> Result<Vec<Level>, Diagnostic> {
    let map: MapFile = read_json(path)?;
    let geometry =
        Geometry::new(path, map.orientation.as_deref().unwrap_or("orthogonal"), [map.tilewidth, map.tileheight])?;
    let mut walker = Walker::new(path, &geometry, map.tilesets)?;
    walker.walk(map.layers, [0.0; 2])?;
    Ok(level((!map.infinite).then_some([map.width, map.height]), properties(&map.properties), walker.layers))
}

pub fn read_tileset(path: &Path) -> Result<Tileset, Diagnostic> {
    if tmx::is_json(path) { read_json(path).map(TilesetEntry::labels) } else { tmx::read_tileset(path) }
}

fn read_template(path: &Path, geometry: &Geometry) -> Result<Template, Diagnostic> {
    if !tmx::is_json(path) {
        return tmx::read_template(path, geometry);
    }
    let TemplateFile { object, tileset } = read_json(path)?;
    let (placed, [label, tile_label]) =
        Walker::new(path, geometry, Vec::from_iter(tileset))?.object(Object { template: None, ..object })?;
    Ok(Template { label, tile_label, shape: placed.shape, rotation: placed.rotation })
}

fn properties(all: &[Property]) -> Properties {
    all.iter().filter_map(|Property { name, value }| Some((name.clone(), json_text(value)?))).collect()
}

impl Tileset {
    pub fn label(&self, id: u32) -> Rc<Label> {
        self.labels.get(&id).unwrap_or(&self.no_label).clone()
    }
}

impl Classed {
    fn label(&self) -> Label {
        Label::new(if self.r#type.is_empty() { &self.class } else { &self.r#type }, &properties(&self.properties))
    }
}

impl TilesetEntry {
    fn labels(self) -> Tileset {
        let labels = self.tiles.iter().map(|tile| (tile.id, Rc::new(tile.label())));
        Tileset { labels: labels.collect(), alignment: self.objectalignment, ..Tileset::default() }
    }
}

impl<'a> Walker<'a> {
    fn new(path: &'a Path, geometry: &'a Geometry, entries: Vec<TilesetEntry>) -> Result<Self, Diagnostic> {
        let mut tilesets = Vec::new();
        for entry in entries {
            let external = entry.source.as_ref().map(|source| read_tileset(&path.with_file_name("").join(source)));
            let external =
                external.transpose().map_err(|error| error.advise(format!("{} needs it", path.display())))?;
            tilesets.push((entry.firstgid, external.unwrap_or_else(|| entry.labels())));
        }
        tilesets.sort_by_key(|&(first, _)| first);
        Ok(Self { path, geometry, tilesets, templates: FxHashMap::default(), layers: Vec::new() })
    }

    fn tile(&self, number: u32) -> Result<(&Tileset, Rc<Label>), Diagnostic> {
        let number = number & !FLIPS;
        let found = self.tilesets.iter().rfind(|&&(first, _)| first <= number);
        let (first, tileset) =
            found.ok_or_else(|| malformed(self.path, format!("no tileset has the tile {number}")))?;
        Ok((tileset, tileset.label(number - first)))
    }

    fn walk(&mut self, entries: Vec<LayerEntry>, outer: Point) -> Result<(), Diagnostic> {
        for entry in entries {
            let offset = [outer[0] + entry.offsetx, outer[1] + entry.offsety];
            self.walk(entry.layers, offset)?;
            let mut layer = Layer { name: entry.name, ..Layer::default() };
            for Chunk { x, y, width, height, data } in entry.chunks.into_iter().chain([entry.whole]) {
                let expected = u64::from(width) * u64::from(height);
                let numbers = match data {
                    Some(Data::Numbers(numbers)) => Ok(numbers),
                    Some(Data::Packed(text)) => unpack(&text, &entry.compression, expected),
                    None => continue,
                };
                let numbers = numbers.and_then(|numbers| check_count(numbers.len(), expected).map(|()| numbers));
                let numbers = numbers.map_err(|reason| bad_layer(self.path, &layer.name, &reason))?;
                for (number, index) in numbers.into_iter().zip(0..).filter(|&(number, _)| number & !FLIPS != 0) {
                    let position = [x.saturating_add_unsigned(index % width), y.saturating_add_unsigned(index / width)];
                    layer.tiles.push((self.geometry.moved(position, offset), self.tile(number)?.1));
                }
            }
            for object in entry.objects {
                let (placed, [label, tile_label]) = self.object(object)?;
                layer.objects.push((self.geometry.in_cells(placed, offset), label.or(&tile_label).into()));
            }
            self.layers.push(layer);
        }
        Ok(())
    }

    fn template(&mut self, name: &Path) -> Result<Template, Diagnostic> {
        if !self.templates.contains_key(name) {
            let template = read_template(&self.path.with_file_name("").join(name), self.geometry)?;
            self.templates.insert(name.into(), template);
        }
        Ok(self.templates[name].clone())
    }

    /// With its own label, and its tile's.
    fn object(&mut self, object: Object) -> Result<(Placed, [Label; 2]), Diagnostic> {
        let template = object.template.as_deref().map(|name| self.template(name)).transpose()?;
        let own_size = [object.width, object.height];
        let size = [0, 1].map(|axis| {
            own_size[axis].or(template.as_ref().map(|template| template.shape.length(axis))).unwrap_or(0.0)
        });
        let through = |corners: Vec<Corner>, is_closed| Shape {
            corners: corners.iter().map(|at| [at.x, at.y]).collect(),
            is_closed,
        };
        let (mut label, mut tile_label) = (object.classed.label(), Label::default());
        if let Some(template) = &template {
            (label, tile_label) = (label.or(&template.label), template.tile_label.clone());
        }
        let shape = match (object.gid, object.polygon, object.polyline, &template) {
            (Some(number), ..) => {
                let (tileset, inherited) = self.tile(number)?;
                tile_label = Label::clone(&inherited);
                self.geometry.tile_outline(size, &tileset.alignment)
            }
            (_, Some(corners), ..) => through(corners, true),
            (_, _, Some(corners), _) => through(corners, false),
            _ if object.ellipse => Shape::ellipse(size),
            (.., Some(Template { shape, .. })) if own_size == [None; 2] => shape.clone(),
            (.., Some(Template { shape, .. })) if shape.length(0) * shape.length(1) > 0.0 => {
                shape.clone().mapped(|corner| [0, 1].map(|axis| corner[axis] * size[axis] / shape.length(axis)))
            }
            _ => Shape::rectangle([0.0; 2], size),
        };
        let rotation = object.rotation.or(template.map(|template| template.rotation)).unwrap_or(0.0);
        Ok((Placed { shape, position: [object.x, object.y], rotation }, [label, tile_label]))
    }
}
