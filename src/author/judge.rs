//! Compares someone's output with gatewalk's, as a contest's checker would: word by word, and any best route passes.

use crate::engine::Solution;
use crate::engine::reference::{Game, State};
use crate::model::{Case, Direction, Fault, Table};
use crate::query::{letters, write_answer};
use rustc_hash::FxHashMap;

/// Stands for `{route}` in a case's words. It is a noncharacter, which no text should hold.
const ROUTE: &str = "\u{ffff}";

/// The other side's output, from the next case on.
pub struct Judge<'a> {
    rest: &'a str,
}

/// What each side has for a case on which they differ.
#[derive(Clone, Debug)]
pub struct Difference {
    pub ours: String,
    pub theirs: String,
}

impl<'a> Judge<'a> {
    pub fn new(output: &'a str) -> Self {
        Self { rest: output }
    }

    fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    /// What follows the last case.
    pub fn surplus(&self) -> Option<&'a str> {
        self.rest.trim_start().lines().next()
    }

    /// Reads past the output for one case.
    pub fn case(&mut self, table: &Table, case: &Case, solution: &Solution) -> Result<Option<Difference>, Fault> {
        let (mut pattern, before) = (String::new(), self.rest);
        write_answer(&mut pattern, table, case, solution.answer, || ROUTE.into())?;
        let is_best = |route: &str| is_best_route(table, case, route, solution.answer) == Ok(true);
        let agrees = pattern.split_whitespace().all(|ours| {
            let (rest, theirs) = (self.rest, self.word());
            let Some((prefix, suffix)) = ours.split_once(ROUTE).filter(|_| table.prints_route()) else {
                return theirs == Some(ours);
            };
            let route = theirs.and_then(|word| word.strip_prefix(prefix)).map(|word| {
                let times = suffix.matches(ROUTE).count() + 1;
                word.get(..word.len().saturating_sub(suffix.replace(ROUTE, "").len()) / times).unwrap_or_default()
            });
            if route.is_some_and(|route| theirs == Some(&ours.replace(ROUTE, route)) && is_best(route)) {
                return true;
            }
            // A route of no steps is no word at all.
            self.rest = rest;
            ours == ROUTE && is_best("")
        });
        Ok((!agrees).then(|| Difference {
            ours: pattern.replace(ROUTE, &letters(case, solution.route.as_ref())),
            theirs: before.trim_start().lines().take(pattern.lines().count().max(1)).collect::<Vec<_>>().join("\n"),
        }))
    }
}

/// Whether the letters spell a play that counts and costs `cost`. Several moves may go one way, so all are followed.
fn is_best_route(table: &Table, case: &Case, route: &str, cost: Option<i64>) -> Result<bool, Fault> {
    let game = Game::new(table, case);
    let mut plays: FxHashMap<State, i64> =
        game.placings()?.iter().map(|walkers| Ok((game.begin(walkers)?, 0))).collect::<Result<_, Fault>>()?;
    for letter in route.chars() {
        let heading = Direction::ALL.into_iter().find(|heading| heading.letter() == letter);
        for (state, so_far) in std::mem::take(&mut plays) {
            for step in game
                .candidates(&state)?
                .into_iter()
                .filter(|step| heading.is_some() && case.grid.topology.heading(state.walkers[0], step.to) == heading)
            {
                let mut next = state.clone();
                if let Ok(taken) = game.step(&mut next, step)? {
                    let known = plays.entry(next).or_insert(i64::MAX);
                    *known = so_far.saturating_add(taken.cost).min(*known);
                }
            }
        }
    }
    Ok(plays.iter().any(|(state, &total)| Some(total) == cost && game.meets_goal(state) == Ok(true)))
}

#[test]
fn any_best_route_passes_and_no_other() {
    let rules = crate::compile::Rules::bundled("labyrinth").unwrap();
    let (case, allowance) =
        (crate::input::CaseParts::of_rows(["A..", "..B"]).build(&rules).unwrap(), crate::support::Allowance::default());
    let solution = crate::query::Solver::new(&rules.table, crate::query::Engine::Auto)
        .solve(&case, &mut allowance.meter(case.spent))
        .unwrap();
    let passes = |output: &str| Judge::new(output).case(&rules.table, &case, &solution).unwrap().is_none();
    assert!(["YES\n3\nRRD\n", "YES 3 DRR", "YES\r\n3\r\nRDR\r\n"].into_iter().all(passes));
    assert!(
        !["YES\n3\nRRU", "YES\n3\nRRDLR", "YES\n3\nRD", "YES\n3\n", "YES\n4\nRRD", "YES\n3\nrrd", "NO", ""]
            .into_iter()
            .any(passes)
    );
}
