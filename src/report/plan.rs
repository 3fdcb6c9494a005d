//! What `-v` says of a case: the method that answered it, and the planner's reasons.

use crate::compile::Rules;
use crate::diagnostic::words::{count, quote};
use crate::engine::{Objection, Shortcut};
use crate::model::{Case, Clock, Table, Timing};
use crate::query::Printed;
use crate::support::{Allowance, Spent};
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
    if !account.shortcuts.contains(Shortcut::Earliest) {
        lines.extend(clock(&rules.table, case));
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

/// How much of the cost so far a state must remember, in rules that go by it.
fn clock(table: &Table, case: &Case) -> Option<String> {
    if !table.is_timed() {
        return None;
    }
    let told_apart = match Timing::of(table, case, &mut Allowance::default().meter(Spent::default())).ok()?.clock {
        Clock::EXACT => return Some("time: no cost is known from which the rules repeat".into()),
        Clock { threshold: 0, period: 1 } => return None,
        Clock { threshold, period: 1 } => format!("up to {threshold}"),
        Clock { threshold: 0, period } => format!("modulo {period}"),
        Clock { threshold, period } => format!("up to {threshold}, and then modulo {period}"),
    };
    Some(format!("time: the rules tell costs apart only {told_apart}"))
}
