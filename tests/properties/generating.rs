//! What `gen` makes of random rulesets, and what shrinking makes of that.

use crate::author::generate::{Generator, Landscape, Recipe, Sample, shrink};
use crate::compile::Rules;
use crate::input::{Lines, ReadOptions, Reader};
use crate::model::{Case, Start, Topology};
use crate::query::{Engine, Solver};
use crate::support::random::Random;
use crate::testing::{Puzzle, meter, seeds};
use std::ops::Range;

fn recipe() -> Recipe {
    Recipe { max_size: Some(5), tries: 20, ..Recipe::default() }
}

fn assert_reads_back(rules: &Rules, generator: &Generator, sample: &Sample, text: &str) {
    let (case, written) = (&sample.case, generator.text(std::slice::from_ref(sample)));
    let strictly = ReadOptions { strict: true, ..ReadOptions::default() };
    let read = Reader::new(rules, Lines::new(written.as_bytes()), "draft", strictly).only_case().expect(text);
    assert_eq!((&read.grid, &read.values, &read.holding), (&case.grid, &case.values, &case.holding), "{text}");
}

/// Gives how many of the rulesets got a case, and how many got one with an answer of 2 or more that could be checked.
fn generate_for(puzzle: fn(u64) -> Puzzle, seeds: Range<u64>) -> (usize, usize) {
    let mut made = 0;
    let mut checked = 0;
    for seed in seeds {
        let Puzzle { rules, text, .. } = puzzle(seed);
        let Ok(generator) = Generator::new(&rules, recipe()) else {
            assert!(text.contains("\ngoal at ("), "only a goal that is too far off may refuse a size: {text}");
            continue;
        };
        let Ok(sample) = generator.case(1, &mut Random::new(seed)) else { continue };
        assert_reads_back(&rules, &generator, &sample, &text);
        assert!(sample.case.grid.topology.rows() <= 5 && sample.case.width() <= 5, "{text}");
        made += 1;

        let demanding = Generator::new(&rules, Recipe { min_answer: Some(2), ..recipe() }).unwrap();
        let Ok(Sample { case, .. }) = demanding.case(1, &mut Random::new(seed)) else { continue };
        if let Ok(solution) = Solver::new(&rules.table, Engine::Reference).solve(&case, &mut meter(4)) {
            assert!(solution.answer >= Some(2), "{text}");
            checked += 1;
        }
    }
    (made, checked)
}

#[test]
fn nearly_any_rules_get_cases_that_are_valid_and_as_asked() {
    let ((made, checked), tried) = (generate_for(Puzzle::random, seeds(200)), seeds(200).count());
    assert!(made * 10 >= tried * 9 && checked * 5 >= tried, "only {made} were made, and {checked} checked");
}

#[test]
fn so_do_rules_whose_answer_is_an_expression() {
    let ((made, checked), tried) = (generate_for(Puzzle::asking, seeds(100)), seeds(100).count());
    assert!(made * 10 >= tried * 8 && checked * 5 >= tried, "only {made} were made, and {checked} checked");
}

#[test]
fn no_case_that_is_made_or_shrunk_fails_a_requirement() {
    const CONDITIONS: [&str; 6] = [
        "count(coin) == 3",
        "count(wall) >= 4 and count(exit) == 1",
        "count(floor) > count(wall) + 2",
        "count(zone) >= 2",
        "not solvable with '#' at floor",
        "count(wall if at border) == 5 or solvable to (1, 1)",
    ];
    let mut made = 0;
    for seed in seeds(60) {
        let Puzzle { text, .. } = Puzzle::random(seed);
        let source = text.split_once('\n').unwrap().1.split_once("--set").unwrap().0;
        let text = format!("{source}require {}\n", CONDITIONS[seed as usize % CONDITIONS.len()]);
        let text = if source.contains("layers") { text.replace("to (1, 1)", "to (1, 1, 1)") } else { text };
        let rules = Rules::compile("random.rules", &text).unwrap();
        let Ok(generator) = Generator::new(&rules, Recipe { tries: 60, ..recipe() }) else { continue };
        let Ok(sample) = generator.case(1, &mut Random::new(seed)) else { continue };
        let shrunk = shrink(&generator, vec![sample.clone()], &mut |_| Some(true)).remove(0);
        for Sample { case, .. } in [sample, shrunk] {
            if let Ok(unmet) = Solver::new(&rules.table, Engine::Reference).unmet(&case, &mut meter(4)) {
                assert!(unmet.is_empty(), "{text}");
            }
        }
        made += 1;
    }
    assert!(made * 10 >= seeds(60).count() * 7, "only {made} were made");
}

#[test]
fn shrinking_keeps_the_cell_that_fails_and_little_else() {
    let mut cells_before = 0;
    let mut cells_after = 0;
    for seed in seeds(100) {
        let Puzzle { rules, text, .. } = Puzzle::random(seed);
        let generator = Generator::new(&rules, Recipe { size: Some((5, 5)), ..recipe() }).unwrap();
        let Ok(sample) = generator.case(1, &mut Random::new(seed)) else { continue };
        let case = &sample.case;
        let culprit = case.grid.glyph(case.grid.topology.cell(2, 2).unwrap());
        let fails = |case: &Case| case.grid.topology.all().any(|cell| case.grid.glyph(cell) == culprit);
        let shrunk = shrink(&generator, vec![sample.clone()], &mut |cases| Some(fails(&cases[0].case))).remove(0);
        assert!(fails(&shrunk.case), "{text}");
        assert_reads_back(&rules, &generator, &shrunk, &text);
        cells_before += case.grid.area();
        cells_after += shrunk.case.grid.area();
    }
    assert!(cells_after * 6 < cells_before, "{cells_before} cells shrank only to {cells_after}");
}

#[test]
fn rooms_and_mazes_have_walls_and_their_floor_is_connected() {
    for seed in seeds(200) {
        let random = &mut Random::new(seed);
        let topology =
            Topology::new(random.percent(30).then(|| 1 + random.below(6)), 1 + random.below(30), 1 + random.below(30));
        let walls = random.pick(&[Landscape::Rooms, Landscape::Maze]).walls(topology, Start::FromBorder, random);
        assert!(topology.rows() * topology.width < 100 || walls.contains(&true), "seed {seed}");
        let mut is_covered = walls;
        let mut stack = Vec::from_iter(topology.all().find(|cell| !is_covered[cell.index()]));
        while let Some(cell) = stack.pop() {
            is_covered[cell.index()] = true;
            stack.extend(topology.neighbours(cell).filter(|next| !is_covered[next.index()]));
        }
        assert!(!is_covered.contains(&false), "seed {seed}");
    }
}

#[test]
fn boxes_that_are_pulled_off_their_targets_can_be_pushed_back() {
    const TILES: &str =
        "tile wall '#' blocks\ntile floor \"-B@\"\ntile target \"T*+\"\nstart at \"@+\"\nanswer least cost";
    const ALL: &str = "goal count(target if not boxed) == 0";
    let variants = [
        format!("boxes at \"B*\"\n{ALL}"),
        "boxes at 'B'\ngoal count(target if boxed) == 1".into(),
        "boxes at \"B*\"\ngoal count(cell if boxed and not at target) == 0".into(),
        format!("tile ice \"~b\" slides\nboxes at \"B*b\"\n{ALL}"),
        format!("tile rug 'r'\nboxes at \"B*\" over (not at rug)\n{ALL}"),
        format!("move south or east or knight\nboxes at \"B*\"\n{ALL}"),
        format!("boxes at \"B*\"\n{ALL}\ninput {{\ngrid layers 2\n}}"),
    ];
    for variant in variants {
        let rules = Rules::compile("boxes.rules", &format!("ruleset boxes\n{TILES}\n{variant}")).unwrap();
        // With one draft for each case, none is rejected for being unsolvable.
        let size = Some(if variant.contains("layers") { (4, 4) } else { (6, 7) });
        let generator = Generator::new(&rules, Recipe { size, tries: 1, ..Recipe::default() }).unwrap();
        let needs_a_push = |seed: &u64| {
            let case = generator.case(1, &mut Random::new(*seed)).expect(&variant).case;
            Solver::new(&rules.table, Engine::Auto).solve(&case, &mut meter(64)).unwrap().answer > Some(0)
        };
        let good = (0..200).filter(needs_a_push).count();
        assert!(good >= 140, "only {good} of 200 for {variant}");
    }
}
