//! Any text as rules. What follows a line `---` is their input.
#![no_main]

mod common;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (rules, input) = text.split_once("\n---\n").unwrap_or((&text, ""));
    match gatewalk::Ruleset::compile("rules", rules) {
        Ok(rules) => common::read_and_explain(&rules, input.as_bytes()),
        Err(error) => common::print(&error),
    }
});
