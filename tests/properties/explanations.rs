//! What explanations claim, checked by brute force on random puzzles.

use crate::engine::Ask;
use crate::engine::reference::{Game, Refusal, State};
use crate::explain::{Change, Depth, Link, Obstacle, Verdict, explain};
use crate::model::{Boxes, Case, Cell, Expr, Place, PlaceId, Question, RuleId, Stock, Table, Travel, Verb};
use crate::query::Solver;
use crate::support::Allowance;
use crate::testing::{Graph, Puzzle, ample, seeds};
use std::collections::{HashMap, HashSet};

fn nowhere(table: &mut Table) -> PlaceId {
    table.places.push((Place::Where(Expr::FALSE), table.start_rule));
    PlaceId::new(table.places.len() - 1)
}

/// The same rules with nothing that refuses a step but walls, and nothing that stops one.
fn with_only_walls(table: &Table) -> Table {
    let mut table = table.clone();
    for tile in &mut table.tiles {
        (tile.clauses, tile.ends, tile.slides) = (Vec::new(), false, false);
    }
    table.moves.iter_mut().for_each(|each| each.clauses.clear());
    table.ways.iter_mut().for_each(|way| way.facings = None);
    table.boxes = table.boxes.take().map(|boxes| Boxes { place: nowhere(&mut table), ..boxes });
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
    table.ways.iter_mut().for_each(|way| way.facings = None);
    let game = Game::new(&table, case);
    states.iter().all(|state| {
        let mut state = State { walkers: vec![link.from.unwrap_or(Cell::OUTSIDE)], slide: None, ..state.clone() };
        state.boxes.retain(|&cell| Some(cell) != link.barrier);
        let Ok(steps) = game.candidates(&state) else { return true };
        let mut outcomes =
            steps.iter().filter(|step| Some(step.to) == link.barrier).map(|&step| game.attempt(&state, step));
        outcomes.any(|outcome| matches!(outcome, Ok(Err(Refusal::Rule(_))) | Err(_)))
    })
}

/// Each state at rest with a walker on the cell that a link's step leaves, and that walker.
fn resting<'a>(graph: &'a Graph, link: &Link) -> impl Iterator<Item = (&'a State, u32)> {
    let from = link.from.unwrap_or(Cell::OUTSIDE);
    graph.states.iter().filter(|state| state.slide.is_none()).flat_map(move |state| {
        state.walkers.iter().zip(0..).filter(move |&(&cell, _)| cell == from).map(move |(_, walker)| (state, walker))
    })
}

/// Whether, by some way, a step is tried from a link's cell, and every time that it is a box stands where it lands.
fn is_always_boxed(game: &Game, graph: &Graph, link: &Link) -> bool {
    let mut is_boxed_by_way: HashMap<Travel, bool> = HashMap::new();
    for (state, walker) in resting(graph, link) {
        for step in game.candidates(state).unwrap() {
            if step.walker == walker && Some(step.to) == link.barrier {
                *is_boxed_by_way.entry(step.travel).or_insert(true) &= state.boxes.contains(&step.to);
            }
        }
    }
    is_boxed_by_way.into_values().any(|is_boxed| is_boxed)
}

/// Whether what is said of a box, or of a cell that wants one, is so in each of these states, none of which wins.
fn holds_of_boxes(game: &Game, states: &[State], link: &Link) -> bool {
    let is_boxed = |state: &State| state.boxes.contains(&link.cell);
    let holds = match link.obstacle {
        Obstacle::Frozen => states.iter().all(is_boxed),
        Obstacle::Stranded => is_boxed(&states[0]),
        Obstacle::NoBox => !states.iter().any(is_boxed),
        Obstacle::TooFewBoxes(boxes) => !is_boxed(&states[0]) && states[0].boxes.len() == boxes,
        _ => false,
    };
    holds && states.iter().all(|state| game.meets_goal(state) == Ok(false))
}

#[test]
fn every_cause_and_every_remedy_holds() {
    let (allowance, mut kinds, mut remedies) = (Allowance::default(), HashSet::new(), HashSet::new());
    let mut deadlocks = 0;
    for Puzzle { rules, case, text } in seeds(4000).map(Puzzle::random) {
        let (table, game) = (&rules.table, Game::new(&rules.table, &case));
        let Ok(Some(graph)) = Graph::explore(&game, 1500) else { continue };
        if super::engines::overflows_in_total(&game) {
            continue;
        }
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
        if let Some(Verdict::Found(route, play)) = &findings.softlock
            && let Some(link) = &play.deadlock
        {
            let (end, _) = game.replay(route, &mut ample(), |_, _| Ok(())).unwrap().unwrap();
            assert!(holds_of_boxes(&game, &graph.onward(end), link), "{link:?} after {route:?}\n{text}");
            deadlocks += 1;
        }

        let links = || findings.causes.iter().flat_map(|cause| cause.links.iter().chain(&cause.chain));
        for cell in case.grid.topology.all().filter(|&cell| table.tile_at(&case, cell).pickups().next().is_some()) {
            assert!(reached.contains(&cell) || links().any(|link| link.cell == cell), "{cell:?} is left out\n{text}");
        }
        for link in links() {
            let is_unreached = !reached.contains(&link.cell);
            let holds = match link.obstacle {
                Obstacle::Wall | Obstacle::NoMove => {
                    let open_table = with_only_walls(table);
                    // A box may have taken the place of a start.
                    let starts = |table: &Table| table.starts(&case, &mut ample()).unwrap().cells;
                    let open = Graph::explore(&Game::new(&open_table, &case), 20_000).unwrap();
                    let open = open.filter(|_| starts(&open_table) == starts(table));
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
                Obstacle::Facing(way) => {
                    let is_taken =
                        |(state, walker): (&State, u32)| table.ways[way.index()].is_taken_from(state.facing(walker));
                    is_unreached && !resting(&graph, link).any(is_taken)
                }
                Obstacle::Box => is_unreached && is_always_boxed(&game, &graph, link),
                Obstacle::TooLate(rule) => {
                    let at = |cost: i64| State { cost, ..graph.states[0].clone() };
                    let later = [0, 1, 2, 7, 1000].map(|more| at(link.turning_point + more));
                    is_unreached
                        && graph.arrival(link.from.unwrap()) == link.cost
                        && link.cost >= Some(link.turning_point)
                        && always_refuses(table, &case, rule, link, &later)
                }
                Obstacle::TooEarly(rule) => {
                    let states = Vec::from_iter(resting(&graph, link).map(|(state, _)| state.clone()));
                    is_unreached
                        && states.iter().all(|state| state.cost < link.turning_point)
                        && always_refuses(table, &case, rule, link, &states)
                }
                Obstacle::Frozen | Obstacle::Stranded | Obstacle::NoBox | Obstacle::TooFewBoxes(_) => {
                    holds_of_boxes(&game, &graph.states, link)
                }
                Obstacle::TooFew { rule, most: None, .. } => {
                    let states = Vec::from_iter(resting(&graph, link).map(|(state, _)| state.clone()));
                    let is_refused = |state: &State| {
                        let steps = game.candidates(state).unwrap();
                        steps
                            .into_iter()
                            .any(|step| matches!(game.attempt(state, step), Ok(Err(Refusal::Rule(own))) if own == rule))
                    };
                    is_unreached && !states.is_empty() && states.iter().all(is_refused)
                }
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
    assert!(kinds.len() >= 21 && remedies.len() == 3, "only {kinds:?} and {remedies:?} came up");
    assert!(deadlocks >= 5, "only {deadlocks} softlocks were put down to a box");
}
