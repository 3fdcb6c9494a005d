//! Inputs with known answers, and broken inputs with known places.

use crate::support::{Desk, files};
use gatewalk::Ruleset;
use std::fs;

#[test]
fn every_bundled_ruleset_passes_its_tests_and_examples_on_both_engines() {
    let desk = Desk::new();
    for name in Ruleset::bundled_names() {
        for engine in ["auto", "reference"] {
            let report = desk.ok(&format!("gatewalk test -r {name} examples/{name} --engine {engine}"));
            assert!(report.contains("example.in") && report.lines().count() >= 4, "{report}");
        }
        desk.ok(&format!("gatewalk check --strict --allow missing-key -r {name} examples/{name}/*.in"));
        assert_eq!(desk.ok(&format!("gatewalk rules {name}")), desk.read(&format!("examples/{name}/{name}.rules")));
    }
    assert_eq!(desk.ok("gatewalk rules").lines().count(), Ruleset::bundled_names().count());
}

#[test]
fn no_short_cut_falls_into_a_trap() {
    for rules in files("tests/corpus/traps", "rules") {
        for engine in ["auto", "reference"] {
            let run = Desk::new()
                .sh(&format!("gatewalk run --engine {engine} -r {rules:?} {:?}", rules.with_extension("in")));
            assert_eq!(run.out, fs::read_to_string(rules.with_extension("out")).unwrap(), "{rules:?}");
        }
    }
}

#[test]
fn messy_files_give_the_clean_answers_but_fail_a_strict_check() {
    let desk = Desk::new();
    for input in files("tests/corpus/messy", "in") {
        let expected = fs::read_to_string(input.with_extension("out")).unwrap();
        for script in [format!("gatewalk run {input:?}"), format!("dd bs=1 status=none if={input:?} | gatewalk")] {
            let run = desk.sh(&script);
            assert_eq!((run.code, &run.out), (0, &expected), "{script}");
        }
        assert_eq!(desk.sh(&format!("gatewalk check --strict {input:?}")).code, 1, "{input:?}");
    }
}

#[test]
fn malformed_files_are_placed_exactly() {
    for input in files("tests/corpus/malformed", "in") {
        let run = Desk::new().sh(&format!("gatewalk run --format json {input:?}"));
        let errors: Vec<_> = run.records().into_iter().filter(|record| record["severity"] == "error").collect();
        let expected = fs::read_to_string(input.with_extension("errors")).unwrap();
        assert_eq!((run.code, errors.len()), (1, expected.lines().count()), "{input:?}");
        for (error, line) in errors.iter().zip(expected.lines()) {
            let place = line.split(' ').next().unwrap();
            let places = ["any".into(), error["line"].to_string(), format!("{}:{}", error["line"], error["column"])];
            assert!(places.iter().any(|found| found == place), "{input:?}: {error}");
        }
    }
}

#[test]
fn rules_files_may_be_saved_in_any_way() {
    let (desk, text) = (Desk::new(), include_str!("../../examples/heist/heist.rules"));
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, format!("\u{feff}{text}").into(), text.replace('\n', "\r").into(), text.trim_end().into()] {
        assert_eq!(desk.write("my.rules", bytes).ok("gatewalk run -r my.rules examples/heist/example.in"), "6\n1\n");
    }
}

#[test]
fn a_space_that_is_a_glyph_is_never_trimmed() {
    let desk = Desk::new();
    desk.write(
        "my.rules",
        "ruleset my\ntile floor ' '\ntile wall '#' blocks\nstart at (1, 1)\ngoal at (height, width)\nanswer least cost",
    );
    assert_eq!(desk.ok("printf ' # \\r\\n   \\r\\n## ' | gatewalk -r my.rules"), "4\n");
}

#[test]
fn a_bundled_ruleset_reads_a_case_as_its_page_shows_it() {
    assert_eq!(Desk::new().ok("echo 'grid = [[4,17],[120,3]]' | gatewalk -r path-sum"), "24\n");
    assert_eq!(Desk::new().ok("printf '4,17\\n120,3\\n' | gatewalk -r four-ways"), "24\n");
}
