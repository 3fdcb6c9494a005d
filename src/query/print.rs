//! The text that a case prints.

use super::evaluate::{Evaluate, Value};
use crate::model::{
    Case, Direction, Expr, Formula, GridStyle, GridText, Part, Piece, Route, Stop, Symbol, Table, Term, Topology,
};
use std::fmt::Write;

/// About what a number takes in a text.
const BYTES_PER_NUMBER: usize = 8;

/// A route of single orthogonal steps in the letters `UDLR`.
pub fn letters(case: &Case, route: Option<&Route>) -> String {
    let Some(route) = route else { return String::new() };
    let headings = route.cells().zip(&route.steps).filter_map(|(from, step)| case.grid.topology.heading(from, step.to));
    headings.map(Direction::letter).collect()
}

fn write_value(text: &mut String, value: Value) {
    write!(text, "{}", value.unwrap_or(-1)).expect("a string takes any text");
}

/// The pieces of the text for an answer, if the rules have one.
pub fn pieces(table: &Table, answer: Value) -> Option<&[Piece]> {
    let print = table.print.as_ref()?;
    if answer.is_some() { Some(&print.answered) } else { print.otherwise.as_deref() }
}

/// Whether the text for an answer has anything to work out.
pub fn has_holes(table: &Table, answer: Value) -> bool {
    let is_plain = |piece: &Piece| {
        matches!(piece, Piece::Text(_) | Piece::Route | Piece::Number(Formula { expr: Expr::Term(Term::Answer), .. }))
    };
    !pieces(table, answer).unwrap_or_default().iter().all(is_plain)
}

/// Adds the text for an answer, with no line end. If it `has_holes`, there must be an evaluator.
pub fn write_answer(
    text: &mut String,
    table: &Table,
    case: &Case,
    answer: Value,
    route: &dyn Fn() -> String,
    mut evaluator: Option<&mut dyn Evaluate>,
) -> Result<(), Stop> {
    let Some(pieces) = pieces(table, answer) else {
        match table.is_verdict {
            true => text.push_str(if answer.is_some() { "yes" } else { "no" }),
            false => write_value(text, answer),
        }
        return Ok(());
    };
    evaluator.iter_mut().for_each(|evaluator| evaluator.set_answer(answer));
    for piece in pieces {
        match (piece, evaluator.as_deref_mut()) {
            (Piece::Text(literal), _) => text.push_str(literal),
            (Piece::Route, _) => text.push_str(&route()),
            (_, None) => write_value(text, answer),
            (Piece::Number(formula), Some(evaluator)) => write_value(text, evaluator.number(formula)?),
            (Piece::List(formula, between), Some(evaluator)) => {
                let values = evaluator.list(formula)?;
                evaluator.charge(values.len() * BYTES_PER_NUMBER)?;
                for (index, &value) in values.iter().enumerate() {
                    text.extend((index > 0).then_some(*between));
                    write_value(text, value);
                }
            }
            (Piece::Grid(GridText::Numbers(expr), rule), Some(evaluator)) => {
                let values = evaluator.numbers(expr, *rule)?;
                evaluator.charge(values.len() * BYTES_PER_NUMBER)?;
                let style =
                    if table.layout.grid_style() == GridStyle::Json { GridStyle::Json } else { GridStyle::Spaced };
                write_grid(
                    text,
                    case.grid.topology,
                    style,
                    values.iter().map(|value| Symbol::Number(value.unwrap_or(-1))),
                );
            }
            (Piece::Grid(GridText::Cells(puts), _), Some(evaluator)) => {
                let mut grid = case.grid.clone();
                evaluator.changes(puts)?.into_iter().for_each(|(cell, glyph)| grid.set(cell, glyph));
                evaluator.charge(grid.area())?;
                let symbols = || grid.topology.all().map(|cell| table.glyphs.get(grid.glyph(cell)).symbol);
                let is_read = table.layout.parts.iter().any(|part| matches!(part, Part::Grid(_)));
                let style = match table.layout.grid_style() {
                    _ if !is_read && table.glyphs.has_numbers() => GridStyle::Spaced,
                    // A number of several digits cannot be packed.
                    GridStyle::Packed if symbols().any(|symbol| symbol.character().is_none()) => GridStyle::Spaced,
                    style => style,
                };
                write_grid(text, case.grid.topology, style, symbols());
            }
        }
    }
    Ok(())
}

fn write_grid(text: &mut String, topology: Topology, style: GridStyle, symbols: impl Iterator<Item = Symbol>) {
    let (open, between_cells, between_rows, between_layers, close) = match style {
        GridStyle::Packed => ("", "", "\n", "\n\n", ""),
        GridStyle::Spaced => ("", " ", "\n", "\n\n", ""),
        GridStyle::Json if topology.is_layered() => ("[[[", ",", "],[", "]],[[", "]]]"),
        GridStyle::Json => ("[[", ",", "],[", "", "]]"),
    };
    let (width, layer_area) = (topology.width, topology.rows() * topology.width);
    for (index, symbol) in symbols.enumerate() {
        text.push_str(match index {
            0 => open,
            _ if index % width != 0 => between_cells,
            _ if index % layer_area != 0 => between_rows,
            _ => between_layers,
        });
        match symbol {
            Symbol::Number(number) => write_value(text, Some(number)),
            Symbol::Character(glyph) if style == GridStyle::Json => {
                text.push_str(&serde_json::json!(glyph).to_string())
            }
            Symbol::Character(glyph) => text.push(glyph),
        }
    }
    text.push_str(close);
}
