//! What the rules ask of a level as it is written, as opposed to one that a `with` or a loop has changed.

use crate::compile::Rules;
use crate::engine::{self, Ask, Wanted};
use crate::model::{Asked, Case, Expr, Inquiry, LoopName, Query, QueryForm, QueryId, Question, Stop, Table};
use crate::support::Meter;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// The queries in some expressions that are worked out on the case itself.
pub fn plain_queries<'a>(table: &Table, exprs: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<QueryId> {
    let mut found = BTreeSet::new();
    let mut pending = table.queries_in(exprs);
    while let Some(id) = pending.pop() {
        let query = &table.queries[id.index()];
        let changes_case = matches!(query.form, QueryForm::With { .. })
            || query.loop_names().any(|name| matches!(name, LoopName::Known(_)));
        if found.insert(id) && !changes_case {
            pending.extend(table.queries_within(id));
        }
    }
    found
}

/// The questions that are asked of the case itself. Rules that have a start and ask nothing are still there to be played.
pub fn plain_questions(table: &Table) -> Vec<Inquiry> {
    let inquiry = |id: QueryId| match &table.queries[id.index()].form {
        QueryForm::Question(inquiry) => Some(inquiry.clone()),
        _ => None,
    };
    let mut questions: Vec<Inquiry> =
        plain_queries(table, table.asking_exprs()).into_iter().filter_map(inquiry).collect();
    let asks_nothing = table.queries.iter().all(|query| !query.reads.has_question);
    if table.answer.is_none() || table.has_start && asks_nothing {
        questions.push(Inquiry {
            asked: Asked::Solvable,
            from: None,
            facing: None,
            to: None,
            via: None,
            modulus: None,
        });
    }
    questions
}

/// Whether a question goes from the ruleset's own start to its own goal.
pub fn has_own_ends(question: &Inquiry) -> bool {
    question.from.is_none() && question.to.is_none()
}

/// Whether some question about the case itself does.
pub fn asks_for_own_goal(table: &Table) -> bool {
    plain_questions(table).iter().any(has_own_ends)
}

/// What the rules lack for a search for softlocks to mean anything, as in "it has no ...".
pub fn lack_for_softlocks(table: &Table) -> Option<&'static str> {
    let has_to = |query: &Query| matches!(&query.form, QueryForm::Question(inquiry) if inquiry.to.is_some());
    if !table.has_start {
        Some("no `start` or `enter`")
    } else if table.goal.is_none() && table.queries.iter().any(has_to) {
        Some("no `goal`, only a `to`")
    } else {
        None
    }
}

/// The rules with the one question that a player has, in place of an answer that is an expression.
pub fn for_a_player(rules: &Rules) -> Cow<'_, Rules> {
    let table = &rules.table;
    if table.answer.is_none() {
        return Cow::Borrowed(rules);
    }
    let most = plain_questions(table).into_iter().find_map(|question| match question.asked {
        Asked::Most(stock) | Asked::Reachable(stock) if has_own_ends(&question) => Some(Question::Most(stock)),
        _ => None,
    });
    let question = most.unwrap_or(Question::LeastCost);
    let table = Table { question, answer: None, is_verdict: false, print: None, ..table.clone() };
    Cow::Owned(Rules { table, ..rules.clone() })
}

/// Whether any play from the ruleset's own start counts.
pub fn can_be_won(table: &Table, case: &Case, meter: &mut Meter) -> Result<bool, Stop> {
    case.derived.check()?;
    let budget = Ask::of(table, case)?.budget;
    let ask = Ask { budget, costs: budget.is_some(), ..Ask::SOLVABLE };
    Ok(meter.borrowing(|meter| engine::solve(table, case, ask, Wanted::Answer, meter))?.answer.is_some())
}

/// Whether a case has an answer and, if the rules ask for plays from their start to their goal, one of those counts.
/// So 0 `plays` is unsolvable, and a maze that is solved `with` a wall removed is not.
pub fn is_solvable(table: &Table, case: &Case, answer: Option<i64>, meter: &mut Meter) -> Result<bool, Stop> {
    if answer.is_none() || table.answer.is_none() || table.is_verdict {
        return Ok(answer.is_some());
    }
    if asks_for_own_goal(table) { can_be_won(table, case, meter) } else { Ok(true) }
}
