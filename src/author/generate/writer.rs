//! Writes cases in a ruleset's own layout, as `check --strict` wants them.

use crate::model::{Case, Cell, Framing, GridStyle, Layout, Part, Table};

pub fn write(table: &Table, layout: &Layout, cases: &[Case]) -> String {
    let mut text = if let Framing::Counted(_) = layout.framing { format!("{}\n", cases.len()) } else { String::new() };
    let mut is_open = false;
    for (case, part) in cases.iter().flat_map(|case| layout.parts.iter().map(move |part| (case, part))) {
        // Only a blank line can end a grid whose height is not stated.
        if std::mem::replace(&mut is_open, matches!(part, Part::Grid(_)) && layout.grid_is_open_ended()) {
            text.push('\n');
        }
        match part {
            Part::Numbers(fields, _) => {
                text += &fields
                    .iter()
                    .map(|field| case.values[field.input.index()].to_string())
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            Part::Grid(style) => write_grid(&mut text, table, case, *style),
            Part::Holding { item, none, .. } => {
                let held: String = case
                    .holding
                    .iter()
                    .filter(|held| held.0 == *item)
                    .map(|held| table.glyphs[held.1].symbol)
                    .collect();
                text += if held.is_empty() { none } else { &held };
            }
        }
        text.push('\n');
    }
    if let (Framing::UntilZeros, Some(Part::Numbers(fields, _))) = (layout.framing, layout.parts.first()) {
        text += &format!("{}{}\n", if is_open { "\n" } else { "" }, vec!["0"; fields.len()].join(" "));
    }
    text
}

fn write_grid(text: &mut String, table: &Table, case: &Case, style: GridStyle) {
    let grid = &case.grid;
    let row = |row: usize| {
        (0..grid.topology.width)
            .map(move |column| table.glyph_at(case, Cell::new(row * grid.topology.width + column)).symbol)
    };
    let parted = |index: usize, gap: char| row(index).flat_map(|symbol| [gap, symbol]).skip(1).collect::<String>();
    let is_numeric = table.glyphs.iter().all(|(_, glyph)| glyph.symbol.is_ascii_digit());
    let rows = (0..grid.topology.height).map(|index| match style {
        GridStyle::Packed => row(index).collect(),
        GridStyle::Spaced => parted(index, ' '),
        GridStyle::Json if is_numeric => format!("[{}]", parted(index, ',')),
        GridStyle::Json => serde_json::Value::String(row(index).collect()).to_string(),
    });
    let rows: Vec<String> = rows.collect();
    *text += &if style == GridStyle::Json { format!("[{}]", rows.join(",")) } else { rows.join("\n") };
}
