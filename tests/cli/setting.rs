//! `suite`, `judge` and the Kattis conventions.

use crate::support::Desk;

const SMALL: &str = "ruleset my extends moon-maze\ninput {\nline height in 1..12, width in 1..14\ngrid\n}\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", SMALL);
    desk
}

#[test]
fn a_suite_is_valid_answered_and_reaches_the_bounds() {
    let desk = desk();
    let run = desk.sh("gatewalk suite out -r my.rules --seed 1 --format json");
    assert_eq!((run.code, run.err.as_str()), (0, ""));
    let records = run.records();
    let sizes: Vec<_> = records.iter().filter_map(|test| test["height"].as_u64().zip(test["width"].as_u64())).collect();
    for size in [(1, 2), (1, 14), (12, 1), (12, 14)] {
        assert!(sizes.contains(&size), "{size:?}");
    }
    let changes: Vec<_> = records.iter().filter(|record| record["type"] == "wrong-solution").collect();
    assert!(changes.len() >= 6 && changes.iter().all(|change| change["broken_by"].is_string()));
    desk.ok(
        "gatewalk check --strict --allow missing-key -r my.rules out/data/*/*.in && gatewalk test -r my.rules out/data",
    );
    assert_eq!(desk.ok("cat out/data/secret/*unsolvable-largest.ans"), "-1\n");
    assert!(desk.ok("cat out/data/secret/*greatest-answer-largest.ans").trim().parse::<u32>().unwrap() > 12 * 14);
    desk.ok("gatewalk suite again -r my.rules --seed 1 && diff -r out again");
}

#[test]
fn named_solutions_are_broken_or_said_to_survive() {
    let desk = desk();
    desk.write("brittle.rules", "ruleset b extends \"my.rules\"\ntile door 'A'..'F' spends matching key\n");
    desk.write("shy one.sh", "gatewalk run -r my.rules | sed 's/^7$/8/'\n");
    desk.ok("gatewalk suite out -r my.rules --seed 1 --wrong brittle.rules --wrong \"sh 'shy one.sh'\"");
    assert_eq!(desk.ok("cat out/data/secret/*breaks-shy-one.ans"), "7\n");
    assert_eq!(desk.sh("gatewalk test -r brittle.rules out/data").code, 1);

    let run = desk.sh("gatewalk suite other -r my.rules --seed 1 --runs 20 --wrong moon-maze");
    assert!(run.code == 1 && run.out.contains("SURVIVES  moon-maze"), "{run:?}");
    for unfit in ["./nowhere", "'sh nowhere.sh'"] {
        let suite = format!("gatewalk suite third -r my.rules --seed 1 --max-size 4 --wrong {unfit}");
        assert_eq!(desk.sh(&format!("{suite}; code=$?; test ! -e third && exit $code")).code, 2, "{unfit}");
    }
}

#[test]
fn a_suite_overwrites_nothing_unless_forced_and_never_the_setters_own_files() {
    let desk = desk();
    desk.ok(
        "mkdir -p out/data/sample && echo mine > out/data/sample/1.ans && echo 'validation: custom' > out/problem.yaml",
    );
    let suite = "gatewalk suite out -r my.rules --seed 1 --max-size 4 --runs 1";
    assert_eq!(desk.sh(suite).code, 2);
    assert_eq!(
        desk.ok("find out -type f | wc -l; cat out/data/sample/1.ans").split_whitespace().collect::<Vec<_>>(),
        ["2", "mine"]
    );
    desk.ok(&format!("{suite} --force"));
    assert_ne!(desk.read("out/data/sample/1.ans"), "mine\n");
    assert_eq!(desk.read("out/problem.yaml"), "validation: custom\n");
    desk.ok("cd out/data && cp sample/1.in secret/mine.in && cp sample/1.ans secret/mine.ans");
    desk.ok(desk.sh(&format!("{suite} --force")).err.split('`').nth(1).expect("it names a command"));
}

#[test]
fn the_scripts_of_a_package_stand_alone() {
    let desk = desk();
    desk.write("child.rules", "ruleset child extends \"my.rules\"\nlet bonus = 0\nprint \"{answer + bonus}\"\n");
    desk.ok("gatewalk suite out -r child.rules --set bonus=100 --seed 1 --max-size 4 --runs 1 && rm *.rules");
    let (input, answer) = ("out/data/sample/1.in", "out/data/sample/1.ans");
    assert_eq!(desk.ok(&format!("out/submissions/accepted/gatewalk/run < {input}")), desk.read(answer));
    assert_eq!(desk.sh(&format!("out/input_validators/validator/run < {input}")).code, 42);
    assert_eq!(desk.sh(&format!("(cat {input}; echo) | out/input_validators/validator/run")).code, 43);
    let checker = format!("out/output_validators/checker/run {input} {answer} . case_sensitive");
    assert_eq!(desk.sh(&format!("{checker} < {answer}")).code, 42);
    assert_eq!(desk.sh(&format!("printf '\\200' | {checker}")).code, 43);
    assert!(desk.read("judgemessage.txt").starts_with("case 1 differs"));
}

#[test]
fn judge_takes_any_cheapest_route_and_nothing_else() {
    let desk = Desk::new();
    desk.write("my.in", "2 3\nA..\n..B\n").write("bad.in", "2 3\nA..\n");
    let judge = |output: &str| desk.sh(&format!("printf '{output}' | gatewalk judge -r labyrinth my.in -"));
    for right in ["YES\\n3\\nRRD\\n", "YES 3 DRR", "\\357\\273\\277YES\\r\\n3\\r\\nRDR\\r\\n"] {
        assert_eq!(judge(right).code, 0, "{right}");
    }
    for (wrong, reason) in
        [("YES 3 RRR", "goes off the grid"), ("YES 5 RLRRD", "costs 5"), ("", "nothing"), ("YES 3 RRD 1", "goes on")]
    {
        let run = judge(wrong);
        assert!(run.code == 1 && run.err.contains(reason), "{run:?}");
    }
    // A fault of the jury's is no wrong answer.
    assert_eq!(desk.sh("echo NO | gatewalk judge -r labyrinth --kattis bad.in my.in .").code, 1);
    assert_eq!(desk.sh("gatewalk check --strict --kattis -r nothing.rules < my.in").code, 1);
}

#[test]
fn a_plain_picture_gives_nothing_away() {
    let desk = Desk::new();
    for flags in ["", "--svg -"] {
        let picture = desk.ok(&format!("gatewalk show --plain examples/heist/museum.in {flags}"));
        assert!(picture.contains("document"));
        assert!(["route", "reached", "Case", "<animate"].iter().all(|word| !picture.contains(word)), "{picture}");
    }
}

#[test]
fn completions_offer_the_bundled_names() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Desk::new().ok(&format!("gatewalk completions {shell}")).contains("wall-breaker"), "{shell}");
    }
    // In an option's own line, zsh would take a colon for the end of the action.
    let zsh = Desk::new().ok("gatewalk completions zsh");
    assert!(zsh.contains(":NAME_OR_PATH:_gatewalk_rulesets'") && zsh.contains("\n_gatewalk_rulesets() {"), "{zsh}");
}
