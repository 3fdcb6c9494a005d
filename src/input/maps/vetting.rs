//! Makes Tiled's XML fit for the `tiled` crate. That panics on a layer with too few tiles, recurses into groups without a limit,
//! takes the end tag of an external tileset for the map's, refuses an image with no size or a colour with no value, and both
//! insists on a `tilecount` and allocates that many tiles.

use super::tiled::{bad_layer, check_count, unpack};
use super::{bytes_of, malformed, unreadable};
use crate::diagnostic::Diagnostic;
use crate::support::limits::MAX_NESTING;
use quick_xml::events::{BytesStart, Event};
use std::path::Path;

/// The layer that is being read.
#[derive(Default)]
struct Tally {
    is_infinite: bool,
    is_in_layer: bool,
    name: String,
    /// Empty outside its data.
    encoding: String,
    compression: String,
    /// Tiles, in the whole of it or in a chunk.
    expected: u64,
    found: usize,
}

pub fn vetted(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let text = bytes_of(path).map_err(|error| unreadable(path, &error))?;
    let mut reader = quick_xml::Reader::from_reader(&text[..]);
    reader.expand_empty_elements(true);
    let mut writer = quick_xml::Writer::new(Vec::new());
    let (mut depth, mut tally) = (0, Tally::default());
    loop {
        let mut event = reader.read_event().map_err(|error| malformed(path, error))?;
        tally.note(&event).map_err(|reason| bad_layer(path, &tally.name, &reason))?;
        match &mut event {
            Event::Start(_) if depth == MAX_NESTING => return Err(malformed(path, "its groups nest too deep")),
            Event::Start(element) if is_of_no_use(element) => {
                reader.read_to_end(element.name()).map_err(|error| malformed(path, error))?;
                continue;
            }
            Event::Start(element)
                if element.name().as_ref() == b"tileset" && !attribute(element, "source").is_empty() =>
            {
                reader.read_to_end(element.name()).map_err(|error| malformed(path, error))?;
                event = Event::Empty(element.clone());
            }
            Event::Start(element) => {
                depth += 1;
                if element.name().as_ref() == b"tileset" {
                    *element = without_count(element);
                }
            }
            Event::End(_) => depth -= 1,
            Event::Eof => return Ok(writer.into_inner()),
            _ => {}
        }
        writer.write_event(event).map_err(|error| malformed(path, error))?;
    }
}

fn is_of_no_use(element: &BytesStart) -> bool {
    match element.name().as_ref() {
        b"image" => true,
        b"property" => !["", "string", "int", "float", "bool"].contains(&attribute(element, "type").as_str()),
        _ => false,
    }
}

/// It is empty if there is none.
fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.try_get_attribute(name).ok().flatten();
    found.and_then(|found| Some(found.unescape_value().ok()?.into_owned())).unwrap_or_default()
}

/// Only the tiles that a tileset lists can have a class, so their number does not matter.
fn without_count(tileset: &BytesStart) -> BytesStart<'static> {
    let kept = ["firstgid", "objectalignment"].map(|name| (name, attribute(tileset, name)));
    let kept = kept.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| (*name, value.as_str()));
    let blank = [("name", ""), ("tilecount", "0"), ("columns", "0"), ("tilewidth", "1"), ("tileheight", "1")];
    BytesStart::new("tileset").with_attributes(kept.chain(blank))
}

impl Tally {
    fn note(&mut self, event: &Event) -> Result<(), String> {
        let area = |element: &BytesStart| {
            ["width", "height"]
                .iter()
                .map(|side| attribute(element, side).parse::<u32>().map_or(0, u64::from))
                .product()
        };
        match event {
            Event::Start(element) => match element.name().as_ref() {
                b"map" => self.is_infinite = attribute(element, "infinite") == "1",
                b"layer" => {
                    self.is_in_layer = true;
                    (self.name, self.expected) = (attribute(element, "name"), area(element));
                }
                b"chunk" => (self.expected, self.found) = (area(element), 0),
                b"data" if self.is_in_layer => {
                    self.found = 0;
                    (self.encoding, self.compression) =
                        (attribute(element, "encoding"), attribute(element, "compression"));
                }
                _ => {}
            },
            Event::Text(tiles) => self.count(tiles)?,
            Event::CData(tiles) => self.count(tiles)?,
            Event::End(element) => match element.name().as_ref() {
                b"layer" => self.is_in_layer = false,
                _ if self.encoding.is_empty() => {}
                b"chunk" => check_count(self.found, self.expected)?,
                b"data" => {
                    self.encoding.clear();
                    if !self.is_infinite {
                        check_count(self.found, self.expected)?;
                    }
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn count(&mut self, tiles: &[u8]) -> Result<(), String> {
        match self.encoding.as_str() {
            _ if tiles.trim_ascii().is_empty() => {}
            "csv" | "base64" if self.found > 0 => return Err("something lies among its tiles".into()),
            "csv" => self.found = tiles.split(|&byte| byte == b',').count(),
            "base64" => self.found = unpack(&String::from_utf8_lossy(tiles), &self.compression, self.expected)?.len(),
            _ => {}
        }
        Ok(())
    }
}
