//! The answer to a level, and all that goes with it.

use super::levels::Level;
use super::{Reply, allowance, problems, value};
use crate::author::level::{self, DeadEnd, for_a_player};
use crate::author::trial;
use crate::compile::Rules;
use crate::diagnostic::{Diagnostic, Error};
use crate::explain::{self, Depth, Findings};
use crate::input::fault;
use crate::model::{Case, Stop};
use crate::query::{Engine, Solver};
use crate::report::{self, Scene, Wording, json};
use crate::syntax::ast::{Test, TestPart};
use serde_json::{Value, json};

fn stopped(rules: &Rules, case: &Case, stop: &Stop) -> Diagnostic {
    report::stop(rules, case, stop, &allowance())
}

/// An answer that is unknown is a problem with the code `run::unknown`.
pub fn answer(rules: &Rules, level: &Level) -> Reply {
    let (case, mut text) = (&level.case(rules)?, String::new());
    let printed = Solver::new(&rules.table, Engine::Auto).print(case, &mut text, &mut allowance().meter(case.spent));
    let answer = printed.map_err(|stop| stopped(rules, case, &stop))?.answer;
    Ok(json!({ "printed": text, "summary": Wording { rules, case }.answer(answer), "hasAnswer": answer.is_some() }))
}

fn findings(rules: &Rules, case: &Case, depth: Depth) -> Result<Findings, Diagnostic> {
    explain::explain(&rules.table, case, depth, &mut allowance().meter(case.spent))
        .map_err(|found| fault(rules, case, &found))
}

/// With the warnings and the unmet requirements that `check` would give.
pub fn explain(rules: &Rules, level: &Level) -> Reply {
    let (table, case) = (&rules.table, &level.case(rules)?);
    let (wording, findings) =
        (Wording { rules, case }, findings(rules, case, Depth { advice: true, ..Depth::PICTURE })?);
    let scene = Scene::of_answer(table, case, &findings);
    let meter = &mut allowance().meter(case.spent);
    let mut remarks = level::warnings(rules, case, meter);
    match level::breaches(table, case, Engine::Auto, meter) {
        Ok(breaches) => remarks.extend(breaches.iter().map(|breach| wording.breach(breach))),
        Err(stop) => remarks.push(report::requirement_unknown(rules, case, &stop, &allowance())),
    }
    Ok(json!({
        "board": wording.board(&scene),
        "sections": wording.sections(&findings, &scene.roles),
        "remarks": Value::from_iter(remarks.iter().map(|remark| value(json::diagnostic(remark)))),
    }))
}

/// As `show --whole --svg`.
pub fn picture(rules: &Rules, level: &Level) -> Reply {
    let case = &level.case(rules)?;
    let findings = findings(rules, case, Depth::PICTURE)?;
    let captions = Wording { rules, case }.svg_captions(&findings);
    Ok(report::svg(Scene::of_answer(&rules.table, case, &findings), &captions, true).into())
}

/// `null` if there is none. Otherwise what `check --softlocks` would say, and the way into it.
pub fn softlock(rules: &Rules, level: &Level) -> Reply {
    let (case, played) = (&level.case(rules)?, &*for_a_player(rules));
    let meter = &mut allowance().meter(case.spent);
    if let Some(error) = level::missing_start(rules, case, meter) {
        return Err(error.into());
    }
    let found =
        level::dead_end(&rules.table, &played.table, case, meter).map_err(|stop| stopped(played, case, &stop))?;
    let wording = Wording { rules: played, case };
    match found {
        None => Ok(Value::Null),
        Some(DeadEnd::Softlock(route, play)) => Ok(json!({
            "board": wording.board(&Scene::of_softlock(&played.table, case, &route, &play)),
            "fatalStep": wording.fatal_step(&route, &play),
        })),
        Some(other) => Err(wording.dead_end(&other, &allowance()).into()),
    }
}

pub fn test(rules: &Rules) -> Reply {
    Error::check(rules.test_errors.clone())?;
    let result = |test: &Test| {
        let case = trial::case_of(rules, test);
        let verdict = case.clone().and_then(|case| Ok(run(rules, test, &case)?));
        // A level holds no items of its own.
        let is_a_level = !test.parts.iter().any(|part| matches!(part.node, TestPart::Hold(_)));
        json!({
            "title": test.title.node,
            "line": rules.sources.line(test.title.span),
            "problems": verdict.err().map_or(json!([]), |error| problems(&error)),
            "level": case.ok().filter(|_| is_a_level).map(|case| Level::of(&rules.table, &case)),
        })
    };
    Ok(rules.tests.iter().map(result).collect())
}

fn run(rules: &Rules, test: &Test, case: &Case) -> Result<(), Diagnostic> {
    let outcome = trial::run(rules, test, case, Engine::Auto, &mut allowance().meter(case.spent));
    Wording { rules, case }.verdict_on(test, &outcome, &allowance())
}
