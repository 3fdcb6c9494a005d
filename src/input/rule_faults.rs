//! Diagnostics that point at a cell of a case after its text is gone, and at a rule that fails there.

use super::legend;
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Excerpt, characters};
use crate::model::{Case, Cell, Fault, GridStyle, Heading, Position, Problem, Table};

/// More cells on either side of a marked one than an excerpt shows.
const CELLS_SHOWN: usize = 200;

pub fn cell_label(case: u64, (row, column): (usize, usize)) -> String {
    format!("case {case}, row {}, column {}", row + 1, column + 1)
}

/// The rows around a cell, rebuilt from the grid, at the cell's own line and column. A copy in a repeated grid is placed
/// at its original, and a cell of a `grid of` at the first line of its case.
pub fn cell_excerpt(table: &Table, case: &Case, cell: Cell) -> Excerpt {
    let (origin, file) = (&case.origin, case.origin.file.as_deref().unwrap_or_default());
    if let Some(Heading { line, text }) = &origin.heading {
        return Excerpt::new(file, &[text], 0, *line, 0, characters(text).count());
    }
    let in_whole = case.grid.topology.coordinates(cell);
    let (row, column) = origin.original(case.grid.topology, in_whole);
    let (top, left) = (in_whole.0 - row, in_whole.1 - column);
    let size = if origin.size.area() == 0 { case.grid.topology } else { origin.size };
    let Position { line, skip } = origin.locate(row, column);
    // Only rows on the very next lines are shown, so that the line numbers are true.
    let adjoins = |other: &usize| origin.locate(*other, column).line + row as u64 == line + *other as u64;
    let first_of_layer = row - row % size.rows();
    let rows: Vec<usize> = (row.saturating_sub(1).max(first_of_layer)..(first_of_layer + size.rows()).min(row + 2))
        .filter(adjoins)
        .collect();
    let columns = column.saturating_sub(CELLS_SHOWN)..size.width.min(column + CELLS_SHOWN);
    let written = |row: usize, column: usize| {
        table.glyph_at(case, Cell::new((top + row) * case.width() + left + column)).symbol.to_string()
    };
    // Numbers are set right in columns, with a space between.
    let is_spaced = table.layout.bare(table.glyphs.has_numbers()).grid_style() == GridStyle::Spaced
        || rows.iter().any(|&row| columns.clone().any(|column| written(row, column).chars().count() > 1));
    let mut texts = vec![String::new(); rows.len()];
    let mut mark = 0..0;
    for shown in columns.clone() {
        let width = rows.iter().map(|&row| written(row, shown).chars().count()).max().unwrap_or(1);
        let width = width + usize::from(is_spaced && shown > columns.start);
        for (text, &row) in texts.iter_mut().zip(&rows) {
            *text += &format!("{:>width$}", written(row, shown));
        }
        if shown <= column {
            mark = mark.end + width - written(row, shown).chars().count()..mark.end + width;
        }
    }
    let lines: Vec<&[u8]> = texts.iter().map(String::as_bytes).collect();
    Excerpt::new(file, &lines, row - rows[0], line, mark.start, mark.len()).reported_after(skip)
}

/// A diagnostic about one cell of a case.
pub fn at_cell(diagnostic: Diagnostic, rules: &Rules, case: &Case, cell: Cell) -> Diagnostic {
    let coordinates = case.grid.topology.coordinates(cell);
    let mut label = cell_label(case.number, coordinates);
    if case.origin.heading.is_some() {
        label += &format!(", a {} in the grid built from here", quote(rules.table.glyph_at(case, cell).symbol));
    } else if case.origin.original(case.grid.topology, coordinates) != coordinates {
        label += ", in a copy of this grid";
    }
    diagnostic.label(cell_excerpt(&rules.table, case, cell), label).in_case(case.number).in_cell(coordinates)
}

pub fn no_tile(table: &Table, number: i64) -> Diagnostic {
    Diagnostic::new(Code::UnknownNumber, format!("{number} is the number of no tile of {}", quote(&table.name)))
        .advise(format!("the tiles are {}", legend(table)))
}

pub fn fault(rules: &Rules, case: &Case, fault: &Fault) -> Diagnostic {
    if fault.problem == Problem::NoStart {
        return super::finishing::no_start(rules, case).label(rules.excerpt(fault.rule), "this has no `from`");
    }
    let error = rule_fault(rules, case.number, fault);
    match fault.cell {
        Cell::OUTSIDE => error
            .label(cell_excerpt(&rules.table, case, Cell(0)), format!("with the numbers of case {}", case.number))
            .in_case(case.number),
        cell => at_cell(error, rules, case, cell),
    }
}

/// A fault at its rule, with no place in the input yet.
pub fn rule_fault(rules: &Rules, case: u64, fault: &Fault) -> Diagnostic {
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
        Problem::Never | Problem::NeverWithin => (
            Code::Never,
            "a rule comes to `never` where a number is needed".into(),
            "`never` may be a cost, a budget, a condition or a coordinate, but no amount, distance or end of a range",
        ),
        Problem::BadModulus(modulus) => (
            Code::BadModulus,
            format!("a modulus is {modulus}, but none may be below 1"),
            "change the expression, or the number that it reads",
        ),
        Problem::NoSuchNumber(number) => (
            Code::NoSuchNumber,
            format!("a `with` puts {number}, which is the number of no tile"),
            "add it to a tile's list, or change the expression",
        ),
        Problem::EndlessPlays => (
            Code::EndlessPlays,
            "there are endlessly many plays, since one can go round in a circle and still count".into(),
            "let moves go one way only, add a `budget`, or count `cheapest plays`; a circle of steps that cost nothing is endless even then",
        ),
        Problem::TooManyPlays => (
            Code::TooManyPlays,
            "there are too many plays for a signed 64-bit number".into(),
            "count them as in `plays modulo 1000000007`",
        ),
        Problem::NoStart => (Code::NoStart, "there is no start cell".into(), "add one, or give the question a `from`"),
        Problem::Exhausted(_) => (
            Code::TooLarge,
            "working out a rule takes more time or memory than is allowed".into(),
            "allow more with `--timeout` or `--max-memory`",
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
    Diagnostic::new(code, format!("in case {case}, {what}")).label(rules.excerpt(fault.rule), "this rule").advise(help)
}
