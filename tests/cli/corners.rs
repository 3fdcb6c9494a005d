//! Odd but legal rules, each with an input and its answers.

use crate::support::Desk;

const BASE: &str = "ruleset base\ntile floor '.'\ntile wall '#' blocks\ntile start 'S'\ntile goal 'G'\nstart at start\ngoal at goal\nanswer least cost";

fn run(variant: &str, input: &str, flags: &str) -> crate::support::Run {
    let desk = Desk::new();
    desk.write("base.rules", BASE)
        .write("my.rules", format!("ruleset my extends \"base.rules\"\n{variant}"))
        .write("my.in", input);
    desk.sh(&format!("gatewalk run -r my.rules my.in {flags}"))
}

#[test]
fn both_engines_give_these_answers() {
    let keys = "tile key 'a' gives key\ntile door 'A' needs key\ninput {\ncases counted\nline height, width\ngrid\nline holding key or \"\"\n}";
    let tolls = "tile low 'Y' once spends 2 coin\ntile middle 'X' once spends 3 coin\ntile high 'Z' once spends 5 coin\n\
                 tile gem '1'..'9' gives value gem\nhold 5 coin\ngoal 1\nanswer most gem";
    let corners = [
        ("tile gap '\\u{3000}'\ninput {\ngrid spaced\n}", "S \u{3000} G\n", "2\n"),
        ("goal k == 0 or at (height / k, 1)\ninput {\nline k\ngrid\n}", "0\nS.G\n", "0\n"),
        ("tile pit 'p' costs 9223372036854775807", "pS.G\n", "2\n"),
        ("move orthogonal\nmove (0, 9) needs 1 / k\nanswer solvable\ninput {\nline k\ngrid\n}", "0\nS.G\n", "yes\n"),
        ("move orthogonal costs 0\nmove wait costs 0, gives time\ngoal at goal and time % 2\n", "S.....G\n", "0\n"),
        ("tile gold '$' gives 9223372036854775807 coin\ntile door 'D' needs coin", "S$..DG\n", "5\n"),
        (tolls, "#3###3#\n3Y3#3Z3\n#.###.#\nS......\n", "9\n"),
        (tolls, "###9###\n##9X9##\n###.###\n9Z.S.Y1\n", "28\n"),
        (keys, "4\n1 3\nSAG\n\na\n1 3\nSAG\n\n1 3\nSAG\na\n1 3\nSAG\n", "2\n-1\n2\n-1\n"),
    ];
    for (variant, input, answers) in corners {
        for engine in ["--engine auto", "--engine reference"] {
            let run = run(variant, input, engine);
            assert_eq!((run.out.as_str(), run.err.as_str()), (answers, ""), "{variant} {engine}");
        }
    }
}

#[test]
fn a_place_fails_in_its_own_way() {
    for engine in ["auto", "reference"] {
        let run = run(
            "goal at (height / k, 1)\ninput {\nline k\ngrid\n}",
            "0\nS.G\n",
            &format!("--format json --engine {engine}"),
        );
        assert_eq!(run.codes(), ["run::division-by-zero"]);
    }
}

#[test]
fn a_fault_that_every_best_play_meets_is_reported_though_it_cannot_change_the_answer() {
    for question in ["most coin", "reachable coin", "solvable"] {
        let variant = format!("tile mud 'm' costs 6 / coin\ntile gold '$' gives coin\nmove east\nanswer {question}");
        assert_eq!(run(&variant, "Sm$G\n", "--format json").codes(), ["run::division-by-zero"], "{question}");
        assert_eq!(run(&variant, "S$mG\n", "").code, 0, "{question}");
    }
}

#[test]
fn verbose_gives_the_rule_that_bars_a_short_cut() {
    let said = run("tile ice '~' slides\nanswer solvable", "S~G\n", "-v").err;
    assert!(said.contains("not a flood, since a tile slides: `tile ice '~' slides`"), "{said}");
}

/// With a row of `first` and then `rest`, 300 wide and 300 high.
fn square(first: char, rest: &str) -> String {
    format!("{first}{}", &format!("{}\n", rest.repeat(300)).repeat(300)[1..])
}

#[test]
fn these_stay_within_a_small_allowance() {
    let border = format!("tile edge 'e' needs at border{}\ngoal at (1, width)", " or at border".repeat(5000));
    let corners = [
        (border.as_str(), square('S', "e"), "299\n"),
        ("tile coin 'c' gives coin\nmove within 1000000\ngoal 1\nanswer most coin", square('S', "c"), "89999\n"),
        ("tile coin 'c' gives coin\nmove south or east\ngoal 1\nanswer most coin", square('S', "c"), "598\n"),
        (
            "tile coin 'c' gives coin\ntile drop '>' needs heading east\ngoal 1\nanswer most coin",
            format!("S{0}>{0}\n{0}.#{0}\nv{0}#{0}\n", "c".repeat(40)).replace('v', ">"),
            "240\n",
        ),
    ];
    for (variant, input, answers) in corners {
        assert_eq!(run(variant, &input, "--max-memory 32M").out, answers, "{variant:.80}");
    }
}

#[test]
fn start_cells_draw_on_the_allowance() {
    let variant = "tile gem '$' gives gem\nstart at gem\ngoal all gem";
    assert_eq!(run(variant, &square('$', "$"), "--max-memory 256K").out, "unknown\n");
}

#[test]
fn a_timeout_is_heeded_in_a_flood_and_while_planning() {
    let chain: Vec<String> = (0..5000).map(|index| format!("sets n{index} to n{}", index + 1)).collect();
    let planning = format!("tile dial 'o' {}\nhold n5000\ngoal n0\nanswer solvable", chain.join(",\n"));
    for (variant, input) in [("move within 100\nanswer solvable", square('S', ".")), (&planning, "So\n".into())] {
        assert_eq!(run(variant, &input, "--timeout 0.000001").out, "unknown\n", "{variant:.40}");
    }
}

#[test]
fn an_explanation_that_does_not_fit_still_gives_the_answer() {
    let desk = Desk::new();
    desk.write("big.in", square('$', "."));
    let run = desk.sh("gatewalk explain --bare big.in --max-memory 64K --format json");
    assert_eq!((&run.records()[0]["answer"], &run.records()[0]["route"]), (&1.into(), &serde_json::Value::Null));
}

#[test]
fn the_search_for_a_softlock_draws_on_the_time_of_its_case() {
    let desk = Desk::new();
    desk.write("my.rules", BASE.replace("at start", "at every start"));
    desk.write("my.in", format!("SSSS........\n{}...........G\n", "............\n".repeat(10)));
    let run = desk.sh("gatewalk explain -r my.rules my.in --timeout 0.2");
    assert!(run.code == 3 && run.err.contains("0.2 s"), "{run:?}");
}
