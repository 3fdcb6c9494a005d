//! Opens the inputs named on the command line.

use crate::compile::Rules;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{Lines, ReadOptions, Reader};
use crate::support::encoding::Decoder;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub struct Input {
    pub name: String,
    pub source: Box<dyn Read + Send>,
    /// It is no regular file, so a read may wait.
    pub is_live: bool,
}

pub type FileReader<'r> = Reader<'r, Box<dyn Read + Send>>;

/// The files named, or standard input if there are none.
pub fn or_standard_input(files: &[PathBuf]) -> Vec<&Path> {
    if files.is_empty() { vec![Path::new("-")] } else { files.iter().map(PathBuf::as_path).collect() }
}

/// The files in a folder, in order of name.
pub fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let paths =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    let mut paths = paths.map_err(|error| Diagnostic::io(Code::Unreadable, &folder.display().to_string(), &error))?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

/// A whole text file, in any encoding that an input may have.
pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| Decoder::new(file).read_to_end(&mut bytes));
    read.map_err(|error| Diagnostic::io(Code::Unreadable, &path.display().to_string(), &error))?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\u{1a}').into())
}

pub fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    fs::write(path, text).map_err(|error| Diagnostic::io(Code::Unwritable, &path.display().to_string(), &error))
}

#[cfg(unix)]
fn standard_input() -> Option<File> {
    std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok().map(File::from)
}

#[cfg(not(unix))]
fn standard_input() -> Option<File> {
    None
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let is_standard = path == Path::new("-");
        let name = if is_standard { "<stdin>".into() } else { path.display().to_string() };
        let unreadable = |error: io::Error| Diagnostic::io(Code::Unreadable, &name, &error);
        let Some(file) = (if is_standard { standard_input() } else { Some(File::open(path).map_err(unreadable)?) })
        else {
            return Ok(Self { name, source: Box::new(io::stdin()), is_live: true });
        };
        let kind = file.metadata().map_err(unreadable)?.file_type();
        if kind.is_dir() {
            return Err(
                unreadable(io::Error::other("it is a directory")).advise("name the files in it, as in `levels/*.txt`")
            );
        }
        if !is_standard && path.extension().is_some_and(|extension| extension == "rules") {
            let error = unreadable(io::Error::other("it is a rules file, and not an input"));
            return Err(error.advise(format!("rules go after `--rules`, as in `--rules {name}`")));
        }
        Ok(Self { name, source: Box::new(file), is_live: !kind.is_file() })
    }

    pub fn reader<'r>(self, rules: &'r Rules, options: &ReadOptions) -> FileReader<'r> {
        Reader::new(rules, Lines::new(self.source), &self.name, ReadOptions { live: self.is_live, ..options.clone() })
    }
}
