//! Every engine and short cut against the reference, on random rules and grids.

use crate::compile::Rules;
use crate::engine::flood::Buffers;
use crate::engine::planner::plan;
use crate::engine::reference::Game;
use crate::engine::{Ask, Board, Engine, Shortcut, Solution, Wanted, softlock, solve};
use crate::input::CaseParts;
use crate::model::Case;
use crate::model::{Cell, Question, Route, Stop};
use crate::query::Solver;
use crate::support::Allowance;
use crate::support::random::Random;
use crate::testing::{Graph, Puzzle, seeds};
use std::collections::BTreeSet;

fn small_allowance() -> Allowance {
    Allowance::new(6 << 20, None)
}

/// The answer that a route gives when the reference plays it, if it is a play that counts.
fn worth(game: &Game, route: &Route, ask: Ask) -> Option<i64> {
    let (state, cost) = game.replay(route, |_, _, _, _| {}).ok()??;
    (game.meets_goal(&state).ok()? && ask.budget.is_none_or(|budget| cost <= budget)).then(|| match ask.question {
        Question::LeastCost => cost,
        Question::Most(stock) => game.view(&state, Cell::OUTSIDE).held(stock).unwrap(),
        Question::Solvable | Question::Reachable(_) => 1,
    })
}

/// An engine need not meet the fault in a rule, but must not report one that no play meets.
fn unless_at_fault<T>(result: Result<T, Stop>, game: &Game, text: &str) -> Option<T> {
    if let Err(Stop::Fault(fault)) = &result {
        assert!(!matches!(Graph::explore(game, 3000), Ok(Some(_))), "no play meets {fault:?}\n{text}");
    }
    result.ok()
}

#[test]
fn every_engine_agrees_with_the_reference() {
    let (mut engines, mut shortcuts, mut compared) = (BTreeSet::new(), BTreeSet::new(), 0);
    let (few, ample) = (small_allowance(), Allowance::new(256 << 20, None));
    for Puzzle { rules, case, text } in seeds(4000).map(Puzzle::random) {
        let (table, game) = (&rules.table, Game::new(&rules.table, &case));
        let Ok(expected) =
            Solver::new(table, crate::query::Engine::Reference).solve(&case, &mut few.meter(Default::default()))
        else {
            continue;
        };
        let ask = Ask::of(table, &case).unwrap();
        let planned = |wanted: Wanted, flat: bool| {
            let board = Board::new(table, &case, ask)?;
            ample.run(case.spent, |meter| plan(&board, wanted, flat, &mut Buffers::default(), meter))
        };
        let usual = Solver::new(table, crate::query::Engine::Auto).solve(&case, &mut ample.meter(Default::default()));
        for (result, has_route) in
            [(usual, false), (planned(Wanted::Route, true), true), (planned(Wanted::Route, false), true)]
        {
            assert!(!matches!(result, Err(Stop::Exhausted(_))), "unknown, where the reference answers\n{text}");
            let Some(solution) = unless_at_fault(result, &game, &text) else { continue };
            let Solution { answer, engine, .. } = solution;
            assert_eq!(answer, expected.answer, "{engine:?} with {:?}\n{text}", solution.shortcuts);
            // A route may pass a rule that fails but cannot change the answer, and which its engine therefore dropped.
            let meets_fault = solution.route.as_ref().is_some_and(|route| game.replay(route, |_, _, _, _| {}).is_err());
            if has_route && !meets_fault && answer.is_some() && !matches!(ask.question, Question::Reachable(_)) {
                assert_eq!(
                    worth(&game, solution.route.as_ref().expect(&text), ask),
                    answer,
                    "the route of {engine:?}\n{text}"
                );
            }
            engines.insert(engine);
            shortcuts.extend(solution.shortcuts);
        }
        compared += 1;
    }
    println!("{compared} puzzles compared");
    assert!(compared * 10 >= seeds(4000).count() * 8, "only {compared} were compared");
    use {Engine::*, Shortcut::*};
    assert_eq!(Vec::from_iter(engines), [BlockFlood, Flood, Tolls, Waves, Paths, Sweep, Tour, States]);
    assert_eq!(
        Vec::from_iter(shortcuts),
        [
            Forgetting,
            NoReturn,
            Dominance,
            EarlyMarks,
            Compass,
            TwinsOnce,
            Contraction,
            PassingOver,
            SpanningTree,
            FloodFirst
        ]
    );
}

#[test]
fn reached_cells_and_softlocks_agree_with_brute_force() {
    let (allowance, mut found, mut clear) = (Allowance::default(), 0, 0);
    for Puzzle { rules, case, text } in seeds(2500).map(Puzzle::random) {
        let (table, game) = (&rules.table, Game::new(&rules.table, &case));
        let Ok(Some(graph)) = Graph::explore(&game, 2000) else { continue };
        let survey = solve(
            table,
            &case,
            Ask { goal: false, ..Ask::SOLVABLE },
            Wanted::Reach,
            &mut allowance.meter(Default::default()),
        )
        .expect(&text);
        let reached: BTreeSet<Cell> =
            case.grid.topology.all().filter(|cell| survey.reached.get(cell.index()) == Some(&true)).collect();
        assert_eq!(reached, graph.cells(), "{:?}\n{text}", survey.engine);
        if table.goal.is_none() || !graph.meets_goal.contains(&true) {
            continue;
        }
        let softlocks = graph.softlocks(&game);
        match softlock(table, &case, &mut allowance.meter(Default::default())).expect(&text) {
            None => {
                assert!(softlocks.is_empty(), "a softlock is missed\n{text}");
                clear += 1;
            }
            Some(route) => {
                let (state, cost) = game.replay(&route, |_, _, _, _| {}).unwrap().expect(&text);
                assert!(softlocks.contains_key(&state), "{route:?} is no softlock\n{text}");
                assert_eq!(Some(&cost), softlocks.values().min(), "{route:?} is not the cheapest\n{text}");
                found += 1;
            }
        }
    }
    assert!(found > 50 && clear > 50, "{found} with a softlock and {clear} without");
}

/// Solves by bit blocks, by cells and, where it can, by the reference, and says whether it could.
fn floods_agree(rules: &Rules, solver: &mut Solver, case: &Case, rows: &[String]) -> bool {
    let (table, few) = (&rules.table, Allowance::new(24 << 20, None));
    let fast = solver.solve(case, &mut Allowance::default().meter(case.spent)).unwrap();
    assert_eq!(fast.engine, Engine::BlockFlood);
    let ask = Ask::of(table, case).unwrap();
    let by_cells = solve(table, case, ask, Wanted::Route, &mut few.meter(Default::default())).unwrap();
    assert_eq!(fast.answer, by_cells.answer, "{rows:#?}");
    assert_eq!(worth(&Game::new(table, case), &by_cells.route.unwrap(), ask), fast.answer, "{rows:#?}");
    let pickups = case.grid.topology.all().filter(|&cell| table.tile_at(case, cell).pickups().next().is_some()).count();
    let reference = (pickups <= 5)
        .then(|| {
            Solver::new(table, crate::query::Engine::Reference).solve(case, &mut few.meter(Default::default())).ok()
        })
        .flatten();
    reference.is_some_and(|reference| {
        assert_eq!(fast.answer, reference.answer, "{rows:#?}");
        true
    })
}

#[test]
fn floods_agree_at_the_edges_of_blocks_and_vectors() {
    let (mut random, mut by_reference) = (Random::new(7), 0);
    for name in ["heist", "diagonal-heist"] {
        let rules = Rules::bundled(name).unwrap();
        let mut solver = Solver::new(&rules.table, crate::query::Engine::Auto);
        for width in [1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129] {
            for (height, specials) in
                [1, 2, 3, 7, 8, 9, 17, 33].into_iter().flat_map(|height| [(height, 6), (height, height * width / 3)])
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
                by_reference += usize::from(floods_agree(&rules, &mut solver, &case, &rows));
            }
        }
    }
    assert!(by_reference > 200, "{by_reference}");
}

#[test]
fn floods_agree_along_straight_corridors() {
    let (mut random, rules) = (Random::new(8), Rules::bundled("heist").unwrap());
    let mut solver = Solver::new(&rules.table, crate::query::Engine::Auto);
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
    let rules = "ruleset chain extends heist\ntile key '\\u{4e00}'..'\\u{4fff}' gives matching key\ntile door '\\u{5000}'..'\\u{51ff}' needs matching key";
    let rules = Rules::compile("chain", rules).unwrap();
    let glyph = |first: u32, place: u32| char::from_u32(first + place).unwrap();
    let mut places: Vec<u32> = (0..512).collect();
    Random::new(3).shuffle(&mut places);
    // Each door is on the border, with the next key behind it. The last has a document.
    let prize = |place: u32| if place == 511 { '$' } else { glyph(0x4e00, place + 1) };
    let doors: String = places.iter().flat_map(|&place| ['*', glyph(0x5000, place)]).chain(['*']).collect();
    let prizes: String = places.iter().flat_map(|&place| ['*', prize(place)]).chain(['*']).collect();
    for (held, expected) in [(glyph(0x4e00, 0), 1), (glyph(0x4e00, 511), 1)] {
        let case = CaseParts {
            holding: (&held.to_string()).into(),
            ..CaseParts::of_rows([&doors, &prizes, &"*".repeat(1025)])
        }
        .build(&rules)
        .unwrap();
        assert_eq!(
            Solver::new(&rules.table, crate::query::Engine::Auto)
                .solve(&case, &mut Allowance::default().meter(Default::default()))
                .unwrap()
                .answer,
            Some(expected)
        );
    }
    let empty_handed = CaseParts::of_rows([&doors, &prizes, &"*".repeat(1025)]).build(&rules).unwrap();
    assert_eq!(
        Solver::new(&rules.table, crate::query::Engine::Auto)
            .solve(&empty_handed, &mut Allowance::default().meter(Default::default()))
            .unwrap()
            .answer,
        Some(0)
    );
}
