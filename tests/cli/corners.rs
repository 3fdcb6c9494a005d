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
    let corners = [
        ("tile gap '\\u{3000}'\ninput {\ngrid spaced\n}", "S \u{3000} G\n", "2\n"),
        ("goal k == 0 or at (height / k, 1)\ninput {\nline k\ngrid\n}", "0\nS.G\n", "0\n"),
        ("tile pit 'p' costs 9223372036854775807", "pS.G\n", "2\n"),
        ("move orthogonal\nmove (0, 9) needs 1 / k\nanswer solvable\ninput {\nline k\ngrid\n}", "0\nS.G\n", "yes\n"),
        ("move orthogonal costs 0\nmove wait costs 0, gives time\ngoal at goal and time % 2\n", "S.....G\n", "0\n"),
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
