//! Words for a case that does not meet a `require`.

use super::Wording;
use crate::author::level::Breach;
use crate::diagnostic::words::{clean, count, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{at_cell, cell_excerpt};
use crate::model::{Asked, Cell, QueryForm, QueryId, Route};
use crate::query::Shown;

/// Cells that are marked in the grid. More are listed in the help.
const MOST_MARKED: usize = 4;

/// Of a route, the cells that are named, and the walkers.
const MOST_TURNS: usize = 24;
const MOST_WALKERS: usize = 4;

impl Wording<'_> {
    pub fn breach(self, Breach { requirement, evidence, cause }: &Breach) -> Diagnostic {
        let Self { rules, case } = self;
        let rule = requirement.condition.rule;
        let message = match &requirement.message {
            Some(text) => format!("case {} does not meet a requirement: {}", case.number, clean(text)),
            None => format!("case {} does not meet {}", case.number, self.rule(rule)),
        };
        let mut error = Diagnostic::new(Code::UnmetRequirement, message);
        let marks = match cause {
            Some(cause) => vec![(cause.links[0].cell, "")],
            None => evidence.drawn().rev().map(marks_of).find(|marks| !marks.is_empty()).unwrap_or_default(),
        };
        let mut marks = marks.into_iter().filter(|(cell, _)| !cell.is_outside());
        error = match marks.next() {
            Some((cell, _)) => at_cell(error, rules, case, cell),
            None => error.label(cell_excerpt(&rules.table, case, Cell(0)), "in this grid").in_case(case.number),
        };
        for (cell, label) in marks {
            error = error.label(cell_excerpt(&rules.table, case, cell), label);
        }
        error = error.label(rules.excerpt(rule), "the requirement");
        let changed = Wording { rules, case: evidence.case.as_ref().unwrap_or(case) };
        let findings = evidence.facts.iter().filter_map(|fact| self.finding(&fact.shown));
        let why = cause.iter().map(|cause| changed.cause(cause).join("\n"));
        findings.chain(why).fold(error, Diagnostic::advise)
    }

    fn finding(self, shown: &Shown) -> Option<String> {
        let table = &self.rules.table;
        let text = |id: &QueryId| self.rule(table.queries[id.index()].rule);
        let number = |value: &Option<i64>| value.map_or("`never`".into(), |number| number.to_string());
        let positions = |cells: &[Cell]| list(cells.iter().map(|&cell| self.position(cell)), "and");
        Some(match shown {
            Shown::Field(..) | Shown::Numbers(_) => return None,
            Shown::Number(id, value) => format!("{} is {}", text(id), number(value)),
            Shown::Counted { id, value, cells } if cells.is_empty() => format!("{} is {}", text(id), number(value)),
            Shown::Counted { id, value, cells } => {
                format!("{} is {}, from {}", text(id), number(value), positions(cells))
            }
            Shown::Best { id, value, cell, numbers } => {
                let mut words = format!("{} is {}", text(id), number(value));
                if !cell.is_outside() {
                    words += &format!(", at {}", self.position(*cell));
                }
                for (name, number) in numbers {
                    words += &format!(", where {} is {number}", quote(table.loop_name(*name)));
                }
                words
            }
            Shown::Changed { cells, .. } if cells.is_empty() => "`with` changes no cell".into(),
            Shown::Changed { cells, .. } => format!("`with` changes {}", positions(cells)),
            Shown::Question { id, value, route, .. } => {
                let is_verdict = matches!(&table.queries[id.index()].form, QueryForm::Question(question) if question.asked == Asked::Solvable);
                let outcome = match value {
                    Some(0) if is_verdict => "does not hold".into(),
                    Some(_) if is_verdict => "holds".into(),
                    _ => format!("is {}", number(value)),
                };
                let by = route.as_ref().map(|route| format!(", by {}", self.turns(route))).unwrap_or_default();
                format!("{} {outcome}{by}", text(id))
            }
        })
    }

    /// "a route of 5 steps: (1, 1) → (1, 4) → (3, 4)", which names the cells at which it turns.
    fn turns(self, route: &Route) -> String {
        let topology = self.case.grid.topology;
        let walk = |(walker, &start): (usize, &Cell)| {
            let steps = route.steps.iter().filter(|step| step.walker as usize == walker);
            let cells: Vec<Cell> = [start].into_iter().chain(steps.map(|step| step.to)).collect();
            let goes_on = |index: usize| match cells.get(index.saturating_sub(1)..index + 2) {
                Some(&[before, here, after]) if [before, here, after].iter().all(|cell| !cell.is_outside()) => {
                    topology.offset_between(before, here) == topology.offset_between(here, after)
                }
                _ => false,
            };
            let mut turns: Vec<Option<Cell>> =
                (0..cells.len()).filter(|&index| !goes_on(index)).map(|index| Some(cells[index])).collect();
            if turns.len() > MOST_TURNS {
                turns.splice(MOST_TURNS / 2..turns.len() - MOST_TURNS / 2, [None]);
            }
            let names = turns.into_iter().map(|turn| turn.map_or("…".into(), |cell| self.position(cell)));
            names.collect::<Vec<_>>().join(" → ")
        };
        let mut walks: Vec<String> = route.starts.iter().enumerate().take(MOST_WALKERS).map(walk).collect();
        if route.starts.len() > MOST_WALKERS {
            walks.push("…".into());
        }
        format!("a route of {}: {}", count(route.steps.len(), "step"), walks.join("; "))
    }
}

/// The cells to mark for one piece of evidence, each with its label.
fn marks_of(shown: &Shown) -> Vec<(Cell, &'static str)> {
    match shown {
        Shown::Counted { cells, .. } => cells.iter().take(MOST_MARKED).map(|&cell| (cell, "counted too")).collect(),
        Shown::Best { cell, .. } if !cell.is_outside() => vec![(*cell, "")],
        Shown::Question { route: Some(route), .. } => {
            let start = route.starts.first().map(|&cell| (cell, ""));
            start.into_iter().chain(route.steps.last().map(|step| (step.to, "the route ends here"))).collect()
        }
        _ => Vec::new(),
    }
}
