//! Diagnostics that point at a cell of a case after its text is gone, and at a rule that fails there.

use crate::compile::Rules;
use crate::diagnostic::{Code, Diagnostic, Excerpt};
use crate::model::{Case, Cell, Fault, Position, Problem, Table};

/// More cells to the right of a marked one than an excerpt shows.
const CELLS_SHOWN_AFTER: usize = 200;

pub fn cell_label(case: u64, (row, column): (usize, usize)) -> String {
    format!("case {case}, row {}, column {}", row + 1, column + 1)
}

/// The rows around a cell, rebuilt from the grid, at the cell's own line and column.
pub fn cell_excerpt(table: &Table, case: &Case, cell: Cell) -> Excerpt {
    let (row, column) = case.grid.topology.coordinates(cell);
    let Position { line, skip } = case.origin.locate(row, column);
    // Only rows on the very next lines are shown, so that the line numbers are true.
    let adjoins = |other: &usize| case.origin.locate(*other, column).line + row as u64 == line + *other as u64;
    let rows: Vec<usize> = (row.saturating_sub(1)..case.height().min(row + 2)).filter(adjoins).collect();
    let text_of = |&row: &usize| {
        let cells = (row * case.width()..).take(case.width().min(column + CELLS_SHOWN_AFTER));
        cells.map(|index| table.glyph_at(case, Cell::new(index)).symbol.to_string()).collect() // STOPGAP: numbers
    };
    let texts: Vec<String> = rows.iter().map(text_of).collect();
    let lines: Vec<&[u8]> = texts.iter().map(String::as_bytes).collect();
    let file = case.origin.file.as_deref().unwrap_or_default();
    Excerpt::new(file, &lines, row - rows[0], line, column, 1).reported_after(skip)
}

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
        Problem::Never => (
            Code::Never,
            "a rule comes to `never` where a number is needed".into(),
            "`never` may be a cost, a budget, a condition or a coordinate, but no amount or distance",
        ),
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
