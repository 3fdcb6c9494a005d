//! JSON Lines records.

use super::{Course, Explanation, Ground, Softlock, Stand, Unreached};
use crate::diagnostic::{Diagnostic, words};
use crate::explain::Findings;
use crate::model::{Case, Table};
use miette::Severity;
use serde::Serialize;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

#[derive(Serialize)]
#[serde(tag = "type", rename = "answer")]
pub struct Answer<'a> {
    pub case: u64,
    pub answer: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    /// What the rules `print`, if they have that statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "diagnostic")]
struct Found<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    file: Option<&'a str>,
    line: Option<u64>,
    column: Option<usize>,
    help: Option<&'a str>,
    case: Option<u64>,
    cell: Option<[usize; 2]>,
    labels: Vec<Label<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    file: &'a str,
    line: u64,
    column: usize,
    length: usize,
    primary: bool,
}

/// Adds a record and its line end. JSON allows some characters that would command a terminal; they are escaped too.
pub fn write(text: &mut String, record: &impl Serialize) {
    let json = serde_json::to_string(record).expect("a record has only strings for keys");
    if json.bytes().all(|byte| byte < 0x7f) {
        text.push_str(&json);
    } else {
        for symbol in json.chars() {
            if words::is_unsafe(symbol) {
                text.extend(symbol.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            } else {
                text.push(symbol);
            }
        }
    }
    text.push('\n');
}

pub fn diagnostic(found: &Diagnostic) -> impl Serialize {
    let labels = found.marks().map(|(file, mark)| Label {
        message: &mark.text,
        file,
        line: mark.line,
        column: mark.column,
        length: mark.length,
        primary: mark.primary,
    });
    Found {
        severity: match found.level() {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Advice => "note",
        },
        code: found.code(),
        message: found.message(),
        file: found.file(),
        line: found.line(),
        column: found.column(),
        help: found.help(),
        case: found.case(),
        cell: found.cell(),
        labels: labels.collect(),
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "explanation")]
struct Explained<'a> {
    case: u64,
    answer: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    /// Rows are counted through the stack, so this tells a cell's layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    layer_height: Option<NonZeroUsize>,
    route: Option<Stands<'a>>,
    #[serde(flatten)]
    course: Changes<'a>,
    unreached: Option<Vec<Missed<'a>>>,
    suggestion: Option<&'a str>,
    softlock: Option<Stuck<'a>>,
    /// It is left out for rules that are only played.
    #[serde(skip_serializing_if = "Option::is_none")]
    grounds: Option<Option<Vec<Fact<'a>>>>,
}

#[derive(Serialize)]
struct Fact<'a> {
    kind: &'static str,
    rule: &'a str,
    depth: usize,
    value: Option<i64>,
    cells: &'a [[usize; 2]],
    names: BTreeMap<&'a str, i64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rows: &'a [Vec<Option<i64>>],
}

#[derive(Serialize)]
struct Missed<'a> {
    cell: [usize; 2],
    tile: &'a str,
    reason: &'static str,
    message: &'a str,
    barrier: Option<[usize; 2]>,
}

#[derive(Serialize)]
struct Stuck<'a> {
    verdict: &'static str,
    route: Option<Stands<'a>>,
    #[serde(flatten)]
    course: Changes<'a>,
}

#[derive(Serialize)]
struct Changes<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    costs: &'a [i64],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    facings: &'a [Option<&'static str>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pushes: &'a [Option<[usize; 2]>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    first_boxes: &'a [[usize; 2]],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    last_boxes: &'a [[usize; 2]],
}

impl<'a> Changes<'a> {
    fn of(Course { costs, facings, pushes, first_boxes, last_boxes }: &'a Course) -> Self {
        Self { costs, facings, pushes, first_boxes, last_boxes }
    }
}

/// A route: `[row, column]` or `null` for each cell, with the walker's number third if there are several.
struct Stands<'a>(&'a [Stand]);

impl Serialize for Stands<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let with_walker = |stand: &Stand| stand.cell.map(|[row, column]| (row, column, stand.walker));
        if self.0.iter().any(|stand| stand.walker > 1) {
            serializer.collect_seq(self.0.iter().map(with_walker))
        } else {
            serializer.collect_seq(self.0.iter().map(|stand| stand.cell))
        }
    }
}

pub fn explanation<'a>(
    table: &Table,
    case: &Case,
    explained: &'a Explanation,
    findings: &Findings,
) -> impl Serialize + use<'a> {
    let missed = |Unreached { cell, tile, reason, message, barrier }: &'a Unreached| Missed {
        cell: *cell,
        tile,
        reason,
        message,
        barrier: *barrier,
    };
    let fact = |Ground { kind, rule, depth, value, cells, names, rows }: &'a Ground| Fact {
        kind,
        rule,
        depth: *depth,
        value: *value,
        cells,
        names: names.iter().map(|(name, number)| (name.as_str(), *number)).collect(),
        rows,
    };
    let grounds = explained.grounds.as_ref().map(|grounds| grounds.iter().map(fact).collect());
    Explained {
        case: case.number,
        layer_height: case.grid.topology.layer_height,
        course: Changes::of(&explained.course),
        answer: explained.answer,
        status: if findings.answer.is_ok() { None } else { Some("unknown") },
        route: explained.route.as_deref().map(Stands),
        unreached: explained.unreached.as_ref().map(|unreached| unreached.iter().map(missed).collect()),
        suggestion: explained.suggestion.as_deref(),
        softlock: explained.softlock.as_ref().map(|softlock| {
            let (verdict, route) = match softlock {
                Softlock::None => ("none", None),
                Softlock::Found(route) => ("found", Some(Stands(route))),
                Softlock::Unknown => ("unknown", None),
            };
            Stuck { verdict, route, course: Changes::of(&explained.softlock_course) }
        }),
        grounds: if table.is_only_played() { None } else { Some(grounds) },
    }
}
