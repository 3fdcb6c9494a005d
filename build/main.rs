//! Writes two tables for the crate to include, and says how to link the binary.

mod link;

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    link::for_a_quick_start(&folder)?;
    fs::write(folder.join("bundled.rs"), bundled()?)?;
    fs::write(folder.join("skeletons.txt"), skeletons())
}

/// A line for each character that can be confused with others: itself, and then the skeleton that they share.
/// As text it costs nothing at start-up, where the crate's own table has thousands of pointers to relocate.
fn skeletons() -> String {
    let line = |symbol: char| {
        let skeleton: String = unicode_security::skeleton(&symbol.to_string()).collect();
        (skeleton != symbol.to_string()).then(|| format!("{symbol}{skeleton}\n"))
    };
    // Hangul syllables would only be spelled out.
    (' '..'\u{ac00}').chain('\u{f900}'..'\u{20000}').filter_map(line).collect()
}

/// Lists `examples/NAME/NAME.rules`, so that adding a folder bundles a ruleset.
fn bundled() -> io::Result<String> {
    let mut names: Vec<String> = Vec::new();
    for entry in fs::read_dir("examples")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().join(format!("{name}.rules")).is_file() {
            names.push(name);
        }
    }
    names.sort();
    let mut list = String::from("&[\n");
    for name in names {
        let path = format!("/examples/{name}/{name}.rules");
        list += &format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n");
    }
    Ok(list + "]")
}
