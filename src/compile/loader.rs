//! Reads rules files from disk for the compiler.

use crate::compile::{Loader, Text};
use crate::support::limits::MAX_RULES_BYTES;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub struct Files;

/// Refuses every path, for rules that are not in a file.
pub struct NoFiles;

pub fn read(path: &Path) -> io::Result<Text> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_RULES_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Text {
        name: path.display().to_string(),
        path: Some(path.canonicalize().unwrap_or_else(|_| path.into())),
        bytes,
    })
}

impl Loader for Files {
    fn beside(&self, child: &Text, path: &str) -> io::Result<Text> {
        let beside = |file: &Path| file.parent().map_or_else(|| PathBuf::from(path), |folder| folder.join(path));
        let Some(file) = &child.path else { return NoFiles.beside(child, path) };
        // Its name follows the child's as the user wrote that, and not as the system resolves it.
        Ok(Text { name: beside(Path::new(&child.name)).display().to_string(), ..read(&beside(file))? })
    }
}

impl Loader for NoFiles {
    fn beside(&self, _: &Text, _: &str) -> io::Result<Text> {
        Err(io::Error::other("these rules are not in a file, so nothing is beside them"))
    }
}
