//! The corners of fields, aggregates, questions and `with`, on both engines.

use crate::support::{Desk, Run};

/// It has no start, so that a variant may have any.
const BASE: &str = "ruleset base
tile floor '.'
tile wall  '#'  blocks
tile start 'S'
tile exit  'E'
tile coin  '$'  gives coin
tile ice   '~'  slides
tile digit '0'..'9'
answer 1
require most coin from cell >= 0";

const WALK: &str = "start at start\ngoal at exit\n";

fn run(base: &str, variant: &str, grid: &str, flags: &str) -> Run {
    let desk = Desk::new();
    desk.write("base.rules", base).write("my.rules", format!("ruleset my extends \"base.rules\"\n{variant}"));
    desk.write("my.in", grid).sh(&format!("gatewalk run -r my.rules my.in {flags}"))
}

/// Each case is a variant, a grid, and what is printed or else the code of the error.
pub fn assert_prints_on(base: &str, common: &str, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (variant, grid, expected) in cases {
        for engine in ["auto", "reference"] {
            let run = run(base, &format!("{common}{variant}"), grid, &format!("--engine {engine}"));
            let is_as_expected = match run.code {
                0 => run.out == format!("{expected}\n"),
                _ => run.code == 1 && expected.contains("::") && run.err.lines().any(|line| line == *expected),
            };
            if !is_as_expected {
                wrong.push(format!("{variant} with {grid:?} on {engine}: {run:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn assert_prints(common: &str, cases: &[(&str, &str, &str)]) {
    assert_prints_on(BASE, common, cases);
}

#[test]
fn fields_have_these_values() {
    assert_prints(
        "print \"{grid(f)}\"\n",
        &[
            ("spread f from wall", "#..#.", "0 1 1 0 1"),
            ("spread f from start over floor", "S.$.", "0 1 -1 -1"),
            ("spread f from start over cell", "S#.", "0 1 2"),
            ("spread f from exit", "S.", "-1 -1"),
            ("spread f from (1, 1) by (0, 2) or west", ".....", "0 2 1 3 2"),
            ("spread f from (1, 1) if next value > value", "1343", "0 1 2 -1"),
            ("tile coin '$' gives coin, needs 0\nmove knight\nspread f from start", "S$.", "0 1 2"),
            ("spread g from start\nlet f = g on (row, column + 1)", "S..", "1 2 -1"),
            ("region f of wall", ".#.#\n##.#", "0 1 0 2\n1 1 0 2"),
            ("region f of digit if next value > value", "1321", "1 1 1 1"),
            ("region f of floor by diagonal", "..\n..", "1 2\n2 1"),
            ("region g of floor\nlet f = g.area", "..#.", "2 2 0 1"),
            ("region g of floor\nlet f = g.perimeter", "...\n.#.\n...", "16 16 16\n16 0 16\n16 16 16"),
            ("region g of floor\nlet f = g.sides", "..\n.#", "6 6\n6 0"),
            ("region g of floor by diagonal\nlet f = g.sides", ".#\n#.", "8 0\n0 8"),
        ],
    );
}

#[test]
fn aggregates_have_these_values() {
    assert_prints(
        "",
        &[
            ("print \"{sum(1 for each exit)} {max(1 for each exit)} {product(2 for each exit)}\"", ".", "0 0 1"),
            ("answer min(1 for each exit) == never", ".", "1"),
            ("answer max(-value for each digit)", "35", "-3"),
            ("answer count(wall)", "#.#", "2"),
            ("answer sum(value for each digit top 2)", "1937", "16"),
            ("answer sum(value for each digit top 0)", "19", "0"),
            ("answer sum(value for each digit top (0 - width))", "19", "run::negative"),
            ("answer sum((if value then value else never) for each digit) == never", "10", "1"),
            ("answer product((if value then never else 0) for each digit) == never", "01", "1"),
            ("answer never / count(exit) == never", ".", "1"),
            ("answer sum(k for k in 3..1)", ".", "0"),
            ("answer sum(k for k in 1..min(1 for each exit))", ".", "run::never"),
            ("let twice = 2 * k\nanswer sum(twice for k in 1..2)", ".", "rules::unknown-name"),
            ("let k = 0\nlet twice = 2 * k\nanswer sum(twice for k in 1..2) + twice", ".", "6"),
            ("let k = 0\nregion high of (value > k)\nprint \"{list(count(high) for k in 0..3)}\"", "31213", "1 3 2 0"),
            ("answer sum(1\n    for each cell\n    if column > 1)", "...", "2"),
            ("answer count((at here and column > 1))", "...", "2"),
            ("answer (at cell or at here) on (0, 0)", ".", "0"),
            ("answer bisect(k in 1..9 if k * k >= 17)", ".", "5"),
            ("answer bisect(k in 1..4 if k * k >= 17)", ".", "-1"),
            ("answer bisect(k in 2..1 if 1)", ".", "-1"),
            // It tries 8, 4, 6 and 7, and never comes to 1.
            ("answer bisect(k in 1..8 if k == 1 or k == 8)", ".", "8"),
        ],
    );
}

#[test]
fn questions_have_these_answers() {
    assert_prints(
        WALK,
        &[
            ("print \"{least cost} {most coin} {reachable coin} {solvable} {cheapest plays}\"", "S#E", "-1 -1 -1 0 0"),
            ("answer least cost from coin", "S.E", "-1"),
            ("answer least cost from coin to start", "S.$", "2"),
            ("answer least cost via start", "S.E", "2"),
            ("answer least cost via coin", "$.S.E", "6"),
            ("answer solvable via (1, 2)", "S~~E", "yes"),
            ("answer solvable to (1, 2)", "S~~E", "no"),
            ("answer solvable with '#' at floor\nprint \"open\" else \"shut\"", "S.E", "shut"),
            ("answer solvable + 0", "S#E", "0"),
            ("answer plays", "S.E", "run::endless-plays"),
            ("answer plays modulo 7", "S.E", "run::endless-plays"),
            ("answer plays", "S.#E", "0"),
            ("answer cheapest plays", "S..\n..E", "3"),
            ("answer cheapest plays modulo 1", "S..\n..E", "0"),
            ("answer cheapest plays modulo (count(coin))", "SE", "run::bad-modulus"),
            ("move east\nanswer plays", "SSE.E", "4"),
            ("move east\nmove east\nanswer plays", "SE", "1"),
            ("move east\nmove east costs 2\nanswer plays", "SE", "2"),
            ("budget 3\nanswer plays", "SE", "2"),
            ("let plays = 7\nanswer plays", "SE", "7"),
        ],
    );
    assert_prints(
        "",
        &[
            ("start at every start\nanswer least cost to exit", "S.E.S", "4"),
            ("enter from border\nanswer solvable to exit", "S#E", "yes"),
            ("enter from border\nanswer solvable from start to exit", "S#E", "no"),
            ("answer least cost from start to exit", "S.E", "2"),
            ("answer least cost to exit", "S.E", "rules::missing-statement"),
            ("move orthogonal or twin (value)\nanswer least cost from start to exit", "S1#2#1E", "3"),
            ("move orthogonal or twin (value)\nanswer least cost from start to exit", "S0#0E", "-1"),
            (
                "move east or twin (6 / (column - 4))\nanswer least cost from start to exit",
                "SE#.",
                "run::division-by-zero",
            ),
        ],
    );
}

#[test]
fn a_missing_start_is_an_error_only_for_the_case_itself() {
    assert_prints(
        WALK,
        &[
            ("answer least cost + 1", ".E", "input::no-start"),
            ("answer count(exit)", ".E", "1"),
            ("answer if count(start) then least cost else 7", ".E", "7"),
            ("answer least cost with '.' at start", "SE", "-1"),
            ("answer least cost with 'S' at (1, 1)", ".E", "1"),
        ],
    );
    let looped = "let c = 1\nstart at (1, c)\ngoal at exit\nprint \"{list(least cost for c in 1..3)}\"";
    assert_prints("", &[(looped, ".E", "1 0 -1")]);
}

#[test]
fn with_finds_its_places_and_numbers_before_it_changes_any() {
    assert_prints(
        "",
        &[
            ("print \"{grid with '#' at floor with '.' at wall}\"", ".#", "#."),
            ("print \"{grid with '#' at cell with '$' at (1, 2)}\"", "..", "#$"),
            ("print \"{grid with '#' at (3, 3)}\"", "..", ".."),
            ("print \"{list(count(wall) with '#' at (at here) for each exit)}\"", "E..", "3"),
            ("print \"{list(count(wall) with '#' at (row, column + 1) for each floor)}\"", "..", "1 0"),
            ("spread f from start\nanswer f on (1, 3) with '.' at wall", "S#.", "2"),
            ("answer -count(wall) with '#' at cell", "..", "-2"),
        ],
    );
    assert_prints_on(
        "ruleset base\ntile number 0..20\nanswer 1\ninput {\ngrid spaced\n}",
        "",
        &[
            ("print \"{grid with (value on (row, column - 1)) at cell}\"", "1 2 3", "0 1 2"),
            ("answer sum(value for each cell) with (value * 7) at cell", "1 3", "run::no-such-number"),
        ],
    );
}

#[test]
fn texts_print_lists_and_grids() {
    assert_prints(
        "",
        &[
            ("print \"{list(value for each digit sorted)}/{list(value for each digit top 2)}\"", "312", "1 2 3/3 2"),
            ("print \"{lines(value for each digit)}\"", "31", "3\n1"),
            ("print \"[{lines(value for each digit)}]\"", ".", "[]"),
            ("print \"{answer} {grid}\"", ".#\n#.", "1 .#\n#."),
            ("print \"{grid}\"\ninput {\ngrid spaced\n}", ". #", ". #"),
            ("print \"{grid} {grid(column)}\"\ninput {\ngrid json\n}", "[\".#\"]", "[[\".\",\"#\"]] [[1,2]]"),
            ("print \"{grid}\"\ninput {\nline size\ngrid of '.'\n}", "2", "..\n.."),
            ("answer min(1 for each exit)\nprint \"some\" else \"none of {count(cell)}\"", "..", "none of 2"),
            ("require count(exit) == 1", ".", "1"),
        ],
    );
    let numbers = "ruleset base\ntile number 0..9\nprint \"{grid}\"\ninput {\nline size\ngrid of 0\n}";
    assert_prints_on(numbers, "", &[("", "2", "0 0\n0 0")]);
}

#[test]
fn a_question_about_each_cell_takes_a_few_searches_in_all() {
    let grid = format!("S{}\n{}{}E\n", ".".repeat(19), format!("{}\n", "..#.".repeat(5)).repeat(10), ".".repeat(19));
    let searches = |answer: &str| {
        let report = run(BASE, &format!("{WALK}answer {answer}"), &grid, "-v").err;
        let words: Vec<&str> = report.split_whitespace().collect();
        let counted = words.windows(2).filter(|pair| pair[1].starts_with("search"));
        counted.filter_map(|pair| pair[0].parse::<u32>().ok()).next().expect(&report)
    };
    assert!((2..=3).contains(&searches("count(cell if least cost via here == least cost)")));
    assert_eq!(searches("count(cell if solvable to here)"), 1);
}
