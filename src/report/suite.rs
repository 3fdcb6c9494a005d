//! What `suite` says of the tests that it wrote, and of the wrong solutions that they break.

use super::contrast;
use crate::author::generate::Size;
use crate::author::referee::Flaw;
use crate::author::suite::{Mutant, Suite, Test, Wrong};
use crate::diagnostic::words::{clean, count, quote_within};
use serde::Serialize;

const LONGEST_ANSWER: usize = 32;
const LONGEST_RULE: usize = 72;

pub struct Summary<'a> {
    pub suite: &'a Suite<'a>,
    /// By test.
    pub names: &'a [String],
    pub answers: &'a [String],
    /// `wrongs` has the named solutions, and then the mutants.
    pub named: &'a [String],
    pub mutants: &'a [Mutant],
    pub wrongs: &'a [Wrong<'a>],
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Record<'a> {
    TestFile { name: &'a str, cases: usize, height: usize, width: usize },
    WrongSolution { name: String, named: bool, broken_by: Option<&'a str> },
}

fn largest_size(test: &Test) -> Size {
    let sizes = test.cases.iter().map(|sample| sample.size());
    sizes.max_by_key(|size| size.area()).expect("a test has a case")
}

fn sides(Size { depth, height, width }: Size) -> String {
    if depth > 1 { format!("{depth}x{height}x{width}") } else { format!("{height}x{width}") }
}

fn change(Mutant { subject, before, after, .. }: &Mutant) -> String {
    let quoted = |text: &str| quote_within(text, LONGEST_RULE);
    let subject = if before.starts_with(subject) { String::new() } else { format!("{}: ", clean(subject)) };
    match after {
        Some(after) => format!("{subject}{} for {}", quoted(after), quoted(before)),
        None => format!("{subject}no {}", quoted(before)),
    }
}

fn failure(flaw: &Flaw) -> String {
    match flaw {
        Flaw::Differs(index, difference) => {
            let texts = contrast(difference);
            format!("case {} has {}{}, not {}", index + 1, texts.theirs, texts.place, texts.ours)
        }
        Flaw::Surplus(_) => "it prints too much".into(),
        Flaw::Crash(how) => format!("it crashes, with {}", how.lines().map(str::trim).collect::<Vec<_>>().join("; ")),
        Flaw::Timeout => "it runs out of time".into(),
    }
}

impl Summary<'_> {
    fn wrong_names(&self) -> impl Iterator<Item = String> {
        self.named.iter().map(|name| clean(name)).chain(self.mutants.iter().map(change))
    }

    pub fn text(&self, folder: &str) -> String {
        let mut text = format!("Wrote {} to {}:\n", count(self.names.len(), "test"), clean(folder));
        let name_width = self.names.iter().map(String::len).max().unwrap_or(0);
        for ((test, name), answer) in self.suite.tests.iter().zip(self.names).zip(self.answers) {
            let mut answer = answer.split_whitespace().take(LONGEST_ANSWER).collect::<Vec<_>>().join(" ");
            if let Some((end, _)) = answer.char_indices().nth(LONGEST_ANSWER) {
                answer.replace_range(end.., "…");
            }
            let cases = if test.cases.len() > 1 { format!("{} of ", test.cases.len()) } else { String::new() };
            text += &format!("  {name:name_width$}  {:>16}  {}\n", cases + &sides(largest_size(test)), clean(&answer));
        }
        for (index, (wrong, name)) in self.wrongs.iter().zip(self.wrong_names()).enumerate() {
            let is_named = index < self.named.len();
            if index == self.named.len() {
                let broken = self.wrongs[index..].iter().filter(|wrong| wrong.broken_by.is_some()).count();
                text += &format!("\nThey break {broken} of {} to the rules:\n", count(self.mutants.len(), "change"));
            } else if index == 0 {
                text += "\nWrong solutions:\n";
            }
            text += &match &wrong.broken_by {
                Some((test, flaw)) if is_named => {
                    format!("  broken    {name}, by {}: {}\n", self.names[*test], failure(flaw))
                }
                Some((test, _)) => format!("  broken    {name}, by {}\n", self.names[*test]),
                None if is_named => format!("  SURVIVES  {name}\n"),
                None => format!("  survives  {name}\n"),
            };
        }
        if self.wrongs[self.named.len()..].iter().any(|wrong| wrong.broken_by.is_none()) {
            text += "A change that survives may make no difference to any answer.\n";
        }
        text
    }

    pub fn records(&self) -> Vec<Record<'_>> {
        let tests = self.suite.tests.iter().zip(self.names).map(|(test, name)| {
            let Size { height, width, .. } = largest_size(test);
            Record::TestFile { name, cases: test.cases.len(), height, width }
        });
        let wrongs = self.wrongs.iter().zip(self.wrong_names()).enumerate().map(|(index, (wrong, name))| {
            let broken_by = wrong.broken_by.as_ref().map(|(test, _)| self.names[*test].as_str());
            Record::WrongSolution { name, named: index < self.named.len(), broken_by }
        });
        tests.chain(wrongs).collect()
    }

    /// What falls short of what a setter would expect.
    pub fn remarks(&self) -> Vec<String> {
        let Suite { allowed, largest, .. } = self.suite;
        let mut remarks = Vec::new();
        if largest != allowed {
            let (allowed, largest) = (sides(*allowed), sides(*largest));
            remarks.push(format!("no case of {allowed} could be made and solved, so the largest tests are {largest}"));
        }
        remarks
    }
}
