//! Every engine and short cut against the reference, on random rules and grids.

use crate::engine::reference::Game;
use crate::engine::{Ask, Method, Options, Shortcut, Solution, Wanted, softlock, solve, solve_with};
use crate::model::{Case, Cell, Question, Route, Stop, Table};
use crate::model::{Expr, Formula, Problem, Verb};
use crate::query::{Engine, Solver};
use crate::support::random::Random;
use crate::testing::{Graph, Puzzle, ample, meter, seeds};
use enumset::EnumSet;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The reference engine's answer, unless it meets a fault or needs more than so many MiB.
pub fn by_reference(table: &Table, case: &Case, mebibytes: usize) -> Option<Option<i64>> {
    Some(Solver::new(table, Engine::Reference).solve(case, &mut meter(mebibytes)).ok()?.answer)
}

/// The answer that a route gives when the reference plays it, if it is a play that counts and meets no fault.
pub fn worth(game: &Game, route: &Route, ask: Ask) -> Option<i64> {
    let (state, cost) = game.replay(route, &mut ample(), |_, _| Ok(())).ok()??;
    (game.meets_goal(&state).ok()? && ask.budget.is_none_or(|budget| cost <= budget)).then(|| match ask.question {
        Question::LeastCost => cost,
        Question::Most(stock) => game.view(&state, Cell::OUTSIDE).held(stock).unwrap(),
        Question::Solvable | Question::Reachable(_) => 1,
    })
}

/// The pickups that can be reached may add up to too much, though no one play takes them all.
pub fn overflows_in_total(&Game { table, case, .. }: &Game) -> bool {
    let by_reference = || Solver::new(table, Engine::Reference).solve(case, &mut meter(6));
    matches!(table.question, Question::Reachable(_))
        && matches!(by_reference(), Err(Stop::Fault(fault)) if fault.problem == Problem::Overflow)
}

/// An engine need not meet the fault in a rule, but must not report one that no play meets.
fn unless_at_fault<T>(result: Result<T, Stop>, game: &Game, text: &str) -> Option<T> {
    if let Err(Stop::Fault(fault)) = &result {
        let is_met = overflows_in_total(game) || !matches!(Graph::explore(game, 3000), Ok(Some(_)));
        assert!(is_met, "no play meets {fault:?}\n{text}");
    }
    result.ok()
}

/// Each short cut is switched off now and then, so that the others run on cases that it would have taken.
pub fn random_options(random: &mut Random) -> Options {
    let chance = random.pick(&[0, 20, 50]);
    // The reference keeps only the earliest arrival too, and without that a clock may have no end.
    let disabled = (EnumSet::all() - Shortcut::Earliest).iter().filter(|_| random.percent(chance)).collect();
    Options { disabled, is_eager: random.percent(70), splits_no_kinds: random.percent(50) }
}

#[test]
fn every_engine_agrees_with_the_reference() {
    let (mut methods, mut shortcuts, mut compared) = (BTreeSet::new(), EnumSet::new(), 0);
    let mut methods_with_layers = BTreeSet::new();
    for seed in seeds(5000) {
        let Puzzle { rules, case, text } = Puzzle::random(seed);
        let (table, game, mut random) = (&rules.table, Game::new(&rules.table, &case), Random::new(seed));
        let Ok(ask) = Ask::of(table, &case) else { continue };
        // Where the reference meets a fault, an answer must still come with a route that meets none.
        let expected = match Solver::new(table, Engine::Reference).solve(&case, &mut meter(6)) {
            Ok(solution) => Some(solution.answer),
            Err(Stop::Fault(_)) => None,
            Err(Stop::Exhausted(_)) => continue,
        };
        let mut runs = vec![(Solver::new(table, Engine::Auto).solve(&case, &mut meter(32)), Options::default(), false)];
        for wanted in [Wanted::Answer, Wanted::Route, Wanted::Route, Wanted::Answer] {
            let options = random_options(&mut random);
            runs.push((
                solve_with(options, table, &case, ask, wanted, &mut meter(32)),
                options,
                wanted == Wanted::Route,
            ));
        }
        for (result, options, has_route) in runs {
            let is_unknown = matches!(result, Err(Stop::Exhausted(_)));
            assert!(expected.is_none() || !is_unknown, "unknown, where the reference answers: {options:?}\n{text}");
            let Some(Solution { answer, route, account, .. }) = unless_at_fault(result, &game, &text) else { continue };
            assert_eq!(answer, expected.unwrap_or(answer), "{account:?}\n{text}");
            if has_route && answer.is_some() && !matches!(ask.question, Question::Reachable(_)) {
                assert_eq!(worth(&game, &route.expect(&text), ask), answer, "the route of {account:?}\n{text}");
            }
            methods.extend(Some(account.method).filter(|&method| method != Method::Reference));
            methods_with_layers.extend((case.depth() > 1).then_some(account.method));
            shortcuts |= account.shortcuts;
        }
        compared += usize::from(expected.is_some());
    }
    assert!(compared * 10 >= seeds(5000).count() * 7, "only {compared} were compared");
    use Method::*;
    assert_eq!(
        Vec::from_iter(methods),
        [
            NoPlay, Flood, Rooms, Relaxation, Unlimited, FreeMoves, Budgeted, Deadline, Blocks, Bytes, Components,
            Bottleneck, Rations, Waves, Runs, FlatArrays, Districts, Subsets, BoxSets, Hashed
        ]
    );
    assert!(
        methods_with_layers.is_superset(&[Flood, Rooms, Bytes, FlatArrays, Districts, Subsets, Hashed].into()),
        "{methods_with_layers:?}"
    );
    // The others are methods, or serve the search for softlocks.
    let within_methods =
        Shortcut::Forgetting | Shortcut::NoReturn | Shortcut::Dominance | Shortcut::Earliest | Shortcut::EarlySettling;
    let within_methods =
        within_methods | Shortcut::BitColumns | Shortcut::Manhattan | Shortcut::TwinsOnce | Shortcut::Contraction;
    assert_eq!(
        shortcuts,
        within_methods
            | Shortcut::PassingOver
            | Shortcut::PassingOverTogether
            | Shortcut::SpanningTree
            | Shortcut::Gathering
            | Shortcut::Pushes
            | Shortcut::BoxDistances
            | Shortcut::GoalDistances
            | Shortcut::SimplePaths
    );
}

#[test]
fn reached_cells_and_softlocks_agree_with_brute_force() {
    let (mut found, mut clear) = (0, 0);
    for Puzzle { rules, case, text } in seeds(4000).map(Puzzle::random) {
        let (table, game) = (&rules.table, Game::new(&rules.table, &case));
        let Ok(Some(graph)) = Graph::explore(&game, 2000) else { continue };
        let survey =
            solve(table, &case, Ask { goal: false, ..Ask::SOLVABLE }, Wanted::Reach, &mut ample()).expect(&text);
        let reached: BTreeSet<Cell> =
            case.grid.topology.all().filter(|cell| survey.reached.get(cell.index()) == Some(&true)).collect();
        assert_eq!(reached, graph.cells(), "{:?}\n{text}", survey.account);
        if table.goal.is_none() || !graph.meets_goal.contains(&true) {
            continue;
        }
        let softlocks = graph.softlocks(&game);
        match softlock(table, &case, &mut ample()).expect(&text) {
            None => {
                assert!(softlocks.is_empty(), "a softlock is missed\n{text}");
                clear += 1;
            }
            Some(route) => {
                let (state, cost) = game.replay(&route, &mut ample(), |_, _| Ok(())).unwrap().expect(&text);
                assert!(softlocks.contains_key(&graph.own(state)), "{route:?} is no softlock\n{text}");
                assert_eq!(Some(&cost), softlocks.values().min(), "{route:?} is not the cheapest\n{text}");
                found += 1;
            }
        }
    }
    assert!(found > 50 && clear > 50, "{found} with a softlock and {clear} without");
}

/// The reference goes by the clock too, so that is checked here against states that keep the whole cost.
#[test]
fn a_clock_loses_no_play() {
    const BUDGET: i64 = 14;
    let mut compared = 0;
    for seed in seeds(3000) {
        let Puzzle { mut rules, case, text } = Puzzle::random(seed);
        let table = &mut rules.table;
        if !table.reads_cost && table.clauses().all(|clause| clause.verb != Verb::After) {
            continue;
        }
        (table.question, table.budget) =
            (Question::LeastCost, Some(Formula { expr: Expr::Number(BUDGET), rule: table.question_rule }));
        let Some(expected) = least_cost_by_whole_states(&Game::new(table, &case), BUDGET) else { continue };
        assert_eq!(by_reference(table, &case, 64).expect(&text), expected, "{text}");
        compared += 1;
    }
    assert!(compared * 15 >= seeds(3000).count(), "only {compared} were compared");
}

/// `None` if there is a fault, or there are too many states.
fn least_cost_by_whole_states(game: &Game, budget: i64) -> Option<Option<i64>> {
    let (mut pending, mut seen, mut least) = (game.beginnings(&mut ample()).ok()?, FxHashSet::default(), None);
    while let Some(state) = pending.pop() {
        if state.cost > budget || !seen.insert(state.clone()) {
            continue;
        } else if seen.len() > 3000 {
            return None;
        }
        if game.meets_goal(&state).ok()? {
            least = Some(least.map_or(state.cost, |least: i64| least.min(state.cost)));
        }
        for step in game.candidates(&state).ok()? {
            let mut next = state.clone();
            if game.step(&mut next, step).ok()?.is_ok() {
                pending.push(next);
            }
        }
    }
    Some(least)
}
