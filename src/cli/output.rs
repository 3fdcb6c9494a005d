//! Writes the files that flags name: never over what the command reads, and never half of one.

use super::Failure;
use super::console::Console;
use super::files::STANDARD_STREAM;
use crate::compile::Rules;
use crate::diagnostic::{Code, Diagnostic};
use same_file::Handle;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The regular file at a path. Nothing else has contents to lose, and opening a FIFO would wait.
fn regular_file(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Fails if `path` is, under any name, one of the rules files or the `inputs`, among which `-` is standard input.
pub fn refuse_overwriting<'a>(
    flag: &str,
    path: &Path,
    rules: &'a Rules,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Failure> {
    let Some(target) = regular_file(path) else { return Ok(()) };
    let rules_files = rules.sources.0.iter().filter_map(|source| source.path.as_deref());
    for source in rules_files.chain(inputs) {
        let source = if source == Path::new(STANDARD_STREAM) { Handle::stdin().ok() } else { regular_file(source) };
        if source.as_ref() == Some(&target) {
            return Err(Failure::Usage(format!(
                "`{flag}` would overwrite {}, which this command reads",
                path.display()
            )));
        }
    }
    Ok(())
}

pub fn write(path: &Path, text: &str, console: &Console) -> Result<(), Diagnostic> {
    let is_standard_output = regular_file(path).is_some_and(|file| Handle::stdout().is_ok_and(|output| output == file));
    if is_standard_output || path == Path::new(STANDARD_STREAM) {
        console.print_untrusted(text);
        return Ok(());
    }
    write_file(path, text).map_err(|error| Diagnostic::io(Code::Unwritable, &path.display().to_string(), &error))
}

/// Writes a new file beside the old one and renames it, wherever there is a name to replace.
pub fn write_file(path: &Path, text: &str) -> io::Result<()> {
    let permissions = match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => return fs::write(path, text),
        Ok(metadata) => {
            // Renaming would get round a file's being read-only.
            File::options().write(true).open(path)?;
            Some(metadata.permissions())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let Some(target) = follow_links(path) else { return fs::write(path, text) };
    let folder = target.parent().unwrap_or(Path::new("."));
    let mut draft = match tempfile::Builder::new().make_in(folder, |path| File::create_new(path)) {
        // A file may be writable in a folder that is not.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return fs::write(path, text),
        draft => draft?,
    };
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

/// Where symbolic links lead, whether or not a file is there yet. `None` if they name an open descriptor.
fn follow_links(path: &Path) -> Option<PathBuf> {
    if path.starts_with("/dev/fd") || path.starts_with("/proc") {
        return None;
    }
    match fs::read_link(path) {
        Ok(target) => follow_links(&path.with_file_name("").join(target)),
        Err(_) => Some(path.into()),
    }
}
