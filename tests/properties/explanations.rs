//! What explanations claim, checked by brute force on random puzzles.

use crate::engine::Ask;
use crate::engine::reference::{Game, Refusal, State};
use crate::explain::{Change, Depth, Link, Obstacle, explain};
use crate::model::{Case, Cell, Expr, Question, RuleId, Stock, Table, Verb};
use crate::query::Solver;
use crate::support::Allowance;
use crate::testing::{Graph, Puzzle, seeds};
use std::collections::HashSet;

/// The same rules with nothing that refuses a step but walls, and nothing that stops one.
fn with_only_walls(table: &Table) -> Table {
    let mut table = table.clone();
    for tile in &mut table.tiles {
        (tile.clauses, tile.ends, tile.slides) = (Vec::new(), false, false);
    }
    table.moves.iter_mut().for_each(|each| each.clauses.clear());
    (table.entry, table.goal) = (Vec::new(), None);
    table
}

/// Whether a rule, all by itself, refuses some step between a link's two cells in each of these states.
fn always_refuses(table: &Table, case: &Case, rule: RuleId, link: &Link, states: &[State]) -> bool {
    let mut table = table.clone();
    let tiles = table.tiles.iter_mut().map(|tile| &mut tile.clauses);
    for clauses in tiles.chain(table.moves.iter_mut().map(|each| &mut each.clauses)).chain([&mut table.entry]) {
        // `all` counts the pickups.
        clauses.retain(|clause| clause.rule == rule || matches!(clause.verb, Verb::Gives(_)));
    }
    let game = Game::new(&table, case);
    states.iter().all(|state| {
        let state = State { walkers: vec![link.from.unwrap_or(Cell::OUTSIDE)], slide: None, ..state.clone() };
        let Ok(steps) = game.candidates(&state) else { return true };
        let mut outcomes =
            steps.iter().filter(|step| Some(step.to) == link.barrier).map(|&step| game.attempt(&state, step));
        outcomes.any(|outcome| matches!(outcome, Ok(Err(Refusal::Rule(_))) | Err(_)))
    })
}

#[test]
fn every_cause_and_every_remedy_holds() {
    let (allowance, mut kinds, mut remedies) = (Allowance::default(), HashSet::new(), HashSet::new());
    for Puzzle { rules, case, text } in seeds(2500).map(Puzzle::random) {
        let (table, game) = (&rules.table, Game::new(&rules.table, &case));
        let Ok(Some(graph)) = Graph::explore(&game, 1500) else { continue };
        let (findings, ask) = (
            explain(table, &case, Depth::FULL, &mut allowance.meter(Default::default())).expect(&text),
            Ask::of(table, &case).unwrap(),
        );
        let answer = findings.answer.clone().unwrap();
        let (reached, is_met) = (graph.cells(), graph.meets_goal.contains(&true));
        let most_held = |stock: Stock| {
            graph.states.iter().map(|state| game.view(state, Cell::OUTSIDE).held(stock).unwrap()).max().unwrap_or(0)
        };
        assert_eq!(findings.softlock.is_some(), is_met && table.goal.is_some(), "{text}");
        assert!(findings.has_goal_cell || !is_met, "{text}");

        let links = || findings.causes.iter().flat_map(|cause| cause.links.iter().chain(&cause.chain));
        for cell in case.grid.topology.all().filter(|&cell| table.tile_at(&case, cell).pickups().next().is_some()) {
            assert!(reached.contains(&cell) || links().any(|link| link.cell == cell), "{cell:?} is left out\n{text}");
        }
        for link in links() {
            let is_unreached = !reached.contains(&link.cell);
            let holds = match link.obstacle {
                Obstacle::Wall | Obstacle::NoMove => {
                    let open = Graph::explore(&Game::new(&with_only_walls(table), &case), 20_000).unwrap();
                    is_unreached && open.is_none_or(|open| !open.cells().contains(&link.cell))
                }
                Obstacle::Refused(rule) | Obstacle::OneWay(rule) => {
                    is_unreached && always_refuses(table, &case, rule, link, &graph.states)
                }
                Obstacle::Missing(stock) => is_unreached && most_held(stock) == 0,
                Obstacle::TooFew { stock, most: Some(most), .. } => is_unreached && most_held(stock) <= most,
                Obstacle::OverBudget(budget) => {
                    link.cost.unwrap() > budget && (answer.is_none() || graph.arrival(link.cell) == link.cost)
                }
                Obstacle::GoalUnmet => !is_unreached && !is_met && findings.has_goal_cell,
                Obstacle::NoStop => is_unreached || !is_met,
                Obstacle::Uncounted => !is_unreached,
                _ => is_unreached,
            };
            assert!(holds, "{link:?}\n{text}");
            if let Obstacle::NoStop = link.obstacle {
                let passed = link.barrier.unwrap_or(link.cell);
                let rests = graph.states.iter().any(|state| state.slide.is_none() && state.walkers.contains(&passed));
                assert!(!rests, "a play does stop: {link:?}\n{text}");
            }
            kinds.insert(std::mem::discriminant(&link.obstacle));
        }

        let by_reference = |table: &Table, case| {
            Solver::new(table, crate::query::Engine::Reference)
                .solve(case, &mut Allowance::new(30 << 20, None).meter(Default::default()))
                .ok()
                .map(|solution| solution.answer)
        };
        for &(slot, is_needed) in findings.keys.iter().filter(|(slot, _)| !table.items[slot.item.index()].is_family) {
            let mut without = table.clone();
            without.holds.retain(|hold| hold.slot != slot);
            let gives = without
                .tiles
                .iter_mut()
                .flat_map(|tile| &mut tile.clauses)
                .filter(|clause| clause.verb == Verb::Gives(Stock::One(slot)));
            gives.for_each(|clause| clause.when = Expr::FALSE);
            assert!(
                by_reference(&without, &case).is_none_or(|lesser| (lesser < answer) == is_needed),
                "{slot:?}\n{text}"
            );
        }
        let Some(remedy) = findings.remedy else { continue };
        let (mut table, (changed, _)) = (
            table.clone(),
            remedy
                .change
                .apply(table, &case, ask, &mut crate::support::Allowance::default().meter(case.spent))
                .unwrap(),
        );
        if let Change::Budget(budget) = remedy.change {
            table.budget.as_mut().unwrap().expr = Expr::Number(budget);
        }
        assert!(by_reference(&table, &changed).is_none_or(|new| new == remedy.answer), "{remedy:?}\n{text}");
        match remedy.reaches {
            Some(cell) => assert!(
                Graph::explore(&Game::new(&table, &changed), 5000)
                    .ok()
                    .flatten()
                    .is_none_or(|graph| graph.cells().contains(&cell)),
                "{text}"
            ),
            None => assert!(
                remedy.answer > answer || ask.question == Question::LeastCost && remedy.answer < answer,
                "{text}"
            ),
        }
        remedies.insert(std::mem::discriminant(&remedy.change));
    }
    assert!(kinds.len() >= 13 && remedies.len() == 3, "only {kinds:?} and {remedies:?} came up");
}
