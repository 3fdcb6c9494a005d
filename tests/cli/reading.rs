//! Reading input: encodings, JSON, indentation, and what reading may take.

use crate::support::{BINARY, Desk};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

const WALK: &str = "ruleset my\ntile floor \".0/\" '🔑'\ntile start '@'\ntile exit \"E1\"\nstart at (1, 1)\ngoal at exit\nanswer least cost\n";

fn desk_reading(input_block: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", format!("{WALK}input {{\n{input_block}\n}}"));
    desk
}

/// Each diagnostic of an input, as `code line:column`.
fn places(desk: &Desk, input: impl AsRef<[u8]>) -> Vec<String> {
    let records = desk.write("my.in", input).sh("gatewalk run -r my.rules my.in --format json").records();
    let place = |record: &serde_json::Value| {
        Some(format!("{} {}:{}", record["code"].as_str()?, record["line"], record["column"]))
    };
    records.iter().filter_map(place).collect()
}

#[test]
fn utf_16_reads_the_same_from_a_file_and_a_byte_at_a_time() {
    let desk = desk_reading("grid");
    for text in ["@🔑\r\n.E\r\n", "\u{feff}🔑.\n.E"] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
            assert_eq!(desk.write("my.in", &bytes).ok("gatewalk run -r my.rules my.in"), "2\n");
            let codes = desk.sh("gatewalk check --strict -r my.rules my.in --format json").codes();
            assert_eq!(codes[0], "strict::encoding");

            let rules = gatewalk::Ruleset::compile("my", WALK).unwrap();
            let case = rules.cases("pipe", ByteAtATime(&bytes)).next().unwrap().unwrap();
            assert_eq!((case.height(), case.width()), (2, 2));
        }
    }
}

struct ByteAtATime<'a>(&'a [u8]);

impl std::io::Read for ByteAtATime<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

#[test]
fn a_legacy_encoding_is_named_wherever_its_bytes_are() {
    // Korean in CP949, Japanese in Shift-JIS, and a no-break space in Windows-1252.
    for bytes in [&b"\xb9\xcc\xb7\xce\xc3\xa3\xb1\xe2"[..], b"\x96\xc0\x98H", b"\xa0"] {
        let heist = ["?\n1\n1 1\n$\n0", "1?\n1 1\n$\n0", "1\n1?1\n$\n0", "1\n1 1\n?\n0", "1\n2 1\n$\n?\n$\n0"];
        let after_grid = ["1\n1 1\n$\n?", "1\n1 1\n$\n0\n?"];
        let json = ["?[\"@a\"]", "[\"@?a\"]", "[[\"?\"]]", "[\"@a\",?\"..\"]", "[\"@a\"]?"];
        for (rules, texts) in [("heist", &heist[..]), ("heist", &after_grid), ("all-keys", &json)] {
            for text in texts {
                let (before, after) = text.split_once('?').unwrap();
                let desk = Desk::new();
                desk.write("my.in", [before.as_bytes(), bytes, after.as_bytes()].concat());
                let run = desk.sh(&format!("gatewalk run -r {rules} my.in"));
                assert!(run.code == 1 && run.err.matches(" as UTF-8").count() == 1, "{text}: {}", run.err);
            }
        }
    }
}

#[test]
fn binary_data_is_known_by_more_than_its_first_bytes() {
    assert_eq!(places(&desk_reading("grid"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"), ["file::binary 1:1"]);
}

#[test]
fn json_may_be_written_in_many_ways() {
    let desk = desk_reading("grid json");
    for text in [
        r#"["@.",".E"]"#,
        r#"[[0,"."],"0E"]"#,
        r#"["\u0040\/", ["\ud83d\udd11", 1]]"#,
        "\n [\r\n\t[0\n,\n\n0\n],\u{a0}[0,\u{3000}1]\u{c}]\u{a0}\n\u{1a}",
    ] {
        assert_eq!(desk.write("my.in", text).ok("gatewalk run -r my.rules my.in"), "2\n", "{text}");
    }
}

#[test]
fn faults_in_json_are_placed_exactly() {
    let desk = desk_reading("grid json");
    for (text, place) in [
        (r#"["🔑\/\u002e\ud83d\udd11?"]"#, "unknown-glyph 1:24"),
        ("[\u{a0}\"🔑\",\n\n  [\"🔑\"], [7]]", "unknown-glyph 3:11"),
        ("[\".\t\"]", "unknown-glyph 1:4"),
        (r#"[[0,10]]"#, "cell-spacing 1:5"),
        (r#"[[0,01]]"#, "cell-spacing 1:5"),
        (r#"[[0,".E"]]"#, "cell-spacing 1:6"),
        (r#"[[0,1.5]]"#, "bad-json 1:6"),
        (r#"[[0,-1]]"#, "bad-json 1:5"),
        (r#"[[0,""]]"#, "bad-json 1:5"),
        (r#"[[0,1,]]"#, "bad-json 1:7"),
        (r#"[[0 1]]"#, "bad-json 1:5"),
        (r#"[[[0]]]"#, "bad-json 1:3"),
        (r#"[[]]"#, "bad-json 1:3"),
        (r#"[""]"#, "bad-json 1:3"),
        (r#"[]"#, "bad-json 1:2"),
        (r#"["🔑\x"]"#, "bad-json 1:4"),
        (r#"[".\ud83d."]"#, "bad-json 1:4"),
        ("[\".\",\"E\n\"]", "bad-json 1:6"),
        (r#"[".E"],"#, "bad-json 1:7"),
        ("[[0,\n1", "cut-off 2:2"),
        ("[\".E\",\n \".\"]", "row-length 2:4"),
    ] {
        assert_eq!(places(&desk, text), [format!("input::{place}")], "{text}");
    }
}

#[test]
fn a_cell_is_placed_after_its_text_is_gone() {
    for (layout, text, place) in [
        ("grid json", "[\"...\",\n [0, 0,  1]]", "2:10"),
        ("grid json", "[[0, 0, 0],\n [0, 0, 1]]", "2:9"),
        ("grid spaced", "0 0 0\n 0  0\t1", "2:7"),
        ("grid", "\n..\n..\n..\n.E\n", "5:2"),
    ] {
        let desk = Desk::new();
        let rules = WALK.replace("\"E1\"", "\"E1\" costs 1 / (width - width)");
        desk.write("my.rules", format!("{rules}input {{\n{layout}\n}}"));
        let run = desk.write("my.in", text).sh("gatewalk run -r my.rules my.in");
        assert!(run.err.contains(&format!("my.in:{place}]")), "{text}: {}", run.err);
    }
}

#[test]
fn a_second_json_grid_is_told_how_to_be_read() {
    let labelled = ["grid = [\".E\"]\ngrid = [\"..E\"]\n", "Input: grid = [\".E\"]\nInput: grid = [\n\"..E\"]\n"];
    for text in ["[\".E\"]\n[\"..E\"]\n", "[\".E\"], [\"..E\"]\n"].into_iter().chain(labelled) {
        let run = desk_reading("grid json").write("my.in", text).sh("gatewalk run -r my.rules my.in");
        assert!(run.code == 1 && run.err.contains("`cases until end`"), "{}", run.err);
    }
}

#[test]
fn a_json_grid_is_answered_while_its_pipe_waits() {
    let mut rules = tempfile::NamedTempFile::new().unwrap();
    write!(rules, "{WALK}input {{\ncases until end\ngrid json\n}}").unwrap();
    let mut command = Command::new(BINARY);
    command.args(["run", "--timeout", "1", "-r"]).arg(rules.path());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let (sender, answers) = std::sync::mpsc::channel();
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    for (text, answer) in [("[\".E\"]\n", "1"), ("[[0,0],\n[0,1]\n]\n", "2")] {
        input.write_all(text.as_bytes()).unwrap();
        // The wait only turns a hang into a failure.
        assert_eq!(answers.recv_timeout(Duration::from_secs(60)).unwrap(), answer);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn uneven_indentation_is_warned_of_unless_a_width_bears_it_out() {
    for (layout, text, line_and_column) in [
        ("grid", "@..\n...\n  ...\n    ..E\n", Some("3:3")),
        ("grid", "  @..\n  ...\n...\n..E\n", Some("3:1")),
        ("line height\ngrid", "2\n@..\n ..E\n", Some("3:2")),
        ("cases until end\ngrid", "@.\n .E\n\n@.\n .E\n", Some("2:2")),
        ("cases until end\ngrid", "@.\n.E\n\n @.\n .E\n", None),
        ("line width\ngrid", "3\n@..\n ..E\n", None),
        ("grid\nline width", "@..\n ..E\n\n3\n", None),
        ("grid spaced", "@ .\n . E\n", None),
    ] {
        let expected = Vec::from_iter(line_and_column.map(|place| format!("input::uneven-indentation {place}")));
        assert_eq!(places(&desk_reading(layout), text), expected, "{text}");
    }
}

#[test]
fn a_line_with_no_end_is_refused_in_little_memory() {
    for (layout, start, unit) in [
        ("grid json", "", "["),
        ("grid json", "[", "[],"),
        ("grid json", "[", "\"\","),
        ("grid json", "[\"", "?"),
        ("grid json", "[[0]", " "),
        ("grid", "@", " "),
        ("grid spaced", "", "\t"),
    ] {
        let desk = desk_reading(layout);
        desk.write("start", start).write("more", unit.repeat(1 << 20));
        let stream = "(cat start; while cat more; do :; done) 2>/dev/null";
        let run = desk.sh(&format!("ulimit -v 400000; {stream} | gatewalk check -r my.rules - --format json"));
        assert_eq!(run.codes(), ["input::endless"], "{start}{unit}");
    }
}

#[test]
fn lines_of_spaces_end_even_where_the_space_is_a_glyph() {
    let desk = Desk::new();
    desk.write("my.rules", format!("{WALK}tile air ' '\ninput {{\nline size\ngrid\n}}"));
    let run = desk.sh("(echo; yes ' ') 2>/dev/null | gatewalk check -r my.rules - --format json");
    assert_eq!(run.codes(), ["input::bare-grid"]);
}

#[test]
fn what_reading_takes_beside_the_cells_draws_on_the_allowance() {
    let keys = "ruleset my\ntile key 'k' gives key\nstart at (1, 1)\nanswer reachable key\ninput {\n";
    for (layout, text, is_counted) in [
        ("grid json", format!("[\"{}\"]", "k".repeat(5 << 20)), true),
        ("grid spaced", "k\n k\n".repeat(100_000), true),
        ("grid\nline holding key or \"0\"", format!("k\n\n{}", "k".repeat(1 << 20)), true),
        ("grid", "k".repeat(6 << 20), false),
        ("grid json", "[\"k\",\n  \"k\"]".into(), false),
    ] {
        let desk = Desk::new();
        desk.write("my.rules", format!("{keys}{layout}\n}}")).write("my.in", text);
        desk.ok("gatewalk check -r my.rules my.in --max-memory 100M");
        let run = desk.sh("gatewalk check -r my.rules my.in --max-memory 1K");
        let was_refused = run.err.contains("input::too-large") && run.err.contains("--max-memory");
        assert_eq!((was_refused, run.code), (is_counted, is_counted.into()), "{layout}: {}", run.err);
    }
}
