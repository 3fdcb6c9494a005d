use gatewalk::{Error, Limits, Ruleset};
use miette::{GraphicalReportHandler, GraphicalTheme};
use std::time::Duration;

/// An error must print, and as plain text.
pub fn print(error: &Error) {
    let mut report = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor()).with_links(false);
    handler.with_wrap_lines(false).render_report(&mut report, error).unwrap();
    assert!(!report.contains(|symbol: char| symbol.is_control() && symbol != '\n'));
}

pub fn read_and_explain(rules: &Ruleset, input: &[u8]) {
    let limits = Limits::default().max_memory(1 << 17).timeout(Duration::from_millis(20));
    for case in rules.cases("input", input).take(4) {
        if let Err(error) = case.and_then(|case| rules.solve_within(&case, limits).and(rules.explain(&case, limits))) {
            print(&error);
        }
    }
}
