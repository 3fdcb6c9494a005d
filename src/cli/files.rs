//! Opens the inputs named on the command line.

use crate::compile::Rules;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::maps::{self, Reporting};
use crate::input::{Lines, ReadOptions, Reader};
use crate::support::disk;
use crate::support::encoding::Decoder;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The file name that means standard input or output.
pub const STANDARD_STREAM: &str = "-";

pub struct Input {
    pub name: String,
    pub path: PathBuf,
    pub source: Box<dyn Read + Send>,
    /// It is no regular file, so a read may wait.
    pub is_live: bool,
}

pub type FileReader<'r> = Reader<'r, Box<dyn Read + Send>>;

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

/// The wanted files that a walk meets, in order of name. It follows links, and enters no hidden folder.
pub fn find(walk: WalkDir, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_hidden_folder = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut found = Vec::new();
    for entry in walk.follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden_folder(entry))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                found.push(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_dir() => disk::will_read(entry.path()),
            Ok(_) => {}
            Err(error) => {
                error.path().into_iter().for_each(disk::will_read);
                // A link back to a folder above it, or to nothing, hides no file.
                let (Some(path), Some(cause)) = (error.path(), error.io_error()) else { continue };
                if error.depth() == 0 || path.exists() || !path.is_symlink() {
                    return Err(Diagnostic::io(Code::Unreadable, &path.display().to_string(), cause));
                }
            }
        }
    }
    Ok(found)
}

/// A whole text file or standard input, in any encoding that an input may have.
pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    let file = if path == Path::new(STANDARD_STREAM) { standard_input() } else { disk::open(path) };
    let read = file.and_then(|file| Decoder::new(file).read_to_end(&mut bytes));
    read.map_err(|error| Diagnostic::io(Code::Unreadable, &path.display().to_string(), &error))?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\u{1a}').into())
}

/// Standard input as a file, which can be asked what it is and has no buffer of its own.
pub fn standard_input() -> io::Result<File> {
    same_file::Handle::stdin()?.as_file().try_clone()
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let is_standard = path == Path::new(STANDARD_STREAM);
        let name = if is_standard { "<stdin>".into() } else { path.display().to_string() };
        let unreadable = |error: io::Error| Diagnostic::io(Code::Unreadable, &name, &error);
        if is_standard && !cfg!(unix) {
            // Elsewhere a console is not read as a file is.
            return Ok(Self { name, path: path.into(), source: Box::new(io::stdin()), is_live: true });
        }
        let file = if is_standard { standard_input() } else { disk::open(path) }.map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            let error = unreadable(io::Error::other("it is a directory"));
            return Err(error.advise("name the files in it, as in `levels/*.txt`"));
        }
        if has_extension(path, "rules") {
            let error = unreadable(io::Error::other("it is a rules file, and not an input"));
            return Err(error.advise(format!("rules go after `--rules`, as in `--rules {name}`")));
        }
        Ok(Self { name, path: path.into(), source: Box::new(file), is_live: !metadata.is_file() })
    }

    pub fn reader<'r>(self, rules: &'r Rules, options: &ReadOptions) -> FileReader<'r> {
        self.reader_reporting(rules, options, Reporting::Brief)
    }

    pub fn reader_reporting<'r>(self, rules: &'r Rules, options: &ReadOptions, reporting: Reporting) -> FileReader<'r> {
        if let Some(cases) = maps::read(&rules.table, &self.path, reporting) {
            return Reader::of_drawn(rules, cases, Box::new(io::empty()), &self.name, options.clone());
        }
        Reader::new(rules, Lines::new(self.source), &self.name, ReadOptions { live: self.is_live, ..options.clone() })
    }
}
