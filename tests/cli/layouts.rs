//! Numbers as cells, pasted input, and the lines of an `input` block that build a grid.

use crate::support::Desk;
use gatewalk::Ruleset;

const NUMBERS: &str = "tile wall -1 blocks\ntile ground 0..5000000000\ntile mark 'x'";
const GLYPHS: &str = "tile floor '.'\ntile wall '#'\ntile key 'a'..'c' gives key";
const SPACES: &str = "tile floor ' '\ntile wall '#'\ntile key 'a'..'c' gives key";

/// The rows and columns that `rules` prints.
const SHOWN: usize = 4;

/// Rules that print a case's size, the value of each of its first cells, and `more`. `#` is 7, and any other glyph 0.
fn rules(tiles: &str, layout: &str, more: &str) -> String {
    let cells = (0..SHOWN * SHOWN).map(|index| format!("{{value on ({}, {})}} ", index / SHOWN + 1, index % SHOWN + 1));
    let (tiles, cells) = (tiles.replace("'#'", "'#' value 7"), cells.collect::<String>());
    let print = format!("print \"{{height}} {{width}} {cells}{more}\"");
    format!("ruleset my\n{tiles}\nenter from border\nanswer solvable\ngoal 1\n{print}\ninput {{\n{layout}\n}}\n")
}

fn desk(tiles: &str, layout: &str, input: &str) -> Desk {
    let desk = Desk::new();
    let more = if layout.contains("line k") || layout.contains(", k") { "{k}" } else { "" };
    desk.write("my.rules", rules(tiles, layout, more)).write("my.in", input);
    desk
}

/// Each case that was printed, as in `1 2/3 4 k=5`.
fn cases(printed: &str) -> String {
    let case = |line: &str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let [height, width] = [0, 1].map(|index| words[index].parse::<usize>().unwrap());
        assert!(height <= SHOWN && width <= SHOWN, "{line}");
        let rows: Vec<String> = words[2..].chunks(SHOWN).take(height).map(|row| row[..width].join(" ")).collect();
        rows.join("/") + &words.get(2 + SHOWN * SHOWN).map_or(String::new(), |k| format!(" k={k}"))
    };
    printed.lines().map(case).collect::<Vec<_>>().join(" | ")
}

/// Each diagnostic about the input, as `code line:column`.
fn places(desk: &Desk, command: &str) -> String {
    let records = desk.sh(&format!("gatewalk {command} -r my.rules my.in --format json")).records();
    let place = |record: &serde_json::Value| {
        let (layer, code) = record["code"].as_str()?.split_once("::")?;
        (layer != "rules" && layer != "level").then(|| format!("{code} {}:{}", record["line"], record["column"]))
    };
    records.iter().filter_map(place).collect::<Vec<_>>().join(", ")
}

/// Each input reads as these cases, whole and a byte at a time, and `check --strict` first says this of it.
fn assert_reads(tiles: &str, layout: &str, inputs: &[(&str, &str, &str)]) {
    for (input, expected, strict) in inputs {
        let desk = desk(tiles, layout, input);
        let run = desk.sh("gatewalk run -r my.rules my.in && dd bs=1 status=none if=my.in | gatewalk run -r my.rules");
        assert!(run.code == 0 && !run.err.contains("input::") && !run.err.contains("file::"), "{input:?}\n{}", run.err);
        assert_eq!(cases(&run.out), format!("{expected} | {expected}"), "{layout}: {input:?}");
        assert_eq!(places(&desk, "check --strict").split(' ').next(), Some(*strict), "{layout}: {input:?}");
    }
}

fn assert_places(tiles: &str, layout: &str, inputs: &[(&str, &str)]) {
    for (input, expected) in inputs {
        assert_eq!(places(&desk(tiles, layout, input), "run"), *expected, "{layout}: {input:?}");
    }
}

#[test]
fn numbers_are_cells_in_every_style() {
    assert_reads(NUMBERS, "grid", &[("09\nx3\n", "0 9/0 3", "")]);
    assert_reads(
        NUMBERS,
        "grid spaced",
        &[
            ("1 300\n-1 5000000000\nx 0\n", "1 300/-1 5000000000/0 0", ""),
            ("  1 300\n 20   4\n", "1 300/20 4", "spacing"),
            ("1\t300\n20\u{a0}4\n", "1 300/20 4", "spacing"),
            ("08 +2\n", "8 2", "number"),
            ("1,300\n20,4\n", "1 300/20 4", "spacing"),
            ("1; 300;\n20 ;4\n", "1 300/20 4", "spacing"),
            ("1,\n20,\n", "1/20", "spacing"),
        ],
    );
    assert_reads(
        NUMBERS,
        "cases until zeros\nline height, width\ngrid spaced",
        &[("2 2\n0 0\n2 2\n1 2\n0 0\n0 0\n", "0 0/2 2 | 0 0", "")],
    );
    assert_reads(
        NUMBERS,
        "grid json",
        &[
            ("[[1,300,-1],[5000000000, 0 ,7]]\n", "1 300 -1/5000000000 0 7", ""),
            ("[[\"12\",\"x\"],\"34\",[\"-1\",\n5]]\n", "12 0/3 4/-1 5", ""),
        ],
    );
}

#[test]
fn commas_part_glyphs_too_unless_they_are_glyphs() {
    assert_reads(GLYPHS, "grid spaced", &[(".,#\n#; .,\n", "0 7/7 0", "spacing")]);
    assert_reads(&format!("{GLYPHS}\ntile comma ',' value 3"), "grid spaced", &[(", #\n#;,\n", "3 7/7 3", "spacing")]);
    assert_places(GLYPHS, "grid spaced", &[(".,,#\n.,.,.\n", "empty-cell 1:3"), (".,#\n.,?\n", "unknown-glyph 2:3")]);
}

#[test]
fn faults_among_numbers_are_placed_exactly() {
    assert_places(
        NUMBERS,
        "grid spaced",
        &[
            ("10 20\n30 -2\n", "unknown-number 2:4"),
            ("10 5000000001\n", "unknown-number 1:4"),
            ("10 9223372036854775807\n", "unknown-number 1:4"),
            ("10 9223372036854775808\n", "too-large 1:4"),
            ("10 2.5\n", "not-a-number 1:4"),
            ("10 ?\n", "unknown-glyph 1:4"),
            ("10,,30\n1,2,3\n", "empty-cell 1:4"),
            (",20\n1,2\n", "empty-cell 1:1"),
            ("10 20\n30 40 50\n", "row-length 2:7"),
            ("1,250 3,400\n", "comma-in-number 1:2"),
            ("1,5;2,5\n", "comma-in-number 1:2"),
        ],
    );
    assert_places(NUMBERS, "line height, width\ngrid spaced", &[("2 3\n010\n111\n", "cell-spacing 2:2")]);
    let listed = "grid spaced\nlines all of r, c put 1 at (r, c)";
    assert_places(NUMBERS, listed, &[("1 2\n-2 1\n", "unknown-number 2:1"), ("1 2 3\n1 2\n", "row-length 2:4")]);
    assert_places(
        NUMBERS,
        "cases until end\nline height, width\ngrid spaced",
        &[("2 2\n1 2\n-2 1\n", "unknown-number 3:1")],
    );
    assert_places(NUMBERS, "grid", &[("1 20\n300 4\n", "cell-spacing 1:2")]);
    assert_places(
        NUMBERS,
        "grid json",
        &[
            ("[[10, 20, -2, 30]]", "unknown-number 1:11"),
            ("[[10,\"-2\"]]", "unknown-number 1:7"),
            ("[[10,99999999999999999999,1]]", "too-large 1:6"),
            ("[[10,2.5,1]]", "bad-json 1:6"),
            ("[[10,02,1]]", "bad-json 1:6"),
            ("[[10,-,1]]", "bad-json 1:6"),
            ("[[10,20,]]", "bad-json 1:9"),
            ("[[10,20 30]]", "bad-json 1:9"),
            ("[[10,\"2x\"]]", "bad-json 1:6"),
            ("[[10,20],[30]]", "row-length 1:13"),
        ],
    );
}

#[test]
fn numbers_may_have_labels() {
    assert_reads(
        GLYPHS,
        "line height\nline width, k\ngrid",
        &[
            ("height 1\nwidth 2 k -3\n.#\n", "0 7 k=-3", "label"),
            ("rows: 1\nColumns=2, k = 3\n.#\n", "0 7 k=3", "label"),
        ],
    );
    assert_reads(GLYPHS, "cases counted\nline size\ngrid", &[("T = 1\n1\n#\n", "7", "label")]);
    assert_reads(GLYPHS, "cases until zeros\nline size\ngrid", &[("n = 1\n#\nn = 0\n", "7", "label")]);
    assert_places(
        GLYPHS,
        "line height, width\ngrid",
        &[
            ("width = 1, height = 1\n#\n", "other-label 1:1"),
            ("height 1\n#\n", "number-count 1:1"),
            ("height = 1, width = one\n#\n", "not-a-number 1:21"),
            ("My maze\nheight 1 width 1\n#\n", "skipped-text 1:1"),
        ],
    );
    assert_places(GLYPHS, "line size\ngrid", &[("Level: 2\n1\n#\n", "skipped-text 1:1")]);
}

#[test]
fn parts_beside_a_json_grid_may_share_a_line_or_spread() {
    assert_reads(
        NUMBERS,
        "cases until end\ngrid json\nline k",
        &[
            ("[[1,20]]\n3\n", "1 20 k=3", ""),
            ("[[1,20]], 3\n", "1 20 k=3", "spacing"),
            ("Input: grid = [[1,20]], k = 3\ngrid [[4]],\nk 5\n", "1 20 k=3 | 4 k=5", "label"),
            ("grid =\n[[1,\n20]]\nk =\n\n3\n", "1 20 k=3", "label"),
            ("[[1]],2,[[3]],4\n", "1 k=2 | 3 k=4", "spacing"),
        ],
    );
    assert_reads(
        NUMBERS,
        "line height, width, k\ngrid json",
        &[
            ("[1,2,3]\n[[1,20]]\n", "1 20 k=3", ""),
            ("[1,2,3\n]\n[[1,20]]\n", "1 20 k=3", "spacing"),
            ("m = 1, n = 2, k = 3, grid = [[1,20]]\n", "1 20 k=3", "label"),
            ("1\n2\n3\n[[1,20]]\n", "1 20 k=3", "spacing"),
            ("size = [\n1,\n2\n],\nk = 3 [[1,20]]\n", "1 20 k=3", "label"),
        ],
    );
    assert_reads(
        NUMBERS,
        "grid json\nlines all of r, c put 9 at (r + 1, c + 1)\nline k",
        &[
            ("grid = [[1,2],[3,4]], walls = [[0,0],[1,1]], k = 5\n", "9 2/3 9 k=5", "label"),
            ("grid = [[1,2],[3,4]], walls = [], k = 5\n", "1 2/3 4 k=5", "label"),
            ("[[1,2],[3,4]]\n0 1\n\n5\n", "1 9/3 4 k=5", ""),
        ],
    );
    assert_places(
        NUMBERS,
        "grid json\nline k",
        &[
            ("grid = [[1,-2]], k = 3", "unknown-number 1:12"),
            ("grid = [[1]], k = x", "not-a-number 1:19"),
            ("grid = [[1]], k = 3 4", "number-count 1:21"),
            ("grid = [[1]], k =", "missing-line 1:18"),
            ("[[1]]], 3", "bad-json 1:6"),
        ],
    );
    assert_places(NUMBERS, "cases until end\ngrid json\nline k", &[("a = [[1]]\nb = [[2]], 3", "missing-line 2:1")]);
    assert_places(NUMBERS, "cases until end\ngrid json", &[("[[0,1]],[1,0]]", "bad-json 1:8")]);
}

#[test]
fn a_fault_far_along_a_line_of_many_cases_keeps_its_column() {
    let input = "g = [[10]], ".repeat(1000) + "g = [[-2]]";
    assert_places(NUMBERS, "cases until end\ngrid json", &[(&input, "unknown-number 1:12007")]);
}

#[test]
fn comments_count_as_blank() {
    assert_reads(
        GLYPHS,
        "comments \"ab\" \";\"\ncases until end\ngrid",
        &[("; one\n..\n.#\n  ; two\n#.\n", "0 0/0 7 | 7 0", ""), ("..\n..\nab\n##\n", "0 0/0 0 | 7 7", "")],
    );
    assert_reads(GLYPHS, "comments \"ab\"\nline size\ngrid", &[("ab 5\n2\n.#\nab\n#.\nab\n", "0 7/7 0", "")]);
    assert_reads(NUMBERS, "comments \"//\"\ngrid json", &[("// top\n[[1],\n// [2],\n[3]]\n", "1/3", "")]);
}

#[test]
fn short_rows_are_padded() {
    assert_reads(GLYPHS, "grid padded '#'", &[("..\n..\n.\n ...\n", "0 0 7 7/0 0 7 7/0 7 7 7/7 0 0 0", "")]);
    assert_reads(GLYPHS, "line height, width\ngrid padded '#'", &[("2 3\n.\n .\n", "0 7 7/7 0 7", "")]);
    assert_reads(GLYPHS, "grid json padded '#'", &[("[\".\",\"..\"]\n", "0 7/0 0", "")]);
    assert_reads(NUMBERS, "grid spaced padded -1\nline k", &[("1\n20 3\n4\n\n5\n", "1 -1/20 3/4 -1 k=5", "")]);
    assert_reads(SPACES, "grid padded '#'", &[(" \n  #\n", "0 7 7/0 0 7", "")]);
    assert_reads(SPACES, "grid", &[("#\n # #\n##\n", "7 0 0 0/0 7 0 7/7 7 0 0", "row-length")]);
    assert_reads(SPACES, "grid\nline holding key or \"-\"", &[("###\n# #\nab\n", "7 7 7/7 0 7", "")]);
    assert_places(
        GLYPHS,
        "grid padded '#'",
        &[("..\n  ?\n.\n", "unknown-glyph 2:3"), ("..\n\t.\n", "unknown-glyph 2:1")],
    );
    assert_places(GLYPHS, "line height, width\ngrid padded '#'", &[("2 2\n.\n ..\n", "row-length 3:3")]);
    let too_ragged = ".\n".repeat(40_000) + &".".repeat(40_000);
    assert_places(GLYPHS, "grid padded '#'", &[(&too_ragged, "too-large 40001:40001")]);
}

#[test]
fn grids_are_filled_repeated_and_put_on() {
    assert_reads(NUMBERS, "grid of (row * 10 + column + width) 2 by 2", &[("", "13 14/23 24", "")]);
    assert_reads(NUMBERS, "line size\ngrid of 300 (size + 1) by size", &[("1\n", "300/300", "")]);
    assert_reads(
        NUMBERS,
        "line k\ngrid spaced repeated k by 2",
        &[("2\n1 20\n3 4\n", "1 20 1 20/3 4 3 4/1 20 1 20/3 4 3 4 k=2", "")],
    );
    assert_reads(NUMBERS, "grid repeated 1 by 3\nline width\nput (width) at (1, 2)", &[("1\n\n1\n", "1 3 1", "")]);
    let shifted = "grid spaced\nput (value on (row, column - 1)) at cell\nput -1 at (value == 1)";
    assert_reads(NUMBERS, shifted, &[("1 2 3\n", "0 -1 2", "")]);
    let counted = "cases until end\nline size, n\ngrid of 0\nlines n of r, c put (index * 1000) at (r, c)";
    assert_reads(NUMBERS, counted, &[("2 2\n1 2\n2 1\n1 0\n1 1\n1 1\n", "0 1000/2000 0 | 0 | 1000", "")]);
    let open = "cases until end\nline height, width\ngrid of 0\nlines all of a, b put (value + 1) at (column >= a and column <= b)";
    assert_reads(NUMBERS, open, &[("1 3\n1 2\n2 3\n\n1 1\n\n1 2\n2 2\n", "1 2 1 | 0 | 0 1", "")]);
    assert_reads(
        GLYPHS,
        "grid\nlines all of r, c put '#' at (r, c)",
        &[("..\n\n1 2\n", "0 7", ""), ("..\n", "0 0", "")],
    );
    assert_reads(
        GLYPHS,
        "grid of '.' 1 by 2\nlines all of x put '#' at (1, x)",
        &[("", "0 0", ""), ("2\n", "0 7", "")],
    );
}

#[test]
fn a_grid_that_cannot_be_built_is_refused() {
    assert_places(
        NUMBERS,
        "line a, b\ngrid of (a - 3) a by b",
        &[
            ("3 0", "bad-size 1:1"),
            ("1 1", "unknown-number 1:1"),
            ("3 333333334", "too-large 1:1"),
            ("4294967296 4294967296", "too-large 1:1"),
        ],
    );
    assert_places(NUMBERS, "line a\ngrid repeated a by a", &[("0\n1", "bad-size 2:1"), ("30000\n12", "too-large 2:1")]);
    assert_places(
        NUMBERS,
        "line size, n\ngrid of 0\nlines n of r, c, v put (6 / v) at (r, c)",
        &[
            ("2 2\n1 1 1\n3 1 1", "off-grid 3:1"),
            ("2 1\n0 1 1", "off-grid 2:1"),
            ("2 1\n1 1 -3", "unknown-number 2:1"),
            // A fault is first of all the rule's.
            ("2 1\n1 1 0", "division-by-zero 12:1"),
            ("2 2\n1 1\n1 1 1", "number-count 2:1"),
            ("2 2\n1 1 1", "missing-line 2:6"),
            ("2 1\n1 1 1\n1 1 1", "trailing-text 3:1"),
            ("2 -1\n", "bad-size 1:5"),
            ("2 x\n1 1 1", "not-a-number 1:3"),
        ],
    );
    assert_places(NUMBERS, "grid spaced\nput 1 at (6 / value > 1)", &[("10 20\n300 0", "division-by-zero 11:1")]);
    assert_places(
        NUMBERS,
        "cases until end\ngrid of 0 1 by 1\nlines 0 of a put 1 at (a, a)",
        &[("1", "trailing-text 1:1")],
    );
    let ranged = desk(NUMBERS, "grid of 0 2 by 2\nlines all of a in 1..1 put 1 at (a, a)", "1\n2\n");
    assert_eq!(places(&ranged, "check --strict"), "out-of-range 2:1");
}

#[test]
fn building_draws_on_the_allowance() {
    let large = desk(NUMBERS, "line size\ngrid of 300", "3000");
    assert_eq!(places(&large, "check --max-memory 40M"), "");
    assert_eq!(places(&large, "check --max-memory 20M"), "too-large 1:1");
    let endless = desk(NUMBERS, "grid of 0 999 by 999\nlines all of a put (value + a) at cell", "");
    let run = endless.sh("yes 1 2>/dev/null | gatewalk run -r my.rules --timeout 0.1");
    assert!(run.code == 1 && run.err.contains("raise `--timeout`"), "{run:?}");
}

#[test]
fn a_fault_in_a_rule_is_placed_at_its_cell() {
    let tiles = "ruleset my\ntile ground 0.. costs 6 / value\nanswer least cost\ngoal at (height, width)";
    for (start, layout, input, place, cell) in [
        ("(1, 1)", "grid spaced", "100 2000  0 1", "1:11", [1, 3]),
        ("(1, 1)", "grid json", "g = [[100],\n  [\"0\"], [1]]", "2:5", [2, 1]),
        ("(1, 1)", "grid spaced padded 1", "10\n20 300\n4 0 5\n6 7 8", "3:3", [3, 2]),
        ("(1, 1)", "grid spaced repeated 1 by 2\nput 0 at (1, 4)", "\n100 20 3", "2:1", [1, 4]),
        ("(1, 1)", "line size\ngrid of 1\nlines all of r, c put 0 at (r, c)", "\n3\n1 2", "2:1", [1, 2]),
        ("(6 / value == 6)", "grid spaced", "1 20\n300 0", "2:5", [2, 2]),
    ] {
        let desk = Desk::new();
        desk.write("my.rules", format!("{tiles}\nstart at {start}\ninput {{\n{layout}\n}}")).write("my.in", input);
        let record = &desk.sh("gatewalk run -r my.rules my.in --format json").records()[0];
        let labels = record["labels"].as_array().unwrap();
        let label = labels.iter().find(|label| label["file"] == "my.in").unwrap();
        assert_eq!(record["code"], "run::division-by-zero", "{layout}");
        assert_eq!(format!("{}:{}", label["line"], label["column"]), place, "{layout}");
        assert_eq!(record["cell"], serde_json::json!(cell), "{layout}");
    }
}

#[test]
fn a_value_that_is_set_is_the_one_that_builds() {
    let desk = desk(&format!("{NUMBERS}\nlet fill = 2"), "line k\ngrid of (fill) 1 by k", "1");
    assert_eq!(cases(&desk.ok("gatewalk run -r my.rules my.in --set k=2 --set fill=30")), "30 30 k=2");
}

#[test]
fn a_bare_grid_is_the_finished_one() {
    for (layout, input, expected) in [
        ("comments \"1\"\ngrid json padded -1 repeated 2 by 2\nput 0 at cell", "10 20\n3", "10 20/3 -1"),
        ("grid of 0 1 by 1", "10 20", "10 20"),
        ("grid repeated 2 by 2", "12", "1 2"),
    ] {
        assert_eq!(cases(&desk(NUMBERS, layout, input).ok("gatewalk run -r my.rules my.in --bare")), expected);
    }
    let desk = Desk::new();
    desk.write("my.rules", rules(NUMBERS, "", "").split("input {").next().unwrap());
    for (input, expected) in [("12\n34", "1 2/3 4"), ("12 5\n34 6", "12 5/34 6"), ("-1\n34", "-1/34")] {
        assert_eq!(cases(&desk.write("my.in", input).ok("gatewalk run -r my.rules my.in --bare")), expected);
    }
}

#[test]
fn the_library_and_tests_read_numbers_and_set_lets() {
    let text = "ruleset my\ntile ground 0.. costs value * rate + k\nlet rate = 1\nstart at (1, 1)\ngoal at (height, width)\n\
        answer least cost\ninput {\ncases until end\ngrid json\nline k\n}\n\
        test \"dear\" {\nset k = 1\nset rate = 2\n| 0 20\n| 300 4\nexpect 50\n}";
    let rules = Ruleset::compile("my", text).unwrap();
    let pasted = rules.cases("paste", &b"grid = [[0,20]], k = 1\ngrid = [[0],[300]], k = 2"[..]);
    let built = rules.case(["0 20", "300 4"]).set("k", 1).set("rate", 2).build();
    let answers: Vec<_> = pasted.chain([built]).map(|case| rules.solve(&case.unwrap()).unwrap().answer()).collect();
    assert_eq!(answers, [Some(21), Some(302), Some(50)]);
    assert!(Desk::new().write("my.rules", text).ok("gatewalk test -r my.rules").contains("dear"));
}
