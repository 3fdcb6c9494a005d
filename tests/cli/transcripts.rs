//! Keeps the manual and the snapshots true.
//!
//! In a page, a block fenced as `rules` must compile, one with a file name after its kind is saved under that name, and
//! in a `console` block each `$` line is run and must print what follows it. `GATEWALK_BLESS=1` rewrites the pages.

use crate::support::{Desk, files, root};
use std::fs;
use std::path::Path;

fn replay(page: &Path) {
    let desk = Desk::new();
    let text = fs::read_to_string(page).unwrap();
    let mut lines = text.lines();
    let mut actual = String::new();
    while let Some(line) = lines.next() {
        actual += &format!("{line}\n");
        let Some(info) = line.strip_prefix("```") else { continue };
        let block: String = lines.by_ref().take_while(|line| *line != "```").map(|line| format!("{line}\n")).collect();
        let (kind, name) = info.split_once(' ').unwrap_or((info, "unnamed"));
        desk.write(name, &block);
        if kind == "rules" {
            desk.ok(&format!("gatewalk check --deny-warnings --rules ./{name}"));
        }
        if kind == "console" {
            for command in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
                let output = desk.sh(&format!("exec 2>&1\n{command}")).out;
                actual += &format!("$ {command}\n{}", output.trim_end_matches('\n'));
                actual += if output.is_empty() { "" } else { "\n" };
            }
        } else {
            actual += &block;
        }
        actual += "```\n";
    }
    if std::env::var_os("GATEWALK_BLESS").is_some() {
        return fs::write(page, actual).unwrap();
    }
    for (number, (shown, printed)) in text.lines().zip(actual.lines()).enumerate() {
        assert_eq!(shown, printed, "{}:{}", page.display(), number + 1);
    }
    assert_eq!(text.len(), actual.len(), "{}", page.display());
}

#[test]
fn the_manual_shows_what_commands_print() {
    replay(&root().join("README.md"));
    files("docs", "md").iter().for_each(|page| replay(page));
}

#[test]
fn diagnostics_match_their_snapshots() {
    files("tests/snapshots", "md").iter().for_each(|page| replay(page));
}

#[test]
fn every_code_is_documented_with_an_example() {
    let source = include_str!("../../src/diagnostic/code.rs");
    let page = include_str!("../../docs/diagnostics.md");
    let codes: Vec<&str> = source.split('"').filter(|part| part.contains("::") && !part.contains(' ')).collect();
    let sections: Vec<(&str, &str)> =
        page.split("\n### ").skip(1).map(|section| section.split_once('\n').unwrap()).collect();
    assert_eq!(sections.iter().map(|section| section.0).collect::<Vec<_>>(), codes);
    for (code, section) in sections {
        assert!(section.lines().any(|line| line == code), "the example of {code} does not show it");
    }
}

#[test]
fn the_readme_shows_the_heist_and_its_picture_as_they_are() {
    let readme = include_str!("../../README.md");
    let heist = include_str!("../../examples/heist/heist.rules");
    assert!(readme.contains(heist.split("\ntest ").next().unwrap()));
    let picture = Desk::new().ok("gatewalk show examples/heist/museum.in --svg -");
    if std::env::var_os("GATEWALK_BLESS").is_some() {
        fs::write(root().join("docs/museum.svg"), &picture).unwrap();
    }
    assert_eq!(picture, fs::read_to_string(root().join("docs/museum.svg")).unwrap());
}
