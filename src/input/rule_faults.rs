//! Diagnostics that point at a cell of a case, and at a rule that fails there.

use super::{cell_excerpt, cell_label};
use crate::compile::Rules;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cell, Fault, Problem};

/// A diagnostic about one cell of a case.
pub fn at_cell(diagnostic: Diagnostic, rules: &Rules, case: &Case, cell: Cell) -> Diagnostic {
    let coordinates = case.grid.topology.coordinates(cell);
    diagnostic
        .label(cell_excerpt(&rules.table, case, cell), cell_label(case.number, coordinates))
        .in_case(case.number)
        .in_cell(coordinates)
}

pub fn fault(rules: &Rules, case: &Case, fault: &Fault) -> Diagnostic {
    let guard = "guard it with `if` or `needs`, or change the expression";
    let (code, what, help) = match fault.problem {
        Problem::Overflow => (
            Code::Overflow,
            "a number overflows".into(),
            "counts, costs and all arithmetic must fit in a signed 64-bit number",
        ),
        Problem::DivisionByZero => {
            (Code::DivisionByZero, "a rule divides by zero".into(), "test the divisor first: `and` and `or` stop early")
        }
        Problem::NegativeCost(cost) => {
            (Code::Negative, format!("a step costs {cost}, but no cost may be below 0"), guard)
        }
        Problem::NegativeAmount(amount) => {
            (Code::Negative, format!("an amount is {amount}, but none may be below 0"), guard)
        }
        Problem::NegativeCount(number) => {
            (Code::Negative, format!("an item is set to {number}, but no count may be below 0"), guard)
        }
        Problem::NegativeDistance(distance) => (
            Code::Negative,
            format!("a move's distance is {distance}, but none may be below 0"),
            "change the expression so that it is 0 or more on every cell",
        ),
    };
    let error = Diagnostic::new(code, format!("in case {}, {what}", case.number))
        .label(rules.excerpt(fault.rule), "this rule")
        .advise(help);
    match fault.cell {
        Cell::OUTSIDE => error
            .label(cell_excerpt(&rules.table, case, Cell(0)), format!("with the numbers of case {}", case.number))
            .in_case(case.number),
        cell => at_cell(error, rules, case, cell),
    }
}
