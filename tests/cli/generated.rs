//! What `gen` and `stress` write for number tiles and for layouts that build their grid.

use crate::support::Desk;
use std::collections::BTreeSet;

const MAZE: &str = "tile floor '.'\ntile wall '#' blocks";
const CORNERS: &str = "start at (1, 1)\ngoal at (height, width)";

fn desk_with(tiles: &str, ends: &str, layout: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", format!("ruleset my\n{tiles}\n{ends}\nanswer least cost\ninput {{\n{layout}\n}}\n"));
    desk
}

/// Twelve inputs, which must be strictly valid, mostly solvable and varied in their answers.
fn inputs(desk: &Desk, flags: &str) -> Vec<String> {
    desk.ok(&format!(
        "for seed in $(seq 12); do gatewalk gen -r my.rules {flags} --seed $seed > $seed.in || exit; done"
    ));
    desk.ok("gatewalk check --strict -r my.rules *.in");
    let answers = desk.ok("gatewalk run -r my.rules *.in");
    let solved: Vec<&str> = answers.lines().filter(|&answer| answer != "-1").collect();
    assert!(solved.len() >= 8 && BTreeSet::from_iter(&solved).len() >= 3, "{}{answers}", desk.read("my.rules"));
    (1..=12).map(|seed| desk.read(&format!("{seed}.in"))).collect()
}

fn numbers(text: &str) -> BTreeSet<i64> {
    text.split(|symbol: char| !symbol.is_ascii_digit() && symbol != '-').filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn numbers_are_drawn_from_all_of_a_range_and_from_its_ends() {
    for (range, style, ends, fewest) in [
        ("0..200", "json", [0, 200], 150),
        ("1..", "spaced", [1, 1_000_000_000], 300),
        ("-5000000000000..-3 7", "spaced", [-5_000_000_000_000, -3], 300),
    ] {
        let desk = desk_with(&format!("tile entry {range} costs abs(value)"), CORNERS, &format!("grid {style}"));
        let drawn = numbers(&inputs(&desk, "").concat());
        assert!(ends.iter().all(|end| drawn.contains(end)) && drawn.len() >= fewest, "{range}: {drawn:?}");
    }
}

#[test]
fn a_packed_grid_has_only_digits() {
    let desk = desk_with("tile entry 3..500 costs value", CORNERS, "grid");
    assert_eq!(BTreeSet::from_iter(inputs(&desk, "").concat().chars()), BTreeSet::from_iter("\n3456789".chars()));
    let run = desk_with("tile entry 10..500", CORNERS, "grid").sh("gatewalk gen -r my.rules");
    assert!(run.code != 0 && run.err.contains("one digit"), "{run:?}");
}

#[test]
fn every_layout_that_builds_its_grid_is_written() {
    for layout in [
        "grid padded '#'",
        "line height, width\ngrid repeated 2 by 3",
        "line copies\ngrid json repeated copies by copies",
        "line size, rocks\ngrid of '.'\nlines rocks of x, y put '#' at (y + 1, x + 1)",
        "grid of '.' 9 by 12\nlines all of r in 1..9, c in 1..12 put '#' at (r, c)",
        "line n, m, paths\ngrid of '#' (n + 1) by m\nlines paths of r, c put '.' at (r, c)",
        "line height, width, n\ngrid of '.'\nlines n of r, a, b put '#' at (row == r and column >= a and column <= b)",
        "comments \";\"\ngrid\nput '#' at (row == 2 and column > 2)",
    ] {
        inputs(&desk_with(MAZE, CORNERS, layout), "");
    }
}

#[test]
fn padded_rows_stop_short() {
    let texts = inputs(&desk_with(MAZE, CORNERS, "grid padded '#'"), "");
    assert!(texts.iter().any(|text| BTreeSet::from_iter(text.lines().map(str::len)).len() > 2));
}

#[test]
fn lines_keep_to_weights_and_name_no_cell_twice() {
    let desk = desk_with(MAZE, CORNERS, "line size, rocks\ngrid of '.'\nlines rocks of x, y put '#' at (y + 1, x + 1)");
    let text = desk.ok("gatewalk gen -r my.rules --seed 1 --size 10 --weight wall=20");
    assert!(text.starts_with("10 20\n") && BTreeSet::from_iter(text.lines()).len() == 21, "{text}");
}

#[test]
fn a_start_that_put_makes_is_not_written() {
    let tiles = format!("tile lift 'L' blocks\n{MAZE}\ntile walker '@'\ntile exit '>'");
    let desk = desk_with(&tiles, "start at walker\ngoal at exit", "grid\nput '@' at (at lift on (row - 1, column))");
    for text in inputs(&desk, "") {
        assert_eq!((text.matches('L').count(), text.matches('@').count()), (1, 0), "{text}");
    }
}

#[test]
fn some_cell_meets_a_start_or_goal_that_is_a_condition() {
    for ends in [
        "start at (value == 77777)\ngoal at (value == k + 1000 and row == height)",
        "start at (row == 1 and column == k)\ngoal at (row + column == height + width)",
        "move orthogonal needs next value == value + 1\nstart at (value == 0)\ngoal value == k + 3",
    ] {
        inputs(&desk_with("tile hill 0..\ntile wall -1 blocks", ends, "line k\ngrid spaced"), "");
    }
}

#[test]
fn a_let_gives_the_size_and_can_be_set() {
    let ends = "let side = 20\nstart at (1, 1)\ngoal at (side, side)";
    let desk = desk_with(MAZE, ends, "grid of '.' side by side\nlines all of r, c put '#' at (r, c)");
    let largest = |flags: &str| numbers(&desk.ok(&format!("gatewalk gen -r my.rules --seed 1 {flags}"))).pop_last();
    assert_eq!((largest("--weight wall=50"), largest("--weight wall=50 --set side=6")), (Some(20), Some(6)));
    assert_eq!(desk.ok("gatewalk gen -r my.rules --seed 1 --bare").lines().count(), 20);
    assert!(desk.sh("gatewalk gen -r my.rules --size 5").err.contains("from 20 to 20"));
}

/// The input to which `stress` shrinks the difference that one change to the rules makes.
fn shrunk(desk: &Desk, right: &str, wrong: &str) -> String {
    desk.write("wrong.rules", desk.read("my.rules").replace(right, wrong));
    let run =
        desk.sh("gatewalk stress -r my.rules --seed 1 --time-limit 60 -o found.in -- gatewalk run -r wrong.rules");
    assert!(run.code == 1 && run.out.contains("differs"), "{run:?}");
    desk.ok("gatewalk check --strict -r my.rules found.in");
    desk.read("found.in")
}

#[test]
fn stress_lowers_a_number_to_the_least_that_fails() {
    let desk = desk_with("tile entry 0.. costs value", "enter at (1, 1)\ngoal at (height, width)", "grid json");
    assert_eq!(shrunk(&desk, "costs value", "costs (value % 65536)"), "[[65536]]\n");
}

#[test]
fn stress_drops_lines_and_moves_the_rest_with_their_cells() {
    let layout = "line n in 3..50, rocks\ngrid of '.' n by n\nlines rocks of x, y put '#' at (y + 1, x + 1)";
    let text = shrunk(&desk_with(MAZE, CORNERS, layout), " blocks", "");
    assert!(text.starts_with("3 2\n") || text.starts_with("3 3\n"), "{text}");
}

#[test]
fn stress_keeps_an_area_on_the_grid() {
    let layout =
        "line height, width, n\ngrid of 1\nlines n of r, a, b put 2 at (row == r and column >= a and column <= b)";
    let text = shrunk(&desk_with("tile entry 1..2 costs value", CORNERS, layout), "put 2", "put 1");
    assert!(numbers(&text).is_subset(&[1, 2].into()) && text.lines().count() == 2, "{text}");
}
