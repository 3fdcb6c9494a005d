//! Fetches the bytes of a rules file, from disk or from the bundled rulesets.

use super::bundled;
use crate::diagnostic::words::{did_you_mean, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::support::disk;
use crate::support::limits::MAX_RULES_BYTES;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Texts that an editor holds, which stand in for the files at these `resolved` paths.
pub type Unsaved = std::collections::BTreeMap<PathBuf, String>;

/// Two paths to one file come out equal.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// A rules file as it was stored.
pub struct Text {
    /// What diagnostics call it.
    pub name: String,
    /// Where it is, `resolved`, if it is a file.
    pub path: Option<PathBuf>,
    /// At least one byte past the limit, if it is too large.
    pub bytes: Vec<u8>,
}

impl Text {
    pub fn bundled(name: &str) -> Option<Self> {
        Some(Self { name: format!("{name} (bundled)"), path: None, bytes: bundled::source(name)?.into() })
    }

    pub fn read(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        disk::open(path)?.take(MAX_RULES_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Self { name: path.display().to_string(), path: Some(resolved(path)), bytes })
    }

    /// The file that this one names with `extends "path"`.
    pub fn beside(&self, path: &str, unsaved: &Unsaved) -> io::Result<Self> {
        let Some(own_path) = &self.path else {
            return Err(io::Error::other("these rules are not in a file, so nothing is beside them"));
        };
        let beside = |file: &Path| file.parent().map_or_else(|| PathBuf::from(path), |folder| folder.join(path));
        // Its name follows this one's as the user wrote it, and not as the system resolves it.
        let (name, path) = (beside(Path::new(&self.name)).display().to_string(), beside(own_path));
        match unsaved.get_key_value(&resolved(&path)) {
            Some((resolved, text)) => Ok(Self { name, path: Some(resolved.clone()), bytes: text.clone().into() }),
            None => Ok(Self { name, ..Self::read(&path)? }),
        }
    }
}

pub fn unknown_bundled(name: &str) -> Diagnostic {
    let help = did_you_mean(name, bundled::names());
    Diagnostic::new(Code::UnknownRuleset, format!("no bundled ruleset is named {}", quote(name)))
        .advise(help.as_deref().unwrap_or("`gatewalk rules` lists the bundled rulesets"))
}
