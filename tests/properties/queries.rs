//! The evaluator's short cuts against the plain meaning of queries, and counts of plays against listing them.

use super::engines::{random_options, worth};
use crate::engine::reference::{Game, State};
use crate::engine::search::Counted;
use crate::engine::{Ask, Counting};
use crate::model::{Expr, Formula, Problem, Stop};
use crate::query::{Engine, Shown, Solver};
use crate::support::random::Random;
use crate::testing::{Puzzle, ample, meter, seeds};

fn printed(solver: &mut Solver, puzzle: &Puzzle, mebibytes: usize) -> Result<(String, u64), Stop> {
    let mut text = String::new();
    let searches = solver.print(&puzzle.case, &mut text, &mut meter(mebibytes))?.searches;
    Ok((text, searches))
}

#[test]
fn every_query_agrees_with_the_reference() {
    let (mut compared, mut spared) = (0, 0);
    for seed in seeds(2500) {
        let (puzzle, mut random) = (Puzzle::asking(seed), Random::new(seed));
        let (table, text) = (&puzzle.rules.table, &puzzle.text);
        let expected = printed(&mut Solver::new(table, Engine::Reference), &puzzle, 1);
        // The engine need not meet a fault in a rule of a play. One in a query it must.
        let is_of_a_query = |problem| {
            matches!(
                problem,
                Problem::NoStart | Problem::EndlessPlays | Problem::BadModulus(_) | Problem::NoSuchNumber(_)
            )
        };
        if expected.as_ref().is_err_and(|stop| !matches!(stop, Stop::Fault(fault) if is_of_a_query(fault.problem))) {
            continue;
        }
        for threads in [1, 3] {
            let mut solver = Solver::new(table, Engine::Auto);
            (solver.threads, solver.options) = (threads, random_options(&mut random));
            match (printed(&mut solver, &puzzle, 16), &expected) {
                (Ok((line, searches)), Ok((expected, plain_searches))) => {
                    assert_eq!(&line, expected, "{:?}\n{text}", solver.options);
                    spared += usize::from(searches < *plain_searches);
                    compared += 1;
                }
                (Err(Stop::Fault(found)), Err(Stop::Fault(expected))) if found.problem == expected.problem => {}
                // The reference stops at its first best play, so it may not come to a rule that fails.
                (Err(Stop::Fault(found)), _)
                    if !is_of_a_query(found.problem)
                        && table.queries.iter().all(|query| query.rule != found.rule)
                        && found.rule != table.question_rule => {}
                (found, _) => panic!("{found:?}, but expected {expected:?}\n{:?}\n{text}", solver.options),
            }
        }
        if expected.is_ok() {
            let answer = table.answer.as_ref().unwrap();
            let evidence = Solver::new(table, Engine::Auto).evidence(&puzzle.case, answer, &mut meter(16));
            for shown in evidence.iter().flat_map(|evidence| evidence.drawn()) {
                let Shown::Question { route: Some(route), table, case, .. } = shown else { continue };
                let ask = Ask::of(table, case).unwrap();
                assert!(worth(&Game::new(table, case), route, ask).is_some(), "{route:?} does not count\n{text}");
            }
        }
    }
    assert!(
        compared >= seeds(2500).count() && spared * 20 >= compared,
        "{compared} were compared, and {spared} needed fewer searches"
    );
}

/// The cost of each play that counts, or `None` if there is a fault or a play of more than so many steps.
fn list_plays(game: &Game, ask: Ask, state: &State, cost: i64, steps_left: usize, costs: &mut Vec<i64>) -> Option<()> {
    if game.meets_goal(state).ok()? {
        costs.push(cost);
    }
    let mut successors = Vec::new();
    for step in game.candidates(state).ok()? {
        let mut next = state.clone();
        let Ok(taken) = game.step(&mut next, step).ok()? else { continue };
        let successor = (next, cost.checked_add(taken.cost)?);
        if ask.allows(successor.1 as u64) && !successors.contains(&successor) {
            successors.push(successor);
        }
    }
    successors.iter().try_for_each(|(next, cost)| list_plays(game, ask, next, *cost, steps_left.checked_sub(1)?, costs))
}

#[test]
fn counts_of_plays_agree_with_listing_them() {
    let mut several = 0;
    for seed in seeds(1500) {
        let (Puzzle { mut rules, case, text }, mut random) = (Puzzle::random(seed), Random::new(seed));
        if random.percent(70) {
            let budget = Expr::Number(random.between(1, 4));
            rules.table.budget = Some(Formula { expr: budget, rule: rules.table.question_rule });
        }
        let (table, game, mut costs) = (&rules.table, Game::new(&rules.table, &case), Vec::new());
        let (Ok(ask), Ok(beginnings)) = (Ask::of(table, &case), game.beginnings(&mut ample())) else { continue };
        let mut beginnings = beginnings.iter().filter(|_| ask.allows(0));
        if beginnings.try_for_each(|state| list_plays(&game, ask, state, 0, 4, &mut costs)).is_none() {
            continue;
        }
        let cheapest = costs.iter().filter(|&cost| Some(cost) == costs.iter().min()).count();
        for (counted, expected) in [(Counted::All, costs.len()), (Counted::Cheapest, cheapest)] {
            let counting = Counting { table, case: &case, counted, modulus: None };
            assert_eq!(counting.plainly(&mut ample()).expect(&text), expected as i64, "{counted:?}, {ask:?}\n{text}");
            assert_eq!(
                counting.with(random_options(&mut random), &mut ample()).expect(&text),
                expected as i64,
                "{counted:?}, {ask:?}\n{text}"
            );
        }
        several += usize::from(costs.len() > 3);
    }
    assert!(several * 10 >= seeds(1500).count(), "only {several} had several plays");
}
