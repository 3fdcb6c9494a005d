//! What each form of expression means, on both engines, and on grids too large for every number to be a kind.

use crate::support::Desk;

const BASE: &str =
    "ruleset base\ntile wall -1 blocks\ntile ground 0..\nstart at (1, 1)\ngoal at (height, width)\nanswer least cost";

fn desk(variant: &str, grid: &str) -> Desk {
    let desk = Desk::new();
    desk.write("base.rules", BASE)
        .write("my.rules", format!("ruleset my extends \"base.rules\"\n{variant}"))
        .write("my.in", grid);
    desk
}

fn assert_answers(cases: &[(&str, &str, &str)]) {
    for (variant, grid, answer) in cases {
        for engine in ["auto", "reference"] {
            let printed = desk(variant, grid).ok(&format!("gatewalk run -r my.rules --bare my.in --engine {engine}"));
            assert_eq!(printed.trim_end(), *answer, "{variant} {engine}");
        }
    }
}

#[test]
fn texts_print_these_values() {
    let values = [
        ("never", "-1"),
        ("never == never", "1"),
        ("never > 9223372036854775807", "1"),
        ("abs(never * 0) == never", "1"),
        ("never / 0 == never", "1"),
        ("not never", "1"),
        ("min(never, 7, 9) + max(1, 2, 3) + abs(-10)", "20"),
        ("max(never, 7) == never", "1"),
        ("if never then 1 / 0 else if 0 then 2 else 3", "3"),
        ("value on (2, 1)", "300"),
        ("-value on (1, 2) * 2", "-40"),
        ("(row * 10 + column + layer) on (2, 2)", "23"),
        ("(row + column + layer + value) on (3, 1)", "0"),
        ("at outside on (never, 1)", "1"),
        ("value on (row + 1, column) on (1, 1)", "300"),
        ("(at cell + at here + at (value > 9) + at (row, 2)) on (1, 2)", "4"),
        ("(at cell + at here + at (1) + at (row, column)) on (0, 0)", "0"),
    ];
    for (expression, value) in values {
        assert_answers(&[(&format!("print \"{{{expression}}}\""), "1 20\n300 4000000000000\n", value)]);
    }
}

#[test]
fn rules_give_these_answers() {
    assert_answers(&[
        ("tile ground 0.. costs value", "1 20\n300 4000000000000", "4000000000020"),
        ("tile ground 0.. costs if value > 50 then never else 1", "0 99 0\n0 0 0", "3"),
        ("tile ground 0.. costs if value then never else 1\nanswer solvable", "0 99 0", "no"),
        ("budget never", "0 0 0", "2"),
        ("move orthogonal or twin ground", "700 -1 701\n-1 -1 -1\n5 700 6", "2"),
        ("move orthogonal needs next (value - row) < 10", "0 11 0\n0 11 0", "3"),
        ("move orthogonal gives step, needs value on (1, step + 1) > 0", "1 1 0\n0 0 0", "-1"),
        ("start at (value == 70)", "0 70 0 0", "2"),
        ("start at (1, value on (1, 1))", "3 0 0 0", "1"),
        ("goal (value > 5\n    and column > 2)", "0 9 0 9", "3"),
        ("hold 2 row\nhold never\ngoal column == row + never", "0 0 0 0", "2"),
        ("tile cell 'c'\ngoal at cell", "0 0 c", "2"),
        (
            "tile ground 0\ntile key 100..399 gives matching key\ntile door 500..799 needs (matching key) on (9, 9)",
            "0 350 750 0",
            "3",
        ),
        (
            "tile ground 0\ntile key 100..399 gives matching key\ntile door 500..799 needs matching key",
            "0 350 751 0",
            "-1",
        ),
    ]);
}

#[test]
fn a_let_can_be_set_and_replaced() {
    let desk = desk("let fare = base * 2\nlet base = 5\nmove east costs fare", "0 0");
    desk.write("child.rules", "ruleset child extends \"my.rules\"\nlet base = 6");
    let answer = |flags: &str| desk.ok(&format!("gatewalk run --bare my.in {flags}"));
    assert_eq!(
        ["-r my.rules", "-r child.rules", "-r my.rules --set base=1", "-r my.rules --set fare=0"].map(answer),
        ["10\n", "12\n", "2\n", "0\n"]
    );
}

#[test]
fn a_rule_that_fails_on_one_cell_fails_only_if_a_play_comes_there() {
    let run = |grid: &str| {
        desk("tile ground 0.. costs 6 / value", grid).sh("gatewalk run -r my.rules --bare my.in --format json")
    };
    assert_eq!(run("1 2\n-1 3\n0 -1\n-1 3").records()[0]["answer"], serde_json::Value::Null);
    assert_eq!(run("1 0 3").codes(), ["run::division-by-zero"]);
}

#[test]
fn distinct_numbers_do_not_each_become_a_kind() {
    let row = |row: i64| (0..300).map(|column| (row * 300 + column).to_string()).collect::<Vec<_>>().join(" ") + "\n";
    let grid: String = (0..300).map(row).collect();
    let cases = [
        ("tile ground 0.. costs value", "13589251", "waves"),
        ("tile ground 0.. gives value gold\nanswer most gold", "4049955000", "flood"),
        ("tile ground 0.. needs value % 300 != 7 or value > 89000\nanswer solvable", "yes", "columns of bits"),
    ];
    for (variant, answer, method) in cases {
        let run = desk(variant, &grid).sh("gatewalk run -v -r my.rules --bare my.in --max-memory 8M");
        assert!(run.out.trim_end() == answer && run.err.lines().take(2).any(|line| line.contains(method)), "{run:?}");
    }
}
