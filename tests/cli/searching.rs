//! `gen` with an aim, and `stress` at the bounds.

use crate::support::Desk;

fn answer(rules: &str, flags: &str) -> i64 {
    let desk = Desk::new();
    desk.ok(&format!("gatewalk gen -r {rules} --seed 1 {flags} > my.in && gatewalk check --strict -r {rules} my.in"));
    let run = desk.sh(&format!("gatewalk run -r {rules} --format json my.in"));
    run.records()[0]["answer"].as_i64().unwrap_or(-1)
}

#[test]
fn answers_far_beyond_a_blind_draft_are_found() {
    assert!(answer("labyrinth", "--size 200x200 --min-answer 20000") >= 20000);
    assert!(answer("labyrinth", "--min-answer 400") >= 400);
    // No walk without a return trip is longer than the grid has cells.
    assert!(answer("moon-maze", "--size 10x10 --min-answer 200") >= 200);
    assert!(answer("labyrinth", "--size 20x20 --style caves --min-answer 100") >= 100);
    assert!(answer("rockfall", "--size 12x12 --min-answer 60") >= 60);
    assert!(answer("islands", "--size 8x8 --min-answer 24") >= 24);
}

#[test]
fn an_answer_is_held_between_its_bounds() {
    assert_eq!(answer("labyrinth", "--size 30x30 --min-answer 77 --max-answer 77"), 77);
    assert_eq!(answer("heist", "--size 30x30 --max-answer 0"), 0);
    assert_eq!(answer("labyrinth", "--size 9x9 --maximize answer --max-answer 30"), 30);
}

#[test]
fn the_greatest_answer_is_found_where_it_is_known() {
    assert_eq!(answer("heist", "--size 6x7 --maximize answer --tries 2000"), 42);
    assert_eq!(answer("cave-toll", "--size 5x5 --maximize answer --tries 2000"), 81);
    assert_eq!(answer("labyrinth", "--size 1x40 --maximize answer --tries 100"), 39);
}

#[test]
fn unsolvable_cases_are_found_or_ruled_out() {
    for rules in ["labyrinth", "wall-breaker --set k=3", "teleporters", "small-keys"] {
        assert_eq!(answer(rules, "--size 12x12 --unsolvable"), -1, "{rules}");
    }
    for flags in ["--unsolvable", "--min-answer 3 --max-answer 2", "-r labyrinth --unsolvable --maximize answer"] {
        assert_eq!(Desk::new().sh(&format!("gatewalk gen --seed 1 {flags}")).code, 2, "{flags}");
    }
}

#[test]
fn maximizing_states_makes_a_larger_search() {
    let states = |flags: &str| -> u64 {
        let script = format!("gatewalk gen -r moon-maze --seed 1 --size 12x12 {flags} | gatewalk run -v -r moon-maze");
        let said = Desk::new().sh(&script).err;
        said.split(" states").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap()
    };
    assert!(states("--maximize states --tries 1000") > 4 * states("--solvable"));
}

#[test]
fn a_search_heeds_requirements_and_weights() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my extends moon-maze\nrequire count(key) == 2 and count(wall) <= 30\n");
    desk.ok("gatewalk gen -r my.rules --seed 1 --size 9x9 --maximize answer --tries 600 | gatewalk check --strict -r my.rules -");
    let grid =
        desk.ok("gatewalk gen -r labyrinth --seed 1 --size 10x10 --weight wall=20 --maximize answer --tries 600");
    assert_eq!(grid.matches('#').count(), 20);
}

#[test]
fn a_search_gives_the_same_bytes_with_any_vectors_and_threads() {
    let desk = Desk::new();
    for rules in ["heist", "labyrinth", "moon-maze", "islands", "fire-escape"] {
        for aim in ["answer", "states"] {
            let generate = format!("gatewalk gen -r {rules} --seed 5 --size 20x20 --maximize {aim} --tries 200");
            assert_eq!(desk.ok(&generate), desk.ok(&format!("GATEWALK_VECTOR_BITS=128 {generate} --threads 1")));
        }
    }
}

#[test]
fn stress_finds_an_array_that_is_one_too_small() {
    let desk = Desk::new();
    let rules = |bounds: &str| format!("ruleset my\ntile floor '.'\ntile gem '*'\nanswer count(gem)\n{bounds}");
    let run = |limit: &str| {
        let count = format!("NR == 1 && ({limit}) {{ exit 9 }} NR > 1 {{ n += gsub(/[*]/, \"\") }} END {{ print n }}");
        desk.sh(&format!("gatewalk stress -r my.rules --seed 1 --runs 40 -o my.in -- awk '{count}'"))
    };
    desk.write("my.rules", rules("input {\nline height in 1..40, width in 1..70\ngrid\n}\n"));
    assert_eq!(run("$1 > 40 || $2 > 70").code, 0);
    assert_eq!(run("$2 >= 70").code, 1);
    assert!(desk.read("my.in").starts_with("1 70\n"));

    let bounds = "require height * width <= 900\ninput {\nline height in 1..900, width in 1..900\ngrid\n}\n";
    desk.write("my.rules", rules(bounds));
    assert_eq!(run("$1 * $2 > 900").code, 0);
    assert_eq!(run("$1 >= 900").code, 1);
    assert!(desk.read("my.in").starts_with("900 1\n"));
}
