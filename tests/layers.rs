//! `src/` is a list of layers, and each imports only from those below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the top down.
const LAYERS: [&str; 15] = [
    "cli",
    "playground",
    "api",
    "editor",
    "report",
    "author",
    "explain",
    "input",
    "query",
    "engine",
    "compile",
    "syntax",
    "model",
    "diagnostic",
    "support",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn files_below(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).into_iter().flat_map(files_below).collect() } else { vec![path] }
}

/// The first name of each path from the crate's root, outside comments. `crate::{…}` gives an empty one.
fn roots_named(source: &str) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.split(|symbol: char| !symbol.is_alphanumeric()).next().unwrap()).collect()
}

#[test]
fn the_source_folder_holds_the_layers_and_nothing_else() {
    let mut found: Vec<String> =
        entries(&source_folder()).iter().map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect();
    let mut expected = [&LAYERS[..], &["lib.rs", "main.rs"]].concat();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn imports_run_downwards() {
    let mut upwards = Vec::new();
    for (rank, layer) in LAYERS.iter().enumerate() {
        for file in files_below(source_folder().join(layer)) {
            let source = fs::read_to_string(&file).unwrap();
            // `testing` is compiled for tests alone, so the compiler keeps it out of the product.
            let is_allowed = |root: &&str| LAYERS[rank..].contains(root) || *root == "testing";
            for root in roots_named(&source).into_iter().filter(|root| !is_allowed(root)) {
                upwards.push(format!("{} names crate::{root}", file.display()));
            }
        }
    }
    assert!(upwards.is_empty(), "{upwards:#?}");
}

#[test]
fn only_support_has_unsafe_code() {
    for file in files_below(source_folder()) {
        // The playground's one export needs leave for what `wasm_bindgen` writes.
        let generated = r#"#[allow(unsafe_code, reason = "the export is generated")]"#;
        let allows_it = fs::read_to_string(&file).unwrap().replace(generated, "").contains("unsafe_code");
        assert!(!allows_it || file.starts_with(source_folder().join("support")), "{}", file.display());
    }
}
