//! What `explain`, `show`, `check`, `test` and `rules` say of time, facing, boxes and layers.

use crate::support::{Desk, Run};
use serde_json::{Value, json};

const CRATES: &str = "tile floor \".$@\"\ntile target \"T*\"\ntile wall '#' blocks\nboxes at \"$*\"\nstart at '@'
goal count(target if not boxed) == 0";
const MAZE: &str = "tile floor '.'\ntile wall '#' blocks\ntile exit 'E'\ngoal at exit";
const TOWER: &str = "tile floor '.'\ntile wall '#' blocks\ntile exit 'E'\ntile stairs 'H'\ngoal at exit
start at (1, 1, 1)\ninput {\ngrid layers\n}";

/// A desk with the rules, and with the grid, whose rows are parted by `/`, as `my.in`.
fn desk(rules: &str, grid: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", format!("ruleset my\nanswer least cost\n{rules}\n")).write("my.in", grid.replace('/', "\n"));
    desk
}

fn run(command: &str, rules: &str, grid: &str) -> Run {
    desk(rules, grid).sh(&format!("gatewalk {command} -r my.rules my.in"))
}

fn explained(rules: &str, grid: &str) -> Value {
    let run = run("explain --format json", rules, grid);
    run.records().into_iter().find(|record| record["type"] == "explanation").unwrap_or_else(|| panic!("{run:?}"))
}

fn maze(more: &str) -> String {
    format!("{MAZE}\n{more}")
}

#[test]
fn each_cause_has_its_reason_and_is_true() {
    let corridor = maze("tile crate '$'\nboxes at crate\nstart at (1, 1)");
    let door = "tile key 'k' gives key\ntile door 'D' spends key";
    let levels = [
        (CRATES.into(), "$.T/.@.", "box-stuck", "stuck for good"),
        (CRATES.into(), ".$$./@..T/..T.", "box-stuck", "stuck for good"),
        (CRATES.into(), ".$./@.T/...", "box-stuck", "stranded"),
        (CRATES.into(), "@$TT", "too-few-boxes", "only 1 box"),
        (CRATES.into(), "@..../.$$T./...../####./T....", "no-box", "no box can be pushed"),
        (corridor.clone(), ".$.E", "box-in-the-way", "stands on exit `E` at (1, 4)"),
        (corridor.replace("at crate", "at crate needs key") + "\n" + door, ".$E.", "key-missing", "no key anywhere"),
        (corridor.replace("(1, 1)", "(1, 2)"), ".$E", "start-blocked", "where a box stands"),
        // The walker has the key, so the door is not to blame.
        (format!("{corridor}\n{door}"), ".k$D/###E", "box-in-the-way", "stands on door `D`"),
        (maze("move forward\nstart at (1, 1) facing east"), "../#E", "wrong-facing", "at (1, 2) facing south"),
        (maze(&format!("{door}\nmove forward\nstart at (1, 1) facing east")), ".k/#D/#E", "wrong-facing", "south"),
        (
            maze("tile gate 'G' needs cost < 2\nstart at (1, 1)"),
            "....GE",
            "too-late",
            "is 2, and no route is at (1, 4) before cost 3",
        ),
        (maze("tile gate 'G' needs cost >= 5\nmove east\nstart at (1, 1)"), "..GE", "too-early", "until the cost is 5"),
        (maze("tile gate 'G' needs cost % 2\nstart at (1, 1)"), "...GE", "gate-shut", "`needs cost % 2`"),
        (maze("tile gate 'G' needs cost < 0\nstart at (1, 1)"), ".GE", "step-refused", "`needs cost < 0`"),
        (maze("move east by (1 + cost % 2 * 5)\nstart at (1, 1)"), "..E", "not-reached", "every route was tried"),
        (format!("{TOWER}\nmove east or west"), "..//.E", "no-move", "no move leads"),
        (format!("{TOWER}\nmove east\nmove down needs at stairs"), "..//#E", "step-refused", "from (1, 1, 2) onto"),
    ];
    for (rules, grid, reason, words) in levels {
        let record = explained(&rules, grid);
        let missed = record["unreached"].as_array().unwrap().last().cloned().unwrap_or_default();
        assert_eq!(missed["reason"].as_str().unwrap_or_default(), reason, "{grid}: {record}");
        assert!(missed["message"].as_str().unwrap_or_default().contains(words), "{grid}: {record}");
    }
}

#[test]
fn a_remedy_frees_a_box_or_adds_the_stairs() {
    let freed = explained(CRATES, ".#$.T/.@...");
    assert_eq!(freed["suggestion"], "change wall `#` at (1, 2) to `.`, and the least cost is 3");
    let stairs = explained(&format!("{TOWER}\nmove east\nmove down needs at stairs"), "..//#E");
    assert_eq!(stairs["suggestion"], "change floor `.` at (1, 1, 2) to `H`, and the least cost is 2");
}

#[test]
fn json_follows_boxes_facing_time_and_layers() {
    let record = explained(CRATES, "@$T.");
    assert_eq!((&record["route"], &record["pushes"]), (&json!([[1, 1], [1, 2]]), &json!([null, [1, 3]])));
    assert_eq!((&record["first_boxes"], &record["last_boxes"]), (&json!([[1, 2]]), &json!([[1, 3]])));
    // The count of bare targets changes in the course of a play, so it is no ground.
    assert_eq!(record["grounds"], json!([]));

    let record = explained(&maze("move forward or right after 4\nstart at (1, 1) facing east"), "../#E");
    assert_eq!((&record["costs"], &record["facings"]), (&json!([0, 5, 6]), &json!(["east", "east", "south"])));
    assert_eq!(record.get("pushes"), None);

    let record = explained(TOWER, "./#//././/./E");
    assert_eq!(
        (&record["layer_height"], record["route"].as_array().unwrap().last()),
        (&json!(2), Some(&json!([6, 1])))
    );
}

#[test]
fn a_softlock_names_the_push_and_points_to_the_box() {
    let grid = "..../.$T./.@..";
    let found = &run("check --softlocks --format json", CRATES, grid).records()[0];
    assert_eq!((&found["code"], &found["cell"]), (&json!("level::softlock"), &json!([1, 2])));
    let help = found["help"].as_str().unwrap();
    assert!(
        help.contains("step 1 is fatal: it pushes the box at (2, 2) north to (1, 2); then the box at (1, 2)"),
        "{help}"
    );
    assert!(run("show --softlock", CRATES, grid).out.contains("1 . ▦✗. .\n2 . □⇑T .\n"));
    assert_eq!(explained(CRATES, grid)["softlock"]["last_boxes"], json!([[1, 2]]));
    assert_eq!(run("check --softlocks", CRATES, "@$T#").code, 0);
}

#[test]
fn a_start_on_a_box_is_warned_of() {
    let rules = maze("boxes at (1, 1)\nstart at (1, 1)");
    let found = &run("check --format json", &rules, ".E").records()[0];
    assert_eq!(found["message"], "case 1 starts on floor `.`, where a box stands");
    assert_eq!(found["code"], "level::blocked-start");
    // One start that is free is enough, and the other is none.
    let run = run("check --format json", &maze("tile start 'S'\nboxes at (1, 1)\nstart at start"), "SSE");
    assert_eq!(run.codes(), [""; 0]);
}

#[test]
fn a_gate_that_time_or_a_push_can_open_is_not_said_to_lack_its_key() {
    for more in ["tile door 'D' needs key or cost > 3", "tile door 'D' needs key\nboxes at (1, 2) gives key"] {
        let run =
            run("check --format json", &maze(&format!("tile key 'k' gives key\nstart at (1, 1)\n{more}")), "...DE");
        assert_eq!((run.code, run.codes()), (0, Vec::new()), "{more}");
    }
}

#[test]
fn any_cheapest_route_passes_and_a_wrong_one_is_told_why() {
    let cart = maze("move forward\nmove left or right costs 2\nstart at (1, 1) facing east");
    let timed = maze("tile gate 'G' after 5\nstart at (1, 1)");
    let routes = [
        (CRATES, "@../.../.$T", "DDR", ""),
        (CRATES, ".@./.../.$T", "LDDR", ""),
        (CRATES, ".@./.../.$T", "DLDR", ""),
        (CRATES, ".@./.../.$T", "DD", "the box at (3, 2) cannot be pushed that way"),
        (&cart, "../.E", "RD", ""),
        (&cart, "../.E", "DR", "the route costs 4, but the best costs 3"),
        (&cart, "../.E", "RL", "no move turns the walker that way"),
        (&timed, ".GE/.##", "RR", ""),
        (&timed, ".GE/.##", "DURR", ""),
        (&timed, ".GE/.##", "DUDUDURR", "the route costs 8, but the best costs 7"),
    ];
    for (rules, grid, route, fault) in routes {
        let desk = desk(&format!("{rules}\nprint \"{{route}}\""), grid);
        let run = desk
            .write("my.out", route)
            .sh("mkdir data; mv my.in my.out data; gatewalk test -r my.rules data --format json");
        assert!((run.code == 0) == fault.is_empty() && run.out.contains(fault), "{grid} {route}: {run:?}");
    }
}

#[test]
fn waits_in_a_row_are_one_event() {
    let rules = maze("tile gate 'G' needs cost >= 3\nmove east or wait\nstart at (1, 1)");
    let account = run("explain", &rules, ".GE").out;
    assert!(account.contains("1 →◔G→E•"), "{account}");
    assert!(account.contains("3  (1, 1)       wait 3 times\n"), "{account}");
}

#[test]
fn an_svg_moves_each_box_and_sets_layers_side_by_side() {
    let picture = run("show --svg -", CRATES, "@$.T").out;
    assert!(picture.contains(r#"type="translate" values="0 0;0 0;-40 0;-40 0;-20 0;-20 0;0 0;0 0""#), "{picture}");
    assert!(picture.contains("box on a target") && !picture.contains(">$<"), "{picture}");
    let picture = run("show --svg -", TOWER, ".#//.E").out;
    for part in [r#"<text x="36" y="29" font-size="13""#, r#"<text x="136" y="29" font-size="13""#, r#"d="M46 64Q"#] {
        assert!(picture.contains(part), "{part}\n{picture}");
    }
}

#[test]
fn many_layers_wrap_and_are_cropped() {
    let layer = |last: &str| format!("........../........../.........{last}");
    let grid = [vec![layer("."); 39], vec![layer("E")]].concat().join("//");
    let picture = run("show", TOWER, &grid).out;
    assert!(picture.contains("layer 40") && picture.contains("cropped to layers 29-40 of 40"), "{picture}");
    let whole = run("show --whole", TOWER, &grid).out;
    assert!(whole.matches("layer ").count() == 40 && whole.lines().all(|line| line.chars().count() <= 100), "{whole}");
}

#[test]
fn the_rule_table_writes_each_new_form() {
    let lines = [
        "let lift = at stairs on (layer + 1, row, column)",
        "let beside = at wall on (row, column + 1)",
        "let blocked = at wall on ahead or boxed on ahead",
        "let crowded = next boxed",
        "boxes at stairs over floor",
        "start at (1, 2, 3) facing west",
        "goal count(exit if not boxed) == 0 and count(border if boxed) < depth and at (2, 1, 1)",
        "require solvable from (1, 1, 1) facing east to exit",
    ];
    let rules = "tile floor '.'\ntile wall '#' blocks\ntile exit 'E' after cost % 3, costs 0\ntile stairs 'H'\n\
        move left or right by 2 needs blocked\nmove (1, 0, -1) needs lift and crowded and count(cell if row > layer and boxed) > 1\nmove up needs next beside\n\
        input {\nline n\ngrid layers n\n}\n";
    let table = desk(&(rules.to_string() + &lines.join("\n")), "").ok("gatewalk rules --table -r my.rules");
    let table =
        table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect::<String>();
    let rows = [
        "'E' exit 0 - - after cost % 3, costs 0",
        "left or right by 2 blocked - -",
        "(1, 0, -1) lift and crowded and count(cell if row > layer and boxed) > 1 - -",
        "(-1, 0, 0) next beside - -",
        "push - - -",
        "grid layers n",
    ];
    for line in lines.iter().chain(&rows) {
        assert!(table.contains(&format!("\n{line}\n")), "{line}\n{table}");
    }
}

#[test]
fn verbose_says_how_much_of_the_time_is_remembered() {
    let run = run("run -v", &maze("tile gate 'G' needs cost % 3 == 2\nstart at (1, 1)"), ".GE/.##");
    assert!(run.err.contains("time: the rules tell costs apart only modulo 3\n"), "{run:?}");
}
