//! `test`, `gen` and `stress`.

use crate::support::Desk;
use gatewalk::Ruleset;
use std::collections::BTreeSet;

#[test]
fn generated_input_is_strictly_valid_and_its_answers_vary() {
    let desk = Desk::new();
    for name in Ruleset::bundled_names() {
        desk.ok(&format!(
            "for seed in 1 2 3 4 5 6 7 8 9; do gatewalk gen -r {name} --seed $seed > $seed.in || exit; done"
        ));
        desk.ok(&format!("gatewalk check --strict --deny-warnings -r {name} ?.in"));
        let answers = desk.ok(&format!("gatewalk run -r {name} ?.in"));
        assert!(answers.lines().collect::<BTreeSet<_>>().len() > 1, "{name}: {answers}");
    }
}

#[test]
fn every_layout_is_written_as_it_is_read() {
    let desk = Desk::new();
    let layouts = [
        "cases until end\ngrid",
        "cases until end\ngrid spaced\nline n in -5..-2",
        "cases counted in 3..4\ngrid json\nline holding gem or \"none\"",
        "cases until zeros\nline n in 0..1\ngrid",
        "cases counted\ngrid\nline height in 20..22, width in 1..2",
        "cases until end\nline holding gem or \"-\"\nline size in 3..3\ngrid json",
    ];
    for layout in layouts {
        desk.write("my.rules", format!("ruleset my\ntile floor ' '\ntile other \"é\\\\\"\ntile wall '\"' blocks\ntile gem '💎' gives gem\nenter from border\nanswer most gem\ninput {{\n{layout}\n}}"));
        let answers = desk.ok("gatewalk gen -r my.rules --seed 1 --cases 4 > my.in && gatewalk check -r my.rules --strict my.in && gatewalk run -r my.rules my.in");
        assert_eq!(answers.lines().count(), 4, "{layout}");
    }
}

#[test]
fn a_seed_that_was_chosen_is_printed_and_gives_the_same_bytes() {
    let desk = Desk::new();
    let run = desk.sh("gatewalk gen --cases 3");
    assert_eq!(desk.ok(&format!("gatewalk gen --cases 3 --{}", run.err)), run.out);
}

#[test]
fn filters_and_weights_are_kept_to() {
    let desk = Desk::new();
    for seed in 1..=5 {
        desk.ok(&format!("gatewalk gen -r small-keys --seed {seed} --no-softlock --min-answer 25 > my.in && gatewalk check --softlocks -r small-keys my.in"));
        assert!(desk.ok("gatewalk run -r small-keys my.in").trim().parse::<i64>().unwrap() >= 25);
        let grid =
            desk.ok(&format!("gatewalk gen --bare --seed {seed} --size 10x20 --weight wall=0 --weight document=30"));
        assert_eq!((grid.len(), grid.matches('*').count(), grid.matches('$').count()), (210, 0, 60));
    }
}

#[test]
fn stress_brings_real_mistakes_down_to_a_few_cells() {
    let desk = Desk::new();
    let stress = |mistake: &str, runs: u32| {
        desk.sh(&format!("gatewalk stress --seed 1 --runs {runs} --time-limit 60 -o found.in -- awk -v mistake={mistake} -f examples/heist/careless.awk"))
    };
    assert_eq!(stress("none", 30).code, 0);
    for (mistake, cases, most_cells) in
        [("border-document", 1, 4), ("border-key", 1, 12), ("border-door", 1, 12), ("leftover-keys", 2, 16)]
    {
        assert_eq!(stress(mistake, 2000).code, 1, "{mistake}");
        let text = desk.read("found.in");
        let cells: Vec<usize> = Ruleset::bundled("heist")
            .unwrap()
            .cases("found", text.as_bytes())
            .map(|case| case.map(|case| case.height() * case.width()).unwrap())
            .collect();
        assert!(cells.len() == cases && cells.iter().sum::<usize>() <= most_cells, "{mistake}:\n{text}");
        desk.ok("gatewalk check --strict --allow missing-key found.in");
    }
}

#[test]
fn stress_tells_crashes_and_timeouts_apart_and_overwrites_nothing() {
    let desk = Desk::new();
    desk.write("failing.in", "mine");
    assert!(
        desk.sh("gatewalk stress --seed 1 -- sh -c 'echo oops >&2; exit 9'")
            .out
            .contains("crashed, with exit status: 9\n  oops")
    );
    assert!(desk.sh("gatewalk stress --seed 1 --time-limit 0.01 -- sleep 60").out.contains("ran out of time"));
    assert_eq!((desk.read("failing.in"), desk.read("failing-2.in")), ("mine".into(), "1\n2 2\n..\n..\n0\n".into()));
}

#[test]
fn stress_accepts_any_best_route() {
    Desk::new().ok("gatewalk stress -r labyrinth --seed 1 --runs 30 --time-limit 60 -- gatewalk run -r labyrinth --engine reference");
}

#[test]
fn tests_are_not_inherited_and_do_not_disturb_run() {
    let desk = Desk::new();
    assert_eq!(
        desk.write("my.rules", "ruleset my extends heist").sh("gatewalk test -r my.rules --format json").codes(),
        ["test::nothing-to-run"]
    );
    desk.write("my.rules", "ruleset my extends heist\ntest \"bad\" {\n    | .?\n    expect 0\n}\n");
    assert_eq!(desk.ok("gatewalk run -r my.rules examples/heist/example.in"), "6\n1\n");
    let error = &desk.sh("gatewalk test -r my.rules --format json").records()[1];
    assert_eq!(
        (error["file"].as_str(), error["line"].as_u64(), error["column"].as_u64()),
        (Some("my.rules"), Some(3), Some(8))
    );
}

#[test]
fn tests_take_numbers_never_and_a_value_for_a_let() {
    let desk = Desk::new();
    let rules = "ruleset my\nlet climb = 5\nlet toll = climb / 5\ntile hill -20..\ntile wall '#' blocks
move orthogonal costs (if next value - value > climb then never else toll)
start at (1, 1)\ngoal at (height, width)\nanswer least cost\ninput {\ngrid spaced\n}\n";
    let tests = [
        "| -20 # 4000000000\n| -15 -10 -5\nexpect 3",
        "| 100 106\nexpect unsolvable",
        "| 100 106\nset climb = 10\nexpect 2",
        "| 100 106\nset climb = 10\nset toll = 7\nexpect 7",
    ];
    let tests = tests.map(|test| format!("test \"one\" {{\n{test}\n}}\n")).concat();
    assert!(desk.write("my.rules", rules.to_owned() + &tests).ok("gatewalk test -r my.rules").contains("4 of 4"));

    let commented = rules.replace("'#'", "'x'") + "test \"one\" {\n| 1 2 # easy\nexpect 1\n}\n";
    assert!(desk.write("my.rules", commented).sh("gatewalk test -r my.rules").err.contains("starts no comment"));
}
