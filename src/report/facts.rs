//! What an answer rests on, in words: a line for each field, aggregate, `with` and question, from the outside in.

use super::Wording;
use super::notation::Writer;
use super::overlay::{counted, regions_looped};
use super::picture::symbol_of;
use super::scene::Mark;
use super::wrap::{WIDTH, wrap};
use crate::compile::Rules;
use crate::diagnostic::words::{count, list, quote, quote_within};
use crate::explain::{Followed, Grounds, Misplaced};
use crate::model::{Asked, Cell, FieldValues, Fold, LoopName, QueryForm, QueryId, Regions, Table, UNSPREAD};
use crate::query::{Fact, Shown};

/// Characters of a rule that are quoted.
const LONGEST_RULE: usize = 240;

/// Cells that are named one by one.
const MOST_NAMED: usize = 3;

/// Facts that lie deeper are indented no further.
const DEEPEST: usize = 8;

pub(super) fn number(value: Option<i64>) -> String {
    value.map_or("`never`".into(), |number| number.to_string())
}

fn asked(table: &Table, id: QueryId) -> Option<Asked> {
    if let QueryForm::Question(inquiry) = &table.queries[id.index()].form { Some(inquiry.asked) } else { None }
}

fn spread_summary(distances: &[u32]) -> String {
    let reached = || distances.iter().copied().filter(|&distance| distance != UNSPREAD);
    let Some(farthest) = reached().max() else { return "has no cell to start from".into() };
    let cells = count(distances.len(), "cell");
    format!("comes to {} of {cells}, the farthest in {}", reached().count(), count(farthest, "step"))
}

fn region_summary(regions: &Regions) -> String {
    match regions.count {
        0 => "has no cell".into(),
        found => format!("makes {}, with {} in all", count(found, "region"), count(regions.members.len(), "cell")),
    }
}

impl Wording<'_> {
    pub(super) fn rests_on(self, grounds: &Grounds) -> String {
        let (table, facts) = (&self.rules.table, &grounds.evidence.facts);
        let line = |depth: usize, mark: Option<Mark>, sentence: &str| {
            let indent = "  ".repeat(1 + depth.min(DEEPEST));
            let bullet = mark.map_or('-', symbol_of);
            wrap(sentence, &format!("{indent}{bullet} "), &format!("{indent}    "), WIDTH)
        };
        let mut text = String::new();
        if let Some(answer) = table.answer.as_ref().filter(|_| !table.only_prints()) {
            let statement = self.rules.text_of(answer.rule);
            let is_all_of_it = |fact: &Fact| statement.strip_prefix("answer ") == Some(&self.rules.text_of(fact.rule));
            if !facts.first().is_some_and(is_all_of_it) {
                text += &line(0, None, &format!("the rule is {}", quote_within(statement, LONGEST_RULE)));
            }
        }
        for fact in facts {
            text += &line(fact.depth, mark_of(fact, grounds), &(self.fact(fact) + &self.how_drawn(fact, grounds)));
        }
        if grounds.unknown.is_some() {
            text += &line(0, None, "the rest is unknown: the search for it ran out of time or memory");
        }
        text
    }

    /// Which field is in the picture, where there are several.
    fn how_drawn(self, fact: &Fact, grounds: &Grounds) -> String {
        let is_in_the_picture = grounds.field().is_some_and(|drawn| std::ptr::eq(drawn, fact));
        match &fact.shown {
            Shown::Field(id, _) if fact.is_drawn && !is_in_the_picture => {
                let name = self.rules.table.queries[id.index()].name.as_deref().unwrap_or_default();
                format!("; {} draws it", quote(format!("--field {name}")))
            }
            _ => String::new(),
        }
    }

    /// The sentences about what a picture shows.
    pub fn captions(self, grounds: &Grounds) -> impl Iterator<Item = String> {
        grounds.evidence.facts.iter().filter(|fact| fact.is_drawn).map(move |fact| self.fact(fact))
    }

    /// "with rain = 4", if the picture is of the turn of a loop.
    pub fn deciding_names(self, grounds: &Grounds) -> Option<String> {
        let numbers = grounds.evidence.drawn().flat_map(|shown| match shown {
            Shown::Best { numbers, .. } => &numbers[..],
            _ => &[],
        });
        self.with_names(&Vec::from_iter(numbers.copied()))
    }

    fn with_names(self, numbers: &[(LoopName, i64)]) -> Option<String> {
        let given = |&(name, number): &(LoopName, i64)| format!("{} = {number}", self.rules.table.loop_name(name));
        if numbers.is_empty() { None } else { Some(format!("with {}", list(numbers.iter().map(given), "and"))) }
    }

    /// The rule that a fact is about.
    pub(super) fn rule_of(self, fact: &Fact) -> String {
        match fact.shown {
            Shown::Field(id, _) => Writer::new(&self.rules.table).query(id),
            _ => self.rules.text_of(fact.rule),
        }
    }

    fn fact(self, fact: &Fact) -> String {
        let rule = quote_within(self.rule_of(fact), LONGEST_RULE);
        let finding = match &fact.shown {
            Shown::Field(_, field) => match &**field {
                FieldValues::Distances(distances) => spread_summary(distances),
                FieldValues::Regions(regions) => region_summary(regions),
            },
            Shown::Numbers(values) => format!("prints a number for each of {}", count(values.len(), "cell")),
            Shown::Counted { id, value, cells } => self.total(*id, *value, cells),
            Shown::Best { id, value, cell, numbers } => self.best(*id, *value, *cell, numbers),
            Shown::Changed { value: None, cells } => format!("changes {}", self.some_cells(cells, "cell")),
            Shown::Changed { value: Some(value), cells } => {
                format!("is {}, and changes {}", number(*value), self.some_cells(cells, "cell"))
            }
            Shown::Question { id, value, .. } | Shown::Number(id, value) => {
                match (asked(&self.rules.table, *id), value) {
                    (Some(Asked::Solvable), Some(0)) => "does not hold".into(),
                    (Some(Asked::Solvable), _) => "holds".into(),
                    _ => format!("is {}", number(*value)),
                }
            }
        };
        format!("{rule} {finding}")
    }

    /// "no cell", "the cells at (1, 2) and (3, 4)" or "12 cells".
    fn some_cells(self, cells: &[Cell], noun: &str) -> String {
        let positions = || list(cells.iter().map(|&cell| self.position(cell)), "and");
        match cells.len() {
            0 => format!("no {noun}"),
            1 => format!("the {noun} at {}", positions()),
            2..=MOST_NAMED => format!("the {noun}s at {}", positions()),
            many => count(many, noun),
        }
    }

    fn noun_for_turns(self, id: QueryId) -> &'static str {
        if regions_looped(&self.rules.table, id).is_some() { "region" } else { "cell" }
    }

    fn total(self, id: QueryId, value: Option<i64>, cells: &[Cell]) -> String {
        let from = self.some_cells(cells, self.noun_for_turns(id));
        let is_list = self.rules.table.queries[id.index()].fold() == Some(Fold::List);
        match value {
            _ if is_list && cells.is_empty() => "prints its values".into(),
            _ if is_list => format!("prints those of {from}"),
            _ if cells.is_empty() => format!("is {}", number(value)),
            None => format!("is `never`, because of {from}"),
            Some(total) if cells.len() > MOST_NAMED && total == cells.len() as i64 => format!("is {total}"),
            Some(total) => format!("is {total}, from {from}"),
        }
    }

    fn best(self, id: QueryId, value: Option<i64>, cell: Cell, numbers: &[(LoopName, i64)]) -> String {
        let mut words = format!("is {}", number(value));
        if !cell.is_outside() {
            let place = if self.noun_for_turns(id) == "region" { "in the region at" } else { "at" };
            words += &format!(", {place} {}", self.position(cell));
        }
        words.extend(self.with_names(numbers).map(|names| format!(", {names}")));
        words
    }

    /// Lends words for the rules and the case of a question inside an expression.
    pub fn of_question<T>(self, question: &Followed, work: impl FnOnce(Wording) -> T) -> T {
        let rules = Rules { table: question.table.clone(), ..self.rules.clone() };
        work(Wording { rules: &rules, case: &question.case })
    }

    /// The heading over a question's route, or over why it has none.
    pub(super) fn heading_for(self, question: &Followed) -> String {
        let rule = self.rule(self.rules.table.queries[question.id.index()].rule);
        match question.findings.answer {
            Ok(None) => format!("Why no route counts for {rule}"),
            _ if asked(&self.rules.table, question.id).is_some_and(Asked::counts_plays) => {
                format!("One of the cheapest routes that count for {rule}")
            }
            _ => format!("How {rule} is solved"),
        }
    }

    pub(super) fn misplaced(self, misplaced: Misplaced) -> String {
        let within_budget = self.within_budget();
        match misplaced {
            Misplaced::NoStart => "no cell is at the place where its routes start".into(),
            Misplaced::NoViaCell => "no cell is at the place after `via`".into(),
            Misplaced::ViaUnreached => format!("no route comes to the place after `via`{within_budget}"),
            Misplaced::ViaMissed => {
                format!("some routes meet {}{within_budget}, but none by way of the place after `via`", self.goal())
            }
        }
    }
}

/// The mark that a fact leaves in the picture.
fn mark_of(fact: &Fact, grounds: &Grounds) -> Option<Mark> {
    match &fact.shown {
        _ if !fact.is_drawn => None,
        Shown::Counted { cells, .. } if counted(grounds).is_some_and(|(_, drawn)| std::ptr::eq(drawn, &cells[..])) => {
            Some(Mark::Counted)
        }
        Shown::Best { cell, .. } if !cell.is_outside() => Some(Mark::Best),
        Shown::Changed { cells, .. } if !cells.is_empty() => Some(Mark::Changed),
        _ => None,
    }
}
