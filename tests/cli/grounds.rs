//! `explain`, `show` and `rules --table` for rules with fields, aggregates, questions and `with`.

use crate::support::Desk;
use serde_json::{Value, json};

const LEVEL: &str = "ruleset my\ntile floor '.'\ntile wall '#' blocks\ntile start 'S'\ntile exit 'E'\ntile flame 'F'\n\
    spread heat from flame\nregion room of (not at wall)\n";
const PLAYED: &str = "start at start\ngoal at exit\n";

fn desk(statements: &str, rows: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", format!("{LEVEL}{statements}\n")).write("my.in", rows.replace(' ', "\n") + "\n");
    desk
}

fn record(statements: &str, rows: &str) -> Value {
    let records = desk(statements, rows).sh("gatewalk explain -r my.rules my.in --format json").records();
    records.into_iter().find(|record| record["type"] == "explanation").unwrap()
}

fn output(statements: &str, rows: &str, command: &str) -> String {
    let run = desk(statements, rows).sh(&format!("gatewalk {command} -r my.rules my.in"));
    assert_eq!(run.code, 0, "{run:?}");
    run.out
}

#[test]
fn json_gives_the_field_the_best_cell_and_the_loop_values() {
    let record = record("answer max(heat * k for k in 1..3 for each floor if heat != never)", "F.. .#. #.#");
    let [best, spread] = &record["grounds"].as_array().unwrap()[..] else { panic!("{record}") };
    assert_eq!((&best["value"], &best["cells"], &best["names"]), (&json!(9), &json!([[2, 3]]), &json!({"k": 3})));
    assert_eq!(spread["rows"], json!([[0, 1, 2], [1, null, 3], [null, null, null]]));
    assert_eq!((&record["route"], &record["unreached"], &spread["depth"]), (&json!(null), &json!([]), &json!(1)));
}

#[test]
fn the_cells_behind_a_total_are_those_that_it_keeps() {
    let totals = [
        ("answer sum(room.area for each room top 2)", json!([[1, 3], [1, 6]])),
        ("answer sum(heat for each floor)", json!([[1, 3], [1, 4], [1, 6], [1, 7], [1, 8]])),
        ("answer sum(column * k for each flame for k in 0..2 top 1)", json!([[1, 1]])),
        ("answer sum(k for k in 1..3)", json!([])),
        ("print \"{grid with '#' at (column < 4)}\"", json!([[1, 1], [1, 3]])),
    ];
    for (statement, cells) in totals {
        assert_eq!(record(statement, "F#..#...")["grounds"][0]["cells"], cells, "{statement}");
    }
}

#[test]
fn a_picture_holds_only_what_is_true_of_one_grid() {
    let account = output("answer count(room) - count(room) with '.' at wall", "F#.", "explain");
    assert!(account.contains("1 1✓1Δ1\n") && account.contains("- `count(room)` is 2"), "{account}");
}

#[test]
fn a_question_has_its_route_and_no_word_of_how_via_is_searched() {
    let rules = format!("{PLAYED}answer 2 * least cost via flame");
    assert_eq!(record(&rules, "FS.E")["route"], json!([[1, 2], [1, 1], [1, 2], [1, 3], [1, 4]]));
    let account = output(&rules, "FS.E", "explain");
    assert!(account.contains("4  (1, 4)       end, after 4 steps") && !account.contains("take"), "{account}");
}

#[test]
fn a_question_with_no_route_says_why() {
    let questions = [
        ("least cost via flame", "F#SE", "flame `F` at (1, 1) is walled off"),
        ("least cost via flame", "S.E", "no cell is at the place after `via`"),
        ("least cost via flame\nmove east", "SE.F", "some routes meet `goal at exit`, but none by way of"),
        ("least cost from flame", "S.E", "no cell is at the place where its routes start"),
        ("least cost to flame", "S.E", "no cell of the grid can meet the `to` of `least cost to flame`"),
        ("least cost to flame", "S#F", "change wall `#` at (1, 2) to `.`, and the answer is 2"),
        ("solvable with '#' at floor", "S.E", "with wall `#` at (1, 2) in the way"),
    ];
    for (question, rows, cause) in questions {
        let account = output(&format!("{PLAYED}answer {question}"), rows, "explain");
        assert!(account.contains(cause), "{account}");
    }
    // The wall would only be put back.
    assert_eq!(record(&format!("{PLAYED}answer solvable with '#' at floor"), "S.E")["suggestion"], json!(null));
}

#[test]
fn a_cause_and_a_remedy_heed_the_fields_that_the_rules_read() {
    let burning = record(&format!("{PLAYED}move orthogonal needs next heat > 1\nanswer least cost"), "S...E ..F..");
    assert_eq!(burning["unreached"][0]["reason"], "step-refused");
    assert_eq!(burning["suggestion"], "change flame `F` at (2, 3) to `.`, and the least cost is 4");
    let cold = record(&format!("{PLAYED}move orthogonal needs next heat\nanswer least cost"), "S.E");
    assert_eq!(cold["unreached"][0]["reason"], "step-refused");
    // Without the wall there would be no budget left.
    let rationed = record(&format!("{PLAYED}budget 9 * count(wall)\nanswer least cost"), "S#E");
    assert_eq!(rationed["suggestion"], json!(null));
    let account = output(&format!("{PLAYED}move twin (heat)\nanswer least cost"), "S.F.E", "explain");
    assert!(account.contains("jump from (1, 1)"), "{account}");
}

#[test]
fn any_field_can_be_drawn_or_none() {
    let row = |flags: &str| {
        output("answer count(room)", "F.#.", &format!("show {flags}")).lines().nth(2).unwrap().to_string()
    };
    assert_eq!([row(""), row("--field heat"), row("--no-field")], ["1 1✓1 # 2✓", "1 0✓1 # .✓", "1 F✓. # .✓"]);
    let run = desk("answer 1", ".").sh("gatewalk show -r my.rules my.in --field cold");
    assert!(run.code == 2 && run.err.contains("the rules have `heat` and `room`"), "{run:?}");
}

#[test]
fn a_heat_map_has_a_shade_for_each_value_and_a_scale() {
    let rules = "print \"{grid(heat)}\"";
    let painted = output(rules, "F..", "show --color always");
    let shades = |line: &str| Vec::from_iter(line.split("48;5;").skip(1).map(|rest| rest[..3].to_string()));
    let lines: Vec<&str> = painted.lines().collect();
    assert!(shades(lines[2]) == shades(lines[3]) && shades(lines[2]).windows(2).all(|pair| pair[0] != pair[1]));
    assert!(shades(lines[2]).len() == 3 && lines[3].ends_with(" 2 heat"), "{painted:?}");
    let picture = output(rules, "F..", "show --svg -");
    assert!(picture.contains(">heat</text>") && picture.matches(">2</text>").count() == 3, "{picture}");
}

#[test]
fn a_large_field_is_cropped_around_its_best_cell() {
    let rows = format!("F{}{}", ".".repeat(299), format!(" {}", ".".repeat(300)).repeat(299));
    let account = output("answer max(heat for each floor)\nprint \"{grid(heat)}\"", &rows, "explain");
    assert!(account.contains("598★") && account.contains("of 300x300"), "{account}");
    assert!(account.lines().count() < 40 && account.lines().all(|line| line.chars().count() <= 100), "{account}");
}

#[test]
fn what_runs_out_is_called_unknown() {
    let rows = vec![".".repeat(300); 300].join(" ");
    let run = desk("answer count(floor)", &rows).sh("gatewalk explain -r my.rules my.in --max-memory 300K");
    assert!(
        run.code == 3 && run.out.contains("the answer is 90000") && run.out.contains("the rest is unknown"),
        "{run:?}"
    );
    let run = desk("answer max(heat for each floor)", &rows).sh("gatewalk explain -r my.rules my.in --max-memory 20K");
    assert!(run.code == 3 && run.out.contains("the answer is unknown") && !run.err.contains("goal"), "{run:?}");
}

#[test]
fn a_failed_test_says_what_the_answer_rests_on() {
    let run = desk("answer count(room)\ntest \"two\" {\n|..\nexpect 2\n}", ".").sh("gatewalk test -r my.rules");
    assert!(run.code == 1 && run.out.contains("`count(room)` is 1, from the region at (1, 1)"), "{run:?}");
}

#[test]
fn the_rule_table_has_the_statements_as_they_were_written() {
    let statements = [
        "spread far from border over floor by orthogonal or knight or (0, 2) if next room == room",
        "answer bisect(k in 1..width - 1 if (solvable from (1, k) to exit) with '#' at (far > k))",
        "print \"{{{answer}}}\\n{lines(room.sides for each room sorted)}\" else \"no\"",
        "require count(exit if heat > 2) == 1 else \"one \\\"exit\\\"\"",
    ];
    let table = desk(&statements.join("\n"), ".").sh("gatewalk rules --table -r my.rules").out;
    assert!(table.ends_with(&(statements.join("\n") + "\n")) && !table.contains("start at"), "{table}");
}
