//! The corners of time, facing, boxes and layers, on both engines.

use crate::queries::assert_prints_on;

const BASE: &str = "ruleset base
tile floor  '.'
tile wall   '#'  blocks
tile start  'S'
tile exit   'E'
tile crate  'B'
tile target 'T'
tile ice    '~'  slides
tile digit  '0'..'9'
start at start
goal at exit
answer least cost";

/// Each case is a variant, a grid, and what is printed or else the code of the error.
fn assert_prints(common: &str, cases: &[(&str, &str, &str)]) {
    assert_prints_on(BASE, common, cases);
}

#[test]
fn cost_is_read_before_the_step_and_after_raises_it() {
    const DIGIT: &str = "tile digit '0'..'9'";
    assert_prints(
        "",
        &[
            ("move east needs cost == column - 1", "S..E", "3"),
            // In a goal it is the whole play's.
            ("goal at exit and cost == 5", "S..E", "5"),
            ("goal at exit and cost == 4", "S..E", "-1"),
            ("tile start 'S' gives (cost + 7) coin\nmove east\nanswer most coin", "S.E", "7"),
            (&format!("{DIGIT} after value"), "S5E", "7"),
            (&format!("{DIGIT} after value"), "S..1E", "4"),
            (&format!("{DIGIT} after value, costs 0"), "S5E", "6"),
            (&format!("{DIGIT} after value, costs cost"), "S.5E", "7"),
            (&format!("{DIGIT} after value, needs cost >= 5\nmove east"), "S5E", "-1"),
            (&format!("{DIGIT} after never"), "S5E", "-1"),
            (&format!("{DIGIT} after 9 if value == 1"), "S5E", "2"),
            (&format!("{DIGIT} once after cost + 10\ngoal at start and seen\ntile exit 'E' gives seen"), "S5E", "14"),
            ("move orthogonal after next value, costs 0\ngoal at (height, width)", "S91\n341\n991", "4"),
            // These have no end but by remainders.
            (&format!("{DIGIT} needs cost % 2 == 0"), "S.5E", "-1"),
            (&format!("{DIGIT} needs cost % 2 == 0\nmove orthogonal or wait"), "S.5E", "4"),
        ],
    );
}

#[test]
fn a_straight_step_sets_the_facing() {
    assert_prints(
        "",
        &[
            ("move forward", "E..S", "3"),
            ("move back", "ES", "1"),
            ("move forward or within 2 needs cost < 9", "S#.#E", "2"),
            ("move forward\nstart at start facing east", "E.S.", "-1"),
            ("move forward or right\nstart at start facing east", "S.\n.E", "2"),
            ("move forward or left\nstart at start facing east", "S.\n.E", "-1"),
            ("move east by 2\ngoal at exit and facing east", "S.E", "1"),
            ("move diagonal\nstart at start facing west\ngoal at exit and facing west", "S.\n.E", "1"),
            ("move orthogonal needs facing east or heading east", "S.\n#.\n#E", "-1"),
            ("move orthogonal needs facing east or heading east", "S.\n#E", "2"),
            ("move right\nstart at start facing north", "S~~E", "3"),
            ("goal at wall on ahead", "S#", "-1"),
            ("goal at outside on ahead", "..\nS.", "0"),
            ("goal at wall on ahead\nstart at start facing east", "S..#", "2"),
            ("move forward\nanswer least cost from exit facing west to start", "S.E.", "2"),
            ("move forward\nanswer least cost from exit facing east to start", "S.E.", "-1"),
            ("move forward\nstart at start facing east\nanswer least cost from exit to start", "S.E.", "2"),
            ("move forward\nstart at every start", "S.E.S", "4"),
            ("move forward\nenter from border", "#.#\n#E#\n###", "2"),
            ("move left\nenter from border", "#.#\n#E#\n###", "-1"),
            ("enter from border\ngoal at outside and facing south", "S", "-1"),
            // A ruleset that does not read it has no state for it.
            ("move east or south\nanswer plays", "S.\n.E", "2"),
        ],
    );
}

#[test]
fn a_step_by_an_offset_pushes_a_box() {
    const PLAIN: &str = "boxes at crate";
    assert_prints(
        "goal count(target if not boxed) == 0\n",
        &[
            (PLAIN, "SB.T", "2"),
            (PLAIN, "SBBT.", "-1"),
            (PLAIN, "SB#T", "-1"),
            (PLAIN, "TSB", "-1"),
            ("boxes at crate costs 5\nmove orthogonal costs 1", "S.BT", "7"),
            ("boxes at crate costs 1\nmove orthogonal costs 0", "S..B.T", "2"),
            ("boxes at crate spends fuel\nhold fuel", "SB.T", "-1"),
            ("boxes at crate over (not at digit)", "SB1T", "-1"),
            ("boxes at crate\nmove east by 2", "S#B#T", "1"),
            ("boxes at crate\nmove diagonal", "S..\n.B.\n..T", "1"),
            ("boxes at crate\nmove within 1", "SBT", "-1"),
            ("boxes at crate\nmove east or within 2", "S#.BT", "2"),
            ("boxes at crate\ntile target 'T' needs 0", "SBT", "1"),
            ("boxes at crate\ntile crate 'B' slides", "SB~~T", "3"),
            ("boxes at crate\ntile crate 'B' slides", "SB~T.", "-1"),
            ("boxes at crate\ntile crate 'B' slides\ntile target 'T' slides", "SBT.", "-1"),
            ("boxes at crate\ntile crate 'B' blocks", "SBT", "-1"),
            ("boxes at crate\nstart at every start\ntile target 'T' ends\nmove east", "SBST", "-1"),
            ("boxes at \"BS\"", "SBT", "-1"),
            ("boxes at crate\nmove orthogonal needs not next boxed", "SBT", "-1"),
            ("boxes at crate\nanswer sum(column for each cell if boxed)", "SBTB", "6"),
        ],
    );
}

#[test]
fn layers_have_six_faces() {
    const CUBE: &str = "...\n...\n...\n\n...\n.S.\n...\n\n...\n...\n..E";
    assert_prints(
        "input {\ngrid layers\n}\n",
        &[
            ("", CUBE, "3"),
            ("", "#\nS\n\nE\n#", "-1"),
            ("move down", "S\n\nE", "1"),
            ("move up", "S\n\nE", "-1"),
            ("move (1, 1, 1)", CUBE, "1"),
            ("move diagonal or knight or within 5 or (1, 0)", "S.\n..\n\n..\n.E", "-1"),
            ("move orthogonal or twin digit", "S1#\n\n###\n\n#1E", "3"),
            ("move orthogonal needs heading down", "S.\n\nE.", "1"),
            ("move down\nstart at start facing east\ngoal at exit and facing east", "S\n\nE", "1"),
            ("start at (2, 1, 1)\ngoal at (depth, height, width)", CUBE, "5"),
            ("enter from border\ngoal at start", CUBE, "2"),
            ("enter from border\ngoal at start", "###\n#S#\n###", "1"),
            ("answer count(border)", CUBE, "26"),
            ("answer count(cell if near start)", CUBE, "6"),
            ("answer 100 * depth + 10 * height + width", "S..\n...\n\n...\n...\n\n...\n...\n\n...\n...", "423"),
            ("answer sum(100 * layer + 10 * row + column for each start)", "..\n..\n\n.S\n..", "212"),
            ("answer 1\nprint \"{list(value on (row + 1, 1) for each digit)}\"", "1\n2\n\n3\n4", "2 0 4 0"),
            ("answer value on (2, 1, 1) + value on (1, 3, 1)", "1\n2\n\n3\n4", "3"),
            ("spread far from start\nanswer 1\nprint \"{grid(far)}\"", "S#\n\n..", "0 -1\n\n1 2"),
            ("region blob of start\nanswer sum(blob.perimeter for each blob)", "S.\n\nS.", "10"),
            ("answer 1\nprint \"{grid with '#' at (2, 1, 2)}\"", "S.\n\n..", "S.\n\n.#"),
            ("boxes at crate\ngoal count(target if boxed) == 1", "S\n\nB\n\n.\n\nT", "2"),
            ("spread fire from digit\nmove orthogonal needs cost + 1 < next fire", "S.E\n\n#1#", "-1"),
            ("print \"{route}\"", "S", "rules::bad-print"),
            ("goal at (1, 1)", "S", "rules::misplaced"),
        ],
    );
    assert_prints("", &[("answer 10 * depth + layer on (1, 1)", "S", "11"), ("move up", "S", "rules::misplaced")]);
}

#[test]
fn a_clock_with_no_end_gives_unknown() {
    let desk = crate::support::Desk::new();
    desk.write("my.rules", BASE.replace("goal at exit", "goal at exit and cost * cost == 2")).write("my.in", "S.E");
    let run = desk.sh("gatewalk run -r my.rules my.in --max-memory 4M");
    assert!(run.code == 3 && run.out == "unknown\n", "{run:?}");
}
