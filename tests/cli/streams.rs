//! Pipes, files, threads, exit codes and what reaches the terminal.

use crate::support::{BINARY, Desk};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

#[test]
fn an_answer_is_not_held_back_while_a_pipe_waits() {
    let mut child = Command::new(BINARY).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let output = child.stdout.take().unwrap();
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap())));
    for (text, answer) in [("3\n1 2\n$$\n0\n", "2"), ("1 1\n$\n0\n", "1"), ("1 1\n*\n0\n", "0")] {
        input.write_all(text.as_bytes()).unwrap();
        // The wait only turns a hang into a failure.
        assert_eq!(answers.recv_timeout(Duration::from_secs(60)).unwrap(), answer);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

fn counting_cases(cases: usize) -> (String, String) {
    let case = |number: usize| format!("1 40\n{:.<40}\n0\n", "$".repeat(number % 41));
    let input = format!("{cases}\n{}", (0..cases).map(case).collect::<String>());
    let answers = (0..cases).map(|number| format!("{}\n", number % 41)).collect();
    (input, answers)
}

#[test]
fn answers_keep_their_order_on_any_number_of_threads() {
    let desk = Desk::new();
    let (input, expected) = counting_cases(20_000);
    desk.write("many.in", input);
    for script in
        ["gatewalk run --threads 1 many.in", "gatewalk run --threads 7 many.in", "cat many.in | gatewalk --threads 3"]
    {
        assert!(desk.ok(script) == expected, "{script}");
    }
    assert_eq!(desk.ok("gatewalk run many.in | head -n 1"), "0\n");
}

#[test]
fn answers_stop_at_the_first_bad_case() {
    let desk = Desk::new();
    let (input, expected) = counting_cases(5000);
    let mut lines: Vec<String> = input.lines().map(String::from).collect();
    lines[2 + 3 * 3000].replace_range(..1, "?");
    let run = desk.write("many.in", lines.join("\n")).sh("gatewalk run --threads 4 many.in");
    assert_eq!((run.code, run.out.lines().count()), (1, 3000));
    assert!(expected.starts_with(&run.out) && run.err.contains("case 3001, row 1, column 1"));
}

#[test]
fn a_case_that_runs_out_is_unknown_and_the_others_go_on() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my\ntile floor '.'\ntile exit 'E'\nmove orthogonal gives step\nstart at (1, 1)\ngoal at exit and step % 2 == 0\nanswer least cost\ninput {\ncases until end\ngrid\n}");
    desk.write("my.in", "..E\n\n.E\n\n....E\n");
    for limit in ["--max-memory 1M", "--timeout 0.05", "--max-memory 1M --engine reference"] {
        let run = desk.sh(&format!("gatewalk run -r my.rules my.in {limit}"));
        assert_eq!((run.code, run.out.as_str()), (3, "2\nunknown\n4\n"));
        assert!(run.err.contains("`step`") && run.err.contains(limit.split(' ').next().unwrap()), "{}", run.err);
    }
    let records = desk.sh("gatewalk run -r my.rules my.in --max-memory 1M --format json").records();
    assert_eq!(records[1], serde_json::json!({"type": "answer", "case": 2, "answer": null, "status": "unknown"}));
}

#[test]
fn exit_codes_tell_failures_apart() {
    let desk = Desk::new();
    let scripts = [
        ("gatewalk run missing.in examples/heist/example.in", 1),
        ("gatewalk run examples", 1),
        ("gatewalk run -r hiest", 1),
        ("gatewalk check examples/heist/example.in", 0),
        ("gatewalk check --deny-warnings examples/heist/example.in", 1),
        ("gatewalk check --deny-warnings --allow level::missing-key examples/heist/example.in", 0),
        ("gatewalk check --softlocks -r small-keys examples/small-keys/example.in", 1),
        ("gatewalk check --softlocks -r vault examples/vault/example.in", 0),
        ("gatewalk run --threads 0", 2),
        ("gatewalk run --set nope=1", 2),
        ("gatewalk run -r wall-breaker --bare", 2),
        ("gatewalk explain --case 3 examples/heist/example.in", 2),
        ("gatewalk gen --size 101x5", 2),
        ("gatewalk gen -r vault --cases 2", 2),
        ("gatewalk play examples/heist/example.in", 2),
        ("gatewalk stress -- ./missing", 2),
    ];
    for (script, code) in scripts {
        assert_eq!(desk.sh(script).code, code, "{script}");
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let desk = Desk::new();
    desk.write("a\x1b[2J.in", "1\n1 3\n.\x07\u{202e}\n\x1b\n")
        .write("b\x1b.rules", "ruleset b\ntile \x1b[31m '\u{9b}'\n");
    for script in [
        "gatewalk run a*.in",
        "gatewalk check -r b*.rules",
        "gatewalk run a*.in --format json",
        "gatewalk a*.in",
        "gatewalk run --color=\x1b",
    ] {
        let run = desk.sh(script);
        let text = format!("{}{}", run.out, run.err);
        assert!(
            run.code != 0
                && !text.contains(|symbol: char| symbol.is_control() && symbol != '\n' || symbol == '\u{202e}'),
            "{text:?}"
        );
    }
    assert!(desk.sh("gatewalk run --color always a*.in").err.contains("\x1b["));
}

#[test]
fn every_command_has_help_with_an_example_and_is_completed() {
    let desk = Desk::new();
    let completions = desk.ok("gatewalk completions bash");
    for command in ["run", "check", "rules", "explain", "show", "test", "gen", "stress", "play", "completions"] {
        let help = desk.ok(&format!("gatewalk {command} --help"));
        let (flags, examples) = help.split_once("Examples:").unwrap();
        assert!(flags.contains("--set <NAME=N>") && examples.contains(&format!("gatewalk {command}")), "{help}");
        assert!(completions.contains(&format!("gatewalk,{command})")), "{command}");
    }
}

#[test]
fn a_failing_rule_ends_the_answers_at_its_case() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my extends heist\nprint \"is {6 / k}\"\ninput {\ncases counted\nline k\ngrid\n}");
    desk.write("my.in", "3\n2\n$\n\n0\n$\n\n3\n$\n");
    let run = desk.sh("gatewalk run -r my.rules my.in");
    assert_eq!((run.code, run.out.as_str()), (1, "is 3\n"), "{}", run.err);
}

#[test]
fn json_answers_name_their_file_only_if_there_are_several() {
    let desk = Desk::new();
    desk.write("a.in", "$\n").write("b.in", "$$\n");
    let files = |names: &str| -> Vec<_> {
        let records = desk.sh(&format!("gatewalk run --bare --format json {names}")).records();
        records.iter().map(|record| record["file"].as_str().map(String::from)).collect()
    };
    assert_eq!(files("a.in"), [None]);
    assert_eq!(files("a.in b.in"), [Some("a.in".into()), Some("b.in".into())]);
}
