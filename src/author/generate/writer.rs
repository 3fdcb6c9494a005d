//! Writes cases in a ruleset's own layout, as `check --strict` wants them.

use super::script::Script;
use crate::model::{Cell, Framing, GridStyle, Layout, Part, Symbol, Table};
use std::fmt::Write;

pub fn write(table: &Table, layout: &Layout, scripts: &[&Script]) -> String {
    let mut text = String::new();
    if let Framing::Counted(_) = layout.framing {
        text += &number_line([scripts.len() as i64]);
    }
    // Only a blank line can end rows or lines whose number is not stated.
    let mut gap = "";
    for script in scripts {
        for (index, part) in layout.parts.iter().enumerate() {
            let written = part_text(table, layout, script, index);
            if !written.is_empty() {
                text += gap;
                text += &written;
                gap = "";
            }
            if matches!(part, Part::Lines { count: None, .. })
                || matches!(part, Part::Grid(_)) && layout.grid_is_open_ended()
            {
                gap = "\n";
            }
        }
    }
    if let (Framing::UntilZeros, Some(Part::Numbers(fields, _))) = (layout.framing, layout.parts.first()) {
        text += gap;
        text += &number_line(vec![0; fields.len()]);
    }
    text
}

fn number_line(numbers: impl IntoIterator<Item = i64>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ") + "\n"
}

/// With its line ends.
fn part_text(table: &Table, layout: &Layout, script: &Script, part: usize) -> String {
    let sheet = &script.sheet;
    match &layout.parts[part] {
        Part::Numbers(fields, _) => number_line(fields.iter().map(|field| match field {
            _ if field.sets_height => sheet.grid.topology.rows() as i64,
            _ if field.sets_width => sheet.width() as i64,
            _ => sheet.values[field.input.index()],
        })),
        Part::Filled { .. } | Part::Put(_) => String::new(),
        Part::Lines { .. } => script.lines[part].iter().map(|line| number_line(line.iter().copied())).collect(),
        Part::Grid(style) => grid_text(table, layout, script, *style),
        Part::Holding { item, none, .. } => {
            let own = sheet.holding.iter().filter(|(held, _)| held == item);
            let symbols: String = own.map(|&(_, glyph)| table.glyphs.get(glyph).symbol.to_string()).collect();
            format!("{}\n", if symbols.is_empty() { none } else { &symbols })
        }
    }
}

/// In a ragged grid the padding at the end of each row is left out, but one row keeps the whole width.
fn grid_text(table: &Table, layout: &Layout, script: &Script, style: GridStyle) -> String {
    let (sheet, padding) = (&script.sheet, layout.padding.filter(|_| script.is_ragged));
    let glyph_at = |row: usize, column: usize| sheet.grid.glyph(Cell::new(row * sheet.width() + column));
    let length = |row| 1 + (0..sheet.width()).rfind(|&column| Some(glyph_at(row, column)) != padding).unwrap_or(0);
    let full_row = (0..sheet.height()).max_by_key(|&row| length(row));
    let is_digits = table.glyphs.iter().all(|(_, glyph)| glyph.symbol.character().is_some_and(|c| c.is_ascii_digit()));
    let has_arrays = is_digits || table.glyphs.has_numbers();
    let row_text = |row: usize| {
        let columns = 0..if Some(row) == full_row { sheet.width() } else { length(row) };
        let symbols = columns.map(|column| table.glyphs.get(glyph_at(row, column)).symbol);
        match style {
            GridStyle::Packed => joined(symbols, ""),
            GridStyle::Spaced => joined(symbols, " "),
            GridStyle::Json if has_arrays => format!("[{}]", joined(symbols.map(json_cell), ",")),
            GridStyle::Json => serde_json::Value::String(joined(symbols, "")).to_string(),
        }
    };
    let height = sheet.grid.topology.rows();
    let layers = (0..sheet.depth()).map(|layer| (layer * height..(layer + 1) * height).map(&row_text));
    if style != GridStyle::Json {
        let gap = if layout.grid_is_open_ended() { "\n" } else { "" };
        return joined(layers.map(|rows| joined(rows, "\n") + "\n"), gap);
    }
    let grids = joined(layers.map(|rows| format!("[{}]", joined(rows, ","))), ",");
    if layout.is_layered() { format!("[{grids}]\n") } else { grids + "\n" }
}

fn json_cell(symbol: Symbol) -> serde_json::Value {
    match symbol {
        Symbol::Number(number) => number.into(),
        Symbol::Character(character) => character.to_digit(10).map_or_else(|| character.to_string().into(), Into::into),
    }
}

fn joined(parts: impl Iterator<Item = impl std::fmt::Display>, gap: &str) -> String {
    let mut text = String::new();
    for (index, part) in parts.enumerate() {
        if index > 0 {
            text += gap;
        }
        write!(text, "{part}").expect("a string takes any text");
    }
    text
}
