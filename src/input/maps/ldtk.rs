//! LDtk's projects. IntGrid and entity layers say what is where; tile layers are decoration.

use super::level::{Label, Layer, Level, Properties};
use super::shape::{Point, Shape};
use super::tiled::{bad_layer, check_count};
use super::{json_text, malformed, read_json};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Deserialize)]
struct Project {
    defs: Definitions,
    levels: Option<Vec<LevelEntry>>,
    worlds: Option<Vec<World>>,
}

#[derive(Deserialize)]
struct World {
    levels: Vec<LevelEntry>,
}

#[derive(Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerDefinition {
    uid: i64,
    int_grid_values: Vec<ValueDefinition>,
}

#[derive(Deserialize)]
struct ValueDefinition {
    value: u32,
    identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LevelEntry {
    identifier: String,
    external_rel_path: Option<PathBuf>,
    /// From the top down.
    layer_instances: Option<Vec<LayerEntry>>,
    #[serde(default)]
    field_instances: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerEntry {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    sort: String,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "__gridSize")]
    side: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: f64,
    #[serde(default)]
    layer_def_uid: i64,
    #[serde(default)]
    int_grid_csv: Vec<u32>,
    #[serde(default)]
    entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entity {
    #[serde(rename = "__identifier")]
    name: String,
    /// The cell of its pivot, and the same in pixels.
    #[serde(rename = "__grid", default)]
    cell: Point,
    px: Option<Point>,
    #[serde(rename = "__pivot", default)]
    pivot: Point,
    width: Option<f64>,
    height: Option<f64>,
    #[serde(default)]
    field_instances: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__value", default)]
    value: serde_json::Value,
}

/// By a layer's definition and a value of its grid.
type Labels = FxHashMap<(i64, u32), Rc<Label>>;

pub fn read(path: &Path) -> Result<Vec<Level>, Diagnostic> {
    let Project { defs, levels, worlds } = read_json(path)?;
    let mut labels = Labels::default();
    for LayerDefinition { uid, int_grid_values } in defs.layers {
        for ValueDefinition { value, identifier } in int_grid_values {
            labels.insert((uid, value), Label { class: identifier.unwrap_or_default(), glyph: None }.into());
        }
    }
    let entries = levels.into_iter().flatten().chain(worlds.into_iter().flatten().flat_map(|world| world.levels));
    let levels = entries.map(|entry| match (&entry.layer_instances, &entry.external_rel_path) {
        (None, Some(name)) => {
            let file = path.with_file_name("").join(name);
            let entry = read_json(&file).map_err(|error| error.advise(format!("{} needs it", path.display())))?;
            level(&file, entry, &labels)
        }
        _ => level(path, entry, &labels),
    });
    let levels = levels.collect::<Result<Vec<_>, _>>()?;
    if levels.is_empty() { Err(Diagnostic::new(Code::Empty, "the project has no levels")) } else { Ok(levels) }
}

fn properties(fields: &[Field]) -> Properties {
    fields.iter().filter_map(|Field { name, value }| Some((name.clone(), json_text(value)?))).collect()
}

fn level(path: &Path, entry: LevelEntry, labels: &Labels) -> Result<Level, Diagnostic> {
    let mut sources = entry.layer_instances.unwrap_or_default();
    sources.retain(|layer| matches!(layer.sort.as_str(), "IntGrid" | "Entities"));
    for layer in sources.iter().filter(|layer| layer.sort == "IntGrid") {
        let counted = check_count(layer.int_grid_csv.len(), u64::from(layer.width) * u64::from(layer.height));
        counted.map_err(|reason| bad_layer(path, &layer.name, &reason))?;
    }
    // Layers may differ in the size of their cells. The finest IntGrid that has names for its values gives the level's.
    let has_names = |layer: &LayerEntry| {
        labels.iter().any(|(&(uid, _), label)| uid == layer.layer_def_uid && !label.class.is_empty())
    };
    let base = sources.iter().min_by_key(|layer| (!has_names(layer), layer.sort != "IntGrid", layer.side));
    let Some(base) = base.filter(|base| base.side > 0) else {
        return Err(malformed(path, format!("the level {} has no IntGrid or entity layer", quote(&entry.identifier))));
    };
    Ok(Level {
        name: Some(entry.identifier),
        size: Some([base.width, base.height]),
        properties: properties(&entry.field_instances),
        layers: sources.iter().rev().map(|source| layer(source, base, labels)).collect(),
        word_for_class: "identifier",
    })
}

fn layer(source: &LayerEntry, base: &LayerEntry, labels: &Labels) -> Layer {
    let mut layer = Layer { name: source.name.clone(), ..Layer::default() };
    let (side, offset) = (f64::from(source.side), [source.offset_x - base.offset_x, source.offset_y - base.offset_y]);
    let in_cells =
        |shape: Shape| shape.mapped(|at| [0, 1].map(|axis| (at[axis] + offset[axis]) / f64::from(base.side)));
    let no_label = Rc::default();
    for (&value, index) in source.int_grid_csv.iter().zip(0..).filter(|&(&value, _)| value != 0 && source.width > 0) {
        let label = labels.get(&(source.layer_def_uid, value)).unwrap_or(&no_label);
        let corner = [index % source.width, index / source.width].map(|part| side * f64::from(part));
        let shape = in_cells(Shape::rectangle(corner, [side; 2]));
        if source.side > base.side && !label.class.is_empty() {
            // Its last row and column may overhang the level.
            let clipped = shape.mapped(|[x, y]| [x.min(base.width.into()), y.min(base.height.into())]);
            layer.objects.push((clipped, label.clone()));
        } else {
            layer.tiles.push((shape.middle(), label.clone()));
        }
    }
    for entity in &source.entity_instances {
        let size = [entity.width.unwrap_or(side), entity.height.unwrap_or(side)];
        let corner = match entity.px {
            Some(pivot) => [0, 1].map(|axis| pivot[axis] - entity.pivot[axis] * size[axis]),
            None => entity.cell.map(|part| part * side),
        };
        let label = Label::new(&entity.name, &properties(&entity.field_instances));
        layer.objects.push((in_cells(Shape::rectangle(corner, size)), label.into()));
    }
    layer
}
