//! What `-v` says of a case: the method that answered it, and the planner's reasons.

use crate::compile::Rules;
use crate::diagnostic::words::{count, quote};
use crate::engine::Objection;
use crate::model::Case;
use crate::query::Printed;
use std::time::Duration;

pub fn plan(rules: &Rules, case: &Case, printed: &Printed, time: Duration) -> String {
    let work = if printed.states > 0 { count(printed.states, "state") } else { count(case.grid.area(), "cell") };
    let searches = format!("{} search{}", printed.searches, if printed.searches == 1 { "" } else { "es" });
    let summary = format!("{work}, {:.3} ms", time.as_secs_f64() * 1e3);
    let Some(account) = &printed.account else {
        return format!("case {}: {searches} for an expression; {summary}", case.number);
    };
    let mut lines = vec![format!("case {}: {}; {summary}", case.number, account.method.words())];
    if !rules.table.queries.is_empty() {
        lines.push(format!("{searches} in all"));
    }
    lines.extend(account.shortcuts.iter().map(|shortcut| format!("short cut: {}", shortcut.words())));
    lines.extend(account.abandoned.iter().map(|method| format!("tried first: {}", method.words())));
    for refusal in &account.refusals {
        let reason = match refusal.objection {
            Objection::Feature(feature, Some(rule)) => format!("{}: {}", feature.words(), quote(rules.text_of(rule))),
            Objection::Feature(feature, None) => feature.words().into(),
            Objection::Size(reason) => reason.into(),
        };
        lines.push(format!("not {}, since {reason}", refusal.shortcut.words()));
    }
    lines.join("\n  ")
}
