//! Lists `examples/NAME/NAME.rules` for `src/bundled.rs`, so that adding a folder bundles a ruleset.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples");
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
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("bundled.rs"), list + "]")
}
