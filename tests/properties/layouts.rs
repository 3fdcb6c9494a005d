//! What `gen` writes for random layouts, and what shrinking makes of that.

use crate::author::generate::{Generator, Recipe, Sample, shrink};
use crate::compile::Rules;
use crate::input::{Lines, Next, ReadOptions, Reader};
use crate::model::{Case, Role};
use crate::support::random::Random;
use crate::testing::seeds;

/// Tiles, with how the floor and a wall are written.
const GLYPH_TILES: [&str; 3] = ["tile floor '.'\ntile wall '#' blocks\ntile mud 'a'..'c' costs 3", "'.'", "'#'"];
const NUMBER_TILES: [[&str; 3]; 5] = [
    ["tile floor 0\ntile wall 1 blocks\ntile mud 2..9 costs value", "0", "1"],
    ["tile floor 0.. costs value\ntile wall -1 blocks", "0", "-1"],
    ["tile floor -1000000000000..7 costs abs(value)\ntile wall 8..20 blocks", "5", "9"],
    ["tile floor 0..4 100..9223372036854775807 costs value % 7\ntile wall '#' blocks", "3", "'#'"],
    ["tile floor '.'\ntile wall 9 blocks\ntile mud 1..8 12..5000 costs value", "'.'", "9"],
];

fn random_rules(random: &mut Random) -> String {
    let has_numbers = random.percent(70);
    let [tiles, floor, wall] = if has_numbers { random.pick(&NUMBER_TILES) } else { GLYPH_TILES };
    let mut block = vec![random.pick(&["", "cases counted", "cases counted in 2..3", "cases until end"]).to_string()];
    block.push(random.pick(&["", "", "comments \";\" \"//\""]).into());
    block.push("line n in 0..40, k".into());
    let header = random.pick(&["", "line height, width", "line size in 2..50", "line width\nline height in 3..9"]);
    let is_layered = random.percent(40);
    let mut layers = String::new();
    if is_layered {
        let (line, count) =
            random.pick(&[("", "2"), ("line depth in 1..5", "depth"), ("line floors", "(floors + 1)"), ("", "")]);
        block.push(line.into());
        layers = format!("layers {count}");
    }
    let [own, first, last, listed] = if is_layered { [", z", "1, ", "depth, ", "z + 1, "] } else { [""; 4] };
    if layers != "layers " && random.percent(30) {
        let filled = match random.below(5) {
            0 => format!("grid of {floor} side by (side + 1)"),
            1 => format!("line rows, columns in 2..9\ngrid of {floor} rows by (columns + 1)"),
            2 => format!("line half\ngrid of {floor} (2 * half + 1) by (2 * half + 1)"),
            _ => format!("line height, width\ngrid of {floor}"),
        };
        block.push(format!("{filled} {layers}"));
    } else {
        let style = random.pick(&["", "spaced", "json"]);
        let padding = if random.percent(30) { format!("padded {floor}") } else { String::new() };
        let repeats = random.pick(&["", "", "", "repeated 2 by 3", "repeated k by 1", "repeated 1 by (side - 2)"]);
        block.push(format!("{header}\ngrid {style} {padding} {layers} {repeats}"));
    }
    for _ in 0..random.below(3) {
        let count = random.pick(&["n", "n", "all", "2", "(n + 1)"]);
        block.push(match random.below(7) {
            0 => format!("put {wall} at (row == 2 and column % 3 == 2)"),
            1 => format!("lines {count} of y in 0..99, x{own} put {wall} at ({listed}height - y, x + 1)"),
            2 => format!("lines {count} of r, a, b put {wall} at (row == r and a <= column and column <= b)"),
            3 if has_numbers => format!("lines {count} of r, c, v put (v + 1) at ({last}r, c)"),
            4 => format!("lines {count} of at_cell put {wall} at ({first}at_cell / width + 1, at_cell % width + 1)"),
            _ => format!("lines {count} of r, c{own} put {wall} at ({listed}r, c)"),
        });
    }
    let start = random.pick(&["(1, 1)", "(side - 2, 1)", "(row == 1 and not at wall)", "(column == 1)"]);
    let goal = random.pick(&["(height, width)", "(row == height)", "(row + column > 3)"]);
    let [start, goal] = [(start, first), (goal, last)]
        .map(|(place, layer)| if place.contains(',') { format!("({layer}{}", &place[1..]) } else { place.into() });
    format!(
        "ruleset random\n{tiles}\nlet side = 4\nstart at {start}\ngoal at {goal}\nanswer least cost\ninput {{\n{}\n}}\n",
        block.join("\n")
    )
}

fn assert_read_back(rules: &Rules, generator: &Generator, samples: &[Sample], source: &str) {
    let text = generator.text(samples);
    let strictly = ReadOptions { strict: true, ..ReadOptions::default() };
    let mut reader = Reader::new(rules, Lines::new(text.as_bytes()), "generated", strictly);
    let mut read = Case::default();
    for Sample { case, .. } in samples {
        assert_eq!(reader.next(&mut read), Next::Case, "{source}{text}");
        assert_eq!((&read.grid, &read.values), (&case.grid, &case.values), "{source}{text}");
    }
    assert_eq!(reader.next(&mut read), Next::End, "{source}{text}");
    assert!(reader.finish().is_empty(), "{source}{text}");
}

#[test]
fn any_layout_is_read_back_as_the_same_cases_before_and_after_shrinking() {
    let (mut bytes_before, mut bytes_after) = (0, 0);
    for seed in seeds(150) {
        let random = &mut Random::new(seed);
        let source = format!("# seed {seed}\n{}", random_rules(random));
        let rules = Rules::compile("random.rules", &source).expect(&source);
        let generator = Generator::new(&rules, Recipe { max_size: Some(7), tries: 200, ..Recipe::default() }).unwrap();
        let count = 3.min(*generator.case_counts().end());
        let samples: Vec<Sample> = (1..=count).map(|number| generator.case(number, random).expect(&source)).collect();
        assert_read_back(&rules, &generator, &samples, &source);

        let roles = rules.table.roles();
        let has_wall = |Sample { case, .. }: &Sample| {
            case.grid.topology.all().any(|cell| roles[case.grid.glyph(cell)] == Role::Wall)
        };
        if samples.iter().any(has_wall) {
            let shrunk = shrink(&generator, samples.clone(), &mut |samples| Some(samples.iter().any(has_wall)));
            assert!(shrunk.iter().any(has_wall), "{source}");
            assert_read_back(&rules, &generator, &shrunk, &source);
            bytes_before += generator.text(&samples).len();
            bytes_after += generator.text(&shrunk).len();
        }
    }
    assert!(bytes_after * 5 < bytes_before, "{bytes_before} bytes shrank only to {bytes_after}");
}
