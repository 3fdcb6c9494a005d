//! Help with the rules as they are typed. Offsets count UTF-16 code units, as the page's editor does.

use super::{RULES_NAME, levels, value};
use crate::compile::Unsaved;
use crate::editor::{Document, Positions, Problem};
use crate::report::json;
use serde_json::{Value, json};

/// Finding a fix takes several compilations.
const MOST_WITH_FIXES: usize = 4;

fn with_document(text: &str, work: impl FnOnce(&Document, &Positions) -> Value) -> Value {
    let unsaved = Unsaved::new();
    let document = Document::open(RULES_NAME, None, text, &unsaved);
    work(&document, &Positions::new(document.text()))
}

pub fn analyse(text: &str) -> Value {
    with_document(text, |document, positions| {
        let shades = document.shades().into_iter();
        let shades =
            shades.map(|(range, shade)| json!([positions.units(range.start), positions.units(range.end), shade]));
        let problem = |(index, problem): (usize, &Problem)| {
            let fixes = if index < MOST_WITH_FIXES { document.fixes(problem) } else { Vec::new() };
            let fixes = fixes.into_iter().map(|fix| {
                let [from, to] = [fix.edit.range.start, fix.edit.range.end].map(|offset| positions.units(offset));
                json!({ "title": fix.title, "from": from, "to": to, "insert": fix.edit.text })
            });
            json!({
                "from": positions.units(problem.range.start),
                "to": positions.units(problem.range.end),
                "diagnostic": value(json::diagnostic(&problem.diagnostic)),
                "fixes": Value::from_iter(fixes),
            })
        };
        json!({
            "shades": Value::from_iter(shades),
            "problems": Value::from_iter(document.problems(None).iter().enumerate().map(problem)),
            "puzzle": document.rules.as_ref().ok().map(levels::puzzle),
        })
    })
}

pub fn complete(text: &str, at: usize) -> Value {
    with_document(text, |document, positions| {
        let (typed, completions) = document.completions(positions.offset_of_units(at));
        json!({ "from": positions.units(typed.start), "completions": completions })
    })
}

pub fn hover(text: &str, at: usize) -> Value {
    with_document(text, |document, positions| {
        document.hover(positions.offset_of_units(at)).map_or(Value::Null, |hover| {
            let [from, to] = [hover.range.start, hover.range.end].map(|offset| positions.units(offset));
            json!({ "from": from, "to": to, "code": hover.code, "meaning": hover.meaning })
        })
    })
}
