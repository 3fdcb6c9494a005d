//! Maps from Tiled and LDtk. Each format is read into levels, which know only cells and classes, and those are then given
//! their meaning by the rules.

mod ldtk;
mod level;
mod meaning;
mod shape;
mod tiled;
mod tmj;
mod tmx;
mod vetting;

use super::Drawn;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::Table;
use crate::support::disk;
use crate::support::encoding::Decoder;
use crate::support::limits::MAX_MAP_BYTES;
use level::Level;
use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

pub use meaning::Reporting;

type Format = fn(&Path) -> Result<Vec<Level>, Diagnostic>;

const FORMATS: [(&str, Format); 3] = [("tmx", tmx::read), ("tmj", tmj::read), ("ldtk", ldtk::read)];

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted))
}

fn format_of(path: &Path) -> Option<Format> {
    if has_extension(path, "json") && path.is_file() {
        // Both editors can save under this name, and a grid may have it too.
        let keys: FxHashMap<String, IgnoredAny> =
            serde_json::from_reader(io::BufReader::new(Decoder::new(disk::open(path).ok()?))).ok()?;
        let formats: [(&str, Format); 2] = [("tilesets", tmj::read), ("jsonVersion", ldtk::read)];
        return formats.iter().find(|(key, _)| keys.contains_key(*key)).map(|&(_, format)| format);
    }
    FORMATS.iter().find(|(extension, _)| has_extension(path, extension)).map(|&(_, format)| format)
}

pub fn is_map(path: &Path) -> bool {
    format_of(path).is_some()
}

/// A case for each level, or `None` if the file is no map. One that cannot be read at all gives one case, with the error.
pub fn read(table: &Table, path: &Path, reporting: Reporting) -> Option<Vec<Drawn>> {
    Some(match format_of(path)?(path) {
        Ok(levels) => levels.iter().map(|level| meaning::drawn(table, level, reporting)).collect(),
        Err(error) => vec![Drawn { problems: vec![error], ..Drawn::default() }],
    })
}

fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Decoder::new(disk::open(path)?.take(MAX_MAP_BYTES + 1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_MAP_BYTES {
        return Err(io::Error::other(format!("it is larger than the {} MiB allowed for a map", MAX_MAP_BYTES >> 20)));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::io(Code::Unreadable, &path.display().to_string(), error)
}

fn malformed(path: &Path, reason: impl Display) -> Diagnostic {
    let name = path.display().to_string();
    Diagnostic::new(Code::MalformedMap, format!("{name} is not as its editor saves it: {reason}")).in_file(&name)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    let bytes = bytes_of(path).map_err(|error| unreadable(path, &error))?;
    serde_json::from_slice(&bytes).map_err(|error| malformed(path, error))
}

/// A property's value as it would be typed. `None` for one that is not set.
fn json_text(value: &serde_json::Value) -> Option<String> {
    match value {
        serde_json::Value::Null => None,
        serde_json::Value::String(text) => Some(text.clone()),
        serde_json::Value::Bool(truth) => Some(u8::from(*truth).to_string()),
        other => Some(other.to_string()),
    }
}
