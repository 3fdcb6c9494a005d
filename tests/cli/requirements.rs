//! `check`, `test`, `gen` and `stress` on rules that have a `require`, no start, or an answer that is an expression.

use crate::support::Desk;
use std::collections::BTreeSet;

/// A desk with a variant of a bundled ruleset as `my.rules`.
fn variant(parent: &str, lines: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", format!("ruleset my extends {parent}\n{lines}\n"));
    desk
}

#[test]
fn check_reports_just_these() {
    const UNMET: &str = "level::unmet-requirement";
    let cases: [(&str, &str, &str, i32, &[&str]); 15] = [
        ("require count(exit) == 1", "@E", "", 0, &[]),
        ("require count(exit) == 1\nrequire count(key) > 0", "@EE", "", 1, &[UNMET, UNMET]),
        ("require 1 / count(key)", "@E", "", 1, &["run::division-by-zero"]),
        ("move orthogonal gives step\nrequire most step > 0", "@.E", "--max-memory 1M", 3, &["run::unknown"]),
        ("answer least cost + 1", ".E", "", 1, &["input::no-start"]),
        ("answer if count(start) then least cost else 0", ".E", "", 0, &[]),
        ("answer least cost + 1", "@.", "", 0, &["level::no-goal-cell"]),
        ("answer least cost to door", "@kD", "", 0, &[]),
        ("answer min(least cost with 'E' at here for each floor)", "@.", "--softlocks", 0, &[]),
        ("answer min(least cost with 'k' at here for each floor)", "@.DE", "--softlocks", 0, &[]),
        ("answer least cost + 1", "@@E", "", 0, &["level::several-starts"]),
        ("move east\nanswer plays", "@@E", "", 0, &[]),
        ("answer cheapest plays", "@#E", "--softlocks", 1, &["level::unsolvable"]),
        ("answer cheapest plays", "Dk@DE", "--softlocks", 1, &["level::softlock"]),
        ("answer count(key)", "@kDE", "--softlocks", 0, &[]),
    ];
    for (lines, grid, flags, code, codes) in cases {
        let desk = variant("small-keys", lines);
        let run = desk.sh(&format!("echo '{grid}' | gatewalk check -r my.rules --format json {flags} -"));
        assert_eq!((run.code, run.codes()), (code, codes.iter().map(|code| code.to_string()).collect()), "{lines}");
    }
}

#[test]
fn with_no_start_there_is_nothing_to_play() {
    let checked = Desk::new().sh("gatewalk check -r islands --softlocks examples/islands/example.in");
    assert!(checked.code == 0 && checked.err.contains("nothing to search"), "{checked:?}");
    for command in ["gen -r islands --no-softlock", "play -r islands"] {
        let refused = Desk::new().sh(&format!("gatewalk {command}"));
        assert!(refused.code == 2 && refused.err.contains("nothing to play"), "{refused:?}");
    }
}

#[test]
fn a_softlock_search_says_that_a_to_is_no_goal() {
    let desk = Desk::new();
    let rules = "ruleset my\ntile floor '.'\ntile wall '#' blocks\ntile exit 'E'\nstart at (1, 1)\n\
        answer least cost to exit\ntest \"shut\" {\n| .#E\nexpect no softlock\n}\n";
    desk.write("my.rules", rules).write("my.in", ".#E\n");
    for command in ["check --softlocks my.in", "gen --no-softlock", "test"] {
        let run = desk.sh(&format!("gatewalk {command} -r my.rules 2>&1"));
        assert!(run.out.contains("no `goal`, only a `to`"), "{run:?}");
        assert!(run.code != 0 || command.starts_with("check"), "{run:?}");
    }
}

#[test]
fn the_text_of_a_requirement_stays_text() {
    let desk = variant("islands", r#"require count(land) < 0 else "a\u{1b}[31m\n{b}""#);
    for command in ["check examples/islands/example.in", "gen --seed 1 --tries 2"] {
        let run = desk.sh(&format!("gatewalk {command} -r my.rules"));
        assert!(run.code == 1 && run.err.contains(r"a\u{1b}[31m\u{a}{b}") && !run.err.contains('\u{1b}'), "{run:?}");
    }
}

#[test]
fn a_test_may_expect_any_answer() {
    let cases = [
        ("answer -count(key)", "@kk", "-2", "2"),
        ("answer -count(key)", "@k", "-1", "never"),
        ("answer least cost + 1", "@#E", "never", "0"),
        ("answer solvable", "@E", "yes", "no"),
        ("answer solvable to key", "@E", "no", "yes"),
        ("answer cheapest plays", "@#E", "unsolvable", "solvable"),
        ("answer least cost with '.' at wall", "@#E", "solvable", "unsolvable"),
        ("print \"{lines(column for each key)}\"", "@kkE", r#""2\n3\n""#, r#""2 3""#),
        ("print \"{grid}\"", "@E", r#""@E""#, r#""@E\n@E""#),
        ("print \"{answer} {route}\"", "@.\n| .E", r#""2 DR""#, r#""2 DD""#),
        ("print \"{answer} {route}\"", "@.\n| .E", r#""2 RD""#, r#""2 RD RD""#),
        ("answer count(key)", "@kDE", "no softlock", "unsolvable"),
        ("answer count(key)", "Dk@DE", "solvable", "no softlock"),
    ];
    for (lines, grid, right, wrong) in cases {
        for (expected, code) in [(right, 0), (wrong, 1)] {
            let desk = variant("small-keys", &format!("{lines}\ntest \"t\" {{\n| {grid}\nexpect {expected}\n}}"));
            let run = desk.sh("gatewalk test -r my.rules");
            assert!(run.code == code && run.err.contains("test::failed") == (code == 1), "{lines} {expected}: {run:?}");
        }
    }
}

#[test]
fn lists_end_with_a_line_and_grids_keep_their_shape() {
    const LIST: &str = "print \"{list(column for each land)}\"";
    const GRID: &str = "print \"{grid(column)}\"";
    let cases = [
        (LIST, "1 2 1\n2\n", ""),
        (LIST, "1\n2\n1\r\n\n2", ""),
        (LIST, "1 2 1 2\n", "case 1 differs"),
        (LIST, "1 2\n1 2\n", "case 1 differs"),
        (GRID, "1 2\n1  2\r\n\n1 2", ""),
        (GRID, "1 2 1 2\n1 2\n", "case 1 differs on line 1"),
        (GRID, "1 2\n1 3\n1 2\n", "case 1 differs on line 2"),
        (GRID, "1 2\n1 2\n", "case 2 differs"),
    ];
    for (print, output, complaint) in cases {
        let desk = variant("islands", &format!("{print}\ninput {{\ncases until end\ngrid\n}}"));
        desk.ok("mkdir data");
        let run =
            desk.write("data/a.in", "11\n10\n\n01\n").write("data/a.out", output).sh("gatewalk test -r my.rules data");
        assert!((run.code == 0) == complaint.is_empty() && run.err.contains(complaint), "{output}: {run:?}");
    }
}

/// What is printed for each of a dozen seeds, once `check` has passed the case.
fn answers(desk: &Desk, flags: &str) -> Vec<String> {
    let answer = |seed| {
        let check = "gatewalk check -r my.rules --strict my.in 2>/dev/null";
        desk.ok(&format!(
            "gatewalk gen -r my.rules --seed {seed} {flags} > my.in && {check} && gatewalk run -r my.rules my.in"
        ))
    };
    (0..12).map(answer).collect()
}

#[test]
fn generated_answers_vary() {
    let portals = "tile letter 'A'..'D' blocks\nlet name = at letter * (value + 1)\n\
        let portal = name on (row, column + 1) * name on (row, column + 2)\n\
        move orthogonal or twin (portal)\nstart at (portal == 1)\ngoal portal == 16\nanswer least cost";
    let trails = "tile water 0\ntile slope 1..8\ntile land 9\nmove orthogonal needs next value == value + 1\n\
        start at water\ngoal at land\nanswer plays";
    let bridge = "let home = 1\nspread away from (island == home)\nrequire count(island) >= 2\n\
        answer min(away - 1 for home in 1..count(island) for each land if island != home)";
    let bundled = ["islands", "tomatoes", "fences", "best-seats", "grid-paths"].map(|name| (name, ""));
    for (parent, lines) in
        bundled.into_iter().chain([("grid-paths", portals), ("islands", trails), ("islands", bridge)])
    {
        let answers = answers(&variant(parent, lines), "");
        let dull = answers.iter().filter(|answer| ["0\n", "-1\n"].contains(&answer.as_str())).count();
        assert!(BTreeSet::from_iter(&answers).len() >= 5 && dull <= 4, "{parent} {lines}: {answers:?}");
    }
}

#[test]
fn gen_meets_requirements_that_chance_would_not() {
    let cases = [
        ("islands", "require count(land) == 37\nanswer count(land)", "--tries 30", "37\n"),
        ("islands", "require count(island) == 40", "--size 12x12", "40\n"),
        ("small-keys", "require count(exit) == 4 and solvable\nanswer count(exit)", "--tries 30", "4\n"),
        ("small-keys", "require solvable and least cost == 25", "", "25\n"),
    ];
    for (parent, lines, flags, answer) in cases {
        assert_eq!(answers(&variant(parent, lines), flags), [answer; 12], "{lines}");
    }
}

#[test]
fn min_answer_takes_any_answer() {
    for answer in answers(&variant("islands", "answer -count(island)"), "--min-answer -3") {
        assert!((-3..=0).contains(&answer.trim().parse::<i64>().unwrap()));
    }
}

#[test]
fn stress_shrinks_a_wrong_grid_to_one_that_meets_the_requirements() {
    let desk = variant("islands", "print \"{grid(island)}\"\nrequire count(land) >= 3\ninput {\ngrid spaced\n}");
    assert!(desk.ok("gatewalk stress -r my.rules --seed 1 --runs 20 -- gatewalk run -r my.rules").contains("agrees"));
    // Printing the grid back is right only while there is one island.
    let run = desk.sh("gatewalk stress -r my.rules --seed 1 -- cat");
    assert!(run.code == 1 && run.out.contains("Case 1 differs"), "{run:?}");
    desk.ok("gatewalk check --strict -r my.rules failing.in");
    let shrunk = desk.read("failing.in");
    assert!(shrunk.matches('1').count() == 3 && shrunk.split_whitespace().count() <= 9, "{shrunk}");
}
