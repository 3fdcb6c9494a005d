//! What `-v` says of a case: the method that answered it, and the planner's reasons.

use crate::compile::Rules;
use crate::diagnostic::words::{count, quote};
use crate::engine::{Account, Objection};
use crate::model::Case;
use std::time::Duration;

pub fn plan(rules: &Rules, case: &Case, account: &Account, time: Duration) -> String {
    let work = if account.states > 0 { count(account.states, "state") } else { count(case.grid.area(), "cell") };
    let milliseconds = time.as_secs_f64() * 1e3;
    let mut lines = vec![format!("case {}: {}; {work}, {milliseconds:.3} ms", case.number, account.method.words())];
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
