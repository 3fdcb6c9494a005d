//! The flood over columns of bits against the flood over cells, on grids large enough for bands to matter.

use super::engines::{by_reference, worth};
use crate::compile::Rules;
use crate::engine::reference::Game;
use crate::engine::{Ask, Shortcut, Wanted, solve};
use crate::input::CaseParts;
use crate::model::Case;
use crate::query::{Engine, Solver};
use crate::support::Allowance;
use crate::support::random::Random;
use crate::testing::ample;

/// Solves by columns of bits, by cells and, where it can, by the reference, and says whether it could.
fn floods_agree(rules: &Rules, solver: &mut Solver, case: &Case, rows: &[String]) -> bool {
    let table = &rules.table;
    let fast = solver.solve(case, &mut ample()).unwrap();
    assert!(fast.account.shortcuts.contains(Shortcut::BitColumns));
    let ask = Ask::of(table, case).unwrap();
    let by_cells = solve(table, case, ask, Wanted::Route, &mut ample()).unwrap();
    assert_eq!(fast.answer, by_cells.answer, "{rows:#?}");
    assert_eq!(worth(&Game::new(table, case), &by_cells.route.unwrap(), ask), fast.answer, "{rows:#?}");
    let pickups = case.grid.topology.all().filter(|&cell| table.tile_at(case, cell).pickups().next().is_some()).count();
    if pickups > 5 {
        return false;
    }
    by_reference(table, case, 24).inspect(|&expected| assert_eq!(fast.answer, expected, "{rows:#?}")).is_some()
}

#[test]
fn floods_agree_at_the_edges_of_bands_and_vectors() {
    let (mut random, mut compared) = (Random::new(7), 0);
    for name in ["heist", "diagonal-heist"] {
        let rules = Rules::bundled(name).unwrap();
        let mut solver = Solver::new(&rules.table, Engine::Auto);
        for width in [1, 2, 3, 4, 7, 8, 9, 31, 32, 33, 65] {
            for (height, specials) in [1, 2, 3, 4, 5, 15, 16, 17, 126, 127, 128, 129, 254, 255]
                .into_iter()
                .flat_map(|height| [(height, 6), (height, height * width / 3)])
            {
                let walls = random.pick(&[20, 40, 55, 65]);
                let mut cells: Vec<char> =
                    (0..height * width).map(|_| if random.percent(walls) { '*' } else { '.' }).collect();
                for _ in 0..specials {
                    cells[random.below(height * width)] = random.pick(b"$$$abczABCDZABCDZ").into();
                }
                let rows: Vec<String> = cells.chunks(width).map(String::from_iter).collect();
                let case = CaseParts { holding: (random.pick(&["", "a", "dz"])).into(), ..CaseParts::of_rows(&rows) }
                    .build(&rules)
                    .unwrap();
                compared += usize::from(floods_agree(&rules, &mut solver, &case, &rows));
            }
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn floods_agree_along_straight_corridors() {
    let (mut random, rules) = (Random::new(8), Rules::bundled("heist").unwrap());
    let mut solver = Solver::new(&rules.table, Engine::Auto);
    for _ in 0..600 {
        let (height, width) = (3 + random.below(60), 3 + random.below(60));
        let (mut cells, mut at) = (vec![vec!['*'; width]; height], [0, random.below(width)]);
        for turn in 0..random.below(14) + 1 {
            let end = 1 + random.below([height, width][turn % 2] - 2);
            while at[turn % 2] != end {
                cells[at[0]][at[1]] = if random.percent(1) { random.pick(&['a', 'A']) } else { '$' };
                at[turn % 2] = if at[turn % 2] < end { at[turn % 2] + 1 } else { at[turn % 2] - 1 };
            }
        }
        let rows: Vec<String> = cells.iter().map(String::from_iter).collect();
        floods_agree(&rules, &mut solver, &CaseParts::of_rows(&rows).build(&rules).unwrap(), &rows);
    }
}

#[test]
fn a_chain_of_keys_may_be_long_and_lie_in_any_order() {
    let rules = "ruleset chain extends heist\n\
                 tile key '\\u{4e00}'..'\\u{4fff}' gives matching key, gives document\n\
                 tile door '\\u{5000}'..'\\u{51ff}' needs matching key\n\
                 input {\ngrid\n}\nhold 0 document";
    let glyph = |first: u32, ordinal: u32| char::from_u32(first + ordinal).unwrap();
    let mut ordinals: Vec<u32> = (0..511).collect();
    Random::new(3).shuffle(&mut ordinals);
    // Each door is on the border, with the next key behind it, so one key leads to all those after it.
    let doors: String = ordinals.iter().flat_map(|&ordinal| ['*', glyph(0x5000, ordinal)]).collect();
    let prizes: String = ordinals.iter().flat_map(|&ordinal| ['*', glyph(0x4e00, ordinal + 1)]).collect();
    let rules = Rules::compile("chain", rules).unwrap();
    for (first, expected) in [('.', 0), (glyph(0x4e00, 0), 512), (glyph(0x4e00, 500), 12), (glyph(0x4e00, 511), 1)] {
        let rows = [format!("{doors}*{first}"), format!("{prizes}**"), "*".repeat(1024)];
        let case = CaseParts::of_rows(&rows).build(&rules).unwrap();
        let solution = Solver::new(&rules.table, Engine::Auto).solve(&case, &mut ample()).unwrap();
        assert_eq!(solution.answer, Some(expected));
    }
}

#[test]
fn floods_agree_across_bands_with_gates_that_give_and_gates_that_count() {
    let tiles = "tile safe '%' needs key >= 2, gives document, gives pass\n\
                 tile guard '&' needs pass >= 3 or key >= 20\n\
                 tile lobby '@'\n";
    let mut random = Random::new(9);
    for (base, start) in ["heist", "diagonal-heist"].into_iter().flat_map(|base| [(base, ""), (base, "start at lobby")])
    {
        let rules = Rules::compile("tall", &format!("ruleset tall extends {base}\n{tiles}{start}")).unwrap();
        let mut solver = Solver::new(&rules.table, Engine::Auto);
        for _ in 0..40 {
            let (height, width) = (120 + random.below(300), 3 + random.below(20));
            let (walls, specials) = (random.pick(&[10, 25, 45]), random.pick(&[1, 5, 40]));
            let mut cells = vec![vec!['*'; width]; height];
            // Walls at the sides make the flood cross from band to band.
            for cell in cells.iter_mut().flat_map(|row| &mut row[1..width - 1]) {
                if !random.percent(walls) {
                    *cell = if random.percent(specials) { random.pick(b"$$abcdABCDZ%&").into() } else { '.' };
                }
            }
            cells[random.pick(&[0, 60, 119, 126, 127, 128]).min(height - 1)][1] = '@';
            let upright: Vec<String> = cells.iter().map(String::from_iter).collect();
            let lying: Vec<String> = (0..width).map(|across| cells.iter().map(|row| row[across]).collect()).collect();
            for rows in [upright, lying] {
                floods_agree(&rules, &mut solver, &CaseParts::of_rows(&rows).build(&rules).unwrap(), &rows);
            }
        }
    }
}

#[test]
fn a_flood_with_no_gates_draws_little_on_the_allowance() {
    let (mut random, rules) = (Random::new(10), Rules::bundled("heist").unwrap());
    let mut row = |_| (0..100).map(|_| char::from(random.pick(b"**...$a"))).collect();
    let rows: Vec<String> = (0..20_000).map(&mut row).collect();
    let case = CaseParts::of_rows(&rows).build(&rules).unwrap();
    let [tight, roomy] = [Allowance::new(1 << 10, None).meter(Default::default()), ample()]
        .map(|mut meter| Solver::new(&rules.table, Engine::Auto).solve(&case, &mut meter).unwrap().answer);
    assert_eq!(tight, roomy);
}
