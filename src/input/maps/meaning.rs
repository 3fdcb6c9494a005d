//! Makes a level a grid of the rules' glyphs, and says which of its classes they lack.

use super::level::{Label, Layer, Level, Position, Properties, property};
use crate::diagnostic::words::{count, did_you_mean, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::Drawn;
use crate::model::{Cell, GlyphId, InputId, Table, Tile, Topology};
use crate::support::limits::MAX_MAP_CELLS;
use rustc_hash::FxHashMap;

/// For finding the cells of a level's objects.
const MOST_WORK: f64 = 20.0 * MAX_MAP_CELLS as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reporting {
    /// Tiles with no class are mentioned only if no painted tile has one, since most maps have decoration.
    Brief,
    Thorough,
}

type Marks<'a> = Vec<(Position, &'a Label)>;

struct Painter<'a> {
    table: &'a Table,
    level: &'a Level,
    /// The position of the first cell.
    origin: Position,
    drawn: Drawn,
}

pub fn drawn(table: &Table, level: &Level, reporting: Reporting) -> Drawn {
    let mut painter = Painter { table, level, origin: [0, 0], drawn: Drawn::default() };
    if let Err(error) = painter.paint(reporting) {
        painter.drawn.problems.push(error);
    }
    painter.drawn
}

fn tile_named<'a>(table: &'a Table, class: &str) -> Option<&'a Tile> {
    let in_any_case = || table.tiles.iter().find(|tile| tile.name.to_lowercase() == class.to_lowercase());
    table.tiles.iter().find(|tile| tile.name == class).or_else(in_any_case)
}

/// The first one, unless a property picks another.
fn glyph_of(table: &Table, tile: &Tile, picked: Option<&str>) -> Option<GlyphId> {
    let glyph = match picked {
        None if tile.numbers.is_empty() => *tile.glyphs.first()?,
        None => table.glyphs.find_number(*tile.numbers[0].start())?,
        Some(text) if tile.numbers.is_empty() => {
            table.glyphs.find(text.parse().or_else(|_| text.trim().parse()).ok()?)?
        }
        Some(text) => table.glyphs.find_number(text.trim().parse().ok()?)?,
    };
    Some(glyph).filter(|&glyph| table.tile_of(glyph).name == tile.name)
}

/// The cells of a layer's objects that have a class.
fn object_marks(layer: &Layer) -> Marks<'_> {
    let objects = layer.objects.iter().filter(|(_, label)| !label.class.is_empty());
    objects.flat_map(|(shape, label)| shape.cells().into_iter().map(move |cell| (cell, &**label))).collect()
}

impl Painter<'_> {
    fn subject(&self) -> String {
        self.level.name.as_ref().map_or("the map".into(), |name| format!("the level {}", quote(name)))
    }

    fn paint(&mut self, reporting: Reporting) -> Result<(), Diagnostic> {
        let level = self.level;
        let objects = level.layers.iter().flat_map(|layer| &layer.objects).filter(|(_, label)| !label.class.is_empty());
        let work: f64 = objects.map(|(shape, _)| shape.work()).sum();
        if work.is_nan() || work > MOST_WORK {
            return Err(Diagnostic::new(Code::TooLarge, format!("the objects of {} are too large", self.subject())));
        }
        let objects: Vec<Marks> = level.layers.iter().map(object_marks).collect();
        self.check_classes(objects.iter().any(|marks| !marks.is_empty()), reporting)?;
        self.lay_ground(&objects)?;
        for (layer, objects) in level.layers.iter().zip(objects) {
            let tiles = layer.tiles.iter().map(|(position, label)| (*position, &**label));
            self.paint_layer(layer, tiles.filter(|(_, label)| !label.class.is_empty()).chain(objects));
        }
        self.read_properties()
    }

    /// Something with no class is taken for decoration, but its class may have been forgotten.
    fn check_classes(&mut self, has_objects: bool, reporting: Reporting) -> Result<(), Diagnostic> {
        let (layers, class) = (&self.level.layers, self.level.word_for_class);
        let has =
            |layer: &Layer, is_named: bool| layer.tiles.iter().any(|(_, label)| label.class.is_empty() != is_named);
        let has_tiles = layers.iter().any(|layer| has(layer, true));
        let unnamed: Vec<String> =
            layers.iter().filter(|layer| has(layer, false)).map(|layer| quote(&layer.name)).collect();
        let help = format!("the {class} of each should be the name of a tile: {}", self.tile_names());
        if !has_tiles && !has_objects && (!unnamed.is_empty() || layers.iter().any(|layer| !layer.objects.is_empty())) {
            let message = format!("nothing on {} has any {class}", self.subject());
            return Err(Diagnostic::new(Code::UnknownClass, message).advise(help));
        }
        if !unnamed.is_empty() && (!has_tiles || reporting == Reporting::Thorough) {
            let layers = format!("{} {}", if unnamed.len() == 1 { "layer" } else { "layers" }, list(unnamed, "and"));
            let message =
                format!("{} has cells with no {class} in the {layers}, which are taken for decoration", self.subject());
            self.drawn.problems.push(Diagnostic::new(Code::NoClass, message).advise(format!("if they matter, {help}")));
        }
        Ok(())
    }

    fn tile_names(&self) -> String {
        list(self.table.tiles.iter().map(|tile| quote(&tile.name)), "or")
    }

    /// Fills the grid with the first tile.
    fn lay_ground(&mut self, objects: &[Marks]) -> Result<(), Diagnostic> {
        let tiles = self.level.layers.iter().flat_map(|layer| &layer.tiles).map(|(position, _)| position);
        let positions = tiles.chain(objects.iter().flatten().map(|(position, _)| position));
        let [width, height] = self.level.size.map_or_else(
            || {
                [0, 1].map(|axis| {
                    let parts = positions.clone().map(|position| position[axis]);
                    self.origin[axis] = parts.clone().min().unwrap_or(0);
                    parts.max().map_or(0, |last| u64::from(last.abs_diff(self.origin[axis])) + 1)
                })
            },
            |size| size.map(u64::from),
        );
        match width.saturating_mul(height) {
            0 => return Err(Diagnostic::new(Code::Empty, format!("{} has no cells", self.subject()))),
            1..=MAX_MAP_CELLS => {}
            _ => {
                let message =
                    format!("{} is {height}x{width}, but a map has at most {MAX_MAP_CELLS} cells", self.subject());
                return Err(Diagnostic::new(Code::TooLarge, message));
            }
        }
        let ground =
            self.table.tiles.iter().find_map(|tile| glyph_of(self.table, tile, None)).expect("some tile has a glyph");
        let grid = &mut self.drawn.grid;
        grid.topology = Topology::new(self.table.layout.is_layered().then_some(1), height as usize, width as usize);
        grid.cells.resize(grid.topology.area(), ground.0);
        Ok(())
    }

    fn cell_at(&self, [x, y]: Position) -> Option<Cell> {
        let [left, top] = self.origin.map(i64::from);
        self.drawn.grid.topology.cell(i64::from(y) - top, i64::from(x) - left)
    }

    /// Each label that is at fault is reported once, at its first cell.
    fn paint_layer<'l>(&mut self, layer: &Layer, marks: impl Iterator<Item = (Position, &'l Label)>) {
        let mut glyphs: FxHashMap<&Label, Option<GlyphId>> = FxHashMap::default();
        let mut outside: Marks = Vec::new();
        for (position, label) in marks {
            let glyph = *glyphs.entry(label).or_insert_with(|| {
                let glyph = self.glyph_for(label, &self.place(layer, position));
                glyph.map_err(|error| self.report(error, position)).ok()
            });
            match (glyph, self.cell_at(position)) {
                (Some(glyph), Some(cell)) => self.drawn.grid.set(cell, glyph),
                (Some(_), None) if layer.objects.is_empty() => outside.push((position, label)),
                _ => {}
            }
        }
        // An object may overhang the edge.
        let middles = layer.objects.iter().map(|(shape, label)| (shape.middle(), &**label));
        let is_lost = |&(middle, label): &(Position, &Label)| {
            self.level.size.is_some()
                && glyphs.get(label).is_some_and(Option::is_some)
                && self.cell_at(middle).is_none()
        };
        if let Some((position, label)) = outside.into_iter().chain(middles.filter(is_lost)).next() {
            let message = format!("a {} is off the map, {}", quote(&label.class), self.place(layer, position));
            let [width, height] = [self.drawn.grid.topology.width, self.drawn.grid.topology.height];
            let help = format!(
                "the map has {} and {}; move it in, or resize the map",
                count(width, "column"),
                count(height, "row")
            );
            self.report(Diagnostic::new(Code::OffGrid, message).advise(help), position);
        }
    }

    /// In the editor's own terms, and as every other message gives a cell.
    fn place(&self, layer: &Layer, position @ [x, y]: Position) -> String {
        let level = self.level.name.as_ref().map_or(String::new(), |name| format!(" of {}", quote(name)));
        let cell = self.cell_at(position).map(|cell| self.drawn.grid.topology.coordinates(cell));
        let cell = cell.map_or(String::new(), |(row, column)| format!(" (row {}, column {})", row + 1, column + 1));
        format!("in the layer {}{level} at x {x}, y {y}{cell}", quote(&layer.name))
    }

    fn report(&mut self, error: Diagnostic, position: Position) {
        let cell = self.cell_at(position).map(|cell| self.drawn.grid.topology.coordinates(cell));
        self.drawn.problems.push(if let Some(cell) = cell { error.in_cell(cell) } else { error });
    }

    fn glyph_for(&self, label: &Label, place: &str) -> Result<GlyphId, Diagnostic> {
        let table = self.table;
        let Some(tile) = tile_named(table, &label.class) else {
            let message = format!("{} is not a tile of {}, {place}", quote(&label.class), quote(&table.name));
            let help =
                did_you_mean(&label.class, table.tiles.iter().map(|tile| tile.name.as_str())).unwrap_or_else(|| {
                    format!(
                        "change its {} to {}, or add a tile of this name",
                        self.level.word_for_class,
                        self.tile_names()
                    )
                });
            return Err(Diagnostic::new(Code::UnknownClass, message).advise(help));
        };
        glyph_of(table, tile, label.glyph.as_deref()).ok_or_else(|| {
            let glyph = quote(label.glyph.as_deref().unwrap_or_default());
            let message = format!("{glyph} is not a glyph of the tile {}, {place}", quote(&tile.name));
            Diagnostic::new(Code::BadMapGlyph, message).advise(format!("its `glyph` may be {}", table.listing(tile)))
        })
    }

    fn read_properties(&mut self) -> Result<(), Diagnostic> {
        let properties = &self.level.properties;
        for (index, name) in self.table.inputs.iter().enumerate() {
            let input = InputId::new(index);
            // Another letter case will do, unless that is a name of its own.
            let is_anothers = |own: &String| own != name && self.table.inputs.contains(own);
            let candidates: Properties = properties.iter().filter(|(own, _)| !is_anothers(own)).cloned().collect();
            let Some(text) =
                property(&candidates, name).filter(|_| ![InputId::HEIGHT, InputId::WIDTH].contains(&input))
            else {
                continue;
            };
            let value = text.trim().parse().map_err(|_| {
                let message = format!(
                    "the property {} of {} is {}, which is no whole number",
                    quote(name),
                    self.subject(),
                    quote(text)
                );
                Diagnostic::new(Code::NotANumber, message)
            })?;
            self.drawn.values.push((input, value));
        }
        self.drawn.holding = property(properties, "holding").unwrap_or_default().into();
        Ok(())
    }
}
