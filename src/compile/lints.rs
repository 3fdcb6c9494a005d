//! Warns about rules that are legal but probably not what was meant.

use super::lower::Lowered;
use crate::diagnostic::words::{list, quote};
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{
    Asked, Aspect, Expr, Field, Inquiry, Part, Place, QueryForm, Question, Reads, RuleId, Start, Stock, Term, Verb,
};

pub fn check(rules: &Lowered) -> Vec<Finding> {
    let mut warnings = rules.unread_items();
    warnings.extend(rules.missing_matching());
    warnings.extend(rules.unsized_grid());
    warnings.extend(rules.no_goal());
    warnings.extend(rules.impossible_goal());
    warnings
}

impl Lowered {
    fn span(&self, rule: RuleId) -> Span {
        self.spans[rule.index()]
    }

    /// For each item, whether a rule reads it, spends it or asks for it.
    fn items_read(&self) -> Vec<bool> {
        let table = &self.table;
        let mut is_read = vec![false; table.items.len()];
        table.for_each_term(&mut |term| {
            if let Term::Held(stock) | Term::All(stock) = term {
                is_read[stock.item().index()] = true;
            }
        });
        for clause in table.clauses() {
            if let Verb::Spends(stock) = clause.verb {
                is_read[stock.item().index()] = true;
            }
        }
        for query in &table.queries {
            if let QueryForm::Question(Inquiry { asked: Asked::Most(stock) | Asked::Reachable(stock), .. }) = query.form
            {
                is_read[stock.item().index()] = true;
            }
        }
        if let Question::Most(stock) | Question::Reachable(stock) = table.question {
            is_read[stock.item().index()] = true;
        }
        is_read
    }

    fn unread_items(&self) -> Vec<Finding> {
        let table = &self.table;
        let mut is_settled = self.items_read();
        let changes = table.clauses().filter_map(|clause| Some((clause.verb.target()?.item(), clause.rule)));
        let holds = table.holds.iter().map(|hold| (hold.slot.item, hold.amount.rule));
        let mut warnings = Vec::new();
        for (item, rule) in changes.chain(holds) {
            // A variant may well leave some of its parent's items unused.
            let is_inherited = self.span(rule).source != 0;
            if is_inherited || is_settled[item.index()] {
                continue;
            }
            is_settled[item.index()] = true;
            let name = &table.items[item.index()].name;
            let example = quote(format!("needs {name}"));
            warnings.push(
                Finding::new(Code::UnreadItem, format!("nothing reads the item {}", quote(name)))
                    .label(self.span(rule), "has no effect on the answer")
                    .advise(format!("check its spelling, or read it somewhere, as in {example}")),
            );
        }
        warnings
    }

    fn missing_matching(&self) -> Vec<Finding> {
        let tells_glyphs_apart =
            |term: &Term| matches!(term, Term::Here(Aspect::Value) | Term::Held(Stock::Matching(_)));
        let mut warnings = Vec::new();
        for tile in self.table.tiles.iter().filter(|tile| tile.glyphs.len() > 1) {
            let gates = tile.clauses.iter().filter(|clause| clause.verb == Verb::Needs);
            for clause in gates.filter(|clause| !clause.reads(tells_glyphs_apart)) {
                for condition in clause.expr.conjuncts() {
                    let Expr::Term(Term::Held(Stock::Family(item))) = condition else { continue };
                    let name = &self.table.items[item.index()].name;
                    let message = format!("any {} opens every glyph of {}", quote(name), quote(&tile.name));
                    let help = format!(
                        "write `needs matching {name}` to pair them up, or `needs {name} > 0` if any one should do"
                    );
                    let warning = Finding::new(Code::MissingMatching, message).advise(help);
                    warnings.push(warning.label(self.span(clause.rule), "reads the total of the family"));
                }
            }
        }
        warnings
    }

    /// Two unread numbers above a grid of no stated size were probably meant as its size.
    fn unsized_grid(&self) -> Vec<Finding> {
        let table = &self.table;
        if table.layout.fields().any(Field::sizes_grid)
            || table.layout.parts.iter().any(|part| matches!(part, Part::Filled { .. }))
        {
            return Vec::new();
        }
        let mut is_read = table.inputs_read();
        let mut note = |term: &Term| {
            if let Term::Input(input) = term {
                is_read[input.index()] = true;
            }
        };
        table.layout.for_each_term(&mut |term| table.visit_within(term, &mut note));
        let mut warnings = Vec::new();
        for part in table.layout.parts.iter().take_while(|part| !matches!(part, Part::Grid(_))) {
            let Part::Numbers(fields, rule) = part else { continue };
            let unread = fields.iter().filter(|field| !is_read[field.input.index()]);
            let names: Vec<String> = unread.map(|field| quote(&table.inputs[field.input.index()])).collect();
            if names.len() >= 2 {
                let message = format!("nothing reads {}, and nothing gives the grid its size", list(names, "or"));
                warnings.push(
                    Finding::new(Code::UnsizedGrid, message)
                        .label(self.span(*rule), "read and ignored")
                        .advise("the size is given only by numbers named `height` and `width`, or `size`"),
                );
            }
        }
        warnings
    }

    fn no_goal(&self) -> Option<Finding> {
        if self.table.goal.is_some()
            || self.table.answer.is_some()
            || !matches!(self.table.question, Question::LeastCost | Question::Solvable)
        {
            return None;
        }
        let warning = Finding::new(Code::NoGoal, "there is no `goal`, so the walker is done before its first step")
            .label(self.span(self.table.question_rule), "has the same answer on every grid");
        Some(warning.advise("say where a route must end, as in `goal at exit`"))
    }

    /// A goal that is false on every cell, where the walker cannot go outside or it is false there too.
    fn impossible_goal(&self) -> Option<Finding> {
        let table = &self.table;
        let goal = table.goal.as_ref()?;
        let is_at_outside = |term: &Term| matches!(term, Term::Here(Aspect::At(place)) if table.places[place.index()].0 == Place::Outside);
        let on_the_grid = |term: &Term| if is_at_outside(term) { Some(0) } else { None };
        let outside = |term: &Term| {
            if term.reads() == Reads::Here && term.query().is_none() { Some(is_at_outside(term).into()) } else { None }
        };
        if known_truth(&goal.expr, &on_the_grid) != Some(false) {
            return None;
        }
        let never = Finding::new(Code::ImpossibleGoal, "this goal can never hold");
        if known_truth(&goal.expr, &outside) == Some(false) {
            return Some(never.label(self.span(goal.rule), "false on every cell, and outside"));
        }
        let (warning, start_label) = match table.start {
            Start::FromBorder => return None,
            Start::At(_) | Start::AtEvery(_) => (never, "the walker never leaves the grid"),
            Start::EnterAt(_) => (
                Finding::new(Code::ImpossibleGoal, "this goal can hold only before the first step"),
                "the walker cannot go back out",
            ),
        };
        let warning =
            warning.label(self.span(goal.rule), "holds only outside").label(self.span(table.start_rule), start_label);
        Some(
            warning.advise(
                "to end on the edge of the grid, write `at border`; only `enter from border` lets a walker go out",
            ),
        )
    }
}

/// The truth of a condition, if the terms that `read` knows settle it.
fn known_truth(condition: &Expr, read: &impl Fn(&Term) -> Option<i64>) -> Option<bool> {
    let (parts, decisive) = match condition {
        Expr::And(parts) => (parts, false),
        Expr::Or(parts) => (parts, true),
        Expr::Not(inner) => return known_truth(inner, read).map(|truth| !truth),
        _ => return condition.eval(read).ok().map(|number| number != 0),
    };
    let truths: Vec<Option<bool>> = parts.iter().map(|part| known_truth(part, read)).collect();
    if truths.contains(&Some(decisive)) {
        Some(decisive)
    } else if truths.contains(&None) {
        None
    } else {
        Some(!decisive)
    }
}
