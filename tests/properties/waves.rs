//! Breadth-first searches over bit blocks against the reference, on grids large enough for blocks to matter.

use crate::compile::Rules;
use crate::engine::Method;
use crate::input::CaseParts;
use crate::model::Case;
use crate::query::{Engine, Solver};
use crate::support::random::Random;
use crate::testing::{ample, seeds};

const TILES: &str = "ruleset waves\ntile floor '.'\ntile wall '#' blocks\ntile start 'S'\ntile exit 'E'\n\
    tile pad \"pq\"\ntile pit 'x' ends\n";

fn draw(statements: &str, random: &mut Random) -> (Rules, Case, String) {
    let is_replaced = |line: &&str| line.starts_with("tile") && statements.contains(&line[..9]);
    let tiles: Vec<&str> = TILES.lines().filter(|line| !is_replaced(line)).collect();
    let rules = Rules::compile("waves.rules", &format!("{}\n{statements}\n", tiles.join("\n"))).expect(statements);
    let (height, width) = (random.pick(&[1, 4, 7, 8, 9, 17]), random.pick(&[2, 8, 9, 16, 63, 64, 65, 70]));
    let walls = random.pick(&[0, 20, 35]);
    let mut cells: Vec<char> = (0..height * width).map(|_| if random.percent(walls) { '#' } else { '.' }).collect();
    for glyph in "xxxxppqqqEESS".chars() {
        cells[random.below(height * width)] = glyph;
    }
    let rows: Vec<String> = cells.chunks(width).map(String::from_iter).collect();
    let case = CaseParts::of_rows(&rows).build(&rules).expect(statements);
    (rules, case, format!("{statements}\n{}", rows.join("\n")))
}

#[test]
fn the_least_cost_in_bit_blocks_is_that_of_the_reference() {
    let mut by_blocks = 0;
    for seed in seeds(300) {
        let mut random = Random::new(seed);
        let start = random.pick(&["start at start", "enter at start"]);
        let moves = random.pick(&["", "move orthogonal\nmove twin pad"]);
        let budget = random.pick(&["", "", "budget 0", "budget 1", "budget 12"]);
        let statements = format!("{start}\n{moves}\n{budget}\ngoal at exit\nanswer least cost");
        let (rules, case, text) = draw(&statements, &mut random);
        let [fast, plain] = [Engine::Auto, Engine::Reference]
            .map(|engine| Solver::new(&rules.table, engine).solve(&case, &mut ample()).expect(&text));
        assert_eq!(fast.answer, plain.answer, "{text}");
        by_blocks += usize::from(fast.account.method == Method::Blocks && fast.answer.is_some());
    }
    assert!(by_blocks * 3 > seeds(300).count(), "{by_blocks}");
}

#[test]
fn a_spread_in_bit_blocks_is_that_of_the_reference() {
    for seed in seeds(200) {
        let mut random = Random::new(seed);
        let steps = random.pick(&["", "by north or east", "by orthogonal or diagonal", "if next row >= row or at pad"]);
        let asked =
            random.pick(&["{grid(far)}", "{max(far for each floor if far != never)}", "{max(far for each pad)}"]);
        let statements = format!("spread far from start {steps}\nanswer 1\nprint \"{asked}\"");
        let (rules, case, text) = draw(&statements, &mut random);
        let [fast, plain] = [Engine::Auto, Engine::Reference].map(|engine| {
            let mut line = String::new();
            Solver::new(&rules.table, engine).print(&case, &mut line, &mut ample()).expect(&text);
            line
        });
        assert_eq!(fast, plain, "{text}");
    }
}

#[test]
fn what_a_ration_reaches_in_bit_blocks_is_that_of_the_reference() {
    let mut by_rations = 0;
    for seed in seeds(300) {
        let mut random = Random::new(seed);
        let spending = random.pick(&[
            "move north or south or east\nmove west spends fuel",
            "move north or west spends 2 fuel\nmove south\nmove east spends 2 fuel",
            "move orthogonal spends fuel\nmove south",
            "move east or south or west\ntile wall '#' spends fuel",
            "move orthogonal\ntile wall '#' needs heading east or heading north, spends 3 fuel",
        ]);
        // The reference searches again for each cell that it is asked about.
        let asked = random
            .pick(&["answer sum(row * column for each pad if solvable to here)", "goal at exit\nanswer solvable"]);
        let held = random.pick(&[1, 2, 5, 9]);
        let statements = format!("{spending}\nhold {held} fuel\nstart at start\n{asked}");
        let (rules, case, text) = draw(&format!("tile pit 'x' blocks\n{statements}"), &mut random);
        let [fast, plain] = [Engine::Auto, Engine::Reference]
            .map(|engine| Solver::new(&rules.table, engine).solve(&case, &mut ample()).expect(&text));
        assert_eq!(fast.answer, plain.answer, "{text}");
        by_rations += usize::from(fast.account.method == Method::Rations);
    }
    assert!(by_rations * 10 > seeds(300).count(), "{by_rations}");
}

#[test]
fn a_spread_over_a_large_grid_is_that_of_the_reference() {
    for seed in seeds(6) {
        let mut random = Random::new(seed);
        let (height, width) = random.pick(&[(257, 259), (5, 13_200), (1101, 60)]);
        let cell = |_| if random.percent(15) { '#' } else { '.' };
        let mut cells: Vec<char> = (0..height * width).map(cell).collect();
        (0..3).for_each(|_| cells[random.below(height * width)] = 'S');
        let rows: Vec<String> = cells.chunks(width).map(String::from_iter).collect();
        // The starts are no part of the ground, and the second spread finds the first one's buffers.
        let asked = "print \"{grid(far)} {grid(inland)} {max(far for each floor if far != never)}\"";
        let text = format!("{TILES}spread far from start over floor\nspread inland from border\nanswer 1\n{asked}");
        let rules = Rules::compile("waves.rules", &text).unwrap();
        let case = CaseParts::of_rows(&rows).build(&rules).unwrap();
        let [fast, plain] = [Engine::Auto, Engine::Reference].map(|engine| {
            let mut line = String::new();
            Solver::new(&rules.table, engine).print(&case, &mut line, &mut ample()).unwrap();
            line
        });
        assert!(fast == plain, "seed {seed}");
    }
}
