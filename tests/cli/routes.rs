//! Routes that `test` and `stress` are given to judge.

use crate::support::Desk;

const RULES: &str = "ruleset my
tile floor '.'
tile wall '#' blocks
tile start 'A'
tile exit 'B'
tile pit 'O' ends
tile ice '~' slides
tile key 'k' gives key
tile door 'D' needs key
start at start
goal at exit
budget 8
answer least cost
print \"YES\\n{answer}\\n{route}\" else \"NO\"
";

/// The first diagnostic of `test` on a grid and an output, if it has one.
fn judged(rules: &str, grid: &str, output: &str) -> Option<serde_json::Value> {
    let desk = Desk::new();
    desk.ok("mkdir data");
    desk.write("my.rules", rules).write("data/one.in", grid.replace('/', "\n")).write("data/one.out", output);
    let run = desk.sh("gatewalk test -r my.rules data --format json --max-memory 1M");
    let found = run.records().into_iter().find(|record| record["type"] == "diagnostic");
    assert_eq!(run.code == 0, found.is_none(), "{run:?}");
    found
}

#[test]
fn any_best_route_passes() {
    for output in ["YES\n3\nRRD\n", "YES 3 DRR", "YES\r\n3\r\nRDR\r\n"] {
        assert_eq!(judged(RULES, "A../..B", output), None);
    }
    assert_eq!(judged(RULES, "A.B.A", "YES 2 LL"), None);
    assert_eq!(judged(&RULES.replace("at exit", "at start"), "AB", "YES\n0\n\n"), None);
}

#[test]
fn a_wrong_route_is_told_where_and_why_it_fails() {
    let routes = [
        ("A#./..B", "YES 3 RRD", "step 1 of the route, `R` from (1, 1), fails: wall `#` at (1, 2) blocks the way"),
        ("A#B", "YES 2 RR", "step 1 of the route, `R` from (1, 1), fails: wall `#` at (1, 2) blocks the way"),
        ("A.D/..B", "YES 3 RRD", "step 2 of the route, `R` from (1, 2), fails: `needs key` refuses the step onto door"),
        ("A../..B", "YES 3 RRU", "step 3 of the route, `U` from (1, 3), fails: it goes off the grid"),
        ("A../..B", "YES 3 RrD", "step 2 of the route, `r` from (1, 2), fails: a direction is one of `U`, `D`"),
        ("AO./..B", "YES 3 RRD", "step 2 of the route, `R` from (1, 2), fails: a route ends on pit `O` at (1, 2)"),
        ("A~./..B", "YES 3 RDR", "step 2 of the route, `D` from (1, 2), fails: the slide must be finished first"),
        ("A~./..B", "YES 3 R", "after 1 step, the route ends on ice `~` at (1, 2) in the middle of a slide"),
        ("A../..B", "YES 3 RD", "after 2 steps, the route ends on floor `.` at (2, 2) without meeting `goal at exit`"),
        ("A../..B", "YES 3 RRDLR", "the route costs 5, but the best costs 3"),
        ("A../..B", "YES 5 RRDLR", "the route costs 5, but the best costs 3"),
        ("A........B", "YES 9 RRRRRRRRR", "the route costs 9, but the budget is 8"),
        ("A#A..B", "YES 3 RRU", "step 3 of the route, `U` from (1, 5)"),
    ];
    for (grid, output, expected) in routes {
        let help = judged(RULES, grid, output).expect(output)["help"].to_string();
        assert!(help.contains(expected), "{grid} {output}: {help}");
    }
}

#[test]
fn a_route_is_not_blamed_for_the_rest_of_the_output() {
    for output in ["YES 4 RRD", "YES 3", "NO", "NO 3 RRU", ""] {
        let found = judged(RULES, "A../..B", output).expect(output);
        assert!(found["code"] == "test::failed" && !found["help"].to_string().contains("the route"), "{found}");
    }
}

#[test]
fn a_route_with_more_readings_than_there_is_memory_for_is_unknown() {
    // Each step may double the count or also add one, and only the judge has to tell the results apart.
    let rules = format!("{RULES}move east sets n to 2 * n\nmove east sets n to 2 * n + 1\n").replace("budget 8\n", "");
    let found = judged(&rules, &format!("A{}B", ".".repeat(39)), &format!("YES 40 {}", "R".repeat(40)));
    assert!(found.unwrap()["message"].to_string().contains("is unknown"));
}

#[test]
fn stress_names_the_step_that_fails() {
    let run = Desk::new().sh(
        "gatewalk stress -r labyrinth --seed 1 --time-limit 60 -- sh -c 'gatewalk run -r labyrinth | tr UDLR udlr'",
    );
    assert!(run.code == 1 && run.out.contains("step 1 of the route"), "{run:?}");
}

#[test]
fn a_route_over_numbers_may_not_take_a_step_that_costs_never() {
    let rules = "ruleset my\nlet climb = next value - value\ntile hill -9..
move orthogonal costs (if climb > 100 then never else abs(climb))
start at (1, 1)\ngoal at (height, width)\nanswer least cost\nprint \"{answer} {route}\"\ninput {\ngrid spaced\n}";
    assert_eq!(judged(rules, "-5 60/50 120", "125 RD"), None);
    assert_eq!(judged(rules, "-5 60/50 120", "125 DR"), None);
    let refused = judged(rules, "-5 110/50 120", "125 RD").unwrap().to_string();
    assert!(refused.contains("never") && refused.contains("hill `110`"), "{refused}");
}
