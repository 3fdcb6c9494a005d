//! Each limit, from both sides, and inputs that would be slow or endless.

use crate::support::Desk;

fn codes_of_rules(desk: &Desk, text: &str) -> Vec<String> {
    desk.write("my.rules", text).sh("gatewalk check -r my.rules --format json").codes()
}

#[test]
fn rules_may_be_a_mebibyte() {
    let padded = |length: usize| format!("ruleset my extends heist\n#{}", "x".repeat(length - 26));
    assert!(codes_of_rules(&Desk::new(), &padded(1 << 20)).is_empty());
    assert_eq!(codes_of_rules(&Desk::new(), &padded((1 << 20) + 1)), ["rules::too-large"]);
}

#[test]
fn expressions_may_nest_64_deep_and_run_on_flat() {
    let desk = Desk::new();
    let with_goal = |goal: String| codes_of_rules(&desk, &format!("ruleset my extends heist\ngoal {goal}"));
    for (open, close) in [("(", ")"), ("not ", ""), ("- ", "")] {
        let nested = |depth: usize| format!("{}key{}", open.repeat(depth), close.repeat(depth));
        assert!(with_goal(nested(64)).is_empty());
        assert_eq!(with_goal(nested(65)), ["rules::too-deep"]);
        assert_eq!(with_goal(nested(100_000)), ["rules::too-deep"]);
    }
    assert!(with_goal(format!("key{}", " + key".repeat(20_000))).is_empty());
    assert_eq!(desk.ok("gatewalk run -r my.rules examples/heist/example.in"), "6\n1\n");
}

#[test]
fn a_chain_of_parents_has_an_end() {
    let desk = Desk::new();
    desk.write("1.rules", include_str!("../../examples/heist/heist.rules"));
    for number in 2..=65 {
        desk.write(&format!("{number}.rules"), format!("ruleset my extends \"{}.rules\"", number - 1));
    }
    desk.ok("gatewalk check -r 64.rules");
    assert_eq!(desk.sh("gatewalk check -r 65.rules").code, 1);
    assert_eq!(codes_of_rules(&desk, "ruleset my extends \"./my.rules\""), ["rules::extends-cycle"]);
}

#[test]
fn a_header_may_promise_a_billion_cells_and_nothing_is_set_aside_for_them() {
    let codes = |header: &str| {
        Desk::new().sh(&format!("ulimit -v 300000; printf '1\\n{header}\\n' | gatewalk check - --format json")).codes()
    };
    assert_eq!(codes("40000 25000"), ["input::cut-off"]);
    assert_eq!(codes("40000 25001"), ["input::too-large"]);
}

#[test]
fn endless_and_binary_streams_are_refused() {
    for stream in ["cat /dev/zero", "yes", "yes ''", "yes | tr -d '\\n'", "(echo 1; yes 2 2)"] {
        let run = Desk::new().sh(&format!("{stream} 2>/dev/null | gatewalk"));
        assert!(run.code == 1 && run.err.len() < 10_000, "{stream}: {}", run.err);
    }
    assert_eq!(Desk::new().sh("gatewalk check -r /dev/zero").code, 1);
}

#[test]
fn a_fault_far_along_a_row_gets_a_short_report() {
    let desk = Desk::new();
    desk.write("wide.in", format!("1\n1 1000000\n{}?{}\n0\n", ".".repeat(899_999), ".".repeat(100_000)));
    let run = desk.sh("gatewalk run wide.in");
    assert!(run.err.contains("wide.in:3:900000") && run.err.len() < 1500, "{}", run.err);
    desk.write("wrong.in", format!("1\n1000 1000\n{}0\n", format!("{}\n", "?".repeat(1000)).repeat(1000)));
    assert_eq!(desk.sh("gatewalk check wrong.in --format json").codes(), ["input::unknown-glyph"]);
}

#[test]
fn twenty_errors_are_reported_and_then_that_there_are_more() {
    let codes = |errors: u32| {
        let case = |number: u32| format!("1 3\n.{}.\n0\n", char::from_u32(0x4e00 + number).unwrap());
        Desk::new()
            .write("bad.in", format!("{errors}\n{}", (0..errors).map(case).collect::<String>()))
            .sh("gatewalk check bad.in --format json")
            .codes()
    };
    assert_eq!(codes(20), ["input::unknown-glyph"; 20]);
    assert_eq!(codes(21)[19..], ["input::unknown-glyph", "file::more"]);
}
