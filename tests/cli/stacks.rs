//! Reading and printing grids with layers.

use crate::support::Desk;
use gatewalk::Ruleset;

const GLYPHS: &str = "tile floor '.'\ntile wall '#'\ntile key 'a'..'h'";
const NUMBERS: &str = "tile number -1..500";

const SIZED: &str = "line depth in 1..3, height, width\ngrid layers depth";

fn rules(tiles: &str, layout: &str) -> String {
    format!("ruleset my\n{tiles}\nprint \"{{depth}}x{{height}}x{{width}} {{grid}}\"\ninput {{\n{layout}\n}}\n")
}

fn desk(tiles: &str, layout: &str, input: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", rules(tiles, layout)).write("my.in", input.replace('/', "\n"));
    desk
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

/// Each input prints this, whole and a byte at a time, and `check --strict` first says this of it. `/` ends a line.
fn assert_reads(tiles: &str, layout: &str, inputs: &[(&str, &str, &str)]) {
    for (input, expected, strict) in inputs {
        let desk = desk(tiles, layout, input);
        let run = desk.sh("gatewalk run -r my.rules my.in && dd bs=1 status=none if=my.in | gatewalk run -r my.rules");
        assert!(run.code == 0 && !run.err.contains("input::"), "{input:?}\n{}", run.err);
        assert_eq!(run.out.replace('\n', "/"), format!("{expected}/{expected}/"), "{layout}: {input:?}");
        assert_eq!(places(&desk, "check --strict").split(' ').next(), Some(*strict), "{layout}: {input:?}");
    }
}

fn assert_places(tiles: &str, layout: &str, inputs: &[(&str, &str)]) {
    for (input, expected) in inputs {
        assert_eq!(places(&desk(tiles, layout, input), "run"), *expected, "{layout}: {input:?}");
    }
}

#[test]
fn a_stated_height_needs_no_blank_line_between_layers() {
    let both = "2x2x2 ab/cd//ef/gh";
    assert_reads(
        GLYPHS,
        SIZED,
        &[
            ("2 2 2/ab/cd/ef/gh/", both, ""),
            ("2 2 2/ab/cd//ef/gh/", both, ""),
            ("2 2 2/ab/cd///ef/gh/", both, "blank-line"),
            ("2 2 2//ab//cd//ef//gh//", both, "blank-line"),
            ("2 2 2\r/ab\r/cd\r/\r/ef\r/gh", both, "line-end"),
            ("4 1 1/a/b/c/d/", "4x1x1 a//b//c//d", "out-of-range"),
        ],
    );
    let commented = format!("comments \";\"\n{SIZED}");
    assert_reads(GLYPHS, &commented, &[("2 2 2/; top/ab/; middle/cd/; bottom/ef/gh/", both, "")]);
    assert_reads(
        GLYPHS,
        &format!("cases until zeros\n{SIZED}"),
        &[("2 1 2/ab//cd//1 1 1/e//0 0 0/", "2x1x2 ab//cd/1x1x1 e", "blank-line")],
    );
    assert_reads(
        NUMBERS,
        "line width, height\ngrid spaced layers",
        &[("2 1/1 300/-1 4/5 6/", "3x1x2 1 300//-1 4//5 6", "")],
    );
    assert_reads(
        GLYPHS,
        "cases until end\nline height, width\ngrid layers",
        &[("1 2/ab/cd/2 1/e/f/", "2x1x2 ab//cd/1x2x1 e/f", "")],
    );
}

#[test]
fn a_blank_line_ends_a_layer_of_no_stated_height() {
    assert_reads(
        GLYPHS,
        "grid layers",
        &[
            ("ab/cd//ef/gh/", "2x2x2 ab/cd//ef/gh", ""),
            ("/ab///cd//", "2x1x2 ab//cd", "blank-line"),
            ("ab/cd/", "1x2x2 ab/cd", ""),
        ],
    );
    assert_reads(
        GLYPHS,
        "cases until end\ngrid layers 2",
        &[("a//b//cd/ef//../##/", "2x1x1 a//b/2x2x2 cd/ef//../##", "")],
    );
    assert_reads(
        GLYPHS,
        "grid layers\nlines all of z, y, x put '#' at (z, y, x)",
        &[("ab//cd//2 1 1/", "2x1x2 ab//#d", "")],
    );
    assert_reads(GLYPHS, "grid layers\nline height", &[("a/b//c/d//2/", "2x2x1 a/b//c/d", "")]);
}

#[test]
fn json_has_one_array_more() {
    assert_reads(
        NUMBERS,
        "grid json layers",
        &[("[[[1,2],[3,4]],/ [[5,6],\"78\"]]/", "2x2x2 [[[1,2],[3,4]],[[5,6],[7,8]]]", "")],
    );
    assert_reads(
        GLYPHS,
        "line n\ngrid json layers n",
        &[("n = 2, grid = [[\"ab\"], [[\"c\", \"d\"]]]/", "2x1x2 [[[\"a\",\"b\"]],[[\"c\",\"d\"]]]", "label")],
    );
}

#[test]
fn each_layer_is_padded_repeated_or_filled() {
    assert_reads(GLYPHS, "grid padded '#' layers", &[("a/ b//cde/f/", "2x2x3 a##/#b#//cde/f##", "")]);
    assert_reads(
        GLYPHS,
        "grid layers repeated 2 by 2",
        &[
            ("a/b//c/d/", "2x4x2 aa/bb/aa/bb//cc/dd/cc/dd", ""),
            ("ab//cd//ef/", "3x2x4 abab/abab//cdcd/cdcd//efef/efef", ""),
        ],
    );
    assert_reads(
        NUMBERS,
        "line n\ngrid of (100 * layer + 10 * row + column) 2 by 1 layers n\nput 0 at (depth, height, 1)",
        &[("2/", "2x2x1 111/121//211/0", "")],
    );
}

#[test]
fn a_stack_of_the_wrong_shape_is_one_error_at_its_line() {
    assert_places(
        GLYPHS,
        SIZED,
        &[
            ("2 2 2/ab//cd/ef/", "layer-size 2:3"),
            ("2 2 2/ab//cd/ef/gh/", "layer-size 2:3"),
            ("2 2 2/ab/cd//ef/gh/../", "layer-size 7:3"),
            ("2 2 2/ab/cd//efa/gha/", "layer-size 5:3"),
            ("2 2 2/ab/cd//ef/g/", "row-length 6:2"),
            ("2 2 2/ab/cd/ef/", "missing-row 4:3"),
            ("2 2 2/ab/cd/ef/gh/../", "extra-row 6:1"),
            ("2 2 2/ab/cd/", "missing-layer 3:3"),
            ("2 1 2/ab//cd//ef/", "extra-layer 6:1"),
            ("2 3 1/a/b//c/d//e/f/", "swapped-size 1:1"),
            ("2 2 3/ab/cd/ef/gh/../##/", "swapped-size 1:3"),
            ("2 4 1/a/b//c/d/", "wrong-size 3:2"),
            ("2 2 2/", "cut-off 1:6"),
            ("0 2 2/", "bad-size 1:1"),
            ("9999999999 2 2/ab/", "too-large 1:1"),
            ("x 2 2/ab/cd/", "not-a-number 1:1"),
            ("2 2 2/ab/cd//ef/g?/", "unknown-glyph 6:2"),
        ],
    );
    assert_places(
        GLYPHS,
        &format!("cases counted\n{SIZED}"),
        &[
            ("2/2 1 2/ab/1 1 2/a?/", "missing-layer 4:1, unknown-glyph 5:2"),
            ("2/1 1 2/ab/cd/1 1 1/a/", "extra-layer 4:1"),
        ],
    );
    assert_places(
        GLYPHS,
        "grid layers 2",
        &[
            ("ab/cd//ef/", "layer-size 4:3"),
            ("ab/cd/ef/gh/", "missing-layer 4:3"),
            ("a//b//c//d/", "extra-layer 5:1"),
            ("a//b//the end?!/", "trailing-text 5:1"),
        ],
    );
    assert_places(GLYPHS, "line height\ngrid layers", &[("2/a/b/c/", "missing-row 4:2")]);
    assert_places(
        NUMBERS,
        "grid json layers 2",
        &[
            ("[[1,2],[3,4]]", "bad-json 1:3"),
            ("[\"12\",\"34\"]", "bad-json 1:2"),
            ("[[[[1]]]]", "bad-json 1:4"),
            ("[[[1]],[]]", "bad-json 1:9"),
            ("[[[1],[2]],/[[3]]]", "layer-size 2:5"),
            ("[[[1]]]", "missing-layer 1:7"),
            ("[[[1]],[[2]],[[3]]]", "extra-layer 1:14"),
        ],
    );
    assert_places(
        GLYPHS,
        "grid of '.' 2 by 2 layers 2\nlines all of z, y, x put '#' at (z, y, x)",
        &[("1 3 1/", "off-grid 1:1"), ("1 1 1/3 1 1/", "off-grid 2:1"), ("2 0 1/", "off-grid 1:1")],
    );
}

#[test]
fn a_fault_in_a_rule_points_at_the_line_of_its_cell() {
    for layout in ["grid layers", "grid layers repeated 2 by 2"] {
        let desk = desk("tile digit '0'..'9'\nanswer sum(1 / value for each cell)", layout, "11/11//11/10/");
        let run = desk.sh("gatewalk run -r my.rules my.in");
        assert!(run.err.contains("my.in:5:2"), "{}", run.err);
    }
}

#[test]
fn a_bare_grid_a_test_and_the_library_give_depth_its_value() {
    let test = "test \"two\" {\n| ab\n|\n| cd\nexpect \"2x1x2 ab\\n\\ncd\"\n}";
    let desk = desk(&format!("{GLYPHS}\n{test}"), SIZED, "a/b//c/d//e/f/");
    assert_eq!(desk.ok("gatewalk run -r my.rules --bare my.in"), "3x2x1 a\nb\n\nc\nd\n\ne\nf\n");
    assert!(desk.ok("gatewalk test -r my.rules").contains("1 of 1"));

    let ruleset = Ruleset::compile("my", &rules(GLYPHS, SIZED)).unwrap();
    let case = ruleset.case(["a", "b", "", "c", "d"]).build().unwrap();
    assert_eq!((case.depth(), case.height(), case.width()), (2, 4, 1));
    assert_eq!(ruleset.solve(&case).unwrap().to_string(), "2x2x1 a\nb\n\nc\nd");
    let error = ruleset.case(["a", "b", "", "c"]).build().unwrap_err();
    assert_eq!((error.diagnostics()[0].code(), error.diagnostics()[0].line()), ("input::layer-size", Some(4)));
}

#[test]
fn a_depth_that_has_been_read_is_the_number_of_layers() {
    let bare = "line depth in 1..3, height, width\ngrid layers";
    for input in ["2 1 2/..//.#/", "1 1 2/..//.#/", "3 1 2/..//.#/"] {
        let [implied, stated] = [bare, SIZED].map(|layout| places(&desk(GLYPHS, layout, input), "check"));
        assert!(implied == stated && implied.is_empty() == input.starts_with('2'), "{input}: {implied}");
    }
}
