//! What is told and drawn of random expression answers, checked against the plain meaning of the rules.

use crate::compile::Rules;
use crate::engine::Ask;
use crate::engine::reference::Game;
use crate::explain::{Depth, Followed, Misplaced, explain};
use crate::model::{Case, Cell, CellList, Stop, Table};
use crate::query::{Engine, Shown, Solver};
use crate::report::{self, Scene, Style, Wording};
use crate::testing::{Graph, Puzzle, meter, seeds};
use std::collections::HashSet;
use std::mem::discriminant;

fn printed(table: &Table, case: &Case) -> Result<(Option<i64>, String), Stop> {
    let mut text = String::new();
    let printed = Solver::new(table, Engine::Auto).print(case, &mut text, &mut meter(4))?;
    Ok((printed.answer, text))
}

/// `posed` and `case` are those of the whole question, with its `via`.
fn check_question(followed: &Followed, posed: &Table, case: &Case, text: &str) {
    let findings = &followed.findings;
    if let Ok(solution) = Solver::new(posed, Engine::Reference).solve(case, &mut meter(1)) {
        assert_eq!(findings.answer.clone().unwrap(), solution.answer, "{text}");
    }
    if let Some(route) = &findings.route {
        let worth = super::engines::worth(&Game::new(posed, case), route, Ask::of(posed, case).unwrap());
        assert!(worth.is_some(), "{route:?} does not count\n{text}");
    }
    let Ok(Some(graph)) = Graph::explore(&Game::new(&followed.table, &followed.case), 1500) else { return };
    let (stood_on, via) = (graph.cells(), &case.derived.lists[CellList::Via as usize]);
    let has_budget = Ask::of(posed, case).unwrap().budget.is_some();
    let holds = match followed.misplaced {
        None => true,
        Some(Misplaced::NoStart) => stood_on.iter().all(|cell| cell.is_outside()),
        Some(Misplaced::NoViaCell) => via.is_empty(),
        Some(Misplaced::ViaUnreached) => has_budget || via.iter().all(|cell| !stood_on.contains(cell)),
        Some(Misplaced::ViaMissed) => graph.meets_goal.contains(&true),
    };
    assert!(holds, "{:?}\n{text}", followed.misplaced);
    for link in findings.causes.iter().flat_map(|cause| &cause.links).filter(|link| link.barrier.is_some()) {
        assert!(!stood_on.contains(&link.cell), "{link:?}\n{text}");
    }
}

#[test]
fn an_explanation_agrees_with_the_answer() {
    let (mut kinds, mut misplacings) = (HashSet::new(), HashSet::new());
    for Puzzle { rules, case, text } in seeds(1200).map(Puzzle::asking) {
        let (table, wording) = (&rules.table, Wording { rules: &rules, case: &case });
        let expected = printed(table, &case);
        let explained = explain(table, &case, Depth { softlock: false, ..Depth::FULL }, &mut meter(4));
        let (Ok((answer, line)), Ok(findings)) = (&expected, &explained) else {
            assert!(expected.is_err(), "{explained:?}\n{text}");
            continue;
        };
        let grounds = &findings.grounds;
        assert_eq!(findings.answer.clone().unwrap(), *answer, "{text}");
        assert!(grounds.printed.as_ref().is_none_or(|start| line.starts_with(start)), "{text}");

        for fact in &grounds.evidence.facts {
            kinds.insert(discriminant(&fact.shown));
            match (&fact.shown, &grounds.question) {
                (Shown::Question { table: posed, case, .. }, Some(followed)) => {
                    assert!(fact.is_drawn, "{text}");
                    check_question(followed, posed, case, &text);
                    misplacings.insert(followed.misplaced.as_ref().map(discriminant));
                }
                (Shown::Counted { cells, .. } | Shown::Changed { cells, .. }, _) => {
                    assert!(cells.is_sorted() && !cells.contains(&Cell::OUTSIDE), "{text}");
                }
                _ => {}
            }
        }
        if let Some(remedy) = &findings.remedy {
            let (changed, _) = remedy.change.apply(table, &case, Ask::SOLVABLE, &mut meter(4)).unwrap();
            let by_reference = Solver::new(table, Engine::Reference).solve(&changed, &mut meter(1));
            assert!(answer.is_none() && by_reference.iter().all(|new| new.answer == remedy.answer), "{text}");
        }

        let account = wording.account(findings, Style { colour: true, whole: false });
        assert!(!account.contains("take via") && account.contains("What it rests on"), "{account}\n{text}");
        let captions: Vec<String> = wording.captions(grounds).chain(wording.labelled_causes(findings)).collect();
        let svg = report::svg(Scene::of_answer(table, &case, findings), &captions, false);
        assert_eq!(svg.matches('<').count(), svg.matches('>').count(), "{text}");
        let told = wording.explanation(findings, &mut meter(4)).grounds;
        assert_eq!(told.map(|told| told.len()), grounds.unknown.is_none().then_some(grounds.evidence.facts.len()));
    }
    assert!(kinds.len() == 7 && misplacings.len() >= 4, "only {kinds:?} and {misplacings:?} came up");
}

#[test]
fn the_rule_table_writes_queries_that_mean_the_same() {
    let is_rewritten =
        |line: &&str| ["spread ", "region ", "answer ", "print "].iter().any(|word| line.starts_with(word));
    for Puzzle { rules, case, text } in seeds(600).map(Puzzle::asking) {
        let written = report::rule_table(&rules.table);
        let source = &rules.sources.0[0].text;
        let kept = source.lines().filter(|line| !is_rewritten(line));
        let source = kept.chain(written.lines().filter(is_rewritten)).collect::<Vec<_>>().join("\n");
        let again = Rules::compile("again.rules", &source).unwrap_or_else(|error| panic!("{error:?}\n{source}"));
        // `(least cost)` has lost its brackets, and another search may meet another fault.
        if again.table.answer.is_none() {
            continue;
        }
        let mut same_case = case.clone();
        crate::query::prepare(&again.table, &mut same_case, &mut meter(4));
        assert_eq!(printed(&again.table, &same_case).ok(), printed(&rules.table, &case).ok(), "{source}\n{text}");
    }
}

#[test]
fn the_rule_table_writes_terms_of_a_play_that_mean_the_same() {
    let is_rewritten = |line: &&str| ["goal ", "start ", "let "].iter().any(|word| line.starts_with(word));
    let mut compared = 0;
    for Puzzle { rules, case, text } in seeds(1200).map(Puzzle::random) {
        if rules.table.boxes.is_none() && !rules.table.reads_facing && !rules.table.reads_cost {
            continue;
        }
        let written = report::rule_table(&rules.table);
        let kept = rules.sources.0[0].text.lines().filter(|line| !is_rewritten(line));
        let source = kept.chain(written.lines().filter(is_rewritten)).collect::<Vec<_>>().join("\n");
        let again = Rules::compile("again.rules", &source).unwrap_or_else(|error| panic!("{error:?}\n{source}"));
        assert_eq!(report::rule_table(&again.table), written, "{text}");
        let mut same_case = case.clone();
        crate::query::prepare(&again.table, &mut same_case, &mut meter(4));
        if let (Ok((new, _)), Ok((old, _))) = (printed(&again.table, &same_case), printed(&rules.table, &case)) {
            assert_eq!(new, old, "{source}\n{text}");
            compared += 1;
        }
    }
    assert!(compared * 6 >= seeds(1200).count(), "only {compared} were compared");
}
