//! The files that are open in the editor.

use super::convert;
use crate::cli::files::{self, has_extension};
use crate::compile::{self, Unsaved};
use crate::diagnostic::Source;
use crate::editor::{Document, Positions, normalised};
use ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

/// Files and folders that are looked at below any one folder, in search of rules. It may be a whole home folder.
const MOST_ENTRIES: usize = 200_000;

#[derive(Clone)]
pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub path: Option<PathBuf>,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Workspace {
    /// The one that was last changed comes first.
    pub files: Vec<OpenFile>,
    /// The folders that the editor has open.
    roots: Vec<PathBuf>,
    unsaved: Unsaved,
    /// Holds copies of bundled rulesets, since an editor can jump only to a file.
    bundled: Arc<OnceLock<Option<TempDir>>>,
}

/// A folder that is hidden or cannot be read is passed over.
fn rules_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_shown).take(MOST_ENTRIES).flatten();
    entries.map(DirEntry::into_path).filter(|path| has_extension(path, "rules") && path.is_file())
}

impl Workspace {
    /// From the parameters of `initialize`.
    pub fn new(parameters: &serde_json::Value) -> Self {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let path = |uri: &serde_json::Value| Some(uri.as_str()?.parse::<Uri>().ok()?.to_file_path()?.into_owned());
        Self { roots: folders.chain([&parameters["rootUri"]]).filter_map(path).collect(), ..Self::default() }
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.close(&uri);
        let is_file = uri.as_str().starts_with("file:");
        let path = uri.to_file_path().filter(|_| is_file).map(|path| compile::resolved(&path));
        self.unsaved.extend(path.clone().map(|path| (path, text.clone())));
        self.files.insert(0, OpenFile { uri, version, path, text });
    }

    pub fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let Some(mut text) = self.file(&text_document.uri).map(|file| file.text.clone()) else { return };
        for change in content_changes {
            match change.range {
                Some(range) => {
                    text = normalised(&text);
                    let range = convert::offsets(&Positions::new(&text), range);
                    text.replace_range(range, &change.text);
                }
                None => text = change.text,
            }
        }
        self.open(TextDocumentItem::new(text_document.uri, String::new(), text_document.version, text));
    }

    pub fn close(&mut self, uri: &Uri) {
        for file in self.files.extract_if(.., |file| file.uri == *uri) {
            file.path.map(|path| self.unsaved.remove(&path));
        }
    }

    pub fn file(&self, uri: &Uri) -> Option<&OpenFile> {
        self.files.iter().find(|file| file.uri == *uri)
    }

    pub fn document(&self, file: &OpenFile) -> Document<'_> {
        let name = file.path.as_ref().map_or_else(|| file.uri.as_str().into(), |path| path.display().to_string());
        Document::open(&name, file.path.as_deref(), &file.text, &self.unsaved)
    }

    /// Where one of the sources of `file`'s document can be seen.
    pub fn uri_of(&self, file: &OpenFile, document: &Document, source: usize) -> Option<Uri> {
        match &document.sources.0[source] {
            _ if source == 0 => Some(file.uri.clone()),
            Source { path: Some(path), .. } => self.uri_of_path(path),
            Source { name, text, .. } => {
                let folder = self.bundled.get_or_init(|| TempDir::with_prefix("gatewalk-bundled-").ok()).as_ref()?;
                let copy = folder.path().join(name.split(' ').next()?).with_extension("rules");
                if !copy.exists() {
                    std::fs::write(&copy, format!("{text}\n")).ok()?;
                    let mut permissions = copy.metadata().ok()?.permissions();
                    permissions.set_readonly(true);
                    std::fs::set_permissions(&copy, permissions).ok()?;
                }
                Uri::from_file_path(copy)
            }
        }
    }

    /// As the editor spells it, if it has the file open.
    fn uri_of_path(&self, path: &Path) -> Option<Uri> {
        let open = self.files.iter().find(|file| file.path.as_deref() == Some(path));
        open.map(|file| file.uri.clone()).or_else(|| Uri::from_file_path(path))
    }

    /// The rules that are, or extend, the file `home`: among those that are open, and those below a root, its folder or `from`'s.
    pub fn descendants(&self, home: &Path, from: &OpenFile) -> Vec<OpenFile> {
        let mut found = self.files.clone();
        let own = [Some(home), from.path.as_deref()].into_iter().flatten().filter_map(Path::parent);
        for folder in BTreeSet::from_iter(own.chain(self.roots.iter().map(PathBuf::as_path))) {
            for path in rules_below(folder).map(|path| compile::resolved(&path)) {
                if found.iter().all(|known| known.path.as_ref() != Some(&path))
                    && let (Ok(text), Some(uri)) = (files::read_text(&path), Uri::from_file_path(&path))
                {
                    found.push(OpenFile { uri, version: 0, path: Some(path), text });
                }
            }
        }
        found.retain(|file| self.document(file).sources.0.iter().any(|source| source.path.as_deref() == Some(home)));
        found
    }
}
