//! Warns about rules that are legal but probably not what was meant.

use crate::diagnostic::words::{list, quote};
use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::model::{Expr, Field, Part, Question, RuleId, Stock, Table, Term, Verb};
use crate::support::limits::MAX_REPORTED;

pub fn check(table: &Table, spans: &[Span], sources: &Sources) -> Vec<Diagnostic> {
    let warn = |code: Code, message: String, rule: RuleId, label: &str| {
        Diagnostic::new(code, message).label(sources.excerpt(spans[rule.index()]), label)
    };
    let mut warnings = Vec::new();

    let mut read = vec![false; table.items.len()];
    table.for_each_term(&mut |term| {
        if let Term::Held(stock) | Term::All(stock) = term {
            read[stock.item().index()] = true;
        }
    });
    let spent = table
        .clauses()
        .filter(|clause| matches!(clause.verb, Verb::Spends(_)))
        .filter_map(|clause| clause.verb.target());
    let asked =
        if let Question::Most(stock) | Question::Reachable(stock) = table.question { Some(stock) } else { None };
    spent.chain(asked).for_each(|stock| read[stock.item().index()] = true);
    let changes = table.clauses().filter_map(|clause| Some((clause.verb.target()?.item(), clause.rule)));
    for (item, rule) in changes.chain(table.holds.iter().map(|hold| (hold.slot.item, hold.amount.rule))) {
        // A variant may well leave some of its parent's items unused.
        let is_own = spans[rule.index()].source == 0;
        if is_own && !std::mem::replace(&mut read[item.index()], true) && warnings.len() <= MAX_REPORTED {
            let name = &table.items[item.index()].name;
            let warning = warn(
                Code::UnreadItem,
                format!("nothing reads the item {}", quote(name)),
                rule,
                "has no effect on the answer",
            );
            warnings.push(
                warning.advise(format!(
                    "check its spelling, or read it somewhere, as in {}",
                    quote(format!("needs {name}"))
                )),
            );
        }
    }

    for tile in table.tiles.iter().filter(|tile| tile.glyphs.len() > 1) {
        for clause in tile.clauses.iter().filter(|clause| clause.verb == Verb::Needs) {
            let tells_glyphs_apart = clause.reads(|term| matches!(term, Term::Value | Term::Held(Stock::Matching(_))));
            for condition in clause.expr.conjuncts() {
                if let Expr::Term(Term::Held(Stock::Family(item))) = condition
                    && !tells_glyphs_apart
                    && warnings.len() <= MAX_REPORTED
                {
                    let name = &table.items[item.index()].name;
                    let message = format!("any {} opens every glyph of {}", quote(name), quote(&tile.name));
                    let help = format!(
                        "write `needs matching {name}` to pair them up, or `needs {name} > 0` if any one should do"
                    );
                    warnings.push(
                        warn(Code::MissingMatching, message, clause.rule, "reads the total of the family").advise(help),
                    );
                }
            }
        }
    }

    let (is_sized, is_read) = (table.layout.fields().any(Field::sizes_grid), table.inputs_read());
    for part in table.layout.parts.iter().take_while(|part| !is_sized && !matches!(part, Part::Grid(_))) {
        let Part::Numbers(fields, rule) = part else { continue };
        let unread: Vec<String> = fields
            .iter()
            .filter(|field| !is_read[field.input.index()])
            .map(|field| quote(&table.inputs[field.input.index()]))
            .collect();
        if unread.len() >= 2 && warnings.len() <= MAX_REPORTED {
            let warning = warn(
                Code::UnsizedGrid,
                format!("nothing reads {}, and nothing gives the grid its size", list(unread, "or")),
                *rule,
                "read and ignored",
            );
            warnings.push(warning.advise("the size is given only by numbers named `height` and `width`, or `size`"));
        }
    }

    if table.goal.is_none() && matches!(table.question, Question::LeastCost | Question::Solvable) {
        let warning = warn(
            Code::NoGoal,
            "there is no `goal`, so the play of no steps counts".into(),
            table.question_rule,
            "has the same answer on every grid",
        );
        warnings.push(warning.advise("say where a play must end, as in `goal at exit`"));
    }
    warnings
}
