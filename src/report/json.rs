//! JSON Lines records.

use crate::diagnostic::{Diagnostic, words};
use miette::Severity;
use serde::Serialize;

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
            match words::is_unsafe(symbol) {
                true => text.extend(symbol.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
                false => text.push(symbol),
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
