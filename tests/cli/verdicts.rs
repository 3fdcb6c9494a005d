//! A command claims no success that it has not earned, and drops nothing that it was given.

use crate::support::Desk;

const LEVEL: &str = "1\n1 2\n.$\n0\n";

#[test]
fn a_closed_pipe_hides_no_failure() {
    let desk = Desk::new();
    desk.ok("mkdir data");
    desk.write("data/1.in", LEVEL).write("data/1.out", "1").write("data/2.in", LEVEL).write("data/2.out", "7");
    desk.write("bad.in", "2\n1 2\n.$\n0\n1 2\n.?\n0\n");
    for (arguments, code) in [
        ("test", 0),
        ("test data", 1),
        ("test data --format json", 1),
        ("check --format json examples/heist/example.in", 0),
        ("check --format json examples/heist/example.in bad.in", 1),
        ("stress --seed 1 -- false", 1),
        ("run data/1.in", 0),
        ("run bad.in", 1),
        ("run bad.in --format json", 1),
        ("run missing.in data/1.in", 1),
        ("run -r vault --max-memory 1K examples/vault/example.in", 3),
        ("rules missing.rules --format json", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.shell(&format!("gatewalk {arguments}")).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}");
    }
}

#[test]
fn run_stops_reading_once_nobody_reads_its_answers() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my extends heist\ninput {\ncases until end\nline height, width\ngrid\n}");
    assert_eq!(desk.sh("yes \"$(printf '1 2\\n.$')\" | gatewalk -r my.rules | head -n 2").out, "1\n1\n");
}

#[test]
fn check_says_that_it_has_not_read_what_was_piped_to_it() {
    let desk = Desk::new();
    desk.write("level.in", LEVEL);
    for script in ["echo '?' | gatewalk check", "gatewalk check < level.in"] {
        let run = desk.sh(script);
        assert!(run.code == 0 && run.err.contains("`-` to read standard input"), "{script}: {run:?}");
    }
    desk.ok("gatewalk check < /dev/null");
    desk.ok("gatewalk check - < level.in");
}

#[test]
fn test_finds_cases_at_any_depth() {
    let desk = Desk::new();
    desk.ok("mkdir -p data/sample data/secret/group data/.old; ln -s .. data/sample/up; ln -s nowhere data/broken");
    for (name, answer) in [("sample/1", "1"), ("secret/group/1", "7"), (".old/1", "7")] {
        desk.write(&format!("data/{name}.in"), LEVEL).write(&format!("data/{name}.ans"), answer);
    }
    let run = desk.sh("gatewalk test data");
    let results: Vec<&str> = run.out.lines().filter(|line| line.contains("data/")).collect();
    assert_eq!(results, ["ok      data/sample/1.in", "FAILED  data/secret/group/1.in"]);
    assert_eq!(run.code, 1);
}

#[test]
fn test_fails_on_a_folder_with_nothing_to_run() {
    let desk = Desk::new();
    desk.ok("mkdir data rules; cp examples/vault/vault.rules rules");
    desk.write("data/input1.txt", LEVEL).write("data/output1.txt", "7");
    let run = desk.sh("gatewalk test data --format json");
    assert_eq!(run.codes(), ["test::nothing-to-run"]);
    assert_eq!(run.code, 1);
    assert!(desk.ok("gatewalk test rules").contains("vault: "));
    assert_eq!(desk.sh("gatewalk test -r heist missing --format json").codes(), ["file::unreadable"]);
}

#[test]
fn test_fails_on_an_expected_output_that_is_too_long_or_too_short() {
    let desk = Desk::new();
    desk.ok("mkdir data");
    for expected in ["1\n1\n", ""] {
        let run = desk.write("data/1.in", LEVEL).write("data/1.out", expected).sh("gatewalk test data --format json");
        assert_eq!(run.codes(), ["test::failed"], "{expected:?}");
    }
}

#[test]
fn values_set_before_and_after_the_command_add_up() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my extends heist\nprint \"{a} {b}\"\ninput {\nline a, b\ngrid\n}");
    desk.write("my.in", "1 2\n.$\n");
    for (arguments, printed) in [
        ("--set a=7 run --set b=8", "7 8\n"),
        ("--set a=7 --set b=8 run", "7 8\n"),
        ("run --set a=7 --set b=8", "7 8\n"),
        ("--set a=7", "7 2\n"),
        ("--set a=7 run --set a=9", "9 2\n"),
    ] {
        assert_eq!(desk.ok(&format!("gatewalk -r my.rules {arguments} < my.in")), printed, "{arguments}");
    }
}

#[test]
fn a_level_that_check_could_not_search_is_unknown_even_if_the_warning_is_silenced() {
    let run = Desk::new()
        .sh("gatewalk check --softlocks --allow unknown --max-memory 1K -r small-keys examples/small-keys/example.in");
    assert_eq!((run.code, run.err.as_str()), (3, ""));
}

#[test]
fn a_picture_of_one_case_says_that_there_are_more() {
    let desk = Desk::new();
    assert!(desk.sh("gatewalk show examples/heist/example.in --svg -").err.contains("case 1 of 2"));
    assert!(desk.ok("gatewalk show examples/heist/example.in --svg - --case 2").contains("Case 2"));
}

#[test]
fn show_says_when_there_is_no_softlock_to_draw() {
    assert!(Desk::new().ok("echo '@kDE' | gatewalk show -r small-keys --softlock").contains("No softlock"));
}

#[test]
fn stress_fails_a_program_that_prints_more_than_its_answers() {
    let run = Desk::new().sh("gatewalk stress --seed 1 --runs 1 --time-limit 60 -- sh -c 'gatewalk; echo done'");
    assert!(run.code == 1 && run.out.contains("goes on with `done`"), "{run:?}");
}

#[test]
fn stress_shrinks_to_an_input_that_fails_in_the_same_way() {
    let program = "if [ $(wc -l) -gt 8 ]; then exit 9; else echo wrong; fi";
    let run = Desk::new().sh(&format!("gatewalk stress --seed 1 --size 9x2 --time-limit 60 -- sh -c '{program}'"));
    assert!(run.code == 1 && run.out.contains("exit status: 9"), "{run:?}");
}
