//! Links a release binary so that it starts quickly, since on a small input that is most of a run.
//!
//! Cargo can ask for a static C library only together with the procedural macros, which cannot have one, so the linker is told
//! directly. Not every system has the archives or a linker that reads scripts, so each measure is first tried on a small program.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// What the standard library links with, and the archives that stand for each.
const ARCHIVES: [(&str, &str); 7] = [
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("gcc_s", "-l:libgcc_eh.a"),
    ("m", "-l:libm.a"),
    ("dl", "-l:libdl.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

pub fn for_a_quick_start(folder: &Path) -> io::Result<()> {
    let is_native = variable("HOST") == variable("TARGET") && variable("TARGET").ends_with("-linux-gnu");
    if !is_native || variable("PROFILE") != "release" || variable("CARGO_FEATURE_CLI").is_empty() {
        return Ok(());
    }
    // A file that is written plainly is cached in huge pages, and a segment that begins with the file can map each one whole.
    let huge_pages = ["-Wl,--no-mmap-output-file", "-Wl,--no-rosegment"].map(|argument| vec![argument.into()]);
    let mut measures = Vec::from(huge_pages);
    measures.push(start_up_code_together(folder)?);
    if !variable("CARGO_ENCODED_RUSTFLAGS").contains("crt-static") {
        measures.push(no_shared_libraries(folder)?);
    }
    let mut arguments: Vec<String> = Vec::new();
    for measure in measures {
        let with_it = [&arguments[..], &measure].concat();
        if makes_a_program_that_runs(&with_it, folder)? {
            arguments = with_it;
        } else {
            // `cargo build -vv` shows this.
            eprintln!("linking without {measure:?}");
        }
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The functions that a short run calls then share their pages, and fewer are faulted in.
fn start_up_code_together(folder: &Path) -> io::Result<Vec<String>> {
    let names = include_str!("start-up.txt").lines().filter(|line| !line.starts_with('#'));
    let (objects, functions): (Vec<_>, Vec<_>) = names.partition(|name| name.ends_with(".o"));
    let functions = functions.into_iter();
    // A name ends in a hash, which another compiler changes. Without that it also matches a generic function's other copies.
    let without_hashes = functions.clone().filter_map(|name| Some(format!("{}17h*", name.rsplit_once("17h")?.0)));
    let patterns = functions.map(String::from).chain(without_hashes);
    // The C library has a section for each of its files, and Rust for each function.
    let of_c = objects.iter().map(|object| format!("*libc.a:{object}(.text .text.*)\n"));
    let sections: String =
        of_c.chain(patterns.map(|name| format!("*(.text.{name} .text.unlikely.{name})\n"))).collect();
    let script = folder.join("start-up.ld");
    fs::write(
        &script,
        format!("SECTIONS {{ .text.start_up : {{\n*crt*.o(.text)\n{sections}}} }} INSERT BEFORE .text;\n"),
    )?;
    Ok(vec!["-T".into(), script.display().to_string()])
}

/// Nothing is then loaded or relocated. The linker finds these scripts before the system's libraries of the same names.
fn no_shared_libraries(folder: &Path) -> io::Result<Vec<String>> {
    for (library, archives) in ARCHIVES {
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({archives})\n"))?;
    }
    Ok(vec![format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()])
}

fn makes_a_program_that_runs(arguments: &[String], folder: &Path) -> io::Result<bool> {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, "fn main() { std::thread::spawn(|| ()).join().unwrap() }")?;
    let mut compiler = Command::new(variable("RUSTC"));
    compiler.arg(&source).arg("-o").arg(&program);
    compiler.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    compiler.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    compiler.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut compiler) && succeeds(&mut Command::new(program)))
}
